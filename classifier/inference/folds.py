"""Folds of whole patients, and the plain model that is refitted inside them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from classifier.data.arrays import Floats, Integers
from classifier.data.cohort import Cohort
from classifier.data.split import make_folds, patients_by_class, require_patients
from classifier.inference.family import Family
from classifier.inference.sample import Mask, Sample

FOLDS = 5
MOST_CATEGORIES = 30
FARTHEST = 5  # standard deviations


class Fold(NamedTuple):
    """Terms, as (terms, rows), that were scaled and filled by the training rows alone.

    owners : the place in the sample of each term's feature
    """

    training: Floats
    held_out: Floats
    family: Family
    owners: Integers

    def predict(self, chosen: Mask) -> Floats:
        """The held-out rows' log odds, by ridge regression on the chosen terms."""
        training, held_out = self.training, self.held_out
        if not chosen.all():
            training, held_out = training[chosen], held_out[chosen]
        ridge = max(1.0, len(training) / 10)
        if len(training) > training.shape[1]:  # the weights lie in the span of the rows
            sizes, directions = np.linalg.eigh(training.T @ training)
            kept = sizes > 1e-9 * sizes[-1]
            basis = (directions[:, kept] / np.sqrt(sizes[kept])).T
            training, held_out = basis * sizes[kept, None], basis @ (training.T @ held_out)
        return self.family.predict(training, held_out, ridge)


def number_folds(cohort: Cohort, sample: Sample, repeats: int, seed: int) -> Integers:
    """The fold that holds each row out, as (repeats, rows)."""
    require_patients(cohort, sample.rows, 3, "to train and test in every fold")
    count = min(FOLDS, int(patients_by_class(cohort, sample.rows).min()))
    numbers = np.empty((repeats, len(cohort.labels)), np.intp)
    for repeat in range(repeats):
        for number, (_, rows) in enumerate(make_folds(cohort, sample.rows, count, seed + repeat)):
            numbers[repeat, rows] = number
    return numbers.take(sample.rows, axis=1)


def repeats_for(size: int) -> int:
    """Larger tables gain less from repeating. `size` counts cells."""
    return 5 if size <= 30_000 else 2 if size <= 300_000 else 1


def held_out_rows(folds: Integers) -> Iterator[tuple[int, Mask]]:
    """Each fold's repeat and rows."""
    for repeat, numbers in enumerate(folds):
        for fold in np.unique(numbers):
            yield repeat, numbers == fold


def prepare_fold(sample: Sample, family: Family, held: Mask) -> Fold:
    """Numbers are standardised, categories become indicators, and a gap takes the mean."""
    is_number = np.array([name not in sample.categories for name in sample.names])
    blocks = [sample.values if is_number.all() else sample.values[is_number]]
    owners = np.flatnonzero(is_number).tolist()
    for place in np.flatnonzero(~is_number).tolist():
        codes = sample.values[place]
        levels, counts = np.unique(codes[~held & ~sample.gaps[place]], return_counts=True)
        levels = levels[np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]]
        blocks.append(np.where(sample.gaps[place], np.nan, codes == levels[:, None]))
        owners += [place] * len(levels)
    values = np.vstack(blocks) if len(blocks) > 1 else blocks[0]
    training, held_out = values.compress(~held, axis=1), values.compress(held, axis=1)
    gaps = np.isnan(training)
    counts = (training.shape[1] - gaps.sum(axis=1)).clip(min=1)
    training[gaps] = 0
    centres = (training.sum(axis=1) / counts)[:, None]
    training -= centres
    training[gaps] = 0
    held_out -= centres
    held_out[np.isnan(held_out)] = 0
    scales = np.sqrt(np.einsum("ij,ij->i", training, training) / counts)
    scales[scales <= 1e-12 * np.abs(centres[:, 0])] = np.inf
    scales[is_number.sum() :] = 1  # a rare category must not outweigh a common one
    for terms in (training, held_out):
        terms /= scales[:, None]
        terms.clip(-FARTHEST, FARTHEST, out=terms)
    return Fold(training, held_out, family.only(~held), np.array(owners, np.intp))
