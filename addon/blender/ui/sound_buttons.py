"""Buttons that bring in recordings, as new lines or in place of old ones."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy

from ...errors import MouthwrightError
from .. import api, blend_file, compat, store
from ..baking import finding
from ..dialogue import decode, lines, retakes, strips, takes
from ..dialogue.lines import SceneLine
from ..report import BakeReport
from ..store.properties import props, with_properties
from .base import HIDDEN, Button, Context, Result, manager_of, scene_of
from .browsing import FileButton, file_properties
from .picking import needs_line, picked, picked_character, selected_line


@file_properties("")  # every file, as only its content tells whether Blender plays it
@with_properties(
    directory=props.StringProperty(subtype="DIR_PATH", options=HIDDEN),
    files=props.CollectionProperty(type=bpy.types.OperatorFileListElement, options=HIDDEN),
    start_frame=props.IntProperty(name="Start Frame", options={"SKIP_SAVE"}),
    offers_retake=props.BoolProperty(options=HIDDEN),
)
class MOUTHWRIGHT_OT_import_audio(FileButton):
    """Add a recording as a sound strip, spoken by this character. Several follow one another"""

    bl_idname = "mouthwright.import_audio"
    bl_label = "Import Audio"

    if TYPE_CHECKING:
        directory: str
        files: Sequence[bpy.types.OperatorFileListElement]
        start_frame: int
        offers_retake: bool  # set by a click, as a script cannot answer

    def invoke(self, context: Context, event: bpy.types.Event) -> Result:
        # The first line starts the scene; later ones go where the playhead is.
        scene = scene_of(context)
        self.start_frame = scene.frame_current if store.stored_data(scene).lines else scene.frame_start
        self.offers_retake = not bpy.app.background
        return self.execute(context) if self.filepath else self.browse(context)

    def execute(self, context: Context) -> Result:
        paths, offers, self.offers_retake = self.paths(), self.offers_retake, False
        if offers and len(paths) == 1 and (line := line_under(context, paths[0], self.start_frame)):
            operators: Any = bpy.ops
            operators.mouthwright.offer_retake(
                "INVOKE_DEFAULT", True, filepath=str(paths[0]), line=line.id, start_frame=self.start_frame
            )
            return {"CANCELLED"}  # so far nothing has changed
        return super().execute(context)

    def paths(self) -> list[Path]:
        names = [str(Path(self.directory, file.name)) for file in self.files if file.name] or [self.filepath]
        return [blend_file.absolute(name) for name in names]

    def act(self, context: Context) -> BakeReport:
        is_placed = self.properties.is_property_set("start_frame")
        return _add(context, self.paths(), self.start_frame if is_placed else scene_of(context).frame_start)


@file_properties("")
@with_properties(line=props.StringProperty(options=HIDDEN))
class MOUTHWRIGHT_OT_replace_audio(FileButton):
    """Give this line another recording. Its speaker, its place, its words and the edits that fit stay"""

    bl_idname = "mouthwright.replace_audio"
    bl_label = "Replace Recording"

    if TYPE_CHECKING:
        line: str

    @classmethod
    def obstacle(cls, context: Context) -> str:
        line = selected_line(context)
        return "The line is locked." if line and line.locked else needs_line(context)

    def invoke(self, context: Context, event: bpy.types.Event) -> Result:
        self.line = self.line_id(context)  # another may be selected while the browser is open
        return self.execute(context) if self.filepath else self.browse(context)

    def line_id(self, context: Context) -> str:
        line = selected_line(context)
        return self.line or (line.name if line else "")

    def act(self, context: Context) -> BakeReport:
        return _replace(scene_of(context), self.line_id(context), self.path())


@with_properties(
    filepath=props.StringProperty(options=HIDDEN),
    line=props.StringProperty(options=HIDDEN),
    start_frame=props.IntProperty(options=HIDDEN),
    replaces=props.BoolProperty(
        name="Replace its recording",
        description="Keep the line's place and words. Untick this to add a second line over it",
        default=True,
        options={"SKIP_SAVE"},
    ),
)
class MOUTHWRIGHT_OT_offer_retake(Button):
    """Put a recording in the place of the line that it would overlap, or add it over that line"""

    bl_idname = "mouthwright.offer_retake"
    bl_label = "Import Audio"
    bl_options = {"UNDO", "INTERNAL"}

    if TYPE_CHECKING:
        filepath: str
        line: str
        start_frame: int
        replaces: bool

    def invoke(self, context: Context, event: bpy.types.Event) -> Result:
        return manager_of(context).invoke_props_dialog(self, width=340, confirm_text="Import")

    def draw(self, context: Context) -> None:
        line = store.stored_data(scene_of(context)).lines[self.line]
        text = f"This character already says '{line.label}' there."
        self.layout.label(text=text, icon="SOUND", translate=False)
        self.layout.prop(self, "replaces")

    def act(self, context: Context) -> BakeReport:
        if self.replaces:
            return _replace(scene_of(context), self.line, Path(self.filepath))
        return _add(context, [Path(self.filepath)], self.start_frame)


def line_under(context: Context, path: Path, start_frame: int) -> SceneLine | None:
    """The picked character's line that this sound would overlap most, of those that can take it."""
    if not picked(context):
        return None
    scene = scene_of(context)
    try:
        seconds = decode.open_file(path).stated_s
    except MouthwrightError:
        return None  # the import itself will say why
    start = start_frame * compat.time_stretch(scene)
    end = start + seconds * compat.key_fps(scene)

    def shared_frames(line: SceneLine) -> float:
        first, last = takes.extent_of(line)
        return min(last, end) - max(first, start)

    own = [
        line
        for line in picked_character(context).lines
        if line.is_heard and not line.line.locked and retakes.is_replaceable(line)
    ]
    return max((line for line in own if shared_frames(line) > 0), key=shared_frames, default=None)


def _add(context: Context, paths: Sequence[Path], frame: int) -> BakeReport:
    scene, speaker = scene_of(context), picked_character(context).speaker if picked(context) else None
    for path in paths[1:]:
        strips.check_sound(path)
    # One file is for the picked character. Of several, each goes to whoever its name names.
    cast = finding.by_name(scene) if len(paths) > 1 else {}
    for path in paths:
        line_id = api.import_audio(scene, lines.named_in(path.stem, cast) or speaker, path, start_frame=frame)
        frame = round(lines.find(scene, line_id).timeline_clock.last)
    return BakeReport(f"Imported {', '.join(path.name for path in paths)}.", last_frame=frame - 1)


def _replace(scene: bpy.types.Scene, line_id: str, path: Path) -> BakeReport:
    label = lines.find(scene, line_id).label
    api.replace_audio(scene, line_id, path)
    last_frame = round(lines.find(scene, line_id).timeline_clock.last) - 1
    return BakeReport(f"{path.name} took the place of '{label}'. Bake to key it.", last_frame=last_frame)


CLASSES = (MOUTHWRIGHT_OT_import_audio, MOUTHWRIGHT_OT_replace_audio, MOUTHWRIGHT_OT_offer_retake)
