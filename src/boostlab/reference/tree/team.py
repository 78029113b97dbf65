"""Have threads do a job together, each on its own shard.

Helpers watch a board, on which the grower posts jobs. It does its own shard, and then any that no
helper has claimed, so it never waits for one that is late or absent.
"""

from concurrent.futures import Executor

import numpy as np

from boostlab.reference.arrays import Integers
from boostlab.reference.compiled import kernel, part, pasted
from boostlab.reference.held import Held, contents
from boostlab.reference.instructions import atomic_add, atomic_read, atomic_replace
from boostlab.reference.tree.shards import TALLY, Job, Shards, do_job

# Each thread has a line of the board. The grower's holds the number of jobs posted, whether a tree
# is growing, and the last job. A helper's holds the last job for which its shard was claimed, the
# last that the helper itself finished, and whether it is watching.
_POSTED, _GROWING, _JOB = range(3)
_CLAIMED, _FINISHED, _WATCHING = range(3)
_LINE = 16
WORTH_SHARING = 1000  # rows, or additions; fewer cost more to hand over than to do
_PATIENCE = 1_000_000  # looks at the board between trees, about a millisecond, before leaving


def new_board(n_threads: int) -> Integers:
    return np.zeros((n_threads, _LINE), np.int64)


def call_helpers(shards: Held[Shards], board: Integers, pool: Executor) -> None:
    for thread in range(1, len(board)):
        if not board[thread, _WATCHING]:
            # This returns at once, but it keeps compiling in the caller's thread: a helper could
            # outlive the fit, and a fork would inherit the compiler's lock.
            _assist(shards, board, thread, 0)
            board[thread, _WATCHING] = 1
            pool.submit(_assist, shards, board, thread, _PATIENCE)


@part
def announce(board: Integers, is_growing: bool) -> None:
    atomic_add(board, _GROWING, 1 if is_growing else -1)


@kernel
def _assist(shards: Held[Shards], board: Integers, thread: int, patience: int) -> None:
    n_idle, seen, tally = 0, 0, contents(shards).tallies[thread]
    while n_idle < patience:
        n_idle = 0 if atomic_read(board, _GROWING) else n_idle + 1
        posted = atomic_read(board, _POSTED)
        if posted > seen and _claim(board, thread, posted):
            line = board[0, _JOB:]
            job = Job(line[0], line[1], line[2], line[3], line[4], line[5])
            for i in range(len(tally) if job.kind == TALLY else 0):
                tally[i] = 0.0  # by its owner, into whose cache this brings it
            do_job(shards, job, thread, thread)
            atomic_add(board[thread], _FINISHED, posted - board[thread, _FINISHED])
        seen = posted
    board[thread, _WATCHING] = 0


@part
def _claim(board: Integers, shard: int, posted: int) -> bool:
    return atomic_replace(board[shard], _CLAIMED, posted - 1, posted)


@pasted
def run(shards: Held[Shards], board: Integers, job: Job, together: bool) -> None:
    """Do a job on every shard; alone, if it is too small to be worth handing over."""
    if together:
        for i in range(len(job)):
            board[0, _JOB + i] = job[i]
        atomic_add(board, _POSTED, 1)
    for shard in range(len(board)):
        if shard == 0 or not together or _claim(board, shard, board[0, _POSTED]):
            do_job(shards, job, shard, 0)
        else:
            while not has_helped(board, shard):
                pass


@part
def has_helped(board: Integers, thread: int) -> bool:
    """With the last job posted. If that was a tally, the thread's own holds its part."""
    return atomic_read(board[thread], _FINISHED) == board[0, _POSTED]
