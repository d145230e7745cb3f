"""The record, kept on our Action, of which curves we wrote and what their keys were.

Users key into whichever Action is active, ours included, so ownership goes curve by curve.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...motion.curves import Interpolation
from ...motion.keyframes import KEYFRAME, POINTS, Keyframes
from .. import compat
from . import fcurves, version1
from .controls import Address

_LAYER, _NAME, _CURVES, _NOTES = (f"mouthwright_{name}" for name in ("layer", "name", "curves", "notes"))

Outline = NDArray[np.float32]
"""(keys, 7): frame, value, interpolation, then each handle's offset from its key."""


class Layer(Enum):
    """Named as their NLA tracks, from the lowest up."""

    MASK = "Mouthwright Mask"
    POSE = "Mouthwright Pose"
    SPEECH = "Mouthwright"
    ACTING = "Mouthwright Acting"
    SPHERE = "Voice Sphere"
    LEVEL = "Mouthwright Voice Level"


@dataclass(frozen=True, eq=False)
class Written:
    """One curve as a bake left it."""

    outline: Outline
    before: float  # the value that its control goes back to
    edits: tuple[float, ...] = ()  # the frames of hand edits that the bake carried along


def layer_of(action: bpy.types.Action | None) -> Layer | None:
    """None for an Action of the user's."""
    if action is None:
        return None
    if name := action.get(_LAYER):
        return Layer[name]
    return (
        Layer.SPEECH
        if version1.wrote(action)
        else Layer.SPHERE
        if action.get(version1.SPHERE_TAG) is not None
        else None
    )


def mark(action: bpy.types.Action, layer: Layer) -> None:
    action[_LAYER], action[_NAME] = layer.name, unnumbered(action.name)


def release(action: bpy.types.Action) -> None:
    """Make the Action an ordinary one of the user's."""
    for name in (_LAYER, _NAME, _CURVES, _NOTES, *version1.TAGS):
        action.pop(name, None)


def is_claimed(action: bpy.types.Action) -> bool:
    """Whether the user has renamed it, given it a fake user or marked it as an asset."""
    name = unnumbered(action.name)
    is_renamed = (
        name != action[_NAME] if action.get(_NAME) is not None else not name.endswith(version1.ENDINGS)
    )
    return bool(is_renamed or action.use_fake_user or action.asset_data)


def note(action: bpy.types.Action, name: str) -> Any:
    """Plain data that a target keeps with its keys. It is shared between calls, so never change it."""
    return _parsed(action.get(_NOTES, {}).get(name, "null"))


def set_note(action: bpy.types.Action, name: str, value: object) -> None:
    if action.get(_NOTES) is None:
        action[_NOTES] = {}
    action[_NOTES][name] = json.dumps(value, separators=(",", ":"))


def written(action: bpy.types.Action, slot: compat.Slot) -> dict[Address, Written]:
    """Those of the slot's curves that are ours."""
    curves = {fcurves.address_of(curve): curve for curve in compat.read_fcurves(action, slot)}
    if version1.wrote(action):
        known, lost = version1.entries(action, slot, curves)
        found = {address: Written(*entry) for address, entry in known.items()}
        spare = [Written(*entry) for entry in lost]
    else:
        recorded = _recorded(action, slot)
        found = {address: entry for address, entry in recorded.items() if address in curves}
        spare = [entry for address, entry in recorded.items() if address not in curves]
    # Renaming a shape key or a bone changes a curve's path. It is then known by its keys.
    for address in [address for address in curves if address not in found] if spare else ():
        points = fcurves.read(curves[address], ["co"])["co"]
        if twin := next((entry for entry in spare if np.array_equal(entry.outline[:, :2], points)), None):
            found[address] = twin
    return found


def record(action: bpy.types.Action, slots: Mapping[compat.Slot, Mapping[Address, Written]]) -> None:
    action[_CURVES] = {
        slot_key(slot): {
            "index": json.dumps([[*a, len(w.outline), w.before, w.edits] for a, w in curves.items()]),
            "keys": b"".join(w.outline.astype("<f4").tobytes() for w in curves.values()),
        }
        for slot, curves in slots.items()
    }


def outline_of(keys: Keyframes) -> Outline:
    columns = np.empty((7, len(keys)), np.float32)  # numpy is slow along an axis of two
    columns[:2], columns[2] = keys["co"].T, keys["interpolation"]
    columns[3:5], columns[5:] = (keys[side].T for side in POINTS[1:])
    handles = columns[3:].reshape(2, 2, -1)
    handles -= columns[:2]
    handles *= columns[2] == Interpolation.BEZIER.value
    return np.ascontiguousarray(columns.T)


def keys_of(outline: Outline) -> Keyframes:
    keys = np.zeros(len(outline), KEYFRAME)
    keys["interpolation"] = outline[:, 2]
    for axis in (0, 1):
        keys["co"][:, axis] = outline[:, axis]
        keys["handle_left"][:, axis] = outline[:, axis] + outline[:, 3 + axis]
        keys["handle_right"][:, axis] = outline[:, axis] + outline[:, 5 + axis]
    return keys


def edited_frames(entry: Written | None, keys: Keyframes) -> list[float]:
    """Where the user has added, changed or removed a key."""
    now = outline_of(keys)
    old = entry.outline if entry else now[:0]
    carried = list(entry.edits) if entry else []
    if np.array_equal(old, now):
        return carried
    shared, in_old, in_now = np.intersect1d(old[:, 0], now[:, 0], return_indices=True)
    change = np.abs(old[in_old] - now[in_now])
    # A new key shortens the handles that face it, though they may be those of a line far away.
    is_new = ~np.isin(now[:, 0], shared)
    change[np.r_[False, is_new[:-1]][in_now], 3:5] = 0
    change[np.r_[is_new[1:], False][in_now], 5:7] = 0
    # Blender realigns handles at every touch, in single precision, so they drift by a hair.
    drift = 1e-3 + 1e-6 * np.abs(shared)
    same = ~change[:, :3].any(axis=1) & (change[:, 3:].max(axis=1) <= drift)
    return sorted({*carried, *np.setdiff1d(np.union1d(old[:, 0], now[:, 0]), shared[same]).tolist()})


def _recorded(action: bpy.types.Action, slot: compat.Slot) -> dict[Address, Written]:
    slots = action.get(_CURVES, {})
    # An Action from before slots gets one when it is opened. An older Blender sees only the first.
    stored = slots.get(slot_key(slot)) or (slots.get("none") if slot else next(iter(slots.values()), None))
    if not stored or (slot and "none" in slots and slot != action.slots[0]):
        return {}
    keys, start, found = np.frombuffer(bytes(stored["keys"]), "<f4").reshape(-1, 7), 0, {}
    for path, index, count, before, edits in _parsed(stored["index"]):
        found[path, index] = Written(keys[start : start + count], before, tuple(edits))
        start += count
    return found


def slot_key(slot: compat.Slot) -> str:
    return str(slot.handle) if slot else "none"


def unnumbered(name: str) -> str:
    """Duplicating a character, or appending it, numbers its Actions. That is no renaming."""
    return re.sub(r"\.\d{3,}$", "", name)


@lru_cache(maxsize=512)
def _parsed(text: str) -> Any:
    return json.loads(text)
