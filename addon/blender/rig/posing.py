"""Shows one viseme on the character, and captures one from it."""

import json
from itertools import cycle

import bpy

from ...errors import TargetError
from ...motion.arkit import SPEECH_CHANNELS
from .. import compat, store
from ..keys.controls import Control
from . import bones
from .parts import keys_of
from .reading import Face

SLIGHT = 1e-3


def preview(obj: bpy.types.Object, face: Face, viseme: str) -> None:
    """Here and below, obj is the part that holds the character's settings."""
    data = store.upgrade(obj)
    end_preview(obj, face)
    names = face.rig.speech_controls
    shown = (*names, *(f"{control.path}[{control.index}]" for control in face.hinge))
    data.before_preview = json.dumps({name: [c.read() for c in face.controls(name)] for name in shown})
    for control, value in (face.values_for(face.rig.pose_of(viseme), names) | face.hinge).items():
        control.set(value)


def before_preview(obj: bpy.types.Object, face: Face) -> dict[Control, float]:
    """The values that a preview is hiding. A name has one for each of its controls, or one for all."""
    values = json.loads(store.stored_data(obj).before_preview or "{}")
    return {
        control: value
        for name, own in values.items()
        for control, value in zip(face.controls(name), cycle(own if isinstance(own, list) else [own]))
    }


def end_preview(obj: bpy.types.Object, face: Face) -> None:
    for control, value in before_preview(obj, face).items():
        control.set(value)
    if store.stored_data(obj).before_preview:
        store.stored_data(obj).before_preview = ""


def assign(obj: bpy.types.Object, viseme: str, pose: dict[str, float]) -> None:
    item = store.entry(store.upgrade(obj).visemes, viseme)
    item.pose, item.action = json.dumps(pose), None


def capture(obj: bpy.types.Object, face: Face, viseme: str) -> None:
    """Takes the shape keys, the selected bones, and the bones that already speak."""
    idle = {
        name
        for channel, gains in face.rig.channels.items()
        if channel not in SPEECH_CHANNELS
        for name in gains
    }
    # A rig's other properties, such as its IK switches, are no part of a mouth.
    shape_names = {
        block.name for keys in map(keys_of, face.parts.meshes) if keys for block in keys.key_blocks
    }
    values = {
        name: face.weight_of(name)
        for name in face.keys
        if name not in idle and (name in shape_names or name in face.rig.speech_controls)
    }
    posed_parts = (
        name
        for name in face.rig.speech_controls - face.keys.keys()
        if not face.controls(name)[0].is_transform
    )
    values |= {name: face.weight_of(name) for name in posed_parts}
    pose = {name: value for name, value in values.items() if abs(value) > SLIGHT}
    if armature := face.parts.armature:
        speaking = {name.rpartition(".")[0] for name in face.rig.speech_controls}
        chosen = {
            b.name
            for b in bones.pose_bones(armature)
            if compat.is_selected(b) or b.path_from_id() in speaking
        }
        levers = {lever.control for name in pose for lever in face.levers.get(name, ())}
        posed = bones.current_pose(armature, chosen)
        pose |= {name: value for name, value in posed.items() if levers.isdisjoint(face.controls(name))}
    if not pose:
        raise TargetError(
            f"'{obj.name}' is at rest. Set its shape keys, or pose and select its bones, and capture again."
        )
    assign(obj, viseme, pose)
    store.stored_data(obj).visemes[viseme].scale = 1
    # The captured pose is now a preview like any other, which the next bake puts away.
    rests = face.values_for({}, pose)
    before = {name: [rests[c] for c in face.controls(name)] for name in pose} | json.loads(
        store.stored_data(obj).before_preview or "{}"
    )
    store.stored_data(obj).before_preview = json.dumps(before)
