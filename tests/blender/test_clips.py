"""Clips and whole shots, imported again and set against the bake."""

import json
import math
import struct
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest

from addon import cli, worker
from addon.blender import api, compat
from addon.blender.exporting import deformers, hearing
from addon.blender.exporting.order import sounds_in
from addon.errors import MouthwrightError
from tools import gltf_validator
from tools.reimport import Imported, nearest, points

from .posed import BLAIR, SHOWN, STEADY, say, shelve
from .rigged import AH, armature, bone_at, drive, empty, key, polish, speak, talker
from .scenes import (
    DEMO_LINE,
    MA_FOO,
    all_keys,
    keyed_mesh,
    phone_file,
    pick,
    played,
    reopen,
    save,
    sounded_line,
    vowel_burst,
    write_wav,
)

pytestmark = pytest.mark.usefixtures("addon", "working_folder")
FORMATS = pytest.mark.parametrize("suffix", [".glb", ".fbx", ".blend"])
PARTS = ["Head", "Teeth", "Beard", "Hat"]
OO_AH = ("SIL", "SIL", "UW", "B", "AA", "SIL")


@pytest.fixture
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command):
    return cli.main(["clips", *command.split()])


def listed(name="out.json"):
    return {clip["name"]: clip for clip in json.loads(Path(name).read_text(encoding="utf-8"))["clips"]}


def animations(name="out.glb"):
    data = Path(name).read_bytes()
    gltf = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    return {
        animation["name"]: {
            (gltf["nodes"][channel["target"]["node"]]["name"], channel["target"]["path"])
            for channel in animation["channels"]
        }
        for animation in gltf["animations"]
    }


def skinned(obj, rig, bone):
    obj.vertex_groups.new(name=bone).add(range(len(obj.data.vertices)), 1, "REPLACE")
    obj.modifiers.new("Skin", "ARMATURE").object = rig
    return obj


def character():
    """Skin with shape keys, teeth on a jaw bone, a mirrored beard on a driver, and a hat on a constraint."""
    rig = armature(bones=("head", "jaw", "hat", "arm"), roll=0.4)
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones["jaw"].parent = rig.data.edit_bones["head"]
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.location, rig.rotation_euler.z, rig.scale = (1, 2, 0.5), 0.6, (1.5,) * 3
    rig.pose.bones["head"].rotation_quaternion = (math.cos(0.1), 0, math.sin(0.1), 0)
    follow = rig.pose.bones["hat"].constraints.new("COPY_ROTATION")
    follow.target, follow.subtarget = rig, "jaw"
    head = skinned(keyed_mesh(parent=rig), rig, "head")
    head.data.shape_keys.key_blocks["mouthSmileLeft"].value = 0.6
    teeth = keyed_mesh("Teeth", (), parent=rig, size=0.3)
    teeth.parent_type, teeth.parent_bone = "BONE", "jaw"
    beard = keyed_mesh("Beard", ["stretch"], parent=rig, size=0.4)
    for block in beard.data.shape_keys.key_blocks:
        for point in block.data:
            point.co.x += 0.5
    for vertex in beard.data.vertices:
        vertex.co.x += 0.5
    beard.modifiers.new("Mirror", "MIRROR")
    skinned(beard, rig, "head")
    source = head.data.shape_keys, 'key_blocks["jawOpen"].value'
    drive(beard.data.shape_keys, 'key_blocks["stretch"].value', *source, "min(1, 2 * a)")
    skinned(keyed_mesh("Hat", (), size=0.5), rig, "hat")
    keyed_mesh("Rock", (), location=(9, 0, 0))
    head.mouthwright.jaw_bone = "jaw"
    return head


def line(speaker, name, phones=MA_FOO, start=1):
    cues = phone_file(Path(), phones, name=f"{name}.phones")
    api.import_cues(bpy.context.scene, speaker, cues, start_frame=start)


def wave_arm():
    bone = bpy.data.objects["Rig"].pose.bones["arm"]
    for frame, height in ((1, 0.2), (30, 1.0)):
        bone.location.z = height
        bone.keyframe_insert("location", frame=frame)
    bpy.data.objects["Rig"].animation_data.action.name = "Wave"


def assert_moves_alike(found, expected, moving=0.02):
    for name, wanted in expected.items():
        got = found[name][:, nearest(wanted[0], found[name][0])]
        assert np.abs(got - wanted).max() < 1e-3, name
        assert np.abs(wanted - wanted[0]).max() > moving, name


