"""The plain functions, against NumPy and trimesh."""

import math

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_array_equal

import meshlane
from meshes import assert_close, cube, face_normals, hills, unit


@pytest.mark.parametrize("weight", ["area", "angle", "equal"])
def test_vertex_normals_are_weighted_sums(weight):
    positions, triangles, _ = hills()
    faces = face_normals(positions[triangles].astype(np.float64))[:, np.newaxis]
    angles = trimesh.triangles.angles(positions[triangles])[..., np.newaxis]
    sums = np.zeros(positions.shape)
    np.add.at(sums, triangles, {"area": faces, "angle": unit(faces) * angles, "equal": unit(faces)}[weight])
    assert_close(meshlane.vertex_normals(positions, triangles, weight=weight), unit(sums))


def test_loose_triangles_are_flat_unless_joined_by_position():
    positions, triangles = cube()
    corners = positions[triangles]
    assert_close(meshlane.vertex_normals(corners), unit(face_normals(corners)).repeat(3, axis=0))
    assert_close(meshlane.vertex_normals(corners, weight="angle", join_by_position=True), unit(corners).reshape(-1, 3))


def test_a_cube_is_creased_below_a_right_angle_at_any_scale():
    positions, triangles = cube()
    corners = positions[triangles]
    assert_close(meshlane.creased_normals(positions / 1000, triangles), unit(face_normals(corners))[:, np.newaxis])
    assert_close(meshlane.creased_normals(corners, angle=math.radians(100), weight="angle"), unit(corners))


@pytest.mark.parametrize("tangents", [meshlane.vertex_tangents, meshlane.mikktspace_tangents])
def test_tangents_follow_u(tangents):
    positions, triangles, uvs = hills()
    positions[:, 2] = 0
    normals = meshlane.vertex_normals(positions, triangles)
    assert_close(tangents(positions, triangles, normals, uvs), [1, 0, 0, 1])
    assert_close(tangents(positions, triangles, normals, uvs[:, ::-1]), [0, 1, 0, -1])
    assert_close(tangents(positions, triangles, normals, uvs, gltf_sign=True), [1, 0, 0, -1])
    assert_close(np.linalg.norm(tangents(positions, triangles, normals, uvs * 0, never_zero=True)[..., :3], axis=-1), 1)


def test_attributes_may_be_given_for_each_corner():
    positions, triangles, uvs = hills()
    normals = meshlane.vertex_normals(positions, triangles)
    wanted = meshlane.mikktspace_tangents(positions, triangles, normals, uvs)
    assert_array_equal(meshlane.mikktspace_tangents(positions, triangles, normals, uvs[triangles]), wanted)
    cooked = meshlane.cook(positions, triangles, normals=normals[triangles], uvs=uvs)
    assert_close(cooked.tangents[cooked.triangles], wanted)
    assert_array_equal(cooked.positions, positions[cooked.source])
    assert_array_equal(cooked.uvs, uvs[cooked.source])


def test_cooking_splits_a_cube_at_its_edges():
    positions, triangles = cube()
    cooked = meshlane.cook(positions[triangles])
    assert (len(cooked.positions), cooked.uvs, cooked.tangents) == (24, None, None)
    assert_array_equal(cooked.positions[cooked.triangles], positions[triangles])
    assert len(meshlane.cook(positions, triangles, normals=unit(positions)).positions) == 8
    assert len(meshlane.cook(positions, triangles, normals=unit(positions), crease_angle=1).positions) == 24
    assert meshlane.cook(positions, triangles, uvs=positions[:, :2], tangents=False).tangents is None


@pytest.mark.parametrize("dtype", ["f4", "f8", "i4", "i8"])
@pytest.mark.parametrize("options", [{}, {"tolerance": 0.1}, {"tolerance": 0.1, "rule": "grid"}])
def test_a_weld_keeps_the_triangles_and_the_type(dtype, options):
    positions, triangles = cube()
    loose = positions[triangles].astype(dtype)
    welded = meshlane.weld(loose, **options)
    assert len(welded.positions) == 8
    assert_array_equal(welded.positions[welded.triangles], loose, strict=True)
    assert_array_equal(welded.source, np.unique(welded.remap, return_index=True)[1])


@pytest.mark.parametrize("rule", ["distance", "grid"])
def test_float64_is_welded_at_its_own_precision(rule):
    points = 5e6 + np.array([[0, 0, 0], [0.01, 0, 0], [0, 0, 1e-5], [0, 0, 0]])
    assert meshlane.weld(points, rule=rule).remap.tolist() == [0, 1, 2, 0]
    assert meshlane.weld(points, tolerance=1e-3, rule=rule).remap.tolist() == [0, 1, 0, 0]
    assert meshlane.weld([[0.0, 0, 0], [-0.0, 0, 0]], rule=rule).remap.tolist() == [0, 0]


@pytest.mark.parametrize("tolerance", [0.3, 1e-12])
def test_a_grid_has_the_same_cells_for_float64(tolerance):
    points = np.random.default_rng(1).integers(-5, 5, (999, 3)).astype(np.float32) / 8
    points[::50, 0], points[::70, 1] = np.nan, np.inf
    for rows in (points, points[np.isfinite(points).all(axis=1)]):
        wide, narrow = (meshlane.weld(rows.astype(dtype), tolerance=tolerance, rule="grid") for dtype in ("f8", "f4"))
        assert_array_equal(wide.remap, narrow.remap)


