"""Turn each feature's values into small integer codes: its bins from 0, then one for missing."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from boostlab.reference.arrays import Array, Features, Floats, Integers
from boostlab.reference.compiled import kernel, part
from boostlab.reference.instructions import add_in_any_order
from boostlab.reference.tree.columns import ColumnReader, Columns

_VALUES_IN_STEP = 256


class Binned(NamedTuple):
    codes: Integers  # features x rows
    sizes: Integers  # by feature: the number of codes
    common: Integers  # by feature: a code that most rows share, if any does
    # Feature after feature, each code's largest value: midway between two training values, then
    # infinity for the last bin and NaN for missing.
    edges: Floats


def bin_features(
    X: Features, weights: Floats | None, max_bins: int | None, n_threads: int = 1
) -> Binned:
    (n_rows, n_features), reader = X.shape, ColumnReader(X)
    max_bins = int(min(max_bins or n_rows, n_rows))
    codes: Integers = np.empty((n_features, n_rows), np.uint8 if max_bins < 256 else np.uint32)
    sizes, common = np.empty((2, n_features), np.int64)
    total_mass = float(n_rows if weights is None else weights.sum())

    # This thread allocates for the others, since memory that they freed would be of no use to it.
    spare: SimpleQueue[list[Array]] = SimpleQueue()
    for _ in range(n_threads := min(n_threads, len(reader.groups))):
        spare.put([np.empty(reader.most_values, kind) for kind in (float, np.uint32, float, float)])

    def bin_group(group: slice) -> Floats:
        scratch = spare.get()
        try:
            columns = reader.read(group, *scratch[:2])
            ordered, masses = (array[: len(columns.values)] for array in scratch[2:])
            _put_in_order(columns, weights, ordered, masses)
            edges = np.empty(np.minimum(np.diff(columns.starts) + 1, max_bins + 1).sum())
            binned = Binned(codes[group], sizes[group], common[group], edges)
            lows = np.empty(_VALUES_IN_STEP, np.uint64)
            _bin_columns(columns, ordered, masses, total_mass, max_bins, binned, lows)
            return edges[: sizes[group].sum()]
        finally:
            spare.put(scratch)

    with ThreadPoolExecutor(n_threads) as pool:
        edges = list((pool.map if n_threads > 1 else map)(bin_group, reader.groups))
    return Binned(codes, sizes, common, np.concatenate(edges))


def _put_in_order(
    columns: Columns, weights: Floats | None, ordered: Floats, masses: Floats
) -> None:
    """Write each feature's list sorted, and the weight of each value."""
    ordered[:], masses[:] = columns.values, 1.0
    for start, stop in pairwise(columns.starts.tolist()):
        values = ordered[start:stop]
        if weights is None:
            values.sort()
        else:
            order = values.argsort()
            values[:], masses[start:stop] = values[order], weights[columns.rows[start:stop][order]]


@kernel
def _bin_columns(
    columns: Columns,
    ordered: Floats,
    masses: Floats,
    total_mass: float,
    max_bins: int,
    binned: Binned,
    lows: Integers,
) -> None:
    first_edge = 0
    for feature in range(len(binned.codes)):
        start, stop = columns.starts[feature], columns.starts[feature + 1]
        values, mass, usual = ordered[start:stop], masses[start:stop], columns.values[stop - 1]
        _add_rows_left_out(values, mass, usual, total_mass)
        n_bins = _place_edges(values, mass, max_bins)
        edges = binned.edges[first_edge : first_edge + n_bins + 1]
        for i in range(n_bins - 1):
            edges[i] = values[i]
        edges[n_bins - 1], edges[n_bins] = np.inf, np.nan
        first_edge += len(edges)

        search_in_step(columns.values[stop - 1 : stop], edges, lows)
        binned.sizes[feature], binned.common[feature] = len(edges), lows[0]
        codes, common = binned.codes[feature], lows[0]
        for row in range(len(codes)):
            codes[row] = common
        for first in range(start, stop - 1, len(lows)):
            block = columns.values[first : min(first + len(lows), stop - 1)]
            search_in_step(block, edges, lows)
            rows = columns.rows[first:]
            for i in range(len(block)):
                codes[rows[i]] = lows[i]


@part
def _add_rows_left_out(values: Floats, mass: Floats, usual: float, total_mass: float) -> None:
    listed, n_below = 0.0, 0
    for i in range(len(values)):
        listed = add_in_any_order(listed, mass[i])
        n_below += values[i] < usual
    if not np.isnan(usual):
        mass[n_below] = max(mass[n_below] + (total_mass - listed), 0.0)


@part
def _place_edges(values: Floats, mass: Floats, max_bins: int) -> int:
    """Overwrite sorted values with the edges between bins of about equal mass; count the bins."""
    n_distinct = _merge_equal(values, mass)
    share, total = _mass_of_a_bin(mass[:n_distinct], max_bins)
    n_edges, n_filled, filled = 0, 0, 0.0
    for i in range(n_distinct - 1):
        filled += min(mass[i], share)
        was_filled = n_filled
        # Aiming a hair short keeps rounding from moving a cut that falls exactly between values.
        while n_filled < max_bins - 1 and filled >= (n_filled + 1 - 1e-7) * (total / max_bins):
            n_filled += 1
        last_chance = i == n_distinct - 2 and n_filled < max_bins - 1
        if n_distinct <= max_bins or n_filled > was_filled or last_chance:
            midpoint = values[i] / 2 + values[i + 1] / 2
            # Between neighbouring floats the midpoint can round up to the larger one.
            values[n_edges] = midpoint if midpoint < values[i + 1] else values[i]
            n_edges += 1
    return n_edges + 1


@part
def _merge_equal(values: Floats, mass: Floats) -> int:
    """Move the distinct values and their masses to the front, and count them. NaN sorts last."""
    n_distinct, previous, total = 0, np.nan, 0.0
    for i in range(len(values)):
        if np.isnan(values[i]):
            break
        is_new = values[i] != previous
        n_distinct += is_new
        previous, total = values[i], mass[i] if is_new else total + mass[i]
        values[n_distinct - 1], mass[n_distinct - 1] = previous, total
    return n_distinct


@part
def _mass_of_a_bin(mass: Floats, n_bins: int) -> tuple[float, float]:
    """A value heavier than a bin counts as one bin, which leaves the rest to the other values.

    Also returns the total mass, with each heavy value counted so.
    """
    share, n_heavy = np.inf, -1
    while True:
        n_above, light = 0, 0.0
        for i in range(len(mass)):
            n_above += mass[i] > share
            light = add_in_any_order(light, 0.0 if mass[i] > share else mass[i])
        if not n_heavy < n_above < min(n_bins, len(mass)):
            return share, light + n_above * share if n_above else light
        share, n_heavy = light / (n_bins - n_above), n_above


@part
def search_in_step(values: Floats, edges: Floats, codes: Integers) -> None:
    """A binary search without branches, for many values at once so that none waits on memory."""
    size = n_bins = len(edges) - 1
    for i in range(len(values)):
        codes[i] = 0
    while size > 1:
        half = size // 2
        middles = edges[half - 1 :]
        for i in range(len(values)):
            codes[i] += np.uint64(half) * np.uint64(middles[codes[i]] < values[i])
        size -= half
    for i in range(len(values)):
        codes[i] += np.uint64(n_bins) * np.uint64(np.isnan(values[i]))
