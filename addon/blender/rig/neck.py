"""How a character's head turns: on head and neck bones, or without a rig by its objects' delta transforms."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, Protocol

import bpy
import numpy as np
from mathutils import Quaternion

from ...errors import TargetError
from ...motion.samples import Floats
from ...rigs.names import NameIndex
from ..keys.controls import Control
from ..keys.evaluation import quaternion_product
from .bones import BONE_PREFIXES, facing, is_driven, pose_bones, rotation_property
from .parts import Census, FaceParts, lineage_of, rest_box
from .placement import Placement

Turned = dict[str, tuple[Floats, float]]

_HEADS = ("J_Bip_C_Head", "CC_Base_Head", "c_head.x", "head", "Head_M", "DEF-spine.006")
_NECKS = (
    "J_Bip_C_Neck",
    "CC_Base_NeckTwist01",
    "c_neck.x",
    "neck",
    "neck01",
    "neckLower",
    "Neck_M",
    "DEF-spine.004",
)
_NECK_SHARE = 0.35
_PIVOT = (0.0, -0.15, -0.25)  # from the middle of an unrigged head, in its width, depth and height
_BODY_HEIGHT = 3.0  # a mesh that is taller than this many depths is a whole body
_DEGREE = math.radians(1)


class Neck(Protocol):
    @property
    def controls(self) -> dict[str, Control]: ...

    @property
    def placement(self) -> Placement: ...

    @property
    def axes(self) -> Floats:
        """Rows: the character's left, forward and up, in the placement's space."""

    @property
    def eyes(self) -> Floats:
        """A point between the eyes, in that space."""

    @property
    def is_blocked(self) -> bool:
        """Whether the animator turns the head."""

    @property
    def stamp(self) -> str:
        """Of what its turns depend on, besides its controls."""

    def obstacle(self) -> str:
        """Why the head cannot turn; empty if it can."""

    def turned(self, frames: Floats, degrees: Floats) -> Turned:
        """degrees: (3, frames) of pitch, yaw and roll. Each control, with the change in it for a degree."""


def neck_of(census: Census, parts: FaceParts, head_bone: str = "", neck_bone: str = "") -> Neck:
    if parts.armature:
        return BoneNeck(parts.armature, head_bone, neck_bone)
    if picked := head_bone or neck_bone:
        raise TargetError(f"'{parts.anchor.name}' has no armature, so no bone '{picked}'. Clear that field.")
    return ObjectNeck(census, parts)


def find_bone(armature: bpy.types.Object, picked: str, spellings: Sequence[str], role: str) -> str:
    """The picked bone, or else the first of these that can be turned, or nothing."""
    if picked and picked not in pose_bones(armature):
        raise TargetError(f"'{armature.name}' has no bone '{picked}'. Pick the {role} bone again.")
    if picked and not _can_turn(armature, picked):
        raise TargetError(f"The bone '{picked}' is driven, or turns by Axis Angle. Pick another {role} bone.")
    found = [picked] if picked else _named(tuple(pose_bones(armature).keys()), tuple(spellings))
    return next((name for name in found if _can_turn(armature, name)), "")


def roots_of(parts: FaceParts) -> list[bpy.types.Object]:
    """The objects whose delta transforms turn an unrigged head."""
    own = [] if parts.armature else list(dict.fromkeys((parts.anchor, *parts.meshes)))
    return [obj for obj in own if not any(above in own for above in lineage_of(obj)[1:])]


class BoneNeck:
    stamp = ""

    def __init__(self, armature: bpy.types.Object, head_bone: str, neck_bone: str) -> None:
        self._armature = armature
        self._head = find_bone(armature, head_bone, _HEADS, "head")
        self._neck = find_bone(armature, neck_bone, _NECKS, "neck")
        turning = [pose_bones(armature)[name] for name in dict.fromkeys((self._head, self._neck)) if name]
        self._bones = turning if self._head else []
        self.controls = {
            name: control for bone in self._bones for name, control in turn_controls(bone).items()
        }
        self.placement = Placement(armature, self._head)

    @cached_property
    def axes(self) -> Floats:
        """Rigs that come through FBX or glTF stand along Y."""
        bone = pose_bones(self._armature).get(self._head)
        spine = (
            bone.bone.head_local - bone.parent_recursive[-1].bone.head_local if bone and bone.parent else None
        )
        if spine is None or spine.length < 1e-6:
            along_y = self._armature.matrix_world.col[1].xyz.normalized().z > 0.7
        else:
            along_y = spine.normalized().y > 0.8
        if along_y or not bone:
            return _axes(along_y)
        return np.asarray(_axes(False) @ np.array(facing(self._armature, bone)).round().T)

    @property
    def eyes(self) -> Floats:
        if not self._bones:
            return np.zeros(3)
        return np.array(self._bones[0].bone.head_local.lerp(self._bones[0].bone.tail_local, 0.4))

    @property
    def is_blocked(self) -> bool:
        return any(Placement(self._armature, bone.name).is_turned for bone in self._bones)

    def obstacle(self) -> str:
        if not self._head:
            return f"'{self._armature.name}' has no head bone that can be turned. Pick one under Acting."
        return "" if self._armature.is_editable else f"'{self._armature.name}' is linked. Override it."

    def turned(self, frames: Floats, degrees: Floats) -> Turned:
        head, *necks = self._bones
        shares = [1 - _NECK_SHARE * any(_follows(head, neck) for neck in necks), _NECK_SHARE]
        turned: Turned = {}
        for bone, share in zip(self._bones, shares, strict=False):
            to_bone = np.array(bone.bone.matrix_local.to_3x3().normalized()).T @ self.axes.T
            rows, size = turn_values(_quaternions(share * degrees, to_bone[None]), bone.rotation_mode)
            turned |= {name: (row, share * size) for name, row in zip(turn_controls(bone), rows, strict=True)}
        return turned


class ObjectNeck:
    def __init__(self, census: Census, parts: FaceParts) -> None:
        self._census, self._head, self._roots = census, parts.anchor, roots_of(parts)
        self.controls = {name: control for obj in self._roots for name, control in _deltas(obj).items()}
        self.placement = Placement(self._head)

    @cached_property
    def axes(self) -> Floats:
        return _axes(self.placement.matrices(np.zeros(1))[0, 2, :3].argmax() == 1)

    @property
    def eyes(self) -> Floats:
        return self._point((0.0, 0.3, 0.08))

    @property
    def is_blocked(self) -> bool:
        return self.placement.is_turned

    @property
    def stamp(self) -> str:
        placements = [self.placement, *(Placement(obj) for obj in self._roots if obj != self._head)]
        return "".join(each.stamp if len(placements) > 1 else each.rotation_stamp for each in placements)

    def obstacle(self) -> str:
        name, (_, depth, height) = self._head.name, np.abs(self.axes) @ np.ptp(self._box, axis=0)
        if not all(obj.is_editable and obj.rotation_mode != "AXIS_ANGLE" for obj in self._roots):
            return f"'{name}' is linked, or turns by Axis Angle. Override it, or set it to Euler."
        if 0.05 * height < depth < height / _BODY_HEIGHT:
            return f"'{name}' looks like a whole body. Give it an armature with a head bone."
        inside = self._head.matrix_world.inverted_safe()
        for obj in self._census.objects:
            if obj.type == "MESH" and not obj.hide_render and not set(self._roots) & set(lineage_of(obj)):
                placed = np.array(inside @ obj.matrix_world)
                box = rest_box(obj) @ placed[:3, :3].T + placed[:3, 3]
                if (self._box[0] <= box).all() and (box <= self._box[1]).all():
                    return f"'{obj.name}' would be left behind. Parent it to '{name}'."
        return ""

    def turned(self, frames: Floats, degrees: Floats) -> Turned:
        """About the head's origin, unless that lies away from it."""
        head, reach = self.placement.matrices(frames), 0.25 * np.ptp(self._box, axis=0)
        is_near = (self._box[0] - reach <= 0).all() and (self._box[1] + reach >= 0).all()
        pivot = np.append(np.zeros(3) if is_near else self._point(_PIVOT), 1)
        turned: Turned = {}
        for obj in self._roots:
            # A delta transform is applied in the space of the object's parent.
            placement = Placement(obj)
            to_parent = np.linalg.pinv(placement.under(frames))
            space = (to_parent @ head)[:, :3, :3]
            turns = _quaternions(degrees, space / np.linalg.norm(space, axis=1, keepdims=True) @ self.axes.T)
            arm = ((to_parent @ placement.matrices(frames))[:, :3, 3] - (to_parent @ head @ pivot)[:, :3]).T
            swing = 2 * np.cross(turns[1:], arm, axis=0)
            shift = turns[0] * swing + np.cross(turns[1:], swing, axis=0)
            rows, size = turn_values(turns, obj.rotation_mode)
            # On a long arm, a small error in the turn would shake the head.
            metres = float(np.linalg.norm(space[0] @ np.ptp(self._box, axis=0))) / 4
            size /= max(1.0, float(np.abs(arm).max()) / max(metres, 1e-9))
            values = [*((row, size) for row in rows), *((row, _DEGREE * metres) for row in shift)]
            turned |= dict(zip(_deltas(obj), values, strict=True))
        return turned

    @cached_property
    def _box(self) -> Floats:
        return rest_box(self._head) if self._head.type == "MESH" else np.zeros((2, 3))

    def _point(self, shares: tuple[float, float, float]) -> Floats:
        point: Floats = self._box.mean(axis=0) + (shares @ self.axes) * np.ptp(self._box, axis=0)
        return point


