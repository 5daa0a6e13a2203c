"""Carrying out a protocol: nested cross-validation of every pipeline on the same folds."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from classifier.comparison.metrics import METRICS
from classifier.comparison.pipeline import (
    Outcome,
    Task,
    as_matrix,
    get_ready,
    load_kernels,
    run_task,
)
from classifier.comparison.protocol import (
    ALGORITHMS,
    RESAMPLERS,
    SVM_SELECTOR_ROWS,
    Protocol,
)
from classifier.comparison.recipe import pipeline_name
from classifier.comparison.results import Comparison
from classifier.comparison.selection import SELECTORS, step_for
from classifier.comparison.workers import run_in_order, start_workers
from classifier.compute import Progress, thread_count, unwatched
from classifier.data.arrays import Integers
from classifier.data.checks import count_terms
from classifier.data.cohort import Cohort
from classifier.data.split import INNER_FOLDS, make_folds, require_patients
from classifier.errors import InputError, require_type
from classifier.phrases import counted


def compare(
    cohort: Cohort,
    repeats: int = 10,
    *,
    algorithms: Sequence[str] = Protocol.algorithms,
    resamplers: Sequence[str] = Protocol.resamplers,
    folds: int = 3,
    seed: int = 0,
    rows: Integers | None = None,
    progress: Progress = unwatched,
) -> Comparison:
    """Rank pipelines by nested cross-validation; by default the published 36, ten times.

    Parameters
    ----------
    algorithms, resamplers : names; each algorithm is tried after each resampler
    rows : the positions of the rows to compare on, by default all with a diagnosis
    progress : called with the share that is done; raising in it stops the work

    Example
    -------
    `compare(cohort, repeats=1, algorithms=["LDA", "Dummy"]).scores`
    """
    require_type("cohort", cohort, Cohort, "Cohort.from_table(table)")
    protocol = Protocol(
        tuple(dict.fromkeys(algorithms)), tuple(dict.fromkeys(resamplers)), folds, repeats, seed
    )
    return Run(cohort, cohort.usable if rows is None else rows, protocol).carry_out(progress)


def warm_up() -> None:
    """Start the workers. While they import, the kernels are compiled here, once for them all."""
    start_workers(get_ready)
    load_kernels()


def require_outcomes(cohort: Cohort) -> None:
    """Refuse a cohort with censored patients, whom the pipelines would take for well."""
    follow_up = cohort.follow_up
    if follow_up and (censored := int((~follow_up.known[cohort.usable]).sum())):
        raise InputError(
            f"These pipelines need every patient's outcome, but {counted(censored, 'row')} had "
            f"less than {follow_up.text} of follow-up without the event. Counting them as well, or "
            "leaving them out, would bias the ranking. The study's own models allow for this, and "
            "the Evaluate page compares those. Here, only a horizon that everyone reached can be "
            "used."
        )


class Run:
    """`latest` holds the results of the repeats that have finished, also after a cancel."""

    def __init__(self, cohort: Cohort, rows: Integers, protocol: Protocol) -> None:
        if not cohort.classes.two_groups:
            raise InputError(
                "The comparison needs two groups. Choose which classes are the disease."
            )
        require_outcomes(cohort)
        least = max(protocol.folds, 7 if protocol.folds > 2 else 10)
        require_patients(cohort, rows, least, "for folds within folds")
        self.cohort, self.rows, self.protocol = cohort, rows, protocol
        self.latest: Comparison | None = None
        self._failures: dict[str, str] = {}
        self._selectors = tuple(SELECTORS) if len(rows) <= SVM_SELECTOR_ROWS else ("LDA",)
        self._algorithms = {name: self._feasible(name) for name in protocol.resamplers}
        self._resamplers = [name for name in protocol.resamplers if self._algorithms[name]]

    def carry_out(self, progress: Progress = unwatched) -> Comparison:
        warm_up()
        n_done, n_inner = 0, INNER_FOLDS * (len(self._selectors) > 1)
        n_tasks = len(self._resamplers) * (
            1 + self.protocol.repeats * self.protocol.folds * (1 + n_inner)
        )
        records: list[dict[str, Any]] = []
        with closing(
            run_in_order(run_task, self._tasks(), lambda: progress(n_done / max(n_tasks, 1)))
        ) as results:

            def take(resampler: str, count: int) -> list[Outcome]:
                nonlocal n_done
                outcomes = list(islice(results, count))
                for algorithm, reason in (
                    item for each in outcomes for item in each.failures.items()
                ):
                    self._failures.setdefault(pipeline_name(algorithm, resampler), reason)
                n_done += count
                return outcomes

            on_all_rows = {name: take(name, 1)[0].features for name in self._resamplers}
            for repeat in range(self.protocol.repeats):
                for fold in range(self.protocol.folds):
                    for name in self._resamplers:
                        place = {"repeat": repeat, "fold": fold, "resampler": name}
                        records += [
                            place | record
                            for record in self._records(name, *take(name, 1 + n_inner))
                        ]
                self.latest = self._collect(records, on_all_rows)
            next(results, None)  # lets the workers be kept for the next comparison
        assert self.latest
        return self.latest

    def outer_folds(self, repeat: int) -> list[tuple[Integers, Integers]]:
        return make_folds(self.cohort, self.rows, self.protocol.folds, self.protocol.seed + repeat)

    def inner_folds(self, training: Integers) -> list[tuple[Integers, Integers]]:
        return make_folds(self.cohort, training, INNER_FOLDS, self.protocol.seed)

    def rough_seconds(self) -> float:
        """A guess from the table's size, good to a factor of about three."""
        n_rows, n_terms = len(self.rows), count_terms(self.cohort)
        steps = n_terms / step_for(n_terms)
        selecting = steps * (
            4e-4 + 5e-8 * n_rows * min(n_terms, 10 * steps) + 1e-8 * n_rows * n_terms
        )
        selecting += steps * 1.5e-9 * n_rows**2 * (len(self._selectors) > 1)
        fitting = 0.001 + 1.2e-6 * n_rows * min(n_terms, 400) ** 0.5
        process = 0.008 * (n_rows / 500) ** 2.5
        task = sum(
            selecting
            + len(self._selectors)
            * (len(names) * fitting + process * ("Gaussian process" in names))
            for names in self._algorithms.values()
            if names
        )
        n_fits = (
            self.protocol.repeats
            * self.protocol.folds
            * (1 + INNER_FOLDS * (len(self._selectors) > 1))
        )
        return 3 + task * (n_fits + 1) / thread_count(-1)

    def _feasible(self, resampler: str) -> tuple[str, ...]:
        feasible = []
        for algorithm in self.protocol.algorithms:
            limit, name = min(
                (ALGORITHMS[algorithm].most_rows, algorithm),
                (RESAMPLERS[resampler].most_rows, resampler),
            )
            if len(self.rows) <= limit:
                feasible.append(algorithm)
            else:
                reason = (
                    f"{name} is too slow beyond {limit:,} rows, and there are {len(self.rows):,}."
                )
                self._failures[pipeline_name(algorithm, resampler)] = reason[0].upper() + reason[1:]
        return tuple(feasible)

    def _tasks(self) -> Iterator[Task]:
        """In the order in which `carry_out` takes their results."""
        data = *as_matrix(self.cohort.features), self.cohort.labels

        def task(
            rows: tuple[Integers, Integers], resampler: str, scores_only: bool = False
        ) -> Task:
            return Task(
                *data,
                *rows,
                resampler,
                self._selectors,
                self._algorithms[resampler],
                self.protocol.seed,
                scores_only,
            )

        yield from (task((self.rows, self.rows[:0]), name) for name in self._resamplers)
        for repeat in range(self.protocol.repeats):
            for outer in self.outer_folds(repeat):
                inner = self.inner_folds(outer[0]) if len(self._selectors) > 1 else []
                self._require_both_classes([outer, *inner])
                for name in self._resamplers:
                    yield task(outer, name)
                    yield from (task(fold, name, True) for fold in inner)

    def _require_both_classes(self, folds: list[tuple[Integers, Integers]]) -> None:
        if not all(np.ptp(self.cohort.labels[rows]) for fold in folds for rows in fold):
            raise InputError(
                "Keeping each patient or group together leaves a fold with one class only. Use "
                "fewer folds, or a finer grouping."
            )

    def _records(self, resampler: str, outer: Outcome, *inner: Outcome) -> Iterator[dict[str, Any]]:
        """Each selector's scores on the outer fold. `nested` marks the inner folds' choice."""
        for algorithm in self._algorithms[resampler]:
            if (pipeline := pipeline_name(algorithm, resampler)) in self._failures:
                continue
            totals = [
                sum(each.metrics[algorithm, name][0] for each in inner) for name in self._selectors
            ]
            chosen = self._selectors[np.round(totals, 12).argmax()]
            for selector in self._selectors:
                yield {
                    "pipeline": pipeline,
                    "algorithm": algorithm,
                    "selector": selector,
                    "nested": selector == chosen,
                    "features": outer.features[selector],
                    **dict(
                        zip([*METRICS, "brier"], outer.metrics[algorithm, selector], strict=True)
                    ),
                }

    def _collect(
        self, records: list[dict[str, Any]], on_all_rows: dict[str, dict[str, Integers]]
    ) -> Comparison:
        folds = pd.DataFrame(
            [record for record in records if record["pipeline"] not in self._failures]
        )
        if folds.empty:
            reasons = " ".join(dict.fromkeys(self._failures.values()))
            raise InputError(
                f"No pipeline can run. {reasons} Choose other algorithms or resamplers."
            )
        return Comparison(
            self.cohort.roles.features,
            len(self.rows),
            self.protocol,
            folds,
            on_all_rows,
            dict(self._failures),
            (self.cohort, self.rows),
        )
