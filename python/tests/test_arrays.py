"""Arrays as users have them."""

import array
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import meshlane
from meshes import cube, hills


def in_records(values):
    records = np.zeros(len(values), [("flag", "u1"), ("value", values.dtype, values.shape[1]), ("more", "u2")])
    records["value"] = values
    return records["value"]


def read_only(values):
    return np.frombuffer(values.tobytes(), values.dtype).reshape(values.shape)


UNCOPIED = {
    "fortran": np.asfortranarray,
    "columns_of_a_wider_table": lambda values: np.hstack([values, values, values])[:, values.shape[1] :][
        :, : values.shape[1]
    ],
    "every_other_row": lambda values: values.repeat(2, axis=0)[::2],
    "every_other_column": lambda values: values.repeat(2, axis=1)[:, ::2],
    "reversed_columns": lambda values: values[:, ::-1].copy()[:, ::-1],
    "reversed_fortran_columns": lambda values: np.asfortranarray(values[:, ::-1])[:, ::-1],
    "unaligned_records": in_records,
    "read_only": read_only,
    "memoryview": memoryview,
}
CONVERTED = {
    "reversed_rows": lambda values: values[::-1].copy()[::-1],
    "wide": lambda values: values.astype(values.dtype.kind + "8"),
    "wide_fortran": lambda values: np.asfortranarray(values, values.dtype.kind + "8"),
    "swapped_bytes": lambda values: values.astype(values.dtype.newbyteorder()),
    "lists": lambda values: values.tolist(),
}
LAYOUTS = UNCOPIED | CONVERTED


