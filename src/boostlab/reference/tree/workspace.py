"""All the memory that growing a tree needs, so that a round allocates none."""

from typing import NamedTuple

import numpy as np

from boostlab.reference.arrays import Array, Floats, Integers, aligned_zeros
from boostlab.reference.tree.compact import Compact, allocate_compact
from boostlab.reference.tree.search import ENTROPY, Rules
from boostlab.reference.tree.splitting import SLOTS_A_RUN
from boostlab.reference.tree.table import Table, padded
from boostlab.reference.tree.team import new_board
from boostlab.reference.tree.tree import NODE

# A node while the tree grows: its rows, the histogram that it holds, and its best split.
_BUD = np.dtype(
    [(name, np.int64) for name in ("n_rows", "depth", "histogram", "feature", "code")]
    + [("gain", np.float64), ("missing_left", np.bool_)],
    align=True,
)


class Workspace(NamedTuple):
    rules: Rules
    nodes: Array
    steps: Floats  # by node: -G / (H + λ)
    buds: Array
    sums: Floats  # by node
    left_sums: Floats  # by node: what its best split sends left
    frontier: Integers  # the nodes that have a split waiting
    histograms: Floats  # the first is for whichever small node is being searched
    in_use: Array  # by histogram
    columns: Integers
    scratch: Floats
    compact: Compact
    large: int  # a node with this many rows gets a histogram over all slots
    board: Integers


def allocate(table: Table, rules: Rules, width: int, n_threads: int) -> Workspace:
    n_features, n_rows = len(table.fields), table.words.shape[1]
    n_slots, n_nodes = len(table.edges), 2 * rules.max_leaves
    # About where visiting every slot starts to cost less than finding the occupied ones.
    large = max(2, n_slots // n_features * min(width, 6) // 6)
    large *= 4 if rules.criterion == ENTROPY else 1  # its logarithms make a slot dearer
    # Depth first takes the smaller child first, so each waiting node outnumbers all later ones.
    n_waiting = rules.max_leaves if rules.best_first else min(rules.max_depth, n_rows.bit_length())
    n_histograms = min(n_waiting, n_rows // large) + 3
    return Workspace(
        rules=rules,
        nodes=np.zeros(n_nodes, NODE),
        steps=np.empty(n_nodes),
        buds=np.empty(n_nodes, _BUD),
        sums=np.empty((n_nodes, width)),
        left_sums=np.empty((n_nodes, width)),
        frontier=np.empty(n_nodes, np.int64),
        histograms=aligned_zeros((n_histograms, width, padded(n_slots))),
        in_use=np.zeros(n_histograms, np.bool_),
        columns=np.empty(width, np.int64),
        scratch=aligned_zeros((3, padded(SLOTS_A_RUN + np.diff(table.offsets).max()))),
        compact=allocate_compact(table, large),
        large=large,
        board=new_board(n_threads),
    )
