"""Asking what is unclear about a second table, with the training values beside its own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from classifier.blocks import Table
from classifier.data.cells import as_text
from classifier.data.matching import Answers, Doubt, Newcomers, Question, Terms
from classifier.data.spelling import number_within
from classifier.phrases import number_text, quoted
from classifier.ui import show, widgets
from classifier.ui.escaping import md

NOT_MEASURED = "(not measured)"
MOST_QUESTIONS = 12
MOST_COLUMNS = 200


@dataclass(frozen=True)
class Matching:
    """A second table being matched. `store` receives the answers whenever they change.

    With `every_row`, a single cell in doubt holds up the whole result.
    """

    key: str
    terms: Terms
    table: pd.DataFrame
    newcomers: Newcomers
    answers: Answers
    store: Callable[[Answers], None]
    every_row: bool = False

    def show(self) -> None:
        """The open questions, the answers so far, and what was not used."""
        found = self.newcomers
        if found.by_position:
            self._show_positions()
        absent = [each.column for each in found.questions if each.doubt is Doubt.COLUMN]
        if absent:
            self._ask_for_columns(absent)
        about_values = [each for each in found.questions if each.ours]
        for question in about_values[:MOST_QUESTIONS]:
            with st.container(border=True):
                self._ask(question)
        if len(about_values) > 3:
            names = (*self.answers.confirm, *(each.column for each in about_values))
            label = f"All {len(about_values):,} columns are right as they are"
            st.button(label, on_click=self._set, kwargs={"confirm": names})
        self._show_answers()
        if self.answers.patient_id or (found.ids is None and found.extra):
            widgets.bound(
                st.selectbox,
                "Patient ID column of this file",
                self.answers.patient_id,
                lambda name: self._set(patient_id=name),
                options=[
                    name for name in self.table if name in (*found.extra, self.answers.patient_id)
                ],
                index=None,
                placeholder="None: use the row number",
                key=f"{self.key} ID",
                width=320,
            )
        if found.extra:
            them = "it" if len(found.extra) == 1 else "them"
            show.note(f"Ignored, as the models do not use {them}: {quoted(found.extra, 12)}.")

    def _set(self, **changes: Any) -> None:
        self.store(replace(self.answers, **changes))

    def _answer(self, part: str, name: str, answer: Any) -> None:
        self._set(**{part: {**getattr(self.answers, part), name: answer}})

    def _show_positions(self) -> None:
        found = self.newcomers
        doubt = next((each for each in found.questions if each.doubt is Doubt.ORDER), None)
        if doubt:
            st.warning(md(f"{doubt.sentence} Check which column is which before any result."))
        else:
            show.text("This file has no header, so its columns are matched by position:")
        order = self.answers.order or next(iter(found.orders or ()), None)
        sources, asking = found.sources, doubt is not None
        if found.orders and len(found.orders) > 1 and (doubt or self.answers.order):
            way = st.radio(
                "Ways in which it could line up",
                found.orders,
                found.orders.index(order) if order in found.orders else 0,
                lambda each: md(f"{quoted(each[:2])} first, {quoted(each[-1:])} last"),
                key=f"{self.key} order {hash(order)}",
            )
            if way != order:
                order, sources, asking = way, dict(zip(way, self.table.columns, strict=True)), True
        pairs = [(ours, theirs) for ours, theirs in sources.items() if theirs][:MOST_COLUMNS]
        rows = [
            [
                quoted(as_text(self.table[theirs][:50]).dropna()[:4]),
                ours,
                self.terms.values_text(ours),
            ]
            for ours, theirs in pairs
        ]
        cells = pd.DataFrame(
            rows, [theirs for _, theirs in pairs], ["Begins with", "Taken as", "In training"]
        )
        with st.container(height=260 if len(cells) > 6 else "content", border=False):
            show.blocks([Table(cells, "In this file")], self.key)
        if asking and order:
            st.button(
                "This matching is right",
                on_click=self._set,
                kwargs={"order": order},
                type="primary",
            )
        if box := widgets.folded("Match the columns by hand", f"{self.key} by hand"):
            with box:
                self._pickers([*self.terms.roles.features[:MOST_COLUMNS], self.terms.roles.label])

    def _ask_for_columns(self, absent: list[str]) -> None:
        st.warning(
            md(
                f"This file has no column for {quoted(absent, 8)}. Say which column holds each, "
                "or that it was not measured."
            )
        )
        self._pickers(absent[:MOST_QUESTIONS])
        unmeasured = dict.fromkeys(name for name in absent if name != self.terms.roles.label)
        if len(unmeasured) > 1:
            columns = {**self.answers.columns, **unmeasured}
            label = f"These {len(unmeasured):,} were not measured"
            st.button(label, on_click=self._set, kwargs={"columns": columns})

    def _pickers(self, names: list[str]) -> None:
        grid, sources = st.grid(3), self.newcomers.sources
        for name in names:
            widgets.bound(
                grid.selectbox,
                md(name),
                (sources[name] or NOT_MEASURED) if name in sources else None,
                lambda new, name=name: self._answer("columns", name, _or_none(new)),  # type: ignore[misc]
                options=[NOT_MEASURED, *self.table.columns.tolist()],
                index=None,
                placeholder="Choose",
                key=f"{self.key} column {name}",
            )

    def _ask(self, question: Question) -> None:
        name, doubt, key = (
            question.column,
            question.doubt,
            f"{self.key} {question.doubt.name} {question.column}",
        )
        waits = (
            "There is no result"
            if question.stops or self.every_row
            else "Those rows get no diagnosis"
        )
        st.warning(md(f"{question.sentence} {waits} until this is settled."))
        both = pd.DataFrame({"In training": question.ours, "In this file": question.theirs}, [name])
        show.blocks([Table(both, "Column")], key)
        if doubt is Doubt.UNITS:
            self._offer_conversion(name, key)
        elif doubt is not Doubt.EXTREME:
            self._offer_translation(question, key)
        ways: dict[str, Callable[[], None]] = {}
        confirm = lambda: self._set(confirm=(*self.answers.confirm, name))  # noqa: E731
        if doubt in (Doubt.UNITS, Doubt.CODES, Doubt.EXTREME):
            ways["These values are right as they are"] = confirm
        if doubt is Doubt.TEXT and not np.isnan([*map(number_within, question.cells)]).any():
            ways["Use the number in each cell"] = lambda: self._answer("odd_cells", name, "number")
        unmeasured = {
            Doubt.TEXT: lambda: self._answer("odd_cells", name, "missing"),
            Doubt.SPELLING: confirm,
            Doubt.EXTREME: lambda: self._translate(name, dict.fromkeys(question.cells)),
        }
        if doubt in unmeasured:
            ways["Count these cells as not measured"] = unmeasured[doubt]
        elif doubt is not Doubt.DIAGNOSIS:
            ways["Count the column as not measured"] = lambda: self._answer("columns", name, None)
        line = st.container(horizontal=True)
        for label, act in ways.items():
            line.button(label, on_click=act, key=f"{key} {label}")

    def _offer_conversion(self, name: str, key: str) -> None:
        before = self.answers.convert.get(name, (1.0, 0.0))
        with st.form(key, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            factor = st.number_input("Multiply by", value=before[0], format="%g", width=160)
            amount = st.number_input("Then add", value=before[1], format="%g", width=160)
            if st.form_submit_button("Convert", type="primary") and factor:
                self._answer("convert", name, (factor, amount))
                st.rerun()

    def _offer_translation(self, question: Question, key: str) -> None:
        name, known = question.column, self.terms.codes(question.column)
        with st.form(f"{key} {hash(question.cells)}", border=False):
            grid, meanings = st.grid(min_column_width=190), {}
            for cell in question.cells[:MOST_QUESTIONS]:
                label = md(f"{quoted([cell])} means")
                if known:
                    options = [*known, NOT_MEASURED]
                    meanings[cell] = grid.selectbox(label, options, None, placeholder="Choose")
                elif (number := grid.number_input(label, value=None, format="%g")) is not None:
                    meanings[cell] = repr(number)
            if st.form_submit_button("Translate", type="primary"):
                self._translate(
                    name, {c: _or_none(m) for c, m in meanings.items() if m is not None}
                )
                st.rerun()

    def _translate(self, name: str, meanings: dict[str, str | None]) -> None:
        self._answer("values", name, {**self.answers.values.get(name, {}), **meanings})

    def _show_answers(self) -> None:
        answers, said = self.answers, {}
        unmeasured = [name for name, source in answers.columns.items() if source is None]
        if unmeasured:
            said[
                f"Not measured, so risks are averaged over likely values: {quoted(unmeasured, 8)}."
            ] = unmeasured
        for name in sorted(answers.named().difference(unmeasured)):
            said[f"{quoted([name])}: {'; '.join(_in_words(answers, name))}."] = [name]
        for sentence, names in list(said.items())[:MOST_QUESTIONS]:
            line = st.container(horizontal=True, vertical_alignment="center")
            line.caption(md(sentence))
            undone, key = answers.without(names), f"{self.key} undo {names[0]}"
            line.button("Undo", key, on_click=self.store, args=(undone,), type="tertiary")


def _or_none(chosen: str | None) -> str | None:
    return None if chosen == NOT_MEASURED else chosen


def _in_words(answers: Answers, name: str) -> list[str]:
    words = [
        f"{quoted([cell])} means {'not measured' if meaning is None else quoted([meaning])}"
        for cell, meaning in answers.values.get(name, {}).items()
    ]
    if source := answers.columns.get(name):
        words.insert(0, f"taken from {quoted([source])}")
    if rule := answers.odd_cells.get(name):
        words.append(f"text counts as {'its number' if rule == 'number' else 'not measured'}")
    if line := answers.convert.get(name):
        added = f", plus {number_text(line[1], 8)}" if line[1] else ""
        words.append(f"multiplied by {number_text(line[0], 8)}{added}")
    return [*words, "confirmed as it is"] if name in answers.confirm else words
