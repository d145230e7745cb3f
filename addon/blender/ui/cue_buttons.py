"""What corrects a line's words, mouths and direction. After each, the line is baked again."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import bpy

from ...cues import editing
from ...cues.phones import Stress
from ...cues.track import Cue, T, Track
from ...editor import sounds
from ...errors import MouthwrightError, SettingError, without_flags
from ...settings.bake import MOODS
from .. import store
from ..baking import edited
from ..dialogue import cue_edits, lines, takes
from ..dialogue.lines import SceneLine
from ..store.properties import props, with_properties
from . import latest, tweaking, watching
from .base import HIDDEN, Button, Context, Result, manager_of, redraw, scene_of
from .cue_view import view_of
from .picking import needs_line, select_line

_operators: Any = bpy.ops
STRESSES = {Stress.PRIMARY: "Strong", Stress.SECONDARY: "Medium", Stress.WEAK: "Weak"}
_SOUND = props.EnumProperty(name="Mouth", items=[(*choice, "") for choice in sounds.choices().items()])


@with_properties(
    line=props.StringProperty(description="Its id; the selected line if empty", options=HIDDEN),
    at_ms=props.FloatProperty(
        description="From the start of the sound; the playhead if negative", default=-1, options=HIDDEN
    ),
)
class LineButton(Button):
    bl_options = {"UNDO"}

    if TYPE_CHECKING:
        line: str
        at_ms: float

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return needs_line(context)

    def found(self, context: Context, known: Sequence[SceneLine] = ()) -> SceneLine:
        data = store.stored_data(scene_of(context))
        return lines.find(scene_of(context), self.line or data.lines[data.active_line].name, known)


def bake_and_show(
    button: Button, context: Context, line: SceneLine, synced: Sequence[SceneLine], *, puts_off_acting: bool
) -> bool:
    """Returns whether the line's keys show its edits."""
    scene = scene_of(context)
    report, is_baked = edited.bake_edited(line, synced, puts_off_acting=puts_off_acting)
    tweaking.clear_scene_flag(context)
    store.remember(scene, report)
    if report.warnings and not (is_baked and puts_off_acting):
        button.report({"WARNING"}, without_flags(" ".join(report.warnings)))
    # The face and the lanes are drawn first, and only then is the rest of the scene read again.
    latest.read_again(scene, [each for each in synced if each.line.take == line.line.take])
    for block in filter(None, (scene, line.line.speaker)):
        watching.note(block)
    redraw(context)
    return is_baked


class MOUTHWRIGHT_OT_catch_up_acting(LineButton):
    """Let the head, brows and eyes follow an edit, once its mouth has been drawn"""

    bl_idname = "mouthwright.catch_up_acting"
    bl_label = "Edit Lip Sync"
    bl_options = {"UNDO", "INTERNAL"}

    def invoke(self, context: Context, event: bpy.types.Event) -> Result:
        self.timer = manager_of(context).event_timer_add(0.01, window=context.window)
        manager_of(context).modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: bpy.types.Event) -> Result:
        """A key that comes before the timer may be Undo, which must find the step closed."""
        if event.type != "TIMER" and event.value != "PRESS":
            return {"PASS_THROUGH"}
        self.cancel(context)
        return self.execute(context) | {"PASS_THROUGH"}

    def execute(self, context: Context) -> Result:
        synced = lines.sync(scene_of(context))
        bake_and_show(self, context, self.found(context, synced), synced, puts_off_acting=False)
        return {"FINISHED"}

    def cancel(self, context: Context) -> None:
        manager_of(context).event_timer_remove(self.timer)


@with_properties(
    mouth_only=props.BoolProperty(description="Leave the acting to catch_up_acting", options=HIDDEN)
)
class Edit(LineButton):
    """Subclasses give edit()."""

    if TYPE_CHECKING:
        mouth_only: bool

    def edit(self, line: SceneLine) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> Result:
        scene = scene_of(context)
        try:
            synced = lines.sync(scene)
            line = self.found(context, synced)
            self.edit(line)
        except MouthwrightError as error:
            return self.refuse(context, error)
        select_line(context, line.id)
        # A script waits for the acting. After a gesture, the mouth is drawn first.
        is_gesture = bool(self.options and self.options.is_invoke) and not bpy.app.background
        is_put_off = (is_gesture or self.mouth_only) and edited.is_acted(line)
        if (
            bake_and_show(self, context, line, synced, puts_off_acting=is_put_off)
            and is_put_off
            and is_gesture
        ):
            _operators.mouthwright.catch_up_acting("INVOKE_DEFAULT", True, line=line.id)
            return {"CANCELLED"}  # which leaves the Undo step to that
        return {"FINISHED"}

    def time_in(self, line: SceneLine) -> float:
        if self.at_ms < 0:
            at_ms = line.timeline_clock.ms(float(line.scene.frame_current))
            if not 0 <= at_ms < view_of(line).phones.end_ms:
                raise SettingError(
                    f"The playhead is outside '{line.label}'. Move it to where the cue belongs."
                )
            return at_ms
        return self.at_ms

    def place_in(self, line: SceneLine, track: Track[T], what: str) -> int:
        index = editing.index_at(track, self.time_in(line))
        if index is None:
            raise SettingError(f"'{line.label}' has no {what} there. Click one on the timeline.")
        return index

    def word_in(self, line: SceneLine) -> Cue[str]:
        words = view_of(line).words
        return words[self.place_in(line, words, "word")]


