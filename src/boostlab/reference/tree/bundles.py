"""Let adjacent features with few values share one code, so that one addition tallies them all.

A bundle's code names a combination of its features' codes that some row has. Code 0 has each
feature at its common code, and every other code is an earlier one, its parent, with one more
feature changed. So the features' tallies follow from the bundle's in two additions a code.
One-hot columns of one category make a bundle of hardly more codes than columns.
"""

from typing import NamedTuple

import numpy as np

from boostlab.reference.arrays import Integers
from boostlab.reference.compiled import kernel, part
from boostlab.reference.tree.binning import Binned

MOST_CODES = 256
_FEW_CODES = 17  # of a feature worth bundling: 16 values, and missing


class Bundles(NamedTuple):
    """All by feature. A bundle is entered under its first feature, whose codes it takes over."""

    hosts: Integers  # the first feature of its bundle; alone, itself
    sizes: Integers  # the number of its bundle's codes; 0 for all but hosts of several features
    parents: Integers  # x the bundle's codes
    features: Integers  # x the bundle's codes: the one that differs from the parent
    decode: Integers  # x its bundle's codes: its own code


def bundle(binned: Binned, affordable: int) -> Bundles:
    """Overwrites hosts' codes. Past `affordable` codes, a bundle may not outgrow its features."""
    n_features, n_rows = binned.codes.shape
    bundles = Bundles(
        np.arange(n_features),
        np.zeros(n_features, np.int64),
        np.zeros((n_features, MOST_CODES), np.uint8),
        np.zeros((n_features, MOST_CODES), np.uint32),
        np.zeros((n_features, MOST_CODES), np.uint8),
    )
    if len(candidates := np.flatnonzero(binned.sizes <= _FEW_CODES)) > 1:
        joint, children = np.empty(n_rows, np.uint8), np.empty((MOST_CODES, _FEW_CODES), np.uint8)
        scratch = _Scratch(joint, children, np.empty(n_rows + 1, np.uint32))
        _bundle_in_turn(binned, candidates, affordable, bundles, scratch)
    return bundles


class _Scratch(NamedTuple):
    joint: Integers  # by row: its code in the open bundle
    children: Integers  # by that and a joining feature's code: the new code, or 0 for none yet
    rows: Integers


@kernel
def _bundle_in_turn(
    binned: Binned, candidates: Integers, affordable: int, bundles: Bundles, scratch: _Scratch
) -> None:
    first = 0
    while first < len(candidates):
        host, stop, size, n_apart = candidates[first], first, 1, 0
        for row in range(len(scratch.joint)):
            scratch.joint[row] = 0
        while stop < len(candidates):
            n_apart += binned.sizes[candidates[stop]]
            limit = min(max(affordable, n_apart), MOST_CODES)
            grown = _join(binned, bundles, scratch, host, candidates[stop], size, limit)
            if not grown:
                break
            size, stop = grown, stop + 1
        if stop - first > 1:
            _close(binned, bundles, scratch.joint, candidates[first:stop], size)
        first = stop


@part
def _join(
    binned: Binned,
    bundles: Bundles,
    scratch: _Scratch,
    host: int,
    feature: int,
    size: int,
    limit: int,
) -> int:
    """Add a feature to the open bundle and return its new size, or 0 if that passes the limit."""
    codes, common, (joint, children, rows) = binned.codes[feature], binned.common[feature], scratch
    n_uncommon = np.uint64(0)
    for row in range(len(codes)):
        rows[n_uncommon] = row
        n_uncommon += np.uint64(codes[row] != common)
    for parent in range(size):
        for code in range(_FEW_CODES):
            children[parent, code] = 0
    for row in rows[:n_uncommon]:
        if not children[joint[row], codes[row]]:
            if size == limit:
                return 0
            children[joint[row], codes[row]] = size
            bundles.parents[host, size], bundles.features[host, size] = joint[row], feature
            bundles.decode[feature, size] = codes[row]
            size += 1
    for row in rows[:n_uncommon]:
        joint[row] = children[joint[row], codes[row]]
    return size


@part
def _close(binned: Binned, bundles: Bundles, joint: Integers, members: Integers, size: int) -> None:
    host = members[0]
    bundles.sizes[host], codes = size, binned.codes[host]
    for row in range(len(joint)):
        codes[row] = joint[row]
    for feature in members:
        bundles.hosts[feature], decode = host, bundles.decode[feature]
        decode[0] = binned.common[feature]
        for code in range(1, size):
            if bundles.features[host, code] != feature:
                decode[code] = decode[bundles.parents[host, code]]
