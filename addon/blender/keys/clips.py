"""One layer of a character's keys, read whole and written whole, in one Action where Blender allows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ...motion.keyframes import Keyframes
from .. import compat
from . import fcurves, ledger, stack, version1
from .controls import Address, Control
from .ledger import Layer, Written

Place = tuple[bpy.types.Action, compat.Slot]
_ENDINGS = {
    Layer.MASK: "Mask",
    Layer.POSE: "Pose",
    Layer.SPEECH: "Lip Sync",
    Layer.ACTING: "Acting",
    Layer.SPHERE: "Voice",
    Layer.LEVEL: "Voice Level",
}


@dataclass(frozen=True, eq=False)
class Channel:
    """One curve: as it stands in a clip, or as it is to be written."""

    keys: Keyframes
    before: float  # the value that its control goes back to
    edits: Sequence[float] = ()  # the frames on which the user has edited it
    group: str = ""


@dataclass(frozen=True, eq=False)
class Slot:
    """Curves that several owners play alike, as skin and teeth play one jaw."""

    owners: tuple[bpy.types.ID, ...]
    channels: Mapping[Address, Channel] = field(default_factory=dict)


class Clip:
    """What a layer holds on these owners now. Do not keep one: a write, or Undo, frees what it holds."""

    def __init__(self, layer: Layer, owners: Iterable[bpy.types.ID]) -> None:
        self.layer = layer
        self.players = {owner: player for owner in owners if (player := stack.ours(owner, layer))}
        self.places = {owner: (player.action, player.slot) for owner, player in self.players.items()}

    def __bool__(self) -> bool:
        return bool(self.players)

    @property
    def actions(self) -> list[bpy.types.Action]:
        return list(dict.fromkeys(player.action for player in self.players.values()))

    @cached_property
    def is_version_1(self) -> bool:
        return any(map(version1.wrote, self.actions))

    def note(self, name: str) -> Any:
        return next((ledger.note(action, name) for action in self.actions), None)

    @cached_property
    def written(self) -> dict[bpy.types.ID, dict[Address, Written]]:
        """The curves of ours that each owner plays."""
        slots = {(player.action, player.slot) for player in self.players.values()}
        by_slot = {
            (a, slot): ledger.written(a, slot) if slot or not compat.HAS_SLOTS else {} for a, slot in slots
        }
        return {owner: by_slot[player.action, player.slot] for owner, player in self.players.items()}

    @cached_property
    def channels(self) -> dict[bpy.types.ID, dict[Address, Channel]]:
        """Those curves with their keys, and any that the user added to a strip of ours as polish."""
        by_slot: dict[Place, dict[Address, Channel]] = {}
        for owner, player in self.players.items():
            if (player.action, player.slot) not in by_slot:
                found = by_slot[player.action, player.slot] = {}
                for curve in compat.held_fcurves(player.holder):
                    address = fcurves.address_of(curve)
                    entry = self.written[owner].get(address)
                    if (entry or _is_all_ours(player)) and len(keys := fcurves.read(curve)):
                        before = entry.before if entry else 0.0
                        group = curve.group.name if curve.group else ""
                        found[address] = Channel(keys, before, ledger.edited_frames(entry, keys), group)
        return {owner: by_slot[player.action, player.slot] for owner, player in self.players.items()}

    def as_written(self) -> "Clip":
        """With the keys of our record, which are quick to read but lack hand edits. Never write them back."""
        clip = Clip(self.layer, self.players)
        records = {place: self.written[owner] for owner, place in self.places.items()}
        by_slot = {
            place: {address: Channel(ledger.keys_of(w.outline), w.before) for address, w in written.items()}
            for place, written in records.items()
        }
        clip.channels = {owner: by_slot[place] for owner, place in self.places.items()}
        return clip

    def has(self, control: Control) -> bool:
        return control.address in self.written.get(control.owner, ())

    def edits(self) -> list[float]:
        """Every frame on which the user has edited a key."""
        channels = (channel for each in self.channels.values() for channel in each.values())
        return sorted({frame for channel in channels for frame in channel.edits})

    def is_edited(self) -> bool:
        return bool(self.edits()) or self.has_modifiers()

    def has_modifiers(self) -> bool:
        return any(
            curve.modifiers and fcurves.address_of(curve) in self.channels[owner]
            for owner, player in self.players.items()
            for curve in compat.held_fcurves(player.holder)
        )

    def is_placed(self, owners: Iterable[bpy.types.ID], *, as_active: bool) -> bool:
        """Whether it plays on all these owners, and from where it is wanted."""
        for owner in owners:
            player, data = self.players.get(owner), compat.animation_of(owner)
            if not player or not data or (compat.HAS_SLOTS and not player.slot):
                return False
            strip = player.strip
            if (strip is None) != _can_be_active(owner, as_active) or stack.is_covered(owner, self.layer):
                return False
            if strip and (strip.scale != 1 or not data.use_nla or stack.is_doubled(data, [player])):
                return False
            if player.is_muted and self.layer is not Layer.ACTING:
                return False
        return True

    def keep_copy(self) -> list[str]:
        """Before hand edits are replaced. An Action that the user has claimed is kept as it is anyway."""
        warnings = []
        for action in self.actions:
            own = Clip(
                self.layer, (owner for owner, player in self.players.items() if player.action == action)
            )
            if len(self.actions) > 1 and not own.is_edited():
                continue
            kept = action
            if not ledger.is_claimed(action):
                kept = action.copy()
                ledger.release(kept)
                kept.name, kept.use_fake_user = f"{action.name} (hand edits)", True
            warnings.append(
                f"Hand edits to the lip sync were replaced. They are kept in the Action '{kept.name}'."
            )
        return warnings


def write(
    layer: Layer,
    name: str,
    slots: Sequence[Slot],
    owners: Iterable[bpy.types.ID],
    *,
    blend: stack.Blend,
    as_active: bool = False,
    notes: Mapping[str, object] | None = None,
    moves: Sequence[tuple[tuple[int, int], int]] = (),
    known: Clip | None = None,
) -> list[str]:
    """Make the layer hold just these curves, and return any warnings.

    owners: all on which it may have had some before. moves: the frames of lines that moved, and by how many.
    known: the layer as it was read for the plan, which spares reading every key again.
    """
    slots = [slot for slot in slots if slot.channels]
    wanted = [owner for slot in slots for owner in slot.owners]
    everyone = list(dict.fromkeys((*wanted, *owners)))
    old = Clip(layer, everyone)
    # A strip that the user slid stays so, unless lines have moved, which it may have been slid to follow.
    offsets = {o: stack.offset_of(p.strip) for o, p in old.players.items() if p.strip and not moves}
    was_muted = layer is not Layer.ACTING and any(player.is_muted for player in old.players.values())
    # An active Action of ours in which the user has keyed what we now need is theirs from here on.
    taken = [
        o for slot in slots for o in slot.owners if as_active and slot.channels.keys() & stack.user_keyed(o)
    ]
    moves_house = (
        old.is_version_1
        or any(owner in old.players and not old.players[owner].strip for owner in taken)
        or any(
            (player.strip is None) != _can_be_active(owner, as_active)
            for owner, player in old.players.items()
            if owner in wanted
        )
    )
    warnings = old.keep_copy() if (moves_house or not slots) and old.has_modifiers() else []
    if moves_house or not slots:
        remove(old)
    else:
        _make_our_own(old)
    old = Clip(layer, everyone)
    if known and not moves_house and known.places == old.places:
        old.channels = known.channels
    actions = old.actions
    filled: dict[Place, dict[Address, Channel]] = {}
    places = [_place_for(old, slot, filled) for slot in slots]
    for owner in old.players:
        slot = next((slot for slot in slots if owner in slot.owners), Slot(()))
        _restore(owner, {a: c for a, c in old.written[owner].items() if a not in slot.channels})
    for owner in (owner for owner in old.players if owner not in wanted):
        _empty(old, owner, spare=filled)
    records: dict[bpy.types.Action, dict[compat.Slot, dict[Address, Written]]] = {}
    for slot, place in zip(slots, places, strict=True):
        if place is None:
            action = actions[0] if actions and compat.HAS_SLOTS else _new_action(layer, name)
            actions.append(action)
            place = action, compat.new_slot(action, slot.owners[0])
        records.setdefault(place[0], {})[place[1]] = _fill(*place, slot, filled.get(place, {}))
        for owner in slot.owners:
            stack.attach(owner, layer, *place, None if _can_be_active(owner, as_active) else blend)
    for action, curves in records.items():
        ledger.record(action, curves)
        for curve in (curve for slot in curves for curve in compat.read_fcurves(action, slot)):
            curve.mute = curve.mute and not was_muted
            if curve.mute:
                warnings.append(
                    f"{curve.data_path} is muted in '{action.name}', so it does not play. Unmute it."
                )
            _move_modifiers(curve, moves)
        for note, value in (notes or {}).items():
            ledger.set_note(action, note, value)
        _drop_idle_slots(action)
        action.update_tag()
    for owner in wanted:
        player = stack.ours(owner, layer)
        if player and player.strip:  # the Action's length is known only now
            stack.fit(player.strip, *player.action.curve_frame_range[:], offset=offsets.get(owner, 0))
        stack.restack(owner)
    _tidy([action for action in dict.fromkeys(actions) if action not in records])
    return warnings


def remove(clip: Clip) -> None:
    """Our curves go, and their controls return to their values. The user's curves play on."""
    for owner in clip.players:
        _restore(owner, clip.written[owner])
    was_version_1 = clip.is_version_1
    if any(_has_users_curves(clip, owner) for owner in clip.players):
        _make_our_own(clip)
        clip = Clip(clip.layer, clip.players)
    actions = clip.actions
    foreign = [action for action in actions if _is_spoken_for(action, clip)]
    emptied: dict[Place, dict[Address, Channel]] = {}
    for owner, player in clip.players.items():
        if player.action in foreign:
            stack.detach(owner, clip.layer)
        else:
            _empty(clip, owner, spare=emptied)
    for action in foreign:
        _leave(action)
    _tidy([action for action in actions if action not in foreign])
    for owner in clip.players if was_version_1 else ():
        version1.bring_back(compat.ensure_animation(owner))


