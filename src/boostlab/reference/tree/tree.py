"""A fitted tree, and how rows find their leaves."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from boostlab.reference.arrays import Array, Features, Floats, Integers
from boostlab.reference.compiled import Index, kernel, part, routine

# A row goes to `left` if its value is at most the threshold, else to `left + 1`.
# A leaf sends every row to itself, so rows can descend in step, without branches.
NODE = np.dtype(
    [
        ("threshold", np.float64),
        ("gain", np.float64),
        ("feature", np.uint32),
        ("left", np.uint32),
        ("missing_left", np.bool_),
    ],
    align=True,
)


@dataclass(frozen=True, slots=True)
class Tree:
    nodes: Array  # of NODE; the root comes first, and children after their parent
    values: Array  # by node: a number, a class, or a row of numbers
    depth: int  # no leaf lies deeper

    @property
    def is_leaf(self) -> Array:
        return self.nodes["left"] == np.arange(len(self.nodes))

    def apply(self, X: Features) -> Integers:
        """The node at which each row ends."""
        nodes = self.nodes
        if sparse.issparse(X):
            nodes = nodes.copy()
            used, nodes["feature"] = np.unique(nodes["feature"], return_inverse=True)
            X = X[:, used].toarray(order="C")
        require_features(X, int(nodes["feature"].max()) + 1)
        leaves: Integers = np.empty(len(X), np.uint32)
        _find_leaves(nodes, self.depth, X, leaves)
        return leaves

    def predict(self, X: Features) -> Array:
        return self.values.take(self.apply(X), axis=0)

    def map(self, function: Callable[[Array], Array]) -> "Tree":
        return Tree(self.nodes, function(self.values), self.depth)

    def importances(self, n_features: int) -> Array:
        return np.bincount(self.nodes["feature"], self.nodes["gain"], n_features)


@kernel
def look_up(values: Array, leaves: Integers, outputs: Array) -> None:
    """As `values.take(leaves, out=outputs)`, which would first copy the leaves."""
    for row in range(len(leaves)):
        outputs[row] = values[leaves[row]]


def require_features(X: Floats, n_features: int) -> None:
    if X.ndim != 2 or X.shape[1] < n_features:
        raise ValueError(f"X has shape {X.shape}, but the model reads {n_features} features.")


@kernel
def _find_leaves(nodes: Array, depth: int, X: Floats, leaves: Integers) -> None:
    descend(nodes, depth, X, True, leaves)


@routine
def descend(nodes: Array, depth: int, X: Floats, any_nan: bool, leaves: Integers) -> None:
    """Write the rows' leaves."""
    if any_nan:  # each call gets a loop of its own, free of this test
        _descend_in_eights(nodes, depth, X, True, leaves)
    else:
        _descend_in_eights(nodes, depth, X, False, leaves)


@part
def _descend_in_eights(
    nodes: Array, depth: int, X: Floats, any_nan: bool, leaves: Integers
) -> None:
    """Eight rows go down side by side, so that none waits for another."""
    root = np.uint32(0)
    for row in range(0, len(X), 8):
        places = (root, root, root, root, root, root, root, root)
        for _ in range(depth):
            children = (
                _child(nodes, places[0], X, row, any_nan),
                _child(nodes, places[1], X, row + 1, any_nan),
                _child(nodes, places[2], X, row + 2, any_nan),
                _child(nodes, places[3], X, row + 3, any_nan),
                _child(nodes, places[4], X, row + 4, any_nan),
                _child(nodes, places[5], X, row + 5, any_nan),
                _child(nodes, places[6], X, row + 6, any_nan),
                _child(nodes, places[7], X, row + 7, any_nan),
            )
            if depth > 8 and children == places:
                break
            places = children
        for i in range(min(8, len(X) - row)):
            leaves[row + i] = places[i]


@part
def _child(nodes: Array, place: int, X: Floats, row: int, any_nan: bool) -> Index:
    node = nodes[place]
    value = X[np.uint64(min(row, len(X) - 1)), node.feature]
    right = value > node.threshold
    if any_nan:
        right |= np.isnan(value) & (not node.missing_left)
    return np.uint32(node.left + right)
