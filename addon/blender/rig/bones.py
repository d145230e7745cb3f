"""Bones as controls: the jaw, and known face rigs.

A bone's control is named by its path, as in pose.bones["jaw"].location[2], and its weight is the
distance from its rest value.
"""

import math
import re
from collections.abc import Mapping, Sequence

import bpy
from mathutils import Matrix, Quaternion, Vector

from ...errors import TargetError
from ...motion.curves import Poses
from ...rigs.conventions import Convention, arkit_poses
from ...rigs.mapping import Jaw
from ...rigs.names import NameIndex, words_in
from ...rigs.rig import AUTO
from ..keys import stack

# The first two are on rigs whose shape keys leave the teeth to the bone.
JAWS_THAT_CARRY_TEETH = ("CC_Base_JawRoot", "lowerJaw")
JAWS_OF_KNOWN_RIGS = ("jaw_master", "c_jawbone.x")
_JAWS = (*JAWS_THAT_CARRY_TEETH, *JAWS_OF_KNOWN_RIGS, "jaw", "jawBone", "jawRoot", "mandible")
_BESIDE_JAW = {
    "ctrl",
    "ctl",
    "con",
    "control",
    "def",
    "jnt",
    "joint",
    "bone",
    "b",
    "bn",
    "c",
    "m",
    "fk",
    "main",
}
_JAWS_THAT_SLIDE = ("c_jawbone.x",)  # unless Auto-Rig Pro was told to make one that turns
_AIMS = ("DAMPED_TRACK", "TRACK_TO", "LOCKED_TRACK", "STRETCH_TO", "IK")
_PARALLEL, _AXIS_PLAY = 0.99, 0.15  # a cosine, and a change in a unit axis: both about 8 degrees
BONE_PREFIXES = ("ctrl", "ctl", "def", "jnt", "bone", "bip\\d*m?", "facialc", "mixamorig\\d*")
_NAME = re.compile(r'(pose\.bones\[".*"\]\.(location|scale|rotation_quaternion|rotation_euler))\[(\d)\]')


def pose_bones(armature: bpy.types.Object) -> "bpy.types.bpy_prop_collection[bpy.types.PoseBone]":
    assert armature.pose
    return armature.pose.bones


def rotation_property(posed: bpy.types.Object | bpy.types.PoseBone) -> str:
    names = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    return names.get(posed.rotation_mode, "rotation_euler")


def rest_of(name: str) -> float:
    return float(
        name.endswith(("rotation_quaternion[0]", "scale[0]", "scale[1]", "scale[2]"))
        and bool(_NAME.fullmatch(name))
    )


def find_jaw(armature: bpy.types.Object) -> str:
    names = pose_bones(armature).keys()
    index = NameIndex([names], BONE_PREFIXES)
    known = (found[0] for spelling in _JAWS if (found := index.find(spelling)))
    others = (n for n in names if "jaw" in n.lower() and set(words_in(n)) - _BESIDE_JAW == {"jaw"})
    return next(known, "") or min(others, key=len, default="")


def facing(armature: bpy.types.Object, of_face: bpy.types.PoseBone) -> Matrix:
    """The turn from a character that stands along Z and faces -Y to this one, of which a bone is given.

    Rigs that come through FBX or glTF stand along Y. Another bearing needs its sides and its jaw to agree.
    """
    own = pose_bones(armature)
    spine = of_face.bone.head_local - (of_face, *of_face.parent_recursive)[-1].bone.head_local
    if spine.normalized().y > 0.8 and armature.matrix_world.col[1].xyz.normalized().z > 0.7:
        return Matrix.Rotation(-math.pi / 2, 3, "X")
    jaw = own.get(find_jaw(armature))
    ahead = (jaw.bone.tail_local - jaw.bone.head_local).normalized() if jaw else Vector()
    for quarters in (1, 2, 3):
        turn = Matrix.Rotation(quarters * math.pi / 2, 3, "Z")
        if ahead.dot(turn @ Vector((0, -1, 0))) > 0.6:
            heads = {bone.name: bone.bone.head_local for bone in own}
            pairs = ((name, bpy.utils.flip_name(name)) for name in heads if side_of(name) == "l")
            across = sum((heads[left] - heads[right] for left, right in pairs if right in heads), Vector())
            if across.normalized().dot(turn @ Vector((1, 0, 0))) > 0.9:
                return turn
    return Matrix.Identity(3)