def _can_be_active(owner: bpy.types.ID, as_active: bool) -> bool:
    return as_active and not stack.theirs(owner)


def _is_all_ours(player: stack.Player) -> bool:
    """Nobody keys into a strip by chance, though 1.0 moved its Action there with what was keyed in it."""
    return bool(player.strip) and not version1.wrote(player.action)


def _has_users_curves(clip: Clip, owner: bpy.types.ID) -> bool:
    player = clip.players[owner]
    return not _is_all_ours(player) and len(compat.held_fcurves(player.holder)) > len(clip.written[owner])


def _is_spoken_for(action: bpy.types.Action, clip: Clip) -> bool:
    """Whether the user has claimed or stashed it, or a duplicate of the character plays it too."""
    if ledger.is_claimed(action) or not action.is_editable:
        return True
    holders = [player for player in clip.players.values() if player.action == action]
    # Blender files an object's keys in the Action of its shape keys, under a slot of their own.
    slots = {player.slot for player in holders}
    guests = sum(len(slot.users()) for slot in action.slots if slot not in slots) if compat.HAS_SLOTS else 0
    spares = sum(version1.spare_strips(owner, action) for owner in clip.players)
    return bool(action.users > len(holders) + guests + spares)


def _make_our_own(clip: Clip) -> None:
    """Play a copy of each Action that must not change."""
    for action in [action for action in clip.actions if _is_spoken_for(action, clip)]:
        copy = action.copy()
        copy.use_fake_user = False
        copy.asset_clear()
        if ledger.is_claimed(copy):
            copy.name = f"{stack.title(next(iter(clip.players)))} {_ENDINGS[clip.layer]}"
        if not version1.wrote(copy):
            ledger.mark(copy, clip.layer)
        for player in (player for player in clip.players.values() if player.action == action):
            slot = player.slot
            compat.assign_action(player.holder, copy, slot and copy.slots[slot.identifier])
        _leave(action)


