"""Acting and direction, on faces of each kind."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector

from addon.blender import api, store
from addon.blender.baking.cast import Cast
from addon.blender.dialogue import lines, takes
from addon.blender.targets.protocol import Job
from addon.blender.targets.speech_keys import KeyedAssessment
from addon.cli import main
from addon.errors import SettingError, TargetError
from addon.motion.arkit import CHANNELS
from addon.pipeline.triage import LineState

from .rigged import AH, MM, bone_at, empty, key
from .scenes import (
    DEMO_LINE,
    DEMO_WORDS,
    MA_FOO,
    all_keys,
    keyed_mesh,
    phone_file,
    played,
    reopen,
    save,
    write_wav,
)

pytestmark = pytest.mark.usefixtures("addon")
FRAMES = range(1, 49, 2)
VOWELS = [f"Fcl_MTH_{vowel}" for vowel in "AIUEO"]


def actor(name="Head", **placed):
    return keyed_mesh(name, CHANNELS, size=0.2, **placed)


def say(obj, folder, script="", *, start=1, phones=MA_FOO, **settings):
    scene = bpy.context.scene
    api.import_cues(scene, obj, phone_file(folder, phones), start_frame=start)
    line = store.stored_data(scene).lines[-1].name
    lines.find(scene, line).take.transcript = script
    api.configure(obj, **settings)
    return line


def bake():
    return api.bake(bpy.context.scene)


def states(obj):
    character = Cast(bpy.context.scene).character_of(obj)
    return list(character.target.assess(Job(character)).states.values())


def matrices(obj, bone="", frames=FRAMES):
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        found.append(obj.matrix_world @ (obj.pose.bones[bone].matrix if bone else Matrix()))
    return found


def turns(posed, rest):
    """(frames, 3) degrees about the world's axes."""
    return np.degrees([(m.to_quaternion() @ rest.to_quaternion().inverted()).to_euler()[:] for m in posed])


def skeleton(neck, head, eyes=(), *, mode="QUATERNION", along_y=False, roll=0.0):
    """With a face on it. along_y is how FBX brings a rig in."""
    rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    rig.rotation_euler.x = math.pi / 2 * along_y
    bpy.ops.object.mode_set(mode="EDIT")
    places = [("spine", (0, 0, 1), (0, 0, 1.4), ""), (neck, (0, 0, 1.4), (0, 0, 1.5), "spine")]
    places += [(head, (0, 0, 1.5), (0, 0, 1.7), neck)]
    places += [
        (eye, (x, -0.08, 1.6), (x, -0.12, 1.6), head) for eye, x in zip(eyes, (0.03, -0.03), strict=False)
    ]
    for name, *ends, parent in places:
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = ((x, z, -y) if along_y else (x, y, z) for x, y, z in ends)
        bone.parent, bone.roll = rig.data.edit_bones.get(parent), roll
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in rig.pose.bones:
        bone.rotation_mode = mode
    return rig, keyed_mesh(parent=rig)


def capture(obj, folder, pitch=0, yaw=0, roll=0):
    path = folder / "capture.csv"
    rows = "".join(f"{time},0.3,{pitch},{yaw},{roll}\n" for time in (0, 2))
    path.write_text(f"time,jawOpen,headPitch,headYaw,headRoll\n{rows}")
    api.import_cues(bpy.context.scene, obj, path, start_frame=1)
    return bake()


@pytest.mark.parametrize(
    ("names", "options"),
    [
        (("neck", "head", ("eye.L", "eye.R")), {"mode": "XYZ"}),
        (
            ("mixamorig:Neck", "mixamorig:Head", ("mixamorig:LeftEye", "mixamorig:RightEye")),
            {"along_y": True},
        ),
        (("J_Bip_C_Neck", "J_Bip_C_Head", ("J_Adj_L_FaceEye", "J_Adj_R_FaceEye")), {"roll": 1.0}),
        (
            ("CC_Base_NeckTwist01", "CC_Base_Head", ("CC_Base_L_Eye", "CC_Base_R_Eye")),
            {"mode": "ZXY", "roll": 2.0},
        ),
        (("Hals", "Kopf", ("Auge1", "Auge2")), {}),
    ],
)
def test_head_neck_and_eyes_turn_to_the_target_and_clear_undoes_it(tmp_path, names, options):
    rig, face = skeleton(*names, **options)
    neck, head, eyes = names
    target = empty("Target")
    target.location = Vector((0, 0, 1.58)) + 3 * Vector((math.sin(0.5), -math.cos(0.5), 0.1))
    rest = {name: matrices(rig, name, [1])[0] for name in (neck, head, *eyes)}
    picks = {"neck_bone": neck, "head_bone": head, "left_eye_bone": eyes[0], "right_eye_bone": eyes[1]}
    say(face, tmp_path, acting=1, look_at=target, **(picks if head == "Kopf" else {}))

    assert not bake().warnings

    turned = {name: np.median(turns(matrices(rig, name), rest[name]), axis=0) for name in rest}
    assert 2 < turned[neck][2] < turned[head][2] < 22
    for eye in eyes:
        assert turned[eye][[0, 2]] == pytest.approx([-5.7, 28.6], abs=3.5)
    api.clear(bpy.context.scene, face)
    assert not all_keys()
    assert np.abs(turns(matrices(rig, head), rest[head])).max() < 1e-3


