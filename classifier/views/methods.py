"""A study's methods, in prose fit for a paper."""

from classifier.data.cohort import Cohort
from classifier.data.split import INNER_FOLDS, Split
from classifier.phrases import quoted
from classifier.study.study import Study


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
    settings = study.design.settings
    return [model.kind.methods(model.estimator, settings) for model in study.fitted.values()]


def output(study: Study) -> list[str]:
    calibration = (
        "Each model's score was turned into a risk by Platt scaling, fitted to out-of-sample "
        "predictions for training rows: out-of-bag where there were any, and otherwise from "
        f"{INNER_FOLDS} inner folds."
    )
    if not study.design.classes.two_groups:
        return [calibration, "The diagnosis was the class with the most votes."]
    disease = quoted([study.design.classes.names[1]])
    return [
        calibration,
        *(
            f"{study.titles[name]} diagnosed {disease} by {study.describe_threshold(name)}."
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
