"""How kernels are compiled, and cached on disk. They allocate nothing, and count no references."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from numba import njit
from numba.extending import register_jitable

Index: TypeAlias = Any  # in a kernel; an unsigned one spares the check for counting from the end

# Numba expires a cached function only when its own file changes, but kernels have code from other
# files linked in. Naming the cache entries after all of those files keeps them fresh.
_HERE = Path(__file__).parent
_LINKED_FILES = [
    *(
        _HERE / name
        for name in ("compiled.py", "elementary.py", "instructions.py", "fours.py", "held.py")
    ),
    *sorted(_HERE.glob("tree/*.py")),
]
_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in _LINKED_FILES)).hexdigest()[:10]
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls. It runs without the interpreter's lock."""
    function.__qualname__ += f"_{_DIGEST}"
    return njit(function, cache=True, nogil=True, **_OPTIONS)


def part(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let kernels call a function. It is compiled into them, with no entry for Python."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def routine(function: Callable[..., Any]) -> Callable[..., Any]:
    """A part too large to copy into each of its callers."""
    return register_jitable(**_OPTIONS)(function)


def pasted(function: Callable[..., Any]) -> Callable[..., Any]:
    """A part that is pasted into its caller before either is compiled.

    Only such a part can return views of arrays. It also suits one that merely leads to large
    parts, since Numba optimises those anew within each function above them.
    """
    return njit(function, inline="always")
