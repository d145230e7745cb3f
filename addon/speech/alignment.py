"""Aligns a transcript that the actor may have departed from, and judges whether it is the right one."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ..progress import Progress, part_of
from .anchors import find_anchors
from .evidence import Evidence, Indices
from .forcing import DeviationCosts, force
from .labelling import NO_WORD, Labelling, phone_begins
from .loose_anchors import find_loose_anchors
from .states import PARTS, SILENCE
from .stretches import MOST_SPARSE_FRAMES, USUAL_WORDS, find_stretches
from .transcript import Word

DEVIATION_COSTS = DeviationCosts()
# Any text has short words that fit somewhere. Unbroken runs of this many phones seldom do.
CONVINCING_PHONES = 10
# The right transcript has this share of its own phones, or of those heard, in such runs.
CONVINCING_SHARE = 0.35
CONVINCING_FOREIGN_SHARE = 0.5  # as an accent lets more fit by chance
# With fewer exact anchors than this, as in a rough recording, the slower loose ones are looked for.
LEAST_ANCHORS_A_PHONE = 0.04
# A larger share of words left unheard is worth telling the user about.
NOTABLE_SHARE = 0.25

WRONG_TRANSCRIPT = (
    "The transcript does not match the sound, so the mouth follows the sound alone. "
    "Check that it belongs to this recording."
)
WRONG_TIMES = "The words match the sound but their times do not, so the times were ignored."


def align(
    words: Sequence[Word], evidence: Evidence, heard: Indices, progress: Progress, *, is_english: bool
) -> tuple[Labelling, tuple[str, ...]]:
    """The labelling, and warnings for the user."""
    phone_count = np.count_nonzero(heard[phone_begins(heard)] // PARTS != SILENCE)

    def attempt(words: Sequence[Word], progress: Progress) -> tuple[Labelling, float]:
        anchors = find_anchors(heard, words) if is_english else []
        needs_cuts = len(words) > USUAL_WORDS or len(heard) > MOST_SPARSE_FRAMES
        if needs_cuts and len(anchors) < LEAST_ANCHORS_A_PHONE * phone_count:
            anchors = find_loose_anchors(heard, evidence, words)
        stretches = find_stretches(heard, words, anchors)
        labelling = force(stretches, words, evidence, heard, DEVIATION_COSTS, progress)
        return labelling, _convincing_share(labelling, words)

    labelling, share = attempt(words, part_of(progress, 0, 0.7))
    warnings: tuple[str, ...] = ()
    if share < 1 - NOTABLE_SHARE and any(word.is_timed for word in words):
        untimed = [replace(word, first_frame=-math.inf, last_frame=math.inf) for word in words]
        other, other_share = attempt(untimed, part_of(progress, 0.7, 1))
        if other_share > share + NOTABLE_SHARE / 2:
            labelling, share, warnings = other, other_share, (WRONG_TIMES,)
    if share < (CONVINCING_SHARE if is_english else CONVINCING_FOREIGN_SHARE):
        return Labelling.without_words(heard), (WRONG_TRANSCRIPT,)
    expected = _expected(labelling, words)
    total = int(expected.sum())
    missing = total - len(np.unique(labelling.words[labelling.words != NO_WORD]))
    if missing > max(2, NOTABLE_SHARE * total):
        warnings += (
            f"{missing} of the transcript's {total} words were not heard and were left out. "
            "If the actor does say them, check their spelling and order.",
        )
    return labelling, warnings


def _expected(labelling: Labelling, words: Sequence[Word]) -> NDArray[np.bool_]:
    """For each word, whether it counts as part of the script: an optional one only if it was heard."""
    expected = np.array([not word.is_optional for word in words])
    expected[labelling.words[labelling.words != NO_WORD]] = True
    return expected


def _convincing_share(labelling: Labelling, words: Sequence[Word]) -> float:
    begins = phone_begins(labelling.states)
    owners = labelling.words[begins[labelling.states[begins] // PARTS != SILENCE]]
    expected = _expected(labelling, words)
    written = sum(word.phone_count for word in compress(words, expected))
    places = np.where(owners == NO_WORD, NO_WORD, np.cumsum(expected)[owners] - 1)
    possible = max(min(written, len(owners)), 1)
    # A run ends at a skipped word, or at unscripted speech.
    breaks = np.r_[True, (np.diff(places) > 1) | (owners[:-1] == NO_WORD)][: len(owners)]
    runs = np.bincount(np.cumsum(breaks)[owners != NO_WORD])
    return float(runs[runs >= min(CONVINCING_PHONES, written / 2)].sum() / possible)
