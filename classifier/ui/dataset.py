"""An uploaded table, read and with roles suggested."""

from dataclasses import dataclass, field, replace

import pandas as pd

from classifier.data.columns import PREDICTIVE, Kind, column_kinds
from classifier.data.draft import Draft
from classifier.data.matching import append_test_rows
from classifier.data.reading import Reading, ReadOptions, read_file
from classifier.data.split import SplitPlan


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class Request:
    """The files to read, and how."""

    upload: Upload
    options: ReadOptions = field(default_factory=ReadOptions)
    test_upload: Upload | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    """`table` holds the rows of `reading`, followed by those of the test file if there is one."""

    request: Request
    reading: Reading
    table: pd.DataFrame
    kinds: dict[str, Kind]
    notes: list[str]

    @classmethod
    def read(cls, request: Request) -> "Dataset":
        reading = read_file(request.upload.content, request.options)
        table, kinds, notes = reading.table, column_kinds(reading.table), reading.notes
        if request.test_upload:
            test = read_file(request.test_upload.content, replace(request.options, sheet=None))
            table = append_test_rows(
                table, test.table, [name for name in kinds if kinds[name] in PREDICTIVE]
            )
            turned_text = table.columns[table.dtypes == "str"]
            kinds |= {
                name: Kind.MIXED for name in turned_text if kinds[name] in (Kind.NUMBER, Kind.EMPTY)
            }
            notes = notes + [f"Test file: {note}" for note in test.notes]
        return cls(request, reading, table, kinds, notes)

    def draft(self, earlier: Draft | None) -> Draft:
        """The earlier choices if there are any, otherwise the suggestions."""
        draft = earlier or Draft.suggested(self.table, self.kinds)
        if self.request.test_upload and draft.patient_id:
            ids = self.reading.table[draft.patient_id].astype("str")
            counts_rows = ids.str.isdigit().all() and ids.iloc[0] in ("0", "1")
            if (
                counts_rows
                and self.table[draft.patient_id].astype("str").iloc[len(ids)] == ids.iloc[0]
            ):
                return replace(draft, patient_id=None)  # each file numbers its own rows
        return draft

    def plan(self, earlier: SplitPlan) -> SplitPlan:
        return replace(
            earlier, first_rows=len(self.reading.table) if self.request.test_upload else None
        )
