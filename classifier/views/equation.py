"""The risk equation on paper: in full, and as a nomogram with a points chart."""

from collections.abc import Iterator
from math import ceil

import numpy as np
import pandas as pd

from classifier.blocks import Block, Figure, Paragraph, Table
from classifier.charts import nomogram as drawing
from classifier.errors import InputError
from classifier.evaluation.results import Evaluation
from classifier.models.equation.parts import Curve, Part, parts
from classifier.phrases import counted, quoted, risk_text, with_unit
from classifier.study.model import FittedModel
from classifier.study.study import Study
from classifier.views import markup, provenance
from classifier.views.points import Points, Scale

MOST_PRINTED_ROWS = 300
PRINTED_ERROR = 0.001  # in the score, from all the rounding of the curves together
# Pixels in print. A sheet of Letter paper holds 950, and a fuller page is scaled down to fit.
SHEET, MOST_HEIGHT, TITLE_AND_FOOT = 930, 1100, 60
_COMPACT = "h1 { font-size: 1.5rem; } h1, p, figure, .cc-scroll { margin: 0.3rem 0; }"
_LINKS = {
    "logit": ("1 / (1 + exp(−score))", "odds ratios"),
    "cloglog": ("1 − exp(−exp(score))", "hazard ratios"),
}
FEWER_FEATURES = (
    "The Predictors page finds the fewest features that do about as well, and switches to them in "
    "one click."
)


def printable(study: Study) -> FittedModel:
    """The study's risk equation, or an InputError that says how to get one."""
    if study.printable:
        return study.printable
    if not study.design.classes.two_groups:
        raise InputError(
            "A risk equation needs two groups, and this study keeps "
            f"{len(study.design.classes.names)} classes apart. Choose on the Data page which of "
            "them are the disease."
        )
    raise InputError(
        "This file was saved without a risk equation. Train again from its original table, and "
        "save the study anew."
    )


def printed(study: Study) -> list[Block]:
    """The whole equation in the table's units, or a note on why it cannot be printed."""
    try:
        return _printed(study)
    except InputError as error:
        return [Paragraph(str(error), "note")]


def nomogram(study: Study) -> list[Block]:
    """The nomogram and the points chart, or a note on why there is none."""
    try:
        return require_nomogram(study)
    except InputError as error:
        return [Paragraph(str(error), "note")]


def nomogram_sheet(study: Study, *evaluations: Evaluation) -> str:
    """The nomogram and its chart as a web page that prints on one sheet."""
    account = Paragraph(provenance.in_brief(study, *evaluations), "note")
    blocks = [*require_nomogram(study), account]
    zoom = min(SHEET / (TITLE_AND_FOOT + sum(map(_height, blocks))), 1)
    fitting = f"<style>@media print {{ {_COMPACT} main {{ zoom: {zoom:.2f}; }} }}</style></head>"
    page = markup.document(f"Risk of {provenance.outcome(study)}", blocks)
    return page.replace("</head>", fitting, 1)


def _printed(study: Study) -> list[Block]:
    model = printable(study).estimator
    found, start, rows = parts(model), model.intercept_, []
    if sum(1 if isinstance(p, Curve) else len(p) for p in found.values()) > MOST_PRINTED_ROWS:
        raise InputError(
            f"With {counted(len(found), 'feature')}, the equation is too long to print. The study "
            f"file holds it. {FEWER_FEATURES}"
        )
    for name, part in found.items():
        if isinstance(part, Curve):
            short = _rounded(part, PRINTED_ERROR / len(found))
            start += short.constant
            rows.append((with_unit(name, study.design.units), _variable(short), _sum(short)))
        else:
            first = next(iter(part.values()))
            start += first
            rows += [(name, each, plain_number(round(part[each] - first, 4))) for each in part]
    columns = ["Feature", "Value", "Adds to the score"]
    table = pd.DataFrame([("Intercept", "", plain_number(round(start, 4))), *rows], columns=columns)
    formula, ratios = _LINKS[model.link]
    text = (
        f"The risk of {provenance.disease(study)} is {formula}. The score is the intercept plus "
        "what each feature adds. A number is first held within its limits: a value beyond one "
        "counts as that limit."
    )
    if any(isinstance(part, Curve) and part.knots for part in found.values()):
        text += " (x − k)₊³ is the cube of x − k where that is positive, and otherwise 0."
    if any(isinstance(part, Curve) and part.shift is not None for part in found.values()):
        text += " ln is the natural logarithm."
    note = (
        f"The weights are shrunk to predict well, so they are not estimates of {ratios}. The "
        "equation needs every value; the calculator averages over those that are missing."
    )
    if unused := [name for name in study.design.roles.features if name not in found]:
        note += f" Nothing is added for {quoted(unused, 12)}: too few patients differed."
    caption = "The risk equation"
    return [
        Paragraph(text),
        Table(table.set_index("Feature"), "Feature", caption),
        Paragraph(note, "note"),
    ]