def side_of(name: str) -> str:
    """l, r, or nothing."""
    return next((word[0] for word in words_in(name) if word in ("l", "r", "left", "right")), "")


def is_driven(armature: bpy.types.Object, bone_name: str) -> bool:
    path = pose_bones(armature)[bone_name].path_from_id() + ".rotation"
    data = armature.animation_data
    return any(driver.data_path.startswith(path) for driver in (data.drivers if data else ()))


def jaw_bone(armature: bpy.types.Object, name: str) -> bpy.types.PoseBone:
    bone = pose_bones(armature).get(name)
    if bone is None:
        raise TargetError(f"'{armature.name}' has no bone '{name}'. Pick the jaw bone again.")
    return bone


def jaw_axis(armature: bpy.types.Object, bone: bpy.types.PoseBone, jaw: Jaw) -> Vector:
    """In the bone's own space. The chin drops as the jaw turns about the character's left."""
    if jaw.axis == AUTO:
        axis: Vector = bone.bone.matrix_local.to_3x3().transposed() @ facing(armature, bone).col[0]
        return axis.normalized()
    return Vector([float(jaw.axis[-1] == letter) for letter in "xyz"]) * (-1 if "-" in jaw.axis else 1)


def held_axis(armature: bpy.types.Object, bone: bpy.types.PoseBone, jaw: Jaw) -> Vector:
    """For a jaw in Axis Angle. Layers add its angles, which is right only while all share one axis."""
    hinge, (angle, *own) = jaw_axis(armature, bone, jaw), bone.rotation_axis_angle
    along = Vector(own).normalized().dot(hinge)
    path, theirs = bone.path_from_id("rotation_axis_angle"), stack.theirs(armature)
    angles, *axes = (
        [
            key.co.y
            for player in theirs
            if (curve := player.find((path, index)))
            for key in curve.keyframe_points
        ]
        for index in range(4)
    )
    is_turned = max(map(abs, (angle, *angles))) > 1e-4
    if (is_turned and abs(along) < _PARALLEL) or any(max(a) - min(a) > _AXIS_PLAY for a in axes if a):
        raise TargetError(
            f"The bone '{bone.name}' is posed or keyed in Axis Angle about another axis than its hinge, so "
            "speech cannot add to that. Set it to Quaternion or Euler, or clear its rotation."
        )
    return -hinge if along < -_PARALLEL else hinge


def turning_channels(armature: bpy.types.Object, bone_name: str, jaw: Jaw) -> Poses:
    bone = jaw_bone(armature, bone_name)
    turn = Quaternion(jaw_axis(armature, bone, jaw), math.radians(jaw.degrees))
    if bone_name in _JAWS_THAT_SLIDE and (arm := _sliding_arm(armature, bone)):
        local = bone.bone.matrix_local.to_3x3().inverted() @ arm
        part, parts = "location", dict(enumerate((turn @ local - local)[:]))
    elif bone.rotation_mode == "QUATERNION":  # Blender normalises it, so W needs no keys
        part, parts = "rotation_quaternion", {index: turn[index] / turn.w for index in (1, 2, 3)}
    elif bone.rotation_mode == "AXIS_ANGLE":
        way = held_axis(armature, bone, jaw).dot(jaw_axis(armature, bone, jaw))
        part, parts = "rotation_axis_angle", {0: round(way) * math.radians(jaw.degrees)}
    else:
        part, parts = "rotation_euler", dict(enumerate(turn.to_euler(bone.rotation_mode)[:]))
    widest = arkit_poses()["aa"]["jawOpen"]
    gains = {
        f"{bone.path_from_id(part)}[{i}]": size / widest for i, size in parts.items() if abs(size) > 1e-4
    }
    return {"jawOpen": gains, "mouthClose": {name: -gain for name, gain in gains.items()}}


