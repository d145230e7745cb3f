"""Sliders that are named as visemes, each of which mixes several shape keys or plays an Action on bones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...motion.samples import Floats
from ...rigs.conventions import best_viseme_set
from ...rigs.probe import Driven, Positions, probe
from ...rigs.responses import Response
from ...rigs.rig import LONE_KEY
from ..keys.controls import Control
from .bones import rotation_property
from .homes import Homes
from .parts import FaceParts
from .probing import Lever, Settings, dial_of, measured_once
from .sandbox import Sandbox, sandbox
from .shape_keys import Survey
from .wiring import Circuit, is_mechanism


def add_viseme_sliders(parts: FaceParts, found: Survey) -> None:
    """They join the survey as spare names."""
    channels: dict[str, dict[Control, None]] = {}
    for control in (c for key in found.driven.values() for c in found.wiring.candidates(key)):
        if control.is_transform and not is_mechanism(control.holder):
            channels.setdefault(control.label, {})[control] = None
    levers = {name: [lever] for name, lever in _of_actions(parts.armature)}
    best = best_viseme_set([[*channels, *levers]])
    if not best or best[0].name == LONE_KEY or best[0].are_plain_words:
        return
    names = sorted({name for pose in best[1].values() for name in pose} - found.controls.keys())
    if mixing := {name: list(channels[name]) for name in names if name not in levers}:
        levers |= _of_mixes(parts.anchor, Circuit(found.wiring, list(found.driven.values())), mixing)
    for name in (name for name in names if levers.get(name)):
        found.add_levers(name, levers[name])
        found.spare.append(name)


def _of_actions(armature: bpy.types.Object | None) -> Iterator[tuple[str, Lever]]:
    """An Action constraint states its slider's way, from where the slider rests to the end of the Action."""
    bones: Any = armature.pose.bones if armature and armature.pose else ()
    for each in (c for bone in bones for c in bone.constraints if c.type == "ACTION" and not c.mute):
        slider = each.target.pose.bones.get(each.subtarget) if each.target and each.target.pose else None
        if not slider or each.use_eval_time or each.target_space != "LOCAL":
            continue
        part, axis = each.transform_channel.lower().split("_")
        index, travel = "xyz".index(axis), each.max - (part == "scale")
        if part == "rotation":
            part, travel = rotation_property(slider), np.radians(travel)
            if part == "rotation_quaternion":
                index, travel = index + 1, np.tan(np.clip(travel, -3, 3) / 2)
        if travel and part != "rotation_axis_angle":
            control = Control(each.target, slider.path_from_id(part), index)
            way = 1 if travel > 0 else -1
            yield slider.name, Lever(control, Response(control.default(), (0, float(travel)), (0, 1), way))


def _of_mixes(
    character: bpy.types.Object, circuit: Circuit, sliders: dict[str, list[Control]]
) -> dict[str, list[Lever]]:
    keys = [key for key in circuit.keys if isinstance(key, Control)]

    def measure(homes: Homes) -> tuple[dict[str, list[tuple[int, Response]]], Settings]:
        with sandbox(circuit) as box:
            found = {name: _responses(box, keys, own, homes) for name, own in sliders.items()}
        place = circuit.controls.index
        return {name: [(place(c), each) for c, each in own] for name, own in found.items()}, ()

    found = measured_once(character, circuit, f"sliders {list(sliders)}", measure)
    return {name: [Lever(circuit.controls[n], each) for n, each in own] for name, own in found.items()}


def _responses(
    box: Sandbox, keys: Sequence[Control], channels: Sequence[Control], homes: Homes
) -> list[tuple[Control, Response]]:
    """A viseme is whole where its slider stops, or where the strongest of its keys is."""
    sticks: dict[object, int] = {}
    dials = [dial_of(control, homes, {0}, sticks) for control in channels]
    blocks = [box.twin_of(key).holder for key in keys]

    def weights(positions: Positions) -> Floats:
        box.move({control: positions[number] for number, control in enumerate(channels)})
        return np.nan_to_num([block.value for block in blocks])

    at_home = {number: dial.home for number, dial in enumerate(dials)}
    rest = weights(at_home)
    strongest = Driven("", tuple(at_home))
    found = probe(dials, [strongest], lambda at: np.abs(weights(at) - rest).max(keepdims=True))
    weights(at_home)
    return [
        (channels[number], replace(each, weights=tuple(weight / each.reach for weight in each.weights)))
        for number, each in found.responses.get(0, ())
    ]
