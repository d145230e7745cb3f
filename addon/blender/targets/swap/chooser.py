"""Mouth Set, and the other custom properties through which one track of shapes plays on several sets."""

from collections.abc import Sequence
from typing import Any, cast

import bpy

from ....errors import SettingError, TargetError
from ....mouth.shapes import LABELS, Shape
from ....rigs.set_names import renumbered, tokens_of
from ....settings.bake import MOODS
from ... import compat
from ...keys import stack
from ...keys.controls import Control
from ...rig.shape_keys import listed
from . import card, drivers
from .drawings import Drawings

SET, SHAPE, MOOD, SHOWN = "Mouth Set", "Mouth Shape", "Mouth Mood", "Mouth Set Shown"
MOOD_NAMES = ("", *(choice.name for choice in MOODS))  # by the values of Mouth Mood
_ABOUT = {
    SET: "Which set of mouths plays the lip sync. It can be keyframed, before or after a bake",
    SHAPE: "The lip sync: " + ", ".join(f"{n} {LABELS.get(shape, shape)}" for n, shape in enumerate(Shape)),
    MOOD: "The mood of the line: " + ", ".join(f"{n} {name or 'none'}" for n, name in enumerate(MOOD_NAMES)),
    SHOWN: "The number of the set that shows, given Mouth Set and the line's mood",
}
_STAND_IN = "mouthwright_mouth_set"  # on an empty that holds the properties for an overridden speaker


def path_of(name: str) -> str:
    return f'["{name}"]'


def has(holder: bpy.types.Object | None, name: str) -> bool:
    """Whether it has this property of ours. The user may have one of the same name."""
    is_number = holder is not None and isinstance(holder.get(name), int)
    return bool(holder and is_number and _ui(holder, name).get("description", "")[:12] == _ABOUT[name][:12])


def holder_of(obj: bpy.types.Object) -> bpy.types.Object | None:
    """The part of the speaker that has Mouth Set, or the keys that it chooses for."""
    riders = [card.card_of(obj), obj.parent if card.is_card(obj) else None]
    helpers = [c for c in obj.children if c.get(_STAND_IN) and c.users_scene] if obj.override_library else []
    return next((part for part in (obj, *riders, *helpers) if has(part, SET) or has(part, SHAPE)), None)


def owners(obj: bpy.types.Object) -> list[bpy.types.ID]:
    holder = holder_of(obj)
    return [holder] if holder and has(holder, SHAPE) else []


def check(obj: bpy.types.Object) -> None:
    holder = holder_of(obj) or obj
    stack.check(holder)
    for name in (name for name in _ABOUT if holder.get(name) is not None and not has(holder, name)):
        raise TargetError(
            f"'{holder.name}' has a property '{name}' of your own, which its sets of mouths need. Rename it."
        )


def numbers_of(holder: bpy.types.Object | None, titles: Sequence[str]) -> dict[str, int]:
    """Each set's value of Mouth Set."""
    return renumbered(titles, offered(holder))


def offered(holder: bpy.types.Object | None) -> dict[str, int]:
    items = _ui(holder, SET).get("items", ()) if holder and has(holder, SET) else ()
    return {item[0]: item[-1] for item in items}


def start_of(holder: bpy.types.Object | None, found: Drawings) -> str:
    """The set that showed when Mouth Set was made."""
    return _titled(holder, found, _ui(holder, SET)["default"]) if holder and has(holder, SET) else found.start


def chosen(holder: bpy.types.Object | None, found: Drawings) -> str:
    return _titled(holder, found, holder[SET]) if holder and has(holder, SET) else found.start


def is_animated(holder: bpy.types.Object) -> bool:
    """Also by an Action that it does not play just now."""
    curves = (curve for action in bpy.data.actions for curve in compat.read_fcurves(action))
    return drivers.is_theirs(Control(holder, path_of(SET))) or any(
        c.data_path == path_of(SET) for c in curves
    )


