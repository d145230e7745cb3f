"""The demo head: a stylised character with ARKit shape keys, built by code."""

from collections.abc import Sequence
from dataclasses import replace

import bpy

from . import expressions, eyes, mouth
from .geometry import Part, join
from .hair import hair
from .objects import new_material, new_object
from .skeleton import add_skeleton
from .skin import skin
from .sweater import sweater


def _parts() -> dict[str, Part]:
    lower_teeth, tongue, brows = mouth.lower_teeth(), mouth.tongue(), eyes.brows()
    lower_teeth = replace(lower_teeth, keys=expressions.lower_teeth_keys(lower_teeth.points))
    return {
        "Head": skin(),
        "Teeth": join([mouth.upper_teeth(), lower_teeth]),
        "Tongue": replace(tongue, keys=expressions.tongue_keys(tongue.points)),
        "Eyes": eyes.eyeballs(),
        "Lashes": eyes.lashes(),
        "Brows": replace(brows, keys=expressions.brow_keys(brows.points)),
        "Hair": hair(),
        "Sweater": sweater(),
    }


def add_head(collection: bpy.types.Collection, location: Sequence[float] = (0, 0, 0)) -> bpy.types.Object:
    """Add the head at life size, facing -Y, and return its skin: the other meshes' parent."""
    parts = _parts()
    paints = dict.fromkeys(paint for part in parts.values() for paint in part.paints)
    materials = {paint: new_material(paint) for paint in paints}
    head, *others = (new_object(f"Demo {name}", part, materials) for name, part in parts.items())
    head.location = location
    collection.objects.link(head)
    for obj in others:
        obj.parent = head
        collection.objects.link(obj)
    add_skeleton(
        collection,
        head,
        [obj for obj, name in zip(others, list(parts)[1:], strict=True) if name != "Sweater"],
    )
    return head