def sounds(*names):
    for name in names:
        path = Path("lines", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_wav(path, vowel_burst(0.2, 0.5, 0.8))


@FORMATS
def test_each_line_moves_skin_bones_and_driven_keys_as_its_bake_does(suffix):
    head = character()
    line(head, "first")
    line(head, "second", OO_AH, start=101)
    api.bake(bpy.context.scene, head)
    baked = {"first": points(PARTS, range(1, 50)), "second": points(PARTS, range(101, 138))}
    wave_arm()
    save(Path("shot.blend").absolute())

    assert run(f"shot.blend -o out{suffix}") == 0

    imported = Imported(Path(f"out{suffix}").absolute())
    assert sorted(imported.clips) == ["first", "second"]
    assert "Rock" not in bpy.data.objects
    for name, expected in baked.items():
        imported.play(name)
        assert_moves_alike(points(PARTS, range(len(expected["Head"]))), expected)


@pytest.mark.skipif(not gltf_validator.is_installed(), reason="build.py test installs it where there is npm")
@pytest.mark.parametrize("flags", ["--acting 1 --step 2 --with-actions", "--whole-shot"])
def test_khronos_finds_no_fault(flags):
    head = character()
    line(head, "first")
    line(head, "silence", ["SIL"], start=101)
    wave_arm()
    save(Path("shot.blend").absolute())

    assert run(f"shot.blend -o out.glb {flags}") == 0

    # Blender's exporter always puts a skinned mesh under its armature.
    found = gltf_validator.problems(Path("out.glb"))
    assert [problem for problem in found if not problem.startswith("NODE_SKINNED_MESH_NON_ROOT")] == []
    Path("cut.glb").write_bytes(Path("out.glb").read_bytes()[:-8])
    assert len(gltf_validator.problems(Path("cut.glb"))) > len(found)


@pytest.mark.parametrize("make", [character, talker])
def test_a_clip_starts_and_ends_at_rest_however_abrupt_its_line(make):
    head, parts = make(), ["Head", "Teeth"]
    rest = points(parts, range(1))
    line(head, "cry", ("AA", "M", "AA"))
    save(Path("shot.blend").absolute())

    assert run("shot.blend -o out.glb --acting 2 --mood happy") == 0

    Imported(Path("out.glb")).play("cry")
    duration = listed()["cry"]["duration"]
    assert 0.75 < duration < 1.7
    for name, found in points(parts, range(round(24 * duration) + 1)).items():
        found = found[:, nearest(rest[name][0], found[0])]
        assert np.abs(found[[0, -1]] - rest[name]).max() < 1e-4
    assert played("Head", "jawOpen", [2])[0] > 0.3
    smile = played("Head", "mouthSmileLeft", [0, 1, 16])
    assert 0 <= smile[1] - smile[0] < 0.2 * (smile[2] - smile[0])
    assert ("head" if make is character else "Head", "rotation") in animations()["cry"]


def test_the_users_actions_come_along_only_if_asked_for():
    line(character(), "first")
    wave_arm()
    save(Path("shot.blend").absolute())

    assert run("shot.blend -o out.glb") == 0
    alone = animations()
    assert run("shot.blend -o out.glb --with-actions") == 0

    assert list(alone) == ["first"]
    assert "arm" not in {node for node, _ in alone["first"]}
    assert animations() == alone | {"Wave": {("arm", "translation")}}


def test_polish_and_a_lines_own_style_are_in_its_clip():
    scene, head = bpy.context.scene, talker()
    line(head, "polished")
    line(head, "plain", start=101)
    line(head, "mumbled", start=201)
    api.direct(scene, scene.mouthwright.lines[2].name, style="mumble")
    api.bake(scene, head)
    polish(head, AH, 0.97)
    api.flatten(scene, head)
    save(Path("shot.blend").absolute())

    assert run("shot.blend -o out.glb") == 0

    imported, jaws = Imported(Path("out.glb")), {}
    for name in imported.clips:
        imported.play(name)
        jaws[name] = played("Teeth", "jawOpen", [AH - 1])[0]
    assert jaws["polished"] == pytest.approx(0.97, abs=1e-3)
    assert jaws["mumbled"] < 0.6 * jaws["plain"] < 0.5


def test_a_sound_of_a_folder_is_heard_with_its_transcript_and_moves_as_its_own_bake(sound_strips):
    talker()
    save(Path("shot.blend").absolute())
    Path("lines/act 1").mkdir(parents=True)
    Path("lines/act 1/grüß.ogg").write_bytes(DEMO_LINE.read_bytes())
    words = DEMO_LINE.with_suffix(".txt").read_text().strip()
    Path("lines/act 1/grüß.txt").write_text(f"[happy] {words}")
    flags = ["--object", "Head", "--preset", "cartoon"]
    assert cli.main(["bake", "shot.blend", "--audio", "lines/act 1/grüß.ogg", "-o", "b.blend", *flags]) == 0
    reopen(Path("b.blend").absolute())
    keys = ("jawOpen", "mouthClose", "mouthSmileLeft")
    baked = [played("Head", name, range(9, 70)) for name in keys]

    assert cli.main(["clips", "shot.blend", "lines", "-o", "game/out.glb", *flags]) == 0

    ((name, clip),) = listed("game/out.json").items()
    Imported(Path("game/out.glb")).play(name)
    assert (name, clip["sound"]) == ("act 1_grüß", "../lines/act 1/grüß.ogg")
    assert len(clip["words"]) == len(words.split())
    assert np.array([played("Head", name, range(8, 69)) for name in keys]) == pytest.approx(
        np.array(baked), abs=2e-3
    )
    assert min(row.max() for row in baked) > 0.05


def test_loose_eyes_come_along_and_the_set_stays_behind():
    line(talker(), "first")
    keyed_mesh("Eyes", (), location=(0, -0.3, 0.2), size=0.2)
    keyed_mesh("Room", (), size=20)
    keyed_mesh("Cup", (), location=(2, 0, 0), size=0.2)
    save(Path("shot.blend").absolute())

    assert run("shot.blend -o out.blend") == 0

    assert sorted(reopen(Path("out.blend").absolute()).objects.keys()) == ["Eyes", "Head", "Teeth"]


@pytest.mark.parametrize(("suffix", "with_meshes"), [(".blend", True), (".blend", False), (".glb", False)])
def test_an_overridden_character_plays_even_if_its_meshes_are_linked(suffix, with_meshes):
    scene, home = bpy.context.scene, bpy.data.collections.new("Anna")
    bpy.data.objects.remove(character().parent.children[0])  # the beard, whose driver Blender would not remap
    for obj in scene.objects:
        home.objects.link(obj)
    scene.collection.children.link(home)
    save(Path("library.blend").absolute())
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(Path("library.blend").absolute()), link=True) as (_, linked):
        linked.collections = ["Anna"]
    scene = bpy.context.scene
    scene.collection.children.link(anna := linked.collections[0])
    anna.override_hierarchy_create(scene, scene.view_layers[0], do_fully_editable=True)
    if anna in scene.collection.children.values():
        scene.collection.children.unlink(anna)
    head = scene.objects["Head"]
    if with_meshes:
        head.data = head.data.override_create(remap_local_usages=True)
    line(head, "first")
    save(Path("shot.blend").absolute())

    assert run(f"shot.blend -o out{suffix}") == 0

    Imported(Path(f"out{suffix}").absolute()).play("first")
    assert played("Head", "jawOpen", [AH - 1])[0] > 0.3


