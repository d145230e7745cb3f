"""What the name of a set of mouths says: its view and its mood, and so which sets are near one another."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import TypeVar

from ..cues.moods import NEUTRAL, moods
from .drawings import LETTERS

Shape = TypeVar("Shape", bound=str)

_TURNS = {  # degrees
    **dict.fromkeys(("front", "frontal", "forward", "center", "centre", "straight"), 0),
    **dict.fromkeys(("34", "quarter", "turned"), 45),
    **dict.fromkeys(("side", "profile"), 90),
    **dict.fromkeys(("back", "rear"), 180),
}
_SIDES = {"left": -1, "l": -1, "right": 1, "r": 1}
_TILTS = ("up", "down")
_MORE_MOODS = {"grin": "happy", "frown": "sad", "cry": "sad"} | dict.fromkeys(
    ("normal", "default", "base", "basic"), NEUTRAL
)
_PARTS = re.compile(
    r"(line|lineart|art|outline|contour|ink|stroke|fill|colou?r|flat|paint|tone|shade|shading|shadow|highlight"
    r"|mask|matte|teeth|tooth|tongue|gum|inside|interior|upper|lower)s?"
)
_MOUTH = re.compile(r"(mouth|viseme|phoneme|lipsync|lip|mth)s?")
_THREE_QUARTERS = re.compile(
    r"(?i)(?<!\d)(3[-_ ⁄/]4(?!\d)|3[-_ ]?q(tr)?(?![a-z]))|three[-_ ]?q(uarters?|tr)?"
)
_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=mouth)(?=[a-rt-z])")
COPY = re.compile(r"\.(\d{3})$")
_FEW_FINER = 2


@lru_cache(maxsize=8192)
def tokens_of(name: str) -> tuple[str, ...]:
    """Words and numbers in lower case, without the number that Blender gives a copy."""
    text = _THREE_QUARTERS.sub(" 34 ", unicodedata.normalize("NFKC", COPY.sub("", name)))
    return tuple(re.findall(r"[^\W\d_]+|\d+", _BREAK.sub(" ", text).casefold()))


def is_view_or_mood(word: str) -> bool:
    return word in _TURNS or word in _SIDES or word in _TILTS or word in _mood_words()


def is_part(word: str) -> bool:
    """Of one drawing, as its lines and its fill are."""
    return bool(_PARTS.fullmatch(word))


def is_mouth(word: str) -> bool:
    return bool(_MOUTH.fullmatch(word))


@dataclass(frozen=True)
class _Traits:
    turn: int | None  # degrees to the right; None if the name does not say
    others: frozenset[str]
    mood: str

    def distance(self, other: "_Traits") -> tuple[int, int, int]:
        """The wrong view looks worse than the wrong mood, and that worse than no mood."""
        mood = 0 if self.mood == other.mood else 1 if NEUTRAL in (self.mood, other.mood) else 2
        return abs((self.turn or 0) - (other.turn or 0)), len(self.others ^ other.others), mood


def nearest(name: str, among: Iterable[str]) -> list[str]:
    """Nearest first."""
    return sorted(among, key=lambda other: (other != name, _traits(name).distance(_traits(other))))


def plainest(names: Iterable[str]) -> list[str]:
    """From the front and in no mood first."""
    return nearest(NEUTRAL, names)


def has_mood(name: str, mood: str) -> bool:
    return _traits(name).mood == mood


def in_mood(name: str, mood: str, among: Collection[str]) -> str:
    """The set that a mood tag picks while this one is chosen. It never turns the head."""
    own = _traits(name)
    wanted = replace(own, mood=mood)
    fitting = [
        other
        for other in among
        if has_mood(other, mood) and (_traits(other).turn in (None, own.turn) or own.turn is None)
    ]
    return min(
        fitting or among,
        key=lambda other: (wanted.distance(_traits(other)), mood not in tokens_of(other), other != name),
    )


def own_words(numbers: Mapping[str, int]) -> dict[str, int]:
    """Those that name sets and are no view or mood of ours, such as smirk. With a set's number each."""
    found: dict[str, int] = {}
    for name in sorted(numbers, key=numbers.__getitem__):
        words = [word for word in tokens_of(name) if not is_view_or_mood(word)]
        if len(words) == 1:
            found.setdefault(words[0], numbers[name])
    return found


def with_word(name: str, word: str, among: Collection[str]) -> str:
    """As in_mood, for one of the own_words."""
    turn = _traits(name).turn
    fitting = (o for o in among if word in tokens_of(o) and (turn is None or _traits(o).turn in (None, turn)))
    return next(iter(nearest(name, fitting)), name)


def borrowing(name: str, sets: Mapping[str, Mapping[Shape, str]]) -> dict[Shape, str]:
    """A set's own drawings, and for each that it lacks that of the nearest set that has one.

    The finer shapes of a much larger chart are not borrowed, or half of all that is said would be.
    """
    found = dict(sets[name])
    for other in nearest(name, sets):
        finer = {shape for shape in sets[other] if shape not in LETTERS} - sets[name].keys()
        left_out = finer if len(finer) > _FEW_FINER and all(s in LETTERS for s in sets[name]) else set()
        found = {shape: each for shape, each in sets[other].items() if shape not in left_out} | found
    return found


def renumbered(names: Sequence[str], old: Mapping[str, int]) -> dict[str, int]:
    """Keys hold numbers, so each set keeps its own, and a renamed set takes over the one that fell free."""
    numbers = {name: old[name] for name in names if name in old}
    for gone in (name for name in old if name not in names):
        for heir in nearest(gone, (name for name in names if name not in numbers))[:1]:
            numbers[heir] = old[gone]
    new = [name for name in names if name not in numbers]
    numbers |= {name: number for number, name in enumerate(new, max(old.values(), default=-1) + 1)}
    return {name: numbers[name] for name in names}


@lru_cache(maxsize=1024)
def _traits(name: str) -> _Traits:
    words = tokens_of(name)
    turns = [_TURNS[word] for word in words if word in _TURNS]
    side = next((_SIDES[word] for word in words if word in _SIDES), 0)
    turn = round(sum(turns) / len(turns)) * (side or 1) if turns else 90 * side if side else None
    felt = [_mood_words()[word] for word in words if word in _mood_words()]
    others = frozenset(word for word in words if word in _TILTS or not is_view_or_mood(word))
    return _Traits(turn, others, next((mood for mood in felt if mood != NEUTRAL), NEUTRAL))


@cache
def _mood_words() -> dict[str, str]:
    return {word: name for name, mood in moods().items() for word in (name, *mood.synonyms)} | _MORE_MOODS
