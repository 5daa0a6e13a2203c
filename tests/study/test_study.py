import json

import numpy as np
import pandas as pd
import pytest

import classifier as c
from classifier.evaluation.wording import verdict
from classifier.kinds.descent import convergence, judge_descent
from classifier.study.classify import describe_results
from classifier.views.patient import cautions


@pytest.fixture(scope="module")
def published(wdbc):
    cohort = c.Cohort.from_table(wdbc, features=wdbc.columns[2:12])
    return c.train(cohort, c.SplitPlan(first_rows=338))


def test_the_published_midpoint_run(published):
    assert published.on_test_rows.scores.loc["midpoint", "accuracy"] == 213 / 231
    assert published.on_test_rows.confusion("midpoint").to_numpy().tolist() == [[160, 15], [3, 53]]
    explanation = published.explain("9010258")
    assert explanation.midpoint_tally == {"B": 9, "M": 1}
    assert explanation.midpoint.loc["mean concavity", ["patient", "vote"]].tolist() == [0.103, "M"]
    assert (explanation.recorded, explanation.part) == ("B", "test")
    assert published.explain(899987).midpoint_tally == {"B": 2, "M": 8}


def test_an_unknown_id_gets_near_matches(published):
    with pytest.raises(c.InputError, match="No patient has the ID “9010285”.*“9010258”"):
        published.explain("9010285")


def test_the_breakdown_agrees_with_classifying(clinic, clinic_study):
    results = clinic_study.classify(clinic)
    for row in range(0, 240, 17):
        explanation = clinic_study.explain(clinic["id"][row].lower())
        for model, said in explanation.verdicts.iterrows():
            assert said["diagnosis"] == results[f"{model}_diagnosis"][row]
            assert said["risk"] == pytest.approx(results[f"{model}_risk"][row], rel=1e-12)
        score = explanation.baseline_score + explanation.contributions.sum()
        assert 1 / (1 + np.exp(-score)) == pytest.approx(results["logistic_votes"][row])


def test_the_paths_end_in_the_trees_tally(wdbc_study):
    explanation = wdbc_study.explain("855167")
    ends = [explanation.path(tree)["rows"].iloc[-1][0] for tree in range(100)]
    assert {name: ends.count(name) for name in "BM"} == explanation.forest_tally
    for _, step in explanation.path(0)[1:].iterrows():
        sign, threshold = step["branch"].replace(",", "").split()
        assert (explanation.values[step["question"]] > float(threshold)) == (sign == ">")


def test_each_row_of_a_repeated_patient_can_be_explained(clinic):
    study = c.train(c.Cohort.from_table(clinic.replace({"P0005": "P0001"})))
    assert [study.explain("P0001", visit).values["age"] for visit in (0, 1)] == clinic["age"][
        [1, 5]
    ].tolist()


def test_nothing_is_learned_from_test_rows(wdbc, wdbc_study):
    spoiled = wdbc.copy()
    spoiled.iloc[wdbc_study.split.test, 2:] *= 1000
    other = c.train(c.Cohort.from_table(spoiled))
    pd.testing.assert_frame_equal(other.classify(wdbc), wdbc_study.classify(wdbc), check_exact=True)
    for name, model in other.fitted.items():
        assert model.calibration == wdbc_study.fitted[name].calibration


@pytest.mark.parametrize(("table", "better"), [("clinic", "minmax"), ("wdbc", "standard")])
def test_the_scaling_with_the_lower_validation_cost_is_taken(request, table, better):
    cohort = c.Cohort.from_table(request.getfixturevalue(table))
    costs = {
        scaling: c.train(cohort, settings=c.Settings(scaling=scaling))
        .models["logistic"]
        .history_["validation_cost"]
        .iloc[-1]
        for scaling in ("auto", "minmax", "standard")
    }
    assert costs["auto"] == costs[better] == min(costs.values()) < max(costs.values())


def test_with_many_classes_the_forest_works_alone(clinic):
    table = clinic.assign(diagnosis=pd.cut(clinic["age"], [0, 55, 65, 200], labels=[*"abc"]))
    study = c.train(c.Cohort.from_table(table))
    assert list(study.models) == ["forest"]
    assert study.on_test_rows.scores.loc["forest", "accuracy"] > 0.9
    assert list(study.explain("P0001").forest_tally) == [*"abc"]
    assert (
        study.classify(table)["forest_diagnosis"] == table["diagnosis"].astype(str)
    ).mean() > 0.95


def test_every_real_file_trains(real_files):
    for entry in json.loads((real_files / "expected.json").read_text()):
        table = c.read_table(real_files / entry["file"])
        positive = entry["positive"] or list(entry["class_counts"])[1:]
        study = c.train(c.Cohort.from_table(table, entry["label_column"], positive))
        assert (
            study.classify(table).filter(like="_diagnosis").notna().sum().tolist()
            == [len(table)] * 5
        )
        assert study.on_test_rows.scores["auc"].max() > 0.6


