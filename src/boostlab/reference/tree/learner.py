"""The tree as a weak learner: bins the training rows once, then grows any number of trees."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from joblib import cpu_count

from boostlab.reference.arrays import Array, Features, Floats, Integers
from boostlab.reference.compiled import kernel
from boostlab.reference.ensemble import Fit
from boostlab.reference.held import Held
from boostlab.reference.instructions import larger
from boostlab.reference.tree.binning import bin_features
from boostlab.reference.tree.grower import grow
from boostlab.reference.tree.search import ENTROPY, ERROR, GINI, SQUARED, Rules
from boostlab.reference.tree.shards import Shards, allocate_shards
from boostlab.reference.tree.splitting import TIE
from boostlab.reference.tree.statistics import EXTRA, GRADIENT, WEIGHT, Statistics, round_to_grid
from boostlab.reference.tree.table import tabulate
from boostlab.reference.tree.team import call_helpers
from boostlab.reference.tree.tree import NODE, Tree
from boostlab.reference.tree.workspace import Workspace, allocate

CRITERIA = {"gini": GINI, "entropy": ENTROPY, "error": ERROR}
_EMPTY = np.empty(0, np.uint32)
# A class tree's sums, for a weight of 1, from the mean of ±1.
_AT_MEAN_ZERO, _BY_MEAN = np.array([[0, 1, 0.5, 0.5], [0, 0, -0.5, 0.5]])
_FEWEST_UNITS = 2.0**21  # the grid is too coarse for a lighter leaf, so its rows are summed afresh
_CELLS_FOR_THREADS = 100_000  # a smaller table is done before a thread has woken


@dataclass(frozen=True)
class TreeSettings:
    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    min_samples_leaf: int = 1
    max_bins: int | None = 255
    criterion: str = "gini"
    l2_regularization: float = 0.0
    min_child_weight: float = 0.0


class Grown(NamedTuple):
    """All but the nodes are good only until this thread grows another tree."""

    nodes: Array
    depth: int
    sums: Floats  # by node, and beyond the last
    steps: Floats  # by node: -G / (H + λ)
    leaves: Integers  # by training row


class _Memory(threading.local):
    """Each thread that grows trees has its own, for the kind of tree that it grew last."""

    shards: Held[Shards]
    work: Held[Workspace]
    node_bytes: memoryview

    def __init__(self, n_rows: int) -> None:
        self.pairs = np.empty((n_rows, 2))
        self.kind: tuple[int, int, bool] | None = None


class TreeLearner:
    """Each method fits a tree to `rows` (all, by default; a row may repeat) of the training set."""

    tries = 1

    def __init__(
        self, X: Features, settings: TreeSettings, weights: Floats | None = None, n_threads: int = 1
    ) -> None:
        self.X, self.settings = X, settings
        n_rows, n_features = X.shape
        # Helpers wait by spinning, so more of them than cores would only get in the way.
        threaded = n_threads > 1 and n_rows * n_features >= _CELLS_FOR_THREADS
        self._n_threads = min(n_threads, cpu_count()) if threaded else 1
        self._pool = ThreadPoolExecutor(self._n_threads)
        self._max_depth = int(min(settings.max_depth or n_rows, n_rows))
        most_leaves = min(n_rows, 2 ** min(self._max_depth, 32))
        self._max_leaves = int(min(settings.max_leaf_nodes or n_rows, most_leaves))
        binned = bin_features(X, weights, settings.max_bins, self._n_threads)
        self.table = tabulate(binned, self._max_leaves)
        self._per_thread = _Memory(n_rows)

    def classify(self, y: Integers, weights: Floats, rows: Integers | None = None) -> Fit:
        nodes, depth, class_weights, leaves = self._class_tree(y, weights, rows)
        labels = np.empty(len(nodes), np.intp)
        _heaviest_classes(class_weights, labels)
        return Fit(Tree(nodes, labels, depth), labels.take(leaves))

    def estimate_shares(self, y: Integers, weights: Floats, rows: Integers | None = None) -> Fit:
        nodes, depth, sums, leaves = self._class_tree(y, weights, rows)
        shares = sums[:, EXTRA:] / sums[:, WEIGHT, None]
        return Fit(Tree(nodes, shares, depth), shares.take(leaves, axis=0))

    def regress(self, y: Floats, weights: Floats, rows: Integers | None = None) -> Fit:
        centre = y[weights.argmax()]  # so that an offset in y costs no precision
        grown = self.newton_tree(weights * (centre - y), weights, rows)
        tree = Tree(grown.nodes, grown.steps + centre, grown.depth)
        return Fit(tree, tree.values.take(grown.leaves))

    def newton_tree(
        self, gradients: Floats, hessians: Floats, rows: Integers | None = None
    ) -> Grown:
        return self._grow(SQUARED, gradients, hessians, None, 0, rows)

    def _class_tree(
        self, y: Integers, weights: Floats, rows: Integers | None
    ) -> tuple[Array, int, Floats, Integers]:
        """The nodes, the depth, each node's sums as a class tree has them, and the rows' leaves."""
        n_classes = max(int(y.max()) + 1, 2)
        criterion = CRITERIA[self.settings.criterion]
        if criterion == GINI and n_classes == 2:
            # With two classes Gini ranks splits as squared error on ±1 does, which scans faster.
            signed = np.copysign(weights, 0.5 - y)
            grown = self._grow(SQUARED, signed, weights, None, 0, rows)
            sums = grown.steps[:, None] * _BY_MEAN + _AT_MEAN_ZERO
        else:
            grown = self._grow(criterion, weights, weights, y, n_classes, rows)
            sums = grown.sums[: len(grown.nodes)]
        return grown.nodes, grown.depth, sums, grown.leaves

    def _grow(
        self,
        criterion: int,
        gradients: Floats,
        hessians: Floats,
        labels: Integers | None,
        n_classes: int,
        rows: Integers | None,
    ) -> Grown:
        settings, mine, by_class = self.settings, self._per_thread, n_classes > 0
        bag = _EMPTY if rows is None else self._checked_bag(rows)
        gradient_scale, hessian_scale, row_weight = round_to_grid(
            gradients, np.ascontiguousarray(hessians), bag, by_class, mine.pairs
        )
        # Where all rows weigh the same, a limit on weight saves counting them.
        min_rows, l2 = settings.min_samples_leaf, settings.l2_regularization * hessian_scale
        min_weight = max(settings.min_child_weight * hessian_scale, min_rows * row_weight, 1.0)
        kind = criterion, n_classes, min_rows > 1 and not row_weight and not by_class
        if mine.kind != kind:
            self._allocate(*kind)
        shards, work = mine.shards.value, mine.work.value
        if labels is not None:
            shards.stats.labels[:] = labels
        if rows is not None:
            shards.leaves[: len(bag)] = bag
        if self._n_threads > 1:
            call_helpers(mine.shards, work.board, self._pool)
        n_nodes, depth, lightest = grow(
            mine.shards, mine.work, len(bag), min_weight, l2, gradient_scale, hessian_scale
        )

        # NumPy copies plain bytes far faster than records.
        nodes = np.frombuffer(bytearray(mine.node_bytes[: n_nodes * NODE.itemsize]), NODE)
        steps = work.steps[:n_nodes]
        leaves = shards.leaves if rows is None else Tree(nodes, steps, depth).apply(self.X)
        if lightest < _FEWEST_UNITS and not by_class:
            light = work.sums[:n_nodes, WEIGHT] + l2 < _FEWEST_UNITS
            used = slice(None) if rows is None else rows
            G, H = (np.bincount(leaves[used], v[used], n_nodes) for v in (gradients, hessians))
            steps[light] = (-G / np.maximum(H + settings.l2_regularization, 1e-300))[light]
        return Grown(nodes, depth, work.sums, steps, leaves)

    def _checked_bag(self, rows: Integers) -> Integers:
        bag, n_rows = rows.astype(np.uint32), self.X.shape[0]
        if not (0 < len(bag) <= n_rows and bag.max() < n_rows):
            raise ValueError(f"rows must name between 1 and {n_rows} of the training rows.")
        return bag

    def _allocate(self, criterion: int, n_classes: int, counted: bool) -> None:
        settings, mine, by_class = self.settings, self._per_thread, n_classes > 0
        rules = Rules(
            np.nan,  # each tree brings these two
            np.nan,
            criterion,
            self._max_depth,
            self._max_leaves,
            settings.max_leaf_nodes is not None,
            int(settings.min_samples_leaf),
            GRADIENT if by_class else EXTRA if counted else WEIGHT,
        )
        width = EXTRA + n_classes + counted
        labels = np.empty(len(mine.pairs) if by_class else 0, np.uint32)
        stats = Statistics(mine.pairs, labels, by_class, width)
        mine.work = Held(allocate(self.table, rules, width, self._n_threads))
        mine.shards = Held(
            allocate_shards(self.table, stats, 2 * self._max_leaves, self._n_threads)
        )
        mine.node_bytes = mine.work.value.nodes.view(np.uint8).data
        mine.kind = criterion, n_classes, counted


@kernel
def _heaviest_classes(sums: Floats, labels: Integers) -> None:
    """Of classes that tie in a node, the first wins."""
    for node in range(len(sums)):
        weights, most = sums[node, EXTRA:], 0.0
        for k in range(len(weights)):
            most = larger(most, weights[k])
        least, label = most - TIE * sums[node, WEIGHT], 0
        for k in range(len(weights) - 1, -1, -1):
            label = k if weights[k] >= least else label
        labels[node] = label
