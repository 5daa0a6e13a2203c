"""The views of one evaluation, whichever patients it was made on."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from classifier.charts.evaluation import TOPICS, charts_for
from classifier.evaluation import findings, wording
from classifier.evaluation.measures import OVER_TIME, at_prevalence
from classifier.evaluation.results import RECOMMENDED, Evaluation
from classifier.phrases import as_class, counted
from classifier.study.study import Study
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.workspace import Workspace
from classifier.views import markup, performance, risk_groups

MAIN_MEASURES = ["accuracy", "sensitivity", "specificity", "ppv", "f1", "auc"]
MISTAKES_PER_PAGE = 15


# The answer has to fit a small laptop's screen.
_ANSWER_STYLE = """<style>
[data-testid="stMainBlockContainer"]:has(.st-key-answer) { padding-bottom: 0.5rem; }
.st-key-answer, .st-key-answer [data-testid="stVerticalBlock"] { gap: 0.6rem; }
.st-key-answer li { font-size: 0.85rem; line-height: 1.35; }
.st-key-answer .cc-card { flex-basis: 9rem; padding: 0.4rem 0.7rem; }
.st-key-answer .cc-card small { line-height: 1.3; }
.st-key-answer [data-testid="stAlertContainer"] { padding: 0.4rem 1rem; }
</style>"""


def show_answer(space: Workspace, study: Study, evaluation: Evaluation) -> None:
    blocks = show.derived("answer", performance.answer, evaluation, study)
    st.html(_ANSWER_STYLE)
    with st.container(key="answer"):
        show.blocks(blocks, "answer")
        if comparison := space.comparison():
            from classifier.charts.comparison import TITLES  # slow to import

            weights, by = dict(space.choices.weights), space.choices.rank_by
            board = show.at_once(
                "leaderboard", type(comparison).leaderboard, comparison, weights, by
            )
            show.note(performance.beside_comparison(evaluation, board, TITLES[by]))


def offer_next_step(space: Workspace, study: Study) -> None:
    if study.design.final:
        show.next_step("Look up a patient", "patient")
        return
    st.button(
        "Finish on all patients",
        on_click=lambda: space.choose(final=True),
        type="primary",
        icon=":material/done_all:",
        help="Trains the models once more, on the test rows too, for use on new patients. "
        "The figures so far stand for them. You can undo this.",
    )


def offer_to_unfinish(space: Workspace) -> None:
    st.button(
        "Finished on all patients: undo",
        on_click=lambda: space.choose(final=False),
        icon=":material/undo:",
        help="Hold the test rows out of training again.",
    )


def offer_risks(evaluation: Evaluation, ids: pd.Series) -> None:
    def table() -> pd.DataFrame:
        risks = evaluation.risks()
        risks.insert(0, "patient", ids.iloc[risks.index].to_numpy())
        return risks

    with st.popover("Each patient's risk", icon=":material/download:"):
        show.text("Each patient's risk by each model, from models that never saw that patient.")
        show.table_downloads("risks", table)


def choose_disease(evaluation: Evaluation) -> int:
    """With many classes, the one to judge against the rest."""
    if evaluation.two_groups:
        return 1
    classes = evaluation.classes
    return classes.index(
        widgets.noted(st.selectbox, "Class to judge against the rest", classes[0], options=classes)
    )


def show_measures(evaluation: Evaluation) -> None:
    show.sentences(show.derived(f"verdict on {evaluation.title}", wording.verdict, evaluation))
    show.blocks(performance.against_current(evaluation), "today's test")
    show.blocks(performance.counts(evaluation), "counts")
    disease = choose_disease(evaluation)
    estimates = evaluation.by_class[disease]
    show.blocks([performance.measures(evaluation, disease, MAIN_MEASURES)], "measures")
    if box := widgets.folded("More measures: NPV, likelihood ratios, calibration"):
        others = [key for key in estimates[RECOMMENDED] if key not in MAIN_MEASURES]
        box.html(markup.render(performance.measures(evaluation, disease, others)))
    if box := widgets.folded("PPV and NPV among your own patients"):
        outcome = "the disease"
        if evaluation.follow_up:
            outcome = f"the event within {evaluation.follow_up.text}"
        per_cent = widgets.noted(
            box.number_input,
            f"Of 100 of your patients, how many have {outcome}?",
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


def show_over_time(evaluation: Evaluation) -> None:
    show.text(findings.over_time(evaluation))
    show.blocks(show.derived("risk groups", risk_groups.curves, evaluation), "risk groups")
    show.blocks([performance.measures(evaluation, 1, list(OVER_TIME))], "over time")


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
        evaluation.recommended,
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
    mostly = " in half of the repeats or more" if len(evaluation.folds) > 1 else ""
    show.text(f"{counted(len(mistakes), 'row')} that at least one model gets wrong{mostly}.")
    if evaluation.n_censored:
        show.note(
            f"Not listed: {counted(evaluation.n_censored, 'row')} {evaluation.state_names[-1]}, "
            "for which no answer is known to be right or wrong."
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
