"""Analyses in a child process, a step at a time, so that the interface stays alive."""

from collections.abc import Sequence
from dataclasses import dataclass

import bpy

from ... import worker
from ...errors import MouthwrightError
from ...files import scratch_folder
from ...pipeline import analysis
from ...progress import Steps
from .. import store
from . import decode, lines, takes
from .lines import SceneLine


@dataclass(frozen=True)
class Order:
    """Nothing of Blender's, as Undo or opening a file may free any of that between two steps."""

    scene_uid: int
    line_id: str
    fingerprint: str
    request: analysis.Request


def analysing(due: Sequence[SceneLine]) -> Steps[None]:
    """Yields the share done. Closing it cancels; results are stored only in its last step."""
    return _steps(
        [
            Order(line.scene.session_uid, line.line.name, takes.fingerprint_of(line), takes.request_of(line))
            for line in due
        ]
    )


def _steps(orders: list[Order]) -> Steps[None]:
    with scratch_folder() as folder:
        for number, order in enumerate(orders):
            line = _line_of(order)
            if not line:
                raise MouthwrightError(
                    f"{order.request.name} was changed or removed during its analysis. Bake again."
                )
            recording = decode.open_sound(line.sound)  # the child has no decoder
            with worker.samples_path(folder, number).open("wb") as file:
                for piece in recording.mono(analysis.RATE):
                    file.write(piece.tobytes())
                    within = min(1, file.tell() / piece.itemsize / analysis.RATE / max(recording.stated_s, 1))
                    yield takes.DECODING_SHARE * (number + within) / len(orders)
            worker.submit(folder, number, order.request, recording.warnings)
        process = worker.start(folder, bpy.app.python_args)
        try:
            while process.poll() is None:
                if not any(map(_listed, orders)):
                    return  # undone, so nobody is waiting
                yield takes.DECODING_SHARE + (1 - takes.DECODING_SHARE) * worker.share_done(folder)
        finally:
            process.kill()
            process.wait()
        if process.returncode:
            cause = worker.last_words(folder) or f"status {process.returncode}"
            raise MouthwrightError(
                f"The analysis stopped unexpectedly ({cause}). Nothing was changed; bake again."
            )
        for number, order in enumerate(orders):
            if line := _line_of(order):
                takes.keep(line, worker.result(folder, number))


def _listed(order: Order) -> SceneLine | None:
    scene = next((scene for scene in bpy.data.scenes if scene.session_uid == order.scene_uid), None)
    return (
        lines.find(scene, order.line_id)
        if scene and order.line_id in store.stored_data(scene).lines
        else None
    )


def _line_of(order: Order) -> SceneLine | None:
    """The line, if it is still there and would still ask the same question."""
    line = _listed(order)
    return line if line and line.strip and takes.fingerprint_of(line) == order.fingerprint else None
