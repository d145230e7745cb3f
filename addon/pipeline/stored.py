"""Cues and captures as JSON text, for the .blend and for the worker.

A cue is a row: start and end in whole milliseconds, then its value. Every track is optional.
Loudness is a byte for every 10 ms, the whole decibels below full scale, in Base64.
Pitch is likewise a byte for every 20 ms: the quarter tones above 30 Hz, or 0 where there is no voice.
Version 1 had no version number, and spelled a phone as "AA1" or, if set by hand, "AA!".
"""

import base64
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..cues.loudness import Loudness
from ..cues.phones import Phone, Stress
from ..cues.prosody import Pitch
from ..cues.track import Cue, Cues, T, Track
from ..motion.samples import Floats, Samples

VERSION = 2
_LOWEST_HZ = 30.0


@dataclass(frozen=True, eq=False)
class Analysis:
    """What is known of one recording."""

    cues: Cues = field(default_factory=Cues)
    curves: Samples | None = None
    duration_ms: float = 0.0
    warnings: tuple[str, ...] = ()
    loudness: Loudness | None = None
    pitch: Pitch | None = None
    language: str = field(default="", kw_only=True)  # the code of the one in which its words were found
    # What the recogniser took for English words, where it was given none. They direct nothing.
    draft_words: Track[str] = field(default_factory=Track, kw_only=True)
    # Among edits, these two are corrections to that draft, which give way to a transcript.
    draft_phones: Track[Phone] = field(default_factory=Track, kw_only=True)
    # The direction that was set on the timeline: whether the words there are stressed, and their mood.
    stars: Track[bool] = field(default_factory=Track, kw_only=True)
    moods: Track[str] = field(default_factory=Track, kw_only=True)


def to_text(analysis: Analysis) -> str:
    cues, curves = analysis.cues, analysis.curves
    tracks = {
        "words": _rows(cues.words, lambda word: [word]),
        "draft_words": _rows(analysis.draft_words, lambda word: [word]),
        "phones": _rows(cues.phones, _phone_columns),
        "draft_phones": _rows(analysis.draft_phones, _phone_columns),
        "language": analysis.language,
        "shapes": _rows(cues.shapes, lambda shape: [shape]),
        "stars": _rows(analysis.stars, lambda is_starred: [int(is_starred)]),
        "moods": _rows(analysis.moods, lambda mood: [mood]),
        "loudness": analysis.loudness and _packed(-analysis.loudness.levels_db),
        "pitch": analysis.pitch and _packed(24 * np.log2(np.maximum(analysis.pitch.hertz / _LOWEST_HZ, 1))),
        "curves": curves
        and {
            "times_ms": curves.times_ms.round(3).tolist(),
            "channels": {
                name: values.astype(float).round(4).tolist() for name, values in curves.channels.items()
            },
        },
    }
    data = {
        "version": VERSION,
        "shape_set": cues.shape_set,
        "duration_ms": round(analysis.duration_ms),
        "warnings": analysis.warnings,
    }
    return json.dumps(data | {name: track for name, track in tracks.items() if track}, separators=(",", ":"))


@lru_cache(maxsize=64)
def from_text(text: str) -> Analysis:
    if not text:
        return Analysis()
    data = json.loads(text)
    words, shapes = (_track(data.get(name, ()), lambda label, *_: str(label)) for name in ("words", "shapes"))
    phones = _track(data.get("phones", ()), _phone if "version" in data else _version_1_phone)
    curves = data.get("curves") and Samples(
        np.array(data["curves"]["times_ms"], float),
        {name: np.array(values, float) for name, values in data["curves"]["channels"].items()},
    )
    loudness = Loudness(-_unpacked(data["loudness"])) if "loudness" in data else None
    steps = _unpacked(data.get("pitch", ""))
    pitch = Pitch(_LOWEST_HZ * 2 ** (steps / 24) * (steps > 0)) if len(steps) else None
    cues = Cues(words, phones, shapes, data["shape_set"])
    warnings, language = tuple(data["warnings"]), data.get("language", "")
    analysis = Analysis(cues, curves, data["duration_ms"], warnings, loudness, pitch, language=language)
    return replace(
        analysis,
        draft_words=_track(data.get("draft_words", ()), str),
        draft_phones=_track(data.get("draft_phones", ()), _phone),
        stars=_track(data.get("stars", ()), bool),
        moods=_track(data.get("moods", ()), str),
    )


def _packed(values: Floats) -> str:
    return base64.b64encode(np.clip(values, 0, 255).round().astype(np.uint8).tobytes()).decode()


def _unpacked(text: str) -> Floats:
    return np.frombuffer(base64.b64decode(text), np.uint8).astype(float)


def _phone_columns(phone: Phone) -> list[object]:
    return [phone.symbol, phone.stress, phone.loudness, int(phone.by_hand)]


def _phone(symbol: str, stress: int | None, loudness: float, by_hand: int) -> Phone:
    return Phone(symbol, None if stress is None else Stress(stress), loudness, bool(by_hand))


def _version_1_phone(spelling: str, loudness: float) -> Phone:
    plain = Phone.from_arpabet(spelling.removesuffix("!"))
    return Phone(plain.symbol, plain.stress, loudness, by_hand=spelling.endswith("!"))


def _rows(track: Track[T], columns: Callable[[T], list[object]]) -> list[list[object]]:
    return [[round(cue.start_ms), round(cue.end_ms), *columns(cue.value)] for cue in track]


def _track(rows: Sequence[list[Any]], value: Callable[..., T]) -> Track[T]:
    # Two touching cues may round apart by a millisecond, into an overlap.
    starts = [row[0] for row in rows[1:]] + [row[1] for row in rows[-1:]]
    return Track(
        Cue(a, max(a, min(b, limit)), value(*columns))
        for (a, b, *columns), limit in zip(rows, starts, strict=True)
    )
