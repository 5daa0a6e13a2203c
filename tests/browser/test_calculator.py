"""The calculator and the nomogram as a colleague gets them: a file, offline, and no dashboard."""

import io
import re
from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import classifier as c
from classifier.views.calculator import calculator
from classifier.views.equation import nomogram_sheet
from tests.browser.test_accessibility import faults
from tests.views.unlike_tables import TABLES, clinic, diagnosed, patients, study_of, train

ENTER_EACH = """rows => {
    const labels = [...document.querySelectorAll("label")];
    return rows.map(row => {
        labels.forEach(label => label.control.value = row[label.textContent]);
        labels[0].control.dispatchEvent(new Event("input", {bubbles: true}));
        return document.querySelector("[role=status]").textContent;
    });
}"""


@pytest.fixture
def show(browser, tmp_path):
    """Opens a file on a phone, and afterwards checks that it asked for nothing and did not fail."""
    context = browser.new_context(viewport={"width": 360, "height": 700}, offline=True)
    page, mishaps = context.new_page(), []
    page.on("request", lambda it: it.url.startswith("file:") or mishaps.append(it.url))
    page.on("pageerror", lambda error: mishaps.append(error))
    page.on("console", lambda message: mishaps.append(message.text))

    def open_file(html):
        (path := tmp_path / "file.html").write_text(html, "utf-8")
        page.goto(path.as_uri())
        return page

    yield open_file
    context.close()
    assert mishaps == []


def answers(page, new):
    def typed(value):
        return "" if pd.isna(value) else str(value).removesuffix(".0")

    return page.evaluate(ENTER_EACH, new.astype(object).map(typed).to_dict("records"))


def figures(text):
    """The risk and the ends of its interval."""
    found = re.findall(r"([\d.]+)%", text.replace("95% interval", ""))[:3]
    return [float(each) / 100 for each in found] or [np.nan] * 3


def enter(page, **values):
    for label, text in values.items():
        page.get_by_label(label, exact=True).fill(text)
    return page.get_by_role("status").inner_text()


@pytest.mark.parametrize("name", TABLES)
def test_it_gives_pythons_risk_interval_and_diagnosis(show, name):
    study = study_of(name)
    new, html = patients(study, 200, gaps=True), calculator(study)
    found = answers(page := show(html), new)
    by_equation = replace(study, recommendation=replace(study.recommendation, model="equation"))
    expected = by_equation.classify(new, confirm=list(new))
    columns = ["equation_risk", "recommended_low", "recommended_high"]
    np.testing.assert_allclose([*map(figures, found)], expected[columns], rtol=0, atol=0.001)
    classed = [next(iter(re.findall("classed as “(.*?)”", text)), "") for text in found]
    assert classed == expected["equation_diagnosis"].fillna("").tolist()
    assert 40 < new.isna().any(axis=1).sum() < 160
    assert expected["equation_risk"].between(0.02, 0.98).sum() > 50
    assert len(html.encode()) < 300_000
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_it_reads_what_people_type_and_asks_where_that_is_unclear(show):
    study = study_of("coded")
    page = show(calculator(study))
    assert "%" not in page.get_by_role("status").inner_text()
    answer = enter(page, age="71", glucose="7.5")
    assert enter(page, age=" ７１ ", glucose="7,5") == answer
    assert "Not known: “site” and “grade”" in answer
    count = round(100 * study.explain_values({"age": 71, "glucose": 7.5}).verdict("equation")[1])
    assert f"about {count} would have the disease" in answer
    assert page.locator("#people .ill").count() == count
    assert "Raises it: glucose = 7,5" in page.locator("#reasons").inner_text()
    assert enter(page, glucose="0") == enter(page, glucose="") != answer
    assert "Outside the training range: “glucose”" in enter(page, glucose="135")
    for text in ("7,500", "<5", "7.5 mmol", "0x10", "1e999", "7,5,1"):
        assert enter(page, glucose=text) == "No risk yet: check “glucose”."
        assert page.locator("#people").is_hidden()
    assert "%" not in enter(page, age="999", glucose="")
    page.get_by_label("grade").select_option("3")
    assert "%" in page.get_by_role("status").inner_text()
    page.get_by_role("button", name="Clear").click()
    assert page.get_by_role("status").inner_text() == "Enter what you know."
    assert page.evaluate("[localStorage.length, sessionStorage.length, location.search]") == [
        0,
        0,
        "",
    ]


