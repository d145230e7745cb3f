"""Where the animator has put an object or a bone on each frame, without our keys or playing their scene.

Parents and keys are followed, and so are the Armature constraint by which a rig switches parents and an
object's Child Of, Copy Location or Copy Transforms. One that others carry is played in a scratch scene.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ...motion import keyframes
from ...motion.samples import Floats
from ...stamps import stamp
from .. import compat
from ..keys import evaluation, fcurves, stack
from ..keys.controls import Control
from ..keys.ledger import Layer
from .bones import pose_bones, rotation_property

Posed = bpy.types.Object | bpy.types.PoseBone
_FOLLOWED = ("CHILD_OF", "COPY_LOCATION", "COPY_TRANSFORMS")
_CARRYING = (*_FOLLOWED, "ARMATURE", "FOLLOW_PATH")
_USUAL = {
    "influence": 1,
    "head_tail": 0,
    "use_offset": False,
    "mix_mode": "REPLACE",
    **dict.fromkeys(("owner_space", "target_space"), "WORLD"),
    **{f"use_{part}{axis}": True for part in ("", "location_", "rotation_", "scale_") for axis in "xyz"},
    **{f"invert_{axis}": False for axis in "xyz"},
}


class Placement:
    def __init__(
        self, obj: bpy.types.Object, bone: str = "", trail: tuple[bpy.types.Object, ...] = ()
    ) -> None:
        """trail: the objects whose constraints led here, in case they form a loop."""
        self.obj, self._trail = obj, trail
        self.posed: Posed = obj.pose.bones[bone] if bone and obj.pose else obj

    def matrices(self, frames: Floats) -> Floats:
        """(frames, 4, 4), or one if it stands still: to the world, from the object's space at rest."""
        result: Floats = self.under(frames)
        if isinstance(self.posed, bpy.types.PoseBone):
            rest = np.array(self.posed.bone.matrix_local)
            return np.asarray(result @ rest @ self._basis(frames) @ np.linalg.inv(rest))
        if self._carriers is None:
            return _played(self.obj, frames) if len(frames) > 1 else np.array([self.obj.matrix_world])
        result = result @ self._basis(frames)
        for constraint, carrier in self._carriers:
            held = carrier.matrices(frames)
            if isinstance(carrier.posed, bpy.types.PoseBone):
                held = held @ np.array(carrier.posed.bone.matrix_local)
            if constraint.type == "CHILD_OF":
                held = held @ np.array(constraint.inverse_matrix) @ result
            result = np.where(np.arange(4) == 3, held, result) if constraint.type == "COPY_LOCATION" else held
        return result

    def under(self, frames: Floats) -> Floats:
        """The same for the space in which its own transform is set."""
        if not self._parent:
            return np.eye(4)[None]
        result: Floats = self._parent.matrices(frames)
        if isinstance(self.posed, bpy.types.PoseBone):
            return result
        if isinstance(bone := self._parent.posed, bpy.types.PoseBone):
            result = result @ np.array(bone.bone.matrix_local @ Matrix.Translation((0, bone.bone.length, 0)))
        return np.asarray(result @ np.array(self.obj.matrix_parent_inverse))

    @cached_property
    def stamp(self) -> str:
        carriers = self._steering() if self._carriers is None else (c.stamp for _, c in self._carriers)
        return stamp(self._parent and self._parent.stamp, self._stamp_of(self._controls), *carriers)

    def _steering(self) -> Iterator[object]:
        """Its constraints' keys and targets, and a path's shape and keys."""
        curves = [c for c in compat.playing_fcurves(self.obj) if c.data_path.startswith("constraints")]
        targets = (getattr(each, "target", None) for each in self.obj.constraints)
        for target in (target for target in targets if target and target not in self._trail):
            yield Placement(target, "", (*self._trail, self.obj)).stamp
            if isinstance(path := target.data, bpy.types.Curve):
                curves += compat.playing_fcurves(path)
                yield (
                    path.path_duration,
                    [p.co[:] for s in path.splines for p in (*s.bezier_points, *s.points)],
                )
        yield [fcurves.read(curve, keyframes.POINTS).tobytes().hex() for curve in curves]

    @property
    def rotation_stamp(self) -> str:
        return self._stamp_of([each for each in self._controls if "rotation" in each[0].path])

    def _stamp_of(self, controls: list[tuple[Control, list[evaluation.Source]]]) -> str:
        parts: list[object] = [self.posed.rotation_mode]
        for control, found in controls:
            curves = [curve for _, each in found for curve in each if curve]
            points = [fcurves.read(curve, keyframes.POINTS) for curve in curves]
            if any(np.ptp(keys["co"][:, 1]) for keys in points):
                parts += [keys.tobytes().hex() for keys in points]
                parts += [
                    (p.strip.frame_start, p.strip.frame_end) for p, _ in found if p.strip and not p.layer
                ]
            else:
                parts += (self._values(control, found, np.zeros(1)).round(4) + 0.0).ravel().tolist()
        return stamp(*parts)

    @property
    def is_turned(self) -> bool:
        """Whether the animator has keyed its rotation."""
        return any(
            not p.layer for control, found in self._controls if "rotation" in control.path for p, _ in found
        )

    @cached_property
    def _parent(self) -> "Placement | None":
        if isinstance(bone := self.posed, bpy.types.PoseBone):
            constraints: Any = bone.constraints
            targets = [t for c in constraints if c.type == "ARMATURE" and not c.mute for t in c.targets]
            switched = [t.subtarget for t in targets if t.weight > 0.5 and t.target == self.obj]
            below = {bone.name, *(child.name for child in bone.children_recursive)} if switched else set()
            carrier = next(
                (name for name in switched if name in pose_bones(self.obj) and name not in below), ""
            )
            return Placement(self.obj, carrier or (bone.parent.name if bone.parent else ""), self._trail)
        parent = self.obj.parent
        on_bone = (
            parent
            and parent.pose
            and self.obj.parent_type == "BONE"
            and self.obj.parent_bone in parent.pose.bones
        )
        return Placement(parent, self.obj.parent_bone if on_bone else "", self._trail) if parent else None

    @cached_property
    def _carriers(self) -> "list[tuple[Any, Placement]] | None":
        """The object's constraints that carry it, with their targets. None unless all can be followed."""
        own: Any = self.obj.constraints if self.posed == self.obj else ()
        carrying = [c for c in own if c.type in _CARRYING and not c.mute]
        if carrying and (self.obj in self._trail or not all(map(self._is_plain, carrying))):
            return None
        return [(c, Placement(c.target, c.subtarget, (*self._trail, self.obj))) for c in carrying]

    def _is_plain(self, constraint: Any) -> bool:
        target, path = getattr(constraint, "target", None), constraint.path_from_id("influence")
        return bool(
            constraint.type in _FOLLOWED
            and target
            and (not constraint.subtarget or (target.pose and constraint.subtarget in target.pose.bones))
            and all(getattr(constraint, name, usual) == usual for name, usual in _USUAL.items())
            and not any(player.find((path, 0)) for player in self._players)
        )

    @cached_property
    def _players(self) -> list[stack.Player]:
        return stack.players(self.obj)

    @cached_property
    def _controls(self) -> list[tuple[Control, list[evaluation.Source]]]:
        """Location, rotation and scale, each with the animator's curves for it."""
        theirs = [player for player in self._players if player.layer in (None, Layer.MASK, Layer.POSE)]
        return [(control, evaluation.sources(theirs, control)) for control in self._transform()]

    def _transform(self) -> Iterator[Control]:
        for name in ("location", rotation_property(self.posed), "scale"):
            count = 1 if name == "rotation_quaternion" else len(getattr(self.posed, name))
            yield from (Control(self.obj, self.posed.path_from_id(name), index) for index in range(count))

    def _values(self, control: Control, found: list[evaluation.Source], frames: Floats) -> Floats:
        is_ours = evaluation.sources([player for player in self._players if player.layer], control)
        if found or is_ours:
            return evaluation.evaluate(found, control, frames)
        return np.array([[part.read()] for part in control.parts()]).repeat(len(frames), axis=1)

    def _basis(self, frames: Floats) -> Floats:
        frames = frames if any(not p.layer for _, found in self._controls for p, _ in found) else frames[:1]
        rows = np.vstack([self._values(control, found, frames) for control, found in self._controls])
        mode = self.posed.rotation_mode

        def turn(values: list[float]) -> Euler | Quaternion:
            if mode == "AXIS_ANGLE":
                return Quaternion(values[1:], values[0])
            return Quaternion(values).normalized() if mode == "QUATERNION" else Euler(values, mode)

        return np.array([Matrix.LocRotScale(row[:3], turn(row[3:-3]), row[-3:]) for row in rows.T.tolist()])


def _played(obj: bpy.types.Object, frames: Floats) -> Floats:
    """Blender evaluates only what carries it, and moves nothing in the user's scene."""
    scene: Any = bpy.data.scenes.new("Mouthwright placement")
    rider: Any = bpy.data.objects.new(scene.name, None)
    try:
        rider.constraints.new("COPY_TRANSFORMS").target = obj
        scene.collection.objects.link(rider)
        layer, found = scene.view_layers[0], []
        for frame in frames.tolist():
            scene.frame_current, scene.frame_subframe = int(frame // 1), frame % 1
            layer.update()
            found.append(np.array(rider.evaluated_get(layer.depsgraph).matrix_world))
        return np.array(found)
    finally:
        bpy.data.batch_remove([rider, scene])
