"""From any triangles to a mesh that is ready to draw."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import Floats, Numbers
from ._normals import Weight


@dataclass(frozen=True, eq=False)
class Cooked:
    """The result of `cook`."""

    positions: Floats
    triangles: Numbers
    """As many as there were, in the same order."""
    normals: Floats
    uvs: Floats | None
    tangents: Floats | None
    source: Numbers
    """An old vertex that each new one is a copy of, so that `colors[cooked.source]` carries another attribute."""


def cook(
    positions: ArrayLike,
    triangles: ArrayLike | None = None,
    *,
    normals: ArrayLike | None = None,
    uvs: ArrayLike | None = None,
    crease_angle: float | None = None,
    weight: Weight = "equal",
    tangents: bool = True,
    gltf_sign: bool = False,
) -> Cooked:
    """Indexes a mesh with the fewest vertices that hold its positions, normals, uvs and MikkTSpace tangents.

    Args:
        normals: Per vertex, (n, 3), or per corner, (m, 3, 3). Without them, normals are creased at 60 degrees.
        uvs: Per vertex, (n, 2), or per corner, (m, 3, 2).
        crease_angle: Makes creased normals at this angle, even if normals are given.
        weight: How much each face counts in creased normals.
        tangents: Whether to make tangents when there are uvs.
        gltf_sign: As for `vertex_tangents`.
    """
    base = _arrays.mesh(positions, triangles)
    mesh = _arrays.with_corner_attributes(base, normals, uvs)
    angle = None if crease_angle is None else _arrays.radians("crease_angle", crease_angle)
    result = _native.cook(mesh, angle, weight, tangents, gltf_sign)
    source = result[5]
    if base.triangles is not None and mesh.triangles is None:
        source = base.triangles.take(source).astype(np.int32)
    return Cooked(*result[:5], source)
