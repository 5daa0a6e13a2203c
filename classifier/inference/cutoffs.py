"""Kernels that rank one marker, choose its cutoff and cross-validate that choice."""

import numpy as np

from classifier.compute import kernel
from classifier.data.arrays import Floats, Integers
from classifier.inference.sample import Mask

YOUDEN = 0.0  # in place of a wanted sensitivity


@kernel()
def choose_cutoff(ranked: Floats, diseased: Mask, wanted: float) -> tuple[float, float]:
    """The side (1 if higher means disease, else -1) and the cutoff, for values in rising order.

    A row is flagged if side × value ≥ side × cutoff. The cutoff lies halfway between two values;
    among equally good ones it is the most sensitive. If only flagging everyone would reach what is
    wanted, it is the last one before that. NaN without both classes.
    """
    size, n_ill = len(ranked), diseased.sum()
    n_well = size - n_ill
    if n_ill == 0 or n_well == 0:
        return 1.0, np.nan
    lead, first, ill = 0, 0, 0
    for place in range(size):
        ill += diseased[place]
        if place == size - 1 or ranked[place + 1] != ranked[place]:
            lead += ill * (first + place + 1 - size)
            first, ill = place + 1, 0
    side = 1 if lead >= 0 else -1
    place, found, best, cutoff = size - 1 if side > 0 else 0, 0, -size * size, ranked[0]
    for flagged in range(1, size):
        found += diseased[place]
        if ranked[place] != ranked[place - side]:
            youden = found * n_well - (flagged - found) * n_ill
            if wanted and found >= wanted * n_ill - 1e-9:
                return side, ranked[place] / 2 + ranked[place - side] / 2
            if wanted or youden >= best:
                best, cutoff = youden, ranked[place] / 2 + ranked[place - side] / 2
        place -= side
    return side, cutoff


@kernel()
def scan(
    values: Floats,
    orders: Integers,
    diseased: Mask,
    patients: Integers,
    folds: Integers,
    wanted: float,
) -> Floats:
    """A row of figures for each marker of `values`, which `orders` sorts with the gaps last.

    They are: the AUC, z, the side, the cutoff, sensitivity and specificity out of fold, and how
    many independent patients the diseased and the healthy rows are worth.
    """
    figures = np.full((len(values), 8), np.nan)
    n_patients = patients.max() + 1
    for marker in range(len(values)):
        order = orders[marker]
        while len(order) and np.isnan(values[marker, order[-1]]):
            order = order[:-1]
        ranked, ill, who = values[marker][order], diseased[order], patients[order]
        if ill.sum() in (0, len(ill)) or ranked[0] == ranked[-1]:
            continue
        row = figures[marker]
        row[0], row[1] = _rank_test(ranked, ill, who, n_patients)
        row[2], row[3] = choose_cutoff(ranked, ill, wanted)
        row[4], row[5] = _cross_validate(ranked, ill, order, folds, wanted)
        row[6], row[7] = _worth(who, ill, True, n_patients), _worth(who, ill, False, n_patients)
    return figures


@kernel()
def _rank_test(
    ranked: Floats, diseased: Mask, patients: Integers, n_patients: int
) -> tuple[float, float]:
    """The AUC and Mann-Whitney's z, whose variance is summed by patient if patients repeat."""
    size, n_ill = len(ranked), diseased.sum()
    totals, rows = np.zeros(n_patients), np.zeros(n_patients)
    lead, spread, first = 0.0, 0.0, 0
    for last in range(size):
        if last == size - 1 or ranked[last + 1] != ranked[last]:
            rank = (first + last + 1 - size) / 2
            for place in range(first, last + 1):
                totals[patients[place]] += rank * (diseased[place] - n_ill / size)
                rows[patients[place]] += 1
                lead += rank * diseased[place]
                spread += rank * rank
            first = last + 1
    pairs = n_ill * (size - n_ill)
    variance = (totals * totals).sum() if rows.max() > 1 else spread * pairs / (size * (size - 1))
    return 0.5 + lead / pairs, lead / np.sqrt(variance) if lead else 0.0


@kernel()
def _cross_validate(
    ranked: Floats, diseased: Mask, order: Integers, folds: Integers, wanted: float
) -> tuple[float, float]:
    right, tried = np.zeros(2), np.zeros(2)
    values, ill = np.empty(len(order)), np.empty(len(order), np.bool_)
    held = np.empty(len(order), np.intp)
    for repeat in range(len(folds)):
        numbers = folds[repeat][order]
        for fold in range(numbers.max() + 1):
            size = 0
            for place in range(len(order)):  # written to both sides, as a branch would be slower
                values[size], ill[size], held[place - size] = ranked[place], diseased[place], place
                size += numbers[place] != fold
            side, cutoff = choose_cutoff(values[:size], ill[:size], wanted)
            if not np.isnan(cutoff):
                for place in held[: len(order) - size]:
                    label = int(diseased[place])
                    right[label] += (side * ranked[place] >= side * cutoff) == diseased[place]
                    tried[label] += 1
    return right[1] / tried[1], right[0] / tried[0]


@kernel()
def _worth(patients: Integers, diseased: Mask, label: bool, n_patients: int) -> float:
    """`effective_size` of one class."""
    rows = np.zeros(n_patients)
    for place in range(len(patients)):
        rows[patients[place]] += diseased[place] == label
    return rows.sum() ** 2 / (rows * rows).sum()
