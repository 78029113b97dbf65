"""How much each cut of a run lowers a class tree's impurity: Gini, entropy or error."""

import numpy as np

from boostlab.reference.arrays import Floats
from boostlab.reference.compiled import part
from boostlab.reference.elementary import log
from boostlab.reference.instructions import larger, multiply_add
from boostlab.reference.tree.search import (
    CHOSEN,
    DROPS,
    ENTROPY,
    ERROR,
    GAINS,
    GINI,
    Run,
    Search,
    joining,
)
from boostlab.reference.tree.statistics import EXTRA, WEIGHT

ROUGHNESS = 1e-3  # the most by which `rough_entropy` is off


@part
def write_drops(search: Search, run: Run) -> None:
    """For each cut: the node's weight x impurity, less the same of its children.

    For Gini it is Σ D², with D as in the gain. For entropy it is rough: within 2 ROUGHNESS x the
    node's weight, which is enough to rule out most cuts without a logarithm.
    """
    criterion, weight = search.rules.criterion, search.sums[WEIGHT]
    # Running on into the histogram's padding is quicker than ending with a few single slots.
    drops = search.scratch[DROPS, : (run.stop - run.start + 7) & -8]
    weights, more_weight = search.histogram[WEIGHT, run.start :], joining(search, run, WEIGHT)
    right_most = search.scratch[GAINS]
    for i in range(len(drops)):
        drops[i] = 0.0
    for i in range(len(drops) if criterion == ERROR else 0):
        right_most[i] = 0.0

    most = 0.0
    for column in search.columns[WEIGHT if criterion == ENTROPY else EXTRA :]:
        lefts, more = search.histogram[column, run.start :], joining(search, run, column)
        total = search.sums[column]
        most = max(most, total)
        if criterion == GINI:
            share = total / weight
            more_deviation = more - share * more_weight
            for i in range(len(drops)):
                deviation = multiply_add(-share, weights[i], lefts[i] + more_deviation)
                drops[i] = multiply_add(deviation, deviation, drops[i])
        elif criterion == ENTROPY:
            # Information is mutual: the drop is also that in the entropy of a row's side.
            signed = total if column == WEIGHT else -total
            for i in range(len(drops)):
                entropy = rough_entropy((lefts[i] + more) * (1 / total))
                drops[i] = multiply_add(signed, entropy, drops[i])
        else:
            for i in range(len(drops)):
                drops[i] = larger(drops[i], lefts[i] + more)
                right_most[i] = larger(right_most[i], total - (lefts[i] + more))

    for i in range(len(drops) if criterion == ERROR else 0):
        drops[i] += right_most[i] - most


@part
def rough_entropy(p: float) -> float:
    """-p log p - (1 - p) log(1 - p), by the best quartic in the standard deviation."""
    root = np.float64(np.sqrt(np.float32(abs(multiply_add(-p, p, p)))))
    cubic = multiply_add(multiply_add(5.41655, root, -7.72548), root, 5.03366)
    return multiply_add(cubic, root, 0.12564) * root


@part
def refine_entropy(search: Search, run: Run, least: float) -> float:
    """Make the rough gains that reach `least` exact, rule out the rest, and return the largest."""
    gains, chosen = search.scratch[GAINS, : run.stop - run.start], search.scratch[CHOSEN]
    n_chosen = 0
    for i in range(len(gains)):
        chosen[np.uint64(n_chosen)] = i
        n_chosen += gains[i] >= least
    # The gains' row is free to gather in, until the results go back to it.
    drops, lefts = search.scratch[DROPS, : (n_chosen + 3) & -4], search.scratch[GAINS]
    for i in range(len(drops)):
        drops[i] = lefts[i] = 0.0
    for column in search.columns[WEIGHT:]:
        histogram, more = search.histogram[column, run.start :], joining(search, run, column)
        for i in range(n_chosen):
            lefts[i] = histogram[np.uint32(chosen[i])] + more
        _add_entropies(drops, lefts, search.sums[column], 1.0 if column == WEIGHT else -1.0)
    most = -np.inf
    for i in range(len(gains)):
        gains[i] = -np.inf
    for i in range(n_chosen):
        gains[np.uint32(chosen[i])], most = drops[i], larger(most, drops[i])
    return most


@part
def _add_entropies(drops: Floats, lefts: Floats, total: float, sign: float) -> None:
    """Add ± the total x the entropy of its division into left and right."""
    for i in range(len(drops)):
        left, right = lefts[i], total - lefts[i]
        drops[i] -= sign * (left * log(left * (1 / total)) + right * log(right * (1 / total)))
