"""Merges all that a character's owners play into one plain Action, and remembers the way back."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...errors import TargetError
from ...motion import keyframes
from ...motion.keyframes import Keyframes
from ...motion.samples import Floats
from ...motion.thinning import thin
from ...stamps import stamp
from .. import compat
from . import evaluation, fcurves, ledger, stack
from .controls import Address, Control
from .evaluation import Source
from .ledger import Layer

# On the flat Action: for each slot, what played before. Its pointers keep those Actions in the file.
_LAYERS, _STAMP = "mouthwright_flattened", "mouthwright_flattened_keys"
TOLERANCE = 2e-3  # of a merged curve's range


@dataclass(frozen=True, eq=False)
class _Merged:
    keys: Keyframes
    group: str
    extrapolation: Any = "CONSTANT"


def flatten(name: str, owners: Sequence[bpy.types.ID], span: tuple[int, int]) -> list[bpy.types.Action]:
    """span: frames that must play as they do, besides those that have keys."""
    merged = {owner: _merge(owner, span) for owner in owners}
    actions: list[bpy.types.Action] = []
    for owner, curves in merged.items():
        if not (actions and compat.HAS_SLOTS):
            actions.append(bpy.data.actions.new(f"{name} Flattened"))
            actions[-1][_LAYERS] = {}
        action = actions[-1]
        slot = compat.new_slot(action, owner)
        for (path, index), each in curves.items():
            curve = compat.new_fcurve(action, slot, path, index, group=each.group)
            curve.extrapolation = each.extrapolation
            fcurves.write(curve, each.keys)
        action[_LAYERS][ledger.slot_key(slot)] = _put_away(owner)
        compat.assign_action(compat.ensure_animation(owner), action, slot)
        if len(merged) > 1 and not compat.HAS_SLOTS:
            # There, Blender's glTF exporter joins Actions into one animation only by their tracks' name.
            track = compat.ensure_animation(owner).nla_tracks.new()
            track.name, track.mute = f"{name} Flattened", True
            track.strips.new(track.name, math.floor(action.frame_range[0]), action)
    for action in actions:
        action[_STAMP] = _stamp_of(action)
    return actions


def flat_action(owner: bpy.types.ID) -> bpy.types.Action | None:
    """The owner's active Action, if Flatten made it."""
    data = compat.animation_of(owner)
    return data.action if data and data.action and _record_of(data) else None


def is_edited(action: bpy.types.Action) -> bool:
    return bool(action[_STAMP] != _stamp_of(action))


def put_away(owner: bpy.types.ID, layer: Layer) -> bpy.types.Action | None:
    """The Action that played this layer before the owner was flattened."""
    record = _record_of(compat.ensure_animation(owner))
    actions = (player["action"] for player in record["players"].values())
    return next((action for action in actions if ledger.layer_of(action) is layer), None)


def unflatten(owners: Sequence[bpy.types.ID]) -> list[bpy.types.Action]:
    """Play the layers again. Returns the flat Actions that are kept, as the user has touched them."""
    actions: dict[bpy.types.Action, None] = {}
    for owner in owners:
        if action := flat_action(owner):
            actions[action] = None
            _bring_out(owner)
    kept = []
    for action in (action for action in actions if action.users == action.use_fake_user):
        is_renamed = not ledger.unnumbered(action.name).endswith(" Flattened")
        if is_edited(action) or is_renamed or action.use_fake_user or action.asset_data:
            del action[_LAYERS], action[_STAMP]
            action.use_fake_user = True
            kept.append(action)
        else:
            bpy.data.actions.remove(action)
    return kept


def _merge(owner: bpy.types.ID, span: tuple[int, int]) -> dict[Address, _Merged]:
    players = [player for player in stack.players(owner) if not player.is_muted]
    for track in {player.track for player in players if player.track}:
        for strip in (strip for strip in track.strips if strip.type != "CLIP" or strip.modifiers):
            raise TargetError(
                f"The NLA strip '{strip.name}' of '{stack.title(owner)}' is a transition or a meta strip, or "
                "has modifiers, which Flatten cannot merge. Use Bake Action in the NLA editor instead."
            )
    reach = [*span, *(frame for player in players for frame in _frames_of(player))]
    frames = np.arange(math.floor(min(reach)), math.ceil(max(reach)) + 2, dtype=float)
    merged: dict[Address, _Merged] = {}
    for address in sorted({address for player in players for address in player.addresses()}):
        control = Control(owner, *address)
        if address in merged or not control.resolves() or not (found := evaluation.sources(players, control)):
            continue
        if len(found) == 1 and _is_plain(*found[0]):
            rows = [_copy_of(curve) if curve else None for curve in found[0][1]]
        else:
            values = evaluation.evaluate(found, control, frames)
            rows = [_fitted(frames, row, found, part) for part, row in enumerate(values)]
        merged |= {part.address: row for part, row in zip(control.parts(), rows, strict=True) if row}
    return merged


