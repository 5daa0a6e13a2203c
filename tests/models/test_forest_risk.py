import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import log_loss

from classifier import ID3Forest
from classifier.models.forest.predictor import SHRINKAGES, find_leaf


def along_the_path(tree, row, shrinkage):
    """The published formula, from the leaf up to the root."""
    sizes, parents = tree.counts.sum(axis=1), tree.parents()
    shares, node = tree.counts / sizes[:, None], find_leaf(tree, row)
    risk = shares[0].copy()
    while node:
        parent = parents[node]
        risk += (shares[node] - shares[parent]) / (1 + shrinkage / sizes[parent])
        node = parent
    return risk


def by_tree(model, X, shrinkage):
    values = model.encode(X)
    values = np.where(np.isnan(values), model.fills_, values)
    trees = map(model.trees_.only, range(model.n_estimators))
    return np.array([[along_the_path(tree, row, shrinkage) for row in values] for tree in trees])


@pytest.fixture(params=["two classes, with categories", "three classes"])
def table(request, clinic):
    if request.param == "three classes":
        return load_iris(return_X_y=True, as_frame=True)
    return clinic[["age", "marker", "smoker"]][:120], clinic["diagnosis"][:120]


def test_risks_follow_the_formula_and_leave_the_votes_alone(table):
    X, y = table
    model = ID3Forest(5).fit(X, y)
    for shrinkage in (model.shrinkage_, 0, 7):
        model.shrinkage_ = shrinkage
        expected = by_tree(model, X, model.shrinkage_).mean(axis=0)
        np.testing.assert_allclose(model.predict_risk(X), expected, atol=1e-12)
        votes, _ = model.votes_and_risks(X)
        np.testing.assert_array_equal(votes, model.predict_proba(X))


@pytest.mark.parametrize("max_features", ["oob", 2])
def test_the_shrinkage_has_the_lowest_out_of_bag_log_loss(table, max_features):
    X, y = table
    model = ID3Forest(4, max_features, oob_score=True).fit(X, y)
    unseen = left_out(X, y)
    judged, risks = unseen.any(axis=0), {}
    for shrinkage in SHRINKAGES:
        sums = (by_tree(model, X, shrinkage) * unseen[..., None]).sum(axis=0)
        risks[shrinkage] = sums[judged] / unseen.sum(axis=0)[judged, None]
    assert model.shrinkage_ == min(risks, key=lambda each: log_loss(y[judged], risks[each]))
    np.testing.assert_allclose(model.oob_risks_[judged], risks[model.shrinkage_], atol=1e-12)
    assert not judged.all()
    assert np.isnan(model.oob_risks_[~judged]).all()


def left_out(X, y):
    model = ID3Forest(4)
    return model._prepare(*model._learn_table(X, y), None, None).draws == 0


def test_noise_is_shrunk_to_the_prevalence_and_an_interaction_is_not():
    X, new = np.random.default_rng(0).normal(size=(2, 600, 3))
    noise = ID3Forest().fit(X, np.arange(600) % 4 == 0)
    assert abs(noise.predict_risk(new)[:, 1] - 0.25).mean() < 0.03
    crossed = ID3Forest().fit(X, X[:, 0] * X[:, 1] > 0)
    assert log_loss(new[:, 0] * new[:, 1] > 0, crossed.predict_risk(new)) < 0.25


def test_a_refit_forgets_the_old_risks(wdbc_xy):
    X, y = wdbc_xy
    model = ID3Forest(10, "sqrt")
    before = model.fit(X, y).predict_risk(X)
    np.testing.assert_allclose(model.fit(X, 1 - y).predict_risk(X), before[:, ::-1], atol=1e-12)
