"""The controls behind a character's driven shape keys. They are measured once, until the rig changes."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, TypeVar, cast

import bpy
import numpy as np

from ...errors import TargetError
from ...motion.samples import Floats
from ...rigs.conventions import conventions
from ...rigs.probe import Dial, Driven, Findings, Positions, probe
from ...rigs.responses import Response
from ...rigs.rig import ARKIT
from ..keys.controls import Control
from .homes import Homes
from .sandbox import sandbox
from .wiring import Circuit, Wiring, is_mechanism

KEPT = 64  # rigs
# Of a key's possible controls. A corrective at an elbow may hang on half the rig, and is no concern of ours.
MOST_TRIED, MOST_TRIED_OFF_THE_FACE = 60, 12
_OF_THE_FACE = re.compile(r"mouth|lip|jaw|tongue|smil|brow|blink|lid|vis", re.IGNORECASE)
_WIDEST_TURN = {"rotation_quaternion": 4.0, "rotation_euler": math.pi, "rotation_axis_angle": math.pi}


class Obstacle(Enum):
    """Why no control moves a driven key."""

    UNMOVED = "driven"
    LOOP = "in a loop of drivers"
    SCRIPTS = "behind a Python driver, while scripts are disabled"
    BROKEN = "behind a driver that fails"


@dataclass(frozen=True)
class Lever:
    control: Control
    response: Response


@dataclass
class Board:
    levers: dict[Control, list[Lever]] = field(default_factory=dict)  # by driven key
    obstacles: dict[Control, Obstacle] = field(default_factory=dict)
    mixed: set[Control] = field(default_factory=set)  # keys that several controls move, and none alone
    of_the_face: set[Control] = field(default_factory=set)  # by their names


@dataclass(frozen=True)
class _Measured:
    """Controls go by their place in the circuit, as Undo frees Blender's own data."""

    dials: list[int]
    findings: Findings
    obstacles: dict[int, Obstacle]
    of_the_face: set[str]


Found = TypeVar("Found")
Settings = Collection[Control]
"""Switches and multipliers, for whose values alone a measurement holds."""

_measured: dict[str, tuple[Any, dict[int, float]]] = {}
postponed: set[int] = set()
"""The session_uid of each character that a panel has met before it was measured."""


def measured_once(
    character: bpy.types.Object,
    circuit: Circuit,
    question: str,
    measure: Callable[[Homes], tuple[Found, Settings]],
) -> Found:
    """What is found must hold none of Blender's own data."""
    homes, controls, name = Homes(), circuit.controls, question + circuit.stamp
    known = _measured.pop(name, None)
    if not known or any(homes.of(controls[place]) != value for place, value in known[1].items()):
        if _is_drawing(bpy.context.scene or bpy.data.scenes[0]):
            postponed.add(character.session_uid)
            raise TargetError("Its drivers are being measured.")
        found, settings = measure(homes)
        known = found, {place: homes.of(each) for place, each in enumerate(controls) if each in settings}
    _measured[name] = known
    for stale in list(_measured)[:-KEPT]:
        del _measured[stale]
    return cast(Found, known[0])


def board_of(wiring: Wiring, driven: Sequence[Control], character: bpy.types.Object) -> Board:
    board = Board(obstacles={key: Obstacle.LOOP for key in driven if wiring.loop_behind(key)})
    keys = [key for key in driven if key not in board.obstacles]
    if not keys:
        return board
    circuit = Circuit(wiring, keys)
    known = measured_once(character, circuit, "keys", lambda homes: _measure(circuit, keys, homes))
    for number, key in enumerate(keys):
        if found := known.findings.responses.get(number):
            board.levers[key] = [Lever(circuit.controls[known.dials[dial]], each) for dial, each in found]
        else:
            board.obstacles[key] = known.obstacles[number]
    board.mixed = {keys[number] for number in known.findings.mixed}
    board.of_the_face = {key for key in keys if key.label in known.of_the_face}
    return board


def _is_drawing(scene: bpy.types.Scene) -> bool:
    """Blender lets nothing be set while it draws."""
    try:
        scene.use_fake_user = scene.use_fake_user
    except AttributeError:
        return True
    return False


