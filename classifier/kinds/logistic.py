"""Logistic regression by gradient descent, as a kind of model."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.base import clone

from classifier.blocks import Block, Figure, Paragraph, SideBySide, Table
from classifier.charts import training as charts
from classifier.compute import Progress, map_watched, thread_count
from classifier.data.arrays import Floats, Integers
from classifier.data.classes import disease_name
from classifier.data.matrix import FeatureMatrix
from classifier.kinds.base import About, Case, ModelKind, Raw, Reasons, first_of, pushes
from classifier.kinds.descent import descent_rows, judge_descent, unfitted
from classifier.kinds.shelf import Shelf, require
from classifier.kinds.training import Settings, Trainer
from classifier.models import GradientLogistic
from classifier.models.logistic import CURVES, SCALINGS, history_table

SCORE_LIMIT = 15.0  # so that one mistyped value cannot bend the calibration
MOST_TERMS = 2000
_TERM_ARRAYS = ("fills", "offsets", "scales", "means")


class Logistic(ModelKind):
    name, title, position, has_votes = "logistic", "Logistic regression", 2, True

    def settings_used(self, settings: Settings) -> Any:
        return settings.learning_rate, settings.epochs, settings.scaling, settings.l2

    def training_rows(self, trainer: Trainer) -> Integers:
        return trainer.split.train

    def fit(self, trainer: Trainer, settings: Settings, progress: Progress) -> GradientLogistic:
        given = descent_rows(trainer, trainer.split.validation)

        def descend(scaling: str, progress: Progress) -> GradientLogistic:
            model = unfitted(
                replace(settings, scaling=scaling), trainer.seed, trainer.takes_shortcuts
            )
            return model.fit(**given, progress=progress)

        scalings = SCALINGS if settings.scaling == "auto" else (settings.scaling,)
        fits = map_watched(descend, scalings, thread_count(trainer.n_jobs), progress)
        return min(fits, key=lambda model: model.history_["validation_cost"].iloc[-1])

    def refit(
        self,
        estimator: Any,
        trainer: Trainer,
        settings: Settings,
        rows: Integers,
        progress: Progress,
    ) -> Any:
        weights = trainer.weights(rows)
        return clone(estimator).fit(*trainer.data(rows), progress=progress, sample_weight=weights)

    def output(self, estimator: GradientLogistic, features: FeatureMatrix) -> Raw:
        scores = estimator.decision_function(features)[:, np.newaxis]
        return Raw(expit(scores), bounded(scores))

    def shares_with_gaps(self, estimator: Any, features: FeatureMatrix, drawn: Floats) -> Floats:
        return expit(logit(drawn.clip(1e-300, 1 - 1e-16)).mean(axis=1))  # of the mean score

    def explain(self, estimator: GradientLogistic, case: Case) -> Reasons:
        added = pd.Series(estimator.contributions(case.drawn).mean(axis=0), case.row.columns)
        baseline, moved = estimator.baseline_score(), added.sum()

        def blocks() -> list[Block]:
            sentence = (
                f"The average training patient scores {baseline:+.2f}. This patient's values add "
                f"{moved:+.2f}, which makes {baseline + moved:+.2f}."
            )
            return [Paragraph(sentence), pushes("What each feature adds", added, case)]

        return Reasons(
            f"score {baseline + moved:+.2f}",
            blocks,
            {"Adds to the logistic score": added.map("{:+.2f}".format)},
            added.abs(),
            {"contributions": added, "baseline_score": baseline},
        )

    def what_suffices(self, estimator: Any, case: Case, score: float) -> str:
        if abs(score) >= SCORE_LIMIT:
            return f"{'No' if score > 0 else 'Any'} score suffices"
        return f"A score of {SCORE_LIMIT * np.arctanh(score / SCORE_LIMIT):+.2f} or more suffices"

    def methods(self, estimator: GradientLogistic, settings: Settings) -> str:
        scaling = "standardised" if estimator.scaling == "standard" else "min-max scaled"
        chosen = ", a choice made by validation cost" if settings.scaling == "auto" else ""
        penalty = f"an L2 penalty of {settings.l2:g}" if settings.l2 else "no penalty"
        leaps = " Many epochs were taken at a time, by a second-order approximation."
        return (
            "Logistic regression was fitted by full-batch gradient descent on the mean "
            f"cross-entropy, for {settings.epochs:,} epochs at a learning rate of "
            f"{settings.learning_rate:g}, with {penalty}. Predictors were {scaling} on the "
            f"training rows{chosen}.{leaps if estimator.leaps else ''}"
        )

    def describe(self, estimator: GradientLogistic, about: About) -> list[Block]:
        classes, line = about.classes, about.line
        intercept, weights = estimator.equation()
        cells = pd.DataFrame(
            {"Weight": [f"{weight:.9g}" for weight in [intercept, *weights[:MOST_TERMS]]]},
            ["(intercept)", *weights.index[:MOST_TERMS]],
        )
        history, limit = estimator.history_, f"{SCORE_LIMIT:g}"
        curves = [charts.descent_curve(history, None, each) for each in ("cost", "accuracy")]
        return [
            Paragraph(
                "The score is the intercept plus each term times its weight, in the table's own "
                "units. A category's term is 1 for a patient who has it, and otherwise 0."
            ),
            Paragraph(
                f"With every value known, the risk of {disease_name(classes, quote=True)} is 1 / "
                f"(1 + exp(−z)), where z = {line[0]:.9g} + {line[1]:.9g} × {limit} × tanh(score / "
                f"{limit})."
            ),
            Paragraph(judge_descent(estimator).sentence),
            Table(cells, "Term", first_of(MOST_TERMS, len(weights))),
            SideBySide([Figure(curve) for curve in curves]),
        ]

    def caution(self, estimator: GradientLogistic) -> str:
        if judge_descent(estimator).name != "diverges":
            return ""
        return (
            "Logistic regression's descent diverged, so do not rely on it. Lower its learning rate "
            "on the Train page."
        )

    def to_arrays(self, estimator: GradientLogistic) -> dict[str, Any]:
        return {
            "categories": estimator.categories_,
            "scaling": estimator.scaling,
            "leaps": estimator.leaps,
            **{key: getattr(estimator, f"{key}_") for key in (*_TERM_ARRAYS, "coef", "intercept")},
            "history": estimator.history_.to_numpy(),
        }

    def from_arrays(self, shelf: Shelf) -> GradientLogistic:
        leaps = bool(shelf.value("leaps", bool | None))
        model = shelf.knowing_the_table(unfitted(shelf.settings, shelf.seed, leaps))
        size, model.scaling = len(model.term_columns()), shelf.value("scaling", str)
        for key in _TERM_ARRAYS:
            setattr(model, f"{key}_", shelf.array(key, size, finite=key != "scales"))
        require((model.scales_ > 0).all() and model.scaling in SCALINGS)
        model.coef_, model.intercept_ = shelf.array("coef", 1, size), shelf.array("intercept", 1)
        history = shelf.array("history", model.epochs + 1, len(CURVES), finite=False)
        model.history_ = history_table(history)
        return model


def bounded(scores: Floats) -> Floats:
    return SCORE_LIMIT * np.tanh(scores / SCORE_LIMIT)


KIND = Logistic()
