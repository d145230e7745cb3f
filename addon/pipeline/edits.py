"""Shares the edits of a take among the strips that are cut from it."""

from functools import lru_cache

from ..cues.editing import touching
from ..cues.track import Cues, T, Track
from .stored import Analysis, from_text, to_text


def is_blank(edits: Analysis) -> bool:
    return not (
        edits.cues.words
        or edits.cues.phones
        or edits.draft_words
        or edits.draft_phones
        or edits.stars
        or edits.moods
    )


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
    cues = Cues(edits.cues.words.overlaid(later.cues.words), edits.cues.phones.overlaid(later.cues.phones))
    return Analysis(cues, stars=edits.stars.overlaid(later.stars), moods=edits.moods.overlaid(later.moods))


def _filtered(edits: Analysis, start_ms: float, end_ms: float, *, inside: bool) -> Analysis:
    def own(track: Track[T]) -> Track[T]:
        places = touching(track, start_ms, end_ms)
        return Track(cue for index, cue in enumerate(track) if (index in places) == inside)

    cues = Cues(own(edits.cues.words), own(edits.cues.phones))
    return Analysis(
        cues,
        draft_words=own(edits.draft_words),
        draft_phones=own(edits.draft_phones),
        stars=own(edits.stars),
        moods=own(edits.moods),
    )
