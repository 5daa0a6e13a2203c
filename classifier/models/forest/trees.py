"""Grown trees, as flat arrays."""

from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Words = NDArray[np.uint64]

# What prediction reads at every step, kept together so that a step touches one cache line.
NODE = np.dtype([("threshold", np.float64), ("child", np.uint32), ("feature", np.uint32)])


class Trees(NamedTuple):
    """The nodes of all trees, one tree after another. A node's children lie side by side.

    nodes : (nodes,) of NODE
        `child` is the first child, counted from the tree's root. Values above `threshold` go
        to the second child. A discrete split has threshold NaN. A leaf has threshold infinity
        and is its own child.
    branches : (nodes,)
        The number of children.
    codes : (nodes,)
        The bin of the parent's feature that leads here. Under a threshold, that is the
        occupied bin nearest to it.
    sole_class : (nodes,)
        The class of a pure node, otherwise -1. Spares the vote a division.
    counts : (nodes, classes)
        Training rows that reached the node, counted as often as the bootstrap drew them.
    roots : (trees + 1,)
        Where each tree starts, then where the last one ends.
    """

    nodes: NDArray[np.void]
    branches: NDArray[np.uint16]
    codes: NDArray[np.uint8]
    sole_class: NDArray[np.int32]
    counts: NDArray[np.uint32]
    roots: NDArray[np.int64]

    def parents(self) -> NDArray[np.int64]:
        """Each node's parent. A root is its own."""
        parents = np.arange(len(self.nodes))
        first_children = self.nodes["child"] + np.repeat(self.roots[:-1], np.diff(self.roots))
        splits = np.flatnonzero(self.branches)
        splits = splits[np.argsort(first_children[splits])]
        parents[np.delete(parents, self.roots[:-1])] = np.repeat(splits, self.branches[splits])
        return parents

    def entropies(self) -> NDArray[np.float64]:
        """Each node's entropy, in bits."""
        shares = self.counts / self.counts.sum(axis=1, keepdims=True)
        return (shares * np.log2(1 / np.where(shares > 0, shares, 1))).sum(axis=1)

    def gains(self) -> NDArray[np.float64]:
        """The information gain of each node's split, in bits. Zero for a leaf."""
        sizes, entropies = self.counts.sum(axis=1), self.entropies()
        as_children = sizes * entropies
        as_children[self.roots[:-1]] = 0
        remaining = np.bincount(self.parents(), as_children, len(sizes)) / sizes
        return np.where(self.branches > 0, np.maximum(entropies - remaining, 0), 0)

    def importances(self, n_features: int) -> NDArray[np.float64]:
        """Each feature's share of all gain, with splits weighted by the rows they divide."""
        gained = self.gains() * self.counts.sum(axis=1)
        by_feature = np.bincount(self.nodes["feature"], gained, n_features)
        return by_feature / (by_feature.sum() or 1)

    def only(self, tree: int) -> "Trees":
        """A view of one tree."""
        span = slice(self.roots[tree], self.roots[tree + 1])
        roots = np.array([0, span.stop - span.start])
        return Trees._make([*(array[span] for array in self[:-1]), roots])


class Planting:
    """One set of trees from batches that come from several threads, in any order.

    Each is copied in and dropped as soon as it is next, so that a forest is never held twice.
    """

    def __init__(self) -> None:
        self.trees: Trees | None = None
        self._early: dict[int, Trees] = {}
        self._lock = Lock()

    def add(self, first: int, batch: Trees) -> None:
        """`first` is the number of the batch's first tree."""
        with self._lock:
            self._early[first] = batch
            self.trees = self.trees or self._early.pop(0, None)
            while self.trees and (later := self._early.pop(len(self.trees.roots) - 1, None)):
                more = *later[:-1], later.roots[1:] + self.trees.roots[-1]
                for array, part in zip(self.trees, more, strict=True):
                    _extend(array, part)


def _extend(array: Any, part: Any) -> None:
    array.resize((len(array) + len(part), *array.shape[1:]), refcheck=False)
    # NumPy copies plain bytes several times as fast as records.
    array[-len(part) :].view(np.uint8)[:] = part.view(np.uint8)
