"""With several sets, a bake keys shapes and moods, and drivers pick the drawing by those and by Mouth Set."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ....cues.markup import OWN
from ....motion import keyframes
from ....motion.curves import Curve, Interpolation
from ....motion.keyframes import Keyframes
from ....mouth.shapes import Shape, stand_in
from ....pipeline.dialogue import Line
from ....pipeline.mouths import mood_curve, swap_curve
from ....rigs.set_names import borrowing, has_mood, in_mood, nearest, own_words, with_word
from ....settings.bake import PerformanceSettings
from ... import compat
from ...keys import flattening, stack
from ...keys.clips import Channel, Clip
from ...keys.controls import Control
from ...rig.shape_keys import listed
from ..directing import Director
from ..protocol import Character
from ..records import CurveId
from . import chooser, drivers
from .chooser import MOOD, MOOD_NAMES, SET, SHAPE, SHOWN, path_of
from .drivers import Lookup
from .keying import DirectKeying
from .medium import Arrangement, SetUp, Switch

LAYOUT = "sets"  # these keys mean the same whatever the drawings are
_SHAPE: CurveId = 0, SHAPE, 0
_MOOD: CurveId = 0, MOOD, 0
_NUMBERS = {shape: number for number, shape in enumerate(Shape)}


def moods_of(character: Character) -> set[str]:
    director = Director(character)
    return {mood for line in character.lines if line.is_heard for mood in director.moods(line)}


class SetKeying:
    shows_moods = True

    def __init__(
        self, character: Character, arrangement: Arrangement, earlier: DirectKeying | None, inherited: Any
    ) -> None:
        """earlier: the one set whose keys stand now, if any. inherited: the note of a former one."""
        self.character, self.arrangement, self.earlier, self.layout = character, arrangement, earlier, LAYOUT
        self.holder = holder = chooser.holder_of(character.speaker)
        self.controls = {
            name: Control(holder, path_of(name[1]))
            for name in (_SHAPE, _MOOD)
            if holder and chooser.has(holder, name[1])
        }
        self.rests: dict[CurveId, float] = {_SHAPE: _NUMBERS[Shape.REST], _MOOD: 0}
        self.shapes = [s for s in Shape if any(s in each for each in arrangement.drawings.sets.values())]
        letters = "".join(self.shapes)
        if earlier and earlier.arrangement.drawings.matched.keys() == set(self.shapes):
            inherited = {"shapes": letters, "rig": earlier.rig}
        # Lines that were timed for the same shapes are still up to date, so a second set costs no polish.
        self.rig: list[str] = inherited["rig"] if inherited and inherited["shapes"] == letters else [letters]
        self.notes: dict[str, object] = {"timed_for": {"shapes": letters, "rig": self.rig}}
        self._driven: dict[CurveId, Control] = {}
        self._check()
        own = {word: len(MOOD_NAMES) + number for word, number in own_words(self._numbers).items()}
        director = Director(character, own_moods=own)
        asked = {word for line in character.lines for word in director.own_moods(line)}
        self.own_moods = {word: value for word, value in own.items() if word in asked}

    @property
    def is_intact(self) -> bool:
        holder, switches = self.holder, self.arrangement.switches
        if not holder or not chooser.has(holder, SHOWN) or chooser.offered(holder) != self._numbers:
            return bool(holder and holder.override_library)
        return drivers.holds(Control(holder, path_of(SHOWN)), self._choice(holder)) and all(
            switch.control
            and (
                drivers.holds(switch.control, self._lookup(holder, switch))
                or drivers.follows_own_switch(switch.control)
                or not drivers.can_be_added(switch.control.owner)
            )
            for switch in switches.values()
        )

    def warnings(self) -> list[str]:
        name, titles, warnings = self.character.name, list(self._numbers), []
        has_set = {mood for mood in MOOD_NAMES[2:] if any(has_mood(title, mood) for title in titles)}
        if has_set and (lacking := sorted(moods_of(self.character) - has_set)):
            warnings.append(
                f"'{name}' has no set of mouths for {listed(lacking)}, so a plainer one shows. "
                f"Add one, as in {lacking[0]}_A."
            )
        gone = [
            t for t, number in chooser.offered(self.holder).items() if number not in self._numbers.values()
        ]
        if gone and self.holder and chooser.is_animated(self.holder):
            warnings.append(
                f"The mouths {listed(gone)} of '{name}' are gone, so keys of Mouth Set that chose them show "
                f"'{self._start}'. Change those keys."
            )
        return warnings

    def perform(
        self, own: Sequence[Line], beside: Sequence[Line], settings: PerformanceSettings
    ) -> dict[CurveId, Keyframes]:
        start = compat.key_span(self.character.scene)[0]
        shapes = list(dict.fromkeys((*self.shapes, Shape.REST)))
        curve = swap_curve([*own, *beside], shapes, settings, scene_start=start)
        numbers = np.array([_NUMBERS[shape] for shape in shapes], float)[curve.values.astype(int)]
        found = {_SHAPE: keyframes.of_curve(Curve.of(curve.frames, numbers, curve.interpolation))}
        if moods := mood_curve(own, self._moods, settings, curve, scene_start=start):
            found[_MOOD] = keyframes.of_curve(moods)
        return found

    def standing(self, clip: Clip, layout: str | None) -> tuple[dict[CurveId, Channel], list[Channel]] | None:
        if self.earlier and (direct := self.earlier.standing(clip, layout)):
            old, kept = direct
            keys, is_exact = self._shapes_of({name: channel.keys for name, channel in old.items()})
            edits = sorted({frame for channel in old.values() for frame in channel.edits})
            channel = Channel(keys, self.rests[_SHAPE], edits)
            return {_SHAPE: channel}, kept if is_exact and not clip.has_modifiers() else []
        if layout not in (None, LAYOUT) or clip.is_version_1:
            return None
        old = {name: clip.channels[c.owner][c.address] for name, c in self.controls.items() if clip.has(c)}
        return old, list(old.values())

    def adopt(self, curves: dict[CurveId, Keyframes]) -> dict[CurveId, Keyframes]:
        if self.earlier and curves.keys() & self.earlier.rests.keys():
            return {_SHAPE: self._shapes_of(curves)[0]}
        return curves

    def set_up(self, medium_set_up: SetUp) -> dict[CurveId, tuple[Control, float | None]]:
        if self.holder:
            drivers.remove(drivers.driven_by(self.holder))
        self._driven = dict(medium_set_up())
        found = replace(self.arrangement.drawings, start=self._start)
        self.holder = holder = chooser.offer(self.character.scene, self.character.speaker, found)
        chooser.add_cue_track(holder)
        return {name: (Control(holder, path_of(name[1])), rest) for name, rest in self.rests.items()}

    def finish(self) -> None:
        holder, drawings = self.holder, self.arrangement.drawings
        assert holder
        drivers.remove(self._driven.values())
        if drivers.can_be_added(holder):
            drivers.add(Control(holder, path_of(SHOWN)), self._choice(holder), 0)
        rest = drawings.names.index(drawings.fixed_on(self._start).shown_for(Shape.REST))
        for name, control in self._driven.items():
            switch = self.arrangement.switches[name]
            if drivers.can_be_added(control.owner) and not drivers.follows_own_switch(control):
                before = switch.values[rest] if switch.is_ours else control.read()
                drivers.add(control, self._lookup(holder, switch), before)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return chooser.numbers_of(self.holder, list(self.arrangement.drawings.sets))

    @cached_property
    def _moods(self) -> list[str]:
        """By the values of Mouth Mood."""
        names = dict(enumerate(MOOD_NAMES)) | {value: OWN + word for word, value in self.own_moods.items()}
        return [names.get(value, "") for value in range(max(names) + 1)]

    @cached_property
    def _start(self) -> str:
        return chooser.start_of(self.holder, self.arrangement.drawings)

    @cached_property
    def _rows(self) -> list[str]:
        """The set for each value of Mouth Set, and for any beyond them."""
        titles = {number: title for title, number in self._numbers.items()}
        return [titles.get(number, self._start) for number in range(max(titles) + 2)]

    @cached_property
    def _shown(self) -> Any:
        """(views, rows, shapes): the place of each drawing among the names."""
        drawings = self.arrangement.drawings
        places = {name: place for place, name in enumerate(drawings.names)}
        tables = []
        for view in self.arrangement.views or [list(drawings.sets)]:
            sets = {title: drawings.sets[title] for title in view}
            rows = (borrowing(nearest(title, view)[0], sets) for title in self._rows)
            tables.append([[places[row[stand_in(shape, row)]] for shape in Shape] for row in rows])
        return np.array(tables)

    def _choice(self, holder: bpy.types.Object) -> Lookup:
        def shown(title: str, mood: str) -> str:
            if mood.startswith(OWN):
                return with_word(title, mood.removeprefix(OWN), self._numbers)
            return in_mood(title, mood, self._numbers) if mood else title

        table = [[self._numbers[shown(title, mood)] for mood in self._moods] for title in self._rows]
        return Lookup(holder, path_of(SET), path_of(MOOD), table)

    def _lookup(self, holder: bpy.types.Object, switch: Switch) -> Lookup:
        """Each view keeps one mouth unhidden, as the user's own keys hide the views."""
        table = np.array(switch.values, float)[self._shown].min(axis=0)
        return Lookup(holder, path_of(SHOWN), path_of(SHAPE), table.tolist())

    def _check(self) -> None:
        chooser.check(self.character.speaker)
        for switch in self.arrangement.switches.values():
            if (control := switch.control) and not switch.is_ours:
                stack.check(control.owner, () if flattening.flat_action(control.owner) else [control.address])

    def _shapes_of(self, curves: dict[CurveId, Keyframes]) -> tuple[Keyframes, bool]:
        """The earlier set's keys as one track of shapes, and whether that says just the same."""
        assert self.earlier
        drawings, switches = self.earlier.arrangement.drawings, self.earlier.arrangement.switches
        shapes = sorted({*drawings.matched, Shape.REST}, key=lambda s: (s is not Shape.REST, _NUMBERS[s]))
        places = [drawings.names.index(drawings.shown_for(shape)) for shape in shapes]
        names = [name for name in curves if name in switches]
        frames = np.unique(np.concatenate([keyframes.frames_of(curves[name]) for name in names])).astype(
            float
        )
        errors = sum(
            np.abs(
                keyframes.values_at(curves[name], frames)[:, None] - np.array(switches[name].values)[places]
            )
            for name in names
        )
        numbers = np.array([_NUMBERS[shape] for shape in shapes], float)[np.argmin(errors, axis=1)]
        keys = keyframes.of_curve(Curve.of(frames, numbers, Interpolation.CONSTANT))
        return keys, bool(np.min(errors, axis=1).max() < 1e-4)