@pytest.mark.parametrize("arguments", ["-o out.glb", "-o out.fbx", "--whole-shot -o first.glb"])
def test_what_follows_by_a_modifier_or_a_constraint_comes_along_and_moves(arguments):
    scene, head = bpy.context.scene, character()
    rig, smile = head.parent, head.data.shape_keys.key_blocks["mouthSmileLeft"]
    rig.data.pose_position, smile.value = "REST", 0
    for name, leader in (("Brow", "Head"), ("Lash", "Brow")):
        follower = keyed_mesh(name, ())
        follower.matrix_world = rig.matrix_basis
        follower.modifiers.new("Follow", "SURFACE_DEFORM").target = scene.objects[leader]
        with bpy.context.temp_override(object=follower):
            bpy.ops.object.surfacedeform_bind(modifier="Follow")
        bpy.context.view_layer.update()
    rig.data.pose_position, smile.value = "POSE", 0.6
    hold = keyed_mesh("Stud", (), size=0.2).constraints.new("CHILD_OF")
    hold.target, hold.subtarget = rig, "jaw"
    scene.frame_end = 50
    line(head, "first")
    save(Path("shot.blend").absolute())
    api.bake(scene, head)
    expected = points(["Brow", "Lash", "Stud"], range(1, 50))

    assert run(f"shot.blend {arguments}") == 0

    Imported(Path(arguments.split()[-1])).play("first")
    assert_moves_alike(points(list(expected), range(49)), expected)


