"""Find the leaves of a small tree by trying every split on every row.

That is more comparisons than a descent, but on bytes they go 32 to an instruction. So values are
first coded by their rank among the thresholds of all such trees. A channel holds the codes for one
feature's thresholds, or for as many of them as a byte can tell apart.
"""

from typing import NamedTuple

import numpy as np

from boostlab.reference.arrays import Array, Floats, Integers
from boostlab.reference.compiled import part
from boostlab.reference.tree.binning import search_in_step

MOST_NODES = 255  # of a tree, so that a byte can name them
_MOST_THRESHOLDS = 254  # of a channel; one more code is for values above them, and one for missing
_FEW_THRESHOLDS = 24  # counting these is quicker than searching them

# The `n_codes` codes from `first` on go right.
_TEST = np.dtype([("channel", np.uint32), ("first", np.uint8), ("n_codes", np.uint8)], align=True)


class Channels(NamedTuple):
    features: Integers
    starts: Integers  # of each channel's edges, then the end of the last
    edges: Floats  # each channel's thresholds, then two that stand for its last codes
    tests: Array  # by node


def make_channels(nodes: Array, splits: Integers) -> Channels:
    """For the nodes numbered `splits`."""
    splits = splits[np.lexsort([nodes["threshold"][splits], nodes["feature"][splits]])]
    features, thresholds = nodes["feature"][splits].astype(np.int64), nodes["threshold"][splits]
    is_new = np.diff(features, prepend=-1) != 0
    is_new[1:] |= thresholds[1:] != thresholds[:-1]
    features, thresholds, distinct = features[is_new], thresholds[is_new], is_new.cumsum() - 1

    places = np.arange(len(features))
    ranks = (places - np.searchsorted(features, features)) % _MOST_THRESHOLDS
    channels = np.cumsum(ranks == 0) - 1
    sizes = np.bincount(channels) + 2
    edges = np.full(sizes.sum(), np.inf)
    edges[places + 2 * channels] = thresholds

    tests = np.zeros(len(nodes), _TEST)
    channel, first = channels[distinct], ranks[distinct] + 1
    tests["channel"][splits], tests["first"][splits] = channel, first
    tests["n_codes"][splits] = sizes[channel] - first - nodes["missing_left"][splits]
    return Channels(features[ranks == 0], np.append(0, sizes.cumsum()), edges, tests)


@part
def encode(
    channels: Channels, batch: Floats, codes: Integers, values: Floats, ranks: Integers
) -> None:
    """Write the batch's codes, channels x rows. The last two are scratch space."""
    for channel in range(len(codes)):
        edges = channels.edges[channels.starts[channel] : channels.starts[channel + 1]]
        column, n_thresholds = batch[:, channels.features[channel]], len(edges) - 2
        for i in range(len(batch)):
            values[i] = column[i]
        if n_thresholds > _FEW_THRESHOLDS:
            search_in_step(values[: len(batch)], edges, ranks)
        else:
            for i in range(len(batch)):
                ranks[i] = (n_thresholds + 1) * np.isnan(values[i])
            for threshold in edges[:n_thresholds]:
                for i in range(len(batch)):
                    ranks[i] += np.uint64(values[i] > threshold)
        for i in range(len(batch)):
            codes[channel, i] = ranks[i]


@part
def sweep(nodes: Array, tests: Array, codes: Integers, places: Integers) -> None:
    """Write the rows' leaves."""
    for i in range(len(places)):
        places[i] = 0
    for index in range(len(nodes)):
        here, step = np.uint8(index), np.uint8(nodes[index].left - index)
        if step:
            test = tests[index]
            column, first, n_codes = codes[test.channel], test.first, test.n_codes
            for i in range(len(places)):
                right = np.uint8(column[i] - first) < n_codes
                # The step is multiplied in, since a conditional store is slow on some processors.
                places[i] += (places[i] == here) * (step + right)
