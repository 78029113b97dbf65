"""A small node is tallied over only the slots that its rows occupy, renumbered as places."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from boostlab.reference.arrays import Integers
from boostlab.reference.compiled import Index, part, routine
from boostlab.reference.held import Held, contents
from boostlab.reference.tree.shards import Shards, rows_of
from boostlab.reference.tree.statistics import row_sums
from boostlab.reference.tree.table import Table, code_of, lane_of, padded
from boostlab.reference.tree.tally import add_to_cell


class Compact(NamedTuple):
    offsets: Integers  # each feature's first place, then the number of places
    slots: Integers  # by place
    places: Integers  # by slot
    rows: Integers  # the node's
    row_slots: Integers  # those x features
    occupied: Integers  # a bit for each slot; all clear between uses
    busy_words: Integers  # the words of `occupied` that have a bit set


def allocate_compact(table: Table, most_rows: int) -> Compact:
    n_features, n_slots = len(table.fields), len(table.edges)
    return Compact(
        offsets=np.zeros(n_features + 1, np.int64),
        slots=np.empty(n_slots, np.uint32),
        places=np.empty(n_slots, np.uint32),
        rows=np.empty(most_rows, np.uint32),
        row_slots=np.empty((most_rows, n_features), np.uint32),
        occupied=np.zeros(n_slots // 64 + 1, np.uint64),
        busy_words=np.empty(n_slots // 64 + 2, np.uint32),
    )


@routine
def add_few_rows(held: Held[Shards], compact: Compact, node: int) -> None:
    """Number the occupied slots, with every feature's slot for missing values, and tally them."""
    shards, rows, n_rows = contents(held), compact.rows, 0
    table, tally, n_features = shards.table, shards.tallies[0], len(shards.table.fields)
    for shard in range(len(shards.rows)):
        for row in rows_of(shards, shard, node):
            rows[n_rows] = row
            n_rows += 1
    for feature in range(n_features):
        lane, offset = lane_of(table, feature), np.uint64(table.offsets[feature])
        _occupy(compact, table.offsets[feature + 1] - 1)
        for i in range(n_rows):
            compact.row_slots[i, feature] = slot = offset + code_of(lane, rows[i])
            _occupy(compact, slot)
    n_cells = padded(_number_places(compact))
    for feature in range(n_features):
        compact.offsets[feature + 1] = compact.places[table.offsets[feature + 1] - 1] + 1
    for i in range(n_rows):
        sums = row_sums(shards.stats, rows[i])
        for feature in range(n_features):
            add_to_cell(tally, n_cells, compact.places[compact.row_slots[i, feature]], sums)


@part
def _occupy(compact: Compact, slot: int) -> None:
    compact.occupied[np.uint64(slot) >> np.uint64(6)] |= np.uint64(1) << (
        np.uint64(slot) & np.uint64(63)
    )


@part
def _number_places(compact: Compact) -> Index:
    n_busy = n_places = np.uint64(0)
    for word in range(len(compact.occupied)):
        compact.busy_words[n_busy] = word
        n_busy += np.uint64(compact.occupied[word] != 0)
    for word in compact.busy_words[:n_busy]:
        bits = compact.occupied[word]
        compact.occupied[word] = 0
        while bits:
            slot = np.uint64(64 * word) + trailing_zeros(bits)
            bits &= bits - np.uint64(1)
            compact.slots[n_places], compact.places[slot] = slot, n_places
            n_places += np.uint64(1)
    return np.int64(n_places)
