"""The work on rows. Rows are dealt into a shard for each thread, and stay in that thread's cache.

Within a shard, each node's rows are one stretch. Sums are exact, so the tree does not depend on
how many shards there are.
"""

from typing import NamedTuple

import numpy as np

from boostlab.reference.arrays import Floats, Integers, aligned_zeros
from boostlab.reference.compiled import pasted, routine
from boostlab.reference.held import Held, contents
from boostlab.reference.instructions import add_in_any_order
from boostlab.reference.tree.partition import Cut, partition, send_to_leaves
from boostlab.reference.tree.statistics import GRADIENT, WEIGHT, Statistics, row_sums
from boostlab.reference.tree.table import Table, lane_of
from boostlab.reference.tree.tally import AHEAD, add_rows

DEAL, TALLY, DIVIDE, DIVIDE_LAST, NAME_LEAVES = range(5)
_ROWS_A_DEAL = 2048  # dealing in turn keeps shards even, however the table is sorted
_LINE = 8  # numbers in a cache line, by which threads' results are kept apart


class Job(NamedTuple):
    kind: int
    node: int  # for DEAL, the number of rows in the bag; for NAME_LEAVES, of nodes
    left: int  # the rest describe the split to divide by
    feature: int
    first: int
    n_codes: int


class Shards(NamedTuple):
    table: Table
    stats: Statistics
    rows: Integers  # this and the next four: by shard
    spare_rows: Integers
    stretches: Integers  # x nodes: where its rows start and stop; a divided node has none
    root_sums: Floats
    tallies: Floats
    leaves: Integers  # by row; until it is dealt, the bag of rows to grow on, if there is one


def allocate_shards(table: Table, stats: Statistics, n_nodes: int, n_shards: int) -> Shards:
    n_rows = len(stats.pairs)
    size = min(n_rows, n_rows // n_shards + _ROWS_A_DEAL) + AHEAD
    return Shards(
        table,
        stats,
        rows=np.zeros((n_shards, size), np.uint32),
        spare_rows=np.empty((n_shards, size), np.uint32),
        stretches=np.empty((n_shards, n_nodes + _LINE, 2), np.int64),
        root_sums=np.empty((n_shards, stats.width + _LINE)),
        tallies=aligned_zeros((n_shards, stats.width * table.n_cells)),
        leaves=np.empty(n_rows, np.uint32),
    )


@pasted
def rows_of(shards: Shards, shard: int, node: int) -> Integers:
    return shards.rows[shard, shards.stretches[shard, node, 0] : shards.stretches[shard, node, 1]]


@routine
def do_job(held: Held[Shards], job: Job, shard: int, thread: int) -> None:
    shards = contents(held)
    if job.kind == DEAL:
        _deal(shards, shard, job.node)
    elif job.kind == TALLY:
        rows = rows_of(shards, shard, job.node)
        add_rows(shards.tallies[thread], shards.table, shards.stats, rows)
    elif job.kind == NAME_LEAVES:
        for node in range(job.node):
            for row in rows_of(shards, shard, node):
                shards.leaves[row] = node
    else:
        _divide(shards, shard, job)


@pasted
def _deal(shards: Shards, shard: int, n_bagged: int) -> None:
    """Give the root its rows, and sum them."""
    stats, sums, n_rows = shards.stats, shards.root_sums[shard], n_bagged or len(shards.leaves)
    for column in range(stats.width):
        sums[column] = 0.0
    size, total_first, total_weight = 0, 0.0, 0.0
    for start in range(shard * _ROWS_A_DEAL, n_rows, len(shards.rows) * _ROWS_A_DEAL):
        rows = shards.rows[shard, size : size + min(_ROWS_A_DEAL, n_rows - start)]
        for i in range(len(rows)):
            rows[i] = row = shards.leaves[start + i] if n_bagged else start + i
            first, weight, further, amount = row_sums(stats, np.uint64(row))
            total_first = add_in_any_order(total_first, first)
            total_weight = add_in_any_order(total_weight, weight)
            if further:
                sums[further] += amount
        size += len(rows)
    sums[GRADIENT], sums[WEIGHT] = total_first, total_weight
    shards.stretches[shard, 0, 0], shards.stretches[shard, 0, 1] = 0, size


@pasted
def _divide(shards: Shards, shard: int, job: Job) -> None:
    rows, stretches = rows_of(shards, shard, job.node), shards.stretches[shard]
    cut = Cut(lane_of(shards.table, job.feature), job.first, job.n_codes)
    start = middle = stop = stretches[job.node, 0]
    if job.kind == DIVIDE:
        middle, stop = start + partition(rows, shards.spare_rows[shard], cut), start + len(rows)
    else:
        send_to_leaves(rows, shards.leaves, cut, job.left)
    stretches[job.node, 1] = start
    stretches[job.left, 0], stretches[job.left, 1] = start, middle
    stretches[job.left + 1, 0], stretches[job.left + 1, 1] = middle, stop
