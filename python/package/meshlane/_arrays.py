"""Checks the caller's arrays, and converts those that the kernels cannot read as they are."""

from __future__ import annotations

import math
import operator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import IndexRangeError

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float32]
Numbers: TypeAlias = NDArray[np.int32]

MAX_ITEMS = 2**31 - 1
FLOAT64, INT64 = np.dtype(np.float64), np.dtype(np.int64)
READABLE = frozenset(np.dtype(name) for name in ("f4", "f2", "u1", "i1", "u2", "i2", "u4", "i4"))

# Rounding to float32 shows from this far out, or from this many times a mesh's size.
FAR = 1024
_FAR_IN_SIZES = 128


class Mesh(NamedTuple):
    positions: Array
    triangles: Array | None = None
    normals: Array | None = None
    uvs: Array | None = None
    origin: Array | None = None
    """What was subtracted from the positions, if they were too far out for float32."""


def numbers(name: str, values: ArrayLike, kinds: str = "fiu") -> Array:
    try:
        array = np.asarray(values)
    except ValueError as cause:
        raise ValueError(f"{name} is not a rectangular array: {cause}") from None
    if array.dtype.kind not in kinds and array.size:
        found = f"is {type(values).__name__}" if array.ndim == 0 else f"has dtype {array.dtype}"
        raise TypeError(f"{name} {found}; it must hold {'real numbers' if 'f' in kinds else 'integers'}")
    return array if array.dtype.kind in kinds else np.empty(array.shape, np.int32)


def shaped(name: str, array: Array, *shape: int | str) -> Array:
    """The array, if it has this shape. A letter stands for any length, and [] does for no rows."""
    if array.shape == (0,) and len(shape) > 1 and (isinstance(shape[0], str) or shape[0] == 0):
        return array.reshape(0, *(1 if isinstance(length, str) else length for length in shape[1:]))
    if array.ndim == len(shape):
        for found, wanted in zip(array.shape, shape, strict=True):
            if found != wanted and not isinstance(wanted, str):
                break
        else:
            return array
    wanted_text = ", ".join(map(str, shape)) + "," * (len(shape) == 1)
    raise ValueError(f"{name} has shape {array.shape}; it must be ({wanted_text})")


def first_of(name: str, array: Array, wrong: Array) -> str:
    """Names the first value that is wrong."""
    place = np.unravel_index(np.argmax(wrong), wrong.shape)
    return f"{name}[{', '.join(map(str, place))}] is {array[place]!s}" if place else f"{name} is {array!s}"


def is_plain(array: Array, dtype: np.dtype[Any]) -> bool:
    """Whether it is a table of this type with nothing unusual in its layout."""
    flags = array.flags
    return array.dtype == dtype and array.ndim == 2 and flags.c_contiguous and flags.aligned and array.size > 0


def to_float32(name: str, array: Array) -> Floats:
    if is_plain(array, FLOAT64) and (narrow := _native.narrow_floats(array)) is not None:
        return narrow
    try:
        with np.errstate(all="ignore", over="raise"):
            return array.astype(np.float32, order="C", copy=False)
    except FloatingPointError:
        too_large = np.isfinite(array) & (abs(array) > np.finfo(np.float32).max)
        raise ValueError(f"{first_of(name, array, too_large)}, which does not fit in float32") from None


def readable(name: str, table: Array) -> Array:
    """A table that the kernels can read: this one, unless its type or the order of its rows is beyond them."""
    if len(table) > MAX_ITEMS:
        raise ValueError(f"{name} has {len(table)} rows; the limit is {MAX_ITEMS}")
    if table.dtype not in READABLE:
        return to_float32(name, table)
    stride, spacing = table.strides
    if stride < table.itemsize * (table.shape[1] if spacing == table.itemsize else 1):
        return np.ascontiguousarray(table)
    return table


def table(name: str, values: ArrayLike, rows: int | str, columns: int | str) -> Array:
    return readable(name, shaped(name, numbers(name, values), rows, columns))


def vertices(values: ArrayLike, is_indexed: bool) -> Array:
    """Positions with shape (n, 3), in their own type."""
    array = numbers("positions", values)
    if array.shape[1:] == (3, 3) and not is_indexed:
        return array.reshape(-1, 3)
    return shaped("positions", array, "n", 3)


