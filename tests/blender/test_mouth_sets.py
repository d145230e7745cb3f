"""Several sets of mouths behind one Mouth Set."""

import bpy
import pytest
from mathutils import Vector

from addon.blender import api, compat
from addon.resources import asset

from . import sidebar
from .mouth_sets import (
    DRAWINGS,
    SETS,
    STEADY,
    character,
    collection,
    drawn,
    expected,
    group,
    layer,
    mouth,
    speak,
    throughout,
)
from .scenes import WithoutAddon, all_keys, phone_file, pick, reopen, save
from .swaps import LETTERS, drawing_folder, needs_grease_pencil, pencil, plane, run, sheet_file

pytestmark = pytest.mark.usefixtures("addon")
IN_SCENE = ["names", "parents", "collections"] + [
    pytest.param(form, marks=needs_grease_pencil) for form in ("layers", "groups", "frames")
]
FORMS = [*IN_SCENE, pytest.param("markers", marks=needs_grease_pencil), "folders", "files", "cards", "rows"]


def bake():
    return api.bake(bpy.context.scene)


def key_set(obj, *keys):
    """As an animator does, who needs no add-on for it."""
    numbers = {item[0]: item[-1] for item in obj.id_properties_ui("Mouth Set").as_dict()["items"]}
    for frame, name in keys:
        obj["Mouth Set"] = numbers[name]
        obj.keyframe_insert('["Mouth Set"]', frame=frame)


def all_drivers():
    owners = [
        *bpy.data.objects,
        *(o.data for o in bpy.data.objects),
        *(m.node_tree for m in bpy.data.materials),
    ]
    return [d for owner in owners if owner and owner.animation_data for d in owner.animation_data.drivers]


def retime(old, new):
    for action in bpy.data.actions:
        for point in (p for curve in compat.read_fcurves(action) for p in curve.keyframe_points):
            point.co.x = new if point.co.x == old else point.co.x
        action.update_tag()


@pytest.mark.parametrize("form", FORMS)
def test_mouth_set_is_keyed_after_the_bake_without_the_add_on_or_scripts(form, tmp_path):
    speak(character(form, tmp_path), tmp_path, "ma [sad] foo")
    assert bake().warnings == ()
    assert "up to date" in bake().summary

    with WithoutAddon(save(tmp_path / "out.blend")) as scene:
        assert not bpy.context.preferences.filepaths.use_scripts_auto_execute
        assert all(curve.driver.is_simple_expression for curve in all_drivers())
        key_set(scene.objects["Talker"], (1, "front happy"), (18, "side happy"))

        assert drawn() == expected(
            (-9, "front_happy"), (18, "side_happy"), (25, "side_sad"), (60, "side_happy")
        )
        assert {len(names) for names in drawn(range(10, 52))} == {1}


@pytest.mark.parametrize("form", IN_SCENE)
def test_the_set_that_is_showing_starts_and_clear_puts_all_back(form, tmp_path):
    talker, scene = character(form, tmp_path), bpy.context.scene
    before = drawn([21])
    speak(talker, tmp_path)
    bake()
    assert drawn() == throughout("side_happy")
    api.configure(talker, lead=1.0)
    scene.frame_set(21)
    bake()

    api.clear(scene, talker)

    assert (drawn([21]), all_keys(), all_drivers()) == (before, [], [])
    assert not [name for name in talker.keys() if name.startswith("Mouth ")]  # noqa: SIM118


@pytest.mark.parametrize("placement", ["action", "nla"])
@pytest.mark.parametrize("form", ["names", "folders"])
def test_keys_on_mouth_set_outlive_a_bake_flatten_and_clear(form, placement, tmp_path):
    talker, scene = character(form, tmp_path), bpy.context.scene
    speak(talker, tmp_path, placement=placement)
    bake()
    key_set(talker, (1, "side sad"), (24, "front happy"))
    wanted = expected((-9, "side_sad"), (24, "front_happy"))
    assert "up to date" in bake().summary

    for step in (
        lambda: (api.configure(talker, lead=1.0), bake()),
        lambda: api.flatten(scene, talker),
        lambda: (api.configure(talker, lead=2.0), bake()),
        lambda: (api.clear(scene, talker), bake()),
    ):
        step()
        assert drawn() == wanted


