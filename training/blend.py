"""Takes the mean of networks that were trained on from one another: `python -m training.blend WORK A B ...`.

A short run forgets some of what the one before learned, and the mean keeps both.
"""

import argparse
from pathlib import Path

import torch

from addon.speech.features import BANDS

from .export import write_weights
from .model import PhoneNetwork
from .starting import mean_weights

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("weights", nargs="+")
    arguments = parser.parse_args()
    arrays, model = mean_weights(arguments.weights), PhoneNetwork()
    torch.manual_seed(0)
    model.restore(arrays, torch.randn(32, 400, BANDS, 2) / 2)
    write_weights(model, {name: arrays[name] for name in ("prior", "bigram")}, arguments.work)