@pytest.mark.parametrize("kind", ["MIRROR", "DECIMATE"])
def test_a_modifier_is_applied_even_if_a_shape_key_changes_its_topology(kind):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=6, y_subdivisions=6)
    head, head.name = bpy.context.object, "Head"
    for vertex in head.data.vertices:
        vertex.co.x += 1
        vertex.co.z = vertex.co.y**2
    head.shape_key_add(name="Basis")
    gape = head.shape_key_add(name="MouthOpen", from_mix=False)
    gape.value = 0
    for point in gape.data:
        point.co.x += 0.1  # off the mirror's plane
        point.co.z -= point.co.x**2
    modifier = head.modifiers.new("Modifier", kind)
    if kind == "DECIMATE":
        modifier.ratio = 0.5
    rest = points(["Head"], [1])["Head"][0]
    line(head, "first")
    save(Path("shot.blend").absolute())

    assert run("shot.blend -o out.fbx") == 0

    Imported(Path("out.fbx")).play("first")
    found, opening = points(["Head"], [0, AH - 1])["Head"], played("Head", "MouthOpen", [AH - 1])[0]
    assert found[0] == pytest.approx(rest, abs=1e-4) and opening > 0.3
    across = np.abs(rest[:, 0]) + 0.1
    # Decimate leaves a vertex up to half a cell from the one that it follows.
    slack = 1e-3 if kind == "MIRROR" else 0.2
    assert np.sqrt((rest[:, 2] - found[1, :, 2]) / opening) == pytest.approx(across, abs=slack)


def test_a_skeleton_that_hangs_from_its_own_skin_comes_back_from_fbx():
    rig = armature(bones=("head", "jaw"))
    head = skinned(keyed_mesh(location=(1, 2, 3)), rig, "jaw")
    rig.parent, rig.matrix_parent_inverse.translation.x, head.mouthwright.jaw_bone = head, 0.5, "jaw"
    keyed_mesh("Collar", (), parent=head)
    speak(head, Path())
    expected = points(["Head", "Collar"], range(1, 40))
    save(Path("shot.blend").absolute())

    assert run("shot.blend -o out.fbx") == 0

    Imported(Path("out.fbx")).play("line")
    found = points(list(expected), range(39))
    assert found["Collar"] == pytest.approx(expected.pop("Collar"), abs=1e-4)
    assert_moves_alike(found, expected)


def test_a_bone_keeps_its_place_below_one_that_is_sheared():
    rig = armature(bones=("jaw", "stretched", "sheared", "tip"))
    bpy.ops.object.mode_set(mode="EDIT")
    _, stretched, sheared, tip = rig.data.edit_bones
    sheared.parent, sheared.tail, sheared.inherit_scale = stretched, (1, -1, 0), "NONE"
    tip.parent, tip.head, tip.tail = sheared, (3, 0, 2), (3, 0, 3)
    bpy.ops.object.mode_set(mode="OBJECT")
    head = keyed_mesh(parent=rig)
    drive(
        rig, 'pose.bones["stretched"].scale', head.data.shape_keys, 'key_blocks["jawOpen"].value', "1 + a", 1
    )
    line(head, "first")
    save(Path("shot.blend").absolute())

    assert run("shot.blend -o out.glb") == 0

    Imported(Path("out.glb")).play("first")
    assert played("Head", "jawOpen", [AH - 1])[0] > 0.3
    assert bone_at("Rig", "tip", AH - 1, "head")[:] == pytest.approx((3, 0, 2), abs=1e-3)
    along = bone_at("Rig", "sheared", AH - 1).normalized()
    assert along[:] == pytest.approx(bone_at("Rig", "sheared", 0).normalized()[:], abs=1e-3)


