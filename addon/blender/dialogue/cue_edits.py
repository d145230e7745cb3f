"""Stores an animator's corrections to a line."""

from dataclasses import replace

from ...cues import editing
from ...cues.markup import has_direction
from ...cues.phones import PAUSE, Phone
from ...cues.sounds import sounds_of
from ...cues.track import Cue, Cues, Track
from ...editor.dragging import Warp
from ...errors import CueFileError
from ...pipeline import analysis, stored
from ...pipeline.edits import edits_outside, edits_overlaid, is_blank
from ...settings.language import AUTOMATIC
from .. import store
from . import decode, takes
from .lines import SceneLine


def patch(line: SceneLine, phones: Track[Phone]) -> None:
    _keep(line, _patched(_edits_of(line), Cues(phones=phones)))


def retime(line: SceneLine, warp: Warp, cues: Cues) -> None:
    """cues: the patch that the warp makes. Stresses and moods stay with their words."""
    edits = _patched(_edits_of(line), cues)
    _keep(line, replace(edits, stars=warp.of(edits.stars), moods=warp.of(edits.moods)))


def put_words(line: SceneLine, text: str, start_ms: float, end_ms: float) -> None:
    """Say that these words, or none, are spoken in this stretch, and find their phones."""
    erased = Track([Cue(start_ms, end_ms, editing.ERASED)])
    silence = Track([Cue(start_ms, end_ms, PAUSE)])
    if not text.strip():
        _keep_words(line, Cues(erased, silence))
        return
    if has_direction(text):
        raise CueFileError(
            f"'{text}' has a tag or stars. Type the words alone, then right-click to direct them."
        )
    # A word or two cannot tell their language, but the rest of the line did.
    found = takes.language_found(line) if line.language == AUTOMATIC else ""
    lexicon = takes.lexicon_of(line, found or line.language)
    cues = Cues(words=Track([Cue(start_ms, end_ms, text.strip())]))
    phones = sounds_of(cues, lexicon)
    if not phones:
        raise CueFileError(f"'{text}' has nothing that can be pronounced. Spell it as it sounds.")
    if line.strip:
        audio = decode.open_sound(line.sound).load(analysis.RATE)
        aligned = analysis.realign(audio, text, start_ms, end_ms, lexicon)
        if aligned.words:
            cues, phones = aligned, aligned.phones
    _keep_words(line, Cues(erased.overlaid(cues.words), silence.overlaid(phones)))


def _keep_words(line: SceneLine, typed: Cues) -> None:
    """In a draft they have a wrong word's edges, which a transcript may mend unless they were set by hand."""
    edits, span_ms = _edits_of(line), (typed.phones[0].start_ms, typed.phones.end_ms)
    is_by_hand = edits.cues.words.between(*span_ms) or edits.cues.phones.between(*span_ms)
    if is_by_hand or not stored.from_text(line.take.heard).draft_words:
        _keep(line, _patched(edits, typed))
        return
    words, phones = edits.draft_words.overlaid(typed.words), edits.draft_phones.overlaid(typed.phones)
    _keep(line, replace(edits, draft_words=words, draft_phones=phones))


def accept(line: SceneLine, words: Track[str]) -> None:
    """As the transcript, after any tags that were typed."""
    store.check_version(line.scene)
    take, text = line.take, " ".join(word.value for word in words)
    if take.transcript_text:
        take.transcript_text.from_string(f"{take.transcript_text.as_string()} {text}".strip())
    else:
        take.transcript = f"{take.transcript} {text}".strip()


def star(line: SceneLine, start_ms: float, end_ms: float, is_starred: bool) -> None:
    edits = _edits_of(line)
    _keep(line, replace(edits, stars=edits.stars.overlaid(Track([Cue(start_ms, end_ms, is_starred)]))))


def set_mood(line: SceneLine, start_ms: float, end_ms: float, mood: str) -> None:
    edits = _edits_of(line)
    _keep(line, replace(edits, moods=edits.moods.overlaid(Track([Cue(start_ms, end_ms, mood)]))))


def discard(line: SceneLine) -> None:
    """Those under this line. Other strips that are cut from its take keep theirs."""
    store.check_version(line.scene)
    edits, (start_ms, end_ms) = _edits_of(line), takes.heard_ms(line)
    is_shared = sum(other.take == line.line.take for other in store.stored_data(line.scene).lines) > 1
    rest = edits_outside(edits, start_ms, end_ms) if is_shared else stored.Analysis()
    line.take.edits = "" if is_blank(rest) else stored.to_text(rest)


def _edits_of(line: SceneLine) -> stored.Analysis:
    return stored.from_text(line.take.edits)


def _patched(edits: stored.Analysis, cues: Cues) -> stored.Analysis:
    return edits_overlaid(edits, stored.Analysis(cues))


def _keep(line: SceneLine, edits: stored.Analysis) -> None:
    store.check_version(line.scene)
    if line.strip and not line.take.edited_sound:
        line.take.edited_sound = decode.digest(line.sound)
    line.take.edits = stored.to_text(edits)
