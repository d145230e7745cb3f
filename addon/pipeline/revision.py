"""Splices a character's new and moved lines into the keys that it has, and touches no others."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Generic, TypeVar

from ..errors import TargetError
from ..motion import keyframes
from ..motion.curves import Interpolation
from ..motion.keyframes import Keyframes
from .triage import BakedLine, Span, Triage, overlap, partial_fingerprint

K = TypeVar("K", bound=Hashable)
Stroke = tuple[Span, Mapping[K, Keyframes], int, int]
"""A window, the curves that it is to hold, their shift, and the frames over which its ends ease."""
EASE_FRAMES = 3  # over which keys that were cut off meet what lies beside them
NOWHERE = -(1 << 22)  # a frame in no window, so that a key on it is never copied
LEAD_FRAMES = 3  # the least that a line needs before its first sound


@dataclass(frozen=True)
class Piece(Generic[K]):
    """One line's new keys, on the scene's frames. A curve that it lacks is at rest."""

    curves: Mapping[K, Keyframes]
    heard: Span
    speech: Span
    window: Span


@dataclass(frozen=True)
class Revision(Generic[K]):
    curves: dict[K, Keyframes]
    lines: list[BakedLine]
    written: list[BakedLine]
    moves: list[tuple[Span, int]]  # the frames that were carried, and by how many
    wiped: list[Span]  # the frames whose keys are gone, unless they were carried

    def carried(self, frame: float) -> float | None:
        """Where a key that stood on this frame is now."""
        for span, shift in self.moves:
            if _holds(span, frame):
                return frame + shift
        return None if any(_holds(span, frame) for span in self.wiped) else frame


def revise(
    curves: Mapping[K, Keyframes],
    rests: Mapping[K, float],
    work: Triage,
    perform: Callable[[str], Piece[K]],
    *,
    interpolation: Interpolation,
    frame_range: Span | None = None,
    earliest: float = -math.inf,
) -> Revision[K]:
    """rests names every curve that there may be. No line that speaks after earliest gets keys before it."""
    kept, dropped = dict(work.kept), list(work.dropped)
    pieces = {line_id: perform(line_id) for line_id in work.fresh}
    for old in list(_entangled(work, pieces)):
        del kept[old]
        dropped.append(old)
        pieces[old.line_id] = perform(old.line_id)
    if frame_range:
        _keep_outside(frame_range, kept, dropped, pieces)
    # Each line that is to stand, with the keys that it is cut from and their shift; none if it stays.
    lines = [old.shifted(shift) for old, shift in kept.items()]
    sources = [(curves, shift) if shift else None for shift in kept.values()]
    for line_id, piece in pieces.items():
        line = work.wanted[line_id]
        spans = piece.heard, piece.speech, piece.window
        lines.append(BakedLine(line_id, line.source, line.fingerprint, line.anchor, *spans))
        sources.append((piece.curves, 0))
    changed = [index for index, source in enumerate(sources) if source]
    _check_other_scenes(work, [lines[index] for index in changed])
    _share_out(lines, changed, earliest)

    vacated = [old.window for old in (*dropped, *(old for old, shift in kept.items() if shift))]
    # A window that is about to be written whole needs no wiping first.
    rewritten = {lines[index].window for index in changed}
    vacated = _united([window for window in vacated if window not in rewritten])
    strokes: list[Stroke[K]] = [(w, {}, 0, EASE_FRAMES) for w in vacated]
    strokes += [(lines[index].window, *source, 1) for index, source in enumerate(sources) if source]
    wiped = [span for window, *_ in strokes if (span := _inside(window, frame_range))]
    # What is locked, or was not asked for, comes back wherever a line that overlaps it was written.
    restored = [
        line.window
        for line, source in zip(lines, sources, strict=True)
        if not source and any(overlap(line.window, span) for span in wiped)
    ]
    strokes += [(window, curves, 0, 1) for window in restored]
    result = _spliced(curves, rests, strokes, wiped, frame_range, interpolation, earliest)

    moves = [
        (lines[index].shifted(-shift).window, shift) for index, shift in enumerate(kept.values()) if shift
    ]
    if frame_range:
        moves = [
            (span, shift)
            for (first, last), shift in moves
            if (span := _inside((first, last), (frame_range[0] - shift, frame_range[1] - shift)))
        ]
    written = lines[len(kept) :]
    if frame_range:
        lines = _partly_baked(lines, changed, [*dropped, *kept], work, frame_range)
    return Revision(result, lines, written, [*moves, *((window, 0) for window in restored)], wiped)


def _entangled(work: Triage, pieces: Mapping[str, Piece[K]]) -> Iterator[BakedLine]:
    """Lines that talk over one another share their keys, so when one changes the others must too.

    Lines that only run on into one another are cut off at the join. When they part, each is better
    written again, unless that would cost its polish.
    """
    moved = {old: shift for old, shift in work.kept.items() if shift}
    gone = [
        old for old in work.dropped if old.line_id not in pieces or pieces[old.line_id].speech != old.speech
    ]
    for old, shift in work.kept.items():
        line = work.wanted.get(old.line_id)
        if not line or line.is_locked or old in work.elsewhere or old.fingerprint != line.fingerprint:
            continue
        now = old.shifted(shift).speech
        apart = {other: by for other, by in (work.kept if shift else moved).items() if by != shift}
        over = [other.speech for other in (*work.dropped, *apart)]
        over_now = [piece.speech for piece in pieces.values()] + [
            o.shifted(by).speech for o, by in apart.items()
        ]
        joins = (old.speech[0] - LEAD_FRAMES - 1, old.speech[1] + LEAD_FRAMES + 1)
        if (
            any(_talk_over(old.speech, span) for span in over)
            or any(_talk_over(now, span) for span in over_now)
            or (any(overlap(joins, other.speech) for other in (*gone, *apart)) and not work.is_polished(old))
        ):
            yield old


def _talk_over(one: Span, other: Span) -> bool:
    """The halves of a cut strip may share the frame on which one ends and the other begins."""
    return one[0] < other[1] - 1 and other[0] < one[1] - 1


def _keep_outside(
    frame_range: Span, kept: dict[BakedLine, int], dropped: list[BakedLine], pieces: dict[str, Piece[K]]
) -> None:
    """Take back the work that would change no frame of the range."""
    for old, shift in kept.items():
        if not any(_inside(window, frame_range) for window in (old.window, old.shifted(shift).window)):
            kept[old] = 0
    earlier = {old.line_id: old for old in dropped}
    for line_id, piece in list(pieces.items()):
        before = earlier.get(line_id)
        if not (_inside(piece.window, frame_range) or (before and _inside(before.window, frame_range))):
            del pieces[line_id]
            if before:
                dropped.remove(before)
                kept[before] = 0


def _check_other_scenes(work: Triage, lines: Sequence[BakedLine]) -> None:
    for other, scene in work.elsewhere.items():
        for line in lines:
            if overlap(line.heard, other.heard):
                raise TargetError(
                    f"The speaker of '{work.wanted[line.line_id].label}' also speaks on frames "
                    f"{other.heard[0]} to {other.heard[1]} of the scene '{scene}', and a character has one "
                    "set of keys for all scenes. Move one of the lines, or give each scene its own copy."
                )


def _share_out(lines: list[BakedLine], changed: Sequence[int], earliest: float) -> None:
    """Trim the windows of neighbours, so that each frame between them is one line's."""
    moving = set(changed)
    for index in changed:
        line = lines[index]
        if line.window[0] <= earliest <= line.heard[0]:
            lines[index] = replace(line, window=(min(int(earliest) + 1, line.heard[0]), line.window[1]))
        for other in range(len(lines)):
            if other == index or not overlap(lines[index].window, lines[other].window):
                continue
            one, two = sorted((index, other), key=lambda i: lines[i].speech)
            earlier, later = lines[one], lines[two]
            if _talk_over(earlier.speech, later.speech) or later.speech[1] <= earlier.speech[1]:
                continue
            last = (earlier.heard[1] + later.heard[0]) // 2
            if one not in moving or two not in moving:
                last = later.window[0] - 1 if one in moving else earlier.window[1]
            last = _between(last, earlier.heard[1], later.heard[0] - 1)
            last = _between(last, earlier.speech[1], later.speech[0] - LEAD_FRAMES)
            last = _between(last, max(later.window[0] - 1, earlier.window[0]), earlier.window[1])
            lines[one] = replace(earlier, window=(earlier.window[0], last))
            lines[two] = replace(later, window=(last + 1, max(last + 1, later.window[1])))


