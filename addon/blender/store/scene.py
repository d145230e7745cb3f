"""What a scene keeps: its lines, their takes, and the last report."""

from typing import TYPE_CHECKING

import bpy

from ...settings.bake import LineSettings
from ...settings.language import LANGUAGES
from .entries import Entries
from .properties import RELATIVE_PATH, on_change, props, with_properties, with_settings

OF_THE_SCENE = "scene"
_LANGUAGES = [(choice.name, choice.label, choice.help, choice.number) for choice in LANGUAGES]


@with_properties(
    transcript=props.StringProperty(
        name="Words", description="What is said in the whole recording; optional"
    ),
    transcript_text=props.PointerProperty(
        type=bpy.types.Text, name="Text", description="A longer transcript"
    ),
    use_file_beside=props.BoolProperty(
        name="Use NAME.txt",
        description="Without other words, read the text file beside the sound",
        default=True,
    ),
    language=props.EnumProperty(
        name="Language",
        description="The language of this recording's words",
        items=[
            (OF_THE_SCENE, "Scene's Language", "The same as for the scene's other lines", 1000),
            *_LANGUAGES,
        ],
        default=OF_THE_SCENE,
        update=on_change("language"),
        options=set(),
    ),
    imported=props.StringProperty(),
    heard=props.StringProperty(),
    edits=props.StringProperty(),
    fingerprint=props.StringProperty(),
    edited_sound=props.StringProperty(),
    shelf=props.StringProperty(),
    sound_path=props.StringProperty(),
)
class MouthwrightTake(bpy.types.PropertyGroup):
    """One recording's words and analysis, shared by the strips cut from it. Its name is its id."""

    if TYPE_CHECKING:
        transcript: str
        transcript_text: bpy.types.Text | None
        use_file_beside: bool
        language: str
        imported: str  # this and the next two hold the JSON of pipeline.stored
        heard: str
        edits: str
        fingerprint: str  # of all that heard was made from
        edited_sound: str  # the digest of the sound that was last heard or edited
        shelf: str  # the edits of its earlier recordings: see dialogue.shelf
        sound_path: str  # of the sound that all its strips last played


@with_settings(LineSettings, update_of=on_change)
@with_properties(
    label=props.StringProperty(name="Name"),
    take=props.StringProperty(),
    speaker=props.PointerProperty(type=bpy.types.Object, name="Speaker", description="Who says this line"),
    has_strip=props.BoolProperty(),
    start_frame=props.IntProperty(
        name="Start Frame",
        description="Where cues without a sound begin",
        default=1,
        update=on_change("start_frame"),
    ),
    locked=props.BoolProperty(
        name="Lock",
        description="No bake rewrites this line's keys. They still move with its strip",
        options=set(),
    ),
    from_command=props.BoolProperty(),
    baked_for=props.PointerProperty(type=bpy.types.Object),
    baked=props.StringProperty(),
)
class MouthwrightLine(bpy.types.PropertyGroup):
    """A sound strip, or cues alone. Its name is its id, which the strip carries as a custom property."""

    if TYPE_CHECKING:
        label: str
        take: str
        speaker: bpy.types.Object | None
        has_strip: bool
        start_frame: int
        locked: bool
        style: str
        mood: str
        mood_strength: float
        from_command: bool  # so another command may replace it, strip and all
        baked_for: bpy.types.Object | None  # who has its keys
        baked: str  # version 1's stamp of it, until its next bake


@with_properties(speaker=props.PointerProperty(type=bpy.types.Object))
class MouthwrightBakedSpeaker(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        speaker: bpy.types.Object | None


@with_properties(text=props.StringProperty())
class MouthwrightWarning(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        text: str


@with_properties(
    version=props.IntProperty(),
    character=props.PointerProperty(
        type=bpy.types.Object,
        name="Character",
        description="Any part of who speaks; the active object if empty",
    ),
    lines=props.CollectionProperty(type=MouthwrightLine),
    takes=props.CollectionProperty(type=MouthwrightTake),
    baked_speakers=props.CollectionProperty(type=MouthwrightBakedSpeaker),
    active_line=props.IntProperty(name="Line", update=on_change("active_line")),
    pronunciations=props.PointerProperty(
        type=bpy.types.Text, name="Pronunciations", description="Your own, one to a line: Xochitl = so chee"
    ),
    language=props.EnumProperty(
        name="Language",
        description="The language of transcripts and captions",
        items=_LANGUAGES,
        update=on_change("language"),
        options=set(),
    ),
    use_range=props.BoolProperty(
        name="Frame Range", description="Bake only these frames, and keep the keys outside"
    ),
    range_start=props.IntProperty(name="From", default=1),
    range_end=props.IntProperty(name="To", default=250),
    show_timeline=props.BoolProperty(
        name="Lip Sync Lanes",
        description="Show words and mouths in the Timeline and the Dope Sheet",
        default=True,
    ),
    clip_folder=props.StringProperty(
        name="Sounds",
        description="A folder with a sound for each clip. Without one, the character's lines are exported",
        subtype="DIR_PATH",
        options=RELATIVE_PATH,
    ),
    report=props.StringProperty(),
    warnings=props.CollectionProperty(type=MouthwrightWarning),
    report_failed=props.BoolProperty(),
    last_frame=props.IntProperty(),
    follow_count=props.IntProperty(),
)
class MouthwrightScene(bpy.types.PropertyGroup):
    """Scene.mouthwright"""

    if TYPE_CHECKING:
        version: int
        character: bpy.types.Object | None
        lines: Entries[MouthwrightLine]
        takes: Entries[MouthwrightTake]
        baked_speakers: Entries[MouthwrightBakedSpeaker]  # who may have keys of lines that are gone
        active_line: int
        pronunciations: bpy.types.Text | None
        language: str
        use_range: bool
        range_start: int
        range_end: int
        show_timeline: bool
        clip_folder: str
        report: str
        warnings: Entries[MouthwrightWarning]
        report_failed: bool
        last_frame: int
        follow_count: int  # how often keys have followed their lines, which tells one Undo step from the next
