"""What Mouthwright keeps in a .blend, apart from the records on its Actions.

Blender saves only values that were set, so renaming a property or changing its default needs a
new VERSION and a migration in upgrade().
"""

from typing import overload

import bpy

from ...errors import SettingError, without_flags
from ..report import BakeReport
from .character import MouthwrightCharacter, MouthwrightDrawing, MouthwrightMood, MouthwrightViseme
from .entries import entry
from .properties import props, unannounced
from .scene import (
    MouthwrightBakedSpeaker,
    MouthwrightLine,
    MouthwrightScene,
    MouthwrightTake,
    MouthwrightWarning,
)

__all__ = ["MouthwrightCharacter", "entry"]

VERSION = 2
PROPERTY = "mouthwright"
MIXING = "mouthwright_blend"  # on any ID. Registered, as a library override saves no new custom property
CLASSES = (
    MouthwrightTake,
    MouthwrightLine,
    MouthwrightBakedSpeaker,
    MouthwrightWarning,
    MouthwrightScene,
    MouthwrightViseme,
    MouthwrightDrawing,
    MouthwrightMood,
    MouthwrightCharacter,
)


@overload
def stored_data(owner: bpy.types.Scene) -> MouthwrightScene: ...
@overload
def stored_data(owner: bpy.types.Object) -> MouthwrightCharacter: ...
def stored_data(owner: bpy.types.Scene | bpy.types.Object) -> MouthwrightScene | MouthwrightCharacter:
    data: MouthwrightScene | MouthwrightCharacter = getattr(owner, PROPERTY)
    return data


def check_version(owner: bpy.types.Scene | bpy.types.Object) -> None:
    if stored_data(owner).version > VERSION:
        raise SettingError(f"'{owner.name}' was set up with a newer Mouthwright. Update the add-on.")


@overload
def upgrade(owner: bpy.types.Scene) -> MouthwrightScene: ...
@overload
def upgrade(owner: bpy.types.Object) -> MouthwrightCharacter: ...
def upgrade(owner: bpy.types.Scene | bpy.types.Object) -> MouthwrightScene | MouthwrightCharacter:
    """The stored data, ready to be written to. Version 0 means that nothing was stored yet.

    Version 1's keys are taken over by each character's next bake, in keys.version1.
    """
    check_version(owner)
    data = stored_data(owner)
    if data.version == 1 and isinstance(owner, bpy.types.Scene):
        _keep_report(owner, last_report(owner))
        for line in stored_data(owner).lines:
            if line.baked and line.speaker:
                line.baked_for = line.speaker
                note_baked(owner, line.speaker)
    if data.version != VERSION:
        data.version = VERSION
    return data


def select_line(scene: bpy.types.Scene, index: int) -> None:
    """Unlike a click on it, this picks no character."""
    with unannounced():
        stored_data(scene).active_line = index


def note_baked(scene: bpy.types.Scene, speaker: bpy.types.Object) -> None:
    speakers = stored_data(scene).baked_speakers
    if all(item.speaker != speaker for item in speakers):
        speakers.add().speaker = speaker


def is_baked(speaker: bpy.types.Object) -> bool:
    baked = (item.speaker for scene in speaker.users_scene for item in stored_data(scene).baked_speakers)
    return bool(stored_data(speaker).baked) or speaker in baked


def forget_baked(scene: bpy.types.Scene, speaker: bpy.types.Object) -> None:
    data = stored_data(scene)
    for index in reversed(
        [i for i, item in enumerate(data.baked_speakers) if item.speaker in (speaker, None)]
    ):
        data.baked_speakers.remove(index)
    for line in data.lines:
        if line.baked_for == speaker:
            line.baked_for, line.baked = None, ""


def remember(scene: bpy.types.Scene, report: BakeReport, *, failed: bool = False) -> None:
    """Keep a report for the panel."""
    _keep_report(scene, report)
    stored_data(scene).report_failed = failed


def last_report(scene: bpy.types.Scene) -> BakeReport:
    data = stored_data(scene)
    summary, *rows = data.report.split("\n")  # version 1 kept each warning as a row of the summary
    return BakeReport(summary, (*rows, *(warning.text for warning in data.warnings)), data.last_frame or None)


def _keep_report(scene: bpy.types.Scene, report: BakeReport) -> None:
    data = stored_data(scene)
    data.report, data.last_frame = without_flags(report.summary), report.last_frame or 0
    data.warnings.clear()
    for warning in report.warnings:
        data.warnings.add().text = without_flags(warning)


def register() -> None:
    setattr(bpy.types.Scene, PROPERTY, props.PointerProperty(type=MouthwrightScene))
    overridable = props.PointerProperty(type=MouthwrightCharacter, override={"LIBRARY_OVERRIDABLE"})
    setattr(bpy.types.Object, PROPERTY, overridable)
    setattr(bpy.types.ID, MIXING, props.StringProperty(options={"HIDDEN"}, override={"LIBRARY_OVERRIDABLE"}))


def unregister() -> None:
    for owner_type in (bpy.types.Scene, bpy.types.Object):
        delattr(owner_type, PROPERTY)
    delattr(bpy.types.ID, MIXING)
