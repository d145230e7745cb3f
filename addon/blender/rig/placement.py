"""Where the animator has put an object or a bone on each frame, without our keys or playing the scene.

Parents and keys are followed, and so is the Armature constraint by which a rig switches parents.
An object that other constraints carry counts as standing where it is now.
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
from ..keys import evaluation, fcurves, stack
from ..keys.controls import Control
from ..keys.ledger import Layer
from .bones import pose_bones, rotation_property

Posed = bpy.types.Object | bpy.types.PoseBone
_CARRYING = ("ARMATURE", "CHILD_OF", "COPY_LOCATION", "COPY_TRANSFORMS", "FOLLOW_PATH")


class Placement:
    def __init__(self, obj: bpy.types.Object, bone: str = "") -> None:
        self.obj = obj
        self.posed: Posed = obj.pose.bones[bone] if bone and obj.pose else obj

    def matrices(self, frames: Floats) -> Floats:
        """(frames, 4, 4), or one if it stands still: to the world, from the object's space at rest."""
        result: Floats = self.under(frames)
        if isinstance(self.posed, bpy.types.PoseBone):
            rest = np.array(self.posed.bone.matrix_local)
            return np.asarray(result @ rest @ self._basis(frames) @ np.linalg.inv(rest))
        return np.array([self.obj.matrix_world]) if self._is_carried else result @ self._basis(frames)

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
        return stamp(self._parent and self._parent.stamp, self._stamp_of(self._controls))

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
            return Placement(self.obj, carrier or (bone.parent.name if bone.parent else ""))
        parent = self.obj.parent
        on_bone = (
            parent
            and parent.pose
            and self.obj.parent_type == "BONE"
            and self.obj.parent_bone in parent.pose.bones
        )
        return Placement(parent, self.obj.parent_bone if on_bone else "") if parent else None

    @property
    def _is_carried(self) -> bool:
        return any(c.type in _CARRYING and not c.mute for c in self.obj.constraints)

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