@pytest.mark.parametrize("kind", ["bones", "euler", "quaternion"])
@pytest.mark.parametrize(("angle", "axis", "sign"), [("pitch", 0, -1), ("yaw", 2, 1), ("roll", 1, 1)])
def test_a_capture_turns_the_head_by_its_angles(tmp_path, kind, angle, axis, sign):
    obj, face = skeleton("neck", "head") if kind == "bones" else [actor()] * 2
    obj.rotation_mode = "QUATERNION" if kind == "quaternion" else "XYZ"
    bone = "head" * (kind == "bones")
    rest = matrices(obj, bone, [1])[0]

    capture(face, tmp_path, **{angle: 20})

    assert turns(matrices(obj, bone, [24]), rest)[0] == pytest.approx(20 * sign * np.eye(3)[axis], abs=0.5)


def test_an_unrigged_head_nods_about_its_own_neck_however_it_is_placed(tmp_path):
    head, teeth = actor(), keyed_mesh("Teeth", ["jawOpen"], size=0.05, location=(0, 0, 1.7))
    head.data.transform(Matrix.Translation((0, 0, 1.7)), shape_keys=True)
    for frame, angle in ((1, 0), (20, math.pi / 2)):
        for obj in (head, teeth):
            obj.rotation_euler.z = angle
            obj.keyframe_insert("rotation_euler", frame=frame)
    rest, theirs = matrices(head, frames=[30])[0], all_keys()

    capture(head, tmp_path, pitch=20)

    (nodded,), (riding,) = matrices(head, frames=[30]), matrices(teeth, frames=[30])
    assert turns([nodded], rest)[0] == pytest.approx([0, -20, 0], abs=0.5)
    assert (nodded @ Vector((0, 0, 1.7)) - Vector((0, 0, 1.7))).length < 0.03
    assert (riding.translation - nodded @ Vector((0, 0, 1.7))).length < 0.003
    api.clear(bpy.context.scene, head)
    assert all_keys() == theirs
    assert matrices(head, frames=[30])[0] == rest


def test_a_head_that_would_leave_its_eyes_behind_stays_still_and_says_so(tmp_path):
    head = actor()
    keyed_mesh("Eyeball", (), size=0.02)
    say(head, tmp_path, acting=1)

    assert "Parent it to 'Head'" in bake().warnings[0]
    assert not turns(matrices(head), Matrix()).any()
    assert played("Head", "eyeLookInLeft", FRAMES).any()
    assert states(head) == [LineState.BAKED]


def test_acting_adds_to_a_keyed_head_and_can_be_muted(tmp_path):
    rig, face = skeleton("neck", "head")
    rest, bone = matrices(rig, "head", [1])[0], rig.pose.bones["head"]
    bone.rotation_quaternion = Matrix.Rotation(math.radians(40), 3, "Y").to_quaternion()
    bone.keyframe_insert("rotation_quaternion", frame=1)
    say(face, tmp_path, acting=1)
    bake()

    acted = turns(matrices(rig, "head"), rest)
    rig.animation_data.nla_tracks["Mouthwright Acting"].mute = True

    assert 0.5 < np.abs(acted - [0, 0, 40]).max() < 12
    assert np.abs(turns(matrices(rig, "head"), rest) - [0, 0, 40]).max() < 1e-3
    assert states(face) == [LineState.BAKED]


