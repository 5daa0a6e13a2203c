VIEW = "evaluation view"


def test_train_and_evaluate_carry_the_horizon(user):
    user.click("Or one with follow-up").space.choose(repeats=1, folds=2)
    assert "always answering “no relapse within 5 years”" in user.go("train").text
    assert "without the event within 5 years" in user.go("evaluate").text
    evaluation = user.space.cross_validation()
    c = evaluation.scores.loc["recommended", "harrells_c"]
    assert f"C {c:.2f}, plausibly" in user.open(VIEW, "Over time").text
    assert list(user.charts) == ["By out-of-fold risk within 5 years"]
    assert "what full follow-up would have shown" in user.open(VIEW, "Measures").text
    assert f"Not listed: {evaluation.n_censored} rows censored" in user.open(VIEW, "Mistakes").text
    assert "within 5 years" in user.open(VIEW, "Thresholds").text