def test_edits_after_flatten_are_in_the_clip_of_their_line():
    scene, head = bpy.context.scene, talker()
    line(head, "edited")
    line(head, "plain", start=101)
    key(head, "jawOpen", {1: 0.05, 150: 0.05})
    api.bake(scene, head)
    api.flatten(scene, head)
    key(head, "jawOpen", {AH: 0.97})
    expected = {
        name: played("Head", "jawOpen", range(n, n + 49)) for name, n in (("edited", 1), ("plain", 101))
    }
    save(Path("shot.blend").absolute())

    assert run("shot.blend -o out.glb") == 0

    imported = Imported(Path("out.glb"))
    for name, values in expected.items():
        imported.play(name)
        assert played("Head", "jawOpen", range(49)) == pytest.approx(values, abs=0.01)


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_shot_does_not_drop_a_line_that_came_after_flatten(is_edited, capsys):
    scene, head = bpy.context.scene, talker()
    scene.frame_end = 110
    line(head, "first")
    api.bake(scene, head)
    api.flatten(scene, head)
    if is_edited:
        key(head, "jawOpen", {AH: 0.97})
    line(head, "later", start=61)
    save(Path("shot.blend").absolute())

    assert run("shot.blend --whole-shot -o out.glb") == int(is_edited)

    Imported(Path("out.glb")).play("out")
    first, later = played("Head", "jawOpen", [AH - 1, AH + 59])
    if is_edited:
        assert first == pytest.approx(0.97) and "has been edited" in capsys.readouterr().err
    else:
        assert later == pytest.approx(first, abs=0.01) and later > 0.3


@pytest.mark.parametrize("flag", ["", "--whole-shot"])
def test_the_listing_names_no_file_that_a_packed_sound_has_outlived(sound_strips, flag, capsys):
    head = talker()
    for name, start in (("kept", 1), ("gone", 61)):
        sounded_line(head, Path().absolute(), name, start)
        bpy.data.sounds[f"{name}.wav"].pack()
    Path("gone.wav").unlink()
    save(Path("shot.blend").absolute())

    assert run(f"shot.blend {flag} -o out.glb") == 0

    entries = listed()["out"]["lines"] if flag else listed().values()
    assert [entry["sound"] for entry in entries] == ["kept.wav", None]
    assert "'gone.wav' is only packed" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_a_shot_plays_what_moves_inside_its_instances(suffix):
    scene, head = bpy.context.scene, character()
    speak(head, Path())
    scene.frame_end = 30
    anna, pair = (bpy.data.collections.new(name) for name in ("Anna", "Pair"))
    for obj in (head.parent, *head.parent.children, scene.objects["Hat"]):
        anna.objects.link(obj)
    anna.instance_offset = (1, 2, 0)
    inner, outer = empty("Inner"), empty("Outer")
    pair.objects.link(inner)
    for holder, collection in ((inner, anna), (outer, pair)):
        holder.instance_type, holder.instance_collection = "COLLECTION", collection
        holder.location.x, holder.rotation_euler.z = 5, 1
    for frame, height in ((1, 0), (30, 2)):
        outer.location.z = height
        outer.keyframe_insert("location", frame=frame)
    expected = {f"Outer Inner {name}": [] for name in PARTS}
    for frame in range(1, 31):
        scene.frame_set(frame)
        for each in bpy.context.evaluated_depsgraph_get().object_instances:
            if each.parent and each.parent.name == "Outer" and each.object.name in PARTS:
                places = [each.matrix_world @ vertex.co for vertex in each.object.data.vertices]
                expected[f"Outer Inner {each.object.name}"].append(places)
    for obj in (*anna.objects, inner):
        scene.collection.objects.unlink(obj)
    save(Path("shot.blend").absolute())

    assert run(f"shot.blend --whole-shot -o out{suffix}") == 0

    Imported(Path(f"out{suffix}")).play("out")
    assert_moves_alike(points(list(expected), range(30)), {n: np.array(rows) for n, rows in expected.items()})


@pytest.mark.parametrize("arguments", ["-o out.glb", "-o out.fbx", "--whole-shot -o first.glb"])
def test_hooks_and_posed_lattices_move_as_in_the_bake(arguments):
    scene, head = bpy.context.scene, character()
    rig, hat = head.parent, scene.objects["Hat"]
    hook = head.modifiers.new("Chin", "HOOK")  # after the skin
    hook.object, hook.subtarget = rig, "jaw"
    hook.vertex_indices_set([0, 1])
    cage = bpy.data.objects.new("Cage", bpy.data.lattices.new("Cage"))
    scene.collection.objects.link(cage)
    cage.vertex_groups.new(name="jaw").add(range(4), 1, "REPLACE")
    cage.modifiers.new("Skin", "ARMATURE").object = rig
    hat.modifiers.new("Squash", "LATTICE").object = cage
    hat.modifiers.move(1, 0)  # before the skin
    scene.frame_end = 50
    line(head, "first")
    save(Path("shot.blend").absolute())
    api.bake(scene, head)
    expected = points(PARTS, range(1, 50))

    assert run(f"shot.blend {arguments}") == 0

    Imported(Path(arguments.split()[-1])).play("first")
    assert_moves_alike(points(PARTS, range(49)), expected)