def test_eyes_that_follow_a_target_bone_have_it_moved(tmp_path):
    rig, face = skeleton("neck", "head", ("MCH-eye.L",))
    bpy.ops.object.mode_set(mode="EDIT")
    target = rig.data.edit_bones.new("eye.L")
    target.head, target.tail, target.parent = (
        (0.03, -0.4, 1.6),
        (0.03, -0.4, 1.62),
        rig.data.edit_bones["head"],
    )
    bpy.ops.object.mode_set(mode="OBJECT")
    track = rig.pose.bones["MCH-eye.L"].constraints.new("DAMPED_TRACK")
    track.target, track.subtarget = rig, "eye.L"
    aim = empty("Aim")
    aim.location = (-1, -4, 1.58)
    say(face, tmp_path, idle=True, look_at=aim)
    bake()

    sight = [bone_at("Rig", "MCH-eye.L", f) - bone_at("Rig", "MCH-eye.L", f, "head") for f in FRAMES]

    assert np.median([-way.x / way.y for way in sight]) == pytest.approx(-0.25, abs=0.06)


def test_two_characters_look_at_each_other_and_each_is_stale_when_the_other_changes(tmp_path):
    anna, ben = actor("Anna"), actor("Ben", location=(1, -2, 0))
    say(anna, tmp_path, acting=1)
    answer = say(ben, tmp_path, start=60, acting=1)
    bake()
    assert states(anna) == states(ben) == [LineState.BAKED]
    assert np.median(turns(matrices(anna), Matrix())[:, 2]) > 6

    for change in (
        lambda: setattr(ben.location, "x", -1),
        lambda: setattr(lines.find(bpy.context.scene, answer).line, "start_frame", 80),
        lambda: api.configure(anna, look_at=ben),
        lambda: setattr(ben.location, "z", 0.1) or ben.keyframe_insert("location", frame=5),
    ):
        change()
        assert states(anna) == [LineState.CHANGED]
        bake()
        bpy.context.scene.frame_set(bpy.context.scene.frame_current + 7)
        assert states(anna) == states(ben) == [LineState.BAKED]
    assert np.median(turns(matrices(anna), Matrix())[:, 2]) < -6
    api.flatten(bpy.context.scene)
    assert states(anna) == states(ben) == [LineState.BAKED]


def test_a_line_keeps_its_acting_when_another_is_edited_and_takes_it_along(tmp_path):
    head, scene = actor(), bpy.context.scene
    first, second = say(head, tmp_path, acting=1), say(head, tmp_path, start=80)

    def acting(start):
        frames = range(start + 12, start + 36)
        weights = [played("Head", name, frames) for name in ("eyeBlinkLeft", "eyeLookInLeft", "browInnerUp")]
        return np.column_stack([turns(matrices(head, frames=frames), Matrix()), *weights])

    bake()
    before = acting(80)
    lines.find(scene, first).take.transcript = "[surprised] *Ma* foo?"
    bake()
    assert acting(80) == pytest.approx(before, abs=5e-3)
    lines.find(scene, second).line.start_frame = 133
    bake()
    assert acting(133) == pytest.approx(before, abs=5e-3)


def test_turning_acting_on_and_off_leaves_the_speech_and_its_polish(tmp_path):
    head = actor()
    say(head, tmp_path)
    bake()
    plain = all_keys()

    bpy.context.view_layer.objects.active = head
    bpy.ops.mouthwright.toggle_acting()
    assert bake().summary == "Updated 'Head'."
    assert turns(matrices(head), Matrix()).any()
    bpy.ops.mouthwright.toggle_acting()
    bake()

    assert all_keys() == plain


@pytest.mark.parametrize(
    ("keys", "script", "upper", "lower"),
    [
        (CHANNELS, "[disgusted]", "browDownLeft", "mouthUpperUpLeft"),
        (
            [*VOWELS, "Fcl_BRW_Angry", "Fcl_MTH_Angry", "Fcl_ALL_Angry"],
            "[mad]",
            "Fcl_BRW_Angry",
            "Fcl_MTH_Angry",
        ),
        ([*VOWELS, "Fcl_ALL_Joy"], "[happy]", "", "Fcl_ALL_Joy"),
        (["jawOpen", "mouthPucker", "Sad"], "[sad]", "", "Sad"),
        (["jawOpen", "mouthPucker", "Sad", "Gloom"], "[sad]", "", "Gloom"),
    ],
)
def test_a_mood_shows_without_acting_and_lets_the_lips_close(tmp_path, keys, script, upper, lower):
    head = keyed_mesh(keys=keys)
    say(head, tmp_path, script, lead=0)
    if lower == "Gloom":
        store.entry(store.stored_data(head).moods, "sad").shape_key = lower

    assert not bake().warnings

    assert played("Head", lower, [AH])[0] > 0.3
    assert played("Head", lower, range(MM - 2, MM + 3)).min() < 0.02
    assert not upper or played("Head", upper, range(MM + 2, 30)).min() > 0.4
    assert not played("Head", lower, [70]).any()
    assert not turns(matrices(head), Matrix()).any()


