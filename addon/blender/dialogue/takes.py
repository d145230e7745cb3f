"""A line's analysis: what it depends on, whether it is stale, and what a bake plays from it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ... import files, speech
from ...cues.editing import patched_phones, patched_words
from ...cues.lexicon import Lexicon, word_key
from ...cues.markup import Tag, without_direction
from ...cues.passes import fill_gaps
from ...cues.phones import PAUSE
from ...cues.pronunciation_list import parse_pronunciations
from ...cues.script import spoken_phrases
from ...cues.sounds import sounds_of
from ...cues.track import Cues, Track
from ...pipeline import analysis, retakes, stored, turns
from ...pipeline.dialogue import Line
from ...pipeline.edits import edits_inside
from ...progress import Progress, no_progress, part_of
from ...settings.language import AUTOMATIC
from ...stamps import stamp
from .. import compat, store
from . import decode, shelf
from .lines import SceneLine

DECODING_SHARE = 0.15
_DECODERS_DIFFER_MS = 50
_AGAIN = "again"  # the fingerprint of a take whose imported cues came back as it was heard


def request_of(line: SceneLine) -> analysis.Request:
    own, transcript = store.stored_data(line.scene).pronunciations, without_direction(_transcript_of(line))
    pronunciations = own.as_string() if own and (transcript or line.take.imported) else ""
    return analysis.Request(
        decode.path_of(line.sound).name,
        transcript,
        pronunciations,
        line.take.imported,
        language=line.language,
    )


def _transcript_of(line: SceneLine) -> str:
    """With its direction. Tags that are typed alone go before the words of the file beside the sound."""
    take = line.take
    transcript = take.transcript_text.as_string() if take.transcript_text else take.transcript
    if without_direction(transcript).strip() or not take.use_file_beside or not line.strip:
        return transcript
    path = decode.path_of(line.sound)
    beside = analysis.transcript_beside(path) if path.name else None
    if not beside:
        return transcript
    tags = f"{transcript.strip()}\n" if transcript.strip() else ""
    try:
        return tags + _read_once(beside, files.digest(beside), line.language)
    except OSError:
        return tags + analysis.read_transcript(beside, line.language)  # which says why it cannot be read


@lru_cache(maxsize=4096)
def _read_once(path: Path, digest: str, language: str) -> str:
    return analysis.read_transcript(path, language)


def script_of(line: SceneLine) -> str:
    return _script(_transcript_of(line), line.take.imported)


@lru_cache(maxsize=1024)
def _script(transcript: str, imported: str) -> str:
    return turns.script_of(transcript, stored.from_text(imported))


def fingerprint_of(line: SceneLine) -> str:
    request = request_of(line)
    return stamp(
        decode.digest(line.sound),
        speech.VERSION,
        request.transcript,
        request.pronunciations,
        request.imported,
        *_chosen_language(line),
    )


def source_stamp(line: SceneLine) -> str:
    """Changes with what the line says, and not with a new recogniser, which must cost nobody their polish."""
    take, own = line.take, store.stored_data(line.scene).pronunciations
    digest, transcript = decode.digest(line.sound) if line.strip else "", _transcript_of(line)
    used = _pronunciations_in(own.as_string(), own.name, transcript, take.imported) if own else []
    return stamp(digest, transcript.strip(), take.imported, edits_of(line), used, *_chosen_language(line))


def _chosen_language(line: SceneLine) -> list[str]:
    """Nothing if it is automatic, so that stamps from before there were languages still hold."""
    return [] if line.language == AUTOMATIC else [line.language]


def language_found(line: SceneLine) -> str:
    """The code of the language in which its words are read, or nothing if it has none yet."""
    take = line.take
    if line.strip:
        return stored.from_text(take.heard).language
    return _language_of_cues(take.imported, line.language)


@lru_cache(maxsize=256)
def _language_of_cues(imported: str, language: str) -> str:
    cues = stored.from_text(imported).cues
    if cues.phones or cues.shapes or not cues.words:
        return ""
    return Lexicon(code=language).likeliest(word.value for word in cues.words).code


def lexicon_of(line: SceneLine, language: str) -> Lexicon:
    own = store.stored_data(line.scene).pronunciations
    return (
        analysis.lexicon_of(own.as_string(), own.name, language=language) if own else Lexicon(code=language)
    )


@lru_cache(maxsize=1024)
def _pronunciations_in(
    pronunciations: str, list_name: str, transcript: str, imported: str
) -> list[tuple[str, str]]:
    """Those that any of the words may be made from."""
    timed = (word.value for word in stored.from_text(imported).cues.words)
    text = " ".join([transcript, *timed])
    words = word_key(" ".join([text, *(word for phrase in spoken_phrases(text) for word in phrase)]))
    listed = parse_pronunciations(pronunciations, list_name) if words else {}
    return sorted((word, " ".join(phones)) for word, phones in listed.items() if word in words)


def stale(lines: Sequence[SceneLine]) -> list[SceneLine]:
    """One line for each take that needs analysing."""
    due = {
        line.line.take: line for line in lines if line.strip and line.take.fingerprint != fingerprint_of(line)
    }
    return list(due.values())


def analyse(lines: Sequence[SceneLine], progress: Progress = no_progress) -> bool:
    """In this process. Nothing is stored until all are done, so a refusal changes nothing.

    Returns whether any line's edits or imported cues changed with its analysis.
    """
    due, results = stale(lines), []
    for index, line in enumerate(due):
        share = part_of(progress, index / len(due), (index + 1) / len(due))
        request = request_of(line)
        audio = decode.open_sound(line.sound).load(analysis.RATE, part_of(share, 0, DECODING_SHARE))
        results.append(stored.to_text(analysis.analyse(audio, request, part_of(share, DECODING_SHARE, 1))))
    changed = [line for line, text in zip(due, results, strict=True) if keep(line, text)]
    if changed:
        analyse(changed)
    return bool(changed)


def keep(line: SceneLine, heard: str) -> bool:
    """Store its analysis. Returns whether its edits or cues changed with it, which may leave it stale."""
    take, digest, fingerprint = line.take, decode.digest(line.sound), fingerprint_of(line)
    before, known = (take.edits, take.imported), stored.from_text(heard)
    if not take.edited_sound and take.heard and _differ_in_length(stored.from_text(take.heard), known):
        shelf.put_away(take)  # release 1.0.0 noted the sound only with an edit
    notice_new_sound(line)
    if take.imported != before[1]:  # it was heard with the old recording's cues, so it must be heard again
        if not request_of(line).transcript.strip():
            words = (word.value for word in stored.from_text(before[1]).cues.words)
            take.transcript = " ".join((take.transcript, *words)).strip()
        return True
    if take.shelf and not take.heard:
        doubts = shelf.bring_out(take, digest, known, decode.path_of(line.sound).name)
        known = replace(known, warnings=(*known.warnings, *doubts))
    elif take.fingerprint == _AGAIN:
        known = replace(known, warnings=(*known.warnings, *stored.from_text(take.heard).warnings))
    elif (edits := stored.from_text(take.edits)).cues.words and known.cues.words:
        mended = retakes.reworded(edits, stored.from_text(take.heard), known)
        take.edits = take.edits if mended is edits else stored.to_text(mended)
    take.heard, take.edited_sound = stored.to_text(known) if take.shelf else heard, digest
    take.fingerprint = fingerprint if take.imported == before[1] else _AGAIN
    return (take.edits, take.imported) != before


def _differ_in_length(old: stored.Analysis, new: stored.Analysis) -> bool:
    return abs(old.duration_ms - new.duration_ms) > _DECODERS_DIFFER_MS


def notice_new_sound(line: SceneLine) -> None:
    """Shelve what was made for the sound that it last heard, if its file has changed since."""
    if line.take.heard and line.take.edited_sound not in ("", decode.digest(line.sound)):
        shelf.put_away(line.take)


def heard_of(line: SceneLine) -> stored.Analysis:
    """The analysis or the imported cues, with phones throughout and the animator's edits laid over."""
    take = line.take
    heard = stored.from_text(take.heard if line.strip and take.heard else take.imported)
    phones = heard.cues.phones
    if not (line.strip and take.heard):
        phones = sounds_of(heard.cues, lexicon_of(line, line.language))
    edits, words = stored.from_text(take.edits), heard.cues.words
    if not words:
        words = patched_words(heard.draft_words, edits.draft_words)
        phones = patched_phones(phones, edits.draft_phones)
    phones = fill_gaps(patched_phones(phones, edits.cues.phones), PAUSE, 0, heard.duration_ms)
    words = patched_words(words, edits.cues.words)
    return replace(
        heard,
        cues=Cues(Track() if heard.draft_words else words, phones),  # a draft stays one until it is accepted
        draft_words=words if heard.draft_words else Track(),
        duration_ms=max(heard.duration_ms, phones.end_ms),
        stars=edits.stars,
        moods=edits.moods,
    )


