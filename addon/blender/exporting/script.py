"""The lines that become clips: the sounds of a folder, or a character's lines in the scene."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from ... import files
from ...audio.recording import Recording, check_exists, no_sound
from ...cues.markup import without_direction
from ...errors import MouthwrightError, TargetError
from ...motion.keyframes import Keyframes
from ...motion.samples import Samples
from ...pipeline import analysis, stored
from ...pipeline.clips import unique_names
from ...pipeline.dialogue import Line
from ...pipeline.faces import MARGIN_S
from ...pipeline.turns import mood_of
from ...progress import Progress, no_progress
from ...settings.bake import LineSettings
from ...timing import FrameClock
from .. import compat, store
from ..dialogue import decode, soundtrack, takes
from ..dialogue.lines import SceneLine
from ..keys.controls import Control
from ..targets.face.assessment import FaceAssessment
from ..targets.protocol import Character, Job
from . import listing
from .hearing import Hearing, Sound
from .order import Order
from .polish import FlatEdits, polished


@dataclass(frozen=True, eq=False)
class ClipLine:
    name: str
    line: Line
    sound: Path | None = None
    open: Callable[[], Recording] | None = None
    polish: Mapping[Control, Keyframes] | None = None  # its baked speech, if that is locked or edited
    acting: Samples | None = None  # the setting, if it is keyframed
    strip_end: float = math.inf  # the whole frame on which a strip of it would end, which a bake goes by

    @property
    def as_baked(self) -> Line:
        clock = self.line.clock
        return replace(self.line, clock=replace(clock, last=min(clock.last, self.strip_end)))


@dataclass
class Script:
    lines: list[ClipLine] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def fail(self, label: str, error: MouthwrightError) -> None:
        self.failures.append(str(error) if label in str(error) else f"{label}: {error}")


def of_folder(
    character: Character, order: Order, paths: Sequence[Path], hearing: Hearing, progress: Progress
) -> Script:
    """Each sound as it would be baked alone, on the scene's first frame."""
    assert order.folder
    scene, settings, script = character.scene, character.settings, Script()
    data, direction = store.stored_data(scene), LineSettings(**order.direction)  # type: ignore[arg-type]
    own = data.pronunciations.as_string() if data.pronunciations else ""
    labels = {path: path.relative_to(order.folder).as_posix() for path in paths}
    wishes = [label.rpartition(".")[0].replace("/", "_") for label in labels.values()]
    names = dict(zip(paths, unique_names(wishes), strict=True))
    script.warnings += [
        f"{labels[path]} has the name of another sound, so its clip is '{names[path]}'. Rename one of them."
        for path, wish in zip(paths, wishes, strict=True)
        if names[path] != wish
    ]
    sounds: dict[Path, tuple[Sound, str]] = {}
    for path in paths:
        try:
            beside = None if order.no_transcript else analysis.transcript_beside(path)
            transcript = analysis.read_transcript(beside, data.language) if beside else ""
            words = without_direction(transcript)
            request = analysis.Request(path.name, words, own if words else "", language=data.language)
            sounds[path] = Sound(_digest(path), request, partial(decode.open_file, path)), transcript
        except MouthwrightError as error:
            script.fail(labels[path], error)
    is_solved = settings.engine == "bands" or settings.is_classic
    heard = {} if is_solved else hearing.hear([sound for sound, _ in sounds.values()], progress)
    clock = FrameClock(compat.key_fps(scene), compat.key_span(scene)[0])
    keyed = {name: character.keyed.at(name, np.array([clock.origin])) for name in character.keyed.defaults}
    sliders = {name: values for name, values in keyed.items() if name != "acting"}
    acting = Samples(np.zeros(1), {"acting": keyed["acting"]}) if "acting" in keyed else None
    style = "" if direction.style == LineSettings.style else direction.style
    for path, (sound, transcript) in sounds.items():
        try:
            known = (
                analysis.solve_bands(sound.open(), classic=settings.is_classic)
                if is_solved
                else stored.from_text(_text(heard[sound]))
            )
        except MouthwrightError as error:
            script.fail(labels[path], error)
            continue
        line = replace(Line.of(known, clock, transcript, mood_of(direction)), style=style)
        line = replace(line, sliders=Samples(np.zeros(1), sliders)) if sliders else line
        strip_end = max(clock.origin + 1, round(clock.frame(known.duration_ms)))
        script.lines.append(ClipLine(names[path], line, path, sound.open, acting=acting, strip_end=strip_end))
        script.warnings += known.warnings
    return script


def of_scene(character: Character, flat_edits: FlatEdits, hearing: Hearing, progress: Progress) -> Script:
    """Those that are heard, in order, as they are trimmed and directed."""
    assessment, script = FaceAssessment(Job(character)), Script()
    speech = assessment.speech
    heard = sorted(speech.heard.values(), key=lambda line: takes.extent_of(line)[0])
    if not heard:
        raise TargetError(
            f"'{character.name}' has no line that is heard. Import audio, or give a folder of sounds."
        )
    errors = hear_takes(speech.to_analyse, hearing, progress)
    polish = polished(assessment, flat_edits)
    stems = (decode.path_of(line.sound).stem if line.strip else "" for line in heard)
    names = unique_names(stem or line.label for stem, line in zip(stems, heard, strict=True))
    for name, line in zip(names, heard, strict=True):
        try:
            if line.line.take in errors:
                raise errors[line.line.take]
            takes.source_stamp(line)  # which says why a line that was baked can no longer be read
            soundtrack.check(filter(None, [line.heard]))
            played = speech.played(line.id)[:1]
        except MouthwrightError as error:
            script.fail(line.label, error)
            continue
        path, doubts = listing.file_of(line.sound) if line.strip else (None, [])
        opener = partial(decode.open_sound, line.sound) if line.strip else None
        script.lines += [
            ClipLine(name, each, path, opener, polish.get(line.id), _acting(character, each))
            for each in played
        ]
        script.warnings += takes.warnings_of(line, takes.heard_of(line)) + doubts
    return script


def hear_takes(
    lines: Sequence[SceneLine], hearing: Hearing, progress: Progress
) -> dict[str, MouthwrightError]:
    """Bring their takes up to date. Returns why any could not be, by the take's id."""
    errors, sounds, again = {}, {}, []
    for line in {line.line.take: line for line in lines}.values():
        try:
            if takes.stale([line]):
                opener = partial(decode.open_sound, line.sound)
                sounds[Sound(decode.digest(line.sound), takes.request_of(line), opener)] = line
        except MouthwrightError as error:
            errors[line.line.take] = error
    for sound, text in hearing.hear(list(sounds), progress).items():
        line = sounds[sound]
        if not isinstance(text, str):
            errors[line.line.take] = text
        elif takes.keep(line, text):
            again.append(line)
    return errors | hear_takes(again, hearing, no_progress) if again else errors


def _acting(character: Character, line: Line) -> Samples | None:
    if "acting" not in character.keyed:
        return None
    first, last = line.heard_frames
    frames = np.arange(math.floor(first), last + 2 * MARGIN_S * line.clock.fps, dtype=float)
    return Samples(1000 * frames / line.clock.fps, {"acting": character.keyed.at("acting", frames)})


def _text(heard: str | MouthwrightError) -> str:
    if isinstance(heard, MouthwrightError):
        raise heard
    return heard


def _digest(path: Path) -> str:
    files.check_unicode(path)
    check_exists(path)
    try:
        return files.digest(path)
    except OSError:
        raise no_sound(path.name) from None
