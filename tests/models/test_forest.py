import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score, cross_validate

from classifier import ID3Forest
from classifier.models.forest.binning import bin_columns

WEATHER = pd.DataFrame(
    [
        day.split()
        for day in [
            "sunny hot high weak no", "sunny hot high strong no", "overcast hot high weak yes",
            "rain mild high weak yes", "rain cool normal weak yes", "rain cool normal strong no",
            "overcast cool normal strong yes", "sunny mild high weak no",
            "sunny cool normal weak yes", "rain mild normal weak yes",
            "sunny mild normal strong yes", "overcast mild high strong yes",
            "overcast hot normal weak yes", "rain mild high strong no",
        ]
    ],
    columns=["outlook", "temperature", "humidity", "wind", "play"],
)  # fmt: skip


def one_tree(X, y):
    return ID3Forest(1, max_features=None, bootstrap=False).fit(X, y)


@pytest.mark.parametrize(
    ("feature", "gain"),
    [("outlook", 0.247), ("humidity", 0.152), ("wind", 0.048), ("temperature", 0.029)],
)
def test_quinlans_gains(feature, gain):
    tree = one_tree(WEATHER[[feature]], WEATHER["play"]).trees_
    assert tree.entropies()[0] == pytest.approx(0.940, abs=0.0005)
    assert tree.gains()[0] == pytest.approx(gain, abs=0.0005)


def test_quinlans_tree():
    model = one_tree(WEATHER.drop(columns="play"), WEATHER["play"])
    tree = model.trees_
    asked = [WEATHER.columns[feature] for feature in tree.nodes["feature"]]
    assert asked[0] == "outlook"
    below = {
        model.categories_[0][tree.codes[node]]: asked[node] if tree.branches[node] else None
        for node in (1, 2, 3)
    }
    assert below == {"sunny": "humidity", "rain": "wind", "overcast": None}
    assert (tree.branches == 0).sum() == 5


def test_an_unseen_category_takes_its_nodes_shares():
    model = one_tree(WEATHER.drop(columns="play"), WEATHER["play"])
    days = WEATHER.drop(columns="play")[:2].assign(outlook=["snow", "sunny"], humidity="dry")
    np.testing.assert_allclose(model.predict_proba(days), [[5 / 14, 9 / 14], [3 / 5, 2 / 5]])


@given(st.integers(4, 80), st.integers(2, 5), st.integers(0, 2**31))
def test_every_split_has_the_largest_gain_found_by_brute_force(n_rows, n_classes, seed):
    random = np.random.default_rng(seed)
    X = (
        pd.DataFrame(random.integers(0, 9, (n_rows, 3)) / 7)
        .assign(kind=random.choice([*"abcd"], n_rows))
        .rename(columns=str)
    )
    y = random.integers(0, n_classes, n_rows)
    model = one_tree(X, y)
    tree, values, gains = model.trees_, model.encode(X), model.trees_.gains()

    def gain(rows, sides):
        def bits(labels):
            return len(labels) * entropy(np.bincount(labels), base=2)

        return (bits(y[rows]) - sum(bits(y[rows][sides == side]) for side in set(sides))) / len(
            rows
        )

    pending = [(0, np.arange(n_rows))]
    while pending:
        node, rows = pending.pop()
        assert tree.counts[node].sum() == len(rows)
        if not tree.branches[node]:
            assert len(set(y[rows])) == 1 or (values[rows] == values[rows[0]]).all()
            continue
        here = values[rows]
        cuts = [here[:, column] > cut for column in range(3) for cut in set(here[:, column])]
        assert gains[node] == pytest.approx(
            max(gain(rows, s) for s in [*cuts, here[:, 3]]), abs=1e-9
        )
        threshold, first, feature = tree.nodes[node]
        for child in range(first, first + tree.branches[node]):
            if feature == 3:
                pending.append((child, rows[here[:, 3] == tree.codes[child]]))
            else:
                pending.append((child, rows[(here[:, feature] > threshold) == (child > first)]))


def test_thresholds_lie_halfway_and_features_are_used_again():
    tree = one_tree([[1], [3], [7], [15]], [0, 1, 1, 0]).trees_
    assert sorted(tree.nodes["threshold"][tree.branches > 0]) == [2, 11]


@pytest.mark.parametrize("offset", [1e15, -1e15])
def test_values_that_differ_only_in_their_last_bit_are_told_apart(offset):
    steps = np.random.default_rng(0).permutation(200) % 20
    X = (offset + steps * np.spacing(offset))[:, np.newaxis]
    tree = ID3Forest(1, None, bootstrap=False).fit(X, steps % 2)
    np.testing.assert_array_equal(tree.predict(X), steps % 2)


