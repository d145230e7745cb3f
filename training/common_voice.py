"""Copies English Common Voice into LibriSpeech's layout: `python -m training.common_voice LISTING TO`."""

import argparse
import csv
import re
from pathlib import Path

import soundfile

from addon.audio.reading import read_sound
from addon.speech.features import RATE

from .corpus import CorpusWriter


def _words(sentence: str) -> list[str]:
    """No words if there are numerals or foreign letters, whose sound would be a guess."""
    sentence = sentence.upper().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    if re.search(r"[^\WA-Z]", sentence):
        return []
    return re.findall(r"[A-Z]+(?:'[A-Z]+)*", sentence)


def convert(listing: Path, target: Path) -> None:
    """listing: a release's `validated.tsv`, or a CSV file of the first release, which names no speakers."""
    sounds = {path.name: path for path in listing.parent.rglob("*.mp3")}
    corpus = CorpusWriter(target)
    with listing.open(encoding="utf-8", newline="") as file:
        first_release = listing.suffix == ".csv"
        if first_release:
            rows = [(Path(row["filename"]), "", row["text"]) for row in csv.DictReader(file)]
        else:
            table = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            rows = [(Path(row["path"]), row["client_id"][:16], row["sentence"]) for row in table]
    for path, client, sentence in rows:
        if path.name not in sounds or not (words := _words(sentence)):
            continue
        number = re.sub(r"\D", "", path.stem)
        sound = corpus.add(f"voice{client or number}", number, " ".join(words))
        soundfile.write(sound, read_sound(sounds[path.name], RATE).samples.clip(-1, 1), RATE)
    corpus.write_listings()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("listing", type=Path)
    parser.add_argument("target", type=Path)
    arguments = parser.parse_args()
    convert(arguments.listing, arguments.target)
