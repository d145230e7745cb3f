"""Exports all that a scene plays, speech and the animator's keys together, as one animation."""

from collections.abc import Iterator
from contextlib import suppress

import bpy

from ... import files
from ...errors import MouthwrightError, TargetError
from ...pipeline.clips import timings
from ...pipeline.dialogue import speech_span
from ...progress import Progress, part_of
from .. import compat
from ..baking.bake import Bake
from ..baking.cast import Cast
from ..dialogue import lines, takes
from . import listing, script, stage
from .hearing import Hearing
from .model import EngineFile
from .order import ExportReport, Order

BAKING_SHARE = 0.4
_NOT_CARRIED = ("images", "sprites", "grease-pencil")  # targets that no engine format has a channel for


def export_shot(scene: bpy.types.Scene, order: Order, progress: Progress) -> ExportReport:
    """The open file is of no use afterwards."""
    stage.enter(scene)
    if not stage.everything(scene):
        raise TargetError(f"The scene '{scene.name}' shows nothing. Choose another, or unhide its objects.")
    warnings, failures = _bake(scene, Hearing(order.analyses), part_of(progress, 0, BAKING_SHARE))
    frames, fps = (
        range(scene.frame_start, max(scene.frame_end, scene.frame_start + 1) + 1),
        compat.scene_fps(scene),
    )
    spoken, doubts = _lines(scene, order)
    warnings += doubts
    entry = {"name": order.output.stem, "duration": round((len(frames) - 1) / fps, 3), "lines": spoken}
    scene.frame_set(frames[0])
    states = map(scene.frame_set, (*frames, frames[0]))
    model = EngineFile(scene, stage.everything(scene), order.output, states, _frames(scene, frames, order))
    model.add_as_it_plays(order.output.stem, frames, part_of(progress, BAKING_SHARE, 1))
    with files.together():
        listing.write(order.listing, [entry], fps)
        model.write()
    return ExportReport(
        f"Exported frames {frames[0]} to {frames[-1]} to {order.output.name}, as one animation.",
        tuple(dict.fromkeys((*warnings, *model.warnings))),
        clips=(order.output.stem,),
        failures=tuple(failures),
    )


def _frames(scene: bpy.types.Scene, frames: range, order: Order) -> Iterator[str]:
    for frame in frames:
        scene.frame_set(frame)
        yield order.output.stem
    scene.frame_set(frames[0])


def _bake(scene: bpy.types.Scene, hearing: Hearing, progress: Progress) -> tuple[list[str], list[str]]:
    """Whatever is new or has changed. Returns warnings, and why any character goes out as it stood."""
    warnings, failures, speakers = [], [], []
    for character in Cast(scene, lines.sync(scene)).speaking.values():
        if character.target.name in _NOT_CARRIED:
            warnings.append(
                f"The drawn mouth of '{character.name}' stays still, as the format cannot swap pictures. "
                "Play it from the visemes in the JSON file."
            )
        elif not character.target.moves_in_silence:
            speakers.append(character.speaker)
    for index, speaker in enumerate(speakers):
        try:
            share = part_of(progress, index / len(speakers), (index + 1) / len(speakers))
            for error in script.hear_takes(Bake(scene, speaker).to_analyse, hearing, share).values():
                raise error
            warnings += Bake(scene, speaker).run().warnings
        except MouthwrightError as error:
            failures.append(f"'{speaker.name}' is exported with the keys that it had. {error}")
    return warnings, failures


def _lines(scene: bpy.types.Scene, order: Order) -> tuple[list[dict[str, object]], list[str]]:
    """An entry for each stretch that is heard in the shot, and any warnings."""
    first, last = (frame * compat.time_stretch(scene) for frame in (scene.frame_start, scene.frame_end + 1))
    found: list[tuple[float, dict[str, object]]] = []
    cut, warnings = [], []
    for line in lines.placed(scene):
        if not (line.is_heard and line.speaker):
            continue
        path, doubts = listing.file_of(line.sound) if line.strip else (None, [])
        sound = listing.sound_entry(path, order.listing)
        with suppress(MouthwrightError):  # which its speaker's bake has reported
            for each in takes.played(line, takes.heard_of(line)):
                start, end = each.heard_frames
                cut += [line.label] * (speech_span([each])[1] > last)
                if start < last and end > first:
                    seconds = round((start - first) / each.clock.fps, 3)
                    entry = {"speaker": line.speaker.name, "sound": sound, "start": seconds}
                    found.append((start, entry | timings(each, first)))
                    warnings += doubts
    if cut:
        warnings.append(f"'{cut[0]}' runs past the scene's last frame, so it is cut off. Extend the scene.")
    return [entry for _, entry in sorted(found, key=lambda pair: pair[0])], warnings
