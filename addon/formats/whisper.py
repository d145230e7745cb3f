"""Segments and words with a start and an end: the Whisper family, and services that list theirs alike."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from ..cues.track import Cues
from .json_text import Record
from .source import Source
from .timeline import backwards, word_count
from .word_lists import Piece, cues_by_speaker

_ASSEMBLYAI_KEYS = {
    "audio_duration",
    "audio_url",
    "audio_src_url",
    "acoustic_model",
    "speech_model",
    "utterances",
}
_ASSEMBLYAI_SEGMENTS = ("utterances", "sentences", "paragraphs")
# Seconds to a word that show another unit. Whisper may give a whole window of 30 to a single word.
_SLOWEST_S, _SLOWEST_WHOLE_S = 40, 3
_JOINER = re.compile(r"[,.:'’-]\w|%")
_REST_OF_NUMBER = re.compile(r"[,.:]\d|%")


def recognises(source: Source) -> bool:
    return any(isinstance(source.root.get(key), list) for key in ("segments", "word_segments", "words"))


def read(source: Source) -> dict[str, Cues]:
    return cues_by_speaker(source, pieces_of(source, source.root))


def is_assemblyai(source: Source) -> bool:
    root = source.root
    listed = next((root[key] for key in ("words", *_ASSEMBLYAI_SEGMENTS) if root.get(key)), None)
    if not root.keys() & _ASSEMBLYAI_KEYS or not isinstance(listed, list):
        return False
    times = [word.get(key) for word in listed if isinstance(word, dict) for key in ("start", "end")]
    are_whole = all(str(time).removesuffix(".0").isdecimal() for time in times if time is not None)
    return bool(times) and are_whole and isinstance(listed[0], dict) and "confidence" in listed[0]


def read_assemblyai(source: Source) -> dict[str, Cues]:
    key = next((key for key in _ASSEMBLYAI_SEGMENTS if source.root.get(key)), "segments")
    return cues_by_speaker(source, _Listing(source, unit_ms=1).pieces(source.root, key))


def pieces_of(source: Source, transcript: Record) -> list[Piece]:
    """From one whose times are seconds."""
    listing = _Listing(source, unit_ms=1000)
    listing.check_seconds(transcript)
    return listing.pieces(transcript, "segments")


def spaced(words: Sequence[Piece], text: str = "") -> list[Piece]:
    """Each word set apart, but for the pieces that Whisper cuts off at a mark, as in 2,000 and l'eau."""
    have_spaces = any(word.text.startswith(" ") for word in words)
    result = [word._replace(text=f" {word.text}") for word in words]
    for at, (before, word) in enumerate(pairwise(words), 1):
        in_number = before.text[-1:].isdigit()
        if (have_spaces and _JOINER.match(word.text)) or (in_number and _REST_OF_NUMBER.match(word.text)):
            result[at] = word
        # OpenAI's service drops the mark, which only its whole text still has.
        elif (
            in_number
            and word.text.isdecimal()
            and (mark := re.search(rf"{re.escape(before.text[-9:].strip())}([,.:]){word.text}(?!\d)", text))
            and f"{before.text} {word.text}" not in text
        ):
            result[at] = word._replace(text=mark[1] + word.text)
    return result


def speaker_of(source: Source, record: Record) -> str:
    key = next((key for key in ("speaker", "speaker_id", "speakerId") if record.get(key) is not None), None)
    return source.label(record, key) if key else ""


def _is_untimed(word: Record) -> bool:
    return word.get("start") is None and word.get("end") is None


class _Listing:
    def __init__(self, source: Source, *, unit_ms: float) -> None:
        self.source = source
        self.unit_ms = unit_ms

    def check_seconds(self, transcript: Record) -> None:
        segments = self._listed(transcript, "segments")
        loose = self._listed(transcript, "words") or self._listed(transcript, "word_segments")
        words = loose or [word for segment in segments for word in self._listed(segment, "words")]
        timed = [word for word in words if not _is_untimed(word)]
        spans = [
            (self.source.number(record, record.get("start")), self.source.number(record, record.get("end")))
            for record in timed or segments
        ]
        sizes = [1] * len(timed) or [word_count(str(segment.get("text"))) or 1 for segment in segments]
        are_whole = len(timed) > 1 and all(time.is_integer() for span in spans for time in span)
        paces = [(end - start) / size for (start, end), size in zip(spans, sizes, strict=True)]
        if paces and median(paces) >= (_SLOWEST_WHOLE_S if are_whole else _SLOWEST_S):
            raise self.source.error(
                (timed or segments)[0],
                f"a word would last {median(paces):g} s, so the times seem not to be seconds. "
                "Convert them, or if they are milliseconds "
                "choose the Format AssemblyAI (--format assemblyai).",
            )

    def pieces(self, transcript: Record, segments_key: str) -> list[Piece]:
        segments = self._listed(transcript, segments_key)
        # OpenAI's service lists the words beside the segments rather than inside them.
        loose = self._listed(transcript, "words") or self._listed(transcript, "word_segments")
        if not segments and loose and all(map(_is_untimed, loose)):
            raise self.source.no_times(loose[0], "'start' and 'end'")
        if not all(map(_is_untimed, loose)) and not any(segment.get("words") for segment in segments):
            words = list(self._timed_words(loose, 0, None, ""))
        else:
            words = [word for segment in segments for word in self._segment(segment)]
        return spaced(words, str(transcript.get("text")))

    def _listed(self, parent: Record, key: str) -> list[Record]:
        return self.source.children(parent, key) if parent.get(key) else []

    def _ms(self, record: Record, key: str) -> float:
        return self.source.ms(record, record.get(key), self.unit_ms)

    def _segment(self, segment: Record) -> Iterator[Piece]:
        start_ms, end_ms = self._ms(segment, "start"), self._ms(segment, "end")
        if end_ms < start_ms:
            raise backwards(self.source, segment, end_ms, start_ms)
        speaker = speaker_of(self.source, segment)
        if words := self._listed(segment, "words"):
            yield from self._timed_words(words, start_ms, end_ms, speaker)
        else:
            yield Piece(segment, start_ms, end_ms, self.source.text_in(segment, "text"), speaker)

    def _timed_words(
        self, words: list[Record], start_ms: float, end_ms: float | None, speaker: str
    ) -> Iterator[Piece]:
        """Words without times, as WhisperX leaves numerals, share the gap between their neighbours."""
        said = (word for word in words if word.get("type") not in ("spacing", "audio_event"))
        runs = [(untimed, [*run]) for untimed, run in groupby(said, _is_untimed)]
        done_ms = start_ms
        for at, (untimed, run) in enumerate(runs):
            following = runs[at + 1][1][0] if at + 1 < len(runs) else None
            next_ms = self._ms(following, "start") if untimed and following else end_ms or done_ms
            share_ms = max(0.0, next_ms - done_ms) / len(run)
            for word in run:
                if untimed:
                    from_ms, done_ms = min(done_ms, next_ms), done_ms + share_ms
                else:
                    from_ms, done_ms = self._ms(word, "start"), self._ms(word, "end")
                text = self.source.text_in(word, "word", "text")
                yield Piece(word, from_ms, done_ms, text, speaker_of(self.source, word) or speaker)
