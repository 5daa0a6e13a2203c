"""Whether a column is in the training table's units and codes. A sicker population passes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import bdtr

from classifier.data.arrays import Floats, Mask
from classifier.data.cells import cell_text
from classifier.data.matching.questions import Doubt, Question
from classifier.data.profile import SIZE_CENTILES, Profile, centiles, log_sizes
from classifier.phrases import number_text, quoted

SAMPLE_ROWS = 1000
FEWEST_CELLS = 3
LEAST_SHIFT = np.log(1.75)  # of every centile. Pounds for kilograms, at 2.2, is about the least.
FALSE_STOPS = 0.01  # were a population right at the edge of what is allowed


def unfamiliar(features: pd.DataFrame, profile: Profile) -> Mask:
    """Which cells are outside the training range, or of a category that training never saw."""
    found, ranges = np.zeros(features.shape, bool, order="F"), profile.range_table
    if len(ranges):
        places = features.columns.get_indexer(ranges.index)
        values = features.iloc[:, places].to_numpy(float)
        found[:, places] = (values < ranges[0].to_numpy()) | (values > ranges[4].to_numpy())
    for name, known in profile.categories.items():
        column = features[name].cat
        strange = np.append(~column.categories.isin(known), False)
        found[:, features.columns.get_loc(name)] = strange[column.codes]
    return found


def misfits(features: pd.DataFrame, profile: Profile) -> Iterator[Question]:
    """A question for each column of numbers that seems to be in other units or codes."""
    if len(features) < FEWEST_CELLS or not profile.ranges:
        return
    names, ranges = profile.range_table.index, profile.range_table.to_numpy().T
    values = features.iloc[:: len(features) // SAMPLE_ROWS + 1][names].to_numpy(float)
    outside = ((values < ranges[0]) | (values > ranges[4])).sum(axis=0)
    known = (~np.isnan(values)).sum(axis=0)
    coded = is_coded(ranges)
    lacks_a_code = ~((values == ranges[0]).any(axis=0) & (values == ranges[4]).any(axis=0))
    recoded = coded & lacks_a_code & (outside >= np.maximum(FEWEST_CELLS, 0.05 * known))
    elsewhere = outside >= np.maximum(FEWEST_CELLS, 0.95 * known)
    sizes = np.array([profile.sizes.get(name, (np.nan,) * 9) for name in names.tolist()]).T
    for column in np.flatnonzero(
        recoded | elsewhere | _rescaled(log_sizes(values), sizes)
    ).tolist():
        name, cells = names[column], np.unique(values[:, column])
        cells = cells[~np.isnan(cells)]
        ours = span_text(ranges[:, column])
        theirs = span_text(centiles(values[:, [column]], [0, 0.05, 0.5, 0.95, 1])[:, 0])
        as_codes = coded[column] and len(cells) <= 12 and (cells % 1 == 0).all()
        sentence = (
            f"{quoted([name])} seems to be in other {'codes' if as_codes else 'units'}: it is "
            f"{theirs} here, but was {ours} in training."
        )
        codes = tuple(map(cell_text, cells)) if as_codes else ()
        doubt = Doubt.CODES if as_codes else Doubt.UNITS
        yield Question(doubt, name, sentence, True, ours, theirs, codes)


def is_coded(ranges: Floats) -> Mask:
    """Whether columns with these five figures hold a few whole numbers."""
    return (ranges[4] - ranges[0] <= 4) & (ranges[[0, 4]] % 1 == 0).all(axis=0)


def span_text(summary: Floats | tuple[float, ...]) -> str:
    """A column's five figures, as in `Profile.ranges`, in words."""
    least, low, middle, high, greatest = map(number_text, summary)
    if least == greatest:
        return f"always {least}"
    if (least, greatest) == (low, high):
        return f"{least} to {greatest}"
    return f"mostly {low} to {high} (median {middle})"


def _rescaled(logs: Floats, sizes: Floats) -> Mask:
    """Other units move every centile, and some centile beyond where any mix of classes has it."""
    usual, lowest, highest = np.split(sizes, 3)
    shifts = centiles(logs, SIZE_CENTILES) - usual
    # Markers that vary much within a class also vary much between hospitals.
    spread = np.minimum(lowest[2] - lowest[0], highest[2] - highest[0]) / 2.56
    leeway, shares = np.maximum(np.log(1.5), 0.9 * spread), np.c_[SIZE_CENTILES]
    known, found = (~np.isnan(logs)).sum(axis=0), np.zeros(logs.shape[1], bool)
    for side, edge, share in ((1, highest, shares), (-1, lowest, 1 - shares)):
        moved = np.flatnonzero((side * shifts >= LEAST_SHIFT).all(axis=0))
        limits = (side * edge + leeway)[:, np.newaxis, moved]
        within = (side * logs[:, moved] <= limits).sum(axis=1)
        found[moved] |= bdtr(within, known[moved], share).min(axis=0) < FALSE_STOPS / len(found)
    return found
