from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from boostlab.compare.libraries.base import NO_CATEGORIES, Parameters, ScikitLearnStyle
from boostlab.compare.recipe import Recipe
from boostlab.engines.forest import linked_tree
from boostlab.errors import BoostlabError
from boostlab.reference.arrays import Array
from boostlab.reference.tree.tree import Tree


class ScikitLearnHist(ScikitLearnStyle):
    name = "sklearn-hist"
    package = "sklearn.ensemble"
    estimators = (HistGradientBoostingRegressor, HistGradientBoostingClassifier)
    settings = ScikitLearnStyle.same_names(estimators[0], "max_bins", "l2_regularization") | {
        "n_estimators": ("max_iter", 100),
        "features_per_node": ("max_features", 1.0),
    }
    habits: ClassVar = {"early_stopping": ("auto", False)}
    harmless = ("verbose", "warm_start")
    binning = ("max_bins", "random_state")

    def trees(self, model: Any) -> list[Tree]:
        if model.is_categorical_ is not None:
            raise BoostlabError(NO_CATEGORIES)
        return [_read_tree(tree.nodes) for trees in model._predictors for tree in trees]

    def parameters_of(self, model: Any) -> Parameters:
        return model.get_params() | {"early_stopping": model.do_early_stopping_}

    def rules(self, parameters: Parameters, n_classes: int) -> Recipe:
        rules = super().rules(parameters, n_classes)
        if parameters.get("early_stopping") is True:  # the rows that validate grow no tree
            return replace(rules, subsample=1 - (parameters.get("validation_fraction") or 0))
        return rules


def _read_tree(nodes: Array) -> Tree:
    left = np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.intp))
    rest = ("right", "feature_idx", "num_threshold", "missing_go_to_left", "gain", "value")
    return linked_tree(left, *(nodes[field] for field in rest))


LIBRARY = ScikitLearnHist()
