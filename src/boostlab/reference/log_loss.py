"""The gradient and hessian of log-loss, in passes that vectorise."""

import numpy as np

from boostlab.reference.arrays import Floats, Integers
from boostlab.reference.compiled import kernel
from boostlab.reference.elementary import exp
from boostlab.reference.instructions import larger

LEAST_HESSIAN = 1e-16  # of a row under log-loss, as in XGBoost; it keeps -G/H finite
_ROWS_A_BLOCK = 512


def differentiate_log_loss(
    y: Integers, scores: Floats, gradients: Floats, hessians: Floats
) -> None:
    """Write p - y and p (1 - p), from scores shaped (columns, rows)."""
    if scores.shape[1:] != y.shape:
        raise ValueError(f"Scores of shape {scores.shape} do not fit y of shape {y.shape}.")
    if len(scores) == 1:
        _two_classes(y, scores, gradients, hessians)
    else:
        _many_classes(y, scores, gradients, hessians, np.empty((2, _ROWS_A_BLOCK)))


@kernel
def _two_classes(y: Integers, scores: Floats, gradients: Floats, hessians: Floats) -> None:
    for i in range(len(y)):
        flip = -1.0 if y[i] else 1.0
        # The probability of the wrong class, which stays exact as it nears 0.
        p = 1 / (1 + exp(-larger(flip * scores[0, i], -700.0)))
        gradients[0, i], hessians[0, i] = flip * p, larger(p * (1 - p), LEAST_HESSIAN)


@kernel
def _many_classes(
    y: Integers, scores: Floats, gradients: Floats, hessians: Floats, scratch: Floats
) -> None:
    for start in range(0, len(y), _ROWS_A_BLOCK):
        labels, highest, totals = y[start : start + _ROWS_A_BLOCK], scratch[0], scratch[1]
        highest[:], totals[:] = -np.inf, 0.0
        for k in range(len(scores)):
            score = scores[k, start:]
            for i in range(len(labels)):
                highest[i] = larger(highest[i], score[i])
        for k in range(len(scores)):
            score, odds = scores[k, start:], gradients[k, start:]
            for i in range(len(labels)):
                odds[i] = exp(larger(score[i] - highest[i], -700.0))
                totals[i] += odds[i]
        for k in range(len(scores)):
            gradient, hessian = gradients[k, start:], hessians[k, start:]
            for i in range(len(labels)):
                p = gradient[i] / totals[i]
                gradient[i], hessian[i] = p - (labels[i] == k), larger(p * (1 - p), LEAST_HESSIAN)
