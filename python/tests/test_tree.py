"""Queries of a cube."""

import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import meshlane
from meshes import assert_close, cube

POINTS = np.random.default_rng(1).uniform(-2, 2, (30, 40, 3))


def blended(hits):
    positions, triangles = cube()
    return np.einsum("...c,...cx->...x", hits.barycentrics, positions[triangles[hits.triangles]])


def test_rays_share_an_origin_and_keep_their_shape():
    hits = meshlane.Bvh(*cube()).raycast((0, 0, 0), POINTS)
    assert hits.hit.shape == (30, 40)
    assert_close(hits.distances, 1 / abs(POINTS).max(axis=-1))
    assert_close(hits.points, blended(hits))


def test_a_miss_cannot_be_taken_for_a_hit():
    hits = meshlane.Bvh(*cube()).raycast((0, 0, 5), [[0, 0, -1], [0, 0, 1], [0, 0, 0], [math.nan, 0, 0]])
    assert hits.hit.tolist() == [True, False, False, False]
    assert hits.triangles[1:].tolist() == [-1] * 3
    assert hits.distances.tolist() == [4, math.inf, math.inf, math.inf]
    assert np.isnan(hits.points[1:]).all()


@pytest.mark.parametrize(
    ("options", "distances"),
    [
        ({"side": "front"}, 4),
        ({"side": "back"}, 6),
        ({"min_distance": 4.5}, 6),
        ({"max_distance": 3}, math.inf),
        ({"max_distance": 5, "any_hit": True}, 4),
        ({"min_distance": [0, 5, 7]}, [4, 6, math.inf]),
        ({"max_distance": [0, 5, 1e300]}, [math.inf, 4, 4]),
    ],
)
def test_options_choose_the_hit(options, distances):
    assert meshlane.Bvh(*cube()).raycast((0.1, 0.2, 5), (0, 0, -1), **options).distances.tolist() == distances


def test_points_are_inside_or_near():
    tree, inside = meshlane.Bvh(*cube()), abs(POINTS).max(axis=-1) <= 1
    assert_array_equal(tree.contains(POINTS), inside, strict=True)
    nearest = tree.closest_points(POINTS)
    assert_close(nearest.points[~inside], POINTS.clip(-1, 1)[~inside])
    assert_close(nearest.distances[inside], 1 - abs(POINTS[inside]).max(axis=-1))
    assert_close(nearest.points, blended(nearest))
    assert_array_equal(tree.closest_points(POINTS, max_distance=0.5).hit, nearest.distances <= 0.5)


def test_volumes_list_their_triangles():
    tree, moved = meshlane.Bvh(*cube()), np.eye(4)
    moved[0, 3] = -1
    assert tree.triangles_in_sphere((1, 0, 0), 0.5).tolist() == [2, 3]
    assert tree.triangles_in_box([-0.1] * 3, [0.1] * 3).tolist() == []
    assert tree.triangles_in_box([-0.1] * 3, [0.1] * 3, moved).tolist() == [0, 1]


def test_a_tree_keeps_its_own_triangles_and_follows_new_positions():
    positions, triangles = cube()
    tree = meshlane.Bvh(positions, triangles)
    triangles[:] = 0
    tree.refit(positions * 3)
    assert tree.raycast((0, 0, 0), (1, 0, 0)).distances == 3


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (lambda tree: tree.raycast(np.zeros((2, 3)), np.ones((5, 3))), "do not broadcast"),
        (lambda tree: tree.raycast((0, 0), (0, 1)), r"origins has shape \(2,\)"),
        (lambda tree: tree.raycast((0, 0, 0), (0, 0, 1), max_distance=[1, -1]), r"max_distance\[1\] is -1"),
        (lambda tree: tree.contains([[0, 0, 0], [0, math.nan, 0]]), r"points\[1\]: .* must be finite"),
        (lambda tree: tree.refit(np.eye(3)), r"it must be \(8, 3\)"),
    ],
)
def test_a_wrong_query_is_named(query, message):
    with pytest.raises(ValueError, match=message):
        query(meshlane.Bvh(*cube()))
