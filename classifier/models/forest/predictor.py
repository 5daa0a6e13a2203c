"""Sending rows down grown trees. Rows must have no NaN."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.compute import kernel, kernel_part
from classifier.data.arrays import Floats, Integers
from classifier.models.forest.trees import Trees

Places = NDArray[np.uint32]
LANES = 8
SHRINKAGES = (1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 10000.0)
index = np.uintp  # an unsigned index spares numba's check for a negative one
N_SHRINKAGES = len(SHRINKAGES)


class _Room(NamedTuple):
    """What shrinking a tree needs: the shrinkages, and working memory."""

    shrinkages: Floats
    dampings: Floats  # (shrinkages,)
    splits: Places  # (nodes of the largest tree,)


@kernel_part(forceinline=True)
def _step(tree: Trees, values: Floats, row: Any, place: Any) -> Any:
    """The child that a row goes to, or `place` again where it stops."""
    node = tree.nodes[place]
    value, child = values[row, node["feature"]], index(node["child"])
    if np.isnan(node["threshold"]):
        for branch in range(child, child + tree.branches[place]):
            place = branch if tree.codes[branch] == value else place
        return place  # unchanged for a category that the node never saw
    return child + index(value > node["threshold"])


@kernel_part()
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


@kernel_part(forceinline=True)
def _from_root(trees: Trees, root: int) -> Trees:
    nodes, branches, codes, sole_class, counts, roots = trees
    return Trees(
        nodes[root:], branches[root:], codes[root:], sole_class[root:], counts[root:], roots
    )


@kernel_part(forceinline=True)
def _whole_lanes(n_rows: int) -> int:
    return (n_rows + LANES - 1) // LANES * LANES


@kernel_part(forceinline=True)
def _size(counts: Places, node: Any) -> float:
    size = 0.0
    for label in range(counts.shape[1]):
        size += counts[node, label]
    return size


@kernel_part(forceinline=True)
def _add_vote(
    sole_class: NDArray[np.int32], counts: Places, leaf: Any, votes: Floats, row: Any
) -> None:
    """A tree has one vote, divided as the classes are where the row stopped."""
    if sole_class[leaf] >= 0:
        votes[row, index(sole_class[leaf])] += 1.0
        return
    size = _size(counts, leaf)
    for label in range(counts.shape[1]):
        votes[row, label] += counts[leaf, label] / size


@kernel_part(forceinline=True)
def _shrink(tree: Trees, n_nodes: int, room: _Room, risks: Floats, width: int) -> None:
    """Write one tree's risks, shape (nodes, classes but the first × shrinkages).

    Hierarchical shrinkage: on the way down, each change in a class's share is divided by
    1 + shrinkage / the size of the node that is split. `width` counts the shrinkages: as a
    constant, it lets their loops be unrolled.
    """
    counts, n_later = tree.counts, tree.counts.shape[1] - 1
    for column in range(n_later * width):
        risks[0, column] = counts[0, column // width + 1] / _size(counts, index(0))
    n_splits = 0
    for node in range(n_nodes):  # listed first, so that there is no branch to guess
        room.splits[n_splits] = node
        n_splits += tree.branches[node] > 0
    for place in range(n_splits):  # a child comes after its parent
        parent = index(room.splits[place])
        first, size = index(tree.nodes[parent]["child"]), _size(counts, parent)
        for each in range(width):
            room.dampings[each] = 1 / (size + room.shrinkages[each])
        for child in range(first, first + tree.branches[parent]):
            growth = size / _size(counts, child)
            for label in range(n_later):
                change = counts[child, label + 1] * growth - counts[parent, label + 1]
                for each in range(width):
                    cell = index(label * width + each)
                    risks[child, cell] = risks[parent, cell] + change * room.dampings[each]


def _room(trees: Trees, shrinkages: tuple[float, ...]) -> _Room:
    splits = np.empty(np.diff(trees.roots).max(), np.uint32)
    return _Room(np.array(shrinkages), np.empty(len(shrinkages)), splits)


def node_risks(trees: Trees, shrinkage: float) -> Floats:
    """Each node's shrunk shares of every class but the first, which has the rest."""
    risks = np.empty((len(trees.counts), trees.counts.shape[1] - 1))
    _shrink_all(trees, _room(trees, (shrinkage,)), risks)
    return risks


@kernel(allocates=False)
def _shrink_all(trees: Trees, room: _Room, risks: Floats) -> None:
    for number in range(len(trees.roots) - 1):
        root = trees.roots[number]
        _shrink(_from_root(trees, root), trees.roots[number + 1] - root, room, risks[root:], 1)