@pytest.mark.parametrize("form", ["names", "files", pytest.param("frames", marks=needs_grease_pencil)])
def test_a_second_set_costs_no_polish_of_a_locked_line(form, tmp_path):
    talker, scene = character(form, tmp_path, SETS[1:2]), bpy.context.scene
    line = speak(talker, tmp_path)
    bake()
    assert not all_drivers()
    retime(19, 22)
    api.lock(scene, line)
    for letter in LETTERS:
        if form == "names":
            mouth(f"front_happy_{letter}", f"front_happy_{letter}", parent=talker)
    if form == "files":
        for path in drawing_folder(tmp_path / "more", DRAWINGS[:9]).iterdir():
            path.rename(tmp_path / "art" / path.name)
    elif form == "frames":
        layer(talker, "Mouth front_happy", {name: 1 + 2 * n for n, name in enumerate(DRAWINGS[:9])})

    assert bake().warnings == ()

    assert drawn([21, 22]) == [["side_happy_A"], ["side_happy_D"]]
    api.choose_mouth_set(scene, talker, "Front_Happy")
    assert drawn([21, 22]) == [["front_happy_A"], ["front_happy_D"]]
    assert "up to date" in bake().summary
    assert "hand edits" in (api.lock(scene, line, False) or api.bake(scene, line=line)).warnings[0]


def test_a_missing_drawing_is_borrowed_from_the_nearest_set(tmp_path):
    talker, scene = character("names", tmp_path), bpy.context.scene
    for name in ("side_sad_D", "side_sad_G", "side_happy_G"):
        bpy.data.objects.remove(scene.objects[name])
    api.direct(scene, speak(talker, tmp_path), mood="sad")

    bake()

    assert drawn([15, 21, 27]) == [["side_sad_A"], ["side_happy_D"], ["front_happy_G"]]


def test_moods_follow_their_lines_and_one_without_a_set_is_named(tmp_path):
    talker, scene = character("names", tmp_path), bpy.context.scene
    line = speak(talker, tmp_path)
    speak(talker, tmp_path, "[angry] ma foo", start=301)
    (warning,) = bake().warnings
    assert "no set of mouths for 'angry'" in warning
    api.direct(scene, line, mood="sad")
    bake()
    scene.mouthwright.lines[line].start_frame = 101

    bake()

    assert drawn([21, 121, 321]) == [["side_happy_X"], ["side_sad_D"], ["side_happy_D"]]


def test_keys_keep_their_set_when_sets_are_added_renamed_and_removed(tmp_path):
    talker, scene = character("names", tmp_path), bpy.context.scene
    speak(talker, tmp_path)
    bake()
    key_set(talker, (1, "side sad"), (24, "front happy"))
    for letter in LETTERS:
        mouth(f"front_angry_{letter}", "new", parent=talker)
        scene.objects[f"side_sad_{letter}"].name = f"profile_sad_{letter}"

    assert bake().warnings == ()
    assert drawn() == expected((-9, "side_sad"), (24, "front_happy"))
    bpy.data.batch_remove([obj for obj in scene.objects if obj.name.startswith("front_happy")])
    assert "'front happy' of 'Talker' are gone" in bake().warnings[0]
    assert drawn() == expected((-9, "side_sad"), (24, "side_happy"))


