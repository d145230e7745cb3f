"""Whom the panels edit, and which line."""

import bpy

from .. import compat, store
from ..baking.cast import Cast
from ..dialogue import takes
from ..dialogue.lines import SceneLine
from ..store.properties import listeners
from ..store.scene import MouthwrightLine, MouthwrightScene
from ..targets.protocol import Character
from . import latest
from .base import Context, needs_no_edit_mode, scene_of, view_layer_of
from .line_reading import LineReading


def picked(context: Context) -> bpy.types.Object | None:
    """The panel's character: the one in its field, or else the active object."""
    scene = scene_of(context)
    chosen = store.stored_data(scene).character
    is_present = chosen and scene.objects.get(chosen.name) == chosen
    obj = chosen if is_present else view_layer_of(context).objects.active
    if obj and obj.type in ("CAMERA", "LIGHT", "SPEAKER"):
        data = store.stored_data(obj)
        return obj if data.voice_level or data.has_voice_level else None
    return obj


def pick(context: Context, obj: bpy.types.Object) -> None:
    """By selecting it. Where that cannot be done, it goes into the panel's field."""
    can_select = context.mode == "OBJECT" and obj.visible_get() and not obj.hide_select
    if can_select:
        select_only(context, [obj])
        view_layer_of(context).objects.active = obj
    data = store.upgrade(scene_of(context))
    data.character = obj if data.character or not can_select else None


def select_only(context: Context, objects: list[bpy.types.Object]) -> None:
    for obj in context.selected_objects:
        obj.select_set(False)
    for obj in objects:
        obj.select_set(True)


def picked_character(context: Context) -> Character:
    """Read afresh, for a button that needs_character() has let through."""
    obj = picked(context)
    assert obj
    return Cast(scene_of(context)).character_of(obj)


def shown_cast(context: Context) -> latest.CastReading:
    return latest.cast(scene_of(context), picked(context))


def selected_line(context: Context) -> MouthwrightLine | None:
    data = store.stored_data(scene_of(context))
    return data.lines[data.active_line] if 0 <= data.active_line < len(data.lines) else None


def select_line(context: Context, line_id: str) -> None:
    """As a click on it in the list does."""
    data = store.stored_data(scene_of(context))
    if data.active_line != (index := data.lines.find(line_id)):
        data.active_line = index


def shown_line(context: Context) -> LineReading | None:
    line = selected_line(context)
    return latest.dialogue(scene_of(context)).lines.get(line.name) if line else None


def needs_character(context: Context) -> str:
    return needs_no_edit_mode(context) if picked(context) else "Pick a character first."


def needs_line(context: Context) -> str:
    return "" if selected_line(context) else "Select a line first."


def follow_character(context: Context) -> None:
    """Select the picked character's line that is nearest to the playhead, in place of someone else's."""
    scene, obj, line = scene_of(context), picked(context), selected_line(context)
    if not obj or not line or not line.speaker or line.speaker == obj:
        return
    own = Cast(scene).character_of(obj).lines
    if not own or any(each.id == line.name for each in own):
        return
    now = scene.frame_current * compat.time_stretch(scene)

    def frames_away(each: SceneLine) -> float:
        first, last = takes.extent_of(each)
        return max(first - now, now - last)

    store.select_line(scene, store.stored_data(scene).lines.find(min(own, key=frames_away).id))


def follow_line(context: Context) -> None:
    """Pick the selected line's speaker."""
    line, scene = selected_line(context), scene_of(context)
    data, speaker = store.stored_data(scene), line.speaker if line else None
    if not speaker or scene not in speaker.users_scene or data.version > store.VERSION:
        return
    cast = Cast(scene)
    for obj in filter(None, (picked(context), view_layer_of(context).objects.active)):
        if cast.character_of(obj).speaker == cast.character_of(speaker).speaker:
            if obj != picked(context):
                data.character = None  # the rig that is being posed needs no place in the field
            return
    pick(context, speaker)


def _on_set(group: bpy.types.PropertyGroup, name: str, context: Context) -> None:
    if isinstance(group, MouthwrightScene) and name == "active_line" and group.id_data == context.scene:
        follow_line(context)


def register() -> None:
    listeners.append(_on_set)
