"""Many new patients, from a file."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from classifier.compute import Progress
from classifier.evaluation.results import TITLES
from classifier.phrases import counted
from classifier.study.classify import describe_results, with_input
from classifier.study.study import Study
from classifier.ui import show, widgets
from classifier.ui.panels import breakdown, other_table
from classifier.ui.workspace import Workspace


def classify_file(space: Workspace, study: Study) -> None:
    template = pd.DataFrame(
        columns=[study.design.roles.patient_id, *study.design.roles.features][
            not study.design.roles.patient_id :
        ]
    )
    other = other_table.choose(
        space, study, "new patients", "A table of new patients. It needs no diagnoses."
    )
    if other is None:
        show.table_downloads("empty table to fill in", lambda: template)
        return
    winner = space.winner()
    results = space.compute(
        "classified",
        (study, winner, other),
        "Classifying",
        partial(_classify, study, winner, other),
    )
    show.sentences(
        show.derived(
            "classified, in words", lambda *_: describe_results(results, study), study, other
        )
    )
    numbered = (
        results if "patient" in results else results.set_axis(results.index + 1).reset_index()
    )
    show.grid(numbered, "Each new patient's diagnoses", column_config=_titles(study))
    show.table_downloads("results", lambda: with_input(results, other.table))

    st.header("One row's votes", anchor=False)
    row = (
        widgets.noted(
            st.number_input,
            f"Row, of {counted(len(results), 'row')}",
            1,
            min_value=1,
            max_value=len(results),
            key="new row",
            width=220,
        )
        - 1
    )
    explanation = space.compute(
        "row explained",
        (study, other, row),
        "Explaining",
        lambda _: study.explain_matched(other.match.table, row, other.ids.iloc[row]),
    )
    show.text(f"Patient {explanation.patient}")
    breakdown.show_glance(study, explanation)
    breakdown.show_votes(study, explanation)
    with st.container(horizontal=True):
        if st.button("What if the values were different?"):
            other_table.try_values(space, explanation.values, other.ids.iloc[row])
        breakdown.offer_sheet(study, explanation)


def _classify(
    study: Study, winner: Any, other: other_table.OtherTable, progress: Progress
) -> pd.DataFrame:
    results = study.classify(other.table, other.by_hand, progress)
    if winner is None:
        return results
    return results.drop(columns="notes").join(
        [winner.classify(other.table, other.by_hand), results["notes"]]
    )


def _titles(study: Study) -> dict[str, object]:
    titles: dict[str, object] = {
        "index": "Row",
        "patient": "Patient",
        "models_agree": "All agree",
        "notes": "Notes",
    }
    for name in [*study.models, "winner"]:
        titles[f"{name}_diagnosis"] = TITLES.get(name, "Winner")
        titles[f"{name}_risk"] = st.column_config.NumberColumn(f"Risk ({name})", format="percent")
        titles[f"{name}_votes"] = None
    return titles
