"""Tables of ARKit weights and head angles: Live Link Face's, by timecode, and our plain one, by seconds."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..motion.arkit import CHANNELS
from ..motion.channels import HEAD_ANGLES, HEAD_PITCH, HEAD_ROLL, HEAD_YAW, SIDES, look_degrees, look_weights
from ..motion.samples import Floats, Samples
from .rows import cells_of, is_comment
from .source import EXPORT_AGAIN, Source, Where, quoted
from .timeline import backwards

APP_BASE = 60  # the app's timecode counts sixtieths, whatever its row rate
_BASES = (24, 25, 30, 48, 50, 60, 90, 100, 120, 240)
_LARGEST_WEIGHT = 10  # leaves room to overdrive a key, but not for percentages
_DAY_S = 24 * 3600
_TIMECODE = re.compile(r"(\d\d?):(\d\d?):(\d\d?)[:;](\d{1,4}(?:[.,]\d+)?)")
_CHANNEL_NAMED = {name.lower(): name for name in CHANNELS}
# Unreal reads the columns by position, and the app puts right before left in these two pairs.
_SWAPPED = {
    "jawLeft": "jawRight",
    "jawRight": "jawLeft",
    "mouthLeft": "mouthRight",
    "mouthRight": "mouthLeft",
}
_APP_ORDER = tuple(_SWAPPED.get(name, name) for name in CHANNELS)
_ANGLES = tuple(part + axis for part in ("Head", "LeftEye", "RightEye") for axis in ("Yaw", "Pitch", "Roll"))
_ANGLE_NAMED = {name.lower(): name for name in _ANGLES}
# The app's angles are radians, and rise to the right. A head's pitch rises upwards, but an eye's downwards.
_APP_HEAD = {HEAD_YAW: ("HeadYaw", -1), HEAD_PITCH: ("HeadPitch", 1), HEAD_ROLL: ("HeadRoll", -1)}


class _Header(NamedTuple):
    at: int
    names: list[str]
    separator: str


def _header(source: Source, time_column: str, prefix: str) -> _Header | None:
    """prefix: what the name of each weight starts with."""
    for at, (_, whole) in enumerate(source.lines[:12]):
        line = whole[:5000].lower()
        # Spaces may also stand inside the names.
        for separator in [mark for mark in "\t;|," if mark in line] or " " if "time" in line else ():
            names = [re.sub(r"[\W_]", "", cell) for cell in cells_of(line, separator)]
            if time_column in names and any(prefix + name in names for name in _CHANNEL_NAMED):
                # A column that numbers the rows may have no heading, which leaves no trace before a tab.
                below = [
                    cell for _, row in source.lines[at + 1 : at + 2] for cell in cells_of(row, separator)
                ]
                is_numbered = separator in "\t " and len(below) == len(names) + 1 and below[0].isdecimal()
                unnamed = [""] * (len(line) - len(line.rstrip(separator)))
                bare = (name.removeprefix(prefix) for name in names)
                return _Header(at, [*[""] * is_numbered, *bare, *unnamed], separator)
    return None


def has_header(source: Source, time_column: str, prefix: str = "") -> bool:
    return _header(source, time_column, prefix) is not None


def is_livelink(source: Source) -> bool:
    return has_header(source, "timecode")


def is_plain(source: Source) -> bool:
    return has_header(source, "time")


def read_livelink(source: Source) -> Samples:
    times, columns = _columns(source, "timecode", _ANGLE_NAMED)
    if times and ":" not in times[0][1]:
        frames = np.array([source.number(line, cell, "a frame number") for line, cell in times])
        if not source.fps:
            if len(frames) > 1 and not 0.5 < np.median(np.diff(frames)) < 5:
                problem = "the timecodes seem not to be frames. Head the column 'time' if they are seconds"
                raise source.error(
                    times[0][0],
                    f"{problem}, or give their number to a second as the Source Rate (--source-fps).",
                )
            source.warn(
                f"it counts frames at no given rate, so {APP_BASE} fps was assumed. "
                "Import it with its Source Rate (--source-fps)."
            )
        seconds = frames / (source.fps or APP_BASE)
    else:
        seconds = _timecode_seconds(source, times)
    return _samples(source, times, seconds - seconds[:1], _from_app(columns))


def _from_app(columns: dict[str, Floats]) -> dict[str, Floats]:
    """An eye's angles stand in for its weights, where it has none."""
    channels = {name: values for name, values in columns.items() if name not in _ANGLES}
    angles = {name: values for name, values in columns.items() if name in _ANGLES and values.any()}
    # Other writers use degrees, and no head turns by half a circle.
    scale = 1.0 if any(np.abs(values).max() > math.pi for values in angles.values()) else math.degrees(1)
    channels |= {
        ours: sign * scale * angles[name] for ours, (name, sign) in _APP_HEAD.items() if name in angles
    }
    for side in SIDES:
        yaw, pitch = (-scale * angles.get(f"{side}Eye{axis}", np.zeros(1)) for axis in ("Yaw", "Pitch"))
        looks = look_weights(side, *np.broadcast_arrays(yaw, pitch))
        if (yaw.any() or pitch.any()) and not any(channels[name].any() for name in looks if name in channels):
            channels |= looks
    return channels


