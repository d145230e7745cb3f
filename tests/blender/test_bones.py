"""Jaw bones, poses and Rigify faces."""

import math
import sys

import bpy
import numpy as np
import pytest

from addon.blender import api, compat
from addon.blender.rig import posing

from .rigged import AH, MM, OO, armature, bone_at, drive, empty, face, speak
from .scenes import FACE_KEYS, WithoutAddon, closed_frames, keyed_mesh, played, save

pytestmark = pytest.mark.usefixtures("addon")


def drop_degrees(bone, frame):
    tail = bone_at("Rig", bone, frame)
    assert tail.x == pytest.approx(0, abs=0.01)
    return math.degrees(math.atan2(-tail.z, -tail.y) - math.atan2(0.3, 1))


def assert_jaw_talks(bone):
    assert 9 < drop_degrees(bone, AH) < 18
    assert [drop_degrees(bone, frame) for frame in (1, MM, 60)] == pytest.approx([0, 0, 0], abs=0.5)


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ", "ZXY"])
@pytest.mark.parametrize("roll", [0, math.pi / 2, math.pi, 0.6])
def test_a_jaw_alone_drops_straight_whatever_its_roll_and_mode(tmp_path, mode, roll):
    rig = armature(bones=["head", "Jaw"], roll=roll, mode=mode)

    speak(rig, tmp_path)

    with WithoutAddon(save(tmp_path / "out.blend")):
        assert_jaw_talks("Jaw")


@pytest.mark.parametrize(
    ("bone", "keys"),
    [
        ("CC_Base_JawRoot", ["V_Open", "V_Explosive", "V_Dental_Lip", "V_Tight_O"]),
        ("CC_Base_JawRoot", ["Jaw_Open", "Mouth_Close", "Mouth_Pucker_Up_L"]),
        ("lowerjaw", ["eCTRLvAA", "eCTRLvM", "eCTRLvUW"]),
        ("lowerJaw", ["facs_jnt_JawOpen", "facs_bs_MouthPucker"]),
        ("jaw", ["mouthPucker", "mouthFunnel", "mouthSmileLeft", "mouthClose"]),
    ],
)
def test_the_bone_turns_too_where_keys_leave_the_teeth_to_it(tmp_path, bone, keys):
    head = keyed_mesh(keys=keys, parent=armature(bones=[bone]))

    assert not speak(head, tmp_path).warnings

    assert_jaw_talks(bone)
    assert played("Head", keys[0], [AH, OO]).max() > 0.3


def test_another_jaw_beside_keys_is_mentioned_and_turned_once_picked(tmp_path):
    head = keyed_mesh(parent=armature(bones=["jaw"]))
    assert "'jaw'" in speak(head, tmp_path).warnings[0]
    assert drop_degrees("jaw", AH) == pytest.approx(0, abs=1e-3)

    data = head.mouthwright
    data.jaw_bone, data.jaw_axis, data.jaw_degrees = "jaw", "-x", 30
    assert not api.bake(bpy.context.scene, head).warnings

    assert 20 < abs(drop_degrees("jaw", AH)) < 38


def test_a_jaw_that_drives_its_shape_key_is_turned(tmp_path):
    rig = armature(bones=["jaw"], mode="XYZ")
    head = keyed_mesh(keys=FACE_KEYS, parent=rig)
    path = 'pose.bones["jaw"].rotation_euler[0]'
    drive(head.data.shape_keys.key_blocks["jawOpen"], "value", rig, path, "abs(a) * 2")

    speak(head, tmp_path)

    assert 9 < drop_degrees("jaw", AH) < 18
    assert played("Head", "jawOpen", [AH])[0] > 0.3
    assert closed_frames("Head", [MM, AH]) == [MM]


@pytest.mark.parametrize("keyed", [None, (0, 0, 1, 0), (0.1, 1, 0, 0), (-0.1, -1, 0, 0)])
def test_an_axis_angle_jaw_opens_as_an_euler_one_does_and_adds_to_its_keys(tmp_path, keyed):
    drops = {}
    for mode in ("XYZ", "AXIS_ANGLE"):
        bpy.ops.wm.read_homefile(use_empty=True)
        rig = armature(bones=["jaw"], mode=mode, roll=0 if keyed and keyed[0] else 0.7)
        if keyed:
            bone = rig.pose.bones["jaw"]
            bone.rotation_axis_angle, bone.rotation_euler.x = keyed, keyed[0] * keyed[1]
            for name in ("rotation_axis_angle", "rotation_euler"):
                bone.keyframe_insert(name, frame=1)
        else:
            posing.preview(rig, face(rig), "aa")
            assert drop_degrees("jaw", 1) == pytest.approx(14, abs=1)
        speak(rig, tmp_path)
        bpy.context.scene.frame_set(AH)
        assert "up to date" in api.bake(bpy.context.scene, rig).summary
        drops[mode] = [part for frame in (1, MM, AH) for part in bone_at("Rig", "jaw", frame)]

    assert drops["AXIS_ANGLE"] == pytest.approx(drops["XYZ"], abs=0.01)
    assert abs(drop_degrees("jaw", AH) - drop_degrees("jaw", 1)) > 9
    api.clear(bpy.context.scene, rig)
    bpy.context.scene.frame_set(AH)
    assert rig.pose.bones["jaw"].rotation_axis_angle[:] == pytest.approx(keyed or (0, 0, 1, 0))


