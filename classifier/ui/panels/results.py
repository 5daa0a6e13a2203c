"""The views of one evaluation, whichever patients it was made on."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from classifier.charts.evaluation import TOPICS, charts_for
from classifier.evaluation import wording
from classifier.evaluation.measures import MEASURES, at_prevalence
from classifier.evaluation.results import Evaluation
from classifier.phrases import as_class, counted
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.views import markup, performance

MAIN_MEASURES = ["accuracy", "sensitivity", "specificity", "ppv", "f1", "auc"]
MISTAKES_PER_PAGE = 15


def show_verdict(evaluation: Evaluation) -> None:
    show.sentences(show.derived(f"verdict on {evaluation.title}", wording.verdict, evaluation))


def choose_disease(evaluation: Evaluation) -> int:
    """With many classes, the one to judge against the rest."""
    if evaluation.two_groups:
        return 1
    classes = evaluation.classes
    return classes.index(
        widgets.noted(st.selectbox, "Class to judge against the rest", classes[0], options=classes)
    )


def show_measures(evaluation: Evaluation) -> None:
    show.blocks(performance.counts(evaluation), "counts")
    disease = choose_disease(evaluation)
    estimates = evaluation.by_class[disease]
    show.blocks([performance.measures(evaluation, disease, MAIN_MEASURES)], "measures")
    if box := widgets.folded("More measures: NPV, likelihood ratios, calibration"):
        others = [key for key in MEASURES if key not in MAIN_MEASURES]
        box.html(markup.render(performance.measures(evaluation, disease, others)))
    if box := widgets.folded("PPV and NPV among your own patients"):
        per_cent = widgets.noted(
            box.number_input,
            "Of 100 of your patients, how many have the disease?",
            10.0,
            min_value=0.01,
            max_value=99.99,
            step=1.0,
        )
        restated = {name: at_prevalence(each, per_cent / 100) for name, each in estimates.items()}
        box.html(
            markup.table(
                wording.measure_table(restated, evaluation.titles, ["ppv", "npv"]),
                f"At a prevalence of {per_cent:g}%",
            )
        )


def show_charts(evaluation: Evaluation) -> None:
    topic = widgets.noted(
        st.segmented_control,
        "Which charts",
        TOPICS[0],
        options=TOPICS,
        required=True,
        label_visibility="collapsed",
    )
    charts = show.derived(topic, charts_for, evaluation, choose_disease(evaluation), (topic,))
    if not charts:
        show.text("These charts need patients both with and without the disease.")
    for start in range(0, len(charts), 2):
        for column, (figure, caption) in zip(
            st.columns(2), charts[start : start + 2], strict=False
        ):
            with column:
                show.chart(figure, figure.layout.title.text, caption)


def show_subgroups(evaluation: Evaluation, table: pd.DataFrame) -> None:
    left, right = st.columns(2)
    column = widgets.noted(
        left.selectbox,
        "Subgroups of",
        None,
        options=table.columns.tolist(),
        index=None,
        placeholder="Choose a column",
    )
    model = widgets.noted(
        right.selectbox,
        "Model",
        evaluation.models[-1],
        options=evaluation.models,
        format_func=evaluation.titles.get,
    )
    disease = choose_disease(evaluation)
    if column is not None:
        subgroups = show.derived(
            "subgroups",
            lambda each, name, *rest: each.by_subgroup(table[name], *rest),
            evaluation,
            column,
            model,
            disease,
        )
        st.html(markup.table(wording.subgroup_table(subgroups), column))
        show.note(
            "Small subgroups have wide intervals. Where intervals overlap much, a difference may "
            "be chance."
        )


def show_mistakes(evaluation: Evaluation, ids: pd.Series, open_row: Callable[[int], None]) -> None:
    """`open_row` leads to the breakdown of a row of the evaluated table."""
    mistakes = show.derived("mistakes", Evaluation.misclassified, evaluation)
    repeated = len(evaluation.folds) > 1
    show.text(
        f"{counted(len(mistakes), 'row')} that at least one model gets "
        f"wrong{' in half of the repeats or more' * repeated}."
    )
    page = 1
    if len(mistakes) > MISTAKES_PER_PAGE:
        page = widgets.noted(
            st.number_input,
            "Page of the list",
            1,
            min_value=1,
            max_value=-(-len(mistakes) // MISTAKES_PER_PAGE),
            width=200,
        )
    for row, found in mistakes[
        (page - 1) * MISTAKES_PER_PAGE : page * MISTAKES_PER_PAGE
    ].iterrows():
        wrong = ", ".join(
            evaluation.titles[name].lower() for name in evaluation.models if found[name] >= 0.5
        )
        line = st.container(horizontal=True, vertical_alignment="center")
        if line.button(md(ids.iloc[row]), key=f"mistake {row}", icon=":material/person_search:"):
            open_row(row)
        line.markdown(md(f"Recorded as {as_class(found['recorded'])}. Wrong: {wrong}."))
    table = partial(_mistakes_table, mistakes, ids)
    show.table_downloads("mistakes", table)


def _mistakes_table(mistakes: pd.DataFrame, ids: pd.Series) -> pd.DataFrame:
    shares = mistakes.drop(columns="recorded").add_suffix("_share_wrong")
    return pd.concat(
        [ids.iloc[mistakes.index].rename("patient"), mistakes["recorded"], shares], axis=1
    )
