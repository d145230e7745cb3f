"""The formats that can be read, in the order in which a file is tried against them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..cues.track import Cues
from ..errors import CueFileError, SettingError
from ..files import read_bytes, text_of
from ..motion.samples import Samples
from ..settings.language import AUTOMATIC, CODE_PAGES
from . import (
    audio2face,
    azure,
    captions,
    curves_csv,
    elevenlabs,
    gentle,
    labels,
    moho,
    papagayo,
    polly,
    rhubarb,
    substation,
    textgrid,
    transformers,
    vmd,
    whisper,
    whisper_cpp,
)
from .cue_file import CueFile
from .source import Source, quoted

SIZE_LIMIT_BYTES = 100_000_000
_SYMBOLS_NAMED = 12


@dataclass(frozen=True)
class Format:
    id: str
    label: str
    suffixes: tuple[str, ...]
    recognises: Callable[[Source], bool]
    read: Callable[[Source], dict[str, Cues] | Samples]


_JSON = (".json",)
_JSON_LINES = (".json", ".jsonl")
FORMATS = (
    Format("vmd", "MikuMikuDance motion", (".vmd",), vmd.recognises, vmd.read),
    Format("rhubarb-json", "Rhubarb JSON", _JSON, rhubarb.is_json, rhubarb.read_json),
    Format("papagayo-ng", "Papagayo-NG", (".pg2", ".json"), papagayo.is_ng, papagayo.read_ng),
    Format("polly", "Amazon Polly speech marks", (".marks", *_JSON_LINES), polly.recognises, polly.read),
    Format("gentle", "Gentle", _JSON, gentle.recognises, gentle.read),
    Format("elevenlabs", "ElevenLabs", _JSON_LINES, elevenlabs.recognises, elevenlabs.read),
    Format(
        "azure-blendshapes", "Azure blend shapes", _JSON_LINES, azure.is_blend_shapes, azure.read_blend_shapes
    ),
    Format("azure", "Azure visemes", _JSON_LINES, azure.is_visemes, azure.read_visemes),
    Format("audio2face-json", "Audio2Face JSON", _JSON, audio2face.is_json, audio2face.read_json),
    Format("assemblyai", "AssemblyAI", _JSON, whisper.is_assemblyai, whisper.read_assemblyai),
    Format("whisper-cpp", "whisper.cpp", _JSON, whisper_cpp.recognises, whisper_cpp.read),
    Format("transformers", "Hugging Face Transformers", _JSON, transformers.recognises, transformers.read),
    Format("whisper", "Whisper", _JSON, whisper.recognises, whisper.read),
    Format("rhubarb-xml", "Rhubarb XML", (".xml",), rhubarb.is_xml, rhubarb.read_xml),
    Format("textgrid", "Praat TextGrid", (".textgrid",), textgrid.recognises, textgrid.read),
    Format("papagayo-pgo", "Papagayo", (".pgo",), papagayo.is_pgo, papagayo.read_pgo),
    Format("moho-dat", "Moho switch data", (".dat",), moho.recognises, moho.read),
    Format("ass", "SubStation Alpha", (".ass", ".ssa"), substation.recognises, substation.read),
    Format("webvtt", "WebVTT", (".vtt",), captions.is_webvtt, captions.read),
    Format("srt", "SubRip", (".srt",), captions.is_srt, captions.read),
    Format("audio2face-csv", "Audio2Face CSV", (".csv",), audio2face.is_csv, audio2face.read_csv),
    Format("livelink-csv", "Live Link Face CSV", (".csv",), curves_csv.is_livelink, curves_csv.read_livelink),
    Format("curves-csv", "ARKit curves CSV", (".csv",), curves_csv.is_plain, curves_csv.read_plain),
    Format("htk", "HTK or HTS labels", (".lab",), labels.is_htk, labels.read_htk),
    Format("phones", "Phone table", (".phones", ".tsv", ".txt"), labels.is_phones, labels.read_phones),
    Format("audacity", "Audacity labels", (".txt",), labels.is_audacity, labels.read_audacity),
    Format("cherry-tsv", "Cherry Lip Sync TSV", (".tsv",), rhubarb.is_cherry, rhubarb.read_cherry),
    Format("rhubarb-tsv", "Rhubarb TSV", (".tsv", ".txt"), rhubarb.is_tsv, rhubarb.read_tsv),
)
CUE_SUFFIXES = tuple(sorted({suffix for entry in FORMATS for suffix in entry.suffixes}))  # in lower case


def read_cue_file(
    path: Path, *, format: str | None = None, source_fps: float | None = None, language: str = AUTOMATIC
) -> CueFile:
    """Read a file in whichever format its content shows, unless format names one.

    source_fps is the rate of a file that counts frames without giving one. language picks the code page
    of a file that is not in Unicode.
    """
    chosen = _named(format) if format else None
    if source_fps is not None and not (math.isfinite(source_fps) and 1 <= source_fps <= 1000):
        raise SettingError(f"The source frame rate cannot be {source_fps:g}. Give one from 1 to 1000.")
    data, fps = read_bytes(path, limit_bytes=SIZE_LIMIT_BYTES), source_fps and float(source_fps)
    if data.startswith(vmd.SIGNATURE):  # to the other readers, its signature is all of its text
        source = Source(path.name, vmd.SIGNATURE.decode(), fps, data)
    else:
        source = Source(path.name, text_of(data, path.name, CODE_PAGES[language]), fps)
    if not source.lines:
        raise CueFileError(f"{path.name} is empty. Export it again, or pick another file.")
    chosen = chosen or _recognised(source)
    content = chosen.read(source)
    curves = content if isinstance(content, Samples) else None
    tracks = {} if isinstance(content, Samples) else content
    speakers = {name: cues for name, cues in tracks.items() if cues.words or cues.phones or cues.shapes}
    if not speakers and not source.counts["frames"]:
        problem = f"there are no cues here when it is read as {chosen.label}."
        raise source.error(source.lines[0][0], f"{problem} Check the format, or export the file again.")
    if speakers and not source.latest_ms and not any(cues.shapes for cues in speakers.values()):
        raise source.no_times(source.lines[0][0], "time later than 0")
    if source.unknown:
        source.warn(_unknown_symbols(source))
    duration_ms = curves.end_ms if curves else source.latest_ms
    return CueFile(
        path.name,
        chosen.id,
        speakers or {"": Cues()},
        curves,
        duration_ms,
        source.counts,
        tuple(source.warnings),
    )


def _named(name: str) -> Format:
    for entry in FORMATS:
        if entry.id == name.strip().lower():
            return entry
    raise SettingError(
        f"'{name}' is not a cue format. Use one of {', '.join(sorted(entry.id for entry in FORMATS))}."
    )


def _recognised(source: Source) -> Format:
    for entry in FORMATS:
        if entry.recognises(source):
            return entry
    line, text = source.lines[0]
    if not source.root and not source.rows and any(map(str.isalpha, text[:100])) and not text.startswith("<"):
        cause = "has no times, so this is not a cue file in a known format"
        remedy = "If it is a transcript, give it as the Words (--transcript) of its sound."
    else:
        cause = "does not start a cue file in any known format"
        remedy = "Pick another file, or import it with its Format (--format)."
    raise source.error(line, f"{quoted(text)} {cause}. {remedy}")


def _unknown_symbols(source: Source) -> str:
    named = [f"{quoted(label)} ({count})" for label, count in source.unknown.most_common(_SYMBOLS_NAMED)]
    others = f" and {len(source.unknown) - len(named)} more" if len(source.unknown) > len(named) else ""
    return f"unknown symbols are played as plain speech: {', '.join(named)}{others}."
