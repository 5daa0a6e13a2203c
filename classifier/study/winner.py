"""A comparison's winner on its own, outside any study."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from classifier.comparison.results import Comparison
from classifier.compute import Progress, unwatched
from classifier.data.split import Split, SplitPlan
from classifier.errors import InputError, require_type
from classifier.kinds import pipeline
from classifier.kinds.training import Settings, Trainer
from classifier.study.model import FittedModel
from classifier.study.study import Columns, Study
from classifier.study.study_file import Record


@dataclass(frozen=True, eq=False)
class Winner:
    """A study of one pipeline. `features` are those that it kept."""

    name: str
    features: tuple[str, ...]
    threshold: str
    study: Study

    def classify(
        self, table: pd.DataFrame, columns: Columns = None, **answers: Any
    ) -> pd.DataFrame:
        """Its diagnosis and risk for each row. Only `features` need be in the table."""
        found = self.study.match(table, columns, **answers).sources
        absent = [n for n in self.study.design.roles.features if n not in (*found, *self.features)]
        results = self.study.classify(
            table, {**dict.fromkeys(absent), **(columns or {})}, **answers
        )
        return results.filter(like=f"{pipeline.KIND.name}_")


def refit(
    comparison: Comparison, name: str | None = None, progress: Progress = unwatched
) -> Winner:
    """A pipeline, refitted on all the rows that were compared, with calibrated risks.

    To have it evaluated and saved with the other models, train with `Settings(winner=...)`.

    Parameters
    ----------
    name : a pipeline of `comparison.scores`, by default the best by MLcps

    Example
    -------
    `refit(comparison).classify(new_patients)`
    """
    require_type("comparison", comparison, Comparison, "compare(cohort)")
    if comparison.patients is None:
        raise InputError("This comparison came from a file, without its patients. Compare again.")
    (cohort, rows), recipe = comparison.patients, comparison.recipe(name)
    trainer = Trainer(cohort, Split(rows, rows[:0], rows[:0], rows), comparison.protocol.seed)
    settings = Settings(winner=recipe)
    model = FittedModel.fit(pipeline.KIND, trainer, settings, progress)
    study = Study.of(
        trainer, SplitPlan(seed=trainer.seed), settings, {model.kind.name: model}, Record()
    )
    return Winner(recipe.name, model.estimator.features, model.describe_threshold(), study)
