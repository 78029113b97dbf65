"""Find the best split in a node's cumulative histogram.

Ties: candidates are tried by feature, then with missing values right before left, then by rising
threshold. A later one wins only if its gain is larger by more than rounding error.
"""

from typing import NamedTuple

import numpy as np

from boostlab.reference.arrays import Floats, Integers
from boostlab.reference.compiled import part, pasted
from boostlab.reference.instructions import larger, multiply_add
from boostlab.reference.tree.impurity import ROUGHNESS, refine_entropy, write_drops
from boostlab.reference.tree.search import (
    DROPS,
    ENTROPY,
    GAINS,
    GINI,
    SQUARED,
    Run,
    Search,
    joining,
)
from boostlab.reference.tree.statistics import GRADIENT, WEIGHT

TIE = 1e-9  # gains this close, relative to their size, are equal
NONE = -1
SLOTS_A_RUN = 250  # features with few bins are scanned together, until they have this many


@part
def to_beat(gain: float, noise: float) -> float:
    return gain + TIE * abs(gain) + noise


@part
def best_cut(search: Search, offsets: Integers) -> tuple[float, int, bool]:
    """The gain, the last slot on the left (NONE if no cut is allowed), and if missing values join.

    A feature's last slot is that of its missing values. A gain of zero will do, as XOR needs.
    """
    weight, l2, gains = search.sums[WEIGHT], search.rules.l2, search.scratch[GAINS]
    penalty = 0.0
    if search.rules.criterion == SQUARED:
        penalty = search.sums[GRADIENT] ** 2 / (weight + 2 * l2) * l2 / (weight + l2)
    bar, best, start = penalty - search.noise, (0.0, NONE, False), 0
    for feature in range(len(offsets) - 1):
        missing = offsets[feature + 1] - 1
        any_missing = has_missing(search.histogram, offsets[feature], missing)
        if not (any_missing or missing - start >= SLOTS_A_RUN or feature == len(offsets) - 2):
            continue
        for side in range(1 + any_missing):
            run = Run(offsets[feature] if side else start, missing, side == 1)
            most = _scan(search, run, bar)
            if most > bar:
                i, tied = 0, most - (TIE * abs(most) + search.noise)
                while gains[np.uint64(i)] < tied or gains[np.uint64(i)] <= bar:
                    i += 1
                best = (max(gains[i] - penalty, 0.0), run.start + i, run.missing_left)
                bar = to_beat(gains[i], search.noise)
        start = missing + 1
    return best


@part
def has_missing(histogram: Floats, first: int, missing: int) -> bool:
    """Whether a feature has both values and missing values in this node."""
    return first < missing and 0 < histogram[WEIGHT, missing - 1] < histogram[WEIGHT, missing]


@pasted
def _scan(search: Search, run: Run, bar: float) -> float:
    """Write each cut's gain to the scratch space and return the largest, if that is above `bar`."""
    # Each call gets loops of its own, free of these tests.
    if search.rules.criterion != SQUARED:
        write_drops(search, run)
        is_rough = search.rules.criterion == ENTROPY
        doubt = 2 * ROUGHNESS * search.sums[WEIGHT] if is_rough else 0.0
        most = _write_gains(search, run, bar - doubt, False, True)
        if is_rough and most > bar - doubt:
            return refine_entropy(search, run, most - 2 * doubt)
        return most
    if search.rules.count_column == WEIGHT:
        return _write_gains(search, run, bar, True, False)
    return _write_gains(search, run, bar, True, True)


@part
def _write_gains(search: Search, run: Run, bar: float, squared: bool, counted: bool) -> float:
    gains, cuts = search.scratch[GAINS, : run.stop - run.start], _describe_cuts(search, run)
    if run.start > 0:  # most later runs lose, and seeing so takes no division
        lead = 0.0
        for i in range(len(gains)):
            numerator, denominator, allowed = _gain(cuts, i, squared, counted)
            lead = larger(lead, multiply_add(-bar, denominator, numerator) if allowed else 0.0)
        if lead == 0:
            return -np.inf
    most = -np.inf
    for i in range(len(gains)):
        numerator, denominator, allowed = _gain(cuts, i, squared, counted)
        gains[i] = gain = numerator / denominator if allowed else -np.inf
        most = larger(most, gain)
    return most


class _Cuts(NamedTuple):
    """A run's cuts, by what each sends left of the values that are not missing."""

    criterion: int
    gradients: Floats
    weights: Floats
    counts: Floats
    drops: Floats
    weight_range: tuple[float, float]  # allowed
    count_range: tuple[float, float]
    more_gradient: float  # from missing values
    more_weight: float  # from missing values and λ
    both: float  # H + 2λ
    mean: float  # G / (H + 2λ)


@pasted
def _describe_cuts(search: Search, run: Run) -> _Cuts:
    rules, sums, left = search.rules, search.sums, search.histogram
    more_weight, more_rows = joining(search, run, WEIGHT), joining(search, run, rules.count_column)
    both = sums[WEIGHT] + 2 * rules.l2
    return _Cuts(
        rules.criterion,
        left[GRADIENT, run.start :],
        left[WEIGHT, run.start :],
        left[rules.count_column, run.start :],
        search.scratch[DROPS],
        (rules.min_weight - more_weight, sums[WEIGHT] - rules.min_weight - more_weight),
        (rules.min_rows - more_rows, sums[rules.count_column] - rules.min_rows - more_rows),
        joining(search, run, GRADIENT),
        more_weight + rules.l2,
        both,
        sums[GRADIENT] / both,
    )


@part
def _gain(cuts: _Cuts, i: int, squared: bool, counted: bool) -> tuple[float, float, bool]:
    """A cut's gain as a fraction, and whether the cut is allowed.

    For gradients it is GL²/(HL+λ) + GR²/(HR+λ) - G²/(H+λ): Chen and Guestrin 2016, eq. 7, without
    the ½. That is computed as D² (H+2λ) / ((HL+λ)(HR+λ)), with D = GL - G (HL+λ)/(H+2λ), which
    has no cancellation and is larger by a penalty that all cuts share. Gini has the same form.
    """
    weight, count = cuts.weights[i], cuts.counts[i]
    allowed = (cuts.weight_range[0] <= weight) & (weight <= cuts.weight_range[1])
    if counted:
        allowed &= (cuts.count_range[0] <= count) & (count <= cuts.count_range[1])
    left = weight + cuts.more_weight
    spread = left * (cuts.both - left)
    if not squared:
        return cuts.drops[i] * cuts.both, spread if cuts.criterion == GINI else cuts.both, allowed
    deviation = multiply_add(-cuts.mean, left, cuts.gradients[i] + cuts.more_gradient)
    return deviation * deviation * cuts.both, spread, allowed
