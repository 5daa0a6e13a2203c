"""Seeing the data before training."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from classifier.charts import data as charts
from classifier.charts.survival import outcomes
from classifier.data import checks, summary
from classifier.data.arrays import Integers
from classifier.data.cohort import Cohort
from classifier.kinds.training import Trainer
from classifier.phrases import counted, quoted
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.workspace import Workspace
from classifier.views import markup

FEATURES_PER_PAGE = 40
# What each remedy's field is when it is not in force, and how to say that it is.
_UNDO: dict[str, tuple[Any, str]] = {
    "first_row_only": (False, "Use all rows of each patient again"),
    "drop_duplicates": (False, "Use the duplicate rows again"),
    "valid_ranges": ({}, "Use the extreme values again"),
    "zero_is_missing": ((), "Use the zeros of {} again"),
    "leave_out": ((), "Use {} again"),
}


def findings(space: Workspace, trainer: Trainer) -> dict[str, checks.Result]:
    return space.compute(
        "checks",
        trainer,
        "Checking the data",
        lambda _: checks.run_checks(trainer.cohort, trainer.split.before_test),
    )


def point_to_findings(space: Workspace, trainer: Trainer) -> None:
    """The checks are far down the page, where a hurried user would miss them."""
    results = findings(space, trainer)
    if names := [name for name in results if results[name].status == checks.FINDING]:
        st.markdown(f":material/warning: Worth a look, under **Checks** below: {quoted(names)}.")


def show_checks(space: Workspace, trainer: Trainer) -> None:
    rest = []
    for name, (status, sentence, remedy, example) in findings(space, trainer).items():
        if status != checks.FINDING:
            rest.append(f"**{name}**: {status.lower()}. {md(sentence)}")
            continue
        line = st.container(horizontal=True, vertical_alignment="center", border=True)
        line.markdown(
            f":material/warning: **{name}.** {md(sentence)} {md(example)}", width="stretch"
        )
        if remedy:
            line.button(remedy.label, key=f"remedy {name}", on_click=_apply, args=(space, remedy))
    st.expander(f"{counted(len(rest), 'check')} without a finding").markdown("  \n".join(rest))
    undoing = st.container(horizontal=True)
    for name, (unset, label) in _UNDO.items():
        if value := getattr(space.columns, name):
            undoing.button(
                md(label.format(quoted(value, 3) if isinstance(value, tuple) else "")),
                key=f"undo {name}",
                on_click=space.change,
                args=("columns",),
                kwargs={name: unset},
                icon=":material/undo:",
            )


def show_summary(cohort: Cohort) -> None:
    features = _page_of_features(cohort)
    table = show.derived("table 1", summary.table_one, cohort, features)
    show.note("Table 1: the median and quartiles of numbers, and the counts of categories.")
    st.html(markup.table(table, "Feature"))
    show.table_downloads("table 1", lambda: whole_table_one(cohort))


def whole_table_one(cohort: Cohort) -> pd.DataFrame:
    """Table 1 for downloading: all the features, whichever are on show."""
    return summary.table_one(cohort, cohort.roles.features).rename_axis("Feature").reset_index()


def show_balance_and_gaps(cohort: Cohort) -> None:
    left, right = st.columns(2)
    with left:
        draw = outcomes if cohort.follow_up else charts.class_balance
        show.chart_of("balance", lambda cohort: draw(cohort.class_sizes()), cohort)
    with right:
        gaps = show.derived("gaps", summary.missing_shares, cohort)
        if gaps.empty:
            show.text("No feature has a missing value.")
        else:
            show.chart(
                charts.missingness(gaps),
                "gaps",
                "A patient's risk is averaged over the values that a missing one could have had.",
            )


def show_distribution(
    space: Workspace, cohort: Cohort, rows: Integers, cutoffs: Any = None
) -> None:
    """`cutoffs` has one for each feature, or is None."""
    features = cohort.roles.features
    name = widgets.noted(st.selectbox, "Feature", features[0], options=features)
    cutoff = float("nan") if cutoffs is None else cutoffs[features.index(name)]
    figure = space.compute(
        "distribution",
        (cohort, id(rows), name, repr(cutoff)),
        "Counting",
        lambda _: charts.distribution(summary.distribution(cohort, name, rows), cutoff),
    )
    show.chart(figure, "distribution")
    if name not in cohort.roles.categorical:
        show.note("The most extreme 1% of values count in the outermost bars.")
    if cohort.state_names != cohort.classes.names:
        show.note("Censored patients belong to neither class, and are not drawn.")


def show_correlations(cohort: Cohort) -> None:
    table = show.derived("correlations", summary.correlations, cohort, _page_of_features(cohort))
    if len(table) < 2:
        show.text("Correlations need at least two features that are numbers.")
    else:
        show.chart(
            charts.correlations(table),
            "correlations",
            "Features that rise together, or in opposition, tell the models much the same.",
        )


def _page_of_features(cohort: Cohort) -> tuple[str, ...]:
    features = cohort.roles.features
    if len(features) <= FEATURES_PER_PAGE:
        return features
    chosen = widgets.noted(
        st.multiselect,
        "Features to show",
        [],
        options=features,
        max_selections=FEATURES_PER_PAGE,
        placeholder=f"The first {FEATURES_PER_PAGE} of {len(features):,}",
        filter_mode="contains",
    )
    return tuple(chosen) or features[:FEATURES_PER_PAGE]


def _apply(space: Workspace, remedy: checks.Remedy) -> None:
    value, present = remedy.value, getattr(space.columns, remedy.field)
    if not isinstance(value, bool):
        value = present | value if isinstance(value, dict) else (*present, *value)
    space.columns = replace(space.columns, **{remedy.field: value})
