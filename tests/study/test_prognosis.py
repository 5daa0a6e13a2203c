"""Studies with follow-up, where it meets the other features."""

import io

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter

import classifier as c
from classifier.compute import unwatched
from classifier.data.column_choices import ColumnChoices
from classifier.data.generated import relapse_table
from classifier.study.jobs import Jobs
from classifier.study.session import Session
from classifier.study.source import Source
from classifier.views.calculator import calculator
from classifier.views.document import manuscript

TIME, QUICK = "follow-up years", c.Settings(epochs=100, trees=10)
TABLE = relapse_table()[:500]


def followed(table, **choices):
    return c.Cohort.from_table(table, "relapse", **{"time": TIME, "horizon": 5} | choices)


def test_without_censoring_the_three_models_are_the_ordinary_ones():
    whole = TABLE[(TABLE["relapse"] == "yes") | (TABLE[TIME] >= 5)]
    early = np.where((whole["relapse"] == "yes") & (whole[TIME] <= 5), "yes", "no")
    plain = c.Cohort.from_table(whole.assign(relapse=early).drop(columns=TIME), "relapse")
    ours, ordinary = (
        c.train(each, settings=QUICK).classify(TABLE) for each in (followed(whole), plain)
    )
    risks = ["midpoint_risk", "logistic_risk", "forest_risk"]
    pd.testing.assert_frame_equal(ours[risks], ordinary[risks], atol=1e-9)


def test_the_unit_of_time_changes_no_risk():
    in_months = TABLE.rename(columns={TIME: "months"}).assign(months=TABLE[TIME] * 12)
    years = c.train(followed(TABLE), settings=QUICK).classify(TABLE)
    months = c.train(followed(in_months, time="months", horizon=60), settings=QUICK).classify(TABLE)
    pd.testing.assert_frame_equal(years.filter(like="_risk"), months.filter(like="_risk"))
    assert "relapse within 60 months" in set(months["recommended_diagnosis"])


def test_a_final_study_with_gaps_names_and_a_third_outcome_comes_back_whole():
    table = TABLE.assign(age=TABLE["age"].mask(TABLE.index % 7 == 0))
    table.loc[table.index[table["relapse"] == "no"][:30], "relapse"] = "died of other cause"
    cohort = followed(
        table, positive="yes", censored=["died of other cause"], names={"age": "Age at surgery"}
    )
    study = c.train(cohort, settings=QUICK).with_middle_zone(0.3, 0.4)
    study = study.refitted_on_everyone(unwatched)
    for with_patients in (False, True):
        opened = c.load(io.BytesIO(study.to_bytes(with_patients=with_patients)))
        assert opened.classify(table).equals(study.classify(table))
        assert "if “died of other cause” never came" in calculator(opened)
    assert (
        "competing risks were not modelled"
        in manuscript(opened, c.cross_validate(cohort, 1, 3, QUICK)).to_html()
    )


def test_compare_says_why_it_cannot_take_the_censored():
    with pytest.raises(c.InputError, match="134 rows had less than 5 years of follow-up"):
        c.compare(followed(TABLE), repeats=1)


def test_later_patients_who_were_all_followed_too_briefly_cannot_test():
    recent = (TABLE[TIME] < 5) & (TABLE["relapse"] == "no")
    table = pd.concat([TABLE[~recent], TABLE[recent]])
    with pytest.raises(c.InputError, match="0 event-free and 134 censored at 5 years"):
        c.train(followed(table), c.SplitPlan(first_rows=366), QUICK)


def test_a_separate_test_file_is_judged_by_its_own_follow_up():
    others, session = relapse_table()[500:900], Session(Jobs(unwatched))
    session.source, session.test_source = Source("own", TABLE), Source("test", others)
    columns = ColumnChoices(label="relapse", time=(TIME,), horizon=5, time_unit="years")
    session.choose(columns=columns, settings=QUICK)
    curve = KaplanMeierFitter().fit(others[TIME], others["relapse"] == "yes")
    assert session.study().on_test_rows.prevalence() == pytest.approx(1 - curve.predict(5))
    assert TIME not in session.test_patients(session.test_source)[1].extra
