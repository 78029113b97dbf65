"""What happens before the first job and after the last."""

import subprocess
import sys
import textwrap
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from snakemake.exceptions import WorkflowError
from snakemake.logging import logger

from boostlab.errors import BoostlabError, unknown
from boostlab.judging.rules import NO_TRIAL
from boostlab.pipeline import folder, gather
from boostlab.pipeline.files import read_json, read_table, write_json, write_table
from boostlab.pipeline.plan import Job, Plan, means_all
from boostlab.pipeline.progress import Progress
from boostlab.report.scoreboard import scoreboard_text

# -P keeps the output folder, which may hold anything, off the module path.
JOB = (sys.executable, "-P", "-m", "boostlab.pipeline")
TABLE, SKIPPED = "results/table.json", "results/skipped.csv"


@contextmanager
def plain_errors() -> Iterator[None]:
    """End on a user's mistake with its message alone. Snakemake would add a traceback."""
    try:
        yield
    except (BoostlabError, OSError) as error:
        sys.exit(f"Error: {error}")
    except WorkflowError as error:
        sys.exit(f"Error in the config: {_config_mistake(error.__context__)}")


def _config_mistake(invalid: Any) -> str:
    if invalid.validator == "additionalProperties":
        known = invalid.schema["properties"]
        return str(unknown("key", next(key for key in invalid.instance if key not in known), known))
    meaning = invalid.schema.get("description", "")
    return f"{'.'.join(map(str, invalid.absolute_path))}: {invalid.message}. {meaning}"


class Session:
    """Make it once the output folder is the working folder, and before Snakemake looks at it."""

    def __init__(self, plan: Plan, workflow: Any) -> None:
        self._plan, self._workflow = plan, workflow
        # A cluster job reads the Snakefile too.
        if workflow.is_main_process and not workflow.output_settings.dryrun:
            self._lock = folder.lock()
            self._ledger = folder.Ledger(Path.cwd().samefile(workflow.basedir))
            folder.discard_unsound(plan.trials)
            Progress(self._describe, self.finish).install(logger, workflow.output_settings.verbose)

    @property
    def _targets(self) -> Collection[str]:
        """Snakemake knows them only once it has read the Snakefile."""
        return self._workflow.dag_settings.targets

    @plain_errors()
    def last_job(self) -> Job:
        return self._plan.last_job(self._targets)

    @plain_errors()
    def start(self) -> None:
        jobs, request = list(self._workflow.dag.needrun_jobs()), self._plan.request
        outdated = folder.outdated_claims(request.settings, self._ledger)
        outputs = [str(path) for job in jobs for path in job.output]
        outputs += [*gather.OUTPUTS, *([TABLE, SKIPPED] if request.about_table else [])]
        self._ledger.reserve([path for path in outputs if not path.startswith("trials/")])
        for claim in outdated:
            folder.remove_claim(claim, self._ledger)
        self._describe_table()
        print(f"Running {len(jobs)} jobs in {Path.cwd()}", file=sys.stderr, flush=True)
        if any(job.rule.name == "trial" for job in jobs):
            print("Compiling the tree learner, unless that is cached", file=sys.stderr, flush=True)
            subprocess.run([*JOB, "precompile"], check=False)  # if it fails, so will the trials

    @plain_errors()
    def stop(self) -> None:
        self._ledger.release_unwritten()
        sys.exit("\nSome jobs failed. The same command runs only what is missing.")

    @plain_errors()
    def finish(self) -> None:
        self._ledger.release_unwritten()
        folders = [Path("results", claim.id) for claim in self._plan.wanted(self._targets)]
        if folders:
            verdicts = pd.concat(read_table(own / "verdicts.csv") for own in folders)
            print("\n" + "\n".join([*self._omissions(verdicts), scoreboard_text(verdicts)]))
        print()
        places = {"Report": "results/report.html", "Every check": "results/verdicts.csv"}
        for label, path in (places | {"Tables": "results", "Figures": "figures"}).items():
            if Path(path).exists():
                print(f"{label + ':':14}{Path(path).absolute()}", flush=True)
        failures = {own.name: read_json(own / "claim.json").get("failures") for own in folders}
        if lines := [f"{claim}: {text}" for claim, own in failures.items() for text in own or ()]:
            logs = f"Logs are in {Path('trials/logs').absolute()}. The other results are kept."
            sys.exit("\n".join(["", *lines, logs]))

    def _describe_table(self) -> None:
        if about := self._plan.request.about_table:
            write_json(about, Path(TABLE))
            skipped = pd.DataFrame(self._plan.skipped, columns=["claim", "statement", "reason"])
            write_table(skipped, Path(SKIPPED))
            print(f"{about['name']}: {about['task']}; {about['split']}.", file=sys.stderr)
            for column in about["columns"]:
                if column["read_as"].startswith("left out"):
                    print(f"  {column['name']} is {column['read_as']}", file=sys.stderr)
            if count := about["rows_without_target"]:
                print(f"  {count} rows have no target and are left out", file=sys.stderr)
        else:
            for path in filter(self._ledger.owns, (TABLE, SKIPPED)):
                Path(path).unlink(missing_ok=True)

    def _omissions(self, verdicts: pd.DataFrame) -> Iterator[str]:
        """Each reason why something was not tested, with the claims that it holds for."""
        reasons: dict[str, list[str]] = {}
        for skipped in self._plan.skipped if means_all(self._targets) else ():
            reasons.setdefault(skipped["reason"], []).append(skipped["claim"])
        excused = verdicts[verdicts["check"] == NO_TRIAL].drop_duplicates(["claim", "note"])
        for claim, note in zip(excused["claim"], excused["note"], strict=True):
            reasons.setdefault(note, []).append(claim)
        for reason, claims in reasons.items():
            text = f"{reason} This affects: {', '.join(claims)}."
            yield textwrap.fill(text, 100, subsequent_indent="    ", break_on_hyphens=False) + "\n"

    def _describe(self, rule: str, outputs: list[str]) -> str:
        if rule == "trial":
            trial = self._plan.trials[outputs[0]].arguments["trial"]
            return "fitted {experiment} on {dataset} with {engine}".format(**trial)
        if rule.startswith("gather"):
            return "wrote the report"
        step, _, claim = rule.partition("-")
        return {"judge": f"judged {claim}", "draw": f"finished {claim}"}.get(step, rule)
