"""What a search for a node's best split is given: the tree's rules, and runs of candidate cuts."""

from typing import NamedTuple

from boostlab.reference.arrays import Floats, Integers
from boostlab.reference.compiled import part

SQUARED, GINI, ENTROPY, ERROR = range(4)
GAINS, DROPS, CHOSEN = range(3)  # the rows of the scratch space


class Rules(NamedTuple):
    # The first two are in the units of a tree's sums, which change from tree to tree.
    min_weight: float  # of a child; a whole number
    l2: float
    criterion: int
    max_depth: int
    max_leaves: int
    best_first: bool
    min_rows: int  # of a child
    count_column: int  # of the sums. Where a limit on weight implies that on rows, it is WEIGHT


class Search(NamedTuple):
    """What holds for all the candidate splits of one node."""

    rules: Rules
    histogram: Floats
    sums: Floats  # the node's
    columns: Integers  # those that it uses
    noise: float  # a gain this small is zero
    scratch: Floats  # 3 x the slots of a run


class Run(NamedTuple):
    """Candidates that are scanned together: a cut after each of these slots."""

    start: int
    stop: int
    missing_left: bool  # if so, the run is one feature's bins


@part
def joining(search: Search, run: Run, column: int) -> float:
    """What missing values add to the left of each cut."""
    return search.sums[column] - search.histogram[column, run.stop - 1] if run.missing_left else 0.0
