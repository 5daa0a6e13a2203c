import pytest
from axe_playwright_python.sync_playwright import Axe


def faults(user):
    """The serious findings of axe-core."""
    found = Axe().run(user.page).response["violations"]
    return {
        (fault["id"], node["html"][:160], node["failureSummary"][:230])
        for fault in found
        for node in fault["nodes"]
        if fault["impact"] in ("serious", "critical")
    }


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_serious_fault(visit, server, scheme):
    user = visit(server, color_scheme=scheme)
    found = faults(user)
    user.click("Use the example").sees("Cost by epoch")
    tour = {
        "Data": ["Checks", "Summary"],
        "Train": ["Logistic", "Midpoint", "Random forest", "Risk equation"],
        "Evaluate": ["Answer", "Measures", "Thresholds"],
        "Patient": ["Midpoint"],
        "Classify": ["Many patients", "One patient"],
        "Compare": ["Models on"],
    }
    if scheme == "dark":  # only the colours differ
        tour = {page: tour[page][:1] for page in ("Data", "Train", "Evaluate", "Patient")}
    for page, tabs in tour.items():
        user.go(page)
        for tab in tabs:
            found |= faults(user.tab(tab))
    if scheme == "light":
        found |= faults(user.click("Compare").sees("ranks first"))
        found |= faults(user.go("Predictors")) | faults(user.go("Save and report"))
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
