"""Whether more patients would help."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from classifier.compute import Progress, map_watched, thread_count, unwatched
from classifier.data.arrays import Integers
from classifier.data.split import (
    make_folds,
    patients_by_class,
    sample_patients,
    with_validation_set_aside,
)
from classifier.kinds import kinds_for
from classifier.kinds.training import Settings, Trainer

LEARNING_SHARES = (0.1, 0.2, 0.35, 0.55, 0.75, 1.0)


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
            cohort,
            with_validation_set_aside(cohort, learning, held_out, seed),
            seed,
            1,
            is_trial=True,
        )
        features, truth = inner.data(held_out)
        point = {"share": share, "rows": len(learning)}
        for kind in kinds_for(len(cohort.classes.names), settings):
            scores = kind.output(kind.fit(inner, settings, lambda _: progress(0)), features).scores
            diseases = [1] if scores.shape[1] == 1 else np.arange(scores.shape[1])
            point[kind.title] = roc_auc_score(
                truth[:, np.newaxis] == diseases, scores, sample_weight=inner.weights(held_out)
            )
        return point

    points = map_watched(measure, tasks, thread_count(-1), progress)
    if not points:
        return pd.DataFrame()
    means = pd.DataFrame(points).groupby("share").mean()
    return means.set_index(means.pop("rows").round().astype(int))
