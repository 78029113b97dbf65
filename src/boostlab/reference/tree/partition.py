"""Divide a node's rows between its children."""

from typing import NamedTuple

import numpy as np

from boostlab.reference.arrays import Integers
from boostlab.reference.compiled import Index, part, routine
from boostlab.reference.instructions import peek, prefetch
from boostlab.reference.tree.table import Lane, code_of
from boostlab.reference.tree.tally import AHEAD


class Cut(NamedTuple):
    """The `n_codes` codes from `first` on go right, and the rest go left."""

    lane: Lane
    first: int
    n_codes: int


@part
def _goes_left(cut: Cut, rows: Integers, i: int) -> Index:
    prefetch(cut.lane.words, peek(rows, i + AHEAD))
    return np.uint64(code_of(cut.lane, rows[i]) - np.uint64(cut.first) >= np.uint64(cut.n_codes))


@routine
def partition(rows: Integers, spare: Integers, cut: Cut) -> int:
    """Move to the front, and count, the rows that go left. Both sides keep their order."""
    n_left = n_right = np.uint64(0)
    for i in range(len(rows)):
        row, left = rows[i], _goes_left(cut, rows, i)
        rows[n_left] = spare[n_right] = row  # writing both is faster than a branch
        n_left, n_right = n_left + left, n_right + (np.uint64(1) - left)
    right_rows = rows[n_left:]
    for i in range(len(right_rows)):
        right_rows[i] = spare[i]
    return len(rows) - len(right_rows)


@routine
def send_to_leaves(rows: Integers, leaves: Integers, cut: Cut, left: int) -> None:
    """For children that stay leaves, whose rows need no sorting out."""
    for i in range(len(rows)):
        leaves[rows[i]] = np.uint64(left + 1) - _goes_left(cut, rows, i)