def test_a_mood_that_nothing_can_show_is_reported(tmp_path):
    say(keyed_mesh(keys=VOWELS), tmp_path, "[sad]")

    assert "no key that can look sad" in bake().warnings[0]


def test_tags_and_stars_need_no_new_analysis(sound_strips):
    head, scene = actor(), bpy.context.scene
    line = api.import_audio(scene, head, DEMO_LINE, transcript=DEMO_WORDS)
    bake()
    plain = played("Head", "jawOpen", range(1, 100))

    lines.find(scene, line).take.transcript = DEMO_WORDS.replace("Pop", "[angry] [shout] *Pop*")

    assert not takes.stale(lines.placed(scene))
    assert states(head) == [LineState.CHANGED]
    bake()
    directed, brows = (played("Head", name, range(1, 100)) for name in ("jawOpen", "browDownLeft"))
    assert not brows[:15].any()
    assert brows[60:80].min() > 0.7
    assert directed[50:].sum() > 1.3 * plain[50:].sum()
    assert turns(matrices(head, frames=range(30, 70, 2)), Matrix())[:, 0].max() > 3


def test_a_line_has_its_own_style_and_mood_and_the_others_stay_baked(tmp_path):
    head, scene = actor(), bpy.context.scene
    say(head, tmp_path)
    second = say(head, tmp_path, start=101)
    bake()

    api.direct(scene, second, style="mumble", mood="happy", mood_strength=0.5)

    assert states(head) == [LineState.BAKED, LineState.CHANGED]
    bake()
    usual, mumbled = played("Head", "jawOpen", [AH, AH + 100])
    assert mumbled == pytest.approx(0.45 * usual, rel=0.2)
    assert played("Head", "cheekSquintLeft", [AH, AH + 100]) == pytest.approx([0, 0.225], abs=0.04)
    with pytest.raises(SettingError, match="not a choice"):
        api.direct(scene, second, mood="cross")


def test_jaw_and_acting_follow_their_keyframes(tmp_path):
    head, scene = actor(), bpy.context.scene
    say(head, tmp_path)
    say(head, tmp_path, start=101)
    bake()
    settings = store.stored_data(head)
    for frame, jaw, acting in ((75, 1, 0), (76, 0.5, 1)):
        settings.jaw, settings.acting = jaw, acting
        for name in ("jaw", "acting"):
            head.keyframe_insert(f"mouthwright.{name}", frame=frame)

    assert states(head) == [LineState.BAKED, LineState.CHANGED]
    bake()

    usual, halved = played("Head", "jawOpen", [AH, AH + 100])
    assert halved == pytest.approx(0.5 * usual, rel=0.15)
    assert not turns(matrices(head), Matrix()).any()
    assert np.abs(turns(matrices(head, frames=range(101, 149, 4)), Matrix())).max() > 1
    for frame in (1, 120):
        scene.frame_set(frame)
        assert states(head) == [LineState.BAKED] * 2


def test_a_line_that_is_much_quieter_than_the_others_is_played_so(sound_strips, tmp_path):
    head, scene = actor(), bpy.context.scene
    tone = np.sin(np.arange(32000) / 10)

    def add(index, gain):
        line = api.import_audio(
            scene, head, write_wav(tmp_path / f"{index}.wav", gain * tone), start_frame=100 * index + 1
        )
        api.import_cues(scene, head, phone_file(tmp_path), line=line)

    add(0, 0.5)
    add(1, 0.4)
    bake()
    add(2, 0.05)
    assert states(head) == [LineState.BAKED, LineState.BAKED, LineState.NEW]
    bake()

    usual, nearly, quiet = played("Head", "jawOpen", [AH, AH + 100, AH + 200])
    assert nearly == pytest.approx(usual, rel=0.03)
    assert quiet < 0.75 * usual