def _measure(circuit: Circuit, keys: Sequence[Control], homes: Homes) -> tuple[_Measured, Settings]:
    wiring = circuit.wiring
    behind = [wiring.upstream(key) for key in keys]
    moves: dict[object, set[int]] = {}
    for number, nodes in enumerate(behind):
        for node in nodes:
            moves.setdefault(node, set()).add(number)
    names = [key.holder.name for key in keys]
    of_the_face = _of_the_face(names)
    tried = [
        [control for control in wiring.candidates(key) if control.is_gradual][
            : MOST_TRIED if name in of_the_face else MOST_TRIED_OFF_THE_FACE
        ]
        for key, name in zip(keys, names, strict=True)
    ]
    numbers = {control: n for n, control in enumerate(dict.fromkeys(c for own in tried for c in own))}
    sticks: dict[object, int] = {}
    dials = [dial_of(control, homes, moves[control], sticks) for control in numbers]
    driven = [
        Driven(name, tuple(map(numbers.__getitem__, own)), *key.limits())
        for key, name, own in zip(keys, names, tried, strict=True)
    ]
    with sandbox(circuit) as box:
        blocks = [box.twin_of(key).holder for key in keys]

        def weights(positions: Positions) -> Floats:
            box.move({control: positions[number] for control, number in numbers.items()})
            return np.nan_to_num([block.value for block in blocks])

        findings = probe(dials, driven, weights)
        failed = [control for control in circuit.controls if box.has_failed(control)]
    obstacles = {
        number: _obstacle([wiring.driver_of(control).driver for control in failed if control in nodes])
        for number, nodes in enumerate(behind)
        if number not in findings.responses
    }
    chosen = {dial for found in findings.responses.values() for dial, _ in found}

    def is_setting(control: Control) -> bool:
        if control.is_transform or wiring.driver_of(control) or numbers.get(control) in chosen:
            return False
        is_held = control not in numbers or findings.rests[numbers[control]] != control.default()
        return is_held or any(names[number] in of_the_face for number in moves[control] & obstacles.keys())

    places = {control: place for place, control in enumerate(circuit.controls)}
    found = _Measured([places[control] for control in numbers], findings, obstacles, of_the_face)
    return found, set(filter(is_setting, places))


def _of_the_face(names: Sequence[str]) -> set[str]:
    matches = [conventions()[ARKIT].match_channels([names])]
    matches += [convention.match_visemes([names]) for convention in conventions().values()]
    known = {name for poses in matches for pose in poses.values() for name in pose}
    return known | set(filter(_OF_THE_FACE.search, names))


def _obstacle(failed: Collection[bpy.types.Driver]) -> Obstacle:
    needs_python = any(driver.type == "SCRIPTED" and not driver.is_simple_expression for driver in failed)
    if needs_python and bpy.app.autoexec_fail:
        return Obstacle.SCRIPTS
    # One that reads `self` fails in the sandbox alone.
    return Obstacle.UNMOVED if all(driver.use_self for driver in failed) else Obstacle.BROKEN


def dial_of(control: Control, homes: Homes, keys: set[int], sticks: dict[object, int]) -> Dial:
    default, home, holder = control.default(), homes.of(control), control.holder
    if not control.is_transform:
        low, high = control.limits(soft=True)
        return Dial(home, default, min(low, home), max(high, home), frozenset(keys), control.is_whole)
    name = control.path.rpartition(".")[2]
    locks = getattr(holder, f"lock_{name.partition('_')[0]}")
    is_hidden = locks[control.index - control.is_quaternion] or is_mechanism(holder)
    home = default if isinstance(holder, bpy.types.PoseBone) or control.is_quaternion else home
    room = _WIDEST_TURN.get(name, math.inf)
    stick = sticks.setdefault(holder, len(sticks)) if name == "location" else None
    low = 0 if control.is_scale else home - room
    # A character faces -Y, so its chin drops as the jaw turns about +X.
    is_turned = isinstance(holder, bpy.types.PoseBone) and name in ("rotation_quaternion", "rotation_euler")
    leaning = holder.bone.matrix_local[0][control.index - control.is_quaternion] if is_turned else 0
    return Dial(
        home, default, low, home + room, frozenset(keys), is_hidden=is_hidden, stick=stick, leaning=leaning
    )
