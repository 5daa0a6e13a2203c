"""Asking about the values in one column of a second table."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from classifier.data.matching import Answers, Doubt, Question
from classifier.data.spelling import number_within
from classifier.phrases import quoted
from classifier.ui.escaping import md

NOT_MEASURED = "(not measured)"
MOST_CELLS = 12
MAY_BE_RIGHT = (Doubt.UNITS, Doubt.CODES, Doubt.EXTREME)


def ask(
    question: Question,
    known: tuple[str, ...],
    answers: Answers,
    store: Callable[[Answers], None],
    key: str,
) -> None:
    """`known` are the training column's values, if it had only a few."""
    waits = "There is no result" if question.stops else "Those rows get no diagnosis"
    st.warning(md(f"{question.sentence} {waits} until this is settled."))
    if question.doubt is not Doubt.EXTREME:
        form = st.form(f"{key} {hash(question.cells)}", border=False)
        with form.container(horizontal=True, vertical_alignment="bottom"):
            if question.doubt is Doubt.UNITS:
                typed = _conversion(question.column, answers)
            else:
                typed = _translation(question, known, answers)
        if typed:
            store(typed)
            st.rerun()
    with st.container(horizontal=True):
        for label, answered in _one_click_answers(question, answers).items():
            st.button(label, f"{key} {label}", on_click=store, args=(answered,))


def _conversion(name: str, answers: Answers) -> Answers | None:
    factor, amount = answers.convert.get(name, (1.0, 0.0))
    factor = st.number_input("Multiply by", value=factor, format="%g", width=160)
    amount = st.number_input("Then add", value=amount, format="%g", width=160)
    if st.form_submit_button("Convert", type="primary") and factor:
        return answers.given_also("convert", name, (factor, amount))
    return None


def _translation(question: Question, known: tuple[str, ...], answers: Answers) -> Answers | None:
    cells, meanings = question.cells[:MOST_CELLS], {}
    for cell in cells:
        label, meaning = md(f"{quoted([cell])} means"), None
        if known:
            options = [*known, NOT_MEASURED]
            meaning = st.selectbox(label, options, None, placeholder="Choose", width=190)
        elif (number := st.number_input(label, value=None, format="%g", width=190)) is not None:
            meaning = repr(number)
        if meaning is not None:
            meanings[cell] = None if meaning == NOT_MEASURED else meaning
    if not st.form_submit_button("Translate", type="primary"):
        return None
    # With 1 and 2 for 0 and 1, translating the 2 alone would look right and be wrong.
    if question.doubt is Doubt.CODES and len(meanings) < len(cells):
        st.error("Say what every code means, also one that stays the same.")
        return None
    return answers.translating(question.column, meanings)


def _one_click_answers(question: Question, answers: Answers) -> dict[str, Answers]:
    name, doubt, ways = question.column, question.doubt, {}
    if doubt in MAY_BE_RIGHT:
        ways["These values are right as they are"] = answers.confirming([name])
    if doubt is Doubt.TEXT and not np.isnan([*map(number_within, question.cells)]).any():
        ways["Use the number in each cell"] = answers.given_also("odd_cells", name, "number")
    if doubt in (Doubt.UNITS, Doubt.CODES):
        ways["Count the column as not measured"] = answers.given_also("columns", name, None)
    elif doubt is not Doubt.DIAGNOSIS:
        ways["Count these cells as not measured"] = {
            Doubt.TEXT: answers.given_also("odd_cells", name, "missing"),
            Doubt.SPELLING: answers.confirming([name]),
            Doubt.EXTREME: answers.translating(name, dict.fromkeys(question.cells)),
        }[doubt]
    return ways
