"""Help with the descent's settings: how it went, and a sweep over rates and epochs."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from classifier.blocks import Table
from classifier.compute import Progress, map_watched, thread_count, unwatched
from classifier.data.arrays import Integers
from classifier.kinds.training import Settings, Trainer
from classifier.models import GradientLogistic

TABLE_STEP = 1200  # epochs
SWEEP_RATES = (0.01, 0.03, 0.1, 0.2, 0.5, 1.0, 2.0)
SWEEP_EPOCHS = (100, 300, 1000, 2500, 5000, 7500, 10_000)
STRONG_PENALTY = 0.1
_COLUMN_TITLES = {"train": "Training", "validation": "Validation", "test": "Test"}


class Finding(NamedTuple):
    """`name` is "diverges", "overfits", "held back", "unfinished" or "settled"."""

    name: str
    sentence: str


def unfitted(settings: Settings, seed: int, leaps: bool) -> GradientLogistic:
    """The estimator that the settings describe."""
    return GradientLogistic(
        settings.learning_rate, settings.epochs, settings.scaling, settings.l2, seed, leaps
    )


def descent_rows(trainer: Trainer, measured: Integers) -> dict[str, Any]:
    """The arguments of a descent on the training rows that also measures some others."""
    rows = trainer.split.train
    given: dict[str, Any] = {}
    given["X"], given["y"] = trainer.data(rows)
    weights = trainer.weights(measured)
    if len(measured) and (weights is None or weights.any()):
        given["X_val"], given["y_val"] = trainer.data(measured)
        given["sample_weight_val"] = weights
    return given | {"sample_weight": trainer.weights(rows)}


def judge_descent(model: GradientLogistic) -> Finding:
    """Read the cost curves as a teacher would."""
    train, validation = (
        model.history_[f"{part}_cost"].to_numpy() for part in ("train", "validation")
    )
    late = train[len(train) // 2 :]
    # A penalty may raise the cost smoothly, as the costs leave it out. Steps too large zigzag.
    steps = np.diff(late)
    rise = min(steps.clip(min=0).sum(), -steps.clip(max=0).sum() if model.l2 else np.inf)
    if not train[-1] < train[0] * (1.05 if model.l2 else 1) or rise > 0.01 * late[-1] + 1e-6:
        return Finding(
            "diverges",
            "The descent diverges: the cost jumps about or grows. Lower the learning rate.",
        )
    best = int(validation.argmin())
    worsens = validation[-1] > 1.1 * validation[best] + 0.01
    if model.l2 >= STRONG_PENALTY and (worsens or validation[-1] < 1.5 * train[-1]):
        return Finding(
            "held back",
            "The L2 penalty holds the weights back, so the model may be too simple. Try less.",
        )
    if worsens:
        return Finding(
            "overfits",
            f"The model overfits: on validation rows it was best at epoch {best:,} and has got "
            f"worse since. Use fewer epochs, or {'more' if model.l2 else 'add some'} L2 penalty.",
        )
    earlier = len(train) * 9 // 10 - 1
    last_fall = train[earlier] - train[-1]
    barely_begun = train[-1] > 0.97 * train[0] and last_fall > 0.08 * (train[0] - train[-1])
    if barely_begun or min(last_fall, validation[earlier] - validation[-1]) > 0.002:
        return Finding(
            "unfinished",
            "The descent has not converged: the cost is still falling. Use more epochs or a "
            "higher learning rate.",
        )
    return Finding("settled", "The descent has settled: more epochs would change little.")


def convergence(history: pd.DataFrame) -> Table:
    """The curves every 1,200 epochs, and at the last."""
    rows = history.iloc[sorted({*range(0, len(history), TABLE_STEP), len(history) - 1})]
    return Table(curve_text(rows).set_axis([f"{epoch:,}" for epoch in rows.index]), "Epoch")


def curve_text(table: pd.DataFrame) -> pd.DataFrame:
    """Columns such as `train_cost` and `test_accuracy`, as titled text."""
    cells = {}
    for name in table.columns:
        part, measure = name.split("_")
        style = "{:.6f}" if measure == "cost" else "{:.2%}"
        cells[f"{_COLUMN_TITLES[part]} {measure}"] = table[name].map(style.format)
    return pd.DataFrame(cells)


def sweep(
    trainer: Trainer, settings: Settings, on_test_rows: bool = False, progress: Progress = unwatched
) -> pd.DataFrame:
    """Cost and accuracy by learning rate and epochs. `settings.scaling` must not be "auto".

    With `on_test_rows`, the columns are those of the test rows instead.
    """
    split = trainer.split
    given = descent_rows(trainer, split.test if on_test_rows else split.validation)

    def descend(rate: float, progress: Progress) -> pd.DataFrame:
        longest = replace(settings, learning_rate=rate, epochs=SWEEP_EPOCHS[-1])
        model = unfitted(longest, trainer.seed, trainer.takes_shortcuts)
        return model.fit(**given, progress=progress).history_.iloc[list(SWEEP_EPOCHS)]

    runs = map_watched(descend, SWEEP_RATES, thread_count(-1), progress)
    table = pd.concat(runs, keys=SWEEP_RATES, names=["learning_rate", "epochs"])
    if on_test_rows:
        return table[["validation_cost", "validation_accuracy"]].set_axis(
            ["test_cost", "test_accuracy"], axis=1
        )
    return table


def best_of_sweep(table: pd.DataFrame) -> tuple[float, int]:
    """The rate and epochs with the lowest validation cost, which is steadier than accuracy."""
    rate, epochs = table.index[int(table["validation_cost"].argmin())]
    return float(rate), int(epochs)