def _frames_of(player: stack.Player) -> Sequence[float]:
    return (
        (player.strip.frame_start, player.strip.frame_end)
        if player.strip
        else player.action.curve_frame_range[:]
    )


def _is_plain(player: stack.Player, curves: Sequence[bpy.types.FCurve | None]) -> bool:
    """Whether these curves play just as they are."""
    holder = player.holder
    if any(curve and curve.modifiers for curve in curves) or player.blend not in ("COMBINE", "REPLACE"):
        return False
    if isinstance(holder, bpy.types.AnimData):
        return (holder.action_influence, holder.action_extrapolation) == (1, "HOLD")
    is_in_place = holder.frame_start == holder.action_frame_start and holder.scale == 1
    return bool(player.layer and is_in_place and not holder.use_animated_influence)


def _copy_of(curve: bpy.types.FCurve) -> _Merged:
    return _Merged(fcurves.read(curve), curve.group.name if curve.group else "", curve.extrapolation)


def _fitted(frames: Floats, values: Floats, found: Sequence[Source], part: int) -> _Merged:
    """One of the layers' own curves if the others only raise it, as it is easier to edit; else new keys."""
    copies = [_copy_of(curve) for _, curves in found if (curve := curves[part]) and curve.keyframe_points]
    for copy in copies:
        rise = values - keyframes.values_at(copy.keys, frames)
        if np.ptp(rise) < 1e-5:
            for name in keyframes.POINTS:
                copy.keys[name][:, 1] += rise[0]
            return _Merged(copy.keys, copy.group)
    size = min(1.0, max(float(np.ptp(values)), 1e-4))
    tolerance = np.full(len(frames), TOLERANCE * size)
    (fitted,) = thin(frames, values[None], tolerance=tolerance, wiggle=10 * TOLERANCE * size, guide=values)
    return _Merged(keyframes.of_curve(fitted), next((copy.group for copy in copies if copy.group), ""))


def _put_away(owner: bpy.types.ID) -> dict[str, Any]:
    """Take our strips off, and mute the user's."""
    data = compat.ensure_animation(owner)
    players = [player for player in stack.players(owner) if player.layer or not player.strip]
    record = {
        "players": {
            str(number): {
                "action": player.action,
                "slot": ledger.slot_key(player.slot),
                "blend": player.blend if player.strip else "",
                "is_muted": player.is_muted,
            }
            for number, player in enumerate(players)
        }
    }
    for player in players:
        if player.layer and player.strip:
            stack.detach(owner, player.layer)
    tracks = [track for track in data.nla_tracks if not track.mute]
    for track in tracks:
        track.mute = True
    return record | {"tracks": json.dumps([track.name for track in tracks])}


def _bring_out(owner: bpy.types.ID) -> None:
    data = compat.ensure_animation(owner)
    record = _record_of(data)
    for track in list(data.nla_tracks):
        is_ours = ledger.unnumbered(track.name).endswith(" Flattened")
        if is_ours and [strip.action for strip in track.strips] == [data.action]:
            data.nla_tracks.remove(track)
    data.action = None
    for track in data.nla_tracks:
        track.mute = track.mute and track.name not in json.loads(record["tracks"])
    for _, player in sorted(record["players"].items()):
        if action := player["action"]:
            slots = action.slots if compat.HAS_SLOTS else ()
            slot = next((slot for slot in slots if player["slot"] in (ledger.slot_key(slot), "none")), None)
            stack.attach(
                owner, ledger.layer_of(action) or Layer.SPEECH, action, slot, player["blend"] or None
            )
            if player["is_muted"]:
                data.nla_tracks[-1].mute = True


def _record_of(data: bpy.types.AnimData) -> Any:
    records = data.action.get(_LAYERS, {}) if data.action else {}
    return records.get(ledger.slot_key(compat.slot_of(data))) or records.get("none")


def _stamp_of(action: bpy.types.Action) -> str:
    curves = compat.read_fcurves(action)
    return stamp(
        *((len(c.modifiers), fcurves.read(c, ["co", "interpolation"]).tobytes().hex()) for c in curves)
    )
