"""The risk equation, as a kind of model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from classifier.blocks import Block, Figure, Paragraph, SideBySide
from classifier.charts.effects import effect_curve
from classifier.compute import Progress
from classifier.data.arrays import Floats, Integers
from classifier.kinds.base import About, Case, ModelKind, Raw, Reasons, pushes
from classifier.kinds.shelf import Shelf
from classifier.kinds.training import Settings, Trainer
from classifier.models import RiskEquation
from classifier.phrases import as_class, listed, quoted, risk_text, with_unit

MOST_CURVES = 6
NOTABLE = 0.1  # in log odds


class Equation(ModelKind):
    """It learns from completed rows, so that an empty field can never pass for a telling gap."""

    name, title, position = "equation", "Risk equation", 4
    is_calibrated = is_preferred = True

    def fit(self, trainer: Trainer, settings: Settings, progress: Progress) -> RiskEquation:
        rows = trainer.split.learning
        features, labels = trainer.without_gaps(rows)
        return RiskEquation().fit(features, labels, trainer.cohort.groups[rows], progress)

    def output(self, estimator: RiskEquation, features: pd.DataFrame) -> Raw:
        scores = estimator.decision_function(features)[:, np.newaxis]
        return Raw(expit(scores), scores)

    def errors(self, estimator: RiskEquation, features: pd.DataFrame) -> Floats:
        return estimator.score_errors(features)

    def out_of_sample(
        self, estimator: RiskEquation, trainer: Trainer, settings: Settings, progress: Progress
    ) -> tuple[Floats, Integers]:
        return estimator.held_out_scores_[:, np.newaxis], trainer.split.learning

    def explain(self, estimator: RiskEquation, case: Case) -> Reasons:
        added = pd.Series(estimator.contributions(case.drawn).mean(axis=0), case.row.columns)
        known, values = added[~case.gaps], case.row.iloc[0]
        drivers = []
        for verb, sign in (("Raises", 1), ("Lowers", -1)):
            names = (sign * known[sign * known >= NOTABLE]).nlargest(3).index
            if len(names):
                said = [f"{name} {case.about.text(name, values[name])}" for name in names]
                drivers.append(f"{verb} it most: {listed(said)}.")

        def blocks() -> list[Block]:
            average = risk_text(float(expit(estimator.baseline_score())))
            start = (
                f"A patient with average values has a risk of {as_class(case.classes[1])} of "
                f"{average}. Each bar shows how far a value moves the log odds from there."
            )
            return [Paragraph(start), pushes("What each value adds to the risk", added, case)]

        columns = {"Adds to the equation": added.map("{:+.2f}".format)}
        return Reasons("", blocks, columns, added.abs(), {"effects": added}, tuple(drivers))

    def methods(self, estimator: Any, settings: Settings) -> str:
        return (
            "The risk equation was a penalised logistic regression. Each number was held within "
            "its 1st and 99th centiles, logged if skewed, and modelled by a restricted cubic "
            "spline with four knots; categories had an indicator each. The ridge penalties were "
            "chosen by Laplace's approximation of the evidence, and each patient's 95% interval "
            "came from the curvature of the penalised likelihood."
        )

    def describe(self, estimator: RiskEquation, about: About) -> list[Block]:
        spreads = pd.Series(self.importances(estimator), estimator.feature_names())
        return curves(estimator, spreads[spreads > 0].nlargest(MOST_CURVES).index.tolist(), about)

    def importances(self, estimator: RiskEquation) -> Floats:
        """How far each feature spreads the log odds, as if its terms were unrelated."""
        terms = estimator.terms_
        variances = np.where(terms.shares > 0, terms.shares * (1 - terms.shares), 1)
        size = estimator.n_features_in_
        spreads = np.sqrt(np.bincount(terms.features(), variances * estimator.weights_**2, size))
        return spreads / (spreads.sum() or 1)

    def to_arrays(self, estimator: RiskEquation) -> dict[str, Any]:
        return {"categories": estimator.categories_, **estimator.to_arrays()}

    def from_arrays(self, shelf: Shelf) -> RiskEquation:
        features, categories = (
            shelf.roles.features,
            shelf.knowing_the_table(RiskEquation()).categories_,
        )
        return RiskEquation.from_arrays(shelf.items, categories, features)


def curves(estimator: RiskEquation, features: Sequence[str], about: About) -> list[Block]:
    """Each feature's effect with its band, two to a line."""
    baseline, disease = estimator.baseline_score(), about.classes[1]
    figures = []
    for name in features:
        effect = estimator.effect(name)
        if name in about.yes_no:
            effect["value"] = [about.text(name, value) for value in effect["value"]]
        figures.append(
            Figure(effect_curve(with_unit(name, about.units), effect, baseline, disease))
        )
    sentence = (
        f"Each curve gives the risk of {quoted([disease])} as one feature changes, in a patient "
        "who is average in all else, with its 95% band. Beyond a curve's ends, the risk stays "
        "level."
    )
    return [
        Paragraph(sentence),
        *(SideBySide(figures[at : at + 2]) for at in range(0, len(figures), 2)),
    ]


KIND = Equation()
