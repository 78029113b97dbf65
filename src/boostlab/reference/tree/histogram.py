"""A node's histogram, columns x slots, is cumulative: a slot holds what a cut there sends left.

A split search is then the same arithmetic on every slot, which vectorises. Only the columns that
the node uses are kept up.
"""

import numpy as np

from boostlab.reference.arrays import Floats, Integers
from boostlab.reference.compiled import part, routine
from boostlab.reference.fours import Four, lane, load, minus, picking, plus, store, zeros
from boostlab.reference.instructions import add_in_any_order, add_pair
from boostlab.reference.tree.statistics import EXTRA, GRADIENT, WEIGHT
from boostlab.reference.tree.table import Table, padded

_LOW_HALVES, _HIGH_HALVES = picking(0, 1, 4, 5), picking(2, 3, 6, 7)
_EVENS, _ODDS, _SWAPPED = picking(0, 4, 2, 6), picking(1, 5, 3, 7), picking(2, 3, 0, 1)


@part
def absorb(tally: Floats, other: Floats, n_cells: int, columns: Integers) -> None:
    """Add another thread's tally."""
    for column in columns:
        mine, theirs = tally[column * n_cells :], other[column * n_cells :]
        for i in range(n_cells):
            mine[i] += theirs[i]


@part
def unbundle(tally: Floats, table: Table, columns: Integers) -> None:
    """Move what the bundles' cells hold to their features' slots, the common ones apart."""
    links, n_slots = table.links, padded(len(table.edges))
    for i in range(len(links)):
        first, weight = tally[2 * links[i, 0]], tally[2 * links[i, 0] + 1]
        add_pair(tally, 2 * links[i, 1], first, weight)
        add_pair(tally, 2 * links[i, 2], first, weight)
    _clear(tally[2 * n_slots : 2 * table.n_cells])
    for column in columns[EXTRA:]:
        cells = tally[column * table.n_cells : (column + 1) * table.n_cells]
        for i in range(len(links)):
            amount = cells[links[i, 0]]
            cells[links[i, 1]] += amount
            cells[links[i, 2]] += amount
        _clear(cells[n_slots:])


@part
def _clear(cells: Floats) -> None:
    for i in range(len(cells)):
        cells[i] = 0.0


@part
def fill_common_slots(tally: Floats, table: Table, columns: Integers, sums: Floats) -> None:
    """A slot that was skipped holds what its feature's others do not."""
    offsets, skipped = table.offsets, table.skipped
    for i in range(len(skipped)):
        feature, common = np.uint64(skipped[i, 0]), skipped[i, 1]
        start, stop = offsets[feature], offsets[feature + np.uint64(1)]
        first, weight = _sum_pairs(tally, start, stop)
        add_pair(tally, 2 * common, sums[GRADIENT] - first, sums[WEIGHT] - weight)
        for column in columns[EXTRA:]:
            others, origin = 0.0, column * table.n_cells
            for slot in range(start, stop):
                others = add_in_any_order(others, tally[np.uint64(origin + slot)])
            tally[np.uint64(origin + common)] = sums[column] - others


@part
def _sum_pairs(tally: Floats, start: int, stop: int) -> tuple[float, float]:
    some, more, at = zeros(), zeros(), 2 * start
    while at + 8 <= 2 * stop:
        some, more = plus(some, load(tally, at)), plus(more, load(tally, at + 4))
        at += 8
    both = plus(some, more)
    first, weight = lane(both, 0) + lane(both, 2), lane(both, 1) + lane(both, 3)
    while at < 2 * stop:
        first, weight = first + tally[np.uint64(at)], weight + tally[np.uint64(at + 1)]
        at += 2
    return first, weight


@routine
def accumulate(
    tally: Floats,
    n_cells: int,
    offsets: Integers,
    columns: Integers,
    sums: Floats,
    histogram: Floats,
    parent: Floats,
) -> None:
    """Turn a tally into a histogram, and clear it. Unless `parent` is empty, take it off that."""
    n_slots, subtracts = padded(offsets[-1]), len(parent) > 0
    # Each feature's slots total the node's sum. Taking that off restarts the running sum.
    for feature in range(1, len(offsets)):
        add_pair(tally, 2 * offsets[feature], -sums[GRADIENT], -sums[WEIGHT])
    stride, totals = histogram.shape[1], zeros()
    for slot in range(0, n_slots, 4):
        low, high = _take(tally, 2 * slot), _take(tally, 2 * slot + 4)
        evens, odds, totals = _running_pairs(low, high, totals)
        _put(histogram, parent, subtracts, GRADIENT * stride + slot, _EVENS(evens, odds))
        _put(histogram, parent, subtracts, WEIGHT * stride + slot, _ODDS(evens, odds))

    for column in columns[EXTRA:]:
        origin, totals = column * n_cells, zeros()
        for feature in range(1, len(offsets)):
            tally[np.uint64(origin + offsets[feature])] -= sums[column]
        for slot in range(0, n_slots, 4):
            four, totals = _running_sums(_take(tally, origin + slot), totals)
            _put(histogram, parent, subtracts, column * stride + slot, four)


@part
def _take(tally: Floats, at: int) -> Four:
    four = load(tally, at)
    store(tally, at, zeros())
    return four


@part
def _put(histogram: Floats, parent: Floats, subtracts: bool, at: int, four: Four) -> None:
    store(histogram, at, four)
    if subtracts:
        store(parent, at, minus(load(parent, at), four))


@part
def _running_pairs(low: Four, high: Four, totals: Four) -> tuple[Four, Four, Four]:
    """From slots 0, 1 and 2, 3: the running sums at 0, 2 and at 1, 3, and the new totals."""
    evens = _LOW_HALVES(low, high)
    twos = plus(evens, _HIGH_HALVES(low, high))
    before = plus(totals, _LOW_HALVES(zeros(), twos))
    return plus(before, evens), plus(before, twos), plus(totals, plus(twos, _SWAPPED(twos, twos)))


@part
def _running_sums(four: Four, totals: Four) -> tuple[Four, Four]:
    """The running sums at four slots, and the new total four times over."""
    within = plus(four, _EVENS(zeros(), four))
    twos = _ODDS(within, within)
    before = plus(totals, _LOW_HALVES(zeros(), twos))
    return plus(before, within), plus(totals, plus(twos, _SWAPPED(twos, twos)))