def _app_angles(samples: Samples) -> dict[str, Floats]:
    weights = samples.channels
    angles = {name: sign * weights[ours] for ours, (name, sign) in _APP_HEAD.items() if ours in weights}
    for side in SIDES:
        yaw, pitch = look_degrees(side, weights, len(samples.times_ms))
        angles |= {f"{side}EyeYaw": -yaw, f"{side}EyePitch": -pitch}
    return {name: np.radians(degrees) for name, degrees in angles.items()}


def read_plain(source: Source) -> Samples:
    return read_seconds(source, "time", angles=HEAD_ANGLES)


def read_seconds(
    source: Source, time_column: str, *, angles: Sequence[str] = (), prefix: str = ""
) -> Samples:
    times, weights = _columns(source, time_column, {name.lower(): name for name in angles}, prefix)
    return _samples(source, times, np.array([source.number(line, cell) for line, cell in times]), weights)


def _columns(
    source: Source, time_column: str, angles: dict[str, str], prefix: str = ""
) -> tuple[list[tuple[int, str]], dict[str, Floats]]:
    """Each row's line and time, and the values of each ARKit channel and of each of these angles."""
    header = _header(source, time_column, prefix)
    if header is None:
        problem = f"there is no header with '{time_column}' and ARKit names. Choose another format."
        raise source.error(source.lines[0][0], problem)
    rows = [
        (line, cells)
        for line, text in source.lines[header.at + 1 :]
        if (cells := cells_of(text, header.separator))
        # The app writes a count of 0, and no weights, while it cannot see a face.
        and not (is_comment(text) or (cells[1:] == ["0"] and len(header.names) > 2))
    ]
    known = _CHANNEL_NAMED | angles
    columns = {known[name]: at for at, name in enumerate(header.names) if name in known}
    empty = [name for name, at in columns.items() if _is_empty(source, header, rows, at)]
    if len(empty) < len(columns):
        source.warn_of_unused("empty columns", [name for name in empty if name in CHANNELS])
        columns = {name: at for name, at in columns.items() if name not in empty}
    time_at = header.names.index(time_column)
    times, weights, widths = [], [], []
    for line, cells in rows:
        if not max(time_at, *columns.values()) < len(cells) <= len(header.names):
            sizes = f"{len(cells)} values under {len(header.names)} headings"
            cause = "the file may be cut off" if len(cells) < len(header.names) else "check its separators"
            raise source.error(line, f"the row has {sizes}; {cause}. {EXPORT_AGAIN}")
        times.append((line, cells[time_at]))
        weights.append(_weights(source, line, [cells[at] for at in columns.values()]))
        widths.append(len(cells))
    # Columns at the end may be empty throughout, so only a row shorter than the one above is cut.
    if len(widths) > 1 and widths[-1] < min(widths[:-1]) and not source.text.endswith("\n"):
        raise source.cut_off()
    table = np.array(weights).reshape(-1, len(columns))
    check_weights(source, table[:, [name in CHANNELS for name in columns]], [line for line, _ in times])
    source.counts["frames"] = len(times)
    return times, dict(zip(columns, table.T, strict=True))


def _is_empty(source: Source, header: _Header, rows: list[tuple[int, list[str]]], column: int) -> bool:
    """Whether the rows have a place for it, as those that were cut short do not, but never a value."""
    if not rows or any(cells[column] for _, cells in rows if column < len(cells)):
        return False
    first_row = source.text.split("\n", rows[0][0])[rows[0][0] - 1]
    return first_row.count(header.separator) >= column


def check_weights(source: Source, table: Floats, places: Sequence[Where]) -> None:
    for row, column in np.argwhere(np.abs(table) > _LARGEST_WEIGHT)[:1]:
        problem = f"{table[row, column]:g} is too large for a weight. Scale the weights to run from 0 to 1."
        raise source.error(places[row], problem)