def test_what_hangs_from_a_skinned_mesh_in_a_group_keeps_its_place():
    holder = empty("Holder")
    holder.location.x = 3
    keyed_mesh("Badge", (), parent=skinned(keyed_mesh(parent=holder), armature(bones=["head"]), "head"))
    bpy.context.scene.frame_end = 2
    expected = points(["Badge"], range(1, 3))
    save(Path("shot.blend").absolute())

    assert run("shot.blend --whole-shot -o out.glb") == 0

    Imported(Path("out.glb")).play("out")
    middle = points(["Badge"], range(2))["Badge"].mean(axis=1)
    assert middle == pytest.approx(expected["Badge"].mean(axis=1), abs=1e-4)


def test_a_mesh_that_slides_over_its_shrinkwrap_target_stays_on_it():
    bpy.ops.mesh.primitive_ico_sphere_add()
    ball, patch = bpy.context.object, keyed_mesh("Patch", (), size=0.3)
    patch.modifiers.new("Wrap", "SHRINKWRAP").target = ball
    for frame, place in ((1, (0, 0, 1.5)), (5, (1, 0, 0.5))):
        patch.location = place
        patch.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_end = 5
    expected = points(["Patch"], range(1, 6))
    save(Path("shot.blend").absolute())

    assert run("shot.blend --whole-shot -o out.glb") == 0

    Imported(Path("out.glb")).play("out")
    assert_moves_alike(points(["Patch"], range(5)), expected)


def test_a_deformer_that_shape_keys_cannot_hold_is_refused(capsys, monkeypatch):
    bpy.ops.mesh.primitive_grid_add()
    bpy.context.object.modifiers.new("Ripples", "WAVE")
    save(Path("shot.blend").absolute())
    monkeypatch.setattr(deformers, "MOST_DIRECTIONS", 3)

    assert run("shot.blend --whole-shot -o out.glb") == 1

    assert "'Ripples' moves 'Grid'" in capsys.readouterr().err and not Path("out.glb").exists()


def test_the_listing_times_visemes_from_the_start_of_the_clip():
    line(talker(), "my", ("SIL", "M", "AY", "SIL"), start=40)
    save(Path("shot.blend").absolute())

    assert run("shot.blend -o out.glb") == 0

    assert [tuple(row.values()) for row in listed()["my"]["visemes"]] == [
        ("sil", 0, 0.25),
        ("PP", 0.25, 0.5),
        ("aa", 0.5, 0.65),
        ("ih", 0.65, 0.75),
        ("sil", 0.75, 1),
    ]