def _united(windows: Sequence[Span]) -> list[Span]:
    """Windows that touch are wiped as one, or each would ease towards the other's keys."""
    united: list[Span] = []
    for first, last in sorted(windows):
        if united and first <= united[-1][1] + 1:
            first, end = united.pop()
            last = max(last, end)
        united.append((first, last))
    return united


def _between(frame: int, low: int, high: int) -> int:
    return min(max(frame, low), high) if low <= high else (low + high) // 2


def _inside(window: Span, frame_range: Span | None) -> Span | None:
    """The frames of the window that may change. A range's own ends do not."""
    if frame_range:
        window = max(window[0], frame_range[0] + 1), min(window[1], frame_range[1] - 1)
    return window if window[0] <= window[1] else None


def _holds(span: Span, frame: float) -> bool:
    return span[0] - 1 < frame < span[1] + 1


def _spliced(
    curves: Mapping[K, Keyframes],
    rests: Mapping[K, float],
    strokes: Sequence[Stroke[K]],
    wiped: Sequence[Span],
    frame_range: Span | None,
    interpolation: Interpolation,
    earliest: float,
) -> dict[K, Keyframes]:
    start = min((span[0] for span in wiped), default=0)
    still = cache(partial(keyframes.still, interpolation=interpolation))
    # Left and right are mostly twins, and so are all the curves that never move.
    done: dict[tuple[bytes, ...], Keyframes] = {}
    result = {}
    for name, rest in rests.items():
        keys = curves[name] if name in curves else still(start, rest)
        pieces = [source.get(name, still(NOWHERE, rest)) for _, source, *_ in strokes]
        twin = keys.tobytes(), *(b"" if piece is keys else piece.tobytes() for piece in pieces)
        if twin not in done:
            for (window, _, shift, ease), piece in zip(strokes, pieces, strict=True):
                if span := _inside(window, frame_range):
                    moved = keyframes.shifted(piece, shift) if shift else piece
                    keys = _painted(keys, moved, window, span, ease, interpolation)
            is_early = keyframes.frames_of(keys)[:2].tolist() == [earliest - 1, earliest]
            done[twin] = keys[1:] if is_early else keys
        result[name] = done[twin]
    return result