def test_the_animators_brows_are_added_to_but_their_blinks_are_left(tmp_path):
    head = actor()
    key(head, "eyeBlinkLeft", {1: 0})
    key(head, "browInnerUp", {1: 0.2})
    say(head, tmp_path, "*Ma* foo", acting=1)
    bake()

    brows = played("Head", "browInnerUp", range(1, 250, 2))

    assert not played("Head", "eyeBlinkLeft", range(1, 250, 2)).any()
    assert (brows.min(), brows.max()) == pytest.approx((0.2, 0.68), abs=0.03)


def test_a_picked_bone_that_is_missing_is_refused(tmp_path):
    _, face = skeleton("neck", "head")
    say(face, tmp_path, acting=1, head_bone="Skull")

    with pytest.raises(TargetError, match="no bone 'Skull'"):
        bake()
    assert not all_keys()


def test_the_flags_of_bake_direct_the_line_and_aim_the_eyes(tmp_path):
    actor(), empty("Lamp")
    shot = str(save(tmp_path / "shot.blend"))
    flags = ["--acting", "1.5", "--look-at", "Lamp", "--mood", "angry", "--style", "shout"]

    assert main(["bake", shot, "--cues", str(phone_file(tmp_path)), *flags, "-o", shot]) == 0
    assert main(["bake", shot, "--look-at", "Moon", "-o", shot]) != 0

    scene = reopen(shot)
    settings, (line,) = store.stored_data(scene.objects["Head"]), store.stored_data(scene).lines
    assert (settings.acting, settings.look_at.name, line.style) == (1.5, "Lamp", "shout")
    assert played("Head", "browDownLeft", [AH])[0] > 0.8
    assert states(scene.objects["Head"]) == [LineState.BAKED]


def assert_follows_ball_as_hand(head, ball, hand, tmp_path):
    """The hand is keyed to where constraints carry the ball."""
    say(head, tmp_path, acting=1, look_at=hand)
    bake()
    wanted = turns(matrices(head), Matrix())

    api.configure(head, look_at=ball)
    bake()

    assert turns(matrices(head), Matrix()) == pytest.approx(wanted, abs=0.1)
    assert np.ptp(wanted[:, 2]) > 10


@pytest.mark.parametrize("kind", ["CHILD_OF", "COPY_LOCATION", "COPY_TRANSFORMS"])
def test_a_gaze_follows_what_a_constraint_carries(kind, tmp_path):
    head, ball, hand = actor(), empty("Ball"), empty("Hand")
    for frame, across in ((1, -2), (60, 2)):
        hand.location = (across, -2, 0)
        hand.keyframe_insert("location", frame=frame)
    constraint = ball.constraints.new(kind)
    constraint.target = hand
    if kind == "CHILD_OF":
        constraint.inverse_matrix, constraint.set_inverse_pending = Matrix(), False

    assert_follows_ball_as_hand(head, ball, hand, tmp_path)


def test_a_gaze_follows_a_target_along_its_path_and_a_new_path_makes_it_stale(tmp_path):
    head, ball, hand = actor(), empty("Ball"), empty("Hand")
    bpy.ops.curve.primitive_bezier_circle_add(location=(0, -3, 0), radius=2)
    path, follow = bpy.context.object, ball.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_fixed_location = path, True
    for frame, share in ((1, 0), (60, 0.5)):
        follow.offset_factor = share
        follow.keyframe_insert("offset_factor", frame=frame)
    for frame in range(1, 61):
        bpy.context.scene.frame_set(frame)
        hand.location = ball.matrix_world.translation
        hand.keyframe_insert("location", frame=frame)

    assert_follows_ball_as_hand(head, ball, hand, tmp_path)
    assert "up to date" in api.bake(bpy.context.scene).summary
    path.data.splines[0].bezier_points[0].co.x += 1
    assert "up to date" not in api.bake(bpy.context.scene).summary


def test_a_bake_with_a_locked_line_reads_nothing_through_the_strips_it_has_replaced(tmp_path, monkeypatch):
    """That crashes Blender, though not every time."""
    head = actor()
    line_id = say(head, tmp_path, acting=1)
    bake()
    api.lock(bpy.context.scene, line_id)
    api.configure(head, acting=0.5)
    before, read, seen = all_keys(), KeyedAssessment.states.fget, []
    monkeypatch.setattr(KeyedAssessment, "states", property(lambda own: seen.append(all_keys()) or read(own)))

    bake()

    assert seen == [before] and all_keys() != before
