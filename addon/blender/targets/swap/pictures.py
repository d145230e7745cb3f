"""Drawings on disk. They are only ever read; a bake works on copies."""

import hashlib
import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .... import files
from ....errors import TargetError
from ....resources import asset
from ....rigs.drawings import match_drawings
from ....rigs.sets import find_sets, one_set
from ....stamps import stamp
from ... import blend_file, store
from .drawings import Drawings, drawings_of, require, unmatched

SUFFIXES = (".png", ".jpg", ".jpeg", ".tga", ".bmp", ".webp", ".tif", ".tiff")
MAX_SHEET_PIXELS = 4096
SAME_PROPORTIONS = 1.02  # allows for rounding in a resized drawing
FOLDER = "mouthwright"
_DEEPEST, _MOST_FOLDERS = 3, 200  # below the folder of mouths, which may be a whole project's by mistake
# On Windows, Blender can crash as it tries each of its decoders on a file that none of them knows.
_SIGNATURE = re.compile(
    rb"(?s)\x89PNG|\xff\xd8\xff|BM|RIFF....WEBP|II[*+]|MM\0[*+]|v/1\x01|#\?|DDS |8BPS|....(jP|ftypavif)"
    rb"|.[\0\1][\1-\3\x09-\x0b]"  # Targa has none, but few kinds of header
)
_PUT_BY = re.compile(rf"(?i)[\W_]*({FOLDER}|old|backups?|bak|archive|unused|macosx)[\W\d_]*")


def source_of(obj: bpy.types.Object) -> Path:
    mouths = store.stored_data(obj).mouths
    return blend_file.absolute(mouths) if mouths else asset("mouths")


def folder_drawings(obj: bpy.types.Object) -> Drawings:
    """With those of the folders below it that hold further sets, named as in happy/mouth_A."""
    source = source_of(obj)
    folder = source.parent if source.is_file() else source
    try:
        pictures = _pictures_in(folder)
    except OSError as error:
        raise TargetError(
            f"The folder of mouths {folder} cannot be read ({error.strerror}). Check the path."
        ) from None
    found = find_sets({name: tuple(name.split("/")) for name in pictures}, in_scene=False)
    if len(found.matched) == 1 and (own := match_drawings([name for name in pictures if "/" not in name])):
        found = one_set(own)
    homes = {folder, *(pictures[name].parent for each in found.matched.values() for name in each.values())}
    pictures = {name: path for name, path in pictures.items() if path.parent in homes}
    drawings = drawings_of(
        obj, f"The folder {folder}", list(pictures), found, lambda n: [pictures[n] == source]
    )
    return replace(drawings, pictures=pictures, is_starter=folder == asset("mouths"))


def _pictures_in(folder: Path) -> dict[str, Path]:
    pictures, queue = {}, [folder]
    for home in islice(queue, _MOST_FOLDERS):
        for path in sorted(path for path in home.iterdir() if not path.name.startswith(".")):
            name = path.relative_to(folder)
            if path.suffix.lower() in SUFFIXES:
                pictures[name.with_suffix("").as_posix()] = path
            elif len(name.parts) <= _DEEPEST and not _PUT_BY.fullmatch(path.name) and path.is_dir():
                queue += [path] * os.access(path, os.R_OK | os.X_OK)
    return pictures


def warnings_of(obj: bpy.types.Object, found: Drawings) -> list[str]:
    """Refuses a folder that cannot talk."""
    homes = {name.rpartition("/")[0] for name in found.known}
    spare = [name for name in found.names if name.rpartition("/")[0] in homes and name not in found.known]
    return require(obj, found) + unmatched(found, spare)


def paths_of(drawings: Drawings) -> list[Path]:
    return [drawings.pictures[name] for name in drawings.names]


def in_use(drawings: Drawings) -> Drawings:
    return replace(drawings, names=[name for name in drawings.names if name in drawings.used])


@contextmanager
def loaded(path: Path) -> Iterator[bpy.types.Image]:
    """The picture's stored values, with no colour management."""
    image: Any = None
    try:
        with suppress(OSError, RuntimeError), path.open("rb") as file:
            if _SIGNATURE.match(file.read(16)):
                image = bpy.data.images.load(str(path))
                image.colorspace_settings.is_data, image.alpha_mode = True, "CHANNEL_PACKED"
        if not image or not image.size[0]:
            raise TargetError(f"{path.name} is not a picture that can be read. Save it again as PNG.")
        yield image
    finally:
        if image:
            bpy.data.images.remove(image)


