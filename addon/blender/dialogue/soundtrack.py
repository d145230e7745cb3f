"""Which sound strips are heard while a scene's animation plays, and on which frames of its keys.

They are the scene's own, those in the scenes that its scene strips play, and those of any edit
that shows it through a scene strip. Reading changes nothing, so a panel may do it.
"""

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import cast

import bpy

from ...errors import AudioError
from ...timing import FrameClock, FrameMap, joined
from .. import compat
from . import decode, retiming

_SCENERY = {"MESH", "ARMATURE", "GREASEPENCIL", "GPENCIL"}


@dataclass(frozen=True)
class HeardStrip:
    """A sound strip, once, however often it is heard. Do not keep one: Undo frees what it holds."""

    strip: compat.SoundStrip
    home: bpy.types.Scene  # the scene whose sequencer holds it
    clock: FrameClock  # where it is first heard, or would be if it were not muted
    clocks: tuple[FrameClock, ...]  # each stretch that is heard, in order; none if it is muted
    is_muted: bool
    is_in_shot: bool  # False for a strip of another scene that sounds only while this one is not playing
    problem: str  # why its timing cannot be followed
    carriers: tuple[compat.Strip, ...]  # the meta and scene strips through which it is heard

    @property
    def sound(self) -> bpy.types.Sound:
        return compat.sound_of(self.strip)


@dataclass(frozen=True)
class _Route:
    """The way from a timeline to a sound, or to a scene's picture."""

    is_muted: bool = False
    problem: str = ""
    carriers: tuple[compat.Strip, ...] = ()

    def __add__(self, other: "_Route") -> "_Route":
        return _Route(
            self.is_muted or other.is_muted, self.problem or other.problem, self.carriers + other.carriers
        )


@dataclass(frozen=True)
class _Sound:
    strip: compat.SoundStrip
    home: bpy.types.Scene
    clock: FrameClock
    route: _Route


@dataclass(frozen=True)
class _Showing:
    to_shot: tuple[FrameMap, ...]  # in turn, from the frames of an edit to those of the scene that it shows
    route: _Route


def read(scene: bpy.types.Scene) -> list[HeardStrip]:
    """The scene's own strips come first."""
    reader, fps = _Reader(scene), compat.scene_fps(scene)
    sounds = list(reader.sounds(scene))
    for edit in bpy.data.scenes:
        for showing in reader.showings(edit) or _as_soundtrack(edit, scene):
            sounds += [_during(sound, showing, fps) for sound in reader.sounds(edit) if sound.home != scene]
    if (stretch := compat.time_stretch(scene)) != 1:
        to_keys = FrameMap.linear(scale=stretch)
        sounds = [replace(sound, clock=sound.clock.through(to_keys, fps * stretch)) for sound in sounds]
    by_strip: dict[compat.SoundStrip, list[_Sound]] = {}
    for sound in sorted(sounds, key=lambda sound: sound.home != scene):
        by_strip.setdefault(sound.strip, []).append(sound)
    return [_gathered(same, scene) for same in by_strip.values()]


def on_timeline(scene: bpy.types.Scene, clock: FrameClock) -> FrameClock:
    """A clock of the scene's keys in the frames of its playhead, which differ under Time Stretching."""
    if (stretch := compat.time_stretch(scene)) == 1:
        return clock
    return clock.through(FrameMap.linear(scale=1 / stretch), compat.scene_fps(scene))


def check(heard: Iterable[HeardStrip]) -> None:
    """Refuse a strip whose timing is unknown. This copies a scene for a moment, so a panel cannot ask."""
    opaque: dict[bpy.types.Scene, dict[str, None]] = {}
    for item in heard:
        if item.problem:
            raise AudioError(item.problem)
        for strip in (item.strip, *item.carriers):
            if not hasattr(strip, "retiming_keys"):
                opaque.setdefault(compat.home_of(strip), {})[strip.name] = None
    for home, names in opaque.items():
        if retimed := retiming.with_hidden_retiming(home, list(names)):
            raise AudioError(_hidden(retimed[0]))


