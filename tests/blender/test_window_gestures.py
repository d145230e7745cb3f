"""A first bake and each gesture, with the mouse, on the zip in a clean profile.

MOUTHWRIGHT_BLENDER names a real Blender. It needs xdotool, and a display of 1600 by 1000 to itself.
"""

import os

import pytest

from tests.blender.window import opened
from tools import extension

BLENDER = os.environ.get("MOUTHWRIGHT_BLENDER")
pytestmark = pytest.mark.skipif(not BLENDER, reason="needs a display, and MOUTHWRIGHT_BLENDER")
TAB = 1309, 265  # ours, in the sidebar of the factory layout
FRAME = "bpy.context.scene.frame_current"


@pytest.fixture(scope="module")
def baked(tmp_path_factory):
    """The three steps. Each later test starts from their result."""
    folder = tmp_path_factory.mktemp("window")
    with opened(BLENDER, folder, extension.build(folder, extension.this_platform())) as window:
        window.move(700, 400)
        window.keys("n")
        window.wait_for("sidebar()[2] > 200")
        window.click(*TAB)
        for name in ("add_demo_head", "add_demo_line", "bake"):
            window.click(*window.button(name))
        window.wait_for("data().report.startswith('Baked')")
        window.screenshot("first-bake")
        # Software drawing of the head would take most of the time.
        window.ask("area('VIEW_3D').spaces.active.show_object_viewport_mesh = False\nsave()")
        yield window


@pytest.fixture
def window(baked):
    baked.ask("reopen()")
    baked.move(700, 400)
    yield baked
    assert "Traceback" not in (baked.folder / "log").read_text()


def zoomed(window):
    """With the pixels to a frame."""
    window.ask("zoom()")
    window.move(700, 400)
    return window.ask("sheet().viewport.px_per_frame")


def state(window):
    return window.ask("keys(), cues('words'), cues('mouths')")


def span(window, row, name):
    return next(cue[1:] for cue in window.ask(f"cues({row!r})") if cue[0] == name)


def assert_one_step(window, before):
    after = state(window)
    assert after[0] != before[0], "the keys did not follow"
    window.keys("ctrl+z")
    assert state(window) == before
    window.keys("ctrl+shift+z")
    assert state(window) == after


def test_three_steps_open_the_mouth(window):
    assert window.ask("widest_jaw()") > 0.2


def test_the_longest_report_ends_in_view(window):
    window.ask("report('Baked a character. ' * 50, ['A long warning that goes on. ' * 3] * 9)")
    window.move(700, 401)
    window.screenshot("long-report")

    window.click(*window.button("extend_scene"))  # the report's last row

    assert window.ask("bpy.context.scene.frame_end") == 999


def test_a_click_selects_and_jumps_at_the_default_height_and_zoom(window):
    before = state(window)

    window.click(*window.ask("spot('mouths', 'OY')"))

    window.screenshot("default-height")
    assert window.ask(FRAME) == pytest.approx(span(window, "mouths", "OY")[0], abs=0.55)
    assert window.ask("sheets.Editing.selection.row") == "mouths"
    assert state(window) == before


@pytest.mark.parametrize("editor", ["TIMELINE", "DOPESHEET"])
def test_a_boundary_snaps_to_a_frame_and_scrubs(window, editor):
    window.ask(f"area().ui_type = {editor!r}\nNone")
    px, before, (start, end) = zoomed(window), state(window), span(window, "mouths", "OY")

    with window.dragging(*window.ask("spot('mouths', 'OY', 0.02)"), 2 * px):
        window.screenshot(f"dragging-{editor.lower()}")
        assert window.ask(f"{FRAME}, bpy.context.scene.use_audio_scrub") == [round(start + 2), True]

    assert span(window, "mouths", "OY") == [round(start + 2), end]
    assert not window.ask("bpy.context.scene.use_audio_scrub")
    assert_one_step(window, before)


@pytest.mark.parametrize(("row", "name"), [("mouths", "OY"), ("words", "move")])
def test_a_mouth_or_a_word_is_dragged_whole(window, row, name):
    px, before, (start, end) = zoomed(window), state(window), span(window, row, name)

    window.drag(*window.ask(f"spot({row!r}, {name!r})"), 2 * px)

    landed = round(start + 2)
    assert span(window, row, name) == pytest.approx([landed, landed + end - start], abs=0.15)
    assert_one_step(window, before)


def test_with_ctrl_held_first_it_lands_between_frames(window):
    px, (start, _) = zoomed(window), span(window, "mouths", "OY")
    frames = round(start) + 1.5 - start

    window.do("keydown", "ctrl")
    window.drag(*window.ask("spot('mouths', 'OY', 0.02)"), frames * px)
    window.do("keyup", "ctrl")

    assert span(window, "mouths", "OY")[0] == pytest.approx(start + frames, abs=0.2)


