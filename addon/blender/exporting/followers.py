"""Brows, lashes and beards that follow another object through a modifier, which no engine format has.

Such a follower gets its leader's shape keys, and the skin weights of the leader's nearest vertices.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import bpy
from mathutils.kdtree import KDTree

Object = bpy.types.Object
Borrowed = Mapping[str, tuple[Object, str]]
"""For a follower's shape key, the leader and the key whose effect it stands for."""

_BOUND = {"SURFACE_DEFORM": "target", "MESH_DEFORM": "object"}
LEADERS = _BOUND | {"SHRINKWRAP": "target", "LATTICE": "object", "CURVE": "object"}


def leaders_of(obj: Object, kinds: Mapping[str, str] = LEADERS) -> list[Object]:
    """Also those that they follow in turn, nearest first."""
    found = [obj]
    for each in found:
        for modifier in each.modifiers:
            leader = modifier.show_render and getattr(modifier, kinds.get(modifier.type, ""), None)
            if leader and leader not in found:
                found.append(leader)
    return found[1:]


def is_bound(obj: Object) -> bool:
    """Such a binding holds only for the number of vertices that it was made with."""
    return bool(leaders_of(obj, _BOUND))


def borrow_keys(obj: Any) -> Borrowed:
    """The new keys move nothing yet, but their sliders follow the leaders'."""
    borrowed = {}
    for leader in leaders_of(obj):
        keys = _keys(leader)
        for source in keys.key_blocks[1:] if keys and keys.use_relative else ():
            if source.mute:
                continue
            if not _keys(obj):
                _unshare(obj)
                obj.shape_key_add(name="Basis", from_mix=False)
            block = obj.shape_key_add(name=source.name, from_mix=False)
            block.slider_min, block.slider_max = source.slider_min, source.slider_max
            driver = block.driver_add("value").driver
            driver.type, target = "SUM", driver.variables.new().targets[0]
            target.id_type, target.id, target.data_path = "KEY", keys, source.path_from_id("value")
            borrowed[block.name] = leader, source.name
    return borrowed


def borrow_skin(obj: Any) -> list[bpy.types.Modifier]:
    """Returns the modifier that it adds, if any."""
    leader: Any = next(filter(_skins, leaders_of(obj, _BOUND)), None)
    if _skins(obj) or not leader:
        return []
    armature, vertices = _skins(leader)[0].object, leader.data.vertices
    if not _keys(obj):
        _unshare(obj)
    for group in [group for group in obj.vertex_groups if group.name in armature.data.bones]:
        obj.vertex_groups.remove(group)
    to_leader = leader.matrix_world.inverted_safe() @ obj.matrix_world
    places = [to_leader @ vertex.co for vertex in obj.data.vertices]
    for index, source in enumerate(nearest(places, [vertex.co for vertex in vertices])):
        for share in vertices[source].groups:
            if (name := leader.vertex_groups[share.group].name) in armature.data.bones:
                group = obj.vertex_groups.get(name) or obj.vertex_groups.new(name=name)
                group.add([index], share.weight, "REPLACE")
    skin = obj.modifiers.new("Armature", "ARMATURE")
    skin.object, skin.show_viewport = armature, False  # as yet it follows its leader, skin and all
    return [skin]


def nearest(points: Any, among: Any) -> list[int]:
    """An index into among for each point."""
    tree = KDTree(len(among))
    for index, point in enumerate(among):
        tree.insert(point, index)
    tree.balance()
    found: list[Any] = [tree.find(point) for point in points]
    return [index for _, index, _ in found]


@contextmanager
def leaders_at_rest(obj: Object, borrowed: Borrowed) -> Iterator[dict[str, Any]]:
    """Yields the key that sets each borrowed one, on data that nothing animates."""
    originals: dict[Any, Any] = {leader: leader.data for leader, _ in borrowed.values()}
    meshes = [leader for leader in leaders_of(obj) if leader.type == "MESH" and _skins(obj)]
    skins = [skin for leader in meshes for skin in _skins(leader) if skin.show_viewport]
    for skin in skins:
        skin.show_viewport = False
    for leader in originals:
        leader.data = leader.data.copy()
        _keys(leader).animation_data_clear()
        for block in _keys(leader).key_blocks:
            block.slider_min, block.slider_max, block.value = -10, 10, 0
    yield {name: _keys(leader).key_blocks[key] for name, (leader, key) in borrowed.items()}
    for leader, data in originals.items():
        leader.data = data
    for skin in skins:
        skin.show_viewport = True


def _unshare(obj: Any) -> None:
    if obj.data.users > 1 or not obj.data.is_editable:
        obj.data = obj.data.copy()


def _keys(obj: Object) -> Any:
    """Of a mesh, a lattice or a curve."""
    return getattr(obj.data, "shape_keys", None)


def _skins(obj: Object) -> list[Any]:
    return [each for each in obj.modifiers if isinstance(each, bpy.types.ArmatureModifier) and each.object]
