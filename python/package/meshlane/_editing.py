"""A part's new arrays, checked and named as a geometry holds them."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays
from ._arrays import Array, Mesh
from ._deformer import Deformer, to_skin
from ._part import Part

SKIN = ("skinIndex", "skinWeight", "skinIndex1", "skinWeight1")


def named(
    mesh: Mesh,
    normals: ArrayLike | None,
    uvs: ArrayLike | None,
    tangents: ArrayLike | None,
    colors: ArrayLike | None,
    skin: tuple[ArrayLike | None, ArrayLike | None],
) -> dict[str, Array]:
    """The attributes that are given, without the positions."""
    if mesh.triangles is not None and len(mesh.triangles) == 0:
        raise ValueError("triangles is empty; a part needs at least one")
    color = _arrays.per_vertex("colors", colors, mesh, "k")
    if color is not None and color.shape[1] not in (3, 4):
        raise ValueError(f"colors has shape {color.shape}; it must have 3 or 4 columns")
    if color is not None and color.dtype.kind != "f" and color.max(initial=0) > 1:
        raise ValueError(f"{_arrays.first_of('colors', color, color > 1)}; colors are linear and run from 0 to 1")
    given = {
        "normal": _arrays.per_vertex("normals", normals, mesh, 3),
        "uv": _arrays.per_vertex("uvs", uvs, mesh, 2),
        "tangent": _arrays.per_vertex("tangents", tangents, mesh, 4),
        "color": color,
    }
    attributes = {name: array.astype(np.float32, copy=False) for name, array in given.items() if array is not None}
    return attributes | _in_sets_of_four(to_skin(*skin, len(mesh.positions)))


def _in_sets_of_four(skin: tuple[Array, Array] | None) -> dict[str, Array]:
    if skin is None:
        return {}
    count = skin[0].shape[1]
    if not 1 <= count <= 8:
        raise ValueError(f"joints has {count} columns; a vertex has 1 to 8")
    numbers = _arrays.indices("joints", skin[0], 2**16, "joints at most").astype(np.uint16)
    padding = (0, 0), (0, -count % 4)
    joints, weights = np.pad(numbers, padding), np.pad(skin[1].astype(np.float32), padding)
    sets: list[Array] = [each[:, first : first + 4] for first in range(0, count, 4) for each in (joints, weights)]
    return dict(zip(SKIN, sets, strict=False))


def turned_with_surface(part: Part, positions: Array) -> dict[str, Array]:
    """A part's own normals and tangents, once its vertices have moved."""
    if part.normals is None or len(part.triangles) == 0:
        return {}
    has_tangents = part.tangents is not None and part.uvs is not None
    rest = Deformer(part.positions, part.triangles, normals=part.normals, uvs=part.uvs, tangents=part.tangents)
    frame = rest.pose(positions=positions, tangents=has_tangents)
    return {
        name: array for name, array in (("normal", frame.normals), ("tangent", frame.tangents)) if array is not None
    }
