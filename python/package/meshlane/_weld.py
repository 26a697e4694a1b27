"""Joining vertices that agree."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import Array, Numbers


@dataclass(frozen=True, eq=False)
class Welded:
    """The result of `weld`. Positions and attributes keep their types and their exact values."""

    positions: Array
    triangles: Numbers
    """As many as there were, in the same order. Loose positions that are not a multiple of three give none."""
    attributes: dict[str, Array]
    remap: Numbers
    """Each old vertex's new number, or -1 if it was dropped."""
    source: Numbers
    """The old vertex that each new one is a copy of: `welded.positions` is `positions[welded.source]`."""


class _Key(NamedTuple):
    name: str
    values: Array
    tolerance: float


def weld(
    positions: ArrayLike,
    triangles: ArrayLike | None = None,
    *,
    tolerance: float = 0.0,
    attributes: Mapping[str, ArrayLike] | None = None,
    attribute_tolerance: float | Mapping[str, float] = 0.0,
    rule: Literal["distance", "grid"] = "distance",
    drop_unused: bool = False,
) -> Welded:
    """Joins the vertices that agree in position and in every attribute. Of those that join, the first is kept.

    Args:
        tolerance: How far apart positions may be. With zero they must be equal, to the last bit of a float64.
        attributes: Further arrays with a row for each vertex, by any names, such as `{"uv": uvs}`.
        attribute_tolerance: One for all attributes, or by name. Integer attributes must always be equal.
        rule: With "distance", a vertex joins the earliest kept vertex within the tolerance. With "grid", those join
            whose `trunc(value / tolerance + 0.5)` is the same: it is faster, but close values can straddle a cell.
        drop_unused: Drops the vertices that no triangle uses, and numbers the rest in order of first use.
    """
    points = _arrays.vertices(positions, triangles is not None)
    indices = None if triangles is None else _arrays.triangle_indices(triangles, len(points))
    if not isinstance(attributes, Mapping | None):
        raise TypeError(f"attributes is {type(attributes).__name__}; it must be a dict, such as {{'uv': uvs}}")
    others = {name: _attribute(name, values, len(points)) for name, values in (attributes or {}).items()}
    if not isinstance(attribute_tolerance, Mapping):
        attribute_tolerance = dict.fromkeys(others, attribute_tolerance)
    for name in attribute_tolerance.keys() - others.keys():
        raise ValueError(f"attribute_tolerance names {name!r}, which is not one of the attributes")

    real_points = points.astype(np.float64) if tolerance and points.dtype.kind != "f" else points
    keys = [_Key("positions", real_points, tolerance)]
    keys += [_Key(f"attributes[{name!r}]", others[name], attribute_tolerance.get(name, 0.0)) for name in others]
    for key in keys:
        if not 0 <= key.tolerance < math.inf:
            raise ValueError(f"the tolerance of {key.name} is {key.tolerance}; it must be finite and not negative")
    used_by = indices if drop_unused else None
    if rule == "distance" and any(key.tolerance for key in keys):
        # Equal vertices end up together anyway, and finding them is many times faster than measuring.
        remap, source = _number([key._replace(tolerance=0.0) for key in keys], rule, used_by)
        near, firsts = _number([key._replace(values=key.values.take(source, axis=0)) for key in keys], rule, None)
        remap, source = np.append(near, np.int32(-1)).take(remap), source.take(firsts)
    else:
        remap, source = _number(keys, rule, used_by)

    if indices is not None:
        renumbered = remap.take(indices)
    else:
        renumbered = remap[: 0 if len(remap) % 3 else len(remap)].reshape(-1, 3).copy()
    kept = {name: values.take(source, axis=0) for name, values in others.items()}
    return Welded(points.take(source, axis=0), renumbered, kept, remap, source)


def _attribute(name: str, values: ArrayLike, vertex_count: int) -> Array:
    label = f"attributes[{name!r}]"
    array = _arrays.numbers(label, values, "fiub")
    if array.ndim == 3 and array.shape[:2] == (vertex_count / 3, 3):
        array = array.reshape(vertex_count, array.shape[2])
    if array.ndim > 2 or array.shape[:1] != (vertex_count,):
        raise ValueError(f"{label} has shape {array.shape}; it must be ({vertex_count},) or ({vertex_count}, k)")
    return array


def _number(keys: list[_Key], rule: str, used_by: Array | None) -> tuple[Numbers, Numbers]:
    tables, tolerances = zip(*(_comparable(*key, rule) for key in keys), strict=True)
    return _native.weld(tables, tolerances, rule, used_by)


def _comparable(name: str, values: Array, tolerance: float, rule: str) -> tuple[Array, float]:
    """What the kernel compares, and how closely. Wide values go as integers, which it does not round."""
    table = values[:, np.newaxis] if values.ndim == 1 else values
    if table.dtype in _arrays.READABLE or len(table) > _arrays.MAX_ITEMS or table.size == 0:
        return _arrays.readable(name, table), tolerance
    if table.dtype.kind != "f":
        return table.astype(np.int64, order="C", copy=False).view(np.uint32), 0.0
    if not _arrays.is_plain(table, _arrays.FLOAT64):
        table = table.astype(np.float64, order="C")
    if tolerance and rule == "grid":
        return _native.grid_cells(table, tolerance), 0.0
    with np.errstate(all="ignore"):
        if tolerance:
            # Distances do not depend on the origin, and float32 is finest near it.
            return _arrays.to_float32(f"centred {name}", table - _typical_row(table)), tolerance
        # Adding zero turns -0 into 0.
        return (table + 0.0).view(np.uint32), 0.0


def _typical_row(table: Array) -> Array:
    """The median of a few rows, which a stray or missing value does not move."""
    sample = np.sort(table[:: len(table) // 15 + 1], axis=0)
    median = sample[len(sample) // 2]
    return np.where(np.isfinite(median), median, 0.0)