def far_origin(exact: Array) -> Array | None:
    """The middle of wide positions whose detail float32 would lose where they are."""
    if exact.itemsize <= 4 or len(exact) < 2:
        return None
    # The first and the middle vertex clear nearly every mesh.
    first, middle = exact[0].tolist(), exact[len(exact) // 2].tolist()
    if max(map(abs, first)) <= min(FAR, math.dist(first, middle) * _FAR_IN_SIZES):
        return None
    finite = exact[np.isfinite(exact).all(axis=1)].astype(np.float64)
    if len(finite) == 0 or abs(finite).max() > np.finfo(np.float32).max or (finite.astype(np.float32) == finite).all():
        return None
    low, high = finite.min(axis=0), finite.max(axis=0)
    origin, size = (low + high) / 2, (high - low).max()
    return origin if abs(origin).max() > max(size, min(FAR, size * _FAR_IN_SIZES)) else None


def origin_for(exact: Array, origin: Array | None) -> Array | None:
    """The origin that a mesh has, unless its new positions are far from that."""
    if origin is None:
        return far_origin(exact)
    return origin if far_origin(exact - origin) is None else far_origin(exact)


def origin_at(point: Array, origin: Array | None) -> Array | None:
    """The same for a place: the origin, or else zero, or else the place, whichever is the first near it."""
    for choice in (origin, None):
        if not 16 * FAR < abs(near(point, choice)).max() < math.inf:
            return choice
    return point.astype(np.float64)


def near(values: Array, origin: Array | None) -> Array:
    """Points, from the caller's space to that of a mesh with this origin."""
    return values if origin is None else values - origin


def far(values: Array, origin: Array | None) -> Array:
    """The way back. With an origin the result is float64."""
    return values if origin is None else values + origin


def translation(offset: Array) -> Array:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def indices(name: str, array: Array, limit: int, counted: str) -> Array:
    """Integers that have been checked to lie in range(limit), as uint16 or uint32."""
    if is_plain(array, INT64) and (narrow := _native.narrow_indices(array, min(limit, MAX_ITEMS))) is not None:
        return narrow
    if not array.dtype.isnative or array.itemsize == 1 or (array.dtype == np.int16 and limit > 2**15):
        array = array.astype(np.int64)
    # Read without a sign, a negative index is a large one, so that one pass finds both.
    unsigned = array.view(f"u{array.itemsize}")
    if array.size and unsigned.max() >= limit:
        found = first_of(name, array, unsigned >= limit)
        raise IndexRangeError(f"{found}, but there are {limit} {counted}; an index must be at least 0 and below that")
    return unsigned.astype(np.uint32, order="C") if array.itemsize > 4 else unsigned


def triangle_indices(values: ArrayLike, vertex_count: int) -> Array:
    array = shaped("triangles", numbers("triangles", values, "iu"), "m", 3)
    if array.size > MAX_ITEMS:
        raise ValueError(f"triangles has {array.size} indices; the limit is {MAX_ITEMS}")
    array = indices("triangles", array, vertex_count, "positions")
    return array if array.flags.c_contiguous and array.flags.aligned else array.copy()


def mesh(positions: ArrayLike, triangles: ArrayLike | None) -> Mesh:
    exact = vertices(positions, triangles is not None)
    origin = far_origin(exact)
    points = readable("positions", near(exact, origin))
    if triangles is not None:
        return Mesh(points, triangle_indices(triangles, len(points)), origin=origin)
    if len(points) % 3:
        raise ValueError(f"positions has {len(points)} rows; without triangles that must be a multiple of 3")
    return Mesh(points, origin=origin)


def per_vertex(name: str, values: ArrayLike | None, base: Mesh, columns: int | str) -> Array | None:
    if values is None:
        return None
    array = numbers(name, values)
    if array.ndim == 3 and base.triangles is None:
        array = shaped(name, array, len(base.positions) // 3, 3, columns).reshape(len(base.positions), array.shape[2])
    return table(name, array, len(base.positions), columns)


def with_attributes(base: Mesh, normals: ArrayLike | None, uvs: ArrayLike | None) -> Mesh:
    return base._replace(normals=per_vertex("normals", normals, base, 3), uvs=per_vertex("uvs", uvs, base, 2))


def with_corner_attributes(base: Mesh, normals: ArrayLike | None, uvs: ArrayLike | None) -> Mesh:
    """Also takes attributes of shape (m, 3, k). If there is one, every corner becomes a vertex."""
    given = {name: numbers(name, values) for name, values in (("normals", normals), ("uvs", uvs)) if values is not None}
    if base.triangles is not None and any(array.ndim == 3 for array in given.values()):
        for name, array in given.items():
            if array.ndim != 3:
                array = shaped(name, array, len(base.positions), 2 if name == "uvs" else 3)
                given[name] = array.take(base.triangles, axis=0)
        base = Mesh(base.positions.take(base.triangles.reshape(-1), axis=0), origin=base.origin)
    return with_attributes(base, given.get("normals"), given.get("uvs"))


def vector(name: str, values: ArrayLike) -> list[float]:
    array = shaped(name, numbers(name, values), 3)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} is {array.tolist()}; it must be finite")
    return [float(value) for value in array]


def affine_columns(name: str, values: ArrayLike, *leading: str) -> Floats:
    """4 x 4 matrices in the kernels' order, which is column after column."""
    array = to_float32(name, shaped(name, numbers(name, values), *leading, 4, 4))
    wrong = ~(abs(array[..., 3, :] - np.array([0, 0, 0, 1], np.float32)) <= 1e-4).all(axis=-1)
    if wrong.any():
        which = f"{name}[{np.argmax(wrong)}]" if leading else name
        row = array[..., 3, :].reshape(-1, 4)[np.argmax(wrong)].tolist()
        raise ValueError(f"the last row of {which} is {row}, not [0, 0, 0, 1]; a translation goes in the last column")
    return array.swapaxes(-1, -2).copy()


def number_below(name: str, number: int, count: int) -> int:
    if not 0 <= operator.index(number) < count:
        raise IndexRangeError(f"{name} is {number!r}, but there are {count} {name}s")
    return int(number)


def radians(name: str, angle: float) -> float:
    """Refuses what can only have been meant as degrees."""
    if not 0 <= angle <= math.pi + 1e-6:
        raise ValueError(f"{name} is {angle}; it must be in radians, from 0 to pi")
    return angle
