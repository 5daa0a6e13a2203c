"""Asking what is unclear about a second table, with the training values beside its own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from classifier.blocks import Table
from classifier.data.cells import as_text
from classifier.data.matching import Answers, Doubt, Newcomers, Terms
from classifier.phrases import number_text, quoted
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.panels import doubts
from classifier.ui.panels.doubts import NOT_MEASURED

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
        if self.newcomers.by_position:
            self._show_positions()
        self._ask_for_columns()
        self._ask_about_values()
        self._show_answers()
        self._offer_ids()
        if extra := self.newcomers.extra:
            them = "it" if len(extra) == 1 else "them"
            show.note(f"Ignored, as the models do not use {them}: {quoted(extra, 12)}.")

    def _button(
        self, label: str, answered: Answers, key: str = "", kind: Any = "secondary"
    ) -> None:
        key = f"{self.key} {label} {key}"
        st.button(label, key, on_click=self.store, args=(answered,), type=kind)

    def _show_positions(self) -> None:
        found = self.newcomers
        doubt = next((each for each in found.questions if each.doubt is Doubt.ORDER), None)
        if doubt:
            st.warning(md(f"{doubt.sentence} Check which column is which before any result."))
        else:
            show.text("This file has no header, so its columns are matched by position:")
        orders, sources = found.orders or [], found.sources
        order = in_force = self.answers.order or next(iter(orders), None)
        if len(orders) > 1 and (doubt or self.answers.order):
            order = st.radio(
                "Ways in which it could line up",
                orders,
                orders.index(in_force) if in_force in orders else 0,
                lambda each: md(f"{quoted(each[:2])} first, {quoted(each[-1:])} last"),
                key=f"{self.key} order {hash(in_force)}",
            )
        if order and order != in_force:
            sources = dict(zip(order, self.table.columns, strict=True))
        self._show_pairs({theirs: ours for ours, theirs in sources.items() if theirs})
        if order and (doubt or order != in_force):
            self._button(
                "This matching is right", replace(self.answers, order=order), kind="primary"
            )
        if box := widgets.folded("Match the columns by hand", f"{self.key} by hand"):
            with box:
                self._pickers([*self.terms.roles.features[:MOST_COLUMNS], self.terms.roles.label])

    def _show_pairs(self, taken_as: dict[str, str]) -> None:
        rows = {
            theirs: {
                "Begins with": quoted(as_text(self.table[theirs][:50]).dropna()[:4]),
                "Taken as": ours,
                "In training": self.terms.values_text(ours),
            }
            for theirs, ours in list(taken_as.items())[:MOST_COLUMNS]
        }
        if rows:
            with st.container(height=260 if len(rows) > 6 else "content", border=False):
                show.blocks([Table(pd.DataFrame(rows).T, "In this file")], self.key)

    def _ask_for_columns(self) -> None:
        absent = [each.column for each in self.newcomers.questions if each.doubt is Doubt.COLUMN]
        if not absent:
            return
        st.warning(
            md(
                f"This file has no column for {quoted(absent, 8)}. Say which column holds each, "
                "or that it was not measured."
            )
        )
        self._pickers(absent[:MOST_QUESTIONS], "absent")
        unmeasured = dict.fromkeys(name for name in absent if name != self.terms.roles.label)
        if len(unmeasured) > 1:
            answered = replace(self.answers, columns={**self.answers.columns, **unmeasured})
            self._button(f"These {len(unmeasured):,} were not measured", answered)

    def _pickers(self, names: list[str], key: str = "") -> None:
        def store(name: str, chosen: str | None) -> None:
            source = None if chosen == NOT_MEASURED else chosen
            self.store(self.answers.given_also("columns", name, source))

        grid, sources = st.grid(3), self.newcomers.sources
        for name in names:
            widgets.bound(
                grid.selectbox,
                md(name),
                (sources[name] or NOT_MEASURED) if name in sources else None,
                partial(store, name),
                options=[NOT_MEASURED, *self.table.columns.tolist()],
                index=None,
                placeholder="Choose",
                key=f"{self.key} {key} column {name}",
            )

    def _ask_about_values(self) -> None:
        questions = [each for each in self.newcomers.questions if each.ours]
        for question in questions[:MOST_QUESTIONS]:
            with st.container(border=True):
                doubts.ask(
                    question._replace(stops=question.stops or self.every_row),
                    self.terms.codes(question.column),
                    self.answers,
                    self.store,
                    f"{self.key} {question.doubt.name} {question.column}",
                )
        unusual = [each.column for each in questions if each.doubt in doubts.MAY_BE_RIGHT]
        if len(unusual) > 3:
            label = f"The numbers in all {len(unusual):,} columns are right as they are"
            self._button(label, self.answers.confirming(unusual))

    def _show_answers(self) -> None:
        answers = self.answers
        if unmeasured := [name for name, source in answers.columns.items() if source is None]:
            averaged = "Not measured, so risks are averaged over likely values"
            self._undoable(f"{averaged}: {quoted(unmeasured, 8)}.", unmeasured)
        others = sorted(answers.named().difference(unmeasured))
        for name in others[:MOST_QUESTIONS]:
            self._undoable(f"{quoted([name])}: {'; '.join(self._in_words(name))}.", [name])
        if rest := others[MOST_QUESTIONS:]:
            self._undoable(f"You also answered for {quoted(rest, 8)}.", rest)

    def _undoable(self, sentence: str, names: list[str]) -> None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(md(sentence), width="content")
            self._button("Undo", self.answers.without(names), names[0], "tertiary")

    def _in_words(self, name: str) -> Iterator[str]:
        answers = self.answers
        if source := answers.columns.get(name):
            yield f"taken from {quoted([source])}"
        for cell, meaning in answers.values.get(name, {}).items():
            yield f"{quoted([cell])} means {quoted([meaning]) if meaning else 'not measured'}"
        if rule := answers.odd_cells.get(name):
            yield f"text counts as {'its number' if rule == 'number' else 'not measured'}"
        if line := answers.convert.get(name):
            added = f", plus {number_text(line[1], 8)}" if line[1] else ""
            yield f"multiplied by {number_text(line[0], 8)}{added}"
        if name in answers.confirm and name in self.terms.profile.categories:
            yield "what training never saw counts as not measured"
        elif name in answers.confirm:
            yield "confirmed as it is"

    def _offer_ids(self) -> None:
        found, chosen = self.newcomers, self.answers.patient_id
        if chosen or (found.ids is None and found.extra):
            offered = {*found.extra, chosen}
            widgets.bound(
                st.selectbox,
                "Patient ID column of this file",
                chosen,
                lambda name: self.store(replace(self.answers, patient_id=name)),
                options=[name for name in self.table if name in offered],
                index=None,
                placeholder="None: use the row number",
                key=f"{self.key} ID",
                width=320,
            )
