"""Which findings matter: the manuscript's part, added value and the fewest features."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import isnan

import pandas as pd

from classifier.blocks import Block, Figure, Heading, Paragraph, Table
from classifier.charts.inference import auc_by_features
from classifier.compute import Progress, unwatched
from classifier.data.cohort import Cohort
from classifier.data.preparation import prepare_features
from classifier.errors import InputError
from classifier.evaluation.intervals import Estimate
from classifier.inference import AddedValue, FewestFeatures, added_value
from classifier.inference.wording import auc_name, model_words, p_cell, ratios_title, weighting
from classifier.phrases import quoted
from classifier.study.choices import Choices
from classifier.study.predictor_choices import PredictorChoices, Trial
from classifier.views import markers, odds


def sections(cohort: Cohort, choices: Choices) -> Iterator[Block]:
    """The results for a manuscript: the ratios, and what else the user set up.

    Each part starts with a heading. There are none for more than two classes.
    """
    if not cohort.classes.two_groups:
        return
    cohort, seed = _whole(cohort), choices.plan.seed
    chosen = choices.predictors.within(cohort)
    yield from _part(ratios_title(cohort), lambda: odds.section(odds.find(cohort, chosen, seed)))
    if chosen.report_markers:
        yield from _part(
            "Each marker alone",
            lambda: markers.section(markers.find(cohort, chosen.sensitivity, seed), chosen.markers),
        )
    if chosen.new:
        yield from _part("Added value", lambda: added_section(find_added(cohort, chosen, seed)))


def methods(cohort: Cohort, choices: Choices) -> list[str]:
    """A paragraph of Methods for each of `sections`, and one on features that were selected."""
    if not cohort.classes.two_groups:
        return []
    selected, cohort, seed = selected_here(cohort, choices), _whole(cohort), choices.plan.seed
    chosen = choices.predictors.within(cohort)
    paragraphs = [_prose(lambda: odds.methods(odds.find(cohort, chosen, seed)))]
    if chosen.report_markers:
        paragraphs.append(" ".join(markers.methods(cohort, chosen.sensitivity)))
    if chosen.new:
        paragraphs.append(_prose(lambda: added_methods(cohort, find_added(cohort, chosen, seed))))
    if selected:
        paragraphs.append(selection_methods(cohort))
    return list(filter(None, paragraphs))


def feature_sets(choices: Choices) -> list[str]:
    """A sentence for each set of features that was evaluated on the Predictors page."""
    return [_describe(trial) for trial in choices.predictors.tried]


def selected_here(cohort: Cohort, choices: Choices) -> bool:
    """Whether the signature in use is the fewest features, and not a comparison's."""
    # The signature has the file's own names, and the cohort the user's.
    spellings = choices.in_force.signature or (), cohort.roles.features
    return bool(choices.in_force.signature) and any(
        Trial("fewest features", tuple(sorted(names))) in choices.predictors.tried
        for names in spellings
    )


def _describe(trial: Trial) -> str:
    names = quoted(trial.features, len(trial.features))
    if trial.purpose in ("odds ratios", "hazard ratios"):
        return f"{trial.purpose.capitalize()} of {names}."
    if trial.purpose == "fewest features":
        return f"The fewest features that did nearly as well in the training rows: {names}."
    return f"The value of adding {names} to {quoted(trial.beyond, len(trial.beyond)) or 'nothing'}."


def _whole(cohort: Cohort) -> Cohort:
    """The cohort as it was before a signature narrowed it, whose ratios would be flattered."""
    if not (roles := cohort.selected_from):
        return cohort
    features = prepare_features(cohort.table, roles).features
    return replace(cohort, roles=roles, features=features, selected_from=None)


def _part(title: str, make: Callable[[], Iterator[Block]]) -> list[Block]:
    try:
        return [Heading(title), *make()]
    except InputError as error:
        return [Heading(title), Paragraph(f"This could not be analysed. {error}", "warning")]


def _prose(make: Callable[[], list[str]]) -> str:
    try:
        return " ".join(make())
    except InputError:  # the results say why
        return ""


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
    in_100 = Estimate(100 * gain.value, 100 * gain.low, 100 * gain.high)
    return {
        f"Cross-validated {added.measure} without": (added.base_auc, 3),
        f"Cross-validated {added.measure} with": (added.full_auc, 3),
        f"Change in {added.measure}": (added.auc_difference, 3),
        f"Change in net benefit, in 100 patients, {gain.basis}": (in_100, 1),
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
        "0.01 of that of all features was then selected on all training rows."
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
