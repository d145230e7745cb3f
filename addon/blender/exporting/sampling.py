"""What the evaluated scene shows on each frame, whether keys, drivers or constraints put it there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...motion.samples import Floats
from ...progress import Progress, no_progress
from ..rig.parts import keys_of
from .visibility import HIDDEN

Part = tuple[str, str]
"""An object's name, and the name of one of its bones or nothing."""
Weights = dict[str, dict[str, Floats]]
"""By object and shape key."""


@dataclass(frozen=True, eq=False)
class Sampled:
    count: int
    matrices: Mapping[Part, Floats]  # (frames, 4, 4), in the world
    weights: Weights


def sample(
    scene: bpy.types.Scene,
    objects: Sequence[bpy.types.Object],
    frames: range,
    progress: Progress = no_progress,
    known: Weights | None = None,
) -> Sampled:
    """known: the weights of shape keys that only the exported meshes have."""
    count = len(frames)
    keys = {obj: found for obj in objects if (found := keys_of(obj))}
    worlds = {obj: np.empty((count, 4, 4), np.float32) for obj in objects}
    shown = {obj: np.empty(count, np.float32) for obj in objects}
    poses = {obj: np.empty((count, 16 * len(obj.pose.bones)), np.float32) for obj in objects if obj.pose}
    values = {obj: np.empty((count, len(found.key_blocks)), np.float32) for obj, found in keys.items()}
    for index, frame in enumerate(frames):
        scene.frame_set(frame)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        for obj in objects:
            evaluated: Any = obj.evaluated_get(depsgraph)
            worlds[obj][index], shown[obj][index] = evaluated.matrix_world, not evaluated.hide_render
            if obj in poses:
                evaluated.pose.bones.foreach_get("matrix", poses[obj][index])
            if obj in keys:
                evaluated = keys[obj].evaluated_get(depsgraph)
                evaluated.key_blocks.foreach_get("value", values[obj][index])
        progress((index + 1) / count)
    matrices: dict[Part, Floats] = {(obj.name, ""): world for obj, world in worlds.items()}
    for obj, pose in poses.items():
        assert obj.pose
        bones = pose.reshape(count, -1, 4, 4).swapaxes(2, 3)  # Blender stores columns
        matrices |= {(obj.name, b.name): worlds[obj] @ bones[:, n] for n, b in enumerate(obj.pose.bones)}
    weights = {
        obj.name: {
            block.name: row * (not block.mute)
            for block, row in zip(keys[obj].key_blocks, rows.T, strict=True)
        }
        for obj, rows in values.items()
    }
    for obj, row in shown.items():  # any other key would pull a hidden mesh out of its point
        own = weights.get(obj.name, {}) | (known or {}).get(obj.name, {})
        weights[obj.name] = {name: each * row for name, each in own.items()} | {HIDDEN: 1 - row}
    return Sampled(count, matrices, weights)
