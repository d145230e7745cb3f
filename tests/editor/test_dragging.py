"""What a drag does to a line."""

from dataclasses import replace
from itertools import accumulate, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from addon.cues import editing
from addon.cues.direction import Direction
from addon.cues.markup import Tag
from addon.editor.dragging import SHORTEST_MS, Drag, patch_of, preview
from addon.editor.hits import Part
from addon.editor.lines import Row
from addon.timing import FrameClock
from tests.editor.lanes import MA_FOO, cues_of, spans, stretch, track
from tests.spelling import phone


def drag_at(row, at_ms, part, cues=MA_FOO, line=None):
    return Drag(line or stretch(), cues, row, editing.index_at(cues.row(row), at_ms), part)


def dragged(row, at_ms, part, frames, cues=MA_FOO, line=None, **options):
    after = preview(cues, drag_at(row, at_ms, part, cues, line).by(frames, **options)[0])
    return spans(after.words), spans(after.phones)


def test_a_boundary_lands_on_a_frame_and_moves_nothing_else():
    words, phones = dragged(Row.MOUTHS, 400, Part.START, 1.3)

    assert phones == [(200, 360, "M"), (360, 520, "AA1"), (520, 600, "F"), (600, 920, "UW1")]
    assert words == spans(MA_FOO.words)


def test_without_snapping_it_lands_between_frames():
    assert dragged(Row.MOUTHS, 400, Part.START, 1.3, snaps=False)[1][0] == (200, 372, "M")


def test_a_mouth_keeps_its_length_and_takes_its_word_along():
    words, phones = dragged(Row.MOUTHS, 550, Part.BODY, -2)

    assert phones == [(200, 320, "M"), (320, 440, "AA1"), (440, 520, "F"), (520, 920, "UW1")]
    assert words == [(200, 440, "ma"), (440, 920, "foo")]


def test_a_neighbour_that_is_squeezed_flat_pushes_the_next():
    assert dragged(Row.MOUTHS, 550, Part.BODY, -8)[1][:3] == [
        (160, 180, "M"),
        (180, 200, "AA1"),
        (200, 280, "F"),
    ]


def test_a_word_carries_its_mouths():
    words, phones = dragged(Row.WORDS, 700, Part.BODY, 4)

    assert words == [(200, 680, "ma"), (680, 1080, "foo")]
    assert phones == [(200, 380, "M"), (380, 680, "AA1"), (680, 760, "F"), (760, 1080, "UW1")]


def test_the_end_of_a_word_stretches_all_of_it():
    assert dragged(Row.WORDS, 700, Part.END, 5)[1][2:] == [(520, 640, "F"), (640, 1120, "UW1")]


def test_a_word_leaves_the_sounds_that_have_no_word_until_it_meets_them():
    cues = cues_of([(800, 1000, "foo")], [(100, 300, "M"), (300, 500, "AA"), (800, 1000, "UW")])

    assert dragged(Row.WORDS, 900, Part.BODY, -5, cues)[1] == [
        (100, 300, "M"),
        (300, 500, "AA"),
        (600, 800, "UW"),
    ]
    assert dragged(Row.WORDS, 900, Part.BODY, -50, cues)[1] == [(0, 20, "M"), (20, 40, "AA"), (40, 240, "UW")]


def test_a_drag_stops_where_the_strip_is_trimmed():
    line = stretch(first=3, last=25)

    assert dragged(Row.WORDS, 300, Part.BODY, -50, line=line)[0][0] == (120, 440, "ma")
    assert drag_at(Row.WORDS, 700, Part.END, line=line).by(50)[1] == 25


def test_a_pause_opens_before_a_sound_that_began_the_line():
    cues = cues_of([(0, 400, "ma")], [(0, 200, "M"), (200, 400, "AA")], 400)

    assert dragged(Row.MOUTHS, 100, Part.START, 2, cues) == (
        [(80, 400, "ma")],
        [(80, 200, "M"), (200, 400, "AA")],
    )


def test_frames_are_those_of_a_retimed_strip():
    slow = replace(stretch(), clock=FrameClock(25, 0, 0, 60, retiming=((0, 0), (1000, 50))))

    assert dragged(Row.MOUTHS, 400, Part.START, 2, line=slow)[1][0] == (200, 360, "M")


