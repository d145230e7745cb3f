"""The buttons that revise one line."""

import bpy
import numpy as np
import pytest

from addon.blender import api, compat
from addon.blender.dialogue import lines
from addon.blender.keys import stack
from addon.blender.ui.sound_buttons import line_under
from tests.blender import swaps
from tests.blender.rigged import AH, FRAMES, armature, curve_of, key, speak, talker
from tests.blender.scenes import keyed_mesh, phone_file, pick, played, sounded_line, vowel_burst, write_wav
from tests.blender.sidebar import drawn

pytestmark = pytest.mark.usefixtures("addon")
buttons = bpy.ops.mouthwright


@pytest.fixture
def head(tmp_path):
    """With two baked lines, of which the second is selected."""
    obj = pick(talker())
    key(obj, "eyeBlinkLeft", {1: 0.0, 200: 1.0})
    for start in (1, 101):
        speak(obj, tmp_path, start=start)
    return obj


def editors():
    return [area.ui_type for area in bpy.context.screen.areas]


def test_bake_this_line_leaves_the_other_alone(head):
    first, second = (played("Head", "jawOpen", FRAMES + offset) for offset in (0, 100))
    api.configure(head, jaw=0.5)

    buttons.bake_line("INVOKE_DEFAULT")

    assert np.array_equal(played("Head", "jawOpen", FRAMES), first)
    assert played("Head", "jawOpen", FRAMES + 100).max() < 0.8 * second.max()


def test_a_locked_line_can_be_neither_baked_nor_replaced(head):
    api.configure(head, jaw=0.5)
    bpy.context.scene.mouthwright.lines[1].locked = True
    buttons.bake()

    layout = drawn()

    assert not layout.buttons["bake_line"] and not layout.buttons["replace_audio"]
    assert "Changed, but locked" in layout.texts


def test_flatten_leaves_one_plain_action(head):
    before = played("Head", "jawOpen", FRAMES)
    assert drawn().buttons["flatten"]

    buttons.flatten()

    assert [player.strip for player in stack.players(head.data.shape_keys) if not player.is_muted] == [None]
    assert played("Head", "jawOpen", FRAMES) == pytest.approx(before, abs=0.02)
    assert "Baked, and flat" in drawn().texts


def test_a_retake_is_offered_only_over_a_line_of_that_character(sound_strips, tmp_path):
    scene, obj = bpy.context.scene, pick(talker())
    line_id = sounded_line(obj, tmp_path, "old", 101)
    sounded_line(None, tmp_path, "music", 1)
    new = write_wav(tmp_path / "new.wav", vowel_burst())  # 36 frames

    found = [line_under(bpy.context, new, start) for start in (1, 65, 70, 140, 149)]
    assert [line and line.id for line in found] == [None, None, line_id, line_id, None]

    buttons.import_audio(filepath=str(new), start_frame=110)
    assert [line.label for line in lines.placed(scene)] == ["old", "music", "new"]


@pytest.mark.parametrize(
    ("press", "expected"),
    [
        (lambda **given: buttons.replace_audio(**given), [("new", 101)]),
        (lambda **given: buttons.offer_retake(start_frame=110, **given), [("new", 101)]),
        (
            lambda **given: buttons.offer_retake(start_frame=110, replaces=False, **given),
            [("old", 101), ("new", 110)],
        ),
    ],
)
def test_a_retake_keeps_the_place_and_the_words(sound_strips, tmp_path, press, expected):
    scene, obj = bpy.context.scene, pick(talker())
    line_id = sounded_line(obj, tmp_path, "old", 101)
    lines.find(scene, line_id).take.transcript = "Ma foo"

    press(filepath=str(write_wav(tmp_path / "new.wav", vowel_burst())), line=line_id)

    assert [(line.label, line.clock.origin) for line in lines.placed(scene)] == expected
    assert lines.find(scene, line_id).take.transcript == "Ma foo"


