"""Cue edits and imported cues are timed to one recording. A take shelves them when it gets another.

The shelf is JSON: for the digest of each earlier sound, the take's edits, imported and heard as they were.
"""

import json

from ...cues.editing import patched_words
from ...pipeline import retakes, stored
from ...pipeline.edits import edits_overlaid, is_blank
from ..store.scene import MouthwrightTake

Work = dict[str, str]
UNKNOWN = "unknown"  # in place of the digest of a sound that is gone


def put_away(take: MouthwrightTake) -> None:
    """All that was made for its edited_sound. Even nothing is kept, or discarded edits would come back."""
    shelf = _read(take)
    if take.edits or take.imported or (shelf and take.heard):
        take.edited_sound = take.edited_sound or UNKNOWN
        # The edited_sound is on the shelf already while its successor waits to be heard.
        digest = UNKNOWN if take.edited_sound in shelf and not take.heard else take.edited_sound
        shelf[digest] = {"edits": take.edits, "imported": take.imported, "heard": take.heard}
    elif take.edited_sound not in shelf:
        take.edited_sound = ""
    take.edits = take.imported = take.heard = take.fingerprint = ""
    _write(take, shelf)


def bring_out(take: MouthwrightTake, digest: str, heard: stored.Analysis, name: str) -> list[str]:
    """Give it what fits the recording that was just heard. Returns any warnings."""
    shelf, warnings = _read(take), []
    own = shelf.pop(digest, {})
    last = shelf.get(take.edited_sound, {})
    edits, imported = stored.from_text(own.get("edits", "")), own.get("imported", "")
    for earlier in [last, *reversed(shelf.values())] if last and not own else [last]:
        if (delay_ms := retakes.delay_ms(_heard_in(earlier), heard)) is not None:
            carried, cues = (stored.from_text(earlier[name]) for name in ("edits", "imported"))
            # Over its own, as the earlier one may have been trimmed.
            edits = edits_overlaid(edits, retakes.delayed(carried, delay_ms, heard.duration_ms))
            if earlier["imported"] and not imported:
                imported = stored.to_text(retakes.delayed(cues, delay_ms, heard.duration_ms))
            break
    else:
        if is_blank(edits) and not imported:
            old, edits = _heard_in(last), stored.from_text(last.get("edits", ""))
            if edits.cues.words or edits.cues.phones or edits.draft_phones or last.get("imported"):
                warnings.append(
                    f"{name} is another performance, so the cues that were edited or imported for the last "
                    "one do not play. They come back with that recording."
                )
            words = old.cues.words or patched_words(old.draft_words, edits.draft_words)
            edits = retakes.direction_by_word(edits, patched_words(words, edits.cues.words), heard)
    edits = edits_overlaid(edits, stored.from_text(take.edits))
    take.edits, take.imported = "" if is_blank(edits) else stored.to_text(edits), take.imported or imported
    _write(take, shelf)
    return warnings


def _heard_in(work: Work) -> stored.Analysis:
    return stored.from_text(work.get("heard") or work.get("imported", ""))


def _read(take: MouthwrightTake) -> dict[str, Work]:
    return dict(json.loads(take.shelf or "{}"))


def _write(take: MouthwrightTake, shelf: dict[str, Work]) -> None:
    take.shelf = json.dumps(shelf) if shelf else ""