def _rounded(curve: Curve, tolerance: float) -> Curve:
    """The curve with the fewest digits that keep it within `tolerance`."""
    values = curve.between(curve.low, curve.high, 200)
    for digits in range(4, 18):
        low, high, shift, slope, *bends = (
            float(f"{each:.{digits}g}")
            for each in (
                *(curve.low, curve.high, curve.shift or 0, curve.slope),
                *(*curve.knots, *curve.cubics),
            )
        )
        short = curve._replace(
            low=low,
            high=high,
            shift=None if curve.shift is None else shift,
            slope=slope,
            knots=tuple(bends[: len(curve.knots)]),
            cubics=tuple(bends[len(curve.knots) :]),
        )
        errors = curve.at(values) - short.at(values)
        if np.ptp(errors) <= tolerance and low < high:
            break
    return short._replace(constant=short.constant + float(errors.mean()))


def _variable(curve: Curve) -> str:
    limits = f"held within {plain_number(curve.low)} and {plain_number(curve.high)}"
    if curve.shift is None:
        return f"x = value, {limits}"
    logged = f"value + {plain_number(curve.shift)}" if curve.shift else "value"
    return f"x = ln({logged}), the value {limits}"


def _sum(curve: Curve) -> str:
    bends = (
        f" {_signed(weight)} × (x {_signed(-knot)})₊³"
        for knot, weight in zip(curve.knots, curve.cubics, strict=True)
    )
    return f"{plain_number(curve.slope)} × x{''.join(bends)}"


def _signed(value: float) -> str:
    return f"{'+' if value > 0 else '−'} {plain_number(abs(value))}"


def plain_number(value: float) -> str:
    """All its digits, as a spreadsheet would take them, but with a real minus sign."""
    is_moderate = value == 0 or 1e-12 < abs(value) < 1e15
    digits = np.format_float_positional(abs(value), trim="-") if is_moderate else str(abs(value))
    return f"−{digits}" if value < 0 else digits


def require_nomogram(study: Study) -> list[Block]:
    """As `nomogram`, but with an InputError where there is none."""
    model = printable(study)
    found = parts(model.estimator)
    too_large = InputError(
        f"With {counted(len(found), 'feature')}{_categories(found)}, a nomogram does not fit on a "
        f"page. {FEWER_FEATURES}"
    )
    if len(found) > MOST_PRINTED_ROWS:  # before any work
        raise too_large
    points = Points.of(found, model.estimator, _whole(study)) if found else None
    if points is None or len(set(points.risks().values())) < 2:
        raise InputError(
            "The equation gives all patients about the same risk, so there is nothing to draw. "
            "Add features that tell the diagnoses apart."
        )
    scales = {name: scale for name, scale in points.scales.items() if any(scale.points.values())}
    axes, rows = {}, {}
    for name, scale in scales.items():
        draw = drawing.number_axis if isinstance(found[name], Curve) else drawing.category_axis
        axes[with_unit(name, study.design.units)] = draw(_labelled(scale))
        rows[with_unit(name, study.design.units)] = _pairs(_labelled(scale))
    risks = _pairs([(str(total), f"{risk:.1%}") for total, risk in points.risks().items()])
    chart = pd.DataFrame({"Value → points": rows})
    totals = pd.DataFrame({"Total → risk": [risks]}, [f"Risk of {provenance.disease(study)}"])
    figure = drawing.nomogram(axes, *_totals_and_risks(points), provenance.disease(study))
    caption = (
        "Find each value on its axis and read its points on the top ruler. Add them up, and read "
        "the risk under the total."
    )
    if any(len(each) > 1 for each in axes.values()):
        caption += " Where a feature has several lines, use the one that holds the value."
    unused = [name for name in study.design.roles.features if name not in scales]
    blocks: list[Block] = [
        Figure(figure, caption),
        Table(chart, "Feature", "Points chart"),
        Table(totals, "Result", "From points to risk"),
        Paragraph(" ".join(_how_to_read(study, points, unused))),
    ]
    if sum(map(_height, blocks)) > MOST_HEIGHT:
        raise too_large
    return blocks


