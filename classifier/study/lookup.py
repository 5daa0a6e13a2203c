"""Finding a patient by ID."""

from difflib import get_close_matches
from typing import Any

import numpy as np

from classifier.data.arrays import Integers
from classifier.data.cells import cell_text
from classifier.data.cohort import Cohort
from classifier.errors import InputError
from classifier.phrases import quoted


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
