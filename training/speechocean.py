"""Copies speechocean762 into LibriSpeech's layout: `python -m training.speechocean FROM TO`."""

import argparse
import shutil
from pathlib import Path

from .corpus import CorpusWriter


def _table(path: Path) -> dict[str, str]:
    rows = (line.split(maxsplit=1) for line in path.read_text(encoding="utf-8").splitlines())
    return dict(rows)


def convert(source: Path, target: Path) -> None:
    corpus = CorpusWriter(target)
    for part in ("train", "test"):
        sounds, speakers = _table(source / part / "wav.scp"), _table(source / part / "utt2spk")
        for key, text in _table(source / part / "text").items():
            shutil.copyfile(source / sounds[key], corpus.add(f"ocean{speakers[key]}", key, text))
    corpus.write_listings()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    arguments = parser.parse_args()
    convert(arguments.source, arguments.target)