def _height(block: Block) -> float:
    """About how many pixels a block takes in print, erring on the high side."""
    match block:
        case Figure(chart):
            return chart.layout.height + 35
        case Table(cells):
            rows = zip(cells.index, cells.iloc[:, 0], strict=True)
            return 42 + sum(5 + 14 * ceil(max(len(a) / 26, len(b) / 90)) for a, b in rows)
        case Paragraph(text):
            return 4 + 15 * ceil(len(text) / 100)
    raise TypeError(block)


def _how_to_read(study: Study, points: Points, unused: list[str]) -> Iterator[str]:
    yield (
        "Between two listed values or totals, go in proportion; beyond the first or the last, use "
        "that one. Every value is needed."
    )
    if unused:
        yield f"There are no points for {quoted(unused, 4)}."
    lowest = printable(study).lowest_risk
    if 0 < (total := points.total_at(lowest)) <= points.highest_total:
        yield (
            f"The study's threshold for {provenance.disease(study)}, a risk of "
            f"{risk_text(lowest)}, is reached at {counted(ceil(total), 'point')}."
        )
    yield (
        "Rounding to points moves a risk read from the chart by at most "
        f"{ceil(1000 * points.largest_error()) / 10:.1f} percentage points from the equation's, "
        "if all roundings fall the same way."
    )


def _categories(found: dict[str, Part]) -> str:
    count = sum(len(part) for part in found.values() if not isinstance(part, Curve))
    return f" and {count:,} categories" if count > 2 * len(found) else ""


def _whole(study: Study) -> set[str]:
    """The features whose training values seem all to be whole numbers."""
    if study.imputer is None:
        return set()
    ranges, levels = study.design.profile.ranges, study.imputer.levels
    return {
        name
        for name, row in zip(study.imputer.features, levels, strict=True)
        if name in ranges and not (np.append(row, ranges[name][::4]) % 1).any()
    }


def _labelled(scale: Scale) -> list[tuple[str, int]]:
    return [
        (value if isinstance(value, str) else plain_number(value), points)
        for value, points in scale.points.items()
    ]


def _pairs(pairs: list[tuple[str, int]] | list[tuple[str, str]]) -> str:
    """A line breaks between the pairs, never within one."""
    return "; ".join(f"{given}\u00a0→\u00a0{result}" for given, result in pairs)


def _totals_and_risks(points: Points) -> tuple[list[drawing.Mark], list[drawing.Mark]]:
    """Both axes, over the totals at which the risk moves."""
    first, *_, last = points.risks()
    step = next(each for each in (1, 2, 5, 10, 20, 25, 50, 100, 200) if last - first <= 12 * each)
    first, last = first // step * step, ceil(last / step) * step

    def mark(total: float, label: str) -> drawing.Mark:
        return drawing.Mark(100 * (total - first) / (last - first), label, needed=False)

    totals = [mark(total, str(total)) for total in range(first, last + 1, step)]
    by_roundness = (50, 10, 90, 1, 99, 30, 70, 5, 95, 20, 80, 40, 60, 2, 98, 0.1, 99.9)
    at = {f"{risk:g}%": points.total_at(risk / 100) for risk in by_roundness}
    risks = [mark(total, label) for label, total in at.items() if first <= total <= last]
    if len(risks) < 3:
        risks = [mark(total, f"{risk:.1%}") for total, risk in points.risks().items()]
    return totals, risks
