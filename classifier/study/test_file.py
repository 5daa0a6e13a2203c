"""A separate test file, read in the training table's terms and put below its rows."""

import numpy as np
import pandas as pd

from classifier.data.cells import as_text
from classifier.data.cohort import Cohort
from classifier.data.limits import check_shape
from classifier.data.matching import Newcomers
from classifier.data.questions import OpenQuestion, Question
from classifier.errors import InputError
from classifier.phrases import quoted
from classifier.study.second_follow_up import long_follow_up, require_reach, require_same_unit


def with_test_rows(cohort: Cohort, test: Newcomers, own_ids: bool | None) -> Cohort:
    """The cohort of both files, under the roles that the training file alone settled."""
    try:
        test.require_fit(every_row=True)
    except InputError:
        raise OpenQuestion(
            "The test file does not fit the training table yet.",
            [Question("test_answers", each.sentence, "") for each in test.questions],
        ) from None
    training, roles = cohort.table, cohort.roles
    if roles.horizon and (absent := [n for n in roles.horizon.columns if n not in test.table]):
        raise InputError(f"The test file has no column {quoted(absent)}, the follow-up. Add it.")
    check_shape(len(training) + len(test.table), training.shape[1])
    read = test.features.astype(dict.fromkeys(roles.categorical, "str"))
    rows = pd.concat([test.table.drop(columns=read.columns), read], axis=1)
    if roles.patient_id:
        rows[roles.patient_id] = _ids(as_text(training[roles.patient_id]), test, own_ids)
    both = pd.concat([training, rows.reindex(columns=training.columns)], ignore_index=True)
    mixed = both.columns[both.dtypes == "object"]
    whole = Cohort.from_roles(both.assign(**{name: as_text(both[name]) for name in mixed}), roles)
    _check_follow_up(whole, len(training), test)
    return whole


def counts_rows(ids: pd.Series) -> bool:
    """Whether the IDs are 1, 2, 3 and so on, or the same from 0."""
    numbers = pd.to_numeric(ids, errors="coerce").to_numpy(float)
    return bool(numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())


def _check_follow_up(whole: Cohort, n_training: int, test: Newcomers) -> None:
    tested = whole.usable >= n_training
    if whole.follow_up and whole.roles.horizon and tested.any():
        ours, theirs = (whole.follow_up.take(whole.usable[rows]) for rows in (~tested, tested))
        usual = long_follow_up(ours), float(ours.labels.mean())
        require_same_unit(theirs, test, whole.roles.horizon, *usual)
        require_reach(theirs, "the test file's patients")


def _ids(training: pd.Series, test: Newcomers, own_ids: bool | None) -> pd.Series:
    if test.ids is None:
        return "test" + pd.Series(range(1, len(test.table) + 1)).astype("str")
    if own_ids is None and counts_rows(training) and counts_rows(test.ids):
        text = (
            f"Both files count 1, 2, 3 in {quoted([training.name])}. Are the test file's patients "
            "other people?"
        )
        raise OpenQuestion(text, [Question("own_test_ids", text, "")])
    return "test" + test.ids if own_ids else test.ids