def turn_controls(bone: bpy.types.PoseBone) -> dict[str, Control]:
    """A quaternion's W needs no keys, as Blender normalises it."""
    assert bone.id_data
    path, first = bone.path_from_id(rotation_property(bone)), int(bone.rotation_mode == "QUATERNION")
    return {f"{path}[{index}]": Control(bone.id_data, path, index) for index in range(first, first + 3)}


def turn_values(quaternions: Floats, mode: Any) -> tuple[Floats, float]:
    """(3, frames) for the turn_controls of this rotation mode, and the change in one for a degree."""
    if mode == "QUATERNION":
        return quaternions[1:] / quaternions[0], _DEGREE / 2
    return np.array([Quaternion(row).to_euler(mode)[:] for row in quaternions.T.tolist()]).T, _DEGREE


def _deltas(obj: bpy.types.Object) -> dict[str, Control]:
    is_quaternion = obj.rotation_mode == "QUATERNION"
    turn = "delta_rotation_quaternion" if is_quaternion else "delta_rotation_euler"
    addresses = [*((turn, i + is_quaternion) for i in range(3)), *(("delta_location", i) for i in range(3))]
    return {f"{obj.name_full}.{path}[{index}]": Control(obj, path, index) for path, index in addresses}


def _axes(stands_along_y: bool) -> Floats:
    return np.array(
        [(1, 0, 0), (0, 0, 1), (0, 1, 0)] if stands_along_y else [(1, 0, 0), (0, -1, 0), (0, 0, 1)], float
    )


