import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from classifier import InputError
from classifier.models import CoxEquation, RiskEquation
from classifier.models.cox import RiskSets
from classifier.models.equation.parts import parts

pytestmark = pytest.mark.filterwarnings("ignore:Starting with pandas version 4")  # in lifelines

EFFECTS = np.array([0.8, -0.5, 0.3, 0.0])


def cohort(rows, seed=0, effects=EFFECTS):
    """Half are lost before time 1. Also gives the true log cumulative hazards by then."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.uniform(-1.7, 1.7, (rows, len(effects)))).add_prefix("x")
    truth = X.to_numpy() @ effects - 0.5
    onsets, losses = np.sqrt(random.exponential(np.exp(-truth))), random.exponential(1.15, rows)
    return X, np.minimum(onsets, losses), onsets <= losses, truth


def unpenalised(terms, sets):
    weights = np.zeros(terms.shape[1])
    for _ in range(12):
        fit = sets.at(terms @ weights)
        weights += np.linalg.solve(fit.information(terms), fit.gradient(terms))
    return weights, fit


def oracle(X, times, events, **options):
    table = X.assign(time=times, event=events)
    fitter = CoxPHFitter().fit(table, "time", "event", fit_options={"precision": 1e-12}, **options)
    return fitter, table


@pytest.fixture
def trials(real_files):
    folder = real_files.parent / "corpus" / "prognosis"
    return [pd.read_csv(folder / f"{name}.csv") for name in ("rotterdam", "gbsg")]


@pytest.mark.parametrize("weighted", [False, True])
def test_the_likelihood_agrees_with_lifelines_under_ties(weighted):
    X, times, events, _ = cohort(300)
    times, counts = np.ceil(times * 5), 1.0 + weighted * (np.arange(300) % 3)
    events |= times >= np.quantile(times, 0.97)  # so that the last risk set holds only events
    expected, _ = oracle(X.assign(count=counts), times, events, weights_col="count")
    terms = X.to_numpy()
    weights, fit = unpenalised(terms, RiskSets(times, events, counts))
    np.testing.assert_allclose(weights, expected.params_, atol=1e-4)
    assert fit.value == pytest.approx(expected.log_likelihood_)
    covariance = np.linalg.inv(fit.information(terms + 1e6))
    np.testing.assert_allclose(covariance, expected.variance_matrix_, atol=1e-6)


def test_schoenfeld_residuals_agree_with_lifelines_under_ties():
    X, times, events, _ = cohort(200)
    times, terms = np.ceil(times * 5), X.to_numpy()
    fitter, table = oracle(X, times, events)
    fit = RiskSets(times, events).at(terms @ fitter.params_.to_numpy())
    expected = fitter.compute_residuals(table, "schoenfeld").loc[fit.sets.event_rows]
    np.testing.assert_allclose(fit.schoenfeld_residuals(terms), expected, atol=1e-6)


def test_a_score_residual_is_what_a_rows_count_does_to_the_gradient():
    X, times, events, _ = cohort(60)
    terms, scores = X.to_numpy(), X.to_numpy() @ EFFECTS
    fit = RiskSets(times, events).at(scores)
    nudged = [RiskSets(times, events, 1 + 1e-7 * row).at(scores) for row in np.eye(60)]
    slopes = [(each.gradient(terms) - fit.gradient(terms)) / 1e-7 for each in nudged]
    np.testing.assert_allclose(fit.score_residuals(terms), slopes, atol=1e-5)


def test_score_residuals_add_up_to_the_gradient_under_ties():
    X, times, events, _ = cohort(200)
    terms = X.to_numpy()
    fit = RiskSets(np.ceil(times * 4), events, np.linspace(0.5, 2, 200)).at(terms[:, 1])
    np.testing.assert_allclose(fit.score_residuals(terms).sum(axis=0), fit.gradient(terms))
    np.testing.assert_allclose(
        fit.score_residuals(terms + 9), fit.score_residuals(terms), atol=1e-9
    )


def test_the_published_coefficients(trials):
    table = trials[0]
    sizes = pd.get_dummies(table["size"]).drop(columns="up to 20 mm")
    terms = np.column_stack([sizes, table["nodes"], table["grade_3"]]).astype(float)
    times = table["years"].to_numpy()
    sets = RiskSets(times, table["relapse_or_death"] & (times <= 5))
    assert len(sets.event_rows) == 1275
    weights, _ = unpenalised(terms, sets)
    np.testing.assert_allclose(weights, [0.44551, 0.73864, 0.07478, 0.36505], atol=1e-5)


def test_rotterdam_predicts_gbsg(trials):
    rotterdam, gbsg = trials
    features = rotterdam.columns[1:-2]
    model = CoxEquation(5).fit(rotterdam[features], rotterdam.years, rotterdam.relapse_or_death)
    risks, times = model.predict_proba(gbsg[features])[:, 1], gbsg["years"]
    y = (gbsg["relapse_or_death"] == 1) & (times <= 5)
    followed = KaplanMeierFitter().fit(times, 1 - gbsg["relapse_or_death"])
    weights = (y | (times > 5)) / followed.predict(np.minimum(times - 1e-9, 5)).to_numpy()
    assert roc_auc_score(y, risks, sample_weight=weights) >= 0.725
    assert np.average((y - risks) ** 2, weights=weights) <= 0.213


def test_without_information_it_is_kaplan_meier_with_greenwoods_error():
    _, times, events, _ = cohort(2000)
    X, curve = np.ones((2000, 1)), KaplanMeierFitter().fit(times, events)
    model = CoxEquation(1).fit(X, times, events)
    score, error = model.decision_function(X[:1]), model.score_errors(X[:1])
    risks = model.risk_over_time(score)[0]
    np.testing.assert_allclose(risks, 1 - curve.predict(risks.index), atol=1e-3)
    assert (risks.index[0], risks.index[-1], risks.iloc[-1]) == (0, 1, model.risk_of(score)[0])
    band = curve.confidence_interval_cumulative_density_.loc[:1].iloc[-1]
    found = model.risk_of(score + np.array([-1.96, 1.96]) * error)
    np.testing.assert_allclose(found, sorted(band), atol=1e-3)


def test_errors_match_the_full_likelihood_on_a_long_table():
    """The oracle is a Poisson model with a parameter for each event, inverted whole."""
    random = np.random.default_rng(0)
    X = random.integers(2, size=(1500, 2)) * 1.0
    onsets, losses = random.exponential(np.exp(-X @ [2, -1])), random.exponential(1, 1500)
    times, events = np.minimum(onsets, losses), onsets <= losses
    model = CoxEquation(1).fit(X, times, events)
    exposed = (times[:, None] >= times[events & (times <= 1)]) * np.exp(
        model.decision_function(X)[:, None]
    )
    steps = 1 / exposed.sum(axis=0)
    expected = exposed * steps
    across = expected.T @ X
    information = np.block(
        [[np.eye(len(steps)), across], [across.T, X.T * expected.sum(axis=1) @ X]]
    )
    slopes = np.hstack([np.tile(steps, (20, 1)), X[:20]])
    errors = np.sqrt((slopes * np.linalg.solve(information, slopes.T).T).sum(axis=1))
    assert steps.sum() == pytest.approx(1)
    np.testing.assert_allclose(model.score_errors(X[:20]), errors, rtol=0.03)


def test_with_half_censored_risks_are_right_and_intervals_cover():
    new, _, _, truth = cohort(200, seed=1000)
    covered, excess = [], []
    for seed in range(80):
        X, times, events, _ = cohort(500, seed)
        model = CoxEquation(1).fit(X, times, events)
        scores = model.decision_function(new)
        covered.append(np.abs(scores - truth) < 1.96 * model.score_errors(new))
        excess.append(model.risk_of(scores) - (1 - np.exp(-np.exp(truth))))
    assert 0.43 < (~events & (times < 1)).mean() < 0.57
    assert 0.93 <= np.mean(covered) <= 0.98
    assert abs(np.mean(excess)) < 0.01


def test_what_happens_after_the_horizon_is_not_read():
    X, times, events, _ = cohort(300)
    one = CoxEquation(0.8).fit(X, times, events)
    other = CoxEquation(0.8).fit(X, np.minimum(times, 0.8), events & (times <= 0.8))
    np.testing.assert_allclose(one.decision_function(X), other.decision_function(X))


def test_held_out_scores_are_near_those_of_a_refit():
    X, times, events, _ = cohort(150)
    model, refits = CoxEquation(1).fit(X, times, events), []
    for row in range(40):
        rest = np.arange(150) != row
        refit = clone(model).fit(X[rest], times[rest], events[rest])
        refits.append(refit.decision_function(X[~rest])[0] - refit.intercept_ + model.intercept_)
    moves = np.array([model.held_out_scores_[:40], refits]) - model.decision_function(X[:40])
    assert np.corrcoef(moves)[0, 1] > 0.8
    assert 0.7 < moves[0].std() / moves[1].std() < 1.3


def test_copies_of_a_patient_add_no_certainty():
    X, times, events, _ = cohort(300)
    rows = np.repeat(np.arange(300), 3)
    once = CoxEquation(1).fit(X, times, events)
    thrice = CoxEquation(1).fit(X.iloc[rows], times[rows], events[rows], groups=rows)
    np.testing.assert_allclose(thrice.score_errors(X), once.score_errors(X), rtol=0.05)


@pytest.mark.parametrize("width", [4, 300])
def test_it_is_read_and_saved_like_the_logistic_equation(width):
    X, times, events, truth = cohort(200, effects=np.pad(2 * EFFECTS, (0, width - 4)))
    X = X.assign(site=(np.arange(200) % 20).astype(str), x1=X["x1"].mask(X.index < 10))
    model = CoxEquation(1).fit(X, times, events)
    scores, arrays = model.decision_function(X), model.to_arrays()
    assert np.corrcoef(model.held_out_scores_, truth)[0, 1] > 0.8
    np.testing.assert_allclose(model.contributions(X).sum(axis=1) + model.baseline_score(), scores)
    assert model.effect("x0")["effect"].diff().mean() > 0
    assert len(parts(model)["site"]) == 20
    again = CoxEquation.from_arrays(arrays, model.categories_, list(X))
    np.testing.assert_array_equal(again.score_errors(X), model.score_errors(X))
    np.testing.assert_array_equal(again.predict_proba(X)[:, 1], model.risk_of(scores))
    pd.testing.assert_frame_equal(again.risk_over_time(scores), model.risk_over_time(scores))
    for damage in ({"baseline": arrays["baseline"][::-1]}, {"horizon": np.zeros(1)}):
        with pytest.raises(ValueError, match=next(iter(damage))):
            CoxEquation.from_arrays(arrays | damage, model.categories_)
    with pytest.raises(ValueError, match="Cox"):
        RiskEquation.from_arrays(arrays, model.categories_)


@pytest.mark.parametrize("seed", range(40))
def test_awkward_follow_up_gives_finite_answers(seed):
    random = np.random.default_rng(seed)
    rows = random.choice([2, 5, 30, 400])
    X = random.normal(size=(rows, random.choice([1, 3, 40])))
    times = [np.exp(X[:, 0]), np.ones(rows), random.integers(3, size=rows)][seed % 3]
    events = (random.random(rows) < random.choice([0, 0.5, 1])) | (times == times.min())
    groups = np.arange(rows) // 2 if seed % 2 else None
    model = CoxEquation(max(times.max(), 1e-3)).fit(X, times, events, groups)
    again = CoxEquation.from_arrays(model.to_arrays(), {})
    assert np.isfinite([again.score_errors(X), again.decision_function(X)]).all()
    assert np.isfinite(model.held_out_scores_).all()


@pytest.mark.parametrize(
    ("horizon", "times", "events", "message"),
    [
        (2, [1, -2, 3], [1, 0, 0], "times is -2 at position 1"),
        (2, [1, 2, None], [1, 0, 0], "times is nan at position 2"),
        (2, pd.to_timedelta([1, 2, 3], "D"), [1, 0, 0], "plain numbers"),
        (2, [1, 2], [1, 0, 0], "for 3 rows"),
        (2, [1, 2, 3], [1, 2, 0], "1 for the event and 0 for censored"),
        (2, [1, 2, 3], [0, 0, 1], "No patient had the event"),
        (9, [1, 2, 3], [1, 0, 0], "at most 3"),
        (0, [1, 2, 3], [1, 0, 0], "horizon is 0"),
    ],
)
def test_bad_follow_up_is_refused(horizon, times, events, message):
    with pytest.raises(InputError, match=message):
        CoxEquation(horizon).fit(np.eye(3), times, events)


def test_a_few_prognostic_genes_are_found():
    random = np.random.default_rng(0)
    X = random.normal(size=(600, 1500))
    truth = X[:, :3].sum(axis=1)
    times = random.exponential(np.exp(-truth))
    model = CoxEquation(1).fit(X[:150], times[:150], np.ones(150))
    assert np.corrcoef(model.decision_function(X[150:]), truth[150:])[0, 1] > 0.9


def test_a_rehearsal_changes_only_where_the_steps_start(monkeypatch):
    random = np.random.default_rng(0)
    X = random.normal(size=(8000, 3))
    follow_up = np.ceil(random.exponential(20 * np.exp(-X[:, 0]))), random.random(8000) < 0.7
    plain = CoxEquation(30).fit(X, *follow_up).decision_function(X)
    monkeypatch.setattr("classifier.models.equation.fitting.LONG_TABLE", 1000)
    assert 0 < abs(CoxEquation(30).fit(X, *follow_up).decision_function(X) - plain).max() < 0.005
