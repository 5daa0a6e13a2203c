"""Kernels that rank one marker, choose its cutoff and cross-validate that choice.

`signed` is each row's weight: above 0 for the diseased, below for the healthy, 0 if censored.
"""

from typing import NamedTuple

import numpy as np

from classifier.compute import kernel, kernel_part
from classifier.data.arrays import Floats, Integers

YOUDEN = 0.0  # in place of a wanted sensitivity


@kernel_part()
def _auc(ranked: Floats, signed: Floats) -> tuple[float, float, float]:
    """The AUC of values in rising order, and the total weights of the diseased and the healthy."""
    ordered, n_ill, n_well, ill, well = 0.0, 0.0, 0.0, 0.0, 0.0
    for place in range(len(ranked)):
        ill += max(signed[place], 0.0)
        well -= min(signed[place], 0.0)
        if place == len(ranked) - 1 or ranked[place + 1] != ranked[place]:
            ordered += ill * (n_well + well / 2)
            n_ill, n_well, ill, well = n_ill + ill, n_well + well, 0.0, 0.0
    return ordered / (n_ill * n_well) if n_ill and n_well else np.nan, n_ill, n_well


@kernel(allocates=False)
def choose_cutoff(ranked: Floats, signed: Floats, wanted: float) -> tuple[float, float]:
    """The side (1 if higher means disease, else -1) and the cutoff, for values in rising order.

    A row is flagged if side × value ≥ side × cutoff. The cutoff lies halfway between two values;
    among equally good ones it is the most sensitive. If only flagging everyone would reach what is
    wanted, it is the last one before that. NaN without both classes.
    """
    auc, n_ill, n_well = _auc(ranked, signed)
    if np.isnan(auc):
        return 1.0, np.nan
    side = 1 if auc >= 0.5 else -1
    place, best, cutoff = len(ranked) - 1 if side > 0 else 0, -np.inf, ranked[0]
    found, flagged = 0.0, 0.0
    for _ in range(1, len(ranked)):
        flagged += abs(signed[place])
        found += max(signed[place], 0.0)
        if ranked[place] != ranked[place - side]:
            youden = found * n_well - (flagged - found) * n_ill
            if wanted and found >= wanted * n_ill - 1e-9:
                return side, ranked[place] / 2 + ranked[place - side] / 2
            if wanted or youden >= best:
                best, cutoff = youden, ranked[place] / 2 + ranked[place - side] / 2
        place -= side
    return side, cutoff


class _Marker(NamedTuple):
    """Room for one marker's rows in rising order, and for the work on them."""

    order: Integers
    ranked: Floats
    signed: Floats
    by_patient: Floats  # all zero between uses
    taught_values: Floats
    taught_signs: Floats
    held: Integers
    numbers: Integers


def scan(
    values: Floats,
    orders: Integers,
    signed: Floats,
    residuals: Floats,
    patients: Integers,
    folds: Integers,
    relearned: Floats,
    wanted: float,
) -> Floats:
    """A row of figures for each marker of `values`, which `orders` sorts with the gaps last.

    They are: the AUC, z, the side, the cutoff, sensitivity and specificity out of fold, and how
    many independent patients the diseased and the healthy rows are worth. The censored count only
    towards z. Where there are any, `relearned` is `signed` by each fold's training rows alone, as
    (repeats, folds, rows); otherwise it is empty.
    """
    figures, size = np.full((len(values), 8), np.nan), len(signed)
    order, held, numbers = np.empty((3, size), np.intp)
    ranked, counts, *taught = np.empty((4, size))
    room = _Marker(
        order, ranked, counts, np.zeros(patients.max() + 1), taught[0], taught[1], held, numbers
    )
    given = values, orders, signed, residuals, patients, folds, relearned
    arrays = (np.require(each, requirements=["C", "W"]) for each in given)
    _scan(*arrays, int(folds.max()) + 1, float(wanted), room, figures)  # type: ignore[call-arg, arg-type]
    return figures


