"""A line's direction and prosody, worked out once for its take and then cut to what is heard of it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from ..cues.direction import Direction, direction_of
from ..cues.editing import redirected
from ..cues.lexicon import Lexicon
from ..cues.markup import Tag, has_direction
from ..cues.moods import NEUTRAL
from ..cues.prosody import Accent, Prosody, prosody_of, prosody_of_opening
from ..cues.track import Cue, T, Track
from ..face.acting.stage import Turn
from ..settings.bake import LineSettings
from ..settings.language import AUTOMATIC
from ..timing import FrameClock
from .stored import Analysis


@dataclass(frozen=True, eq=False)
class DirectedTake:
    analysis: Analysis
    script: str = ""
    mood: Tag | None = None  # until the script's first tag
    own_moods: frozenset[str] = frozenset()  # the names of sets of drawings that its tags choose

    @property
    def is_directed(self) -> bool:
        return bool(
            self.mood or self.own_moods or self.analysis.stars or self.analysis.moods
        ) or has_direction(self.script)

    @cached_property
    def direction(self) -> Direction:
        cues = self.analysis.cues
        spoken = self._solved.phrases or [cue for cue in cues.phones if not cue.value.is_pause]
        span = (spoken[0].start_ms, spoken[-1].end_ms) if spoken else (0.0, 0.0)
        lexicon = Lexicon({}, self.analysis.language or AUTOMATIC).likeliest([self.script])
        own = direction_of(
            self.script,
            cues.words,
            cues.phones,
            span,
            mood=self.mood,
            tokens=lexicon.tokens,
            own_moods=self.own_moods,
        )
        words = cues.words or self.analysis.draft_words
        return redirected(own, words, self.analysis.stars, self.analysis.moods)

    @cached_property
    def prosody(self) -> Prosody:
        if self._solved.phrases:
            return self._solved
        return prosody_of(self.analysis.cues.phones, self.analysis.pitch, self.direction.marks)

    @cached_property
    def _solved(self) -> Prosody:
        curves = self.analysis.curves
        if not curves or "jawOpen" not in curves.channels:
            return Prosody()
        return prosody_of_opening(curves.times_ms, curves.channels["jawOpen"])

    def turn(self, clock: FrameClock) -> Turn | None:
        """None if nothing of it is heard."""
        start_ms, end_ms = clock.heard_ms(self.analysis.duration_ms)
        origin_ms = clock.scene_ms(0.0)

        def real(ms: float) -> float:
            return round(clock.scene_ms(ms) - origin_ms, 3) if clock.retiming else ms

        def heard(track: Track[T]) -> Track[T]:
            return Track(
                Cue(real(c.start_ms), real(c.end_ms), c.value) for c in track.between(start_ms, end_ms)
            )

        if not (phrases := heard(self.prosody.phrases)):
            return None
        accents = (
            Accent(real(a.at_ms), a.strength) for a in self.prosody.accents if start_ms <= a.at_ms < end_ms
        )
        whole = self.direction
        moods = heard(whole.moods).between(phrases[0].start_ms, phrases.end_ms)
        direction = Direction(moods, heard(whole.deliveries), heard(whole.stars), end_ms=phrases.end_ms)
        # By its length, which no edit, move or copy of the file changes.
        return Turn(round(self.analysis.duration_ms), origin_ms, Prosody(phrases, tuple(accents)), direction)


directed_take = lru_cache(maxsize=32)(DirectedTake)
"""The same one for all the strips that are cut from a take."""


def mood_of(settings: LineSettings) -> Tag | None:
    return None if settings.mood == NEUTRAL else Tag(settings.mood, settings.mood_strength)


def script_of(transcript: str, imported: Analysis) -> str:
    """A cue file's own words serve where they are directed and the transcript is not, or there is none."""
    captions = "\n".join(cue.value for cue in imported.cues.words)
    prefers_captions = has_direction(captions) and not has_direction(transcript)
    return captions if prefers_captions or not transcript.strip() else transcript
