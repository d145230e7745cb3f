"""Lip sync survives the trip through glTF and FBX."""

import bpy
import pytest

from addon.blender import api, compat
from addon.blender.head import add_head

from .rigged import AH, FRAMES, key, speak, talker
from .scenes import played

pytestmark = pytest.mark.usefixtures("addon")


def assert_came_back(expected, offset=0):
    for name in ("Head", "Teeth"):
        assert played(name, "jawOpen", FRAMES + offset) == pytest.approx(expected, abs=0.02)
    assert expected[AH - 1] > 0.3


def export_with_defaults(path, *, enabled):
    """enabled: as in a user's Blender, where the exporter finds the add-on's hooks."""
    addons = bpy.context.preferences.addons
    if enabled:
        addons.new().module = "addon"
    try:
        bpy.ops.export_scene.gltf(filepath=path)
    finally:
        if enabled:
            addons.remove(addons["addon"])


def baked(folder, placement, blinks=False):
    head = talker()
    if blinks:
        key(head, "eyeBlinkLeft", {1: 0, 5: 1, 9: 0})
    speak(head, folder, placement=placement)
    return played("Head", "jawOpen", FRAMES)


@pytest.mark.parametrize("placement", ["action", "nla"])
def test_gltf_with_default_options(tmp_path, placement):
    expected, path = baked(tmp_path, placement), str(tmp_path / "out.glb")

    export_with_defaults(path, enabled=not compat.HAS_SLOTS)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=path)

    assert_came_back(expected)


def test_gltf_of_the_whole_scene_mixes_in_the_users_own_action(tmp_path):
    expected, path = baked(tmp_path, "auto", blinks=True), str(tmp_path / "out.glb")

    bpy.ops.export_scene.gltf(
        filepath=path, export_animation_mode="SCENE", export_anim_scene_split_object=False
    )
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=path)

    assert_came_back(expected)
    assert played("Head", "eyeBlinkLeft", [5]) == pytest.approx([1])


@pytest.mark.parametrize("way", ["flattened", "with the add-on enabled"])
def test_gltf_of_the_layers_with_default_options(tmp_path, way):
    expected, path = baked(tmp_path, "auto", blinks=way == "flattened"), str(tmp_path / "out.glb")
    if way == "flattened":
        api.flatten(bpy.context.scene)

    export_with_defaults(path, enabled=way != "flattened")

    assert played("Head", "jawOpen", FRAMES) == pytest.approx(expected, abs=1e-3)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=path)
    assert_came_back(expected)
    assert played("Head", "eyeBlinkLeft", [5]) == pytest.approx([float(way == "flattened")])


@pytest.mark.parametrize("placement", ["auto", "action", "nla"])
def test_fbx_with_the_options_of_the_manual(tmp_path, placement):
    expected, path = baked(tmp_path, placement), str(tmp_path / "out.fbx")
    bpy.data.objects["Head"].modifiers.new("Smooth", "SUBSURF")

    bpy.ops.export_scene.fbx(
        filepath=path,
        bake_anim_use_nla_strips=False,
        bake_anim_use_all_actions=False,
        use_mesh_modifiers=False,
    )
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)

    assert_came_back(expected)


def test_the_demo_head_comes_back_from_an_fbx_where_its_skin_was_put(tmp_path):
    add_head(bpy.context.scene.collection, (1, 2, 3))
    path = str(tmp_path / "out.fbx")

    bpy.ops.export_scene.fbx(filepath=path, bake_anim=False)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=path)

    head = bpy.data.objects["Demo Head"]
    for obj in (head, head.find_armature()):
        assert obj.matrix_world.translation[:] == pytest.approx((1, 2, 3), abs=1e-4)
