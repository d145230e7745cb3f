"""How each of a character's lines is directed: its script, mood, style and level, and keyed Jaw and Lips."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from ...cues.markup import OWN, Tag, directed_words, has_direction
from ...cues.moods import NEUTRAL, moods
from ...errors import MouthwrightError
from ...face.delivery import above_usual_db, speech_level_db
from ...motion.samples import Floats, Samples
from ...pipeline import stored
from ...pipeline.dialogue import Line
from ...pipeline.faces import MARGIN_S, SLIDERS
from ...pipeline.turns import DirectedTake, mood_of
from ...rigs.expressions import showing
from ...rigs.rig import Rig
from ...settings.bake import LineSettings
from ...stamps import stamp
from ..dialogue import takes
from ..dialogue.lines import SceneLine
from ..store.properties import read_settings
from .protocol import Character


class Director:
    def __init__(
        self,
        character: Character,
        expressions: Rig | None = None,
        *,
        shows_moods: bool = False,
        own_moods: Mapping[str, int] | None = None,
    ) -> None:
        """expressions: None for drawings, which take a line's style, and its moods if they show them.

        own_moods: the further moods that its sets of drawings are named for, each with its number.
        """
        self._own_moods = own_moods or {}
        self._character, self._expressions, self._shows_moods = character, expressions, shows_moods
        self._sliders = [name for name in SLIDERS if expressions and name in character.keyed]
        self._scripts: dict[str, str] = {}

    def script(self, line: SceneLine) -> str:
        if line.line.take not in self._scripts:
            try:
                self._scripts[line.line.take] = takes.script_of(line)
            except MouthwrightError:  # which is reported with the line
                self._scripts[line.line.take] = ""
        return self._scripts[line.line.take]

    def is_starred(self, line: SceneLine) -> bool:
        script = self.script(line)
        if any(star.value for star in stored.from_text(takes.edits_of(line)).stars):
            return True
        return has_direction(script) and any(word.is_starred for word in directed_words(script))

    def moods(self, line: SceneLine) -> set[str]:
        script = self.script(line)
        tags = (
            {tag.name for word in directed_words(script) for tag in word.tags}
            if has_direction(script)
            else set()
        )
        tags |= {mood.value for mood in stored.from_text(takes.edits_of(line)).moods}
        return (tags | {line.line.mood}) & moods().keys() - {NEUTRAL}

    def own_moods(self, line: SceneLine) -> frozenset[str]:
        """Those that its script asks for."""
        known = frozenset(self._own_moods)
        words = directed_words(self.script(line), own_moods=known) if known else ()
        names = (tag.name for word in words for tag in word.tags)
        return frozenset(name.removeprefix(OWN) for name in names if name.startswith(OWN))

    def stamp(self, line: SceneLine) -> str:
        """Of what is not among its words. Empty for a line that has no direction.

        Its level is left out, or one new line could make all the others stale.
        """
        parts: list[object] = [line.line.style] if line.line.style != LineSettings.style else []
        if self._expressions and (shown := sorted(self.moods(line))):
            controls = set().union(*(showing(self._expressions, mood) for mood in shown))
            gains = (item for gains in self._expressions.channels.values() for item in gains.items())
            parts += [
                _mood_of(line),
                sorted((name, round(gain, 5)) for name, gain in gains if name in controls),
            ]
        if self._shows_moods and self.moods(line):
            parts += [_mood_of(line)]
        parts += sorted((name, self._own_moods[name]) for name in self.own_moods(line))
        for name in self._sliders:
            values = self._character.keyed.at(name, _frames_of(line))
            parts += [name, values.tobytes().hex()] if (values != 1).any() else []
        return stamp(*parts) if parts else ""

    def played(self, line: SceneLine, analysis: stored.Analysis) -> list[Line]:
        style = "" if line.line.style == LineSettings.style else line.line.style
        if not self._expressions:
            direction = (self.script(line), _mood_of(line)) if self._shows_moods else ("", None)
            played, own = takes.played(line, analysis, *direction), self.own_moods(line)
            if own:
                played = [replace(each, take=DirectedTake(analysis, *direction, own)) for each in played]
            return [replace(each, style=style) for each in played]
        frames = _frames_of(line) if self._sliders else np.zeros(0)
        values = {name: self._character.keyed.at(name, frames) for name in self._sliders}
        sliders = Samples(1000 * frames / line.clock.fps, values) if values else None
        above_db = self._above_db.get(line.line.take, 0.0)
        played = takes.played(line, analysis, self.script(line), _mood_of(line))
        return [replace(each, style=style, above_db=above_db, sliders=sliders) for each in played]

    @cached_property
    def _above_db(self) -> Mapping[str, float]:
        heard = {line.line.take: line.take.heard for line in self._character.lines if line.is_heard}
        return dict(zip(heard, above_usual_db([_level_db(text) for text in heard.values()]), strict=True))


def _mood_of(line: SceneLine) -> Tag | None:
    return mood_of(read_settings(line.line, LineSettings))


def heard_frames(line: SceneLine) -> tuple[float, float]:
    """The first and the last, which are known without an analysis."""
    clock, clocks = line.clock, line.clocks or (line.clock,)
    if line.strip:
        return clocks[0].first, max(each.last for each in clocks)
    return clock.origin, clock.frame(stored.from_text(line.take.imported).duration_ms)


def _frames_of(line: SceneLine) -> Floats:
    """Those on which it may have keys."""
    (first, last), margin = heard_frames(line), math.ceil(MARGIN_S * line.clock.fps)
    return np.arange(math.floor(first) - margin, math.ceil(last) + margin + 1, dtype=float)


@lru_cache(maxsize=1024)
def _level_db(heard: str) -> float | None:
    loudness = stored.from_text(heard).loudness
    return speech_level_db(loudness) if loudness else None