def test_a_drag_that_comes_back_is_no_edit():
    warp, frame = drag_at(Row.MOUTHS, 400, Part.START).by(0.2)

    assert (bool(warp), frame) == (False, 8)


def test_a_patch_holds_only_what_moved():
    patch = patch_of(MA_FOO, drag_at(Row.MOUTHS, 400, Part.START).by(1)[0])

    assert (spans(patch.words), spans(patch.phones)) == (
        [(200, 520, "ma")],
        [(200, 360, "M"), (360, 520, "AA1")],
    )


@st.composite
def lines(draw):
    words = draw(st.lists(st.lists(st.integers(5, 300), min_size=1, max_size=4), min_size=1, max_size=5))
    timed, phones, at_ms = [], [], 0
    for number, lengths_ms in enumerate(words):
        edges_ms = list(accumulate(lengths_ms, initial=at_ms + draw(st.sampled_from([0, 0, 15, 250]))))
        timed.append((edges_ms[0], at_ms := edges_ms[-1], f"word{number}"))
        phones += [(*span, "MSLF"[index]) for index, span in enumerate(pairwise(edges_ms))]
    return cues_of(timed, phones, at_ms + draw(st.sampled_from([0, 200])))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(lines(), st.sampled_from(Row), st.sampled_from(Part), st.floats(-60, 60), st.data())
def test_no_drag_loses_a_cue_or_leaves_the_line(cues, row, part, frames, data):
    start_ms = data.draw(st.sampled_from(spans(cues.row(row))))[0]

    words, phones = dragged(row, start_ms, part, frames, cues, stretch(last=1000))

    assert [each[2] for each in words + phones] == [
        each[2] for each in spans(cues.words) + spans(cues.phones)
    ]
    assert phones[0][0] >= 0
    assert phones[-1][1] <= cues.phones.end_ms
    assert {edge for word in words for edge in word[:2]} <= {edge for each in phones for edge in each[:2]}
    if row is Row.MOUTHS:
        for (start, end, _), (old_start, old_end, _) in zip(phones, spans(cues.phones), strict=True):
            assert end - start >= min(SHORTEST_MS, old_end - old_start)


def test_a_rounded_patch_leaves_no_sliver_of_what_it_replaces():
    heard = track((0, 100.4, "M"), (100.4, 200, "AA")).mapped(phone)

    assert len(editing.patched(heard, track((0, 100, phone("L"))))) == 2


def test_a_new_analysis_leaves_no_sliver_of_a_replaced_mouth():
    heard = track((0, 90, "AA"), (90, 220, "M"), (220, 400, "IY")).mapped(phone)

    def after(*patch):
        return spans(editing.patched_phones(heard, track(*patch).mapped(phone)))

    assert after((100, 200, "L")) == [(0, 90, "AA"), (90, 220, "L"), (220, 400, "IY")]
    assert after((0, 100, "AA"), (100, 150, "L"))[:3] == [(0, 100, "AA"), (100, 150, "L"), (150, 220, "M")]


def test_a_new_analysis_leaves_no_stub_of_a_corrected_word():
    words = editing.patched_words(track((0, 210, "fiend"), (210, 400, "of")), track((20, 220, "friend")))

    assert spans(words) == [(20, 220, "friend"), (220, 400, "of")]


def test_the_timeline_overrules_a_scripts_stars_and_moods():
    script = Direction(track((200, 920, Tag("happy"))), stars=track((200, 520, "ma")), end_ms=920)

    shown = editing.redirected(
        script,
        MA_FOO.words,
        track((190, 500, False), (530, 900, True)),
        track((0, 300, "neutral"), (520, 1200, "sad")),
    )

    assert spans(shown.stars) == [(520, 920, "foo")]
    assert [(cue.start_ms, cue.end_ms, cue.value.name) for cue in shown.moods] == [
        (300, 520, "happy"),
        (520, 920, "sad"),
    ]


@pytest.mark.parametrize(("at_ms", "expected"), [(700, (520, 920)), (50, (50, 200)), (1000, (1000, 1200))])
def test_a_new_word_takes_the_sounds_that_have_none(at_ms, expected):
    assert editing.room_for_words(track((200, 520, "ma")), MA_FOO.phones, at_ms, 300) == expected
