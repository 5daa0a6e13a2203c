"""From a saved study and a table, back to the choices that lead to the saved models."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from classifier.data.column_choices import ColumnChoices
from classifier.data.words import renamed
from classifier.errors import InputError
from classifier.study.choices import Adopted, Choices
from classifier.study.source import Source
from classifier.study.study import Study


class Opened(NamedTuple):
    """What a session needs to carry on with a saved study."""

    source: Source
    choices: Choices
    saved: Study


def restored(saved: Study, source: Source) -> Opened | None:
    """The whole study, if this is its table; or its choices, if only its test file is lacking."""
    design = saved.design
    if saved.own_table(source.table) is not None:
        saved = saved.with_table(source.table)
        return with_patients(saved, replace(source, table=saved.data()[0].as_filed.table))
    columns = (design.filed or design).columns
    if len(source.table) == design.plan.first_rows and (*source.table,) == columns:
        choices = with_patients(saved, source).choices
        plan = replace(choices.plan, first_rows=None, test_file=False)
        adopted = choices.adopted and replace(choices.adopted, plan=plan)
        return Opened(source, replace(choices, plan=plan, adopted=adopted), saved)
    return None


def with_patients(saved: Study, source: Source) -> Opened:
    """The study on its own table, as it was trained, even if today's guesses would differ."""
    design, choices = saved.design, saved.record.choices
    roles = design.table_roles
    columns = ColumnChoices.of(roles, source.kinds)
    with suppress(InputError):
        if choices.columns and choices.columns.settle(source.table, source.kinds).roles == roles:
            columns = choices.columns
    signature = None
    if design.selected_from:
        signature = renamed(design.roles, design.words.backward()).features
    plan = replace(design.plan, test_file=design.plan.first_rows is not None)
    choices = replace(
        choices,
        columns=columns,
        words=design.words,
        plan=plan,
        final=design.final,
        settings=replace(design.settings, winner=None),
        adopted=Adopted(columns, plan, signature, design.settings.winner, design.by_fewest),
    )
    return Opened(source, choices, saved)
