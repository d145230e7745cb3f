"""An animator's corrections, when the line gets another recording."""

import json
import shutil

import bpy
import numpy as np
import pytest

from addon import cli
from addon.blender import api, compat
from addon.blender.dialogue import cue_edits, decode, lines, takes
from addon.blender.ui.cue_view import view_of
from addon.cues.editing import added, middle_ms, value_at
from addon.editor.dragging import Warp, patch_of

from .rigged import speak
from .scenes import (
    DEMO_LINE,
    DEMO_WORDS,
    keyed_mesh,
    phone_file,
    played,
    reopen,
    save,
    set_handles,
    write_wav,
)

pytestmark = pytest.mark.usefixtures("addon", "sound_strips")
RATE = 16000


def line():
    (found,) = (each for each in lines.placed(bpy.context.scene) if each.strip)
    return found


def recording(path, *, pace=1.0, silence_s=0.0, gain=1.0):
    samples = np.concatenate(list(decode.open_file(DEMO_LINE).mono(RATE)))
    samples = np.interp(np.arange(0, len(samples), pace), np.arange(len(samples)), samples)
    return write_wav(path, gain * np.pad(samples, (round(silence_s * RATE), 0)), RATE)


def correct():
    """A mouth by hand in the second word, a star on the third, and a mood from the fourth."""
    _, second, third, fourth, *_ = words = view_of(line()).words
    cue_edits.patch(line(), added(second.start_ms, "TH"))
    cue_edits.star(line(), third.start_ms, third.end_ms, True)
    cue_edits.set_mood(line(), fourth.start_ms, words.end_ms, "sad")
    return second.start_ms


def by_hand_ms():
    return [cue.start_ms for cue in view_of(line()).phones if cue.value.by_hand]


def assert_directed():
    view = view_of(line())
    assert [star.start_ms for star in view.stars] == [view.words[2].start_ms]
    is_sad = [bool(value_at(view.moods, middle_ms(word))) for word in view.words]
    assert is_sad == [False] * 3 + [True] * (len(is_sad) - 3)


@pytest.fixture(params=["replaced", "overwritten"])
def retake(request, tmp_path):
    """Gives the line a recording, and bakes."""
    own = recording(tmp_path / "line.wav")
    api.import_audio(bpy.context.scene, keyed_mesh(), own, transcript=DEMO_WORDS)

    def give(path):
        if request.param == "replaced":
            api.replace_audio(bpy.context.scene, line().id, path)
        else:
            shutil.copy(path, own)
        report = api.bake(bpy.context.scene)
        assert "up to date" in api.bake(bpy.context.scene).summary
        return " ".join(report.warnings)

    return give


def test_edits_follow_a_new_mix_and_wait_out_another_performance(retake, tmp_path):
    api.bake(bpy.context.scene)
    at_ms = correct()

    mix = recording(tmp_path / "mix.wav", silence_s=0.3, gain=0.4)
    assert not retake(mix)
    assert by_hand_ms() == [pytest.approx(at_ms + 300, abs=1)]
    assert_directed()

    assert "another performance" in retake(recording(tmp_path / "slow.wav", pace=0.85))
    assert not by_hand_ms()
    assert_directed()

    reopen(save(tmp_path / "shot.blend"))
    assert not retake(mix)
    assert by_hand_ms() == [pytest.approx(at_ms + 300, abs=1)]


def test_edits_come_back_with_a_mix_of_an_earlier_recording_unless_they_were_discarded(retake, tmp_path):
    api.bake(bpy.context.scene)
    at_ms = correct()
    retake(recording(tmp_path / "slow.wav", pace=0.85))

    retake(recording(tmp_path / "mix.wav", gain=0.5))
    assert by_hand_ms() == [at_ms]

    cue_edits.discard(line())
    retake(recording(tmp_path / "last mix.wav", gain=0.3))
    assert not by_hand_ms()


def test_imported_cues_move_with_a_padded_mix(retake, tmp_path):
    api.import_cues(bpy.context.scene, None, phone_file(tmp_path), line=line().id)
    api.bake(bpy.context.scene)
    jaw = played("Head", "jawOpen", range(1, 50))

    assert not retake(recording(tmp_path / "mix.wav", silence_s=0.5))

    assert played("Head", "jawOpen", range(13, 62)) == pytest.approx(jaw, abs=0.03)


def as_release_1_left_it(take):
    heard = json.loads(take.heard)
    take.heard = json.dumps({name: value for name, value in heard.items() if name != "loudness"})
    take.edited_sound = take.edited_sound if take.edits else ""


def test_edits_from_release_1_follow_a_new_mix(retake, tmp_path):
    api.bake(bpy.context.scene)
    at_ms = correct()
    as_release_1_left_it(line().take)

    assert not retake(recording(tmp_path / "mix.wav", silence_s=0.3, gain=0.4))

    assert by_hand_ms() == [pytest.approx(at_ms + 300, abs=10)]


def test_cues_imported_with_release_1_do_not_play_on_another_performance(retake, tmp_path):
    api.import_cues(bpy.context.scene, None, phone_file(tmp_path), line=line().id)
    api.bake(bpy.context.scene)
    as_release_1_left_it(line().take)

    assert "another performance" in retake(recording(tmp_path / "fast.wav", pace=1.2))