def heard_ms(line: SceneLine) -> tuple[float, float]:
    """The stretch of its take that its strip plays."""
    spans = [(clock.ms(clock.first), clock.ms(clock.last)) for clock in line.clocks or (line.clock,)]
    return min(start for start, _ in spans), max(end for _, end in spans)


def edits_of(line: SceneLine) -> str:
    """Without those under the other strips that are cut from its take."""
    return line.take.edits and edits_inside(line.take.edits, *heard_ms(line))


def extent_of(line: SceneLine) -> tuple[float, float]:
    """The frames of keys from which, and up to which, it is first heard."""
    clock = line.clock
    if math.isfinite(clock.last):
        return clock.first, clock.last
    return clock.origin, clock.frame(stored.from_text(line.take.imported).duration_ms + 1)


def played(line: SceneLine, known: stored.Analysis, script: str = "", mood: Tag | None = None) -> list[Line]:
    """A Line for each stretch of it that is heard."""
    return [Line.of(known, clock, script, mood) for clock in line.clocks]


def solved(line: SceneLine, *, classic: bool) -> stored.Analysis:
    return analysis.solve_bands(decode.open_sound(line.sound), classic=classic)


def warnings_of(line: SceneLine, known: stored.Analysis) -> list[str]:
    return [*stored.from_text(line.take.imported).warnings, *known.warnings, *_doubts(line)]


def _doubts(line: SceneLine) -> list[str]:
    return [
        f"'{held.name}' has a hold offset, which Blender may play out of time. Trim by its handles."
        for held in ((line.heard.strip, *line.heard.carriers) if line.heard else ())
        if compat.VERSION < (5, 0) and compat.hard_trim(held)
    ]