def test_an_axis_angle_jaw_that_is_turned_sideways_is_refused_and_can_be_switched_off(tmp_path):
    head = keyed_mesh(parent=armature(bones=["lowerJaw"], mode="AXIS_ANGLE"))
    head.parent.pose.bones["lowerJaw"].rotation_axis_angle = (0.2, 0, 0, 1)
    with pytest.raises(api.MouthwrightError, match="Axis Angle"):
        speak(head, tmp_path)

    head.mouthwright.jaw_axis = "off"
    api.bake(bpy.context.scene, head)

    assert "Cleared" in api.clear(bpy.context.scene, head).summary


def test_a_body_action_that_keys_every_bone_still_plays(tmp_path):
    rig = armature(bones=["arm", "jaw"])
    for frame in (1, 41):
        rig.pose.bones["arm"].location.y = frame - 1
        for bone in rig.pose.bones:
            bone.keyframe_insert("location", frame=frame)
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    body, expected = rig.animation_data.action, bone_at("Rig", "arm", AH)

    speak(rig, tmp_path)

    assert_jaw_talks("jaw")
    assert bone_at("Rig", "arm", AH) == expected
    api.clear(bpy.context.scene, rig)
    assert rig.animation_data.action == body


def pose_action(rig, name, bone, location):
    rig.pose.bones[bone].location = location
    rig.pose.bones[bone].keyframe_insert("location", frame=7)
    action, rig.animation_data.action = rig.animation_data.action, None
    action.name, rig.pose.bones[bone].location = name, (0, 0, 0)
    action.asset_mark()
    return action


@pytest.mark.parametrize("named", [True, False], ids=["named as visemes", "assigned"])
def test_pose_assets_blend_into_ordinary_keys(tmp_path, named):
    rig = armature(bones=["chin", "corner", "lip"])
    for viseme, bone in {"aa": "chin", "ou": "corner", "PP": "lip"}.items():
        action = pose_action(rig, f"viseme_{viseme}" if named else f"My {bone}", bone, (0, 1, 0))
        if not named:
            item = rig.mouthwright.visemes.add()
            item.name, item.action = viseme, action

    speak(rig, tmp_path)

    with WithoutAddon(save(tmp_path / "out.blend")):
        for bone, frame in {"lip": MM, "chin": AH, "corner": OO}.items():
            moved = {f: round(bone_at("Rig", bone, f, "head").length) for f in (1, MM, AH, OO, 60)}
            assert moved == dict.fromkeys(moved, 0) | {frame: 1}
        assert [len(compat.read_fcurves(a)) for a in bpy.data.actions if a.asset_data] == [3, 3, 3]


def test_a_captured_pose_takes_the_selected_bones_and_no_switches(tmp_path):
    rig, _scene = armature(bones=["arm", "chin"]), bpy.context.scene
    rig["IK_FK"] = 1.0
    drive(rig, "show_name", rig, '["IK_FK"]')
    for bone in rig.pose.bones:
        bone.location.y = 1
        (bone if hasattr(bone, "select") else bone.bone).select = bone.name == "chin"

    posing.capture(rig, face(rig), "aa")
    speak(rig, tmp_path)

    assert [round(bone_at("Rig", "chin", frame, "head").length) for frame in (MM, AH)] == [0, 1]
    assert [round(bone_at("Rig", "arm", frame, "head").length) for frame in (MM, AH)] == [1, 1]
    assert rig["IK_FK"] == 1


@pytest.fixture
def rigify():
    def classes():
        kinds = (bpy.types.Panel, bpy.types.Operator)
        return {cls for kind in kinds for cls in kind.__subclasses__() if cls.is_registered}

    before = classes()
    bpy.ops.preferences.addon_enable(module="rigify")
    yield
    bpy.ops.preferences.addon_disable(module="rigify")
    # Its modules, and the panels of a generated rig, would keep `bpy` alive, and the exit would hang.
    for cls in classes() - before:
        bpy.utils.unregister_class(cls)
    for name in [name for name in sys.modules if name.startswith("rigify")]:
        del sys.modules[name]


