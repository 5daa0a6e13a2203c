"""The odds or hazard ratios, and each marker alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from classifier.data.cohort import Cohort
from classifier.inference.odds import UNLIKE_WEIGHTS
from classifier.phrases import quoted
from classifier.study.predictor_choices import PredictorChoices, Purpose, Trial
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.workspace import Workspace
from classifier.views import markers, odds

ALL_ROWS = (
    "These figures use all patients, the test patients too. If you choose the models' features by "
    "them, Evaluate will flatter the models: “Fewest features” chooses without that fault."
)
CUTOFFS = ["The best balance (Youden's)", "A wanted sensitivity"]


def pick(
    label: str,
    names: Sequence[str],
    options: Sequence[str],
    store: Callable[[tuple[str, ...]], None],
    **more: Any,
) -> None:
    """A list of columns."""
    widgets.bound(
        st.multiselect, label, list(names), lambda new: store(tuple(new)), options=options, **more
    )


def record(space: Workspace, trial: Trial) -> None:
    space.choose(predictors=space.choices.predictors.having_tried(trial))


def show_odds(space: Workspace, cohort: Cohort) -> None:
    chosen, seed = space.choices.predictors.within(cohort), space.choices.plan.seed
    change = partial(space.change, "predictors")
    answer, line = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
    with line:
        pick(
            "Findings to adjust for each other",
            chosen.adjusted,
            cohort.roles.features,
            lambda names: change(adjusted=names),
            placeholder="Choose by clinical knowledge",
        )
        options = st.popover("Steps, references and gaps", icon=":material/tune:")
    with options:
        comparisons = st.container()
        widgets.bound(
            st.toggle,
            "Adjust in complete rows only, instead of imputing gaps",
            chosen.complete_cases,
            lambda on: change(complete_cases=on),
        )
    key = cohort, chosen.adjusted, chosen.steps, chosen.references, chosen.complete_cases, seed
    work = partial(odds.find, cohort, chosen, seed)
    ratios: Purpose = "hazard ratios" if cohort.follow_up else "odds ratios"
    found = space.compute(ratios, key, f"Fitting the {ratios}", work)
    if chosen.adjusted:
        record(space, Trial(ratios, chosen.adjusted))
    with answer:
        show.text(odds.answer(found))
    with comparisons:
        _choose_comparison(space, chosen, found)
    if cautions := odds.cautions(found):
        show.note(" ".join(cautions))
    show.blocks(odds.plot(found), "odds plot")
    show.blocks(odds.assumption(found), "proportional hazards")
    show.note(UNLIKE_WEIGHTS)
    show.blocks(odds.table(found), "odds table")
    show.table_downloads(ratios, lambda: odds.spreadsheet(found))
    show_methods(odds.methods(found))


def _choose_comparison(space: Workspace, chosen: PredictorChoices, found: odds.Findings) -> None:
    """One finding's step or reference category."""
    terms = found.clearest_first
    names = terms["feature"].unique().tolist()
    name = widgets.noted(
        st.selectbox, "Which finding", names[0], options=names, key="compared finding"
    )
    own = terms[terms["feature"] == name]
    first = own.iloc[0]

    def set_step(step: float | None) -> None:
        others = {key: value for key, value in chosen.steps.items() if key != name}
        space.change("predictors", steps=others | ({name: step} if step else {}))

    if first["category"]:
        widgets.bound(
            st.selectbox,
            "Compare its other categories with",
            first["reference"],
            lambda new: space.change("predictors", references={**chosen.references, name: new}),
            options=sorted([first["reference"], *own["category"]]),
            key=f"reference of {name}",
        )
    else:
        unit = found.cohort.units.get(name)
        widgets.bound(
            st.number_input,
            md(f"Give its ratio for a rise of{f' ({unit})' if unit else ''}"),
            float(first["step"]),
            set_step,
            min_value=0.0,
            step=float(first["step"]),
            format="%g",
            key=f"step of {name}",
            help="0 goes back to a round number near half a standard deviation.",
        )


def show_markers(space: Workspace, cohort: Cohort) -> None:
    chosen, seed = space.choices.predictors.within(cohort), space.choices.plan.seed

    def change(**changes: Any) -> None:
        space.choose(predictors=replace(space.choices.predictors, report_markers=True, **changes))

    answer = st.container()
    left, right = st.columns([2, 3], gap="medium")
    with left:
        picker = st.container()
        _choose_cutoff(chosen.sensitivity, lambda share: change(sensitivity=share))
    inputs = cohort, chosen.sensitivity, seed
    found = space.compute("markers", inputs, "Judging each marker", partial(markers.find, *inputs))
    with answer:
        show.text(markers.answer(found))
    with picker:
        pick(
            "Markers to draw and compare",
            chosen.markers and found.shown(chosen.markers),
            found.judged,
            lambda names: change(markers=names),
            max_selections=markers.MOST_CURVES,
            placeholder=f"For now, {quoted(found.shown(()))}" if found.judged else None,
        )
    drawn = show.derived("marker curves", markers.curves, found, chosen.markers)
    with right:
        show.blocks(drawn[:1], "marker curves")
    with left:
        show.blocks(drawn[1:], "marker pairs")
    show.blocks([markers.table(found, chosen.markers)], "markers")
    show.note(
        "An AUC of 0.5 is chance and 1 is perfect. Of the markers with a false discovery rate "
        "under 0.05, about one in twenty or fewer is a fluke."
    )
    show.table_downloads("markers", lambda: markers.spreadsheet(found))
    widgets.bound(
        st.checkbox,
        "Put the markers in the manuscript",
        chosen.report_markers,
        lambda on: space.change("predictors", report_markers=on),
    )
    show_methods(markers.methods(cohort, chosen.sensitivity))


def _choose_cutoff(wanted: float | None, store: Callable[[float | None], None]) -> None:
    widgets.bound(
        st.radio,
        "Choose each cutoff for",
        CUTOFFS[wanted is not None],
        lambda rule: store(0.9 if rule == CUTOFFS[1] else None),
        options=CUTOFFS,
    )
    if wanted is not None:
        widgets.bound(
            st.slider,
            "Sensitivity wanted",
            round(100 * wanted),
            lambda per_cent: store(per_cent / 100),
            min_value=50,
            max_value=100,
            format="%d%%",
        )


def show_methods(sentences: list[str]) -> None:
    show.note(ALL_ROWS)
    with st.expander("How this was worked out"):
        show.sentences(sentences)