def _weights(source: Source, line: int, cells: list[str]) -> Floats:
    try:
        weights = np.array(list(map(float, cells)))
        if np.isfinite(weights).all():
            return weights
    except ValueError:
        pass  # decimal commas, or a fault that the slow way will name
    return np.array([source.number(line, cell, "a weight") for cell in cells])


def _timecode_seconds(source: Source, times: list[tuple[int, str]]) -> Floats:
    fields = []
    for line, cell in times:
        if not (match := _TIMECODE.fullmatch(cell)):
            raise source.error(line, f"{quoted(cell)} is not a timecode like 13:05:59:30.000. {EXPORT_AGAIN}")
        fields.append([float(field.replace(",", ".")) for field in match.groups()])
    hours, minutes, seconds, frames = np.array(fields).reshape(-1, 4).T
    whole = hours * 3600 + minutes * 60 + seconds
    whole[1:] += _DAY_S * np.cumsum(np.diff(whole) < 60 - _DAY_S, dtype=float)  # a take may pass midnight
    return np.asarray(whole + frames / _base(whole, frames, source.fps))


def _base(whole: Floats, frames: Floats, given: float | None) -> float:
    """The timecode's frames to a second: the one that keeps the rows evenly spaced as a second ends."""
    least = int(frames.max(initial=0)) + 1
    steps, seconds_passed = np.diff(frames), np.diff(whole)
    if not (seconds_passed == 1).any():
        return given if given and math.ceil(given) >= least else max(APP_BASE, least)
    within = steps[seconds_passed == 0]
    even = (np.median(within) if len(within) else 1) - np.median(steps[seconds_passed == 1])
    # An odd base must fit better by half a frame, which the jitter of a capture does not reach.
    fits = {base: abs(base - even) for base in _BASES if base >= least}
    return min((fits | {least: fits.get(least, abs(least - even) + 0.5)}).items(), key=lambda fit: fit[1])[0]


def _samples(
    source: Source, times: list[tuple[int, str]], seconds: Floats, weights: dict[str, Floats]
) -> Samples:
    for at in np.flatnonzero(np.diff(seconds) < 0)[:1]:
        raise backwards(source, times[at + 1][0], seconds[at + 1] * 1000, seconds[at] * 1000)
    times_ms = np.array(
        [source.ms(line, float(time)) for (line, _), time in zip(times, seconds, strict=True)]
    )
    last_of_its_time = np.diff(times_ms, append=np.inf) > 0
    return Samples(times_ms[last_of_its_time], {name: row[last_of_its_time] for name, row in weights.items()})


def plain_text(samples: Samples) -> str:
    times = [f"{time_ms / 1000:.6f}" for time_ms in samples.times_ms.tolist()]
    names = (*CHANNELS, *(HEAD_ANGLES if samples.channels.keys() & HEAD_ANGLES else ()))
    return _table(["time", *names], times, samples, names)


def livelink_text(samples: Samples, fps: float) -> str:
    """Unreal knows only the bases 30 and 60, and takes 30 unless it meets a frame number of 30 or more."""
    base = 30 if math.ceil(fps) == 30 and samples.end_ms >= 1000 else APP_BASE
    if base == APP_BASE and 0 < (samples.times_ms % 1000).max(initial=0) < 499.9999:
        samples = samples.at(np.append(samples.times_ms, samples.end_ms // 1000 * 1000 + 500))
    names = (*_APP_ORDER, *_ANGLES)
    starts = []
    for time_ms in samples.times_ms.tolist():
        seconds, thousandths = divmod(max(0, round(time_ms * base)), 1000 * base)
        clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        starts.append(f"{clock}:{thousandths / 1000:06.3f},{len(names)}")
    header = ["Timecode", "BlendShapeCount", *(name[0].upper() + name[1:] for name in names)]
    return _table(header, starts, Samples(samples.times_ms, samples.channels | _app_angles(samples)), names)


def _table(header: list[str], starts: list[str], samples: Samples, names: tuple[str, ...]) -> str:
    absent = np.zeros(len(starts))
    weights = np.column_stack([samples.channels.get(name, absent) for name in names]).astype(float)
    layout = "%s" + ",%.6f" * len(names) + "\n"
    tidy = weights.round(6) + 0.0  # no minus sign on a zero
    rows = (layout % (start, *row.tolist()) for start, row in zip(starts, tidy, strict=True))
    return ",".join(header) + "\n" + "".join(rows)
