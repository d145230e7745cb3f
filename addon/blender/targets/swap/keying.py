"""What a bake keys. With one set of mouths, that is the switches themselves."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import bpy
import numpy as np

from ....motion import keyframes
from ....motion.curves import Curve
from ....motion.keyframes import Keyframes
from ....mouth.shapes import Shape
from ....pipeline.dialogue import Line
from ....pipeline.mouths import swap_curve
from ....settings.bake import PerformanceSettings
from ....stamps import stamp
from ... import compat
from ...keys.clips import Channel, Clip
from ...keys.controls import Control
from ..records import CurveId
from . import drivers
from .medium import Arrangement, SetUp


class Keying(Protocol):
    arrangement: Arrangement
    controls: dict[CurveId, Control]  # those that exist already
    rests: dict[CurveId, float]
    layout: str  # changes when the same keys would show other drawings
    rig: list[str]  # all that the keys depend on, besides the lines and the settings
    shows_moods: bool
    own_moods: dict[str, int]  # the words of its own that tags choose sets by, as values of Mouth Mood

    @property
    def is_intact(self) -> bool: ...

    @property
    def notes(self) -> dict[str, object]: ...

    def warnings(self) -> list[str]: ...

    def perform(
        self, own: Sequence[Line], beside: Sequence[Line], settings: PerformanceSettings
    ) -> dict[CurveId, Keyframes]: ...

    def standing(self, clip: Clip, layout: str | None) -> tuple[dict[CurveId, Channel], list[Channel]] | None:
        """The clip's keys as ours, and its curves that live on in them. None if they show other drawings."""

    def adopt(self, curves: dict[CurveId, Keyframes]) -> dict[CurveId, Keyframes]:
        """Keys that an earlier bake put by, as ours."""

    def set_up(self, medium_set_up: SetUp) -> dict[CurveId, tuple[Control, float | None]]:
        """Each control to key, with the value that it goes back to if that is not the user's to say."""

    def finish(self) -> None:
        """Once the keys are written."""


class DirectKeying:
    shows_moods = False

    def __init__(self, scene: bpy.types.Scene, arrangement: Arrangement, kind: str) -> None:
        self.scene, self.arrangement = scene, arrangement
        self.own_moods: dict[str, int] = {}
        drawings, switches = arrangement.drawings, arrangement.switches
        self.controls = {name: switch.control for name, switch in switches.items() if switch.control}
        rest = drawings.shown_for(Shape.REST)
        self.rests = {name: switch.values[drawings.names.index(rest)] for name, switch in switches.items()}
        self.layout = stamp(kind, arrangement.layout, rest)
        shown = sorted((shape.value, name) for shape, name in drawings.matched.items())
        # What is only kept hidden, or in sight, makes no line stale.
        places = [drawings.names.index(name) for name in drawings.known if name in drawings.names]
        moving = (n for n, s in switches.items() if s.is_ours or len({s.values[p] for p in places}) > 1)
        self.rig = [str(shown), self.layout, str(sorted(moving))]

    @property
    def is_intact(self) -> bool:
        return not any(map(drivers.is_ours, self.controls.values()))

    @property
    def notes(self) -> dict[str, object]:
        return {}

    def warnings(self) -> list[str]:
        return []

    def perform(
        self, own: Sequence[Line], beside: Sequence[Line], settings: PerformanceSettings
    ) -> dict[CurveId, Keyframes]:
        drawings = self.arrangement.drawings
        curve = swap_curve(
            [*own, *beside], list(drawings.matched), settings, scene_start=compat.key_span(self.scene)[0]
        )
        shown = np.array(list(map(drawings.names.index, drawings.matched.values())))[curve.values.astype(int)]
        return {
            name: keyframes.of_curve(
                Curve.of(curve.frames, np.array(switch.values, float)[shown], curve.interpolation)
            )
            for name, switch in self.arrangement.switches.items()
        }

    def standing(self, clip: Clip, layout: str | None) -> tuple[dict[CurveId, Channel], list[Channel]] | None:
        if layout not in (None, self.layout):
            return None
        old = {name: clip.channels[c.owner][c.address] for name, c in self.controls.items() if clip.has(c)}
        # A fill that was not swapped before takes the keys of its lines.
        twins = {name: Channel(old[twin].keys, 0) for name, twin in self._twins(old).items()}
        return old | twins, list(old.values())

    def adopt(self, curves: dict[CurveId, Keyframes]) -> dict[CurveId, Keyframes]:
        return curves | {name: curves[twin] for name, twin in self._twins(curves).items()}

    def set_up(self, medium_set_up: SetUp) -> dict[CurveId, tuple[Control, float | None]]:
        controls, switches = medium_set_up(), self.arrangement.switches
        drivers.remove(controls.values())  # which came along with a copy of another character's mouth
        return {n: (each, self.rests[n] if switches[n].is_ours else None) for n, each in controls.items()}

    def finish(self) -> None:
        pass

    def _twins(self, keyed: Mapping[CurveId, object]) -> dict[CurveId, CurveId]:
        """For each switch without keys, one that has them and does the same."""
        values = {name: tuple(switch.values) for name, switch in self.arrangement.switches.items()}
        doing = {values[name]: name for name in keyed if name in values}
        return {name: doing[own] for name, own in values.items() if name not in keyed and own in doing}
