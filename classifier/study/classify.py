"""Diagnosing a table of new patients."""

from typing import Any

import numpy as np
import pandas as pd

from classifier.compute import Progress, even_spans, map_on_threads, thread_count
from classifier.data.matching import Newcomers
from classifier.evaluation.results import RECOMMENDED
from classifier.phrases import counted, listed, quoted
from classifier.study.design import UNCERTAIN, Predictor
from classifier.study.notes import row_notes

ROWS_PER_BLOCK = 25_000  # at most


def classify(predictor: Predictor, newcomers: Newcomers, progress: Progress) -> pd.DataFrame:
    """The ID; each model's diagnosis, risk and votes; the recommended one's; agreement; notes."""
    classes = pd.array(predictor.design.classes.names, dtype="str")

    def classify_block(block: slice) -> pd.DataFrame:
        rows = newcomers.only(block)
        notes, verdicts = (
            row_notes(predictor, rows.features, rows),
            predictor.predict(rows.features),
        )
        result: dict[str, Any] = {}
        given = notes.diagnosed
        for name, each in verdicts.items():
            called = np.where(given, each.called, -1)
            result[f"{name}_diagnosis"] = classes.take(called, allow_fill=True)
            result[f"{name}_risk"] = np.where(given, each.risk, np.nan)
            if predictor.fitted[name].kind.has_votes:
                result[f"{name}_votes"] = np.where(given, each.of_diagnosis(each.shares), np.nan)
        lead = predictor.lead(rows.features, verdicts)
        result |= {f"{RECOMMENDED}_{part}": each.where(given) for part, each in lead.items()}
        calls = np.array([each.called for each in verdicts.values()])
        result["models_agree"] = pd.arrays.BooleanArray((calls == calls[0]).all(axis=0), ~given)
        return pd.DataFrame(result | {"notes": notes.texts})

    size, threads = len(newcomers.require_fit().table), thread_count(-1)
    blocks = even_spans(size, ROWS_PER_BLOCK, 1 if size < 2000 else threads)
    result = pd.concat(map_on_threads(classify_block, blocks, threads, progress), ignore_index=True)
    if newcomers.ids is not None:
        result.insert(0, "patient", newcomers.ids)
    return result


def describe_results(results: pd.DataFrame, predictor: Predictor) -> list[str]:
    """What `classify` found, in a few sentences."""
    counts, sentences = results[f"{RECOMMENDED}_diagnosis"].value_counts(), []
    names = [name for name in (*predictor.design.classes.names, UNCERTAIN) if name in counts]
    if found := [f"{counts[name]:,} as {quoted([name])}" for name in names]:
        title = predictor.titles[predictor.recommended].lower()
        sentences.append(f"The recommended model, the {title}, diagnoses {listed(found)}.")
    if predictor.design.classes.two_groups:
        disease, rule = predictor.design.classes.names[1], predictor.describe_threshold(RECOMMENDED)
        sentences.append(f"It says {quoted([disease])} by {rule}.")
    agree = results["models_agree"]
    remarks = {
        "Some other model says otherwise for {}.": (~agree).sum(),
        "No diagnosis for {}: the notes say why.": agree.isna().sum(),
        "Missing or unfamiliar values in {}: see the notes.": (
            (results["notes"] != "") & agree.notna()
        ).sum(),
    }
    sentences += [text.format(counted(int(n), "row")) for text, n in remarks.items() if n]
    return [*sentences, *predictor.cautions]


def with_input(results: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The results, followed by the columns that they came from."""
    clashes = {name: f"{name} (input)" for name in table.columns.intersection(results.columns)}
    return pd.concat([results, table.rename(columns=clashes)], axis=1)
