"""Time one case: the engines take turns, so that a slow spell of the machine hits them all."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from boostlab.bench.cases import Case
from boostlab.bench.contenders import Fit, Fitted, ways_to_fit
from boostlab.bench.problems import Problem
from boostlab.reference.arrays import Array, Floats
from boostlab.reference.losses import named_loss

_PILOT_ROWS = 100_000


class Effort(NamedTuple):
    least_repeats: int
    most_repeats: int
    seconds: float  # repeats beyond the least go on for this long
    batch_rows: int  # to predict; the held-out rows are cut or repeated to this many
    n_orders: int  # of the columns, over which a loss that hangs on ties is averaged


def time_case(case: Case, effort: Effort) -> Iterator[dict[str, Any]]:
    """A record for each engine and work: fit, predict, and the error at every round."""
    problem, engines = case.data.load(), ("reference", *case.peers)
    ways = {engine: fastest_fit(engine, case, problem) for engine in engines}
    fits = {e: partial(fit, case.spec, problem, case.threads) for e, (_, fit) in ways.items()}
    fit_times, models = _take_turns(fits, effort)

    rows = np.resize(np.arange(len(problem.y_test)), effort.batch_rows)
    X, y = problem.X_test[rows], problem.y_test[rows]
    predictions = {engine: partial(model.scores, X) for engine, model in models.items()}
    stagers = {
        engine: _fastest(
            {way: partial(_errors, staged, X, y, problem) for way, staged in model.staged.items()}
        )
        for engine, model in models.items()
    }
    brief = effort._replace(seconds=effort.seconds / 5)
    times = {
        "fit": fit_times,
        "predict": _take_turns(predictions, brief)[0],
        "staged": _take_turns({engine: job for engine, (_, job) in stagers.items()}, brief)[0],
    }
    for engine in engines:
        losses = [held_out_loss(case, problem, models[engine])]
        for order in _other_orders(case, problem, effort):
            refitted = ways[engine][1](case.spec, order, case.threads)
            losses.append(held_out_loss(case, order, refitted))
        for work, by_engine in times.items():
            yield _describe(case, problem) | {
                "work": work,
                "engine": engine,
                "way": (stagers if work == "staged" else ways)[engine][0],
                "seconds": np.median(by_engine[engine]),
                "fastest": min(by_engine[engine]),
                "slowest": max(by_engine[engine]),
                "repeats": len(by_engine[engine]),
                "held_out_loss": np.mean(losses),
            }


def fastest_fit(engine: str, case: Case, problem: Problem) -> tuple[str, Fit]:
    """Chosen by a short pilot, which also warms the engine up."""
    ways = ways_to_fit(engine, problem)
    pilot = problem._replace(X=problem.X[:_PILOT_ROWS], y=problem.y[:_PILOT_ROWS])
    first = next(iter(ways.values()))(replace(case.spec, n_estimators=1), pilot, case.threads)
    first.scores(problem.X_test[:10])
    spec = replace(case.spec, n_estimators=1 + case.spec.n_estimators // 3)
    way, _ = _fastest({way: partial(fit, spec, pilot, case.threads) for way, fit in ways.items()})
    return way, ways[way]


def held_out_loss(case: Case, problem: Problem, model: Fitted) -> float:
    """The loss that was fitted; for AdaBoost the error rate, and for Huber the absolute error."""
    scores = np.asarray(model.scores(problem.X_test), float)
    if case.spec.method == "adaboost":
        return _error(scores, problem.y_test, problem)
    name = case.spec.loss_name(problem.n_classes)
    loss = named_loss("absolute_error" if name == "huber" else name, problem.n_classes)
    return float(loss.values(problem.y_test, np.atleast_2d(scores.T)).mean())


def _other_orders(case: Case, problem: Problem, effort: Effort) -> Iterator[Problem]:
    """The problem with its columns shuffled, if its trees are grown until their leaves are pure.

    Their small nodes tie on many features, and how those ties fall moves an error rate by several
    percent of itself.
    """
    is_unlimited = case.spec.max_depth is None and case.spec.max_leaf_nodes is None
    rng = np.random.default_rng(0)
    for _ in range(effort.n_orders - 1 if is_unlimited else 0):
        columns = rng.permutation(problem.X.shape[1])
        yield problem._replace(X=problem.X[:, columns], X_test=problem.X_test[:, columns])


def _errors(
    staged: Callable[..., Iterator[Floats]], X: Floats, y: Array, problem: Problem
) -> Array:
    return np.array([_error(scores, y, problem) for scores in staged(X)])


def _error(scores: Floats, y: Array, problem: Problem) -> float:
    if not problem.n_classes:
        return float(np.square(scores - y).mean())
    classes = scores.argmax(axis=1) if problem.n_classes > 2 else scores.ravel() > 0
    return np.count_nonzero(classes != y) / len(y)


def _fastest(jobs: dict[str, Callable[[], Any]]) -> tuple[str, Callable[[], Any]]:
    name = min(jobs, key=lambda name: _timed(jobs[name])[0]) if len(jobs) > 1 else next(iter(jobs))
    return name, jobs[name]


def _take_turns(
    jobs: dict[str, Any], effort: Effort
) -> tuple[dict[str, list[float]], dict[str, Any]]:
    """Each job's times, and its last result."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    results, deadline = {}, time.perf_counter() + effort.seconds
    for repeat in range(effort.most_repeats):
        if repeat >= effort.least_repeats and time.perf_counter() > deadline:
            break
        for name, job in jobs.items():
            seconds, results[name] = _timed(job)
            times[name].append(seconds)
    return times, results


def _timed(job: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = job()
    return time.perf_counter() - start, result


def _describe(case: Case, problem: Problem) -> dict[str, Any]:
    return {
        "case": case.name,
        "group": case.group,
        "rows": len(problem.X),
        "features": problem.X.shape[1],
        "classes": problem.n_classes,
        "rounds": case.spec.n_estimators,
        "max_depth": case.spec.max_depth,
        "max_leaves": case.spec.max_leaf_nodes,
        "threads": case.threads,
    }
