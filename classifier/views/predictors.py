"""Which findings matter: the manuscript's part, added value and the fewest features."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import isnan
from typing import NamedTuple

import pandas as pd

from classifier.blocks import Block, Figure, Heading, Paragraph, Table
from classifier.charts.inference import auc_by_features
from classifier.compute import Progress, unwatched
from classifier.data.cohort import Cohort
from classifier.errors import InputError
from classifier.evaluation.intervals import Estimate
from classifier.inference import AddedValue, FewestFeatures, added_value
from classifier.inference.wording import auc_name, model_words, p_cell, ratios_title, weighting
from classifier.phrases import quoted
from classifier.study.choices import Choices
from classifier.study.predictor_choices import PredictorChoices, Trial
from classifier.views import markers, odds


class Analyses(NamedTuple):
    """For a manuscript: paragraphs of Methods, and Results in parts that start with a heading."""

    methods: list[str]
    results: list[Block]


def analyses(cohort: Cohort, choices: Choices) -> Analyses:
    """The ratios, and what else the user set up. There are none for more than two classes."""
    done = Analyses([], [])
    if not cohort.classes.two_groups:
        return done
    # Selected features would have flattered ratios, so these analyses take all candidates.
    selected, cohort, seed = cohort.by_fewest, cohort.unnarrowed, choices.plan.seed
    chosen = choices.predictors.within(cohort)

    @contextmanager
    def part(title: str) -> Iterator[None]:
        done.results.append(Heading(title))
        try:
            yield
        except InputError as error:
            done.results.append(Paragraph(f"This could not be analysed. {error}", "warning"))

    with part(ratios_title(cohort)):
        ratios = odds.find(cohort, chosen, seed)
        done.methods.append(" ".join(odds.methods(ratios)))
        done.results.extend(odds.section(ratios))
    if chosen.report_markers:
        with part("Each marker alone"):
            alone = markers.find(cohort, chosen.sensitivity, seed)
            done.methods.append(" ".join(markers.methods(cohort, chosen.sensitivity)))
            done.results.extend(markers.section(alone, chosen.markers))
    if chosen.new:
        with part("Added value"):
            added = find_added(cohort, chosen, seed)
            done.methods.append(" ".join(added_methods(cohort, added)))
            done.results.extend(added_section(added))
    if selected:
        done.methods.append(selection_methods(cohort))
    return done


def feature_sets(choices: Choices) -> list[str]:
    """A sentence for each set of features that was evaluated on the Predictors page."""
    return [_describe(trial) for trial in choices.predictors.tried]


def _describe(trial: Trial) -> str:
    names = quoted(trial.features, len(trial.features))
    if trial.purpose in ("odds ratios", "hazard ratios"):
        return f"{trial.purpose.capitalize()} of {names}."
    if trial.purpose == "fewest features":
        return f"The fewest features that did nearly as well in the training rows: {names}."
    return f"The value of adding {names} to {quoted(trial.beyond, len(trial.beyond)) or 'nothing'}."


# Added value


def find_added(
    cohort: Cohort, chosen: PredictorChoices, seed: int, progress: Progress = unwatched
) -> AddedValue:
    usual, risk = chosen.usual or (), chosen.threshold
    return added_value(cohort, usual, chosen.new, threshold=risk, seed=seed, progress=progress)


def added_section(added: AddedValue) -> Iterator[Block]:
    yield Paragraph(added.sentence)
    cells = {}
    for name, (each, digits) in _added_measures(added).items():
        value, low, high = (
            f"{part:z.{digits}f}".replace("-", "−") for part in (each.value, each.low, each.high)
        )
        cells[name] = value, "" if isnan(each.low) else f"{low} to {high}"
    if not isnan(added.p):
        test = f"χ² = {added.chi_squared:.2f}, df = {added.freedom}"
        cells[f"Likelihood-ratio test, p\n{test}"] = p_cell(added.p), ""
    frame = pd.DataFrame.from_dict(cells, "index", columns=["Value", "95% interval"])
    yield Table(frame, "Measure", f"The added value of {quoted(added.new)}")


def _added_measures(added: AddedValue) -> dict[str, tuple[Estimate, int]]:
    """Each measure, with the decimals that it is worth."""
    gain = added.net_benefit_difference
    in_1000 = Estimate(1000 * gain.value, 1000 * gain.low, 1000 * gain.high)
    return {
        f"Cross-validated {added.measure} without": (added.base_auc, 3),
        f"Cross-validated {added.measure} with": (added.full_auc, 3),
        f"Change in {added.measure}": (added.auc_difference, 3),
        f"Change in net benefit, in 1,000 patients, {gain.basis}": (in_1000, 0),
    }


def added_spreadsheet(added: AddedValue) -> pd.DataFrame:
    rows: list[tuple[object, ...]] = [
        (name, each.value, each.low, each.high)
        for name, (each, _) in _added_measures(added).items()
    ]
    test = {"χ²": added.chi_squared, "degrees of freedom": added.freedom, "p": added.p}
    rows += [(f"Likelihood-ratio test, {name}", value) for name, value in test.items()]
    table = pd.DataFrame(rows, columns=["Measure", "Value", "95% low", "95% high"])
    return table.assign(Usual=", ".join(added.base), New=", ".join(added.new))


def added_methods(cohort: Cohort, added: AddedValue) -> list[str]:
    usual, words = quoted(added.base, 30) or "no predictor", model_words(cohort)
    return [
        f"Added value was judged by comparing a {words.regression} on {usual} with one that also "
        f"had {quoted(added.new, 30)}, with each number as a straight line on the {words.scale}.",
        *added.methods,
    ]


# The fewest features


def selection_methods(cohort: Cohort) -> str:
    selection = (
        "Features were added one at a time by forward selection, anew inside each fold of a "
        "cross-validation of the training rows, and judged by a ridge "
        f"{model_words(cohort).regression}. The smallest number with an {auc_name(cohort)} within "
        "0.01 of that of all features, and within a standard error of the best number's, was then "
        "selected on all training rows."
    )
    return " ".join([selection, *weighting(cohort)])


def fewest_section(fewest: FewestFeatures) -> Iterator[Block]:
    yield Figure(auc_by_features(fewest))
    if fewest.is_smaller:
        shares = [f"{share:.0%}" for share in fewest.stability]
        cells = pd.DataFrame({"Folds that selected it too": shares}, list(fewest.features))
        yield Table(cells, "Feature, in the order of selection")


def fewest_spreadsheet(fewest: FewestFeatures) -> pd.DataFrame:
    """The curve, with the selected features beside the number at which each enters."""
    table = fewest.curve.set_axis(
        [f"Cross-validated {fewest.measure}", "95% low", "95% high"], axis=1
    )
    if fewest.is_smaller:
        selected = {"Feature added": fewest.features, "Share of folds": fewest.stability}
        table = table.join(pd.DataFrame(selected, range(1, fewest.count + 1)), how="outer")
    return table.rename_axis("Number of features").reset_index()
