"""Keeps Blender's glTF exporter from playing speech twice, or in pieces.

It exports each Action by making it the active one. For that it switches off an object's NLA, but not
that of its shape keys, where the Action would then be added to itself.
"""

from typing import Any

import bpy

from . import compat
from .keys import ledger, stack
from .rig.parts import keys_of


class ExportHooks:
    """The exporter calls these by name."""

    def __init__(self) -> None:
        self._switched_off: list[bpy.types.AnimData] = []

    def animation_switch_loop_hook(self, obj: bpy.types.Object | None, is_over: bool, *_: object) -> None:
        while self._switched_off:
            self._switched_off.pop().use_nla = True
        keys = keys_of(obj) if obj and not is_over else None
        data = compat.animation_of(keys) if keys else None
        if keys and data and data.use_nla and any(player.layer for player in stack.players(keys)):
            data.use_nla = False
            self._switched_off.append(data)

    def gather_actions_hook(self, obj: bpy.types.Object, found: Any, *_: object) -> None:
        """Before slots, it joins skin and teeth into one animation only if their tracks have one name."""
        for owner in () if compat.HAS_SLOTS else filter(None, (obj, keys_of(obj))):
            data = compat.animation_of(owner)
            if data and data.action and ledger.layer_of(data.action):
                found.blender_tracks[data.action.name] = ledger.unnumbered(data.action.name)
