"""Run the benchmark, store its numbers and figures, and print the table of targets."""

import platform
import sys
from collections.abc import Sequence
from fnmatch import filter as matching
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from boostlab.bench import figures, footprint, targets
from boostlab.bench.cases import MEMORY, SMOKE, STANDARD
from boostlab.bench.summary import markdown_summary, read_environment
from boostlab.bench.timing import Effort, time_case
from boostlab.errors import unknown
from boostlab.pipeline.files import write_table
from boostlab.pipeline.provenance import hardware
from boostlab.pipeline.settings import SMOKE_LABEL

SCALES = {
    "standard": (STANDARD, ("memory", "compile"), Effort(3, 15, 0.6, 10_000, 10)),
    "smoke": (SMOKE, (), Effort(1, 1, 0.0, 200, 1)),
}
_CAVEATS = {"smoke": SMOKE_LABEL, "partial": "partial run: only some cases"}


def run_benchmark(out: Path, scale: str = "standard", cases: Sequence[str] = ()) -> None:
    """`cases` are names or shell patterns; by default all are run.

    A smoke or partial run never replaces a whole one: it moves to `out/smoke` or `out/partial`.
    """
    if scale not in SCALES:
        raise unknown("scale", scale, SCALES)
    timed, extras, effort = SCALES[scale]
    chosen = _choose(cases, [*(case.name for case in timed), *extras])
    kind = "smoke" if scale == "smoke" else "partial" if cases else ""
    caveat, stored = _CAVEATS.get(kind, ""), out / "results" / "benchmark"
    if (stored / "environment.csv").exists() and "caveat" not in read_environment(stored):
        out /= kind
    folder = out / "results" / "benchmark"
    folder.mkdir(parents=True, exist_ok=True)  # an unwritable folder should fail now

    records: list[dict[str, Any]] = []
    for case in timed:
        if case.name in chosen:
            print(f"Timing {case.name}", file=sys.stderr, flush=True)
            records += time_case(case, effort)
    timings = pd.DataFrame(records)
    memory = pd.DataFrame(footprint.peak_memory(MEMORY) if "memory" in chosen else [])
    tables = {
        "timings": timings,
        "ratios": targets.ratios(timings) if records else timings,
        "memory": memory,
        "targets": targets.judge(timings, memory),
        "environment": _environment(caveat, "compile" in chosen),
    }

    for stale in [*folder.glob("*.csv"), *out.glob("figures/benchmark-*")]:
        stale.unlink()
    for name, table in tables.items():
        if len(table.columns):
            write_table(table, folder / f"{name}.csv")
    if records:
        figures.draw(timings, out / "figures", caveat)
    print(f"{markdown_summary(out / 'results')}\nThe numbers are in {folder}.")


def _choose(patterns: Sequence[str], names: list[str]) -> set[str]:
    for pattern in patterns:
        if not matching(names, pattern):
            raise unknown("benchmark case", pattern, names)
    return {name for pattern in patterns or ["*"] for name in matching(names, pattern)}


def _environment(caveat: str, with_compile: bool) -> pd.DataFrame:
    about = {"caveat": caveat, **hardware(), "python": platform.python_version()}
    for library in ("numpy", "numba", "xgboost", "lightgbm", "sklearn"):
        about[library] = import_module(library).__version__
    if with_compile:
        cold, warm = footprint.first_use_seconds()
        about |= {"compile_seconds": f"{cold:.1f}", "load_seconds": f"{warm:.1f}"}
    return pd.DataFrame(about.items(), columns=["name", "value"])
