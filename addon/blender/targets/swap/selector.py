"""A rigger's own mouth selector: the slider or property by which their drivers show one drawing.

It is keyed in place of the drawings. Where each one shows is found by moving it, in a copy of the rig.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import bpy
import numpy as np

from ....mouth.shapes import Shape
from ....rigs.drawings import FEWEST
from ....rigs.set_names import plainest
from ...keys import flattening
from ...keys.clips import Clip
from ...keys.controls import Control
from ...keys.ledger import Layer
from ...rig import probing
from ...rig.sandbox import Sandbox, sandbox
from ...rig.wiring import Circuit, Node, Wiring
from ..protocol import Character
from . import drivers
from .drawings import Drawings, require
from .medium import Arrangement, Sights, Switch

_MOST_TRIED = 6  # controls
_MOST_WHOLE = 128  # either side of 0
_SAMPLES = 200
_REACHES = (0.1, 1.0, 10.0, 100.0)  # of a slider that has no limits of its own


@dataclass(frozen=True)
class Selector:
    control: Control
    values: Mapping[str, float]  # by the drawings' names

    def reached(self, found: Drawings) -> Drawings:
        """Sets that hang on another control of the rig follow by themselves."""
        sets = {t: {s: n for s, n in own.items() if n in self.values} for t, own in found.sets.items()}
        sets = {title: own for title, own in sets.items() if own}
        start = found.start if found.start in sets else plainest(sets)[0]
        named = {title: [name for name in found.named[title] if name in self.values] for title in sets}
        return replace(found, sets=sets, start=start, named=named)

    def arrange(self, obj: bpy.types.Object, found: Drawings) -> Arrangement:
        rest = self.values[found.shown_for(Shape.REST)]
        values = [self.values.get(name, rest) for name in found.names]
        return Arrangement(
            found,
            {(3, self.control.path, self.control.index): Switch(self.control, values)},
            f"{len(found.used)} mouths, through '{self.control.label}'",
            layout=str(sorted(self.values.items())),
            warnings=require(obj, found),
        )


class _TheirWiring(Wiring):
    """A selector that we drive, for Mouth Set, is a control all the same."""

    def driver_of(self, node: Node) -> Any:
        return None if isinstance(node, Control) and drivers.is_ours(node) else super().driver_of(node)


def find(character: Character, found: Drawings, sights: Sights) -> Selector | None:
    driven = {name: own for name, own in _driven(sights).items() if name in found.known}
    if len(driven.keys() & found.used) < FEWEST:
        return None
    circuit = Circuit(_TheirWiring(), [control for own in driven.values() for control in own])
    measured = probing.measured_once(
        character.speaker, circuit, f"selector {list(driven)}", lambda _: (_measure(circuit, driven), ())
    )
    place, values = measured or (0, {})
    return Selector(circuit.controls[place], values) if len(values.keys() & found.used) >= FEWEST else None


def owners(sights: Sights) -> list[bpy.types.ID]:
    """Those of a selector that has our keys."""
    wiring = _TheirWiring()
    behind = dict.fromkeys(c for own in _driven(sights).values() for s in own for c in _controls(wiring, s))
    clip = Clip(Layer.SPEECH, dict.fromkeys(control.owner for control in behind))
    return list(dict.fromkeys(c.owner for c in behind if clip.has(c) or flattening.flat_action(c.owner)))


def _driven(sights: Sights) -> dict[str, list[Control]]:
    found = {name: list(filter(drivers.decides, own)) for name, own in sights.items()}
    return {name: own for name, own in found.items() if own}


def _controls(wiring: Wiring, sight: Control) -> list[Control]:
    return [
        control
        for control in wiring.candidates(sight)
        if isinstance(control.owner, bpy.types.Object | bpy.types.Armature) and not control.is_quaternion
    ]


def _measure(circuit: Circuit, driven: Sights) -> tuple[int, dict[str, float]] | None:
    uses = Counter(
        control
        for own in driven.values()
        for control in dict.fromkeys(c for sight in own for c in _controls(circuit.wiring, sight))
    )
    tried = [control for control, count in uses.most_common(_MOST_TRIED) if count >= FEWEST]
    results: list[tuple[Control, dict[str, float]]] = []
    with sandbox(circuit) as box:
        # At their defaults first, so that the result is the same whichever view is showing.
        for homes in ({c: c.default() for c in tried}, {c: c.read() for c in tried}):
            for control in tried:
                box.move(homes)
                results += [(control, _sweep(box, control, each, driven)) for each in _sweeps(control)]
            if any(len(values) >= FEWEST for _, values in results):
                control, values = max(results, key=lambda result: len(result[1]))
                return circuit.controls.index(control), values
    return None


def _sweeps(control: Control) -> Iterator[list[float]]:
    """The plainest first."""
    low, high = control.limits(soft=True)
    if not control.is_transform:
        yield [float(n) for n in range(-_MOST_WHOLE, _MOST_WHOLE + 1) if low <= n <= high]
    if not control.is_whole:
        for ends in dict.fromkeys((max(low, -reach), min(high, reach)) for reach in _REACHES):
            yield np.linspace(*ends, _SAMPLES + 1).round(6).tolist()


def _sweep(box: Sandbox, control: Control, places: Sequence[float], driven: Sights) -> dict[str, float]:
    """For each drawing that it shows, the middle of a stretch on which no other of them does."""
    seen = []
    for place in places:
        box.move({control: place})
        seen.append({name for name, own in driven.items() if all(_lets_see(c, box.read(c)) for c in own)})
    always = set.intersection(*seen) if seen else set()
    stretches = [
        (names, [place for place, _ in own])
        for names, own in groupby(zip(places, seen, strict=True), key=lambda each: each[1] - always)
    ]
    values: dict[str, float] = {}
    for names, own in sorted(stretches, key=lambda each: -len(each[0])):
        # One that runs on past the slider's end is taken just inside it.
        at = -2 if own[0] == places[0] else 1 if own[-1] == places[-1] else len(own) // 2
        values |= dict.fromkeys(names, own[at] if len(own) > 2 else own[0])
    # A view shows many drawings at once, and tells none apart.
    return values if len(set(values.values())) > max(1, len(values) / 4) else {}


def _lets_see(sight: Control, value: float) -> bool:
    if "hide" in sight.path.rpartition(".")[2]:
        return value < 1
    return abs(value) > (1e-4 if sight.is_scale else 0.95)
