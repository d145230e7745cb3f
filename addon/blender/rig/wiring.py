"""What each driven shape key depends on, read from variables and constraints but never from expressions."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy

from ...stamps import stamp
from ..keys.controls import Control
from .bones import rotation_property
from .placement import Posed

_STEPS = re.compile(r'(.*?)(?:\.?(\w+)|(\["(?:[^"\\]|\\.)*"\]))(?:\[(\d+)\])?')
_AXIS = re.compile(r"(location|scale|rotation_euler)\.([xyz])$")
_MATRIX = re.compile(r'(?:pose\.bones\["((?:[^"\\]|\\.)*)"\]\.)?matrix(_basis|_local|_world|_channel)?\b')
_MECHANISM = re.compile(r"(DEF|ORG|MCH)[-_.]", re.IGNORECASE)
_TRANSFORM_PARTS = {"LOC": "location", "ROT": "rotation", "SCALE": "scale"}
_PLAIN_TYPES = ("BOOLEAN", "INT", "FLOAT", "ENUM", "STRING")


@dataclass(frozen=True, slots=True)
class Transform:
    """An object or a bone, after its constraints."""

    obj: bpy.types.Object
    bone: str
    part: str = ""  # location, rotation or scale; or all
    is_local: bool = False

    @property
    def posed(self) -> Posed:
        return self.obj.pose.bones[self.bone] if self.bone and self.obj.pose else self.obj


Node = Control | Transform
Edge = tuple[Node, bool]
"""An input, and whether a control may be sought there. A slider's parents move it, but are no controls."""


class Wiring:
    """Do not keep one: it holds Blender's own data."""

    def __init__(self) -> None:
        self._drivers: dict[bpy.types.ID, dict[tuple[str, int], Any]] = {}
        self._edges: dict[Node, list[Edge]] = {}
        self._free_of_loops: set[Control] = set()

    def driver_of(self, node: Node) -> Any:
        if isinstance(node, Transform):
            return None
        return self.drivers_on(node.owner).get(node.address)

    def drivers_on(self, owner: bpy.types.ID) -> dict[tuple[str, int], Any]:
        if owner not in self._drivers:
            data: Any = getattr(owner, "animation_data", None)
            curves = data.drivers if data else ()
            self._drivers[owner] = {(c.data_path, c.array_index): c for c in curves if not c.mute}
        return self._drivers[owner]

    def upstream(self, *nodes: Node) -> dict[Node, None]:
        """All that may move any of them, and themselves."""
        return self._walk(nodes, only_controls=False)

    def candidates(self, node: Node) -> list[Control]:
        """The undriven numbers that an animator might move it by, the nearest first."""
        found = self._walk([node], only_controls=True)
        return [each for each in found if isinstance(each, Control) and not self.driver_of(each)]

    def loop_behind(self, control: Control, trail: tuple[Control, ...] = ()) -> Sequence[Control]:
        """Drivers that read one another, if it depends on any."""
        if control in trail:
            return trail[trail.index(control) :]
        if control in self._free_of_loops or not self.driver_of(control):
            return ()
        for node, _ in self._inputs(control):
            read = [node] if isinstance(node, Control) else _channels(node.posed, node.part)
            for each in read:
                if loop := self.loop_behind(each, (*trail, control)):
                    return loop
        self._free_of_loops.add(control)
        return ()

    def _walk(self, nodes: Sequence[Node], *, only_controls: bool) -> dict[Node, None]:
        found, queue = dict.fromkeys(nodes), deque(nodes)
        while queue:
            for node, is_sought in self._inputs(queue.popleft()):
                if node not in found and (is_sought or not only_controls):
                    found[node] = None
                    queue.append(node)
        return found

    def _inputs(self, node: Node) -> list[Edge]:
        if node not in self._edges:
            if isinstance(node, Transform):
                self._edges[node] = list(self._of_transform(node))
            else:
                curve = self.driver_of(node)
                variables = curve.driver.variables if curve else ()
                self._edges[node] = [(each, True) for variable in variables for each in read_by(variable)]
        return self._edges[node]

    def _of_transform(self, node: Transform) -> Iterator[Edge]:
        posed = node.posed
        constraints: list[Any] = [constraint for constraint in posed.constraints if not constraint.mute]
        is_steered = any(not constraint.type.startswith("LIMIT_") for constraint in constraints)
        yield from ((control, True) for control in _channels(posed, node.part))
        for constraint in constraints:
            for obj, bone in targets_of(constraint):
                yield _transform(obj, bone), not constraint.type.startswith("LIMIT_")
            prefix = constraint.path_from_id() + "."
            settings = (address for address in self.drivers_on(node.obj) if address[0].startswith(prefix))
            yield from ((Control(node.obj, *address), True) for address in settings)
        if is_steered or not node.is_local:
            if isinstance(posed, bpy.types.PoseBone):
                parent = Transform(node.obj, posed.parent.name if posed.parent else "")
                yield parent, bool(posed.parent) and not node.is_local and is_mechanism(posed)
            elif posed.parent:
                yield (
                    _transform(posed.parent, posed.parent_bone if posed.parent_type == "BONE" else ""),
                    False,
                )


