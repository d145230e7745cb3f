"""Cue edits and imported cues are timed to one recording. A take shelves them when it gets another.

The shelf is JSON: for the digest of each earlier sound, the take's edits, imported and heard as they were.
"""

import json

from ...cues.editing import patched_words
from ...pipeline import retakes, stored
from ...pipeline.edits import edits_overlaid, is_blank
from ..store.scene import MouthwrightTake


def put_away(take: MouthwrightTake) -> None:
    """All that was made for its edited_sound."""
    shelf = _read(take)
    shelf.pop(take.edited_sound, None)
    if take.edits or take.imported:
        shelf[take.edited_sound] = {"edits": take.edits, "imported": take.imported, "heard": take.heard}
    take.edits = take.imported = take.heard = take.fingerprint = ""
    _write(take, shelf)


def bring_out(take: MouthwrightTake, digest: str, heard: stored.Analysis, name: str) -> list[str]:
    """Give it what fits the recording that was just heard. Returns any warnings."""
    shelf, warnings = _read(take), []
    last, own = shelf.get(take.edited_sound, {}), shelf.pop(digest, {})
    edits = stored.from_text(last.get("edits", ""))
    old = stored.from_text(last.get("heard") or last.get("imported", ""))
    imported, delay_ms = "", None if last is own else retakes.delay_ms(old, heard)
    if delay_ms is not None:
        edits = retakes.delayed(edits, delay_ms, heard.duration_ms) if delay_ms else edits
        edits = edits_overlaid(
            stored.from_text(own.get("edits", "")), edits
        )  # the last may have been trimmed
        imported = own.get("imported") or ("" if delay_ms else last["imported"])
    elif own:
        edits, imported = stored.from_text(own["edits"]), own["imported"]
    else:
        if edits.cues.words or edits.cues.phones or edits.draft_phones or last.get("imported"):
            warnings.append(
                f"{name} is another performance, so the cues that were edited or imported for the last one "
                "do not play. They come back with that recording."
            )
        words = patched_words(
            old.cues.words or patched_words(old.draft_words, edits.draft_words), edits.cues.words
        )
        edits = retakes.direction_by_word(edits, words, heard)
    edits = edits_overlaid(edits, stored.from_text(take.edits))
    take.edits, take.imported = "" if is_blank(edits) else stored.to_text(edits), take.imported or imported
    _write(take, shelf)
    return warnings


def _read(take: MouthwrightTake) -> dict[str, dict[str, str]]:
    return dict(json.loads(take.shelf or "{}"))


def _write(take: MouthwrightTake, shelf: dict[str, dict[str, str]]) -> None:
    take.shelf = json.dumps(shelf) if shelf else ""
