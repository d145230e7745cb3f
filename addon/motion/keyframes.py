"""All that an F-curve's keys hold, as one array, so that an animator's polish can be cut and moved."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .curves import Curve, Interpolation
from .samples import Floats

FREE, AUTO, ALIGNED, AUTO_CLAMPED = 0, 1, 3, 4  # Blender's numbers for handle types
SAME_FRAME = 0.01  # as Blender judges whether there is a key on a frame
POINTS = ("co", "handle_left", "handle_right")
# The fields are named as Blender names a keyframe's properties.
KEYFRAME = np.dtype(
    [
        *((name, np.float32, (2,)) for name in POINTS),
        *((name, np.int32) for name in ("handle_left_type", "handle_right_type", "interpolation")),
        *((name, np.int32) for name in ("easing", "type")),
        *((name, np.float32) for name in ("back", "amplitude", "period")),
    ]
)
Keyframes = NDArray[Any]
"""Of dtype KEYFRAME, on rising frames, and never empty."""


def of_curve(curve: Curve, offset: float = 0.0) -> Keyframes:
    """offset is added to every value."""
    count, values = len(curve.frames), curve.values + offset
    widths = (curve.frames[1:] - curve.frames[:-1]) / 3 if count > 1 else np.ones(1)
    reaches = np.concatenate([widths[:1], widths, widths[-1:]])
    before, after = reaches[:count], reaches[1 : count + 1]
    keys = np.zeros(count, KEYFRAME)
    for name, reach in zip(POINTS, (0 * before, -before, after), strict=True):
        keys[name][:, 0], keys[name][:, 1] = curve.frames + reach, values + reach * curve.slopes
    keys["interpolation"] = curve.interpolation
    keys["handle_left_type"] = keys["handle_right_type"] = (
        ALIGNED if curve.interpolation is Interpolation.BEZIER else AUTO_CLAMPED
    )
    keys["back"], keys["amplitude"], keys["period"] = 1.70158, 0.8, 4.1  # Blender's own defaults
    return keys


def still(frame: float, value: float, interpolation: Interpolation) -> Keyframes:
    return of_curve(Curve(np.array([frame], float), np.array([value], float), np.zeros(1), interpolation))


def frames_of(keys: Keyframes) -> Floats:
    return keys["co"][:, 0]


def is_still(keys: Keyframes, value: float) -> bool:
    return all((np.abs(keys[name][:, 1] - value) < 1e-7).all() for name in POINTS)


def shifted(keys: Keyframes, frames: float) -> Keyframes:
    moved = keys.copy()
    for name in POINTS:
        moved[name][:, 0] += frames
    return moved


def values_at(keys: Keyframes, frames: Floats) -> Floats:
    """As Blender plays them, except that the easing presets count as linear."""
    values: Floats = np.interp(frames, keys["co"][:, 0], keys["co"][:, 1])
    left = np.searchsorted(frames_of(keys), frames, side="right") - 1
    inside = (left >= 0) & (left < len(keys) - 1)
    held = inside & (keys["interpolation"][left] == Interpolation.CONSTANT)
    values[held] = keys["co"][left[held], 1]
    bent = inside & (keys["interpolation"][left] == Interpolation.BEZIER)
    values[bent] = _de_casteljau(keys[left[bent]], keys[left[bent] + 1], frames[bent])[2][:, 1]
    return values


def between(keys: Keyframes, first: float, last: float) -> Keyframes:
    """The same motion from one frame to another, with a key on both."""
    return _since(_until(keys, last), first)


def replaced(
    keys: Keyframes, piece: Keyframes, first: float, last: float, joins: tuple[float, float] = (1, 1)
) -> Keyframes:
    """The piece between two frames. Up to first, and from last on, the keys play as they did.

    The piece plays as it is from joins[0] frames after first until joins[1] frames before last.
    Curves that are cut on the same frames ease alike, so limits between them hold in the joins.
    """
    start, end = first + joins[0], last - joins[1]
    if (joined := _set_into_silence(keys, piece, first, start, end, last)) is not None:
        return joined
    parts = [_until(keys, first), between(piece, start, end), _since(keys, last)]
    joined = _in_turn(*parts)
    ends = len(parts[0]) - 1, len(joined) - len(parts[2]) - 1
    for left in ends:
        _ease(joined[left : left + 2])
    cuts = {ends[0]: keys, ends[0] + 1: piece, ends[1]: piece, ends[1] + 1: keys}
    for index, source in sorted(cuts.items(), reverse=True):
        if _index_of(source, joined["co"][index, 0]) is None and _changes_nothing(joined, index):
            joined = _in_turn(joined[:index], joined[index + 1 :])
    return joined


def _set_into_silence(
    keys: Keyframes, piece: Keyframes, first: float, start: float, end: float, last: float
) -> Keyframes | None:
    """The usual splice, which is quick: all rests at one value on both cuts, so no key needs adding."""
    (low, high), (own_low, own_high) = (
        (int(frames.searchsorted(a + SAME_FRAME)), int(frames.searchsorted(b - SAME_FRAME)))
        for frames, a, b in ((frames_of(keys), first, last), (frames_of(piece), start - 0.1, end + 0.1))
    )
    heights: set[float] = set()
    for source, index in ((keys, low), (piece, own_low), (piece, own_high), (keys, high)):
        pair = source[max(0, index - 1) : index + 1]
        heights.update(*(pair[name][:, 1].tolist() for name in POINTS))
        if len(heights) > 1 or (pair["handle_left_type"] == AUTO).any():
            return None
    joined = _in_turn(keys[:low], piece[own_low:own_high], keys[high:])
    return joined if len(joined) else None


def _in_turn(*parts: Keyframes) -> Keyframes:
    """Many times faster than numpy's own joining of records."""
    return np.frombuffer(bytearray().join(part.tobytes() for part in parts), KEYFRAME)


