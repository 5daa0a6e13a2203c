"""Growing ID3 trees on binned columns.

A bootstrap sample is a list of distinct rows, each packed into one word with its class and the
number of times it was drawn. Entropies are sums from an integer table of n log n, so they are
exact, and the same on every machine and thread count.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from classifier.compute import kernel, kernel_part
from classifier.models.forest.trees import NODE, Bytes, Trees, Words

Counts = NDArray[np.uint32]
Table = NDArray[np.int64]

word = np.uint64  # an unsigned index also spares numba's check for a negative one
NO_SPLIT = np.iinfo(np.int64).max
NEAR_BYTES = 250_000


class Sample(NamedTuple):
    """What all trees share.

    bins : (features, rows). discrete : (features,). labels : (rows,).
    by_row : (rows, features), the same bins; no rows if `bins` is small or wide.
    """

    bins: Bytes
    by_row: Bytes
    discrete: NDArray[np.bool_]
    labels: NDArray[np.intp]
    n_log_n: Table


class _Scratch(NamedTuple):
    """Working memory, reused from tree to tree."""

    entries: Words  # (rows,) the bootstrap sample, grouped by node
    spare: Words  # (rows,)
    pending: NDArray[np.int32]  # (rows, 4) a stack: node, start, end, features spent
    features: Counts  # (features,) shuffled as they are drawn
    histogram: Counts  # (classes * 256,) all zero between uses
    flags: Bytes  # (256,) likewise
    occupied: Counts  # (257,)
    random: Words  # (1,)
    below: Counts  # (classes,)
    ends: Table  # (256,) where each child's rows end
    near: Bytes  # (features, some rows) the bins of the subtree in hand, small enough for the cache


def bins_by_row(bins: Bytes) -> Bytes:
    """Worth having where the columns outgrow the cache, and most are drawn in every subtree."""
    wanted = bins.size > 4 * NEAR_BYTES and len(bins) <= 128
    return np.ascontiguousarray(bins.T[: None if wanted else 0])


def n_log_n_table(largest: int) -> Table:
    """n log2 n for 0..largest, in fixed point.

    The low byte stays clear, so that a cost can carry the place of the cut it belongs to.
    """
    sizes = np.arange(largest + 1, dtype=np.float64)
    products = sizes * np.log2(np.maximum(sizes, 1))
    return np.rint(products * (2.0**52 / max(products[-1], 1))).astype(np.int64) << 8


@intrinsic  # type: ignore[untyped-decorator]
def _lowest_bit(context: Any, mask: Any) -> Any:
    """The position of the lowest set bit, or 64."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.Constant(ir.IntType(1), 0))

    return types.uint64(types.uint64), generate


@intrinsic  # type: ignore[untyped-decorator]
def _take_flags(context: Any, flags: Any, start: Any) -> Any:
    """Clear 64 byte flags and return them as a bit mask: a few vector instructions."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        vector = ir.VectorType(ir.IntType(8), 64)
        address = builder.bitcast(builder.gep(array.data, [arguments[1]]), vector.as_pointer())
        zeros = ir.Constant(vector, None)
        raised = builder.icmp_signed("<", builder.load(address, align=1), zeros)
        builder.store(zeros, address, align=1)
        return builder.bitcast(raised, ir.IntType(64))

    return types.uint64(flags, types.uint64), generate


@kernel_part(forceinline=True)
def draw_below(state: Words, bound: int) -> Any:
    """A number below `bound`, from the high bits of a 64-bit congruential generator."""
    state[0] = state[0] * word(6364136223846793005) + word(1442695040888963407)
    return ((state[0] >> word(32)) * word(bound)) >> word(32)


def draw_bootstraps(seeds: Words, size: int) -> Bytes:
    """How often each of `size` patients is drawn for each tree, shape (trees, size)."""
    draws = np.zeros((len(seeds), size), np.uint8)
    _count_draws(seeds, np.empty(1, word), draws)
    return draws


@kernel(allocates=False)
def _count_draws(seeds: Words, state: Words, draws: Bytes) -> None:
    for tree in range(len(seeds)):
        state[0] = seeds[tree]
        for _ in range(draws.shape[1]):
            draws[tree, draw_below(state, draws.shape[1])] += 1


@kernel_part(forceinline=True)
def _row(entry: Any) -> Any:
    return entry & word(0xFFFFFFFF)


@kernel_part(forceinline=True)
def _class_start(entry: Any) -> Any:
    """The row's class times 256: where its part of the histogram starts."""
    return (entry >> word(32)) & word(0xFFFFFF00)