@pytest.mark.parametrize("upgraded", [False, True], ids=["stock face", "upgraded face"])
def test_a_generated_rigify_face_talks(tmp_path, rigify, upgraded):
    bpy.ops.object.armature_human_metarig_add()
    if upgraded:
        bpy.ops.pose.rigify_upgrade_face()
    bpy.ops.pose.rigify_generate()

    report = speak(bpy.data.objects["rig"], tmp_path)

    def measure_mm(frame):
        upper, lower = (bone_at("rig", f"DEF-lip.{side}.L", frame, "head") for side in "TB")
        corner, chin = bone_at("rig", "DEF-lip.T.L.001", frame), bone_at("rig", "DEF-chin", frame)
        return 1000 * np.array([upper.z - lower.z, 2 * corner.x, -upper.y, -chin.z])

    assert "Rigify" in report.summary
    assert not report.warnings
    gap, width, pout, drop = np.array([measure_mm(frame) - measure_mm(1) for frame in (MM, AH, OO)]).T
    assert -3 < gap[0] < 0.5
    assert gap[1] > 15
    assert drop[1] > 10
    assert width[2] < -12
    assert pout[2] > 4

    rig, aim = bpy.data.objects["rig"], empty("Aim")
    rig.pose.bones["root"].location.x, aim.location = 5, (6.5, -3, 1.9)
    api.configure(rig, acting=1, look_at=aim)
    assert not api.bake(bpy.context.scene).warnings
    for bone, least, most in (
        ("MCH-eye.L", 0.4, 0.62),
        ("MCH-eye.R", 0.4, 0.62),
        ("ORG-nose.002", 0.1, 0.45),
    ):
        start = bone if "eye" in bone else "ORG-face"
        ways = [bone_at("rig", bone, f) - bone_at("rig", start, f, "head") for f in range(1, 49, 6)]
        assert least < np.median([-way.x / way.y for way in ways]) < most

    def height_mm(bone, frame):
        """In the face's own space, which has Y up."""
        place = bone_at("rig", bone, frame, "head")
        return 1000 * (rig.pose.bones["head"].matrix.inverted() @ place).y

    api.configure(rig, acting=0, idle=True, look_at=None)
    api.direct(bpy.context.scene, bpy.context.scene.mouthwright.lines[0].name, mood="angry")
    api.bake(bpy.context.scene)
    gaps = [height_mm("DEF-lid.T.L.002", f) - height_mm("DEF-lid.B.L.002", f) for f in range(50, 130)]
    assert abs(min(gaps)) < 0.15 * max(gaps)
    assert height_mm("DEF-brow.T.L.003", AH) < height_mm("DEF-brow.T.L.003", 100) - 3


@pytest.mark.parametrize("slides", [True, False], ids=["a jaw that slides", "a jaw that turns"])
def test_an_auto_rig_pro_face_talks(tmp_path, slides):
    rig = armature(bones=["c_jawbone.x", "jawbone.x", "c_lips_smile.l", "c_lips_smile.r"], roll=0.4)
    bpy.ops.object.mode_set(mode="EDIT")
    for side, x in {"l": 0.5, "r": -0.5}.items():
        rig.data.edit_bones[f"c_lips_smile.{side}"].head.x = x
    rig.data.edit_bones["c_jawbone.x"].head = (0, -0.8 * slides, -0.24 * slides)
    bpy.ops.object.mode_set(mode="OBJECT")
    follows = rig.pose.bones["jawbone.x"].constraints.new("DAMPED_TRACK" if slides else "COPY_ROTATION")
    follows.target, follows.subtarget = rig, "c_jawbone.x"

    assert "Auto-Rig Pro" in speak(rig, tmp_path).summary

    assert_jaw_talks("jawbone.x")
    assert bone_at("Rig", "c_lips_smile.l", OO, "head").x < 0.42


def test_a_faceit_control_rig_moves_its_sliders_within_their_limits(tmp_path):
    rig = armature(bones=["c_jaw_target", "c_mouthPucker_slider"])
    for bone, (low, high) in zip(rig.pose.bones, [(-0.2, 0.01), (0, 0.04)], strict=True):
        limit = bone.constraints.new("LIMIT_LOCATION")
        limit.min_y, limit.max_y = low, high

    assert "Faceit" in speak(rig, tmp_path).summary

    for frame, bone, end in ((AH, "c_jaw_target", -0.2), (OO, "c_mouthPucker_slider", 0.04)):
        bpy.context.scene.frame_set(frame)
        assert 0.3 < rig.pose.bones[bone].location.y / end <= 1
