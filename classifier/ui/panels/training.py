"""What the Train page says of all the models."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from classifier.blocks import Cards
from classifier.kinds.training import Trainer
from classifier.phrases import counted, quoted
from classifier.study.accuracy import accuracies
from classifier.ui import show
from classifier.ui.escaping import md
from classifier.ui.workspace import Workspace


def show_adopted(space: Workspace) -> None:
    """What was taken over from Compare or Predictors, and the way back."""
    adopted, in_force = space.choices.adopted, space.choices.in_force
    if adopted and adopted != in_force and (adopted.signature or adopted.winner):
        show.note(
            "The selection or winner that you took over is set aside: with other columns or "
            "another split, it may have seen the test rows. Change them back, or select again."
        )
    offers = {}
    if in_force.signature:
        size = counted(len(in_force.signature), "feature")
        text = f"The models use {size}, selected on the training rows only."
        offers[text] = "Use all features again", replace(in_force, signature=None)
    if in_force.winner:
        text = f"The comparison's winner, {in_force.winner.name}, is one of the models."
        offers[text] = "Leave it out again", replace(in_force, winner=None)
    for text, (label, without) in offers.items():
        line = st.container(horizontal=True, vertical_alignment="center", border=True)
        line.markdown(md(text))
        line.button(label, on_click=space.choose, kwargs={"adopted": without})


def show_accuracies(space: Workspace) -> None:
    trainer, settings, boxes = space.trainer(), space.settings(), []
    for kind in space.kinds():
        threshold = space.choices.thresholds.get(kind.name)
        by_threshold = (space.model(kind).calibration, threshold) if threshold else None
        parts = kind, space.estimator(kind), trainer, by_threshold
        training, validation = space.compute(
            f"accuracy of {kind.name}", parts, "Counting", partial(accuracies, *parts, settings)
        )
        rule = ", at your threshold" if threshold else ""
        details = f"right on validation rows\n{training:.1%} on training rows{rule}"
        boxes.append((kind.title, f"{validation:.1%}", details))
    show.blocks([Cards(boxes)], "accuracies")


def how_to_read(trainer: Trainer) -> str:
    """A high accuracy means little for a rare disease, and a difference little on few rows."""
    cohort, rows = trainer.cohort, trainer.split.validation
    commonest = int(np.argmax(trainer.class_sizes))
    counts = np.bincount(cohort.labels[rows], trainer.weights(rows), len(cohort.classes.names))
    note = f"These {counted(len(rows), 'validation row')} are only for tuning, which is optional"
    if counts.any():
        always = quoted([cohort.classes.names[commonest]])
        note += f"; always answering {always} gets {counts[commonest] / counts.sum():.1%} right"
    note += ". Evaluate says which model to use."
    if trainer.weights(trainer.split.learning) is not None:
        note += " Patients censored sooner are neither right nor wrong; others stand for them."
    return note
