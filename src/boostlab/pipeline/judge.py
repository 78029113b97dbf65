"""The job that turns a claim's trials into its verdicts, its tables and its record."""

import traceback
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from boostlab.claims import load_claim
from boostlab.errors import in_one_line
from boostlab.judging.claim import Claim, name_of, text_of, verdict_row
from boostlab.judging.results import UNIT, Results
from boostlab.judging.rules import NO_TRIAL, not_applicable
from boostlab.pipeline import provenance, selection
from boostlab.pipeline.files import read_trial, stamping, write_json, write_table
from boostlab.pipeline.settings import Settings

_TRIAL_RULE = "The engine runs the protocol to its end. If it does not, the note says why."


@dataclass(frozen=True)
class Outcome:
    """Of all the repetitions on one dataset and engine."""

    results: Results
    refusal: str = ""
    failure: str = ""

    @property
    def reasons(self) -> list[str]:
        """Why the trial, or some of its arms, gave nothing."""
        whole = self.failure or self.refusal
        return [whole] if whole else self.results.levels("refusal")

    @property
    def is_measured(self) -> bool:
        measured = set(self.results.table) - {*UNIT, "refusal"}
        return bool(measured) and not (self.failure or self.refusal)


def main(claim: str, settings: dict[str, Any], trials: list[str], stamp: str) -> None:
    record, run = load_claim(claim), Settings(**settings)
    stored = [read_trial(Path(path)) for path in trials]
    outcomes = _join_repeats(record, run, stored)
    try:
        verdicts, tables = _judge(record, outcomes)
    except Exception:  # if no user's table or engine is the cause, it is raised again
        outcomes = [_vetted(record, run, outcome) for outcome in outcomes]
        verdicts, tables = _judge(record, outcomes)
    folder = Path("results", claim)
    with stamping(Path(stamp)):
        write_table(verdicts.assign(scale=run.label), folder / "verdicts.csv")
        for name, table in tables.items():
            write_table(table, folder / f"{name}.csv")
        made_by = provenance.of_settings(run) | provenance.of_trials([own for own, _ in stored])
        write_json(
            _describe(record, outcomes, NO_TRIAL in set(verdicts["check"]))
            | {"provenance": made_by},
            folder / "claim.json",
        )


def _join_repeats(
    claim: Claim, settings: Settings, stored: list[tuple[dict[str, Any], pd.DataFrame]]
) -> list[Outcome]:
    samplings = {s.dataset: s for s in selection.samplings(claim.experiment, settings)}
    parts: dict[tuple[str, str], list[pd.DataFrame]] = {}
    excuses: dict[tuple[str, str], dict[str, str]] = {}
    for about, table in stored:
        key = about["dataset"], about["engine"]
        parts.setdefault(key, []).append(table)
        excuses.setdefault(key, {}).update({k: about[k] for k in {"refusal", "failure"} & {*about}})
    tables = {key: pd.concat(own, ignore_index=True) for key, own in parts.items()}
    return [
        Outcome(
            Results(_with_baselines(tables, dataset, engine), samplings[dataset], engine),
            **excuses[dataset, engine],
        )
        for dataset, engine in tables
    ]


def _with_baselines(
    tables: dict[tuple[str, str], pd.DataFrame], dataset: str, engine: str
) -> pd.DataFrame:
    """What the reference's trial records with `baseline=True` counts as every engine's."""
    own, reference = tables[dataset, engine], tables.get((dataset, "reference"))
    if engine == "reference" or own.empty or reference is None or "baseline" not in reference:
        return own
    return pd.concat([own, reference[reference["baseline"] == 1]], ignore_index=True)


def _vetted(claim: Claim, settings: Settings, outcome: Outcome) -> Outcome:
    """A user's table or engine may give numbers that a check cannot take, such as an overflow."""
    results = outcome.results
    if outcome.is_measured and (settings.table or results.engine not in claim.experiment.engines):
        try:
            claim.verdicts([results]), claim.tabulate([results])
        except Exception as error:
            traceback.print_exc()
            failure = f"The trial with {results.engine} cannot be judged. {in_one_line(error)}"
            return replace(outcome, failure=failure)
    return outcome


def _judge(claim: Claim, outcomes: list[Outcome]) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    results = [outcome.results for outcome in outcomes if outcome.is_measured]
    judged = claim.verdicts(results).to_dict("records")
    excused = [
        verdict_row(claim.id, NO_TRIAL, own.results, not_applicable(reason))
        for own in outcomes
        for reason in own.reasons or ([] if judged else ["No check applies to this dataset."])
    ]
    return pd.DataFrame(judged + excused), claim.tabulate(results)


def _describe(claim: Claim, outcomes: list[Outcome], has_trial_rows: bool) -> dict[str, Any]:
    prose = ("id", "group", "statement", "sources", "protocol", "departures", "notes")
    checks = {name_of(check): text_of(check) for check in claim.checks}
    return {name: getattr(claim, name) for name in prose} | {
        "checks": checks | ({NO_TRIAL: _TRIAL_RULE} if has_trial_rows else {}),
        "samplings": {own.results.dataset: own.results.sampling.describe() for own in outcomes},
        "failures": sorted({own.failure for own in outcomes if own.failure}),
    }
