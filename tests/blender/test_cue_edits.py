"""An animator's corrections on the timeline, and the face that follows them."""

import bpy
import pytest

from addon.blender import api, compat, store
from addon.blender.dialogue import cue_edits, lines, takes
from addon.blender.ui import latest
from addon.blender.ui.cue_view import view_of
from addon.blender.ui.editor import menu, sheets
from addon.cues.editing import index_at
from addon.editor.dragging import Drag, patch_of
from addon.editor.hits import Part, hit_at
from addon.editor.layout import Viewport
from addon.editor.lines import Row
from addon.editor.painting import GREY, WHITE, paint
from addon.mouth.shapes import Shape
from benchmarks.sidebar import instance
from tests.blender import swaps
from tests.blender.rigged import AH, FRAMES, OO, armature, polish
from tests.blender.scenes import (
    DEMO_LINE,
    DEMO_WORDS,
    all_keys,
    closed_frames,
    keyed_mesh,
    phone_file,
    pick,
    played,
    reopen,
    save,
    set_handles,
    sounded_line,
)
from tests.blender.sidebar import CheckedLayout, drawn, settle

pytestmark = pytest.mark.usefixtures("addon")
buttons = bpy.ops.mouthwright
VIEW = Viewport(1000, 300, 0, 100)
AA_MS, UW_MS = 875, 1375


@pytest.fixture
def ma_foo(tmp_path):
    """M from frame 13, AA from 19, F from 25 and UW from 31."""
    head = keyed_mesh()
    api.import_cues(bpy.context.scene, head, phone_file(tmp_path))
    api.bake(bpy.context.scene)
    return head


@pytest.fixture
def ma_foo_in_words(ma_foo):
    cue_edits.put_words(line(), "ma", 500, 1000)
    cue_edits.put_words(line(), "foo", 1000, 1500)
    api.bake(bpy.context.scene)
    return ma_foo


def line(index=0):
    return lines.placed(bpy.context.scene)[index]


def cues():
    return takes.heard_of(line()).cues


def states():
    settle()
    return [state.name for state in latest.cast(bpy.context.scene, None).states.values()]


def warning():
    return " ".join(store.last_report(bpy.context.scene).warnings)


def rebaked(tmp_path):
    api.bake(reopen(save(tmp_path / "shot.blend")), line=line().id)


def drag(row, at_ms, part, frames):
    settle()
    laid = min(sheets.sheet_of(bpy.context, VIEW).lanes[0].lines, key=lambda each: each.left)
    warp, _ = Drag(laid.stretch, laid.cues, row, index_at(laid.cues.row(row), at_ms), part).by(frames)
    cue_edits.retime(line(), warp, patch_of(laid.cues, warp))


def test_a_changed_mouth_plays_at_once_and_survives_saving_and_baking(ma_foo, tmp_path):
    buttons.set_mouth(at_ms=AA_MS, sound="UW")

    assert played("Head", "mouthPucker", [AH]) > 0.4
    assert states() == ["BAKED"]
    rebaked(tmp_path)
    assert played("Head", "mouthPucker", [AH]) > 0.4


def test_the_lanes_show_an_edit_before_the_scene_is_read_again(ma_foo):
    sheets.sheet_of(bpy.context, VIEW)

    buttons.set_mouth(at_ms=AA_MS, sound="L")

    assert "L" in [
        cue.value.symbol for cue in sheets.sheet_of(bpy.context, VIEW).lanes[0].lines[0].cues.phones
    ]


def test_a_dragged_boundary_moves_by_frames(ma_foo, tmp_path):
    last_closed = closed_frames("Head", range(8, 23))[-1]

    drag(Row.MOUTHS, AA_MS, Part.START, 2)
    rebaked(tmp_path)

    assert closed_frames("Head", range(8, 23))[-1] == last_closed + 2


def test_cues_are_added_deleted_and_put_back(ma_foo):
    original = cues()
    bpy.context.scene.frame_set(5)

    buttons.add_cue(sound="AA")
    buttons.delete_cue(at_ms=UW_MS)

    assert played("Head", "jawOpen", range(4, 8)).max() > 0.2
    assert not played("Head", "mouthPucker", range(48)).any()
    buttons.discard_edits()
    assert cues() == original
    assert played("Head", "mouthPucker", [OO]) > 0.4


