"""Rays and other queries."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._arrays import Array, Floats, Numbers


@dataclass(frozen=True, eq=False)
class Hits:
    """The point of the mesh that each query found. Every array's leading shape is that of the queries."""

    hit: NDArray[np.bool_]
    """Whether it found one."""
    triangles: Numbers
    """The number of the triangle; -1 for a miss."""
    distances: Floats
    """Infinity for a miss."""
    points: Floats
    """NaN for a miss."""
    barycentrics: Floats
    """The weights of the triangle's three corners at the point; zeros for a miss."""


class Bvh:
    """A tree of a mesh's triangles. It keeps a copy of them, and many threads can query it at once.

    A query takes one point of shape (3,), or any array of them such as (k, 3) or (height, width, 3).
    """

    def __init__(self, positions: ArrayLike, triangles: ArrayLike | None = None) -> None:
        mesh = _arrays.mesh(positions, triangles)
        self._tree = _native.Bvh(mesh)
        self._vertex_count = len(mesh.positions)
        self._triangles = None if mesh.triangles is None else mesh.triangles.copy()

    def __repr__(self) -> str:
        count = self._vertex_count // 3 if self._triangles is None else len(self._triangles)
        return f"<meshlane.Bvh of {count} triangles>"

    def refit(self, positions: ArrayLike) -> None:
        """Fits the tree to the same triangles in new positions. That is much faster than building another."""
        points = _arrays.vertices(positions, self._triangles is not None)
        points = _arrays.rounded_positions(_arrays.shaped("positions", points, self._vertex_count, 3))
        self._tree.refit(_arrays.Mesh(points, self._triangles))

    def raycast(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        min_distance: ArrayLike = 0.0,
        max_distance: ArrayLike = math.inf,
        side: Literal["both", "front", "back"] = "both",
        any_hit: bool = False,
    ) -> Hits:
        """The nearest hit of each ray. No ray slips through a closed mesh at an edge or a vertex.

        The four arrays broadcast, so all rays can share an origin. Distances count in lengths of each ray's direction.
        A ray that is not finite or has no direction misses.

        Args:
            min_distance: Ignores nearer hits, so that a ray can leave a surface.
            max_distance: Ignores further hits.
            side: The faces that count. The front winds counter-clockwise.
            any_hit: Takes the first triangle found and not the nearest, which is faster for shadows.
        """
        starts, steps = _points("origins", origins), _points("directions", directions)
        near, far = _distances("min_distance", min_distance), _distances("max_distance", max_distance)
        try:
            shape = np.broadcast_shapes(starts.shape[:-1], steps.shape[:-1], near.shape, far.shape)
        except ValueError:
            shapes = f"origins {starts.shape}, directions {steps.shape} and distances {near.shape} and {far.shape}"
            raise ValueError(f"the shapes of {shapes} do not broadcast together") from None
        starts, steps = _rows("origins", starts, shape), _rows("directions", steps, shape)
        # To the kernel, a ray's own limit of zero means that it has none.
        far = np.maximum(far, np.finfo(np.float32).tiny) if far.ndim else far
        limits = _limit("min_distance", near, shape), _limit("max_distance", far, shape)
        triangles, distances, barycentrics = self._tree.raycast(starts, steps, limits, side, any_hit)
        missed = triangles < 0
        with np.errstate(all="ignore"):
            points = np.multiply(np.where(missed, np.float32(math.nan), distances)[:, np.newaxis], steps, order="C")
            points += starts
        distances = np.where(missed, np.float32(math.inf), distances)
        return _hits(shape, triangles, distances, points.astype(np.float32, copy=False), barycentrics)

    def closest_points(self, points: ArrayLike, *, max_distance: float = math.inf) -> Hits:
        """The closest point of the mesh to each point, if there is one within `max_distance`."""
        array = _points("points", points)
        limit = float(_distances("max_distance", max_distance))
        rows = self._tree.closest_points(_rows("points", array, array.shape[:-1]), limit)
        triangles = rows.view(np.int32)[:, 0].copy()
        return _hits(array.shape[:-1], triangles, rows[:, 1].copy(), rows[:, 2:5].copy(), rows[:, 5:].copy())

    def contains(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Whether each point is inside the mesh or on it. The mesh must be closed, and wound one way."""
        array = _points("points", points)
        return self._tree.contains(_rows("points", array, array.shape[:-1])).view(np.bool_).reshape(array.shape[:-1])

    def triangles_in_sphere(self, center: ArrayLike, radius: float) -> Numbers:
        """The numbers of the triangles that touch a solid sphere, in order."""
        return self._tree.triangles_in_sphere(_arrays.vector("center", center), radius)

    def triangles_in_box(self, low: ArrayLike, high: ArrayLike, matrix: ArrayLike | None = None) -> Numbers:
        """The same for the solid box between two corners, which a 4 x 4 matrix may place in the mesh's space."""
        columns = _arrays.affine_columns("matrix", np.eye(4) if matrix is None else matrix)
        return self._tree.triangles_in_box(_arrays.vector("low", low), _arrays.vector("high", high), columns.tolist())


def _points(name: str, values: ArrayLike) -> Array:
    array = _arrays.numbers(name, values)
    if array.shape[-1:] != (3,):
        array = _arrays.shaped(name, array, "k", 3)
    return array if array.dtype in _arrays.READABLE else _arrays.to_float32(name, array)


def _rows(name: str, array: Array, shape: tuple[int, ...]) -> Array:
    return _arrays.readable(name, np.broadcast_to(array, (*shape, 3)).reshape(-1, 3))


def _distances(name: str, values: ArrayLike) -> Floats:
    array = _arrays.numbers(name, values)
    if not (array >= 0).all():
        raise ValueError(f"{_arrays.first_of(name, array, ~(array >= 0))}; it must be zero or more")
    # A limit too large for float32 is no limit.
    with np.errstate(over="ignore"):
        return array.astype(np.float32, copy=False)


def _limit(name: str, distances: Floats, shape: tuple[int, ...]) -> Array | float:
    if distances.ndim == 0:
        return float(distances)
    return _arrays.readable(name, np.broadcast_to(distances, shape).reshape(-1, 1))


def _hits(shape: tuple[int, ...], triangles: Numbers, distances: Floats, points: Floats, barycentrics: Floats) -> Hits:
    return Hits(
        (triangles >= 0).reshape(shape),
        triangles.reshape(shape),
        distances.reshape(shape),
        points.reshape(*shape, 3),
        barycentrics.reshape(*shape, 3),
    )