def lip_channels(armature: bpy.types.Object, convention: Convention) -> Poses:
    """A known face rig's lip controls, moved in step with the width of this mouth."""

    def find(name: str) -> bpy.types.PoseBone | None:
        return pose_bones(armature).get(name) or pose_bones(armature).get(
            convention.bone_aliases.get(name, "")
        )

    if convention.are_sliders:
        return _slider_channels(armature, convention)
    corners = [bone for bone in map(find, convention.width_between) if bone]
    if not convention.bones or len(corners) < 2:
        return {}
    left, right = corners
    found = {name: bone for moves in convention.bones.values() for name in moves if (bone := find(name))}
    space = facing(armature, left) * (left.bone.head_local - right.bone.head_local).length
    return moving_channels(convention.bones, found, space)


def moving_channels(
    table: Mapping[str, Mapping[str, Sequence[float]]], found: Mapping[str, bpy.types.PoseBone], space: Matrix
) -> Poses:
    """table: each channel's moves, by the names under which bones were found. space: to the armature's."""
    channels: Poses = {}
    for channel, moves in table.items():
        for name in (name for name in moves if name in found):
            bone = found[name]
            local = bone.bone.matrix_local.to_3x3().inverted() @ space @ Vector(moves[name])
            path = bone.path_from_id("location")
            gains = {f"{path}[{i}]": local[i] for i in range(3) if abs(local[i]) > 1e-7}
            channels.setdefault(channel, {}).update(gains)
    return channels


def _slider_channels(armature: bpy.types.Object, convention: Convention) -> Poses:
    channels: Poses = {}
    for channel, moves in convention.bones.items():
        for name, move in moves.items():
            bone, index = pose_bones(armature).get(name), next(i for i in range(3) if move[i])
            limits = [c for c in bone.constraints if c.type == "LIMIT_LOCATION"] if bone else []
            end = f"{'max' if move[index] > 0 else 'min'}_{'xyz'[index]}"
            if bone and limits and (reach := getattr(limits[0], end)):
                channels.setdefault(channel, {})[f"{bone.path_from_id('location')}[{index}]"] = reach
    return channels if "jawOpen" in channels else {}


def _sliding_arm(armature: bpy.types.Object, bone: bpy.types.PoseBone) -> Vector | None:
    """From the hinge to the point that is moved, for a jaw control that is moved and not turned."""
    if all(bone.lock_location) or bone.bone.use_connect:
        return None
    own = {each.name: each.bone for each in (bone, *bone.children)}
    for other in pose_bones(armature):
        for aim in (c for c in other.constraints if c.type in _AIMS and not c.mute and c.influence):
            target = own.get(getattr(aim, "subtarget", ""))
            if target and "jaw" in other.name.lower() and other.name not in own:
                point = target.head_local.lerp(target.tail_local, getattr(aim, "head_tail", 0))
                return point - other.bone.head_local
    return bone.bone.tail_local - bone.bone.head_local if all(bone.lock_rotation) else None


def current_pose(armature: bpy.types.Object, bone_names: set[str]) -> dict[str, float]:
    values: dict[str, float] = {}
    for bone in (pose_bones(armature)[name] for name in sorted(bone_names)):
        for part in ("location", rotation_property(bone), "scale"):
            own = getattr(bone, part)[: 1 if part == "rotation_axis_angle" else None]  # its axis stays
            values |= {f"{bone.path_from_id(part)}[{i}]": value for i, value in enumerate(own)}
    moved = {name: value - rest_of(name) for name, value in shortest_turns(values).items()}
    return {name: weight for name, weight in moved.items() if abs(weight) > 1e-6}


def shortest_turns(values: dict[str, float]) -> dict[str, float]:
    """The same turn, written the long way round, would blend through nonsense."""
    flipped = {name[:-2] for name, value in values.items() if name.endswith("quaternion[0]") and value < 0}
    return {name: -value if name[:-2] in flipped else value for name, value in values.items()}