@kernel_part(forceinline=True)
def _add_risks(by_node: Floats, leaf: Any, risks: Floats, row: Any, width: int) -> None:
    """A constant `width`, which divides the number of columns, lets the loop be unrolled."""
    for start in range(0, risks.shape[1], width):
        for each in range(width):
            risks[index(row), index(start + each)] += by_node[index(leaf), index(start + each)]


def tally_votes(trees: Trees, values: Floats, by_node: Floats) -> tuple[Floats, Floats]:
    """The trees' votes, and the sums of their risks `by_node`, which may have no columns."""
    votes = np.zeros((len(values), trees.counts.shape[1]))
    risks = np.zeros((len(values), by_node.shape[1]))
    rows = np.arange(_whole_lanes(len(values)), dtype=np.uint32)
    rows[len(values) :] = 0
    _tally(trees, values, by_node, rows, np.empty_like(rows), votes, risks)
    return votes, risks


@kernel(allocates=False)
def _tally(
    trees: Trees,
    values: Floats,
    by_node: Floats,
    rows: Places,
    leaves: Places,
    votes: Floats,
    risks: Floats,
) -> None:
    for number in range(len(trees.roots) - 1):
        root = trees.roots[number]
        tree = _from_root(trees, root)
        _descend(tree, values, rows, leaves)
        for row in range(len(values)):
            _add_vote(tree.sole_class, tree.counts, index(leaves[row]), votes, index(row))
        for row in range(len(values) if risks.size else 0):
            _add_risks(by_node, root + leaves[row], risks, row, 1)


class _OutOfBag(NamedTuple):
    """The results of `tally_out_of_bag`, then its working memory."""

    votes: Floats
    changes: Floats
    risks: Floats
    states: NDArray[np.int64]  # (rows, 2) whether each is judged, and whether wrongly
    unseen: Places
    leaves: Places
    by_node: Floats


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
    n_rows, n_classes, room = len(values), trees.counts.shape[1], _room(trees, SHRINKAGES)
    width = (n_classes - 1) * N_SHRINKAGES if with_risks else 0
    out = _OutOfBag(
        np.zeros((n_rows, n_classes)),
        np.zeros((len(draws), 2)),
        np.zeros((n_rows, width)),
        np.zeros((n_rows, 2), np.int64),
        np.zeros(_whole_lanes(n_rows), np.uint32),
        np.zeros(_whole_lanes(n_rows), np.uint32),
        np.empty((len(room.splits), width)),
    )
    _tally_unseen(trees, values, labels, weights, draws, room, out)
    return out[:3]


@kernel(allocates=False)
def _tally_unseen(
    trees: Trees,
    values: Floats,
    labels: Integers,
    weights: Floats,
    draws: NDArray[np.uint8],
    room: _Room,
    out: _OutOfBag,
) -> None:
    votes, changes, risks, states, unseen, leaves, by_node = out
    for number in range(len(draws)):
        root = trees.roots[number]
        tree = _from_root(trees, root)
        n_unseen = 0
        for each in range(len(values)):
            unseen[n_unseen] = each
            n_unseen += draws[number, each] == 0
        _descend(tree, values, unseen[: _whole_lanes(n_unseen)], leaves)
        more_judged = more_wrong = 0.0
        for slot in range(n_unseen):
            row = index(unseen[slot])
            _add_vote(tree.sole_class, tree.counts, index(leaves[slot]), votes, row)
            winner = 0
            for label in range(1, votes.shape[1]):
                lead = votes[row, label] - votes[row, winner]
                winner = label if lead > 0 or (lead == 0 and votes.shape[1] == 2) else winner
            more_judged += weights[row] * (1 - states[row, 0])
            more_wrong += weights[row] * ((winner != labels[row]) - states[row, 1])
            states[row, 0], states[row, 1] = 1, winner != labels[row]
        changes[number, 0], changes[number, 1] = more_judged, more_wrong
        if risks.size:
            _shrink(tree, trees.roots[number + 1] - root, room, by_node, N_SHRINKAGES)
            for slot in range(n_unseen):
                _add_risks(
                    by_node, np.intp(leaves[slot]), risks, np.intp(unseen[slot]), N_SHRINKAGES
                )


def find_leaf(tree: Trees, row: Floats) -> int:
    """Where one row stops in a single tree."""
    numbers = np.arange(float(len(tree.nodes)))[:, np.newaxis].copy()
    return int(tally_votes(tree, row.reshape(1, -1).copy(), numbers)[1][0, 0])
