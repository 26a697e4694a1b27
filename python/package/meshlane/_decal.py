"""The part of a mesh inside a box."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import Array, Floats, Numbers
from ._deformer import to_skin
from ._tree import Bvh, Hits, near_vector


@dataclass(frozen=True, eq=False)
class Decal:
    """The result of `decal` or `World.decal`."""

    positions: Floats
    normals: Floats | None
    """Blended from the mesh's along cut edges, and not made unit length again."""
    uvs: Floats
    """From 0 to 1 across the box."""
    tangents: Floats | None
    source_triangles: Numbers
    """The mesh's triangle that each vertex lies in."""
    barycentrics: Floats
    """The weights of that triangle's corners, for blending any other attribute."""
    triangles: Numbers
    """Unless it was asked to be `indexed`, these are 0, 1, 2 and onward."""
    instances: Numbers | None = None
    """In a world, the instance that each vertex lies on. One instance's triangles are together."""
    joints: Numbers | None = None
    """In a world, eight for each vertex, heaviest first."""
    weights: Floats | None = None
    """Those joints' weights; zeros on an instance that has no skin."""


def decal(
    positions: ArrayLike,
    triangles: ArrayLike | None = None,
    *,
    center: ArrayLike,
    size: ArrayLike,
    facing: ArrayLike = (0, 0, 1),
    up: ArrayLike | None = None,
    normals: ArrayLike | None = None,
    max_angle: float | None = None,
    whole_triangles: bool = False,
    indexed: bool = False,
    tree: Bvh | None = None,
) -> Decal:
    """Clips a mesh to a box, and gives the piece uvs that project an image along the box's depth.

    Args:
        center: The middle of the box.
        size: Its width, height and depth, or one number for all three.
        facing: The direction from which the image is seen: usually the surface's normal at `center`.
        up: Roughly where the image's top lies. By default +y, or along z if the decal faces along y.
        normals: The mesh's, with shape (n, 3). With them the decal has normals and tangents.
        max_angle: Drops triangles that turn further than this from `facing`. By default those that face away go, such
            as the back of a thin wall; pi keeps them.
        whole_triangles: Does not cut the triangles that the box touches, so their uvs run past 0 to 1.
        indexed: Triangles share their vertices.
        tree: A tree of this mesh as it is now, so that only the triangles near the box are visited.
    """
    mesh = _arrays.with_attributes(_arrays.mesh(positions, triangles), normals, None)
    if not isinstance(tree, Bvh | None):
        raise TypeError(f"tree is {type(tree).__name__}; it must be a Bvh")
    if tree is not None and (tree._origin is not None or mesh.origin is not None):
        # A refitted tree keeps the origin that it was built with.
        exact = _arrays.vertices(positions, triangles is not None)
        mesh = mesh._replace(
            positions=_arrays.readable("positions", _arrays.near(exact, tree._origin)), origin=tree._origin
        )
    box = to_projection(near_vector("center", center, mesh.origin), size, facing, up, max_angle)
    found = _native.decal(mesh, (*box, whole_triangles, indexed), None if tree is None else tree._tree)
    return Decal(_arrays.far(found[0], mesh.origin), *found[1:])


def carry_skin(
    points: Decal | Hits, triangles: ArrayLike | None, joints: ArrayLike, weights: ArrayLike, *, influences: int = 4
) -> tuple[Numbers, Floats]:
    """The joints and weights of points on a skinned mesh, heaviest first, so that they can have a `Deformer` of their
    own.

    Args:
        points: A decal that was cut from the mesh, or hits on it. A miss gets zeros.
        triangles: The mesh's.
        joints: The mesh's, with shape (n, k).
        weights: As many weights.
        influences: How many each point keeps, from 1 to 8.
    """
    if influences not in range(1, 9):
        raise ValueError(f"influences is {influences}; it must be from 1 to 8")
    skin = to_skin(joints, weights, len(_arrays.numbers("joints", joints, "iu")))
    if skin is None:
        raise ValueError("a skin needs both joints and weights")
    # Only the triangles and the number of vertices are read.
    mesh = _arrays.mesh(np.zeros((len(skin[0]), 3), np.float32), triangles)
    sources = points.source_triangles if isinstance(points, Decal) else points.triangles
    rows = np.ascontiguousarray(sources).reshape(-1, 1).view(np.uint32), points.barycentrics.reshape(-1, 3)
    found = _native.carry_skin(mesh, rows, skin, influences)
    return found[0].reshape(*sources.shape, influences), found[1].reshape(*sources.shape, influences)


def to_projection(
    center: list[float], size: ArrayLike, facing: ArrayLike, up: ArrayLike | None, max_angle: float | None
) -> tuple[list[float], list[float], list[list[float]], float | None]:
    extents = _arrays.numbers("size", size)
    sizes = _arrays.vector("size", extents.repeat(3) if extents.ndim == 0 else extents)
    return center, sizes, _axes(facing, up), None if max_angle is None else _arrays.radians("max_angle", max_angle)


def _axes(facing: ArrayLike, up: ArrayLike | None) -> list[list[float]]:
    z = _direction("facing", facing)
    if up is None:
        up = (0, 1, 0) if abs(z[1]) < 0.999999 else (0, 0, -z[1])
    x = np.cross(_direction("up", up), z)
    if np.linalg.norm(x) < 1e-9:
        raise ValueError("up is parallel to facing; it must lie across it")
    x /= np.linalg.norm(x)
    return [x.tolist(), np.cross(z, x).tolist(), z.tolist()]


def _direction(name: str, values: ArrayLike) -> Array:
    vector = np.array(_arrays.vector(name, values))
    if not vector.any():
        raise ValueError(f"{name} is zero; it must be a direction")
    vector /= abs(vector).max()
    vector /= np.linalg.norm(vector)
    return vector
