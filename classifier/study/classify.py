"""Diagnosing a table of new patients."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classifier.compute import Progress, even_spans, map_on_threads, thread_count
from classifier.data.cells import as_text
from classifier.data.cohort import with_text_names
from classifier.data.matching import unfamiliar
from classifier.data.profile import Profile
from classifier.evaluation.results import TITLES
from classifier.phrases import counted, listed, quoted
from classifier.study.design import Predictor
from classifier.study.risk import Verdicts

Mask = NDArray[np.bool_]

ROWS_PER_BLOCK = 25_000  # at most


def classify(
    predictor: Predictor,
    table: pd.DataFrame,
    columns: Mapping[str, str | None] | None,
    progress: Progress,
) -> pd.DataFrame:
    """The ID if there is one; each model's diagnosis, risk and votes; agreement; notes."""
    design = predictor.design
    matched = design.match(with_text_names(table), columns).require_all()
    features, unreadable = design.prepare(matched)

    def classify_block(block: slice) -> pd.DataFrame:
        rows = features.iloc[block]
        notes, usable = row_notes(
            rows, {name: cells[block] for name, cells in unreadable.items()}, design.profile
        )
        verdicts = predictor.predict(rows)
        result: dict[str, Any] = {}
        for name, each in verdicts.items():
            result |= verdict_columns(name, each, design.classes.names, usable)
        called = np.array([each.called for each in verdicts.values()])
        result["models_agree"] = pd.arrays.BooleanArray((called == called[0]).all(axis=0), ~usable)
        return pd.DataFrame(result | {"notes": notes})

    blocks = even_spans(
        len(features), ROWS_PER_BLOCK, 1 if len(features) < 2000 else thread_count(-1)
    )
    result = pd.concat(
        map_on_threads(classify_block, blocks, thread_count(-1), progress), ignore_index=True
    )
    if design.roles.patient_id in matched:
        result.insert(0, "patient", as_text(matched[design.roles.patient_id]))
    return result.set_axis(table.index)


def verdict_columns(
    model: str, verdicts: Verdicts, classes: tuple[str, ...], usable: Mask
) -> dict[str, Any]:
    called = np.where(usable, verdicts.called, -1)
    return {
        f"{model}_diagnosis": pd.array(classes, dtype="str").take(called, allow_fill=True),
        f"{model}_risk": np.where(usable, verdicts.risk, np.nan),
        f"{model}_votes": np.where(usable, verdicts.of_diagnosis(verdicts.shares), np.nan),
    }


def row_notes(
    features: pd.DataFrame, unreadable: dict[str, Mask], profile: Profile
) -> tuple[Any, Mask]:
    """What to be wary of in each row, and whether it has any value to go by."""
    names = features.columns
    strange, missing = unfamiliar(features, profile), features.isna().to_numpy()
    categorical = names.isin(list(profile.categories))
    informative = categorical | names.isin(list(profile.ranges))
    usable = (~missing & ~(strange & categorical) & informative).any(axis=1)
    garbled = np.zeros_like(missing)
    for name, cells in unreadable.items():
        garbled[:, names.get_loc(name)] = cells
    findings = {
        "Outside the training range": strange & ~categorical,
        "Category not seen in training": strange & categorical,
        "Not a number, so taken as missing": garbled,
        "Missing, so imputed or abstaining": missing & ~garbled & usable[:, np.newaxis],
    }
    notes = pd.array(["No usable value, so no diagnosis. ", ""], dtype="str").take(
        usable.astype(np.intp)
    )
    for title, cells in findings.items():
        if cells.any():
            notes = notes + _sentences(title, cells, names)
    return pd.Series(notes).str.rstrip().array, usable


def _sentences(title: str, cells: Mask, names: pd.Index) -> Any:
    """For each row, the title and its marked columns. Rows marked alike share one sentence."""
    marked = np.flatnonzero(cells.any(axis=1))
    packed = np.ascontiguousarray(np.packbits(cells[marked], axis=1))
    patterns = packed.view(f"V{packed.shape[1]}").ravel()
    _, firsts, inverse = np.unique(patterns, return_index=True, return_inverse=True)
    labels = names.to_numpy(object)
    sentences = [f"{title}: {quoted(labels[cells[row]], 8)}. " for row in marked[firsts]]
    codes = np.full(len(cells), len(sentences))
    codes[marked] = inverse
    return pd.array([*sentences, ""], dtype="str").take(codes)


def describe_results(results: pd.DataFrame, predictor: Predictor) -> list[str]:
    """What `classify` found, in a few sentences."""
    sentences = []
    for name in predictor.models:
        counts = results[f"{name}_diagnosis"].value_counts()
        found = [
            f"{counts[each]:,} as {quoted([each])}"
            for each in predictor.design.classes.names
            if each in counts
        ]
        sentences += [f"{TITLES[name]} diagnoses {listed(found)}."] * bool(found)
    agree = results["models_agree"]
    for count, remark in (
        ((~agree).sum(), "The models disagree on {}."),
        (agree.isna().sum(), "No diagnosis, for lack of any usable value: {}."),
        ((results["notes"] != "").sum(), "See the notes for missing or unfamiliar values: {}."),
    ):
        sentences += [remark.format(counted(int(count), "row"))] * bool(count)
    return sentences


def with_input(results: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The results, followed by the columns that they came from."""
    clashes = {name: f"{name} (input)" for name in table.columns.intersection(results.columns)}
    return pd.concat([results, table.rename(columns=clashes)], axis=1)
