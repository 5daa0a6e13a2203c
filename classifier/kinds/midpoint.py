"""The midpoint vote, as a kind of model."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from classifier.blocks import Block, Table
from classifier.charts.theme import class_colours
from classifier.compute import Progress
from classifier.data.arrays import Floats, Integers
from classifier.data.matrix import FeatureMatrix
from classifier.kinds.base import MOST_ROWS, About, Case, ModelKind, Raw, Reasons, first_of
from classifier.kinds.shelf import Shelf, require
from classifier.kinds.training import Settings, Trainer
from classifier.models import MidpointClassifier
from classifier.models.midpoint import ABSTAINS, DISEASE, HEALTHY
from classifier.phrases import as_class, counted, listed, number_text, with_unit

NO_VOTE = "abstains"
REPORT_ROWS = 2000


class Midpoint(ModelKind):
    name, title, position, has_votes = "midpoint", "Midpoint vote", 1, True

    def fit(self, trainer: Trainer, settings: Settings, progress: Progress) -> MidpointClassifier:
        return self.refit(MidpointClassifier(), trainer, settings, trainer.split.learning, progress)

    def refit(
        self,
        estimator: Any,
        trainer: Trainer,
        settings: Settings,
        rows: Integers,
        progress: Progress,
    ) -> Any:
        return clone(estimator).fit(*trainer.data(rows), sample_weight=trainer.weights(rows))

    def output(self, estimator: MidpointClassifier, features: FeatureMatrix) -> Raw:
        shares = estimator.predict_proba(features)[:, 1:]
        return Raw(shares, 2 * shares - 1)  # features vote like the terms of a sum

    def shares_with_gaps(self, estimator: Any, features: FeatureMatrix, drawn: Floats) -> Floats:
        return self.output(estimator, features).shares  # a gap abstains

    def explain(self, estimator: MidpointClassifier, case: Case) -> Reasons:
        healthy, disease = case.classes
        votes, names = estimator.votes(case.row)[0], {HEALTHY: healthy, DISEASE: disease}
        table = pd.DataFrame(
            {
                "patient": case.row.iloc[0].to_numpy(),
                "cutoff": estimator.cutoffs_,
                "rule": _rules(estimator, case.about),
                "vote": [names.get(vote, NO_VOTE) for vote in votes.tolist()],
            },
            case.row.columns.rename("attribute"),
        )
        tally = {name: int((votes == side).sum()) for side, name in names.items()}
        parts = [f"{counted(count, 'vote')} for {as_class(name)}" for name, count in tally.items()]
        if abstaining := int((votes == ABSTAINS).sum()):
            parts.append(counted(abstaining, "abstention"))
        columns = {f"Cutoff for {as_class(disease)}": table["rule"], self.title: table["vote"]}

        def blocks() -> list[Block]:
            cells = pd.DataFrame({"Patient": case.texts, **columns})[:MOST_ROWS]
            colours = {self.title: class_colours(case.classes)}
            return [Table(cells, "Feature", first_of(MOST_ROWS, len(table)), colours)]

        facts = {"midpoint": table, "midpoint_tally": tally}
        return Reasons(listed(parts), blocks, columns, facts=facts)

    def what_suffices(self, estimator: MidpointClassifier, case: Case, score: float) -> str:
        cast = int((estimator.votes(case.row) != ABSTAINS).sum())
        needed = max(ceil(cast * (score + 1) / 2 - 1e-9), 0)
        if needed > cast:
            return f"Not even all {counted(cast, 'vote')} would suffice"
        return f"{needed:,} of {counted(cast, 'vote')} suffice{'s' if needed == 1 else ''}"

    def methods(self, estimator: Any, settings: Settings) -> str:
        return (
            "In the midpoint vote, each predictor voted by a cutoff halfway between the two class "
            "means, or for the class in which the patient's category was relatively more common. "
            "Ties went to the disease."
        )

    def describe(self, estimator: Any, about: About) -> list[Block]:
        return [cutoffs(estimator, about, REPORT_ROWS)]

    def to_arrays(self, estimator: MidpointClassifier) -> dict[str, Any]:
        return {
            "categories": estimator.categories_,
            "means": estimator.means_,
            "cutoffs": estimator.cutoffs_,
            "sides": estimator.sides_,
            "category_shares": np.hstack([np.empty((2, 0)), *estimator.category_shares_.values()]),
        }

    def from_arrays(self, shelf: Shelf) -> MidpointClassifier:
        model = shelf.knowing_the_table(MidpointClassifier())
        size, ends = model.n_features_in_, np.cumsum([0, *map(len, model.categories_.values())])
        model.means_ = shelf.array("means", 2, size, finite=False)
        model.cutoffs_ = shelf.array("cutoffs", size, finite=False)
        model.sides_ = shelf.array("sides", size, dtype=np.int8)
        require(np.isin(model.sides_, (-1, 0, 1)).all())
        require(np.isfinite(model.cutoffs_[model.sides_ != 0]).all())
        shares = np.hsplit(shelf.array("category_shares", 2, ends[-1]), ends[1:])
        model.category_shares_ = dict(zip(model.categories_, shares, strict=False))
        return model


def cutoffs(model: MidpointClassifier, about: About, most: int) -> Table:
    """Each feature's two means, and the values that vote for the disease."""
    names, classes = [with_unit(name, about.units) for name in model.feature_names()], about.classes
    cells = {
        f"Mean of {name}": [number_text(mean, 6) for mean in means[:most]]
        for name, means in zip(classes, model.means_, strict=True)
    }
    cells[f"Cutoff: votes {as_class(classes[1])} at"] = _rules(model, about)[:most]
    return Table(pd.DataFrame(cells, names[:most]), "Feature", first_of(most, len(names)))


def _rules(model: MidpointClassifier, about: About) -> list[str]:
    """A yes/no feature votes by its answer, whatever the cutoff between 0 and 1."""
    return [
        ("yes" if side > 0 else "no") if side and name in about.yes_no else rule
        for name, side, rule in zip(model.feature_names(), model.sides_, model.rules(), strict=True)
    ]


KIND = Midpoint()
