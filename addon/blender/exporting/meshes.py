"""Applies modifiers for an export. Blender's exporters would do that only by dropping the shape keys."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ...motion.samples import Floats
from ..rig.parts import keys_of
from . import deformers, followers
from .deformers import Deformation, points_of
from .sampling import Weights
from .visibility import HIDDEN

# The engine does the skinning, and no format carries a simulation.
_LEFT_TO_THE_ENGINE = ("ARMATURE", "CLOTH", "SOFT_BODY", "COLLISION", "PARTICLE_SYSTEM", "CORRECTIVE_SMOOTH")
_TOO_HEAVY_FOR_KEYS = ("SUBSURF", "MULTIRES")
_REORDERING = ("DECIMATE", "REMESH", "BOOLEAN")  # even the same number of vertices are then other ones
_KEEPING_TOPOLOGY = ("MIRROR", "SIMPLE_DEFORM", "HOOK", *_TOO_HEAVY_FOR_KEYS, *followers.LEADERS)
_NO_EFFECT = 1e-5  # of a mesh's size


@contextmanager
def with_modifiers(
    scene: bpy.types.Scene,
    objects: Sequence[bpy.types.Object],
    switching: Collection[bpy.types.Object],
    frames: Iterable[str],
) -> Iterator[dict[str, Weights]]:
    """Inside this, each object has a mesh that looks as its modifiers make it.

    frames: steps through all animations, naming each, and then puts the scene back.
    Yields, for each animation, the weights of the shape keys that stand for deformers.
    """
    meshes = [obj for obj in objects if obj.type == "MESH"]
    applied, deformed, skins = {}, {}, []
    # A follower goes before its leader, which would otherwise lend it the keys that it has borrowed itself.
    for obj in sorted(meshes, key=lambda obj: -len(followers.leaders_of(obj))):
        stays_coarse = keys_of(obj) and not followers.is_bound(obj)
        left_out = (*_LEFT_TO_THE_ENGINE, *(_TOO_HEAVY_FOR_KEYS if stays_coarse else ()))
        used = [each.name for each in obj.modifiers if each.show_render and each.type not in left_out]
        if deformers.moving(obj):
            deformed[obj] = used + [m.name for m in obj.modifiers if m.type == "ARMATURE" and m.show_render]
        skins += followers.borrow_skin(obj)
        borrowed, keys = followers.borrow_keys(obj), keys_of(obj)
        is_masked = keys and any(block.vertex_group for block in keys.key_blocks)
        shares_skin = obj.data and obj.data.users > 1 and obj.find_armature()  # FBX binds a mesh only once
        if used or is_masked or shares_skin or obj in switching:
            with followers.leaders_at_rest(obj, borrowed) as levers:
                applied[obj] = _evaluated(scene, obj, used, levers)
    scene.frame_set(scene.frame_current)  # for the drivers of the borrowed keys
    watched = {
        o: Deformation(o, shown, *applied[o]) for o, shown in deformed.items() if applied[o][0].vertices
    }
    added, weights = _watch(watched, frames)
    for skin in skins:
        skin.show_viewport = True
    originals = {obj: obj.data for obj in applied}
    for obj, (mesh, shapes) in applied.items():
        _replace_mesh(obj, mesh, shapes)
        for name, points in added.get(obj, {}).items():
            _add_key(obj, name, points)
        if obj in switching:
            _add_hidden_key(obj)
    yield weights
    for obj, original in originals.items():
        obj.data = original


def _watch(
    watched: Mapping[bpy.types.Object, Deformation], frames: Iterable[str]
) -> tuple[dict[bpy.types.Object, dict[str, Floats]], dict[str, Weights]]:
    for animation in frames if watched else ():
        for deformation in watched.values():
            deformation.observe(animation)
    added = {}
    weights: dict[str, Weights] = {}
    for obj, deformation in watched.items():
        added[obj], own = deformation.finish()
        for animation, rows in own.items():
            weights.setdefault(animation, {})[obj.name] = rows
    return added, weights


def _evaluated(
    scene: bpy.types.Scene, obj: Any, modifiers: Sequence[str], levers: Mapping[str, Any]
) -> tuple[bpy.types.Mesh, dict[str, Floats]]:
    """Shape by shape, on a copy that nothing animates. levers: the leader's key for each borrowed one."""
    copy = obj.copy()
    copy.data, copy.show_only_shape_key = obj.data.copy(), False
    keys: Any = keys_of(copy)
    for owner in filter(None, (copy, keys)):
        owner.animation_data_clear()
    for modifier in copy.modifiers:
        modifier.show_viewport = modifier.name in modifiers
    blocks = [block for block in keys.key_blocks[1:] if not block.mute] if keys else []
    for block in blocks:
        block.slider_min, block.slider_max, block.value = -10, 10, 0
    scene.collection.objects.link(copy)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    mesh = bpy.data.meshes.new_from_object(
        copy.evaluated_get(depsgraph), preserve_all_data_layers=True, depsgraph=depsgraph
    )
    basis, shapes = points_of(mesh), {}

    def points_with(lever: Any, value: float = 1) -> Floats:
        lever.value = value
        points = points_of(copy.evaluated_get(bpy.context.evaluated_depsgraph_get()).data)
        lever.value = 0
        return points

    sliders = {block.name: levers.get(block.name, block) for block in blocks}
    if not any(each.type in _REORDERING and each.show_viewport for each in copy.modifiers):
        shapes = {name: points_with(lever) for name, lever in sliders.items()}
    # Where a shape changes the topology, each vertex moves as the nearest does in a mesh that keeps it.
    if unfit := [name for name in sliders if len(shapes.get(name, ())) != len(basis)]:
        _keep_topology(copy)
        plain = points_with(sliders[unfit[0]], 0)
        sources = followers.nearest(basis.reshape(-1, 3), plain.reshape(-1, 3))
        for name in unfit:
            shapes[name] = basis + (points_with(sliders[name]) - plain).reshape(-1, 3)[sources].ravel()
    bpy.data.objects.remove(copy)
    tolerance = _NO_EFFECT * np.abs(basis).max(initial=0)
    kept = (
        name for name in sliders if name not in levers or (np.abs(shapes[name] - basis) > tolerance).any()
    )
    return mesh, {name: shapes[name] for name in kept}


