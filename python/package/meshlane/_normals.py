"""Normals and tangents."""

from __future__ import annotations

import math
from typing import Literal, TypeAlias

from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import Floats

Weight: TypeAlias = Literal["area_angle", "area", "angle", "equal"]

CREASE_ANGLE = math.radians(60)


def vertex_normals(
    positions: ArrayLike,
    triangles: ArrayLike | None = None,
    *,
    weight: Weight | None = None,
    join_by_position: bool = False,
) -> Floats:
    """One unit normal for each vertex, with shape (n, 3). A vertex that has no direction gets zeros, never NaN.

    Args:
        weight: How much each face counts: by default "area", or "area_angle" when faces join by position. trimesh and
            Blender use "angle".
        join_by_position: Gives one normal to all the vertices at one position, so that texture seams do not show.
    """
    return _native.vertex_normals(_arrays.mesh(positions, triangles), weight, join_by_position)


def creased_normals(
    positions: ArrayLike,
    triangles: ArrayLike | None = None,
    *,
    angle: float = CREASE_ANGLE,
    weight: Weight = "area_angle",
    cell: float = 0.0,
) -> Floats:
    """One unit normal for each corner, with shape (m, 3, 3).

    Args:
        angle: Faces that turn by this much or more keep a sharp edge. Zero gives flat normals.
        weight: How much each face counts.
        cell: Corners meet when `trunc(position / cell)` is the same; with zero, when their positions are equal.
    """
    return _native.creased_normals(_arrays.mesh(positions, triangles), _arrays.radians("angle", angle), weight, cell)


def vertex_tangents(
    positions: ArrayLike,
    triangles: ArrayLike | None,
    normals: ArrayLike,
    uvs: ArrayLike,
    *,
    gltf_sign: bool = False,
    never_zero: bool = True,
) -> Floats:
    """One tangent for each vertex, with shape (n, 4): the direction in which u grows, and the handedness.

    Args:
        gltf_sign: Negates the handedness, for uvs whose v runs down the image. Those of a `Model` run up.
        never_zero: Where the uvs give no direction, gives a unit tangent square to the normal. Without it, such a
            tangent is as three.js or mikktspace.c leaves it.
    """
    mesh = _arrays.with_attributes(_arrays.mesh(positions, triangles), normals, uvs)
    return _native.tangents(mesh, False, gltf_sign, never_zero)


def mikktspace_tangents(
    positions: ArrayLike,
    triangles: ArrayLike | None,
    normals: ArrayLike,
    uvs: ArrayLike,
    *,
    gltf_sign: bool = False,
    never_zero: bool = True,
) -> Floats:
    """One MikkTSpace tangent for each corner, with shape (m, 3, 4), as baked normal maps expect.

    `normals` and `uvs` may each be per vertex, (n, k), or per corner, (m, 3, k). The options are `vertex_tangents`'s.
    """
    mesh = _arrays.with_corner_attributes(_arrays.mesh(positions, triangles), normals, uvs)
    return _native.tangents(mesh, True, gltf_sign, never_zero)
