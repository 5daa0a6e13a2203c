"""Kernels that rank one marker, choose its cutoff and cross-validate that choice."""

import numpy as np

from classifier.compute import kernel
from classifier.data.arrays import Floats, Integers
from classifier.inference.sample import Mask

YOUDEN = 0.0  # in place of a wanted sensitivity


@kernel()
def _auc(ranked: Floats, diseased: Mask, weights: Floats) -> tuple[float, float, float]:
    """The AUC of values in rising order, and the total weights of the diseased and the healthy."""
    ordered, n_ill, n_well, ill, well = 0.0, 0.0, 0.0, 0.0, 0.0
    for place in range(len(ranked)):
        ill += weights[place] * diseased[place]
        well += weights[place] * (not diseased[place])
        if place == len(ranked) - 1 or ranked[place + 1] != ranked[place]:
            ordered += ill * (n_well + well / 2)
            n_ill, n_well, ill, well = n_ill + ill, n_well + well, 0.0, 0.0
    return ordered / (n_ill * n_well) if n_ill and n_well else np.nan, n_ill, n_well


@kernel()
def choose_cutoff(
    ranked: Floats, diseased: Mask, weights: Floats, wanted: float
) -> tuple[float, float]:
    """The side (1 if higher means disease, else -1) and the cutoff, for values in rising order.

    A row is flagged if side × value ≥ side × cutoff. The cutoff lies halfway between two values;
    among equally good ones it is the most sensitive. If only flagging everyone would reach what is
    wanted, it is the last one before that. NaN without both classes.
    """
    auc, n_ill, n_well = _auc(ranked, diseased, weights)
    if np.isnan(auc):
        return 1.0, np.nan
    side = 1 if auc >= 0.5 else -1
    place, best, cutoff = len(ranked) - 1 if side > 0 else 0, -np.inf, ranked[0]
    found, flagged = 0.0, 0.0
    for _ in range(1, len(ranked)):
        flagged += weights[place]
        found += weights[place] * diseased[place]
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
    residuals: Floats,
    weights: Floats,
    patients: Integers,
    folds: Integers,
    fold_weights: Floats,
    wanted: float,
) -> Floats:
    """A row of figures for each marker of `values`, which `orders` sorts with the gaps last.

    They are: the AUC, z, the side, the cutoff, sensitivity and specificity out of fold, and how
    many independent patients the diseased and the healthy rows are worth. A censored row has the
    weight 0, and counts only towards z. `fold_weights` is (repeats, folds, rows), to learn by.
    """
    figures = np.full((len(values), 8), np.nan)
    n_patients = patients.max() + 1
    for marker in range(len(values)):
        order = orders[marker]
        while len(order) and np.isnan(values[marker, order[-1]]):
            order = order[:-1]
        known = order[weights[order] > 0]
        ranked, ill, who = values[marker][known], diseased[known], patients[known]
        if ill.sum() in (0, len(ill)) or ranked[0] == ranked[-1]:
            continue
        row, counts = figures[marker], weights[known]
        row[0] = _auc(ranked, ill, counts)[0]
        row[1] = _rank_test(values[marker][order], residuals[order], patients[order], n_patients)
        row[2], row[3] = choose_cutoff(ranked, ill, counts, wanted)
        row[4], row[5] = _cross_validate(ranked, ill, counts, known, folds, fold_weights, wanted)
        row[6] = _worth(who, counts * ill, n_patients)
        row[7] = _worth(who, counts * ~ill, n_patients)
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
    diseased: Mask,
    weights: Floats,
    order: Integers,
    folds: Integers,
    fold_weights: Floats,
    wanted: float,
) -> tuple[float, float]:
    right, tried = np.zeros(2), np.zeros(2)
    values, ill = np.empty(len(order)), np.empty(len(order), np.bool_)
    held, counts = np.empty(len(order), np.intp), np.empty(len(order))
    for repeat in range(len(folds)):
        numbers = folds[repeat][order]
        for fold in range(numbers.max() + 1):
            size, learned = 0, fold_weights[repeat, fold]
            for place in range(len(order)):  # written to both sides, as a branch would be slower
                values[size], ill[size], held[place - size] = ranked[place], diseased[place], place
                counts[size] = learned[order[place]]
                size += numbers[place] != fold
            side, cutoff = choose_cutoff(values[:size], ill[:size], counts[:size], wanted)
            if not np.isnan(cutoff):
                for place in held[: len(order) - size]:
                    label = int(diseased[place])
                    flagged = side * ranked[place] >= side * cutoff
                    right[label] += weights[place] * (flagged == diseased[place])
                    tried[label] += weights[place]
    return right[1] / tried[1], right[0] / tried[0]


@kernel()
def _worth(patients: Integers, weights: Floats, n_patients: int) -> float:
    """`effective_size` of one class."""
    rows = np.zeros(n_patients)
    for place in range(len(patients)):
        rows[patients[place]] += weights[place]
    return rows.sum() ** 2 / (rows * rows).sum()
