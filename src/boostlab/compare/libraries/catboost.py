from dataclasses import replace
from typing import Any, ClassVar

import catboost

from boostlab.compare.libraries.base import NO_CATEGORIES, Library, Parameters
from boostlab.compare.recipe import Recipe
from boostlab.engines.libraries.catboost import QUIET, read_trees
from boostlab.engines.spec import require
from boostlab.errors import BoostlabError
from boostlab.reference.arrays import Floats
from boostlab.reference.tree.tree import Tree


class CatBoost(Library):
    name = package = "catboost"
    estimators = (catboost.CatBoostRegressor, catboost.CatBoostClassifier)
    other_models = (catboost.CatBoost,)
    settings: ClassVar = {
        "loss": ("loss_function", None),
        "n_estimators": ("iterations", 1000),
        "learning_rate": ("learning_rate", 0.03),
        "max_depth": ("depth", 6),
        "max_leaf_nodes": ("max_leaves", 31),
        "max_bins": ("border_count", 254),
        "l2_regularization": ("l2_leaf_reg", 3.0),
        "random_state": ("random_seed", 0),
    }
    fixed: ClassVar = {"step": "gradient"}
    losses: ClassVar = {
        "RMSE": "squared_error",
        "MAE": "absolute_error",
        "Logloss": "log_loss",
        "MultiClass": "log_loss",
    }
    aliases: ClassVar = {
        "objective": "loss_function",
        "n_estimators": "iterations",
        "num_boost_round": "iterations",
        "num_trees": "iterations",
        "eta": "learning_rate",
        "max_depth": "depth",
        "num_leaves": "max_leaves",
        "max_bin": "border_count",
        "reg_lambda": "l2_leaf_reg",
        "random_state": "random_seed",
    }
    habits: ClassVar = {
        "grow_policy": ("SymmetricTree", "Depthwise"),
        "bootstrap_type": ("chosen from the task", "No"),
        "random_strength": (1, 0),
        "score_function": ("Cosine", "L2"),
        "leaf_estimation_method": ("Newton", "Newton"),
        "leaf_estimation_iterations": ("chosen from the task", 1),
        "boost_from_average": ("chosen from the task", True),
    }
    harmless = ("verbose", "silent", "eval_metric", "train_dir")
    binning = ("border_count", "feature_border_type")
    quiet: ClassVar = QUIET

    def trees(self, model: Any) -> list[Tree]:
        if model.get_cat_feature_indices():
            raise BoostlabError(NO_CATEGORIES)
        return read_trees(model)

    def scores(self, model: Any, X: Floats) -> Floats:
        return model.predict(X, prediction_type="RawFormulaVal", thread_count=1)

    def parameters_of(self, model: Any) -> Parameters:
        return model.get_all_params()

    def recipe(self, parameters: Parameters, n_classes: int) -> Recipe:
        recipe = super().recipe(parameters, n_classes)
        leaves = recipe.max_leaf_nodes if parameters.get("grow_policy") == "Lossguide" else None
        borders = parameters.get(*self.settings["max_bins"])
        return replace(recipe, max_leaf_nodes=leaves, max_bins=borders + 1)

    def untranslated(self, parameters: Parameters, n_classes: int) -> Parameters:
        left = super().untranslated(parameters, n_classes)
        if left.get("grow_policy") == "Lossguide":
            del left["grow_policy"]
        if "learning_rate" not in parameters:
            left["learning_rate"] = "chosen from the data"
        return left

    def parameters(self, recipe: Recipe, n_classes: int) -> Parameters:
        require(self.name, recipe, max_bins=recipe.max_bins is not None)
        own = super().parameters(recipe, n_classes) | {"border_count": (recipe.max_bins or 0) - 1}
        return own if n_classes > 2 else own | {"boost_from_average": True}

    def caveats(self, recipe: Recipe, n_classes: int) -> list[str]:
        if n_classes <= 2:
            return []
        return [
            "CatBoost grows one tree for all classes, with the full matrix of second derivatives, "
            "and starts from zero unless it is given a baseline."
        ]


LIBRARY = CatBoost()
