"""Collection instances in which something moves. Blender's exporters would write them still.

Each object inside gets a copy, which follows its original as the instance places it.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy
from mathutils import Vector

from .. import compat
from ..rig.parts import keys_of
from . import deformers, stage
from .visibility import SOLID, curves_of

Object = bpy.types.Object


def made_real(scene: bpy.types.Scene, objects: Sequence[Object]) -> list[Object]:
    """The objects, and those copies."""
    found = list(objects)
    for obj in found:
        if _moves_inside(obj) or (_collection_of(obj) and curves_of(obj)):
            found += _copies(scene, obj)
    return found


def _collection_of(obj: Object) -> bpy.types.Collection | None:
    return obj.instance_collection if obj.instance_type == "COLLECTION" else None


def _moves_inside(obj: Object) -> bool:
    collection = _collection_of(obj)
    return any(
        any(compat.animation_of(owner) for owner in (each, keys_of(each)) if owner)
        or bool(each.constraints or deformers.moving(each) or _moves_inside(each))
        for each in (collection.all_objects if collection else ())
    )


def _rendered(collection: bpy.types.Collection) -> Iterator[Object]:
    yield from collection.objects
    for child in (child for child in collection.children if not child.hide_render):
        yield from _rendered(child)


def _copies(scene: bpy.types.Scene, instancer: Any) -> list[Object]:
    """Those that are exported. Lattices and the like are copied too, for the modifiers that use them."""
    collection, instancer.instance_type = instancer.instance_collection, "NONE"
    origin = bpy.data.objects.new(f"{instancer.name} Origin", None)
    origin.parent, origin.location = instancer, -Vector(collection.instance_offset)
    copies: dict[Any, Any] = {obj: obj.copy() for obj in collection.all_objects}
    for obj, copy in copies.items():
        copy.name = f"{instancer.name} {obj.name}"
        copy.parent = copies.get(obj.parent, origin)
        if obj.parent in copies:
            copy.parent_type, copy.parent_bone = obj.parent_type, obj.parent_bone
        _follow(copy, target=obj, owner_space="CUSTOM", space_object=origin)
        for bone in copy.pose.bones if copy.pose else ():
            _follow(bone, target=obj, subtarget=bone.name, owner_space="POSE", target_space="POSE")
        for modifier in copy.modifiers:
            for name in (p.identifier for p in modifier.bl_rna.properties if p.type == "POINTER"):
                if isinstance(used := getattr(modifier, name), Object) and used in copies:
                    _point(modifier, name, copies[used])
        if curves_of(instancer):
            _hide_with(copy, (obj, instancer))
    for obj in (origin, *copies.values()):
        scene.collection.objects.link(obj)
    kinds = (*SOLID, "EMPTY", "CAMERA", "LIGHT")
    shown = [o for o in _rendered(collection) if o.type in kinds and (not o.hide_render or curves_of(o))]
    kept = stage.without_widgets([*shown, *(obj for obj in copies if obj.pose)])
    return [origin, *(copies[obj] for obj in dict.fromkeys(kept))]


def _follow(posed: Any, **settings: object) -> None:
    for constraint in list(posed.constraints):
        posed.constraints.remove(constraint)
    constraint = posed.constraints.new("COPY_TRANSFORMS")
    constraint.name = "Instance"  # which no key or driver of the original's can mean
    for name, value in settings.items():
        setattr(constraint, name, value)


def _point(modifier: Any, name: str, target: Object) -> None:
    """A hook that gets an object forgets where it was bound."""
    bound = modifier.matrix_inverse.copy() if modifier.type == "HOOK" else None
    setattr(modifier, name, target)
    if bound:
        modifier.matrix_inverse = bound


def _hide_with(obj: Any, others: Sequence[Object]) -> None:
    obj.driver_remove("hide_render")
    driver = obj.driver_add("hide_render").driver
    driver.type = "MAX"
    for other in others:
        target = driver.variables.new().targets[0]
        target.id, target.data_path = other, "hide_render"
