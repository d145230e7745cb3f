"""What buttons, flags and scripts all call. Every name in __all__ is public.

Problems that the user can put right are raised as MouthwrightError.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from ..errors import AudioError, MouthwrightError, SettingError, TargetError
from ..formats import read_cue_file
from ..mouth.shapes import Shape
from ..pipeline import stored
from ..progress import Progress, finish, no_progress
from ..rigs.mapping import read_mapping, write_mapping
from ..settings.bake import BONE_PICKERS, BakeSettings, LineSettings
from ..settings.fields import Settings, specs
from ..settings.language import checked_language
from . import store
from .baking import clearing
from .baking import flatten as flat
from .baking.bake import Bake
from .baking.cast import Cast, settings_owner_of
from .dialogue import lines, retakes, strips, takes
from .exporting import child
from .exporting.order import ExportReport, Order
from .report import BakeReport
from .rig.mappings import apply_mapping, mapping_of
from .targets.swap import card, images, material
from .targets.swap.target import SwapTarget

__all__ = [
    "BakeReport",
    "ExportReport",
    "MouthwrightError",
    "add_mouth",
    "analyse",
    "bake",
    "choose_mouth_set",
    "clear",
    "configure",
    "direct",
    "export_clips",
    "export_shot",
    "flatten",
    "import_audio",
    "import_cues",
    "load_mapping",
    "lock",
    "mouth_sets",
    "replace_audio",
    "save_mapping",
    "set_language",
]

AnyPath = str | os.PathLike[str]


def import_audio(
    scene: bpy.types.Scene,
    speaker: bpy.types.Object | None,
    path: AnyPath,
    *,
    start_frame: int | None = None,
    transcript: str = "",
) -> str:
    """Add a sound strip, by default on the scene's first frame, and return the id of its line."""
    store.check_version(scene)
    strip = strips.add_sound_strip(
        scene, Path(path), scene.frame_start if start_frame is None else start_frame
    )
    line_id = lines.assign(scene, strip, speaker)
    lines.find(scene, line_id).take.transcript = transcript
    return line_id


def import_cues(
    scene: bpy.types.Scene,
    speaker: bpy.types.Object | None,
    path: AnyPath,
    *,
    line: str | None = None,
    start_frame: int | None = None,
    format: str | None = None,
    source_fps: float | None = None,
    voice: str | None = None,
    language: str | None = None,
) -> BakeReport:
    """Put a cue file on a line, or on a new line without sound. voice picks one of the file's speakers."""
    usual = lines.find(scene, line).language if line else store.stored_data(scene).language
    code = checked_language(language) if language else usual
    file = read_cue_file(Path(path), format=format, source_fps=source_fps, language=code)
    cues = file.speaker(voice)
    text = stored.to_text(
        stored.Analysis(cues, file.curves, max(file.duration_ms, cues.end_ms), file.warnings)
    )
    data = store.upgrade(scene)
    placed = lines.find(scene, line or lines.add_line(scene, Path(path).stem))
    if not line:
        placed.line.speaker = speaker
        placed.line.start_frame = scene.frame_start if start_frame is None else start_frame
    if placed.strip:
        with suppress(AudioError):  # which a bake will name
            takes.notice_new_sound(placed)
    placed.take.imported, placed.take.heard, placed.take.fingerprint = text, "", ""
    if language:
        placed.take.language = code
    store.select_line(scene, data.lines.find(placed.line.name))
    return BakeReport(
        f"Imported {file.name} ({file.format}, {file.duration_ms / 1000:.2f} s).", file.warnings
    )


def replace_audio(scene: bpy.types.Scene, line: str, path: AnyPath) -> None:
    """Give a line a new recording. Its speaker, its place, its words and the edits that fit stay."""
    lines.sync(scene)
    retakes.replace_recording(scene, line, Path(path))


def lock(scene: bpy.types.Scene, line: str, locked: bool = True) -> None:
    """No bake rewrites the keys of a locked line."""
    store.check_version(scene)
    lines.find(scene, line).line.locked = locked


def set_language(scene: bpy.types.Scene, language: str, *, line: str | None = None) -> None:
    """Of one line's recording, or else of every line in the scene that has none of its own."""
    code = checked_language(language)
    data = store.upgrade(scene)
    (lines.find(scene, line).take if line else data).language = code


def configure(speaker: bpy.types.Object, **settings: Any) -> None:
    """Set a character's settings, named as the flags of bake."""
    _check(settings, BakeSettings, look_at=bpy.types.Object | None, **dict.fromkeys(BONE_PICKERS, str))
    # Each is passed on to the part that holds the character's settings.
    for name in sorted(settings, key=lambda name: name not in BakeSettings.OF_THE_OBJECT):
        setattr(store.upgrade(speaker), name, settings[name])


