"""Moves keys between F-curves and arrays, in bulk."""

from collections.abc import Iterable

import bpy
import numpy as np

from ...motion.keyframes import ALIGNED, FREE, KEYFRAME, POINTS, Keyframes
from .controls import Address


def address_of(fcurve: bpy.types.FCurve) -> Address:
    return fcurve.data_path, fcurve.array_index


def read(fcurve: bpy.types.FCurve, fields: Iterable[str] = KEYFRAME.names or ()) -> Keyframes:
    points = fcurve.keyframe_points
    keys = np.zeros(len(points), KEYFRAME)
    for name in fields:
        column = np.ascontiguousarray(keys[name])
        points.foreach_get(name, column.ravel())
        keys[name] = column
    return keys


def write(fcurve: bpy.types.FCurve, keys: Keyframes) -> Keyframes:
    """Returns them as they now stand, with the handles that Blender places itself."""
    points = fcurve.keyframe_points
    points.clear()
    points.add(len(keys))
    for name in KEYFRAME.names or ():
        points.foreach_set(name, keys[name].ravel())
    automatic = {
        side: (keys[f"{side}_type"] != FREE) & (keys[f"{side}_type"] != ALIGNED) for side in POINTS[1:]
    }
    if not any(each.any() for each in automatic.values()):
        return keys
    fcurve.update()
    # That realigned the others in single precision, which would move untouched keys by a hair each time.
    keys, updated = keys.copy(), read(fcurve, automatic)
    for side, is_automatic in automatic.items():
        keys[side][is_automatic] = updated[side][is_automatic]
        points.foreach_set(side, keys[side].ravel())
    return keys