def _leave(action: bpy.types.Action) -> None:
    """An Action that we no longer play on this character, and must not lose."""
    if action.is_editable and action.users == action.use_fake_user:
        ledger.release(action)
        action.use_fake_user = True


def _place_for(old: Clip, slot: Slot, taken: dict[Place, dict[Address, Channel]]) -> Place | None:
    """Where these owners' curves are now, unless others have that place. taken gets what it holds."""
    for owner in (owner for owner in slot.owners if owner in old.players):
        player = old.players[owner]
        if (place := (player.action, player.slot)) not in taken and (player.slot or not compat.HAS_SLOTS):
            taken[place] = old.channels[owner]
            return place
    return None


def _fill(
    action: bpy.types.Action, slot: compat.Slot, wanted: Slot, old: Mapping[Address, Channel]
) -> dict[Address, Written]:
    curves = compat.fcurves_in(action, slot)
    present = {fcurves.address_of(curve): curve for curve in curves}
    for address in old.keys() - wanted.channels.keys():
        curves.remove(present[address])
    written = {}
    for address, channel in wanted.channels.items():
        curve, keys = present.get(address), channel.keys
        if not (curve and address in old and old[address].keys.tobytes() == keys.tobytes()):
            curve = curve or compat.new_fcurve(action, slot, *address, group=channel.group)
            keys = fcurves.write(curve, keys)
        written[address] = Written(ledger.outline_of(keys), channel.before, tuple(channel.edits))
    return written


