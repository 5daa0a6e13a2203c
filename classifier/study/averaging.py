"""Risks for patients with gaps: the mean over the values that they could have."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from classifier.compute import spans
from classifier.data.arrays import Floats
from classifier.data.imputation import DRAWS, Imputer
from classifier.data.matrix import FeatureMatrix, Features
from classifier.study.model import FittedModel, Output

CELLS_PER_BLOCK = 1_000_000  # of completed copies, which bounds the memory
_TINY = 1e-15


@dataclass(frozen=True, eq=False)
class Averager:
    """Some models, with the imputer and the class sizes of the rows that trained them."""

    models: Mapping[str, FittedModel]
    imputer: Imputer
    class_sizes: tuple[int, ...]

    def outputs(self, table: Features) -> dict[str, Output]:
        """Each model's output for any prepared rows."""
        features = FeatureMatrix.of(table)
        values = self.imputer.encode(features)
        with_gaps = np.flatnonzero(self.imputer.gaps(values).any(axis=1))
        if not len(with_gaps):
            return {name: model.output(features) for name, model in self.models.items()}
        size = (len(values), 1 if len(self.class_sizes) == 2 else len(self.class_sizes))
        averaged = np.bincount(with_gaps, minlength=len(values)) > 0
        found = {name: Output(np.empty(size), np.empty(size), averaged) for name in self.models}
        if not averaged.all():
            complete = features.take(np.flatnonzero(~averaged))
            for name, model in self.models.items():
                found[name].shares[~averaged], found[name].log_odds[~averaged], _ = model.output(
                    complete
                )
        for span in spans(len(with_gaps), CELLS_PER_BLOCK // (DRAWS * values.shape[1]) + 1):
            rows = with_gaps[span]
            known, drawn = features.take(rows), self.imputer.draw(values[rows])
            for name, model in self.models.items():
                shares, log_odds = (
                    x.reshape(len(rows), DRAWS, -1) for x in model.output(drawn)[:2]
                )
                found[name].shares[rows] = model.kind.shares_with_gaps(
                    model.estimator, known, shares
                )
                found[name].log_odds[rows] = self._mean(name, expit(log_odds))
        return found

    def most_telling(self, row: pd.DataFrame) -> str | None:
        """The missing feature of one patient on whose value the risks depend most."""
        values = self.imputer.encode(row)
        gaps = np.flatnonzero(self.imputer.gaps(values)[0])
        if len(gaps) < 2:
            return next(iter(row.columns[gaps]), None)
        drawn = self.imputer.draw(
            values, int(np.clip(CELLS_PER_BLOCK // row.size, 64, 512)) // 2 * 2
        )
        risks = np.mean([expit(each.output(drawn).log_odds) for each in self.models.values()], 0)
        ranks = pd.DataFrame(drawn.values[:, gaps]).rank().to_numpy()
        standard = (ranks - ranks.mean(axis=0)) / ranks.std(axis=0).clip(min=1e-9)
        return str(row.columns[gaps[((standard.T @ risks) ** 2).sum(axis=1).argmax()]])

    def _mean(self, name: str, risks: Floats) -> Floats:
        """Log odds from risks of shape (rows, copies, classes).

        A few draws miss the prevalence a little even where nothing is known. That error is known,
        and is taken off as far as this patient's risk is as open as it is then.
        """
        blank = self._knowing_nothing[name]
        shares = np.divide(self.class_sizes, sum(self.class_sizes))
        if len(shares) == 2:  # which allows for censoring
            shares = np.array([self.models[name].calibration.prevalence])
        openness = np.minimum((risks.var(axis=1) + _TINY) / (blank.var(axis=0) + _TINY), 1)
        error = _log_odds(blank.mean(axis=0)) - logit(shares)
        log_odds = _log_odds(risks.mean(axis=1)) - openness * error
        if risks.shape[2] == 1:
            return log_odds
        return _log_odds(expit(log_odds) / expit(log_odds).sum(axis=1, keepdims=True))

    @cached_property
    def _knowing_nothing(self) -> dict[str, Floats]:
        drawn = self.imputer.draw(np.full((1, len(self.imputer.features)), np.nan))
        return {name: expit(model.output(drawn).log_odds) for name, model in self.models.items()}


def _log_odds(risks: Floats) -> Floats:
    return logit(risks.clip(_TINY, 1 - _TINY))