class MOUTHWRIGHT_OT_delete_word(Edit):
    """Delete this word and its mouths, which leaves a pause"""

    bl_idname = "mouthwright.delete_word"
    bl_label = "Delete Word"

    def edit(self, line: SceneLine) -> None:
        word = self.word_in(line)
        cue_edits.put_words(line, "", word.start_ms, word.end_ms)


@with_properties(sound=_SOUND)
class MOUTHWRIGHT_OT_set_mouth(Edit):
    """Show this mouth here"""

    bl_idname = "mouthwright.set_mouth"
    bl_label = "Change Mouth"

    if TYPE_CHECKING:
        sound: str

    def edit(self, line: SceneLine) -> None:
        phones = view_of(line).phones
        cue_edits.patch(line, editing.changed(phones, self.place_in(line, phones, "mouth"), self.sound))


@with_properties(sound=_SOUND)
class MOUTHWRIGHT_OT_add_cue(Edit):
    """Add this mouth, starting here"""

    bl_idname = "mouthwright.add_cue"
    bl_label = "Insert Mouth"

    if TYPE_CHECKING:
        sound: str

    def edit(self, line: SceneLine) -> None:
        cue_edits.patch(line, editing.added(self.time_in(line), self.sound))


class MOUTHWRIGHT_OT_delete_cue(Edit):
    """Delete this mouth, and give its time to the one before"""

    bl_idname = "mouthwright.delete_cue"
    bl_label = "Delete Mouth"

    def edit(self, line: SceneLine) -> None:
        phones = view_of(line).phones
        cue_edits.patch(line, editing.deleted(phones, self.place_in(line, phones, "mouth")))


@with_properties(
    stress=props.EnumProperty(name="Stress", items=[(each.name, text, "") for each, text in STRESSES.items()])
)
class MOUTHWRIGHT_OT_stress_vowel(Edit):
    """Set how strongly this vowel is said, and so how far the mouth opens"""

    bl_idname = "mouthwright.stress_vowel"
    bl_label = "Stress Vowel"

    if TYPE_CHECKING:
        stress: str

    def edit(self, line: SceneLine) -> None:
        vowels = Track(cue for cue in view_of(line).phones if cue.value.is_vowel)
        cue_edits.patch(
            line, editing.stressed(vowels, self.place_in(line, vowels, "vowel"), Stress[self.stress])
        )


@with_properties(on=props.BoolProperty(name="Stressed", default=True))
class MOUTHWRIGHT_OT_stress_word(Edit):
    """Stress this word with the mouth, the brows and a nod, as *stars* in the transcript do"""

    bl_idname = "mouthwright.stress_word"
    bl_label = "Stress Word"

    if TYPE_CHECKING:
        on: bool

    def edit(self, line: SceneLine) -> None:
        word = self.word_in(line)
        cue_edits.star(line, word.start_ms, word.end_ms, self.on)


@with_properties(
    mood=props.EnumProperty(name="Mood", items=[(mood.name, mood.label, "", mood.number) for mood in MOODS]),
    whole=props.BoolProperty(name="Whole Line", options={"SKIP_SAVE"}),
)
class MOUTHWRIGHT_OT_set_mood(Edit):
    """Play this mood from this word up to the next change of mood, or through the whole line"""

    bl_idname = "mouthwright.set_mood"
    bl_label = "Set Mood"

    if TYPE_CHECKING:
        mood: str
        whole: bool

    def edit(self, line: SceneLine) -> None:
        view = view_of(line)
        start_ms, end_ms = takes.heard_ms(line)
        start_ms, end_ms = max(start_ms, 0), min(end_ms, view.phones.end_ms)
        if not self.whole:
            start_ms, change_ms = editing.up_to_next_mood(view.words, view.moods, self.time_in(line))
            end_ms = max(start_ms, min(end_ms, change_ms))
        cue_edits.set_mood(line, start_ms, end_ms, self.mood)


class MOUTHWRIGHT_OT_discard_edits(Edit):
    """Go back to this line's cues as they were heard or imported"""

    bl_idname = "mouthwright.discard_edits"
    bl_label = "Discard Edits"

    def edit(self, line: SceneLine) -> None:
        cue_edits.discard(line)


CLASSES = (
    MOUTHWRIGHT_OT_catch_up_acting,
    MOUTHWRIGHT_OT_delete_word,
    MOUTHWRIGHT_OT_set_mouth,
    MOUTHWRIGHT_OT_add_cue,
    MOUTHWRIGHT_OT_delete_cue,
    MOUTHWRIGHT_OT_stress_vowel,
    MOUTHWRIGHT_OT_stress_word,
    MOUTHWRIGHT_OT_set_mood,
    MOUTHWRIGHT_OT_discard_edits,
)
