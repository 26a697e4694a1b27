"""Posing, against NumPy."""

import numpy as np
import pytest
from trimesh.transformations import rotation_matrix

import meshlane
from meshes import assert_close, hills

POSITIONS, TRIANGLES, UVS = hills()
NORMALS = meshlane.vertex_normals(POSITIONS, TRIANGLES)
SKIN = {"joints": np.tile([0, 1, -1], (len(UVS), 1)), "weights": np.c_[UVS[:, 0], 1 - UVS[:, 0], 0 * UVS[:, 0]]}
TURN = rotation_matrix(1, (1, 2, 3), point=(0, 1, 0))


def moved(matrix, points):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


@pytest.mark.parametrize("relative", [False, True])
def test_a_frame_is_morphed_and_then_skinned(relative):
    target = NORMALS if relative else POSITIONS + NORMALS
    deformer = meshlane.Deformer(POSITIONS, TRIANGLES, uvs=UVS, morph_targets=[target], morph_relative=relative, **SKIN)
    frame = deformer.pose([TURN, np.eye(4)], [0.05], tangents=True)
    morphed = POSITIONS + 0.05 * NORMALS
    assert_close(frame.positions, UVS[:, :1] * moved(TURN, morphed) + (1 - UVS[:, :1]) * morphed)
    assert_close(frame.normals, meshlane.vertex_normals(frame.positions, TRIANGLES))
    assert_close(frame.tangents, meshlane.vertex_tangents(frame.positions, TRIANGLES, frame.normals, UVS), 1e-4)
    assert_close(frame.bounds, [frame.positions.min(axis=0), frame.positions.max(axis=0)], 0)
    assert_close(deformer.pose(normals=False).positions, POSITIONS, 0)


@pytest.mark.parametrize("normal_mode", ["skinned", "authored"])
def test_edited_normals_turn_with_the_mesh(normal_mode):
    edited = np.tile([0.6, 0, 0.8], (len(UVS), 1))
    deformer = meshlane.Deformer(POSITIONS, TRIANGLES, normals=edited, normal_mode=normal_mode, **SKIN)
    assert_close(deformer.pose([TURN, TURN]).normals, edited @ TURN[:3, :3].T, 1e-4)


def test_dual_quaternions_keep_the_distance_from_the_axis():
    deformer = meshlane.Deformer(POSITIONS, TRIANGLES, skinning="dual_quaternion", **SKIN)
    frame = deformer.pose([rotation_matrix(2, (1, 0, 0)), np.eye(4)])
    assert_close(np.hypot(*frame.positions.T[1:]), np.hypot(*POSITIONS.T[1:]))


@pytest.mark.parametrize(
    ("options", "pose", "message"),
    [
        (SKIN, {"matrices": [TURN, TURN.T]}, r"the last row of matrices\[1\]"),
        (SKIN, {"matrices": [TURN]}, "joint"),
        (SKIN, {"matrices": TURN}, r"it must be \(j, 4, 4\)"),
        (SKIN | {"weights": SKIN["weights"] + 1}, {}, r"joints\[0, 2\] is -1"),
        ({"joints": SKIN["joints"]}, {}, "both joints and weights"),
        ({}, {"morph_weights": [1]}, "1 morph weights, but there are 0 targets"),
        ({}, {"tangents": True}, "no uv"),
    ],
)
def test_a_mistake_is_named(options, pose, message):
    with pytest.raises(ValueError, match=message):
        meshlane.Deformer(POSITIONS, TRIANGLES, **options).pose(**pose)
