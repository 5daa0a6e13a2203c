"""Tables on how the models did, and on whether there were enough patients."""

import pandas as pd

from classifier.blocks import Block, Paragraph, SideBySide, Table
from classifier.data.checks import count_terms
from classifier.data.split import patients_by_class
from classifier.evaluation.intervals import count_text
from classifier.evaluation.results import Evaluation
from classifier.evaluation.sample_size import largest_r_squared, minimum_sample_size
from classifier.evaluation.wording import measure_table
from classifier.kinds.training import Trainer
from classifier.phrases import as_class, counted


def counts(evaluation: Evaluation) -> list[Block]:
    """Who was diagnosed as what; with many classes, also the measures over all of them."""
    tables = [_confusion(evaluation, name) for name in evaluation.models]
    blocks: list[Block] = [SideBySide(tables)]
    if len(evaluation.folds) > 1:
        blocks.append(Paragraph("Counts are means over the repeats.", "note"))
    if not evaluation.two_groups:
        overall = ["accuracy", "balanced_accuracy"]
        cells = measure_table(evaluation.estimates, evaluation.titles, overall)
        blocks.append(Table(cells, "Over all classes"))
    return blocks


def measures(evaluation: Evaluation, disease: int, keys: list[str] | None = None) -> Table:
    """Some measures, or all, with one class as the disease."""
    cells = measure_table(evaluation.by_class[disease], evaluation.titles, keys)
    return Table(
        cells, f"For {as_class(evaluation.classes[disease])}\nwith 95% interval and counts"
    )


def _confusion(evaluation: Evaluation, model: str) -> Table:
    counts = evaluation.confusion(model).map(count_text)
    if evaluation.two_groups:
        meanings = [["\nrightly cleared", "\nfalse alarms"], ["\nmissed", "\nfound"]]
        counts += pd.DataFrame(meanings, counts.index, counts.columns)
    return Table(
        counts.rename(columns=as_class).add_prefix("Says "), "Recorded", evaluation.titles[model]
    )


def sample_size(trainer: Trainer, explained: float) -> list[Block]:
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
    cells = pd.DataFrame({"Patients needed": [f"{size:,}" for size in needed]}, aims)
    return [Paragraph(sentence), Table(cells, "Aim")]
