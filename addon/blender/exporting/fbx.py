"""A binary FBX file: Blender's export of the model, to which we add a take for each animation."""

import importlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ...motion.curves import Curve, Interpolation
from ...motion.samples import Floats
from ..rig.parts import lineage_of
from . import stage
from .nodes import Channel, Node, Take, Tree

TICKS_PER_S = 46_186_158_000
_PROPERTIES = {"translation": b"Lcl Translation", "rotation": b"Lcl Rotation", "scale": b"Lcl Scaling"}
_FLAGS = {Interpolation.CONSTANT: 1 << 1, Interpolation.LINEAR: 1 << 2}
_KEY_VERSION = 4008
_STEP_TICKS = TICKS_PER_S // 500
# The method of Blender's encoder for each type of value.
_ADDERS = {
    "Z": "int8", "Y": "int16", "I": "int32", "L": "int64", "F": "float32", "D": "float64", "B": "bool",
    "C": "char", "R": "bytes", "S": "string", "i": "int32_array", "l": "int64_array", "f": "float32_array",
    "d": "float64_array", "b": "bool_array", "c": "byte_array",
}  # fmt: skip

Element = Any  # of Blender's parser: an id, its values, a letter for the type of each, and its children


class Fbx:
    object_axes = np.eye(4)

    def __init__(self, folder: Path) -> None:
        """Of the selected objects as they stand. folder: for scratch files."""
        path = folder / "model.fbx"
        with stage.as_roots(_hangs_from_its_skin):
            bpy.ops.export_scene.fbx(
                filepath=str(path),
                use_selection=True,
                bake_anim=False,
                use_mesh_modifiers=False,
                add_leaf_bones=False,
                apply_scale_options="FBX_SCALE_ALL",  # or every root would be scaled by 100
                path_mode="COPY",
                embed_textures=True,
            )
        self._parser = importlib.import_module("io_scene_fbx.parse_fbx")
        self._root, self._version = self._parser.parse(str(path))
        self._objects, self._links = _child(self._root, b"Objects"), _child(self._root, b"Connections")
        self._by_id = {element.props[0]: element for element in self._objects.elems}
        self._models = [element for element in self._objects.elems if element.id == b"Model"]
        self._attached: dict[int, list[Element]] = {}
        for link in self._links.elems:
            if link.props[0] == b"OO" and link.props[1] in self._by_id:
                self._attached.setdefault(link.props[2], []).append(self._by_id[link.props[1]])
        self._shapes = [self._shapes_of(model) for model in self._models]
        self._ids = (number for number in count(1_000_000) if number not in self._by_id)

    def nodes(self) -> list[Node]:
        parents = {
            child.props[0]: index
            for index, model in enumerate(self._models)
            for child in self._on([model], b"Model")
        }
        return [
            Node(
                _name_of(model),
                parents.get(model.props[0]),
                _matrix_of(model),
                has_mesh=model.props[2] == b"Mesh",
                weights=list(shapes),
            )
            for model, shapes in zip(self._models, self._shapes, strict=True)
        ]

    def write(self, path: Path, tree: Tree, takes: Sequence[Take], fps: float) -> None:
        before = len(self._objects.elems)
        for take in takes:
            self._add_take(take, fps)
        definitions = _child(self._root, b"Definitions")
        for kind, number in Counter(element.id for element in self._objects.elems[before:]).items():
            definitions.elems.append(self._new(b"ObjectType", "S", kind, self._new(b"Count", "I", number)))
            _child(definitions, b"Count").props[0] += number
        encoder = importlib.import_module("io_scene_fbx.encode_bin")

        def encoded(element: Element) -> Any:
            result = encoder.FBXElem(element.id)
            for kind, value in zip(element.props_type, element.props, strict=True):
                getattr(result, f"add_{_ADDERS[chr(kind)]}")(value)
            result.elems += map(encoded, element.elems)
            return result

        encoder.write(str(path), encoded(self._root), self._version)

    def _on(self, holders: Sequence[Element], kind: bytes) -> list[Element]:
        return [
            each for holder in holders for each in self._attached.get(holder.props[0], ()) if each.id == kind
        ]

    def _shapes_of(self, model: Element) -> dict[str, int]:
        """The id of each blend shape's channel."""
        found = self._on(self._on(self._on([model], b"Geometry"), b"Deformer"), b"Deformer")
        return {_name_of(each): each.props[0] for each in found if each.props[2] == b"BlendShapeChannel"}

    def _add_take(self, take: Take, fps: float) -> None:
        name, ticks = take.name.encode(), np.rint(np.arange(take.count) * (TICKS_PER_S / fps))
        end = int(ticks[-1])
        times = (
            self._new(b"P", "SSSSL", span + side, b"KTime", b"Time", b"", value)
            for span in (b"Local", b"Reference")
            for side, value in ((b"Start", 0), (b"Stop", end))
        )
        stack = self._add(b"AnimationStack", name + b"\0\1AnimStack", self._new(b"Properties70", "", *times))
        layer = self._add(b"AnimationLayer", name + b"\0\1AnimLayer")
        self._link(layer, stack)
        spans = (self._new(span, "LL", 0, end) for span in (b"LocalTime", b"ReferenceTime"))
        entry = self._new(b"Take", "S", name, self._new(b"FileName", "S", name + b".tak"), *spans)
        _child(self._root, b"Takes").elems.append(entry)
        # Objects that share a mesh share its blend shapes.
        targets = {self._target(channel): channel for channel in take.tracks}
        for (target, property_name), channel in targets.items():
            rows = self._in_fbx_units(channel, take.tracks[channel])
            axes = [b"d|" + property_name] if channel[1] == "weight" else [b"d|X", b"d|Y", b"d|Z"]
            defaults = (
                self._new(b"P", "SSSSD", axis, b"Number", b"", b"A", value)
                for axis, value in zip(axes, rows[0].tolist(), strict=True)
            )
            label = property_name if channel[1] == "weight" else property_name[4:5]
            node = self._add(
                b"AnimationCurveNode", label + b"\0\1AnimCurveNode", self._new(b"Properties70", "", *defaults)
            )
            self._link(node, layer)
            self._link(node, target, property_name)
            interpolation = Interpolation.CONSTANT if channel in take.stepped else Interpolation.LINEAR
            for axis, values in zip(axes, rows.T, strict=True):
                curve = Curve.of(ticks, np.broadcast_to(values, ticks.shape), interpolation)
                curve = _with_holds(curve) if channel in take.stepped else curve
                self._link(self._add(b"AnimationCurve", b"\0\1AnimCurve", *self._keys(curve)), node, axis)

    def _target(self, channel: Channel) -> tuple[int, bytes]:
        index, path, key = channel
        if path == "weight":
            return self._shapes[index][key], b"DeformPercent"
        return self._models[index].props[0], _PROPERTIES[path]

    def _in_fbx_units(self, channel: Channel, rows: Floats) -> Floats:
        if channel[1] != "rotation":
            return 100 * rows if channel[1] == "weight" else rows
        angles = [_transform_of(self._models[channel[0]])[1]]
        for row in rows.tolist():
            angles.append(Quaternion(row).to_euler("XYZ", angles[-1]))
        return np.degrees([each[:] for each in angles[1:]])

    def _keys(self, curve: Curve) -> Iterator[Element]:
        yield self._new(b"Default", "D", float(curve.values[0]))
        yield self._new(b"KeyVer", "I", _KEY_VERSION)
        yield self._new(b"KeyTime", "l", curve.frames.astype(np.int64))
        yield self._new(b"KeyValueFloat", "f", curve.values.astype(np.float32))
        yield self._new(b"KeyAttrFlags", "i", np.array([_FLAGS[curve.interpolation]], np.int32))
        yield self._new(b"KeyAttrDataFloat", "f", np.zeros(4, np.float32))
        yield self._new(b"KeyAttrRefCount", "i", np.array([len(curve.frames)], np.int32))

    def _add(self, kind: bytes, name: bytes, *children: Element) -> int:
        number = next(self._ids)
        self._objects.elems.append(self._new(kind, "LSS", number, name, b"", *children))
        return number

    def _link(self, source: int, target: int, *to_property: bytes) -> None:
        kind, types = (b"OP", "SLLS") if to_property else (b"OO", "SLL")
        self._links.elems.append(self._new(b"C", types, kind, source, target, *to_property))

    def _new(self, name: bytes, types: str, *contents: object) -> Element:
        """contents: a value for each letter of types, and then its children."""
        values, children = list(contents[: len(types)]), list(contents[len(types) :])
        return self._parser.FBXElem(name, values, types.encode(), children)


def _hangs_from_its_skin(obj: bpy.types.Object) -> bool:
    """An importer puts a skinned mesh below its skeleton, which would make a loop."""
    return any(each.find_armature() == obj for each in lineage_of(obj)[1:])


def _with_holds(curve: Curve) -> Curve:
    """A key just before each step, for the importers that take every key for linear, as Blender's does."""
    ticks = np.column_stack((curve.frames - _STEP_TICKS, curve.frames)).ravel()[1:]
    return Curve(ticks, np.repeat(curve.values, 2)[:-1], np.zeros(len(ticks)), curve.interpolation)


def _child(element: Element, name: bytes) -> Element:
    return next(each for each in element.elems if each.id == name)


def _name_of(element: Element) -> str:
    return str(element.props[1].partition(b"\0")[0].decode())


def _transform_of(model: Element) -> tuple[Any, Euler, Any]:
    given = {each.props[0]: each.props[4:] for each in _child(model, b"Properties70").elems}
    place, degrees, scale = (given.get(name) for name in _PROPERTIES.values())
    return place, Euler(np.radians(degrees or (0, 0, 0)).tolist()), scale


def _matrix_of(model: Element) -> Floats:
    return np.array(Matrix.LocRotScale(*_transform_of(model)))
