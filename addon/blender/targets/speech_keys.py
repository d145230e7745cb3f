"""A character's speech keys against its lines: what a face and swapped drawings share."""

import math
from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import bpy

from ...errors import MouthwrightError, TargetError
from ...motion import keyframes
from ...motion.curves import Interpolation
from ...motion.keyframes import Keyframes
from ...pipeline.dialogue import Line, heard_span, speech_span
from ...pipeline.revision import Piece, Revision, revise
from ...pipeline.stored import Analysis
from ...pipeline.triage import BakedLine, LineState, Span, WantedLine, overlap, triage
from ...rigs.rig import Rig
from .. import compat, store
from ..dialogue import lines, soundtrack, takes
from ..dialogue.lines import SceneLine
from ..dialogue.strips import LAST_FRAME
from ..keys import flattening, ledger
from ..keys.clips import Channel, Clip
from ..keys.ledger import Layer
from . import version1
from .directing import Director
from .protocol import Assessment, Job
from .records import CurveId, baked_line, fits, packed, unpacked, wanted_line

Perform = Callable[[Sequence[Line], Sequence[Line]], Mapping[CurveId, Keyframes]]
"""From a line's own stretches, and those of the lines beside it, to its keys."""

NEIGHBOUR_S = 0.8  # lines whose speech comes this near shape each other's ends


@dataclass(frozen=True)
class Revised:
    channels: dict[CurveId, Channel]
    lines: list[BakedLine]
    moves: list[tuple[Span, int]]
    notes: dict[str, object]  # to be stored with the keys
    loses_edits: bool
    summary: str
    warnings: list[str] = field(default_factory=list)
    only_follows: bool = False  # lines were moved clear of all others, or removed, and none was written