@pytest.mark.parametrize("form", ["names", "collections"])
def test_any_mouth_speaks_for_all_its_sets_but_not_for_a_neighbour(form, tmp_path):
    bpy.data.objects.remove(character(form, tmp_path))
    for letter in LETTERS:
        mouth(f"Bob_{letter}", "Bob").hide_viewport = letter != "X"
        bpy.data.objects[f"Bob_{letter}"].hide_render = letter != "X"
    speaker = next(obj for obj in bpy.data.objects if obj["shows"] == "side_happy_B")
    speak(speaker, tmp_path)
    bake()

    api.choose_mouth_set(bpy.context.scene, speaker, "front happy", frame=24)

    wanted = expected((-9, "side_happy"), (24, "front_happy"))
    with WithoutAddon(save(tmp_path / "out.blend")):
        assert drawn() == [["Bob", *names] for names in wanted]


def test_teeth_go_with_each_set_and_a_hidden_extra_is_not_brought_to_light(tmp_path):
    talker, scene = character("collections", tmp_path), bpy.context.scene
    home = bpy.data.collections["front_happy"]
    plane("mouth_grin", parent=talker, collection=home)
    teeth = plane("Teeth", parent=home.objects["mouth_D"], collection=home)
    teeth.hide_viewport = teeth.hide_render = True
    api.choose_mouth_set(scene, talker, "front happy")
    speak(talker, tmp_path)

    (warning,) = bake().warnings
    api.configure(talker, lead=1.0)
    bake()

    assert "never show: 'mouth_grin'" in warning
    assert drawn([15, 21]) == [["front_happy_A"], ["Teeth", "front_happy_D"]]


def test_a_view_in_a_hidden_collection_stays_hidden_and_has_its_mouth_when_shown(tmp_path):
    talker = character("collections", tmp_path, SETS[:2])
    front, side = (bpy.data.collections[name] for name in SETS[:2])
    plane("Face", collection=front), plane("Profile", collection=side)
    speak(talker, tmp_path)

    assert bake().warnings == ()

    assert drawn([21]) == [["Profile", "side_happy_D"]]
    front.hide_viewport = front.hide_render = False
    side.hide_viewport = side.hide_render = True
    assert drawn([21]) == [["Face", "front_happy_D"]]


@needs_grease_pencil
def test_views_that_the_animator_swaps_each_keep_one_mouth(tmp_path):
    talker = pencil({})
    views = {name: group(talker, name) for name in ("front", "side")}
    for name in DRAWINGS:
        layer(talker, name.partition("_")[2], {name: -10}, views[name.partition("_")[0]])
    for frame in (1, 18):
        for name, view in views.items():
            view.hide = (name == "side") == (frame == 1)
            view.keyframe_insert("hide", frame=frame)
    speak(talker, tmp_path)

    assert bake().warnings == ()

    assert drawn() == expected((-9, "front_happy"), (18, "side_happy"))


@needs_grease_pencil
@pytest.mark.parametrize("form", ["named", "two groups", "a group each", "frames", "frames in a group"])
def test_lines_and_fills_swap_together(form, tmp_path):
    talker = pencil({})
    holders = {name: group(talker, name) for name in ("Lines", "Fills") if form == "two groups"}
    holders |= {name: group(talker, f"mouth_{name}") for name in LETTERS if form == "a group each"}
    home = group(talker, "Mouth") if form == "frames in a group" else None
    for part, each in (("Lines", "front_happy"), ("Fills", "side_sad")):
        if "frames" in form:
            frames = {f"{each}_{letter}": n for n, letter in enumerate(LETTERS, 1)}
            layer(talker, part if home else f"Mouth {part}", frames, home)
        for letter in () if "frames" in form else LETTERS:
            name = {"named": f"{letter}_{part}", "two groups": letter, "a group each": part}[form]
            layer(talker, name, {f"{each}_{letter}": -10}, holders.get(part) or holders.get(letter))
    speak(talker, tmp_path)

    assert bake().warnings == ()

    assert "up to date" in bake().summary
    with WithoutAddon(save(tmp_path / "out.blend")):
        assert drawn() == [[f"front_happy_{letter}", f"side_sad_{letter}"] for letter in STEADY.values()]
        assert not all_drivers()


