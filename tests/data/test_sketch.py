import numpy as np
import pytest

from classifier.data.sketch import overlaps, sketch


def patients(seed, size, correlation):
    """A marker, an age and three coarse findings, as in a small clinical table."""
    random = np.random.default_rng(seed)
    shared, own = random.normal(size=(size, 1)), random.normal(size=(size, 5))
    scores = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own
    marker, age = np.exp(1.5 + scores[:, 0]).round(1), (60 + 9 * scores[:, 1]).round()
    return np.c_[marker, age, np.digitize(scores[:, 2], [-0.5, 0.5]), scores[:, 3:] > 0]


def test_a_part_of_a_coarse_training_table_is_recognised():
    for seed in range(10):
        table = patients(seed, 300, 0.2)
        assert overlaps(sketch(table, np.arange(240)), table[::2])


@pytest.mark.parametrize("correlation", [0, 0.5, 0.9, 0.99])
@pytest.mark.parametrize("size", [50, 20_000])
def test_strangers_pass_however_alike(correlation, size):
    for seed in range(10):
        training = sketch(patients(seed, 240, correlation), np.arange(240))
        assert not overlaps(training, patients(100 + seed, size, correlation))