@pytest.mark.parametrize("n_rows", [1, 2, 255, 256, 257, 5000])
def test_bins_are_the_ranks_of_the_values_with_gaps_at_the_median(n_rows):
    random = np.random.default_rng(n_rows)
    X = random.normal(size=(n_rows, 3)).round(1)  # ties, and zeros of both signs
    X[1:][random.random((n_rows - 1, 3)) < 0.2] = np.nan
    bins, fills = bin_columns(X, {}, 2)
    np.testing.assert_allclose(fills, np.nanmedian(X, axis=0))
    for values, found, fill in zip(X.T, bins, fills, strict=True):
        distinct = np.unique(values[~np.isnan(values)])
        np.testing.assert_array_equal(found, distinct.searchsorted(np.nan_to_num(values, nan=fill)))


def test_a_long_column_is_cut_among_256_sections():
    random = np.random.default_rng(0)
    tree = one_tree(random.normal(size=(5000, 1)), random.integers(0, 2, 5000)).trees_
    assert 200 < (tree.branches == 0).sum() <= 256


def test_the_same_forest_on_any_thread_count(wdbc_xy):
    X, y = np.tile(wdbc_xy[0], (5, 1)), np.tile(wdbc_xy[1], 5)
    one, *others = (ID3Forest(23, n_jobs=threads).fit(X, y) for threads in (1, 2, 7))
    for other in others:
        np.testing.assert_equal(other.trees_, one.trees_)
        np.testing.assert_array_equal(other.predict_proba(X), one.predict_proba(X))
    assert not np.array_equal(
        ID3Forest(23, random_state=1).fit(X, y).trees_.roots, one.trees_.roots
    )


@pytest.mark.parametrize("near_bytes", [8, 100, 800])
def test_the_same_forest_when_subtrees_are_copied_into_the_cache(near_bytes, monkeypatch):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(1000, 3))).add_prefix("x")
    X["stage"], y = random.choice([*"abcde"], 1000), random.integers(3, size=1000)
    plain = ID3Forest(5, 2).fit(X, y).trees_
    monkeypatch.setattr("classifier.models.forest.grower.NEAR_BYTES", near_bytes)
    for ours, theirs in zip(ID3Forest(5, 2).fit(X, y).trees_, plain, strict=True):
        assert ours.tobytes() == theirs.tobytes()


def test_m_is_the_one_with_the_lowest_out_of_bag_error(wdbc_xy):
    X, y = wdbc_xy
    chosen = ID3Forest().fit(X, y)
    errors = {}
    for m in chosen.oob_error_by_m_.index:
        shares = ID3Forest(max_features=m, oob_score=True).fit(X, y).oob_decision_function_
        errors[m] = np.mean(shares.argmax(axis=1) != y)
    assert chosen.oob_error_by_m_.to_dict() == errors
    assert chosen.max_features_ == min(errors, key=errors.get)
    assert 0.02 < errors[chosen.max_features_] < 0.05


def test_the_error_by_trees_is_that_of_smaller_forests(wdbc_xy):
    large, small = (ID3Forest(size, 5, oob_score=True).fit(*wdbc_xy) for size in (40, 7))
    assert large.oob_error_by_trees_[7] == small.oob_error_by_m_[5]


def test_a_patients_rows_are_out_of_bag_together():
    random = np.random.default_rng(0)
    patients = np.repeat(np.arange(200), 5)
    X, y = random.normal(size=(200, 8))[patients], random.integers(0, 2, 200)[patients]
    assert ID3Forest().fit(X, y).oob_error_by_m_.min() < 0.05
    assert ID3Forest().fit(X, y, groups=patients).oob_error_by_m_.min() > 0.38


def test_matches_the_reference_under_cross_validation(wdbc_xy):
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=0)
    scores = cross_validate(ID3Forest(), *wdbc_xy, cv=folds, scoring=["accuracy", "roc_auc"])
    assert scores["test_accuracy"].mean() == pytest.approx(0.964, abs=0.007)
    assert scores["test_roc_auc"].mean() == pytest.approx(0.991, abs=0.003)


def test_ten_classes_as_well_as_scikit_learn():
    X, y = load_digits(return_X_y=True)
    theirs = RandomForestClassifier(criterion="entropy", random_state=0)
    ours = ID3Forest(max_features="sqrt")
    assert (
        cross_val_score(ours, X, y, cv=3).mean() > cross_val_score(theirs, X, y, cv=3).mean() - 0.01
    )


def test_importance_finds_the_feature_that_matters():
    X = np.random.default_rng(0).normal(size=(400, 6))
    importances = ID3Forest().fit(X, X[:, 4] > 0).feature_importances_
    assert importances.sum() == pytest.approx(1)
    assert importances[4] > 0.7


def test_raising_in_progress_stops_the_fit(wdbc_xy):
    reports = []

    def stop(share):
        reports.append(share)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ID3Forest(2000).fit(*wdbc_xy, progress=stop)
    assert len(reports) == 1
    assert reports[0] < 0.2
