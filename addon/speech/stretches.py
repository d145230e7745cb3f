"""Cuts sound and transcript at anchors into short stretches, so that cost grows in step with length."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .anchors import Anchor
from .evidence import Indices
from .states import PARTS, SILENCE
from .transcript import Word

# Anchors are passed over while the stretch stays within these.
USUAL_FRAMES, USUAL_WORDS = 250, 16
MOST_FRAMES = 2000
# A few words may be anywhere in a longer stretch, within this length and this product of frames and words.
MOST_SPARSE_FRAMES, MOST_WORD_FRAMES = 20_000, 600_000
# The middle of a pause is left out beyond this many frames from any speech.
PAUSE_EDGE_FRAMES = 100
# Faster than anyone keeps up.
FRAMES_PER_WORD = 16
# The words beside an anchor that may have been said without being heard well enough to anchor.
SPARE_WORDS = 8


@dataclass(frozen=True, eq=False)
class Stretch:
    frames: Indices
    words: Sequence[int]


def find_stretches(states: Indices, words: Sequence[Word], anchors: Sequence[Anchor]) -> Iterator[Stretch]:
    """Stretches that share no frame and no word, in order."""
    places = [(anchor.frame, anchor.word) for anchor in anchors]
    places.append((len(states), len(words)))
    cuts = [(0, 0)]
    for place, (next_frame, next_word) in pairwise(places):
        if next_frame - cuts[-1][0] > USUAL_FRAMES or next_word - cuts[-1][1] > USUAL_WORDS:
            cuts.append(place)
    near_speech = _near_speech(states)
    for (start, first), (end, last) in pairwise([*cuts, places[-1]]):
        frames = start + np.flatnonzero(near_speech[start:end])
        for stretch in _divided(frames, range(first, last), words):
            if len(stretch.frames) and stretch.words:
                yield stretch


def _near_speech(states: Indices) -> Indices:
    """Not zero where there is speech within PAUSE_EDGE_FRAMES."""
    reach = PAUSE_EDGE_FRAMES
    spoken: Indices = np.cumsum(np.pad(states // PARTS != SILENCE, (reach + 1, reach)))
    return spoken[2 * reach + 1 :] - spoken[: len(states)]


def _divided(frames: Indices, indices: range, words: Sequence[Word]) -> Iterator[Stretch]:
    """With no anchor to go by, share the words out by their times, or else evenly."""
    longest = min(max(MOST_WORD_FRAMES // max(len(indices), 1), MOST_FRAMES), MOST_SPARSE_FRAMES)
    pieces = np.array_split(frames, len(frames) // longest + 1)
    spare = min(SPARE_WORDS, len(indices) // 2)
    cuts = [0]
    for number, piece in enumerate(pieces[1:], 1):
        if indices and words[indices[0]].is_timed:
            cut = bisect_left(indices, 2 * piece[0], key=lambda i: words[i].first_frame + words[i].last_frame)
        else:
            cut = min(max(len(indices) * number // len(pieces), spare), len(indices) - spare)
        cuts.append(max(cut, cuts[-1]))
    for piece, (first, last) in zip(pieces, pairwise([*cuts, len(indices)]), strict=True):
        some = indices[first:last]
        # Of more words than fit, those in the middle were skipped.
        most = len(piece) // FRAMES_PER_WORD + SPARE_WORDS
        yield Stretch(piece, some if len(some) <= 2 * most else [*some[:most], *some[-most:]])
