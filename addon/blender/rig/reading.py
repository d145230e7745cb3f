"""From any part of a character to the rig that a bake drives."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import bpy
import numpy as np

from ...cues.phones import Viseme
from ...errors import TargetError
from ...motion.samples import Floats
from ...rigs.conventions import conventions
from ...rigs.mapping import Jaw, Mapping
from ...rigs.responses import Response, direct, joint_offsets
from ...rigs.rig import AUTO, LONE_KEY, NO_KEYS, Rig, detect
from ..keys.controls import Control
from . import bones, insides, lips, shape_keys
from .actions import PoseReader
from .jaw import jaw_channels
from .neck import roots_of
from .parts import Census, FaceParts, keys_of
from .poses import Poser
from .probing import Lever, Obstacle
from .selectors import Selector, find_selector
from .sliders import add_viseme_sliders
from .tongue import with_tongue_bone

SHORT_REACH = 0.45  # of a driven key
FULL_SET = 5  # so many poses say more than one key that opens the mouth
_REMEDIES = {
    "muted": "Unmute them.",
    Obstacle.UNMOVED.value: "No control was found that moves them. Check their drivers.",
    Obstacle.LOOP.value: "Break the loop in the Drivers editor.",
    Obstacle.SCRIPTS.value: "Bake in Blender with the file's scripts allowed, or use a simple expression.",
    Obstacle.BROKEN.value: "Mend it in the Drivers editor.",
    "absolute": "Set the shape keys to Relative.",
}


@dataclass(frozen=True)
class Face:
    parts: FaceParts
    rig: Rig
    keys: dict[str, list[Control]]  # every shape key and property that can move something
    warnings: tuple[str, ...]
    levers: dict[str, list[Lever]]  # of the controls that are behind drivers
    poser: Poser
    hinge: dict[Control, float]  # the axis that a jaw in Axis Angle must hold

    def controls(self, name: str) -> list[Control]:
        return self.keys[name] if name in self.keys else self.poser.reader.controls_of(name)

    def responses(self, name: str, control: Control) -> Sequence[Response]:
        """How a name's weight follows one of its controls: above 0, and then below if it can go there."""
        found = [lever.response for lever in self.levers.get(name, ()) if lever.control == control]
        return found or direct(control.default())

    def values_for(self, pose: dict[str, float], names: Iterable[str]) -> dict[Control, float]:
        """Where the controls of these names stand in a pose, which is measured from rest."""
        asked: dict[Control, list[tuple[Response, Floats]]] = {}
        for name in names:
            for control in self.controls(name):
                weight = np.array([pose.get(name, 0.0)])
                asked.setdefault(control, []).extend((each, weight) for each in self.responses(name, control))
        return {control: own[0][0].rest + float(joint_offsets(own)[0]) for control, own in asked.items()}

    def weight_of(self, name: str) -> float:
        """As its controls stand now."""
        weights = (
            float(each.weights_at(np.array([control.read() - each.rest]))[0])
            for control in self.controls(name)
            for each in self.responses(name, control)
        )
        return max(weights, key=abs)

    @cached_property
    def reaches(self) -> dict[str, float]:
        """The most that each driven key can be given."""
        return {name: levers[0].response.reach for name, levers in self.levers.items()}

    @cached_property
    def owners(self) -> list[bpy.types.ID]:
        """All on which a bake may put keys."""
        owners: list[bpy.types.ID | None] = [*map(keys_of, self.parts.meshes), self.parts.armature]
        owners += [*self.controls_on, *roots_of(self.parts)]
        owners += self.poser.owners(self.rig)
        return [owner for owner in dict.fromkeys(owners) if owner]

    @cached_property
    def controls_on(self) -> dict[bpy.types.ID, list[Control]]:
        """The shape keys and properties, by their owner."""
        found: dict[bpy.types.ID, list[Control]] = {}
        for control in (control for controls in self.keys.values() for control in controls):
            found.setdefault(control.owner, []).append(control)
        return found

    def describe(self) -> str:
        used = self.rig.speech_controls
        moved = {control.owner for name in used for control in self.controls(name)}
        driven = used & self.levers.keys()
        meshes = [
            mesh.name
            for mesh in self.parts.meshes
            if (keys := keys_of(mesh)) and (keys in moved or not driven.isdisjoint(keys.key_blocks.keys()))
        ]
        return (
            " and ".join(self.rig.labels) + (f" on {', '.join(meshes)}" if meshes else "")
            if used
            else "nothing to drive"
        )


