"""Simplifying a mesh, its hull and its defects."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import Array, Numbers
from ._deformer import to_skin


@dataclass(frozen=True, eq=False)
class Simplified:
    """The result of `simplify`."""

    triangles: Numbers
    """Over the mesh's own vertices, so every level of detail can share them."""
    error: float
    """The simplifier's estimate, as a share of the longest side of the mesh's box."""


@dataclass(frozen=True, eq=False)
class Hull:
    """The result of `convex_hull`."""

    positions: Array
    triangles: Numbers
    """Counter-clockwise from outside."""
    source: Numbers
    """The point that each vertex is."""


@dataclass(frozen=True)
class Defects:
    """What is wrong with a mesh, as `meshlane info` counts it. Edges are paired by position."""

    degenerate_triangles: int
    open_edges: int
    non_manifold_edges: int
    miswound_edges: int
    duplicate_vertices: int
    unused_vertices: int
    non_finite_vertices: int
    inside_out_shells: int


def simplify(
    positions: ArrayLike,
    triangles: ArrayLike,
    *,
    ratio: float | None = None,
    max_error: float | None = None,
    normals: ArrayLike | None = None,
    uvs: ArrayLike | None = None,
    joints: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    lock_border: bool = False,
) -> Simplified:
    """Fewer triangles over the same vertices. Weld first: copies of a vertex are taken for a seam, and seams stay.

    For a whole model, with parts that meet, use `Model.cook`.

    Args:
        ratio: Stops once at most this share of the triangles is left.
        max_error: Stops before the error passes this share of the mesh's size. With neither, it is 0.01.
        joints: With `weights`, so that it keeps its triangles where it bends.
        lock_border: Keeps every vertex on an open edge.
    """
    mesh = _arrays.with_attributes(_arrays.mesh(positions, triangles), normals, uvs)
    skin = to_skin(joints, weights, len(mesh.positions))
    return Simplified(*_native.simplify(mesh, (ratio, max_error), lock_border, skin))


def convex_hull(points: ArrayLike, *, max_vertices: int | None = None) -> Hull:
    """The smallest convex solid that holds the points: at least four, not all on one plane.

    Args:
        max_vertices: As physics engines need. The hull then lies inside the whole one, and each of its vertices was the
            farthest outside when it was taken.
    """
    if max_vertices is not None and max_vertices < 4:
        raise ValueError(f"max_vertices is {max_vertices}; a hull needs at least 4")
    exact = _arrays.vertices(points, is_indexed=False)
    faces = _native.convex_hull(
        _arrays.readable("points", _arrays.near(exact, _arrays.far_origin(exact))), max_vertices
    )
    source, triangles = np.unique(faces, return_inverse=True)
    return Hull(exact.take(source, axis=0), triangles.reshape(-1, 3).astype(np.int32), source)


def defects(positions: ArrayLike, triangles: ArrayLike | None = None) -> Defects:
    """Counts what is wrong with a mesh."""
    mesh = _arrays.mesh(positions, triangles)
    if mesh.triangles is not None and len(mesh.triangles) == 0:
        raise ValueError("triangles is empty; a mesh needs at least one")
    return Defects(*_native.diagnose(mesh.positions, mesh.triangles))
