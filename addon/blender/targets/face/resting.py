"""Where a face's controls stand in silence, if a rest shape or a switched pose has a say in that."""

from collections.abc import Callable, Collection
from dataclasses import replace

import bpy
import numpy as np

from ....cues.phones import Viseme
from ....errors import TargetError
from ....motion import keyframes
from ....motion.curves import Curve, Interpolation
from ...keys import evaluation, fcurves, flattening, stack
from ...keys.clips import Channel
from ...keys.controls import Control
from ...rig.reading import Face
from .slots import control_keys

NEAR = 0.05  # of the rest pose
Keyed = Callable[[Control], list[evaluation.Source]]
"""The user's curves for a control."""


def resting_values(face: Face) -> dict[Control, float]:
    """Of the controls whose curves do not rest at their defaults."""
    frame = np.zeros(1)
    still = {
        name: Curve.of(frame, frame + weight, Interpolation.CONSTANT)
        for name, weight in face.rig.rest.items()
    }
    return {control: float(keys["co"][0, 1]) for control, keys in control_keys(face, still).items()}


def with_rest(channel: Channel, old: float, new: float) -> Channel:
    """The silences between lines belong to no line, so no bake of one would bring them to a new rest."""
    if abs(new - old) <= 1e-6:
        return channel
    keys = channel.keys.copy()
    at_rest = np.abs(keys["co"][:, 1] - old) < 1e-6
    for name in keyframes.POINTS:
        keys[name][at_rest, 1] += new - old
    return replace(channel, keys=keys)


def stepped(channel: Channel) -> Channel:
    """Splicing gives the keys that it adds the interpolation of the controls that blend."""
    keys = channel.keys.copy()
    keys["interpolation"] = Interpolation.CONSTANT
    return replace(channel, keys=keys)


def surplus(face: Face, slider_of: Callable[[Control], float], keyed: Keyed) -> dict[Control, float]:
    """What the pose layer takes off the animator's values, as they are no pose for speech to add to.

    That is the mouth that a switch was left on, a pose that was left on the bones or left playing, the
    rest pose which speech shows already, and a set of shape keys that are all at 1, as Blender 5 makes them.
    It also lays the axis of a jaw in Axis Angle along its hinge.
    """
    found: dict[Control, float] = {}
    for name, weight in face.rig.viseme_poses.get(Viseme.SIL, {}).items():
        for control in face.controls(name):
            response = next((r for r in face.responses(name, control) if r.sign * weight > 0), None)
            rest = float(response.offsets_for(np.array([weight]))[0]) if response else 0
            if response and rest:
                values = keyed_values(control, keyed(control))
                shares = [(value - response.rest) / rest for value in values]
                is_shown = (slider_of(control) - response.rest) / rest > 1 - NEAR
                if is_shown or (shares and abs(min(shares) - 1) < NEAR):
                    found[control] = rest
    for control in (*_left_posed(face, slider_of), *_left_at_1(face, slider_of), *swapped_controls(face)):
        if abs(left := slider_of(control) - control.default()) > 1e-6:
            found[control] = left
    found |= _left_playing(face, keyed)
    for control, wanted in face.hinge.items():
        first = next(iter(keyed_values(control, keyed(control))), control.default())
        found[control] = slider_of(control) + first - control.default() - wanted
    held = {control: _held_offset(control, keyed(control)) for control in swapped_controls(face)}
    if None not in held.values():  # or else speech replaces them all
        found |= {control: found.get(control, 0) + offset for control, offset in held.items() if offset}
    return found


def _left_posed(face: Face, slider_of: Callable[[Control], float]) -> list[Control]:
    names = {name for pose in face.poser.known for name in pose} - face.levers.keys()
    controls = [(name, control) for name in sorted(names) for control in face.controls(name)]
    now = [(name, slider_of(control) - control.default()) for name, control in controls]
    is_left = any(
        all(abs(pose.get(name, 0) - value) < 1e-5 for name, value in now) for pose in face.poser.known
    )
    return [control for _, control in controls] if is_left else []


def _left_playing(face: Face, keyed: Keyed) -> dict[Control, float]:
    """Making a set of poses leaves the last one's Action active. It is undone as the NLA would combine it."""
    names = {name for pose in face.poser.known for name in pose}
    found = {}
    for control in (part for name in sorted(names) for each in face.controls(name) for part in each.parts()):
        sources = keyed(control)
        if len(sources) == 1 and sources[0][0].action in face.poser.stills and _holds(sources[0][0]):
            value = next(iter(keyed_values(control, sources)), control.default())
            if control.is_scale:
                found[control] = 1 - 1 / value if value else 0
            else:
                found[control] = (
                    1 - value if control.is_quaternion and not control.index else value - control.default()
                )
    return found


def _left_at_1(face: Face, slider_of: Callable[[Control], float]) -> list[Control]:
    meshes: dict[bpy.types.ID, list[Control]] = {}
    for name in sorted(face.rig.speech_controls - face.levers.keys()):
        for control in (control for control in face.keys.get(name, ()) if control.is_shape_key):
            meshes.setdefault(control.owner, []).append(control)
    return [control for own in meshes.values() if all(slider_of(c) == 1 for c in own) for control in own]


def _held_offset(control: Control, found: list[evaluation.Source]) -> float | None:
    """How far the user's keys hold a switch from its default. None if adding cannot undo what they do."""
    offsets = {round(value - control.default(), 6) for value in keyed_values(control, found)}
    if offsets <= {0}:
        return 0
    can_cancel = len(found) == len(offsets) == 1 and not (control.is_scale or control.is_quaternion)
    return offsets.pop() if can_cancel and _holds(found[0][0]) else None


def swapped_controls(face: Face) -> list[Control]:
    return [control for name in face.rig.swaps.controls for control in face.controls(name)]


def keyed_values(control: Control, found: list[evaluation.Source]) -> list[float]:
    """All that the user's curves give the control on their keys."""
    part = control.index if control.is_quaternion else 0
    curves = (curve for _, each in found if (curve := each[part]))
    return [value for curve in curves for value in fcurves.read(curve, ["co"])["co"][:, 1].tolist()]


def must_replace(face: Face, played: Collection[Control] = ()) -> bool:
    """Whether speech has to replace strips of the user's that also choose the mouth. Raises if it cannot.

    played: all that speech is about to key, once that is known.
    """
    swapped, is_hidden = swapped_controls(face), False
    players = {owner: stack.theirs(owner) for owner in {control.owner for control in swapped}}
    is_mixed = bool(set(played) - set(swapped) or face.rig.speech_controls - set(face.rig.swaps.controls))
    for control in (control for control in swapped if not flattening.flat_action(control.owner)):
        found = evaluation.sources(players[control.owner], control)
        if _held_offset(control, found) is None:
            is_hidden, player = True, found[-1][0]
            if is_mixed or not player.strip:
                other = "" if is_mixed else ", or push the Action down in the NLA editor"
                raise TargetError(
                    f"Your Action '{player.action.name}' also switches '{control.label}' of "
                    f"'{face.parts.anchor.name}', and would hide the lip sync. Delete those keys{other}."
                )
    return is_hidden


def _holds(player: stack.Player) -> bool:
    strip, track = player.strip, player.track
    return not (strip and track) or (strip.extrapolation == "HOLD" and len(track.strips) == 1)
