"""Learns that the scene has changed, and waits for it to settle before anything is read again."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import bpy

from ...errors import MouthwrightError
from .. import blend_file
from ..baking import finding, following
from ..baking.cast import Cast
from ..dialogue import lines
from ..keys import mixing
from ..rig import probing
from ..store.properties import listeners
from . import latest, picking, undoing
from .base import redraw

QUIET_S = 0.15  # without a change, after which a drag has ended or paused
FILES_S = 2.0  # between two looks at the disk
PATIENCE = 50  # a look is followed by a wait at least this many times as long


@dataclass
class _Seen:
    changed_at: float = 0.0
    uids: set[int] = field(default_factory=set)  # of the data-blocks that have changed, apart from scenes
    has_scene_changed: bool = False
    is_sync_wanted: bool = False
    scene_uid: int = 0
    picked_uid: int = 0
    placings: dict[str, following.Placing] = field(default_factory=dict)  # of that scene's lines


_seen = _Seen()


def _soon() -> None:
    if not bpy.app.background and not bpy.app.timers.is_registered(_when_quiet):
        bpy.app.timers.register(_when_quiet, first_interval=QUIET_S)


def catch_up(scene: bpy.types.Scene, cast: latest.CastReading | None = None) -> None:
    """For a panel or a lane, which may neither change the scene while it draws nor take long."""
    _seen.is_sync_wanted = latest.dialogue(scene).needs_sync
    if _seen.is_sync_wanted or (cast and not cast.is_whole) or probing.postponed:
        _soon()


def settle() -> None:
    """Put in doubt all that has changed, list new strips, and let keys follow their lines."""
    scene, has_scene_changed = blend_file.current_scene(), _seen.has_scene_changed
    _pass_on()
    latest.read_on()
    if probing.postponed:
        _measure_rigs(scene)
    _follow_pick(scene)
    if has_scene_changed or _seen.scene_uid != scene.session_uid:
        before = _seen.placings if _seen.scene_uid == scene.session_uid else {}
        _note_placings(scene)
        if bpy.context.mode in ("OBJECT", "POSE") and following.follow(scene, before, _seen.placings):
            latest.doubt_all()
            undoing.join_last_step(scene, _seen.placings)
        elif before != _seen.placings:
            undoing.branch_off(scene)
    if bpy.context.mode in ("OBJECT", "POSE"):
        mixing.follow_actions()
    if _seen.is_sync_wanted:
        _seen.is_sync_wanted = False
        try:
            lines.sync(scene)
        except MouthwrightError:
            return  # from a newer version, which a bake will say
        latest.doubt()
    redraw(bpy.context)


def look_at_files() -> float:
    """Returns the seconds until the next look."""
    started = time.monotonic()
    if latest.has_changed_unseen(blend_file.current_scene()):
        latest.doubt_all()
        redraw(bpy.context)
    return max(FILES_S, PATIENCE * (time.monotonic() - started))


def _follow_pick(scene: bpy.types.Scene) -> None:
    obj = picking.picked(bpy.context)
    before, _seen.picked_uid = _seen.picked_uid, obj.session_uid if obj else 0
    if before != _seen.picked_uid and _seen.scene_uid == scene.session_uid:
        picking.follow_character(bpy.context)


def _measure_rigs(scene: bpy.types.Scene) -> None:
    """Those that a panel has met, as it may not move controls while it draws."""
    wanted = set(probing.postponed)
    probing.postponed.clear()
    for obj in [obj for obj in bpy.data.objects if obj.session_uid in wanted]:
        finding.describe(Cast(scene).character_of(obj))
    latest.doubt_all()


def _when_quiet() -> float | None:
    if time.monotonic() < _seen.changed_at + QUIET_S or _is_dragging():
        return QUIET_S / 2
    settle()
    return None


def _is_dragging() -> bool:
    """Whether an operator is under way that may yet be cancelled."""
    windows = (window for manager in bpy.data.window_managers for window in manager.windows)
    return any(
        operator.bl_idname.startswith(("TRANSFORM_OT", "SEQUENCER_OT", "MOUTHWRIGHT_OT_drag"))
        or operator.macros
        for window in windows
        for operator in window.modal_operators
    )


def note(block: bpy.types.ID) -> None:
    if isinstance(block, bpy.types.Scene):
        _seen.has_scene_changed = True
    else:
        _seen.uids.add(block.session_uid)
    _seen.changed_at = time.monotonic()
    _soon()


def _pass_on() -> None:
    if _seen.has_scene_changed or _seen.uids:
        latest.doubt(_seen.uids)
    _seen.uids, _seen.has_scene_changed = set(), False


def _note_placings(scene: bpy.types.Scene) -> None:
    _seen.scene_uid, _seen.placings = scene.session_uid, following.placings(scene)


def _on_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    """Called on every tick of a drag, though not of playback."""
    for update in depsgraph.updates:
        if update.id and update.id.original:
            note(update.id.original)


def _on_set(group: bpy.types.PropertyGroup, name: str, context: bpy.types.Context) -> None:
    if group.id_data:
        note(group.id_data)


def _on_undo(*_: object) -> None:
    """Keys never follow what Undo has moved, or there would be no way back past them."""
    latest.doubt_all()
    _note_placings(blend_file.current_scene())


def _on_load(*_: object) -> None:
    latest.forget()
    _seen.scene_uid, _seen.is_sync_wanted = 0, False
    _soon()


_HANDLERS: dict[str, Callable[..., None]] = {
    "depsgraph_update_post": _on_update,
    "undo_post": _on_undo,
    "redo_post": _on_undo,
    "load_post": _on_load,
}
if hasattr(bpy.app.handlers, "blend_import_post"):  # from 4.3. A script may append and assign at once
    _HANDLERS["blend_import_post"] = lambda *_: mixing.follow_actions()


def register() -> None:
    handlers: Any = bpy.app.handlers  # whose stubs do not know persistent() for a function
    for event, handler in _HANDLERS.items():
        getattr(handlers, event).append(handlers.persistent(handler))
    listeners.append(_on_set)
    if not bpy.app.background:
        bpy.app.timers.register(look_at_files, first_interval=FILES_S, persistent=True)
    _on_load()


def unregister() -> None:
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
    for timer in filter(bpy.app.timers.is_registered, (look_at_files, _when_quiet)):
        bpy.app.timers.unregister(timer)
    latest.forget()
