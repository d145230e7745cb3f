"""Bakes a line whose cues were just edited, wherever that is quick and loses nothing."""

from collections.abc import Sequence

import bpy

from ...errors import MouthwrightError
from ...pipeline import stored
from .. import store
from ..dialogue.lines import SceneLine
from ..keys.clips import Clip
from ..keys.ledger import Layer
from ..report import BakeReport
from ..rig.parts import Census, keys_of
from . import flatten
from .bake import Bake

MOST_ANALYSED_MS = 20_000  # more sound than this is listened to in the background, by Bake


def bake_edited(
    line: SceneLine, synced: Sequence[SceneLine], *, puts_off_acting: bool = False
) -> tuple[BakeReport, bool]:
    """With whether it was baked. It never raises: the edit stands, and the report says why the keys wait."""
    label, data = line.label, store.stored_data(line.scene)
    try:
        if line.line.locked:
            return _waiting(label, "It is locked, so its keys stay.")
        if bpy.context.mode.startswith("EDIT"):
            return _waiting(label, "Leave Edit Mode, and bake.")
        frame_range = (data.range_start, data.range_end) if data.use_range else None
        bake = Bake(
            line.scene,
            line_id=line.id,
            frame_range=frame_range,
            synced=synced,
            puts_off_acting=puts_off_acting,
        )
        reason = _obstacle(line, bake)
        return _waiting(label, reason) if reason else (bake.run(spares_hand_edits=True), True)
    except MouthwrightError as error:
        return _waiting(label, str(error))


def is_acted(line: SceneLine) -> bool:
    """Whether its speaker has acting that a second bake could follow up with."""
    if not line.speaker or store.stored_data(line.scene).use_range:
        return False
    parts = Census(line.scene).parts_of(line.speaker)
    owners = (parts.armature, *parts.meshes, *map(keys_of, parts.meshes))
    return bool(Clip(Layer.ACTING, filter(None, owners)))


def _obstacle(line: SceneLine, bake: Bake) -> str:
    if any(job.character.settings.engine == "bands" for job in bake.jobs) and line.strip:
        return "Its speaker's Engine is Bands, which follows the sound alone. Change it under Performance."
    if bake.hand_edited():
        return "You have edited its keys, so they stay. Bake This Line replaces them."
    if any(flatten.is_flat(job.character) for job in bake.jobs):
        return "Its speaker is flat, so the keys stay until you bake."
    lengths_ms = [stored.from_text(line.take.heard).duration_ms for line in bake.to_analyse]
    if not all(lengths_ms) or sum(lengths_ms) > MOST_ANALYSED_MS or bake.slow_work():
        return "It takes a while to bake, so press Bake when you are ready."
    return ""


def _waiting(label: str, reason: str) -> tuple[BakeReport, bool]:
    return BakeReport(f"Edited '{label}'.", (reason,)), False
