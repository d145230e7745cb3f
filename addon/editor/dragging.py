"""A drag, as a warp of time that words, mouths and direction all go through."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..cues.editing import ERASED, patched, touching
from ..cues.phones import PAUSE
from ..cues.track import TOUCHING_MS, Cue, Cues, T, Track
from .hits import Part
from .lines import LineCues, Row, Stretch

SHORTEST_MS = 20.0  # a sound is squeezed no further: it pushes the next one along instead
REACH = 200  # cues to either side that a drag can push, so that an hour's take is as quick as a line


@dataclass(frozen=True)
class Warp:
    """Takes each of some rising times to another. Those between keep their share, and all others stay."""

    old_ms: Sequence[float] = ()
    new_ms: Sequence[float] = ()

    def __bool__(self) -> bool:
        return self.old_ms != self.new_ms

    def of(self, track: Track[T]) -> Track[T]:
        moved = (Cue(self._start(cue.start_ms), self._end(cue.end_ms), cue.value) for cue in track)
        return Track(cue for cue in moved if cue.duration_ms > TOUCHING_MS)

    def middle_ms(self, start_ms: float, end_ms: float) -> float:
        """Of where a cue ends up."""
        return (self._start(start_ms) + self._end(end_ms)) / 2

    def patch(self, track: Track[T], nothing: T) -> Track[T]:
        """Whole cues, as a patch that ended inside a word would cut it in two.

        But no more of a pause than it must have, since the rest may lie under another strip.
        """
        if not self:
            return Track()
        places = touching(track, self.old_ms[0], self.old_ms[-1])
        moved = Track(cue for cue in track[places.start : places.stop] if cue.value != nothing)
        if not moved:
            return moved
        return Track([Cue(moved[0].start_ms, moved.end_ms, nothing)]).overlaid(self.of(moved))

    # A time is listed twice where a pause of no length opens: what ends there and what starts there part.
    def _start(self, ms: float) -> float:
        return self._between(bisect_right(self.old_ms, ms), ms)

    def _end(self, ms: float) -> float:
        return self._between(bisect_left(self.old_ms, ms), ms)

    def _between(self, after: int, ms: float) -> float:
        if not 0 < after < len(self.old_ms):
            return ms
        (a, b), (new_a, new_b) = self.old_ms[after - 1 : after + 1], self.new_ms[after - 1 : after + 1]
        return new_b if ms == b else new_a + (ms - a) * (new_b - new_a) / (b - a)


@dataclass(frozen=True, eq=False)
class Drag:
    """Of a word, a mouth, or the boundary at one end of either."""

    stretch: Stretch
    cues: LineCues
    row: Row
    place: int
    part: Part

    @property
    def held_ms(self) -> float:
        """The time that follows the mouse: the boundary, or the start of a whole cue."""
        return self.cues.span_ms(self.row, self.place)[self.part is Part.END]

    def by(self, frames: float, *, snaps: bool = True) -> tuple[Warp, float]:
        """With the frame on which the held time lands. It stays within what is heard of the line."""
        clock, (edges_ms, least_ms, first, last) = self.stretch.clock, self._chain
        frame = clock.frame(self.held_ms) + frames
        shift_ms = round(clock.ms(float(round(frame)) if snaps else frame)) - self.held_ms
        earliest_ms = edges_ms[0] + sum(least_ms[:first]) - edges_ms[first]
        latest_ms = edges_ms[-1] - sum(least_ms[last:]) - edges_ms[last]
        shift_ms = min(max(shift_ms, earliest_ms), latest_ms)
        if abs(shift_ms) < 1:
            return Warp(), clock.frame(self.held_ms)
        new_ms = [ms + shift_ms * (first <= index <= last) for index, ms in enumerate(edges_ms)]
        low, high = first - 1, last + 1
        while low > 0 and new_ms[low] > new_ms[low + 1] - least_ms[low] + TOUCHING_MS:
            new_ms[low], low = new_ms[low + 1] - least_ms[low], low - 1
        while high < len(least_ms) and new_ms[high] < new_ms[high - 1] + least_ms[high - 1] - TOUCHING_MS:
            new_ms[high], high = new_ms[high - 1] + least_ms[high - 1], high + 1
        return Warp(edges_ms[low : high + 1], new_ms[low : high + 1]), clock.frame(self.held_ms + shift_ms)

    @cached_property
    def _chain(self) -> tuple[list[float], list[float], int, int]:
        """The row's boundaries, the least time between each two, and the first and last that are held.

        The outermost never move.
        """
        track, (start_ms, end_ms) = self.cues.row(self.row), self.cues.span_ms(self.row, self.place)
        low_ms, high_ms = self.stretch.clock.heard_ms(max(self.cues.phones.end_ms, self.cues.words.end_ms))
        if self.place > REACH:
            low_ms = max(low_ms, track[self.place - REACH].start_ms)
        if self.place + REACH < len(track):
            high_ms = min(high_ms, track[self.place + REACH].end_ms)
        low_ms, high_ms = min(low_ms, start_ms), max(high_ms, end_ms)
        spans = self._spans(low_ms, high_ms)
        edges_ms, held = [low_ms], 0
        least_ms: list[float] = []
        for number, (start, end, least) in enumerate(spans):
            if not number or start > edges_ms[-1] + TOUCHING_MS:
                edges_ms, least_ms = [*edges_ms, start], [*least_ms, 0.0]
            if start == start_ms:
                held = len(least_ms)
            edges_ms.append(end)
            least_ms.append(min(least, end - start))
        edges_ms, least_ms = [*edges_ms, high_ms], [*least_ms, 0.0]
        return edges_ms, least_ms, held + (self.part is Part.END), held + (self.part is not Part.START)

    def _spans(self, low_ms: float, high_ms: float) -> list[tuple[float, float, float]]:
        """Of the row's cues, and of sounds that have no word, each with the least time that it needs."""
        sounds = Track(cue for cue in self.cues.phones.between(low_ms, high_ms) if not cue.value.is_pause)
        if self.row is Row.MOUTHS:
            return [(cue.start_ms, cue.end_ms, SHORTEST_MS) for cue in sounds]
        words = self.cues.words.between(low_ms, high_ms)
        wordless = (cue for cue in sounds if not touching(words, cue.start_ms, cue.end_ms))
        return sorted(
            (start, end, SHORTEST_MS * max(1, len(touching(sounds, start, end))))
            for start, end in [(cue.start_ms, cue.end_ms) for cues in (words, wordless) for cue in cues]
        )


def patch_of(cues: LineCues, warp: Warp) -> Cues:
    return Cues(warp.patch(cues.words, ERASED), warp.patch(cues.phones, PAUSE))


def preview(cues: LineCues, warp: Warp) -> LineCues:
    """The line as it would be if the mouse were let go now."""
    patch = patch_of(cues, warp)
    return replace(
        cues,
        words=patched(cues.words, patch.words),
        phones=patched(cues.phones, patch.phones),
        guessed=warp.of(cues.guessed),
        stars=warp.of(cues.stars),
        moods=warp.of(cues.moods),
    )
