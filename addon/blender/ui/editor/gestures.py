"""The mouse in the lanes. Wherever it is on no line, Blender gets the event."""

from typing import Any, ClassVar

import bpy

from ....editor.dragging import Drag, Warp, patch_of, preview
from ....editor.hits import Hit, Part
from ....editor.lines import Row, Selection
from ...dialogue import cue_edits
from ...dialogue.lines import SceneLine
from ..base import Context, Result, manager_of, redraw, scene_of, ui_scale
from ..cue_buttons import Edit
from ..picking import follow_line, picked, select_line, selected_line
from . import menu, scroller, sheets
from .sheets import Editing

HELP = "Drag: move by frames     Ctrl: between frames     Esc: cancel"
_operators: Any = bpy.ops
_keymap_items: list[tuple[bpy.types.KeyMap, bpy.types.KeyMapItem]] = []


class _Gesture(bpy.types.Operator):
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return sheets.has_lanes(context)


def _selection_of(hit: Hit, warp: Warp | None = None) -> Selection | None:
    if not hit.row or not hit.span_ms:
        return None
    return Selection(hit.stretch.line_id, hit.row, (warp or Warp()).middle_ms(*hit.span_ms))


def _go_to(scene: bpy.types.Scene, frame: float) -> None:
    """Setting the property, unlike frame_set(), plays the frame's sound where scrubbing is on."""
    if scene.frame_current != round(frame):
        scene.frame_current = round(frame)


class MOUTHWRIGHT_OT_drag_cue(Edit):
    """Click a word or a mouth to jump there. Drag it, or its start or end, to retime it"""

    bl_idname = "mouthwright.drag_cue"
    bl_label = "Retime Cue"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    hit: Hit
    drag: Drag | None  # None until the mouse has really moved
    warp: Warp

    @classmethod
    def poll(cls, context: Context) -> bool:
        return sheets.has_lanes(context)

    def invoke(self, context: Context, event: bpy.types.Event) -> Result:
        if not (hit := sheets.hit_under(context, event)) or (hit.cues and hit.place is None):
            return {"PASS_THROUGH"}  # keys show through a line's silences, and can be taken there
        scene = scene_of(context)
        self.hit, self.drag, self.warp = hit, None, Warp()
        self.pressed_x, self.pressed_frame = event.mouse_x, _frame_under(context, event)
        self.was = Editing.selection, scene.frame_current, scene.use_audio_scrub
        Editing.selection = _selection_of(hit)
        manager_of(context).modal_handler_add(self)
        redraw(context)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: bpy.types.Event) -> Result:
        if event.type == "WINDOW_DEACTIVATE" or (
            event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS"
        ):
            self.cancel(context)
            return {"CANCELLED"}
        try:
            if event.type in ("MOUSEMOVE", "LEFT_CTRL", "RIGHT_CTRL"):
                self.move(context, event)
            elif event.type == "LEFTMOUSE" and event.value == "RELEASE":
                return self.release(context)
        except Exception:  # a bug must not leave a preview that was never stored
            self.cancel(context)
            raise
        return {"RUNNING_MODAL"}

    def move(self, context: Context, event: bpy.types.Event) -> None:
        hit, scene = self.hit, scene_of(context)
        if not hit.cues or not hit.row or hit.place is None:
            return
        if not self.drag:
            threshold = context.preferences.inputs.drag_threshold_mouse if context.preferences else 3
            if abs(event.mouse_x - self.pressed_x) <= threshold * ui_scale(context):
                return
            self.drag = Drag(hit.stretch, hit.cues, hit.row, hit.place, hit.part)
            scene.use_audio_scrub = True
            _say(context, HELP)
        warp, frame = self.drag.by(_frame_under(context, event) - self.pressed_frame, snaps=not event.ctrl)
        if warp != self.warp or not Editing.dragged:
            self.warp, Editing.dragged = warp, (hit.stretch.line_id, preview(hit.cues, warp))
            Editing.selection = _selection_of(hit, warp)
            _go_to(scene, frame)
            if context.region:
                context.region.tag_redraw()

    def release(self, context: Context) -> Result:
        hit, scene = self.hit, scene_of(context)
        self.leave(context)
        if self.warp:
            self.line = hit.stretch.line_id
            return self.execute(context)
        before = selected_line(context), picked(context)
        select_line(context, hit.stretch.line_id)
        follow_line(context)  # also if it was selected already
        if not self.drag:
            at_ms = hit.span_ms[0] if hit.span_ms else hit.at_ms
            _go_to(scene, max(hit.stretch.first, hit.stretch.clock.frame(at_ms)))
        # A jump alone is no Undo step: a double click would be two, and a look would forfeit Redo.
        return {"CANCELLED"} if before == (selected_line(context), picked(context)) else {"FINISHED"}

    def edit(self, line: SceneLine) -> None:
        assert self.drag
        cue_edits.retime(line, self.warp, patch_of(self.drag.cues, self.warp))

    def cancel(self, context: Context) -> None:
        """Blender also calls this when another file is opened."""
        self.leave(context)
        Editing.selection = self.was[0]
        _go_to(scene_of(context), self.was[1])

    def leave(self, context: Context) -> None:
        Editing.dragged = None
        if self.drag:
            scene_of(context).use_audio_scrub = self.was[2]
            _say(context, None)
        redraw(context)


