"""The figures that the sliders are tuned by. None comes from the test rows."""

from typing import Any

import numpy as np

from classifier.compute import Progress
from classifier.data.arrays import Integers
from classifier.kinds.base import ModelKind
from classifier.kinds.training import Settings, Trainer
from classifier.study.model import Calibration, Threshold


def accuracies(
    kind: ModelKind,
    estimator: Any,
    trainer: Trainer,
    by_threshold: tuple[Calibration, Threshold] | None,
    settings: Settings,
    progress: Progress,
) -> tuple[float, float]:
    """On training and on validation rows. The method's own rule needs no calibration.

    A model that has trained on the validation rows is fitted again without them.
    """

    def accuracy(fitted: Any, rows: Integers) -> float:
        features, truth = trainer.data(rows)
        raw = kind.output(fitted, features)
        if by_threshold:
            calibration, threshold = by_threshold
            called = calibration.judge(calibration.output(raw), threshold).called
        else:
            called = (
                raw.shares.argmax(axis=1)
                if raw.shares.shape[1] > 1
                else (raw.shares[:, 0] >= 0.5).astype(int)
            )
        weights = trainer.weights(rows)
        if weights is not None and not weights.any():
            return np.nan
        return float(np.average(called == truth, weights=weights))

    split, rows = trainer.split, kind.training_rows(trainer)
    unseeing = estimator
    if len(rows) > len(split.train):
        unseeing = kind.refit(estimator, trainer, settings, split.train, progress)
    return accuracy(estimator, rows), accuracy(unseeing, split.validation)