@pytest.mark.parametrize(
    ("hold", "reason"),
    [
        (lambda head: api.lock(bpy.context.scene, line().id), "locked"),
        (lambda head: polish(head, AH, 0.9), "edited its keys"),
        (lambda head: api.flatten(bpy.context.scene), "flat"),
    ],
)
def test_keys_that_are_locked_polished_or_flat_stay_and_so_does_the_edit(ma_foo, hold, reason):
    hold(ma_foo)
    before = all_keys()

    buttons.set_mouth(at_ms=AA_MS, sound="UW")

    assert all_keys() == before
    assert reason in warning()
    assert states() == ["CHANGED"]


def test_an_edit_spares_the_polish_of_a_line_that_talks_over_it(ma_foo, tmp_path):
    api.import_cues(bpy.context.scene, ma_foo, phone_file(tmp_path), start_frame=20)
    api.bake(bpy.context.scene)
    polish(ma_foo, 55, 0.9)
    before = all_keys()

    buttons.set_mouth(line=line().id, at_ms=AA_MS, sound="UW")

    assert all_keys() == before
    assert "have edited" in warning()


def cut(frame):
    second = compat.new_sound(bpy.context.scene, "second", line().sound.filepath, 3, 1)
    second[lines.TAG] = line().id
    set_handles(line().strip, 1, frame)
    set_handles(second, frame, 49)


def test_a_cut_shows_in_the_lanes_with_the_sidebar_closed(sound_strips, tmp_path):
    sounded_line(keyed_mesh(), tmp_path, "line", 1)
    cut(25)

    for _ in range(2):
        settle()
        laid = sheets.sheet_of(bpy.context, VIEW).lanes[0].lines

    assert len(laid) == 2


def test_a_drag_into_a_pause_that_is_cut_leaves_the_other_half_baked(sound_strips, tmp_path):
    sounded_line(keyed_mesh(), tmp_path, "line", 1)
    cut(44)
    api.bake(bpy.context.scene)

    drag(Row.MOUTHS, UW_MS, Part.END, 2)

    assert states() == ["CHANGED", "BAKED"]


def test_an_edit_that_the_engine_does_not_hear_says_so(sound_strips, tmp_path):
    sounded_line(head := keyed_mesh(), tmp_path, "line", 1)
    api.configure(head, engine="bands")
    api.bake(bpy.context.scene)

    buttons.set_mouth(at_ms=AA_MS, sound="L")

    assert "Engine is Bands" in warning()


def test_the_halves_of_a_cut_strip_keep_their_edits_apart(sound_strips, tmp_path):
    sounded_line(keyed_mesh(), tmp_path, "line", 1)
    cut(25)
    api.bake(bpy.context.scene)

    buttons.set_mouth(line=line(0).id, at_ms=AA_MS, sound="L")
    assert states() == ["BAKED", "BAKED"]

    buttons.set_mouth(line=line(1).id, at_ms=UW_MS, sound="IY")
    buttons.discard_edits(line=line(0).id)
    assert [cue.value.symbol for cue in cues().phones.between(500, 1500)] == ["M", "AA", "F", "IY"]
    assert states() == ["BAKED", "BAKED"]


def test_the_mouth_need_not_wait_for_the_acting_which_ends_as_if_it_had(ma_foo_in_words):
    api.configure(ma_foo_in_words, acting=1.0)
    api.bake(bpy.context.scene)
    plain, unedited = played("Head", "jawOpen", FRAMES).max(), line().take.edits
    buttons.stress_word(at_ms=700)
    at_once, line().take.edits = all_keys(), unedited
    api.bake(bpy.context.scene)

    buttons.stress_word(at_ms=700, mouth_only=True)
    assert played("Head", "jawOpen", FRAMES).max() > 1.1 * plain
    assert states() == ["CHANGED"]

    buttons.catch_up_acting()
    assert (all_keys(), states()) == (at_once, ["BAKED"])


