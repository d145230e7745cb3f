"""Small scenes and sounds for the tests to work on."""

import wave

import bpy
import numpy as np

import addon
from addon.blender import api, compat
from addon.blender.targets.sphere.script import lines_of, read_script
from addon.blender.targets.sphere.status import bake_status
from addon.resources import asset

DEMO_LINE = asset("demo", "line.ogg")
DEMO_WORDS = asset("demo", "line.txt").read_text().strip()
FACE_KEYS = ("jawOpen", "mouthClose", "mouthPucker", "mouthFunnel", "mouthSmileLeft", "eyeBlinkLeft")
# A quarter of a second each, which is six frames at 24 fps.
MA_FOO = ("SIL", "SIL", "M", "AA", "F", "UW", "SIL", "SIL")


def keyed_mesh(name="Head", keys=FACE_KEYS, *, parent=None, location=(0, 0, 0), size=1.0):
    """A tetrahedron in which every key moves a vertex."""
    mesh = bpy.data.meshes.new(name)
    corners = np.array([(-1, -1, -1), (1, 1, -1), (1, -1, 1), (-1, 1, 1)]) * size / 2
    mesh.from_pydata(corners.tolist(), [], [(0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 3, 2)])
    obj = bpy.data.objects.new(name, mesh)
    obj.parent, obj.location = parent, location
    bpy.context.scene.collection.objects.link(obj)
    for key in ("Basis", *keys) if keys else ():
        block = obj.shape_key_add(name=key, from_mix=False)
        block.value = 0
        block.data[0].co.z -= 0.1 * size * (key != "Basis")
    return obj


def phone_file(folder, phones=MA_FOO, seconds=0.25, name="line.phones"):
    path = folder / name
    path.write_text(
        "".join(f"{n * seconds:.4f}\t{(n + 1) * seconds:.4f}\t{p}\n" for n, p in enumerate(phones))
    )
    return path


def write_wav(path, samples, rate=16000):
    samples = np.asarray(samples).reshape(len(samples), -1)
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.shape[1], 2, rate, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype("<i2").tobytes())
    return path


def vowel_burst(start_s=0.5, end_s=1.0, total_s=1.5, rate=16000):
    """A two-sine "ah" between silences."""
    time = np.arange(round(total_s * rate)) / rate
    tone = 0.2 * (np.sin(2 * np.pi * 730 * time) + np.sin(2 * np.pi * 1090 * time))
    return tone * ((time >= start_s) & (time < end_s))


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def reopen(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.context.scene


class WithoutAddon:
    """Inside this, the file at path is open in a Blender that has no Mouthwright."""

    def __init__(self, path):
        self.path = path

    def __enter__(self):
        addon.unregister()
        return reopen(self.path)

    def __exit__(self, *error):
        addon.register()


def played(name, key, frames):
    """A shape key's evaluated value on each frame, whole or not."""
    scene, values = bpy.context.scene, []
    for frame in frames:
        scene.frame_set(int(frame // 1), subframe=frame % 1)
        keys = scene.objects[name].data.shape_keys.evaluated_get(bpy.context.evaluated_depsgraph_get())
        values.append(keys.key_blocks[key].value)
    return np.array(values)


def all_keys():
    """Every keyframe in the file, to compare before and after."""
    return sorted(
        (curve.data_path, curve.array_index, [tuple(point.co) for point in curve.keyframe_points])
        for action in bpy.data.actions
        for curve in compat.read_fcurves(action)
    )


def sphere_status(obj):
    scene = bpy.context.scene
    return bake_status(obj, read_script(scene, obj, lines_of(scene, obj)))


def set_handles(strip, first, last):
    compat.set_left_handle(strip, first)
    compat.set_right_handle(strip, last)


def closed_frames(name, frames):
    """Where the lips are pressed together over a jaw that has dropped."""
    jaw, seal = played(name, "jawOpen", frames), played(name, "mouthClose", frames)
    return np.array(frames)[(jaw > 0.02) & (jaw - seal < 0.01)].tolist()


def pick(obj):
    bpy.context.view_layer.objects.active = obj
    return obj


def sounded_line(speaker, folder, name, start):
    """Two seconds of sound that say MA_FOO. It comes with its phones, so that it is quick to analyse."""
    scene, sound = bpy.context.scene, write_wav(folder / f"{name}.wav", vowel_burst(0.5, 1.5, 2))
    line_id = api.import_audio(scene, speaker, sound, start_frame=start)
    api.import_cues(scene, speaker, phone_file(folder), line=line_id)
    return line_id
