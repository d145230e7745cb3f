"""Readies the open file for an export: which objects go, and the pose in which they rest."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ...motion import keyframes
from .. import compat
from ..keys import fcurves, stack
from ..keys.controls import Control
from ..rig.parts import FaceParts, armature_of, keys_of, rest_box
from .followers import leaders_of
from .visibility import SOLID, curves_of

Object = bpy.types.Object
LARGEST_PART = 1.5  # of a head: anything larger around it is the set
_CARRYING = ("CHILD_OF", "ARMATURE", "COPY_TRANSFORMS", "COPY_LOCATION")
_BONE_TRANSFORMS = (".location", ".rotation_quaternion", ".rotation_euler", ".rotation_axis_angle", ".scale")


def enter(scene: bpy.types.Scene) -> None:
    """Blender's exporters work on the window's scene, and in Object Mode."""
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    if bpy.context.window and bpy.context.window.scene != scene:
        bpy.context.window.scene = scene
    for owner in _animated():
        compat.ensure_animation(owner).use_tweak_mode = False


def members_of(scene: bpy.types.Scene, parts: FaceParts, posed: Sequence[bpy.types.ID]) -> list[Object]:
    """A character, with the meshes that have no shape keys: hair, eyes and clothes.

    posed: whatever speech may key, and so may show although it is hidden now.
    """
    core = dict.fromkeys((parts.anchor, *parts.meshes))
    holder = parts.anchor.parent
    # An empty that holds a head and its loose parts holds one character, unless it has another face.
    is_held = bool(holder and holder.type == "EMPTY" and not parts.armature)
    if holder and is_held:
        is_held = all(obj in core for obj in holder.children_recursive if keys_of(obj) or obj.pose)
    roots = {*core, *([holder] if is_held else [])}
    shown = _rendered(scene) | {obj for obj in posed if isinstance(obj, Object)}
    if not parts.armature and parts.anchor.type == "MESH":
        roots.update(obj for obj in shown if _is_loose_part(obj, parts.anchor))
    others = [
        obj
        for obj in scene.objects
        if obj.type in (*SOLID, "EMPTY", "ARMATURE")
        and (obj in shown or obj.type == "ARMATURE")
        and any(
            each in roots or (parts.armature and armature_of(each) == parts.armature)
            for each in _carriers_of(obj)
        )
    ]
    visible = [obj for obj in core if obj in shown or obj.type == "ARMATURE"]
    faces = visible if any(map(keys_of, visible)) else core  # a spare head that is hidden stays behind
    return without_widgets(list(dict.fromkeys((*faces, *others))))


def everything(scene: bpy.types.Scene) -> list[Object]:
    """All that a render of it may show, with its armatures, cameras and lights."""
    shown, kinds = _rendered(scene), (*SOLID, "EMPTY", "CAMERA", "LIGHT")
    solid = [obj for obj in scene.objects if obj in shown and obj.type in kinds]
    armatures = (
        armature for obj in solid if (armature := armature_of(obj)) and scene in armature.users_scene
    )
    return without_widgets(list(dict.fromkeys((*solid, *armatures))))


@contextmanager
def as_roots(is_wanted: Callable[[Object], bool]) -> Iterator[None]:
    """Inside this, those selected objects stand where they stood, but an exporter sees no parent."""
    parents = {obj: obj.parent for obj in bpy.context.selected_objects if obj.parent and is_wanted(obj)}
    for obj, parent in parents.items():
        stand_in = bpy.data.objects.new("Stand-in", None)
        stand_in.matrix_basis = parent.matrix_world
        obj.users_collection[0].objects.link(stand_in)
        _reparent(obj, stand_in)
    yield
    for obj, parent in parents.items():
        _reparent(obj, parent)


def _reparent(obj: Object, parent: Object) -> None:
    inverse, obj.parent = obj.matrix_parent_inverse.copy(), parent
    obj.matrix_parent_inverse = inverse


def select(scene: bpy.types.Scene, objects: Sequence[Object]) -> None:
    """Wherever they were hidden, as Blender neither evaluates nor exports what it does not show."""
    home = bpy.data.collections.new("Export")
    scene.collection.children.link(home)
    for obj in objects:
        home.objects.link(obj)
        obj.hide_viewport = obj.hide_select = False
        for curve in curves_of(obj, "hide_viewport"):
            curve.mute = True
    layer = bpy.context.view_layer
    assert layer
    layer.update()
    chosen = set(objects)
    for obj in filter(None, layer.objects):
        if obj in chosen:
            obj.hide_set(False)
        obj.select_set(obj in chosen)


def bring_to_rest(scene: bpy.types.Scene) -> None:
    """Take all keys off. Drivers stay, and so does whatever was posed or set without a key.

    Keyed bones go to their rest position, and sliders that change go to their default. Objects stay put.
    """
    for owner in _animated():
        data = compat.ensure_animation(owner)
        for player in stack.players(owner):
            for curve in compat.held_fcurves(player.holder):
                control = Control(owner, *fcurves.address_of(curve))
                if control.exists() and not curve.mute and _is_reset(control, curve):
                    control.set(control.default())
        data.action = None
        data.action_blend_type, data.action_influence, data.action_extrapolation = "REPLACE", 1, "HOLD"
        for track in list(data.nla_tracks):
            data.nla_tracks.remove(track)
    for armature in bpy.data.armatures:
        armature.pose_position = "POSE"


def reveal(objects: Sequence[Object]) -> None:
    """Show a character that is hidden as a whole, as one is that enters later in its shot."""
    faces = list(filter(keys_of, objects)) or [obj for obj in objects if obj.type in SOLID]
    if all(obj.hide_render for obj in faces):
        for obj in objects:
            obj.hide_render = False


def lighten(scene: bpy.types.Scene) -> None:
    """Leave only what moves bones, objects and sliders, so that a frame takes no time to evaluate."""
    scene.sequence_editor_clear()
    constraints = [
        constraint
        for obj in bpy.data.objects
        for holder in (obj, *(obj.pose.bones if obj.pose else ()))
        for constraint in holder.constraints
    ]
    followed = [getattr(constraint, "target", None) for constraint in constraints]
    followed += [obj.parent for obj in bpy.data.objects if obj.parent_type.startswith("VERTEX")]
    if any(obj and obj.type == "MESH" for obj in followed) or scene.rigidbody_world:
        return
    for obj in scene.objects:
        if isinstance(obj.data, bpy.types.Mesh):
            obj.data.clear_geometry()  # the sliders of its shape keys stay, with their drivers
            for modifier in obj.modifiers:
                modifier.show_viewport = False


def failed_drivers(objects: Sequence[Object]) -> list[str]:
    """Warnings about the drivers that need a script which has not been run."""
    owners = (owner for obj in objects for owner in (obj, keys_of(obj)) if owner)
    return [
        f"A driver of '{stack.title(owner)}' cannot be evaluated, so {curve.data_path} stays still. "
        "Correct it, or use an expression that needs no script."
        for owner in owners
        if (data := compat.animation_of(owner))
        for curve in [c for c in data.drivers if c.driver and not c.driver.is_valid and not c.mute][:1]
    ]


def _carriers_of(obj: Object) -> list[Object]:
    """Itself, and all that it hangs from by parenting, a constraint or a modifier."""
    found = [obj]
    for each in found:
        carriers = [each.parent, *leaders_of(each)]
        for constraint in (c for c in each.constraints if c.type in _CARRYING and c.enabled and c.influence):
            holders: Any = getattr(constraint, "targets", [constraint])
            # Another character that is constrained to this one is no part of it.
            carriers += [holder.target for holder in holders if not each.pose]
        found += [carrier for carrier in dict.fromkeys(carriers) if carrier and carrier not in found]
    return found


def _is_loose_part(obj: Object, head: Object) -> bool:
    """Eyes or hair that stand in a head, with no parent, keys or armature to say whose they are."""
    if obj.type != "MESH" or obj.parent or keys_of(obj) or armature_of(obj):
        return False
    to_head = np.array(head.matrix_world.inverted_safe() @ obj.matrix_world)
    corners, (low, high) = rest_box(obj) @ to_head[:3, :3].T + to_head[:3, 3], rest_box(head)
    is_small = np.linalg.norm(corners[1] - corners[0]) < LARGEST_PART * np.linalg.norm(high - low)
    return bool(is_small and (low <= corners.mean(axis=0)).all() and (corners.mean(axis=0) <= high).all())


def _is_reset(control: Control, curve: bpy.types.FCurve) -> bool:
    if control.path.startswith("pose.bones") and control.path.endswith(_BONE_TRANSFORMS):
        return not control.path.endswith("angle") or control.index == 0
    if control.path.startswith("key_blocks") or control.path.endswith('"]'):
        values = fcurves.read(curve, keyframes.POINTS[:1])["co"][:, 1]
        return bool(curve.modifiers or (len(values) and np.ptp(values)))
    return False


def _animated() -> Iterator[bpy.types.ID]:
    data = bpy.data
    trees = (material.node_tree for material in data.materials if material.node_tree)
    kinds = data.objects, data.shape_keys, data.armatures, data.meshes, data.curves, data.lattices
    for owners in (*kinds, data.scenes, data.materials, data.node_groups, trees):
        yield from filter(compat.animation_of, owners)


def _rendered(scene: bpy.types.Scene) -> set[Object]:
    """At any time."""

    def within(layer: bpy.types.LayerCollection) -> Iterator[Object]:
        if not layer.exclude and not layer.collection.hide_render:
            yield from layer.collection.objects
            for child in layer.children:
                yield from within(child)

    layer = bpy.context.view_layer or scene.view_layers[0]
    found = within(layer.layer_collection)
    return {obj for obj in found if not obj.hide_render or curves_of(obj)}


def without_widgets(objects: list[Object]) -> list[Object]:
    widgets = {bone.custom_shape for obj in objects if obj.pose for bone in obj.pose.bones}
    return [obj for obj in objects if obj not in widgets]
