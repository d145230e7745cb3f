"""An animator's corrections. Each gives a patch: the cues to lay over the track.

Patches are kept apart from the analysis, so they outlive a new transcript or recogniser.
"""

import math
from bisect import bisect_left, bisect_right
from dataclasses import replace

from .direction import Direction
from .markup import Tag
from .moods import NEUTRAL
from .phones import PAUSE, Phone, Stress
from .track import Cue, T, Track

NEW_CUE_MS = 90.0
ERASED = ""  # a patch's way to say that there is no word here
SLIVER_MS = 30.0  # by which a new analysis may move the edge of a sound
ROUNDING_MS = 0.501  # patches are stored in whole milliseconds, and what they are laid over may not be


def index_at(track: Track[T], at_ms: float) -> int | None:
    index = bisect_right(track, at_ms, key=lambda cue: cue.end_ms)
    return index if index < len(track) and track[index].start_ms <= at_ms else None


def value_at(track: Track[T], at_ms: float) -> T | None:
    index = index_at(track, at_ms)
    return None if index is None else track[index].value


def middle_ms(cue: Cue[T]) -> float:
    return (cue.start_ms + cue.end_ms) / 2


def touching(track: Track[T], start_ms: float, end_ms: float) -> range:
    """The places of the cues of which any part lies in a stretch of time."""
    first = bisect_right(track, start_ms, key=lambda cue: cue.end_ms)
    return range(first, bisect_left(track, end_ms, key=lambda cue: cue.start_ms))


def changed(track: Track[Phone], index: int, symbol: str) -> Track[Phone]:
    """One vowel in place of another is as stressed and as loud."""
    cue, new = track[index], Phone(symbol, by_hand=True)
    if new.is_vowel and cue.value.is_vowel:
        new = replace(cue.value, symbol=symbol, by_hand=True)
    return Track([replace(cue, value=new)])


def stressed(track: Track[Phone], index: int, stress: Stress) -> Track[Phone]:
    return Track([replace(track[index], value=replace(track[index].value, stress=stress))])


def added(at_ms: float, symbol: str) -> Track[Phone]:
    return Track([Cue(at_ms, at_ms + NEW_CUE_MS, Phone(symbol, by_hand=True))])


def deleted(track: Track[Phone], index: int) -> Track[Phone]:
    """The sound before takes over the time, or else silence does."""
    cue = track[index]
    if index and track[index - 1].end_ms >= cue.start_ms:
        return Track([replace(track[index - 1], end_ms=cue.end_ms)])
    return Track([replace(cue, value=PAUSE)])


def room_for_words(
    words: Track[str], phones: Track[Phone], at_ms: float, usual_ms: float
) -> tuple[float, float]:
    """The run of sounds at a time, as far as no word has it. In a pause, the usual time from there on."""
    start_ms, end_ms = at_ms, min(at_ms + usual_ms, max(phones.end_ms, at_ms + NEW_CUE_MS))
    if (first := index_at(phones, at_ms)) is not None and not phones[first].value.is_pause:
        last = first
        while first and not phones[first - 1].value.is_pause:
            first -= 1
        while last + 1 < len(phones) and not phones[last + 1].value.is_pause:
            last += 1
        # One word of a long phrase that has none yet must not swallow the rest.
        start_ms = max(
            [phones[first].start_ms, at_ms - usual_ms, *(w.end_ms for w in words if w.end_ms <= at_ms)]
        )
        end_ms = min(phones[last].end_ms, at_ms + usual_ms)
    return start_ms, min([end_ms, *(word.start_ms for word in words if word.start_ms > at_ms)])


def up_to_next_mood(words: Track[str], moods: Track[Tag], at_ms: float) -> tuple[float, float]:
    """From the start of the word at a time, as a tag before it would hold."""
    index = index_at(words, at_ms)
    start_ms, after_ms = (at_ms, at_ms) if index is None else (words[index].start_ms, middle_ms(words[index]))
    edges_ms = (edge for mood in moods for edge in (mood.start_ms, mood.end_ms) if edge > after_ms)
    return start_ms, next(edges_ms, math.inf)


