"""Add rows' numbers to their cells: the loops in which a large tree spends most of its time.

A tally is a flat array of `n_cells` for each column of the sums. The first two columns are
interleaved, so that one instruction adds to both. The grower's is all zeros between uses.
"""

import numpy as np

from boostlab.reference.arrays import Array, Floats, Integers
from boostlab.reference.compiled import part, pasted, routine
from boostlab.reference.instructions import add_pair, peek, prefetch
from boostlab.reference.tree.statistics import EXTRA, Statistics, row_sums
from boostlab.reference.tree.table import PACK, Table

# Loops ask for a row's memory this many rows before they use it. So whatever array a stretch of
# rows is cut from must go on, with row numbers, for this far beyond it.
AHEAD = 64
_ROWS_A_BLOCK = 4096  # stay in the second-level cache, while a word's cells stay in the first


@part
def add_to_cell(
    tally: Floats, n_cells: int, cell: int, row: tuple[float, float, int, float]
) -> None:
    first, weight, column, amount = row
    add_pair(tally, 2 * np.int64(cell), first, weight)
    if column:
        tally[column * np.uint64(n_cells) + np.uint64(cell)] += amount


@pasted
def add_rows(tally: Floats, table: Table, stats: Statistics, rows: Integers) -> None:
    """Tally the rows in all lanes, but for the sparse lanes' common codes."""
    for start in range(0, len(rows), _ROWS_A_BLOCK):
        block = rows[start : start + _ROWS_A_BLOCK]
        for word in range(len(table.packs)):
            _add_pairs(tally, table.words[word], table.packs[word], stats.pairs, block)
            if stats.width > EXTRA:
                _add_extras(
                    tally, table.n_cells, table.words[word], table.packs[word], stats, block
                )
    if len(table.row_starts) > 1:
        _add_listed(tally, table.n_cells, table.listed, table.row_starts, stats, rows)


@routine
def _add_pairs(tally: Floats, words: Integers, pack: Array, pairs: Floats, rows: Integers) -> None:
    lanes, n_lanes = _by_lane(tally, pack["first_cells"], 2), pack["n_lanes"]
    # Each call is compiled for its own constants.
    if pack["bits"] > 8:
        _add_pairs_with(lanes, words, pairs, rows, min(n_lanes, 4), pack["bits"], True)
    elif n_lanes < PACK:
        _add_pairs_with(lanes, words, pairs, rows, n_lanes, np.uint64(8), True)
    elif rows[-1] - rows[0] < 2 * len(rows):  # the processor foresees rows as close as these
        _add_pairs_with(lanes, words, pairs, rows, PACK, np.uint64(8), False)
    else:
        _add_pairs_with(lanes, words, pairs, rows, PACK, np.uint64(8), True)


@part
def _add_pairs_with(
    lanes: tuple[Floats, ...],
    words: Integers,
    pairs: Floats,
    rows: Integers,
    n_lanes: int,
    bits: int,
    fetch_ahead: bool,
) -> None:
    cells, mask, next_word = pairs.flat, (np.uint64(1) << bits) - np.uint64(1), words[rows[0]]
    for i in range(len(rows)):
        if fetch_ahead:
            prefetch(words, peek(rows, i + AHEAD))
            prefetch(pairs, 2 * peek(rows, i + AHEAD))
        first, weight = cells[2 * rows[i]], cells[2 * rows[i] + 1]
        # Reading the next row's word before this row's writes keeps it from waiting for them.
        word, next_word = next_word, words[peek(rows, i + 1)]
        for k in range(PACK):
            if k < n_lanes:
                add_pair(lanes[k], np.uint64(2) * (word & mask), first, weight)
                word >>= bits


@routine
def _add_extras(
    tally: Floats, n_cells: int, words: Integers, pack: Array, stats: Statistics, rows: Integers
) -> None:
    lanes, n_lanes, bits = _by_lane(tally, pack["first_cells"], 1), pack["n_lanes"], pack["bits"]
    mask = (np.uint64(1) << bits) - np.uint64(1)
    for row in rows:
        word, (_, _, column, amount) = words[row], row_sums(stats, row)
        for k in range(PACK):
            if k < n_lanes:
                lanes[k][column * np.uint64(n_cells) + (word & mask)] += amount
                word >>= bits


@pasted
def _by_lane(tally: Floats, first_cells: Integers, step: int) -> tuple[Floats, ...]:
    """The tally from each lane's first cell on. As a tuple it stays in registers."""
    return (
        tally[step * first_cells[0] :],
        tally[step * first_cells[1] :],
        tally[step * first_cells[2] :],
        tally[step * first_cells[3] :],
        tally[step * first_cells[4] :],
        tally[step * first_cells[5] :],
        tally[step * first_cells[6] :],
        tally[step * first_cells[7] :],
    )


@routine
def _add_listed(
    tally: Floats,
    n_cells: int,
    listed: Integers,
    starts: Integers,
    stats: Statistics,
    rows: Integers,
) -> None:
    for i in range(len(rows)):
        prefetch(starts, peek(rows, i + AHEAD // 2))
        prefetch(stats.pairs, 2 * peek(rows, i + AHEAD // 2))
        prefetch(listed, starts[peek(rows, i + AHEAD // 4)])
        first, weight, column, amount = row_sums(stats, rows[i])
        place, stop = starts[rows[i]], starts[rows[i] + 1]
        while place < stop:  # whole packs, so that the processor can foresee the end
            for k in range(PACK):
                add_pair(tally, 2 * listed[place + np.uint64(k)], first, weight)
            for k in range(PACK if column else 0):
                tally[column * np.uint64(n_cells) + listed[place + np.uint64(k)]] += amount
            place += np.uint64(PACK)