def read_face(census: Census, obj: bpy.types.Object, mapping: Mapping) -> Face:
    """The rig may drive nothing: require_speech() refuses that."""
    parts = census.parts_of(obj)
    if obj.type not in ("MESH", "ARMATURE") and not parts.armature:
        census.only_face(obj.name, obj.children_recursive)  # refuses an empty that holds several
    found = shape_keys.survey(census, parts)
    poser = Poser(PoseReader(census, parts, found.controls), obj.name, mapping)
    choice = NO_KEYS if mapping.poses and mapping.convention == AUTO else mapping.convention
    try:
        rig = _detected(found, poser, choice)
    except TargetError as error:
        raise TargetError(f"'{obj.name}': {error}") from None
    selector = _selector(parts, found, rig) if choice == AUTO else None
    if selector:
        rig, warnings = detect(found.parts, NO_KEYS), []
    else:
        warnings = _blocked_warnings(obj, found, rig, choice) + _short_warnings(obj, found, rig)
    is_posed = not rig.speech_controls and bool(poser.library)
    selector = None if is_posed else selector
    if parts.armature and (mapping.jaw.bone or not (is_posed or selector)):
        has_mouth = is_posed or bool(selector)
        if not (rig.speech_controls or has_mouth):
            rig = _with_lips(parts.armature, rig, mapping)
        rig = _with_jaw(poser.reader, rig, mapping.jaw, warnings, found)
        rig = rig if has_mouth else with_tongue_bone(parts.armature, rig)
    elif mapping.jaw.bone:
        raise TargetError(
            f"'{obj.name}' has no armature, so no bone '{mapping.jaw.bone}'. Clear the jaw bone."
        )
    rig = poser.posed(rig, selector, uses_library=is_posed)
    for viseme, override in mapping.visemes.items():
        rig = rig.scaled(viseme, override.scale)
    keys = {name: own for name, own in found.controls.items() if not (selector and name in selector.mouths)}
    levers = {name: own for name, own in found.levers.items() if name in keys}
    return Face(
        parts, rig, keys, (*warnings, *poser.warnings), levers, poser, _hinge(parts, rig, mapping.jaw)
    )


def require_speech(obj: bpy.types.Object, face: Face) -> None:
    if face.rig.speech_controls:
        return
    if face.warnings:
        raise TargetError(f"Nothing would move. {face.warnings[0]}")
    if face.parts.armature:
        raise TargetError(
            f"'{obj.name}' has no shape key, pose or bone with a known mouth name. Under Rig and Mouths, "
            "give aa a key or a pose, or pose the open mouth and capture it; or load a mapping file."
        )
    if not face.parts.meshes:
        raise TargetError(
            f"'{obj.name}' has no shape keys and no jaw bone. "
            "Pick the face mesh, add a 2D Mouth, or set its target to images."
        )
    raise TargetError(
        f"No shape key of '{obj.name}' both moves the mesh and has a known mouth name. "
        "Assign keys to the visemes under Rig and Mouths, or load a mapping file."
    )


def _hinge(parts: FaceParts, rig: Rig, jaw: Jaw) -> dict[Control, float]:
    turned = next((n for n in rig.channels.get("jawOpen", ()) if n.endswith("axis_angle[0]")), None)
    if not (parts.armature and turned):
        return {}
    bone = bones.jaw_bone(parts.armature, jaw.bone or bones.find_jaw(parts.armature))
    path, axis = bone.path_from_id("rotation_axis_angle"), bones.held_axis(parts.armature, bone, jaw)
    return {Control(parts.armature, path, index): part for index, part in enumerate(axis[:], 1)}


def _detected(found: shape_keys.Survey, poser: Poser, choice: str) -> Rig:
    rig = detect(found.parts)
    is_meagre = len(rig.speech_controls) < 3 or rig.convention == LONE_KEY
    if is_meagre and choice != NO_KEYS:
        add_viseme_sliders(poser.reader.parts, found)
    if choice != AUTO:
        return detect([*found.parts, found.spare] if is_meagre else found.parts, choice)
    if not is_meagre:
        return rig
    if len((spare := detect([*found.parts, found.spare])).speech_controls) > max(2, len(rig.speech_controls)):
        return spare
    if len(rig.speech_controls) == 1 and poser.library and len(poser.library.frames) >= FULL_SET:
        return detect(found.parts, NO_KEYS)
    armature = poser.reader.parts.armature
    controls = [control for name in rig.speech_controls for control in found.controls[name]]
    # A key or two that the rig's own bones drive are the correctives of a face that speaks with bones.
    if (
        armature
        and controls
        and all(control.owner == armature and control.is_transform for control in controls)
    ):
        has_lips = any(bones.lip_channels(armature, convention) for convention in conventions().values())
        if has_lips or poser.library:
            return detect(found.parts, NO_KEYS)
    return rig


