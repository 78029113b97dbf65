"""A bud is a node that may yet split. Build its histogram, and find its best split."""

import numpy as np

from boostlab.reference.compiled import part, pasted
from boostlab.reference.held import Held, contents
from boostlab.reference.tree.compact import add_few_rows
from boostlab.reference.tree.histogram import absorb, accumulate, fill_common_slots, unbundle
from boostlab.reference.tree.search import Rules, Run, Search, joining
from boostlab.reference.tree.shards import TALLY, Job, Shards, rows_of
from boostlab.reference.tree.splitting import NONE, best_cut, has_missing, to_beat
from boostlab.reference.tree.statistics import WEIGHT, are_alike, list_columns
from boostlab.reference.tree.table import PACK, padded
from boostlab.reference.tree.team import WORTH_SHARING, has_helped, run
from boostlab.reference.tree.workspace import Workspace


@pasted
def build_histogram(shards: Held[Shards], work: Workspace, node: int, inherited: int) -> None:
    """Unless `inherited` is 0, also takes it off the parent's histogram, which has that number."""
    table, tallies = contents(shards).table, contents(shards).tallies
    bud, sums, tally, index = work.buds[node], work.sums[node], tallies[0], 1
    while work.in_use[index]:
        index += 1
    work.in_use[index], bud.histogram = True, index
    columns = work.columns[: list_columns(sums, work.columns)]

    # A further tally must earn the passes that clear it and add it to the first.
    additions = bud.n_rows * (PACK * len(table.packs) + len(table.listed) / table.words.shape[1])
    together = len(tallies) > 1 and additions > 2 * (WORTH_SHARING + len(tally))
    run(shards, work.board, Job(TALLY, node, 0, 0, 0, 0), together)
    for thread in range(1, len(tallies) if together else 0):
        if has_helped(work.board, thread):
            absorb(tally, tallies[thread], table.n_cells, columns)

    unbundle(tally, table, columns)
    fill_common_slots(tally, table, columns, sums)
    parent = work.histograms[inherited][: len(sums) if inherited else 0]
    accumulate(tally, table.n_cells, table.offsets, columns, sums, work.histograms[index], parent)


@part
def may_split(held: Held[Shards], rules: Rules, work: Workspace, node: int) -> bool:
    shards, sums = contents(held), work.sums[node]
    if work.buds[node].n_rows < 2 * rules.min_rows or sums[WEIGHT] < 2 * rules.min_weight:
        return False
    is_pure = True
    for shard in range(len(shards.rows)):
        is_pure = is_pure and are_alike(shards.stats, rows_of(shards, shard, node), sums)
    return not is_pure


@pasted
def find_split(
    shards: Held[Shards], rules: Rules, work: Workspace, node: int, noise: float
) -> bool:
    """Note a node's best split in its bud. It keeps its histogram only if a child may want it."""
    found = may_split(shards, rules, work, node) and _search(shards, rules, work, node, noise)
    bud = work.buds[node]
    if not found or bud.n_rows < work.large or bud.depth + 1 == rules.max_depth:
        work.in_use[bud.histogram], bud.histogram = False, 0
    return found


@pasted
def _search(shards: Held[Shards], rules: Rules, work: Workspace, node: int, noise: float) -> bool:
    table, compact = contents(shards).table, work.compact
    bud, sums = work.buds[node], work.sums[node]
    columns = work.columns[: list_columns(sums, work.columns)]
    histogram, is_small = work.histograms[bud.histogram], bud.histogram == 0
    offsets = compact.offsets if is_small else table.offsets
    if is_small:
        add_few_rows(shards, compact, node)
        tally, n_cells = contents(shards).tallies[0], padded(offsets[-1])
        accumulate(tally, n_cells, offsets, columns, sums, histogram, histogram[:0])
    search = Search(rules, histogram, sums, columns, noise * sums[WEIGHT], work.scratch)
    bud.gain, last, missing_left = best_cut(search, offsets)
    if last == NONE:
        return False

    feature = 0
    while offsets[feature + 1] <= last:
        feature += 1
    bud.feature, missing, left_sums = feature, offsets[feature + 1] - 1, work.left_sums[node]
    for column in range(len(sums)):
        left_sums[column] = 0.0
    for column in columns:
        more = joining(search, Run(offsets[feature], missing, missing_left), column)
        left_sums[column] = histogram[column, last] + more
    bud.missing_left = missing_left
    if not has_missing(histogram, offsets[feature], missing):
        # A missing value met later follows the heavier child.
        bud.missing_left = sums[WEIGHT] - left_sums[WEIGHT] <= to_beat(left_sums[WEIGHT], 0.0)

    # The threshold is the middle one of the bin edges between the two sides' nearest values.
    following = last + 1
    while histogram[WEIGHT, following] == histogram[WEIGHT, last]:
        following += 1
    if is_small:
        last, following = np.int64(compact.slots[last]), np.int64(compact.slots[following])
    missing = table.offsets[feature + 1] - 1
    slot = missing - 1 if following == missing else (last + following) // 2
    bud.code = slot - table.offsets[feature]
    return True
