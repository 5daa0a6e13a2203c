"""Headers of several rows: joining groups to the names below them, or choosing one row."""

import re
from collections import Counter
from itertools import pairwise

from classifier.data.vocabulary import diagnosis_likeness, names_identifier

Row = list[str]


def joined(upper: Row, lower: Row) -> Row | None:
    """ "Day 3" over "CRP" gives "Day 3 CRP". None if the lower names need no groups."""
    width = max(len(upper), len(lower))
    upper, lower = (row + [""] * (width - len(row)) for row in (upper, lower))
    groups, group = [], ""
    for above, below in zip(upper, lower, strict=True):
        group = above or group
        if below in ("", above):
            group = ""  # one name spans both rows
        groups.append(group)
    if not any(left and left == right for left, right in pairwise(groups)):
        return None
    spanning = [at for at in range(width) if upper[at] and lower[at] in ("", upper[at])]
    # Where plain names stand in the upper row, they show where each group ends.
    is_interlocked = any(at or lower[0] or names_identifier(upper[0]) for at in spanning)
    copies = Counter(lower)
    names = [
        f"{group} {below}" if group and (is_interlocked or copies[below] > 1) else below or above
        for group, above, below in zip(groups, upper, lower, strict=True)
    ]
    tells_apart = _n_copies(names) < _n_copies(lower)
    return names if is_interlocked or tells_apart else None


def merit(row: Row) -> tuple[bool, bool, int]:
    """How well a row serves as names, beside rows of types, codes or descriptions."""
    cells = [cell for cell in row if cell]
    stems = {re.sub(r"\d+|^[A-Z]$", "", cell) for cell in cells}
    familiar = sum(names_identifier(cell) or diagnosis_likeness(cell) == 2 for cell in cells[:200])
    return len(stems) > 1, _n_copies(row) <= len(cells) / 5, familiar


def _n_copies(row: Row) -> int:
    cells = [cell for cell in row if cell]
    return len(cells) - len(set(cells))
