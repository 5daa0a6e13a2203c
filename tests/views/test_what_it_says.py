"""The report's tables and sentences, against figures that are worked out here."""

import math
import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

import classifier as c
from classifier.views import performance
from classifier.views.document import manuscript

MODELS = {"midpoint": "Midpoint vote", "logistic": "Logistic regression", "forest": "Random forest"}
FEATURES = ["mean radius", "mean texture", "mean smoothness"]
SETTINGS = {"learning_rate": 0.3, "epochs": 400, "l2": 0.01, "trees": 25, "max_features": 2}


class Report:
    def __init__(self, study, *evaluations):
        self.html = manuscript(study, *evaluations).to_html()
        self.page = BeautifulSoup(re.sub(r"(?s)<script.*?</script>", "", self.html), "html.parser")
        self.text = self.page.get_text(" ")

    def tables(self, corner, caption=""):
        """The tables with that first heading. Small print follows a bar, except in headings."""
        found = []
        for table in self.page("table"):
            head, *rows = (
                [cell.get_text("|") for cell in row(["th", "td"])] for row in table("tr")
            )
            if head[0] == corner and caption in table.caption.text:
                names = [
                    [text.split("|")[0] for text in each]
                    for each in ([row[0] for row in rows], head[1:])
                ]
                found.append(pd.DataFrame([row[1:] for row in rows], *names))
        return found


def train(table, **settings):
    cohort = c.Cohort.from_table(table, features=FEATURES)
    return c.train(cohort, c.SplitPlan(first_rows=400, seed=4), c.Settings(**SETTINGS | settings))


@pytest.fixture(scope="module")
def study(wdbc):
    return train(wdbc, scaling="standard").with_thresholds({"forest": c.Threshold(sensitivity=0.9)})


@pytest.fixture(scope="module")
def report(study):
    return Report(study)


@pytest.fixture(scope="module")
def results(study, wdbc):
    """The test patients, classified as if they were new."""
    rows = wdbc[400:]
    return study.classify(rows.drop(columns="diagnosis")).assign(
        ill=(rows["diagnosis"] == "M").to_numpy()
    )


def counts(results, model):
    """Rightly cleared, false alarms, missed and found."""
    flagged = results[f"{model}_diagnosis"] == "M"
    return metrics.confusion_matrix(results["ill"], flagged).ravel().tolist()


@pytest.mark.parametrize("model", MODELS)
def test_the_confusion_table_says_who_was_missed_and_found(study, results, model):
    cleared, alarms, missed, found = counts(results, model)
    tables = performance.counts(study.on_test_rows)[0].blocks
    (table,) = (each.cells for each in tables if each.caption == MODELS[model])
    assert table.T.to_dict() == {
        "B": {"Says B": f"{cleared}\nrightly cleared", "Says M": f"{alarms}\nfalse alarms"},
        "M": {"Says B": f"{missed}\nmissed", "Says M": f"{found}\nfound"},
    }


@pytest.mark.parametrize("model", MODELS)
def test_each_measure_has_its_value_interval_and_counts(report, results, model):
    cleared, alarms, missed, found = counts(results, model)
    (table,) = report.tables("For M|with 95% interval and counts")
    shown = table[MODELS[model]]
    for title, (some, others) in {
        "Accuracy": (cleared + found, alarms + missed),
        "Sensitivity (recall)": (found, missed),
        "Specificity": (cleared, alarms),
        "PPV (precision)": (found, alarms),
        "NPV": (cleared, missed),
    }.items():
        whole = some + others
        low, high = proportion_confint(some, whole, method="wilson")
        assert shown[title] == f"{some / whole:.2%}|{low:.1%} to {high:.1%} · {some} of {whole}"
    ill, risks = results["ill"], results[f"{model}_risk"]
    sensitivity, specificity = found / (found + missed), cleared / (cleared + alarms)
    for title, value in {
        "F-measure (F1)": f"{2 * found / (2 * found + missed + alarms):.2%}",
        "Balanced accuracy": f"{(sensitivity + specificity) / 2:.2%}",
        "Positive likelihood ratio": f"{sensitivity / (1 - specificity):.3f}",
        "Negative likelihood ratio": f"{(1 - sensitivity) / specificity:.3f}",
        "AUC": f"{metrics.roc_auc_score(ill, risks):.3f}",
        "Average precision": f"{metrics.average_precision_score(ill, risks):.3f}",
        "Brier score": f"{metrics.brier_score_loss(ill, risks):.3f}",
    }.items():
        assert shown[title].split("|")[0] == value, title


def test_each_measure_is_explained_as_itself(report):
    for explained in (
        "Sensitivity (recall) Of those with the disease, the share found.",
        "Specificity Of those without it, the share cleared.",
        "PPV (precision) Of those flagged, the share who have the disease.",
        "NPV Of those cleared, the share who are free of it.",
        "Below, risks are too extreme.",
        "Above, risks are too low.",
    ):
        assert explained in report.text


