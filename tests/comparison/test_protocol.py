from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFECV

import classifier as c
from benchmarks.comparison import RANKERS, features_by_fold, plain_comparison
from benchmarks.measure import cohort_of, generated
from classifier.comparison import workers
from classifier.comparison.fitted import fit_pipeline
from classifier.comparison.metrics import METRICS
from classifier.comparison.protocol import PUBLISHED, Protocol
from classifier.comparison.recipe import Recipe
from classifier.comparison.run import Run
from classifier.comparison.saving import from_json, to_json
from classifier.comparison.selection import select_columns, step_for

FEW = {
    "algorithms": ["Logistic regression", "Naive Bayes", "Dummy"],
    "resamplers": ["random oversampling"],
}


@pytest.fixture(scope="module")
def small(wdbc_xy):
    return cohort_of(wdbc_xy[0].to_numpy()[::5, [0, 1, 4, 8, 14]], wdbc_xy[1][::5])


@pytest.fixture(scope="module")
def comparison(small):
    return c.compare(small, 2)


@given(
    st.integers(0, 2**31), st.sampled_from([(90, 12), (300, 8), (24, 30), (40, 150)]), st.booleans()
)
@settings(max_examples=16)
def test_selection_equals_rfecv(seed, shape, by_svm):
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(shape[0]) % 2)
    X = random.normal(size=shape) + np.outer(y, random.normal(0, 0.5, shape[1]))
    ranker = RANKERS["exact"] if by_svm else LinearDiscriminantAnalysis()
    theirs = RFECV(ranker, step=step_for(shape[1]), min_features_to_select=3, cv=3).fit(X, y)
    assert (
        select_columns(X, y, "linear SVM" if by_svm else "LDA").tolist()
        == theirs.get_support(True).tolist()
    )


@pytest.mark.parametrize(
    "protocol",
    [
        Protocol(tuple(PUBLISHED), ("borderline SMOTE",), folds=2, repeats=1),
        Protocol(("LDA",), ("SVM SMOTE", "random oversampling", "no resampling"), 2, 1),
    ],
)
def test_scores_and_features_equal_the_plain_pipelines(small, protocol):
    ours = Run(small, small.usable, protocol).carry_out()
    theirs = plain_comparison(small, protocol, "exact", n_jobs=1)
    for name, each in theirs.items():
        for table, expected in ((ours.scores, each["nested"]), (ours.plain_scores, each["plain"])):
            assert table.loc[name, list(METRICS)].to_dict() == pytest.approx(
                expected.to_dict(), abs=1e-12
            ), name
        assert features_by_fold(ours, name) == each["features"], name
    best = sorted(
        (name for name in theirs if "Dummy" not in name),
        key=lambda name: -theirs[name]["nested"]["f1"],
    )
    assert set(ours.signature) == {
        f"x{column}"
        for column in set.intersection(*(set(theirs[name]["final"]) for name in best[:10]))
    }


def test_the_default_is_36_pipelines_with_the_dummies_last(comparison):
    scores = comparison.scores
    assert scores.shape == (36, 8)
    pd.testing.assert_series_equal(scores["mlcps"], c.mlcps(scores.drop(columns="mlcps")))
    assert all(name.startswith("Dummy") for name in scores.index[-3:])


def test_ties_are_the_corrected_t_test(comparison):
    board = comparison.leaderboard(by="accuracy")
    folds = comparison.folds.query("nested").pivot(
        index=["repeat", "fold"], columns="pipeline", values="accuracy"
    )
    for name in board.index[1:]:
        plain = stats.ttest_rel(folds[board.index[0]], folds[name]).statistic
        p = 2 * stats.t.sf(abs(plain) * np.sqrt((1 / 6) / (1 / 6 + 1 / 2)), 5)
        assert board["tied"][name] == (not p < 0.05)
    assert board["tied"].iloc[[0, 1, -1]].tolist() == [True, True, False]


def test_shuffled_labels_on_wide_noise_give_chance():
    random = np.random.default_rng(0)
    cohorts = [
        cohort_of(random.normal(size=(60, 2000)), random.permutation(np.arange(60) % 3 == 0) * 1)
        for _ in range(5)
    ]
    aucs = [
        c.compare(cohort, 1, **FEW).scores["roc_auc"].filter(regex="^[LN]") for cohort in cohorts
    ]
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.08)