def test_a_weak_vowel_opens_less_than_a_strong_one(ma_foo):
    buttons.stress_vowel(at_ms=AA_MS, stress="PRIMARY")
    strong = played("Head", "jawOpen", FRAMES).max()

    buttons.stress_vowel(at_ms=AA_MS, stress="WEAK")

    assert played("Head", "jawOpen", FRAMES).max() < 0.9 * strong


def test_a_stressed_word_opens_wider_and_stays_stressed_when_it_is_dragged(ma_foo_in_words):
    plain = played("Head", "jawOpen", FRAMES).max()

    buttons.stress_word(at_ms=700)
    assert played("Head", "jawOpen", FRAMES).max() > 1.1 * plain

    drag(Row.WORDS, 700, Part.BODY, -10)
    assert [(cue.start_ms, cue.value) for cue in view_of(line()).stars] == [(83, "ma")]


def test_a_mood_holds_from_its_word_on(ma_foo_in_words, tmp_path):
    buttons.set_mood(at_ms=1200, mood="happy")

    before, after = played("Head", "mouthSmileLeft", [10, 39])
    assert before < 0.05 < 0.1 < after
    rebaked(tmp_path)
    assert played("Head", "mouthSmileLeft", [39]) == pytest.approx(after)
    buttons.set_mood(at_ms=1200, mood="neutral", whole=True)
    assert played("Head", "mouthSmileLeft", [39]) < 0.05


@pytest.mark.parametrize(
    ("press", "reason"),
    [
        (lambda: buttons.add_cue(sound="AA"), "playhead is outside"),
        (lambda: buttons.accept_words(), "no draft"),
        (lambda: buttons.stress_vowel(at_ms=600), "no vowel there"),
        (lambda: buttons.correct_word(at_ms=600, text="ma"), "no word there"),
        (lambda: buttons.add_word(at_ms=600, text="?!"), "nothing that can be pronounced"),
        (lambda: buttons.add_word(at_ms=600, text="[angry] *ma*"), "right-click to direct"),
    ],
)
def test_an_edit_that_makes_no_sense_is_refused(ma_foo, press, reason):
    bpy.context.scene.frame_set(500)

    with pytest.raises(RuntimeError, match=reason):
        press()

    assert not line().take.edits


def test_the_menu_offers_what_fits_the_place(ma_foo_in_words):
    def offered(row, frame):
        sheet, layout = sheets.sheet_of(bpy.context, VIEW), CheckedLayout()
        menu.aim_at(hit_at(sheet, VIEW.x(frame), sum(sheet.lanes[0].rows[row]) / 2))
        for each in menu.CLASSES:
            instance(each, layout=layout).draw(bpy.context)
        return layout.buttons.keys()

    assert {"set_mouth", "stress_vowel", "stress_word", "set_mood", "delete_cue"} <= offered(Row.MOUTHS, 22)
    assert {"correct_word", "delete_word", "discard_edits"} <= offered(Row.WORDS, 22)
    assert offered(Row.WORDS, 4) & {"add_word", "correct_word", "stress_word", "delete_word"} == {"add_word"}


def test_the_parts_of_one_character_share_a_lane_and_drawings_bring_thumbnails(tmp_path):
    scene, rig = bpy.context.scene, armature()
    sprites = swaps.plane("Sprites")
    sprites.mouthwright.mouths = str(swaps.sheet_file(tmp_path / "sheet.png", 3, 3))
    api.configure(sprites, target="sprites", columns=3, rows=3)
    for start, speaker in ((1, rig), (20, sprites), (50, keyed_mesh(parent=rig))):
        api.import_cues(scene, speaker, phone_file(tmp_path), start_frame=start)

    face, drawn = sheets.sheet_of(bpy.context, VIEW).lanes

    assert (len(face.lines), dict(face.speakers[0].thumbnails)) == (2, {})
    assert drawn.speakers[0].thumbnails[Shape.WIDE] == (tmp_path / "sheet.png", 3, (3, 3))