class SpeechKeys:
    layer = Layer.SPEECH

    def __init__(
        self,
        job: Job,
        owners: Sequence[bpy.types.ID],
        performance: str,
        *,
        classic_is_bands: bool,
        expressions: Rig | None = None,
        is_played_anew: bool = False,
        shows_moods: bool = False,
        own_moods: Mapping[str, int] | None = None,
    ) -> None:
        """performance: a stamp of the settings and the rig. is_played_anew: otherwise than version 1 did."""
        self.job, self.character, self.settings = job, job.character, job.character.settings
        self.clip = Clip(self.layer, owners)
        self.director = Director(job.character, expressions, shows_moods=shows_moods, own_moods=own_moods)
        self._classic_is_bands = classic_is_bands
        self._put_away = [flattening.put_away(o, self.layer) for o in owners if flattening.flat_action(o)]
        self._analyses: dict[tuple[str, bool], Analysis] = {}
        self.heard = {line.id: line for line in self.character.lines if line.is_heard}
        self.baked = [baked_line(entry) for entry in self.note("lines") or ()]
        unreadable: dict[str, MouthwrightError] = {}
        wanted = []
        for line in self.heard.values():
            try:
                wanted.append(wanted_line(line, performance + self._direction_of(line)))
            except MouthwrightError as error:
                unreadable[line.id] = error
                olds = (old for old in self.baked if old.line_id == line.id)
                wanted += [WantedLine(line.id, line.label, o.source, o.fingerprint, o.anchor) for o in olds][
                    :1
                ]
        if self.clip.is_version_1:
            directed = [
                name for name, line in self.heard.items() if is_played_anew or self._direction_of(line)
            ]
            self.baked = version1.baked_lines(self.character, wanted, self._extents, directed)
        elsewhere = self._in_other_scenes({line.line_id: line for line in wanted})
        self.triage = triage(
            wanted,
            self.baked,
            elsewhere,
            job.scope,
            is_polished=lambda line: bool(self._edits_in(line)),
            step=self.settings.step,
        )
        self.states = self.triage.states | dict.fromkeys(unreadable, LineState.UNREADABLE)
        only = job.scope.only
        self.problems = [
            error
            for line_id, error in unreadable.items()
            if (only is None or line_id in only) and not self.heard[line_id].line.locked
        ]

    @property
    def is_flat(self) -> bool:
        return bool(self._put_away)

    @property
    def to_analyse(self) -> list[SceneLine]:
        """Also a line that was given the sound or the cues that it had: its keys stand, but it is unheard."""
        unheard = (
            name
            for name, line in self.heard.items()
            if self.states[name] is LineState.BAKED and line.strip and not line.take.heard
        )
        due = (self.heard[name] for name in (*self.triage.fresh, *unheard))
        return [line for line in due if not self._is_solved(line)]

    def states_given(self, is_in_order: Callable[[], bool]) -> dict[str, LineState]:
        """No line counts as baked while something that they all need is amiss, which no lock holds up."""
        if self.triage.is_due or is_in_order():
            return self.states
        unlocked = (name for name, line in self.heard.items() if not line.line.locked)
        return self.states | {n: LineState.CHANGED for n in unlocked if self.states[n] is LineState.BAKED}

    def note(self, name: str) -> Any:
        flat = next(filter(None, self._put_away), None)
        return ledger.note(flat, name) if flat else self.clip.note(name)

    def replaces_hand_edits(self) -> bool:
        first, last = self.job.scope.frame_range or (-math.inf, math.inf)
        rewritten = (old for old in self.triage.dropped if old.line_id in self.heard)
        return any(first < frame < last for old in rewritten for frame in self._edits_in(old))

    def last_frame(self) -> int | None:
        ends = [old.heard[1] + shift for old, shift in self.triage.kept.items() if old.line_id in self.heard]
        ends += [heard_span(self.played(line_id))[1] for line_id in self.triage.fresh]
        return max(ends, default=None)

    def played(self, line_id: str) -> list[Line]:
        line = self.heard[line_id]
        return self.director.played(line, self._analysis(line))

    def revise(
        self,
        old: Mapping[CurveId, Channel],
        rests: Mapping[CurveId, float],
        perform: Perform,
        interpolation: Interpolation,
        *,
        what: str,
        adopt: Callable[[dict[CurveId, Keyframes]], dict[CurveId, Keyframes]] | None = None,
    ) -> Revised:
        """what: names the things that are keyed, for the report. adopt: renews the keys of muted lines."""
        soundtrack.check(heard for line_id in self.triage.fresh if (heard := self.heard[line_id].heard))
        warnings, parked = self._warnings(), dict(self.note("parked") or {})
        if adopt:
            parked = {name: e | {"keys": packed(adopt(unpacked(e["keys"])))} for name, e in parked.items()}
        unparked: list[float] = []

        def piece_of(line_id: str) -> Piece[CurveId]:
            wanted, line, own = self.triage.wanted[line_id], self.heard[line_id], self.played(line_id)
            heard, speech = heard_span(own), speech_span(own)
            if max(map(abs, heard)) > LAST_FRAME:
                raise TargetError(f"'{line.label}' runs past Blender's last frame. Split the scene.")
            entry = parked.pop(line_id, None)
            if entry and entry["line"]["fingerprint"] == wanted.fingerprint and not self.job.scope.only:
                shift = wanted.anchor - entry["line"]["anchor"]
                unparked.extend(frame + shift for frame in entry["edits"])
                curves = {
                    name: keyframes.shifted(keys, shift) for name, keys in unpacked(entry["keys"]).items()
                }
                return Piece(curves, heard, speech, baked_line(entry["line"]).shifted(shift).window)
            warnings.extend(takes.warnings_of(line, self._analysis(line)))
            keys = perform(own, self._beside(line_id, speech))
            reach = round(NEIGHBOUR_S * own[0].clock.fps) + self.settings.step
            ends = [frame for each in keys.values() for frame in keyframes.frames_of(each)[[0, -1]].tolist()]
            first = min(heard[0], max(math.floor(min(ends, default=heard[0])), speech[0] - reach))
            last = max(heard[1], min(math.ceil(max(ends, default=heard[1])), speech[1] + reach))
            return Piece(keys, heard, speech, (first, last))

        start = compat.key_span(self.character.scene)[0]
        revision = revise(
            {name: channel.keys for name, channel in old.items()},
            rests,
            self.triage,
            piece_of,
            interpolation=interpolation,
            frame_range=self.job.scope.frame_range,
            # glTF slides an animation that has keys before frame 0, which would put it out of sync.
            earliest=0 if start >= 0 else -math.inf,
        )
        channels, loses_edits = {}, any(channel.edits for name, channel in old.items() if name not in rests)
        for name, keys in revision.curves.items():
            edits = [revision.carried(frame) for frame in (old[name].edits if name in old else ())]
            loses_edits |= None in edits
            carried = [frame for frame in edits if frame is not None]
            before = old[name].before if name in old else rests[name]
            channels[name] = Channel(keys, before, sorted({*carried, *unparked}))
        muted = {line.id for line in self.character.lines if not line.is_heard and not line.is_lost}
        parked = {line_id: entry for line_id, entry in parked.items() if line_id in muted} | self._park(
            old, muted
        )
        notes: dict[str, object] = {"lines": [asdict(line) for line in revision.lines], "parked": parked}
        return Revised(
            channels,
            revision.lines,
            [(span, shift) for span, shift in revision.moves if shift],
            notes,
            loses_edits,
            self._summary(revision, what),
            warnings,
            self._only_follows(revision),
        )

    @cached_property
    def _edits(self) -> list[float]:
        return self.clip.edits()

    def _direction_of(self, line: SceneLine) -> str:
        return self.director.stamp(line) if self.layer is Layer.SPEECH else ""

    def _is_solved(self, line: SceneLine) -> bool:
        """Whether the band solver plays it. A style alone never sets aside cues that the user gave."""
        is_classic = self._classic_is_bands and self.settings.is_classic
        has_cues = line.take.imported or line.take.edits
        return bool(line.strip) and (self.settings.engine == "bands" or (is_classic and not has_cues))

    def _analysis(self, line: SceneLine) -> Analysis:
        key = line.line.take, self._is_solved(line)
        if key not in self._analyses:
            is_classic = self.settings.is_classic
            self._analyses[key] = takes.solved(line, classic=is_classic) if key[1] else takes.heard_of(line)
        return self._analyses[key]

    def _extents(self, line: SceneLine) -> tuple[Span, Span]:
        played = takes.played(line, takes.heard_of(line))
        if line.strip and not line.take.heard:
            heard = math.floor(line.clock.first), math.ceil(line.clock.last) - 1
            return heard, heard
        return heard_span(played), speech_span(played)

    def _beside(self, line_id: str, speech: Span) -> list[Line]:
        reach = round(NEIGHBOUR_S * compat.key_fps(self.character.scene))
        near = speech[0] - reach, speech[1] + reach
        return [
            line
            for other, span in self._standing.items()
            if other != line_id and overlap(span, near)
            for line in self.played(other)
        ]

    @cached_property
    def _standing(self) -> dict[str, Span]:
        """Where each line speaks that will be up to date after the bake."""
        spans = {line_id: speech_span(self.played(line_id)) for line_id in self.triage.fresh}
        for old, shift in self.triage.kept.items():
            line = self.triage.wanted.get(old.line_id)
            if (
                line
                and old.shifted(shift).is_of(line)
                and self.states[old.line_id] is not LineState.UNREADABLE
            ):
                spans[old.line_id] = old.shifted(shift).speech
        return spans

    def _in_other_scenes(self, wanted: Mapping[str, WantedLine]) -> dict[BakedLine, str]:
        """The lines whose keys another scene plays, as the character is in both."""
        character, found = self.character, {}
        doubtful = [o for o in self.baked if o.line_id not in wanted or not o.is_of(wanted[o.line_id])]
        for scene in bpy.data.scenes if doubtful else ():
            listed = store.stored_data(scene).lines
            if scene == character.scene or not any(old.line_id in listed for old in doubtful):
                continue
            parts = {character.speaker, *character.target.parts(character.census, character.speaker)}
            heard = (line for line in lines.placed(scene) if line.is_heard and line.speaker)
            theirs = {line.id: line for line in heard if parts & {line.speaker, line.line.baked_for}}
            for old in (old for old in doubtful if old.line_id in theirs):
                # A copy of the scene has the same ids. The keys are those of the line that they fit.
                if old.line_id not in wanted or fits(old, theirs[old.line_id]):
                    found[old] = scene.name
        return found

    def _edits_in(self, line: BakedLine) -> list[float]:
        return [frame for frame in self._edits if line.window[0] - 1 < frame < line.window[1] + 1]

    def _park(self, old: Mapping[CurveId, Channel], muted: Collection[str]) -> dict[str, object]:
        """The keys of polished or locked lines that were muted, to come back when they are heard again."""
        parked: dict[str, object] = {}
        locked = {line.id for line in self.character.lines if line.line.locked}
        for line in (line for line in self.triage.dropped if line.line_id in muted):
            edits = self._edits_in(line)
            if edits or line.line_id in locked:
                keys = {name: keyframes.between(channel.keys, *line.window) for name, channel in old.items()}
                parked[line.line_id] = {"line": asdict(line), "edits": edits, "keys": packed(keys)}
        return parked

    def _only_follows(self, revision: Revision[CurveId]) -> bool:
        kept = self.triage.kept
        collides = any(
            overlap(old.speech, other.speech) != overlap(old.shifted(shift).speech, other.shifted(by).speech)
            for old, shift in kept.items()
            if shift
            for other, by in kept.items()
        )
        return self.triage.is_due and not (revision.written or collides or self.clip.is_version_1)

    def _warnings(self) -> list[str]:
        warnings = [
            f"The bands engine follows the sound of '{line.label}', not its cues. Choose Speech to use them."
            for line in map(self.heard.__getitem__, self.triage.fresh)
            if self._is_solved(line) and line.take.imported
        ]
        if not self.heard and any(not line.is_lost for line in self.character.lines):
            warnings.append(
                f"Every line of '{self.character.name}' is muted, so it rests. Unmute one to hear it."
            )
        return warnings

    def _summary(self, revision: Revision[CurveId], what: str) -> str:
        name, written = self.character.name, {line.line_id for line in revision.written}
        moved = sum(1 for old, shift in self.triage.kept.items() if shift and old.line_id not in written)
        removed = sum(1 for old in self.triage.dropped if old.line_id and old.line_id not in written)
        counts = {"moved": moved, "removed": removed}
        others = ", ".join(
            f"{count} {'line' if count == 1 else 'lines'} {verb}" for verb, count in counts.items() if count
        )
        if not revision.written:
            return f"Updated '{name}'{f' ({others})' if others else ''}."
        first, last = self.job.scope.frame_range or (
            min(line.heard[0] for line in revision.written),
            max(line.heard[1] for line in revision.written),
        )
        return f"Baked '{name}', frames {first} to {last}{f' ({others})' if others else ''}: {what}."


class KeyedAssessment(Assessment):
    """Of a target whose lines are speech keys."""

    speech: SpeechKeys

    @property
    def states(self) -> Mapping[str, LineState]:
        return self.speech.states_given(self._is_in_order)

    @property
    def problems(self) -> Sequence[MouthwrightError]:
        return self.speech.problems

    @property
    def to_analyse(self) -> Sequence[SceneLine]:
        return self.speech.to_analyse

    def is_due(self) -> bool:
        return self.speech.triage.is_due or self.speech.clip.is_version_1 or not self._is_in_order()

    def replaces_hand_edits(self) -> bool:
        return self.speech.replaces_hand_edits()

    def last_frame(self) -> int | None:
        return self.speech.last_frame()

    @abstractmethod
    def _is_in_order(self) -> bool:
        """Whether all but the lines themselves is as a bake would leave it."""