class _Reader:
    """Walks each scene's strips once, however many scene strips lead to it."""

    def __init__(self, shot: bpy.types.Scene) -> None:
        self._shot = shot
        self._sounds: dict[bpy.types.Scene, list[_Sound]] = {}
        self._showings: dict[bpy.types.Scene, list[_Showing]] = {shot: []}

    def sounds(self, scene: bpy.types.Scene) -> list[_Sound]:
        """All that a mixdown of the scene would hold, on its timeline."""
        if scene not in self._sounds:
            self._sounds[scene] = []  # what a scene that holds itself finds there
            fps = compat.scene_fps(scene)
            self._sounds[scene] = [
                sound
                for strip, window, route in _strips(scene.sequence_editor, FrameMap.linear(), _Route())
                for sound in self._sounds_of(scene, fps, strip, window, route)
            ]
        return self._sounds[scene]

    def showings(self, edit: bpy.types.Scene) -> list[_Showing]:
        """Each scene strip that shows the shot in the edit, directly or inside other scenes."""
        if edit not in self._showings:
            self._showings[edit] = []
            self._showings[edit] = [
                showing
                for strip, window, route in _strips(edit.sequence_editor, FrameMap.linear(), _Route())
                if compat.is_scene(strip)
                for showing in self._showings_of(strip, window, route)
            ]
        return self._showings[edit]

    def _sounds_of(
        self, scene: bpy.types.Scene, fps: float, strip: compat.Strip, window: FrameMap, route: _Route
    ) -> Iterator[_Sound]:
        if compat.is_sound(strip):
            maps, problem = _sound_placement(strip, window)
            origin = compat.content_origin(strip) + getattr(strip, "sound_offset", 0.0) * fps
            for frame_map in maps:
                clock = FrameClock(fps, origin, frame_map.first, frame_map.last)
                if frame_map is not window:
                    clock = FrameClock(fps, origin).through(frame_map, fps)
                yield _Sound(strip, scene, clock, route + _Route(problem=problem) if problem else route)
        elif compat.is_scene(strip) and strip.scene_input == "SEQUENCER":
            maps, problem = _sound_placement(strip, window)
            route += _Route(problem=problem, carriers=(strip,))
            # Blender plays the sound in real time, but counts the frames to skip at the outer rate.
            skipped = compat.shown_by(strip).frame_start * _opening_speed(strip, maps[0])
            to_content = FrameMap.linear(
                scale=fps / compat.scene_fps(compat.shown_by(strip)),
                offset=compat.content_origin(strip) - skipped,
            )
            for sound in self.sounds(compat.shown_by(strip)):
                for frame_map in maps:
                    clock = sound.clock.through(to_content, fps).through(frame_map, fps)
                    yield replace(sound, clock=clock, route=route + sound.route)

    def _showings_of(self, strip: compat.SceneStrip, window: FrameMap, route: _Route) -> Iterator[_Showing]:
        if strip.scene_input == "SEQUENCER":
            inside = self.showings(compat.shown_by(strip))
        else:
            inside = [_Showing((), _Route())] if strip.scene == self._shot else []
        if not inside:
            return
        maps, problem = _placement(strip, window)
        if strip.use_reverse_frames:
            problem = (
                f"'{strip.name}' plays its scene backwards, so no mouth can follow. Untick Reverse Frames."
            )
        route += _Route(problem=problem, carriers=(strip,))
        # Pictures are shown frame for frame, whatever the rates of the two scenes.
        to_scene = FrameMap.linear(offset=compat.shown_by(strip).frame_start - compat.content_origin(strip))
        for showing in inside:
            for frame_map in maps:
                yield _Showing((frame_map.inverse(), to_scene, *showing.to_shot), route + showing.route)


def _strips(
    holder: "compat.StripHolder | None", window: FrameMap, route: _Route
) -> Iterator[tuple[compat.Strip, FrameMap, _Route]]:
    """The strips of a sequencer, out of their meta strips, each with the frames that all handles leave it."""
    if holder is None:
        return
    muted_channels = {number for number, channel in enumerate(holder.channels) if channel.mute}
    for strip in compat.strips_in(holder):
        first, last = compat.handles(strip)
        inside = FrameMap(window.knots, max(first, window.first), min(last, window.last))
        onward = replace(route, is_muted=True) if strip.mute or strip.channel in muted_channels else route
        if compat.is_meta(strip):
            yield from _strips(strip, inside, onward + _Route(carriers=(strip,)))
        else:
            yield strip, inside, onward


