"""The file that an export fills, one animation at a time."""

import io
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from pathlib import Path

import bpy

from ... import files
from ...errors import FileError
from ...progress import Progress, no_progress
from .. import blend_file, compat, store
from . import actions, instances, meshes, stage, visibility
from .actions import Animation
from .fbx import Fbx
from .glb import Glb
from .nodes import Take, Tree
from .sampling import sample


class EngineFile:
    """A .glb or an .fbx. Making one exports the objects as they stand, and then empties their meshes."""

    def __init__(
        self,
        scene: bpy.types.Scene,
        objects: Sequence[bpy.types.Object],
        path: Path,
        states: Iterable[object],
        frames: Iterable[str],
    ) -> None:
        """states: steps through all that the animations will show, and then puts the scene back.

        frames: does so frame by frame, and names the animation of each. Neither is run without need.
        """
        objects = instances.made_real(scene, objects)
        stage.select(scene, objects)
        objects, switching = visibility.survey(objects, states)
        stage.select(scene, objects)
        self._scene, self._objects, self._path = scene, objects, path
        with (
            meshes.with_modifiers(scene, objects, switching, frames) as self._deformed,
            files.scratch_folder() as folder,
        ):
            try:
                with redirect_stdout(io.StringIO()):
                    self._file = Glb(folder) if path.suffix.lower() == ".glb" else Fbx(folder)
            except RuntimeError as error:
                cause = str(error).strip().partition("\nLocation")[0].splitlines()[-1]
                raise FileError(
                    f"Blender's exporter failed on {path.name} ({cause}). Try another format."
                ) from None
        rest = sample(scene, objects, range(scene.frame_current, scene.frame_current + 1))
        self._tree = Tree(self._file.nodes(), objects, rest, object_axes=self._file.object_axes)
        self._clips: list[Take] = []
        self._others: list[Take] = []
        self.warnings = stage.failed_drivers(objects)
        stage.lighten(scene)

    def add(self, animation: Animation, *, is_clip: bool) -> str:
        """Returns its name in the file."""
        with actions.playing(animation):
            sampled = sample(
                self._scene, self._objects, animation.frames, known=self._deformed.get(animation.name)
            )
        take = self._tree.take(animation.name, sampled, is_stepped=animation.is_stepped)
        if is_clip:
            self._clips.append(take)
            bpy.data.batch_remove(animation.actions)
        else:
            self._others += self._tree.alike([take])
        return animation.name

    def add_as_it_plays(self, name: str, frames: range, progress: Progress = no_progress) -> None:
        sampled = sample(self._scene, self._objects, frames, progress, self._deformed.get(name))
        self._clips.append(self._tree.take(name, sampled, is_stepped=False))

    def write(self) -> None:
        takes = self._tree.alike(self._clips) + self._others
        with files.replacing(self._path, grouped=True) as scratch:
            self._file.write(scratch, self._tree, takes, compat.scene_fps(self._scene))


class BlendFile:
    """The character alone, with its rig, and an Action for each animation."""

    def __init__(self, scene: bpy.types.Scene, objects: Sequence[bpy.types.Object], path: Path) -> None:
        self._scene, self._objects, self._path = scene, objects, path
        self._animations: list[Animation] = []
        self.warnings: list[str] = []
        for action in bpy.data.actions:  # until they are purged, they would keep a clip from its name
            if action.is_editable:
                action.name = f"~{action.name}"

    def add(self, animation: Animation, *, is_clip: bool) -> str:
        """Returns its name in the file, which Blender may have cut short."""
        self._animations.append(animation)
        if not is_clip and animation.actions[0].is_editable:
            animation.actions[0].name = animation.name
        return str(animation.actions[0].name)

    def write(self) -> None:
        scene, data = self._scene, store.stored_data(self._scene)
        for action in bpy.data.actions:
            action.use_fake_user = False
            action.asset_clear()
        for animation in self._animations:
            actions.stash(animation)
        scene.sequence_editor_clear()
        for collection in (data.lines, data.takes, data.baked_speakers):
            collection.clear()
        for obj in self._objects:
            store.stored_data(obj).look_at = None
        # Blender rebuilds an override that has lost some of its objects, and drops its animation.
        for each in [each for each in bpy.data.user_map() if each.override_library and not each.library]:
            each.make_local(clear_liboverride=True)
        kept = _needed_by([*self._objects, *(o for each in self._animations for o in each.played)])
        for keys in (each for each in kept if isinstance(each, bpy.types.Key) and each.user not in kept):
            keys.user.use_fake_user = True  # a driver reads them, and they cannot be without their mesh
        others = [
            each for each in (*bpy.data.objects, *bpy.data.scenes) if each not in kept and each != scene
        ]
        bpy.data.batch_remove(others)
        bpy.data.batch_remove([each for each in bpy.data.collections if not each.all_objects])
        bpy.data.orphans_purge(do_recursive=True)  # type: ignore[call-arg]
        for action in (action for action in bpy.data.actions if action.is_editable):
            action.name = action.name.removeprefix("~")
        scene.frame_start, scene.frame_end = 0, max(each.frames[-1] for each in self._animations)
        scene.frame_set(0)
        blend_file.save_blend(self._path)


def _needed_by(wanted: Sequence[bpy.types.ID]) -> set[bpy.types.ID]:
    """With their parents, and whatever their drivers, constraints and modifiers read."""
    uses: dict[bpy.types.ID, list[bpy.types.ID]] = {}
    for used, users in bpy.data.user_map().items():
        for user in users:
            uses.setdefault(user, []).append(used)
    needed, waiting = set(wanted), list(wanted)
    while waiting:
        found = {each for each in uses.get(waiting.pop(), ()) if not isinstance(each, bpy.types.Scene)}
        waiting += found - needed
        needed |= found
    return needed
