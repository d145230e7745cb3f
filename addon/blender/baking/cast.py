"""A scene's characters, each with its lines and the part of it that holds its settings."""

from collections.abc import Sequence
from functools import cached_property

import bpy

from ...settings.bake import BakeSettings
from ...settings.fields import specs
from .. import store
from ..dialogue import lines
from ..dialogue.lines import SceneLine
from ..rig.parts import Census
from ..targets import target_of
from ..targets.bearer import bearer_of
from ..targets.protocol import Character, Target

Object = bpy.types.Object
Identity = tuple[str, Object]
_STORED = (*specs(BakeSettings), "convention", "poses", "pose_mode", "jaw_bone", "jaw_axis", "jaw_degrees")


class Cast:
    """One reading of a scene. It holds until the scene changes."""

    def __init__(self, scene: bpy.types.Scene, scene_lines: Sequence[SceneLine] | None = None) -> None:
        self.scene, self.census = scene, Census(scene)
        self.lines = lines.placed(scene) if scene_lines is None else scene_lines
        self._speakers: dict[Identity, Character] = {}
        self._bearers: dict[Object, Object] = {}
        self._identities: dict[Object, tuple[Target, Identity]] = {}

    @cached_property
    def speaking(self) -> dict[Identity, Character]:
        """Those who have lines."""
        return {identity: self._speaker(identity) for identity in self._spoken}

    def character_of(self, obj: Object) -> Character:
        """From any of its parts."""
        if (identity := self.identify(obj)[1]) in self._spoken:
            return self._speaker(identity)
        if store.stored_data(obj).target == "auto":
            for character in self.speaking.values():
                if obj in character.target.parts(self.census, character.speaker) and self._may_join(
                    obj, character
                ):
                    return character
        return self._character([obj], [])

    def identify(self, obj: Object) -> tuple[Target, Identity]:
        if obj not in self._identities:
            bearer = self._bearers[obj] = bearer_of(self.census, obj)
            target = target_of(self.census, bearer)
            self._identities[obj] = target, (target.name, target.identity(self.census, bearer))
        return self._identities[obj]

    @cached_property
    def _spoken(self) -> dict[Identity, list[SceneLine]]:
        found: dict[Identity, list[SceneLine]] = {}
        for line in self.lines:
            if (speaker := line.line.speaker) and speaker in self.census.objects:
                found.setdefault(self.identify(speaker)[1], []).append(line)
        return found

    def _speaker(self, identity: Identity) -> Character:
        if identity not in self._speakers:
            own = self._spoken[identity]
            speakers = [speaker for line in own if (speaker := line.line.speaker)]
            self._speakers[identity] = self._character(speakers, own)
        return self._speakers[identity]

    def _may_join(self, obj: Object, character: Character) -> bool:
        """A drawing belongs to whoever swaps it, but a face is not the mouth that is painted on it."""
        return character.target is not self.identify(obj)[0] or character.target.name == "objects"

    def _character(self, speakers: Sequence[Object], own: Sequence[SceneLine]) -> Character:
        target, identity = self.identify(speakers[0])
        speaker = self._bearers[speakers[0]]
        parts = target.settings_owners(self.census, speaker)
        known = list(
            dict.fromkeys((*(self._bearers[each] for each in speakers), *parts) if own else (*parts, speaker))
        )

        def is_part(obj: Object) -> bool:
            return self.identify(obj)[1] == identity

        owner = (
            next((obj for obj in known if store.stored_data(obj).owns_settings and is_part(obj)), None)
            or next(
                (obj for obj in known if (own or obj in parts) and _has_settings(obj) and is_part(obj)), None
            )
            or next((obj for obj in parts if obj.is_editable and is_part(obj)), speaker)
        )
        return Character(self.census, target, speaker, owner, own)


def settings_owner_of(obj: Object) -> Object:
    """The part that holds the settings of obj's character."""
    scene = bpy.context.scene if bpy.context.scene in obj.users_scene else next(iter(obj.users_scene), None)
    if store.stored_data(obj).owns_settings or not scene:
        return obj
    return Cast(scene).character_of(obj).settings_owner


def pass_setting_on(group: bpy.types.PropertyGroup, name: str, context: bpy.types.Context) -> None:
    """A setting that was made on any part of a character is the character's, and stays with one part."""
    obj = group.id_data
    if not isinstance(obj, Object) or name in BakeSettings.OF_THE_OBJECT:
        return
    owner = settings_owner_of(obj)
    if store.stored_data(owner).version <= store.VERSION:
        data = store.upgrade(owner)
        data.owns_settings = True
        if getattr(data, name) != getattr(group, name):
            setattr(data, name, getattr(group, name))


def _has_settings(obj: Object) -> bool:
    data = store.stored_data(obj)
    return bool(data.visemes) or any(map(data.is_property_set, _STORED))
