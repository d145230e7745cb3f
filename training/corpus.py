"""Reads and writes a folder in LibriSpeech's layout."""

import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from addon.speech.features import RATE

SOUND_SUFFIXES = (".flac", ".wav", ".opus")
HELD_BACK_ONE_IN = 12
# The label of frames that training must ignore.
UNKNOWN = -1


@dataclass(frozen=True)
class Clip:
    """One utterance, named SPEAKER-CHAPTER-NUMBER, as 16 kHz mono sound."""

    sound: Path
    words: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.sound.stem

    @property
    def speaker(self) -> str:
        return self.name.split("-")[0]

    @property
    def held_back(self) -> bool:
        """Decided by the speaker's name alone, so adding data never moves a speaker."""
        return zlib.crc32(self.speaker.encode()) % HELD_BACK_ONE_IN == 0

    def samples(self) -> NDArray[np.int16]:
        samples: NDArray[np.int16]
        samples, rate = soundfile.read(self.sound, dtype="int16")
        if rate != RATE or samples.ndim != 1:
            raise SystemExit(f"{self.sound} is not mono at {RATE} Hz. Convert the corpus first.")
        return samples


def find_clips(corpus: Path) -> list[Clip]:
    """Every clip that a `*.trans.txt` lists and that has its sound beside it."""
    clips = []
    for listing in corpus.rglob("*.trans.txt"):
        for line in listing.read_text(encoding="utf-8").splitlines():
            name, *words = line.split()
            sounds = (listing.with_name(name + suffix) for suffix in SOUND_SUFFIXES)
            if sound := next(filter(Path.exists, sounds), None):
                clips.append(Clip(sound, tuple(word.lower() for word in words)))
    return sorted(clips, key=lambda clip: clip.name)


class CorpusWriter:
    """Gives each speaker one chapter."""

    def __init__(self, corpus: Path) -> None:
        self._corpus = corpus
        self._listings: dict[Path, list[str]] = defaultdict(list)

    def add(self, speaker: str, number: str, text: str) -> Path:
        """Lists a clip, and returns where to put its WAV file."""
        folder, name = self._corpus / speaker / "0", f"{speaker}-0-{number}"
        folder.mkdir(parents=True, exist_ok=True)
        self._listings[folder / f"{speaker}-0.trans.txt"].append(f"{name} {text}\n")
        return folder / f"{name}.wav"

    def write_listings(self) -> None:
        for path, lines in self._listings.items():
            path.write_text("".join(lines), encoding="utf-8")


def label_path(clip: Clip, work: Path) -> Path:
    return work / "labels" / f"{clip.name}.npy"


def read_labels(clip: Clip, work: Path) -> NDArray[np.int8]:
    """The state of each 10 ms frame; empty if the clip could not be aligned."""
    states: NDArray[np.int8] = np.load(label_path(clip, work))
    return states
