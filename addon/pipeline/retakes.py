"""Carries an animator's edits from one recording of a line to the next, and to its new words."""

from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

from ..cues.direction import Span
from ..cues.editing import ERASED, middle_ms, patched_words, value_at
from ..cues.loudness import HOP_MS
from ..cues.phones import PAUSE
from ..cues.sounds import sounds_of
from ..cues.track import Cue, Cues, T, Track
from ..motion.samples import Floats, Samples
from .edits import by_track, edits_overlaid
from .stored import Analysis

RANGE_DB = 25.0  # below the loud syllables: anything fainter is the room
# Correlations of loudness. A new mix mostly keeps its length to the hop, and another reading hardly ever.
ALIKE, ALIKE_IF_AS_LONG = 0.85, 0.55
PHONES_ALIKE = 0.72  # two hearings of one recording differ more than its loudness does
SAME_WORDS = 0.5  # the share of words that makes two recordings one line


def delay_ms(old: Analysis, new: Analysis) -> float | None:
    """How much later the same performance comes in the new recording. None for another performance."""
    contour, alike = (_contour, ALIKE) if old.loudness else (_phone_contour, PHONES_ALIKE)
    before, after = contour(old), contour(new)
    if not (before.any() and after.any()):
        return None
    size = len(before) + len(after)
    a, b = (np.pad(each, (0, size - len(each))) for each in (before, after))

    def likeness(hops: int) -> float:
        pair = np.array([np.roll(a, hops), b])
        pair = pair[:, pair.any(axis=0)]
        return float(np.corrcoef(pair)[0, 1]) if np.ptp(pair, axis=1).all() else 0.0

    if len(before) == len(after) and likeness(0) >= ALIKE_IF_AS_LONG:
        return 0
    hops = int(np.fft.irfft(np.fft.rfft(b) * np.fft.rfft(a).conj(), size).argmax())
    return HOP_MS * (hops if hops < len(after) else hops - size) if likeness(hops) >= alike else None


def delayed(known: Analysis, by_ms: float, end_ms: float) -> Analysis:
    """Edits, or imported cues."""

    def moved(track: Track[T]) -> Track[T]:
        return track.shifted(by_ms).between(0, end_ms)

    if not by_ms:
        return known
    edits = by_track(moved, known)
    return replace(
        edits,
        cues=replace(edits.cues, shapes=moved(known.cues.shapes), shape_set=known.cues.shape_set),
        curves=known.curves and Samples(known.curves.times_ms + by_ms, known.curves.channels),
        duration_ms=known.duration_ms and known.duration_ms + by_ms,
        warnings=known.warnings,
    )


def direction_by_word(edits: Analysis, old_words: Track[str], new: Analysis) -> Analysis:
    """The stresses and moods alone, each on the word that it was on."""
    new_words = new.cues.words or new.draft_words
    matcher = _matcher(old_words, new_words)
    if old_words and new_words and matcher.ratio() < SAME_WORDS:
        return Analysis()
    pairs = [
        pair
        for _, first, end, new_first, new_end in matcher.get_opcodes()
        if end - first == new_end - new_first  # also words that were only heard differently
        for pair in zip(old_words[first:end], new_words[new_first:new_end], strict=True)
    ]

    def edge_ms(at_ms: float) -> float:
        if at_ms <= (middle_ms(old_words[0]) if old_words else 0):
            return 0
        return next((word.start_ms for was, word in pairs if middle_ms(was) >= at_ms), new.duration_ms)

    stars = ((word, value_at(edits.stars, middle_ms(was))) for was, word in pairs)
    moods = (Cue(edge_ms(mood.start_ms), edge_ms(mood.end_ms), mood.value) for mood in edits.moods)
    return Analysis(
        stars=Track(Cue(word.start_ms, word.end_ms, star) for word, star in stars if star is not None),
        moods=Track(mood for mood in moods if mood.duration_ms > 0),
    )


def reworded(edits: Analysis, old: Analysis, new: Analysis) -> Analysis:
    """Where a new transcript corrects words that were only dragged, its words take their timing."""
    before, after = (each.cues.words or each.draft_words for each in (old, new))
    shown = patched_words(before, edits.cues.words)
    places = {
        first + step: shown[place + step]
        for first, place, count in _matcher(before, shown).get_matching_blocks()
        for step in range(count)
    }
    for change, first, end, new_first, new_end in _matcher(before, after).get_opcodes():
        was = [places[index] for index in range(first, end) if index in places]
        if change != "replace" or len(was) < end - first:  # one that was retyped stands
            continue
        span = was[0].start_ms, was[-1].end_ms
        if edits.cues.words.between(*span):
            heard = after[new_first].start_ms, after[new_end - 1].end_ms
            words, phones = _fitted(after, heard, span, ERASED), _fitted(new.cues.phones, heard, span, PAUSE)
            by_hand = Track(cue for cue in edits.cues.phones.between(*span) if cue.value.by_hand)
            edits = edits_overlaid(edits, Analysis(Cues(words, phones.overlaid(by_hand))))
    return edits


def _fitted(track: Track[T], old: Span, new: Span, nothing: T) -> Track[T]:
    def moved(ms: float) -> float:
        return float(np.interp(ms, old, new))

    cues = Track(Cue(moved(cue.start_ms), moved(cue.end_ms), cue.value) for cue in track.between(*old))
    return Track([Cue(*new, nothing)]).overlaid(cues)


def _matcher(one: Track[str], other: Track[str]) -> "SequenceMatcher[str]":
    before, after = ([word.value.casefold() for word in each] for each in (one, other))
    return SequenceMatcher(None, before, after)


def _contour(heard: Analysis) -> Floats:
    """Decibels above the room, for each hop."""
    if not (heard.loudness and len(levels_db := heard.loudness.levels_db)):
        return np.zeros(0)
    loud_db = np.median(levels_db[levels_db > levels_db.max() - RANGE_DB / 2])
    contour: Floats = np.maximum(levels_db - loud_db + RANGE_DB, 0)
    return contour


def _phone_contour(heard: Analysis) -> Floats:
    """In place of the loudness, which release 1.0.0 did not keep and a cue file does not have."""
    contour = np.zeros(round(round(heard.duration_ms) / HOP_MS))
    for cue in sounds_of(heard.cues):
        if cue.value.symbol != PAUSE.symbol:
            contour[round(cue.start_ms / HOP_MS) : round(cue.end_ms / HOP_MS)] = 1 + cue.value.is_vowel
    return contour
