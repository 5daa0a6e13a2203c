"""Kernels that rank one marker, choose its cutoff and cross-validate that choice.

`signed` is each row's weight: above 0 for the diseased, below for the healthy, 0 if censored.
"""

import numpy as np

from classifier.compute import kernel
from classifier.data.arrays import Floats, Integers

YOUDEN = 0.0  # in place of a wanted sensitivity


@kernel()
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


@kernel()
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


@kernel()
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
    figures = np.full((len(values), 8), np.nan)
    n_patients = patients.max() + 1
    for marker in range(len(values)):
        order = orders[marker]
        while len(order) and np.isnan(values[marker, order[-1]]):
            order = order[:-1]
        ranked, counts, who = values[marker][order], signed[order], patients[order]
        z = _rank_test(ranked, residuals[order], who, n_patients) if len(order) > 1 else np.nan
        if len(relearned):
            known = counts != 0
            order, ranked, counts, who = order[known], ranked[known], counts[known], who[known]
        auc = _auc(ranked, counts)[0]
        if np.isnan(auc) or ranked[0] == ranked[-1]:
            continue
        row = figures[marker]
        row[0], row[1] = auc, z
        row[2], row[3] = choose_cutoff(ranked, counts, wanted)
        row[4], row[5] = _cross_validate(ranked, counts, order, folds, relearned, wanted)
        row[6], row[7] = _worth(who, counts, 1, n_patients), _worth(who, counts, -1, n_patients)
    return figures


@kernel()
def _rank_test(ranked: Floats, residuals: Floats, patients: Integers, n_patients: int) -> float:
    """The z of ranks against residuals, whose variance is summed by patient if patients repeat.

    That is Mann-Whitney's for a diagnosis, and a log-rank test for trend with follow-up.
    """
    size, residuals = len(ranked), residuals - residuals.mean()
    totals, rows = np.zeros(n_patients), np.zeros(n_patients)
    spread, first = 0.0, 0
    for last in range(size):
        if last == size - 1 or ranked[last + 1] != ranked[last]:
            rank = (first + last + 1 - size) / 2
            for place in range(first, last + 1):
                totals[patients[place]] += rank * residuals[place]
                rows[patients[place]] += 1
                spread += rank * rank
            first = last + 1
    shuffled = spread * (residuals * residuals).sum() / (size - 1)
    variance = (totals * totals).sum() if rows.max() > 1 else shuffled
    return totals.sum() / np.sqrt(variance) if variance > 1e-18 else 0.0


@kernel()
def _cross_validate(
    ranked: Floats,
    signed: Floats,
    order: Integers,
    folds: Integers,
    relearned: Floats,
    wanted: float,
) -> tuple[float, float]:
    right, tried = np.zeros(2), np.zeros(2)
    values, counts = np.empty(len(order)), np.empty(len(order))
    held = np.empty(len(order), np.intp)
    for repeat in range(len(folds)):
        numbers = folds[repeat][order]
        for fold in range(numbers.max() + 1):
            size, taught = 0, relearned[repeat, fold][order] if len(relearned) else signed
            for place in range(len(order)):  # written to both sides, as a branch would be slower
                values[size], counts[size], held[place - size] = ranked[place], taught[place], place
                size += numbers[place] != fold
            side, cutoff = choose_cutoff(values[:size], counts[:size], wanted)
            if not np.isnan(cutoff):
                for place in held[: len(order) - size]:
                    label, weight = int(signed[place] > 0), abs(signed[place])
                    right[label] += weight * ((side * ranked[place] >= side * cutoff) == label)
                    tried[label] += weight
    return right[1] / tried[1], right[0] / tried[0]


@kernel()
def _worth(patients: Integers, signed: Floats, sign: int, n_patients: int) -> float:
    """`effective_size` of one class."""
    rows = np.zeros(n_patients)
    for place in range(len(patients)):
        rows[patients[place]] += max(sign * signed[place], 0.0)
    return rows.sum() ** 2 / (rows * rows).sum()
