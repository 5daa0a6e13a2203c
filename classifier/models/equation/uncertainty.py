"""How sure an equation's weights are, and so any sum of its terms."""

from typing import NamedTuple

import numpy as np

from classifier.compute import kernel
from classifier.data.arrays import Floats, Integers
from classifier.models.equation.patients import Patients
from classifier.models.equation.terms import Terms, for_blocks

PATIENTS_PER_FACTOR = 10
MOST_OF_A_PATIENT = 0.25
TILE = 256  # rows


class Uncertainty(NamedTuple):
    """The variance of a score with terms x, where d is x - centre over the dense ones:

    floor + Σ variances d² + Σ signs (factors @ d)², plus Σ variances x² over those looked up.
    """

    floor: float
    centre: Floats
    variances: Floats
    factors: Floats
    signs: Floats

    def of_scores(self, terms: Terms, values: Floats) -> Floats:
        """The variance of each row's score."""
        basis = terms.basis()

        def of_block(span: slice) -> Floats:
            offsets = basis.effects(values[span])
            offsets -= self.centre
            return self._dense(offsets)

        found = np.concatenate(for_blocks(of_block, len(values), terms.n_dense))
        for feature in terms.looked_up():
            found += self._looked_up(terms, feature, values[:, feature])
        return found + self.floor

    def of_effect(self, terms: Terms, feature: int, values: Floats) -> Floats:
        """The variance of one feature's part of each row's score."""
        found = self._dense(terms.matrix(values) * (terms.features()[: terms.n_dense] == feature))
        if feature in terms.looked_up():
            found += self._looked_up(terms, feature, values[:, feature])
        return found

    def _dense(self, offsets: Floats) -> Floats:
        found, by_term = np.zeros(len(offsets)), np.ascontiguousarray(offsets.T)
        _add_own_squares(self.variances, by_term, found)
        n_factors, n_terms = self.factors.shape
        factors = np.zeros((n_factors + n_factors % 2, n_terms + -n_terms % 4))
        signs = np.zeros(len(factors))
        factors[:n_factors, :n_terms], signs[:n_factors] = self.factors, self.signs
        _add_squares(factors, signs, by_term, np.empty(TILE), np.empty(TILE), found)
        return np.maximum(found, 0.0)

    def _looked_up(self, terms: Terms, feature: int, codes: Floats) -> Floats:
        variances, shares = self.variances[terms.span(feature)], terms.shares[terms.span(feature)]
        by_place = variances * (1 - 2 * shares) + (variances * shares**2).sum()
        return np.append(by_place, 0.0)[terms.places(feature, codes)]


def few_factors(
    weighted: Floats,
    pulls: Floats,
    centre: Floats,
    variances: Floats,
    patients: Patients,
    spread: float,
) -> Uncertainty:
    """The uncertainty of the dense terms of a table with more terms than patients.

    Its exact covariance spans the training rows, which could be read back from it. So only the
    main directions stay exact, as long as many patients share them. All others keep one part of
    their prior `variances`, such that the patients' scores have the held-out variance `spread`.
    `weighted` holds the centred terms times the root of their information, and is overwritten.
    `pulls` holds the residuals divided by that root.
    """
    weighted *= np.sqrt(variances)
    if len(weighted) <= weighted.shape[1]:
        strengths, loadings = np.linalg.eigh(weighted @ weighted.T)
    else:
        loadings, lengths, _ = np.linalg.svd(weighted, full_matrices=False)
        strengths = lengths**2
    strongest = np.argsort(-strengths)[: len(patients) // PATIENTS_PER_FACTOR]
    kept = _widely_shared(loadings, strongest[strengths[strongest] > 1e-6], pulls, patients)
    main, left = strengths[kept], 1 / (1 + strengths[kept])
    others = max(strengths.sum() - main.sum(), 1e-12)
    part = np.clip((spread - main @ left) / others, 1 / (1 + strengths.max()), 1)
    directions = (loadings[:, kept] / np.sqrt(main)).T @ weighted
    factors = directions * np.sqrt(variances) * np.sqrt(np.abs(left - part))[:, np.newaxis]
    # The centre leans towards unusual patients, so it too is kept only along these directions.
    scaled = centre * np.sqrt(variances)
    along = directions @ scaled @ directions
    floor, signs = part * ((scaled - along) ** 2).sum(), np.where(left < part, -1.0, 1.0)
    return Uncertainty(floor, along / np.sqrt(variances), part * variances, factors, signs)


def _widely_shared(
    loadings: Floats, candidates: Integers, pulls: Floats, patients: Patients
) -> list[int]:
    """The factors to keep, so that no combination of them is mostly one patient.

    The weights count as one more, since they are the rows combined by `pulls`.
    """
    kept, basis = [], pulls[:, np.newaxis] / (np.linalg.norm(pulls) + 1e-12)
    for factor in candidates.tolist():
        new = loadings[:, factor] - basis @ (loadings[:, factor] @ basis)
        wider = np.column_stack([basis, new / (np.linalg.norm(new) + 1e-12)])
        if np.bincount(patients.of_rows, (wider**2).sum(axis=1)).max() <= MOST_OF_A_PATIENT:
            kept.append(factor)
            basis = wider
    return kept


@kernel(allocates=False, fastmath={"contract"})
def _add_squares(
    factors: Floats, signs: Floats, offsets: Floats, along: Floats, beside: Floats, out: Floats
) -> None:
    """Add Σ signs (factors @ offsets)² to `out`. `offsets` is (terms, rows).

    In a matrix product, the last bit would depend on the row's place in the table. Two factors
    meet four terms at a time, in tiles of as many rows as `along` and `beside` have room for.
    """
    last = len(offsets) - 1
    for start in range(0, len(out), len(along)):
        sums = out[start : start + len(along)]
        for factor in range(0, len(factors), 2):
            one, two, length = factors[factor], factors[factor + 1], factors.shape[1]
            while length and one[length - 1] == two[length - 1] == 0:  # as in a triangular root
                length -= 1
            for row in range(len(sums)):
                along[row] = beside[row] = 0.0
            for term in range(0, length, 4):
                w, x = offsets[term, start:], offsets[min(term + 1, last), start:]
                y, z = offsets[min(term + 2, last), start:], offsets[min(term + 3, last), start:]
                a, b, c, d = one[term], one[term + 1], one[term + 2], one[term + 3]
                e, f, g, h = two[term], two[term + 1], two[term + 2], two[term + 3]
                for row in range(len(sums)):
                    p, q, r, s = w[row], x[row], y[row], z[row]
                    along[row] = along[row] + a * p + b * q + c * r + d * s
                    beside[row] = beside[row] + e * p + f * q + g * r + h * s
            first, second = signs[factor], signs[factor + 1]
            for row in range(len(sums)):
                sums[row] += first * along[row] * along[row] + second * beside[row] * beside[row]


@kernel(allocates=False)
def _add_own_squares(variances: Floats, offsets: Floats, out: Floats) -> None:
    for term in range(len(offsets)):
        for row in range(len(out) if variances[term] else 0):
            out[row] += variances[term] * offsets[term, row] * offsets[term, row]
