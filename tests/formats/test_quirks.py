"""The habits of particular writers, and the choice of symbols and speakers."""

import json

import pytest

from addon.errors import CueFileError
from tests.spelling import label


def values(track):
    return " ".join(label(cue.value) for cue in track)


def starts(track):
    return [round(cue.start_ms) for cue in track]


def grid(tiers):
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', 0, 9, "<exists>", len(tiers)]
    for name, labels in tiers.items():
        lines += ['"IntervalTier"', f'"{name}"', 0, 9, len(labels.split())]
        lines += [value for at, text in enumerate(labels.split()) for value in (at, at + 1, f'"{text}"')]
    return "\n".join(map(str, lines))


def test_a_moho_row_cancels_the_rows_at_its_frame_or_later(read):
    shapes = read("MohoSwitch1\n-1 rest\n0 E\n26 rest\n25 MBP\n30 O\n30 AI\n", source_fps=10).speaker().shapes

    assert (values(shapes), starts(shapes)) == ("rest E MBP AI rest", [0, 0, 2400, 2900, 3000])


@pytest.mark.parametrize(
    ("names", "shape_set"),
    [
        ("X E A", "rhubarb"),
        ("rest E O", "preston_blair"),
        ("rest E B C", "rhubarb"),
        ("sil PP aa E", "oculus"),
        ("rest NLTDR EHSZ", "fleming_dobbs"),
        ("a i u e o", "vowels"),
        ("mouth_A mouth_D mouth_X", "rhubarb"),
    ],
)
def test_the_whole_file_decides_the_shape_set(names, shape_set, read):
    file = read(
        "MohoSwitch1\n" + "".join(f"{at} {name}\n" for at, name in enumerate(names.split(), 1)), source_fps=24
    )

    assert (file.speaker().shape_set, file.warnings) == (shape_set, ())


def test_b_among_phones_is_closed_lips(read):
    assert values(read("MohoSwitch1\n1 B\n3 IY\n5 D\n7 rest\n").speaker().phones) == "B IY D SIL"


@pytest.mark.parametrize(
    ("labels", "phones"),
    [
        ("t͡ʃ ɡ g ç ã ɔːɹ aj y sp", "CH G G Y AA AO AY UW SIL"),
        ("y ax ix dx em AH1 spn", "Y AH0 IH0 D M AH1 SPN"),
        ("k o N n i ch i w a", "K AO N N IY CH IY W AA"),
        ("<p:> S { tS @U N i:", "SIL SH AE CH OW NG IY"),
    ],
)
def test_phones_are_read_in_any_alphabet(labels, phones, read):
    assert values(read(grid({"MAU": labels})).speaker().phones) == phones


def test_unknown_symbols_are_named_counted_and_kept_as_speech(read):
    file = read("0\tX\n0.1\tZ\n0.2\tA\n0.3\tZ\n0.4\tC\n0.5\tX\n")

    assert values(file.speaker().shapes) == "X SPN A SPN C X"
    assert file.warnings == ("take.txt: unknown symbols are played as plain speech: 'Z' (2).",)


def test_without_x_the_last_a_only_marks_the_end(read):
    assert read("0.0\tA\n0.1\tD\n0.5\tA\n").speaker().end_ms == 500


def test_a_speaker_is_picked_by_name(read):
    file = read(
        grid(
            {"Ann - phones": "M", "Bo - words": "oh", "Bo - phones": "OW", "Noise - words": "", "style": "x"}
        )
    )

    assert values(file.speaker("bo").phones) == "OW"
    with pytest.raises(CueFileError, match=r"several speakers: 'Ann', 'Bo'\. Choose one .*--speaker"):
        file.speaker(None)
    with pytest.raises(CueFileError, match=r"no speaker 'Cy'\. Choose one of 'Ann', 'Bo'"):
        file.speaker("Cy")


def test_tiers_with_other_names_are_told_by_their_labels(read):
    cues = read(grid({"one": 'say ""hi""', "two": "S EY HH AY"})).speaker()

    assert (values(cues.words), values(cues.phones)) == ('say "hi"', "S EY HH AY")


def test_whisperx_words_without_a_speaker_stay_with_their_segment(read):
    words = [{"word": "a", "start": 0, "end": 1}, {"word": "b", "start": 1, "end": 2, "speaker": "S1"}]
    segments = [
        {"start": 0, "end": 2, "speaker": "S0", "words": words},
        {"start": 3, "end": 4, "speaker": "S0", "text": " No word times"},
    ]
    speakers = read(json.dumps({"segments": segments, "word_segments": words})).speakers

    assert {name: values(cues.words) for name, cues in speakers.items()} == {
        "S0": "a No word times",
        "S1": "b",
    }


def test_webvtt_voices_are_speakers(read):
    speakers = read("WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ann>Hi</v>\n<v.loud Bo>Yes\n").speakers

    assert {name: values(cues.words) for name, cues in speakers.items()} == {"Ann": "Hi", "Bo": "Yes"}


def test_overlapping_captions_keep_their_words(read):
    times = ("0:00:01,0 --> 0:00:03,0", "0:00:01,0 --> 0:00:02,0", "0:00:02,5 --> 0:00:04,0")
    words = (
        read("".join(f"{line}\n{text}\n\n" for line, text in zip(times, "abc", strict=True))).speaker().words
    )

    assert (values(words), starts(words)) == ("a\nb c", [1000, 2500])


@pytest.mark.parametrize(
    ("key", "unit"), [("offset", 1), ("audio_offset", 10_000), ("privAudioOffset", 0.001)]
)
def test_azure_offsets_come_in_any_unit(key, unit, read):
    events = [{key: ms * unit, "viseme_id": 2} for ms in (50, 100, 175)]

    assert starts(read(json.dumps({"visemes": events})).speaker().shapes)[:3] == [50, 100, 175]


def test_azure_blend_shapes_are_found_inside_events(read):
    animation = json.dumps({"FrameIndex": 60, "BlendShapes": [[0.5] * 55]})

    assert read(json.dumps([{"audioOffset": 0, "visemeId": 0, "animation": animation}])).duration_ms == 1000


def test_streamed_elevenlabs_chunks_follow_one_another(read):
    chunk = {
        "alignment": {
            "chars": ["G", "o", " "],
            "charStartTimesMs": [0, 50, 150],
            "charDurationsMs": [50, 100, 50],
        }
    }

    assert starts(read(json.dumps([chunk, chunk])).speaker().words) == [0, 200]


def test_words_that_gentle_missed_are_reported(read):
    words = [
        {"case": "not-found-in-audio", "word": "a"},
        {"case": "success", "word": "b", "start": 1, "end": 2},
    ]

    assert "did not find 1 of the words" in read(json.dumps({"words": words})).warnings[0]


def test_audacity_points_are_onsets(read):
    shapes = read("0.1\t0.1\tMBP\n0.3\t0.3\tAI\n").speaker().shapes

    assert (values(shapes), starts(shapes)) == ("MBP AI rest", [100, 300, 400])


def test_live_link_frame_numbers_take_the_given_rate_and_a_lost_face_is_skipped(read):
    file = read("timecode,blendshapecount,jawOpen\n100,1,0.1\n101,0\n102,1,0.2\n", source_fps=25)

    assert file.curves.times_ms == pytest.approx([0, 80])
