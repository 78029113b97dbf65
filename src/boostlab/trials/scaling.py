"""Inputs for the models that, unlike trees, need them complete and on one scale."""

from dataclasses import replace

from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from boostlab.trials.rows import Rows


def standardised(train: Rows, *others: Rows) -> list[Rows]:
    """With the training rows' means in place of missing values, and then in their z-scores."""
    scaler = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler()).fit(train.X)
    return [replace(rows, X=scaler.transform(rows.X)) for rows in (train, *others)]