@kernel_part(forceinline=True)
def _weight(entry: Any) -> Any:
    return (entry >> word(32)) & word(0xFF)


@kernel_part(forceinline=True)
def _fill_histogram(column: Bytes, entries: Words, scratch: _Scratch) -> Any:
    """Count the classes in each bin, and list the occupied bins. Returns how many those are."""
    histogram, flags, occupied = scratch.histogram, scratch.flags, scratch.occupied
    for position in range(len(entries)):
        entry = entries[position]
        found = word(column[_row(entry)])
        histogram[_class_start(entry) + found] += _weight(entry)
        flags[found] = 255
    n_occupied = word(0)
    for start in range(0, 256, 64):
        mask = _take_flags(flags, word(start))
        while True:
            for _ in range(4):  # writing past the end is cheaper than guessing where it is
                occupied[n_occupied] = word(start) + _lowest_bit(mask)
                n_occupied += word(mask != word(0))
                mask &= mask - word(1)
            if not mask:
                break
    return np.int64(n_occupied)


@kernel_part(forceinline=True)
def _take(histogram: Counts, label: int, found: Any) -> Any:
    """Read one count and clear it for the next feature."""
    cell = word(label * 256) + word(found)
    count = word(histogram[cell])
    histogram[cell] = 0
    return count


@kernel_part(forceinline=True)
def _cost_by_value(n_occupied: int, n_classes: int, n_log_n: Table, scratch: _Scratch) -> int:
    """The children's entropy times their size, with one child a bin."""
    cost = 0
    for place in range(n_occupied):
        size = word(0)
        for label in range(n_classes):
            count = _take(scratch.histogram, label, scratch.occupied[place])
            cost -= n_log_n[count]
            size += count
        cost += n_log_n[size]
    return cost


@kernel_part(forceinline=True, optimised_alone=True)
def _cost_by_threshold(n_occupied: int, totals: Counts, n_log_n: Table, scratch: _Scratch) -> int:
    """The same for the best cut in two. The low byte holds its place among the occupied bins."""
    histogram, occupied, below = scratch.histogram, scratch.occupied, scratch.below
    size = word(0)
    for label in range(len(totals)):
        size += totals[label]
        below[label] = 0
    # The first two classes are held in registers, since most tables have no others.
    first, second, all_first, all_second = word(0), word(0), word(totals[0]), word(totals[1])
    best = NO_SPLIT
    for place in range(n_occupied - 1):
        found = occupied[place]
        first += _take(histogram, 0, found)
        second += _take(histogram, 1, found)
        size_below = first + second
        kept = n_log_n[first] + n_log_n[all_first - first]
        kept += n_log_n[second] + n_log_n[all_second - second]
        for label in range(2, len(totals)):
            so_far = word(below[label]) + _take(histogram, label, found)
            below[label] = so_far
            size_below += so_far
            kept += n_log_n[so_far] + n_log_n[totals[label] - so_far]
        best = min(best, n_log_n[size_below] + n_log_n[size - size_below] - kept + place)
    for label in range(len(totals)):
        _take(histogram, label, occupied[n_occupied - 1])
    return best


@kernel_part(forceinline=True)
def _split_at(column: Bytes, entries: Words, spare: Words, last_bin: int) -> Any:
    """Move rows up to `last_bin` to the front, keeping their order. Returns how many they are."""
    lower, upper = word(0), word(0)
    for position in range(len(entries)):
        entry = entries[position]
        entries[lower] = spare[upper] = entry  # written to both, so there is no branch to guess
        is_upper = word(column[_row(entry)] > last_bin)
        upper += is_upper
        lower += word(1) - is_upper
    for position in range(upper):
        entries[lower + position] = spare[position]
    return np.int64(lower)


