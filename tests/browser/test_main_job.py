COSTS = "() => JSON.stringify(document.querySelector('.js-plotly-plot').data.at(-1).y)"


def test_from_upload_to_a_patients_votes(visit, server, wdbc):
    user = visit(server).upload(wdbc.to_csv(index=False, header=False).encode(), "wdbc.data")
    user.sees("212 of 569 are M, taken as the disease").click("See the trained models").sees(
        "Cost by epoch"
    )

    before = user.page.evaluate(COSTS)
    user.drag("Learning rate", -60, -60).up()
    user.sees("Previous run")
    assert user.page.evaluate(COSTS) != before

    user.go("Data").choose("Features").choose("Use only the columns that I pick")
    user.page.get_by_role("combobox", name="Features").click()
    for number in range(3, 13):
        user.page.get_by_role("option", name=f"column {number}", exact=True).click()
        user.settle()
    user.page.keyboard.press("Escape")
    user.sees("The models use 10 features").choose("Training, validation and test patients")
    user.choose("The first rows train, the rest test").type("Training rows", "338", "spinbutton")
    user.sees("338 rows train the models and 231 test them")

    accuracy = (
        user.go("Evaluate")
        .tab("Measures")
        .page.get_by_role("row", name="Accuracy")
        .get_by_role("cell")
    )
    assert accuracy.first.inner_text().startswith("92.21%")

    user.go("Patient").type("Patient ID", "9010258", "textbox").sees("9 votes for B and 1 vote")
    assert "In the test rows" in user.tab("Midpoint vote").text
    votes = user.page.locator(".cc-table tbody td:last-child").all_inner_texts()
    assert "".join(votes) == "BBBBBBMBBB"


def test_a_second_file_with_the_same_class_names_keeps_its_own_roles(visit, server, clinic):
    user = visit(server).upload(clinic).sees("of 240 are cancer").upload(clinic[:100])
    user.click("Replace the study")
    assert "of 100 are cancer" in user.tab("Distributions").text