def test_a_bad_sound_is_named_and_only_what_changed_is_analysed_again(capsys, monkeypatch):
    talker()
    save(Path("shot.blend").absolute())
    sounds("a.wav", "b.wav", "d.WAV", ".hidden.wav")
    Path("lines/c.wav").write_text("not a sound")
    monkeypatch.setattr(hearing, "FEW", 2)
    monkeypatch.setattr(worker, "cores", lambda: 2)

    assert run("shot.blend lines -o out.glb") == 1
    said = capsys.readouterr().err
    assert "c.wav" in said and "3 newly analysed" in said
    assert list(animations()) == list(listed()) == ["a", "b", "d"]
    in_children = listed()["a"]["visemes"]

    sounds("c.wav")
    assert run("shot.blend lines -o out.glb") == 0
    assert "4 clips" in (said := capsys.readouterr().err) and "1 newly analysed" in said
    assert listed()["c"]["visemes"] == in_children

    Path("lines/a.txt").write_text("ah")
    for kept in Path(".mouthwright-analyses").rglob("*.json"):
        kept.write_text(kept.read_text()[:-9])
    monkeypatch.undo()
    monkeypatch.chdir(Path(bpy.data.filepath).parent)
    assert run("shot.blend lines -o out.glb") == 0
    assert "4 newly analysed" in capsys.readouterr().err
    assert [row["word"] for row in listed()["a"]["words"]] == ["ah"]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_linked_folders_are_followed_but_not_in_circles():
    sounds("own/a.wav", "shared/b.wav")
    Path("lines/own/more").symlink_to("../shared")
    Path("lines/shared/back").symlink_to("../own")
    Path("lines/own/up").symlink_to("..")

    assert sounds_in(Path("lines/own")) == [Path("lines/own/a.wav"), Path("lines/own/more/b.wav")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("lines -o shot.blend", "is an input"),
        ("lines -o out.obj", ".glb, .fbx or .blend"),
        ("lines -o package.glb", "package.json already holds something"),
        ("lines -o notes.fbx", "notes.fbx already holds something"),
        ("nowhere -o out.glb", "is not a folder"),
        ("broken -o out.glb", "bad.wav"),
        ("-o out.glb", "has no line"),
        ("lines --object Rock -o out.glb", "no shape keys"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(arguments, cause, capsys):
    talker()
    keyed_mesh("Rock", (), location=(9, 0, 0))
    save(Path("shot.blend").absolute())
    sounds("a.wav")
    Path("broken").mkdir()
    for name in ("package.json", "notes.fbx", "broken/bad.wav"):
        Path(name).write_text('{"version": 1}')
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}

    assert run(f"shot.blend {arguments}") == 1

    assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_the_whole_shot_is_one_animation_of_speech_and_the_animators_keys(suffix):
    scene, head = bpy.context.scene, character()
    scene.frame_start, scene.frame_end = 11, 60
    key(head, "eyeBlinkLeft", {11: 0, 15: 1, 19: 0})
    rock, cart = scene.objects["Rock"], empty("Cart")
    scene.objects["Rig"].parent, scene.objects["Hat"].parent = cart, scene.objects["Rig"]
    for frame, turn in ((11, 0), (60, 7)):
        rock.rotation_euler.z, rock.scale.x, cart.location.x = turn, 1 + turn, turn
        for obj, name in ((rock, "rotation_euler"), (rock, "scale"), (cart, "location")):
            obj.keyframe_insert(name, frame=frame)
    line(head, "first", start=17)
    save(Path("shot.blend").absolute())
    api.bake(scene, head)
    expected = points([*PARTS, "Rock"], range(11, 61))

    assert run(f"shot.blend --whole-shot -o out{suffix}") == 0

    imported = Imported(Path(f"out{suffix}"))
    assert list(imported.clips) == ["out"]
    imported.play("out")
    assert_moves_alike(points(list(expected), range(50)), expected)
    (spoken,) = listed()["out"]["lines"]
    assert (spoken["speaker"], spoken["start"], spoken["visemes"][1]["start"]) == ("Head", 0.25, 0.75)


@pytest.mark.parametrize(("suffix", "kind"), [(".glb", "skinned"), (".fbx", "skinned"), (".glb", "text")])
def test_what_a_shot_hides_for_a_time_shrinks_to_a_point_without_its_children(suffix, kind):
    if kind == "text":
        bpy.ops.object.text_add()
        ghost, ghost.name = bpy.context.object, "Ghost"
    else:
        ghost = skinned(keyed_mesh("Ghost", ["grin"], parent=(rig := armature())), rig, "head")
        ghost.data.shape_keys.key_blocks["grin"].value = 1
    keyed_mesh("Lamp", (), parent=ghost)
    for frame, is_hidden in ((1, True), (5, False)):
        for name in ("hide_render", "hide_viewport"):
            setattr(ghost, name, is_hidden)
            ghost.keyframe_insert(name, frame=frame)
    bpy.context.scene.frame_end = 9
    bpy.context.scene.frame_set(1)
    save(Path("shot.blend").absolute())

    assert run(f"shot.blend --whole-shot -o out{suffix}") == 0

    Imported(Path(f"out{suffix}")).play("out")
    assert [are_shown(["Ghost", "Lamp"], frame) for frame in range(6)] == [["Lamp"]] * 4 + [
        ["Ghost", "Lamp"]
    ] * 2


def are_shown(names, frame):
    return [name for name, rows in points(names, [frame]).items() if np.ptp(rows[0], axis=0).max() > 1e-4]


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_mouths_that_a_driver_shows_play_in_a_clip_and_what_it_never_shows_stays_behind(suffix):
    rig, names = armature(), [f"Plate {index}" for index in range(len(BLAIR))]
    for index, label in enumerate(BLAIR):
        rig["mouth"] = index
        rig.keyframe_insert('["mouth"]', frame=1)
        shelve(rig, label)
    rig["mouth"] = 0
    for index, name in enumerate([*names, "Spare"]):
        plate = skinned(keyed_mesh(name, (), parent=rig), rig, "head")
        for path in ("hide_render", "hide_viewport"):
            drive(plate, path, rig, '["mouth"]', f"a != {index}")
    say(rig, Path())
    save(Path("shot.blend").absolute())

    assert run(f"shot.blend -o out{suffix}") == 0

    imported = Imported(Path(f"out{suffix}"))
    assert "Spare" not in bpy.data.objects
    imported.play("line")
    present = [name for name in names if name in bpy.data.objects]
    assert [are_shown(present, frame) for frame in (0, *STEADY.values())] == [
        [names[BLAIR.index(label)]] for label in ("rest", *SHOWN.values())
    ]


def test_a_baked_character_that_enters_later_keeps_its_held_slider_and_keyed_setting():
    head = talker()
    key(head, "mouthSmileLeft", {1: 0.5})
    speak(head, Path())
    for frame, is_hidden in ((9, False), (1, True)):
        head.hide_render = head.children[0].hide_render = is_hidden
        for obj in (head, *head.children):
            obj.keyframe_insert("hide_render", frame=frame)
    head.mouthwright.jaw = 0.2
    head.mouthwright.keyframe_insert("jaw", frame=1)
    sounds("a.wav")
    save(Path("shot.blend").absolute())

    assert run("shot.blend lines -o out.glb") == 0

    Imported(Path("out.glb")).play("a")
    assert are_shown(["Head", "Teeth"], 0) == ["Head", "Teeth"]
    assert played("Head", "mouthSmileLeft", [0])[0] == pytest.approx(0.5)
    assert 0.01 < played("Head", "jawOpen", range(20)).max() < 0.2


def state():
    data = bpy.data
    return (
        all_keys(),
        [(obj.name, obj.select_get(), obj.matrix_world.copy()) for obj in data.objects],
        [len(each) for each in (data.actions, data.sounds, data.meshes, data.collections, data.scenes)],
        (len(compat.all_strips(bpy.context.scene)), bpy.context.scene.frame_current, data.filepath),
        played("Head", "jawOpen", [bpy.context.scene.frame_current]).tolist(),
    )


def test_the_button_and_the_api_leave_the_scene_as_it_was():
    scene, head = bpy.context.scene, talker()
    speak(head, Path())
    scene.frame_set(AH)
    sounds("a.wav")
    Path("lines/b.wav").touch()
    scene.mouthwright.clip_folder = str(Path("lines").absolute())
    paint = bpy.data.images.new("Paint", 2, 2)
    paint.pixels = [1, 0, 1, 1] * 4
    head.data.materials.append(skin := bpy.data.materials.new("Skin"))
    skin.use_nodes = True
    skin.node_tree.nodes.new("ShaderNodeTexImage").image = paint
    before = state()

    pick(head)
    assert bpy.ops.mouthwright.export_clips(filepath=str(Path("out.glb").absolute())) == {"FINISHED"}
    report = api.export_clips(scene, head, "own.blend")

    assert state() == before and paint.is_dirty and not paint.packed_file
    assert list(animations()) == ["a"]
    assert (report.clips, report.failures) == (("line",), ())
    Imported(Path("own.blend").absolute()).play("line")
    assert played("Teeth", "jawOpen", [AH - 1]) == pytest.approx(before[-1], abs=1e-4)
    assert bpy.data.images["Paint"].pixels[:4] == (1, 0, 1, 1)


def test_a_cancelled_export_writes_nothing():
    speak(talker(), Path())

    def cancel(done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        api.export_shot(bpy.context.scene, "out.glb", progress=cancel)
    with pytest.raises(MouthwrightError, match="not a 3D face"):
        api.export_clips(bpy.context.scene, api.add_mouth(bpy.context.scene), "out.glb")

    assert [path.name for path in Path().iterdir()] == ["line.phones"]


@pytest.mark.skipif(bool(bpy.app.binary_path), reason="there, children need the installed zip")
@pytest.mark.any_blender
def test_a_batch_job_is_redone_only_when_its_sounds_change(capsys):
    talker()
    save(Path("shot.blend").absolute())
    sounds("a.wav", "more/b.wav")
    job = 'command = "clips"\nscene = "shot.blend"\nfolder = "lines"\noutput = "lines/out.glb"\n'
    Path("jobs.toml").write_text(f"[[job]]\n{job}")

    assert [cli.main(["batch", "jobs.toml"]) for _ in range(2)] == [0, 0]
    assert capsys.readouterr().err.endswith("0 done, 1 skipped, 0 failed\n")

    sounds("more/c.wav")
    Path("lines/more/d.wav").touch()
    assert cli.main(["batch", "jobs.toml"]) == 1
    assert "d.wav" in capsys.readouterr().err
    assert list(animations("lines/out.glb")) == ["a", "more_b", "more_c"]
