"""Lays out the lanes of a region from the latest readings, and again only when something has changed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import bpy

from ....editor.hits import Hit, hit_at
from ....editor.layout import Sheet, Viewport, lay_out
from ....editor.lines import LineCues, Selection, Stretch
from ... import store
from .. import cue_view, latest, watching
from ..base import Context, scene_of, ui_scale
from ..line_reading import Dialogue
from ..picking import selected_line
from ..speaker_reading import Speakers

DOPE_SHEET_SHARE = 0.4  # the rest is for the channels


class Editing:
    """What is under way. It is neither saved nor undone."""

    selection: ClassVar[Selection | None] = None
    dragged: ClassVar[tuple[str, LineCues] | None] = None  # a line's id, and how it would be if let go now


@dataclass(frozen=True)
class _Kept:
    inputs: object
    sheet: Sheet


_sheets: dict[int, _Kept] = {}  # by the region's address


def has_lanes(context: Context) -> bool:
    data, space, region = store.stored_data(scene_of(context)), context.space_data, context.region
    is_here = isinstance(space, bpy.types.SpaceDopeSheetEditor) and region and region.type == "WINDOW"
    return bool(is_here and data.show_timeline and data.lines)


def viewport_of(context: Context) -> Viewport:
    region, space = context.region, context.space_data
    assert region and isinstance(space, bpy.types.SpaceDopeSheetEditor)
    first, last = (region.view2d.region_to_view(x, 0)[0] for x in (0, region.width))
    has_markers = space.show_markers and bool(scene_of(context).timeline_markers)
    share = 1.0 if space.mode == "TIMELINE" else DOPE_SHEET_SHARE
    return Viewport(region.width, region.height, first, last, ui_scale(context), has_markers, share)


def sheet_of(context: Context, viewport: Viewport | None = None) -> Sheet:
    scene, viewport, line = scene_of(context), viewport or viewport_of(context), selected_line(context)
    spoken, dragged = latest.dialogue(scene), Editing.dragged
    watching.catch_up(scene)  # a strip that was cut needs its line, even with the sidebar closed
    stretches = stretches_of(spoken, latest.speakers(scene))
    selected = dragged[0] if dragged else line.name if line else ""

    def cues_of(wanted: Sequence[Stretch]) -> list[LineCues]:
        views = cue_view.shown_views(scene, [spoken.lines[each.line_id] for each in wanted])
        pairs = zip(wanted, views, strict=True)
        return [dragged[1] if dragged and dragged[0] == each.line_id else view for each, view in pairs]

    address, inputs = (
        context.region.as_pointer() if context.region else 0,
        (stretches, viewport, selected, dragged),
    )
    if address not in _sheets or _sheets[address].inputs != inputs:
        _sheets[address] = _Kept(inputs, lay_out(stretches, cues_of, viewport, selected))
    return _sheets[address].sheet


def hit_under(context: Context, event: bpy.types.Event) -> Hit | None:
    return hit_at(sheet_of(context), event.mouse_region_x, event.mouse_region_y)


@lru_cache(maxsize=1)
def stretches_of(spoken: Dialogue, speakers: Speakers) -> list[Stretch]:
    """Not music or effects, which have neither a speaker nor cues."""
    return [
        Stretch(
            line.id,
            line.label,
            speakers.by_uid.get(line.speaker_uid, speakers.nobody),
            clock,
            clock.first if math.isfinite(clock.first) else clock.origin,
            clock.last if math.isfinite(clock.last) else clock.frame(line.cues_ms),
            line.is_locked,
        )
        for line in spoken.lines.values()
        if line.is_heard and (line.speaker_uid or line.has_cues)
        for clock in line.timeline_clocks
    ]


def forget() -> None:
    Editing.selection = Editing.dragged = None
    _sheets.clear()
    stretches_of.cache_clear()
