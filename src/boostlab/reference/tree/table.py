"""The training rows as codes, laid out once per fit in the way that histograms read fastest.

A lane holds the codes of one feature, or of one bundle. Lanes lie side by side in 64-bit words.
A slot is a feature's code plus its offset: one place in a histogram over all features.
A cell is a place in a tally: the slots, a few to spare, and then the bundles' codes.
"""

from typing import NamedTuple

import numpy as np

from boostlab.reference.arrays import Array, Floats, Integers
from boostlab.reference.compiled import Index, kernel, part, pasted
from boostlab.reference.tree.binning import Binned
from boostlab.reference.tree.bundles import Bundles, bundle

PACK = 8  # one-byte lanes in a word
_SPARSE_SHARE = 0.7  # of the rows at one code, above which it pays to list only the others
_ROW_COST = 8  # of starting on a row's list, in codes
_ROWS_A_CODE = 8  # in a typical leaf, for one more code in a bundle to pay its way

_FIELD = np.dtype([(name, np.uint64) for name in ("word", "shift", "mask", "is_bundled")])
_PACK = np.dtype([("bits", np.uint64), ("n_lanes", np.int64), ("first_cells", np.int64, PACK)])


class Table(NamedTuple):
    """A lane is tallied with the rest of its word or, if it is sparse, from lists by row."""

    offsets: Integers  # each feature's first slot, then the number of slots
    edges: Floats  # by slot: the largest value that belongs to it
    n_cells: int
    words: Integers  # words x rows
    fields: Array  # by feature: where its lane is
    decode: Integers  # by bundled feature and its lane's code: its own code
    packs: Array  # by word that is tallied whole; these come first
    listed: Integers  # sparse lanes' uncommon cells, row by row, filled up to PACKs with spares
    row_starts: Integers  # where each row begins in `listed`
    links: Integers  # for each code of a bundle, last first: its cell, its parent's, and its slot
    skipped: Integers  # for each feature whose common slot is never tallied: it, and that slot


@part
def padded(n_slots: int) -> int:
    """With room for the spare cells, and in fours."""
    return (n_slots + PACK + 3) // 4 * 4


class Lane(NamedTuple):
    """How to read one feature's codes."""

    words: Integers  # by row
    shift: int
    mask: int
    is_bundled: bool
    decode: Integers


@pasted
def lane_of(table: Table, feature: int) -> Lane:
    field = table.fields[feature]
    words, is_bundled = table.words[field.word], field.is_bundled > 0
    return Lane(words, field.shift, field.mask, is_bundled, table.decode[feature])


@part
def code_of(lane: Lane, row: int) -> Index:
    code = (lane.words[row] >> lane.shift) & lane.mask
    return np.uint64(lane.decode[code]) if lane.is_bundled else code


