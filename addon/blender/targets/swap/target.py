"""Assesses, plans, writes and clears the constant keys that swap drawings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import bpy

from ....errors import TargetError
from ....motion.curves import Interpolation
from ....progress import Progress
from ....stamps import stamp
from ... import blend_file
from ...keys import clips, flattening, mixing, stack
from ...keys.clips import Channel, Clip, Slot
from ...keys.controls import Address
from ...keys.ledger import Layer
from ...rig.parts import Census
from ..protocol import Character, Job, Plan
from ..speech_keys import KeyedAssessment, SpeechKeys
from . import card, chooser, drivers, material, time_offsets
from .drawings import Drawings
from .medium import Medium
from .planning import drawings_in_reach, keying_of, owners_of

# Those that time a drawing.
_SETTINGS = ("engine", "preset", "softness", "lead", "min_hold", "rest_after", "step")


class SwapAssessment(KeyedAssessment):
    def __init__(self, job: Job, medium: Medium, kind: str) -> None:
        self.job, self.medium, settings = job, medium, job.character.settings
        self.keying = keying = keying_of(job, medium, kind)
        for control in (s.control for s in keying.arrangement.switches.values() if not s.is_ours):
            if control and drivers.decides(control):
                raise TargetError(
                    f"A driver of yours on '{stack.title(control.owner)}' also chooses the mouth, and would "
                    "hide the lip sync. Delete it, or let one control of the rig show each mouth in turn."
                )
        self.playing: dict[bpy.types.ID, list[Address]] = {}
        for control in keying.controls.values():
            self.playing.setdefault(control.owner, []).append(control.address)
        for owner, addresses in self.playing.items():
            stack.check(owner, () if flattening.flat_action(owner) else addresses)
        self.owners = list(dict.fromkeys((*self.playing, *_owners(medium, job.character.speaker))))
        timing = {name: value for name, value in settings.changed().items() if name in _SETTINGS}
        self.speech = SpeechKeys(
            job,
            self.owners,
            stamp(timing, *keying.rig),
            classic_is_bands=False,
            shows_moods=keying.shows_moods,
            own_moods=keying.own_moods,
        )
        self.as_active = settings.placement != "nla"

    def plan(self, progress: Progress) -> Plan:
        speech, keying, character = self.speech, self.keying, self.job.character
        for owner in (*self.owners, character.speaker) if keying.shows_moods else self.owners:
            stack.check_not_tweaked(owner)
        arranged, clip = keying.arrangement, speech.clip
        set_up = self.medium.prepare(self.job, arranged)
        standing = keying.standing(clip, speech.note("layout"))
        if standing is None and (speech.triage.kept or self.job.scope.frame_range):
            raise TargetError(
                f"The mouths of '{character.name}' have changed, so the keys that this bake leaves alone "
                "would show the wrong ones. Bake all frames of all its lines, unlocked, or Clear it first."
            )
        old, kept = standing or ({}, [])
        revised = speech.revise(
            old,
            keying.rests,
            lambda own, beside: keying.perform(own, beside, speech.settings),
            Interpolation.CONSTANT,
            what=arranged.what,
            adopt=keying.adopt,
        )
        unused = (
            channel for own in clip.channels.values() for channel in own.values() if channel not in kept
        )
        loses_edits = revised.loses_edits or any(channel.edits for channel in unused)
        loses_edits |= bool(old and not kept and clip.has_modifiers())
        befores = {
            n: clip.written[c.owner][c.address].before for n, c in keying.controls.items() if clip.has(c)
        }

        def write() -> list[str]:
            warnings = clip.keep_copy() if loses_edits else []
            for owner in self.owners:
                stack.leave_tweak_mode(owner)
            slots: dict[bpy.types.ID, dict[Address, Channel]] = {}
            for pencil, offsets in arranged.offsets.items():
                time_offsets.make(pencil, offsets)
            with material.watching_edits(character.speaker):
                for name, (control, rest) in keying.set_up(set_up).items():
                    before = befores[name] if name in befores else control.read()
                    if rest is not None:
                        control.set(before := rest)
                    channel = replace(revised.channels[name], before=before, group="Mouth")
                    slots.setdefault(control.owner, {})[control.address] = channel
                owners = list(dict.fromkeys((*slots, *_owners(self.medium, character.speaker))))
                notes = {"layout": keying.layout, "artwork": arranged.artwork}
                warnings += clips.write(
                    Layer.SPEECH,
                    character.name,
                    [Slot((owner,), channels) for owner, channels in slots.items()],
                    owners,
                    blend="REPLACE",
                    as_active=self.as_active,
                    moves=revised.moves,
                    notes=revised.notes | keying.notes | notes,
                )
                keying.finish()
            for owner in owners:
                mixing.settle(owner)
            character.note_baked()
            return warnings

        return Plan(
            revised.summary,
            write,
            (*revised.warnings, *arranged.warnings, *keying.warnings()),
            revised.only_follows and not loses_edits,
            loses_edits,
        )

    def _is_in_order(self) -> bool:
        speech, keying = self.speech, self.keying
        if speech.clip.is_version_1 or speech.is_flat or any(map(stack.tweaked, self.owners)):
            return True
        return (
            keying.arrangement.is_intact
            and all(time_offsets.has(*each) for each in keying.arrangement.offsets.items())
            and len(keying.controls) == len(keying.rests)
            and all(map(speech.clip.has, keying.controls.values()))
            and speech.note("artwork") == keying.arrangement.artwork
            and speech.clip.is_placed(self.playing, as_active=self.as_active)
            and keying.is_intact
        )


def _owners(medium: Medium, obj: bpy.types.Object) -> list[bpy.types.ID]:
    return list(dict.fromkeys((*owners_of(medium, obj), *chooser.owners(obj))))


@dataclass(frozen=True)
class SwapTarget:
    name: str
    medium: Medium
    moves_in_silence = False

    def identity(self, census: Census, obj: bpy.types.Object) -> bpy.types.Object:
        return self.medium.parts(obj)[0]

    def parts(self, census: Census, obj: bpy.types.Object) -> Sequence[bpy.types.Object]:
        return [obj, *self.medium.parts(obj), *filter(None, [chooser.holder_of(obj)])]

    def settings_owners(self, census: Census, obj: bpy.types.Object) -> Sequence[bpy.types.Object]:
        return [obj]

    def drawings(self, character: Character) -> Drawings:
        """Its start is the set that Mouth Set has now."""
        found, _ = drawings_in_reach(character, self.medium)
        return replace(found, start=chooser.chosen(chooser.holder_of(character.speaker), found))

    def choose_set(self, character: Character, name: str, frame: int | None) -> None:
        found, _ = drawings_in_reach(character, self.medium)
        found = replace(
            found, start=keying_of(Job(character), self.medium, self.name).arrangement.drawings.start
        )
        chooser.choose(character.scene, character.speaker, found, name, frame)

    def describe(self, character: Character) -> str:
        found = keying_of(Job(character), self.medium, self.name).arrangement.drawings
        sets = f", in {len(found.sets)} sets" if len(found.sets) > 1 else ""
        return f"{len(found.used)} mouths, as {self.name}{sets}"

    def owners(self, character: Character) -> Sequence[bpy.types.ID]:
        return _owners(self.medium, character.speaker)

    def files_made(self) -> Sequence[Path]:
        ours = (image for image in bpy.data.images if image.source == "SEQUENCE" and image.get(card.TAG))
        return [blend_file.absolute(image.filepath).parent for image in ours if self.name == "images"]

    def assess(self, job: Job) -> SwapAssessment:
        return SwapAssessment(job, self.medium, self.name)

    def clear(self, character: Character) -> tuple[bool, list[str]]:
        clip = Clip(Layer.SPEECH, (owner for owner in self.owners(character) if owner.is_editable))
        for owner in clip.players:
            stack.check_not_tweaked(owner)
        for owner in clip.players:
            stack.leave_tweak_mode(owner)
        clip = Clip(Layer.SPEECH, clip.players)
        warnings = clip.keep_copy() if clip.is_edited() else []
        clips.remove(clip)
        for owner in clip.players:
            mixing.settle(owner)
        chooser.take_down(character.speaker)
        return bool(clip), warnings + self.medium.take_down(character.speaker)
