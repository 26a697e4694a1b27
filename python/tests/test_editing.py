"""Changing a model, and running recipes on it."""

import dataclasses
import io
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import meshlane
from meshes import ROOT, assert_close, cube, hills


def through(model, extension="glb"):
    return meshlane.Model.from_bytes(model.to_bytes(extension), extension)


def png(color):
    data = io.BytesIO()
    Image.new("RGB", (2, 2), color).save(data, "png")
    return data.getvalue()


def cooked_hills():
    positions, triangles, uvs = hills()
    model = meshlane.Model()
    model.add(positions, triangles, name="hills", uvs=uvs, material=model.add_material(meshlane.Material(name="turf")))
    model.cook()
    return through(model)


@pytest.fixture
def flag():
    with pytest.warns(meshlane.ModelWarning):
        return meshlane.Model.read(ROOT / "tests/fixtures/flag.fbx")


def test_moved_positions_are_written_back_and_the_normals_turn_with_them():
    model = cooked_hills()
    before = model.parts[0]
    turn = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]], np.float32)
    model.replace(0, before.positions @ turn.T)
    after = through(model).parts[0]
    assert (after.name, after.material) == ("hills", 0)
    assert_array_equal(after.positions, before.positions @ turn.T)
    assert_close(after.normals, before.normals @ turn.T, 1e-4)
    assert_close(after.tangents[:, :3], before.tangents[:, :3] @ turn.T, 1e-4)
    assert_close(after.uvs, before.uvs)


def test_a_simplified_part_keeps_its_vertices_and_other_vertices_follow_by_source():
    model = cooked_hills()
    part = model.parts[0]
    simplified = meshlane.simplify(part.positions, part.triangles, ratio=0.5, uvs=part.uvs)
    assert 0 < simplified.error < 0.1
    model.replace(0, triangles=simplified.triangles)
    assert len(part.triangles) / 3 < len(through(model).parts[0].triangles) <= len(part.triangles) / 2
    welded = meshlane.weld(part.positions, simplified.triangles, drop_unused=True)
    model.replace(0, triangles=welded.triangles, source=welded.source)
    assert_array_equal(model.parts[0].uvs, part.uvs[welded.source])
    with pytest.warns(meshlane.ModelWarning, match="source"):
        model.replace(0, *cube())
    assert list(through(model).parts[0].attributes) == ["position"]


@pytest.mark.parametrize("extension", ["glb", "obj"])
def test_materials_are_read_changed_and_added(extension, tmp_path):
    model = cooked_hills()
    turf = dataclasses.replace(model.materials[0], color=(0.25, 0.5, 0.125, 1), roughness=0.5, color_map=png("green"))
    model.set_material(0, turf)
    model.add(*cube(), material=model.add_material(meshlane.Material(name="lamp", emissive=(1, 0.5, 0))))
    model.run(meshlane.Recipe(cook=False, tangents=False))
    model.write(tmp_path / f"a.{extension}")
    read = meshlane.Model.read(tmp_path / f"a.{extension}")
    first, second = (read.materials[part.material] for part in read.parts)
    assert (first.name, first.color_map, first.roughness, second.name) == ("turf", png("green"), 0.5, "lamp")
    assert_close([*first.color, *second.emissive], [*turf.color, 1, 0.5, 0], 1e-4)
    with pytest.raises(ValueError, match="not an image"):
        model.set_material(0, meshlane.Material(color_map=b"private notes"))
    assert model.materials[0] == turf


@pytest.mark.filterwarnings("ignore::meshlane.ModelWarning")
def test_a_decal_takes_the_skin_and_is_written_as_a_part_that_moves_with_it(flag):
    clip, seconds = next(iter(flag.clips.items()))
    placed = next(each for each in flag.placements() if each.skeleton is not None)
    part = flag.parts[placed.part]
    corners = part.positions[part.triangles[0]]
    facing = np.cross(corners[1] - corners[0], corners[2] - corners[0])
    mark = meshlane.decal(part.positions, part.triangles, center=corners[0], size=1e3, facing=facing)
    joints, weights = meshlane.carry_skin(mark, part.triangles, part.joints, part.weights)
    number = flag.add(mark.positions, mark.triangles, name="mark", joints=joints, weights=weights)
    assert number == len(flag.parts) - 1

    read = through(flag)
    posed = {}
    for each in read.placements(clip, seconds / 2):
        if each.skeleton is not None:
            posed[read.parts[each.part].name] = read.parts[each.part].deformer().pose(each.joint_matrices).positions
    body = posed[part.name]
    assert_close(meshlane.Bvh(body, read.parts[placed.part].triangles).closest_points(posed["mark"]).distances, 0, 1e-4)


