import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from classifier import GradientLogistic, ID3Forest, InputError, MidpointClassifier
from classifier.models import RiskEquation

MODELS = [MidpointClassifier(), GradientLogistic(), ID3Forest(), RiskEquation()]
every_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)


def expected_failures(model):
    if isinstance(model, ID3Forest):
        return {"check_sample_weight_equivalence_on_dense_data": "repeated rows are other draws"}
    return {}


@parametrize_with_checks(MODELS, expected_failed_checks=expected_failures)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@every_model
def test_learns_from_categories_and_missing_cells(model, clinic):
    X, y = clinic[["age", "marker", "smoker"]], clinic["diagnosis"] == "cancer"
    fitted = clone(model).fit(X[:160], y[:160])
    assert roc_auc_score(y[160:], fitted.predict_proba(X[160:])[:, 1]) > 0.75


@every_model
def test_unseen_categories_and_empty_rows_get_shares(model, clinic):
    fitted = clone(model).fit(clinic[["age", "marker", "smoker"]], clinic["diagnosis"])
    new = pd.DataFrame({"age": [70, np.nan], "marker": [1, np.nan], "smoker": ["pipe", None]})
    np.testing.assert_allclose(fitted.predict_proba(new).sum(axis=1), 1)


@every_model
def test_a_column_without_values_changes_no_verdict(model, wdbc_xy):
    X, y = wdbc_xy
    fitted = clone(model).fit(X.assign(empty=np.nan, same=3.0), y)
    before = fitted.predict_proba(X.assign(empty=np.nan, same=3.0))
    np.testing.assert_array_equal(fitted.predict_proba(X.assign(empty=1e9, same=-1e9)), before)


@every_model
def test_text_among_numbers_is_refused_by_column(model, wdbc_xy):
    X, y = wdbc_xy
    fitted = clone(model).fit(X, y)
    with pytest.raises(InputError, match="“mean area”.*Replace the text"):
        fitted.predict(X.assign(**{"mean area": "large"}))


@pytest.mark.parametrize("dtype", [object, "category"])
def test_categories_are_the_texts_that_occur_however_they_are_stored(dtype):
    cells = pd.Series(["b", " b", 4.0, "4", None, "A", "unused"], dtype=object).astype(dtype)
    X = pd.DataFrame({"kind": cells})
    model = MidpointClassifier().fit(X[:6], [0, 1] * 3)
    assert model.categories_ == {0: ["4", "A", "b"]}
    np.testing.assert_array_equal(model.encode(X)[:, 0], [2, 2, 0, 0, np.nan, 1, 3])