class Circuit:
    """The wiring behind some keys, or behind whatever else is to be measured."""

    def __init__(self, wiring: Wiring, keys: Sequence[Node]) -> None:
        self.wiring, self.keys = wiring, keys
        nodes = wiring.upstream(*keys)
        self.controls = [node for node in nodes if isinstance(node, Control)]
        self.posed = list(dict.fromkeys(node.posed for node in nodes if isinstance(node, Transform)))

    @cached_property
    def stamp(self) -> str:
        """Of how it is built, but not of how it is posed."""
        parts: list[object] = [len(self.keys)]
        for control in self.controls:
            parts.append((control.owner.session_uid, control.address))
            if curve := self.wiring.driver_of(control):
                parts.append(_build_of(curve))
            if not control.is_transform:
                parts.append((control.limits(), control.default()))
        for posed in self.posed:
            parts.append([_settings_of(constraint) for constraint in posed.constraints])
            parts.append((posed.lock_location[:], posed.lock_rotation[:], posed.lock_scale[:]))
            if isinstance(posed, bpy.types.PoseBone):
                parts.append((posed.bone.head_local[:], posed.bone.tail_local[:], posed.bone.x_axis[:]))
        return stamp(*parts)


def read_by(variable: Any) -> list[Node]:
    target = variable.targets[0]
    if variable.type in ("SINGLE_PROP", "CONTEXT_PROP"):
        is_scene = variable.type == "CONTEXT_PROP" and target.context_property == "ACTIVE_SCENE"
        block = bpy.context.scene if is_scene else target.id
        node = _resolved(block, target.data_path) if block else None
        return [node] if node else []
    targets = [target for target in variable.targets if isinstance(target.id, bpy.types.Object)]
    if variable.type != "TRANSFORMS":
        part = "location" if variable.type == "LOC_DIFF" else "rotation"
        return [_transform(target.id, target.bone_target, part) for target in targets]
    part = _TRANSFORM_PARTS[target.transform_type.partition("_")[0]]
    is_local = target.transform_space != "WORLD_SPACE"
    return [_transform(target.id, target.bone_target, part, is_local) for target in targets]


def targets_of(constraint: Any) -> Iterator[tuple[bpy.types.Object, str]]:
    for holder, name, bone in pointers_of(constraint):
        yield getattr(holder, name), getattr(holder, bone, "")


def pointers_of(constraint: Any) -> list[tuple[Any, str, str]]:
    """Where it names an object: the holder, the attribute, and the attribute for the bone."""
    names = (("target", "subtarget"), ("pole_target", "pole_subtarget"), ("space_object", "space_subtarget"))
    holders = (constraint, *getattr(constraint, "targets", ()))
    return [(holder, *pair) for holder in holders for pair in names if getattr(holder, pair[0], None)]


def is_mechanism(posed: Posed) -> bool:
    is_steered = any(not c.mute and not c.type.startswith("LIMIT_") for c in posed.constraints)
    is_locked = all((*posed.lock_location, *posed.lock_rotation, *posed.lock_scale))
    has_widget = getattr(posed, "custom_shape", None)
    return is_locked or bool(_MECHANISM.match(posed.name)) or (is_steered and not has_widget)


def _transform(obj: bpy.types.Object, bone: str, part: str = "", is_local: bool = False) -> Transform:
    return Transform(obj, bone if obj.pose and bone in obj.pose.bones else "", part, is_local)


def _channels(posed: Posed, part: str) -> list[Control]:
    """A quaternion is turned by its X, Y and Z, and Axis Angle by its angle."""
    turn, owner = rotation_property(posed), posed.id_data
    turning = {"rotation_quaternion": (1, 2, 3), "rotation_axis_angle": (0,)}.get(turn, (0, 1, 2))
    assert owner
    return [
        Control(owner, posed.path_from_id(name), index)
        for name, indices in (("location", range(3)), (turn, turning), ("scale", range(3)))
        if name.startswith(part)
        for index in indices
    ]


def _resolved(block: bpy.types.ID, path: str) -> Node | None:
    """A path may lead through other data-blocks, as from an object to its shape keys."""
    if isinstance(block, bpy.types.Object) and (matrix := _MATRIX.match(path)):
        return _transform(block, bpy.utils.unescape_identifier(matrix[1] or ""))
    steps = _STEPS.fullmatch(_AXIS.sub(lambda axis: f"{axis[1]}[{'xyz'.index(axis[2])}]", path))
    if not steps:
        return None
    start, attribute, custom, index = steps.groups()
    try:
        holder: Any = block.path_resolve(start) if start else block
        own = "" if isinstance(holder, bpy.types.ID) else holder.path_from_id()
    except (ValueError, AttributeError):
        return None
    step = custom or (f".{attribute}" if own else attribute)
    control = Control(holder.id_data, own + step, int(index or 0))
    if attribute in ("head", "tail") and isinstance(control.owner, bpy.types.Object):
        return _transform(control.owner, holder.name)
    return control if control.exists() else None


def _build_of(curve: Any) -> object:
    driver = curve.driver
    variables = [
        (
            variable.name,
            variable.type,
            [
                (t.id and t.id.session_uid, t.data_path, t.bone_target, t.transform_type, t.transform_space)
                for t in variable.targets
            ],
            variable.targets[0].rotation_mode,
        )
        for variable in driver.variables
    ]
    points = [(p.co[:], p.handle_left[:], p.handle_right[:], p.interpolation) for p in curve.keyframe_points]
    modifiers = [_settings_of(modifier) for modifier in curve.modifiers]
    return driver.type, driver.expression, variables, points, curve.extrapolation, modifiers


def _settings_of(struct: Any) -> list[object]:
    """Of a constraint or a modifier. Influence is often animated, and the rest is for the interface."""
    kind = type(struct)
    if kind not in _setting_names:
        _setting_names[kind] = [
            (each.identifier, getattr(each, "is_array", False))
            for each in struct.bl_rna.properties
            if each.type in _PLAIN_TYPES
            and not each.is_readonly
            and each.identifier not in ("influence", "eval_time", "active", "show_expanded")
        ]
    return [getattr(struct, n)[:] if is_array else getattr(struct, n) for n, is_array in _setting_names[kind]]


_setting_names: dict[type, list[tuple[str, bool]]] = {}
