"""Help with the settings: how the descent went, a sweep, and whether more patients would help."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from classifier.compute import Progress, map_watched, thread_count, unwatched
from classifier.data.split import (
    make_folds,
    patients_by_class,
    sample_patients,
    with_validation_set_aside,
)
from classifier.models import GradientLogistic
from classifier.models.base import Integers, TableClassifier
from classifier.study.fitting import Settings, Trainer, model_names, unfitted
from classifier.study.risk import Calibration, Threshold, raw_output

TABLE_STEP = 1200  # epochs
SWEEP_RATES = (0.01, 0.03, 0.1, 0.2, 0.5, 1.0, 2.0)
SWEEP_EPOCHS = (100, 300, 1000, 2500, 5000, 7500, 10_000)
LEARNING_SHARES = (0.1, 0.2, 0.35, 0.55, 0.75, 1.0)


class Finding(NamedTuple):
    """`name` is "diverges", "overfits", "unfinished" or "settled"."""

    name: str
    sentence: str


def judge_descent(history: pd.DataFrame) -> Finding:
    """Read the cost curves as a teacher would."""
    train, validation = history["train_cost"].to_numpy(), history["validation_cost"].to_numpy()
    late = train[len(train) // 2 :]
    if not train[-1] < train[0] or np.diff(late).clip(min=0).sum() > 0.01 * late[-1] + 1e-6:
        return Finding(
            "diverges",
            "The descent diverges: the cost jumps about or grows. Lower the learning rate.",
        )
    best = int(validation.argmin())
    if validation[-1] > 1.1 * validation[best] + 0.01:
        return Finding(
            "overfits",
            f"The model overfits: on validation rows it was best at epoch {best:,} and has got "
            "worse since. Use fewer epochs, or add some L2 penalty.",
        )
    earlier = len(train) * 9 // 10 - 1
    barely_begun = train[-1] > 0.97 * train[0] and train[earlier] - train[-1] > 0.08 * (
        train[0] - train[-1]
    )
    if (
        barely_begun
        or min(train[earlier] - train[-1], validation[earlier] - validation[-1]) > 0.002
    ):
        return Finding(
            "unfinished",
            "The descent has not converged: the cost is still falling. Use more epochs or a "
            "higher learning rate.",
        )
    return Finding("settled", "The descent has settled: more epochs would change little.")


def convergence_table(history: pd.DataFrame) -> pd.DataFrame:
    """The curves every 1,200 epochs, and at the last."""
    return history.iloc[sorted({*range(0, len(history), TABLE_STEP), len(history) - 1})]


def sweep(
    trainer: Trainer, settings: Settings, on_test_rows: bool = False, progress: Progress = unwatched
) -> pd.DataFrame:
    """Cost and accuracy by learning rate and epochs. `settings.scaling` must not be "auto".

    With `on_test_rows`, the columns are those of the test rows instead.
    """
    split = trainer.split
    data = (
        *trainer.data(split.train),
        *trainer.data(split.test if on_test_rows else split.validation),
    )

    def descend(rate: float, progress: Progress) -> pd.DataFrame:
        longest = replace(settings, learning_rate=rate, epochs=SWEEP_EPOCHS[-1])
        model: GradientLogistic = unfitted("logistic", longest, trainer.seed)
        return model.fit(*data, progress=progress).history_.iloc[list(SWEEP_EPOCHS)]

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


def learning_curve(
    trainer: Trainer, settings: Settings, progress: Progress = unwatched
) -> pd.DataFrame:
    """Each model's AUC by its number of training rows, cross-validated without the test rows."""
    cohort, seed = trainer.cohort, trainer.seed
    rows = trainer.split.before_test
    n_folds = min(5 if len(rows) < 5000 else 3, int(patients_by_class(cohort, rows).min()))
    folds = make_folds(cohort, rows, n_folds, seed)[: 1 if len(rows) > 20_000 else None]
    tasks = [
        (share, sample_patients(cohort, learning, share, seed), held_out)
        for share in LEARNING_SHARES
        for learning, held_out in folds
    ]
    tasks = [
        task
        for task in tasks
        if patients_by_class(cohort, task[1]).min() >= 2
        and patients_by_class(cohort, task[2]).all()
    ]

    def measure(task: tuple[float, Integers, Integers], progress: Progress) -> dict[str, float]:
        share, learning, held_out = task
        inner = Trainer(
            cohort, with_validation_set_aside(cohort, learning, held_out, seed), seed, 1
        )
        features, truth = inner.data(held_out)
        point = {"share": share, "rows": len(learning)}
        for name in model_names(len(cohort.classes.names)):
            scores = raw_output(inner.fit(name, settings, lambda _: progress(0)), features).scores
            diseases = [1] if scores.shape[1] == 1 else np.arange(scores.shape[1])
            point[name] = roc_auc_score(truth[:, np.newaxis] == diseases, scores)
        return point

    points = map_watched(measure, tasks, thread_count(-1), progress)
    if not points:
        return pd.DataFrame()
    means = pd.DataFrame(points).groupby("share").mean()
    return means.set_index(means.pop("rows").round().astype(int))


def training_accuracies(
    trainer: Trainer, model: TableClassifier, calibration: Calibration | None, threshold: Threshold
) -> dict[str, float]:
    """Accuracy on training and validation rows. The method's own rule needs no calibration."""
    split, is_logistic = trainer.split, isinstance(model, GradientLogistic)
    if is_logistic and calibration is None:
        last = model.history_.iloc[-1]
        return {"training": last["train_accuracy"], "validation": last["validation_accuracy"]}
    parts = {"training": split.train if is_logistic else split.learning}
    if is_logistic or not split.set_aside:
        parts["validation"] = split.validation
    accuracies = {}
    for name, rows in parts.items():
        features, truth = trainer.data(rows)
        called = (
            calibration.judge(raw_output(model, features), threshold).called
            if calibration
            else model.predict(features)
        )
        accuracies[name] = float((called == truth).mean())
    return accuracies
