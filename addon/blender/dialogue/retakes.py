"""Gives a line a new recording."""

import uuid
from contextlib import suppress
from pathlib import Path

import bpy

from ...errors import AudioError, TargetError
from ...pipeline import analysis, stored
from .. import compat, store
from ..store.scene import MouthwrightTake
from . import decode, lines, shelf, strips, takes
from .lines import SceneLine

_WORK = ("edits", "imported", "heard", "edited_sound", "shelf")
_STRIP_SETTINGS = ("volume", "pan", "mute", "lock", "color_tag", "show_waveform", "select")


def replace_recording(scene: bpy.types.Scene, line_id: str, path: Path) -> None:
    """It starts where the line was first heard, unless it is a new mix of a trimmed sound."""
    line = lines.find(scene, line_id)
    if line.line.locked:
        raise TargetError(f"'{line.label}' is locked, so its recording stays. Unlock it first.")
    if not is_replaceable(line):
        raise TargetError(
            f"'{line.label}' lies in a meta strip or in another scene. Change its sound in the sequencer."
        )
    old, text, use_file_beside = line.strip, line.take.transcript_text, line.take.use_file_beside
    words = "" if text else _words_of(line, path)
    start = compat.handles(old)[0] if old else line.line.start_frame
    work = work_of(line)
    strip = strips.add_sound_strip(scene, path, round(start))
    if old:
        for name in _STRIP_SETTINGS:
            setattr(strip, name, getattr(old, name))
        _copy_trim(old, strip)
        channel = old.channel
        strips.remove_sound_strip(old)
        strips.move_down(strip, channel)
    strip[lines.TAG] = line_id
    data, old_take = store.upgrade(scene), line.line.take
    take = store.entry(data.takes, uuid.uuid4().hex)
    take.transcript, take.transcript_text, take.use_file_beside = words, text, use_file_beside
    take.language = data.takes[old_take].language
    if old:
        hand_over(work, take)
    elif work["edits"]:  # no other recording could ever bring them back
        take.edits, take.imported = work["edits"], work["imported"]
    line.line.take, line.line.label, line.line.has_strip = take.name, strip.name, True
    if all(other.take != old_take for other in data.lines):
        data.takes.remove(data.takes.find(old_take))


def work_of(line: SceneLine) -> dict[str, str]:
    """What its take holds for its recordings so far, as text that outlives the line."""
    work = {name: getattr(line.take, name) for name in _WORK}
    if line.strip and not work["edited_sound"]:
        with suppress(AudioError):  # a sound is often replaced because its file is gone
            work["edited_sound"] = decode.digest(line.sound)
    return work


def hand_over(work: dict[str, str], take: MouthwrightTake) -> None:
    """To the shelf of a take with another recording, whose first analysis brings out what fits."""
    imported = take.imported
    for name, text in work.items():
        setattr(take, name, text)
    shelf.put_away(take)
    take.imported = imported


def is_replaceable(line: SceneLine) -> bool:
    return not line.heard or (line.heard.home == line.scene and not line.heard.carriers)


def _copy_trim(old: compat.SoundStrip, new: compat.SoundStrip) -> None:
    """A sound of the same length has the line in the same place."""
    frames = compat.content_frames(old) + compat.hard_trim(old) + compat.hard_trim_end(old)
    if compat.content_frames(new) == frames:
        first, last = compat.handles(old)
        compat.move_strip(new, compat.content_origin(old))
        compat.set_left_handle(new, first)
        compat.set_right_handle(new, last)


def _words_of(line: SceneLine, new_sound: Path) -> str:
    """Those that were typed. Else the new sound's own file is read or, without one, the old words stay."""
    if line.take.transcript.strip() or (line.take.use_file_beside and analysis.transcript_beside(new_sound)):
        return line.take.transcript
    timed = stored.from_text(line.take.imported).cues.words
    return (takes.request_of(line).transcript if line.strip else "") or " ".join(word.value for word in timed)
