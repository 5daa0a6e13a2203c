"""A study's methods, in prose fit for a paper."""

from typing import Any

from classifier.data.cohort import Cohort
from classifier.data.split import Split
from classifier.evaluation.results import TITLES
from classifier.phrases import counted, listed, quoted
from classifier.study.risk import INNER_FOLDS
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
