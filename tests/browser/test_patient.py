"""What is shown is what was computed, however fast the keys and clicks come."""

import re

import pytest
from playwright.sync_api import expect

from classifier.phrases import risk_text

SHEET = "One-page sheet"


@pytest.fixture
def user(visit, server):
    return visit(server).click("Use the example").sees("Cost by epoch")


def type_over(user, label, keys, role="textbox"):
    """Select what a box holds and type, without Enter."""
    user.page.get_by_role(role, name=label).first.click(click_count=3)
    user.page.keyboard.type(keys)


def risks(html):
    return re.findall(
        r"Risk of malignant: ([^<\n]+)", html.replace("&gt;", ">").replace("&lt;", "<")
    )


def test_the_sheet_holds_what_was_typed_just_before_the_click(user, wdbc_study):
    user.go("Patient")
    for patient in ("8510426", "842517"):
        type_over(user, "Patient ID", patient)
        sheet = user.download(SHEET).decode()
        assert f"Patient {patient}" in sheet
        assert risks(sheet) == risks(user.text) != []

    user.go("Classify").tab("One patient")
    for radius in (25, 8, 24.5):  # the first goes into an empty form
        type_over(user, "mean radius", str(radius), "spinbutton")
        sheet, right = user.download(SHEET).decode(), {"mean radius": radius}
        expected = risk_text(wdbc_study.explain_values(right).verdict("forest")[1])
        assert expected in risks(sheet)
        assert risks(sheet) == risks(user.text)


def test_typing_over_the_patient_box_opens_that_patient(visit, server, clinic):
    user = visit(server).upload(clinic.assign(id=range(1, 241))).sees("of 240 are cancer")
    user.go("Patient").sees("Recorded diagnosis")
    for patient in (125, 12, 1, 212):
        type_over(user, "Patient ID", f"{patient}\n")
        age = user.settle().page.get_by_role("row", name="age").get_by_role("cell").first
        expect(age).to_have_text(f"{clinic['age'][patient - 1]:g}", timeout=60_000)
        assert user.page.get_by_role("textbox", name="Patient ID").input_value() == str(patient)


def test_a_mistake_and_a_threshold_show_the_votes_behind_them(user, wdbc_study):
    user.go("Evaluate").sees("on all 569 patients").tab("Mistakes")
    for _ in range(20):
        if "8711216" in user.text:
            break
        user.page.get_by_role("spinbutton", name="Page of the list").press("ArrowUp")
    wrong = re.search(r"8711216\s+Recorded as benign. Wrong: (.*)\.", user.text)[1].split(", ")
    text = user.click("8711216").sees("As cross-validation judged this patient").text
    said = dict(re.findall(r"(.+)\n(malignant|benign)\nRisk of malignant", text))
    said |= re.findall(r"(.+), the recommended model, says (malignant|benign)", text)
    assert {title.lower() for title in said if said[title] == "malignant"} >= set(wrong)
    own = wdbc_study.explain("8711216")  # which has trained on this patient, and does better
    assert sum(own.verdict(name)[0] == "M" for name in wdbc_study.models) < len(wrong)

    user.click("Look up another patient").go("Evaluate").tab("Thresholds")
    user.page.get_by_role("radiogroup", name="Midpoint").get_by_text("Miss at most").click()
    type_over(user.sees("Missed in 100").go("Patient"), "Patient ID", "883852\n")
    text = user.sees("16 votes for benign and 14").tab("Midpoint vote").text
    assert int(re.search(r"(\d+) of 30 votes suffice for malignant, because", text)[1]) <= 14
    assert "Midpoint vote\nmalignant\n" in text