def tabulate(binned: Binned, max_leaves: int) -> Table:
    """Spoils `binned`."""
    codes, n_rows = binned.codes, binned.codes.shape[1]
    bundles = bundle(binned, n_rows // max_leaves // _ROWS_A_CODE)
    offsets = np.append(0, np.cumsum(binned.sizes))
    bundle_cells = padded(offsets[-1]) + np.append(0, np.cumsum(bundles.sizes))

    # A lane goes by the number of its first feature.
    is_bundle, is_lane = bundles.sizes > 0, bundles.hosts == np.arange(len(codes))
    first_cells = np.where(is_bundle, bundle_cells[:-1], offsets[:-1])
    common = np.where(is_bundle, 0, binned.common).astype(codes.dtype)
    n_common = np.zeros(len(codes), np.int64)
    _count_common(codes, np.flatnonzero(is_lane), common, n_common)
    is_sparse = n_common > _SPARSE_SHARE * n_rows
    is_sparse &= n_common[is_sparse].sum() > _ROW_COST * n_rows

    words, fields, packs = _lay_out(binned, is_lane, is_sparse, first_cells)
    fields = fields[bundles.hosts]
    fields["is_bundled"] = is_bundled = is_bundle[bundles.hosts]
    listed, row_starts = _list(codes, np.flatnonzero(is_sparse), first_cells, common, offsets[-1])
    skipped = np.flatnonzero(is_sparse | is_bundled)
    return Table(
        offsets=offsets,
        edges=binned.edges,
        n_cells=int(bundle_cells[-1] + 3) // 4 * 4,
        words=words,
        fields=fields,
        decode=bundles.decode,
        packs=packs,
        listed=listed,
        row_starts=row_starts,
        links=_link(bundles, bundle_cells, offsets),
        skipped=np.column_stack([skipped, (offsets[:-1] + binned.common)[skipped]]),
    )


def _lay_out(
    binned: Binned, is_lane: Array, is_sparse: Array, first_cells: Integers
) -> tuple[Integers, Array, Array]:
    """The words, each lane's field, and the packs. A word's lanes are all of one width and kind."""
    widths = np.select([binned.sizes <= 2**8, binned.sizes <= 2**16], [8, 16], 32)
    fields, packs, n_words = np.zeros(len(widths), _FIELD), [np.zeros(0, _PACK)], 0
    for sparse, bits in sorted({*zip(is_sparse.tolist(), widths.tolist(), strict=True)}):
        lanes = np.flatnonzero(is_lane & (is_sparse == sparse) & (widths == bits))
        word, place = np.divmod(np.arange(len(lanes)), 64 // bits)
        fields["word"][lanes], fields["shift"][lanes] = n_words + word, bits * place
        fields["mask"][lanes] = 2**bits - 1
        n_lanes = np.bincount(word)
        n_words += len(n_lanes)
        if not sparse:
            packs.append(new := np.zeros(len(n_lanes), _PACK))
            new["bits"], new["n_lanes"] = bits, n_lanes
            new["first_cells"][word, place] = first_cells[lanes]
    words = np.zeros((n_words, binned.codes.shape[1]), np.uint64)
    _pack(binned.codes, np.flatnonzero(is_lane), fields, words)
    return words, fields, np.concatenate(packs)


def _list(
    codes: Integers, lanes: Integers, first_cells: Integers, common: Integers, first_spare: int
) -> tuple[Integers, Integers]:
    n_listed = np.zeros(codes.shape[1] if len(lanes) else 0, np.uint32)
    _count_uncommon(codes, lanes, common, n_listed)
    row_starts = np.zeros(len(n_listed) + 1, np.uint64)
    np.cumsum((n_listed + PACK - 1) // PACK * PACK, out=row_starts[1:])
    listed = np.empty(int(row_starts[-1]) + 1, np.uint32)
    _list_cells(codes, lanes, first_cells, common, first_spare, listed, row_starts)
    return listed, row_starts


def _link(bundles: Bundles, bundle_cells: Integers, offsets: Integers) -> Integers:
    hosts = np.repeat(np.arange(len(bundles.sizes)), bundles.sizes)
    cells = bundle_cells[0] + np.arange(len(hosts))
    codes = cells - bundle_cells[hosts]
    features = bundles.features[hosts, codes]
    parents = bundle_cells[hosts] + bundles.parents[hosts, codes]
    slots = offsets[features] + bundles.decode[features, codes]
    return np.column_stack([cells, parents, slots])[codes > 0][::-1].astype(np.uint32, order="C")


@kernel
def _count_common(codes: Integers, lanes: Integers, common: Integers, counts: Integers) -> None:
    for lane in lanes:
        column, code, count = codes[lane], common[lane], 0
        for row in range(len(column)):
            count += column[row] == code
        counts[lane] = count


@kernel
def _count_uncommon(codes: Integers, lanes: Integers, common: Integers, counts: Integers) -> None:
    for lane in lanes:
        column, code = codes[lane], common[lane]
        for row in range(len(counts)):
            counts[row] += column[row] != code


@kernel
def _pack(codes: Integers, lanes: Integers, fields: Array, words: Integers) -> None:
    for lane in lanes:
        column, word, shift = codes[lane], words[fields[lane].word], fields[lane].shift
        for row in range(len(column)):
            word[row] |= np.uint64(column[row]) << shift


@kernel
def _list_cells(
    codes: Integers,
    lanes: Integers,
    first_cells: Integers,
    common: Integers,
    first_spare: int,
    listed: Integers,
    row_starts: Integers,
) -> None:
    for row in range(len(row_starts) - 1):
        place = row_starts[row]
        for i in range(len(lanes)):
            lane = np.uint64(lanes[i])
            listed[place] = first_cells[lane] + codes[lane, row]
            place += np.uint64(codes[lane, row] != common[lane])
        for spare in range(place, row_starts[row + 1]):
            listed[spare] = first_spare + np.int64(spare) % PACK
