"""What `compare` needs to know of a library."""

from abc import ABC, abstractmethod
from dataclasses import replace
from importlib import import_module
from typing import Any, ClassVar

import numpy as np

from boostlab.compare.recipe import Recipe
from boostlab.engines.forest import forest
from boostlab.engines.registry import engine_module
from boostlab.errors import BoostlabError, unknown
from boostlab.reference.arrays import Array, Floats
from boostlab.reference.ensemble import Ensemble
from boostlab.reference.tree.tree import Tree

Parameters = dict[str, Any]
NO_CATEGORIES = "Trees that split on categories cannot be read; encode them first."


class Library(ABC):
    """Parameters go by the names that the library's scikit-learn estimators give them."""

    name: str
    package: str  # from which its estimators are imported
    estimators: tuple[Any, Any]  # regressor, classifier
    other_models: tuple[Any, ...] = ()

    # For each field of a recipe that it has: the parameter, and its default.
    settings: ClassVar[dict[str, tuple[str, Any]]]
    fixed: ClassVar[Parameters] = {}  # fields that it has no parameter for
    losses: ClassVar[dict[str, str]] = {}  # our name for each of its own, where they differ
    aliases: ClassVar[dict[str, str]] = {}
    # Parameters that no recipe holds: the default, and the value at which nothing is lost.
    habits: ClassVar[dict[str, tuple[Any, Any]]] = {}
    harmless: tuple[str, ...] = ()  # parameters that never change the model
    binning: tuple[str, ...] = ()  # parameters that decide the candidate thresholds
    quiet: ClassVar[Parameters] = {}  # one thread, no output and no files

    # A lead for `causes`, which counts it only where the numbers bear it out.
    guesses_row_counts = False

    @abstractmethod
    def trees(self, model: Any) -> list[Tree]:
        """Those that the model predicts with, round by round, with the learning rate in them."""

    def scores(self, model: Any, X: Floats) -> Floats:
        """The library's own raw scores."""
        return getattr(model, "decision_function", model.predict)(X)

    def parameters_of(self, model: Any) -> Parameters:
        return model.get_params()

    def hessian_factor(self, n_classes: int) -> float | None:
        """Its hessians over the true ones; None if they are no multiple of them."""
        return 1

    def read(self, model: Any, X: Floats, y: Array, weights: Floats, n_classes: int) -> Ensemble:
        """The start value is whatever the model adds to its trees."""
        trees = self.trees(model)
        from_zero = forest(trees, np.zeros(n_classes if n_classes > 2 else 1)).scores(X[:100])
        return forest(trees, np.atleast_1d(np.median(self.scores(model, X[:100]) - from_zero, 0)))

    def estimator(self, n_classes: int, parameters: Parameters) -> Any:
        return self.estimators[bool(n_classes)](**parameters | self.quiet)

    def with_defaults(self, n_classes: int, **changes: Any) -> Any:
        """Seeded, and otherwise as it comes. `changes` are named as a recipe's fields."""
        return self.estimator(n_classes, self.named({"random_state": 0} | changes))

    def named(self, fields: dict[str, Any]) -> Parameters:
        return {self.settings[field][0]: value for field, value in fields.items()}

    def classifies(self, model: Any) -> bool:
        if isinstance(model, self.estimators):
            return isinstance(model, self.estimators[1])
        return self.recipe(self.canonical(self.parameters_of(model)), 0).loss == "log_loss"

    @property
    def version(self) -> str:
        return import_module(self.package.partition(".")[0]).__version__

    def canonical(self, parameters: Parameters) -> Parameters:
        """Under their main names. None stands for the default, as in `get_params`."""
        named: Parameters = {}
        for alias, value in parameters.items():
            name = self.aliases.get(alias, alias)
            if value is None:
                continue
            if name in named and named[name] != value:
                raise BoostlabError(f"{name} is given twice, as {named[name]!r} and {value!r}.")
            named[name] = value
        return named

    def recipe(self, parameters: Parameters, n_classes: int) -> Recipe:
        """From canonical parameters, on the scale of the library's own hessians."""
        fields = {field: parameters.get(*native) for field, native in self.settings.items()}
        loss = fields.get("loss")
        fields["loss"] = self.losses.get(loss, loss) if isinstance(loss, str) else loss and "custom"
        for limit in ("max_depth", "max_leaf_nodes"):
            fields[limit] = None if fields[limit] in (0, -1) else fields[limit]
        if not isinstance(fields["random_state"], int) or fields["random_state"] < 0:
            fields["random_state"] = 0
        if fields.get("min_samples_leaf") == 0:
            fields["min_samples_leaf"] = 1
        recipe = Recipe(**self.fixed | fields).checked()
        if recipe.max_depth and (recipe.max_leaf_nodes or 0) >= 2**recipe.max_depth:
            recipe = replace(recipe, max_leaf_nodes=None)
        return recipe

    def rules(self, parameters: Parameters, n_classes: int) -> Recipe:
        """The recipe, with any limits that the library adds of itself."""
        return self.recipe(parameters, n_classes)

    def untranslated(self, parameters: Parameters, n_classes: int) -> Parameters:
        """The parameters, given or by default, that shape the model and that its recipe lacks."""
        known = {name for name, _ in self.settings.values()} | {*self.harmless, *self.quiet}
        usual = self.estimators[bool(n_classes)]().get_params()
        usual |= {name: plain for name, (_, plain) in self.habits.items()}
        given = {name: default for name, (default, _) in self.habits.items()} | parameters
        return {k: v for k, v in given.items() if k not in known and v != usual.get(k)}

    def parameters(self, recipe: Recipe, n_classes: int) -> Parameters:
        """What its engine would set, for its estimator. Raises `Unsupported`."""
        own = import_module(engine_module(self.name)).parameters(recipe, n_classes)
        return self.canonical(own)

    def caveats(self, recipe: Recipe, n_classes: int) -> list[str]:
        """What keeps this library from any other's model, whatever the parameters."""
        return []


class ScikitLearnStyle(Library):
    """Its parameters have no other names, and None is a value like any other."""

    def canonical(self, parameters: Parameters) -> Parameters:
        known = self.estimators[0]().get_params() | self.estimators[1]().get_params()
        for name in parameters.keys() - known:
            raise unknown(f"{self.name} parameter", name, known)
        return dict(parameters)

    @classmethod
    def same_names(cls, estimator: Any, *names: str) -> dict[str, tuple[str, Any]]:
        defaults = estimator().get_params()
        shared = ("learning_rate", "max_depth", "max_leaf_nodes", "min_samples_leaf")
        own = {name: (name, defaults[name]) for name in (*shared, "random_state", *names)}
        return own | {"loss": ("loss", None)}
