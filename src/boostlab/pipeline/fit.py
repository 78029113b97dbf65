"""The job that runs one trial. An engine that refuses or fails leaves a trial that says why."""

import gc
import sys
import traceback
from pathlib import Path
from typing import Any

import pandas as pd

from boostlab.claims import load_claim
from boostlab.engines.registry import engine_module, is_own, load_engine
from boostlab.engines.spec import Unsupported
from boostlab.errors import in_one_line
from boostlab.pipeline import selection
from boostlab.pipeline.digest import code_digest, require_unchanged
from boostlab.pipeline.engine_digest import outside_code
from boostlab.pipeline.files import write_trial
from boostlab.pipeline.provenance import hardware
from boostlab.pipeline.settings import Settings, UserTable
from boostlab.trials.run import run_trial


def main(trial: dict[str, Any], path: str, table: UserTable | None, base: str) -> None:
    sys.path.append(base)
    experiment, engine = load_claim(trial["experiment"]).experiment, trial["engine"]
    samplings = selection.samplings(experiment, Settings(table=table))
    [sampling] = (own for own in samplings if own.dataset == trial["dataset"])
    repeats, measured, outcome = range(*trial["repeats"]), pd.DataFrame({"repeat": []}), {}
    try:
        load_engine(engine)
        gc.freeze()  # the libraries are loaded, so from here on there is garbage to collect
        gc.enable()
        measured = run_trial(experiment, sampling, engine, repeats, trial["seed"], trial["smoke"])
    except Unsupported as refusal:
        outcome = {"refusal": str(refusal)}
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        outcome = {"failure": f"The trial with {engine} failed. {in_one_line(error)}"}
    require_unchanged(trial["code"], code_digest(trial["modules"]))
    if not is_own(engine):
        require_unchanged(trial["engine_code"], outside_code(engine_module(engine))[0])
    write_trial(measured, trial | outcome | {"hardware": hardware()}, Path(path))
