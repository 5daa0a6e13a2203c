"""A study's data and methods, in prose fit for a paper."""

from typing import Any

from classifier.data.cohort import Cohort
from classifier.data.split import Split
from classifier.data.summary import missing_shares
from classifier.evaluation.results import TITLES
from classifier.phrases import counted, listed, number_text, quoted
from classifier.study.risk import INNER_FOLDS
from classifier.study.study import Study


def participants(cohort: Cohort, notes: list[str]) -> list[str]:
    rows, columns = cohort.table.shape
    return [
        f"The table had {counted(rows, 'row')} and {counted(columns, 'column')}. "
        f"{cohort.describe()}",
        *notes,
    ]


def predictors(cohort: Cohort) -> list[str]:
    roles = cohort.roles
    sentences = [
        f"The models used {counted(len(roles.features), 'predictor')}: "
        f"{quoted(roles.features, 60)}."
    ]
    if cohort.selected_from:
        sentences.append(
            f"They were selected from {len(cohort.selected_from.features):,} candidates by "
            "recursive feature elimination, without the test rows."
        )
    if roles.categorical:
        sentences.append(f"Treated as categories: {quoted(roles.categorical, 60)}.")
    for reason in dict.fromkeys(cohort.left_out.values()):
        names = [name for name, why in cohort.left_out.items() if why == reason]
        sentences.append(f"Excluded ({reason}): {quoted(names, 30)}.")
    return sentences


def preparation(cohort: Cohort) -> list[str]:
    roles, gaps = cohort.roles, missing_shares(cohort)
    sentences = []
    for rule, outcome in (("number", "the number that they contain"), ("missing", "missing")):
        if names := [name for name, chosen in roles.odd_cells.items() if chosen == rule]:
            sentences.append(
                f"Cells with text among the numbers of {quoted(names, 30)} counted as {outcome}."
            )
    if roles.zero_is_missing:
        sentences.append(f"Zeros in {quoted(roles.zero_is_missing, 30)} counted as missing.")
    for name, (low, high) in roles.valid_ranges.items():
        sentences.append(
            f"Values of {quoted([name])} outside {number_text(low)} to {number_text(high)} "
            "counted as missing."
        )
    if gaps.empty:
        return [*sentences, "No predictor had a missing value."]
    return [
        *sentences,
        f"Values were missing in {counted(len(gaps), 'predictor')}, most often in "
        f"{quoted(gaps.index[:1])} ({gaps.iloc[0]:.1%}). No row was excluded for that. A missing "
        "value abstained from the midpoint vote. Otherwise a missing number was replaced by the "
        "training median; a missing category counted as the training mix in logistic regression, "
        "and as a category of its own in the forest.",
    ]


def splitting(study: Study, cohort: Cohort, split: Split) -> str:
    plan = study.design.plan
    way = (
        "at random, stratified by diagnosis"
        if plan.first_rows is None
        else f"in order, after row {plan.first_rows:,}"
    )
    grouping = f", and those sharing {quoted([cohort.roles.group])}," * bool(cohort.roles.group)
    return (
        f"Patients were divided {way} (seed {plan.seed}). {split.describe()} The rows of one "
        f"patient{grouping} stayed on one side of every split. Classes were not rebalanced."
    )


def modelling(study: Study) -> list[str]:
    models: dict[str, Any] = study.models
    settings, forest, sentences = study.design.settings, models["forest"], []
    if "logistic" in models:
        scaling = "standardised" if models["logistic"].scaling == "standard" else "min-max scaled"
        chosen = ", a choice made by validation cost" * (settings.scaling == "auto")
        penalty = f"an L2 penalty of {settings.l2:g}" if settings.l2 else "no penalty"
        sentences += [
            "In the midpoint vote, each predictor voted by a cutoff halfway between the two class "
            "means, or for the class in which the patient's category was relatively more common. "
            "Ties went to the disease.",
            "Logistic regression was fitted by full-batch gradient descent on the mean "
            f"cross-entropy, for {settings.epochs:,} epochs at a learning rate of "
            f"{settings.learning_rate:g}, with {penalty}. Predictors were {scaling} on the "
            f"training rows{chosen}.",
        ]
    search = (
        f", chosen from {listed([str(m) for m in forest.oob_error_by_m_.index])} by out-of-bag "
        "error"
    )
    sentences.append(
        f"The random forest had {counted(settings.trees, 'unpruned ID3 tree')}, each grown on a "
        "bootstrap sample of patients by information gain, with "
        f"{counted(forest.max_features_, 'predictor')} drawn at each "
        f"node{search * (settings.max_features == 'oob')}."
    )
    return sentences


def output(study: Study) -> list[str]:
    calibration = (
        "Each model's score was turned into a risk by Platt scaling, fitted to out-of-sample "
        "predictions for training rows: out-of-bag for the forest, and otherwise from "
        f"{INNER_FOLDS} inner folds."
    )
    if not study.design.classes.two_groups:
        return [calibration, "The diagnosis was the class with the most votes."]
    disease = quoted([study.design.classes.names[1]])
    return [
        calibration,
        *(
            f"{TITLES[name]} diagnosed {disease} by {study.describe_threshold(name)}."
            for name in study.models
        ),
    ]


STATISTICS = (
    "Intervals are 95% and count patients, not rows, folds or repeats: Wilson's for proportions, "
    "F1 and average precision, Simel's for likelihood ratios, Newcombe's score interval for the "
    "AUC, a logit interval for the Brier score, and Wald's for calibration. Models were compared "
    "on the same patients by McNemar's exact test with Holm's correction. In cross-validation, "
    "imputation, scaling and its choice, the predictors drawn at each node, calibration and "
    "thresholds were all refitted within each fold."
)

LEFT_TO_THE_AUTHOR = [
    "Title, abstract, background, objectives, and the intended use and users.",
    "The source, setting and dates of the data; eligibility; treatments received.",
    "How and when the outcome and each predictor were measured, by whom, and whether blinded.",
    "Every setting, seed or set of predictors that was tried after seeing test results.",
    "How fairness between groups of patients was considered.",
    "Ethical approval and consent; patient and public involvement.",
    "Funding, conflicts of interest, protocol, registration, and sharing of data.",
    "Interpretation, limitations, usability in care, and next steps.",
]
