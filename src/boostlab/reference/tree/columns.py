"""Read a few features at a time, as lists of the values that differ from each one's usual value.

Dense and sparse input then look alike, and a mostly constant feature costs little to bin.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from boostlab.reference.arrays import Features, Floats, Integers
from boostlab.reference.compiled import kernel, part

_VALUES_A_GROUP = 2**17
_SAMPLE = 64  # rows, from which to guess the usual values
_ROWS_A_BLOCK = 128


class Columns(NamedTuple):
    """Each feature's list ends with its usual value, which stands for all the rows left out."""

    starts: Integers  # of each feature's list, then the end of the last
    values: Floats
    rows: Integers


class ColumnReader:
    def __init__(self, X: Features) -> None:
        n_rows, n_features = X.shape
        if sparse.issparse(X):
            self._X = X.astype(float, copy=not X.has_canonical_format)
            self._X.sum_duplicates()
            counts = np.diff(self._X.indptr)
            self._usual = np.where(counts < n_rows, 0.0, np.nan)
        else:
            self._X = X
            sample = np.sort(self._X[:: n_rows // _SAMPLE + 1], axis=0)
            # A value that most rows share is also their median.
            self._usual = sample[len(sample) // 2].astype(float)
            counts = np.zeros(n_features, np.int64)
            _count_unusual(self._X, self._usual, counts)
        self._starts = np.append(0, np.cumsum(counts + 1))

        # Adjacent features, whose lists together stay in the cache if any of them does.
        firsts = np.flatnonzero(np.diff(self._starts[:-1] // _VALUES_A_GROUP, prepend=-1))
        self.groups = [slice(*ends) for ends in pairwise([*firsts, n_features])]
        self.most_values = max(self._starts[g.stop] - self._starts[g.start] for g in self.groups)

    def read(self, group: slice, values: Floats, rows: Integers) -> Columns:
        """Into the start of two arrays, each of `most_values`."""
        starts = self._starts[group.start : group.stop + 1] - self._starts[group.start]
        values, rows = values[: starts[-1]], rows[: starts[-1]]
        usual, ends = self._usual[group], starts[1:] - 1
        if sparse.issparse(self._X):
            stored = slice(*self._X.indptr[[group.start, group.stop]])
            is_stored = np.ones(len(values), bool)
            is_stored[ends] = False
            values[is_stored], rows[is_stored] = self._X.data[stored], self._X.indices[stored]
        else:
            _list_unusual(self._X, group.start, usual, values, rows, starts[:-1].copy())
        values[ends], rows[ends] = usual, 0
        return Columns(starts, values, rows)


@part
def _differ(value: float, usual: float) -> bool:
    return not np.isnan(value) if np.isnan(usual) else value != usual


@kernel
def _count_unusual(X: Floats, usual: Floats, counts: Integers) -> None:
    for row in range(len(X)):
        for feature in range(len(usual)):
            counts[feature] += _differ(X[row, feature], usual[feature])


@kernel
def _list_unusual(
    X: Floats, first: int, usual: Floats, values: Floats, rows: Integers, places: Integers
) -> None:
    for start in range(0, len(X), _ROWS_A_BLOCK):
        for feature in range(len(usual)):
            block = X[start : start + _ROWS_A_BLOCK, first + feature]
            place, skipped = np.uint64(places[feature]), usual[feature]
            for i in range(len(block)):
                value = block[i]
                values[place], rows[place] = value, start + i
                place += np.uint64(_differ(value, skipped))
            places[feature] = place
