"""Judging a study's models on rows with known diagnoses: its test rows, or another table's."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from classifier.data.arrays import Integers
from classifier.data.follow_up import FollowUp
from classifier.data.identity import person_codes
from classifier.data.matching import Newcomers
from classifier.data.population import included_rows
from classifier.data.profile import fingerprint
from classifier.data.sketch import overlaps
from classifier.errors import InputError
from classifier.evaluation.results import RECOMMENDED, Evaluation, Predictions
from classifier.phrases import counted, quoted
from classifier.study.notes import NO_VALUE, UNDECIDED, row_notes
from classifier.study.second_follow_up import require_reach, require_same_unit
from classifier.study.validation import acting_risk, current_test, with_baseline

if TYPE_CHECKING:
    from classifier.study.study import Study

TEST_ROWS, EXTERNAL = "Held-out test rows", "External validation"


def evaluate(
    study: "Study",
    title: str,
    features: pd.DataFrame,
    labels: Integers,
    patients: Integers,
    rows: Integers,
    table: pd.DataFrame | None = None,
    remarks: Sequence[str] = (),
    follow_up: FollowUp | None = None,
) -> Evaluation:
    """The evaluation on `rows` of a table, by default the study's own.

    The features, labels, patients and follow-up are those of the whole table.
    """
    table = study.data()[0].table if table is None else table
    if follow_up := follow_up.take(rows) if follow_up else None:
        require_reach(follow_up, "the test patients", least=0)
    predictions = {
        name: Predictions(verdicts.called[np.newaxis], verdicts.log_odds[np.newaxis])
        for name, verdicts in study.predict(features.take(rows)).items()
    }
    predictions[RECOMMENDED] = predictions[study.recommended]
    design, folds = study.design, np.zeros((1, len(rows)), np.intp)
    return Evaluation(
        title,
        design.classes.names,
        rows,
        labels[rows],
        patients[rows],
        folds,
        *with_baseline(predictions, study.titles, labels[rows], len(design.class_sizes), follow_up),
        study.recommended,
        (*study.cautions, *remarks),
        acting_risk(study.fitted[study.recommended]),
        current_test(design.roles, table, rows),
        follow_up,
        features,
    )


def validate(study: "Study", table: pd.DataFrame, newcomers: Newcomers) -> Evaluation:
    """External validation. `newcomers` is `table` in the study's terms."""
    design, roles, matched = study.design, study.design.roles, newcomers.table
    if roles.label not in matched or matched[roles.label].isna().all():
        raise InputError(
            f"The table has no diagnoses. Add them in a column {quoted([roles.label])}, or name "
            "theirs in `columns`."
        )
    features = newcomers.require_fit(every_row=True).features  # leaving rows out could flatter
    _refuse_training_patients(study, table, newcomers)
    labels, obstacles = design.classes.encode(matched[roles.label]), row_notes(study, features)[1]
    judged = np.ones(len(matched), bool)
    unjudged: dict[str, int] = {}
    if {*roles.include, *roles.include_ranges} <= set(matched.columns):
        judged, unjudged = included_rows(matched, roles)
    for reason, unfit in {
        "there is no diagnosis": labels < 0,
        "there is no usable value": obstacles[NO_VALUE],
        "this older model file cannot average over the missing values": obstacles[UNDECIDED],
    }.items():
        unjudged[reason] = int((judged & unfit).sum())
        judged &= ~unfit
    remarks = [f"Not judged, as {why}: {counted(n, 'row')}." for why, n in unjudged.items() if n]
    if not judged.any():
        raise InputError(f"No row can be judged. {' '.join(remarks)} Use a table with values.")
    patients, rows = person_codes(matched, roles), np.flatnonzero(judged)
    if (follow_up := roles.follow_up(matched, design.classes, judged)) and roles.horizon:
        labels, own = follow_up.labels, follow_up.take(rows)
        event_share = design.class_sizes[1] / sum(design.class_sizes)
        require_same_unit(own, newcomers, roles.horizon, design.long_follow_up, event_share)
        require_reach(own, "this table's patients")
    return evaluate(study, EXTERNAL, features, labels, patients, rows, matched, remarks, follow_up)


def _refuse_training_patients(study: "Study", table: pd.DataFrame, newcomers: Newcomers) -> None:
    if study.cohort and study.split:
        seen = study.cohort.recognises(newcomers.table, newcomers.features, study.split.before_test)
        if seen.any():
            raise InputError(
                f"{counted(seen.sum(), 'row')} of this table, first patient row "
                f"{seen.argmax() + 1:,}, match the ID or all values of a patient who trained the "
                "models, so it is not external. Remove them; if the IDs merely coincide, remove "
                "the ID column."
            )
    elif fingerprint(table) == study.design.fingerprint or (
        study.imputer and overlaps(study.design.sketch, study.imputer.encode(newcomers.features))
    ):
        raise InputError(
            "This table holds patients who trained the models, so it is not external. Use other "
            "patients; to see which rows these are, add the study's original table."
        )
