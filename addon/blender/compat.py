"""Every difference between Blender versions, and between Blender and its Python module."""

import atexit
import importlib.util
import math
import sys
import typing
from functools import cache
from typing import Literal, TypeAlias, TypeGuard, cast

import bpy

VERSION: tuple[int, ...] = tuple(bpy.app.version)
HAS_SLOTS = VERSION >= (4, 4)
CAN_JOIN_AREAS = VERSION >= (4, 3)  # by naming both
HAS_SOUND_STRIPS: bool = bpy.app.build_options.audaspace
HAS_AUD = "aud" in sys.modules or importlib.util.find_spec("aud") is not None
EEVEE = "BLENDER_EEVEE" if VERSION >= (5, 0) else "BLENDER_EEVEE_NEXT"
LAYER_FILTER = "tree_node_filter" if VERSION >= (4, 5) else "layer_filter"
_SEQUENCER_SCENE = "sequencer_scene"

Slot: TypeAlias = "bpy.types.ActionSlot | None"  # None before 4.4
# Before 4.4 these types were called sequences, so they are named for the type checker alone.
Strip: TypeAlias = "bpy.types.Strip"
SoundStrip: TypeAlias = "bpy.types.SoundStrip"
SceneStrip: TypeAlias = "bpy.types.SceneStrip"
Strips: TypeAlias = "bpy.types.StripsTopLevel | bpy.types.StripsMeta"
StripHolder: TypeAlias = "bpy.types.SequenceEditor | bpy.types.MetaStrip"
Channelbag: TypeAlias = "bpy.types.ActionChannelbag | bpy.types.Action"  # the Action itself before 4.4
FCurves: TypeAlias = "bpy.types.ActionChannelbagFCurves | bpy.types.ActionFCurves"
Holder: TypeAlias = bpy.types.AnimData | bpy.types.NlaStrip  # plays one Action


