"""Model files."""

from __future__ import annotations

import dataclasses
import itertools
import os
import pathlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _editing, _native
from ._arrays import Array, Floats
from ._errors import IndexRangeError, ModelWarning, PrecisionWarning, warn, warn_of_model
from ._material import Material
from ._part import Part, to_part
from ._recipe import Recipe, Report, Tangents, Textures
from ._shapes import Defects
from ._world import World

Path: TypeAlias = str | os.PathLike[str]
ReadFile: TypeAlias = Callable[[pathlib.Path], bytes]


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
        return f"<meshlane.Model of {self._model.counts()[0]} parts and {len(self.clips)} clips>"

    @classmethod
    def read(cls, path: Path, *, allow_paths: Iterable[Path] = (), read_file: ReadFile | None = None) -> Self:
        """Reads OBJ, STL, PLY, glTF, GLB, FBX, XML3D or three.js's JSON, by its extension, and the files it names.

        Args:
            allow_paths: Folders beside the model's own from which it may take buffers and material files.
            read_file: Gives the bytes of every file in place of the disk, as from an archive, or raises `OSError`.
        """
        return cls._loaded(*_native.Model.read(path, (_folders(allow_paths), read_file)))

    @classmethod
    def from_bytes(
        cls,
        data: bytes | bytearray | memoryview,
        format: str,
        *,
        folder: Path | None = None,
        allow_paths: Iterable[Path] = (),
        read_file: ReadFile | None = None,
    ) -> Self:
        """Reads a file's bytes. `format` is an extension, such as "glb". Without a `folder`, no file is opened."""
        contents = data if isinstance(data, bytes) else bytes(memoryview(data))
        return cls._loaded(*_native.Model.from_bytes(contents, format, folder, (_folders(allow_paths), read_file)))

    @classmethod
    def _loaded(cls, native: _native.Model, warnings: _native._Warnings) -> Self:
        warn_of_model(warnings)
        model = cls()
        model._model = native
        return model

    def write(self, path: Path) -> None:
        """Writes the format that the extension names. The file appears whole or not at all."""
        warn_of_model(self._model.write(path))

    def to_bytes(self, format: str) -> bytes:
        """The bytes of one file. `format` is an extension. OBJ keeps only the names of its materials."""
        data, warnings = self._model.to_bytes(format)
        warn_of_model(warnings)
        return data

    @property
    def parts(self) -> tuple[Part, ...]:
        """Every geometry in its own space, once, however many times the scene places it."""
        cache = self._cached_parts
        if not cache:
            found = itertools.takewhile(bool, map(self._model.part, itertools.count()))
            cache.append(tuple(to_part(*part) for part in found if part))
        return cache[0]

    @property
    def materials(self) -> tuple[Material, ...]:
        """A copy of every material, by the numbers that parts and their groups give."""
        return tuple(Material(**fields) for fields in self._model.materials())

    @property
    def dependencies(self) -> list[pathlib.Path]:
        """The other files that it was read from."""
        return self._model.dependencies()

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
        return [
            Placement(
                part,
                _matrices([matrix], "f8")[0],
                skeleton,
                None if skeleton is None else _matrices(joints, "f4"),
                np.array(weights, np.float32),
            )
            for part, matrix, skeleton, joints, weights in self._model.placements(self._clip(clip), time)
        ]

    def merged(self) -> Part:
        """The whole scene as one geometry in world space, with skins posed as the file was saved.

        Attributes that only some parts have get defaults. Lines and points are left out if there are triangles.
        Positions that are too far from the origin for float32 are float64.
        """
        contents, origin = self._model.merged()
        part = to_part("", contents, [], [])
        if origin is None or "position" not in part.attributes:
            return part
        positions = part.positions + np.array(origin)
        positions.flags.writeable = False
        return dataclasses.replace(part, attributes=part.attributes | {"position": positions})

    def world(self) -> World:
        """A committed world of the scene as it was saved. Its instances are the `placements`, in order."""
        world = World()
        world._world, origin, of_trees = self._model.world()
        world._origin = None if origin is None else np.array(origin)
        world._keeps_origin = True
        if max(map(abs, of_trees)) > 1e-6:
            world._tree_origins = dict.fromkeys(range(len(world)), np.array(of_trees))
        return world

    def pose_world(self, world: World, clip: str | int | None = None, time: float = 0.0) -> None:
        """Poses a world that `world` made, `time` seconds into a clip, and commits it.

        Instances that were removed stay so, and those that were added later stay as they are.
        """
        self._model.pose_world(world._world, self._clip(clip), time)
        world.commit()

    def _clip(self, clip: str | int | None) -> str | int | None:
        if not isinstance(clip, str | None) and clip not in range(count := len(self._model.clips())):
            raise IndexRangeError(f"clip is {clip!r}, but there are {count} clips")
        return clip

    def defects(self) -> Defects:
        """What `meshlane info` counts, over all the parts."""
        return Defects(*self._model.defects())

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
        joints: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        material: int | None = None,
        skeleton: int | None = None,
    ) -> int:
        """Adds a copy of a mesh as a new part, and returns its number. Attributes are per vertex.

        Args:
            colors: Linear RGB or RGBA, from 0 to 1.
            joints: One to eight numbers for each vertex, of the joints of `skeleton`, with as many `weights`.
            material: Its number in `materials`.
            skeleton: Its number in `skeletons`. It can be left out if there is only one.
        """
        mesh = _arrays.mesh(positions, triangles)
        attributes = {"position": mesh.positions.astype(np.float32, copy=False)}
        attributes |= _editing.named(mesh, normals, uvs, tangents, colors, (joints, weights))
        bindings = self._bindings(material, skeleton, needs_skeleton=joints is not None)
        origin = [0.0] * 3 if mesh.origin is None else mesh.origin.tolist()
        if joints is not None and mesh.origin is not None:
            raise ValueError("a skinned part is too far from the origin for float32; subtract its centre first")
        try:
            return self._model.add(name, (list(attributes.items()), mesh.triangles), origin, bindings)
        finally:
            self._cached_parts = []

    def replace(
        self,
        part: int,
        positions: ArrayLike | None = None,
        triangles: ArrayLike | None = None,
        *,
        source: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        joints: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        material: int | None = None,
        skeleton: int | None = None,
    ) -> None:
        """Changes a part, in its own space. Its name, its nodes and whatever is not given stay. The rest is as for
        `add`.

        If only its positions move, its normals and tangents turn with the surface. New normals or uvs drop its
        tangents, which `cook` makes again. Groups stay while the triangles are as many.

        Args:
            part: Its number in `parts`.
            source: For a mesh with other vertices, the old one that each is a copy of, as `weld` and `cook` give it.
                The attributes and morph targets that are not given follow by it. Without it they are dropped.
        """
        number = _arrays.number_below("part", part, self._model.counts()[0])
        found = self._model.part(number)
        assert found is not None
        old = to_part(*found)
        picked = None
        if source is not None:
            picked = _arrays.shaped("source", _arrays.numbers("source", source, "iu"), "n")
            picked = np.ascontiguousarray(_arrays.indices("source", picked, len(old.positions), "vertices"))
        if positions is None:
            points = old.positions if picked is None else old.positions[picked]
        else:
            exact = _arrays.vertices(positions, triangles is not None)
            points = _arrays.readable("positions", exact).astype(np.float32, copy=False)
            if _arrays.far_origin(exact) is not None:
                warn(PrecisionWarning("the positions are far from the part's origin, so float32 loses their detail"))
        is_same = picked is None and len(points) == len(old.positions)
        if triangles is None and not is_same:
            raise ValueError("a part with other vertices needs its triangles")
        indices = None if triangles is None else _arrays.triangle_indices(triangles, len(points))
        given = _editing.named(_arrays.Mesh(points, indices), normals, uvs, tangents, colors, (joints, weights))
        keeps_groups = indices is None or len(indices) == len(old.triangles)
        if not keeps_groups and material is None and len({group.material for group in old.groups}) > 1:
            raise ValueError("the part wears several materials, and has other triangles now; give it one material")

        follows = is_same or picked is not None
        dropped = set(_editing.SKIN if joints is not None else ()) if follows else old.attributes.keys() - {"position"}
        if normals is not None or uvs is not None:
            dropped.add("tangent")
        elif is_same and positions is not None:
            given = _editing.turned_with_surface(old, points) | given
        lost = [name for name in old.attributes if name in dropped and name not in given and name != "tangent"]
        lost += ["morph targets"] if old.morph_targets and not follows else []
        bindings = self._bindings(material, skeleton, needs_skeleton=joints is not None and old.joints is None)
        if not keeps_groups and material is None:
            bindings = old.material, bindings[1]
        start = picked, sorted(dropped - (given.keys() & {"normal"})), follows, keeps_groups
        try:
            self._model.replace(number, (list(({"position": points} | given).items()), indices), start, bindings)
        finally:
            self._cached_parts = []
        if lost and not follows:
            warn(ModelWarning(f"dropped the part's {', '.join(lost)}; `source` would carry them", "dropped", len(lost)))

    def _bindings(
        self, material: int | None, skeleton: int | None, *, needs_skeleton: bool
    ) -> tuple[int | None, int | None]:
        _, materials, skeletons = self._model.counts()
        if needs_skeleton and skeleton is None:
            if skeletons != 1:
                raise ValueError(f"joints need a skeleton, and the model has {skeletons}; say which")
            skeleton = 0
        return (
            None if material is None else _arrays.number_below("material", material, materials),
            None if skeleton is None else _arrays.number_below("skeleton", skeleton, skeletons),
        )

    def add_material(self, material: Material) -> int:
        """Adds a material, and returns its number."""
        return self._model.set_material(None, material)

    def set_material(self, number: int, material: Material) -> None:
        """Replaces a material, for every part that wears it. What `Material` has no field for stays."""
        self._model.set_material(_arrays.number_below("material", number, self._model.counts()[1]), material)

    def run(self, recipe: Recipe) -> Report:
        """Runs a recipe on every part. Its warnings are raised as usual, and are in the report too."""
        try:
            warnings, simplified, levels, quantized = self._model.run(recipe)
        finally:
            self._cached_parts = []
        return Report(warn_of_model(warnings), simplified, tuple(levels), quantized)

    def cook(
        self,
        *,
        crease_angle: float | None = None,
        tangents: Tangents = True,
        simplify: float | None = None,
        simplify_error: float | None = None,
        lods: Sequence[float] = (),
        merge: bool = False,
        drop_unused: bool = False,
        quantize: bool = False,
        compress: bool = False,
        textures: Textures = "embed",
    ) -> Report:
        """Makes every part ready to draw, as `meshlane cook` does. It is `run` of a `Recipe` with these fields."""
        return self.run(
            Recipe(
                crease_angle=crease_angle,
                tangents=tangents,
                simplify=simplify,
                simplify_error=simplify_error,
                lods=lods,
                merge=merge,
                drop_unused=drop_unused,
                quantize=quantize,
                compress=compress,
                textures=textures,
            )
        )

    def center(self) -> NDArray[np.float64]:
        """Centres the scene's box on the origin, and returns the offset that was added."""
        try:
            return np.array(self._model.center())
        finally:
            self._cached_parts = []


def _folders(paths: Iterable[Path]) -> list[Path]:
    return [paths] if isinstance(paths, str) else list(paths)


def _matrices(columns: list[list[float]], dtype: str) -> Array:
    return np.array(columns, dtype).reshape(-1, 4, 4).swapaxes(1, 2).copy()
