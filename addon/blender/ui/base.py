"""What the panels and buttons share."""

import textwrap
from typing import TYPE_CHECKING, Literal, TypeAlias

import bpy

from ...errors import MouthwrightError, without_flags
from .. import store
from ..report import BakeReport
from . import latest

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import IconItems, OperatorReturnItems

Context: TypeAlias = bpy.types.Context
Layout: TypeAlias = bpy.types.UILayout
Icon: TypeAlias = "IconItems"
Result: TypeAlias = "set[OperatorReturnItems]"
HIDDEN: set[Literal["HIDDEN", "SKIP_SAVE"]] = {"HIDDEN", "SKIP_SAVE"}
CHARACTER_PIXELS = 6.6


class Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Mouthwright"

    if TYPE_CHECKING:
        layout: Layout


class Menu(bpy.types.Menu):
    if TYPE_CHECKING:
        layout: Layout


class Button(bpy.types.Operator):
    """Subclasses give act(), and obstacle() if they are not always of use.

    Only our own errors are caught, so a bug keeps its traceback.
    """

    bl_options = {"REGISTER", "UNDO"}
    reads_scene = False  # whether obstacle() goes by the latest readings

    if TYPE_CHECKING:
        layout: Layout

    @classmethod
    def obstacle(cls, context: Context) -> str:
        """Why the button is disabled; empty if it is not. It is asked on every redraw."""
        return ""

    def act(self, context: Context) -> BakeReport | None:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        reason = cls.obstacle(context)
        if reason and cls.reads_scene and not (context.region and context.region.type == "UI"):
            latest.doubt_all()  # a script is asking, and may have changed the scene unseen
            reason = cls.obstacle(context)
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def execute(self, context: Context) -> Result:
        try:
            return self.succeed(context, self.act(context))
        except MouthwrightError as error:
            return self.refuse(context, error)

    def succeed(self, context: Context, report: BakeReport | None) -> Result:
        if report:
            store.remember(scene_of(context), report)
            text = without_flags(" ".join((report.summary, *report.warnings)))
            self.report({"WARNING" if report.warnings else "INFO"}, text)
        refresh(context)
        return {"FINISHED"}

    def refuse(self, context: Context, error: MouthwrightError) -> Result:
        store.remember(scene_of(context), BakeReport(str(error)), failed=True)
        refresh(context)
        self.report({"ERROR"}, without_flags(str(error)))
        return {"CANCELLED"}


def scene_of(context: Context) -> bpy.types.Scene:
    assert context.scene
    return context.scene


def view_layer_of(context: Context) -> bpy.types.ViewLayer:
    assert context.view_layer
    return context.view_layer


def manager_of(context: Context) -> bpy.types.WindowManager:
    assert context.window_manager
    return context.window_manager


def ui_scale(context: Context) -> float:
    """Blender says 0 when it has no window."""
    return (context.preferences.system.ui_scale if context.preferences else 0) or 1


def home_for_new(context: Context) -> bpy.types.Collection:
    home = context.collection
    return home if home and home.is_editable else scene_of(context).collection


def needs_object_mode(context: Context) -> str:
    return "" if context.mode == "OBJECT" else "Go back to Object Mode first."


def needs_no_edit_mode(context: Context) -> str:
    return "Leave Edit Mode first." if context.mode.startswith("EDIT") else ""


def refresh(context: Context) -> None:
    latest.doubt_all()
    redraw(context)


def redraw(context: Context) -> None:
    for window in manager_of(context).windows:
        for area in window.screen.areas:
            # Not the 3D view itself, which in a heavy scene would leave no time for clicks.
            for region in area.regions:
                if region.type == "UI" or area.type == "DOPESHEET_EDITOR":
                    region.tag_redraw()


def paragraph(
    layout: Layout, context: Context, text: str, icon: Icon, *, alert: bool = False, pixels: float = 0
) -> None:
    """Labels do not wrap by themselves. pixels: the width, if it is not the region's."""
    pixels = pixels or (context.region.width / ui_scale(context) if context.region else 280)
    column = layout.column(align=True)
    column.alert, column.scale_y = alert, 0.8
    for index, line in enumerate(textwrap.wrap(text, max(16, int((pixels - 80) / CHARACTER_PIXELS)))):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)


def main_region(area: bpy.types.Area) -> bpy.types.Region:
    return next(region for region in area.regions if region.type == "WINDOW")


def filters_of(area: bpy.types.Area) -> bpy.types.DopeSheet:
    """Of an animation editor."""
    space = area.spaces.active
    assert isinstance(space, bpy.types.SpaceNLA | bpy.types.SpaceGraphEditor | bpy.types.SpaceDopeSheetEditor)
    assert space.dopesheet
    return space.dopesheet