@kernel_part()
def _split_by_value(column: Bytes, entries: Words, codes: Bytes, scratch: _Scratch) -> int:
    """Sort the rows by bin, keeping their order. Notes each child's bin and end; counts them."""
    spare, ends = scratch.spare, scratch.ends
    for found in range(len(ends)):
        ends[found] = 0
    for entry in entries:
        ends[column[_row(entry)]] += 1
    total = 0
    for found in range(len(ends)):
        ends[found], total = total, total + ends[found]
    for entry in entries:
        found = column[_row(entry)]
        spare[word(ends[found])] = entry
        ends[found] += 1
    for position in range(len(entries)):
        entries[position] = spare[position]
    n_children = previous = 0
    for found in range(len(ends)):
        if ends[found] > previous:
            previous = ends[n_children] = ends[found]
            codes[n_children] = found
            n_children += 1
    return n_children


@kernel_part(forceinline=True)
def _count_classes(entries: Words, totals: Counts) -> int:
    """Fill `totals`. Returns the class if there is only one, otherwise -1."""
    present = last = 0
    for label in range(len(totals)):
        total = word(0)
        for position in range(len(entries)):
            entry = entries[position]
            total += _weight(entry) if _class_start(entry) == word(label * 256) else word(0)
        totals[label] = total
        present += 1 if total else 0
        last = label if total else last
    return last if present == 1 else -1


@kernel_part()
def _bring_near(by_row: Bytes, entries: Words, near: Bytes) -> None:
    """Copy these rows' bins side by side, and renumber the rows to match."""
    for position in range(len(entries)):
        row = _row(entries[position])
        for feature in range(len(near)):
            near[feature, position] = by_row[row, feature]
        entries[position] += word(position) - row


@kernel_part(forceinline=True)
def _choose_split(
    sample: Sample,
    bins: Bytes,
    entries: Words,
    totals: Counts,
    n_drawn: int,
    n_spent: int,
    scratch: _Scratch,
) -> tuple[int, int, int, int]:
    """Draw `n_drawn` features that vary among `entries`, and find the one that gains most.

    The first `n_spent` of `scratch.features` have one value here, as a discrete feature has once
    it is used, so they are not drawn. Returns the feature (-1 if none varies), the bins on the
    two sides of its threshold, and the new `n_spent`.
    """
    features, occupied = scratch.features, scratch.occupied
    best, chosen, below, above, n_tried = NO_SPLIT, -1, 0, 0, 0
    while n_tried < n_drawn and n_spent + n_tried < len(features) and best >> 8:  # 0 is perfect
        first = n_spent + n_tried
        drawn = word(first) + draw_below(scratch.random, len(features) - first)
        feature = features[drawn]
        features[drawn], features[first] = features[first], feature
        n_occupied = _fill_histogram(bins[feature], entries, scratch)
        if sample.discrete[feature]:
            cost = _cost_by_value(n_occupied, len(totals), sample.n_log_n, scratch)
        else:
            cost = _cost_by_threshold(n_occupied, totals, sample.n_log_n, scratch)
        if n_occupied == 1:
            features[first], features[n_spent] = features[n_spent], feature
            n_spent += 1
            continue
        n_tried += 1
        if cost >> 8 < best >> 8:  # among equals, the first drawn wins
            best, chosen = cost, np.int64(feature)  # type: ignore[assignment]
            below, above = occupied[cost & 255], occupied[(cost & 255) + 1]
    return chosen, below, above, n_spent


