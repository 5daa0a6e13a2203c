import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

from classifier import MidpointClassifier

CUTOFFS = [
    14.545393772893773, 19.279093406593404, 94.91928571428579, 693.337728937729,
    0.09783294871794869, 0.1104729532967033, 0.09963735815018318, 0.054678068681318664,
    0.18456510989010982, 0.06286657967032966,
]  # fmt: skip


@pytest.fixture
def means(wdbc_xy):
    return wdbc_xy[0].iloc[:, :10], wdbc_xy[1]


@pytest.fixture
def model(means):
    return MidpointClassifier().fit(means[0][:338], means[1][:338])


def test_published_cutoffs(model):
    np.testing.assert_allclose(model.cutoffs_, CUTOFFS, rtol=1e-13)


@pytest.mark.parametrize(
    ("patient", "votes"), [("9010258", "BBBBBBMBBB"), ("899987", "MBMMMMMMMB")]
)
def test_published_votes(model, means, wdbc, patient, votes):
    cast = model.votes(means[0][wdbc["patient ID"] == patient])[0]
    assert "".join("M" if vote == 1 else "B" for vote in cast) == votes


def test_published_accuracy_counts_ties_as_disease(model, means):
    X, y = means[0][338:], means[1][338:]
    assert model.score(X, y) == 213 / 231
    assert confusion_matrix(y, model.predict(X)).tolist() == [[160, 15], [3, 53]]
    tied = model.votes(X).sum(axis=1) == 0
    assert model.predict(X[tied]).tolist() == [1] * 11


def test_learning_the_side_beats_assuming_higher_is_worse(means):
    class HigherIsWorse(MidpointClassifier):
        def fit(self, X, y):
            super().fit(X, y).sides_[:] = 1
            return self

    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=0)
    ours, published = (
        cross_val_score(model, *means, cv=folds).mean()
        for model in (MidpointClassifier(), HigherIsWorse())
    )
    assert ours == pytest.approx(0.932, abs=0.005)
    assert published == pytest.approx(0.910, abs=0.005)


def test_a_value_on_the_cutoff_votes_for_disease_on_either_side():
    model = MidpointClassifier().fit([[0, 10], [4, 6]], [0, 1])
    assert model.votes([[2, 8], [1.9, 8.1], [2.1, 7.9]]).tolist() == [[1, 1], [-1, -1], [1, 1]]


def test_missing_and_constant_abstain():
    model = MidpointClassifier().fit([[0, 5], [4, 5], [np.nan, 5]], [0, 1, 1])
    assert model.cutoffs_[0] == 2
    assert model.votes([[np.nan, 9], [3, 1]]).tolist() == [[0, 0], [1, 0]]


def test_a_category_votes_by_its_share_of_each_class_not_its_count():
    table = pd.DataFrame({"site": [*"aaabbbbbb", *"aab"]})
    model = MidpointClassifier().fit(table, [0] * 9 + [1] * 3)
    assert model.votes(pd.DataFrame({"site": ["a", "b", "new", None]})).T.tolist() == [
        [1, -1, 0, 0]
    ]
