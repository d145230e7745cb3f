"""Moho switch data, as Rhubarb and the Papagayos export it."""

from ..cues.track import Cues
from .letter_rows import CLOSED, LIP_ON_TEETH, letter_rows
from .source import EXPORT_AGAIN, Source
from .symbols import SHAPES, SHAPES_FIRST, best_fit, onset_cues, tally
from .timeline import Onset

HEADER = "MohoSwitch1"
USUAL_FPS = 24
_EARLIEST_FRAME = -2
PRESTON_BLAIR = dict(zip("ABCDEFGHX", ("MBP", "etc", "E", "AI", "O", "U", "FV", "L", "rest"), strict=True))
_RANK = {CLOSED: 2, LIP_ON_TEETH: 1}


def recognises(source: Source) -> bool:
    return source.heading(HEADER) is not None


def read(source: Source) -> dict[str, Cues]:
    frame_ms = 1000 / (source.fps or USUAL_FPS)
    if not source.fps:
        source.warn(
            f"it gives no frame rate, so {USUAL_FPS} fps was assumed. "
            "For another, import it with its Source Rate (--source-fps)."
        )
    kept: list[tuple[float, Onset]] = []
    long_steps_back = []
    for row in source.rows:
        frame = source.number(row.line, row.cells[0], "a frame number")
        if not row.label(1):
            raise source.error(row.line, f"the frame has no mouth; the file may be cut off. {EXPORT_AGAIN}")
        if kept and frame < kept[-1][0] - 2:
            long_steps_back.append(row.line)
        # Papagayo steps back a frame after a pause, to take back the rest that it has just written.
        while kept and kept[-1][0] >= frame:
            kept.pop()
        from_zero = max(0.0, frame - 1) if frame >= _EARLIEST_FRAME else frame
        kept.append((frame, Onset(row.line, source.ms(row.line, from_zero, frame_ms), row.label(1))))
    if long_steps_back:
        source.warn(f"the frames go back at line {long_steps_back[0]}, which cancels rows above it.")
    onsets = [onset for _, onset in kept]
    symbols = best_fit((onset.label for onset in onsets), (SHAPES["preston_blair"], *SHAPES_FIRST))[0]
    tally(source, symbols, len(source.rows) - len(onsets))
    return {"": onset_cues(source, onsets, symbols)}


def text(cues: Cues, fps: float, sound_name: str) -> str:
    """A row to a frame. Where shapes share one, a contact of the lips keeps it and the next shape waits."""
    rows: list[tuple[int, str]] = []
    for time_ms, letter in letter_rows(cues):
        frame = round(time_ms * fps / 1000)
        if rows and frame <= rows[-1][0]:
            frame, held = rows[-1]
            if letter == held or held not in _RANK or (_RANK.get(letter, 0) > _RANK[held]):
                rows.pop()
            else:
                frame += 1
        rows.append((frame, letter))
    return "".join([f"{HEADER}\n", *(f"{frame + 1} {PRESTON_BLAIR[letter]}\n" for frame, letter in rows)])