@pytest.mark.filterwarnings("ignore::meshlane.ModelWarning")
def test_joints_and_weights_are_set(flag):
    number = next(each.part for each in flag.placements() if each.skeleton is not None)
    count = len(flag.parts[number].positions)
    flag.replace(number, joints=np.tile([1, 0], (count, 1)), weights=np.tile([0.75, 0.25], (count, 1)))
    part = next(part for part in through(flag).parts if part.joints is not None)
    assert_close((part.weights * (part.joints == 1)).sum(axis=1), 0.75)


def test_a_recipe_gives_its_errors_and_its_warnings_as_data():
    positions, triangles, _ = hills(30)
    model = meshlane.Model()
    model.add(positions, np.vstack([triangles, [[0, 0, 1]] * 2]))
    with pytest.warns(meshlane.ModelWarning, match="no area"):
        report = model.run(meshlane.Recipe(simplify_error=0.01, lods=[0.5], quantize=True))
    assert [(warning.kind, warning.count) for warning in report.warnings] == [("degenerate_triangles", 2)]
    assert 0 < report.quantization_error < report.simplify_error <= 0.01
    assert len(report.lod_errors) == 1
    assert pickle.loads(pickle.dumps(report)).warnings[0].count == 2


def test_the_steps_of_process_run_without_the_cook():
    model = meshlane.Model()
    model.add(cube()[0][cube()[1]] * 1e-6)
    model.run(meshlane.Recipe(cook=False, weld=True, normals="seamless"))
    assert_close(model.parts[0].normals, np.sign(model.parts[0].positions) / 3**0.5)
    assert model.defects() == meshlane.Defects(0, 0, 0, 0, 0, 0, 0, 0)


def test_defects_are_counted():
    positions, triangles = cube()
    assert meshlane.defects(positions, triangles[1:]).open_edges == 3
    assert meshlane.defects(positions, triangles[:, ::-1]).inside_out_shells == 1


def test_a_hull_keeps_to_its_limit_and_stays_near_the_whole_one():
    points = np.random.default_rng(1).normal(size=(2000, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    assert len(meshlane.convex_hull(points).positions) == 2000
    hull = meshlane.convex_hull(points, max_vertices=64)
    assert_array_equal(hull.positions, points[hull.source])
    assert (len(hull.positions), meshlane.defects(hull.positions, hull.triangles).open_edges) == (64, 0)
    assert meshlane.Bvh(hull.positions, hull.triangles).closest_points(points).distances.max() < 0.09


def test_a_model_reads_only_its_own_folders_or_through_a_hook(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "a.mtl").write_text("newmtl red\nKd 1 0 0\n")
    text = "mtllib ../a.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
    (tmp_path / "model/a.obj").write_text(text)
    with pytest.warns(meshlane.ModelWarning) as caught:
        meshlane.Model.read(tmp_path / "model/a.obj")
    assert caught[0].message.kind == "refused_file"
    allowed = meshlane.Model.read(tmp_path / "model/a.obj", allow_paths=[tmp_path])
    assert allowed.materials[0].color == (1, 0, 0, 1)
    assert [path.resolve() for path in allowed.dependencies] == [(tmp_path / "a.mtl").resolve()]
    archive = {"a.obj": text.replace("../", "").encode(), "a.mtl": b"newmtl red\nKd 0 0 1\n"}
    assert meshlane.Model.read("a.obj", read_file=lambda path: archive[path.name]).materials[0].color == (0, 0, 1, 1)


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"part": 1}, IndexError),
        ({"part": 0, "material": 7}, IndexError),
        ({"part": 0, "positions": np.eye(3)}, ValueError),
        ({"part": 0, "triangles": [[0, 1, 999]]}, IndexError),
        ({"part": 0, "joints": np.zeros((144, 1), int), "weights": np.ones((144, 1))}, ValueError),
    ],
)
def test_a_refused_change_changes_nothing(change, error):
    model = cooked_hills()
    before = model.to_bytes("glb")
    with pytest.raises(error):
        model.replace(**change)
    assert model.to_bytes("glb") == before
