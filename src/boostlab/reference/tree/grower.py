"""Grow one tree: depth first, or best first when the number of leaves is limited."""

import numpy as np

from boostlab.reference.compiled import kernel, part, pasted
from boostlab.reference.held import Held, contents
from boostlab.reference.tree.buds import build_histogram, find_split, may_split
from boostlab.reference.tree.search import ENTROPY, Rules
from boostlab.reference.tree.shards import DEAL, DIVIDE, DIVIDE_LAST, NAME_LEAVES, Job, Shards
from boostlab.reference.tree.splitting import NONE, to_beat
from boostlab.reference.tree.statistics import GRADIENT, WEIGHT
from boostlab.reference.tree.team import WORTH_SHARING, announce, run
from boostlab.reference.tree.workspace import Workspace


@kernel
def grow(
    shards: Held[Shards],
    held: Held[Workspace],
    n_bagged: int,
    min_weight: float,
    l2: float,
    gradient_scale: float,
    hessian_scale: float,
) -> tuple[int, int, float]:
    """Grow a tree into the workspace, on the first `n_bagged` rows of the bag, or if 0 on all.

    Writes those rows' leaves, and returns the tree's size, its depth and its least H + λ.
    """
    work = contents(held)
    rules = Rules(np.ceil(min_weight), l2, *work.rules[2:])
    announce(work.board, True)
    _add_root(shards, work, n_bagged)
    # Leaf values that differ by 1e-12 of the typical gradient / hessian differ by rounding alone.
    noise = 1e-12 if rules.criterion >= ENTROPY else (1e-12 * 2.0**51 / work.sums[0, WEIGHT]) ** 2

    n_nodes, n_waiting, depth = 1, 0, 0
    large, small, inherited = NONE, 0, 0
    while True:
        # Only the smaller child's rows are visited: the larger has what is left of the parent's.
        if small != NONE and (inherited or _merits_histogram(shards, rules, work, small)):
            build_histogram(shards, work, small, inherited)
        for node in (large, small):
            if node != NONE and find_split(shards, rules, work, node, noise):
                work.frontier[n_waiting] = node
                n_waiting += 1
        if n_waiting == 0:
            break
        parent = _pop_best(work, n_waiting) if rules.best_first else work.frontier[n_waiting - 1]
        n_waiting -= 1
        depth = max(depth, work.buds[parent].depth + 1)
        is_last = n_nodes + 2 == 2 * rules.max_leaves - 1
        final = is_last or work.buds[parent].depth + 1 == rules.max_depth
        large, small = _split(shards, work, parent, n_nodes, final)
        n_nodes += 2
        if is_last:
            break
        inherited = 0 if final else _hand_down_histogram(shards, rules, work, parent, large)

    run(shards, work.board, Job(NAME_LEAVES, n_nodes, 0, 0, 0, 0), _is_shared(work, 0))
    announce(work.board, False)
    return n_nodes, depth, _restore_units(work, n_nodes, gradient_scale, hessian_scale, l2)


@part
def _is_shared(work: Workspace, node: int) -> bool:
    return len(work.board) > 1 and work.buds[node].n_rows >= WORTH_SHARING


@pasted
def _add_root(shards: Held[Shards], work: Workspace, n_bagged: int) -> None:
    root_sums = contents(shards).root_sums
    for i in range(len(work.in_use)):
        work.in_use[i] = False
    _add_leaf(work, 0, n_bagged or len(contents(shards).leaves), 0)
    run(shards, work.board, Job(DEAL, n_bagged, 0, 0, 0, 0), _is_shared(work, 0))
    for column in range(work.sums.shape[1]):
        work.sums[0, column] = 0.0
        for shard in range(len(root_sums)):
            work.sums[0, column] += root_sums[shard, column]


@part
def _add_leaf(work: Workspace, node: int, n_rows: int, depth: int) -> None:
    leaf, bud = work.nodes[node], work.buds[node]
    leaf.feature, leaf.threshold, leaf.gain = 0, np.inf, 0.0
    leaf.left, leaf.missing_left = node, True
    bud.n_rows, bud.depth, bud.histogram = n_rows, depth, 0


@part
def _pop_best(work: Workspace, n_waiting: int) -> int:
    """Take the waiting node with the largest gain; of equals, the oldest."""
    frontier, best = work.frontier, 0
    for i in range(1, n_waiting):
        gain, best_gain = work.buds[frontier[i]].gain, work.buds[frontier[best]].gain
        is_older = frontier[i] < frontier[best]
        if gain > to_beat(best_gain, 0.0) or (is_older and best_gain <= to_beat(gain, 0.0)):
            best = i
    node = frontier[best]
    for i in range(best, n_waiting - 1):
        frontier[i] = frontier[i + 1]
    return node


@pasted
def _split(
    shards: Held[Shards], work: Workspace, parent: int, left: int, final: bool
) -> tuple[int, int]:
    """Give `parent` the children `left` and `left + 1`. Returns those to search, larger first."""
    table, stretches = contents(shards).table, contents(shards).stretches
    bud, node, right = work.buds[parent], work.nodes[parent], left + 1
    first_slot = table.offsets[bud.feature]
    node.feature, node.threshold = bud.feature, table.edges[first_slot + bud.code]
    node.left, node.gain, node.missing_left = left, bud.gain, bud.missing_left
    for column in range(work.sums.shape[1]):
        work.sums[left, column] = work.left_sums[parent, column]
        work.sums[right, column] = work.sums[parent, column] - work.left_sums[parent, column]

    first = bud.code + 1
    n_codes = table.offsets[bud.feature + 1] - first_slot - first - bud.missing_left
    job = Job(DIVIDE_LAST if final else DIVIDE, parent, left, bud.feature, first, n_codes)
    run(shards, work.board, job, _is_shared(work, parent))
    n_left = 0
    for shard in range(len(stretches)):
        n_left += stretches[shard, left, 1] - stretches[shard, left, 0]
    _add_leaf(work, left, n_left, bud.depth + 1)
    _add_leaf(work, right, bud.n_rows - n_left, bud.depth + 1)
    if final:
        return NONE, NONE
    return (right, left) if 2 * n_left <= bud.n_rows else (left, right)


@pasted
def _hand_down_histogram(
    shards: Held[Shards], rules: Rules, work: Workspace, parent: int, heir: int
) -> int:
    """Returns its number, or 0 if the heir has no use for it."""
    histogram = work.buds[parent].histogram
    if _merits_histogram(shards, rules, work, heir):
        work.buds[heir].histogram = histogram
    else:
        work.in_use[histogram] = False
    return work.buds[heir].histogram


@pasted
def _merits_histogram(shards: Held[Shards], rules: Rules, work: Workspace, node: int) -> bool:
    return work.buds[node].n_rows >= work.large and may_split(shards, rules, work, node)


@part
def _restore_units(
    work: Workspace, n_nodes: int, gradient_scale: float, hessian_scale: float, l2: float
) -> float:
    """Put the gains and steps in the caller's units. Returns the least H + λ."""
    step_unit, lightest = hessian_scale / gradient_scale, np.inf
    for i in range(n_nodes):
        work.nodes[i].gain *= step_unit / gradient_scale
        work.steps[i] = -step_unit * work.sums[i, GRADIENT] / (work.sums[i, WEIGHT] + l2)
        lightest = min(lightest, work.sums[i, WEIGHT] + l2)
    return lightest
