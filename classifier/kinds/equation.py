"""The risk equation, as a kind of model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from classifier.blocks import Block, Figure, Paragraph, SideBySide, Table
from classifier.charts.effects import effect_curve, risk_over_time
from classifier.compute import Progress
from classifier.data.arrays import Floats, Integers
from classifier.data.classes import disease_name
from classifier.data.matrix import FeatureMatrix
from classifier.evaluation.intervals import Z
from classifier.kinds.base import MOST_ROWS, About, Case, ModelKind, Raw, Reasons, first_of, pushes
from classifier.kinds.shelf import Shelf
from classifier.kinds.training import Settings, Trainer
from classifier.models import CoxEquation, RiskEquation
from classifier.models.equation.prior import FEW_LINES
from classifier.phrases import listed, quoted, risk_text, with_unit

Model = RiskEquation | CoxEquation

MOST_CURVES = 6
NOTABLE = 0.1  # in log odds


class Equation(ModelKind):
    """It learns from completed rows, so that an empty field can never pass for a telling gap."""

    name, title, position = "equation", "Risk equation", 4
    is_calibrated = is_preferred = True

    def fit(self, trainer: Trainer, settings: Settings, progress: Progress) -> Model:
        rows, follow_up = trainer.split.learning, trainer.cohort.follow_up
        (features, labels), groups = trainer.without_gaps(rows), trainer.cohort.groups[rows]
        if follow_up is None:
            return RiskEquation().fit(features, labels, groups, progress)
        times, events = follow_up.times[rows], follow_up.events[rows]
        # In a fold of a small table, nobody may be followed that far; the hazard then stays level.
        return CoxEquation(min(follow_up.horizon, times.max())).fit(
            features, times, events, groups, progress
        )

    def output(self, estimator: Model, features: FeatureMatrix) -> Raw:
        scores = estimator.decision_function(features)[:, np.newaxis]
        return Raw(estimator.risk_of(scores), _log_odds(estimator, scores))

    def interval(
        self, estimator: Model, features: pd.DataFrame, risks: Floats
    ) -> tuple[Floats, Floats]:
        scores, reach = _scores(estimator, risks), Z * estimator.score_errors(features)
        low, high = estimator.risk_of(scores - reach), estimator.risk_of(scores + reach)
        return np.minimum(low, risks), np.maximum(high, risks)

    def course(self, estimator: Model, risks: Floats, about: About) -> Figure | None:
        if not isinstance(estimator, CoxEquation):
            return None
        curves = estimator.risk_over_time(_scores(estimator, risks))
        caption = "The band is the 95% interval at the horizon, carried back in time."
        return Figure(risk_over_time(curves, about.time_unit), caption)

    def out_of_sample(
        self, estimator: Model, trainer: Trainer, settings: Settings, progress: Progress
    ) -> tuple[Floats, Integers]:
        scores = estimator.held_out_scores_[:, np.newaxis]
        return _log_odds(estimator, scores), trainer.split.learning

    def explain(self, estimator: Model, case: Case) -> Reasons:
        added = pd.Series(estimator.contributions(case.drawn).mean(axis=0), case.row.columns)
        known, values = added[~case.gaps], case.row.iloc[0]
        columns, drivers = {"Adds to the equation": added.map("{:+.2f}".format)}, []
        for verb, sign in (("Raises", 1), ("Lowers", -1)):
            names = (sign * known[sign * known >= NOTABLE]).nlargest(3).index
            if len(names):
                said = [f"{name} {case.about.text(name, values[name])}" for name in names]
                drivers.append(f"{verb} it most: {listed(said)}.")

        def blocks() -> list[Block]:
            average = risk_text(float(estimator.risk_of(estimator.baseline_score())))
            start = (
                f"A patient with average values has a risk of {disease_name(case.classes)} of "
                f"{average}. Each bar shows how far a value moves the score from there."
            )
            largest = added.abs().nlargest(MOST_ROWS).index
            cells = pd.DataFrame({"Patient": case.about.texts(values[largest]), **columns})
            table = Table(cells.loc[largest], "Feature", first_of(MOST_ROWS, len(added)))
            chart = pushes("What each value adds to the risk", added, case)
            return [Paragraph(start), SideBySide([chart, table])]

        return Reasons("", blocks, columns, added.abs(), {"effects": added}, tuple(drivers))

    def methods(self, estimator: Model, settings: Settings) -> str:
        regression = estimator.regression
        if isinstance(estimator, CoxEquation):
            regression += ", with follow-up cut at the horizon and Efron's method for ties"
        bends, shape, standouts = estimator.terms_.bends(), "a straight line", ""
        if bends.any():
            shape = "a restricted cubic spline with four knots"
        if np.count_nonzero(~bends[: estimator.terms_.n_dense]) > FEW_LINES:
            standouts = (
                " A few terms could escape the common penalty (a spike-and-slab prior), if that "
                "clearly improved the approximate leave-one-out likelihood."
            )
        return (
            f"The risk equation was a penalised {regression}. Each number was held within its 1st "
            f"and 99th centiles, logged if skewed, and modelled by {shape}; categories had an "
            "indicator each. The ridge penalties were chosen by Laplace's approximation of the "
            "evidence, and each patient's 95% interval came from the curvature of the penalised "
            f"likelihood.{standouts}"
        )

    def describe(self, estimator: Model, about: About) -> list[Block]:
        spreads = pd.Series(self.importances(estimator), estimator.feature_names())
        return curves(estimator, spreads[spreads > 0].nlargest(MOST_CURVES).index.tolist(), about)

    def importances(self, estimator: Model) -> Floats:
        """How far each feature spreads the log odds, as if its terms were unrelated."""
        terms = estimator.terms_
        variances = np.where(terms.shares > 0, terms.shares * (1 - terms.shares), 1)
        size = estimator.n_features_in_
        spreads = np.sqrt(np.bincount(terms.features(), variances * estimator.weights_**2, size))
        return spreads / (spreads.sum() or 1)

    def to_arrays(self, estimator: Model) -> dict[str, Any]:
        return {"categories": estimator.categories_, **estimator.to_arrays()}

    def from_arrays(self, shelf: Shelf) -> Model:
        features, categories = (
            shelf.roles.features,
            shelf.knowing_the_table(RiskEquation()).categories_,
        )
        model = CoxEquation if shelf.roles.horizon else RiskEquation
        return model.from_arrays(shelf.items, categories, features)


def curves(estimator: Model, features: Sequence[str], about: About) -> list[Block]:
    """Each feature's effect with its band, two to a line."""
    baseline, disease = estimator.baseline_score(), disease_name(about.classes)
    figures = []
    for name in features:
        effect = estimator.effect(name)
        effect[["effect", "low", "high"]] = estimator.risk_of(
            baseline + effect[["effect", "low", "high"]].to_numpy()
        )
        if name in about.yes_no:
            effect["value"] = [about.text(name, value) for value in effect["value"]]
        # A category without a term of its own has no interval, and would look certain.
        rare = (effect["low"] == effect["high"]) & (effect["value"].dtype.kind != "f")
        caption = f"Too rare to judge, and counted as average: {quoted(effect['value'][rare])}."
        chart = effect_curve(with_unit(name, about.units), effect[~rare], disease)
        figures.append(Figure(chart, caption if rare.any() else ""))
    sentence = (
        f"Each curve gives the risk of {disease} as one feature changes, in a patient "
        "who is average in all else, with its 95% band. Beyond a curve's ends, the risk stays "
        "level."
    )
    return [
        Paragraph(sentence),
        *(SideBySide(figures[at : at + 2]) for at in range(0, len(figures), 2)),
    ]


def _log_odds(estimator: Model, scores: Floats) -> Floats:
    if estimator.link == "logit":
        return scores
    hazards = np.exp(scores.clip(-700, 6))
    return hazards + np.log(-np.expm1(-hazards))


def _scores(estimator: Model, risks: Floats) -> Floats:
    return estimator.score_of(risks.clip(1e-300, 1 - 1e-16))


KIND = Equation()
