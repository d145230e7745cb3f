"""Reads the direction that a writer puts in a script: [tags] and *stars*."""

import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import NamedTuple

from .moods import DELIVERIES, moods
from .script import STARRED_ACTION, Tokeniser, english_tokens, script_words

STRONGEST = 2.0
OWN = "own "
_DEGREES = {"slightly": 0.5, "mildly": 0.5, "somewhat": 0.7, "very": 1.3, "really": 1.3, "extremely": 1.6}
_TAG = r"[\[［](?P<tag>[^\[\]［］\n]{1,80})[\]］]"
# Not the stars of a bullet, a product or a bleeped word.
_STARS = (
    r"(?<![A-Za-z\d*])(?P<stars>\*{1,3})(?P<starred>[^*\s](?:[^*\n]{0,200}[^*\s])?)(?P=stars)(?![A-Za-z\d*])"
)
_MARKUP = re.compile(rf"{_TAG}|(?i:{STARRED_ACTION})|{_STARS}(?P<after>[^\w\s\[［*(]{{0,4}})")
_TAG_PART = re.compile(r"(?P<number>-?\d*[.,]?\d+) ?(?P<percent>%)?|[^\W\d]+")
_GONE = "\0"  # where a tag stood


class Tag(NamedTuple):
    name: str  # of a mood or a delivery
    strength: float = 1.0


@dataclass(frozen=True, slots=True)
class DirectedWord:
    text: str
    tags: tuple[Tag, ...] = ()  # those that stand before it
    is_starred: bool = False
    punctuation: str = ""


@lru_cache(maxsize=1024)
def directed_words(
    script: str, tokens: Tokeniser = english_tokens, own_moods: frozenset[str] = frozenset()
) -> tuple[DirectedWord, ...]:
    """A tag after the last word goes with that word. Tags alone go with a word that has no text.

    own_moods: further words that count as moods. Their tags have OWN before the name.
    """
    words: list[DirectedWord] = []
    waiting: list[Tag] = []

    def add(text: str, *, starred: bool) -> None:
        for word in script_words(text, tokens):
            words.append(DirectedWord(word.text, tuple(waiting), starred, word.punctuation))
            waiting.clear()

    def read(text: str, *, starred: bool) -> None:
        done = 0
        for match in _MARKUP.finditer(text):
            tags = _tags(match["tag"] or "", own_moods)
            if tags or match["starred"]:
                add(text[done : match.start()], starred=starred)
                waiting.extend(tags)
                if match["starred"]:
                    read(match["starred"] + match["after"], starred=True)
                done = match.end()
        add(text[done:], starred=starred)

    read(script, starred=False)
    if waiting:
        last = words.pop() if words else DirectedWord("")
        words.append(replace(last, tags=(*last.tags, *waiting)))
    return tuple(words)


@lru_cache(maxsize=1024)
def without_direction(script: str) -> str:
    """The script as it read before its tags and stars were typed."""

    def plain(match: re.Match[str]) -> str:
        if match["starred"]:
            return _MARKUP.sub(plain, match["starred"]) + match["after"]
        return _GONE if _tags(match["tag"] or "") else match[0]

    text = _MARKUP.sub(plain, script)
    if _GONE not in text:
        return text
    return "".join(_closed_up(line) if _GONE in line else line for line in text.splitlines(keepends=True))


def has_direction(script: str) -> bool:
    return without_direction(script) != script


def _closed_up(line: str) -> str:
    """Each tag takes one space with it, and a line of tags alone goes whole."""
    if not line.replace(_GONE, "").strip():
        return ""
    line = re.sub(rf"(?<![^ ]){_GONE}+ ", "", line)
    line = re.sub(rf" {_GONE}+(?=[\s,.;:!?]|$)", "", line)
    return re.sub(rf"(?<=[^ {_GONE}]){_GONE}+(?=\w)", " ", line).replace(_GONE, "")


def _tags(text: str, own_moods: frozenset[str] = frozenset()) -> list[Tag]:
    """None at all unless every word is ours, so that [sad music] directs nobody."""
    tags: list[Tag] = []
    degree = 1.0
    for part in _TAG_PART.finditer(text.casefold()):
        if part["number"] and tags:
            strength = float(part["number"].replace(",", ".")) / (100 if part["percent"] else 1)
            tags[-1] = Tag(tags[-1].name, min(max(strength, 0.0), STRONGEST))
        elif part[0] in own_moods:
            tags.append(Tag(OWN + part[0]))
        elif part[0] in _names():
            tags.append(Tag(_names()[part[0]], degree))
            degree = 1.0
        elif part[0] in _DEGREES:
            degree = _DEGREES[part[0]]
        elif part[0] != "and":
            return []
    return tags


@cache
def _names() -> dict[str, str]:
    synonyms = {name: tuple(mood.synonyms) for name, mood in moods().items()} | DELIVERIES
    return {word: name for name, words in synonyms.items() for word in (name, *words)}