def offer(scene: bpy.types.Scene, obj: bpy.types.Object, found: Drawings) -> bpy.types.Object:
    """Make Mouth Set list these sets, and return the object that has it."""
    holder = holder_of(obj) or (_add_stand_in(scene, obj) if obj.override_library else obj)
    numbers = numbers_of(holder, list(found.sets))
    start, now = numbers[start_of(holder, found)], numbers[chosen(holder, found)]
    if holder.override_library:
        return holder
    if offered(holder) != numbers or holder[SET] != now:
        items = [(title, title.title(), "", number) for title, number in numbers.items()]
        _declare(holder, SET, now, items=items, default=start)
    return holder


def add_cue_track(holder: bpy.types.Object) -> None:
    for name, last in ((SHAPE, len(Shape) - 1), (MOOD, 1 << 15), (SHOWN, 1 << 15)):
        if not has(holder, name):
            rest = list(Shape).index(Shape.REST) if name == SHAPE else 0
            _declare(holder, name, rest, min=0, max=last, default=rest)
        elif not holder.override_library:
            cast(Any, holder).id_properties_ui(name).update(max=last)


def choose(
    scene: bpy.types.Scene, obj: bpy.types.Object, found: Drawings, name: str, frame: int | None
) -> None:
    """With a frame, as a key."""
    title = next((title for title in found.sets if sorted(tokens_of(title)) == sorted(tokens_of(name))), None)
    if len(found.sets) < 2 and not holder_of(obj):
        raise TargetError(f"'{obj.name}' has only one set of mouths. Name others, such as side_A or happy_A.")
    if title is None:
        raise SettingError(
            f"'{obj.name}' has no set of mouths named '{name}'. Use one of {listed(found.sets)}."
        )
    check(obj)
    stack.check_not_tweaked(holder_of(obj) or obj)
    holder = offer(scene, obj, found)
    numbers = numbers_of(holder, list(found.sets))
    if frame is not None:
        stack.leave_tweak_mode(holder)
        # A first key would hold for all the frames before it too.
        if frame > scene.frame_start and (path_of(SET), 0) not in stack.user_keyed(holder):
            holder.keyframe_insert(path_of(SET), frame=scene.frame_start)
    holder[SET] = numbers[title]
    if frame is not None:
        holder.keyframe_insert(path_of(SET), frame=frame)
    holder.update_tag()


def take_down(obj: bpy.types.Object) -> None:
    """Once the keys are gone. Mouth Set stays if the user has set or keyed it."""
    holder = holder_of(obj)
    if not holder or not holder.is_editable:
        return
    drivers.remove(drivers.driven_by(holder))
    if holder.override_library:
        return
    is_used = has(holder, SET) and (holder[SET] != _ui(holder, SET)["default"] or is_animated(holder))
    for name in (name for name in _ABOUT if has(holder, name) and not (name == SET and is_used)):
        del holder[name]
    holder.update_tag()
    if holder.get(_STAND_IN) and not (is_used or holder.children or stack.players(holder)):
        bpy.data.objects.remove(holder)


def _titled(holder: bpy.types.Object, found: Drawings, value: int) -> str:
    numbers = numbers_of(holder, list(found.sets))
    titles = {number: title for title, number in numbers.items()}
    return titles.get(value) or titles.get(_ui(holder, SET)["default"]) or next(iter(numbers))


def _ui(holder: bpy.types.Object, name: str) -> dict[str, Any]:
    return dict(cast(Any, holder).id_properties_ui(name).as_dict())


def _declare(holder: bpy.types.Object, name: str, value: int, **ui: object) -> None:
    holder[name] = value
    cast(Any, holder).id_properties_ui(name).update(description=_ABOUT[name], **ui)
    holder.property_overridable_library_set(path_of(name), True)


def _add_stand_in(scene: bpy.types.Scene, obj: bpy.types.Object) -> bpy.types.Object:
    """Blender saves no custom property that was added to an override."""
    empty = card.linked(scene, bpy.data.objects.new(f"{obj.name} Mouth Set", None), obj)
    empty[_STAND_IN], empty.empty_display_size = True, 0.1
    return empty
