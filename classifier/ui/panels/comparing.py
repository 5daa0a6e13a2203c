"""Setting up a comparison, and following it while it runs."""

import threading
from dataclasses import replace

import streamlit as st

from classifier.comparison.protocol import ALGORITHMS, OURS, QUICK, RESAMPLERS, Protocol
from classifier.comparison.results import Comparison
from classifier.comparison.run import Run, warm_up
from classifier.phrases import counted, quoted
from classifier.study.jobs import Job
from classifier.ui import show, widgets
from classifier.ui.waiting import progress_and_cancel
from classifier.ui.workspace import Workspace
from classifier.views import comparison as words

PRESETS = {"Quick look": QUICK, "Full protocol": Protocol(), "My own choice": None}
_ABOUT_PRESETS = [
    "Three of the Train page's models, four others, and guessing.",
    "The published protocol: twelve algorithms, each with three ways of balancing the classes.",
    "Pick the algorithms, folds and repeats.",
]


def choose_and_run(space: Workspace) -> Comparison | None:
    """The comparison once it has finished, or what a cancelled one had finished."""
    if space.source is None and (saved := space.comparison()):
        return saved
    space.trainer()
    job = space.jobs.latest("comparison")
    if job is None:
        comparison, last = space.comparison(), space.last_comparison
        if comparison is None:
            if last and last.run.latest:
                st.info(
                    "Your last comparison was made with other columns, patients or another split."
                )
                st.button("Go back to those choices", on_click=space.return_to, args=(last,))
            show.text("Would another kind of model do better on your patients?")
            _offer_start(space, is_first=True)
            threading.Thread(target=warm_up, name="warm-up", daemon=True).start()
        return comparison
    if not (job.done.is_set() or job.stopped):
        _follow(job)
        return None
    run: Run = job.key
    if not job.stopped:
        with show.problems():
            return job.result()
    elif run.latest:
        finished = counted(run.latest.n_repeats, "repeat")
        st.info(f"Stopped. These results are from the {finished} that had finished.")
        return run.latest
    else:
        st.info("Stopped. No repeat had finished.")
    _offer_start(space, is_first=True)
    return None


def offer_another(space: Workspace) -> None:
    if space.source and (box := widgets.folded("Compare again")):
        with box:
            _offer_start(space, is_first=False)


def _offer_start(space: Workspace, is_first: bool) -> None:
    trainer = space.whole_trainer()
    preset = widgets.noted(
        st.radio,
        "What to compare",
        "Quick look",
        options=list(PRESETS),
        captions=_ABOUT_PRESETS,
        label_visibility="collapsed",
    )
    protocol = replace(PRESETS[preset] or _own_protocol(), seed=trainer.seed)
    line = st.container(horizontal=True, vertical_alignment="center")
    if box := widgets.folded("Which rows"):
        widgets.noted(
            box.checkbox,
            "Use the validation and test rows too",
            False,
            key="compare all rows",
            help="Gives steadier scores. But a signature that has seen the test rows cannot then "
            "be tested on them.",
        )
    everyone = space.notes.get("compare all rows", False)
    rows = trainer.cohort.usable if everyone else trainer.split.learning
    run = Run(trainer.cohort, rows, protocol)
    line.button(
        "Compare",
        on_click=space.start_comparison,
        args=(run,),
        type="primary" if is_first else "secondary",
    )
    line.caption(
        f"On {counted(len(rows), 'row' if everyone else 'training row')}: roughly "
        f"{_duration(run.rough_seconds())}."
    )


def _own_protocol() -> Protocol:
    algorithms = widgets.noted(
        st.multiselect,
        "Algorithms",
        list(QUICK.algorithms),
        options=list(ALGORITHMS),
        wrap=True,
        help=f"The Train page's are {quoted(OURS)}. The plain “Logistic regression” shrinks its "
        "weights, the plain “Random forest” has ten trees, and the dummy guesses.",
    )
    resamplers = widgets.noted(
        st.multiselect,
        "Resampling",
        list(QUICK.resamplers),
        options=list(RESAMPLERS),
        help="Ways of making up extra patients of the rarer class. They tend to inflate the risks.",
    )
    left, right = st.columns(2)
    folds = widgets.noted(
        left.slider,
        "Folds",
        3,
        min_value=2,
        max_value=10,
        key="comparison folds",
        help="More folds train on more of the patients, and take longer.",
    )
    repeats = widgets.noted(
        right.slider,
        "Repeats",
        3,
        min_value=1,
        max_value=20,
        key="comparison repeats",
        help="More repeats steady the ranking, and take longer.",
    )
    return Protocol(tuple(algorithms), tuple(resamplers), folds, repeats)


@st.fragment(run_every=0.5)
def _follow(job: Job) -> None:
    progress_and_cancel(job)
    run: Run = job.key
    if latest := run.latest:
        st.caption(
            f"So far, after {latest.n_repeats} of {run.protocol.repeats} repeats. You may use the "
            "other pages meanwhile."
        )
        board = show.at_once("so far", Comparison.leaderboard, latest)
        show.blocks([words.leaderboard(board, brief=True)], "so far")
    else:
        st.caption(
            "The leaderboard appears after the first repeat. You may use the other pages meanwhile."
        )


def _duration(seconds: float) -> str:
    if seconds < 55:
        return counted(max(5, round(seconds / 5) * 5), "second")
    return (
        counted(round(seconds / 60), "minute")
        if seconds < 5400
        else counted(round(seconds / 3600), "hour")
    )