def _selector(parts: FaceParts, found: shape_keys.Survey, rig: Rig) -> Selector | None:
    """Unless a set of keys that blend speaks beside it."""
    selector = find_selector(parts.anchor, found)
    blending = rig.speech_controls & set(chain(*found.parts[:-1]))
    return selector if selector and len(blending - selector.mouths.keys()) < 3 else None


def _blocked_warnings(obj: bpy.types.Object, found: shape_keys.Survey, rig: Rig, choice: str) -> list[str]:
    """About keys that would be driven, but for what blocks them."""
    if not found.blocked:
        return []
    unblocked = detect([*found.parts, list(found.blocked)], choice)
    by_reason: dict[str, list[str]] = {}
    for name in sorted(unblocked.speech_controls & found.blocked.keys()):
        by_reason.setdefault(found.blocked[name], []).append(name)
    if not by_reason.keys() - {Obstacle.UNMOVED.value} and rig.speech_controls & set(found.parts[-1]):
        return []  # the properties that drive them are keyed instead
    return [
        f"On '{obj.name}', {shape_keys.listed(names)} cannot be keyed, being {reason}. {_REMEDIES[reason]}"
        for reason, names in by_reason.items()
    ]


def _short_warnings(obj: bpy.types.Object, found: shape_keys.Survey, rig: Rig) -> list[str]:
    reaches = {
        name: found.levers[name][0].response.reach for name in rig.speech_controls & found.levers.keys()
    }
    short = sorted(name for name, reach in reaches.items() if reach < SHORT_REACH)
    if not short:
        return []
    return [
        f"On '{obj.name}', the controls take {shape_keys.listed(short)} to only "
        f"{min(reaches.values()):.2f}. If the mouth moves too little, widen their limits."
    ]


def _with_lips(armature: bpy.types.Object, rig: Rig, mapping: Mapping) -> Rig:
    for convention in conventions().values():
        if channels := bones.lip_channels(armature, convention):
            rig = rig.with_channels(convention.label, channels)
    wide_open = mapping.visemes.get(Viseme.AA)
    if rig.speech_controls or (wide_open and (wide_open.action or wide_open.keys)):
        return rig  # the user has shown how this mouth moves
    jaw = "" if mapping.jaw.axis == "off" else mapping.jaw.bone or bones.find_jaw(armature)
    channels = lips.lip_channels(armature, jaw)
    return rig.with_channels(lips.LABEL, channels) if channels else rig


def _with_jaw(reader: PoseReader, rig: Rig, jaw: Jaw, warnings: list[str], found: shape_keys.Survey) -> Rig:
    armature = reader.parts.armature
    assert armature
    bone = jaw.bone or bones.find_jaw(armature)
    if not bone or jaw.axis == "off":
        return rig
    if not jaw.bone and found.moves_bone(rig.speech_controls, armature, bone):
        return rig
    carries_teeth = bone.casefold() in (name.casefold() for name in bones.JAWS_THAT_CARRY_TEETH)
    keys_open_jaw = bool(rig.viseme_poses) or not found.controls.keys().isdisjoint(
        rig.channels.get("jawOpen", ())
    )
    if keys_open_jaw and not (jaw.bone or jaw.axis != AUTO or carries_teeth):
        speech = {control for name in rig.speech_controls for control in found.controls.get(name, ())}
        need = insides.need_of_jaw(reader, found.wiring, speech, bone)
        if need is insides.Need.UNKNOWN:
            warnings.append(
                f"The jaw bone '{bone}' of '{armature.name}' is not turned. "
                "If the teeth stay shut, pick it under Rig."
            )
        if need is not insides.Need.TURN:
            return rig
    if channels := jaw_channels(armature, bone, jaw, found):
        return rig.with_channels(f"the jaw bone '{bone}'", channels)
    if not any(name.endswith(("JawOpen", "AA")) for name in rig.speech_controls):
        warnings.append(
            f"The jaw bone '{bone}' of '{armature.name}' has a driver, and no control turns it. "
            "Check the driver."
        )
    return rig
