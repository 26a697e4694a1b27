"""Rays and other queries."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias
from weakref import WeakSet

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._arrays import Array, Floats, Numbers
from ._deformer import Skinning, to_rig

Side: TypeAlias = Literal["both", "front", "back"]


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
    normals: Floats | None = None
    """For rays, the face's unit normal, turned toward the ray's origin."""
    instances: Numbers | None = None
    """In a `World`, the number of the instance; -1 for a miss."""


class Bvh:
    """A tree of a mesh's triangles. It keeps a copy of them, and many threads can query it at once.

    A query takes one point of shape (3,), or any array of them such as (k, 3) or (height, width, 3).

    With `joints` and `weights`, or with morph targets, it is a skinned tree: in a `World`, one of them serves all the
    characters of the mesh in any pose. Alone, it answers for the mesh at rest. Those arguments are `Deformer`'s, and
    `normals` are what a world's decals get.
    """

    def __init__(
        self,
        positions: ArrayLike,
        triangles: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        joints: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        morph_targets: Iterable[ArrayLike] = (),
        morph_relative: bool = False,
        skinning: Skinning = "linear",
    ) -> None:
        mesh = _arrays.with_attributes(_arrays.mesh(positions, triangles), normals, None)
        rig = to_rig(mesh, joints, weights, morph_targets, morph_relative, skinning)
        self._tree = _native.Bvh(mesh, rig if rig[0] or rig[1] else None)
        self._origin = mesh.origin
        self._worlds: WeakSet[object] = WeakSet()
        self._vertex_count: int | None = len(mesh.positions)
        self._triangles = None if mesh.triangles is None else mesh.triangles.copy()

    def __repr__(self) -> str:
        if self._vertex_count is None:
            return "<meshlane.Bvh from bytes>"
        count = self._vertex_count // 3 if self._triangles is None else len(self._triangles)
        return f"<meshlane.Bvh of {count} triangles>"

    def to_bytes(self) -> bytes:
        """The tree as Rust and C save it, which loads many times faster than it builds."""
        if self._origin is not None:
            raise ValueError("the mesh is too far from the origin for a saved tree; subtract its centre first")
        return self._tree.to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> Self:
        """Loads a saved tree. Bytes that are damaged or cut short are a `ValueError`."""
        tree = cls.__new__(cls)
        tree._tree = _native.Bvh.from_bytes(bytes(memoryview(data)))
        tree._origin = tree._vertex_count = tree._triangles = None
        tree._worlds = WeakSet()
        return tree

    def refit(
        self, positions: ArrayLike, triangles: ArrayLike | None = None, *, normals: ArrayLike | None = None
    ) -> None:
        """Fits the tree to the same triangles in new positions. That is much faster than building another.

        Only a tree from `from_bytes` needs to be given its `triangles`. One that was made with `normals` takes new
        ones, and without them a world's decals get its faces'.
        """
        points = _arrays.vertices(positions, self._triangles is not None or triangles is not None)
        points = _arrays.shaped("positions", points, "n" if self._vertex_count is None else self._vertex_count, 3)
        indices = self._triangles if triangles is None else _arrays.triangle_indices(triangles, len(points))
        origin = _arrays.origin_for(points, self._origin)
        # A world's instances were placed for the origin that it has.
        if self._worlds and origin is not self._origin:
            middle = np.zeros(3) if origin is None else origin
            if _arrays.origin_at(middle, self._origin) is not self._origin:
                raise ValueError("the tree is in a world, and its positions moved too far; move its instance")
            origin = self._origin
        mesh = _arrays.Mesh(_arrays.readable("positions", _arrays.near(points, origin)), indices)
        self._tree.refit(_arrays.with_attributes(mesh, normals, None))
        self._origin = origin

    def raycast(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        min_distance: ArrayLike = 0.0,
        max_distance: ArrayLike = math.inf,
        side: Side = "both",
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
        rays, shape = to_rays(origins, directions, min_distance, max_distance, side, any_hit, self._origin)
        return to_hits(self._tree.raycast(rays), shape, self._origin, with_instances=False)

    def closest_points(self, points: ArrayLike, *, max_distance: float = math.inf) -> Hits:
        """The closest point of the mesh to each point, if there is one within `max_distance`."""
        array = _points("points", points, self._origin)
        limit = float(_distances("max_distance", max_distance))
        rows = self._tree.closest_points(_rows("points", array, array.shape[:-1]), limit)
        triangles = rows.view(np.int32)[:, 0].copy()
        found = _arrays.far(rows[:, 2:5].copy(), self._origin)
        return _hits(array.shape[:-1], triangles, rows[:, 1].copy(), found, rows[:, 5:].copy())

    def contains(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Whether each point is inside the mesh or on it. The mesh must be closed, and wound one way."""
        array = _points("points", points, self._origin)
        return self._tree.contains(_rows("points", array, array.shape[:-1])).view(np.bool_).reshape(array.shape[:-1])

    def triangles_in_sphere(self, center: ArrayLike, radius: float) -> Numbers:
        """The numbers of the triangles that touch a solid sphere, in order."""
        return self._tree.triangles_in_sphere(near_vector("center", center, self._origin), radius)

    def triangles_in_box(self, low: ArrayLike, high: ArrayLike, matrix: ArrayLike | None = None) -> Numbers:
        """The same for the solid box between two corners, which a 4 x 4 matrix may place in the mesh's space."""
        corners = np.array([_arrays.vector("low", low), _arrays.vector("high", high)])
        place = _arrays.shaped("matrix", _arrays.numbers("matrix", np.eye(4) if matrix is None else matrix), 4, 4)
        if self._origin is not None:
            place = _arrays.translation(-self._origin) @ place @ _arrays.translation(corners[0])
            corners = corners - corners[0]
        return self._tree.triangles_in_box(
            corners[0].tolist(), corners[1].tolist(), _arrays.affine_columns("matrix", place).tolist()
        )


