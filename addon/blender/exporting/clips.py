"""Exports a character with one animation for each line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import bpy
import numpy as np

from ... import files
from ...errors import MouthwrightError, TargetError
from ...pipeline.clips import timings, unique_names
from ...progress import Progress, part_of
from .. import compat, store
from ..baking.cast import Cast
from ..dialogue import lines
from ..rig.parts import keys_of
from ..rig.reading import require_speech
from ..targets.face import FACE
from ..targets.face.assessment import face_of, speaking_face
from ..targets.protocol import Character
from . import actions, listing, script, stage
from .actions import Animation
from .hearing import Hearing
from .model import BlendFile, EngineFile
from .order import ExportReport, Order, sounds_in
from .performing import Performer
from .polish import FlatEdits

HEARING_SHARE = 0.5


def check_character(character: Character) -> None:
    if character.target is not FACE:
        raise TargetError(
            f"'{character.name}' is not a 3D face, and clips hold only shape keys and bones. "
            "For a 2D mouth, give the game cue files from 'mouthwright cues'."
        )
    store.check_version(character.settings_owner)
    require_speech(character.speaker, face_of(character))


def export_clips(
    scene: bpy.types.Scene, speaker: bpy.types.Object, order: Order, progress: Progress
) -> ExportReport:
    """The open file is of no use afterwards."""
    paths = sounds_in(order.folder) if order.folder else []
    stage.enter(scene)
    character = Cast(scene, lines.sync(scene)).character_of(speaker)
    check_character(character)
    if _is_linked(character):
        bpy.ops.object.make_local(type="ALL")
        bpy.data.orphans_purge(do_recursive=True)  # type: ignore[call-arg]
        character = Cast(scene, lines.sync(scene)).character_of(speaker)
    speaking_face(character)
    flat_edits = FlatEdits(character)
    hearing, heard = Hearing(order.analyses), part_of(progress, 0, HEARING_SHARE)
    spoken = (
        script.of_folder(character, order, paths, hearing, heard)
        if paths
        else script.of_scene(character, flat_edits, hearing, heard)
    )
    if not spoken.lines:
        nothing = f"No line could be read, so {order.output.name} was not written."
        raise MouthwrightError("\n".join((*spoken.failures, nothing)))
    objects = stage.members_of(scene, character.census.parts_of(speaker), face_of(character).owners)
    performer, own = _at_rest(character, objects, with_actions=order.with_actions)
    names = [clip.name for clip in spoken.lines]
    wishes = unique_names([*names, *(each.name for each in own)])[len(names) :]
    own = [replace(each, name=name) for each, name in zip(own, wishes, strict=True)]
    fps, cast = compat.key_fps(scene), (scene, performer, spoken.lines, own)
    model = (
        BlendFile(scene, objects, order.output)
        if order.suffix == ".blend"
        else EngineFile(scene, objects, order.output, _states(*cast), _frames(*cast))
    )
    entries: list[dict[str, object]] = []
    for index, clip in enumerate(spoken.lines):
        animation = _animation(performer, clip)
        entry = {
            "name": model.add(animation, is_clip=True),
            "sound": listing.sound_entry(clip.sound, order.listing),
            "duration": round(animation.frames[-1] / fps, 3),
        }
        entries.append(entry | timings(clip.line, clip.line.heard_frames[0]))
        progress(HEARING_SHARE + (1 - HEARING_SHARE) * (index + 1) / (len(spoken.lines) + len(own)))
    names = [str(entry["name"]) for entry in entries]
    others = [model.add(each, is_clip=False) for each in own]
    with files.together():
        listing.write(order.listing, entries, fps)
        name = character.name
        model.write()
    extra = f" and {_counted(len(others), 'Action')}" if others else ""
    return ExportReport(
        f"Exported {_counted(len(names), 'clip')}{extra} of '{name}' to {order.output.name} "
        f"({hearing.analysed} newly analysed).",
        tuple(dict.fromkeys((*spoken.warnings, *performer.warnings, *model.warnings))),
        clips=(*names, *others),
        failures=tuple(spoken.failures),
    )


def _is_linked(character: Character) -> bool:
    """A bake refuses such a face, as its keys could not be saved. An export does not need them to be."""
    face = face_of(character)
    return not all(c.owner.is_editable for name in face.rig.speech_controls for c in face.controls(name))


def _at_rest(
    character: Character, objects: list[bpy.types.Object], *, with_actions: bool
) -> tuple[Performer, list[Animation]]:
    """Take the character out of its shot. Returns also the user's own Actions, if they are wanted."""
    scene, settings = character.scene, character.settings
    scene.frame_set(scene.frame_start)
    owners = [*FACE.owners(character), *objects, *filter(None, map(keys_of, objects))]
    data = store.stored_data(character.settings_owner)
    poses = [item.action for item in (*data.visemes, *data.moods) if item.action]
    own = actions.users_own(list(dict.fromkeys(owners)), poses) if with_actions else []
    FACE.clear(character)
    scene.frame_set(scene.frame_start)  # so that the animator's keys set their sliders again
    stage.bring_to_rest(scene)
    stage.reveal(objects)
    # Under Time Stretching, a frame of the timeline would not be a frame of a clip.
    scene.render.fps_base /= compat.time_stretch(scene)
    scene.frame_start = compat.key_span(scene)[0]
    scene.render.frame_map_old = scene.render.frame_map_new
    store.stored_data(scene).lines.clear()  # so that nobody is there to look at
    scene.frame_set(scene.frame_start)
    return Performer(Cast(scene).character_of(character.speaker), settings), own


def _animation(performer: Performer, clip: script.ClipLine) -> Animation:
    count, values = performer.perform(clip)
    if not values:  # silence is a clip too
        control = next(
            c for n in sorted(performer.face.rig.speech_controls) for c in performer.face.controls(n)
        )
        values = {control: np.full(count, control.read())}
    is_stepped = performer.settings.step > 1 or values.keys() <= performer.swapped
    return actions.keyed(clip.name, count, values, is_stepped=is_stepped)


def _frames(
    scene: bpy.types.Scene, performer: Performer, clips: Sequence[script.ClipLine], own: Sequence[Animation]
) -> Iterator[str]:
    """Puts the character through every frame, and names the animation of each."""
    for animation in chain((_animation(performer, clip) for clip in clips), own):
        with actions.playing(animation):
            for frame in animation.frames:
                scene.frame_set(frame)
                yield animation.name
        if animation not in own:
            bpy.data.batch_remove(animation.actions)
    scene.frame_set(scene.frame_start)


def _states(
    scene: bpy.types.Scene, performer: Performer, clips: Sequence[script.ClipLine], own: Sequence[Animation]
) -> Iterator[None]:
    """Puts the character in each pose that the clips switch to, and through its own Actions."""
    seen: set[object] = set()
    for clip in clips if performer.swapped else ():
        count, values = performer.perform(clip)
        switches = [control for control in values if control in performer.swapped]
        poses = {frozenset((c, float(values[c][n])) for c in switches): n for n in range(count)}
        if new := [frame for pose, frame in poses.items() if pose not in seen]:
            animation = actions.keyed("Survey", count, values, is_stepped=True)
            with actions.playing(animation):
                yield from map(scene.frame_set, new)
            bpy.data.batch_remove(animation.actions)
        seen |= poses.keys()
    for animation in own:
        with actions.playing(animation):
            yield from map(scene.frame_set, animation.frames)
    scene.frame_set(scene.frame_start)


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