@pytest.mark.parametrize("by", ["uvs", "mapping"])
def test_a_sheet_starts_on_the_row_that_is_showing(by, tmp_path):
    talker = character("rows", tmp_path)
    talker.mouthwright.set_names = ""
    if by == "uvs":
        for loop in talker.data.uv_layers.new().uv:
            loop.vector = Vector((loop.vector.x / 9, (loop.vector.y + 1) / 3))
    else:
        talker.data.materials.append(bpy.data.materials.new("Lips"))
        tree = compat.with_nodes(talker.active_material)
        mapping, texture = tree.nodes.new("ShaderNodeMapping"), tree.nodes.new("ShaderNodeTexImage")
        mapping.inputs["Location"].default_value = (8 / 9, 1 / 3, 0)
        tree.links.new(mapping.outputs[0], texture.inputs[0])
        tree.links.new(texture.outputs[0], tree.nodes["Principled BSDF"].inputs[0])
    speak(talker, tmp_path)

    bake()

    assert api.mouth_sets(bpy.context.scene, talker) == ["row 1", "row 2", "row 3"]
    assert drawn() == throughout("side_happy")


def test_short_rows_are_sets_once_they_are_named(tmp_path):
    talker = character("rows", tmp_path)
    data = talker.mouthwright
    data.mouths, data.columns, data.set_names = str(sheet_file(tmp_path / "short.png", 6, 3)), 6, ""
    speak(talker, tmp_path, "[sad] ma foo")
    assert "give Set Names" in bake().warnings[0]
    data.set_names = "neutral, happy, sad"

    assert bake().warnings == ()

    assert drawn([21]) == [[DRAWINGS[2 * 6 + 3]]]


def test_the_target_changes_under_the_same_keys(tmp_path):
    talker = character("cards", tmp_path)
    speak(talker, tmp_path)
    api.choose_mouth_set(bpy.context.scene, talker, "side sad", frame=24)

    for target in ("images", "objects", "sprites"):
        api.configure(talker, target=target)
        bake()
        assert drawn() == expected((-9, "front_happy"), (24, "side_sad")), target


def test_a_duplicate_has_a_mouth_set_of_its_own(tmp_path):
    talker, scene = character("folders", tmp_path), bpy.context.scene
    speak(talker, tmp_path)
    bake()
    talker.select_set(True)
    bpy.ops.object.duplicate()
    twin = scene.objects["Talker.001"]
    speak(twin, tmp_path)
    bake()

    api.choose_mouth_set(scene, twin, "side sad")

    assert drawn([21]) == [["front_happy_D", "side_sad_D"]]


@pytest.mark.parametrize("library_has", ["nothing", "animation", "a bake"])
def test_an_overridden_character_keeps_its_sets_or_says_why_not(library_has, tmp_path):
    talker, home = character("names", tmp_path), collection("Bob")
    for obj in list(bpy.context.scene.objects):
        home.objects.link(obj)
    if library_has == "animation":
        bpy.data.objects["side_sad_D"].keyframe_insert("location")
    elif library_has == "a bake":
        speak(talker, tmp_path, start=501)
        bake()
    library = save(tmp_path / "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.collections = ["Bob"]
    scene = bpy.context.scene
    scene.collection.children.link(wanted.collections[0])
    wanted.collections[0].override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    if wanted.collections[0] in scene.collection.children.values():
        scene.collection.children.unlink(wanted.collections[0])
    speak(scene.objects["Talker"], tmp_path)

    warnings = bake().warnings
    api.choose_mouth_set(scene, scene.objects["Talker"], "side sad", frame=24)

    turned = "side_happy" if library_has == "animation" else "side_sad"
    assert ["only 'side happy' plays" in each for each in warnings] == [True] * (library_has == "animation")
    with WithoutAddon(save(tmp_path / "out.blend")):
        assert drawn() == expected((-9, "side_happy"), (24, turned))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("driver", "driver of yours on 'side_sad_D'"), ("key", "also chooses"), ("name", "Rename it")],
)
def test_what_the_user_made_is_not_overruled(fault, cause, tmp_path):
    talker, own = character("names", tmp_path), bpy.data.objects["side_sad_D"]
    if fault == "driver":
        own.driver_add("hide_render")
    elif fault == "key":
        own.keyframe_insert("hide_render")
    else:
        talker["Mouth Set"] = 2
    speak(talker, tmp_path)
    before = all_keys(), len(all_drivers())

    with pytest.raises(api.MouthwrightError, match=cause):
        bake()

    assert (all_keys(), len(all_drivers())) == before


