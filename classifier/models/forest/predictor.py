"""Sending rows down grown trees. Rows must have no NaN."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.compute import kernel
from classifier.data.arrays import Floats, Integers
from classifier.models.forest.trees import Trees

Places = NDArray[np.uint32]
LANES = 8
SHRINKAGES = (1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 10000.0)
index = np.uintp  # an unsigned index spares numba's check for a negative one


@kernel(allocates=False, forceinline=True)
def _step(tree: Trees, values: Floats, row: Any, place: Any) -> Any:
    """The child that a row goes to, or `place` again where it stops."""
    node = tree.nodes[place]
    value, child = values[row, node["feature"]], index(node["child"])
    if np.isnan(node["threshold"]):
        for branch in range(child, child + tree.branches[place]):
            place = branch if tree.codes[branch] == value else place
        return place  # unchanged for a category that the node never saw
    return child + index(value > node["threshold"])


@kernel(allocates=False)
def _descend(tree: Trees, values: Floats, rows: Places, leaves: Places) -> None:
    """Write into `leaves` where each of `rows` stops. Both hold whole groups of LANES.

    The rows of a group walk in step, each in a register of its own, so the processor overlaps
    their memory reads and has few branches to guess.
    """
    for start in range(0, len(rows), LANES):
        group, stops = rows[start:], leaves[start:]
        a = b = c = d = e = f = g = h = index(0)
        before = index(1)
        while before != a + b + c + d + e + f + g + h:  # a child comes after its parent
            before = a + b + c + d + e + f + g + h
            a, b = _step(tree, values, group[0], a), _step(tree, values, group[1], b)
            c, d = _step(tree, values, group[2], c), _step(tree, values, group[3], d)
            e, f = _step(tree, values, group[4], e), _step(tree, values, group[5], f)
            g, h = _step(tree, values, group[6], g), _step(tree, values, group[7], h)
        stops[0], stops[1], stops[2], stops[3] = a, b, c, d
        stops[4], stops[5], stops[6], stops[7] = e, f, g, h


@kernel(inline="always")
def _from_root(trees: Trees, tree: int) -> Trees:
    root = trees.roots[tree]
    nodes, branches, codes, sole_class, counts, roots = trees
    return Trees(
        nodes[root:], branches[root:], codes[root:], sole_class[root:], counts[root:], roots
    )


@kernel(inline="always")
def _whole_lanes(n_rows: int) -> int:
    return (n_rows + LANES - 1) // LANES * LANES


@kernel(allocates=False, forceinline=True)
def _add_vote(tree: Trees, leaf: int, votes: Floats, row: int) -> None:
    """A tree has one vote, divided as the classes are where the row stopped."""
    if tree.sole_class[leaf] >= 0:
        votes[index(row), index(tree.sole_class[leaf])] += 1.0
        return
    size, counts = 0.0, tree.counts
    for label in range(counts.shape[1]):
        size += counts[leaf, label]
    for label in range(counts.shape[1]):
        votes[row, label] += counts[leaf, label] / size


@kernel(allocates=False, forceinline=True)
def _size(tree: Trees, node: int) -> float:
    size = 0.0
    for label in range(tree.counts.shape[1]):
        size += tree.counts[node, label]
    return size


@kernel()
def _shrink(tree: Trees, n_nodes: int, shrinkages: tuple[float, ...], risks: Floats) -> None:
    """Write one tree's risks, flattened from shape (nodes, classes but the first, shrinkages).

    Hierarchical shrinkage: on the way down, each change in a class's share is divided by
    1 + shrinkage / the size of the node that is split.
    """
    counts, n_later, width = tree.counts, tree.counts.shape[1] - 1, len(shrinkages)
    for label in range(n_later):
        risks[label * width : (label + 1) * width] = counts[0, label + 1] / _size(tree, 0)
    strengths, dampings = np.array(shrinkages), np.empty(width)
    splits, n_splits = np.empty(n_nodes, np.uint32), 0
    for node in range(n_nodes):  # listed first, so that there is no branch to guess
        splits[n_splits] = node
        n_splits += tree.branches[node] > 0
    for node in splits[:n_splits]:  # a child comes after its parent
        first, size = np.intp(tree.nodes[node]["child"]), _size(tree, node)
        for each in range(width):
            dampings[each] = 1 / (size + strengths[each])
        for child in range(first, first + tree.branches[node]):
            growth = size / _size(tree, child)
            for label in range(n_later):
                change = counts[index(child), label + 1] * growth - counts[node, label + 1]
                above = index((node * n_later + label) * width)
                below = index((child * n_later + label) * width)
                for each in range(width):
                    step = change * dampings[each]
                    risks[below + index(each)] = risks[above + index(each)] + step


@kernel()
def node_risks(trees: Trees, shrinkage: float) -> Floats:
    """Each node's shrunk shares of every class but the first, which has the rest."""
    risks = np.empty((len(trees.counts), trees.counts.shape[1] - 1))
    for number in range(len(trees.roots) - 1):
        own = risks[trees.roots[number] : trees.roots[number + 1]]
        _shrink(_from_root(trees, number), len(own), (shrinkage,), own.reshape(own.size))
    return risks


