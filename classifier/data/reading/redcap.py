"""REDCap exports, in which each instance of a repeating instrument has a row of its own."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from classifier.data.reading.grid import Grid
from classifier.data.reading.options import Findings
from classifier.phrases import counted

# As raw and as labelled exports name them.
_OWN_COLUMN = re.compile(
    r"(?:redcap[_ ])?(?:repeat[_ ](instrument|instance)|(event)[_ ]name|(record)[_ ]id)",
    re.IGNORECASE,
)


def join_repeats(grid: Grid, names: list[str], found: Findings) -> tuple[Grid, list[str]]:
    """One row for each record and event, with one instance of each repeating instrument."""
    places = _places(names)
    if not places:
        return grid, names
    instrument, instance, event = places["instrument"], places["instance"], places["event"]
    rows = pd.DataFrame(
        {
            name: "" if place is None else grid.cells.column(place).to_pandas().str.strip()
            for name, place in places.items()
        }
    )
    rows["repeats"] = ~rows["instrument"].isin(["", "NA"]) & (rows["record"] != "")
    found.has_repeats = bool(rows["repeats"].any())
    rule = found.layout.repeats
    if not found.has_repeats or rule == "apart":
        return grid, names
    chosen = _chosen_rows(rows, rule)
    kept = [column for column in range(grid.width) if column not in (instrument, instance)]
    positions, groups = chosen.index.to_numpy(), chosen["group"].to_numpy()
    leaders = positions[np.unique(groups, return_index=True)[1]]
    columns = []
    for cells in grid.cells.select(kept).columns:
        texts = pc.utf8_trim_whitespace(cells)
        filled = ~pc.is_in(texts, pa.array(["", "NA"])).to_numpy()[positions]
        present, first = np.unique(groups[filled], return_index=True)
        sources = leaders.copy()
        sources[present] = positions[filled][first]
        columns.append(cells.take(sources))
    n_joined, n_unused = int(chosen["repeats"].sum()), len(rows) - len(chosen)
    found.notes.append(
        f"REDCap: the {rule} instance of each repeating instrument was joined to its record"
        f"{' and event' if event is not None else ''} ({counted(n_joined, 'row')})."
        + (f" Other instances are not used ({counted(n_unused, 'row')})." if n_unused else "")
    )
    joined = Grid(Grid.from_columns(columns).cells, grid.numbers[leaders])
    return joined, [names[column] for column in kept]


def _places(names: list[str]) -> dict[str, int | None] | None:
    """Where the record, the event, the instrument and the instance are, if this is REDCap's."""
    places = {
        "".join(own.groups("")).lower(): place
        for place, own in reversed(list(enumerate(map(_OWN_COLUMN.fullmatch, names))))
        if own
    }
    if "instrument" not in places or "instance" not in places:
        return None
    if 0 < places["instrument"] == places["instance"] - 1 < 4:
        places.setdefault("record", 0)  # as exported: the record comes first, under any name
    return {"event": None, **places} if "record" in places else None


def _chosen_rows(rows: pd.DataFrame, rule: str) -> pd.DataFrame:
    """The records' own rows, then the instances that join them, with the `group` of each."""
    own = rows[~rows["repeats"]]
    # A repeating event, or a record that is there twice, keeps its rows.
    rows = rows.assign(copy=own.groupby(["record", "event"]).cumcount()).fillna({"copy": 0})
    rows["group"] = rows.groupby(["record", "event", "copy"], sort=False).ngroup()
    rows["number"] = pd.to_numeric(rows["instance"], errors="coerce")
    instances = rows[rows["repeats"]].sort_values(
        "number", kind="stable", ascending=rule == "first"
    )
    return pd.concat([rows[~rows["repeats"]], instances.drop_duplicates(["group", "instrument"])])
