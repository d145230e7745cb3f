"""Small copies of drawings, made without adding an image to the user's file."""

from pathlib import Path
from typing import Any

import bpy.utils.previews
import gpu
import numpy as np

from ....editor.lines import Thumbnail
from ....files.digests import file_state

_types: Any = gpu.types  # whose stubs have no constructors
_previews: list[bpy.utils.previews.ImagePreviewCollection] = []
_textures: dict[tuple[Thumbnail, str], gpu.types.GPUTexture | None] = {}


def icon_of(thumbnail: Thumbnail) -> int:
    """For a menu or a panel; 0 for a cell of a sheet, which has no icon of its own."""
    return int(_preview(thumbnail.path).icon_id) if thumbnail.grid == (1, 1) else 0


def texture_of(thumbnail: Thumbnail) -> gpu.types.GPUTexture | None:
    """Square, with premultiplied alpha. None if the picture cannot be read."""
    key = thumbnail, _name_of(thumbnail.path)
    if key not in _textures:
        preview = _preview(thumbnail.path)
        width, height = preview.image_size
        pixels = np.zeros(width * height * 4, np.float32)
        preview.image_pixels_float.foreach_get(pixels)  # type: ignore[attr-defined]
        square = thumbnail.cut_from(pixels.reshape(height, width, 4))
        _textures[key] = None
        if square.size:
            data = _types.Buffer("FLOAT", square.size, square.ravel())
            _textures[key] = _types.GPUTexture(square.shape[:2], format="RGBA16F", data=data)
    return _textures[key]


def _name_of(path: Path) -> str:
    """Another one once the drawing is saved again."""
    try:
        return f"{path} {file_state(path)}"
    except (OSError, ValueError):
        return str(path)


def _preview(path: Path) -> bpy.types.ImagePreview:
    name = _name_of(path)
    found: bpy.types.ImagePreview = _previews[0].get(name) or _previews[0].load(name, str(path), "IMAGE")
    return found


def register() -> None:
    _previews.append(bpy.utils.previews.new())


def unregister() -> None:
    _textures.clear()
    while _previews:
        bpy.utils.previews.remove(_previews.pop())
