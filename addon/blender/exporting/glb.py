"""A binary glTF file: Blender's export of the model, to which we add the animations."""

import json
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Quaternion

from ...motion.samples import Floats
from . import stage
from .nodes import Y_UP, Channel, Node, Take, Tree

_FLOAT = 5126
_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}


class Glb:
    object_axes = Y_UP.T

    def __init__(self, folder: Path) -> None:
        """Of the selected objects as they stand. folder: for scratch files."""
        path = folder / "model.glb"
        with stage.as_roots(_misplaces_its_children):
            bpy.ops.export_scene.gltf(
                filepath=str(path),
                use_selection=True,
                use_active_scene=True,
                export_animations=False,
                export_current_frame=True,
                export_rest_position_armature=False,
                export_cameras=True,
                export_lights=True,
            )
        data = path.read_bytes()
        (length,) = struct.unpack_from("<I", data, 12)
        self._json: dict[str, Any] = json.loads(data[20 : 20 + length])
        self._binary = bytearray(data[28 + length :])

    def nodes(self) -> list[Node]:
        nodes = self._json.get("nodes", [])
        parents = {child: index for index, node in enumerate(nodes) for child in node.get("children", ())}
        return [
            Node(
                node.get("name", ""),
                parents.get(index),
                _matrix_of(node),
                has_mesh="mesh" in node,
                is_skinned="skin" in node,
                weights=self._targets(node),
            )
            for index, node in enumerate(nodes)
        ]

    def write(self, path: Path, tree: Tree, takes: Sequence[Take], fps: float) -> None:
        start, views = len(self._binary), self._json.setdefault("bufferViews", [])
        self._json["animations"] = [self._animation(tree, take, fps, len(views), start) for take in takes]
        views.append({"buffer": 0, "byteOffset": start, "byteLength": len(self._binary) - start})
        self._json["buffers"] = [{"byteLength": len(self._binary)}]
        text = json.dumps(self._json, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        with path.open("wb") as file:
            file.write(struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(self._binary)))
            file.write(struct.pack("<I4s", len(text), b"JSON") + text)
            file.write(struct.pack("<I4s", len(self._binary), b"BIN"))
            file.write(self._binary)

    def _targets(self, node: dict[str, Any]) -> list[str]:
        mesh = self._json["meshes"][node["mesh"]] if "mesh" in node else {}
        return list(mesh.get("extras", {}).get("targetNames", ()))

    def _animation(self, tree: Tree, take: Take, fps: float, view: int, start: int) -> dict[str, Any]:
        accessors = self._json.setdefault("accessors", [])

        def accessor(rows: Floats, **bounds: list[float]) -> int:
            layout = {"componentType": _FLOAT, "count": len(rows), "type": _TYPES[rows.shape[1]]}
            accessors.append({"bufferView": view, "byteOffset": len(self._binary) - start} | layout | bounds)
            self._binary += rows.astype("<f4").tobytes()
            return len(accessors) - 1

        seconds = (np.arange(take.count) / fps).astype(np.float32)[:, None]
        inputs: dict[bool, int] = {}
        samplers: list[object] = []
        channels = []
        stepped = {channel[:2] for channel in take.stepped}
        for index, path in dict.fromkeys(channel[:2] for channel in take.tracks):
            rows = _weights(tree, take, index) if path == "weight" else take.tracks[index, path, ""]
            holds = len(rows) == 1
            if holds not in inputs:
                times = seconds[[0, -1]] if holds else seconds
                inputs[holds] = accessor(times, min=[0.0], max=[float(seconds[-1, 0])])
            rows = rows[[0, 0]] if holds else rows
            rows = rows.reshape(-1, 1) if path == "weight" else np.roll(rows, -(path == "rotation"), axis=1)
            target = {"node": index, "path": "weights" if path == "weight" else path}
            channels.append({"sampler": len(samplers), "target": target})
            interpolation = "STEP" if (index, path) in stepped else "LINEAR"
            samplers.append(
                {"input": inputs[holds], "output": accessor(rows), "interpolation": interpolation}
            )
        return {"name": take.name, "channels": channels, "samplers": samplers}


def _weights(tree: Tree, take: Take, index: int) -> Floats:
    """(frames, targets). One channel holds all the weights of a mesh, also those that rest."""
    channels: list[Channel] = [(index, "weight", key) for key in tree.nodes[index].weights]
    columns = [take.tracks[each] if each in take.tracks else tree.rest_of(each) for each in channels]
    rows = np.empty((max(map(len, columns)), len(columns)), np.float32)
    for number, column in enumerate(columns):
        rows[:, number] = column[:, 0]
    return rows


def _matrix_of(node: dict[str, Any]) -> Floats:
    x, y, z, w = node.get("rotation", (0, 0, 0, 1))
    return np.array(Matrix.LocRotScale(node.get("translation"), Quaternion((w, x, y, z)), node.get("scale")))


def _misplaces_its_children(obj: bpy.types.Object) -> bool:
    """Blender's exporter takes a skinned mesh for a root, unless it is its armature's child."""
    return bool(
        obj.find_armature() not in (None, obj.parent) and obj.parent_type == "OBJECT" and obj.children
    )
