"""Many trees laid end to end, so that one kernel adds up all of their outputs."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from boostlab.reference.arrays import Array, Features, Floats, Integers
from boostlab.reference.compiled import kernel, part
from boostlab.reference.tree.sweep import MOST_NODES, Channels, encode, make_channels, sweep
from boostlab.reference.tree.tree import NODE, Tree, descend, require_features

_CELLS_A_BATCH = 2**15  # of X, which stay in the cache while every tree visits them
_CELLS_A_CHUNK = 2**19  # of staged scores, which are computed several rounds at a time
_ROWS_IN_STEP = 256  # a batch is a multiple of this
_FEWEST_TO_SWEEP = 32  # rows
_LEVELS_A_CHANNEL = 2  # coding a value takes as long as descending this many
_ENTRY = np.dtype(
    [(name, np.int64) for name in ("node", "n_nodes", "value", "depth", "column", "width")]
    + [("weight", np.float64)]
)


class Member(NamedTuple):
    """Adds weight x the tree's output to the scores, from `column` on.

    If `column` is `None` the output is a class, and the weight goes to that class's column.
    """

    tree: Tree
    weight: float
    column: int | None


class _Packed(NamedTuple):
    nodes: Array
    values: Floats
    entries: Array  # by tree
    channels: Channels


class _Rows(NamedTuple):
    """The rows to predict for, and what the first visit learns of each batch of them."""

    X: Floats
    codes: Integers  # batches x channels x a batch's rows; with no channels, no tree is swept
    has_nan: Array  # by batch
    values: Floats  # this and the rest are scratch space for a batch
    ranks: Integers
    places: Integers
    leaves: Integers


class Forest:
    def __init__(self, rounds: Sequence[Sequence[Member]], n_columns: int) -> None:
        members = [member for members in rounds for member in members]
        entries, node, value = [], 0, 0
        for tree, weight, column in members:
            width = 0 if column is None else tree.values.size // len(tree.nodes)
            first, last = (column, column + width - 1) if column is not None else _span(tree.values)
            if not 0 <= first <= last < n_columns:
                raise ValueError(f"A tree adds to a column that is not one of the {n_columns}.")
            entries.append((node, len(tree.nodes), value, 0, column or 0, width, weight))
            node, value = node + len(tree.nodes), value + tree.values.size
        self._round_starts = np.array([0, *accumulate(map(len, rounds))])
        # NumPy joins plain bytes far faster than records.
        nodes = np.concatenate([m.tree.nodes.view(np.uint8) for m in members]).view(NODE)
        values = np.concatenate([m.tree.values.ravel() for m in members], dtype=float)
        _measure_depths(nodes, trees := np.array(entries, _ENTRY), np.zeros(node, np.int32))
        self._packed = _Packed(nodes, values, trees, _choose_channels(nodes, trees))
        self.features = np.flatnonzero(np.bincount(nodes["feature"]))  # those that it reads

    def add_to(self, scores: Floats, X: Features) -> None:
        packed, rows = self._prepare(X)
        no_stages = np.empty((0, *scores.shape))
        _add_rounds(packed, self._round_starts[[0, -1]], rows, True, scores, no_stages)

    def stages(self, scores: Floats, X: Features) -> Iterator[Floats]:
        """Add to `scores` round by round, and yield a copy after each."""
        packed, rows = self._prepare(X)
        n_rounds = max(1, _CELLS_A_CHUNK // max(1, scores.size))
        for first in range(0, len(self._round_starts) - 1, n_rounds):
            starts = self._round_starts[first : first + n_rounds + 1]
            stages = np.empty((len(starts) - 1, *scores.shape))
            _add_rounds(packed, starts, rows, first == 0, scores, stages)
            yield from stages

    @cached_property
    def _narrowed(self) -> _Packed:
        """For a table of only the features that it reads."""
        nodes, channels = self._packed.nodes.copy(), self._packed.channels
        nodes["feature"] = self.features.searchsorted(nodes["feature"])
        channels = channels._replace(features=self.features.searchsorted(channels.features))
        return self._packed._replace(nodes=nodes, channels=channels)

    def _prepare(self, X: Features) -> tuple[_Packed, _Rows]:
        require_features(X, self.features[-1] + 1)
        packed = self._packed
        if sparse.issparse(X):
            packed, X = self._narrowed, X[:, self.features].toarray(order="C")
        X = np.ascontiguousarray(X, float)
        size = _ROWS_IN_STEP * (1 + min(_CELLS_A_BATCH // X.shape[1], len(X)) // _ROWS_IN_STEP)
        n_batches = len(range(0, len(X), size))
        n_channels = len(self._packed.channels.features) if len(X) >= _FEWEST_TO_SWEEP else 0
        codes = np.empty((n_batches, n_channels, size), np.uint8)
        scratch: Any = (np.empty(size, kind) for kind in (float, np.uint64, np.uint8, np.uint32))
        return packed, _Rows(X, codes, np.empty(n_batches, bool), *scratch)


def _choose_channels(nodes: Array, entries: Array) -> Channels:
    """Those for all the small trees; or none, if descending them is quicker than coding."""
    is_small, n_nodes = entries["n_nodes"] <= MOST_NODES, entries["n_nodes"]
    is_split = nodes["left"] + entries["node"].repeat(n_nodes) != np.arange(len(nodes))
    splits = np.flatnonzero(is_split & is_small.repeat(n_nodes))
    n_features = np.count_nonzero(np.bincount(nodes["feature"][splits]))
    pays = entries["depth"][is_small].sum() > _LEVELS_A_CHANNEL * n_features
    return make_channels(nodes, splits if pays else splits[:0])


def _span(classes: Integers) -> tuple[int, int]:
    return int(classes.min()), int(classes.max())


@kernel
def _measure_depths(nodes: Array, entries: Array, depths: Integers) -> None:
    """A tree's own depth is only a bound."""
    for i in range(len(entries)):
        first, n_nodes, deepest = entries[i].node, entries[i].n_nodes, 0
        for node in range(n_nodes):
            left = nodes[first + node].left
            if left == node:
                deepest = max(deepest, depths[first + node])
            elif node < left < n_nodes - 1:
                depths[first + left] = depths[first + left + 1] = depths[first + node] + 1
            else:
                raise ValueError("A tree's children must come after their parent.")
        entries[i].depth = deepest


