"""What was detected on the character, and the means to change it."""

from ...cues.phones import Viseme
from ...editor.lines import Thumbnail
from ...mouth.shapes import LABELS, Shape
from ...resources import asset
from ...rigs.rig import AUTO
from .base import Context, paragraph
from .character_panel import CharacterPanel, Stored
from .character_reading import CharacterReading, Kind
from .editor.thumbnails import icon_of


class MOUTHWRIGHT_PT_rig(CharacterPanel):
    bl_label = "Rig and Mouths"
    bl_order = 4

    def draw_character(
        self, context: Context, character: CharacterReading, settings: Stored, own: Stored
    ) -> None:
        layout = self.layout
        layout.prop(own, "target")
        if character.kind is Kind.FACE:
            self.draw_face(context, character, settings)
        else:
            self.draw_mouths(character, own)
        row = layout.row(align=True)
        row.operator("mouthwright.load_mapping", icon="FILE_FOLDER")
        row.operator("mouthwright.save_mapping", icon="FILE_TICK")

    def draw_face(self, context: Context, character: CharacterReading, settings: Stored) -> None:
        layout = self.layout
        layout.prop(settings, "convention")
        armature = character.armature.find() if character.armature else None
        if armature or character.has_poses or settings.poses or settings.pose_mode != AUTO:
            row = layout.row(align=True)
            row.prop(settings, "poses", text="", placeholder="Poses (by name)")
            row.prop(settings, "pose_mode", text="")
        if character.question:
            paragraph(layout, context, character.question, "QUESTION")
        if armature or settings.jaw_bone:
            column = layout.column(align=True)
            if armature:
                column.prop_search(settings, "jaw_bone", armature.data, "bones")
            else:
                column.prop(settings, "jaw_bone")
            row = column.row(align=True)
            row.prop(settings, "jaw_axis", text="")
            row.prop(settings, "jaw_degrees")
        grid, shown = (
            layout.grid_flow(row_major=True, columns=5, even_columns=True, align=True),
            settings.shown_viseme,
        )
        for viseme in Viseme:
            grid.operator(
                "mouthwright.preview_viseme", text=viseme.value, depress=viseme == shown
            ).viseme = viseme.value
        if shown not in settings.visemes:
            return
        box, item = layout.box(), settings.visemes[shown]
        text = character.poses.get(shown, "Assign Shape Key")
        box.operator(
            "mouthwright.assign_viseme", text=text, icon="SHAPEKEY_DATA", translate=False
        ).viseme = shown
        box.prop(item, "action", text="", placeholder="Pose (an Action)")
        if item.action and (item.action.pose_markers or item.marker):
            box.prop_search(item, "marker", item.action, "pose_markers", icon="PMARKER_ACT")
        if item.action and not item.marker:
            row = box.row(align=True)
            row.prop(item, "use_frame", text="")
            row = row.row()
            row.active = item.use_frame
            row.prop(item, "frame")
        box.prop(item, "scale", slider=True)
        row = box.row(align=True)
        row.operator("mouthwright.capture_viseme", icon="REC").viseme = shown
        row.operator("mouthwright.reset_viseme", icon="LOOP_BACK").viseme = shown

    def draw_mouths(self, character: CharacterReading, own: Stored) -> None:
        layout = self.layout
        if character.kind is Kind.OBJECTS:
            layout.prop(own, "collection")
        if character.kind in (Kind.IMAGES, Kind.SPRITES):
            layout.prop(own, "mouths", text="", placeholder="Starter set")
        if character.kind is Kind.SPRITES:
            row = layout.row(align=True)
            row.prop(own, "columns")
            row.prop(own, "rows")
        grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
        for shape, drawing in character.drawings.items():
            cell = grid.box().column(align=True)
            # Objects and strokes have no picture of their own, so the starter mouth shows what is wanted.
            example = asset("mouths", f"mouth_{shape if shape in LABELS else Shape.TEETH}.png")
            cell.template_icon(icon_value=icon_of(Thumbnail(drawing.picture or example)), scale=2.6)
            cell.label(text=LABELS.get(shape, shape.value))
            row = cell.row()
            row.active = not drawing.is_stand_in
            row.operator(
                "mouthwright.choose_drawing", text=drawing.name or "Choose", translate=False
            ).shape = shape.value
        if own.drawings:
            layout.operator("mouthwright.reset_drawings", icon="LOOP_BACK")


CLASSES = (MOUTHWRIGHT_PT_rig,)