def direct(scene: bpy.types.Scene, line: str, **settings: Any) -> None:
    """Set a line's own style, mood or mood_strength."""
    _check(settings, LineSettings)
    store.check_version(scene)
    for name, value in settings.items():
        setattr(lines.find(scene, line).line, name, value)


def analyse(
    scene: bpy.types.Scene, speaker: bpy.types.Object | None = None, *, progress: Progress = no_progress
) -> None:
    """Bring the cues of one character's lines, or everyone's, up to date. A bake does this itself."""
    takes.analyse(Bake(scene, speaker).to_analyse, progress)


def bake(
    scene: bpy.types.Scene,
    speaker: bpy.types.Object | None = None,
    *,
    line: str | None = None,
    frame_range: tuple[int, int] | None = None,
    extend: bool = False,
    progress: Progress = no_progress,
) -> BakeReport:
    """Key the stale lines of one character, or of everyone; or else one line, stale or not.

    extend lengthens the scene to fit them.
    """
    return Bake(scene, speaker, line_id=line, frame_range=frame_range).run(extend=extend, progress=progress)


def clear(scene: bpy.types.Scene, speaker: bpy.types.Object) -> BakeReport:
    """Remove a character's baked keys. Its lines and their cues stay."""
    return clearing.clear(scene, speaker)


def flatten(scene: bpy.types.Scene, speaker: bpy.types.Object | None = None) -> BakeReport:
    """Merge speech, acting and the animator's keys into one plain Action, for one character or for each."""
    return flat.flatten(scene, speaker)


def export_clips(
    scene: bpy.types.Scene,
    speaker: bpy.types.Object,
    path: AnyPath,
    *,
    folder: AnyPath | None = None,
    with_actions: bool = False,
    progress: Progress = no_progress,
) -> ExportReport:
    """Write a .glb, .fbx or .blend with an animation for each sound in the folder, or for each of its lines.

    The open file is not changed. A line that cannot be read is left out, and named in the report's failures.
    """
    order = Order(Path(path), folder=None if folder is None else Path(folder), with_actions=with_actions)
    return finish(child.exporting(scene, speaker, order), progress)


def export_shot(scene: bpy.types.Scene, path: AnyPath, *, progress: Progress = no_progress) -> ExportReport:
    """Write a .glb or .fbx with all that the scene plays as one animation. The open file is not changed."""
    return finish(child.exporting(scene, None, Order(Path(path), whole_shot=True)), progress)


def add_mouth(scene: bpy.types.Scene, parent: bpy.types.Object | None = None) -> bpy.types.Object:
    """Add a card with the starter mouths, riding on the parent's active bone or on the parent."""
    if parent and parent.mode == "EDIT":
        raise TargetError(f"'{parent.name}' is in Edit Mode. Go back to Object or Pose Mode first.")
    mouth = card.add_card(scene, parent)
    store.upgrade(mouth).target = "images"
    starter = images.drawings(mouth)
    material.show_still(mouth, starter.pictures[starter.shown_for(Shape.REST)])
    return mouth


def mouth_sets(scene: bpy.types.Scene, speaker: bpy.types.Object) -> list[str]:
    """The names of a character's sets of drawn mouths."""
    character = Cast(scene).character_of(speaker)
    return list(character.target.drawings(character).sets) if isinstance(character.target, SwapTarget) else []


def choose_mouth_set(
    scene: bpy.types.Scene, speaker: bpy.types.Object, name: str, *, frame: int | None = None
) -> None:
    """Set a character's Mouth Set or, with a frame, key it."""
    character = Cast(scene).character_of(speaker)
    if not isinstance(character.target, SwapTarget):
        raise TargetError(f"'{speaker.name}' has no drawn mouths to choose a set of. Check its Target.")
    character.target.choose_set(character, name, frame)


def load_mapping(speaker: bpy.types.Object, path: AnyPath) -> None:
    apply_mapping(settings_owner_of(speaker), read_mapping(Path(path), [shape.value for shape in Shape]))


def save_mapping(speaker: bpy.types.Object, path: AnyPath) -> None:
    write_mapping(Path(path), mapping_of(settings_owner_of(speaker)))


def _check(values: dict[str, Any], settings_type: type[Settings], **others: Any) -> None:
    """Refuse a wrong name or value before any is set. others: further names, with their types."""
    known = [*specs(settings_type), *others]
    if unknown := values.keys() - known:
        raise SettingError(f"'{min(unknown)}' is not a setting. Use one of {', '.join(known)}.")
    settings_type(**{name: value for name, value in values.items() if name not in others})
    for name in values.keys() & others:
        if not isinstance(values[name], others[name]):
            wanted = "a bone's name" if others[name] is str else "an object, or None"
            raise SettingError(f"{name} cannot be {values[name]!r}. Use {wanted}.")