@kernel(allocates=False)
def _scan(
    values: Floats,
    orders: Integers,
    signed: Floats,
    residuals: Floats,
    patients: Integers,
    folds: Integers,
    relearned: Floats,
    n_folds: int,
    wanted: float,
    room: _Marker,
    figures: Floats,
) -> None:
    for marker in range(len(values)):
        own, order = values[marker], orders[marker]
        while len(order) and np.isnan(own[order[-1]]):
            order = order[:-1]
        size = 0
        for place in range(len(order)):
            row = order[place]
            room.order[size], room.ranked[size], room.signed[size] = row, own[row], signed[row]
            size += (signed[row] != 0) | (len(relearned) == 0)
        known, ranked, counts = room.order[:size], room.ranked[:size], room.signed[:size]
        auc = _auc(ranked, counts)[0]
        if np.isnan(auc) or ranked[0] == ranked[-1]:
            continue
        out = figures[marker]
        out[0], out[1] = auc, _rank_test(own, order, residuals, patients, room.by_patient)
        out[2], out[3] = choose_cutoff(ranked, counts, wanted)
        out[4], out[5] = _cross_validate(size, folds, n_folds, relearned, wanted, room)
        out[6] = _worth(known, patients, counts, 1, room.by_patient)
        out[7] = _worth(known, patients, counts, -1, room.by_patient)


@kernel_part()
def _take_sums(by_patient: Floats) -> tuple[float, float]:
    """The sum, and the sum of squares. Leaves zeros."""
    total = squares = 0.0
    for patient in range(len(by_patient)):
        total += by_patient[patient]
        squares += by_patient[patient] * by_patient[patient]
        by_patient[patient] = 0.0
    return total, squares


@kernel_part()
def _rank_test(
    values: Floats, order: Integers, residuals: Floats, patients: Integers, by_patient: Floats
) -> float:
    """The z of ranks against residuals, whose variance is summed by patient if patients repeat.

    That is Mann-Whitney's for a diagnosis, and a log-rank test for trend with follow-up.
    """
    size, mean = len(order), 0.0
    for place in range(size):
        mean += residuals[order[place]]
        by_patient[patients[order[place]]] += 1
    mean, repeat = mean / size, _take_sums(by_patient)[1] > size
    spread, scatter, first = 0.0, 0.0, 0
    for last in range(size):
        if last == size - 1 or values[order[last + 1]] != values[order[last]]:
            rank = (first + last + 1 - size) / 2
            for place in range(first, last + 1):
                residual = residuals[order[place]] - mean
                by_patient[patients[order[place]]] += rank * residual
                spread, scatter = spread + rank * rank, scatter + residual * residual
            first = last + 1
    total, squares = _take_sums(by_patient)
    variance = squares if repeat else spread * scatter / (size - 1)
    return total / np.sqrt(variance) if variance > 1e-18 else 0.0


@kernel_part()
def _cross_validate(
    n_rows: int, folds: Integers, n_folds: int, relearned: Floats, wanted: float, room: _Marker
) -> tuple[float, float]:
    order, ranked, signed, _, values, counts, held, numbers = room
    found = ill = cleared = well = 0.0
    for repeat in range(len(folds)):
        for place in range(n_rows):
            numbers[place] = folds[repeat, order[place]]
        for fold in range(n_folds):
            size = 0
            for place in range(n_rows):  # written to both sides, as a branch would be slower
                taught = relearned[repeat, fold, order[place]] if len(relearned) else signed[place]
                values[size], counts[size], held[place - size] = ranked[place], taught, place
                size += numbers[place] != fold
            side, cutoff = choose_cutoff(values[:size], counts[:size], wanted)
            for each in range(0 if np.isnan(cutoff) else n_rows - size):
                flagged, weight = side * ranked[held[each]] >= side * cutoff, signed[held[each]]
                as_ill, as_well = max(weight, 0.0), max(-weight, 0.0)
                found, ill = found + as_ill * flagged, ill + as_ill
                cleared, well = cleared + as_well * (1 - flagged), well + as_well
    return found / ill, cleared / well


@kernel_part()
def _worth(
    order: Integers, patients: Integers, signed: Floats, sign: int, by_patient: Floats
) -> float:
    """`effective_size` of one class."""
    for place in range(len(order)):
        by_patient[patients[order[place]]] += max(sign * signed[place], 0.0)
    total, squares = _take_sums(by_patient)
    return total * total / squares
