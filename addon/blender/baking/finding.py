"""Finds who can speak in a scene, also by name."""

import difflib

import bpy

from ...errors import MouthwrightError, TargetError
from ...rigs.drawings import match_drawings
from ...rigs.names import without_part_words
from .. import store
from ..rig.parts import Census
from ..targets import looks_able_to_speak
from ..targets.protocol import Character
from ..targets.swap import card
from .cast import Cast


def find(scene: bpy.types.Scene, name: str) -> bpy.types.Object:
    """An object, or the character in a collection."""
    if obj := scene.objects.get(name):
        return obj
    collections = {collection.name: collection for collection in scene.collection.children_recursive}
    if name not in collections:
        known = {other.casefold(): other for other in (*scene.objects.keys(), *collections)}
        close = difflib.get_close_matches(name.casefold(), known, n=1)
        remedy = (
            f"Did you mean '{known[close[0]]}'?" if close else "List its characters with 'mouthwright info'."
        )
        raise TargetError(f"The scene has no object or collection named '{name}'. {remedy}")
    members = list(collections[name].all_objects)
    if face := Census(scene).only_face(name, members):
        return face.anchor
    mouths = match_drawings([member.name for member in members])
    if not mouths and len(members) != 1:
        raise TargetError(
            f"The collection '{name}' holds no character with shape keys or mouths. Pick its face."
        )
    speaker = scene.objects[next(iter(mouths.values()))] if mouths else members[0]
    if mouths:
        store.upgrade(speaker).collection = collections[name]
    return speaker


def describe(character: Character) -> str:
    """What would be animated, or why nothing can be."""
    try:
        return character.target.describe(character)
    except MouthwrightError as error:
        return str(error)


def everyone(cast: Cast) -> list[Character]:
    """Each character that has lines, or that looks able to speak."""
    found = {character.speaker: character for character in cast.speaking.values()}
    faces = [parts.anchor for parts in cast.census.faces_in(cast.census.objects)]
    others = filter(looks_able_to_speak, cast.census.objects)
    known = set(cast.speaking)
    for obj in (*faces, *others):
        identity = cast.identify(obj)[1]
        if identity not in known and not (card.is_card(obj) and obj.parent in {each for _, each in known}):
            character = cast.character_of(obj)
            known.add(identity)
            found.setdefault(character.speaker, character)
    return list(found.values())


def by_name(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """Names that mean one character alone: its own (Anna for Anna_rig), its parent's or its collection's."""
    claims: dict[str, set[bpy.types.Object]] = {}
    cast = Cast(scene)
    for obj in (character.speaker for character in everyone(cast)):
        # A head that carries its own skeleton is the one that was named.
        followed = (
            each.target for each in obj.constraints if isinstance(each, bpy.types.CopyTransformsConstraint)
        )
        head = next(followed, obj.parent) if obj.type == "ARMATURE" else None
        own = head if head and head.type == "MESH" and cast.identify(head) == cast.identify(obj) else obj
        titles = [
            obj.name,
            *(home.name for home in obj.users_collection),
            *(holder.name for holder in (obj.parent, own) if holder),
        ]
        for name in {*titles, *(without_part_words(title) for title in titles)}:
            if name.strip(" _.-0123456789"):
                claims.setdefault(name, set()).add(own)
    return {name: objs.pop() for name, objs in claims.items() if len(objs) == 1}
