import pytest
from axe_playwright_python.sync_playwright import Axe

BACKGROUND = "getComputedStyle(document.querySelector('.stApp')).backgroundColor"


def faults(user, *only):
    """The serious findings of axe-core, by all its rules or only some."""
    options = {"resultTypes": ["violations"]} | ({"runOnly": list(only)} if only else {})
    found = Axe().run(user.page, options=options).response["violations"]
    return {
        (fault["id"], node["html"][:160], node["failureSummary"][:230])
        for fault in found
        for node in fault["nodes"]
        if fault["impact"] in ("serious", "critical")
    }


def test_axe_finds_no_serious_fault(visit, server, clinic):
    user = visit(server)
    found = faults(user)
    user.upload(clinic).sees("of 240 are cancer")
    tour = {
        "Data": ["Checks", "Summary"],
        "Train": ["Logistic", "Midpoint", "Random forest", "Risk equation"],
        "Evaluate": ["Answer", "Measures", "Thresholds"],
        "Patient": ["Midpoint"],
        "Classify": ["Many patients", "One patient"],
        "Compare": ["Models on"],
    }
    for page, tabs in tour.items():
        user.go(page)
        for tab in tabs:
            found |= faults(user.tab(tab))
    found |= faults(user.click("Compare").sees("ranks first"))
    found |= faults(user.go("Predictors")) | faults(user.go("Save and report"))
    light = user.page.evaluate(BACKGROUND)
    user.page.emulate_media(color_scheme="dark")
    user.page.reload()
    assert user.settle().page.evaluate(BACKGROUND) != light
    for page in ("Data", "Train", "Evaluate", "Patient"):
        found |= faults(user.go(page).tab(tour[page][0]), "color-contrast", "link-in-text-block")
    assert found == set()


def test_the_keyboard_alone_trains_and_reaches_a_patient(visit, server):
    user = visit(server)

    def reach(name):
        for _ in range(60):
            user.page.keyboard.press("Tab")
            focus = user.page.evaluate_handle("() => document.activeElement")
            if name in focus.evaluate("it => it.ariaLabel || it.innerText.slice(0, 60)"):
                return user.page.keyboard
        pytest.fail(f"Tab never reaches “{name}”")

    reach("Use the example").press("Enter")
    user.sees("Cost by epoch")
    user.page.get_by_role("tab", name="Logistic").focus()
    reach("Learning rate")
    reach("Learning rate").press("ArrowRight")
    user.sees("Previous run")
    reach("See how good").press("Enter")
    user.sees("Wrongly alarms")
    user.page.get_by_role("link", name="Data").focus()
    reach("Patient").press("Enter")
    assert "Recorded diagnosis" in user.sees("with average values").text
