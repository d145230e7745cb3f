"""A script's direction, laid on the times at which its words are said."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from .markup import DirectedWord, Tag, directed_words
from .moods import DELIVERIES, NEUTRAL, NORMAL
from .phones import Phone
from .prosody import Ending, Mark
from .script import Tokeniser, english_tokens, spoken_phrases
from .track import Cue, Track

Span = tuple[float, float]

# In order of rank, for a word with several.
_ENDINGS = (
    ("?؟", Ending.QUESTION),
    ("!", Ending.EXCLAMATION),
    (".。।", Ending.STATEMENT),
)


@dataclass(frozen=True)
class Direction:
    moods: Track[Tag] = field(default_factory=Track)
    deliveries: Track[Tag] = field(default_factory=Track)
    stars: Track[str] = field(default_factory=Track)  # the stressed words
    marks: tuple[Mark, ...] = ()
    end_ms: float = 0.0  # of the last sound
    mood_tags: tuple[tuple[float, Tag], ...] = ()  # each with its time; unlike moods, also [neutral]


def direction_of(
    script: str,
    words: Track[str],
    phones: Track[Phone],
    spoken_ms: Span,
    *,
    mood: Tag | None = None,
    tokens: Tokeniser = english_tokens,
    own_moods: frozenset[str] = frozenset(),
) -> Direction:
    """spoken_ms runs from the first sound to the last. The mood holds until the first tag."""
    written = directed_words(script, tokens, own_moods)
    timed = _timed(written, _single_words(words, phones, tokens), spoken_ms)
    moods, deliveries = [(spoken_ms[0], mood or Tag(NEUTRAL))], [(spoken_ms[0], Tag(NORMAL))]
    waiting: list[Tag] = []
    for index, word in enumerate(written):
        waiting += word.tags
        if index in timed:
            # A tag on a word that was not said goes with the next that was.
            at_ms = timed[index][0] if index else spoken_ms[0]
            for tag in sorted(waiting, key=lambda tag: tag.name in DELIVERIES):
                (deliveries if tag.name in DELIVERIES else moods).append((at_ms, tag))
                if tag.name == NEUTRAL:
                    deliveries.append((at_ms, Tag(NORMAL)))
            waiting.clear()
    said = [(written[index], span) for index, span in timed.items()]
    return Direction(
        _held(moods, spoken_ms[1]),
        _held(deliveries, spoken_ms[1]),
        Track(Cue(*span, word.text) for word, span in said if word.is_starred),
        tuple(Mark(span[1], _ending(word.punctuation)) for word, span in said if word.punctuation and words),
        spoken_ms[1],
        tuple(moods if mood else moods[1:]),
    )


def _held(changes: Sequence[tuple[float, Tag]], end_ms: float) -> Track[Tag]:
    """Each lasts until the next."""
    edges_ms = list(accumulate([*(at_ms for at_ms, _ in changes), end_ms], max))
    return Track(
        Cue(*span, tag)
        for (_, tag), span in zip(changes, pairwise(edges_ms), strict=True)
        if span[0] < span[1] and tag.strength and tag.name not in (NEUTRAL, NORMAL)
    )


def _ending(punctuation: str) -> Ending:
    punctuation = punctuation.replace("...", "…")
    return next((ending for marks, ending in _ENDINGS if set(marks) & set(punctuation)), Ending.CONTINUES)


def _single_words(words: Track[str], phones: Track[Phone], tokens: Tokeniser) -> list[Cue[str]]:
    """A caption shares the time of its sounds among its words."""
    singles = []
    for cue in words:
        if cue.value.isalpha() and cue.value.isascii():
            singles.append(Cue(cue.start_ms, cue.end_ms, cue.value.lower()))
            continue
        texts = [word for phrase in spoken_phrases(cue.value, tokens) for word in phrase]
        under = [phone for phone in phones.between(cue.start_ms, cue.end_ms) if not phone.value.is_pause]
        span = (under[0].start_ms, under[-1].end_ms) if under else (cue.start_ms, cue.end_ms)
        singles += [Cue(*share, text) for text, share in zip(texts, _shared(texts, span), strict=True)]
    return singles


def _shared(texts: Sequence[str], span: Span) -> list[Span]:
    letters = [0, *accumulate(len(text) + 1 for text in texts)]
    return list(pairwise(span[0] + (span[1] - span[0]) * count / max(letters[-1], 1) for count in letters))


def _timed(written: Sequence[DirectedWord], said: Sequence[Cue[str]], spoken_ms: Span) -> dict[int, Span]:
    """The time of each written word that was said. Where none is known, they share the line evenly."""
    texts, heard = [word.text for word in written], [cue.value for cue in said]
    if texts == heard:
        return {index: (cue.start_ms, cue.end_ms) for index, cue in enumerate(said)}
    timed = {}
    for change, first, end, heard_first, heard_end in SequenceMatcher(None, texts, heard).get_opcodes():
        if change == "equal" or end - first == heard_end - heard_first:
            cues = said[heard_first:heard_end]
            timed.update({first + at: (cue.start_ms, cue.end_ms) for at, cue in enumerate(cues)})
        elif change == "replace":
            span = said[heard_first].start_ms, said[heard_end - 1].end_ms
            timed.update(enumerate(_shared(texts[first:end], span), first))
    return timed or dict(enumerate(_shared(texts, spoken_ms)))