def test_table_one_gives_each_class_its_own_quartiles(report, wdbc):
    (table,) = report.tables("Predictor")
    for name, values in wdbc.groupby("diagnosis")["mean texture"]:
        shown = re.findall(r"[\d.]+", table.loc["mean texture", f"“{name}”"])
        assert list(map(float, shown)) == pytest.approx(values.quantile([0.5, 0.25, 0.75]), 1e-3)


def test_cutoffs_lie_halfway_between_the_training_means(report, wdbc):
    (table,) = report.tables("Feature", "Midpoint vote")
    for name, (benign, malignant) in wdbc[:400].groupby("diagnosis")[FEATURES].mean().items():
        side, cutoff = table.loc[name, "Cutoff: votes M at"].split()
        shown = [*table.loc[name, ["Mean of B", "Mean of M"]], cutoff]
        assert side == "≥"
        assert list(map(float, shown)) == pytest.approx(
            [benign, malignant, (benign + malignant) / 2], 1e-5
        )


def test_the_printed_equation_gives_the_models_risks(report, results, wdbc):
    (table,) = report.tables("Term")
    weights = table["Weight"].astype(float)
    scores = weights["(intercept)"] + wdbc[400:][FEATURES] @ weights[FEATURES]
    sentence = r"the risk of “M” is 1 / \(1 \+ exp\(−z\)\), where z = (.*?\))\."
    formula = re.search(sentence, report.text)[1].replace("×", "*").replace("−", "-")
    z = np.array([eval(formula, {"tanh": math.tanh, "score": score}) for score in scores])
    assert 1 / (1 + np.exp(-z)) == pytest.approx(results["logistic_risk"].to_numpy(), abs=1e-5)


@pytest.mark.parametrize("model", MODELS)
def test_the_stated_threshold_parts_the_diagnoses(report, results, model):
    stated = re.search(rf"{MODELS[model]} diagnosed “M” by [^%]*?([\d.]+)% or more", report.text)
    risks = results.groupby(f"{model}_diagnosis")[f"{model}_risk"]
    assert risks.max()["B"] - 0.0005 <= float(stated[1]) / 100 <= risks.min()["M"] + 0.0005


def test_methods_state_the_choices_that_were_made(report):
    for words in (
        "3 predictors: “mean radius”, “mean texture” and “mean smoothness”",
        "in order, after row 400 (seed 4)",
        "400 rows trained the model and 169 tested it",
        "for 400 epochs at a learning rate of 0.3, with an L2 penalty of 0.01",
        "25 unpruned ID3 trees",
        "with 2 predictors drawn at each node.",
        "to miss at most 10 in 100",
        "On the held-out test rows (169 patients)",
        "not a medical device",
    ):
        assert words in report.text


@pytest.mark.parametrize("scaling", ["standard", "minmax", "auto"])
def test_methods_name_the_scaling_that_was_used(wdbc, scaling):
    study = train(wdbc, scaling=scaling, l2=0.0)
    # No radius range is under 15, and no standard deviation over 5.
    used = "standardised" if study.models["logistic"].scales_[0] < 5 else "min-max scaled"
    assert used == {"standard": "standardised", "minmax": "min-max scaled"}.get(scaling, used)
    why = ", a choice made by validation cost" if scaling == "auto" else ""
    said = f"with no penalty. Predictors were {used} on the training rows{why}."
    assert said in Report(study).text


def test_the_sample_size_follows_rileys_formulas(report, wdbc):
    share = (wdbc["diagnosis"][:400] == "M").mean()
    largest = 1 - (share**share * (1 - share) ** (1 - share)) ** 2
    explained = 0.15 * largest
    needed = [
        math.ceil(3 / ((shrinkage - 1) * math.log(1 - explained / shrinkage)))
        for shrinkage in (0.9, explained / (explained + 0.05 * largest))
    ] + [math.ceil((1.96 / 0.05) ** 2 * share * (1 - share))]
    (table,) = report.tables("Aim")
    assert table["Patients needed"].astype(int).tolist() == needed
    assert (
        f"3 weights at a prevalence of {share:.0%} then needs at least {max(needed)} patients; "
        "400 train these models"
    ) in report.text
    assert "There are enough patients" in report.text


def test_the_report_draws_the_charts_of_training_and_of_testing(report):
    for title in (
        "Cost by epoch",
        "Accuracy by epoch",
        "Feature importance",
        "Error by number of trees",
        "ROC curve",
        "Precision and recall",
        "Calibration curve",
        "Decision curve",
    ):
        assert re.search(rf'"text":"[A-D]\. {title}"', report.html), title


def test_an_external_validation_is_counted_apart_from_the_test_rows(wdbc):
    study = train(wdbc[:500])
    report, others = Report(study, study.validate(wdbc[500:])), wdbc[500:]
    flagged = (
        study.classify(others.drop(columns="diagnosis"))["recommended_diagnosis"].to_numpy() == "M"
    )
    ill = others["diagnosis"].to_numpy() == "M"
    (table,) = report.tables("Measure")
    assert table.columns.tolist() == ["External validation", "Held-out test rows"]
    external, tested = table.loc["Sensitivity (recall)"]
    assert external.endswith(f"|{(flagged & ill).sum()} of {ill.sum()}")
    assert tested.endswith(f" of {(wdbc['diagnosis'][400:500] == 'M').sum()}")
