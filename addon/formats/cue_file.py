"""What reading a cue file gives."""

from dataclasses import dataclass

from ..cues.track import Cues
from ..errors import CueFileError
from ..motion.samples import Samples


@dataclass(frozen=True)
class CueFile:
    """speakers: by name, with "" for one who has none. A file of curves has one, with empty tracks.

    duration_ms: the latest time in any record. Where records are only onsets, the last cue runs on past it.
    counts: the file's words, phones, shapes and frames, with its rests and end markers.
    """

    name: str
    format: str
    speakers: dict[str, Cues]
    curves: Samples | None
    duration_ms: float
    counts: dict[str, int]
    warnings: tuple[str, ...]

    def speaker(self, name: str | None = None) -> Cues:
        listed = ", ".join(f"'{known}'" for known in self.speakers)
        if name is None or (not name and name not in self.speakers):
            if len(self.speakers) > 1:
                raise CueFileError(
                    f"{self.name} has several speakers: {listed}. Choose one as the Speaker (--speaker)."
                )
            return next(iter(self.speakers.values()))
        for known in (name, *self.speakers):
            if known in self.speakers and known.casefold() == name.strip().casefold():
                return self.speakers[known]
        if not any(self.speakers):
            raise CueFileError(
                f"{self.name} names no speakers, so it has no '{name}'. Give no Speaker (--speaker)."
            )
        raise CueFileError(f"{self.name} has no speaker '{name}'. Choose one of {listed}.")
