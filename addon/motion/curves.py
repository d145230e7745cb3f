"""Keys, as every keyframing target takes them."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from .samples import Floats

Poses = dict[str, dict[str, float]]
"""For each viseme, the weight of every channel that it moves."""


class Interpolation(IntEnum):
    """Numbered as Blender numbers them."""

    CONSTANT = 0
    LINEAR = 1
    BEZIER = 2


@dataclass(frozen=True, eq=False)
class Curve:
    """Keys on rising frames. A Bezier handle follows its slope a third of the way to the next key."""

    frames: Floats
    values: Floats
    slopes: Floats  # per frame; unused unless Bezier
    interpolation: Interpolation

    @classmethod
    def of(cls, frames: Floats, values: Floats, interpolation: Interpolation) -> "Curve":
        """A key wherever the values change."""
        return cls(frames, values, np.zeros(len(frames)), interpolation).without_repeats()

    def without_repeats(self) -> "Curve":
        """Drop keys that only continue a hold. The first and the last stay, to mark the span."""
        changes = self.values[1:] != self.values[:-1]
        keep = np.ones(len(self.frames), bool)
        keep[1:-1] = changes[:-1]
        if self.interpolation is not Interpolation.CONSTANT:
            keep[1:-1] |= changes[1:]
        return Curve(self.frames[keep], self.values[keep], self.slopes[keep], self.interpolation)

    def at(self, frames: Floats) -> Floats:
        if self.interpolation is Interpolation.LINEAR or len(self.frames) < 2:
            return np.interp(frames, self.frames, self.values)
        left = np.maximum(np.searchsorted(self.frames, frames, side="right") - 1, 0)
        if self.interpolation is Interpolation.CONSTANT:
            held: Floats = self.values[left]
            return held
        left = np.minimum(left, len(self.frames) - 2)
        right = left + 1
        width = self.frames[right] - self.frames[left]
        t = np.minimum(np.maximum((frames - self.frames[left]) / width, 0), 1)
        rise = (self.values[right] - self.values[left]) * t * t * (3 - 2 * t)
        bend = width * t * (1 - t) * (self.slopes[left] * (1 - t) - self.slopes[right] * t)
        result: Floats = self.values[left] + rise + bend
        return result


Motion = dict[str, Curve]
