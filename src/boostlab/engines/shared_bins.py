"""Bin the features once for all engines, so that each chooses among the same thresholds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from boostlab.engines.spec import Engine, Model, Spec
from boostlab.reference.arrays import Array, Floats
from boostlab.reference.tree.binning import bin_features


class SharedBins:
    def __init__(self, X: Floats, max_bins: int | None) -> None:
        binned = bin_features(X, None, max_bins)
        self.edges = [edges[:-1] for edges in np.split(binned.edges, binned.sizes.cumsum()[:-1])]

    def transform(self, X: Floats) -> Floats:
        """Each value's bin number, as a float; missing stays missing."""
        codes = [np.searchsorted(edges, x) for edges, x in zip(self.edges, X.T, strict=True)]
        return np.where(np.isnan(X), np.nan, np.column_stack(codes)).copy(order="C")


@dataclass(frozen=True)
class BinnedModel:
    bins: SharedBins
    model: Model

    def staged_scores(self, X: Floats) -> Iterator[Floats]:
        return self.model.staged_scores(self.bins.transform(X))


def fit_on_shared_bins(
    engine: Engine, spec: Spec, X: Floats, y: Array, n_classes: int
) -> BinnedModel:
    bins = SharedBins(X, spec.max_bins)
    return BinnedModel(bins, engine.fit(spec, bins.transform(X), y, n_classes))


def bins_needed(spec: Spec, X: Floats) -> int:
    """For a library's own binning: room for every shared bin, and one for missing values."""
    return max(spec.max_bins or max(len(np.unique(column)) for column in X.T), 2) + 1
