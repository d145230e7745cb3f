"""A headless bake: open a scene, set up what the flags ask for, bake and save."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import bpy

from .. import files
from ..errors import TargetError
from ..pipeline import analysis, stored
from ..progress import Progress, no_progress
from . import api, blend_file, compat, store
from .baking import finding
from .baking.bake import Bake
from .baking.cast import Cast
from .dialogue import decode, lines, retakes, soundtrack, takes
from .report import BakeReport
from .targets import TARGETS


@dataclass(frozen=True)
class Shot:
    scene: Path
    output: Path
    object: str | None = None
    audio: Path | None = None
    cues: Path | None = None
    transcript: Path | None = None
    no_transcript: bool = False
    pronunciations: Path | None = None
    language: str | None = None
    format: str | None = None
    source_fps: float | None = None
    speaker: str | None = None
    start_frame: int | None = None
    frames: tuple[int, int] | None = None
    mouths: Path | None = None
    set_names: str | None = None
    mouth_set: str | None = None
    mapping: Path | None = None
    look_at: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    direction: dict[str, Any] = field(default_factory=dict)  # of the line that is given, or else of each


def bake_shot(shot: Shot, progress: Progress = no_progress) -> BakeReport:
    if files.is_same_entry(shot.scene, shot.output):
        shot = replace(shot, output=shot.scene)  # its relative paths count from that name
    for named in filter(None, (shot.cues, shot.transcript, shot.pronunciations, shot.mouths)):
        files.check_unicode(named.name)  # lines, text blocks and warnings are named after these
    scene = blend_file.open_blend(shot.scene)
    language = shot.language or store.stored_data(scene).language
    transcript = analysis.read_transcript(shot.transcript, language) if shot.transcript else None
    pronunciations = (
        analysis.read_pronunciations(shot.pronunciations, language) if shot.pronunciations else None
    )
    blend_file.check_output(shot.output)
    lines.sync(scene)
    speaker = _speaker(scene, shot)
    for obj in [speaker] if speaker else [each.speaker for each in Cast(scene).speaking.values()]:
        _configure(scene, obj, shot)
    line_id = _set_line(scene, speaker, shot, transcript) if speaker else None
    notes = _give_way(scene, speaker, line_id) if speaker and line_id else []
    if pronunciations is not None and shot.pronunciations:
        store.stored_data(scene).pronunciations = _text_block(shot.pronunciations.name, pronunciations)
    cast = Cast(scene)
    own = cast.character_of(speaker).lines if speaker else ()
    asked_for = [line for line in own or cast.lines if line_id in (None, line.id)]
    if shot.language:
        for line in asked_for:
            line.take.language = shot.language
    for line in asked_for if shot.direction else ():
        api.direct(scene, line.id, **shot.direction)
    with files.together():
        with _without_words(scene, {line.line.take for line in asked_for if shot.no_transcript}):
            bake = Bake(scene, speaker, frame_range=shot.frames, blend_path=shot.output)
            report = bake.run(extend=True, progress=progress)
        report = replace(report, warnings=(*notes, *report.warnings))
        store.remember(scene, report)
        scene.frame_set(scene.frame_current)
        blend_file.save_blend(shot.output)
    return report


def files_used(output: Path) -> list[Path]:
    """What the bake just saved there read from disk or left on it, besides the file itself."""
    # A scene made from nothing has no folder for its relative paths until it is opened.
    scene = blend_file.current_scene() if bpy.data.filepath else blend_file.open_blend(output)
    sounds = [decode.path_of(heard.sound) for heard in soundtrack.read(scene)]
    mouths = [
        blend_file.absolute(store.stored_data(obj).mouths)
        for obj in scene.objects
        if store.stored_data(obj).mouths
    ]
    libraries = [blend_file.absolute(library.filepath) for library in bpy.data.libraries]
    made = [path for target in TARGETS.values() for path in target.files_made()]
    return [*sounds, *(path.with_suffix(".txt") for path in sounds if path.name), *mouths, *libraries, *made]


def _speaker(scene: bpy.types.Scene, shot: Shot) -> bpy.types.Object | None:
    if shot.object is not None:
        obj = finding.find(scene, shot.object)
        # A 2D mouth on an armature is not the face under it, so it shares no lines with that.
        return (
            obj
            if shot.mouths or shot.settings.get("target", "face") != "face"
            else Cast(scene).character_of(obj).speaker
        )
    if not (shot.audio or shot.cues or shot.transcript or shot.mapping or shot.mouths or shot.mouth_set):
        return None
    found = [character.speaker for character in finding.everyone(Cast(scene))]
    if len(found) != 1:
        names = ", ".join(f"'{obj.name}'" for obj in found) or "no character"
        raise TargetError(f"{shot.scene.name} has {names}. Say who speaks with --object.")
    return found[0]


def _configure(scene: bpy.types.Scene, obj: bpy.types.Object, shot: Shot) -> None:
    api.configure(obj, **shot.settings)
    if shot.look_at is not None:
        if shot.look_at and shot.look_at not in scene.objects:
            raise TargetError(f"{shot.scene.name} has no object '{shot.look_at}' to look at. Check the name.")
        api.configure(obj, look_at=scene.objects.get(shot.look_at))
    if shot.mapping:
        api.load_mapping(obj, shot.mapping)
    if shot.mouths:
        blend_file.check_no_backslash(shot.mouths)
        if not shot.mouths.exists():
            raise TargetError(f"The mouths {shot.mouths} are missing. Check the path.")
        store.upgrade(obj).mouths = blend_file.stored_path(shot.mouths, shot.output)
    if shot.set_names is not None:
        store.upgrade(obj).set_names = shot.set_names
    if shot.mouth_set is not None:
        api.choose_mouth_set(scene, obj, shot.mouth_set)


def _set_line(
    scene: bpy.types.Scene, speaker: bpy.types.Object, shot: Shot, transcript: str | None
) -> str | None:
    """Returns the id of the line that got the sound or the cues, if either was given."""
    own = _line_ids(scene, speaker)
    start = scene.frame_start if shot.start_frame is None else shot.start_frame
    line_id = own[0] if len(own) == 1 and not shot.audio else None
    if shot.audio:
        line_id = _sound_line(scene, speaker, shot.audio, start)
        if (line := lines.find(scene, line_id)).line.from_command:
            line.take.use_file_beside = not shot.no_transcript
    elif shot.cues and line_id and (shot.start_frame is not None or not lines.find(scene, line_id).strip):
        line_id = None
    if shot.cues:
        api.import_cues(
            scene,
            speaker,
            shot.cues,
            line=line_id,
            start_frame=start,
            format=shot.format,
            source_fps=shot.source_fps,
            voice=shot.speaker,
            language=shot.language,
        )
        line_id = line_id or store.stored_data(scene).lines[-1].name
    elif shot.audio and line_id:
        lines.find(scene, line_id).take.imported = ""
    if transcript is not None and shot.transcript:
        if not line_id or not lines.find(scene, line_id).strip:
            raise TargetError(
                f"There is no one sound for {shot.transcript.name} to go with. Give it with --audio."
            )
        lines.find(scene, line_id).take.transcript_text = _text_block(shot.transcript.name, transcript)
    return line_id if shot.audio or shot.cues else None


def _line_ids(scene: bpy.types.Scene, speaker: bpy.types.Object) -> list[str]:
    return [line.line.name for line in Cast(scene).character_of(speaker).lines if not line.is_lost]


def _give_way(scene: bpy.types.Scene, speaker: bpy.types.Object, line_id: str) -> list[str]:
    """A new line takes the place of the speaker's lines that it overlaps."""
    notes = []
    for other_id in (other for other in _line_ids(scene, speaker) if other != line_id):
        new, other = lines.find(scene, line_id), lines.find(scene, other_id)
        (first, last), (other_first, other_last) = takes.extent_of(new), takes.extent_of(other)
        if first < other_last and other_first < last:
            if other.line.locked:
                raise TargetError(
                    f"'{new.label}' would take the place of '{other.label}', which is locked. "
                    "Unlock that line, or choose another --start-frame."
                )
            if other.strip and not other.line.from_command:
                notes.append(
                    f"'{other.label}' is no longer spoken by '{speaker.name}', as '{new.label}' took its "
                    "place."
                )
                other.line.speaker = None
            else:
                if (
                    new.strip
                    and other.strip
                    and (other.take.edits or other.take.shelf)
                    and not new.take.heard
                ):
                    retakes.hand_over(retakes.work_of(other), new.take)
                lines.remove_line(scene, other_id)
    return notes