def _move_modifiers(curve: bpy.types.FCurve, moves: Sequence[tuple[tuple[int, int], int]]) -> None:
    """One that is restricted to frames of a line is polish of that line."""
    for modifier in (modifier for modifier in curve.modifiers if modifier.use_restricted_range):
        start, end = modifier.frame_start, modifier.frame_end
        shift = next((shift for (first, last), shift in moves if first - 1 <= start and end <= last + 1), 0)
        modifier.frame_end = max(end, end + shift)
        modifier.frame_start, modifier.frame_end = start + shift, end + shift
        if isinstance(modifier, bpy.types.FModifierNoise):
            modifier.offset += shift


def _empty(clip: Clip, owner: bpy.types.ID, spare: dict[Place, dict[Address, Channel]]) -> None:
    """Take our curves from one owner. The places in spare are in use, or have been emptied already."""
    player, keeps_playing = clip.players[owner], False
    action, slot = place = player.action, player.slot
    if slot or not compat.HAS_SLOTS:
        ours = clip.channels[owner].keys() | clip.written[owner].keys()
        curves = compat.fcurves_in(action, slot)
        keeps_playing = not _is_all_ours(player) and any(fcurves.address_of(c) not in ours for c in curves)
        if place not in spare:
            spare[place] = {}
            for curve in [c for c in curves if _is_all_ours(player) or fcurves.address_of(c) in ours]:
                curves.remove(curve)
    if not keeps_playing:
        stack.detach(owner, clip.layer)


def _restore(owner: bpy.types.ID, curves: Mapping[Address, Written]) -> None:
    for address, entry in curves.items():
        control = Control(owner, *address)
        if control.exists() and not np.isclose(control.read(), entry.before, rtol=0, atol=1e-9):
            control.set(entry.before)


def _new_action(layer: Layer, name: str) -> bpy.types.Action:
    action = bpy.data.actions.new(f"{name} {_ENDINGS[layer]}")
    ledger.mark(action, layer)
    return action


def _tidy(actions: Iterable[bpy.types.Action]) -> None:
    """Of Actions that hold no curve of ours: remove the empty, and leave the rest to the user."""
    for action in actions:
        if not action.users and not compat.read_fcurves(action):
            bpy.data.actions.remove(action)
        else:
            ledger.release(action)
            _drop_idle_slots(action)


def _drop_idle_slots(action: bpy.types.Action) -> None:
    for slot in list(action.slots) if compat.HAS_SLOTS else ():
        if not compat.read_fcurves(action, slot) and not slot.users():
            action.slots.remove(slot)
