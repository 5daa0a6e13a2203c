"""Who was studied: the flow of patients, Table 1, and how external patients differ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from classifier.blocks import Block, Figure, Paragraph, Table
from classifier.charts.flow import flow_diagram
from classifier.data.arrays import Integers
from classifier.data.classes import Classes
from classifier.data.cohort import Cohort
from classifier.data.summary import describe_features
from classifier.evaluation.results import Evaluation
from classifier.inference import standardised_differences
from classifier.phrases import counted, quoted, shorten
from classifier.study.external import EXTERNAL, TEST_ROWS
from classifier.study.study import Study
from classifier.views.cohort import set_aside
from classifier.views.paper.evidence import Evidence

ALL_UP_TO, OF_MORE = 40, 20  # predictors in a table
MOST_CLASSES = 8  # that get a column of Table 1
FEWEST_PATIENTS = 10  # the values of fewer would tell of single ones
DIFFERENCE = "Standardised difference"
LARGE = 0.25  # a standardised difference worth naming
_CELLS = "Values are median (quartiles), or number (per cent of those recorded)."


def size(cohort: Cohort, rows: Integers) -> str:
    """Patients, and rows too where some patient has several."""
    people = len(np.unique(cohort.patients[rows]))
    patients = counted(people, "patient")
    return patients if people == len(rows) else f"{len(rows):,} rows of {patients}"


def overview(cohort: Cohort) -> str:
    sizes, whole = cohort.class_sizes(), size(cohort, cohort.usable)
    if follow_up := cohort.follow_up:
        _, events, censored = follow_up.counts(cohort.usable)
        return (
            f"Of {whole}, {events:,} had the event within {follow_up.text} and {censored:,} were "
            f"censored sooner: a Kaplan-Meier risk of {follow_up.risk(cohort.usable):.1%}."
        )
    if cohort.classes.two_groups:
        share = sizes.iloc[1] / sizes.sum()
        return f"Of {whole}, {sizes.iloc[1]:,} ({share:.1%}) had the outcome."
    return f"There were {whole}, with {sizes.min():,} to {sizes.max():,} in a class."


def flow(evidence: Evidence) -> Figure:
    study = evidence.study
    cohort, split = study.data()

    def box(title: str, rows: Integers) -> list[str]:
        return [title, size(cohort, rows), *_by_class(cohort.state_names, cohort.states[rows])]

    left_out = [f"{count:,}: {reason}" for reason, count in set_aside(cohort).items()]
    if left_out:
        left_out.insert(0, f"Left out: {counted(len(cohort.table) - len(cohort.usable), 'row')}")
    analysed = box("Analysed", cohort.usable)
    analysed += [
        f"All took part in {each.title}"
        for each in evidence.summaries
        if each.title not in (EXTERNAL, TEST_ROWS)
    ]
    parts = {
        "Training": split.learning,
        "Validation": np.setdiff1d(split.validation, split.learning),
        "Test": split.test,
    }
    apart = []
    if external := evidence.external:
        apart = ["External validation, from another table", counted(external.n_patients, "patient")]
        apart += _by_class(external.state_names, external.states)
    boxes = [box(title, rows) for title, rows in parts.items() if len(rows)]
    start = [f"In the table: {counted(len(cohort.table), 'row')}"]
    return Figure(flow_diagram(start, left_out, analysed, boxes, apart))


def _by_class(names: Sequence[str], labels: Integers) -> list[str]:
    if len(names) > MOST_CLASSES:
        return []
    counts = np.bincount(labels, minlength=len(names))
    return [f"“{shorten(name, 30)}”: {n:,}" for name, n in zip(names, counts, strict=True)]


def table_one(study: Study) -> Iterator[Block]:
    cohort, (features, which) = study.data()[0], _shown(study)
    cells, note = _described(cohort, features), _CELLS
    if cohort.classes.two_groups:
        healthy, disease = (quoted([name]) for name in cohort.classes.names)
        note += f" {_differences(disease, healthy)}"
        if len(cohort.state_names) > 2:
            note += " In these, the others are weighted to stand for the censored."
    elif len(cohort.classes.names) > MOST_CLASSES:
        cells = cells.filter(regex="^(All|Missing)")
    if cohort.candidates:
        note += " The predictors were selected on most of these patients, which widens differences."
    caption = f"The patients analysed, and their values of {which}"
    yield Table(cells, "Predictor", caption)
    yield Paragraph(note, "note")


def case_mix(study: Study, external: Evaluation) -> Iterator[Block]:
    """The training patients beside the external ones."""
    (cohort, split), (features, which) = study.data(), _shown(study)
    label, names = cohort.roles.label, np.array(max(cohort.state_names, external.state_names))
    ours = cohort.features[features].take(split.learning)
    theirs = external.features
    if theirs is None or external.n_patients < FEWEST_PATIENTS:
        features, which = [], "the outcome"
        theirs = pd.DataFrame(index=external.rows)
    else:
        theirs, which = theirs.take(external.rows), f"the outcome and {which}"
    both = pd.concat([ours[features], theirs[features]], ignore_index=True)
    both[label] = names[np.r_[cohort.states[split.learning], external.states]]
    categorical = (label, *(name for name in features if name in cohort.roles.categorical))
    both, rows = both.astype(dict.fromkeys(categorical, "category")), np.arange(len(both))
    by_source = replace(
        cohort,
        table=both,
        features=both,
        roles=replace(cohort.roles, features=tuple(both.columns), categorical=categorical),
        classes=Classes((("Training",), ("External",))),
        labels=(rows >= len(ours)).astype(np.intp),
        patients=rows,
        groups=rows,
        usable=rows,
        follow_up=None,
    )
    apart = standardised_differences(by_source).abs().sort_values(ascending=False)
    large = apart.index[apart > LARGE]
    if cohort.follow_up:  # these counts differ by the length of follow-up too
        large = large[large != label]
    yield Paragraph(
        f"The external patients differed from the training patients by over {LARGE} standard "
        f"deviations in {quoted(large, 8) or 'nothing that was compared'}."
    )
    cells = _described(by_source, [label, *features]).iloc[:, 1:]
    cells = cells.rename(columns=lambda name: name.replace("“", "").replace("”", ""))
    yield Table(cells, "Characteristic", f"The training and the external patients: {which}")
    yield Paragraph(f"{_CELLS} {_differences('external', 'training')}", "note")


def _shown(study: Study) -> tuple[list[str], str]:
    """The features that a table has room for, and which those are."""
    features = study.design.roles.features
    if len(features) <= ALL_UP_TO:
        return list(features), "the predictors"
    return study.importances.nlargest(OF_MORE).index.tolist(), (
        f"the {OF_MORE} of {len(features):,} predictors that the models relied on most. Being "
        "picked so, these differ between the classes by more than they would in new patients"
    )


def _described(cohort: Cohort, features: Sequence[str]) -> pd.DataFrame:
    """Of two categories, the second says it all."""
    parts = describe_features(cohort, features)
    two_groups = cohort.classes.two_groups
    differences = standardised_differences(cohort, features) if two_groups else None
    for name, part in parts.items():
        if len(part) == 2:
            parts[name] = part = part[1:].assign(Missing=part["Missing"].iloc[0])
        part.iloc[0, -1] = part["Missing"].iloc[0] or "0"
        if differences is not None:
            text = f"{differences[name]:z.2f}".replace("-", "−").replace("nan", "undefined")
            part[DIFFERENCE] = [text, *[""] * (len(part) - 1)]
    cells = pd.concat(parts.values())
    return cells.drop(columns="Missing") if cells["Missing"].isin(["", "0"]).all() else cells


def _differences(second: str, first: str) -> str:
    return (
        f"A standardised difference is {second} less {first}, in standard deviations; for "
        "named categories it has no sign."
    )
