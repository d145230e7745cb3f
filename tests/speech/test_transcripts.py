from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from addon.audio import Audio
from addon.cues.lexicon import Lexicon
from addon.cues.script import script_words
from addon.errors import CueFileError
from addon.speech import RATE, Passage, realign, recognise

UNRELATED = (
    "Seventeen yellow kettles stood upon the kitchen shelves, gathering dust through the longest nights. "
)


@pytest.fixture(scope="module")
def truth(line, text):
    return recognise(line, [Passage(text)]).cues


def said(cues):
    return [cue.value for cue in cues.words]


def starts(cues):
    return [cue.start_ms for cue in cues.words]


def phones_of(cues, word):
    cue = next(cue for cue in cues.words if cue.value == word)
    return [phone.value.arpabet for phone in cues.phones.between(cue.start_ms, cue.end_ms)]


def test_every_word_is_found_with_its_stressed_phones(truth, text):
    assert said(truth) == [word.text for word in script_words(text)]
    assert phones_of(truth, "aboard") == ["AH0", "B", "AO1", "R", "D"]


@pytest.mark.parametrize(
    "opening", ["Welcome: aboard", "Welcome Aboard:", "WELCOME ABOARD\n", "AL\nWelcome: aboard"]
)
def test_words_that_look_like_a_label_stay_if_they_are_heard(line, text, truth, opening):
    assert text.startswith("Welcome aboard")
    result = recognise(line, [Passage(opening + text.removeprefix("Welcome aboard"))])

    assert (result.cues, result.warnings) == (truth, ())


def test_many_unspoken_labels_cost_no_word_and_no_warning(line, text, truth):
    script = "\n".join(f"Old Captain Q: {word}" for word in text.split())
    result = recognise(line, [Passage(script)])

    assert (said(result.cues), result.warnings) == (said(truth), ())


def test_labels_and_directions_are_not_spoken(line, text, truth):
    result = recognise(line, [Passage(f"CAPTAIN: [waving both arms] “{text.strip()}”")])

    assert (result.cues, result.warnings) == (truth, ())


@pytest.mark.parametrize(
    ("spoken", "written", "lost"),
    [
        ("my friend", "my distinguished friend", []),
        ("my friend", "my", ["friend"]),
        ("voice", "cheeseburger", ["voice"]),
        ("Welcome aboard", "", ["welcome", "aboard"]),
    ],
)
def test_a_departure_spoils_only_its_own_words(line, text, truth, spoken, written, lost):
    cues = recognise(line, [Passage(text.replace(spoken, written))]).cues

    kept = [cue for cue in truth.words if cue.value not in lost]
    assert said(cues) == [cue.value for cue in kept]
    assert starts(cues) == pytest.approx([cue.start_ms for cue in kept], abs=50)
    for cue in set(truth.words) - set(kept):
        assert len(cues.phones.between(cue.start_ms, cue.end_ms)) >= 3


@pytest.mark.parametrize("wrong", [UNRELATED, UNRELATED * 200, "Exactly.", "[sighs]"], ids=len)
def test_a_wrong_transcript_gives_a_warning_and_the_sound_alone(line, wrong):
    result = recognise(line, [Passage(wrong)])

    assert result.cues == recognise(line).cues
    assert "follows the sound alone" in result.warnings[0]


def test_a_transcript_of_silence_gives_a_warning_and_a_resting_mouth(text):
    result = recognise(Audio(np.zeros(3 * RATE, np.float32), RATE), [Passage(text)])

    assert [cue.value.arpabet for cue in result.cues.phones] == ["SIL"]
    assert len(result.warnings) == 1


def test_one_line_is_found_in_a_whole_script(line, text, truth):
    result = recognise(line, [Passage(UNRELATED * 100 + text + UNRELATED * 100)])

    assert said(result.cues) == said(truth)
    assert "were not heard" in result.warnings[0]


@pytest.mark.parametrize("before", [0, 4, 8])
def test_a_few_words_are_found_whole_anywhere_in_a_long_take(line, truth, before):
    opening = truth.words[:3]
    babble, said_ms = line.samples[::-1], opening[-1].end_ms
    parts = [*[babble] * before, line.samples[: round(said_ms * RATE / 1000)], *[babble] * (8 - before)]

    cues = recognise(Audio(np.concatenate(parts), RATE), [Passage(" ".join(c.value for c in opening))]).cues

    assert starts(cues) == pytest.approx([before * line.duration_ms + c.start_ms for c in opening], abs=80)


