"""Model files."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._arrays import Array, Floats
from ._errors import IndexRangeError, ModelWarning, warn
from ._part import Part, to_part

Path: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class Joint:
    """One bone of a skeleton."""

    name: str
    parent: int | None
    inverse_bind_matrix: Floats


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The joints that skinned parts follow, in the order in which `Part.joints` numbers them."""

    name: str
    joints: tuple[Joint, ...]


@dataclass(frozen=True, eq=False)
class Placement:
    """Where the scene puts a part at one moment. Apply the morph weights, then the joint matrices, then `matrix`."""

    part: int
    """Its number in `Model.parts`."""
    matrix: NDArray[np.float64]
    """From the part's space to the world. It is the identity for a skinned part, which its joints place."""
    skeleton: int | None
    """Its number in `Model.skeletons`, if the part is skinned."""
    joint_matrices: Floats | None
    """With shape (j, 4, 4), if the part is skinned."""
    morph_weights: Floats


class Model:
    """The geometries of a file, with their nodes, materials and animations. `Model()` is an empty one.

    Whatever a call skips, repairs or drops, it reports as a `ModelWarning`.
    """

    def __init__(self) -> None:
        self._model = _native.Model()
        # Each change swaps in a new list, so a thread that was still copying the old parts cannot put them back.
        self._cached_parts: list[tuple[Part, ...]] = []

    def __repr__(self) -> str:
        return f"<meshlane.Model of {len(self.parts)} parts and {len(self.clips)} clips>"

    @classmethod
    def read(cls, path: Path) -> Self:
        """Reads OBJ, STL, PLY, glTF, GLB, FBX, XML3D or three.js's JSON, by its extension, and the files it names."""
        return cls._loaded(*_native.Model.read(path))

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview, format: str, *, folder: Path | None = None) -> Self:
        """Reads a file's bytes. `format` is an extension, such as "glb". Without a `folder`, no file is opened."""
        return cls._loaded(
            *_native.Model.from_bytes(data if isinstance(data, bytes) else bytes(memoryview(data)), format, folder)
        )

    @classmethod
    def _loaded(cls, native: _native.Model, warnings: list[str]) -> Self:
        warn(ModelWarning, *warnings)
        model = cls()
        model._model = native
        return model

    def write(self, path: Path) -> None:
        """Writes the format that the extension names. The file appears whole or not at all."""
        warn(ModelWarning, *self._model.write(path))

    def to_bytes(self, format: str) -> bytes:
        """The bytes of one file. `format` is an extension. OBJ keeps only the names of its materials."""
        data, warnings = self._model.to_bytes(format)
        warn(ModelWarning, *warnings)
        return data

    @property
    def parts(self) -> tuple[Part, ...]:
        """Every geometry in its own space, once, however many times the scene places it."""
        cache = self._cached_parts
        if not cache:
            cache.append(tuple(to_part(*part) for part in self._model.parts()))
        return cache[0]

    @property
    def clips(self) -> dict[str, float]:
        """Each animation's name, and its length in seconds. Of several with one name, the first."""
        clips: dict[str, float] = {}
        for name, seconds in self._model.clips():
            clips.setdefault(name, seconds)
        return clips

    @property
    def skeletons(self) -> tuple[Skeleton, ...]:
        return tuple(
            Skeleton(name, tuple(Joint(bone, parent, _matrices([bind], "f4")[0]) for bone, parent, bind in joints))
            for name, joints in self._model.skeletons()
        )

    def placements(self, clip: str | int | None = None, time: float = 0.0) -> list[Placement]:
        """Each place where the scene puts a part: as the file was saved, or `time` seconds into a clip."""
        if not isinstance(clip, str | None) and clip not in range(count := len(self._model.clips())):
            raise IndexRangeError(f"clip is {clip!r}, but there are {count} clips")
        return [
            Placement(
                part,
                _matrices([matrix], "f8")[0],
                skeleton,
                None if skeleton is None else _matrices(joints, "f4"),
                np.array(weights, np.float32),
            )
            for part, matrix, skeleton, joints, weights in self._model.placements(clip, time)
        ]

    def merged(self) -> Part:
        """The whole scene as one geometry in world space, with skins posed as the file was saved.

        Attributes that only some parts have get defaults. Lines and points are left out if there are triangles.
        """
        return to_part("", self._model.merged(), [])

    def add(
        self,
        positions: ArrayLike,
        triangles: ArrayLike | None = None,
        *,
        name: str = "",
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        colors: ArrayLike | None = None,
    ) -> None:
        """Adds a copy of a mesh as a new part. Attributes are per vertex; `colors` are linear RGB or RGBA, 0 to 1."""
        mesh = _arrays.with_attributes(_arrays.mesh(positions, triangles), normals, uvs)
        if mesh.triangles is not None and len(mesh.triangles) == 0:
            raise ValueError("triangles is empty; a part needs at least one")
        color = _arrays.per_vertex("colors", colors, mesh, "k")
        if color is not None and color.shape[1] not in (3, 4):
            raise ValueError(f"colors has shape {color.shape}; it must have 3 or 4 columns")
        if color is not None and color.dtype.kind != "f" and color.max(initial=0) > 1:
            raise ValueError(f"{_arrays.first_of('colors', color, color > 1)}; colors are linear and run from 0 to 1")
        tangent = _arrays.per_vertex("tangents", tangents, mesh, 4)
        given = {"position": mesh.positions, "normal": mesh.normals, "uv": mesh.uvs, "tangent": tangent, "color": color}
        attributes = [(key, array.astype(np.float32, copy=False)) for key, array in given.items() if array is not None]
        self._model.add(name, attributes, mesh.triangles)
        self._cached_parts = []

    def cook(
        self,
        *,
        crease_angle: float | None = None,
        tangents: bool = True,
        simplify: float | None = None,
        lods: Sequence[float] = (),
        quantize: bool = False,
        compress: bool = False,
    ) -> None:
        """Makes every part ready to draw: normals, MikkTSpace tangents and the fewest vertices, in the GPU's order.

        Args:
            crease_angle: Makes normals at this angle even where the file has them.
            tangents: Whether the parts that have uvs get tangents.
            simplify: Replaces each part with one of at most this share of its triangles.
            lods: Adds levels of detail with at most these shares of the triangles, for glTF.
            quantize: Has glTF hold the vertices as small integers (KHR_mesh_quantization).
            compress: Has glTF compress its data (EXT_meshopt_compression).
        """
        angle = None if crease_angle is None else _arrays.radians("crease_angle", crease_angle)
        try:
            warnings = self._model.cook(angle, tangents, simplify, lods, (quantize, compress))
        finally:
            self._cached_parts = []
        warn(ModelWarning, *warnings)

    def center(self) -> NDArray[np.float64]:
        """Centres the scene's box on the origin, and returns the offset that was added."""
        try:
            return np.array(self._model.center())
        finally:
            self._cached_parts = []


def _matrices(columns: list[list[float]], dtype: str) -> Array:
    return np.array(columns, dtype).reshape(-1, 4, 4).swapaxes(1, 2).copy()
