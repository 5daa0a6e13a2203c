"""Cross-validated intervals, on a model so simple that hundreds of trials take seconds."""

import numpy as np
import pytest
from scipy.special import ndtr

from classifier.evaluation import measures, refitting
from classifier.evaluation.outcomes import Outcomes


def cross_validated(random, size=60, distance=0.0, repeats=2):
    """The nearest of two means, and the true AUC of its fit to all patients."""
    ill = np.arange(size) < size // 2
    values = random.normal(size=(size, 5)) + distance * np.outer(ill - 0.5, [1, 0, 0, 0, 0])
    tenths = np.arange(size // 2) % 10
    folds = np.array([random.permuted([tenths] * 2, axis=1).ravel() for _ in range(repeats)])
    training = folds[:, :, np.newaxis] != folds[:, np.newaxis]
    weights = (training * (ill - 0.5)) @ values * 4 / size
    scores, final = (weights * values).sum(axis=2), (ill - 0.5) @ values
    truth = ndtr(distance * final[0] / np.linalg.norm(final) / 2**0.5)
    return Outcomes(ill, np.arange(size), scores > 0, scores, folds), truth


def coverage(trials):
    aucs = [(measures.auc(outcomes), truth) for outcomes, truth in trials]
    return np.mean([auc.low <= truth <= auc.high for auc, truth in aucs])


@pytest.mark.parametrize("distance", [0, 0.7, 2])
def test_the_auc_interval_holds_the_truth_95_times_in_100(distance):
    random = np.random.default_rng(0)
    trials = [cross_validated(random, distance=distance) for _ in range(500)]
    assert 0.93 <= coverage((outcomes.refitted(), truth) for outcomes, truth in trials) <= 0.985
    if not distance:
        assert coverage(trials) < 0.91  # as if the models were fixed


@pytest.mark.parametrize("repeats", [1, 20])
def test_drift_is_how_far_the_folds_models_lie_apart(repeats):
    random = np.random.default_rng(0)
    folds, rows = random.integers(0, 40, (repeats, 8000)), np.arange(8000)
    shifts = np.take_along_axis(random.normal(0, 0.1, (repeats, 40)), folds, axis=1)
    noise = random.normal(size=8000) / 2 + random.normal(size=folds.shape) / 10
    assert refitting.drift(noise + shifts, 0 * rows, rows, folds) == pytest.approx(0.1, rel=0.2)
    assert refitting.drift(noise, 0 * rows, rows, folds) < 0.005


def test_a_patients_own_rows_are_no_drift():
    random = np.random.default_rng(0)
    folds, patients = random.integers(0, 5, (4, 50)), np.repeat(np.arange(50), 8)
    terms, classes = random.normal(size=folds.shape) + folds, np.zeros(400, int)
    single = refitting.drift(terms, classes[:50], np.arange(50), folds)
    copied = refitting.drift(terms[:, patients], classes, patients, folds[:, patients])
    assert copied == pytest.approx(single)
    assert single > 1


def test_the_slope_of_an_unsettled_model_has_no_interval():
    random = np.random.default_rng(1)
    weak, strong = (
        measures.all_measures(cross_validated(random, size, distance)[0].refitted())
        for size, distance in ((60, 0.3), (400, 1.5))
    )
    assert weak["calibration_slope"].defined
    assert np.isnan(weak["calibration_slope"].low)
    assert strong["calibration_slope"].low < strong["calibration_slope"].high
