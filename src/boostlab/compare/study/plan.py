"""The comparison's jobs, with the files that they read and write."""

import sys
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path

from boostlab.compare.libraries import library_module
from boostlab.compare.study import draw, protocol, tabulate
from boostlab.data import shipped
from boostlab.engines.registry import engine_module
from boostlab.pipeline.digest import code_digest, digest, library_versions
from boostlab.pipeline.files import read_json
from boostlab.pipeline.folder import occupied
from boostlab.pipeline.plan import Job, Plan, code_and_libraries
from boostlab.pipeline.settings import SMOKE_LABEL, Settings


class ComparePlan:
    def __init__(self, settings: Settings, out: Path) -> None:
        record = out / tabulate.RECORD
        is_standard = record.exists() and read_json(record)["provenance"]["scale"] != SMOKE_LABEL
        if is_standard and (settings.smoke or settings.table):
            raise occupied(out, "standard results")
        # It is about the shipped tables and our own engines, so a run on a user's table lacks it.
        own = Settings(settings.scale, settings.seed, settings.repeats)
        self.jobs = {} if settings.table else _jobs(own)
        self.files = [path for _, job in self.jobs.values() for path in job.outputs]

    def before_report(self, plan: Plan, targets: Collection[str]) -> list[str]:
        """If claims are named too, this report comes after theirs."""
        if not self.jobs:
            sys.exit("Error: for your own table, run `boostlab compare FILE --target COLUMN`.")
        return self.files + (plan.last_job(targets).outputs if plan.wanted(targets) else [])

    def report(self, plan: Plan) -> Job:
        """The last job of the target `compare`. Its stamp leaves that of the claims alone."""
        gathered = digest(plan.gather("compare", self.files).outputs)
        stamp = f"trials/stamps/compare.gathered.{gathered}"
        return Job(self.files, [stamp], {"stamp": stamp})


def _jobs(settings: Settings) -> dict[str, tuple[str, Job]]:
    """By rule name: the module that does the job, and the job."""
    groups = [dict(_identified(t, settings) for t in job) for job in protocol.jobs(settings)]
    trials = [path for tasks in groups for path in tasks]
    jobs = {
        f"measure-compare-{number}": ("measure", Job([], list(tasks), {"tasks": tasks}))
        for number, tasks in enumerate(groups, 1)
    }

    tabulated = digest(asdict(settings), trials, code_and_libraries(tabulate.__name__))
    stamp = f"trials/stamps/compare.tabulated.{tabulated}"
    request = {"settings": asdict(settings), "trials": trials, "stamp": stamp}
    tables = Job(trials, [*tabulate.OUTPUTS, stamp], request)
    drawn = digest(tabulated, code_and_libraries(draw.__name__))
    stamp = f"trials/stamps/compare.drawn.{drawn}"
    figures = Job(tables.outputs, [*draw.OUTPUTS, stamp], {"stamp": stamp})
    return jobs | {"tabulate-compare": ("tabulate", tables), "draw-compare": ("draw", figures)}


def _identified(task: protocol.Task, settings: Settings) -> tuple[str, protocol.Task]:
    """With all that determines its result, and the path that holds a digest of that."""
    engines = ["reference", *task["engines"]]
    modules = [f"{__package__}.measure", *map(library_module, engines)]
    modules = sorted({*modules, *map(engine_module, engines)})
    data = {}
    if dataset := task.get("dataset"):
        shipped.verified_path(dataset)
        data = {
            key: shipped.entry(dataset).get(key) for key in ("sha256", "task", "all_categorical")
        }
    task = task | {
        "seed": settings.seed,
        "data": data,
        "modules": modules,
        "code": code_digest(modules),
        "versions": library_versions(modules),
    }
    return f"trials/compare/{task['part']}.{dataset or 'probes'}.{digest(task)}.csv.gz", task
