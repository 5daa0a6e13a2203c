"""One pipeline of a comparison, fitted to diagnose new patients."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from classifier.comparison import pipeline
from classifier.comparison.protocol import Protocol
from classifier.comparison.recipe import Recipe
from classifier.comparison.selection import SELECTORS, select_columns
from classifier.comparison.workers import run_in_order
from classifier.data.arrays import Floats, Integers
from classifier.errors import InputError
from classifier.phrases import quoted


@dataclass(frozen=True, eq=False, repr=False)
class FittedPipeline:
    """`features` are those that the elimination kept."""

    recipe: Recipe
    features: tuple[str, ...]
    _categories: dict[str, pd.Index]
    _prepare: pipeline.Preparation
    _columns: Integers
    _model: Any

    def __repr__(self) -> str:
        return f"<FittedPipeline: {self.recipe.name}>"

    def decision_function(self, features: pd.DataFrame) -> Floats:
        """Bounded log odds. Oversampling inflates them, so they are no risks yet."""
        alike = features.assign(
            **{
                name: features[name].cat.set_categories(each)
                for name, each in self._categories.items()
            }
        )
        selected = self._prepare(pipeline.as_matrix(alike)[0])[:, self._columns]
        # Matrix products differ in their last bits with a row's place in the table.
        scores = pipeline.scores_of(self._model, selected).round(8)
        if hasattr(self._model, "decision_function"):
            return scores.clip(-15, 15)
        return logit(0.01 + 0.98 * scores)


def fit_pipeline(
    recipe: Recipe, features: pd.DataFrame, labels: Integers, seed: int, check: Callable[[], None]
) -> FittedPipeline:
    """Fit in a worker process. Raising in `check` stops it."""
    recipe = recipe.renamed()
    Protocol((recipe.algorithm,), (recipe.resampler,))  # refuses names that it does not know
    if recipe.selector not in SELECTORS:
        raise InputError(f"There is no selector {quoted([recipe.selector])}. Use a comparison's.")
    values, categorical = pipeline.as_matrix(features)
    rows, parts = (
        np.arange(len(labels)),
        (recipe.resampler, (recipe.selector,), (recipe.algorithm,)),
    )
    task = pipeline.Task(values, categorical, labels, rows, rows[:0], *parts, seed)
    try:
        ((prepare, columns, model),) = run_in_order(_fit, [task], check)
    except pipeline.CannotRun as reason:
        raise InputError(f"{recipe.name} cannot be fitted. {reason} Choose another.") from None
    kept = tuple(features.columns[np.unique(prepare.origins[columns])])
    categories = {name: features[name].cat.categories for name in features.columns[categorical]}
    return FittedPipeline(recipe, kept, categories, prepare, columns, model)


def _fit(task: pipeline.Task) -> tuple[pipeline.Preparation, Integers, Any]:
    with pipeline.in_a_worker():
        prepare, values, labels = pipeline.prepare_and_resample(task)
        columns = select_columns(values, labels, task.selectors[0])
        model = pipeline.fit_algorithm(task.algorithms[0], task.seed, values[:, columns], labels)
        return prepare, columns, model
