"""Train the recogniser. Stop it at any time: the same command goes on from where it was."""

import argparse
from dataclasses import fields
from importlib import import_module
from pathlib import Path

import torch

from .corpus import find_clips, label_path, read_labels
from .examples import Speech
from .export import write_weights
from .fit import Recipe, fit
from .labels import make_labels


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of speech in LibriSpeech's layout")
    parser.add_argument("work", type=Path, help="a folder for labels, checkpoint and weights")
    parser.add_argument(
        "--labels", choices=("sphinx", "own"), default="sphinx", help="which aligner makes them"
    )
    for field in fields(Recipe):
        flag = "--" + field.name.replace("_", "-")
        parser.add_argument(flag, type=type(field.default), default=field.default)
    arguments = vars(parser.parse_args())
    corpus, work, aligner = map(arguments.pop, ("corpus", "work", "labels"))

    clips = find_clips(corpus)
    if unlabelled := [clip for clip in clips if not label_path(clip, work).exists()]:
        # Imported here so that a machine which is given the labels needs no PocketSphinx.
        make_labels(unlabelled, work, import_module(f".{aligner}_labels", __package__).force_align)
    clips = [clip for clip in clips if read_labels(clip, work).any()]
    groups = [[clip for clip in clips if clip.held_back == held] for held in (False, True)]
    if not all(groups):
        parser.error(f"{corpus} has too few speakers to train on some and hold others back")
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    speech, held_back = (Speech(group, work, device) for group in groups)
    for name, group, part in zip(("training", "held back"), groups, (speech, held_back), strict=True):
        speakers = len({clip.speaker for clip in group})
        print(f"{name}: {speakers} speakers, {len(part.states) / 360000:.2f} hours", flush=True)
    model = fit(speech, held_back, Recipe(**arguments), work / "checkpoint.pt")
    write_weights(model, speech.statistics(), work)


if __name__ == "__main__":
    main()
