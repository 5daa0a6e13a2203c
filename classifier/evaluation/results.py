"""The predictions of several models for the same patients, and all that follows from them."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from classifier.data.arrays import Floats, Integers
from classifier.data.cells import distinct_texts
from classifier.data.follow_up import CENSORED, FollowUp
from classifier.errors import InputError
from classifier.evaluation import difference, measures
from classifier.evaluation.censoring import reaches_horizon
from classifier.evaluation.current import Contest, CurrentTest, contest
from classifier.evaluation.difference import Difference
from classifier.evaluation.intervals import Estimate
from classifier.evaluation.outcomes import Outcomes

BASELINE = "commonest"
BASELINE_TITLE = "Always the commonest class"
RECOMMENDED, RECOMMENDED_TITLE = "recommended", "Recommended model"
MAX_SUBGROUPS = 12


class Predictions(NamedTuple):
    """called : (repeats, rows), a class. log_odds : (repeats, rows, classes), or 1 for two."""

    called: Integers
    log_odds: Floats


class Zone(NamedTuple):
    """Of so many rows, those inside a middle zone; the errors outside it, and those without it."""

    rows: int
    inside: int
    missed: int
    false_alarms: int
    missed_without: int
    false_alarms_without: int


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """How some models did on the same patients.

    rows : positions in the table that was evaluated
    folds : (repeats, rows)
    predictions : each model's, the recommended one's, and those of naming the commonest class
    titles : their names on pages
    recommended : the recommended model; in cross-validation, the one that most folds chose
    remarks : what a reader must know beside the figures, such as rows that were not judged
    threshold : the risk from which the user would act, if known
    current : today's test on these rows, if there is one
    follow_up : of these rows, with a horizon. `truth` is 0 for the censored; `states` is not.
    features : the prepared features of the table that was evaluated, unless it was in folds
    selects : whether each fold selected its own features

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
    threshold: float | None = None
    current: CurrentTest | None = None
    follow_up: FollowUp | None = None
    features: pd.DataFrame | None = None
    selects: bool = False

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
    def states(self) -> Integers:
        """`truth`, but with the censored apart: the index into `state_names`."""
        return self.follow_up.states if self.follow_up else self.truth

    @property
    def state_names(self) -> tuple[str, ...]:
        """The classes, and then the censored if there are any."""
        if self.follow_up and self.n_censored:
            return (*self.classes, f"censored before {self.follow_up.text}")
        return self.classes

    @property
    def n_censored(self) -> int:
        """The rows whose follow-up ended before the horizon, without the event."""
        return int(self.follow_up.counts()[CENSORED]) if self.follow_up else 0

    @property
    def weights(self) -> Floats:
        """How many rows each stands for: 0 if it is censored, and 1 if no row is."""
        return self.outcomes(BASELINE).weights

    def prevalence(self, disease: int = 1) -> float:
        """A class's share of the rows. With follow-up, the Kaplan-Meier risk by the horizon."""
        return self.outcomes(BASELINE, disease).prevalence

    @property
    def cross_validated(self) -> bool:
        return bool(self.folds.any())

    @property
    def is_one_model(self) -> bool:
        """Whether the recommended model is the same one throughout, in every fold."""
        own, usual = (self.predictions[name] for name in (RECOMMENDED, self.recommended))
        return all(map(np.array_equal, own, usual))

    @property
    def acting_risk(self) -> float:
        """The risk that weighs false alarms against cases found: by default the prevalence."""
        return self.threshold or float(np.clip(self.prevalence(), 1e-6, 1 - 1e-6))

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
        diseases = [1] if self.two_groups else range(len(self.classes))
        return {disease: self._measures(disease) for disease in diseases}

    def _measures(self, disease: int) -> dict[str, dict[str, Estimate]]:
        found: dict[str, dict[str, Estimate]] = {}
        for name in self.predictions:
            if name == RECOMMENDED and self.is_one_model and self.recommended in found:
                found[name] = found[self.recommended]
            else:
                found[name] = measures.all_measures(self.outcomes(name, disease))
        return found

    @cached_property
    def contest(self) -> Contest | None:
        """The recommended model against today's test."""
        if self.current is None or not self.two_groups:
            return None
        return contest(self.current, self.outcomes(RECOMMENDED), self.acting_risk)

    def outcomes(self, model: str, disease: int = 1) -> Outcomes:
        if (model, disease) not in self._outcomes:
            called, log_odds = self.predictions[model]
            scores = log_odds[:, :, 0 if self.two_groups else disease]
            made = Outcomes(
                self.truth == disease,
                self.patients,
                called == disease,
                scores,
                self.folds,
                follow_up=self.follow_up,
            )
            if self.cross_validated and model != BASELINE:
                made = made.refitted(self.selects)
            self._outcomes[model, disease] = made
        return self._outcomes[model, disease]

    @cached_property
    def _outcomes(self) -> dict[tuple[str, int], Outcomes]:
        return {}

    def confusion(self, model: str) -> pd.DataFrame:
        """Rows by recorded class and columns by the model's diagnosis: `weights`, over repeats."""
        called, size = self.predictions[model].called, len(self.classes)
        cells, weights = (self.truth * size + called).ravel(), np.tile(self.weights, len(called))
        counts = np.bincount(cells, weights, size**2) / len(called)
        return pd.DataFrame(counts.reshape(size, size), list(self.classes), list(self.classes))

    def right(self, model: str) -> Floats:
        """For each row, the share of repeats in which the model is right. NaN if it is censored."""
        right = (self.predictions[model].called == self.truth).mean(axis=0)
        return np.where(self.weights > 0, right, np.nan)

    def over_chance(self, model: str) -> Difference:
        """A model's AUC, or its mean AUC over many classes, against a guess."""
        return self._in_auc(model, BASELINE)

    def differences(self) -> pd.DataFrame:
        """The recommended model less each other one, in AUC and net benefit. `p` is Holm's."""
        found = {}
        for name in self.models:
            if name != self.recommended:
                found[name, "auc"] = self._in_auc(RECOMMENDED, name)
                if self.two_groups:
                    pair = self.outcomes(RECOMMENDED), self.outcomes(name)
                    found[name, "net_benefit"] = difference.in_benefit(*pair, self.acting_risk)
        table = pd.DataFrame(
            [(*key, each.gain.value, each.gain.low, each.gain.high) for key, each in found.items()],
            columns=["model", "measure", "gain", "low", "high"],
        )
        return table.assign(p=difference.holm(np.array([each.p for each in found.values()])))

    def middle_zone(self, low: float, high: float) -> Zone:
        """What leaving the recommended model's risks from `low` to `high` undecided would do.

        Counts are rounded means over the repeats, and errors count by `weights`.
        Example: `middle_zone(0.1, 0.5).missed`
        """
        numbers = isinstance(low, Real) and isinstance(high, Real)
        if not (numbers and 0 <= low <= high <= 1 and self.two_groups):
            raise InputError(
                "A middle zone needs two groups, and two risks from 0 to 1, the lower first."
            )
        each = self.outcomes(RECOMMENDED)
        inside = (low <= each.risks) & (each.risks < high)
        missed = each.weights * (each.diseased & ~each.flagged)
        alarmed = each.weights * (each.healthy & each.flagged)
        masks = inside, missed * ~inside, alarmed * ~inside, missed, alarmed
        return Zone(len(self.rows), *(round(mask.sum() / len(mask)) for mask in masks))

    def risks(self) -> pd.DataFrame:
        """By row position, the recorded class and each model's risk, as a mean over the repeats.

        In cross-validation they are out of fold: from models that never saw the patient. With many
        classes there is a column for each model and class, and with follow-up its time and weight.
        """
        columns: dict[str, object] = {"recorded": np.array(self.state_names)[self.states]}
        if self.follow_up:
            columns |= {"follow_up": self.follow_up.times, "weight": self.weights}
        for name in [RECOMMENDED, *self.models]:
            risks = expit(self.predictions[name].log_odds).mean(axis=0)
            suffixes = [""] if self.two_groups else [f"_of_{each}" for each in self.classes]
            for suffix, column in zip(suffixes, risks.T, strict=True):
                columns[f"{name}_risk{suffix}"] = column
        return pd.DataFrame(columns, self.rows)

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
            if not reaches_horizon(part.follow_up):
                unknown = Estimate(basis="nobody here was followed to the horizon")
                found[name] = dict.fromkeys(measures.MEASURES, unknown)
                continue
            pooled = replace(part, folds=0 * part.folds)  # its folds are too small to rank within
            found[name] = measures.count_measures(part) | {"auc": measures.auc(pooled)}
        return found

    def _in_auc(self, first: str, second: str) -> Difference:
        diseases = [1] if self.two_groups else range(len(self.classes))
        pairs = ((self.outcomes(first, each), self.outcomes(second, each)) for each in diseases)
        return difference.in_auc(*pairs)

    def _over_classes(self, model: str) -> dict[str, Estimate]:
        present = [self.by_class[int(disease)][model] for disease in np.unique(self.truth)]
        means = {
            key: measures.mean_of([each[key] for each in present]) for key in measures.MEASURES
        }
        commonest = self.outcomes(model, int(np.bincount(self.truth).argmax()))
        # The classes' measures share patients, so only their sensitivities are independent.
        return {
            key: Estimate(mean.value, basis="mean over classes") for key, mean in means.items()
        } | {
            "accuracy": measures.share(
                self.predictions[model].called == self.truth,
                np.ones(len(self.truth)),
                commonest,
                "",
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
