"""Why one patient got a diagnosis."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, cast

import numpy as np
import pandas as pd

from classifier.data.cells import cell_text
from classifier.data.cohort import Cohort
from classifier.errors import InputError
from classifier.models import GradientLogistic, ID3Forest, MidpointClassifier
from classifier.models.base import Integers
from classifier.models.forest.description import describe_path
from classifier.models.midpoint import ABSTAINS, DISEASE, HEALTHY
from classifier.phrases import as_class, counted, listed, quoted
from classifier.study.classify import row_notes
from classifier.study.design import Predictor

NO_VOTE = "abstains"


@dataclass(frozen=True, eq=False)
class Explanation:
    """One row under each model. With more than two classes, only the forest's parts are set.

    verdicts : by model, the diagnosis, the calibrated risk, and the raw share behind it
    midpoint : by attribute, the patient's value, the cutoff, the disease's side of it, the vote
    contributions : by attribute, what it adds to the logistic score of the average patient
    part : where the row is in the split, or "unused". None for a patient from elsewhere.
    """

    values: pd.Series
    verdicts: pd.DataFrame
    notes: str
    forest_tally: dict[str, float]
    midpoint: pd.DataFrame | None
    midpoint_tally: dict[str, int]
    contributions: pd.Series | None
    baseline_score: float
    _forest: ID3Forest = field(repr=False)
    _row: pd.DataFrame = field(repr=False)
    patient: str | None = None
    recorded: str | None = None
    part: str | None = None

    @property
    def models_agree(self) -> bool:
        return self.verdicts["diagnosis"].nunique() == 1

    @property
    def n_trees(self) -> int:
        return int(self._forest.n_estimators)

    def path(self, tree: int) -> pd.DataFrame:
        """The questions that one tree asks, and the training rows left after each, by class."""
        return describe_path(self._forest, tree, self._row, list(self.forest_tally))

    def votes_text(self, model: str) -> str:
        """What a model counted, before calibration."""
        if model == "logistic":
            return f"uncalibrated output {self.verdicts['share'][model]:.1%}"
        tally = self.midpoint_tally if model == "midpoint" else self.forest_tally
        noun = "vote" if model == "midpoint" else "tree"
        shown = {name: round(count, 1) for name, count in tally.items() if count or len(tally) == 2}
        return listed(
            [
                f"{count:g} {noun}{'s' * (count != 1)} for {as_class(name)}"
                for name, count in shown.items()
            ]
        )


def find_rows(cohort: Cohort, patient: Any) -> Integers:
    """The rows of one patient. An unknown ID is answered with near matches."""
    wanted, ids = cell_text(patient).lower(), cohort.ids.str.lower()
    rows = np.flatnonzero(ids == wanted)
    if not len(rows):
        near = near_matches(cohort, wanted)
        remedy = (
            f"Near matches: {quoted(near)}." if near else f"IDs look like {quoted(cohort.ids[:2])}."
        )
        raise InputError(f"No patient has the ID {quoted([cell_text(patient)])}. {remedy}")
    return rows


def near_matches(cohort: Cohort, typed: str) -> list[str]:
    """Up to five IDs that the user may have meant."""
    typed, ids = typed.lower()[:100], cohort.ids.str.lower()
    # One slip leaves one half of an ID intact, which narrows a long list at once.
    half = len(typed) // 2
    related = ids.str.startswith(typed[:half]) | ids.str.endswith(typed[half:])
    candidates = cohort.ids[related].drop_duplicates()[:5000].tolist()
    by_lower = {candidate.lower(): candidate for candidate in candidates}
    return [by_lower[match] for match in get_close_matches(typed, by_lower, 5)]


def explain_row(predictor: Predictor, row: pd.DataFrame, unreadable: dict[str, Any]) -> Explanation:
    """`row` holds the prepared features of one patient."""
    notes, usable = row_notes(row, unreadable, predictor.design.profile)
    if not usable[0]:
        raise InputError(
            f"None of the {counted(row.shape[1], 'feature')} has a value that the models know, so "
            "there is no diagnosis. Give at least one."
        )
    classes, models = predictor.design.classes.names, predictor.models
    verdicts = {
        name: (classes[each.called[0]], each.risk[0], each.of_diagnosis(each.shares)[0])
        for name, each in predictor.predict(row).items()
    }
    forest = cast(ID3Forest, models["forest"])
    trees = (forest.predict_proba(row)[0] * forest.n_estimators).round(9)
    midpoint, contributions, baseline = None, None, 0.0
    tally: dict[str, int] = {}
    if len(classes) == 2:
        midpoint, tally = _midpoint_votes(
            cast(MidpointClassifier, models["midpoint"]), row, classes
        )
        logistic = cast(GradientLogistic, models["logistic"])
        contributions = pd.Series(logistic.contributions(row)[0], row.columns)
        baseline = logistic.baseline_score()
    return Explanation(
        row.iloc[0],
        pd.DataFrame(verdicts.values(), list(verdicts), ["diagnosis", "risk", "share"]),
        notes[0],
        dict(zip(classes, trees.tolist(), strict=True)),
        midpoint,
        tally,
        contributions,
        baseline,
        forest,
        row,
    )


def _midpoint_votes(
    model: MidpointClassifier, row: pd.DataFrame, classes: tuple[str, ...]
) -> tuple[pd.DataFrame, dict[str, int]]:
    votes, names = (
        model.votes(row)[0],
        {HEALTHY: classes[0], DISEASE: classes[1], ABSTAINS: NO_VOTE},
    )
    table = pd.DataFrame(
        {
            "patient": row.iloc[0].to_numpy(),
            "cutoff": model.cutoffs_,
            "rule": model.rules(),
            "vote": [names[vote] for vote in votes.tolist()],
        },
        row.columns.rename("attribute"),
    )
    return table, {names[side]: int((votes == side).sum()) for side in (HEALTHY, DISEASE)}