def test_a_corrected_word_is_realigned_and_outlives_a_new_analysis(sound_strips, tmp_path):
    scene = bpy.context.scene
    api.import_audio(scene, keyed_mesh(), DEMO_LINE, transcript=DEMO_WORDS)
    api.analyse(scene)
    index, old = next((i, word) for i, word in enumerate(cues().words) if "friend" in word.value)

    buttons.correct_word(at_ms=old.start_ms + 1, text="Bob")
    line().take.transcript += " "
    rebaked(tmp_path)

    word = cues().words[index]
    phones = [cue.value.symbol for cue in cues().phones.between(word.start_ms, word.end_ms)]
    assert (word.value, phones) == ("bob", ["B", "AA", "B"])
    assert old.start_ms <= word.start_ms < word.end_ms <= old.end_ms


def test_without_a_transcript_a_draft_is_shown_corrected_stressed_and_accepted(sound_strips):
    scene = bpy.context.scene
    api.import_audio(scene, pick(keyed_mesh()), DEMO_LINE, transcript="[happy]")
    line().take.use_file_beside = False
    api.bake(scene)
    first, *_, last = draft = view_of(line()).words

    buttons.correct_word(at_ms=last.start_ms + 1, text="Moose")
    buttons.stress_word(at_ms=first.start_ms + 1)

    settle()
    labels = paint(
        sheets.sheet_of(bpy.context, Viewport(4000, 300, 0, 130)), lambda text: len(text) / 2
    ).labels
    inks = {label.text.removeprefix("[happy] "): label.colour for label in labels}
    assert (inks[f"*{first.value}*"], inks["moose"]) == (GREY, WHITE)
    assert drawn().buttons["accept_words"]

    buttons.accept_words()

    assert line().take.transcript.split() == ["[happy]", *(word.value for word in draft[:-1]), "moose"]
    assert (cues().words[-1].value, len(view_of(line()).stars)) == ("moose", 1)
    assert (states(), bool(view_of(line()).guessed)) == (["BAKED"], False)
    assert "accept_words" not in drawn().buttons


def test_an_accepted_draft_is_timed_as_its_transcript_is_apart_from_mouths_set_by_hand(sound_strips):
    scene = bpy.context.scene
    api.import_audio(scene, keyed_mesh(), DEMO_LINE)
    line().take.use_file_beside = False
    api.bake(scene)
    *_, before, last = view_of(line()).words
    vowel = next(cue for cue in cues().phones if cue.value.is_vowel)

    buttons.set_mouth(at_ms=vowel.start_ms + 1, sound="L")
    buttons.delete_word(at_ms=before.start_ms + 1)
    buttons.correct_word(at_ms=last.start_ms + 1, text=f"{before.value} {last.value}")
    assert view_of(line()).words[-2].start_ms >= last.start_ms
    buttons.accept_words()

    accepted = cues()
    buttons.discard_edits()
    assert accepted.words == cues().words
    assert [cue.value.symbol for cue in accepted.phones if cue not in cues().phones][:1] == ["L"]
    assert accepted.phones.between(before.start_ms, 1e6) == cues().phones.between(before.start_ms, 1e6)


def test_a_failed_import_leaves_the_earlier_cues(ma_foo, tmp_path):
    original = cues()
    (tmp_path / "broken.json").write_text('{"mouthCues": [{"start": 0,')

    with pytest.raises(RuntimeError, match=r"broken\.json"):
        buttons.import_cues(filepath=str(tmp_path / "broken.json"))

    assert cues() == original


def test_the_sidebar_names_its_own_settings_and_they_serve_one_import(tmp_path):
    pick(keyed_mesh())
    path = tmp_path / "line.dat"
    path.write_text("".join(f"{1 + 200 * row}\t{shape}\n" for row, shape in enumerate("XABDFAX")))

    with pytest.raises(RuntimeError, match=r"Format Moho switch data, .* Source Rate of 1000\. "):
        buttons.import_cues(filepath=str(path))
    buttons.import_cues(filepath=str(path), format="moho-dat", source_fps=1000)
    assert cues().phones.end_ms == pytest.approx(1200, abs=100)

    path.write_text("MohoSwitch1\n1 rest\n5 AI\n9 rest\n")
    buttons.import_cues(filepath=str(path))
    buttons.bake()
    assert warning().endswith("import it with its Source Rate.")
