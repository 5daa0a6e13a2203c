"""The very trees that scikit-learn grows from a seed, from columns that are sorted only once.

Equally good splits are settled by the order in which the features are drawn. So the draws follow
scikit-learn's, and so does the arithmetic of a split's merit.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.compute import kernel, kernel_part
from classifier.data.arrays import Floats, Integers

Singles = NDArray[np.float32]
Orders = NDArray[np.int32]

SEED_LIMIT = 2**31 - 1
_SAME_WITHIN = np.float32(1e-7)
_NODE = np.dtype(
    [
        *((name, np.intp) for name in ("start", "end", "n_constant", "feature", "left")),
        *((name, np.float64) for name in ("threshold", "well", "ill")),
    ]
)
# Of a row, in `counts`: how often it was sampled, how often as ill, and its side of the last split.
_ALL, _ILL, _IS_LEFT = range(3)


class Trees:
    """Fully grown Gini trees that average their votes. One alone is a decision tree.

    `every_feature` is tried at each node, or else the square root of their number. With
    `random_cuts`, one threshold is drawn for each feature, instead of searching for the best.
    """

    def __init__(
        self, seeds: list[tuple[int, int | None]], every_feature: bool, random_cuts: bool = False
    ) -> None:
        """For each tree, `seeds` holds that of its splits and that of its bootstrap, if any."""
        self._seeds, self._every_feature, self._random_cuts = seeds, every_feature, random_cuts

    def fit(self, values: Floats, labels: Integers) -> "Trees":
        columns = np.ascontiguousarray(values.T, np.float32)
        orders, (n_features, n_rows) = columns.argsort().astype(np.int32), columns.shape
        n_tried = n_features if self._every_feature else int(n_features**0.5)
        self._trees, random = [], np.random.RandomState()
        for of_splits, of_sample in self._seeds:
            counts = np.ones((n_rows, 3), np.int32)
            if of_sample is not None:
                random.seed(of_sample)
                counts[:, _ALL] = np.bincount(random.randint(0, n_rows, n_rows), minlength=n_rows)
            counts[:, _ILL] = counts[:, _ALL] * labels
            sampled = orders[(counts[:, _ALL] > 0).take(orders)].reshape(n_features, -1)
            random.seed(of_splits)
            state = np.array([random.randint(SEED_LIMIT) or 1], np.int64)
            nodes, room = np.zeros(2 * n_rows, _NODE), np.empty((2, n_rows), np.int32)
            features = np.tile(np.arange(n_features), (2, 1))
            n_nodes = _grow(
                nodes, columns, sampled, counts, features, n_tried, self._random_cuts, state, *room
            )
            self._trees.append(nodes[:n_nodes].copy())
        return self

    def predict_proba(self, values: Floats) -> Floats:
        rows, votes = np.ascontiguousarray(values, np.float32), np.zeros((len(values), 2))
        for nodes in self._trees:
            _vote(nodes, rows, votes)
        return votes / len(self._trees)

    def predict(self, values: Floats) -> Integers:
        return self.predict_proba(values).argmax(axis=1)


def decision_tree(seed: int) -> Trees:
    return Trees([(seed, None)], every_feature=True)


def random_forest(n_trees: int, seed: int) -> Trees:
    return Trees([(each, each) for each in _seeds_from(seed, n_trees)], every_feature=False)


def bagging(n_trees: int, seed: int) -> Trees:
    seeds = _seeds_from(seed, n_trees)
    return Trees([(_seeds_from(each, 1)[0], each) for each in seeds], every_feature=True)


def extra_trees(n_trees: int, seed: int) -> Trees:
    seeds = _seeds_from(seed, n_trees)
    return Trees([(each, None) for each in seeds], every_feature=False, random_cuts=True)


def _seeds_from(seed: int, count: int) -> list[int]:
    return list(np.random.RandomState(seed).randint(SEED_LIMIT, size=count).tolist())


@kernel(allocates=False)
def _grow(
    nodes: Any,
    columns: Singles,
    orders: Orders,
    counts: Orders,
    features: Integers,
    n_tried: int,
    random_cuts: bool,
    state: Integers,
    waiting: Orders,
    spare: Orders,
) -> int:
    """Fill `nodes` depth first, and count them. Each owns a span of every column's order."""
    nodes[0].end, waiting[0], n_waiting, n_nodes = orders.shape[1], 0, 1, 1
    while n_waiting:
        n_waiting -= 1
        node, total, ill = nodes[waiting[n_waiting]], 0.0, 0.0
        for row in orders[0, node.start : node.end]:
            total, ill = total + counts[row, _ALL], ill + counts[row, _ILL]
        node.well, node.ill = (total - ill) / total, ill / total
        if ill in (0.0, total):
            continue
        if not _search(
            node, total, ill, columns, orders, counts, features, n_tried, random_cuts, state
        ):
            continue
        middle = _divide(node, columns, orders, counts, spare)
        left, right, node.left = nodes[n_nodes], nodes[n_nodes + 1], n_nodes
        left.start, left.end, right.start, right.end = node.start, middle, middle, node.end
        left.n_constant = right.n_constant = node.n_constant
        waiting[n_waiting], waiting[n_waiting + 1] = n_nodes + 1, n_nodes
        n_waiting, n_nodes = n_waiting + 2, n_nodes + 2
    return n_nodes