def _sound_line(scene: bpy.types.Scene, speaker: bpy.types.Object, path: Path, start: int) -> str:
    """A line that has this sound in this place is used again, with its words and edits."""
    same_sound = [
        line
        for line in lines.placed(scene)
        if line.strip
        and line.is_heard
        and line.speaker in (None, speaker)
        and files.is_same_file(decode.path_of(line.sound), path)
    ]
    for line in sorted(same_sound, key=lambda line: abs(line.timeline_clock.origin - start)):
        assert line.strip
        first, last = takes.extent_of(line)
        if line.line.from_command and abs(line.timeline_clock.origin - start) < last - first:
            compat.move_strip(line.strip, start)  # it would overlap itself, so this is a nudge
        if round(line.timeline_clock.origin) == start:
            line_id = lines.assign(scene, line.strip, speaker)
            if _outgrew_its_strip(lines.find(scene, line_id)):
                retakes.replace_recording(scene, line_id, path)
            return line_id
    line_id = api.import_audio(scene, speaker, path, start_frame=start)
    store.stored_data(scene).lines[line_id].from_command = True
    return line_id


def _outgrew_its_strip(line: lines.SceneLine) -> bool:
    """A strip keeps the length that its file had. One that was trimmed or locked stays as it is."""
    (start_ms, end_ms), frame_ms = takes.heard_ms(line), 1000 / line.clock.fps
    was_whole = end_ms - start_ms > stored.from_text(line.take.heard).duration_ms - frame_ms > 0
    is_ours = line.line.from_command and not line.line.locked and retakes.is_replaceable(line)
    return was_whole and is_ours and 1000 * decode.duration_s(line.sound) > end_ms + frame_ms


@contextmanager
def _without_words(scene: bpy.types.Scene, take_ids: Iterable[str]) -> Iterator[None]:
    """Set these takes' words aside, so that they are heard from the sound alone, and then put them back."""
    stored, kept = store.stored_data(scene).takes, {}
    for take_id in take_ids:
        take = stored[take_id]
        kept[take_id] = take.use_file_beside, take.transcript, take.transcript_text
        take.use_file_beside, take.transcript, take.transcript_text = False, "", None
    try:
        yield
    finally:
        for take_id, words in kept.items():
            take = stored[take_id]
            take.use_file_beside, take.transcript, take.transcript_text = words


def _text_block(name: str, text: str) -> bpy.types.Text:
    block = next((block for block in bpy.data.texts if block.as_string() == text), None)
    if block is None:
        block = bpy.data.texts.new(name)
        block.from_string(text)
    return block
