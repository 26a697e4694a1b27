"""From any triangles to a mesh that is ready to draw."""

from __future__ import annotations

from collections.abc import Iterable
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
    _source: Numbers | None

    @property
    def source(self) -> Numbers:
        """An old vertex that each new one is a copy of, so that `colors[cooked.source]` carries another attribute."""
        if self._source is None:
            raise ValueError(
                "loose corners were joined whatever their other attributes; name those, as in "
                "cook(positions, attributes=[colors]), or give attributes=[] if there are none"
            )
        return self._source


def cook(
    positions: ArrayLike,
    triangles: ArrayLike | None = None,
    *,
    normals: ArrayLike | None = None,
    uvs: ArrayLike | None = None,
    crease_angle: float | None = None,
    weight: Weight = "area_angle",
    tangents: bool = True,
    gltf_sign: bool = False,
    attributes: Iterable[ArrayLike] | None = None,
) -> Cooked:
    """Indexes a mesh with the fewest vertices that hold its positions, normals, uvs and MikkTSpace tangents.

    Args:
        normals: Per vertex, (n, 3), or per corner, (m, 3, 3). Without them, normals are creased at 60 degrees.
        uvs: Per vertex, (n, 2), or per corner, (m, 3, 2).
        crease_angle: Makes creased normals at this angle, even if normals are given.
        weight: How much each face counts in creased normals.
        tangents: Whether to make tangents when there are uvs.
        gltf_sign: As for `vertex_tangents`.
        attributes: The other arrays with a row for each vertex that you will carry by `source`, such as colours.
            Vertices join where they are equal in these too. Without the list, vertices that the triangles keep apart
            stay apart, and loose corners join, which then leaves no `source`.
    """
    base = _arrays.mesh(positions, triangles)
    mesh = _arrays.with_corner_attributes(base, normals, uvs)
    angle = None if crease_angle is None else _arrays.radians("crease_angle", crease_angle)
    others = None if attributes is None else [_other(values, base) for values in attributes]
    corners = base.triangles.reshape(-1) if base.triangles is not None and mesh.triangles is None else None
    if others is None and base.triangles is not None:
        others = [np.arange(len(base.positions), dtype=np.uint32).reshape(-1, 1)]
    if corners is not None:
        others = [values.take(corners, axis=0) for values in others or ()]
    result = _native.cook(mesh, angle, weight, tangents, gltf_sign, others or [])
    source = result[5] if corners is None else corners.take(result[5]).astype(np.int32)
    is_blind = others is None and len(source) < len(base.positions)
    return Cooked(_arrays.far(result[0], base.origin), *result[1:5], None if is_blind else source)


def _other(values: ArrayLike, mesh: _arrays.Mesh) -> _arrays.Array:
    array = _arrays.numbers("an attribute", values)
    rows = array.reshape(-1, 1) if array.ndim == 1 else array.reshape(-1, array.shape[-1])
    return _arrays.table("an attribute", rows, len(mesh.positions), "k")
