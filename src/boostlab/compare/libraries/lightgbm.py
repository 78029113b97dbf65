from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import lightgbm as lgb
import numpy as np

from boostlab.compare.libraries.base import NO_CATEGORIES, Library, Parameters
from boostlab.compare.recipe import Recipe
from boostlab.engines.forest import forest
from boostlab.engines.libraries.lightgbm import read_trees
from boostlab.engines.spec import require
from boostlab.errors import BoostlabError
from boostlab.reference.arrays import Array, Floats
from boostlab.reference.ensemble import Ensemble
from boostlab.reference.losses import named_loss
from boostlab.reference.tree.tree import Tree

_ALIASES = {
    "objective": "objective_type app application loss",
    "boosting_type": "boosting boost",
    "n_estimators": "num_iterations num_iteration num_trees num_round num_rounds num_boost_round",
    "learning_rate": "eta shrinkage_rate",
    "num_leaves": "num_leaf max_leaves max_leaf max_leaf_nodes",
    "min_child_samples": "min_data_in_leaf min_data_per_leaf min_data min_samples_leaf",
    "min_child_weight": "min_sum_hessian_in_leaf min_sum_hessian min_hessian",
    "reg_lambda": "lambda_l2 lambda l2_regularization",
    "reg_alpha": "lambda_l1 l1_regularization",
    "min_split_gain": "min_gain_to_split",
    "subsample": "bagging_fraction sub_row bagging",
    "subsample_freq": "bagging_freq",
    "colsample_bytree": "feature_fraction sub_feature",
    "feature_fraction_bynode": "colsample_bynode sub_feature_bynode",
    "subsample_for_bin": "bin_construct_sample_cnt",
    "max_bin": "max_bins",
    "random_state": "seed random_seed",
    "n_jobs": "num_threads num_thread nthread nthreads",
    "verbose": "verbosity",
}


class LightGBM(Library):
    name = package = "lightgbm"
    estimators = (lgb.LGBMRegressor, lgb.LGBMClassifier)
    other_models = (lgb.Booster,)
    settings: ClassVar = {
        "loss": ("objective", None),
        "n_estimators": ("n_estimators", 100),
        "learning_rate": ("learning_rate", 0.1),
        "max_depth": ("max_depth", -1),
        "max_leaf_nodes": ("num_leaves", 31),
        "max_bins": ("max_bin", 255),
        "l2_regularization": ("reg_lambda", 0.0),
        "min_samples_leaf": ("min_child_samples", 20),
        "min_child_weight": ("min_child_weight", 1e-3),
        "subsample": ("subsample", 1.0),
        "random_state": ("random_state", 0),
        "l1_regularization": ("reg_alpha", 0.0),
        "min_gain": ("min_split_gain", 0.0),
        "features_per_tree": ("colsample_bytree", 1.0),
        "features_per_node": ("feature_fraction_bynode", 1.0),
    }
    losses: ClassVar = (
        dict.fromkeys(("regression", "regression_l2", "l2", "mse", "rmse"), "squared_error")
        | dict.fromkeys(("regression_l1", "l1", "mae"), "absolute_error")
        | dict.fromkeys(("binary", "multiclass", "softmax"), "log_loss")
        | {"huber": "huber with a fixed delta"}
    )
    aliases: ClassVar = {alias: name for name, row in _ALIASES.items() for alias in row.split()}
    habits: ClassVar = {"min_data_in_bin": (3, 1), "boost_from_average": (True, True)}
    harmless = ("num_class", "metric", "importance_type", "subsample_freq", "feature_pre_filter")
    binning = ("max_bin", "min_data_in_bin", "subsample_for_bin", "random_state")
    quiet: ClassVar = {"n_jobs": 1, "verbose": -1, "deterministic": True, "force_row_wise": True}
    guesses_row_counts = True

    def trees(self, model: Any) -> list[Tree]:
        booster = _booster(model)
        if "\ncat_threshold=" in booster.model_to_string():
            raise BoostlabError(NO_CATEGORIES)
        n_trees = max(booster.best_iteration, 0) * booster.num_model_per_iteration()
        return read_trees(booster)[: n_trees or None]

    def scores(self, model: Any, X: Floats) -> Floats:
        return np.asarray(_booster(model).predict(X, raw_score=True, num_threads=1))

    def parameters_of(self, model: Any) -> Parameters:
        return _booster(model).params

    def hessian_factor(self, n_classes: int) -> float | None:
        return n_classes / (n_classes - 1) if n_classes > 2 else 1

    def read(self, model: Any, X: Floats, y: Array, weights: Floats, n_classes: int) -> Ensemble:
        """It folds its start value into the first round's leaves, so take it out again."""
        trees, start = self.trees(model), np.zeros(n_classes if n_classes > 2 else 1)
        parameters = self.canonical(self.parameters_of(model))
        loss = self.recipe(parameters, n_classes).loss_name(n_classes)
        if parameters.get("boost_from_average", True) and loss in ("squared_error", "log_loss"):
            if n_classes > 2:
                start = np.log(np.bincount(y, weights) / weights.sum())
            else:
                start = named_loss(loss, n_classes).start(y, weights)
        first = [tree.map(partial(np.add, -v)) for tree, v in zip(trees, start, strict=False)]
        return forest(first + trees[len(start) :], start)

    def recipe(self, parameters: Parameters, n_classes: int) -> Recipe:
        recipe = super().recipe(parameters, n_classes)
        subsample = recipe.subsample if parameters.get("subsample_freq") else 1.0
        return replace(recipe, subsample=subsample)

    def rules(self, parameters: Parameters, n_classes: int) -> Recipe:
        rows = parameters.get(*self.settings["min_samples_leaf"])  # to a guessed count, 0 is not 1
        return replace(super().rules(parameters, n_classes), min_samples_leaf=rows)

    def parameters(self, recipe: Recipe, n_classes: int) -> Parameters:
        require(self.name, recipe, max_bins=recipe.max_bins is not None)
        # Its engine refuses a guessed count of rows; here it is the nearest thing, with a caveat.
        own = super().parameters(replace(recipe, min_samples_leaf=1), n_classes)
        own.pop("num_class", None)
        if recipe.min_samples_leaf > 1:
            own["min_child_samples"] = recipe.min_samples_leaf
        return own | {"n_estimators": recipe.n_estimators, "max_bin": recipe.max_bins}

    def caveats(self, recipe: Recipe, n_classes: int) -> list[str]:
        notes = []
        if not recipe.has_unit_hessians(n_classes):
            notes.append(
                "LightGBM guesses row counts from hessians, so it can refuse small leaves."
            )
        if recipe.l2_regularization or recipe.l1_regularization or recipe.min_gain:
            notes.append("LightGBM drops from a subtree any feature that had no gain above it.")
        return notes


def _booster(model: Any) -> lgb.Booster:
    return model if isinstance(model, lgb.Booster) else model.booster_


LIBRARY = LightGBM()