def test_it_decides_as_the_study_does(show):
    table, _ = clinic(np.random.default_rng(3))
    study = train(table, valid_ranges={"age": (18, 110)})
    study = study.with_thresholds({"equation": c.Threshold(risk=0.3)}).with_middle_zone(0.2, 0.4)
    page, new = show(calculator(study)), patients(study, 100).query("18 <= age <= 110")
    expected = study.classify(new, confirm=list(new))["recommended_diagnosis"]
    assert expected.nunique() == 3
    said = {name: f"threshold of 30.0%: classed as “{name}”" for name in ("cancer", "healthy")}
    for text, diagnosis in zip(answers(page, new), expected, strict=True):
        assert said.get(diagnosis, "middle zone, 20.0% to 40.0%") in text
    assert enter(page, age="640") == "No risk yet: check “age”."


def test_a_reopened_study_tells_its_origin_and_axe_finds_no_fault(show):
    study = study_of("clinic")
    folds = c.cross_validate(study.cohort, 1, 3, study.design.settings)
    page = show(calculator(c.load(io.BytesIO(study.to_bytes(folds)))))
    text, labels = page.inner_text("main"), study.cohort.labels[study.split.learning]
    assert f"built on {len(labels)} patient records: {labels.sum()} (" in text
    auc = page.get_by_role("row", name="AUC").get_by_role("cell").first.inner_text()
    assert float(auc.split()[0]) == pytest.approx(folds.scores.loc["equation", "auc"], abs=0.0005)
    assert str(date.today()) in text
    assert "not a medical device" in text
    assert page.get_by_label("family history").locator("option").all_inner_texts()[1:] == ["0", "1"]
    for scheme, age in [("light", "200"), ("dark", "200"), ("dark", "old")]:
        page.emulate_media(color_scheme=scheme)
        enter(page, age=age)
        assert faults(SimpleNamespace(page=page)) == set()


def test_it_says_what_the_equation_gives_up(show):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(600, 2)), columns=["a", "b"])
    study = train(diagnosed(table, 6 * table["a"] * table["b"], random))
    forest, own = study.on_test_rows.scores.loc[["forest", "equation"], "auc"]
    text = show(calculator(study)).inner_text("main")
    assert "recommends another model, the random forest" in text
    assert f"AUC was {forest:.3f} against this equation's {own:.3f}" in text


def test_users_text_stays_text_and_no_patient_is_inside(show):
    names = ["</script><b>age</b>", '<!-- "marker" & {x}']
    table, _ = clinic(np.random.default_rng(3))
    table = table.rename(columns=dict(zip(["age", "marker"], names, strict=True)))
    table = table.replace({"current": '"><b>now', "cancer": "<b>ill</b>"})
    table["id"] = [f"PATIENT{n}" for n in range(len(table))]
    study = train(table, patient_id="id", positive=["<b>ill</b>"])
    page = show(html := calculator(study))
    page.get_by_label("smoker").select_option('"><b>now')
    assert "would have “<b>ill</b>”" in enter(page, **dict.fromkeys(names, "80"))
    assert f"Raises it: {names[0]} = 80" in page.inner_text("#reasons")
    assert page.locator("b").count() == 0
    assert "PATIENT" not in html
    more = train(
        pd.concat([table] * 8).assign(id=range(8 * len(table))),
        patient_id="id",
        positive=["<b>ill</b>"],
    )
    assert len(calculator(more)) < 1.05 * len(html)
    assert show(nomogram_sheet(study)).locator("b").count() == 0


def test_the_fullest_nomogram_prints_on_one_page(show):
    random = np.random.default_rng(1)
    table = pd.DataFrame(random.normal(50, 10, (900, 14)).round(1)).add_prefix("measure ")
    table, sheet = diagnosed(table, (table - 50).sum(axis=1) / 15, random), None
    while sheet is None:
        try:
            sheet = nomogram_sheet(train(table))
        except c.InputError:
            table = table.iloc[:, 1:]
    assert table.shape[1] > 10
    for html in (sheet, nomogram_sheet(study_of("curved")), nomogram_sheet(study_of("coded"))):
        page = show(html)
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1


def test_it_uses_the_users_own_words(show):
    table, roles = TABLES["coded"](np.random.default_rng(3))
    words = {"diagnosis": {"0": "well", "1": "ill"}, "grade": {"1": "low", "2": "mid", "3": "high"}}
    study = train(table, **roles, names={"age": "Age"}, units={"age": "years"}, value_names=words)
    page = show(calculator(study))
    page.get_by_label("grade").select_option("high")
    answer = enter(page, **{"Age (years)": "999", "glucose": "8"})
    risk = study_of("coded").explain_values({"grade": 3, "glucose": 8}).verdict("equation")[1]
    assert figures(answer)[0] == pytest.approx(risk, abs=0.001)
    assert "would have “ill”" in answer
