"""The zip, installed in a clean profile as a user installs it."""

import os
import subprocess
import sys

import bpy
import pytest

from tests.blender.scenes import keyed_mesh, played, reopen, save
from tools import extension

# Under its installed name, with the child process that the Bake button starts where there is sound.
INSTALL_AND_BAKE = """
import os, sys, time, bpy
from importlib import import_module

bpy.ops.extensions.package_install_files(filepath=os.environ["ZIP"], repo="user_default")
bpy.ops.wm.save_userpref()
name = "bl_ext.user_default.mouthwright"
bpy.ops.preferences.addon_disable(module=name)
assert not hasattr(bpy.types.Scene, "mouthwright")
bpy.ops.preferences.addon_enable(module=name)
bpy.ops.wm.open_mainfile(filepath=os.path.abspath("shot.blend"))
assert import_module(f"{name}.products").openblas() or os.environ["ZIP"].endswith("other.zip")
assert any("pysubs2" in os.listdir(path) for path in sys.path if "profile" in path and os.path.isdir(path))
if bpy.app.build_options.audaspace:
    bpy.ops.mouthwright.add_demo_line()
    lines, tasks = (import_module(f"{name}.blender.dialogue.{module}") for module in ("lines", "tasks"))
    for _ in tasks.analysing(lines.placed(bpy.context.scene)):
        time.sleep(0.01)
    assert bpy.context.scene.mouthwright.takes[0].heard
else:
    bpy.ops.mouthwright.import_cues(filepath=os.path.abspath("line.ass"))
bpy.ops.mouthwright.bake()
bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("out.blend"))
import_module(f"{name}.__main__").exit_if_old_bpy(0)
"""


@pytest.fixture
def installed(tmp_path):
    """Runs a command in the folder, with the profile that has the zip."""
    bpy.context.view_layer.objects.active = keyed_mesh()
    save(tmp_path / "shot.blend")
    (tmp_path / "line.ass").write_text("[Events]\nDialogue: 0,0:00:00.10,0:00:01.00,,,0,0,0,,Mama, Papa.\n")
    profile = {
        "ZIP": str(extension.build(tmp_path, extension.this_platform())),
        "BLENDER_USER_RESOURCES": str(tmp_path / "profile"),
    }
    (tmp_path / "profile").mkdir()

    def run(*command):
        return subprocess.run(command, cwd=tmp_path, env=os.environ | profile, capture_output=True, text=True)

    blender = (bpy.app.binary_path, "-b", "--python-exit-code", "1", "--python-expr")
    result = run(*(blender if bpy.app.binary_path else (sys.executable, "-c")), INSTALL_AND_BAKE)
    assert result.returncode == 0, result.stdout + result.stderr
    return run


def test_the_installed_zip_bakes(installed, tmp_path):
    reopen(tmp_path / "out.blend")

    assert played("Head", "jawOpen", range(1, 120)).max() > 0.3


@pytest.mark.skipif(not bpy.app.binary_path, reason="needs a Blender executable")
def test_blender_runs_the_commands(installed, tmp_path):
    jobs = (f'[[job]]\nobject = "{name}"\noutput = "{name}.blend"\n' for name in ("Head", "Nobody"))
    (tmp_path / "jobs.toml").write_text(
        '[defaults]\nscene = "shot.blend"\ncues = "line.ass"\n' + "".join(jobs)
    )

    result = installed(bpy.app.binary_path, "-b", "-c", "mouthwright", "batch", "jobs.toml")

    assert result.returncode == 1
    assert "1 done, 0 skipped, 1 failed" in result.stderr
    reopen(tmp_path / "Head.blend")
    assert played("Head", "jawOpen", range(1, 120)).max() > 0.3