def test_the_starter_mouths_take_on_moods_when_a_line_has_one(tmp_path):
    scene = reopen(save(tmp_path / "shot.blend"))
    card = api.add_mouth(scene)
    line = speak(card, tmp_path)
    bake()
    assert not all_drivers()
    api.direct(scene, line, mood="sad")

    bake()

    scene.frame_set(21)
    node = card.active_material.evaluated_get(bpy.context.evaluated_depsgraph_get()).node_tree.nodes["Mouth"]
    shown = bpy.path.abspath(node.image.filepath).replace("0001", f"{node.image_user.frame_current:04}")
    with open(shown, "rb") as file:
        assert file.read() == asset("mouths", "sad", "mouth_D.png").read_bytes()


def test_pictures_that_match_nothing_are_named(tmp_path):
    talker = character("folders", tmp_path)
    drawing_folder(tmp_path / "art" / "hands", ["open", "closed"])
    drawing_folder(tmp_path / "art" / "old", list(LETTERS))
    (tmp_path / "art/side/sad/D.png").rename(tmp_path / "art/side/sad/wide.png")
    speak(talker, tmp_path)

    (warning,) = bake().warnings

    assert "never show: 'side/sad/wide'." in warning


def test_the_command_names_rows_and_chooses_one(tmp_path, capsys):
    character("rows", tmp_path)
    scene = save(tmp_path / "shot.blend")
    flags = (
        "bake",
        scene,
        "--object",
        "Talker",
        "--cues",
        phone_file(tmp_path),
        "-o",
        tmp_path / "out.blend",
    )

    assert run(*flags, "--set-names", "a,b,c,d") == run(*flags, "--mouth-set", "back") == 1
    assert "Use one of 'front happy', 'side happy', 'side sad'" in capsys.readouterr().err
    assert run(*flags, "--set-names", "plain,glad,glum", "--mouth-set", "Glum") == 0

    reopen(tmp_path / "out.blend")
    assert drawn() == throughout("side_sad")


def test_the_sidebar_offers_the_sets_and_then_mouth_set(tmp_path):
    talker = pick(character("rows", tmp_path))
    speak(talker, tmp_path)
    layout = sidebar.drawn()
    assert "Side Sad" in layout.texts and ("Talker", "set_names") in layout.properties

    bpy.ops.mouthwright.choose_mouth_set(name="side sad")
    bpy.ops.mouthwright.bake()

    assert ("Talker", '["Mouth Set"]') in sidebar.drawn().properties
    assert drawn() == throughout("side_sad")


def test_a_tag_picks_a_set_by_a_name_of_the_users_own_once_there_is_one(tmp_path):
    talker = character("names", tmp_path)
    speak(talker, tmp_path, "ma [Smirk] foo")
    bake()
    assert drawn() == throughout("side_happy")

    for obj in (obj for obj in bpy.data.objects if obj.name.startswith("side_sad")):
        obj.name = obj.name.replace("sad", "smirk")
    assert bake().warnings == ()

    assert drawn() == expected((-9, "side_happy"), (25, "side_sad"), (60, "side_happy"))
    assert "up to date" in bake().summary


def test_a_mood_that_is_set_on_the_timeline_picks_its_set(tmp_path):
    speak(character("names", tmp_path), tmp_path, "ma foo")
    bake()

    bpy.ops.mouthwright.set_mood(at_ms=1001, mood="sad")

    assert drawn() == expected((-9, "side_happy"), (25, "side_sad"), (60, "side_happy"))
