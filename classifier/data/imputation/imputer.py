"""How the features vary together in the training rows: a Gaussian copula with a few factors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from sklearn.covariance import ledoit_wolf_shrinkage

from classifier.data.arrays import Floats, Integers, Mask
from classifier.data.imputation.kernels import Scale, fill_gaps, find_levels, normal_scores
from classifier.data.matrix import FeatureMatrix, Features

DRAWS = 32
MOST_FACTORS = DRAWS // 2  # as many as the mirrored draws can span
ROWS_PER_FACTOR = 10  # on a wide table, more factors would give the rows away
SAMPLE_ROWS, SAMPLE_CELLS = 5000, 1_000_000
LEAST_OWN_VARIANCE = 0.01
CHANCE = 2  # times what a squared correlation is by chance
_CUTS = np.append(ndtr(np.linspace(-2.4, 2.4, 25)), 1)


@dataclass(frozen=True, eq=False)
class Imputer:
    """Draws the values that a patient could have, given those that are known.

    categories : by feature, in the order of their link with the diagnosis
    levels, shares : (features, levels), values that stand for a column, and how common each is
    loadings : (features, factors), whose products are the correlations of the normal scores
    """

    features: tuple[str, ...]
    categories: dict[str, tuple[str, ...]]
    levels: Floats
    shares: Floats
    loadings: Floats

    @classmethod
    def fit(cls, table: Features, labels: Integers) -> "Imputer":
        """Learn from the prepared features and the diagnoses of training rows."""
        features = FeatureMatrix.of(table)
        by_position = {
            column: _in_order_of_risk(texts, codes, labels)
            for (column, texts), codes in zip(
                features.categories.items(), features.codes, strict=True
            )
        }
        values, names = (
            features.in_terms_of(by_position, keeps_others=False),
            features.columns.tolist(),
        )
        size = min(SAMPLE_ROWS, max(SAMPLE_CELLS // values.shape[1], 500))
        sample = np.ascontiguousarray(values[:: len(values) // size + 1])
        ordered = np.sort(sample.T.copy())
        levels, shares = np.zeros((2, len(ordered), 2 * len(_CUTS)))
        find_levels(ordered, _CUTS, levels, shares)
        for column in np.flatnonzero(np.isnan(ordered[:, len(sample) // 20])):  # rarely measured
            whole, at = np.sort(values[:, column])[np.newaxis], slice(column, column + 1)
            shares[at] = 0
            find_levels(whole, _CUTS, levels[at], shares[at])
        used = max(int((shares > 0).sum(axis=1).max()), 1)
        levels, shares = levels[:, :used].copy(), shares[:, :used].copy()
        loadings = _factors(normal_scores(_scale(levels, shares), sample))
        categories = {names[column]: known for column, known in by_position.items()}
        return cls(tuple(names), categories, levels, shares, loadings)

    def encode(self, features: Features) -> Floats:
        """The features as numbers. A category that training never saw is a gap."""
        return FeatureMatrix.of(features).in_terms_of(self._by_position, keeps_others=False)

    def gaps(self, values: Floats) -> Mask:
        """Which encoded cells are missing, in columns that training knew."""
        return np.isnan(values) & (self.scale.sizes > 0)

    def draw(self, values: Floats, count: int = DRAWS) -> FeatureMatrix:
        """`count` completed copies of each encoded row in turn. Every row gets the same draws."""
        noise = self.usual_noise if count == DRAWS else self._noise(count)
        return self._fill(values, noise, np.zeros(len(values), np.intp), count)

    def complete(self, features: Features, seed: int) -> FeatureMatrix:
        """Training rows with one random draw in each gap."""
        firsts = np.random.default_rng(seed).integers(DRAWS, size=len(features))
        return self._fill(self.encode(features), self.usual_noise, firsts, 1)

    @cached_property
    def scale(self) -> Scale:
        return _scale(self.levels, self.shares)

    @cached_property
    def own_variances(self) -> Floats:
        return (1 - (self.loadings**2).sum(axis=1)).clip(min=LEAST_OWN_VARIANCE)

    @cached_property
    def usual_noise(self) -> tuple[Floats, Floats]:
        return self._noise(DRAWS)

    def _noise(self, count: int) -> tuple[Floats, Floats]:
        """Evenly spread normal draws in mirrored pairs, uncorrelated between the factors."""
        n_features, n_factors = self.loadings.shape
        random, half = np.random.RandomState(0), count // 2  # its stream never changes
        even = ndtri(0.5 + (np.arange(half) + 0.5) / count)
        shape = (n_factors + n_features, half)
        noise = even[random.random_sample(shape).argsort()] * (
            2 * random.randint(2, size=shape) - 1
        )
        basis, triangle = np.linalg.qr(noise[:n_factors].T)
        noise[:n_factors] = (basis * np.copysign(np.sqrt(half), triangle.diagonal())).T
        mirrored = np.hstack([noise, -noise])
        return mirrored[:n_factors], mirrored[n_factors:]

    def _fill(
        self, values: Floats, noise: tuple[Floats, Floats], firsts: Integers, count: int
    ) -> FeatureMatrix:
        filled = np.empty((len(values), count, len(self.features)))
        rows = np.array(values, order="C")
        fill_gaps(self.scale, self.loadings, self.own_variances, *noise, rows, firsts, filled)
        return FeatureMatrix(filled.reshape(-1, len(self.features)), self._names, self._by_position)

    @cached_property
    def _names(self) -> pd.Index:
        return pd.Index(self.features)

    @cached_property
    def _by_position(self) -> dict[int, list[str]]:
        known = self.categories
        return {at: list(known[name]) for at, name in enumerate(self.features) if name in known}


def _in_order_of_risk(names: Sequence[str], codes: Integers, labels: Integers) -> tuple[str, ...]:
    """Categories have no order of their own, so they take the one that parts the classes best."""
    size = int(labels.max()) + 1
    counts = np.bincount((codes + 1) * size + labels, minlength=(len(names) + 1) * size)
    counts = counts.reshape(-1, size)[1:]
    if not (seen := np.flatnonzero(counts.any(axis=1))).size:
        return ()
    usual, sizes = counts.sum(axis=0) / counts.sum(), counts.sum(axis=1, keepdims=True)
    leanings = (counts - sizes * usual) / (sizes + 1)
    direction = np.linalg.eigh(leanings.T @ (leanings * sizes))[1][:, -1]
    risks = leanings[seen] @ (direction * np.copysign(1, direction[-1]))
    return tuple(names[code] for code in seen[risks.argsort(kind="stable")])


def _scale(levels: Floats, shares: Floats) -> Scale:
    edges = ndtri(shares.cumsum(axis=1).clip(0, 1))
    heights = np.exp(-(edges**2) / 2)
    means = -np.diff(heights, axis=1, prepend=0) / np.where(shares > 0, shares, np.inf)
    spreads = np.sqrt((shares * means**2).sum(axis=1, keepdims=True))
    return Scale((shares > 0).sum(axis=1), levels, edges, means / spreads.clip(min=1e-9))


def _factors(scores: Floats) -> Floats:
    """The leading factors of the correlations, shrunk as Ledoit and Wolf do."""
    n_rows, n_features = scores.shape
    scores -= scores.mean(axis=0)
    scores /= scores.std(axis=0).clip(min=1e-9)
    varying = np.flatnonzero(scores.any(axis=0))
    if len(varying) < 2:
        return np.zeros((n_features, 1))
    count = min(len(varying), MOST_FACTORS, max(n_rows // ROWS_PER_FACTOR, 1))
    narrow = scores if n_features <= n_rows else scores.T
    size = narrow.shape[1]
    products = narrow.T @ narrow / n_rows
    if (
        narrow is scores
    ):  # a correlation that chance could give tells little, however strong others are
        products *= np.maximum(1 - (CHANCE / (n_rows * products**2 + 1e-12)) ** 2, np.eye(size))
    variances, vectors = (each[..., -count:] for each in np.linalg.eigh(products))
    if narrow is not scores:
        vectors = narrow @ vectors / np.sqrt(n_rows * variances.clip(min=1e-9))
    left_over = (len(varying) - variances.sum()) / max(len(varying) - count, 1)
    shrinkage = ledoit_wolf_shrinkage(scores[:, varying[:: len(varying) // 100 + 1]], True)
    kept = (1 - np.clip(shrinkage, LEAST_OWN_VARIANCE, 1)) * (variances - left_over).clip(min=0)
    loadings = (vectors * np.sqrt(kept))[:, ::-1]
    largest = loadings[np.abs(loadings).argmax(axis=0), np.arange(count)]
    return np.ascontiguousarray(loadings * np.copysign(1, largest))  # whichever sign LAPACK chose
