"""REDCap exports, in which each instance of a repeating instrument has a row of its own."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from classifier.data.reading.grid import Grid
from classifier.data.reading.options import Findings
from classifier.phrases import counted

# As raw and as labelled exports name them.
_INSTRUMENT = ("redcap_repeat_instrument", "repeat instrument")
_INSTANCE = ("redcap_repeat_instance", "repeat instance")
_EVENT = ("redcap_event_name", "event name")


def join_repeats(grid: Grid, names: list[str], found: Findings) -> tuple[Grid, list[str]]:
    """One row for each record and event, with one instance of each repeating instrument."""
    leading = [name.lower() for name in names[:8]]  # REDCap puts them straight after the record
    instrument, instance, event = (
        next((place for place, name in enumerate(leading) if name in spellings), None)
        for spellings in (_INSTRUMENT, _INSTANCE, _EVENT)
    )
    if not instrument or not instance:
        return grid, names
    places = {"record": 0, "event": event, "instrument": instrument, "instance": instance}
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
        f"{' and event' if event else ''} ({counted(n_joined, 'row')})."
        + (f" Other instances are not used ({counted(n_unused, 'row')})." if n_unused else "")
    )
    joined = Grid(Grid.from_columns(columns).cells, grid.numbers[leaders])
    return joined, [names[column] for column in kept]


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
