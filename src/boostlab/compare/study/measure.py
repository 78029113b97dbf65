"""The job that fits. It writes a raw table for each of its tasks."""

from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from boostlab.compare.accuracy import accuracy
from boostlab.compare.behaviour import behaviour_table
from boostlab.compare.libraries import load_library
from boostlab.compare.pairs import Pair, compare_engines
from boostlab.compare.recipe import ALIGNED
from boostlab.compare.splits import TableSplits, splits_of
from boostlab.compare.walk import walk
from boostlab.data import shipped
from boostlab.errors import BoostlabError
from boostlab.pipeline.digest import code_digest, require_unchanged
from boostlab.pipeline.files import write_trial
from boostlab.pipeline.provenance import hardware


def main(tasks: dict[str, dict[str, Any]]) -> None:
    for path, task in tasks.items():
        for name in task["engines"]:
            load_library(name)  # the limit on threads reaches only what is loaded
        with threadpool_limits(1):
            table = _measure(task)
        require_unchanged(task["code"], code_digest(task["modules"]))
        write_trial(table, task | {"hardware": hardware()}, Path(path))


def _measure(task: dict[str, Any]) -> pd.DataFrame:
    part, engines, seed = task["part"], task["engines"], task["seed"]
    if part == "behaviour":
        return behaviour_table(engines)
    name = task["dataset"]
    splits = splits_of(name, shipped.load(name), task["rows"], seed, task["repeats"])
    if part == "walk":
        origin, goal = engines
        return walk(splits, origin, goal, seed)
    if part == "accuracy":
        return accuracy(splits, engines, seed, task["candidates"])
    return _agreement(splits, engines, seed)


def _agreement(splits: TableSplits, engines: list[str], seed: int) -> pd.DataFrame:
    comparison = compare_engines(splits.problem(seed), engines, ALIGNED)
    if faults := comparison.failures | comparison.not_aligned:
        raise BoostlabError(f"The engines could not be aligned on {splits.dataset}: {faults}")
    labels = {"dataset": splits.dataset, "task": shipped.entry(splits.dataset)["task"]}
    return pd.DataFrame(labels | _flat(pair) for pair in comparison.pairs)


def _flat(pair: Pair) -> dict[str, Any]:
    row: dict[str, Any] = {"a": pair.a, "b": pair.b, "fresh_share": pair.fresh_share}
    for rows in ("train", "fresh"):
        row[f"{rows}_max_diff"] = getattr(pair, f"{rows}_max_diff")
        for key in ("cause", "round", "node", "evidence"):
            row[f"{rows}_{key}"] = getattr(getattr(pair, rows), key, None)
    return row
