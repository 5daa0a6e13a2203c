"""Finding the training table's columns in another table, by name or by position."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from classifier.data.cells import match_key
from classifier.data.columns import has_header
from classifier.data.matching.fit import unfamiliar
from classifier.data.matching.questions import Answers, Doubt, Question
from classifier.data.preparation import prepare_features
from classifier.data.roles import find_columns
from classifier.errors import InputError
from classifier.phrases import counted, quoted

if TYPE_CHECKING:
    from classifier.data.matching.newcomers import Terms

MOST_MISFITS = 0.2  # of the cells
SAMPLE_ROWS = 1000
# A sign can be all that tells two names apart, as in CD4+ and CD4-.
_SPACING = re.compile(r"[\s_]+|(?<=[^\W\d])[-.]+(?=\w)|(?<=\w)[-.]+(?=[^\W\d])")

Order = tuple[str, ...]


class Pairing(NamedTuple):
    """`sources` gives the table's column for a training column, or None if it was not measured.

    `orders` are the ways in which a table without a header could line up, the likeliest first.
    """

    sources: dict[str, str | None]
    orders: list[Order] | None
    questions: list[Question]


def pair_columns(table: pd.DataFrame, terms: "Terms", answers: Answers) -> Pairing:
    """The user's answers come first; then names, or positions where neither table has a header."""
    roles, names = terms.roles, table.columns.tolist()
    by_hand = {
        ours: None if theirs is None else find_columns(table, [theirs])[0]
        for ours, theirs in answers.columns.items()
    }
    orders: list[Order] | None = None
    questions: list[Question] = []
    if _is_named(names, terms):
        free = [name for name in names if name not in by_hand.values()]
        sources = _by_name([name for name in terms.columns if name not in by_hand], free)
    elif answers.order or not has_header(terms.columns):
        orders, doubt = _possible_orders(table, terms)
        order = answers.order or next(iter(orders), ())
        if answers.order and not len(set(order)) == len(order) == len(names):
            raise InputError(f"order must name {counted(len(names), 'different column')}.")
        sources = dict(zip(order, names, strict=False))
        if doubt and not answers.order and not by_hand.keys() >= set(roles.features):
            questions.append(Question(Doubt.ORDER, "", doubt))
    else:
        sources = {}
    sources = {ours: theirs for ours, theirs in sources.items() if theirs not in by_hand.values()}
    sources |= by_hand
    questions = questions or [
        Question(Doubt.COLUMN, name, f"The table has no column for {quoted([name])}.")
        for name in roles.features
        if name not in sources
    ]
    return Pairing(sources, orders, questions)


def _is_named(names: list[str], terms: "Terms") -> bool:
    """A header may really say "column 1", but then the training table's says so too."""
    as_in_training = set(terms.roles.features) <= set(names) <= set(terms.columns)
    return has_header(names) or (has_header(terms.columns) and as_in_training)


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


class _Fit(NamedTuple):
    """How badly an order fits: shares of strange cells, and how far the middles are apart."""

    strange_diagnoses: float
    distance: float
    strange_cells: float


def _possible_orders(table: pd.DataFrame, terms: "Terms") -> tuple[list[Order], str]:
    """The orders that the values allow, and why the first is in doubt, if it is."""
    roles, sample = terms.roles, table.iloc[:SAMPLE_ROWS]
    omissions = [(), (roles.label,), (roles.patient_id,), (roles.label, roles.patient_id)]
    usual = [tuple(name for name in terms.columns if name not in each) for each in omissions]
    usual = [order for order in [*usual, roles.features] if len(order) == table.shape[1]]
    if not usual:
        return [], (
            f"This file has no header and {counted(table.shape[1], 'column')}, which do not line "
            f"up with the {len(terms.columns):,} of the training file."
        )
    backward = [each for order in usual for each in (order[::-1], _turned(order, roles.features))]
    fits = {order: _fit(sample, order, terms) for order in [*usual, *backward]}
    ranked = sorted(fits, key=fits.__getitem__)
    fitting = [order for order in ranked if fits[order].strange_cells <= MOST_MISFITS]
    if not set(fitting) & set(usual):
        share = min(fits[order].strange_cells for order in usual)
        return list(dict.fromkeys([*fitting, *usual])), (
            f"This file has no header, and {share:.0%} of its values are unlike those at the same "
            "position in the training file."
        )
    if fitting[0] == terms.columns:  # nothing is left out, and no other order fits as well
        return fitting, ""
    places = {tuple(name if name in roles.features else "" for name in each) for each in fitting}
    return fitting, "This file has no header, and fits in more than one way." * (len(places) > 1)


def _turned(order: Order, features: Sequence[str]) -> Order:
    """The order with its features from last to first, and the other columns in their places."""
    moving = set(features)
    waiting = [name for name in order if name in moving]
    return tuple(waiting.pop() if name in moving else name for name in order)


def _fit(sample: pd.DataFrame, order: Order, terms: "Terms") -> _Fit:
    table, ranges = sample.set_axis(order, axis=1), terms.profile.range_table
    features, unread = prepare_features(table, terms.roles, terms.profile)
    strange = unfamiliar(features, terms.profile).sum() + sum(map(np.sum, unread.values()))
    typical = ranges[[1, 2, 3]].to_numpy().T[:, np.newaxis]
    values = features[ranges.index].to_numpy(float)
    beyond = np.maximum((values < typical).mean(axis=1) - [[0.05], [0.5], [0.95]], 0)
    beyond += np.maximum((values > typical).mean(axis=1) - [[0.95], [0.5], [0.05]], 0)
    label = terms.roles.label
    odd = len(terms.strange_diagnoses(table[label])) if label in table else 0
    return _Fit(odd > 0, float(beyond.sum()), float(strange / features.size))