def _quaternions(degrees: Floats, spaces: Floats) -> Floats:
    """(4, frames). spaces: (frames or 1, 3, 3), whose columns are the character's left, forward and up."""
    left, forward, up = spaces.T
    pitch, yaw, roll = np.radians(degrees) / 2
    turn, nod, tilt = (
        np.vstack([np.cos(half), np.sin(half) * axis])
        for half, axis in ((yaw, up), (-pitch, left), (-roll, forward))
    )
    return quaternion_product(quaternion_product(turn, nod), tilt)


def _follows(head: bpy.types.PoseBone, neck: bpy.types.PoseBone) -> bool:
    """Rigify's head keeps its own bearing while the neck bends."""
    above = head.parent_recursive
    between = above[: above.index(neck)] if neck in above else None
    return (
        between is not None
        and head.bone.use_inherit_rotation
        and not any(bone.constraints for bone in between)
    )


def _can_turn(armature: bpy.types.Object, name: str) -> bool:
    return pose_bones(armature)[name].rotation_mode != "AXIS_ANGLE" and not is_driven(armature, name)


@lru_cache(maxsize=256)
def _named(names: tuple[str, ...], spellings: tuple[str, ...]) -> list[str]:
    index = _index(names)
    # The index reads spine.006 as a copy of spine.
    exact = [spelling for spelling in spellings if spelling[-1].isdigit() and "." in spelling]
    return [
        name
        for spelling in spellings
        for name in ([spelling] if spelling in exact else index.find(spelling))
        if name in names
    ]


@lru_cache(maxsize=32)
def _index(names: tuple[str, ...]) -> NameIndex:
    return NameIndex([names], BONE_PREFIXES)