@kernel_part()
def _search(
    node: Any,
    total: float,
    ill: float,
    columns: Singles,
    orders: Orders,
    counts: Orders,
    features: Integers,
    n_tried: int,
    random_cuts: bool,
    state: Integers,
) -> bool:
    """Give the node its best split, unless all features are constant in it.

    Features are drawn from a deck that starts with those known to be constant. They count as
    tried, but the search goes on until it has met one that varies.
    """
    deck, constant = features[0], features[1]
    n_known, n_passed, n_new, n_left, best = node.n_constant, 0, 0, len(deck), -np.inf
    while n_left > n_known + n_new:
        n_varying = len(deck) - n_left
        if n_varying and n_passed + n_new + n_varying >= n_tried:
            break
        drawn = n_passed + _draw(state) % (n_left - n_new - n_passed)
        if drawn < n_known:
            deck[drawn], deck[n_passed] = deck[n_passed], deck[drawn]
            n_passed += 1
            continue
        feature = deck[drawn + n_new]
        column, rows = columns[feature], orders[feature, node.start : node.end]
        varies = column[rows[-1]] > column[rows[0]] + _SAME_WITHIN
        place = n_left - 1 if varies else n_known + n_new
        deck[drawn + n_new], deck[place] = deck[place], feature
        if not varies:
            n_new += 1
            continue
        n_left -= 1
        if random_cuts:
            merit, threshold = _random_cut(column, rows, counts, total, ill, state)
        else:
            merit, threshold = _best_cut(column, rows, counts, total, ill)
        if merit > best:
            best, node.feature, node.threshold = merit, feature, threshold
    node.n_constant = n_known + n_new
    for place in range(node.n_constant):
        deck[place] = constant[place] = constant[place] if place < n_known else deck[place]
    return best > -np.inf


@kernel_part()
def _best_cut(
    column: Singles, rows: Orders, counts: Orders, total: float, ill: float
) -> tuple[float, float]:
    best, threshold, below, ill_below = -np.inf, 0.0, 0.0, 0.0
    for place in range(len(rows) - 1):
        row = rows[place]
        below, ill_below = below + counts[row, _ALL], ill_below + counts[row, _ILL]
        here, following = column[row], column[rows[place + 1]]
        if following > here + _SAME_WITHIN:
            merit = _merit(below, ill_below, total, ill)
            if merit > best:
                best, threshold = merit, here / 2.0 + following / 2.0
    return best, threshold


@kernel_part()
def _random_cut(
    column: Singles, rows: Orders, counts: Orders, total: float, ill: float, state: Integers
) -> tuple[float, float]:
    low, high = np.float64(column[rows[0]]), np.float64(column[rows[-1]])
    threshold, below, ill_below = (high - low) * _draw(state) / SEED_LIMIT + low, 0.0, 0.0
    if threshold >= high:
        threshold = low
    for row in rows:
        if column[row] > threshold:
            break
        below, ill_below = below + counts[row, _ALL], ill_below + counts[row, _ILL]
    return _merit(below, ill_below, total, ill), threshold


@kernel_part(forceinline=True)
def _merit(below: float, ill_below: float, total: float, ill: float) -> float:
    return -_impurity(total - below, ill - ill_below) - _impurity(below, ill_below)


@kernel_part(forceinline=True)
def _impurity(total: float, ill: float) -> float:
    return total * (1.0 - ((total - ill) * (total - ill) + ill * ill) / (total * total))


@kernel_part()
def _divide(node: Any, columns: Singles, orders: Orders, counts: Orders, spare: Orders) -> int:
    """Move the rows of the left side first, still sorted, and say where the right side starts."""
    for row in orders[0, node.start : node.end]:
        counts[row, _IS_LEFT] = columns[node.feature, row] <= node.threshold
    n_left = 0
    for feature in range(len(orders)):
        rows, n_left = orders[feature, node.start : node.end], 0
        for place in range(len(rows)):
            row = rows[n_left] = spare[place - n_left] = rows[place]
            n_left += counts[row, _IS_LEFT]
        for place in range(n_left, len(rows)):
            rows[place] = spare[place - n_left]
    return node.start + n_left


@kernel_part()
def _draw(state: Integers) -> int:
    """Marsaglia's 32-bit xorshift."""
    bits = state[0]
    bits ^= (bits << 13) & 0xFFFFFFFF
    bits ^= bits >> 17
    bits ^= (bits << 5) & 0xFFFFFFFF
    state[0] = bits
    return bits & SEED_LIMIT


@kernel(allocates=False)
def _vote(nodes: Any, rows: Singles, votes: Floats) -> None:
    for row in range(len(rows)):
        node = nodes[0]
        while node.left:
            node = nodes[node.left + (rows[row, node.feature] > node.threshold)]
        votes[row, 0] += node.well
        votes[row, 1] += node.ill
