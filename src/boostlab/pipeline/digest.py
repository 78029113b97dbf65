"""Digests of whatever determines a file. They go into paths, so a change makes Snakemake re-run."""

import ast
import hashlib
import json
import platform
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from boostlab.errors import BoostlabError

PACKAGE = Path(__file__).parents[1]


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def code_digest(modules: Iterable[str], prose: bool = False) -> str:
    """Of these modules and all of ours that they import. Comments and layout never count, and
    docstrings only with `prose`."""
    ours, _ = dependencies(tuple(modules))
    return digest([(name, _fingerprint(_read(name), prose)) for name in ours])


def require_unchanged(before: str, now: str) -> None:
    """A result made partly by other code must not be stored under the old code's digest."""
    if now != before:
        raise BoostlabError("The code changed during the run; run the same command again.")


def library_versions(modules: Iterable[str]) -> dict[str, str]:
    """Of Python, and of the libraries that these modules import, directly or through ours."""
    _, libraries = dependencies(tuple(modules))
    names = {name for library in libraries for name in distributions_of(library)}
    return {"python": platform.python_version()} | {name: _version(name) for name in sorted(names)}


def distributions_of(package: str) -> list[str]:
    return _distributions().get(package, [])


@cache
def dependencies(modules: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """Our modules that these reach by import statements, and the outside packages."""
    ours: set[str] = set()
    outside: set[str] = set()
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        if _source_file(name) is None:
            outside.add(name.partition(".")[0])
        elif name not in ours:
            ours.add(name)
            waiting += imports_in(_read(name))
    return sorted(ours), sorted(outside - {"boostlab"})


@cache
def _source_file(module: str) -> Path | None:
    top, *rest = module.split(".")
    base = PACKAGE.joinpath(*rest)
    candidates = (base / "__init__.py", base.with_suffix(".py")) if top == "boostlab" else ()
    return next((path for path in candidates if path.is_file()), None)


@cache
def _read(module: str) -> bytes:
    path = _source_file(module)
    assert path is not None
    return path.read_bytes()


@cache
def imports_in(source: bytes) -> list[str]:
    """The modules that this code imports by their full names."""
    names: list[str] = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            # Each name is a submodule, or else something that the module itself defines.
            submodules = [f"{node.module}.{alias.name}" for alias in node.names]
            names += [name if _source_file(name) else node.module for name in submodules]
    return names


@cache
def _fingerprint(source: bytes, prose: bool) -> str:
    tree = ast.parse(source)
    for node in () if prose else ast.walk(tree):
        documented = isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
        if documented and ast.get_docstring(node) is not None:  # type: ignore[arg-type]
            del node.body[0]  # type: ignore[attr-defined]
    return digest(ast.dump(tree))


_distributions = cache(metadata.packages_distributions)
_version = cache(metadata.version)
