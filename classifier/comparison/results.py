"""The outcome of a comparison."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from classifier.comparison.metrics import METRICS
from classifier.comparison.protocol import DUMMY, Protocol
from classifier.comparison.recipe import Recipe
from classifier.comparison.score import Weights, largest_mlcps, mlcps
from classifier.data.arrays import Integers
from classifier.data.cohort import Cohort
from classifier.errors import InputError

SIGNATURE_PIPELINES = 10
_AXES = list(METRICS)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """How some pipelines did under the same nested cross-validation.

    folds : a row for each pipeline, outer fold and selector
    on_all_rows : by resampler and selector, the features that are selected on all compared rows
    failures : by pipeline, why it could not run
    patients : the cohort and the rows that were compared, unless this came from a study file

    Example
    -------
    `compare(cohort).leaderboard()` ranks the pipelines, and `.recipe()` names the best.
    """

    features: tuple[str, ...]
    n_rows: int
    protocol: Protocol
    folds: pd.DataFrame
    on_all_rows: dict[str, dict[str, Integers]]
    failures: dict[str, str]
    patients: tuple[Cohort, Integers] | None = None

    def __repr__(self) -> str:
        return f"<Comparison: {len(self.scores)} pipelines on {self.n_rows:,} rows>"

    def recipe(self, name: str | None = None) -> Recipe:
        """The parts of a pipeline, by default the best by MLcps, for `Settings(winner=...)`."""
        name = name or str(self.scores.index[0])
        if name not in self.choices.index:
            raise InputError(f"There is no pipeline “{name}”. Choose one from the scores.")
        return Recipe(*(self.choices[part][name] for part in Recipe._fields))

    @property
    def n_repeats(self) -> int:
        return int(self.folds["repeat"].max()) + 1

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The seven nested metrics and MLcps of each pipeline, best first."""
        means = self._nested.groupby("pipeline", sort=False)[_AXES].mean()
        return means.assign(mlcps=mlcps(means)).sort_values("mlcps", ascending=False, kind="stable")

    @cached_property
    def plain_scores(self) -> pd.DataFrame:
        """The same where the selector is chosen on the very folds that it is scored on."""
        means = self.folds.groupby(["pipeline", "repeat", "selector"], sort=False)[_AXES].mean()
        best = (
            means["average_precision"]
            .round(12)
            .groupby(["pipeline", "repeat"], sort=False)
            .idxmax()
        )
        plain = means.loc[best].groupby("pipeline").mean().reindex(self.scores.index)
        return plain.assign(mlcps=mlcps(plain))

    @cached_property
    def choices(self) -> pd.DataFrame:
        """Each pipeline's algorithm and resampler, and the selector that it is refitted with."""
        means = self.folds.groupby(["pipeline", "algorithm", "resampler", "selector"], sort=False)[
            "average_precision"
        ].mean()
        best = means.round(12).groupby("pipeline", sort=False).idxmax()
        return pd.DataFrame(best.tolist(), columns=means.index.names).set_index("pipeline")

    def leaderboard(self, weights: Weights = None, by: str = "mlcps") -> pd.DataFrame:
        """Ranked by MLcps or by one metric. `tied` marks those not clearly behind the first."""
        board = self.scores[_AXES].assign(mlcps=mlcps(self.scores[_AXES], weights))
        board["share_of_maximum"] = board["mlcps"] / (largest_mlcps(board[_AXES], weights) or 1)
        board["plain_mlcps"] = mlcps(self.plain_scores[_AXES], weights)
        board["brier"] = self._nested.groupby("pipeline")["brier"].mean()
        board = board.sort_values(by, ascending=False, kind="stable")
        by_fold = self._figure(
            self._nested.set_index(["pipeline", "repeat", "fold"]), weights, by
        ).unstack("pipeline")
        return board.assign(tied=self._tied(by_fold, board.index[0]))

    def by_repeat(self, weights: Weights = None, by: str = "mlcps") -> pd.DataFrame:
        """A row for each repeat and a column for each pipeline."""
        means = self._nested.groupby(["pipeline", "repeat"])[_AXES].mean()
        return self._figure(means, weights, by).unstack("pipeline")

    def is_dummy(self, pipelines: pd.Index) -> np.ndarray:
        return (self.choices["algorithm"].reindex(pipelines) == DUMMY).to_numpy()

    @cached_property
    def signature_pipelines(self) -> list[str]:
        """The ten best by F1, dummies aside."""
        f1 = self.scores["f1"][~self.is_dummy(self.scores.index)]
        return f1.nlargest(SIGNATURE_PIPELINES).index.tolist()

    @cached_property
    def signature(self) -> tuple[str, ...]:
        """The features that all of those select when they are refitted on all rows."""
        shared: Any = reduce(np.intersect1d, self._final_features) if self._final_features else []
        return tuple(self.features[column] for column in shared)

    @cached_property
    def selection(self) -> pd.DataFrame:
        """By how many of those pipelines each feature is selected, and in what share of folds."""
        names, empty = list(self.features), np.empty(0, np.intp)
        in_folds = self._nested["features"][
            self._nested["pipeline"].isin(self.signature_pipelines)
        ].tolist()
        finally_, across = (
            np.bincount(np.concatenate([empty, *each]), minlength=len(names))
            for each in (self._final_features, in_folds)
        )
        table = pd.DataFrame(
            {"pipelines": finally_, "share_of_folds": across / max(len(in_folds), 1)},
            pd.Index(names, name="feature"),
        )
        table.insert(0, "in_signature", table.index.isin(self.signature))
        return table[finally_ + across > 0].sort_values(
            ["in_signature", "share_of_folds"], ascending=False, kind="stable"
        )

    @cached_property
    def _nested(self) -> pd.DataFrame:
        return self.folds[self.folds["nested"]]

    @cached_property
    def _final_features(self) -> list[Integers]:
        chosen = self.choices.loc[self.signature_pipelines]
        return [
            self.on_all_rows[resampler][selector]
            for resampler, selector in zip(chosen["resampler"], chosen["selector"], strict=True)
        ]

    @staticmethod
    def _figure(metrics: pd.DataFrame, weights: Weights, by: str) -> pd.Series:
        return mlcps(metrics[_AXES], weights) if by == "mlcps" else metrics[by]

    def _tied(self, by_fold: pd.DataFrame, best: str) -> pd.Series:
        """Nadeau and Bengio's t test, which allows for the folds sharing their training rows."""
        behind = by_fold.rsub(by_fold[best], axis=0)
        error = behind.std() * np.sqrt(1 / len(behind) + 1 / (self.protocol.folds - 1))
        p = 2 * stdtr(len(behind) - 1, -(behind.mean() / error.clip(lower=1e-12)).to_numpy())
        return pd.Series(p >= 0.05, by_fold.columns)
