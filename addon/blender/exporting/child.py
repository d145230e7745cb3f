"""Both ends of an export in a child process, which works on a copy, so that the user's file stays as it is.

The two sides share a folder: copy.blend, order.json and unsaved pixels go in, report.json comes out, and the
size of the file named progress counts the thousandths done.
"""

import io
import json
import os
import time
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ... import files, worker
from ...errors import FileError, MouthwrightError, TargetError
from ...progress import Steps
from .. import blend_file
from ..baking.cast import Cast
from .clips import check_character, export_clips
from .order import ExportReport, Order, sounds_in
from .whole_shot import export_shot

COMMAND = "clips-child"
POLL_S = 0.01


def exporting(scene: bpy.types.Scene, speaker: bpy.types.Object | None, order: Order) -> Steps[ExportReport]:
    """Checks the order at once. The first step saves the copy, and closing the steps cancels."""
    order = replace(
        order, output=Path(os.path.abspath(order.output)), object=speaker.name if speaker else None
    )
    order.check([Path(bpy.data.filepath) if bpy.data.filepath else None])
    if order.folder:
        sounds_in(folder := Path(os.path.abspath(order.folder)))
        order = replace(order, folder=folder)
    if speaker:
        if scene not in speaker.users_scene:
            raise TargetError(f"'{speaker.name}' is not in the scene '{scene.name}'. Give its own scene.")
        check_character(Cast(scene).character_of(speaker))
    return _steps(scene.name, order)


def serve(folder: Path) -> None:
    given = json.loads((folder / "order.json").read_text())
    scene_name, is_trusted, painted = (given.pop(name) for name in ("scene", "is_trusted", "painted"))
    order = Order(**given | {name: Path(given[name]) for name in ("output", "folder") if given[name]})

    def progress(done: float) -> None:
        os.truncate(folder / "progress", round(1000 * done))

    try:
        blend_file.open_blend(folder / "copy.blend", run_scripts=is_trusted)
        _take_paint(folder, painted)
        scene = bpy.data.scenes[scene_name]
        report = asdict(
            export_clips(scene, scene.objects[order.object], order, progress)
            if order.object
            else export_shot(scene, order, progress)
        )
    except MouthwrightError as error:
        report = {"error": str(error)}
    (folder / "report.json").write_text(json.dumps(report))


def _steps(scene_name: str, order: Order) -> Steps[ExportReport]:
    preferences = bpy.context.preferences
    # Drivers may run scripts there only if they do here.
    is_trusted = bool(
        preferences and preferences.filepaths.use_scripts_auto_execute and not bpy.app.autoexec_fail
    )
    with files.scratch_folder() as folder:
        try:
            with redirect_stdout(io.StringIO()):
                bpy.ops.wm.save_as_mainfile(filepath=str(folder / "copy.blend"), copy=True, compress=False)
        except RuntimeError:
            raise FileError(
                f"A copy of the scene does not fit in {folder.parent}. Make room there."
            ) from None
        given = asdict(order) | {"scene": scene_name, "is_trusted": is_trusted, "painted": _put_paint(folder)}
        (folder / "order.json").write_text(json.dumps(given, default=str))
        process = worker.launch([*_blender(), COMMAND, str(folder)], folder)
        try:
            while process.poll() is None:
                yield worker.share_done(folder)
                time.sleep(POLL_S)
        finally:
            process.kill()
            process.wait()
        if not (folder / "report.json").is_file():
            cause = worker.last_words(folder) or f"status {process.returncode}"
            raise MouthwrightError(f"The export stopped unexpectedly ({cause}). Please report this.")
        report = json.loads((folder / "report.json").read_text())
    if "error" in report:
        raise MouthwrightError(report["error"])
    return ExportReport(**report | {name: tuple(report[name]) for name in ("warnings", "clips", "failures")})


def _put_paint(folder: Path) -> list[tuple[str, int, int]]:
    """A saved .blend lacks the pixels that were painted since an image was saved. Returns names and sizes."""
    images: list[Any] = [
        image
        for image in bpy.data.images
        if image.is_dirty and image.users and image.is_editable and image.source in ("FILE", "GENERATED")
    ]
    for number, image in enumerate(images):
        pixels = np.empty(len(image.pixels), np.float32)
        image.pixels.foreach_get(pixels)
        np.save(folder / f"paint-{number}.npy", pixels)
    return [(image.name, image.size[0], image.size[1]) for image in images]


def _take_paint(folder: Path, painted: Sequence[tuple[str, int, int]]) -> None:
    for number, (name, width, height) in enumerate(painted):
        image: Any = bpy.data.images[name]
        if not image.size[0]:  # its file is gone
            image.source = "GENERATED"
        image.scale(width, height)
        image.pixels.foreach_set(np.load(folder / f"paint-{number}.npy"))
        image.pack()


def _blender() -> list[str]:
    """Our command in a new Blender, which need not have the add-on enabled in its saved preferences."""
    command = worker.python_command("__main__:run")
    if not bpy.app.binary_path:
        return command
    code, *arguments = command[command.index("-c") + 1 :]
    start = f"import sys\ndel sys.argv[: sys.argv.index('--')]\n{code}"
    return [
        bpy.app.binary_path,
        "--background",
        "--factory-startup",
        "--python-expr",
        start,
        "--",
        *arguments,
    ]
