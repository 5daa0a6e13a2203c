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
    check_shape(len(training) + len(test.table), training.shape[1])
    read = test.features.astype(dict.fromkeys(roles.categorical, "str"))
    rows = pd.concat([test.table.drop(columns=read.columns), read], axis=1)
    if roles.patient_id:
        rows[roles.patient_id] = _ids(as_text(training[roles.patient_id]), test, own_ids)
    both = pd.concat([training, rows.reindex(columns=training.columns)], ignore_index=True)
    mixed = both.columns[both.dtypes == "object"]
    return Cohort.from_roles(both.assign(**{name: as_text(both[name]) for name in mixed}), roles)


def counts_rows(ids: pd.Series) -> bool:
    """Whether the IDs are 1, 2, 3 and so on, or the same from 0."""
    numbers = pd.to_numeric(ids, errors="coerce").to_numpy(float)
    return bool(numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())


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