def test_a_patients_rows_share_a_fold():
    random, patients = np.random.default_rng(0), np.repeat(np.arange(80), 5)
    table = pd.DataFrame(
        random.normal(size=(80, 8))[patients] + random.normal(0, 0.01, (400, 8))
    ).add_prefix("x")
    cohort = c.Cohort.from_table(table.assign(id=patients, diagnosis=patients % 2))
    assert c.compare(cohort, 2, algorithms=["Extra trees"]).scores["roc_auc"].max() < 0.68


def test_a_pipeline_that_cannot_run_is_listed_and_the_rest_go_on():
    X, y = generated(3200, 20)
    result = c.compare(
        cohort_of(X[:, :4], y),
        1,
        algorithms=["Gaussian process", "LDA"],
        resamplers=["no resampling"],
    )
    assert result.scores.index.tolist() == ["LDA + no resampling"]
    assert "beyond 3,000 rows" in result.failures["Gaussian process + no resampling"]
    result = c.compare(cohort_of(X[:30], (np.arange(30) < 7) * 1), 1, algorithms=["LDA"])
    assert "too few or too scattered" in result.failures["LDA + SVM SMOTE"]
    assert "LDA + random oversampling" in result.scores.index


def test_cancelling_keeps_finished_repeats_and_spares_other_users(small):
    run = Run(small, small.usable, Protocol(repeats=500, **FEW))

    def cancel_after_two(share):
        if run.latest and run.latest.n_repeats >= 2:
            raise KeyboardInterrupt

    with ThreadPoolExecutor(1) as other_user:
        other = other_user.submit(c.compare, small, 4, **FEW)
        with pytest.raises(KeyboardInterrupt):
            run.carry_out(cancel_after_two)
    assert run.latest.n_repeats < 500
    pd.testing.assert_frame_equal(run.latest.by_repeat()[:2], other.result(300).by_repeat()[:2])


def test_a_file_with_the_former_names_of_the_studys_models_opens_under_todays(small):
    names = ["Logistic regression without penalty", "LDA"]
    today = c.compare(small, 1, algorithms=names, resamplers=["no resampling"])
    opened = from_json(to_json(today).replace(names[0].encode(), b"Our logistic regression"))
    pd.testing.assert_frame_equal(opened.leaderboard(), today.leaderboard())
    assert opened.protocol == today.protocol
    assert opened.recipe(f"{names[0]} + no resampling").algorithm == names[0]
    former = Recipe("Our logistic regression", "no resampling", "LDA")
    refitted = fit_pipeline(former, small.features, small.labels, 0, lambda: None)
    assert refitted.recipe.name == f"{names[0]} + no resampling"


def test_the_winner_classifies_with_risks_that_oversampling_has_not_inflated(clinic):
    table = pd.concat(
        [clinic.query("diagnosis == 'healthy'"), clinic.query("diagnosis == 'cancer'")[:30]]
    )
    winner = c.refit(
        c.compare(c.Cohort.from_table(table), 1, **FEW), "Logistic regression + random oversampling"
    )
    results, ill = winner.classify(table.iloc[:, ::-1]), table["diagnosis"] == "cancer"
    assert (results["winner_diagnosis"] == table["diagnosis"]).mean() > 0.75
    assert results["winner_risk"].mean() == pytest.approx(ill.mean(), abs=0.04)
    alone = winner.classify(table.query("smoker == 'never'"))
    pd.testing.assert_frame_equal(alone, results.loc[alone.index])


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")
def test_a_dask_cluster_gives_identical_scores(small, monkeypatch):
    from distributed import LocalCluster

    here = c.compare(small, 1, **FEW)
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        monkeypatch.setenv(workers.SCHEDULER, cluster.scheduler_address)
        pd.testing.assert_frame_equal(
            c.compare(small, 1, **FEW).scores, here.scores, check_exact=True
        )
        assert cluster.scheduler.n_tasks >= 13
