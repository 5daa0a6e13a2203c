"""Finding where the table starts, and whether its first row holds names or a patient."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from classifier.data.cells import match_key
from classifier.data.reading.stacked import Row, joined, merit
from classifier.data.spelling import DATE, DRESSED_NUMBER, MISSING, MISSING_WORDS, NUMBER
from classifier.data.vocabulary import diagnosis_likeness, names_identifier
from classifier.errors import InputError

_GAPS = MISSING | MISSING_WORDS
_ATTRIBUTE = re.compile(r"#\s*attribute[\s:]+(.+)", re.IGNORECASE)
_TCGA_CODE = re.compile(r"CDE_ID:\d*")
_TYPE = re.compile("#?(STRING|NUMBER|BOOLEAN)")
_PRIORITY = re.compile(r"#?\d+")
_UNIT = re.compile(
    r"[(\[].*[)\]]|[^\W\d]*/[\w²/ .]+|[-=_]+|%|°[cf]"
    r"|[mckµμn]?[mgls][23²³]?|mmhg|bpm|years?|yrs|months|days",
    re.IGNORECASE,
)


class Top(NamedTuple):
    """`start` is the position of the first patient. `skipped` are positions of titles and units.

    `stacked` are those of the rows that were joined into `names`, and `labels` describe the names.
    """

    names: Row | None
    start: int
    skipped: list[int]
    stacked: tuple[int, ...] = ()
    labels: Row | None = None


def used_width(row: Row) -> int:
    """The number of cells, without empty ones at the end."""
    return next((width for width in range(len(row), 0, -1) if row[width - 1]), 0)


def is_comment(row: Row) -> bool:
    return bool(row) and row[0].startswith(("#", "//", "```")) and row[0].casefold() not in MISSING


def is_remark(row: Row) -> bool:
    """A comment, or a line of prose in the first cell alone."""
    return is_comment(row) or (used_width(row) == 1 and bool(re.search(r"[^\W\d_]:? \S", row[0])))


def find_top(head: list[Row], width: int, header: bool | None, header_row: int | None) -> Top:
    """`header` and `header_row` are None to decide from the cells."""
    filled = [position for position, row in enumerate(head) if any(row)]
    if header_row:
        if header_row - 1 not in filled:
            raise InputError(f"Row {header_row} holds no names. Choose another header row.")
        below = [head[position] for position in filled if position >= header_row - 1]
        return _from_header(head, [int(header_row) - 1], _Judge(below, width), is_chosen=True)
    if header is not False and (top := _registry_top(head, filled)):
        return top
    declared = [
        found[1].strip()
        for position in filled
        if is_comment(head[position])
        and (found := _ATTRIBUTE.fullmatch(" ".join(filter(None, head[position]))))
    ]
    fitting = [position for position in filled if _could_be_a_row(head[position], width, head)]
    if not fitting:
        return Top(None, len(head), filled)
    rows = [head[position] for position in fitting]
    if header is not False and not declared and (lone := _names_alone(rows)):
        return Top(lone, len(head), [position for position in filled if head[position] is not lone])
    judge = _Judge(rows, width)
    plain = next((position for position in filled if not is_comment(head[position])), None)
    if header is not False and plain in fitting[1:] and judge.is_all_names(head[plain]):
        fitting = fitting[fitting.index(plain) :]  # comments above names are not the header
    names_at = None if header is False else _header_position(head, fitting, judge, bool(header))
    if names_at is None:
        patients = [position for position in fitting if not judge.is_title(head[position])]
        start = (patients or fitting)[0]
        names = declared if declared and header is not False else None
        return Top(names, start, [position for position in filled if position < start])
    block = [names_at]
    while block[0] - 1 in fitting and len(block) < 4 and any(head[block[0] - 1][1:]):
        block.insert(0, block[0] - 1)
    return _from_header(head, block, judge, is_chosen=False)


def _from_header(head: list[Row], block: list[int], judge: "_Judge", is_chosen: bool) -> Top:
    """`block` ends with a row of names. Any rows before that may belong to the header too."""
    found, start = block[-1], block[-1] + 1
    while start < min(len(head), found + 5) and judge.continues(head[start], head[start - 1]):
        block, start = [*block, start], start + 1
    start += start < len(head) and _holds_units(head[start]) and not judge.lean(head[start])[1]
    used, names = [block[-1]], head[block[-1]]
    for position in reversed(block[:-1]):
        if not (longer := joined(head[position], names)):
            break
        used, names = [position, *used], longer
    if len(used) == 1 or found not in used:
        rivals = [
            position
            for position in block
            if _count(head[position]) >= max(_count(head[found]), 3)
            and not is_comment(head[position])
            and not any(map(_is_value, head[position]))
        ]
        if found in rivals and not is_chosen:
            found = max(rivals, key=lambda position: merit(head[position]))
        used, names = [found], head[found]
    names = [re.sub(r"^#\s*(?=\S)(?!of )", "", names[0]), *names[1:]]
    skipped = [
        position for position in range(start) if any(head[position]) and position not in used
    ]
    return Top(names, start, skipped, tuple(used) if len(used) > 1 else ())


def _registry_top(head: list[Row], filled: list[int]) -> Top | None:
    """The headers of cBioPortal and TCGA, which a row of types or of codes gives away."""
    for place, position in enumerate(filled[:12]):
        row, below = head[position], filled[place + 1 :]
        # In both, the two rows above it name the columns and describe them.
        above = [at for at in filled[max(place - 2, 0) : place] if _count(head[at]) >= _count(row)]
        if above and _mostly(row, _TCGA_CODE):
            skipped = [at for at in filled[: place + 1] if at != above[0]]
            return Top(head[above[0]], position + 1, skipped)
        has_priorities = bool(below) and _mostly(head[below[0]], _PRIORITY)
        if _mostly(row, _TYPE) and (is_comment(row) or (has_priorities and len(above) == 2)):
            rest = (at for at in below[has_priorities:] if not is_comment(head[at]))
            if (names_at := next(rest, None)) is not None:
                labels = [cell.lstrip("# ") for cell in head[above[0]]] if above else None
                skipped = [at for at in filled if at < names_at]
                return Top(head[names_at], names_at + 1, skipped, labels=labels)
    return None


def _mostly(row: Row, pattern: re.Pattern[str]) -> bool:
    cells = [cell for cell in row[:50] if cell]
    return sum(bool(pattern.fullmatch(cell)) for cell in cells) > max(len(cells) * 0.6, 1)


def _names_alone(rows: list[Row]) -> Row | None:
    """The header, if it is all there is besides titles above it and units below it."""
    *titles, last = rows[:-1] if len(rows) > 1 and _holds_units(rows[-1]) else rows
    cells = [cell for cell in last if cell]
    is_alone = all(_count(title) == 1 < len(cells) for title in titles)
    are_names = len(set(cells)) == len(cells) and not any(map(_is_value, cells))
    return last if is_alone and are_names else None


def _could_be_a_row(row: Row, width: int, head: list[Row]) -> bool:
    if _ATTRIBUTE.match(" ".join(row[:2])):
        return False
    if used_width(row) == 1 and width > 1:
        return not is_remark(row) and len(row) >= width
    return not is_comment(row) or width - 1 <= len(row) <= width


def _header_position(
    head: list[Row], fitting: list[int], judge: "_Judge", sure: bool
) -> int | None:
    """The last of the fullest rows of names above the first patient."""
    best = None
    for position in fitting[:30]:
        row = head[position]
        names, values = judge.lean(row)
        if judge.is_sparse(row) and (not values or best is None):
            continue
        if best is None:
            if not (sure or judge.reads_as_names(row)):
                if _titles_the_next(row, head[position + 1 : position + 4], judge):
                    continue
                return None
            best = position
        elif (
            values
            or not names
            or _holds_units(row)
            or (judge.numeric and not judge.n_over_numbers(row))
        ):
            break
        elif _count(row) >= _count(head[best]) - (not row[0]):
            best = position
    return best


def _titles_the_next(row: Row, following: list[Row], judge: "_Judge") -> bool:
    """Whether a row such as "Exported:, 2024" stands above a fuller, unmistakable header."""
    return any(
        _count(other) > _count(row) and judge.lean(other)[0] > 1 and not judge.lean(other)[1]
        for other in following
    )


def _count(row: Row) -> int:
    return len(row) - row.count("")


def _holds_units(row: Row) -> bool:
    cells = [cell for cell in row if cell]
    return sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells) * 0.6


def _is_value(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell.removesuffix("%")) or DATE.fullmatch(cell))


def _body_start(rows: list[Row]) -> int:
    """A position below the header, even if that is taller than the table is long."""
    start = min(len(rows) // 2, 10)
    for position in range(start, min(len(rows), 6)):
        cells = rows[position][:50]
        if n_values := sum(map(_is_value, cells)):
            return position if n_values > max(len(cells) / 3, 1) else start
    return start


class _Judge:
    """Compares a row with the columns below it."""

    def __init__(self, rows: list[Row], width: int) -> None:
        self.body = rows[_body_start(rows) :]
        self.n_used = sum(
            map(any, zip(*(row for row in self.body if len(row) >= width), strict=False))
        )
        self.columns: dict[int, Counter[str]] = {}
        self.numeric: set[int] = set()
        for column in sorted({*range(width)[:40], *range(width)[-10:]}):
            keys = [match_key(row[column]) for row in self.body if column < len(row)]
            known = [key for key in keys if key not in _GAPS]
            self.columns[column] = Counter(known)
            if sum(map(_is_value, known)) > len(known) / 2:
                self.numeric.add(column)

    def is_sparse(self, row: Row) -> bool:
        return _count(row) < self.n_used / 2 or _count(row) == 1 < self.n_used

    def n_over_numbers(self, row: Row) -> int:
        """In how many columns of numbers the row says anything."""
        return sum(match_key(row[at]) not in _GAPS for at in self.numeric if at < len(row))

    def is_all_names(self, row: Row) -> bool:
        names, values = self.lean(row)
        return names > 1 and not values and self.n_over_numbers(row) > 0 and not self.is_sparse(row)

    def continues(self, row: Row, above: Row) -> bool:
        """Whether a row straight below a header is more of it, and no patient."""
        cells = [cell for cell in row if cell]
        if len(cells) < 2 or is_comment(row):
            return False
        if _mostly(row, _TCGA_CODE):
            return True
        if _holds_units([cell for cell, name in zip(row, above, strict=False) if cell != name]):
            return bool(row[0]) and row[0] == above[0]
        if row[0] and row[0] == above[0] and not self.columns[0][match_key(row[0])] > 1:
            return True  # a name merged over both rows
        names, values = self.lean(row)
        fills_in = not row[0] or _count(row) >= _count(above)
        return names > 1 and not values and self.n_over_numbers(row) > 1 and fills_in

    def is_title(self, row: Row) -> bool:
        return (self.is_sparse(row) and not self.lean(row)[1]) or row[0].startswith("# ")

    def lean(self, row: Row) -> tuple[int, int]:
        """How many cells look like names, and how many like their column's values."""
        names = values = 0
        # Exports pasted together repeat their header. In a table of text, so do patients.
        copies = self.body.count(row) if self.numeric else 0
        for column, seen in self.columns.items():
            key = match_key(row[column]) if column < len(row) else ""
            if key in _GAPS or key == "none":
                continue
            if column in self.numeric:
                is_value = _is_value(key) or DRESSED_NUMBER.fullmatch(key) or key.endswith("inf")
                names, values = names + (not is_value), values + bool(is_value)
            elif seen[key] > copies:
                values += 1
            elif len(seen) <= seen.total() / 2:
                names += 1
        return names, values

    def reads_as_names(self, row: Row) -> bool:
        names, values = self.lean(row)
        familiar = any(
            (names_identifier(row[column]) or diagnosis_likeness(row[column]) == 2)
            and not re.search(r"\d", row[column])
            and seen[match_key(row[column])] <= self.body.count(row)
            for column, seen in self.columns.items()
            if column < len(row)
        )
        numbered = _ascends(row) and not any(map(_ascends, self.body[-3:]))
        return familiar or numbered or names >= values + (0 < names < 2 and _count(row) > 2)


def _ascends(row: Row) -> bool:
    """Whether a row counts 1, 2, 3 and so on, as names of numbered columns do."""
    numbers = [int(cell) for cell in row if cell.isascii() and cell.isdigit() and len(cell) < 9]
    counting = all(after == before + 1 for before, after in pairwise(numbers))
    return counting and len(numbers) >= max(4, len(row) - 2)
