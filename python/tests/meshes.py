"""Meshes whose answers are known."""

from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
MODELS = ROOT / "tests/fixtures/models"


def cube():
    """From -1 to 1, with 8 vertices, facing out."""
    positions = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], np.float32)
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]], np.int32)
    return positions, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def hills(side=12):
    """Positions, triangles and uvs of a bumpy sheet over x and y from 0 to 1, facing +z."""
    v, u = np.mgrid[0 : 1 : side * 1j, 0 : 1 : side * 1j].reshape(2, -1)
    positions = np.stack([u, v, 0.1 * np.sin(5 * u) * np.cos(7 * v)], axis=1).astype(np.float32)
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    triangles = (corners + np.array([0, 1, side + 1, 0, side + 1, side])).reshape(-1, 3).astype(np.int32)
    return positions, triangles, positions[:, :2].copy()


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def face_normals(corners):
    """As long as twice the area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def assert_close(found, wanted, tolerance=1e-5):
    np.testing.assert_allclose(found, np.broadcast_to(wanted, np.shape(found)), rtol=0, atol=tolerance)
