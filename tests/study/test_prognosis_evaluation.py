import io

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter

from benchmarks.censoring import cohort_of, patients
from classifier import Cohort, InputError, Settings, cross_validate, load, train
from classifier.study.mistakes import explain_external
from classifier.study.test_file import with_test_rows
from classifier.views import performance

QUICK = Settings(epochs=200, trees=20)
OTHERS = patients(300, 1)[0]


@pytest.fixture(scope="module")
def study():
    return train(cohort_of(patients(400, 0)[0]), settings=QUICK)


def risk(table):
    return 1 - KaplanMeierFitter().fit(table["years"], table["relapse"]).predict(5)


def test_each_way_of_judging_weights_by_its_own_rows(study):
    table, folded = study.cohort.table, cross_validate(study.cohort, 2, 3, QUICK)
    for evaluation, rows in (
        (study.on_test_rows, table.iloc[study.split.test]),
        (folded, table),
        (study.validate(OTHERS), OTHERS),
    ):
        assert evaluation.prevalence() == pytest.approx(risk(rows))
        assert evaluation.scores.loc["recommended", "harrells_c"] > 0.55
        assert evaluation.estimates["commonest"]["observed_expected"].value == pytest.approx(1)
    assert all(np.ptp(np.bincount(folds, folded.truth)) <= 1 for folds in folded.folds)
    events = (table["relapse"] * (table["years"] <= 5)).sum()
    assert f"worth {events / risk(table):.0f} " in performance.enough_patients(folded, study).reason


def test_the_study_file_keeps_the_horizon_and_the_new_measures(study):
    external = study.validate(OTHERS)
    saved = load(io.BytesIO(study.to_bytes(external))).saved_summaries[0]
    assert "the risk within 5 years" in " ".join(saved.verdict)
    assert saved.estimates()["recommended"] == external.estimates["recommended"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (OTHERS.drop(columns="years"), "no column “years”"),
        (OTHERS.assign(years=OTHERS["years"] * 12), "does not seem to be in years"),
        (OTHERS.assign(years=OTHERS["years"] / 12), "followed for 5 years without the event"),
    ],
)
def test_follow_up_that_cannot_check_the_risk_is_refused(study, table, message):
    with pytest.raises(InputError, match=message):
        load(io.BytesIO(study.to_bytes())).validate(table)
    with pytest.raises(InputError, match=message):
        with_test_rows(study.cohort, study.match(table), None)


def test_a_column_that_names_another_unit_is_refused(study):
    with pytest.raises(InputError, match="“months” is in months"):
        study.validate(OTHERS.rename(columns={"years": "months"}), {"years": "months"})


def test_an_external_patient_is_recorded_as_at_the_horizon(study):
    def recorded(query):
        return explain_external(study, study.match(OTHERS), OTHERS.query(query).index[0]).recorded

    assert recorded("relapse == 1 and years > 5") == "no relapse within 5 years"
    assert recorded("relapse == 0 and years < 5").startswith("not known")


def test_rotterdam_predicts_gbsg_with_the_defaults(real_files):
    folder = real_files.parent / "corpus" / "prognosis"
    rotterdam, gbsg = (pd.read_csv(folder / f"{name}.csv") for name in ("rotterdam", "gbsg"))
    cohort = Cohort.from_table(rotterdam, label="relapse_or_death", time="years", horizon=5)
    external = train(cohort).validate(gbsg)
    assert (external.n_censored, external.prevalence()) == (280, pytest.approx(0.508, abs=5e-4))
    assert external.scores.loc["recommended", "auc"] >= 0.725
    assert external.scores.loc["recommended", "brier"] <= 0.213