def test_a_vertex_joins_the_earliest_that_is_kept_within_reach():
    points = np.outer([2, 0, 1, 2, 0, 9, 3], [1, 0, 0])
    assert meshlane.weld(points, tolerance=1.5).remap.tolist() == [0, 1, 0, 0, 1, 2, 0]
    welded = meshlane.weld(points, [[2, 1, 0], [3, 4, 6]], tolerance=1.5, drop_unused=True)
    assert (welded.remap.tolist(), welded.source.tolist()) == ([0, 0, 0, 0, 0, -1, 1], [2, 6])


def test_attributes_keep_vertices_apart():
    points = np.zeros((4, 3))
    attributes = {"heat": [0.0, 0.01, 0.0, 0.0], "label": [1, 1, 1, 2**40 + 1], "flag": [True, True, False, True]}
    assert meshlane.weld(points, attributes=attributes).remap.tolist() == [0, 1, 2, 3]
    for tolerance in (0.1, {"heat": 0.1}):
        welded = meshlane.weld(points, attributes=attributes, attribute_tolerance=tolerance)
        assert welded.remap.tolist() == [0, 0, 1, 2]
        assert welded.attributes["label"].tolist() == [1, 1, 2**40 + 1]


def test_unused_vertices_go_only_on_request():
    positions, triangles = cube()
    assert len(meshlane.weld(positions, triangles[2:3]).positions) == 8
    welded = meshlane.weld(positions, triangles[2:3], drop_unused=True)
    assert (welded.triangles.tolist(), welded.source.tolist()) == ([[0, 1, 2]], [4, 6, 7])
    assert welded.remap.tolist() == [-1, -1, -1, -1, 0, -1, 1, 2]


@pytest.mark.parametrize(
    ("facing", "up", "u", "v"),
    [
        ((0, 0, 1), None, (1, 0, 0), (0, 1, 0)),
        ((5, 0, 0), (0.3, 0, 1), (0, 1, 0), (0, 0, 1)),
        ((0, 1, 0), None, (1, 0, 0), (0, 0, -1)),
    ],
)
def test_a_decal_faces_where_it_is_told(facing, up, u, v):
    positions, triangles = cube()
    options = {"center": unit(np.array(facing)), "size": (1, 0.5, 9), "facing": facing, "up": up, "max_angle": 1}
    decal = meshlane.decal(positions, triangles, **options)
    assert_close(face_normals(decal.positions[decal.triangles]).sum(axis=0), unit(np.array(facing)))
    assert_close(decal.uvs, np.stack([decal.positions @ u, decal.positions @ v * 2], axis=1) + 0.5)
    corners = positions[triangles[decal.source_triangles]]
    assert_close(np.einsum("nc,ncx->nx", decal.barycentrics, corners), decal.positions)
    with_tree = meshlane.decal(positions, triangles, tree=meshlane.Bvh(positions, triangles), **options)
    assert_array_equal(with_tree.positions, decal.positions)


BOX = {"center": (0, 0, 0), "size": 1}


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (
            meshlane.vertex_normals,
            {"weight": "size"},
            "weight is 'size'; it must be one of 'area_angle', 'area', 'angle', 'equal'",
        ),
        (meshlane.creased_normals, {"angle": 30}, "angle is 30; it must be in radians"),
        (meshlane.creased_normals, {"cell": -1}, "the cell is -1"),
        (meshlane.cook, {"uvs": np.zeros((7, 2))}, r"uvs has shape \(7, 2\); it must be \(8, 2\)"),
        (meshlane.cook, {"uvs": np.zeros((7, 3, 2))}, r"it must be \(12, 3, 2\)"),
        (meshlane.weld, {"tolerance": math.nan}, "the tolerance of positions is nan"),
        (meshlane.weld, {"attributes": {"uv": [1]}}, r"attributes\['uv'\] has shape \(1,\)"),
        (meshlane.weld, {"attribute_tolerance": {"uv": 1}}, "names 'uv'"),
        (meshlane.decal, BOX | {"size": 0}, "size"),
        (meshlane.decal, BOX | {"facing": (0, 0, 0)}, "facing is zero"),
        (meshlane.decal, BOX | {"up": (0, 0, 2)}, "up is parallel to facing"),
        (meshlane.decal, BOX | {"tree": meshlane.Bvh(np.eye(3))}, "the BVH is for 1 triangles"),
    ],
)
def test_a_wrong_option_is_named(function, options, message):
    with pytest.raises(ValueError, match=message):
        function(*cube(), **options)


def test_a_cooks_source_gives_the_right_colours_across_a_colour_seam():
    positions = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0]], np.float32)
    triangles, colors = np.arange(6).reshape(2, 3), np.repeat([1.0, 2.0], 3)
    for cooked in (meshlane.cook(positions, triangles), meshlane.cook(positions, attributes=[colors])):
        assert colors[cooked.source][cooked.triangles].tolist() == [[1, 1, 1], [2, 2, 2]]
    assert len(meshlane.cook(positions, triangles, attributes=[]).positions) == 4
    with pytest.raises(ValueError, match=r"attributes=\[colors\]"):
        _ = meshlane.cook(positions).source
