"""One pipeline of a comparison, refitted to diagnose new patients."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from classifier.comparison import pipeline
from classifier.comparison.protocol import INNER_FOLDS
from classifier.comparison.results import Comparison
from classifier.comparison.selection import select_columns
from classifier.comparison.workers import run_in_order
from classifier.compute import Progress, unwatched
from classifier.data.cohort import with_text_names
from classifier.data.split import Split, SplitPlan, make_folds
from classifier.errors import InputError
from classifier.evaluation.recalibration import fit_platt
from classifier.models.base import Floats, Integers
from classifier.study.classify import row_notes
from classifier.study.design import Design
from classifier.study.fitting import Settings


@dataclass(frozen=True, eq=False)
class _Fitted:
    prepare: pipeline.Preparation
    columns: Integers
    model: Any

    def predict(self, values: Floats) -> tuple[Integers, Floats]:
        """The diagnoses, and the scores as bounded log odds."""
        selected = self.prepare(values)[:, self.columns]
        scores = pipeline.scores_of(self.model, selected)
        is_share = not hasattr(self.model, "decision_function")
        return self.model.predict(selected), logit(
            0.01 + 0.98 * scores
        ) if is_share else scores.clip(-15, 15)


@dataclass(frozen=True, eq=False)
class Winner:
    """Its risks are calibrated on held-out folds, since oversampling inflates a model's own."""

    name: str
    features: tuple[str, ...]
    _design: Design
    _categories: dict[str, pd.Index]
    _fitted: _Fitted
    _line: tuple[float, float]

    def classify(
        self, table: pd.DataFrame, columns: Mapping[str, str | None] | None = None
    ) -> pd.DataFrame:
        """`winner_diagnosis` and `winner_risk` for each row. Only `features` need be there."""
        design = self._design
        match = design.match(with_text_names(table), columns)
        matched = match._replace(
            missing=[name for name in match.missing if name in self.features]
        ).require_all()
        features = design.prepare(matched.reindex(columns=list(design.roles.features))).features
        usable = row_notes(
            features[list(self.features)], {}, design.profile.of_only(self.features)
        )[1]
        for name, categories in self._categories.items():
            features[name] = features[name].cat.set_categories(categories)
        called, scores = self._fitted.predict(pipeline.as_matrix(features)[0])
        diagnoses = pd.array(design.classes.names, dtype="str").take(
            np.where(usable, called, -1), allow_fill=True
        )
        risks = np.where(usable, expit(self._line[0] + self._line[1] * scores), np.nan)
        return pd.DataFrame({"winner_diagnosis": diagnoses, "winner_risk": risks}, table.index)


def refit(
    comparison: Comparison, name: str | None = None, progress: Progress = unwatched
) -> Winner:
    """Refit a pipeline, by default the best by MLcps, on all the rows that were compared."""
    name = name or str(comparison.scores.index[0])
    if name not in comparison.choices.index:
        raise InputError(f"There is no pipeline “{name}”. Choose one from the scores.")
    cohort, rows, seed = comparison.cohort, comparison.rows, comparison.protocol.seed
    algorithm, resampler, selector = (comparison.choices[part][name] for part in comparison.choices)
    values, categorical = pipeline.as_matrix(cohort.features)
    folds = make_folds(cohort, rows, INNER_FOLDS, seed)
    tasks = [
        pipeline.Task(
            values, categorical, cohort.labels, *fold, resampler, (selector,), (algorithm,), seed
        )
        for fold in [(rows, rows[:0]), *folds]
    ]
    try:
        whole, *parts = run_in_order(_fit, tasks, lambda: progress(0.5))
    except pipeline.CannotRun as reason:
        raise InputError(f"{name} cannot be refitted. {reason} Choose another pipeline.") from None
    scores = [
        part.predict(values[held_out])[1] for part, (_, held_out) in zip(parts, folds, strict=True)
    ]
    truth = np.concatenate([cohort.labels[held_out] for _, held_out in folds])
    design = Design.of(cohort, Split(rows, rows[:0], rows[:0], rows), SplitPlan(), Settings())
    features = tuple(
        cohort.roles.features[column] for column in np.unique(whole.prepare.origins[whole.columns])
    )
    categories = {each: cohort.features[each].cat.categories for each in cohort.roles.categorical}
    return Winner(
        name, features, design, categories, whole, fit_platt(np.concatenate(scores), truth == 1)
    )


def _fit(task: pipeline.Task) -> _Fitted:
    with pipeline.in_a_worker():
        prepare, values, labels = pipeline.prepare_and_resample(task)
        columns = select_columns(values, labels, task.selectors[0])
        return _Fitted(
            prepare,
            columns,
            pipeline.fit_algorithm(task.algorithms[0], task.seed, values[:, columns], labels),
        )
