"""A comparison in words and tables, for the page and for the report."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import pandas as pd

from classifier.blocks import Block, Bullets, Figure, Heading, Paragraph, Table
from classifier.charts import comparison as charts
from classifier.comparison.metrics import METRICS
from classifier.comparison.recipe import short_name
from classifier.comparison.results import Comparison
from classifier.comparison.score import weighted_axes
from classifier.comparison.selection import FEWEST_FEATURES, ONE_BY_ONE_UP_TO, WIDE_STEP
from classifier.data.split import INNER_FOLDS
from classifier.phrases import counted, listed, quoted


def method(comparison: Comparison) -> str:
    selectors = comparison.folds["selector"].unique().tolist()
    choice = (
        f"{INNER_FOLDS} inner folds chose between {listed(selectors)} to rank them"
        if len(selectors) > 1
        else "LDA ranked them, the table being too large for an SVM"
    )
    return (
        f"{counted(len(comparison.scores), 'pipeline')} ran on "
        f"{counted(comparison.n_rows, 'row')}, under the same {comparison.n_repeats} × "
        f"{comparison.protocol.folds} stratified folds of whole patients (seed "
        f"{comparison.protocol.seed}). In each fold, features were imputed, standardised, "
        f"resampled, and eliminated down to at least {FEWEST_FEATURES}: one at a time, or "
        f"{WIDE_STEP:.0%} of them at a time beyond {ONE_BY_ONE_UP_TO} columns. {choice}."
    )


def floor(comparison: Comparison, board: pd.DataFrame, by: str) -> float | None:
    """What guessing scores, if a dummy took part."""
    dummies = board[by][comparison.is_dummy(board.index)]
    return float(dummies.max()) if len(dummies) else None


def is_no_better_than_guessing(comparison: Comparison, board: pd.DataFrame) -> bool:
    return bool(board["tied"][comparison.is_dummy(board.index)].any())


def verdict(comparison: Comparison, board: pd.DataFrame, by: str) -> list[str]:
    best, n_tied = board.iloc[0], int(board["tied"].sum()) - 1
    lead = f"{short_name(board.index[0])} ranks first, with {charts.TITLES[by]} {best[by]:.3f}"
    if by == "mlcps":
        lead += f", {best['share_of_maximum']:.0%} of the maximum"
        lead += ". MLcps sums up seven measures, such as sensitivity and AUC"
    sentences = [f"{lead}."]
    if is_no_better_than_guessing(comparison, board):
        guess = floor(comparison, board, by)
        return [f"No pipeline clearly beats guessing, which scores {guess:.3f}.", *sentences]
    rivals = []
    if n_tied:
        rivals.append(f"{counted(n_tied, 'other')} cannot be told from it (★).")
    if (guess := floor(comparison, board, by)) is not None:
        rivals.append(f"Guessing scores {guess:.3f}.")
    rivals.append("The best of many is partly lucky, so expect a little less on new patients.")
    return [*sentences, " ".join(rivals)]


def signature_sentence(comparison: Comparison) -> str:
    best = f"the {counted(len(comparison.signature_pipelines), 'best pipeline')} by F1"
    if comparison.signature:
        return (
            f"{counted(len(comparison.signature), 'feature')} selected by all of {best}: "
            f"{quoted(comparison.signature, 30)}."
        )
    if not comparison.signature_pipelines:
        return "Only dummies took part, so there is no signature."
    return (
        f"No feature was selected by all of {best}, so the signature is empty. That happens when "
        "several features say the same, or none says much. The chart shows those selected most "
        "often."
    )


def leaderboard(board: pd.DataFrame, brief: bool = False) -> Table:
    cells = {
        "MLcps": board["mlcps"].map("{:.3f}".format),
        "Of the maximum": board["share_of_maximum"].map("{:.1%}".format),
    }
    for key in ["f1", "roc_auc"] if brief else METRICS:
        cells[METRICS[key]] = board[key].map("{:.3f}".format)
    cells["Brier score\nlower is better"] = board["brier"].map("{:.3f}".format)
    names = charts.starred(board["tied"].rename(index=short_name))
    return Table(pd.DataFrame(cells).set_axis(names), "Pipeline\n★ first, or tied with the first")


def failures(comparison: Comparison) -> list[str]:
    reasons = pd.Series(comparison.failures, dtype="str")
    return [
        f"Could not run: {quoted(names.index, 4)}. {reason}"
        for reason, names in reasons.groupby(reasons, sort=False)
    ]


def section(comparison: Comparison, weights: Mapping[str, float], by: str) -> Iterator[Block]:
    """The supplement's part on the comparison."""
    board = comparison.leaderboard(weights, by)
    changed = [f"{METRICS[name]} × {weight:g}" for name, weight in weights.items() if weight != 1]
    weighted = f", with {listed(changed)}" if changed else ""
    yield Heading("Comparison of pipelines")
    yield Paragraph(method(comparison))
    yield Paragraph(
        "The machine learning cumulative performance score (MLcps) is the area of the radar "
        f"polygon of seven metrics{weighted}. Ties are by the corrected resampled t test at the "
        "5% level."
    )
    yield Bullets(verdict(comparison, board, by) + failures(comparison))
    yield replace(leaderboard(board), caption="The pipelines under nested cross-validation")
    best = board[list(METRICS)][:3].rename(index=short_name)
    yield Figure(charts.radar(weighted_axes(best, weights)))
    yield Heading("Feature signature")
    yield Paragraph(signature_sentence(comparison))
    if len(comparison.selection):
        yield Figure(charts.selection(comparison.selection), "★ marks the signature.")