def _keep_topology(obj: Any) -> None:
    for modifier in obj.modifiers:
        modifier.show_viewport &= modifier.type in _KEEPING_TOPOLOGY
        if modifier.type == "MIRROR":
            modifier.use_mirror_merge, modifier.use_bisect_axis = False, (False,) * 3


def _replace_mesh(obj: Any, mesh: bpy.types.Mesh, shapes: Mapping[str, Floats]) -> None:
    original, obj.data = obj.data, mesh
    if original.is_editable and original.users == 0:
        name, original.name = original.name, "Unmodified"
        mesh.name = name
    else:
        mesh.name = obj.name
    if shapes:
        obj.shape_key_clear()
        obj.shape_key_add(name=original.shape_keys.reference_key.name, from_mix=False)
    for name, points in shapes.items():
        block, source = obj.shape_key_add(name=name, from_mix=False), original.shape_keys.key_blocks[name]
        block.data.foreach_set("co", points)
        block.slider_min, block.slider_max, block.value = source.slider_min, source.slider_max, source.value


def _add_key(obj: Any, name: str, points: Floats, value: float = 0) -> None:
    if not keys_of(obj):
        obj.shape_key_add(name="Basis", from_mix=False)
    block = obj.shape_key_add(name=name, from_mix=False)
    block.data.foreach_set("co", points)
    block.value = value


def _add_hidden_key(obj: Any) -> None:
    for block in keys.key_blocks if (keys := keys_of(obj)) and obj.hide_render else ():
        block.value = 0
    points = points_of(obj.data).reshape(-1, 3)
    points[:] = points.sum(axis=0) / max(len(points), 1)
    _add_key(obj, HIDDEN, points.ravel(), float(obj.hide_render))
