"""Reads the counts behind PocketSphinx's model of US English: words, pairs and triples.

Its own export to text crashes on that model, so this unpacks the binary file.
"""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Nats = NDArray[np.float64]

LOG_BASE = math.log(1.0001)  # of PocketSphinx's probabilities
_HEADER = b"Trie Language Model\x03"
_CODE_BITS = 16  # a probability is stored as its place in a table


class Grams(NamedTuple):
    """Runs of words of one length."""

    words: Integers  # (runs, length)
    chances: Nats  # of the last word, after the others
    back_offs: Nats  # added for a next word that is not listed after this run


def read_grams(path: Path) -> tuple[list[str], tuple[Grams, Grams, Grams]]:
    """The vocabulary, and the runs of one, two and three words."""
    with path.open("rb") as file:
        if file.read(len(_HEADER)) != _HEADER:
            raise SystemExit(f"{path} is not a binary trigram model. Install pocketsphinx 5.")
        words, pairs, triples, _ = np.fromfile(file, "<u4", 4).tolist()
        tables = LOG_BASE * np.fromfile(file, "<f4", 3 << _CODE_BITS).astype(float).reshape(3, -1)
        singles = np.fromfile(file, [("chance", "<f4"), ("back_off", "<f4"), ("next", "<u4")], words + 1)

        def records(count: int, *widths: int) -> list[Integers]:
            packed = np.fromfile(file, np.uint8, -(-(count + 1) * sum(widths) // 8) + 8)
            bits = np.unpackbits(packed, count=(count + 1) * sum(widths), bitorder="little")
            fields = np.split(bits.reshape(count + 1, -1), np.cumsum(widths)[:-1], axis=1)
            return [field @ (1 << np.arange(field.shape[1])) for field in fields]

        second, back_offs, chances, nexts = records(
            pairs, words.bit_length(), _CODE_BITS, _CODE_BITS, triples.bit_length()
        )
        third, triple_chances = records(triples, words.bit_length(), _CODE_BITS)
        vocabulary = file.read()[4:].decode().split("\0")[:words]

    # A run is filed under its last word, and then under the one before.
    pairs = int(singles["next"][-1])  # The header overstates it.
    one = np.arange(words)[:, None]
    two = np.c_[second[:pairs], one.repeat(np.diff(singles["next"]), axis=0)]
    three = np.c_[third[: nexts[pairs]], two.repeat(np.diff(nexts[: pairs + 1]), axis=0)]
    return vocabulary, (
        Grams(one, *(LOG_BASE * singles[field][:-1].astype(float) for field in ("chance", "back_off"))),
        Grams(two, tables[0, chances[:pairs]], tables[1, back_offs[:pairs]]),
        Grams(three, tables[2, triple_chances[: len(three)]], np.zeros(len(three))),
    )