def patched(track: Track[T], patch: Track[T]) -> Track[T]:
    if not patch:
        return track
    fitted = Track(Cue(_on_edge(track, c.start_ms), _on_edge(track, c.end_ms), c.value) for c in patch)
    return Track(cue for cue in track.overlaid(fitted) if cue.value != ERASED and cue.duration_ms > 0)


def patched_phones(phones: Track[Phone], patch: Track[Phone]) -> Track[Phone]:
    """A patch takes any sliver that it would leave of a sound: that of a replaced M would close the lips."""

    def edge_ms(at_ms: float, limit_ms: float) -> float:
        """limit_ms: where the next cue of the patch is, on that side."""
        if (index := index_at(phones, at_ms)) is None or (cue := phones[index]).value.is_pause:
            return at_ms
        far_ms = cue.start_ms if limit_ms < at_ms else cue.end_ms
        most_ms = min(SLIVER_MS, cue.duration_ms / 2, abs(limit_ms - at_ms))
        return far_ms if abs(far_ms - at_ms) < most_ms else at_ms

    ends_ms = [-math.inf, *(cue.end_ms for cue in patch)]
    starts_ms = [*(cue.start_ms for cue in patch), math.inf]
    widened = (
        Cue(edge_ms(cue.start_ms, ends_ms[index]), edge_ms(cue.end_ms, starts_ms[index + 1]), cue.value)
        for index, cue in enumerate(patch)
    )
    return patched(phones, Track(widened))


def patched_words(words: Track[str], patch: Track[str]) -> Track[str]:
    """A word that is mostly covered goes whole, as a new analysis never has quite the old edges."""
    if not patch:
        return words

    def is_covered(word: Cue[str]) -> bool:
        return (
            2 * sum(cue.duration_ms for cue in patch.between(word.start_ms, word.end_ms)) > word.duration_ms
        )

    return patched(Track(word for word in words if not is_covered(word)), patch)


def redirected(direction: Direction, words: Track[str], stars: Track[bool], moods: Track[str]) -> Direction:
    """A script's direction, under the stresses and moods that were set on the timeline."""
    if not stars and not moods:
        return direction
    chosen = [(word, value_at(stars, middle_ms(word))) for word in words]
    kept = Track(word for word in direction.stars if value_at(stars, middle_ms(word)) is None)
    shown = direction.moods.overlaid(moods.mapped(Tag).between(0, direction.end_ms))
    tags = {at_ms: tag for at_ms, tag in direction.mood_tags if value_at(moods, at_ms) is None}
    for mood in moods:
        earlier = (tag for at_ms, tag in reversed(direction.mood_tags) if at_ms <= mood.end_ms)
        tags[mood.start_ms] = Tag(mood.value)
        if mood.end_ms < direction.end_ms:
            tags[mood.end_ms] = next(earlier, Tag(NEUTRAL, 0))
    return replace(
        direction,
        mood_tags=tuple(sorted(tags.items())) if moods else direction.mood_tags,
        stars=kept.overlaid(Track(word for word, is_starred in chosen if is_starred)),
        moods=Track(cue for cue in shown if cue.value.name != NEUTRAL),
    )


def _on_edge(track: Track[T], at_ms: float) -> float:
    """The track's own, where a time differs from it only by rounding."""
    near = (track[index] for index in touching(track, at_ms - ROUNDING_MS, at_ms + ROUNDING_MS))
    edges_ms = (
        edge for cue in near for edge in (cue.start_ms, cue.end_ms) if abs(edge - at_ms) < ROUNDING_MS
    )
    return min(edges_ms, key=lambda edge: abs(edge - at_ms), default=at_ms)
