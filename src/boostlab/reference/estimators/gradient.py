"""Gradient boosting for classes and for numbers."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.model_selection import train_test_split
from sklearn.utils import check_array, check_consistent_length, column_or_1d

from boostlab.reference import losses
from boostlab.reference.arrays import Array, Floats
from boostlab.reference.early_stopping import until_stale
from boostlab.reference.ensemble import Ensemble, Round
from boostlab.reference.estimators.base import Booster, Training
from boostlab.reference.estimators.checks import (
    check_count,
    check_number,
    check_option,
    checked_weights,
)
from boostlab.reference.estimators.docstrings import documented
from boostlab.reference.estimators.prediction import (
    BoostedClassifier,
    BoostedRegressor,
    from_log_odds,
)
from boostlab.reference.gradient import RegressorStep, Step, TreeStep, gradient_boost


@dataclass(repr=False, eq=False, kw_only=True)
class GradientBoosting(Booster):
    """What gradient boosting for classes and for numbers share.

    Parameters
    ----------
    loss : a name, or your own object with `loss(y, score)` and `gradient(y, score)`, each giving a
        number for each row. The Newton step also needs `hessian(y, score)`.
    step : "gradient" fits the gradient by least squares, then searches for each leaf's step
        (Friedman); "newton" splits on gradients and hessians and steps by -G/(H+λ) (XGBoost).
    learning_rate : multiplies each step.
    l2_regularization : λ, added to the hessian sum in gains and in Newton steps.
    min_child_weight : the least hessian sum in a leaf; with the gradient step, the least weight.
        `None` is 0.001 for the Newton step, as in LightGBM, and otherwise 0.
    subsample : the share of rows drawn, without replacement, for each round.
    n_iter_no_change : stop after this many rounds without a fall in validation loss, and keep
        the rounds up to the lowest. `None` never stops early.
    tol : the least fraction by which the validation loss must fall for that to count.
    validation_fraction : the share of rows held out for that, unless `fit` is given `X_val`.

    Attributes
    ----------
    validation_losses_ : the mean validation loss after each round fitted; empty without one.
    """

    loss: Any = None
    step: str = "gradient"
    learning_rate: float = 0.1
    l2_regularization: float = 0.0
    min_child_weight: float | None = None
    subsample: float = 1.0
    n_iter_no_change: int | None = None
    validation_fraction: float = 0.1
    tol: float = 1e-4

    _usual_depth = 3
    _loss_names: ClassVar[tuple[str, ...]]

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        X_val: ArrayLike | None = None,
        y_val: ArrayLike | None = None,
        sample_weight_val: ArrayLike | None = None,
    ) -> Self:
        """With `n_iter_no_change`, it stops early by `X_val` and `y_val`, or on rows held out."""
        data = self._training(X, y, sample_weight)
        if any(given is not None for given in (X_val, y_val, sample_weight_val)):
            if X_val is None or y_val is None or self.n_iter_no_change is None:
                raise ValueError("Early stopping needs X_val, y_val and n_iter_no_change together.")
            check_consistent_length(X_val, y_val)
            target = self._known_target(y_val)
            weights = checked_weights(sample_weight_val, len(target))
            data = data._replace(validation=(self._checked_features(X_val), target, weights))
        deque(self._fit_rounds(data), maxlen=0)
        return self

    def _known_target(self, y: ArrayLike) -> Array:
        return column_or_1d(check_array(y, ensure_2d=False, dtype=np.float64, input_name="y_val"))

    def _boost(self, data: Training) -> tuple[Floats, Iterator[Round]]:
        check_option(self.step, "step", ("gradient", "newton"))
        subsample = check_number(self.subsample, "subsample", 0, 1, "(]")
        check_count(self.n_iter_no_change, "n_iter_no_change", 1, optional=True)
        if self.n_iter_no_change and data.validation is None:
            data = self._hold_out(data)
        loss = self._loss()
        start = loss.start(data.y, data.weights)
        problem = (loss, data.y, data.weights, start, subsample, data.rng)
        rounds = gradient_boost(self._step(data), *problem)
        self.validation_losses_: list[float] = []
        return start, self._stop_early(rounds, data, loss, start)

    def _loss(self) -> losses.Loss:
        n_classes = self.n_classes_ if is_classifier(self) else 0
        if not (hasattr(self.loss, "loss") and hasattr(self.loss, "gradient")):
            check_option(self.loss, "loss, if it lacks .loss and .gradient,", self._loss_names)
            level = check_number(getattr(self, "alpha", 0.9), "alpha", 0, 1)
            return losses.named_loss(self.loss, n_classes, level)
        if self.step == "newton" and not hasattr(self.loss, "hessian"):
            raise ValueError("step='newton' needs a loss with a hessian(y, score) method.")
        return losses.UserLoss(self.loss)

    def _step(self, data: Training) -> Step:
        newton, rate = self.step == "newton", check_number(self.learning_rate, "learning_rate", 0)
        if self.estimator is not None:
            # Rows of equal weight need no resampling, even for an estimator that takes no weights.
            unweighted = not newton and not np.ptp(data.weights)
            learner = self._outside_learner(data) if unweighted else self._learner(data)
            return RegressorStep(learner, newton, rate)
        least = 1e-3 * newton if self.min_child_weight is None else self.min_child_weight
        least = check_number(least, "min_child_weight", 0, ends="[)")
        l2 = check_number(self.l2_regularization, "l2_regularization", 0, ends="[)")
        # Threads take a class each where there are several, and otherwise share one tree.
        n_threads = effective_n_jobs(self.n_jobs)
        by_class = n_threads > 1 and getattr(self, "n_classes_", 0) > 2
        trees = self._tree_learner(
            data, 1 if by_class else n_threads, l2_regularization=l2, min_child_weight=least
        )
        map_columns = ThreadPoolExecutor(n_threads).map if by_class else map
        return TreeStep(trees, newton, rate, map_columns)

    def _hold_out(self, data: Training) -> Training:
        check_number(self.validation_fraction, "validation_fraction", 0, 1)
        fitted, held = train_test_split(
            np.arange(len(data.y)),
            test_size=self.validation_fraction,
            stratify=data.y if is_classifier(self) else None,
            random_state=int(data.rng.integers(2**31)),
        )
        if is_classifier(self) and len(np.unique(data.y[fitted])) < self.n_classes_:
            raise ValueError("validation_fraction is so large that a class has no training rows.")
        fitted.sort()
        data.kept[np.flatnonzero(data.kept)[held]] = False  # in place: `trace` reads it
        validation = (data.X[held], data.y[held], data.weights[held])
        X, y, weights = data.X[fitted], data.y[fitted], data.weights[fitted]
        return data._replace(X=X, y=y, weights=weights, validation=validation)

    def _stop_early(
        self, rounds: Iterator[Round], data: Training, loss: losses.Loss, start: Floats
    ) -> Iterator[Round]:
        if data.validation is None or self.n_iter_no_change is None:
            return rounds
        check_number(self.tol, "tol", 0, ends="[)")
        X, y, weights = data.validation
        empty = Ensemble(start)
        # Huber's δ is held at its first value, so that the rounds' losses compare.
        fixed = loss.for_round(data.y, empty.start_scores(len(data.y)), data.weights)

        def mean_loss(scores: Floats) -> float:
            return float(np.average(fixed.values(y, scores), weights=weights))

        scores, patience = empty.start_scores(len(y)), self.n_iter_no_change
        return until_stale(
            rounds, X, scores, mean_loss, patience, self.tol, self.validation_losses_
        )

    def _rounds_to_keep(self, n_fitted: int) -> int:
        return int(np.argmin(self.validation_losses_)) + 1 if self.validation_losses_ else n_fitted


@documented
@dataclass(repr=False, eq=False, kw_only=True)
class GradientBoostingClassifier(BoostedClassifier, GradientBoosting):
    """Gradient boosting for classes, on trees of depth 3 unless told otherwise.

    `loss` is "log_loss", or for two classes "exponential" or your own, which is given y as 0 and 1.
    Scores are log-odds (half of them under exponential loss), and `predict_proba` reads your own
    loss's as log-odds too.
    """

    loss: Any = "log_loss"

    _loss_names = losses.CLASSIFICATION_LOSSES

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.loss == "log_loss"
        return tags

    def _loss(self) -> losses.Loss:
        if self.loss == "exponential" or not isinstance(self.loss, str):
            self._require_two_classes(f"loss={self.loss!r}")
        self._log_odds_per_score = 2 if self.loss == "exponential" else 1
        return super()._loss()

    def _encode_target(self, y: Array) -> Array:
        classes = super()._encode_target(y)
        is_ours = isinstance(self.loss, str)  # a user's loss might overflow a small integer
        return classes.astype(np.min_scalar_type(-2 * self.n_classes_)) if is_ours else classes

    def _known_target(self, y: ArrayLike) -> Array:
        return self._classes_of(y)

    def _probabilities(self, scores: Floats, n_rounds: int) -> Floats:
        return from_log_odds(self._log_odds_per_score * scores)


@documented
@dataclass(repr=False, eq=False, kw_only=True)
class GradientBoostingRegressor(BoostedRegressor, GradientBoosting):
    """Gradient boosting for numbers, on trees of depth 3 unless told otherwise.

    `loss` is "squared_error", "absolute_error", "huber", "quantile", or your own.

    Parameters
    ----------
    alpha : the quantile to predict; for Huber, the quantile of absolute residuals that sets δ.
    """

    loss: Any = "squared_error"
    alpha: float = 0.9

    _loss_names = losses.REGRESSION_LOSSES