@pytest.mark.parametrize(
    ("rate", "epochs", "noise", "finding"),
    [
        (0.2, 5000, 0, "settled"),
        (0.001, 300, 0, "unfinished"),
        (0.0001, 100, 0, "unfinished"),
        (10, 300, 0, "diverges"),
        (0.2, 5000, 60, "overfits"),
    ],
)
def test_the_descent_is_judged_in_words(clinic, rate, epochs, noise, finding):
    random = np.random.default_rng(0)
    X = np.column_stack([clinic["age"]] * 4 + [random.normal(size=(240, noise))])
    y = clinic["diagnosis"]
    model = c.GradientLogistic(rate, epochs, "standard").fit(X[:150], y[:150], X[150:], y[150:])
    assert judge_descent(model).name == finding


def test_the_convergence_table_has_every_1200th_epoch(wdbc_study):
    table = convergence(wdbc_study.models["logistic"].history_).cells
    assert table.index.tolist() == ["0", "1,200", "2,400", "3,600", "4,800", "5,000"]


def test_the_strongest_penalty_is_not_called_overfitting(wdbc, clinic):
    for table in (wdbc, clinic):
        model = c.train(c.Cohort.from_table(table), settings=c.Settings(l2=1, trees=1)).models[
            "logistic"
        ]
        assert "Try less" in judge_descent(model).sentence


def test_a_diverged_descent_is_flagged_wherever_it_is_used(clinic):
    table = clinic.assign(**{f"age {more}": clinic["age"] + more for more in range(15)})
    cohort, settings = c.Cohort.from_table(table), c.Settings(10, 300, "standard", trees=5)
    study = c.train(cohort, settings=settings)
    for sentences in (
        verdict(study.on_test_rows),
        verdict(c.cross_validate(cohort, 1, 3, settings)),
        cautions(study.explain("P0001")),
        describe_results(study.classify(table), study),
    ):
        assert "descent diverged" in " ".join(sentences)


def test_the_rule_in_force_is_given_in_votes(wdbc, wdbc_study):
    assert wdbc_study.explain(883852).rules["midpoint"].startswith("15 of 30 votes suffice for M")
    careful = wdbc_study.with_thresholds({"midpoint": c.Threshold(sensitivity=0.95)})
    results = careful.classify(wdbc)
    fewest = round(30 * results["midpoint_votes"][results["midpoint_diagnosis"] == "M"].min())
    assert fewest < 15
    rule = careful.explain(883852).rules["midpoint"]
    assert rule.startswith(f"{fewest} of 30 votes suffice for M, because")
    assert "miss at most 5 in 100" in rule


def test_a_row_number_is_never_called_an_id(clinic, clinic_study):
    study = c.train(c.Cohort.from_table(clinic.drop(columns="id")), settings=c.Settings(epochs=9))
    assert (study.explain(4).who, clinic_study.explain("p0003").who) == (
        "Row 4 of the table",
        "Patient P0003",
    )


def test_reprs_are_one_line_without_patients(clinic, clinic_study):
    shown = [
        clinic_study,
        clinic_study.on_test_rows,
        clinic_study.explain("P0001"),
        clinic_study.match(clinic),
    ]
    for text in map(repr, [*shown, clinic_study.design, *clinic_study.fitted.values()]):
        assert len(text) < 120
        assert "P00" not in text
        assert "\n" not in text


@pytest.mark.parametrize(
    "misuse",
    [
        lambda study, table: c.train(table),
        lambda study, table: c.train(study.cohort, c.Settings()),
        lambda study, table: c.cross_validate(table),
        lambda study, table: c.cross_validate(study.cohort, 1.5),
        lambda study, table: c.cross_validate(
            study.cohort, thresholds={"Forest": c.Threshold(0.2)}
        ),
        lambda study, table: c.compare(table),
        lambda study, table: c.refit(study),
        lambda study, table: c.Settings(epochs="many"),
        lambda study, table: c.Settings(learning_rate=1e308),
        lambda study, table: c.Threshold(risk=float("nan")),
        lambda study, table: study.with_thresholds({"forest": 0.3}),
        lambda study, table: study.classify("patients.csv"),
        lambda study, table: study.classify(table.assign(age=1e308)),
        lambda study, table: study.explain("P0001").path(99),
        lambda study, table: study.explain_values([60]),
        lambda study, table: study.save("no-such-folder/study.ccstudy"),
        lambda study, table: study.to_bytes(table),
    ],
)
def test_misuse_is_an_input_error(clinic, clinic_study, misuse):
    with pytest.raises(c.InputError):
        misuse(clinic_study, clinic)


@pytest.mark.parametrize("scale", [1e-200, 1e100])
def test_any_unit_trains(clinic, clinic_study, scale):
    study = c.train(c.Cohort.from_table(clinic.assign(marker=clinic["marker"] * scale)))
    usual = clinic_study.on_test_rows.scores["auc"]
    np.testing.assert_allclose(study.on_test_rows.scores["auc"], usual, atol=0.1)
