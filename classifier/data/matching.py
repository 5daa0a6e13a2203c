"""Finding the training table's columns in another table."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from classifier.data.cells import as_text, distinct_texts, from_codes, match_key
from classifier.data.columns import has_header
from classifier.data.limits import check_shape
from classifier.data.preparation import Prepared, prepare_features
from classifier.data.profile import Profile
from classifier.data.roles import Roles, find_columns
from classifier.data.spelling import category_keys
from classifier.errors import InputError
from classifier.phrases import counted, quoted

# A sign can be all that tells two names apart, as in CD4+ and CD4-.
_SPACING = re.compile(r"[\s_]+|(?<=[^\W\d])[-.]+(?=\w)|(?<=\w)[-.]+(?=[^\W\d])")
_SHORT_NUMBER = re.compile(r"-?[0-9]{1,12}(\.[0-9]*)?")


class Match(NamedTuple):
    """`table` has the training names. `missing` are features it lacks; `extra` went unused."""

    table: pd.DataFrame
    missing: list[str]
    extra: list[str]

    def require_all(self) -> pd.DataFrame:
        if self.missing:
            raise InputError(
                f"The table has no column for {quoted(self.missing, 8)}. Add or rename it, say "
                "which column holds it, or mark it as not measured."
            )
        return self.table


def match_columns(
    table: pd.DataFrame,
    training_columns: Sequence[str],
    roles: Roles,
    profile: Profile,
    by_hand: Mapping[str, str | None] | None = None,
) -> Match:
    """Match by name, or by position if neither table has a header.

    `by_hand` maps a training column to one of `table`, or to None where it was not measured.
    """
    names, by_hand = table.columns.tolist(), by_hand or {}
    pairs = {ours: theirs and find_columns(table, [theirs])[0] for ours, theirs in by_hand.items()}
    if has_header(names):
        free = [name for name in names if name not in pairs.values()]
        pairs = _by_name([name for name in training_columns if name not in pairs], free) | pairs
    elif not has_header(training_columns) and not set(roles.features) <= set(pairs):
        pairs = _by_position(table, training_columns, roles, profile) | pairs
    found = {ours: theirs for ours, theirs in pairs.items() if theirs}
    matched = table[list(found.values())].set_axis(list(found), axis=1)
    matched = matched.reindex(columns=list(pairs))
    used = {pairs.get(name) for name in (*roles.features, roles.patient_id, roles.label) if name}
    missing = [name for name in roles.features if name not in pairs]
    return Match(matched, missing, [name for name in names if name not in used])


def in_known_spellings(column: pd.Series, known: Sequence[str]) -> pd.Series:
    """A categorical column, with each category spelled as it was in training."""
    codes, texts = distinct_texts(column)
    keys = category_keys([*known, *texts])
    plain = [str(float(key)) if _SHORT_NUMBER.fullmatch(key) else key for key in keys]  # 1.0 is 1
    by_key = dict(zip(plain, known, strict=False)) | dict(zip(keys, known, strict=False))
    respelled = [
        by_key.get(key, by_key.get(number, text))
        for text, key, number in zip(texts, keys[len(known) :], plain[len(known) :], strict=True)
    ]
    return from_codes(codes, respelled, column).astype("category")


def prepare_like_training(table: pd.DataFrame, roles: Roles, profile: Profile) -> Prepared:
    """The features of a matched table."""
    features, unreadable = prepare_features(table, roles)
    for name, known in profile.categories.items():
        features[name] = in_known_spellings(features[name], known)
    return Prepared(features, unreadable)


def unfamiliar(features: pd.DataFrame, profile: Profile) -> np.ndarray:
    """Which cells are outside the training range, or of a category that training never saw."""
    found = np.zeros(features.shape, bool, order="F")
    if profile.ranges:
        places = features.columns.get_indexer(pd.Index(profile.ranges))
        values = features.iloc[:, places].to_numpy(float)
        least, *_, greatest = np.array(list(profile.ranges.values())).T
        found[:, places] = (values < least) | (values > greatest)
    for name, known in profile.categories.items():
        found[:, features.columns.get_loc(name)] = (
            ~features[name].isin(known) & features[name].notna()
        )
    return found


def _by_name(wanted: list[str], offered: list[str]) -> dict[str, str | None]:
    pairs: dict[str, str | None] = {}
    keys: list[Callable[[str], str]] = [
        str,
        match_key,
        lambda name: _SPACING.sub("", match_key(name)),
    ]
    for key in keys:
        if not (wanted and offered):
            break
        ours, theirs = _unique_by(key, wanted), _unique_by(key, offered)
        pairs |= {name: theirs[shared] for shared, name in ours.items() if shared in theirs}
        taken = set(pairs.values())
        wanted, offered = (
            [n for n in wanted if n not in pairs],
            [n for n in offered if n not in taken],
        )
    return pairs


def _unique_by(key: Callable[[str], str], names: list[str]) -> dict[str, str]:
    found: dict[str, list[str]] = {}
    for name in names:
        found.setdefault(key(name), []).append(name)
    return {shared: each[0] for shared, each in found.items() if len(each) == 1}


def _by_position(
    table: pd.DataFrame, columns: Sequence[str], roles: Roles, profile: Profile
) -> dict[str, str | None]:
    """The training layout, with or without its diagnosis and ID, that the values fit best."""
    omissions = [(), (roles.label,), (roles.patient_id,), (roles.label, roles.patient_id)]
    layouts = [[name for name in columns if name not in omitted] for omitted in omissions]
    layouts = [
        layout for layout in [*layouts, list(roles.features)] if len(layout) == table.shape[1]
    ]
    if not layouts:
        raise InputError(
            f"This file has no header and {counted(table.shape[1], 'column')}, which do not line "
            f"up with the {len(columns):,} of the training file. Use the same columns in the same "
            "order; the diagnosis and the ID may be left out."
        )
    misfits = [
        _misfit(table.iloc[:1000].set_axis(layout, axis=1), roles, profile) for layout in layouts
    ]
    if min(misfits) > 0.2:
        raise InputError(
            f"This file has no header, and {min(misfits):.0%} of its values are unlike those at "
            "the same position in the training file. Put the columns in the same order as there."
        )
    return dict(zip(layouts[int(np.argmin(misfits))], table.columns, strict=True))


def _misfit(table: pd.DataFrame, roles: Roles, profile: Profile) -> float:
    features, unreadable = prepare_like_training(table, roles, profile)
    strange = unfamiliar(features, profile).sum() + sum(
        cells.sum() for cells in unreadable.values()
    )
    return float(strange / features.size)


def append_test_rows(
    training: pd.DataFrame, test: pd.DataFrame, needed: Sequence[str]
) -> pd.DataFrame:
    """One table, in which the rows of a separate test file follow the training rows."""
    ours, theirs = training.columns.tolist(), test.columns.tolist()
    lines_up = has_header(ours) == has_header(theirs) and (has_header(ours) or ours == theirs)
    pairs = _by_name(ours, theirs) if lines_up else {}
    if missing := [name for name in needed if name not in pairs]:
        raise InputError(
            f"The test file has no column {quoted(missing)}. Give it the same columns as the "
            "training file."
        )
    test = test[list(pairs.values())].set_axis(list(pairs), axis=1).reindex(columns=ours)
    check_shape(len(training) + len(test), len(ours))
    both = pd.concat([training, test], ignore_index=True)
    return both.assign(
        **{name: as_text(both[name]) for name in both.columns[both.dtypes == "object"]}
    )
