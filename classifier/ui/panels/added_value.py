"""What new features add to the usual ones, and how few would do."""

from dataclasses import replace
from functools import partial

import streamlit as st

from classifier.data.cohort import Cohort
from classifier.inference import fewest_features
from classifier.phrases import counted
from classifier.study.predictor_choices import Trial, possible_markers
from classifier.ui import show, widgets
from classifier.ui.panels.odds_and_markers import pick, record, show_methods
from classifier.ui.workspace import Workspace
from classifier.views import predictors


def show_added(space: Workspace, cohort: Cohort) -> None:
    chosen, seed = space.choices.predictors.within(cohort), space.choices.plan.seed
    change, usual = partial(space.change, "predictors"), chosen.usual or ()
    names = possible_markers(cohort)
    left, right = st.columns(2)
    with left:
        pick(
            "What you use today",
            usual,
            [name for name in names if name not in chosen.new],
            lambda new: change(usual=new),
            placeholder="Nothing",
        )
    with right:
        pick(
            "What is new",
            chosen.new,
            [name for name in names if name not in usual],
            lambda new: change(new=new),
            placeholder="Choose one or more",
        )
    if not chosen.new:
        show.text(
            "Does a new marker tell you anything that the usual findings do not? Choose both "
            "above to see."
        )
        return
    results = st.container()
    widgets.bound(
        st.number_input,
        "The risk at which you would act, in %",
        chosen.threshold and round(100 * chosen.threshold, 6),
        lambda per_cent: change(threshold=per_cent and per_cent / 100),
        value=None,
        min_value=0.1,
        max_value=99.0,
        step=1.0,
        format="%g",
        placeholder=f"The average risk within {cohort.follow_up.text}"
        if cohort.follow_up
        else "The share who have the disease",
        help="At 10%, you would accept nine false alarms to find one case.",
        width=300,
    )
    key = cohort, usual, chosen.new, chosen.threshold, seed
    work = partial(predictors.find_added, cohort, chosen, seed)
    with results:
        added = space.compute("added value", key, "Cross-validating the added value", work)
        show.blocks(predictors.added_section(added), "added value")
    record(space, Trial("added value", chosen.new, usual))
    if (tries := sum(each.purpose == "added value" for each in space.choices.predictors.tried)) > 1:
        show.note(
            f"You have tried {tries} sets, and the manuscript lists them all. One useless marker "
            "in twenty seems to help by chance."
        )
    show.table_downloads("added value", lambda: predictors.added_spreadsheet(added))
    show_methods(predictors.added_methods(cohort, added))


def show_fewest(space: Workspace, cohort: Cohort) -> None:
    trainer = space.whole_trainer()
    rows = trainer.split.learning
    fewest = space.compute(
        "fewest features",
        trainer,
        "Selecting features inside each fold",
        lambda progress: fewest_features(cohort, rows, seed=trainer.seed, progress=progress),
    )
    show.text(fewest.sentence)
    if fewest.is_smaller:
        _offer_to_use(space, fewest.features)
    show.blocks(predictors.fewest_section(fewest), "fewest")
    show.note(
        f"This looks only at the {counted(len(rows), 'training row')}. "
        + predictors.selection_methods(cohort)
    )
    show.table_downloads("fewest features", lambda: predictors.fewest_spreadsheet(fewest))


def _offer_to_use(space: Workspace, features: tuple[str, ...]) -> None:
    label = "Use this feature" if len(features) == 1 else f"Use these {len(features)} features"
    cohort = space.trainer().cohort
    if cohort.by_fewest and cohort.roles.features == features:
        show.note("The models use this selection. The Train page has the way back to all features.")
    elif st.button(label, type="primary"):
        space.choose(adopted=replace(space.choices.in_force, signature=features, by_fewest=True))
        record(space, Trial("fewest features", features))
        st.switch_page("pages/train.py")
