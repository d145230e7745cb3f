"""Buttons that bring things in: cues, the demo head and a 2D mouth; and files that are dropped."""

from typing import TYPE_CHECKING

import bpy
from mathutils import Euler

from ...audio.recording import SOUND_SUFFIXES
from ...errors import MouthwrightError
from ...formats import CUE_SUFFIXES, FORMATS, read_cue_file
from .. import api, blend_file, demo
from ..dialogue import lines
from ..head import add_head
from ..report import BakeReport
from ..store.properties import props, with_properties
from .base import (
    Button,
    Context,
    Result,
    home_for_new,
    main_region,
    manager_of,
    needs_object_mode,
    scene_of,
    view_layer_of,
)
from .browsing import FileButton, file_properties
from .picking import needs_character, pick, picked, picked_character
from .sound_buttons import MOUTHWRIGHT_OT_import_audio

FACING = (1.5, 0, 0.25)  # the view's turn, in radians, from which the demo head is seen nearly from the front
_FORMATS = [("auto", "By Content", ""), *((format.id, format.label, "") for format in FORMATS)]


@file_properties(*CUE_SUFFIXES)
@with_properties(
    format=props.EnumProperty(name="Format", items=_FORMATS, options={"SKIP_SAVE"}),
    source_fps=props.FloatProperty(
        name="Source Rate",
        description="For a file that counts frames; 0 assumes the usual rate",
        min=0,
        max=1000,
        options={"SKIP_SAVE"},
    ),
    speaker=props.StringProperty(
        name="Speaker",
        description="Whose cues to take from a file with several speakers",
        search=lambda self, context, text: _speakers_in(self.filepath),
        options={"SKIP_SAVE"},
    ),
    new_line=props.BoolProperty(
        name="As a New Line",
        description="Rather than onto the character's selected line",
        options={"SKIP_SAVE"},
    ),
)
class MOUTHWRIGHT_OT_import_cues(FileButton):
    """Read timing from Rhubarb, Papagayo, an aligner, a speech service, captions or a face capture"""

    bl_idname = "mouthwright.import_cues"
    bl_label = "Import Cues"

    if TYPE_CHECKING:
        format: str
        source_fps: float
        speaker: str
        new_line: bool

    def invoke(self, context: Context, event: bpy.types.Event) -> Result:
        if not self.filepath:
            return self.browse(context)
        if len(_speakers_in(self.filepath)) > 1:
            return manager_of(context).invoke_props_dialog(self, title="Which speaker?")
        return self.execute(context)

    def act(self, context: Context) -> BakeReport:
        scene, character = scene_of(context), picked_character(context) if picked(context) else None
        line, own_ids = lines.active(scene), [own.id for own in character.lines] if character else []
        onto = line and not self.new_line and not line.is_lost and (not line.speaker or line.id in own_ids)
        return api.import_cues(
            scene,
            character.speaker if character else None,
            self.path(),
            line=line.id if line and onto else None,
            format=None if self.format == "auto" else self.format,
            source_fps=self.source_fps or None,
            voice=self.speaker or None,
        )


def _speakers_in(filepath: str) -> list[str]:
    try:
        return list(read_cue_file(blend_file.absolute(filepath)).speakers)
    except MouthwrightError:
        return []  # the import itself will say why


class _Drop(bpy.types.FileHandler):
    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return bool(context.area and context.area.type in ("VIEW_3D", "DOPESHEET_EDITOR"))


class MOUTHWRIGHT_FH_cues(_Drop):
    bl_label = "Import Cues"
    bl_import_operator = MOUTHWRIGHT_OT_import_cues.bl_idname
    bl_file_extensions = ";".join(CUE_SUFFIXES)


class MOUTHWRIGHT_FH_audio(_Drop):
    bl_label = "Import Audio"
    bl_import_operator = MOUTHWRIGHT_OT_import_audio.bl_idname
    bl_file_extensions = ";".join(sorted({*SOUND_SUFFIXES, *bpy.path.extensions_audio}))  # type: ignore[attr-defined]


class MOUTHWRIGHT_OT_add_demo_head(Button):
    """Add a head that is ready to talk, at the 3D cursor"""

    bl_idname = "mouthwright.add_demo_head"
    bl_label = "Add Demo Head"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return needs_object_mode(context)

    def act(self, context: Context) -> None:
        pick(context, add_head(home_for_new(context), scene_of(context).cursor.location[:]))
        if context.area and context.area.type == "VIEW_3D":  # at life size it is a speck in the default view
            with context.temp_override(region=main_region(context.area)):
                if view := context.region_data:
                    view.view_rotation = Euler(FACING).to_quaternion()
                bpy.ops.view3d.view_selected()


class MOUTHWRIGHT_OT_add_demo_line(Button):
    """Give this character the bundled recording, to try Mouthwright without one of your own"""

    bl_idname = "mouthwright.add_demo_line"
    bl_label = "Use the Demo Line"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return needs_character(context)

    def act(self, context: Context) -> None:
        demo.add_demo_line(scene_of(context), picked_character(context).speaker)


class MOUTHWRIGHT_OT_add_mouth(Button):
    """Add a card with the starter mouths, riding on the active bone or object"""

    bl_idname = "mouthwright.add_mouth"
    bl_label = "Add 2D Mouth"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return "" if context.mode in ("OBJECT", "POSE") else "Go back to Object or Pose Mode first."

    def act(self, context: Context) -> None:
        active = view_layer_of(context).objects.active
        pick(
            context,
            api.add_mouth(
                scene_of(context), active if active and active.type not in ("CAMERA", "LIGHT") else None
            ),
        )


CLASSES = (
    MOUTHWRIGHT_OT_import_cues,
    MOUTHWRIGHT_FH_cues,
    MOUTHWRIGHT_FH_audio,
    MOUTHWRIGHT_OT_add_demo_head,
    MOUTHWRIGHT_OT_add_demo_line,
    MOUTHWRIGHT_OT_add_mouth,
)