def _placement(
    strip: "compat.SoundStrip | compat.SceneStrip", window: FrameMap
) -> tuple[list[FrameMap], str]:
    """From where the strip's content would be to where it is played; and what is amiss, if anything."""
    if not retiming.is_retimed(strip):
        return [window], ""
    if compat.is_scene(strip):
        frames = compat.shown_by(strip).frame_end - compat.shown_by(strip).frame_start + 1
    else:
        try:
            frames = round(
                decode.duration_s(compat.sound_of(cast(compat.SoundStrip, strip)))
                * compat.scene_fps(compat.home_of(strip))
            )
        except AudioError as error:
            return [window], str(error)
    maps = retiming.frame_maps(strip, frames - compat.hard_trim(strip) - compat.hard_trim_end(strip))
    if not maps:
        return [window], _hidden(strip.name)
    return [replace(m, first=max(m.first, window.first), last=min(m.last, window.last)) for m in maps], ""


def _sound_placement(
    strip: "compat.SoundStrip | compat.SceneStrip", window: FrameMap
) -> tuple[list[FrameMap], str]:
    """Blender cannot hold a sound still: in a freeze it creeps on, by what its buffers happen to hold."""
    maps, problem = _placement(strip, window)
    if len(maps) > 1:
        problem = (
            f"'{strip.name}' has a freeze frame, after which Blender plays its sound out of time. "
            "Reset its retiming, and cut the strip to make the pause."
        )
    return maps, problem


def _opening_speed(strip: compat.SceneStrip, frame_map: FrameMap) -> float:
    """The speed at which Blender runs through the sound before a scene strip's start."""
    if not retiming.is_retimed(strip) or compat.hard_trim(strip):
        return 1.0
    (content, frame), (next_content, next_frame) = frame_map.knots[:2]
    return (next_content - content) / (next_frame - frame) if compat.VERSION >= (5, 0) else 0.0


def _as_soundtrack(edit: bpy.types.Scene, shot: bpy.types.Scene) -> list[_Showing]:
    """A workspace's sequencer scene that has nothing of its own to show runs beside the shot."""
    if (
        edit == shot
        or edit not in compat.sequencer_scenes()
        or any(compat.is_scene(strip) and strip.scene_input == "CAMERA" for strip in compat.all_strips(edit))
        or any(obj.type in _SCENERY and shot not in obj.users_scene for obj in edit.objects)
    ):
        return []
    scale = compat.scene_fps(shot) / compat.scene_fps(edit)
    return [_Showing((FrameMap.linear(scale=scale, offset=1 - scale),), _Route())]


def _during(sound: _Sound, showing: _Showing, fps: float) -> _Sound:
    clock = sound.clock
    for frame_map in showing.to_shot:
        clock = clock.through(frame_map, fps)
    return replace(sound, clock=clock, route=showing.route + sound.route)


def _gathered(same: Sequence[_Sound], scene: bpy.types.Scene) -> HeardStrip:
    strip, home = same[0].strip, same[0].home
    in_shot = [sound for sound in same if sound.clock.first < sound.clock.last]
    audible = [sound for sound in in_shot if not sound.route.is_muted]
    clocks = joined(sound.clock for sound in audible)
    route = reduce(operator.add, (sound.route for sound in audible)) if audible else _Route()
    return HeardStrip(
        strip,
        home,
        clocks[0] if clocks else (in_shot or same)[0].clock,
        clocks,
        is_muted=not clocks,
        is_in_shot=home == scene or bool(in_shot),
        problem=route.problem,
        carriers=route.carriers,
    )


def _hidden(name: str) -> str:
    return (
        f"'{name}' is retimed, and Blender {bpy.app.version_string} does not tell add-ons how. "
        "Reset its retiming, or render its audio to a file and use that."
    )
