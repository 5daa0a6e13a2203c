"""What the manuscript says of a study with follow-up, against lifelines."""

from dataclasses import replace

import docx
import pytest
from lifelines import KaplanMeierFitter
from lifelines.utils import concordance_index

import classifier as c
from classifier.blocks import Table
from classifier.data.generated import relapse_table
from classifier.views.document import manuscript

TABLE, OTHERS = relapse_table()[:700], relapse_table()[700:]
TIME = "follow-up years"


def times_and_events(table):
    return table[TIME], table["relapse"] == "yes"


@pytest.fixture(scope="module")
def study():
    cohort = c.Cohort.from_table(TABLE, "relapse", time=TIME, horizon=5)
    trained = c.train(cohort, settings=c.Settings(epochs=100, trees=10))
    return replace(trained, record=replace(trained.record, external=OTHERS))


@pytest.fixture(scope="module")
def paper(study):
    return manuscript(study, study.validate(OTHERS))


def test_it_counts_the_censored_apart_and_carries_the_horizon(paper):
    times, events = times_and_events(TABLE)
    risk = 1 - KaplanMeierFitter().fit(times, events).predict(5)
    censored, html = ((times < 5) & ~events).sum(), paper.to_html()
    assert (
        f"Of 700 patients, {(events & (times <= 5)).sum()} had the event within 5 years and "
        f"{censored} were censored sooner: a Kaplan-Meier risk of {risk:.1%}."
    ) in html
    assert "prediction model for relapse within 5 years</h1>" in html
    assert f"censored before 5 years”: {censored}" in html.replace("\\u201d", "”")
    assert "1 − exp(−exp(score))" in html
    assert "Odds ratio" not in html
    assert "the outcome and the predictors" in html


def test_it_gives_harrells_c_of_the_external_patients(study, paper):
    (times, events), risks = times_and_events(OTHERS), study.classify(OTHERS)["recommended_risk"]
    expected = concordance_index(times, -risks.to_numpy(), events & (times <= 5))
    (cells,) = (
        block.cells
        for block in paper.blocks
        if isinstance(block, Table) and "Performance of the recommended" in block.caption
    )
    assert cells.loc["Harrell's C"].iloc[0].startswith(f"{expected:.3f} (")


def test_the_word_file_draws_its_curves(study, tmp_path):
    study.report(tmp_path / "paper.docx", study.validate(OTHERS))
    text = " ".join(each.text for each in docx.Document(tmp_path / "paper.docx").paragraphs)
    assert "Time without relapse" in text
