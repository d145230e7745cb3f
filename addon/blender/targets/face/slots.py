"""Gives each control one curve, which all the meshes that have its shape key play."""

from collections.abc import Collection, Iterable, Mapping

import bpy

from ....motion import keyframes
from ....motion.curves import Motion
from ....motion.keyframes import Keyframes
from ....pipeline.levers import control_curve
from ....rigs.rig import Rig
from ....stamps import stamp
from ... import compat
from ...keys.clips import Channel, Clip, Slot
from ...keys.controls import Control
from ...rig.reading import Face
from ..records import CurveId

JAW, LIPS, TONGUE, FACE = "Jaw", "Lips", "Tongue", "Face"


class Slots:
    """The owners of a face in groups, each of which plays one slot of an Action."""

    def __init__(self, face: Face, names: Collection[str]) -> None:
        """names: the controls that may be keyed."""
        self.face = face
        self.controls = {name: [c for c in face.controls(name) if c.owner.is_editable] for name in names}
        paths: dict[bpy.types.ID, set[str]] = {owner: set() for owner in face.owners}
        for control in (control for controls in self.controls.values() for control in controls):
            paths.setdefault(control.owner, set()).add(control.path)
        boards = {lever.control.owner for name in names for lever in face.levers.get(name, ())}
        self.groups: list[list[bpy.types.ID]] = []
        shared: list[bpy.types.ID] = []
        for owner in sorted(paths, key=lambda owner: _rank(owner, len(paths[owner]))):
            can_share = paths[owner] and isinstance(owner, bpy.types.Key) and not _withholds(owner, names)
            can_share = can_share and owner not in boards
            # Before slots, Blender switches a curve off for all if it is seen on a mesh that lacks its key.
            if can_share and shared and (compat.HAS_SLOTS or paths[owner] <= paths[shared[0]]):
                shared.append(owner)
            else:
                self.groups.append([owner])
                shared = shared or (self.groups[-1] if can_share else shared)
        self._numbers = {owner: number for number, group in enumerate(self.groups) for owner in group}
        self._players: dict[CurveId, list[Control]] = {}
        self.owners = [owner for owner in paths if paths[owner]]

    def id_of(self, control: Control) -> CurveId:
        return self._numbers[control.owner], *control.address

    def ids_of(self, name: str) -> dict[CurveId, Control]:
        return {self.id_of(control): control for control in self.controls.get(name, ())}

    def stamp(self, names: Iterable[str]) -> str:
        names = sorted(names)
        responses = [
            (name, lever.response.offsets, lever.response.weights)
            for name in names
            for lever in self.face.levers.get(name, ())
            if lever.response.gain != 1
        ]
        return stamp(sorted({curve_id for name in names for curve_id in self.ids_of(name)}), *responses)

    def players_of(self, curve_id: CurveId) -> list[Control]:
        """The controls that a curve moves."""
        if curve_id not in self._players:
            number, path, index = curve_id
            controls = (Control(owner, path, index) for owner in self.groups[number])
            self._players[curve_id] = [control for control in controls if control.exists()]
        return self._players[curve_id]

    def read(self, clip: Clip) -> tuple[dict[CurveId, Channel], bool]:
        """The clip's curves, and whether hand edits stand on a mesh's own copy of one, which will go."""
        found: dict[CurveId, Channel] = {}
        has_strays = False
        for number, group in enumerate(self.groups):
            for owner in group:
                for address, channel in clip.channels.get(owner, {}).items():
                    first = found.setdefault((number, *address), channel)
                    has_strays |= bool(channel.edits) and first.keys.tobytes() != channel.keys.tobytes()
        return found, has_strays

    def keys_of(self, motion: Motion) -> dict[CurveId, Keyframes]:
        """Motion is measured from rest."""
        keyed = {name: curve for name, curve in motion.items() if name in self.controls}
        return {self.id_of(control): keys for control, keys in control_keys(self.face, keyed).items()}

    def filled(self, channels: Mapping[CurveId, Channel]) -> list[Slot]:
        """Each slot plays on those of its owners that have any of its controls."""
        slots = []
        for number, group in enumerate(self.groups):
            own = {(path, index): c for (slot, path, index), c in channels.items() if slot == number}
            owners = tuple(owner for owner in group if any(Control(owner, *a).exists() for a in own))
            slots.append(Slot(owners, own if owners else {}))
        return slots

    def group_names(self) -> dict[CurveId, str]:
        """The heading under which the Graph Editor lists each curve."""
        return {c: _heading(self.face.rig, name) for name in self.controls for c in self.ids_of(name)}


def control_keys(face: Face, motion: Motion) -> dict[Control, Keyframes]:
    """The keys that play motion, which is measured from rest. A control may serve several of its names."""
    asked: dict[Control, list[str]] = {}
    for name in motion:
        for control in (control for control in face.controls(name) if control.owner.is_editable):
            asked.setdefault(control, []).append(name)
    keys = {}
    for control, names in asked.items():
        curve = motion[names[0]]
        if len(names) > 1 or names[0] in face.levers:
            curve = control_curve([(each, motion[n]) for n in names for each in face.responses(n, control)])
        keys[control] = keyframes.of_curve(curve, control.default())
    return keys


def _rank(owner: bpy.types.ID, count: int) -> tuple[bool, int]:
    """The fullest mesh leads. The rest keep their order, as the slots' numbers are in every fingerprint."""
    return (False, -count) if isinstance(owner, bpy.types.Key) else (True, 0)


def _withholds(keys: bpy.types.Key, names: Collection[str]) -> bool:
    """A muted key keeps others of its mesh from being driven, which a shared slot would drive anyway."""
    return any(block.mute and block.name in names for block in keys.key_blocks)


def _heading(rig: Rig, name: str) -> str:
    channels = [channel for channel, gains in rig.channels.items() if name in gains]
    if any(channel.startswith("tongue") for channel in channels) or "tongue" in name.lower():
        return TONGUE
    if any(channel.startswith("jaw") for channel in channels) or "jaw" in name.lower():
        return JAW
    return LIPS if name in rig.speech_controls else FACE