def everything(lay_out):
    positions, triangles, uvs = hills()
    normals = meshlane.vertex_normals(positions, triangles)
    joints = np.arange(len(positions) * 6, dtype=np.uint16).reshape(-1, 6) % 2
    weights = np.tile(np.float32([0.5, 0.25, 0.125, 0.0625, 0.0625, 0]), (len(positions), 1))
    p, t, n, uv, j, w = map(lay_out, (positions, triangles, normals, uvs, joints, weights))
    tree, model = meshlane.Bvh(p, t), meshlane.Model()
    model.add(p, t, normals=n, uvs=uv)
    deformer = meshlane.Deformer(p, t, uvs=uv, joints=j, weights=w, morph_targets=[n], morph_relative=True)
    return [
        meshlane.vertex_normals(p, t),
        meshlane.creased_normals(p, t),
        meshlane.vertex_tangents(p, t, n, uv),
        meshlane.mikktspace_tangents(p, t, n, uv),
        meshlane.weld(p, t, attributes={"uv": uv, "joints": j}).remap,
        meshlane.weld(p, t, tolerance=0.15).triangles,
        meshlane.cook(p, t, uvs=uv).tangents,
        meshlane.decal(p, t, normals=n, center=(0.5, 0.5, 0), size=0.4).normals,
        tree.raycast(lay_out(positions + normals), lay_out(-normals)).points,
        tree.closest_points(n).points,
        deformer.pose([np.eye(4), np.diag([2, 1, 1, 1])], [0.1], positions=p, tangents=True).tangents,
        model.parts[0].uvs,
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_bits(layout):
    for found, wanted in zip(everything(LAYOUTS[layout]), everything(np.asarray), strict=True):
        assert_array_equal(found, wanted, strict=True)
        assert found.flags.c_contiguous


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize("layout", [*UNCOPIED, "wide"])
@pytest.mark.parametrize("index_type", ["u2", "i4", "u4"])
def test_only_what_the_kernels_cannot_read_is_copied(layout, index_type):
    positions, triangles, _ = hills(100)
    arrays = LAYOUTS[layout](positions), triangles.astype(index_type)
    copies = peak_bytes(lambda: meshlane.vertex_normals(*arrays)) // positions.nbytes - 1
    assert copies == (layout == "wide")


@pytest.mark.parametrize("index_type", ["u1", "i1", "u2", "i2", "u4", "u8", "i8"])
@pytest.mark.parametrize("position_type", ["f2", "i1", "i2", "i8", np.longdouble])
def test_any_type_that_holds_the_values_will_do(position_type, index_type):
    positions, triangles = cube()
    found = meshlane.vertex_normals(positions.astype(position_type), triangles.astype(index_type))
    assert_array_equal(found, meshlane.vertex_normals(positions, triangles))


def test_rows_that_repeat_or_overlap_are_read():
    assert len(meshlane.weld(np.broadcast_to(np.float32([1, 2, 3]), (99, 3))).positions) == 1
    windows = np.lib.stride_tricks.sliding_window_view(np.arange(62, dtype=np.float32) ** 2 % 11, 3)
    assert_array_equal(meshlane.vertex_normals(windows), meshlane.vertex_normals(windows.copy()))


@pytest.mark.parametrize("nothing", [[], np.empty((0, 3)), np.empty((0, 3), np.float32)])
def test_an_empty_mesh_gives_empty_results(nothing):
    assert meshlane.vertex_normals(nothing, nothing).shape == (0, 3)
    assert meshlane.creased_normals(nothing).shape == (0, 3, 3)
    assert meshlane.vertex_tangents(nothing, [], [], []).shape == (0, 4)
    assert meshlane.mikktspace_tangents(nothing, [], [], []).shape == (0, 3, 4)
    assert meshlane.weld(nothing, [], tolerance=0.1).positions.shape == (0, 3)
    assert meshlane.weld(nothing).triangles.shape == (0, 3)
    assert meshlane.cook(nothing, [], uvs=[]).tangents.shape == (0, 4)
    assert meshlane.decal(nothing, [], center=(0, 0, 0), size=1).uvs.shape == (0, 2)
    assert meshlane.Deformer(nothing, []).pose().normals.shape == (0, 3)
    assert not meshlane.Bvh(nothing, []).closest_points((0, 0, 0)).hit
    assert meshlane.Bvh(*cube()).raycast(nothing, (0, 0, 1)).points.shape == (0, 3)
    assert_array_equal(meshlane.vertex_normals(cube()[0], nothing), np.zeros((8, 3)))


@pytest.mark.parametrize(
    ("index", "index_type"),
    [
        (8, "u1"),
        (-1, "i1"),
        (-1, "i2"),
        (-1, "i4"),
        (8, "u4"),
        (-1, "i8"),
        (2**32, "i8"),
        (2**63 + 1, "u8"),
        (-2, ">i4"),
    ],
)
def test_an_index_out_of_range_is_named_and_never_wraps(index, index_type):
    positions, triangles = cube()
    triangles = triangles.astype(index_type)
    triangles[5, 1] = index
    with pytest.raises(ValueError, match=rf"triangles\[5, 1\] is {index}, but there are 8 positions") as raised:
        meshlane.vertex_normals(positions, triangles)
    assert isinstance(raised.value, IndexError)


@pytest.mark.parametrize("index_type", ["i1", "i2"])
def test_a_narrow_negative_index_is_refused_in_a_large_mesh(index_type):
    with pytest.raises(meshlane.IndexRangeError, match="is -1,"):
        meshlane.vertex_normals(np.zeros((70_000, 3), np.float32), np.array([[0, 1, -1]], index_type))


@pytest.mark.parametrize(
    ("positions", "triangles", "error", "message"),
    [
        (np.zeros((3, 2)), [[0, 1, 2]], ValueError, r"positions has shape \(3, 2\); it must be \(n, 3\)"),
        (array.array("f", [0] * 9), None, ValueError, r"positions has shape \(9,\)"),
        (np.zeros((4, 3)), None, ValueError, "multiple of 3"),
        (np.eye(3), [0, 1, 2], ValueError, r"triangles has shape \(3,\); it must be \(m, 3\)"),
        (np.eye(3), [[0, 1, 2, 0]], ValueError, r"triangles has shape \(1, 4\)"),
        (np.eye(3), [[0, 1, 2], [0, 1, 2, 0]], ValueError, "triangles is not a rectangular array"),
        (np.eye(3), [[0.0, 1, 2]], TypeError, "triangles has dtype float64; it must hold integers"),
        (np.eye(3, dtype=complex), None, TypeError, "positions has dtype complex128"),
        (None, None, TypeError, "positions is NoneType"),
        ("spot.obj", None, TypeError, "positions is str"),
        (np.diag([1, 1e39, 1]), None, ValueError, r"positions\[1, 1\] is 1e\+39, which does not fit in float32"),
        (np.broadcast_to(0.0, (3 << 30, 3)), None, ValueError, "the limit is 2147483647"),
        (np.eye(3), np.broadcast_to(0, (1 << 30, 3)), ValueError, "the limit is 2147483647"),
    ],
)
def test_a_wrong_array_is_named(positions, triangles, error, message):
    with pytest.raises(error, match=message):
        meshlane.vertex_normals(positions, triangles)
