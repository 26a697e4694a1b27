import os
from collections.abc import Sequence
from typing import Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array, Floats, Mesh, Numbers

__all__ = [
    "VERSION",
    "Bvh",
    "Deformer",
    "Model",
    "cook",
    "creased_normals",
    "decal",
    "grid_cells",
    "narrow_floats",
    "narrow_indices",
    "stop_using_threads",
    "tangents",
    "vertex_normals",
    "weld",
]

_Named: TypeAlias = list[tuple[str, Array]]
_Contents: TypeAlias = tuple[_Named, Numbers, Numbers, list[tuple[str, _Named]], bool, list[tuple[int, int]]]
_Path: TypeAlias = str | os.PathLike[str]

VERSION: str

def stop_using_threads() -> None: ...
def narrow_floats(table: Array) -> Floats | None: ...
def narrow_indices(table: Array, limit: int) -> Array | None: ...
def grid_cells(table: Array, tolerance: float) -> Array: ...
def vertex_normals(mesh: Mesh, weight: str, join_by_position: bool) -> Floats: ...
def creased_normals(mesh: Mesh, angle: float, weight: str, cell: float) -> Floats: ...
def tangents(mesh: Mesh, mikktspace: bool, gltf_sign: bool, never_zero: bool) -> Floats: ...
def weld(
    keys: Sequence[Array], tolerances: Sequence[float], rule: str, used_by: Array | None
) -> tuple[Numbers, Numbers]: ...
def cook(
    mesh: Mesh, crease_angle: float | None, weight: str, tangents: bool, gltf_sign: bool
) -> tuple[Floats, Numbers, Floats, Floats | None, Floats | None, Numbers]: ...
def decal(
    mesh: Mesh,
    center: list[float],
    size: list[float],
    axes: list[list[float]],
    max_angle: float | None,
    tree: Bvh | None,
) -> tuple[Floats, Floats | None, Floats, Floats | None, Numbers, Floats]: ...

@final
class Bvh:
    def __new__(cls, mesh: Mesh) -> Self: ...
    def refit(self, mesh: Mesh) -> None: ...
    def raycast(
        self, origins: Array, directions: Array, limits: tuple[Array | float, Array | float], side: str, any_hit: bool
    ) -> tuple[Numbers, Floats, Floats]: ...
    def closest_points(self, points: Array, max_distance: float) -> Floats: ...
    def contains(self, points: Array) -> NDArray[np.uint8]: ...
    def triangles_in_sphere(self, center: list[float], radius: float) -> Numbers: ...
    def triangles_in_box(self, min: list[float], max: list[float], columns: list[list[float]]) -> Numbers: ...

@final
class Deformer:
    def __new__(
        cls,
        mesh: Mesh,
        tangents: Array | None,
        skin: tuple[Array, Array] | None,
        morphs: tuple[list[Array], list[Array], bool],
        skinning: str,
        normal_mode: str,
    ) -> Self: ...
    def pose(
        self,
        columns: Floats | None,
        morph_weights: Floats | None,
        positions: Array | None,
        normals: bool,
        tangents: bool,
    ) -> tuple[Floats, Floats | None, Floats | None, Floats]: ...

@final
class Model:
    def __new__(cls) -> Self: ...
    @staticmethod
    def read(path: _Path) -> tuple[Model, list[str]]: ...
    @staticmethod
    def from_bytes(data: bytes, format: str, folder: _Path | None) -> tuple[Model, list[str]]: ...
    def write(self, path: _Path) -> list[str]: ...
    def to_bytes(self, format: str) -> tuple[bytes, list[str]]: ...
    def parts(self) -> list[tuple[str, _Contents, list[str]]]: ...
    def merged(self) -> _Contents: ...
    def add(self, name: str, attributes: _Named, triangles: Array | None) -> None: ...
    def cook(
        self,
        crease_angle: float | None,
        tangents: bool,
        simplify: float | None,
        lods: Sequence[float],
        packing: tuple[bool, bool],
    ) -> list[str]: ...
    def center(self) -> list[float]: ...
    def clips(self) -> list[tuple[str, float]]: ...
    def skeletons(self) -> list[tuple[str, list[tuple[str, int | None, list[float]]]]]: ...
    def placements(
        self, clip: str | int | None, time: float
    ) -> list[tuple[int, list[float], int | None, list[list[float]], list[float]]]: ...
