"""What each row adds to a node's sums.

Rows' numbers are scaled by a power of two and rounded to whole numbers that total under 2**53,
so every sum of them is exact in float64. A sum then does not depend on the order of its rows,
a sibling's histogram comes from subtraction without error, and an empty bin is exactly zero.
The rounding is 2**-51 of the total a row, the size of ordinary summation error.

A node's sums are, by column:

    gradient tree   gradient   hessian   rows (only if min_samples_leaf needs them)
    class tree      rows       weight    the weight of each class ...
"""

import math
from typing import NamedTuple

import numpy as np

from boostlab.reference.arrays import Floats, Integers
from boostlab.reference.compiled import Index, kernel, part
from boostlab.reference.instructions import add_in_any_order, larger

GRADIENT, WEIGHT, EXTRA = range(3)


class Statistics(NamedTuple):
    pairs: Floats  # rows x 2: what each adds to the first two columns
    labels: Integers  # by row: the class, for a class tree
    by_class: bool
    width: int  # the number of columns


@part
def row_sums(stats: Statistics, row: int) -> tuple[float, float, Index, float]:
    """A row's pair; then the one further column that it adds to (0 for none), and how much."""
    first, weight = stats.pairs[row, GRADIENT], stats.pairs[row, WEIGHT]
    if stats.by_class:
        return first, weight, np.uint64(EXTRA + stats.labels[row]), weight
    return first, weight, np.uint64(EXTRA if stats.width > EXTRA else 0), 1.0


@kernel
def round_to_grid(
    gradients: Floats, hessians: Floats, rows: Integers, by_class: bool, pairs: Floats
) -> tuple[float, float, float]:
    """Fill `pairs`; `rows` is empty for all rows.

    Returns what gradients and hessians were multiplied by, and the rounded hessian if all rows
    have the same, or else 0.
    """
    total_gradient = total_hessian = spread = 0.0
    for row in rows:
        total_gradient += abs(gradients[row])
        total_hessian += hessians[row]
    for i in range(0 if len(rows) else len(gradients)):
        total_gradient = add_in_any_order(total_gradient, abs(gradients[i]))
        total_hessian = add_in_any_order(total_hessian, hessians[i])
    if not math.isfinite(total_gradient + total_hessian):
        raise FloatingPointError("The gradients overflowed; lower learning_rate or rescale y.")
    gradient_scale, hessian_scale = _grid_scale(total_gradient), _grid_scale(total_hessian)
    cells, first_hessian = pairs.flat, hessians[0]
    for i in range(len(gradients)):
        # Rounding away from zero keeps even the lightest row in the tree.
        gradient = math.copysign(np.ceil(abs(gradients[i]) * gradient_scale), gradients[i])
        spread = larger(spread, abs(hessians[i] - first_hessian))
        weight = larger(np.ceil(hessians[i] * hessian_scale), 1.0)
        cells[2 * i], cells[2 * i + 1] = 1.0 if by_class else gradient, weight
    return gradient_scale, hessian_scale, 0.0 if spread else pairs[0, WEIGHT]


@part
def _grid_scale(total: float) -> float:
    # The factor keeps totals of 1 or 2**k, which are common, clear of a change of exponent.
    exponent = math.frexp(max(1.3 * total, 1e-250))[1]
    return math.ldexp(1.0, 52 - exponent)


@part
def list_columns(sums: Floats, columns: Integers) -> int:
    """List and count the columns that a node uses. The classes that it lacks cost nothing."""
    n_columns = 0
    for column in range(len(sums)):
        columns[n_columns] = column
        n_columns += (column < EXTRA) | (sums[column] > 0)
    return n_columns


@part
def are_alike(stats: Statistics, rows: Integers, sums: Floats) -> bool:
    """Whether these rows all have the class, or ask for the step, of the node with these sums."""
    if stats.by_class:
        return len(rows) == 0 or sums[EXTRA + stats.labels[rows[0]]] == sums[WEIGHT]
    for row in rows:
        mine = stats.pairs[row, GRADIENT] * sums[WEIGHT]
        if abs(mine - sums[GRADIENT] * stats.pairs[row, WEIGHT]) > 1e-11 * abs(mine):
            return False
    return True
