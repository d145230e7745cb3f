"""Reads a character's stage from the scene: who else speaks, and where they and its Look At target are."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import bpy
import numpy as np

from ....errors import MouthwrightError
from ....face.acting.stage import PITCH, YAW, Partner, Stage, Turn
from ....motion.samples import Floats, Samples
from ....pipeline.acting import turns_of
from ....pipeline.stored import Analysis
from ....stamps import stamp
from ... import compat, store
from ...dialogue import lines, takes
from ...dialogue.lines import SceneLine
from ...rig.neck import Neck, neck_of
from ...rig.parts import Census, armature_of, lineage_of
from ...rig.placement import Placement
from ..protocol import Character
from ..records import wanted_line

_FRAMES_APART = 2  # between readings of where everyone is
_MOST_KEPT = 4096
_turns: dict[object, tuple[Turn, ...]] = {}  # by all that they are made from, as few change between bakes


@dataclass(eq=False)
class Speaker:
    census: Census
    obj: bpy.types.Object
    lines: list[SceneLine] = field(default_factory=list)  # those that can be read
    sources: list[tuple[int, str]] = field(default_factory=list)  # a stamp of each, with its frame

    @cached_property
    def face(self) -> tuple[Placement, Floats]:
        return _face_of(self.census, self.obj)

    @property
    def heard(self) -> str:
        """It changes also when a line is analysed, which may happen after this reading was made."""
        return stamp(sorted(self.sources), sorted(line.take.fingerprint for line in self.lines))

    @cached_property
    def turns(self) -> tuple[Turn, ...]:
        heard: dict[str, Analysis] = {}
        found: list[Turn] = []
        if len(_turns) > _MOST_KEPT:
            _turns.clear()
        for line, (_, source) in zip(self.lines, self.sources, strict=True):
            take, script = line.take, takes.script_of(line)
            if (key := (source, hash((take.heard, take.edits, script)), line.clocks)) not in _turns:
                heard[line.line.take] = heard.get(line.line.take) or takes.heard_of(line)
                _turns[key] = turns_of(takes.played(line, heard[line.line.take], script))
            found += _turns[key]
        return tuple(sorted(found, key=lambda turn: turn.start_ms))


class Company:
    """The others count only for a character who acts."""

    def __init__(self, character: Character, neck: Neck) -> None:
        self._character, self._neck = character, neck
        target = store.stored_data(character.settings_owner).look_at
        self._look_at = _face_of(character.census, target) if target else None
        own = {line.id for line in character.lines}
        everyone = _speakers(character.census) if character.acts else ()
        self._others = [speaker for speaker in everyone if own.isdisjoint(line.id for line in speaker.lines)]

    @property
    def lines(self) -> list[SceneLine]:
        return [line for speaker in self._others for line in speaker.lines]

    @property
    def heard(self) -> list[str]:
        """A stamp of what each of the others says, and when."""
        return sorted(other.heard for other in self._others)

    def places(self) -> str:
        """A stamp of where everyone is."""
        seen = sorted(other.face[0].stamp for other in self._others)
        seen += [self._look_at[0].stamp] if self._look_at else []
        return stamp(self._neck.placement.stamp, self._neck.is_blocked, seen) if seen else ""

    def stage(self, frames: Floats) -> Stage:
        frames = frames[::_FRAMES_APART]
        times_ms = 1000 * frames / compat.key_fps(self._character.scene)
        head = self._neck.placement.matrices(frames) if self._others or self._look_at else np.eye(4)[None]

        def bearing(face: tuple[Placement, Floats]) -> Samples:
            seen = np.linalg.pinv(head) @ face[0].matrices(frames) @ np.append(face[1], 1)
            left, forward, up = self._neck.axes @ (seen[:, :3] - self._neck.eyes).T
            yaw, pitch = np.degrees([np.arctan2(left, forward), np.arctan2(up, np.hypot(left, forward))])
            # Across the back of the head, a bearing must not sweep through the front.
            return Samples(times_ms[: len(yaw)], {YAW: np.unwrap(yaw, period=360), PITCH: pitch})

        partners = tuple(Partner(other.turns, bearing(other.face)) for other in self._others if other.turns)
        look_at = bearing(self._look_at) if self._look_at else None
        return Stage(
            self._character.name, partners=partners, look_at=look_at, is_blocked=self._neck.is_blocked
        )


def in_view(character: Character) -> list[bpy.types.Object]:
    """The objects whose places its acting may depend on."""
    seen = [store.stored_data(character.settings_owner).look_at]
    if character.acts:
        seen += [speaker.obj for speaker in _speakers(character.census)]
    if not any(seen):
        return []
    seen += [character.speaker, *map(armature_of, (character.speaker, *seen))]
    return [above for obj in dict.fromkeys(seen) if obj for above in lineage_of(obj)]


def forget() -> None:
    """What everyone says, once an analysis has changed a line's edits or cues."""
    _speakers.cache_clear()


@lru_cache(maxsize=1)
def _speakers(census: Census) -> list[Speaker]:
    """Read once for all who ask."""
    found: dict[bpy.types.Object, Speaker] = {}
    for line in lines.placed(census.scene):
        if line.is_heard and (obj := line.line.speaker) and obj in census.objects:
            with suppress(MouthwrightError):  # which its own speaker's bake reports
                wanted = wanted_line(line, "")
                speaker = found.setdefault(obj, Speaker(census, obj))
                speaker.lines.append(line)
                speaker.sources.append((wanted.anchor, wanted.source))
    return list(found.values())


def _face_of(census: Census, obj: bpy.types.Object) -> tuple[Placement, Floats]:
    """What is looked at: a character's eyes, or any other object's origin."""
    parts = census.parts_of(obj) if obj in census.objects and obj.type in ("MESH", "ARMATURE") else None
    if parts and (obj in parts.meshes or obj == parts.armature):
        picked = (store.stored_data(part).head_bone for part in (parts.anchor, *parts.meshes))
        with suppress(MouthwrightError):
            neck = neck_of(census, parts, next(filter(None, picked), ""))
            if neck.controls:
                return neck.placement, neck.eyes
    return Placement(obj), np.zeros(3)
