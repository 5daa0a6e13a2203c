"""Opening a mistake with the very answers that made it one."""

from collections.abc import Mapping

import numpy as np

from classifier.compute import Progress
from classifier.data.matching import Newcomers
from classifier.evaluation.results import Evaluation
from classifier.phrases import listed
from classifier.study.explain import Explanation, explain_newcomer
from classifier.study.model import Threshold
from classifier.study.study import Study, explain_member, recorded_as
from classifier.study.validation import Folds


def typical_repeat(evaluation: Evaluation, row: int) -> tuple[int, str]:
    """The repeat that went most as the list of mistakes says, and a sentence on all of them."""
    at, models = np.searchsorted(evaluation.rows, row), evaluation.models
    wrong = np.array([evaluation.predictions[name].called[:, at] for name in models])
    wrong = wrong != evaluation.truth[at]
    mostly, n_repeats = wrong.mean(axis=1) >= 0.5, wrong.shape[1]
    repeat = int(np.lexsort([wrong[~mostly].sum(axis=0), -wrong[mostly].sum(axis=0)])[0])
    counts = [
        f"{evaluation.titles[name].lower()} in {count}"
        for name, count in zip(models, wrong.sum(axis=1), strict=True)
        if count
    ]
    if n_repeats == 1:
        return repeat, "As cross-validation judged this patient."
    return repeat, (
        f"As cross-validation judged this patient in repeat {repeat + 1} of {n_repeats}. Wrong "
        f"over all repeats: {listed(counts)}."
    )


def explain_held_out(
    folds: Folds, row: int, repeat: int, thresholds: Mapping[str, Threshold], progress: Progress
) -> Explanation:
    return explain_member(*folds.models_without(row, repeat, thresholds, progress), row, "held out")


def explain_external(study: Study, newcomers: Newcomers, row: int) -> Explanation:
    roles, classes, table = study.design.roles, study.design.classes, newcomers.table
    follow_up = roles.follow_up(table, classes, np.arange(len(table)) == row)
    state = (
        follow_up.states[row] if follow_up else classes.encode(table[roles.label].iloc[[row]])[0]
    )
    recorded = recorded_as(classes.names, state, follow_up, row)
    return explain_newcomer(study, newcomers, row, recorded=recorded, part="external")