def test_cues_for_a_retake_that_was_never_baked_cost_the_first_recording_no_edits(tmp_path):
    scene, first = bpy.context.scene, recording(tmp_path / "first.wav")
    line_id = api.import_audio(scene, keyed_mesh(), first, transcript=DEMO_WORDS)
    api.bake(scene)
    at_ms = correct()
    api.bake(scene)
    api.replace_audio(scene, line_id, recording(tmp_path / "slow.wav", pace=0.85))
    api.import_cues(scene, None, phone_file(tmp_path), line=line_id)

    api.replace_audio(scene, line_id, first)
    api.bake(scene)

    assert by_hand_ms() == [at_ms] and not line().take.imported


def test_a_listener_is_up_to_date_after_the_bake_that_carried_the_edits(retake, tmp_path):
    api.bake(bpy.context.scene)
    correct()
    listener = keyed_mesh("Listener", location=(0, -3, 0))
    speak(listener, tmp_path, start=200, acting=1)

    assert not retake(recording(tmp_path / "mix.wav", silence_s=0.3))


def test_imported_cues_stay_with_their_recording(retake, tmp_path):
    api.import_cues(bpy.context.scene, None, phone_file(tmp_path), line=line().id)
    api.bake(bpy.context.scene)
    phones, jaw = takes.heard_of(line()).cues.phones, played("Head", "jawOpen", range(60))

    assert "another performance" in retake(recording(tmp_path / "fast.wav", pace=1.2))
    assert len(takes.heard_of(line()).cues.phones) > 2 * len(phones)

    retake(recording(tmp_path / "first.wav"))
    assert takes.heard_of(line()).cues.phones == phones
    assert played("Head", "jawOpen", range(60)) == pytest.approx(jaw, abs=1e-4)


def test_a_command_that_brings_a_new_mix_keeps_the_edits(tmp_path):
    keyed_mesh()
    shot = save(tmp_path / "shot.blend")

    def bake(sound):
        assert cli.main(["bake", str(shot), "--object", "Head", "--audio", str(sound), "-o", str(shot)]) == 0
        reopen(shot)

    bake(recording(tmp_path / "first.wav"))
    at_ms = correct()
    save(shot)

    bake(recording(tmp_path / "mix.wav", gain=0.5))

    assert by_hand_ms() == [at_ms]


def test_a_new_transcript_corrects_a_word_that_was_only_dragged():
    scene = bpy.context.scene
    api.import_audio(scene, keyed_mesh(), DEMO_LINE, transcript=DEMO_WORDS.replace("friend", "trend"))
    api.bake(scene)
    view = view_of(line())
    index, word = next((index, word) for index, word in enumerate(view.words) if "trend" in word.value)
    edges_ms = [word.start_ms - 60, word.start_ms, word.end_ms]
    warp = Warp(edges_ms, [edges_ms[0], word.start_ms - 30, word.end_ms])
    cue_edits.retime(line(), warp, patch_of(view, warp))

    line().take.transcript = DEMO_WORDS
    api.bake(scene)

    view = view_of(line())
    assert (view.words[index].start_ms, view.words[index].value) == (
        word.start_ms - 30,
        word.value.replace("tre", "frie"),
    )
    assert value_at(view.phones, word.start_ms - 25).symbol == "F"
    assert "up to date" in api.bake(scene).summary


def test_a_recording_that_is_found_again_in_another_folder_keeps_its_words_and_keys(tmp_path):
    scene = bpy.context.scene
    api.import_audio(scene, keyed_mesh(), recording(tmp_path / "line.wav"), transcript=DEMO_WORDS)
    api.bake(scene)
    words = view_of(line()).words

    api.replace_audio(scene, line().id, shutil.move(tmp_path / "line.wav", tmp_path / "moved.wav"))

    assert "up to date" in api.bake(scene).summary
    assert view_of(line()).words == words


@pytest.mark.parametrize("is_trimmed", [False, True])
def test_a_command_plays_all_of_a_sound_that_has_grown_unless_its_strip_was_trimmed(tmp_path, is_trimmed):
    keyed_mesh()
    shot, sound = save(tmp_path / "shot.blend"), recording(tmp_path / "line.wav")
    command = ["bake", str(shot), "--object", "Head", "--audio", str(sound), "-o", str(shot)]
    assert cli.main(command) == 0
    at_ms = correct()
    if is_trimmed:
        compat.set_right_handle(line().strip, 60)
    first, last = compat.handles(line().strip)
    save(shot)

    recording(sound, silence_s=1)
    assert cli.main(command) == 0

    assert compat.handles(line().strip) == (first, last if is_trimmed else last + 24)
    assert by_hand_ms() == [pytest.approx(at_ms + 1000, abs=1)]


@pytest.mark.parametrize(("pace", "keeps_trim"), [(1.0, True), (1.2, False)])
def test_a_new_mix_keeps_the_trim_and_another_take_plays_whole(tmp_path, pace, keeps_trim):
    api.import_audio(bpy.context.scene, keyed_mesh(), recording(tmp_path / "line.wav"), start_frame=11)
    set_handles(line().strip, 55, 90)

    api.replace_audio(bpy.context.scene, line().id, recording(tmp_path / "new.wav", pace=pace, gain=0.5))

    clock, frames = line().clock, compat.content_frames(line().strip)
    assert (clock.origin, clock.first, clock.last) == ((11, 55, 90) if keeps_trim else (55, 55, 55 + frames))