class MOUTHWRIGHT_OT_open_word(_Gesture):
    """Retype the word under the mouse, or add one between two"""

    bl_idname = "mouthwright.open_word"
    bl_label = "Retype Word"

    def invoke(self, context: Context, event: bpy.types.Event) -> Result:
        hit = sheets.hit_under(context, event)
        if not hit or not hit.cues or hit.row is not Row.WORDS:
            return {"PASS_THROUGH"}
        chosen = _selection_of(hit)
        button = _operators.mouthwright.correct_word if chosen else _operators.mouthwright.add_word
        button("INVOKE_DEFAULT", True, line=hit.stretch.line_id, at_ms=chosen.at_ms if chosen else hit.at_ms)
        return {"FINISHED"}


class MOUTHWRIGHT_OT_open_cue_menu(_Gesture):
    """Choose the mouth, stress and mood under the mouse"""

    bl_idname = "mouthwright.open_cue_menu"
    bl_label = "Cue Menu"

    def invoke(self, context: Context, event: bpy.types.Event) -> Result:
        if not (hit := sheets.hit_under(context, event)) or not hit.row:
            return {"PASS_THROUGH"}
        Editing.selection = _selection_of(hit)
        redraw(context)
        menu.aim_at(hit)
        bpy.ops.wm.call_menu(name=menu.MOUTHWRIGHT_MT_cue.__name__)
        return {"FINISHED"}


class MOUTHWRIGHT_OT_hover_cue(_Gesture):
    """Show that a boundary can be dragged"""

    bl_idname = "mouthwright.hover_cue"
    bl_label = "Point at Cue"

    was_on_edge: ClassVar[bool] = False

    def invoke(self, context: Context, event: bpy.types.Event) -> Result:
        hit = sheets.hit_under(context, event)
        if hit:
            scroller.lift(context, sheets.sheet_of(context))
        is_on_edge = bool(hit and hit.part is not Part.BODY)
        if context.window and (is_on_edge or self.was_on_edge):
            context.window.cursor_set("MOVE_X" if is_on_edge else "DEFAULT")
        type(self).was_on_edge = is_on_edge
        return {"PASS_THROUGH"}


def _frame_under(context: Context, event: bpy.types.Event) -> float:
    assert context.region
    return sheets.viewport_of(context).frame(float(event.mouse_x - context.region.x))


def _say(context: Context, text: str | None) -> None:
    if context.workspace:
        context.workspace.status_text_set(text)


CLASSES = (
    MOUTHWRIGHT_OT_drag_cue,
    MOUTHWRIGHT_OT_open_word,
    MOUTHWRIGHT_OT_open_cue_menu,
    MOUTHWRIGHT_OT_hover_cue,
)
# The Dope Sheet's own keymap comes after those of the scroll bar and, with right-click select, the playhead.
_BINDINGS: tuple[tuple[str, type[bpy.types.Operator], dict[str, Any]], ...] = (
    ("View2D", MOUTHWRIGHT_OT_drag_cue, {"type": "LEFTMOUSE", "value": "PRESS"}),
    ("View2D", MOUTHWRIGHT_OT_drag_cue, {"type": "LEFTMOUSE", "value": "PRESS", "ctrl": True}),
    ("View2D", MOUTHWRIGHT_OT_open_word, {"type": "LEFTMOUSE", "value": "DOUBLE_CLICK"}),
    ("View2D", MOUTHWRIGHT_OT_open_cue_menu, {"type": "RIGHTMOUSE", "value": "PRESS"}),
    ("Animation", MOUTHWRIGHT_OT_hover_cue, {"type": "MOUSEMOVE", "value": "ANY"}),
)


def register() -> None:
    if keyconfig := manager_of(bpy.context).keyconfigs.addon:
        for name, operator, event in _BINDINGS:
            keymap = keyconfig.keymaps.new(name=name)
            _keymap_items.append((keymap, keymap.keymap_items.new(operator.bl_idname, **event)))


def unregister() -> None:
    while _keymap_items:
        keymap, item = _keymap_items.pop()
        keymap.keymap_items.remove(item)
