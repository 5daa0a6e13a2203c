from classifier.data.generated import relapse_table

TIME = "follow-up years"


def test_the_horizon_is_asked_for_and_can_be_changed_or_declined(user):
    user.upload(relapse_table(300).rename(columns={TIME: "fu_time"}))
    assert "Risk within how long?" in user.text
    assert user.widget("Use this time").disabled
    user.set("Unit of", "years").click("Use this time")
    assert "The outcome is relapse within 5 years" in user.text
    assert "relapse within 3 years" in user.set("Risk within", 3.0).text
    assert "Too few were followed for 20 years" in user.set("Risk within", 20.0).text
    assert "taken as the disease" in user.click("Everyone was followed").text
    user.open("Follow-up time").set("Follow-up time, or", "fu_time")
    assert "Risk within how long?" in user.text


def test_a_third_outcome_and_a_missing_time_are_settled_on_the_page(user):
    table = relapse_table(300)
    table.loc[:9, "relapse"], table.loc[20, TIME] = "other death", None
    user.upload(table).set("Disease classes", ["yes"])
    assert "missing in patient row 21" in user.text
    user.click("Leave out the rows").click("Follow-up ends there").click("Use this time")
    assert "Of 299" in user.text
    assert "Follow-up ends at “other death”" in user.text


def test_the_generated_example_never_shows_the_censored_as_well(user):
    assert "none is real" in user.click("Or one with follow-up").text
    sizes = user.space.cohort().class_sizes()
    assert sizes.index[2] == "censored before 5 years"
    summary = user.open("data view", "Summary by class").text
    assert all(f"{size:,} rows" in summary for size in sizes)
    assert "censored" in user.open("data view", "Classes and gaps").charts["Rows with each outcome"]
    user.open("data view", "Kaplan-Meier curve").set("Compare by", "grade")
    assert "Time without relapse, by grade" in user.charts
    assert "log-rank test, p < 0.001" in user.text
