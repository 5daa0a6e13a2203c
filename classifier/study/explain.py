"""Why one patient got a diagnosis."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from classifier.data.matching import Newcomers
from classifier.errors import InputError
from classifier.kinds.base import Reasons
from classifier.phrases import counted
from classifier.study.design import Predictor
from classifier.study.notes import NO_VALUE, row_notes


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """One patient under each model. The facts in each model's `reasons` are attributes too.

    verdicts : by model, the diagnosis, the calibrated risk, and the raw share behind it
    lead : the recommended model's diagnosis and risk, with `low` and `high` for its 95% interval
    rules : by model, the rule that decided this diagnosis
    most_telling : the missing feature whose value would move the risks most
    patient, row : the ID and the row's number from 1, where there are any
    recorded : the diagnosis in the table
    part : where the row is in the split, "unused", "held out" in a fold, or "external"

    Example
    -------
    `study.explain("9010258").verdicts`, or `.midpoint`, `.contributions` and `.path(0)`.
    """

    predictor: Predictor
    values: pd.Series
    verdicts: pd.DataFrame
    lead: pd.Series
    reasons: dict[str, Reasons]
    rules: dict[str, str]
    notes: str
    most_telling: str | None
    patient: str | None = None
    row: int | None = None
    recorded: str | None = None
    part: str | None = None

    def __repr__(self) -> str:
        return f"<Explanation: {counted(len(self.verdicts), 'model')}>"

    def __getattr__(self, name: str) -> Any:
        for reasons in vars(self).get("reasons", {}).values():
            if name in reasons.facts:
                return reasons.facts[name]
        raise AttributeError(f"No model of this study gives {name!r}.")

    def verdict(self, model: str) -> tuple[str, float]:
        """A model's diagnosis and risk."""
        return self.verdicts["diagnosis"][model], self.verdicts["risk"][model]

    @property
    def models_agree(self) -> bool:
        return self.verdicts["diagnosis"].nunique() == 1

    @property
    def who(self) -> str:
        """A heading. A row's number is never called an ID."""
        if self.patient is not None:
            return f"Patient {self.patient}"
        return f"Row {self.row:,} of the table" if self.row else "New patient"


def explain_row(
    predictor: Predictor, row: pd.DataFrame, source: Newcomers | None = None, /, **identity: Any
) -> Explanation:
    """`row` holds the prepared features of one patient. `identity` are the last four fields."""
    notes = row_notes(predictor, row, source)
    if notes.obstacles[NO_VALUE][0]:
        raise InputError(
            f"None of the {counted(row.shape[1], 'feature')} has a value that the models know, so "
            "there is no diagnosis. Give at least one."
        )
    if not notes.diagnosed[0]:
        raise InputError(notes.texts[0])
    case, models, said = predictor.case(row), predictor.fitted, predictor.predict(row)
    verdicts = {
        name: (case.classes[each.called[0]], each.risk[0], each.of_diagnosis(each.shares)[0])
        for name, each in said.items()
    }
    return Explanation(
        predictor,
        row.iloc[0],
        pd.DataFrame(verdicts.values(), list(verdicts), ["diagnosis", "risk", "share"]),
        predictor.lead(row, said).iloc[0],
        {name: model.kind.explain(model.estimator, case) for name, model in models.items()},
        {name: model.rule_for(case) for name, model in models.items()},
        notes.texts[0],
        predictor.most_telling(row),
        **identity,
    )


def explain_newcomer(
    predictor: Predictor, newcomers: Newcomers, row: int, **more: Any
) -> Explanation:
    """One row of a second table."""
    one = newcomers.only(slice(row, row + 1))
    patient = None if one.ids is None or pd.isna(one.ids.iloc[0]) else one.ids.iloc[0]
    return explain_row(predictor, one.features, one, patient=patient, row=row + 1, **more)
