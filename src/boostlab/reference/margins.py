"""Margins, and the one normaliser that puts votes and real-valued scores on the same scale.

A raw margin is the true class's score less the best other; with one column, ±score. It is divided
by the sum, over rounds, of the round's reach: the most that it moved any training row's margin.
A vote's reach is its α, so for AdaBoost this is the margin of Schapire et al. 1998.
"""

import numpy as np

from boostlab.reference.arrays import Floats, Integers
from boostlab.reference.compiled import kernel
from boostlab.reference.instructions import larger


def raw_margins(scores: Floats, y: Integers) -> Floats:
    """From scores shaped by row."""
    if scores.ndim == 1:
        return np.where(y == 1, scores, -scores)
    rows, rivals = np.arange(len(y)), scores.copy(order="K")
    rivals[rows, y] = -np.inf
    return scores[rows, y] - rivals.max(axis=1)


def reach(step: Floats) -> float:
    """Of a round that added `step`, shaped by row, to the training scores."""
    return _largest_size(step) if step.ndim == 1 else float(np.ptp(step, axis=1).max())


@kernel
def _largest_size(values: Floats) -> float:
    most = 0.0
    for i in range(len(values)):
        most = larger(most, abs(values[i]))
    return most


def normalise(raw: Floats, total_reach: float) -> Floats:
    # With a tree for each class, a new row can meet a mix of leaves that no training row met.
    return np.clip(raw / total_reach, -1, 1) if total_reach > 0 else np.zeros_like(raw)
