"""Terms that say the same as others, so that their effects cannot be told apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classifier.data.arrays import Floats
from classifier.inference.sample import Mask, Sample
from classifier.inference.terms import Term, encode, owners

COLLINEAR = 10_000  # a variance inflation factor that only rounding keeps finite
OVERLAPPING = 10  # one that makes a ratio unstable


class Overlap(NamedTuple):
    """A term's variance inflation factor, and the other features that cause it."""

    inflation: float
    partners: list[str]


def independent(encoded: Floats, tolerance: float = 1e-9) -> Mask:
    """The terms that are no sum of multiples of earlier ones, nor constant."""
    left, kept = _correlations(encoded), np.zeros(len(encoded), bool)
    for place in range(len(left)):
        if left[place, place] > tolerance:
            kept[place] = True
            left -= np.outer(left[place], left[place] / left[place, place])
    return kept


def overlaps(terms: Sequence[Term], encoded: Floats) -> list[Overlap]:
    """How far the other terms determine each one."""
    correlations = _correlations(encoded)
    np.fill_diagonal(correlations, 1)
    sizes, directions = np.linalg.eigh(correlations)
    precision = (directions / sizes.clip(min=1e-12)) @ directions.T
    found = []
    for place, (term, row) in enumerate(zip(terms, np.abs(precision), strict=True)):
        close = [other for other in np.argsort(-row) if row[other] > 0.1 * row[place]]
        partners = dict.fromkeys(terms[other].feature for other in close)
        found.append(Overlap(row[place], [name for name in partners if name != term.feature]))
    return found


def recorded_collinearity(
    terms: Sequence[Term], sample: Sample, last: Sequence[str] = ()
) -> tuple[dict[Term, Overlap], list[Term]]:
    """The terms that are collinear in the recorded values, and the terms that a model needs.

    Imputing would blur an exact relation, so it is sought before. One that shows in the complete
    rows must also hold in all rows that have its own features. Of features that restate
    each other, those in `last` are dropped first, then those with most gaps.
    """
    suspects = list(terms)
    for _ in range(2):
        involved = sample.only_features(np.unique(owners(suspects, sample)))
        encoded = encode(suspects, involved.only_rows(involved.complete))
        if encoded.shape[1] < 2 * len(suspects) + 2:
            return {}, list(terms)
        found = dict(zip(suspects, overlaps(suspects, encoded), strict=True))
        kept = np.array([found[term].inflation > COLLINEAR for term in suspects], bool)
        suspects, encoded = (
            [term for term in suspects if found[term].inflation > COLLINEAR],
            encoded[kept],
        )
        if not suspects:
            return {}, list(terms)
    gaps = sample.gaps.sum(axis=1)[owners(suspects, sample)]
    order = np.lexsort([gaps, [term.feature in last for term in suspects]])
    needless = order[~independent(encoded[order], 1 / COLLINEAR)]
    spare = {suspects[place] for place in needless}
    needed = {term.feature for term in terms if term not in spare}
    return {term: found[term] for term in suspects}, [t for t in terms if t.feature in needed]


def _correlations(encoded: Floats) -> Floats:
    """Zero for a constant, even with itself."""
    centred = encoded - encoded.mean(axis=1, keepdims=True)
    products = centred @ centred.T
    lengths = np.sqrt(np.diag(products))
    lengths[lengths < 1e-7] = np.inf
    return products / np.outer(lengths, lengths)
