"""Labels each 10 ms of a corpus with a state, on every core."""

from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from addon.files import replacing

from .corpus import Clip, label_path

# A clip's states; UNKNOWN where training must not look, and no frames if the words do not fit.
Aligner = Callable[[Clip], NDArray[np.int8]]


def _label(clip: Clip, work: Path, aligner: Aligner) -> None:
    with replacing(label_path(clip, work)) as scratch, scratch.open("wb") as file:
        np.save(file, aligner(clip))


def make_labels(clips: Sequence[Clip], work: Path, aligner: Aligner) -> None:
    with ProcessPoolExecutor() as pool:
        for done, _ in enumerate(
            pool.map(partial(_label, work=work, aligner=aligner), clips, chunksize=8), 1
        ):
            if done % 200 == 0:
                print(f"labelled {done} of {len(clips)} clips", flush=True)
