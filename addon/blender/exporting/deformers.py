"""What hooks, posed lattices and the like do to a mesh over time, as a few more shape keys.

Each frame's deformation is taken back through the skin. What the mesh's own keys leave of it is mixed from
the directions found so far, or else adds one.
"""

from collections.abc import Collection
from typing import Any

import bpy
import numpy as np

from ...errors import TargetError
from ...motion.samples import Floats
from .. import compat
from ..rig.parts import keys_of, lineage_of
from . import followers

Object = bpy.types.Object
TOLERANCE = 2e-4  # of the mesh's size
MOST_DIRECTIONS = 100
_STEP = 0.01  # of that size, over which the skin is measured
_RESTLESS = ("HOOK", "WARP", "WAVE", "MESH_CACHE", "MESH_SEQUENCE_CACHE")
_STEERED = ("LATTICE", "CURVE", "CAST", "SIMPLE_DEFORM", "DISPLACE")
_HANDLES = ("object", "origin", "texture_coords_object")


def moving(obj: Object) -> list[str]:
    """The names of the modifiers whose motion may be neither a shape key's nor a skin's."""
    own = [each for each in obj.modifiers if each.show_render]
    is_led = any(_moves(leader, m) for leader in followers.leaders_of(obj) for m in leader.modifiers)
    return [each.name for each in own if _moves(obj, each) or (is_led and each.type in followers.LEADERS)]


def _moves(obj: Object, modifier: bpy.types.Modifier) -> bool:
    if modifier.show_render and isinstance(modifier, bpy.types.ShrinkwrapModifier) and modifier.target:
        # What the target's shape keys and skin do to it, it has as a follower.
        apart = set(lineage_of(modifier.target)) ^ set(lineage_of(obj))
        return any(compat.animation_of(each) and not each.pose for each in apart)
    if not modifier.show_render or modifier.type not in _STEERED:
        return modifier.show_render and modifier.type in _RESTLESS
    for handle in filter(None, (getattr(modifier, name, None) for name in _HANDLES)):
        apart = set(lineage_of(handle)) ^ set(lineage_of(obj))
        if handle.modifiers or any(each.constraints or each.parent_type == "BONE" for each in apart):
            return True
        if any(compat.animation_of(owner) for owner in (*apart, handle.data) if owner):
            return True
    data, path = compat.animation_of(obj), modifier.path_from_id()
    curves = [*data.drivers, *compat.playing_fcurves(obj)] if data else []
    return any(curve.data_path.startswith(path) for curve in curves)


class Deformation:
    """Of one object. Making one brings the mesh and the shapes to where the deformers hold them now."""

    def __init__(
        self, obj: Object, modifiers: Collection[str], mesh: bpy.types.Mesh, shapes: dict[str, Floats]
    ) -> None:
        """modifiers: all that the object shows. mesh and shapes: what is exported for it."""
        self._obj, self._basis = obj, points_of(mesh)
        self._size = float(np.linalg.norm(np.ptp(self._basis.reshape(-1, 3), axis=0))) or 1.0
        self._names = list(shapes)
        self._offsets = np.array([shape - self._basis for shape in shapes.values()], np.float32)
        self._directions = np.zeros((0, len(self._basis)), np.float32)
        self._amounts: dict[str, list[Floats]] = {}
        self._shown = _twin(obj, obj.data, modifiers)
        self._probes = []
        skins = [each.name for each in obj.modifiers if each.type == "ARMATURE" and each.show_render]
        for shift in _STEP * self._size * np.eye(4, 3, -1) if skins else ():
            self._probes.append(probe := _twin(obj, mesh.copy(), skins))
            probe.shape_key_clear()
            probe.data.vertices.foreach_set("co", (self._basis.reshape(-1, 3) + shift).ravel())
        self._rest = self._left_over()
        mesh.vertices.foreach_set("co", self._basis + self._rest)
        shapes |= {name: shape + self._rest for name, shape in shapes.items()}

    def observe(self, animation: str) -> None:
        """The scene as it stands, as the next frame of that animation."""
        left = self._left_over() - self._rest
        amounts = self._directions @ left
        left -= amounts @ self._directions
        if np.abs(left).max() > TOLERANCE * self._size:
            if len(self._directions) == MOST_DIRECTIONS:
                raise self._refusal(f"in more ways than {MOST_DIRECTIONS} shape keys can hold")
            left -= (self._directions @ left) @ self._directions  # what single precision left of them
            length = np.linalg.norm(left)
            self._directions, amounts = (
                np.vstack([self._directions, left / length]),
                np.append(amounts, length),
            )
        self._amounts.setdefault(animation, []).append(amounts)

    def finish(self) -> tuple[dict[str, Floats], dict[str, dict[str, Floats]]]:
        """The new shapes, and their weights in each animation. Those lie in 0 to 1: engines may clamp."""
        bpy.data.batch_remove([self._shown, *self._probes])
        count = len(self._directions)
        tables = {
            animation: np.array([np.pad(row, (0, count - len(row))) for row in rows])
            for animation, rows in self._amounts.items()
        }
        shapes: dict[str, Floats] = {}
        weights: dict[str, dict[str, Floats]] = {animation: {} for animation in tables}
        for index, direction in enumerate(self._directions):
            for sign in (1, -1):
                reach = max(float((sign * table[:, index]).max()) for table in tables.values())
                if reach * np.abs(direction).max() > TOLERANCE * self._size / 10:
                    name = f"_deform_{len(shapes) + 1}"
                    shapes[name] = self._basis + self._rest + sign * reach * direction
                    for animation, table in tables.items():
                        weights[animation][name] = np.maximum(sign * table[:, index] / reach, 0)
        return shapes, weights

    def _left_over(self) -> Floats:
        depsgraph = bpy.context.evaluated_depsgraph_get()
        shown, *probed = (points_of(o.evaluated_get(depsgraph).data) for o in (self._shown, *self._probes))
        if len(shown) != len(self._basis):
            raise self._refusal("while its number of vertices changes, which shape keys cannot hold")
        moved = shown - (probed[0] if probed else self._basis)
        if probed:
            skin = np.stack([(each - probed[0]).reshape(-1, 3) for each in probed[1:]], axis=2)
            skin /= _STEP * self._size
            skin[np.abs(np.linalg.det(skin)) < 1e-6] = np.eye(3)
            moved = np.linalg.solve(skin, moved.reshape(-1, 3, 1)).ravel()
        if self._names and (keys := keys_of(self._obj)):
            blocks = keys.evaluated_get(depsgraph).key_blocks
            moved -= np.array([blocks[name].value for name in self._names], np.float32) @ self._offsets
        return moved

    def _refusal(self, how: str) -> TargetError:
        return TargetError(
            f"The modifier '{moving(self._obj)[0]}' moves '{self._obj.name}' {how}. Switch it off for "
            "renders, or hide that object from them; a voice sphere needs Bake To: Shape Keys."
        )


def points_of(mesh: bpy.types.Mesh) -> Floats:
    points = np.empty(3 * len(mesh.vertices), np.float32)
    mesh.vertices.foreach_get("co", points)
    return points


def _twin(obj: Any, data: Any, modifiers: Collection[str]) -> Any:
    """It goes wherever the object does."""
    twin = obj.copy()
    twin.data, twin.show_only_shape_key = data, False
    twin.constraints.clear()
    twin.constraints.new("COPY_TRANSFORMS").target = obj
    for modifier in twin.modifiers:
        modifier.show_viewport = modifier.name in modifiers
    obj.users_scene[0].collection.objects.link(twin)
    return twin
