"""Three bones, on which the head turns and the neck bends while the shoulders stay."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from .geometry import ease
from .skin import neck

_DEPTH = 8.0
_JOINTS = {"chest": (-235.0, -145.0), "neck": (-145.0, -70.0), "head": (-70.0, 110.0)}  # from and to a height


def add_skeleton(
    collection: bpy.types.Collection, skin: bpy.types.Object, riders: Sequence[bpy.types.Object]
) -> None:
    """It goes wherever the skin is moved. As the skin's child, it would make a loop in an imported FBX."""
    armature = _armature(collection)
    follow: Any = armature.constraints.new("COPY_TRANSFORMS")
    follow.target = skin
    heights = neck().points[:, 2]
    on_head, on_chest = ease(heights, -115, -80), ease(heights, -115, -145)
    for obj in (skin, *riders):
        assert isinstance(obj.data, bpy.types.Mesh)
        count = len(obj.data.vertices) - (len(heights) if obj == skin else 0)
        obj.vertex_groups.new(name="head").add(range(count), 1, "REPLACE")
        modifier: Any = obj.modifiers.new("Skeleton", "ARMATURE")
        modifier.object = armature
        if obj == skin:
            for name, weights in (("head", on_head), ("neck", 1 - on_head - on_chest), ("chest", on_chest)):
                group = obj.vertex_groups.get(name) or obj.vertex_groups.new(name=name)
                for index in np.flatnonzero(weights).tolist():
                    group.add([count + index], float(weights[index]), "REPLACE")


def _armature(collection: bpy.types.Collection) -> bpy.types.Object:
    """Bones are made in Edit Mode, which a scratch scene keeps away from the user's selection."""
    data = bpy.data.armatures.new("Demo Skeleton")
    data.display_type = "STICK"
    armature = bpy.data.objects.new(data.name, data)
    scratch = bpy.data.scenes.new(data.name)
    scratch.collection.objects.link(armature)
    layer = scratch.view_layers[0]
    layer.objects.active = armature
    context: Any = bpy.context
    with context.temp_override(scene=scratch, view_layer=layer, active_object=armature, object=armature):
        bpy.ops.object.mode_set(mode="EDIT")
        parent = None
        for name, heights in _JOINTS.items():
            bone = data.edit_bones.new(name)
            bone.head, bone.tail = ((0, _DEPTH / 1000, height / 1000) for height in heights)
            bone.parent, parent = parent, bone
        bpy.ops.object.mode_set(mode="OBJECT")
    collection.objects.link(armature)
    bpy.data.scenes.remove(scratch)
    return armature
