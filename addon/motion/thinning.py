"""Turns a weight on every frame into the few Bezier keys that an animator would set."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .curves import Curve, Interpolation
from .samples import Floats

Mask = NDArray[np.bool_]
Rule = Callable[[Floats], Mask]
"""Takes (channels, keys) values and says which columns are allowed. The allowed set is convex."""


def thin(
    frames: Floats,
    rows: Floats,
    *,
    tolerance: Floats,
    wiggle: float,
    guide: Floats | None = None,
    rule: Rule | None = None,
    breaks: Sequence[int] = (),
) -> list[Curve]:
    """Key several channels on shared frames: at their extremes, then wherever the fit is too loose.

    frames, tolerance: (n,). rows: (channels, n). Turns smaller than wiggle get no key.
    The extremes are the guide's. Without one, they are the peaks of every channel.
    breaks: the indices at which stretches begin whose keys must not depend on one another.
    No curve overshoots its keys. A rule that holds on every frame also holds between keys.
    """
    keyed = np.zeros(len(frames), bool)
    keyed[[0, -1]] = True
    for start, end in pairwise(sorted({0, *breaks, len(frames)})):
        keyed[[start, end - 1]] = True
        if guide is not None:
            keyed[start + extremes(guide[start:end], wiggle)] = True
    for row in rows if guide is None else ():
        turns = extremes(row, wiggle)
        keyed[turns[np.abs(row[turns]) > wiggle]] = True
    while True:
        curves = _fit(frames[keyed], rows[:, keyed], rule)
        misfit = np.abs(np.array([curve.at(frames) for curve in curves]) - rows).max(axis=0) / tolerance
        worst = np.maximum.reduceat(misfit, np.flatnonzero(keyed))[np.cumsum(keyed) - 1]
        wanted = (misfit > 1) & (misfit == worst) & ~keyed
        if not wanted.any():
            return [curve.without_repeats() for curve in curves]
        keyed |= wanted


def extremes(values: Floats, wiggle: float) -> NDArray[np.intp]:
    """Indices of the peaks and troughs that stand out by more than wiggle; both ends of flat ones."""
    changed = np.flatnonzero(values[1:] != values[:-1])
    if not len(changed):
        return changed
    first, last = np.append(0, changed + 1), np.append(changed, len(values) - 1)  # runs of one value
    rising = values[first[1:]] > values[first[:-1]]
    turns = np.flatnonzero(np.concatenate([[True], rising[1:] != rising[:-1], [True]]))
    levels = values[first[turns]].tolist()
    kept, direction = [0], 0.0
    for index, level in enumerate(levels):
        move = level - levels[kept[-1]]
        if move * direction > 0:
            kept[-1] = index
        elif abs(move) > wiggle:
            kept.append(index)
            direction = move
    return np.union1d(first[turns[kept]], last[turns[kept]])


def _fit(frames: Floats, rows: Floats, rule: Rule | None) -> list[Curve]:
    slopes = np.zeros_like(rows)
    if len(frames) > 2:
        widths = frames[1:] - frames[:-1]
        secants = (rows[:, 1:] - rows[:, :-1]) / widths
        before, after = secants[:, :-1], secants[:, 1:]
        # The harmonic mean is at most twice the gentler side, so no span turns back on itself.
        np.divide(2 * before * after, before + after, out=slopes[:, 1:-1], where=before * after > 0)
        if rule:
            # A Bezier span stays within its control points, so they alone need checking.
            inner, third = rows[:, 1:-1], slopes[:, 1:-1] / 3
            slopes[:, 1:-1] *= rule(inner - third * widths[:-1]) & rule(inner + third * widths[1:])
    return [Curve(frames, row, slope, Interpolation.BEZIER) for row, slope in zip(rows, slopes, strict=True)]