def near_vector(name: str, values: ArrayLike, origin: Array | None) -> list[float]:
    return _arrays.vector(name, _arrays.near(np.array(_arrays.vector(name, values)), origin))


def to_rays(
    origins: ArrayLike,
    directions: ArrayLike,
    min_distance: ArrayLike,
    max_distance: ArrayLike,
    side: Side,
    any_hit: bool,
    origin: Array | None,
) -> tuple[_native._Rays, tuple[int, ...]]:
    """The rays as rows, and the shape that they broadcast to."""
    starts, steps = _points("origins", origins, origin), _points("directions", directions, None)
    near, far = _distances("min_distance", min_distance), _distances("max_distance", max_distance)
    try:
        shape = np.broadcast_shapes(starts.shape[:-1], steps.shape[:-1], near.shape, far.shape)
    except ValueError:
        shapes = f"origins {starts.shape}, directions {steps.shape} and distances {near.shape} and {far.shape}"
        raise ValueError(f"the shapes of {shapes} do not broadcast together") from None
    starts, steps = _rows("origins", starts, shape), _rows("directions", steps, shape)
    limits = _limit("min_distance", near, shape), _limit("max_distance", far, shape)
    return (starts, steps, *limits, side, any_hit), shape


def to_hits(found: _native._Hits, shape: tuple[int, ...], origin: Array | None, *, with_instances: bool) -> Hits:
    triangles, distances, points, barycentrics, normals, instances = found
    missed = triangles < 0
    distances[missed], points[missed] = math.inf, math.nan
    hits = _hits(shape, triangles, distances, _arrays.far(points, origin), barycentrics)
    return replace(
        hits, normals=normals.reshape(*shape, 3), instances=instances.reshape(shape) if with_instances else None
    )


def _points(name: str, values: ArrayLike, origin: Array | None) -> Array:
    array = _arrays.numbers(name, values)
    if array.shape[-1:] != (3,):
        array = _arrays.shaped(name, array, "k", 3)
    array = _arrays.near(array, origin)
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