@dataclass(frozen=True)
class Canvas:
    """The size that a set of drawings shares, in pixels."""

    width: int
    height: int
    filled: bool  # they all have its proportions; else each is centred on it, at one scale

    @property
    def aspect(self) -> float:
        return self.height / self.width


def canvas_of(paths: Sequence[Path]) -> Canvas:
    """Every picture is read, so that a broken one is refused now."""
    sizes = []
    for path in paths:
        with loaded(path) as image:
            sizes.append(tuple(image.size))
    aspects = [height / width for width, height in sizes]
    width, height = map(max, zip(*sizes, strict=True))
    return Canvas(width, height, max(aspects) / min(aspects) < SAME_PROPORTIONS)


def artwork_of(paths: Sequence[Path]) -> str:
    """A stamp of the pictures' content."""
    try:
        return stamp(*map(files.digest, paths))
    except OSError as error:
        raise TargetError(f"{error.filename} cannot be read ({error.strerror}). Check the file.") from None


def home_of(blend_path: Path | None) -> Path:
    home = blend_path or bpy.data.filepath
    return (
        Path(os.path.abspath(home)).parent if home else Path(bpy.utils.user_resource("DATAFILES"))
    ) / FOLDER


def sequence_paths(paths: Sequence[Path], canvas: Canvas, blend_path: Path | None) -> list[Path]:
    """Numbered copies, in a folder named for their content, so shots can share it and never clash."""
    digest = hashlib.sha256(b"".join(bytes.fromhex(files.digest(path)) for path in paths))
    folder = home_of(blend_path) / f"mouths-{digest.hexdigest()[:10]}"
    suffixes = {path.suffix.lower() for path in paths}
    suffix = suffixes.pop() if len(suffixes) == 1 and canvas.filled else ".png"
    return [folder / f"mouth_{number + 1:04}{suffix}" for number in range(len(paths))]


def copy_sequence(paths: Sequence[Path], canvas: Canvas, copies: Sequence[Path]) -> None:
    for path, copy in zip(paths, copies, strict=True):
        if copy.is_file():
            continue
        with files.replacing(copy) as scratch:
            if canvas.filled and path.suffix.lower() == copy.suffix:
                scratch.write_bytes(path.read_bytes())
            else:
                image = _packed(copy.name, _on_canvas(path, canvas, shrink=1))
                packed: Any = image.packed_file
                scratch.write_bytes(packed.data)
                bpy.data.images.remove(image)


def grid_of(count: int) -> tuple[int, int]:
    columns = math.ceil(math.sqrt(count))
    return columns, math.ceil(count / columns)


def new_sheet(name: str, paths: Sequence[Path], canvas: Canvas) -> bpy.types.Image:
    """The drawings in reading order on one image, packed into the .blend."""
    columns, rows = grid_of(len(paths))
    shrink = min(1, MAX_SHEET_PIXELS / columns / max(canvas.width, canvas.height))
    width, height = _shrunk((canvas.width, canvas.height), shrink)
    pixels = np.zeros((rows, height, columns, width, 4), np.float32)
    for index, path in enumerate(paths):
        pixels[rows - 1 - index // columns, :, index % columns] = _on_canvas(path, canvas, shrink=shrink)
    return _packed(name, pixels.reshape(rows * height, columns * width, 4))


def _on_canvas(path: Path, canvas: Canvas, *, shrink: float) -> NDArray[np.float32]:
    """(height, width, 4), from the bottom row up."""
    full_width, full_height = _shrunk((canvas.width, canvas.height), shrink)
    with loaded(path) as image:
        width, height = (full_width, full_height) if canvas.filled else _shrunk(image.size[:], shrink)
        image.scale(width, height)
        drawing = np.empty(height * width * 4, np.float32)
        values: Any = image.pixels
        values.foreach_get(drawing)
    pixels = np.zeros((full_height, full_width, 4), np.float32)
    bottom, left = (full_height - height) // 2, (full_width - width) // 2
    pixels[bottom : bottom + height, left : left + width] = drawing.reshape(height, width, 4)
    return pixels


def _shrunk(size: Sequence[int], shrink: float) -> tuple[int, int]:
    return max(1, int(size[0] * shrink)), max(1, int(size[1] * shrink))


def _packed(name: str, pixels: NDArray[np.float32]) -> bpy.types.Image:
    """Packing encodes it as PNG."""
    image = bpy.data.images.new(name, pixels.shape[1], pixels.shape[0], alpha=True)
    values: Any = image.pixels
    values.foreach_set(pixels.ravel())
    image.pack()
    return image
