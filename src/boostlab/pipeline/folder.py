"""Look after the output folder, which is the working folder: one run at a time, one kind of
results, and no harm to files that are not ours."""

import fcntl
import json
import os
import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import IO

from boostlab.claims import claim_ids
from boostlab.errors import BoostlabError
from boostlab.pipeline import provenance
from boostlab.pipeline.draw import outputs_of
from boostlab.pipeline.files import read_json, replacing, trial_is_sound
from boostlab.pipeline.settings import SMOKE_LABEL, Settings

LEDGER = Path(".boostlab-files.json")
_PARTIAL = "." + "[0-9a-f]" * 32 + ".*"  # as `replacing` names them


def lock() -> IO[str]:
    """Keep other runs out while the returned file is open. The kernel frees it however we end."""
    Path(".snakemake").mkdir(exist_ok=True)
    file = Path(".snakemake/boostlab.lock").open("w")  # noqa: SIM115
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        print(f"Another run is writing to {Path.cwd()}; waiting for it.", file=sys.stderr)
        fcntl.flock(file, fcntl.LOCK_EX)
    return file


def discard_unsound(trials: Iterable[str]) -> None:
    """So that damaged trials run again, and failed ones too: the cause may have passed."""
    for path in map(Path, trials):
        try:
            if path.exists() and not trial_is_sound(path):
                path.unlink()
        except BoostlabError:
            print(f"The trial {path} was damaged, and will run again.", file=sys.stderr)
    for folder in ("trials", "results", "figures"):
        for partial in Path(folder).rglob(_PARTIAL):
            partial.unlink(missing_ok=True)


class Ledger:
    """The fixed names that boostlab has written here. In its own checkout, all are its own."""

    def __init__(self, is_checkout: bool) -> None:
        self._is_checkout = is_checkout
        self._paths = set(json.loads(LEDGER.read_bytes())) if LEDGER.exists() else set()

    def owns(self, path: str) -> bool:
        return self._is_checkout or path in self._paths

    def reserve(self, paths: Collection[str]) -> None:
        """Before writing, so that a run which is killed still knows its files."""
        taken = filter(os.path.lexists, paths)
        if foreign := sorted(path for path in taken if not self.owns(path)):
            raise BoostlabError(
                f"This run would overwrite {Path(foreign[0]).absolute()}, which boostlab did not "
                "write. Move it, or choose another folder with --out (in the config, `out`)."
            )
        self._store(self._paths | set(paths))

    def release_unwritten(self) -> None:
        self._store({path for path in self._paths if Path(path).exists()})

    def _store(self, paths: set[str]) -> None:
        if paths != self._paths and not self._is_checkout:
            with replacing(LEDGER) as partial:
                partial.write_text(json.dumps(sorted(paths), indent=0))
        self._paths = paths


def occupied(folder: Path, kind: str) -> BoostlabError:
    return BoostlabError(
        f"{folder} holds {kind}. Choose another folder for this run with --out "
        "(in the config, `out`)."
    )


def outdated_claims(settings: Settings, ledger: Ledger) -> list[str]:
    """Those stored from a smoke run or from another table, which must not be reported with ours.

    Real results give way only to their own kind.
    """
    outdated, ours = [], provenance.of_settings(settings)
    for claim in claim_ids():
        path = Path("results", claim, "claim.json")
        if not (path.exists() and ledger.owns(str(path))):
            continue
        theirs = read_json(path)["provenance"]
        other_kind = settings.smoke or ("table" in theirs) != ("table" in ours)
        if theirs["scale"] != SMOKE_LABEL and other_kind:
            kind = "results for a user's table" if "table" in theirs else "standard results"
            raise occupied(Path.cwd(), kind)
        if any(theirs.get(key) != ours.get(key) for key in ("scale", "table")):
            outdated.append(claim)
    return outdated


def remove_claim(claim: str, ledger: Ledger) -> None:
    """Its trials stay, so it is quickly judged again."""
    record = Path("results", claim, "claim.json")
    files = {*map(Path, outputs_of(claim)), *record.parent.iterdir()} - {record}
    for path in (*files, record):
        if ledger.owns(str(path)):
            path.unlink(missing_ok=True)
