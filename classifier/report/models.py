"""Tables of what the models learned, for the pages and for the report."""

import pandas as pd

from classifier.data.checks import count_terms
from classifier.data.split import patients_by_class
from classifier.evaluation.intervals import count_text
from classifier.evaluation.results import TITLES, Evaluation
from classifier.evaluation.sample_size import largest_r_squared, minimum_sample_size
from classifier.models import GradientLogistic, MidpointClassifier
from classifier.phrases import as_class, counted, number_text
from classifier.report import markup
from classifier.study.fitting import Trainer
from classifier.study.tuning import convergence_table

_COLUMN_TITLES = {"train": "Training", "validation": "Validation", "test": "Test"}


def cutoffs(model: MidpointClassifier, classes: tuple[str, ...], most: int) -> str:
    names = model.feature_names()
    cells = {
        **{
            f"Mean of {name}": [number_text(mean, 6) for mean in means[:most]]
            for name, means in zip(classes, model.means_, strict=True)
        },
        f"Cutoff: votes {as_class(classes[1])} at": model.rules()[:most],
    }
    return markup.table(pd.DataFrame(cells, names[:most]), "Feature", _first_of(most, len(names)))


def equation(model: GradientLogistic, most: int) -> str:
    """The logistic score in the table's own units, and what stands in for a missing value."""
    intercept, weights = model.equation()
    cells = {
        "Weight": [f"{weight:.9g}" for weight in [intercept, *weights[:most]]],
        "Value if missing": ["", *(f"{fill:.9g}" for fill in model.fills_[:most])],
    }
    return markup.table(
        pd.DataFrame(cells, ["(intercept)", *weights.index[:most]]),
        "Term",
        _first_of(most, len(weights)),
    )


def convergence(history: pd.DataFrame) -> str:
    rows = convergence_table(history)
    return markup.table(curve_text(rows).set_axis([f"{epoch:,}" for epoch in rows.index]), "Epoch")


def curve_text(table: pd.DataFrame) -> pd.DataFrame:
    """Columns such as `train_cost` and `test_accuracy`, as titled text."""
    cells = {}
    for name in table.columns:
        part, measure = name.split("_")
        cells[f"{_COLUMN_TITLES[part]} {measure}"] = table[name].map(
            ("{:.6f}" if measure == "cost" else "{:.2%}").format
        )
    return pd.DataFrame(cells)


def confusion(evaluation: Evaluation, model: str) -> str:
    counts = evaluation.confusion(model).map(count_text)
    if evaluation.two_groups:
        meanings = [["\nrightly cleared", "\nfalse alarms"], ["\nmissed", "\nfound"]]
        counts += pd.DataFrame(meanings, counts.index, counts.columns)
    return markup.table(
        counts.rename(columns=as_class).add_prefix("Says "), "Recorded", TITLES[model]
    )


def sample_size(trainer: Trainer, explained: float) -> tuple[str, str]:
    """A sentence and a table on Riley's minimum, if a model explains that share of the outcome."""
    sizes, terms = (
        patients_by_class(trainer.cohort, trainer.split.learning),
        count_terms(trainer.cohort),
    )
    prevalence = float(sizes[1] / sizes.sum())
    r_squared = explained * largest_r_squared(prevalence)
    needed = minimum_sample_size(terms, prevalence, r_squared)
    sentence = (
        f"By Riley's criteria, a regression with {counted(terms, 'weight')} at a prevalence of "
        f"{prevalence:.0%} needs at least {max(needed):,} patients; {sizes.sum():,} train these "
        f"models, which is {'enough' if sizes.sum() >= max(needed) else 'too few'}. This assumes "
        f"that it explains {explained:.0%} of the outcome's variation (Cox-Snell R² "
        f"{r_squared:.3f}). A forest usually needs more."
    )
    aims = [
        "Weights exaggerated by at most 10%",
        "Apparent fit too high by at most 0.05",
        "Prevalence known to within 5 points",
    ]
    return sentence, markup.table(
        pd.DataFrame({"Patients needed": [f"{size:,}" for size in needed]}, aims), "Aim"
    )


def _first_of(most: int, total: int) -> str:
    return f"The first {most:,} of {total:,}" * (total > most)
