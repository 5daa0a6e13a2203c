"""The forest's quick search changes how M is chosen, and nothing else."""

import numpy as np
import pandas as pd
import pytest

from classifier import ID3Forest


def test_trials_are_the_first_trees_and_the_winner_is_grown_in_full(wdbc_xy):
    quick = ID3Forest(quick_search=True).fit(*wdbc_xy)
    pd.testing.assert_series_equal(
        quick.oob_error_by_m_, ID3Forest(10).fit(*wdbc_xy).oob_error_by_m_
    )
    assert quick.max_features_ == quick.oob_error_by_m_.idxmin()
    full = ID3Forest(max_features=quick.max_features_, oob_score=True).fit(*wdbc_xy)
    np.testing.assert_array_equal(quick.predict_risk(wdbc_xy[0]), full.predict_risk(wdbc_xy[0]))
    pd.testing.assert_series_equal(quick.oob_error_by_trees_, full.oob_error_by_trees_)


def test_trials_on_part_of_a_long_table_keep_a_patients_rows_together(monkeypatch):
    monkeypatch.setattr("classifier.models.forest.estimator.TRIAL_ROWS", 600)
    random, patients = np.random.default_rng(0), np.arange(2000) // 10
    X, y = random.normal(size=(200, 9))[patients], random.integers(2, size=200)[patients]
    errors = ID3Forest(20, quick_search=True).fit(X, y, patients).oob_error_by_m_
    assert errors.to_numpy() == pytest.approx(0.5, abs=0.15)
    assert ID3Forest(20, quick_search=True).fit(X, y).oob_error_by_m_.max() < 0.25