def test_edit_curves_opens_our_strip_under_the_animators_action(head):
    scene, data, layout = bpy.context.scene, head.data.shape_keys.animation_data, editors()
    theirs, blink = data.action, played("Head", "eyeBlinkLeft", [100, 150])
    pick(bpy.data.objects["Teeth"])
    scene.frame_set(1)

    buttons.edit_curves()

    assert data.use_tweak_mode and data.action.name == "Head Lip Sync"
    assert (scene.frame_current, bpy.context.selected_objects) == (101, [head])
    assert "FCURVES" in editors()
    assert not any(point.select_control_point for point in curve_of(head, "jawOpen").keyframe_points)
    assert blink.min() > 0.3
    assert played("Head", "eyeBlinkLeft", [100, 150]) == pytest.approx(blink)
    assert "New keys go into the lip sync of Head." in drawn().text

    curve_of(head, "jawOpen").keyframe_points.insert(100 + AH, 0.95)
    buttons.close_curves()

    assert (data.action, data.use_tweak_mode, scene.is_nla_tweakmode) == (theirs, False, False)
    assert editors() == layout
    assert played("Teeth", "jawOpen", [100 + AH]) == pytest.approx(0.95)
    assert "close_curves" not in drawn().buttons


@pytest.mark.parametrize("press", ["bake_line", "discard_edits", "clear", "flatten"])
@pytest.mark.parametrize("with_tab", [False, True])
def test_no_tweak_mode_is_left_on(head, press, with_tab):
    scene, area = bpy.context.scene, bpy.context.screen.areas[0]
    buttons.edit_curves()
    if with_tab:
        area.ui_type = "NLA_EDITOR"
        with bpy.context.temp_override(area=area):
            bpy.ops.nla.tweakmode_enter()
    assert scene.is_nla_tweakmode == with_tab

    getattr(buttons, press)()

    assert not scene.is_nla_tweakmode
    assert not any(keys.animation_data.use_tweak_mode for keys in bpy.data.shape_keys)


def test_the_curves_of_a_bone_rig_are_shown_with_its_bones_selected(tmp_path):
    rig = armature(bones=("head", "jaw"))
    speak(rig, tmp_path)

    buttons.edit_curves()

    assert rig.animation_data.use_tweak_mode
    assert [bone.name for bone in rig.pose.bones if compat.is_selected(bone)] == ["jaw"]


def test_shape_keys_are_edited_from_pose_mode_which_comes_back_afterwards(tmp_path):
    rig = armature()
    keys = keyed_mesh(parent=rig).data.shape_keys
    speak(rig, tmp_path)
    bpy.ops.object.mode_set(mode="POSE")

    buttons.edit_curves()
    assert keys.animation_data.use_tweak_mode
    buttons.close_curves()

    assert (bpy.context.mode, bpy.context.object, keys.animation_data.use_tweak_mode) == ("POSE", rig, False)


def test_the_keys_of_drawings_are_shown_in_the_dope_sheet(tmp_path):
    swaps.bake(pick(swaps.mouth_objects()), tmp_path)

    buttons.edit_curves()

    (area,) = (area for area in bpy.context.screen.areas if area.ui_type == "DOPESHEET")
    filters = area.spaces.active.dopesheet
    assert filters.show_hidden and not filters.show_only_selected  # as all mouths but one are hidden
    buttons.close_curves()
    assert filters.show_only_selected and not filters.show_hidden
    assert area.ui_type == "TIMELINE"


def test_by_name_gives_a_line_to_the_head_that_was_named_and_not_to_its_skeleton(tmp_path):
    buttons.add_demo_head()
    bpy.context.object.name = "Ben"
    api.import_cues(bpy.context.scene, None, phone_file(tmp_path, name="ben_01.phones"))

    buttons.assign_by_name()

    assert lines.placed(bpy.context.scene)[0].speaker.name == "Ben"
