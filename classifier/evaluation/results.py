"""The predictions of several models for the same patients, and all that follows from them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from classifier.data.arrays import Floats, Integers
from classifier.data.cells import distinct_texts
from classifier.evaluation import measures
from classifier.evaluation.difference import all_pairs
from classifier.evaluation.intervals import Estimate
from classifier.evaluation.measures import Outcomes

BASELINE = "commonest"
BASELINE_TITLE = "Always the commonest class"
RECOMMENDED, RECOMMENDED_TITLE = "recommended", "Recommended model"
MAX_SUBGROUPS = 12


class Predictions(NamedTuple):
    """called : (repeats, rows), a class. log_odds : (repeats, rows, classes), or 1 for two."""

    called: Integers
    log_odds: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """How some models did on the same patients.

    rows : positions in the table that was evaluated
    folds : (repeats, rows)
    predictions : each model's, the recommended one's, and those of naming the commonest class
    titles : their names on pages
    recommended : the recommended model; in cross-validation, the one that most folds chose
    remarks : what a reader must know beside the figures, such as rows that were not judged

    Example
    -------
    `study.on_test_rows.scores` has a row for each model, and `.estimates` their intervals.
    """

    title: str
    classes: tuple[str, ...]
    rows: Integers
    truth: Integers
    patients: Integers
    folds: Integers
    predictions: dict[str, Predictions]
    titles: dict[str, str]
    recommended: str
    remarks: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Evaluation: {self.title}, {self.n_patients:,} patients>"

    @property
    def models(self) -> list[str]:
        return [name for name in self.predictions if name not in (BASELINE, RECOMMENDED)]

    @property
    def two_groups(self) -> bool:
        return len(self.classes) == 2

    @property
    def n_patients(self) -> int:
        return int(np.count_nonzero(np.bincount(self.patients)))

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each model and a column for each measure. Undefined is NaN."""
        values = {
            name: {key: estimate.value for key, estimate in self.estimates[name].items()}
            for name in [*self.models, RECOMMENDED]
        }
        return pd.DataFrame(values).T

    @cached_property
    def estimates(self) -> dict[str, dict[str, Estimate]]:
        """By model and measure. With many classes, the mean over each class against the rest."""
        if self.two_groups:
            return self.by_class[1]
        return {name: self._over_classes(name) for name in self.predictions}

    @cached_property
    def by_class(self) -> dict[int, dict[str, dict[str, Estimate]]]:
        """The estimates with each class in turn as the disease; of two, only the disease."""
        return {
            disease: {
                name: measures.all_measures(self.outcomes(name, disease))
                for name in self.predictions
            }
            for disease in ([1] if self.two_groups else range(len(self.classes)))
        }

    def outcomes(self, model: str, disease: int = 1) -> Outcomes:
        called, log_odds = self.predictions[model]
        scores = log_odds[:, :, 0 if self.two_groups else disease]
        return Outcomes(self.truth == disease, self.patients, called == disease, scores, self.folds)

    def confusion(self, model: str) -> pd.DataFrame:
        """Rows by recorded class and columns by the model's diagnosis, as means over repeats."""
        called, size = self.predictions[model].called, len(self.classes)
        counts = np.bincount((self.truth * size + called).ravel(), minlength=size**2) / len(called)
        return pd.DataFrame(counts.reshape(size, size), list(self.classes), list(self.classes))

    def right(self, model: str) -> Floats:
        """For each row, the share of repeats in which the model is right."""
        return (self.predictions[model].called == self.truth).mean(axis=0)

    def differences(self) -> pd.DataFrame:
        """Paired tests of accuracy between the models."""
        return all_pairs({name: self.right(name) for name in self.models}, self.patients)

    def misclassified(self) -> pd.DataFrame:
        """By row position, how often each model is wrong, for rows that any model mostly misses."""
        wrong = pd.DataFrame({name: 1 - self.right(name) for name in self.models}, self.rows)
        worst_first = np.argsort(-wrong.sum(axis=1).to_numpy(), kind="stable")
        wrong = wrong.assign(recorded=np.array(self.classes)[self.truth]).iloc[worst_first]
        return wrong[wrong[self.models].max(axis=1) >= 0.5]

    def by_subgroup(
        self, column: pd.Series, model: str, disease: int = 1
    ) -> dict[str, dict[str, Estimate]]:
        """The main measures within each subgroup of a column of the evaluated table."""
        outcomes, found = self.outcomes(model, disease), {}
        for name, rows in _subgroups(column.iloc[self.rows]).items():
            part = outcomes.only(rows)
            found[name] = measures.count_measures(part) | {"auc": measures.auc(part)}
        return found

    def _over_classes(self, model: str) -> dict[str, Estimate]:
        present = [self.by_class[int(disease)][model] for disease in np.unique(self.truth)]
        means = {
            key: measures.mean_of([each[key] for each in present]) for key in measures.MEASURES
        }
        # The classes' measures share patients, so only their sensitivities are independent.
        return {
            key: Estimate(mean.value, basis="mean over classes") for key, mean in means.items()
        } | {
            "accuracy": measures.share(
                self.right(model), np.ones(len(self.truth)), self.patients, ""
            ),
            "balanced_accuracy": means["sensitivity"],
        }


def _subgroups(column: pd.Series) -> dict[str, Integers]:
    """Rows by value. Many numbers make quarters; rare values are pooled."""
    if column.dtype.kind in "iuf" and column.nunique() > MAX_SUBGROUPS:
        edges = np.unique(column.quantile([0.25, 0.5, 0.75], "lower"))
        codes = np.where(column.isna(), -1, np.searchsorted(edges, column))
        names = [
            f"up to {edges[0]:g}",
            *(f"over {a:g}, up to {b:g}" for a, b in pairwise(edges)),
            f"over {edges[-1]:g}",
        ]
        order = list(range(len(names)))
    else:
        codes, names = distinct_texts(column)
        commonest = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[:MAX_SUBGROUPS]
        order = sorted(commonest, key=lambda code: names[code].casefold())
    groups = {names[code]: codes == code for code in order}
    groups |= {"(all others)": (codes >= 0) & ~np.isin(codes, order), "(missing)": codes < 0}
    return {name: np.flatnonzero(rows) for name, rows in groups.items() if rows.any()}
