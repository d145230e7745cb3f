"""Many short lists held end to end in one array."""

import numpy as np

from .evidence import Indices


def spread(firsts: Indices, counts: Indices) -> tuple[Indices, Indices]:
    """For every item of the lists that start at `firsts`: which list it is in, and its place in the array."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (firsts - np.cumsum(counts) + counts)[owners]


def leaders(groups: Indices) -> Indices:
    """For sorted groups, the place of the first item in each item's group."""
    places = np.arange(len(groups))
    places[1:][groups[1:] == groups[:-1]] = 0
    return np.maximum.accumulate(places)