@kernel(allocates=False, forceinline=True)
def _add_risks(by_node: Floats, leaf: int, risks: Floats, row: int, width: int) -> None:
    """A constant `width`, which divides the number of columns, lets the loop be unrolled."""
    for start in range(0, risks.shape[1], width):
        for each in range(width):
            risks[index(row), index(start + each)] += by_node[index(leaf), index(start + each)]


@kernel()
def tally_votes(trees: Trees, values: Floats, by_node: Floats) -> tuple[Floats, Floats]:
    """The trees' votes, and the sums of their risks `by_node`, which may have no columns."""
    votes = np.zeros((len(values), trees.counts.shape[1]))
    risks = np.zeros((len(values), by_node.shape[1]))
    rows = (np.arange(_whole_lanes(len(values))) % len(values)).astype(np.uint32)
    leaves = np.empty_like(rows)
    for number in range(len(trees.roots) - 1):
        tree = _from_root(trees, number)
        _descend(tree, values, rows, leaves)
        for row in range(len(values)):
            _add_vote(tree, leaves[row], votes, row)
        own = by_node[trees.roots[number] :]
        for row in range(len(values) if risks.size else 0):
            _add_risks(own, leaves[row], risks, row, 1)
    return votes, risks


@kernel()
def tally_out_of_bag(
    trees: Trees,
    values: Floats,
    labels: Integers,
    weights: Floats,
    draws: NDArray[np.uint8],
    with_risks: bool,
) -> tuple[Floats, Floats, Floats]:
    """Let each tree vote on the rows that it did not draw. `draws` has shape (trees, rows).

    Returns the votes, and for each tree the change that it made to the weight of the rows judged
    and of those judged wrongly, shape (trees, 2). Last come the sums of the risks, if
    wanted, flattened from shape (rows, classes but the first, SHRINKAGES).
    """
    n_rows, n_classes = len(values), trees.counts.shape[1]
    votes, changes = np.zeros((n_rows, n_classes)), np.zeros((len(draws), 2))
    unseen, leaves = np.zeros((2, _whole_lanes(n_rows)), np.uint32)
    judged, wrong = np.zeros((2, n_rows), np.int64)
    risks = np.zeros((n_rows, (n_classes - 1) * len(SHRINKAGES) if with_risks else 0))
    sizes = np.diff(trees.roots)
    by_node = np.empty((sizes.max(), risks.shape[1]))
    for number in range(len(draws)):
        tree = _from_root(trees, number)
        n_unseen = 0
        for row in range(n_rows):
            unseen[n_unseen] = row
            n_unseen += draws[number, row] == 0
        _descend(tree, values, unseen[: _whole_lanes(n_unseen)], leaves)
        more_judged = more_wrong = 0.0
        for slot in range(n_unseen):
            row = unseen[slot]
            _add_vote(tree, leaves[slot], votes, row)
            winner = 0
            for label in range(1, n_classes):
                lead = votes[row, label] - votes[row, winner]
                winner = label if lead > 0 or (lead == 0 and n_classes == 2) else winner
            more_judged += weights[row] * (1 - judged[row])
            more_wrong += weights[row] * ((winner != labels[row]) - wrong[row])
            judged[row], wrong[row] = 1, winner != labels[row]
        changes[number, 0], changes[number, 1] = more_judged, more_wrong
        if with_risks:
            _shrink(tree, sizes[number], SHRINKAGES, by_node.reshape(by_node.size))
            for slot in range(n_unseen):
                _add_risks(by_node, leaves[slot], risks, unseen[slot], len(SHRINKAGES))
    return votes, changes, risks


def find_leaf(tree: Trees, row: Floats) -> int:
    """Where one row stops in a single tree."""
    rows, leaves = np.zeros((2, LANES), np.uint32)
    _descend(tree, row.reshape(1, -1).copy(), rows, leaves)
    return int(leaves[0])
