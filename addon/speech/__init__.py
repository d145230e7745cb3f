"""The neural phone recogniser, in numpy, and the alignment of transcripts."""

from .features import RATE
from .recogniser import Recognition, realign, recognise
from .transcript import Passage

# Stored analyses are stale once this changes. It ends with the start of the weights' SHA-256.
VERSION = "9-431da7d9"

__all__ = ["RATE", "VERSION", "Passage", "Recognition", "realign", "recognise"]
