"""Sentences that a hurried reader must not misread."""

import re

import numpy as np
import pytest
from scipy.special import expit

import classifier as c
from classifier.data.classes import disease_name, with_class
from classifier.data.suggest import suggest_positive
from classifier.evaluation import findings
from classifier.evaluation.recalibration import fit_platt
from classifier.kinds.equation import curves
from classifier.views import patient
from classifier.views.calculator import calculator
from classifier.views.document import manuscript
from classifier.views.equation import nomogram_sheet
from tests.views.unlike_tables import QUICK


@pytest.mark.parametrize(
    ("classes", "column", "name"),
    [
        (("no", "yes"), "Coronary disease", "Coronary disease"),
        (("0", "1"), "target", "the disease"),
        (("0", "1"), "column 14", "the disease"),
        (("yes", "no"), "survived", "survived = no"),
        (("1", "0"), "cad", "cad = 0"),
        (("2", "4"), "class", "class 4"),
        (("benign", "malignant"), "biopsy", "malignant"),
    ],
)
def test_a_risk_is_of_something(classes, column, name):
    assert disease_name(classes, column) == name


def test_nobody_has_a_risk_of_yes(clinic):
    table = clinic.replace({"cancer": "yes", "healthy": "no"}).rename(columns={"diagnosis": "gout"})
    study = c.train(c.Cohort.from_table(table, label="gout"), settings=QUICK)
    sheet = patient.sheet(study.explain("P0001"))
    assert "Risk of gout: " in sheet
    assert with_class(study.design.classes.names, 0) == "without the disease"
    paper = str(manuscript(study).blocks).partition("text='References'")[0]
    for page in (sheet, calculator(study), paper):
        assert not re.search(r"([Rr]isk of|would have) “?yes|with “(yes|no)”", page)


@pytest.mark.parametrize(
    ("classes", "disease"),
    [
        (["breast cancer", "healthy control"], "breast cancer"),
        (["Normal tissue", "adenoma"], "adenoma"),
        (["healthy donor", "control"], None),
        (["disease control", "lupus"], None),
    ],
)
def test_healthy_controls_need_no_question(classes, disease):
    assert suggest_positive(classes, "group") == disease


def test_patients_and_false_alarms_come_whole():
    assert [findings.per_100(share) for share in (0, 0.003, 0.474, 0.997, 1)] == [
        *("0", "under 1", "47", "over 99", "100")
    ]
    for risk in np.linspace(0.01, 0.99, 99):
        words = re.fullmatch(r"(\d+) cases? found \w+ worth (\d+) .*", findings.trade_off(risk))
        assert int(words[2]) / int(words[1]) == pytest.approx((1 - risk) / risk, rel=0.13)


def test_a_score_that_points_the_wrong_way_does_not_flag_everyone():
    random = np.random.default_rng(0)
    diseased = random.random(400) < 0.2
    scores = random.normal(3, 2, 400) - diseased
    intercept, slope = fit_platt(scores, diseased)
    risks = expit(intercept + slope * scores)
    assert risks == pytest.approx(diseased.mean(), abs=0.015)
    assert 0.4 < (risks >= diseased.mean()).mean() < 0.6


def test_a_calculator_made_of_noise_says_so_above_its_fields(clinic):
    for table, is_noise in (
        (clinic, False),
        (clinic.assign(diagnosis=["cancer", "healthy"] * 120), True),
    ):
        study = c.train(c.Cohort.from_table(table), c.SplitPlan(first_rows=140), QUICK)
        for page in (calculator(study).partition("<form")[0], nomogram_sheet(study)):
            assert ("it did not clearly beat chance" in page) == is_noise


def test_a_category_too_rare_to_judge_is_not_drawn_as_certain(clinic):
    clinic.loc[1, "smoker"] = "pipe"
    study = c.train(c.Cohort.from_table(clinic), c.SplitPlan(first_rows=200), QUICK)
    figure = curves(study.models["equation"], ["smoker"], study.design.about)[1].blocks[0]
    assert figure.caption == "Too rare to judge, and counted as average: “pipe”."
    assert len(figure.chart.data[0].y) == 3
    assert min(figure.chart.data[0].error_y.array) > 0


def test_a_diagnosis_that_goes_against_the_likelier_class_is_explained(clinic_study):
    said = set()
    for name in clinic_study.cohort.ids[:60]:
        explanation = clinic_study.explain(name)
        surprising = any(
            (d == "cancer") != (r >= 0.5) for d, r, _ in explanation.verdicts.to_numpy()
        )
        assert ("its own threshold" in " ".join(patient.disagreement(explanation))) == surprising
        said.add(surprising)
    assert said == {True, False}