@kernel_part()
def _grow_tree(
    sample: Sample, entries: Words, n_drawn: int, out: Trees, root: int, scratch: _Scratch
) -> int:
    """Grow one tree depth first, from `root` onwards. Returns its number of nodes."""
    nodes, branches, codes = out.nodes[root:], out.branches[root:], out.codes[root:]
    pending, ends = scratch.pending, scratch.ends
    codes[0] = 0
    pending[0, 0], pending[0, 1], pending[0, 2], pending[0, 3] = 0, 0, len(entries), 0
    n_nodes = n_pending = 1
    near_from = len(pending)  # the place on the stack from which nodes have their bins near
    while n_pending:
        n_pending -= 1
        node, start = pending[n_pending, 0], pending[n_pending, 1]
        end, n_spent = pending[n_pending, 2], pending[n_pending, 3]
        rows, totals = entries[start:end], out.counts[root + node]
        nodes[node]["threshold"], nodes[node]["child"], nodes[node]["feature"] = np.inf, node, 0
        branches[node] = 0
        out.sole_class[root + node] = _count_classes(rows, totals)
        if out.sole_class[root + node] >= 0:
            continue
        if n_pending < near_from:
            near_from = len(pending)
            if len(rows) <= scratch.near.shape[1]:
                _bring_near(sample.by_row, rows, scratch.near)
                near_from = n_pending
        bins = scratch.near if n_pending >= near_from else sample.bins
        feature, below, above, n_spent = _choose_split(
            sample, bins, rows, totals, n_drawn, n_spent, scratch
        )
        if feature < 0:
            continue
        if sample.discrete[feature]:
            n_children = _split_by_value(bins[feature], rows, codes[n_nodes:], scratch)
        else:
            ends[0], ends[1] = (
                _split_at(bins[feature], rows, scratch.spare, below),
                len(rows),
            )
            codes[n_nodes], codes[n_nodes + 1], n_children = below, above, 2
        nodes[node]["threshold"] = np.nan if sample.discrete[feature] else 0.0
        nodes[node]["child"], nodes[node]["feature"], branches[node] = n_nodes, feature, n_children
        for child in range(n_children):
            pending[n_pending, 0] = n_nodes
            pending[n_pending, 1] = start + ends[child - 1] if child else start
            pending[n_pending, 2], pending[n_pending, 3] = start + ends[child], n_spent
            n_pending += 1
            n_nodes += 1
    return n_nodes


@kernel(allocates=False)
def _grow_trees(
    sample: Sample, draws: Bytes, n_drawn: int, seeds: Words, out: Trees, scratch: _Scratch
) -> None:
    entries = scratch.entries
    for tree in range(len(seeds)):
        scratch.random[0] = seeds[tree]
        for feature in range(len(scratch.features)):
            scratch.features[feature] = feature
        size = word(0)
        for row in range(len(entries)):
            weight = word(draws[tree, row])
            entries[size] = word(row) | word(sample.labels[row]) << word(40) | weight << word(32)
            size += word(weight > 0)
        root = out.roots[tree]
        out.roots[tree + 1] = root + _grow_tree(sample, entries[:size], n_drawn, out, root, scratch)


def grow_trees(sample: Sample, n_classes: int, draws: Bytes, n_drawn: int, seeds: Words) -> Trees:
    """One tree a seed, drawing `n_drawn` features a node. Thresholds are yet to be placed."""
    room = 2 * np.count_nonzero(draws)  # every leaf holds a row
    out = Trees(
        np.empty(room, NODE),
        np.empty(room, np.uint16),
        np.empty(room, np.uint8),
        np.empty(room, np.int32),
        np.empty((room, n_classes), np.uint32),
        np.zeros(len(seeds) + 1, np.int64),
    )
    n_features, n_rows = sample.bins.shape
    scratch = _Scratch(
        np.empty(n_rows, word),
        np.empty(n_rows, word),
        np.empty((n_rows, 4), np.int32),
        np.empty(n_features, np.uint32),
        np.zeros(256 * n_classes, np.uint32),
        np.zeros(256, np.uint8),
        np.empty(257, np.uint32),
        np.empty(1, word),
        np.empty(n_classes, np.uint32),
        np.empty(256, np.int64),
        np.empty((n_features, min(NEAR_BYTES // n_features, len(sample.by_row))), np.uint8),
    )
    _grow_trees(sample, draws, n_drawn, seeds, out, scratch)
    for array in out[:-1]:
        array.resize((out.roots[-1], *array.shape[1:]), refcheck=False)
    return out