def _painted(
    keys: Keyframes, piece: Keyframes, window: Span, span: Span, ease: int, interpolation: Interpolation
) -> Keyframes:
    longest = 1 if interpolation is Interpolation.CONSTANT else max(1, (span[1] - span[0] + 2) // 3)
    before, after = (min(longest, ease if span[end] == window[end] else EASE_FRAMES) for end in (0, 1))
    return keyframes.replaced(keys, piece, span[0] - 1, span[1] + 1, (before, after))


def _partly_baked(
    lines: Sequence[BakedLine],
    changed: Sequence[int],
    before: Sequence[BakedLine],
    work: Triage,
    frame_range: Span,
) -> list[BakedLine]:
    """A line that the range cut through stays stale, and owns its old frames as well as its new ones."""
    touched = {lines[index].line_id: lines[index] for index in changed}
    result = [line for index, line in enumerate(lines) if index not in changed]
    earlier = {old.line_id: old for old in before if old not in work.elsewhere and old not in result}
    for line_id in touched | earlier:
        new, old = touched.get(line_id), earlier.get(line_id)
        both = [line for line in (new, old) if line]
        if all(_inside(line.window, frame_range) == line.window for line in both):
            result += both[:1] if new else []
            continue
        spans = [span for span in (old and old.window, new and _inside(new.window, frame_range)) if span]
        if not spans:
            continue
        window = min(span[0] for span in spans), max(span[1] for span in spans)
        speech = min(line.speech[0] for line in both), max(line.speech[1] for line in both)
        fingerprint = partial_fingerprint(work.wanted[line_id], frame_range) if new else ""
        result.append(replace(both[0], fingerprint=fingerprint, speech=speech, window=window))
    return result
