"""Worlds, skinned and saved trees, and meshes that are far from the origin."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import meshlane
from meshes import MODELS, assert_close, cube, hills

SURVEY = np.array([500_000.123, 5_400_000.456, 310.789])


def moved(x=0.0, y=0.0, z=0.0):
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def test_rays_meet_instances_by_layer_and_pass_through_the_shooter():
    world, crate = meshlane.World(), meshlane.Bvh(*cube())
    near, far = world.add(crate, moved(x=5)), world.add(crate, moved(x=10), layers=2)
    with pytest.raises(ValueError, match="commit"):
        world.raycast((0, 0, 0), (1, 0, 0))
    world.commit()
    hits = world.raycast((0, 0.5, 0), [(1, 0, 0), (1, 0, 0), (0, 1, 0)], ignore=[-1, near, -1])
    assert_array_equal(hits.instances, [near, far, -1])
    assert_close(hits.points[:2], [(4, 0.5, 0), (9, 0.5, 0)])
    assert_close(hits.normals[:2], (-1, 0, 0))
    assert world.raycast((0, 0, 0), (1, 0, 0), layers=2).instances == far
    world.remove(near)
    with pytest.raises(ValueError, match=str(near)):
        world.set(near, crate)


def test_a_saved_skinned_tree_answers_as_the_deformer_does_and_its_decal_comes_back_at_rest():
    positions, triangles, _ = hills()
    joints, weights = np.tile([0, 1], (len(positions), 1)), np.stack([1 - positions[:, 0], positions[:, 0]], axis=1)
    matrices = np.stack([moved(), moved(z=0.5)])
    tree = meshlane.Bvh.from_bytes(meshlane.Bvh(positions, triangles, joints=joints, weights=weights).to_bytes())
    world = meshlane.World()
    world.add(tree, joint_matrices=matrices)
    world.commit()
    posed = meshlane.Deformer(positions, triangles, joints=joints, weights=weights).pose(matrices).positions
    origins = np.random.default_rng(2).random((50, 3)) + np.array([0, 0, 2])
    hits, wanted = world.raycast(origins, (0, 0, -1)), meshlane.Bvh(posed, triangles).raycast(origins, (0, 0, -1))
    assert_array_equal(hits.triangles, wanted.triangles)
    assert_close(hits.distances, wanted.distances)
    mark = world.decal(center=hits.points[0], facing=hits.normals[0], size=0.2, mesh_space=True, indexed=True)
    assert 0 < len(mark.positions) < mark.triangles.size
    assert_close(meshlane.Bvh(positions, triangles).closest_points(mark.positions).distances, 0)
    assert_close(mark.weights.sum(axis=1), 1)
    with pytest.raises(ValueError, match="saved tree"):
        meshlane.Bvh.from_bytes(tree.to_bytes()[:-1])


def test_a_model_is_a_world_of_its_placements():
    model = meshlane.Model.read(MODELS / "rig.glb")
    world, merged = model.world(), model.merged()
    assert len(world) == len(model.placements())
    corners = merged.positions[merged.triangles[0]]
    normal = np.cross(corners[1] - corners[0], corners[2] - corners[0])
    assert_close(world.raycast(corners.mean(axis=0) + 1e-2 * normal, -normal).points, corners.mean(axis=0), 1e-4)


def test_survey_coordinates_keep_their_millimetres_in_every_call():
    near, triangles, _ = hills()
    near = near.astype(np.float64) * 30
    positions = near + SURVEY
    assert_close(meshlane.vertex_normals(positions, triangles), meshlane.vertex_normals(near, triangles), 1e-4)
    cooked = meshlane.cook(positions, triangles)
    assert_close(cooked.positions, positions[cooked.source], 1e-4)
    assert_close(meshlane.Deformer(positions, triangles).pose().positions, positions, 1e-4)
    tree, world = meshlane.Bvh(positions, triangles), meshlane.World()
    world.add(tree)
    world.commit()
    above = positions[40] + (0, 0, 9)
    for hits in (tree.raycast(above, (0, 0, -1)), world.raycast(above, (0, 0, -1)), tree.closest_points(positions[40])):
        assert_close(hits.points, positions[40], 1e-4)
    mark = meshlane.decal(positions, triangles, center=positions[40], size=(0.02, 0.02, 9), tree=tree)
    assert_close(abs(mark.positions[:, :2] - positions[40, :2]).max(), 0.01, 1e-4)
    model = meshlane.Model()
    model.add(positions, triangles)
    for extension in ("glb", "obj", "ply"):
        part = meshlane.Model.from_bytes(model.to_bytes(extension), extension).merged()
        assert_close(part.positions[part.triangles], positions[triangles], 1e-3)
    with pytest.warns(meshlane.PrecisionWarning) as caught:
        model.replace(0, positions)
    assert caught[0].filename == __file__


def test_what_starts_near_the_origin_keeps_its_millimetres_when_it_moves_far():
    near, triangles, _ = hills()
    near = near.astype(np.float64)
    far, skin = near + SURVEY, {"joints": np.zeros((len(near), 1), int), "weights": np.ones((len(near), 1))}
    deformer = meshlane.Deformer(near, triangles, **skin)
    for frame in (deformer.pose([moved(*SURVEY)]), deformer.pose(positions=far)):
        assert_close(frame.positions, far, 1e-4)
    tree, world = meshlane.Bvh(near, triangles), meshlane.World()
    tree.refit(far)
    world.add(meshlane.Bvh(near, triangles, **skin), joint_matrices=[moved(*SURVEY)])
    world.commit()
    for scene in (tree, world):
        assert_close(scene.raycast(far[40] + (0, 0, 9), (0, 0, -1)).points, far[40], 1e-4)
    world.add(tree)
    with pytest.raises(ValueError, match="move its instance"):
        tree.refit(near)


def test_a_small_tree_in_a_world_can_be_refitted_some_way_off():
    positions, triangles = cube()
    small = positions.astype(np.float64) * 0.05 + 0.013
    tree, world = meshlane.Bvh(small, triangles), meshlane.World()
    world.add(tree)
    tree.refit(small + np.array([15, 0, 0]))
    world.commit()
    assert world.raycast((15.013, 0.013, 5), (0, 0, -1)).hit


def test_a_far_world_has_its_detail_again_when_the_last_near_instance_goes():
    world, crate = meshlane.World(), meshlane.Bvh(*cube())
    world.add(crate, moved(*SURVEY))
    near = world.add(crate)
    world.commit()
    world.remove(near)
    world.commit()
    start = np.array([0.1, 5.01, 0.2])
    assert_close(world.raycast(SURVEY + start, (0, -1, 0)).distances, crate.raycast(start, (0, -1, 0)).distances, 1e-5)


def test_a_far_backdrop_costs_the_instances_at_the_origin_no_detail():
    world, crate = meshlane.World(), meshlane.Bvh(*cube())
    world.add(crate, moved(z=-1e6))
    world.add(crate, moved(z=0.02))
    world.commit()
    alone = crate.raycast((0.1, 0.2, 5.01), (0, 0, -1)).distances
    assert_close(world.raycast((0.1, 0.2, 5.01), (0, 0, -1)).distances, alone - 0.02, 1e-5)
    assert world.raycast((0.1, 0.2, 5.01), (0, 0, -1), ignore=1).instances == 0
    with pytest.raises(meshlane.IndexRangeError, match="ignore"):
        world.raycast((0, 0, 5), (0, 0, -1), ignore=2**32)


def test_a_models_world_takes_the_pose_of_a_clip():
    model = meshlane.Model.read(MODELS / "rig.glb")
    world, (clip, duration) = model.world(), next(iter(model.clips.items()))
    box = {"center": (0, 0, 0), "size": 99, "max_angle": np.pi}
    saved = world.decal(**box).positions
    model.pose_world(world, clip, duration / 2)
    assert abs(world.decal(**box).positions - saved).max() > 0.01
    model.pose_world(world)
    assert_close(world.decal(**box).positions, saved)


def test_a_far_decal_in_mesh_space_is_where_the_mesh_has_its_vertices():
    corners = SURVEY + np.array([[-1, -1, 0], [3, -1, 0], [1, 1, 0.0]])
    own = meshlane.World()
    own.add(meshlane.Bvh(corners))
    own.commit()
    text = "".join(f"v {x} {y} {z}\n" for x, y, z in corners) + "f 1 2 3\n"
    model = meshlane.Model.from_bytes(text.encode(), "obj")
    for world, expected in [(own, corners), (model.world(), model.parts[0].positions)]:
        decal = world.decal(center=SURVEY, size=20, mesh_space=True)
        assert abs(decal.positions - expected).max() < 1e-5


def test_a_refit_takes_new_normals_and_needs_the_triangles_of_a_loaded_tree():
    positions = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0.0]])
    leaning = np.tile([0.6, 0, 0.8], (3, 1))
    tree = meshlane.Bvh(positions, [[1, 2, 0]], normals=np.tile([0, 0, 1.0], (3, 1)))
    world = meshlane.World()
    world.add(tree)
    tree.refit(positions, normals=leaning)
    world.commit()
    assert_close(world.decal(center=(0, 0, 0), size=5).normals, leaning)
    with pytest.raises(ValueError, match="built with indices"):
        meshlane.Bvh.from_bytes(tree.to_bytes()).refit(positions)
