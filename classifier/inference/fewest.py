"""How few features do nearly as well as all."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from classifier.compute import Progress, unwatched
from classifier.data.arrays import Floats, Integers
from classifier.data.cohort import Cohort
from classifier.errors import InputError
from classifier.evaluation.intervals import Z
from classifier.inference.aucs import auc_of, fold_placements
from classifier.inference.folds import (
    Fold,
    held_out_rows,
    number_folds,
    prepare_fold,
    repeats_for,
)
from classifier.inference.outcome import Outcome
from classifier.inference.sample import Sample, refuse_selected, require_share
from classifier.inference.wording import auc_name
from classifier.phrases import counted, quoted

COUNTS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30, 50)
MOST_CANDIDATES = 200


@dataclass(frozen=True, eq=False)
class FewestFeatures:
    """The smallest set with an AUC within `tolerance` of that of all, and near that of the best.

    curve : the cross-validated `auc`, `low` and `high`, by the number of features
    features : the `count` features that the same selection picks on all the given rows, in order
    stability : for each of those, the share of the folds that picked it too
    measure : the name of the AUC, with the horizon if there is one
    """

    curve: pd.DataFrame
    count: int
    features: tuple[str, ...]
    stability: tuple[float, ...]
    tolerance: float
    measure: str = "AUC"

    @property
    def beats_chance(self) -> bool:
        """Whether the `count` features do clearly better than chance."""
        return bool(_above_chance(self.curve)[self.count])

    @property
    def is_smaller(self) -> bool:
        """Whether a set short of all features is worth using."""
        return self.beats_chance and self.count < self.curve.index[-1]

    @property
    def sentence(self) -> str:
        """The answer in plain words."""
        aucs, total = self.curve["auc"], int(self.curve.index[-1])
        if not self.beats_chance:
            return "No number of these features does clearly better than chance."
        if self.count == total:
            reached = f"{self.measure} {aucs[total]:.3f}"
            return f"No smaller set does nearly as well as all features ({reached})."
        how = "at least" if aucs[self.count] > aucs[total] + self.tolerance else "about"
        sentence = (
            f"{counted(self.count, 'feature')} {'does' if self.count == 1 else 'do'} {how} as well "
            f"as all {total:,} (cross-validated {self.measure} {aucs[self.count]:.3f} against "
            f"{aucs[total]:.3f}). The selection is {quoted(self.features, 8)}."
        )
        if min(self.stability) < 0.5:
            sentence += " Other patients could well give another selection."
        return sentence


def fewest_features(
    cohort: Cohort,
    rows: ArrayLike | None = None,
    *,
    tolerance: float = 0.01,
    seed: int = 0,
    progress: Progress = unwatched,
) -> FewestFeatures:
    """The cross-validated AUC by number of features, which are selected inside the folds.

    rows : the positions of the only rows to look at, such as those before the test; by default all
    tolerance : how much AUC may be given up

    Example: `cohort.narrowed(fewest_features(cohort, split.learning).features, by_fewest=True)`
    """
    require_share(tolerance, "tolerance")
    refuse_selected(cohort)
    sample = Sample.of(cohort, rows=_usable(cohort, rows))
    outcome, total = Outcome.of(cohort, sample), len(sample.names)
    folds = number_folds(cohort, sample, repeats_for(sample.values.size), seed)
    counts = [count for count in COUNTS if count < total]
    scores, tasks = np.empty((len(counts) + 1, *folds.shape)), list(held_out_rows(folds))
    orders = []
    for repeat, held in tasks:
        fold = prepare_fold(sample, outcome.family, held)
        orders.append(_select(fold, total, max(counts, default=0)))
        for place, count in enumerate(counts):
            scores[place, repeat, held] = fold.predict(np.isin(fold.owners, orders[-1][:count]))
        scores[-1, repeat, held] = fold.predict(np.ones(len(fold.owners), bool))
        progress(len(orders) / len(tasks))
    aucs = [
        auc_of(fold_placements(each, folds, outcome), outcome, sample.patients, refitted=True)
        for each in scores
    ]
    curve = pd.DataFrame(
        [(auc.value, auc.low, auc.high) for auc in aucs],
        pd.Index([*counts, total], name="features"),
        ["auc", "low", "high"],
    )
    # Where all features together drown in noise, matching them is no achievement.
    best = max(aucs, key=lambda auc: auc.value)
    near_best = best.value - max((best.high - best.low) / (2 * Z), tolerance)
    enough = (curve["auc"] >= max(aucs[-1].value - tolerance, near_best)) & _above_chance(curve)
    count = int(min(curve.index[enough], default=total))
    if count == total:
        return FewestFeatures(
            curve, total, sample.names, (1.0,) * total, tolerance, auc_name(cohort)
        )
    whole = prepare_fold(sample, outcome.family, np.zeros(len(sample.rows), bool))
    chosen = _select(whole, total, count)
    stability = [float(np.mean([place in order[:count] for order in orders])) for place in chosen]
    names = tuple(sample.names[place] for place in chosen)
    return FewestFeatures(curve, count, names, tuple(stability), tolerance, auc_name(cohort))


def _above_chance(curve: pd.DataFrame) -> pd.Series:
    """By more than its interval, as each number of features is another try at it."""
    return curve["auc"] - 1.15 * (curve["auc"] - curve["low"]) > 0.5


def _usable(cohort: Cohort, rows: ArrayLike | None) -> Integers:
    if rows is None:
        return cohort.usable
    wanted, size = np.asarray(rows), len(cohort.labels)
    if wanted.dtype.kind not in "iu" or not wanted.size or wanted.min() < 0 or wanted.max() >= size:
        raise InputError(f"Give rows as positions in the table, from 0 to {size - 1:,}.")
    return np.intersect1d(wanted, cohort.usable).astype(np.intp)


def _select(fold: Fold, n_features: int, count: int) -> list[int]:
    """Forward selection by least squares, which needs no refit, among the best single features."""
    terms, owners = fold.training, fold.owners
    target = fold.family.residuals()
    links, candidates = terms @ target, np.arange(n_features)
    left = float(target @ target)
    if n_features > MOST_CANDIDATES:
        alone = links**2 / (np.einsum("ij,ij->i", terms, terms) + 1) - left / len(target)
        worth = np.bincount(owners, alone, n_features)
        candidates = np.sort(np.argsort(-worth, kind="stable")[:MOST_CANDIDATES])
        kept = np.isin(owners, candidates)
        terms, owners, links = terms[kept], owners[kept], links[kept]
    products = terms @ terms.T + np.eye(len(terms))
    owners = candidates.searchsorted(owners)
    sizes = np.bincount(owners, minlength=len(candidates))
    blocks = {place: np.flatnonzero(owners == place) for place in np.flatnonzero(sizes > 1)}
    chosen: list[int] = []
    for _ in range(count):
        gains = np.bincount(owners, links**2 / products.diagonal().clip(min=1), len(sizes))
        for place in blocks.keys() - chosen:
            own = blocks[place]
            gains[place] = links[own] @ np.linalg.solve(products[own][:, own], links[own])
        # Each further category explains a little by chance alone.
        worth = gains - 2 * left / len(target) * (sizes - 2).clip(min=0)
        worth[chosen] = -np.inf
        chosen.append(int(worth.argmax()))
        left -= gains[chosen[-1]]
        for term in np.flatnonzero(owners == chosen[-1]):
            _sweep(products, links, term)
    return candidates[chosen].tolist()


def _sweep(products: Floats, links: Floats, term: np.intp) -> None:
    """Take out of all terms, and of their links to the diagnosis, what this one explains."""
    shares = products[term] / products[term, term]
    links -= shares * links[term]
    products -= np.outer(shares, products[term])