def _until(keys: Keyframes, frame: float) -> Keyframes:
    keys, index = _with_key_on(keys, frame)
    return keys[: index + 1]


def _since(keys: Keyframes, frame: float) -> Keyframes:
    keys, index = _with_key_on(keys, frame)
    return keys[index:]


def _index_of(keys: Keyframes, frame: float) -> int | None:
    index = int(np.searchsorted(frames_of(keys), frame - SAME_FRAME))
    return index if index < len(keys) and keys["co"][index, 0] < frame + SAME_FRAME else None


def _with_key_on(keys: Keyframes, frame: float) -> tuple[Keyframes, int]:
    """The same motion, with a key on the frame, and the place of that key."""
    if (index := _index_of(keys, frame)) is not None:
        return keys, index
    index = int(np.searchsorted(frames_of(keys), frame))
    model = keys[max(0, index - 1) :][:1]
    keys = _in_turn(keys[:index], model, keys[index:])
    new, kind = keys[index], model["interpolation"][0]
    is_beyond = index in (0, len(keys) - 1)
    value = float(new["co"][1])
    if not is_beyond and kind != Interpolation.CONSTANT and not _is_level(keys[index - 1], keys[index + 1]):
        left, right = keys[index - 1 : index], keys[index + 1 : index + 2]
        if kind == Interpolation.BEZIER:
            points = _de_casteljau(left, right, np.array([frame]))
            left["handle_right"], new["handle_left"], new["co"], new["handle_right"], right["handle_left"] = (
                point[0] for point in points
            )
            new["co"][0] = frame
            _free(keys[index - 1 : index + 2])
            return keys, index
        value = float(values_at(_in_turn(left, right), np.array([frame]))[0])
    new["co"], new["handle_left"], new["handle_right"] = (
        (frame, value),
        (frame - 0.3, value),
        (frame + 0.3, value),
    )
    if kind == Interpolation.BEZIER:
        new["handle_left_type"] = new["handle_right_type"] = ALIGNED
    if is_beyond:
        _ease(keys[max(0, index - 1) :][:2])
    return keys, index


def _de_casteljau(left: Keyframes, right: Keyframes, frames: Floats) -> list[Floats]:
    """The five inner points, each (n, 2), of Bezier spans that are cut in two on these frames."""
    a, b, c, d = (
        points.astype(float)
        for points in (left["co"], left["handle_right"], right["handle_left"], right["co"])
    )
    width = d[:, :1] - a[:, :1]
    # Blender shortens a handle that reaches past the other key.
    b = a + (b - a) * width / np.maximum(width, np.abs(b - a)[:, :1])
    c = d + (c - d) * width / np.maximum(width, np.abs(c - d)[:, :1])
    # A lone span is solved in scalars, which are many times faster than arrays of one.
    x0, x1, x2, x3, wanted = (x.squeeze()[()] for x in (a[:, 0], b[:, 0], c[:, 0], d[:, 0], frames))
    t: Any = 0.5
    for halving in range(2, 26):
        s = 1 - t
        reached = s**3 * x0 + 3 * s * t * (s * x1 + t * x2) + t**3 * x3
        t += 0.5**halving * (2.0 * (wanted >= reached) - 1)
    t = np.reshape(t, (-1, 1))
    ab, bc, cd = a + t * (b - a), b + t * (c - b), c + t * (d - c)
    abc, bcd = ab + t * (bc - ab), bc + t * (cd - bc)
    return [ab, abc, abc + t * (bcd - abc), bcd, cd]


def _ease(pair: Keyframes) -> None:
    """Level the handles that face each other, so that the span cannot overshoot."""
    left, right = pair
    if left["interpolation"] != Interpolation.BEZIER:
        return
    for side in ("handle_left_type", "handle_right_type"):
        pair[side][pair[side] != ALIGNED] = FREE  # an automatic handle would turn to its new neighbour
    if not _is_level(left, right):
        third = (right["co"][0] - left["co"][0]) / 3
        left["handle_right"] = left["co"][0] + third, left["co"][1]
        right["handle_left"] = right["co"][0] - third, right["co"][1]
        _free(pair)


def _free(keys: Keyframes) -> None:
    keys["handle_left_type"] = keys["handle_right_type"] = FREE


def _is_level(left: np.void, right: np.void) -> bool:
    heights = {left["co"][1], right["co"][1]}
    if left["interpolation"] == Interpolation.BEZIER:
        heights |= {left["handle_right"][1], right["handle_left"][1]}
    return len(heights) == 1


def _changes_nothing(keys: Keyframes, index: int) -> bool:
    if len(keys) == 1 or (index and not _is_level(keys[index - 1], keys[index])):
        return False
    if index == len(keys) - 1 or _is_level(keys[index], keys[index + 1]):
        # The span from the key before would reach on to the next, whose own handle may not be level.
        return index in (0, len(keys) - 1) or _is_level(keys[index - 1], keys[index + 1])
    return bool(index and (keys["interpolation"][index - 1 : index + 1] == Interpolation.CONSTANT).all())