def test_a_long_repetitive_take_with_a_long_pause_keeps_its_place(line, text, truth):
    half = np.tile(line.samples, 6)
    take = Audio(np.concatenate([half, np.zeros(30 * RATE, np.float32), half]), RATE)

    cues = recognise(take, [Passage(text * 6 + UNRELATED * 3 + text * 6)]).cues

    offsets = [n * line.duration_ms + 30000 * (n >= 6) for n in range(12)]
    assert said(cues) == said(truth) * 12
    # The P after a pause begins in silence, so its start is loose.
    assert starts(cues) == pytest.approx([at + ms for at in offsets for ms in starts(truth)], abs=150)


def test_the_users_pronunciation_is_used(line, text):
    lexicon = Lexicon({"xq": ("F", "R", "EH2", "N", "D")})

    cues = recognise(line, [Passage(text.replace("friend", "Xq"))], lexicon=lexicon).cues

    assert phones_of(cues, "xq") == ["F", "R", "EH2", "N", "D"]


@pytest.mark.parametrize("which", [0, 2, 3])
def test_a_caption_picks_the_take_that_it_is_shown_over(line, text, truth, which):
    one = np.pad(line.samples, (0, 7 * RATE - len(line.samples)))
    caption = Passage(text, 7000 * which + 500, 7000 * which + line.duration_ms)

    cues = recognise(Audio(np.tile(one, 4), RATE), [caption]).cues

    assert starts(cues) == pytest.approx([7000 * which + ms for ms in starts(truth)], abs=80)


def test_rough_word_times_are_corrected(line, truth):
    result = recognise(
        line, [Passage(cue.value, cue.start_ms + 300, cue.end_ms + 300) for cue in truth.words]
    )

    assert (result.cues, result.warnings) == (truth, ())


def test_captions_from_another_clock_still_give_their_words(line, text, truth):
    result = recognise(line, [Passage(text, 3_600_000, 3_605_000)])

    assert result.cues == truth
    assert "times were ignored" in result.warnings[0]


TIMES = st.none() | st.floats(-2000, 4000)
WORDS = st.lists(st.sampled_from(["welcome", "aboard", "my", "friend", "a", "42", "Zyx", "語"]), max_size=12)


@settings(max_examples=40)
@given(st.lists(st.builds(Passage, WORDS.map(" ".join), TIMES, TIMES), max_size=4), st.integers(1, 2 * RATE))
def test_any_passages_give_gapless_phones_and_words_in_their_order(line, passages, length):
    audio = Audio(line.samples[:length], RATE)

    cues = recognise(audio, passages).cues

    assert (cues.phones[0].start_ms, cues.phones.end_ms) == (0, audio.duration_ms)
    assert all(a.end_ms == b.start_ms for a, b in pairwise(cues.phones))
    written = (word.text for passage in passages for word in script_words(passage.text))
    assert all(word in written for word in said(cues))


def test_realigning_the_same_word_finds_the_same_phones(line, truth):
    word = truth.words[3]

    cues = realign(line, word.value, word.start_ms, word.end_ms)

    assert cues.phones == truth.phones.between(word.start_ms, word.end_ms)


@settings(max_examples=25)
@given(st.floats(0, 3000), st.floats(0.5, 900))
def test_a_correction_is_obeyed_in_any_window(line, start_ms, length_ms):
    cues = realign(line, "big moose", start_ms, start_ms + length_ms)

    assert said(cues) == ["big", "moose"]
    assert [cue.value.arpabet for cue in cues.phones if not cue.value.is_pause] == [
        "B",
        "IH1",
        "G",
        "M",
        "UW1",
        "S",
    ]
    assert (cues.phones[0].start_ms, cues.phones.end_ms) == (start_ms, start_ms + length_ms)


@pytest.mark.parametrize(
    ("words", "start_ms", "cause"),
    [("?!", 0, "no word"), ("hello", 60000, "no part of the sound"), ("hello " * 500, 0, "too long")],
    ids=["unpronounceable", "outside", "long"],
)
def test_an_impossible_correction_says_why(line, words, start_ms, cause):
    with pytest.raises(CueFileError, match=cause):
        realign(line, words, start_ms, start_ms + 500)
