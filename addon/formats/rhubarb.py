"""Rhubarb Lip Sync's TSV, JSON and XML, and Cherry Lip Sync's TSV, which adds three letters."""

import json
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from xml.parsers import expat

from ..cues.track import Cues
from .letter_rows import letter_rows
from .rows import number_in
from .source import EXPORT_AGAIN, Source
from .symbols import SHAPES, SHAPES_FIRST, best_fit, interval_cues, onset_cues
from .timeline import Onset, Span

_LETTERS = (SHAPES["rhubarb"], SHAPES["cherry"])


def is_tsv(source: Source) -> bool:
    rows = source.rows[:200]
    labels = [row.label(1) for row in rows if number_in(row.label(1)) is None]
    are_letters = all(len(label) <= 1 for label in labels) and any(labels)
    if len(labels) <= len(rows) / 2 or not (are_letters or best_fit(labels, SHAPES_FIRST)[1] >= 0.5):
        return False
    whole = [float(row.cells[0]) for row in rows if row.cells[0].isdecimal()]
    if len(whole) == len(rows) > 5 and median(b - a for a, b in pairwise(whole)) >= 2:
        raise source.error(
            rows[0].line,
            "the times are whole numbers, and may not be seconds. For frames, import it with the Format "
            "Moho switch data (--format moho-dat), and for milliseconds also a Source Rate of 1000 "
            "(--source-fps 1000). For seconds, choose Rhubarb TSV (--format rhubarb-tsv).",
        )
    return True


def is_cherry(source: Source) -> bool:
    labels = (row.label(1) for row in source.rows)
    return is_tsv(source) and best_fit(labels, SHAPES_FIRST)[0] is SHAPES["cherry"]


def read_tsv(source: Source) -> dict[str, Cues]:
    onsets = list(_onsets(source))
    symbols = best_fit((onset.label for onset in onsets), SHAPES_FIRST)[0]
    # Rhubarb run without X rests on A, and marks the end with it.
    if symbols in _LETTERS and onsets and not any(symbols.symbol(onset.label) == "X" for onset in onsets):
        onsets[-1] = onsets[-1]._replace(label="X") if onsets[-1].label.upper() == "A" else onsets[-1]
    return {"": onset_cues(source, onsets, symbols)}


def read_cherry(source: Source) -> dict[str, Cues]:
    return {"": onset_cues(source, list(_onsets(source)), SHAPES["cherry"])}


def _onsets(source: Source) -> Iterator[Onset]:
    for row in source.rows:
        start_ms = source.ms(row.line, row.cells[0])
        if not row.label(1):
            raise source.error(
                row.line, f"the time has no mouth shape; the file may be cut off. {EXPORT_AGAIN}"
            )
        if number_in(row.cells[1]) is not None:
            raise source.error(row.line, f"a second number stands where the shape should. {EXPORT_AGAIN}")
        yield Onset(row.line, start_ms, row.label(1))


def is_json(source: Source) -> bool:
    return "mouthCues" in source.root


def read_json(source: Source) -> dict[str, Cues]:
    spans = [
        Span(
            cue, source.ms(cue, cue.get("start")), source.ms(cue, cue.get("end")), source.label(cue, "value")
        )
        for cue in source.children(source.root, "mouthCues")
    ]
    return _lettered(source, spans)


def is_xml(source: Source) -> bool:
    return source.lines[0][1].startswith("<") and "rhubarbResult" in source.text


def read_xml(source: Source) -> dict[str, Cues]:
    parser = expat.ParserCreate()
    lines_before = source.lines[0][0] - 1
    cues: list[tuple[int, dict[str, str], list[str]]] = []

    def refuse_entities(*_: object) -> None:
        problem = "XML with a DOCTYPE or entities is not read. Remove it, or export the file again."
        raise source.error(lines_before + parser.CurrentLineNumber, problem)

    def opened(tag: str, attributes: dict[str, str]) -> None:
        if tag.rpartition(":")[2] == "mouthCue":
            cues.append((lines_before + parser.CurrentLineNumber, attributes, []))
            parser.CharacterDataHandler = cues[-1][2].append

    def closed(_: str) -> None:
        parser.CharacterDataHandler = None

    parser.StartDoctypeDeclHandler = refuse_entities
    parser.StartElementHandler = opened
    parser.EndElementHandler = closed
    try:
        parser.Parse(source.text.lstrip(), True)
    except expat.ExpatError as error:
        problem = f"the XML is cut off or not valid ({expat.ErrorString(error.code)}). {EXPORT_AGAIN}"
        raise source.error(lines_before + error.lineno, problem) from None
    spans = []
    for line, times, text in cues:
        start_ms = source.ms(line, times.get("start"))
        end_ms = source.ms(line, times.get("end", times.get("duration")))
        spans.append(
            Span(line, start_ms, end_ms + (0 if "end" in times else start_ms), "".join(text).strip())
        )
    if any("end" not in times for _, times, _ in cues):
        source.warn("this is from an early Rhubarb, whose letters may mean other mouths. Check the result.")
    return _lettered(source, spans)


def _lettered(source: Source, spans: list[Span]) -> dict[str, Cues]:
    for span in spans:
        if not span.label:
            raise source.error(span.where, f"the cue has no mouth shape. {EXPORT_AGAIN}")
    return {"": interval_cues(source, spans, best_fit((span.label for span in spans), _LETTERS)[0])}


def tsv_text(cues: Cues, fps: float, sound_name: str) -> str:
    return "".join(f"{time_ms / 1000:.3f}\t{letter}\n" for time_ms, letter in _timed_rows(cues, fps))


def json_text(cues: Cues, fps: float, sound_name: str) -> str:
    rows = _timed_rows(cues, fps)
    metadata = json.dumps({"soundFile": sound_name, "duration": rows[-1][0] / 1000})
    mouth_cues = ",\n".join(
        "    " + json.dumps({"start": start_ms / 1000, "end": end_ms / 1000, "value": letter})
        for (start_ms, letter), (end_ms, _) in pairwise(rows if len(rows) > 1 else rows * 2)
    )
    return f'{{\n  "metadata": {metadata},\n  "mouthCues": [\n{mouth_cues}\n  ]\n}}\n'


def _timed_rows(cues: Cues, fps: float) -> list[tuple[int, str]]:
    """Rows in whole, rising milliseconds. Rhubarb's own hundredths would slip a frame above 100 fps."""
    rows: list[tuple[int, str]] = []
    for exact_ms, letter in letter_rows(cues):
        frame = round(exact_ms * fps / 1000)
        near = (round(exact_ms) + nudge for nudge in (0, -1, 1))
        # A time exactly between two frames could be rounded to either.
        time_ms = next((ms for ms in near if abs(ms * fps / 1000 - frame) < 0.4999), round(exact_ms))
        rows.append((max(time_ms, rows[-1][0] + 1) if rows else time_ms, letter))
    return rows
