"""The part of a mesh inside a box."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import Array, Floats, Numbers
from ._tree import Bvh


@dataclass(frozen=True, eq=False)
class Decal:
    """The result of `decal`. Every three vertices are a triangle."""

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

    @property
    def triangles(self) -> Numbers:
        """0, 1, 2 and onward, for libraries that need an index."""
        return np.arange(len(self.positions), dtype=np.int32).reshape(-1, 3)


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
    tree: Bvh | None = None,
) -> Decal:
    """Clips a mesh to a box, and gives the piece uvs that project an image along the box's depth.

    Args:
        center: The middle of the box.
        size: Its width, height and depth, or one number for all three.
        facing: The direction from which the image is seen: usually the surface's normal at `center`.
        up: Roughly where the image's top lies. By default +y, or along z if the decal faces along y.
        normals: The mesh's, with shape (n, 3). With them the decal has normals and tangents.
        max_angle: Drops triangles that turn further than this from `facing`, such as the back of a thin wall.
        tree: A tree of this mesh as it is now, so that only the triangles near the box are visited.
    """
    mesh = _arrays.with_attributes(_arrays.mesh(positions, triangles), normals, None)
    extents = _arrays.numbers("size", size)
    sizes = _arrays.vector("size", extents.repeat(3) if extents.ndim == 0 else extents)
    angle = None if max_angle is None else _arrays.radians("max_angle", max_angle)
    if not isinstance(tree, Bvh | None):
        raise TypeError(f"tree is {type(tree).__name__}; it must be a Bvh")
    native_tree = None if tree is None else tree._tree
    return Decal(*_native.decal(mesh, _arrays.vector("center", center), sizes, _axes(facing, up), angle, native_tree))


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
