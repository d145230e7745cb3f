"""Bakes characters: assesses all, does the slow work, plans all, and only then writes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import bpy

from ...errors import MouthwrightError, SettingError, TargetError
from ...pipeline.triage import LineState, Scope
from ...progress import Progress, Steps, finish, in_turn, no_progress, part_of
from .. import compat, store
from ..dialogue import lines, takes
from ..dialogue.lines import SceneLine
from ..report import BakeReport
from ..targets import drafts, voice_level
from ..targets.face import company
from ..targets.protocol import Assessment, Character, Job, Plan
from . import clearing, flatten
from .cast import Cast, Identity

ANALYSIS_SHARE = 0.6
SLOW_SHARE = 0.95  # of what is left after the analysis


class Bake:
    """What one press of a button asks for. Making one checks it, and changes nothing that plays."""

    def __init__(
        self,
        scene: bpy.types.Scene,
        obj: bpy.types.Object | None = None,
        *,
        line_id: str | None = None,
        frame_range: tuple[int, int] | None = None,
        blend_path: Path | None = None,
        takes_spare_line: bool = True,
        synced: Sequence[SceneLine] = (),
        puts_off_acting: bool = False,
    ) -> None:
        """One line, one character or everyone. blend_path: where the file is about to be saved.

        synced: the scene's lines, if the caller has just synced them.
        """
        if frame_range and frame_range[1] - frame_range[0] < 2:
            raise SettingError(
                f"Frames {frame_range[0]} to {frame_range[1]} leave nothing to bake. Give a longer range."
            )
        self.scene, self.cast = scene, Cast(scene, synced or lines.sync(scene))
        scope = Scope(frozenset([line_id]) if line_id else None, frame_range, puts_off_acting=puts_off_acting)
        obj = _speaker_of(lines.find(scene, line_id, self.cast.lines)) if line_id else obj
        characters = [self._with_lines(obj, takes_spare_line)] if obj else self._everyone()
        self.jobs = [Job(character, scope, blend_path) for character in characters if _speaks(character)]
        # Whoever has lost their last line loses all of the bake.
        self.silent = [character for character in characters if not _speaks(character)]
        if obj:
            self._add_former_speakers(characters[0], scope, blend_path)
        self.assessments = [_assess(job) for job in self.jobs]

    @property
    def to_analyse(self) -> list[SceneLine]:
        return takes.stale([line for assessment in self.assessments for line in assessment.to_analyse])

    def hand_edited(self) -> list[str]:
        """The characters whose hand edits it would replace."""
        pairs = zip(self.jobs, self.assessments, strict=True)
        return [job.character.name for job, assessment in pairs if assessment.replaces_hand_edits()]

    def slow_work(self) -> list[Steps[None]]:
        """What run() would take long over, besides the analysis. It may be run beforehand."""
        return self._slow_work(self._due())

    def run(
        self, *, extend: bool = False, spares_hand_edits: bool = False, progress: Progress = no_progress
    ) -> BakeReport:
        """extend lengthens the scene to fit the lines."""
        scene, old_end = self.scene, self.scene.frame_end
        analysed = ANALYSIS_SHARE if (to_analyse := self.to_analyse) else 0
        if takes.analyse(to_analyse, part_of(progress, 0, analysed)):
            company.forget()
            self.assessments = [_assess(job) for job in self.jobs]
        ends = [end for assessment in self.assessments if (end := assessment.last_frame()) is not None]
        last_frame = compat.end_frame_for(scene, max(ends)) if ends else None
        try:
            if extend and last_frame is not None and last_frame > old_end:
                scene.frame_end = last_frame
                self.assessments = [_assess(job) for job in self.jobs]
            notes = self._notes()  # a write frees the strips and curves that the assessments hold
            plans = self._plan(part_of(progress, analysed, 1))
            if spares_hand_edits and any(plan.loses_edits for plan in plans):
                raise TargetError("Keys that you have edited would be replaced, so they stay until you bake.")
            earlier = filter(None, (clearing.left_behind(self.cast, job.character) for job in self.jobs))
            warnings = [warning for each in earlier for warning in each.target.clear(each)[1]]
            warnings += [warning for plan in plans for warning in (*plan.warnings, *plan.write())]
        except BaseException:
            scene.frame_end = old_end
            raise
        finally:
            drafts.discard()
        for job in self.jobs:
            for line in job.character.lines:
                line.line.speaker = line.line.speaker or job.character.speaker
        cleared = [clearing.clear_own(character) for character in self.silent]
        if plans or cleared:
            scene.view_layers[0].update()
        summaries = [plan.summary for plan in plans] + [report.summary for report in cleared]
        if not summaries:
            alone = len(self.jobs) == 1
            summaries = [
                f"'{self.jobs[0].character.name}' is up to date." if alone else "Everyone is up to date."
            ]
        warnings += [warning for report in cleared for warning in report.warnings] + notes
        return BakeReport(" ".join(summaries), tuple(dict.fromkeys(warnings)), last_frame)

    def _due(self) -> list[tuple[Job, Assessment]]:
        return [pair for pair in zip(self.jobs, self.assessments, strict=True) if pair[1].is_due()]

    def _slow_work(self, due: Sequence[tuple[Job, Assessment]]) -> list[Steps[None]]:
        for job, _ in due:
            flatten.check_unedited(job.character)
        return [steps for _, assessment in due if (steps := assessment.slow_work())]

    def _plan(self, progress: Progress) -> list[Plan]:
        due = self._due()
        if slow_work := self._slow_work(due):
            finish(in_turn(slow_work), part_of(progress, 0, SLOW_SHARE))
            progress = part_of(progress, SLOW_SHARE, 1)
        flat = [job for job, _ in due if flatten.is_flat(job.character)]
        plans = []
        for index, (job, assessment) in enumerate(due):
            share = part_of(progress, index / len(due), (index + 1) / len(due))
            plans.append(_unflattening(job, share) if job in flat else assessment.plan(share))
        return plans

    def _with_lines(self, obj: bpy.types.Object, takes_spare_line: bool) -> Character:
        """A character with no line takes the only one that has no speaker."""
        character = self.cast.character_of(obj)
        if _has_lines(character) or _is_baked_elsewhere(character) or not takes_spare_line:
            return character
        spare = [line for line in self.cast.lines if not line.line.speaker and line.is_heard]
        if len(spare) == 1 and not spare[0].line.baked_for:
            return replace(character, lines=spare)
        if character.target.moves_in_silence or self._identity(character) in map(
            self._identity, self._baked()
        ):
            return character
        if len(spare) != 1:
            raise TargetError(
                f"'{obj.name}' has no lines. Import audio or cues, or make it a line's speaker."
            )
        return replace(character, lines=spare)

    def _everyone(self) -> list[Character]:
        found = {
            identity: character for identity, character in self.cast.speaking.items() if _has_lines(character)
        }
        found = found | {self._identity(c): c for c in self._baked() if self._identity(c) not in found}
        if not found:
            raise TargetError(
                f"No line in the scene '{self.scene.name}' has a speaker. "
                "Give a sound or cues to a character."
            )
        return list(found.values())

    def _add_former_speakers(self, character: Character, scope: Scope, blend_path: Path | None) -> None:
        """A line that was given to this character leaves whoever had it, and only that line does."""
        taken: dict[bpy.types.Object, set[str]] = {}
        for line in character.lines:
            former = line.line.baked_for
            if (
                not former
                or former not in self.cast.census.objects
                or line.id not in (scope.only or [line.id])
            ):
                continue
            if self.cast.identify(former)[1] != self._identity(character):
                taken.setdefault(former, set()).add(line.id)
        for former, line_ids in taken.items():
            other = self.cast.character_of(former)
            if _speaks(other):
                self.jobs.append(Job(other, replace(scope, only=frozenset(line_ids)), blend_path))
            elif not scope.frame_range:
                self.silent.append(other)

    def _baked(self) -> list[Character]:
        speakers = (item.speaker for item in store.stored_data(self.scene).baked_speakers)
        return [self.cast.character_of(obj) for obj in speakers if obj and obj in self.cast.census.objects]

    def _identity(self, character: Character) -> Identity:
        return self.cast.identify(character.speaker)[1]

    def _notes(self) -> list[str]:
        locked = [
            f"'{line.label}' has changed, but is locked, so its keys stay. Unlock it to bake it again."
            for job, assessment in zip(self.jobs, self.assessments, strict=True)
            for line in job.character.lines
            if line.line.locked and assessment.states.get(line.id) is LineState.CHANGED
        ]
        return locked + [
            f"The speaker of '{line.label}' was deleted, so the line is skipped. Give it another."
            for line in self.cast.lines
            if line.line.speaker and line.line.speaker not in self.cast.census.objects and line.is_heard
        ]


def remove_line(scene: bpy.types.Scene, line_id: str) -> BakeReport:
    """With its strip and its keys. No other line is baked."""
    line = lines.find(scene, line_id)
    label, former = line.label, line.line.baked_for
    lines.remove_line(scene, line_id)
    warnings: Sequence[str] = ()
    if former and scene in former.users_scene:
        character = Cast(scene).character_of(former)
        try:
            if not _speaks(character):
                warnings = clearing.clear_own(character).warnings
            elif not flatten.is_flat(character):
                assessment = _assess(Job(character, Scope(frozenset([line_id]))))
                if assessment.slow_work():
                    warnings = [f"'{character.name}' moves to it until the next bake."]
                else:
                    warnings = assessment.plan(no_progress).write()
        except MouthwrightError as error:
            warnings = [f"Its keys stay until the next bake. {error}"]
    return BakeReport(f"Removed '{label}'.", tuple(warnings))


def _speaker_of(line: SceneLine) -> bpy.types.Object:
    if line.line.locked:
        raise TargetError(f"'{line.label}' is locked, so its keys stay. Unlock it first.")
    if not line.speaker:
        raise TargetError(f"'{line.label}' has no speaker. Give it one.")
    return line.speaker


def _has_lines(character: Character) -> bool:
    return any(not line.is_lost for line in character.lines)


def _speaks(character: Character) -> bool:
    return _has_lines(character) or character.target.moves_in_silence or _is_baked_elsewhere(character)


def _is_baked_elsewhere(character: Character) -> bool:
    """For lines of another scene, whose keys must stay."""
    parts = {character.speaker, *character.target.parts(character.census, character.speaker)}
    others = (scene for scene in bpy.data.scenes if scene != character.scene)
    return any(line.baked_for in parts for scene in others for line in store.stored_data(scene).lines)


def _assess(job: Job) -> Assessment:
    store.check_version(job.character.settings_owner)
    assessment = voice_level.assess(job)
    for problem in assessment.problems:
        raise problem
    return assessment


def _unflattening(job: Job, progress: Progress) -> Plan:
    """The layers play as the flat Action did, so they may come back before the plan is known to hold."""
    flatten.unflatten(job.character)
    plan = _assess(job).plan(progress)
    note = f"'{job.character.name}' is back in layers for this bake. Flatten it again when you are done."
    return replace(plan, warnings=(*plan.warnings, note))