def test_a_click_on_the_selected_line_turns_the_panels_to_its_speaker(window):
    speaker = window.ask("bpy.context.object.name")
    window.ask("bpy.context.view_layer.objects.active = bpy.data.objects['Camera']\nNone")

    window.click(*window.ask("spot('mouths', 'OY')"))

    assert window.ask("(data().character or bpy.context.object).name") == speaker


def test_a_jump_takes_no_undo_step(window):
    px, before = zoomed(window), state(window)
    window.drag(*window.ask("spot('words', 'move')"), 2 * px)

    window.click(*window.ask("spot('mouths', 'OY')"))

    assert_one_step(window, before)


def test_escape_cancels_a_drag_and_a_word(window):
    px, before, frame = zoomed(window), state(window), window.ask(FRAME)

    with window.dragging(*window.ask("spot('words', 'move')"), 3 * px):
        window.keys("Escape")
    assert window.ask(FRAME) == frame
    window.click(*window.ask("spot('words', 'move')"), repeat=2)
    window.do("type", "moose")
    window.keys("Escape")
    window.move(700, 400)

    assert state(window) == before


def test_a_double_click_retypes_a_word(window):
    zoomed(window)
    before = state(window)

    window.click(*window.ask("spot('words', 'move')"), repeat=2)
    window.screenshot("retyping")
    window.do("type", "moose")  # whose double letter Blender takes for a double click
    window.keys("Return")

    window.wait_for("cues('words')[-1][0] == 'moose'")
    assert [cue[0] for cue in window.ask("cues('mouths')")[-4:-1]] == ["M", "UW", "S"]
    assert_one_step(window, before)


@pytest.mark.parametrize(
    ("letters", "outcome"),
    [
        ("ml", "'OY' not in [cue[0] for cue in cues('mouths')]"),
        ("ss", "[word.value for word in view().stars] == ['voice']"),
        ("os", "[mood.value.name for mood in view().moods] == ['happy', 'sad']"),
    ],
    ids=["mouth", "stress", "mood"],
)
def test_the_menu_sets_it(window, letters, outcome):
    zoomed(window)
    before = state(window)

    window.click(*window.ask("spot('mouths', 'OY')"), button=3)
    window.keys(letters[0])
    window.screenshot(f"menu-{letters}")
    window.keys(letters[1])

    assert window.ask(outcome)
    assert_one_step(window, before)


def test_acting_follows_within_the_gestures_step(window):
    window.click(*window.button("toggle_acting"))
    window.click(*window.button("bake"))
    px, before = zoomed(window), state(window)

    window.drag(*window.ask("spot('words', 'move')"), 3 * px)

    window.wait_for("not window().modal_operators")
    assert window.ask("states()") == ["BAKED"]
    assert_one_step(window, before)


def test_a_locked_line_keeps_its_keys(window):
    window.ask("data().lines[0].locked = True\nNone")
    px, before = zoomed(window), state(window)

    window.drag(*window.ask("spot('words', 'move')"), 3 * px)

    window.screenshot("locked")
    assert state(window)[0] == before[0]
    assert state(window)[1] != before[1]


def test_a_draft_is_accepted(window):
    window.ask("data().takes[0].transcript = ''\nNone")
    window.click(*window.button("bake"))
    window.wait_for("view().is_draft")
    words = [cue[0] for cue in window.ask("cues('words')")]
    window.click(*window.button("zoom_to_line"))
    window.screenshot("draft")

    window.click(*window.button("accept_words"))

    assert window.ask("data().takes[0].transcript").split() == words
    assert window.ask("states(), view().is_draft") == [["BAKED"], False]


def test_with_room_made_blenders_own_clicks_and_keys_work_around_the_lanes(window):
    areas = window.ask("len(window().screen.areas)")
    window.ask("bpy.context.object.keyframe_insert('location', frame=70)")
    window.click(*window.button("zoom_to_line"))
    window.wait_for(f"len(window().screen.areas) == {areas} and not sheet().lanes[0].is_low")
    before = window.ask("cues('mouths')")

    window.click(*window.ask("at_frame(100, 10)"))  # among the numbers
    window.move(*window.ask("spot('words', 'move')"))
    window.keys("Right")
    window.drag(*window.ask("at_frame(70, 35)"), 10 * window.ask("sheet().viewport.px_per_frame"))

    assert window.ask(FRAME) == 101
    assert window.ask("bpy.context.object.animation_data.action.frame_range[0]") > 72
    assert window.ask("cues('mouths')") == before


def test_a_moved_strip_takes_its_keys_and_one_undo_brings_both_back(window):
    window.ask("show_sequencer()")
    window.move(700, 401)
    before = state(window)

    window.keys("a", "g", "2", "0", "Return")
    window.wait_for(f"keys() != {before[0]}")

    after = state(window)
    assert after[1][0][1] == pytest.approx(before[1][0][1] + 20)
    window.keys("ctrl+z")
    assert state(window) == before
    window.keys("ctrl+shift+z")
    assert state(window) == after
