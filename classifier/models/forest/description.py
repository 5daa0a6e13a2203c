"""A tree in the table's own words."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from classifier.errors import InputError
from classifier.models.forest.binning import fill_missing
from classifier.models.forest.estimator import ID3Forest
from classifier.models.forest.predictor import find_leaf
from classifier.models.forest.trees import Trees
from classifier.phrases import number_text


class Node(NamedTuple):
    """`answer` leads here from the parent. A leaf has no `question`. `cut` hides its children."""

    number: int
    parent: int
    answer: str
    question: str | None
    counts: list[int]
    gain: float
    cut: bool


def describe_tree(forest: ID3Forest, number: int, depth: int, most: int = 150) -> list[Node]:
    """The top of one tree, level by level, to `depth` questions or about `most` nodes."""
    tree, names = _tree(forest, number), forest.feature_names()
    gains, waiting = tree.gains(), deque([(0, 0, 0)])
    nodes: list[Node] = []
    while waiting:
        node, parent, level = waiting.popleft()
        _, first, feature = tree.nodes[node].tolist()
        branches = int(tree.branches[node])
        cut = branches > 0 and (
            level == depth or (node > 0 and len(nodes) + len(waiting) + branches > most)
        )
        answer = _answer(forest, tree, parent, node) if node else ""
        question = names[feature] if branches else None
        nodes.append(
            Node(node, parent, answer, question, tree.counts[node].tolist(), gains[node], cut)
        )
        if not cut:
            waiting.extend((child, node, level + 1) for child in range(first, first + branches))
    return nodes


def describe_path(
    forest: ID3Forest, number: int, row: pd.DataFrame, classes: list[str]
) -> pd.DataFrame:
    """A row for each question that one tree asks a patient, with the training rows it leaves."""
    tree, names = _tree(forest, number), forest.feature_names()
    parents = tree.parents()
    path = [find_leaf(tree, fill_missing(forest.encode(row), forest.fills_)[0])]
    while path[0]:
        path.insert(0, int(parents[path[0]]))
    steps: list[list[Any]] = [["(start)", "", "", 0]]
    for node, child in zip(path, [*path[1:], None], strict=True):
        if tree.branches[node]:
            feature = int(tree.nodes["feature"][node])
            answer = _answer(forest, tree, node, child) if child else "no such branch: stops here"
            steps.append([names[feature], _value(forest, row, feature), answer, child or node])
    counts = [
        " · ".join(
            f"{name}: {count:,}"
            for count, name in zip(tree.counts[step[3]], classes, strict=True)
            if count
        )
        for step in steps
    ]
    table = pd.DataFrame([step[:3] for step in steps], columns=["question", "patient", "branch"])
    return table.assign(rows=counts)


def _tree(forest: ID3Forest, number: int) -> Trees:
    if not 0 <= number < forest.n_estimators:
        raise InputError(f"There is no tree {number}. Choose from 0 to {forest.n_estimators - 1}.")
    return forest.trees_.only(number)


def _answer(forest: ID3Forest, tree: Trees, parent: int, child: int) -> str:
    threshold, first, feature = tree.nodes[parent].tolist()
    if np.isnan(threshold):
        return [*forest.categories_[feature], "(other)", "(missing)"][int(tree.codes[child])]
    return f"{'≤' if child == first else '>'} {number_text(threshold, 6)}"


def _value(forest: ID3Forest, row: pd.DataFrame, feature: int) -> str:
    value: Any = row.iat[0, feature]
    if feature in forest.categories_:
        return "missing" if pd.isna(value) else str(value)
    if np.isnan(value):
        return f"missing, so the median {number_text(forest.fills_[feature])}"
    return number_text(value, 10)
