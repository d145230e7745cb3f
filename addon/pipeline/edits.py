"""Shares the edits of a take among the strips that are cut from it."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from ..cues.editing import touching
from ..cues.track import Cues, T, Track
from .stored import Analysis, from_text, to_text

_BESIDE_CUES = ("draft_words", "draft_phones", "stars", "moods")


def is_blank(edits: Analysis) -> bool:
    return not (edits.cues.words or edits.cues.phones or any(getattr(edits, name) for name in _BESIDE_CUES))


@lru_cache(maxsize=1024)
def edits_inside(text: str, start_ms: float, end_ms: float) -> str:
    """Of stored edits, those that touch a stretch: the same text if all do, and none if none does."""
    edits = from_text(text)
    own = _filtered(edits, start_ms, end_ms, inside=True)
    if is_blank(edits_outside(edits, start_ms, end_ms)):
        return text
    return "" if is_blank(own) else to_text(own)


def edits_outside(edits: Analysis, start_ms: float, end_ms: float) -> Analysis:
    return _filtered(edits, start_ms, end_ms, inside=False)


def edits_overlaid(edits: Analysis, later: Analysis) -> Analysis:
    return by_track(Track.overlaid, edits, later)


def by_track(change: Callable[..., Track[Any]], *edits: Analysis) -> Analysis:
    """change gets the same track of each of the edits."""
    cues = Cues(change(*(each.cues.words for each in edits)), change(*(each.cues.phones for each in edits)))
    others = {name: change(*(getattr(each, name) for each in edits)) for name in _BESIDE_CUES}
    return Analysis(cues, **others)  # type: ignore[arg-type]


def _filtered(edits: Analysis, start_ms: float, end_ms: float, *, inside: bool) -> Analysis:
    def own(track: Track[T]) -> Track[T]:
        places = touching(track, start_ms, end_ms)
        return Track(cue for index, cue in enumerate(track) if (index in places) == inside)

    return by_track(own, edits)
