"""The trained arrays that ship with the add-on."""

from functools import cache

import numpy as np

from ..resources import asset
from .network import Weights, prepared

PATH = asset("speech", "weights.npz")


@cache
def shipped_weights() -> Weights:
    with np.load(PATH) as stored:
        return prepared(stored)
