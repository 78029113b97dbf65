import json
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar

import xgboost as xgb

from boostlab.compare.libraries.base import NO_CATEGORIES, Library, Parameters
from boostlab.compare.recipe import Recipe
from boostlab.engines.libraries.xgboost import read_trees, softmax_hessian_factor
from boostlab.engines.spec import require
from boostlab.errors import BoostlabError
from boostlab.reference.arrays import Floats
from boostlab.reference.tree.tree import Tree


class XGBoost(Library):
    name = package = "xgboost"
    estimators = (xgb.XGBRegressor, xgb.XGBClassifier)
    other_models = (xgb.Booster,)
    settings: ClassVar = {
        "loss": ("objective", None),
        "n_estimators": ("n_estimators", 100),
        "learning_rate": ("learning_rate", 0.3),
        "max_depth": ("max_depth", 6),
        "max_leaf_nodes": ("max_leaves", 0),
        "max_bins": ("max_bin", 256),
        "l2_regularization": ("reg_lambda", 1.0),
        "min_child_weight": ("min_child_weight", 1.0),
        "subsample": ("subsample", 1.0),
        "random_state": ("random_state", 0),
        "l1_regularization": ("reg_alpha", 0.0),
        "min_gain": ("gamma", 0.0),
        "features_per_tree": ("colsample_bytree", 1.0),
        "features_per_node": ("colsample_bynode", 1.0),
    }
    losses: ClassVar = {
        "reg:squarederror": "squared_error",
        "reg:absoluteerror": "absolute_error",
        "binary:logistic": "log_loss",
        "multi:softprob": "log_loss",
        "multi:softmax": "log_loss",
    }
    aliases: ClassVar = {
        "eta": "learning_rate",
        "lambda": "reg_lambda",
        "alpha": "reg_alpha",
        "min_split_loss": "gamma",
        "seed": "random_state",
        "nthread": "n_jobs",
        "num_boost_round": "n_estimators",
    }
    habits: ClassVar = {"booster": ("gbtree", "gbtree")}
    harmless = ("verbosity", "num_class", "eval_metric", "importance_type", "device")
    binning = ("max_bin", "tree_method")
    quiet: ClassVar = {"n_jobs": 1}

    def trees(self, model: Any) -> list[Tree]:
        booster = _booster(model)
        if "c" in (booster.feature_types or ()):
            raise BoostlabError(NO_CATEGORIES)
        return read_trees(booster)

    def scores(self, model: Any, X: Floats) -> Floats:
        data = xgb.DMatrix(X, missing=getattr(model, "missing", None), nthread=1)
        return _booster(model).predict(data, output_margin=True, validate_features=False)

    def parameters_of(self, model: Any) -> Parameters:
        if not isinstance(model, xgb.Booster):
            return model.get_params()
        learner = json.loads(model.save_config())["learner"]
        booster = learner["gradient_booster"]
        held = self.canonical(booster.get("tree_train_param", {}))
        numbers = {
            name: json.loads(held[name]) for name, _ in self.settings.values() if name in held
        }
        return numbers | {
            "objective": learner["objective"]["name"],
            "n_estimators": model.num_boosted_rounds(),
            "tree_method": booster.get("gbtree_train_param", {}).get("tree_method"),
        }

    def hessian_factor(self, n_classes: int) -> float | None:
        return softmax_hessian_factor() if n_classes > 2 else 1

    def recipe(self, parameters: Parameters, n_classes: int) -> Recipe:
        recipe = super().recipe(parameters, n_classes)
        exact = parameters.get("tree_method") == "exact"
        return replace(recipe, max_bins=None) if exact else recipe

    def rules(self, parameters: Parameters, n_classes: int) -> Recipe:
        rules = super().rules(parameters, n_classes)
        return replace(rules, min_gain=max(rules.min_gain, _least_gain()))

    def untranslated(self, parameters: Parameters, n_classes: int) -> Parameters:
        left = super().untranslated(parameters, n_classes)
        if left.get("tree_method") != "approx":
            left.pop("tree_method", None)
        if (missing := left.get("missing")) != missing:  # NaN, the default
            del left["missing"]
        policy = left.pop("grow_policy", "depthwise")
        if policy == "depthwise" and self.recipe(parameters, n_classes).max_leaf_nodes:
            left["grow_policy"] = policy  # the others spend a budget of leaves best first
        return left

    def parameters(self, recipe: Recipe, n_classes: int) -> Parameters:
        own = super().parameters(recipe, n_classes) | {"n_estimators": recipe.n_estimators}
        own.pop("num_class", None)
        if recipe.max_bins:
            return own | {"max_bin": recipe.max_bins}
        require(self.name, recipe, max_bins=own["grow_policy"] == "depthwise")
        return own | {"tree_method": "exact"}

    def caveats(self, recipe: Recipe, n_classes: int) -> list[str]:
        if self.hessian_factor(n_classes):
            return []
        return ["XGBoost's softmax hessian is no multiple of p(1-p); use a custom objective."]


@cache
def _least_gain() -> float:
    """Some versions take a gain below 1e-6 for rounding error; see whether this one does."""
    data = xgb.DMatrix([[0.0], [1.0]], [0, 1e-3], nthread=1)  # the split gains 5e-7
    [tree] = read_trees(xgb.train({"lambda": 0, "nthread": 1}, data, 1))
    return 1e-6 if len(tree.nodes) == 1 else 0.0


def _booster(model: Any) -> xgb.Booster:
    """After early stopping an estimator predicts with the best round, and a booster with all."""
    if isinstance(model, xgb.Booster):
        return model
    booster = model.get_booster()
    return booster[: booster.best_iteration + 1] if hasattr(booster, "best_iteration") else booster


LIBRARY = XGBoost()