@kernel
def _add_rounds(
    forest: _Packed, starts: Integers, rows: _Rows, is_new: bool, scores: Floats, stages: Floats
) -> None:
    for b in range(len(rows.codes)):
        first, stop, codes = b * len(rows.places), (b + 1) * len(rows.places), rows.codes[b]
        batch = rows.X[first:stop]
        places, leaves = rows.places[: len(batch)], rows.leaves[: len(batch)]
        if is_new:
            rows.has_nan[b] = _survey(batch)
            encode(forest.channels, batch, codes, rows.values, rows.ranks)
        for t in range(len(starts) - 1):
            for entry in forest.entries[starts[t] : starts[t + 1]]:
                tree = forest.nodes[entry.node : entry.node + entry.n_nodes]
                if len(codes) and len(tree) <= MOST_NODES:
                    sweep(tree, forest.channels.tests[entry.node :], codes, places)
                    for i in range(len(places)):
                        leaves[i] = places[i]
                else:
                    descend(tree, entry.depth, batch, rows.has_nan[b], leaves)
                _add_outputs(entry, forest.values[entry.value :], leaves, scores, first)
            for column in range(len(scores) if len(stages) else 0):
                stage, current = stages[t, column, first:stop], scores[column, first:stop]
                for i in range(len(stage)):
                    stage[i] = current[i]


@part
def _survey(batch: Floats) -> bool:
    """Whether any value is NaN. Checking here, as the batch enters the cache, saves a pass."""
    cells, n_nan, n_infinite = batch.flat, 0, 0
    for i in range(batch.size):
        n_nan += np.isnan(cells[i])
        n_infinite += np.isinf(cells[i])
    if n_infinite:
        raise ValueError("Input X contains infinity.")
    return n_nan > 0


@part
def _add_outputs(entry: Array, values: Floats, leaves: Integers, scores: Floats, row: int) -> None:
    weight, width = entry["weight"], np.uint64(entry["width"])
    for k in range(width):
        target, outputs = scores[entry["column"] + np.int64(k), row:], values[k:]
        for i in range(len(leaves)):
            target[i] += weight * outputs[leaves[i] * width]
    for i in range(0 if width else len(leaves)):
        scores[np.uint32(values[leaves[i]]), np.uint64(row + i)] += weight
