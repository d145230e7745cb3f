"""The selected line: who says it, how, and what is done to it alone."""

from ...cues.moods import NEUTRAL
from ...settings.language import NAMES
from .. import compat, store
from ..store.scene import MouthwrightLine
from .base import Context, Layout, Sidebar, scene_of
from .character_reading import Kind
from .cue_view import shown_views
from .labels import label_of
from .line_reading import LineReading
from .picking import selected_line, shown_cast, shown_line


class _LinePanel(Sidebar):
    """Subclasses give draw_line()."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return shown_line(context) is not None

    def draw(self, context: Context) -> None:
        if (stored := selected_line(context)) and (line := shown_line(context)):
            self.draw_line(context, stored, line)

    def draw_line(self, context: Context, stored: MouthwrightLine, line: LineReading) -> None:
        raise NotImplementedError

    def fields(self) -> Layout:
        column = self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        return column


class MOUTHWRIGHT_PT_line(_LinePanel):
    bl_label = "Selected Line"
    bl_order = 1

    def draw_line(self, context: Context, stored: MouthwrightLine, line: LineReading) -> None:
        cast, fields = shown_cast(context), self.fields()
        fields.prop(stored, "speaker", icon="USER")
        fields.prop(stored, "style")
        own = cast.picked if cast.picked and line.id in cast.picked.line_ids else None
        if not own or own.kind is not Kind.SPHERE:
            fields.prop(stored, "mood")
            if stored.mood != NEUTRAL:
                fields.prop(stored, "mood_strength", slider=True)
        column = self.layout.column(align=True)
        if not own or len(own.line_ids) > 1 or not line.is_heard:  # else it is said under Bake
            label = label_of(cast.states.get(line.id), line)
            column.label(text=label.text, icon=label.icon)
        row = column.row(align=True)
        row.operator("mouthwright.bake_line")
        row.operator("mouthwright.edit_curves")
        row.prop(stored, "locked", text="", icon="LOCKED" if stored.locked else "UNLOCKED")


class MOUTHWRIGHT_PT_line_source(_LinePanel):
    bl_label = "Sound and Words"
    bl_parent_id = "MOUTHWRIGHT_PT_line"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_line(self, context: Context, stored: MouthwrightLine, line: LineReading) -> None:
        take, fields = store.stored_data(scene_of(context)).takes[stored.take], self.fields()
        if strip := line.strip():
            fields.prop(strip, compat.start_property(), text="Start Frame")
        elif not stored.has_strip:
            fields.prop(stored, "start_frame")
        fields.prop(take, "language")
        if found := shown_views(scene_of(context), [line])[0].language:
            fields.label(text=f"Read as {NAMES[found]}", icon="WORLD")
        if strip and not take.imported:
            fields.prop(take, "transcript_text", text="Text Block")
            fields.prop(take, "use_file_beside")
        column = self.layout.column(align=True)
        column.operator("mouthwright.replace_audio", icon="FILE_SOUND")
        if strip and take.imported:
            column.operator("mouthwright.forget_cues", icon="IMPORT")
        if take.edits:
            column.operator("mouthwright.discard_edits", icon="LOOP_BACK")
        column.operator("mouthwright.remove_line", icon="X")


CLASSES = (MOUTHWRIGHT_PT_line, MOUTHWRIGHT_PT_line_source)