def scene_fps(scene: bpy.types.Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def time_stretch(scene: bpy.types.Scene) -> float:
    """How many frames of keys pass in one frame of the timeline, under the scene's Time Stretching."""
    return scene.render.frame_map_old / scene.render.frame_map_new


def key_fps(scene: bpy.types.Scene) -> float:
    return scene_fps(scene) * time_stretch(scene)


def key_span(scene: bpy.types.Scene) -> tuple[int, int]:
    """The frames of keys that cover the scene's frame range."""
    stretch = time_stretch(scene)
    return math.floor(scene.frame_start * stretch), math.ceil(scene.frame_end * stretch)


def end_frame_for(scene: bpy.types.Scene, key_frame: int) -> int:
    """The last frame of the timeline that falls before the frame of keys after key_frame."""
    return math.ceil((key_frame + 1) / time_stretch(scene)) - 1


def strips_in(holder: StripHolder) -> Strips:
    """Those directly in a sequencer or a meta strip."""
    return holder.strips if hasattr(holder, "strips") else holder.sequences


def top_strips(scene: bpy.types.Scene) -> Strips:
    return strips_in(scene.sequence_editor or scene.sequence_editor_create())


def new_sound(scene: bpy.types.Scene, name: str, path: str, channel: int, start_frame: int) -> SoundStrip:
    return cast(SoundStrip, top_strips(scene).new_sound(name, path, channel, start_frame))


def all_strips(scene: bpy.types.Scene) -> list[Strip]:
    return list(_all_strips(scene.sequence_editor)) if scene.sequence_editor else []


def _all_strips(editor: bpy.types.SequenceEditor) -> "bpy.types.bpy_prop_collection[bpy.types.Strip]":
    return editor.strips_all if hasattr(editor, "strips_all") else editor.sequences_all


def sound_strips(scene: bpy.types.Scene) -> list[SoundStrip]:
    return [strip for strip in all_strips(scene) if is_sound(strip)]


def is_sound(strip: Strip) -> TypeGuard[SoundStrip]:
    return strip.type == "SOUND" and bool(cast(SoundStrip, strip).sound)


def is_scene(strip: Strip) -> TypeGuard[SceneStrip]:
    return strip.type == "SCENE" and bool(cast(SceneStrip, strip).scene)


def is_meta(strip: Strip) -> "TypeGuard[bpy.types.MetaStrip]":
    return strip.type == "META"


def home_of(strip: Strip) -> bpy.types.Scene:
    """The scene whose sequencer holds it."""
    return cast(bpy.types.Scene, strip.id_data)


def shown_by(strip: SceneStrip) -> bpy.types.Scene:
    assert strip.scene
    return strip.scene


def strip_named(scene: bpy.types.Scene, name: str) -> "bpy.types.Strip | None":
    return _all_strips(scene.sequence_editor).get(name) if scene.sequence_editor else None


def sound_of(strip: SoundStrip) -> bpy.types.Sound:
    assert strip.sound
    return strip.sound


@cache
def _strip_property(name: str, older_name: str) -> str:
    strip_type = getattr(bpy.types, "SoundStrip" if VERSION >= (4, 4) else "SoundSequence")
    return name if name in strip_type.bl_rna.properties else older_name


def start_property() -> str:
    return _strip_property("content_start", "frame_start")


def _strip_value(strip: Strip, name: str, older_name: str) -> float:
    return float(getattr(strip, _strip_property(name, older_name)))


def hard_trim(strip: Strip) -> float:
    return _strip_value(strip, "content_trim_start", "animation_offset_start")


def hard_trim_end(strip: Strip) -> float:
    return _strip_value(strip, "content_trim_end", "animation_offset_end")


def content_origin(strip: Strip) -> float:
    """The frame on which the strip's content would begin if nothing were trimmed."""
    return _strip_value(strip, "content_start", "frame_start") - hard_trim(strip)


def content_frames(strip: Strip) -> float:
    """Its length as retimed, whatever its handles hide."""
    return _strip_value(strip, "content_duration", "frame_duration")


def handles(strip: Strip) -> tuple[float, float]:
    return (
        _strip_value(strip, "left_handle", "frame_final_start"),
        _strip_value(strip, "right_handle", "frame_final_end"),
    )


def set_left_handle(strip: Strip, frame: float) -> None:
    setattr(strip, _strip_property("left_handle", "frame_final_start"), round(frame))


def set_right_handle(strip: Strip, frame: float) -> None:
    setattr(strip, _strip_property("right_handle", "frame_final_end"), round(frame))


def move_strip(strip: Strip, start_frame: float) -> None:
    setattr(strip, start_property(), start_frame)


def sequencer_scenes() -> list[bpy.types.Scene]:
    """From 5.0, the scenes that the workspaces' sequencers show."""
    return [scene for space in bpy.data.workspaces if (scene := getattr(space, _SEQUENCER_SCENE, None))]


def show_in_sequencer(scene: bpy.types.Scene) -> None:
    """From 5.0 the sequencer shows the workspace's own choice of scene, at first none."""
    if getattr(bpy.context.workspace, _SEQUENCER_SCENE, scene) is None:
        setattr(bpy.context.workspace, _SEQUENCER_SCENE, scene)


def animation_of(owner: bpy.types.ID) -> bpy.types.AnimData | None:
    data: bpy.types.AnimData | None = getattr(owner, "animation_data", None)
    return data


def ensure_animation(owner: bpy.types.ID) -> bpy.types.AnimData:
    return animation_of(owner) or owner.animation_data_create()


def slot_of(holder: Holder) -> Slot:
    return holder.action_slot if HAS_SLOTS else None


def assign_action(holder: Holder, action: bpy.types.Action | None, slot: Slot) -> None:
    if holder.action != action:
        holder.action = action
    if HAS_SLOTS and action and holder.action_slot != slot:
        holder.action_slot = slot


def new_slot(action: bpy.types.Action, owner: bpy.types.ID) -> Slot:
    return action.slots.new(owner.id_type, owner.name) if HAS_SLOTS else None


def fcurves_in(action: bpy.types.Action, slot: Slot) -> FCurves:
    """The collection of curves that can be added to, made as needed."""
    return _channelbag(action, slot).fcurves


def new_fcurve(
    action: bpy.types.Action, slot: Slot, path: str, index: int, *, group: str
) -> bpy.types.FCurve:
    bag = _channelbag(action, slot)
    curve: bpy.types.FCurve = bag.fcurves.new(path, index=index)
    if group:
        curve.group = bag.groups.get(group) or bag.groups.new(group)
    return curve


def _channelbag(action: bpy.types.Action, slot: Slot) -> Channelbag:
    """Before slots, the Action itself holds the curves and their groups."""
    if not HAS_SLOTS:
        return action
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    assert isinstance(strip, bpy.types.ActionKeyframeStrip)
    return strip.channelbag(slot, ensure=True)


def _channelbags(action: bpy.types.Action, slot: Slot) -> list[Channelbag]:
    if not HAS_SLOTS:
        return [action]
    strips = [cast(bpy.types.ActionKeyframeStrip, strip) for layer in action.layers for strip in layer.strips]
    return [
        bag for strip in strips for bag in strip.channelbags if not slot or bag.slot_handle == slot.handle
    ]


def read_fcurves(action: bpy.types.Action, slot: Slot = None) -> list[bpy.types.FCurve]:
    """Those of one slot, or with none of the whole action. Nothing is made."""
    return [curve for bag in _channelbags(action, slot) for curve in bag.fcurves]


def held_collections(holder: Holder | None) -> list[FCurves]:
    """The collections of the curves that a holder plays, in which one can be found without a walk."""
    if not holder or not holder.action or (HAS_SLOTS and not holder.action_slot):
        return []
    return [bag.fcurves for bag in _channelbags(holder.action, slot_of(holder))]


def held_fcurves(holder: Holder | None) -> list[bpy.types.FCurve]:
    return [curve for curves in held_collections(holder) for curve in curves]


def playing_fcurves(owner: bpy.types.ID) -> list[bpy.types.FCurve]:
    return held_fcurves(animation_of(owner))


def fcurves_of(owner: bpy.types.ID) -> FCurves:
    """The collection of the curves of the owner's active action, made as needed."""
    data = ensure_animation(owner)
    action = data.action or bpy.data.actions.new(owner.name)
    assign_action(data, action, slot_of(data) or new_slot(action, owner))
    return fcurves_in(action, slot_of(data))


def is_selected(pose_bone: bpy.types.PoseBone) -> bool:
    return bool(pose_bone.select if hasattr(pose_bone, "select") else pose_bone.bone.select)


def select_bone(pose_bone: bpy.types.PoseBone, is_on: bool) -> None:
    setattr(pose_bone if hasattr(pose_bone, "select") else pose_bone.bone, "select", is_on)  # noqa: B010


def with_nodes(material_or_world: bpy.types.Material | bpy.types.World) -> bpy.types.NodeTree:
    if material_or_world.node_tree is None:
        material_or_world.use_nodes = True
    assert material_or_world.node_tree
    return material_or_world.node_tree


def set_output(scene: bpy.types.Scene, file_format: Literal["FFMPEG", "PNG"]) -> None:
    settings = scene.render.image_settings
    if hasattr(settings, "media_type"):
        settings.media_type = "VIDEO" if file_format == "FFMPEG" else "IMAGE"
    settings.file_format = file_format


def _forget_types() -> None:
    """typing's overloads and caches hold our functions, and so `bpy`, which then reports leaks as it goes."""
    typing.clear_overloads()
    for clear in getattr(typing, "_cleanups", ()):
        clear()


if not bpy.app.binary_path:
    atexit.register(_forget_types)
