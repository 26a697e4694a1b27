"""One geometry of a model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from . import _native
from ._arrays import Array, Floats, Numbers
from ._deformer import Deformer, NormalMode, Skinning
from ._tree import Bvh


@dataclass(frozen=True)
class Group:
    """A run of a part's triangles that wears one material: `part.triangles[group.triangles]`."""

    name: str
    triangles: slice
    material: int | None = None
    """Its number in `Model.materials`."""


@dataclass(frozen=True, eq=False)
class MorphTarget:
    """What a target changes, under the names of the part's attributes."""

    name: str
    attributes: dict[str, Array]


@dataclass(frozen=True, eq=False, repr=False)
class Part:
    """A copy of one geometry. Its arrays are read-only, since writing to them would not change the model:
    `Model.replace` does."""

    name: str
    attributes: dict[str, Array]
    """Each has shape (n, k). The usual ones are "position", "normal", "uv", "uv1", "tangent" and "color"."""
    triangles: Numbers
    """With shape (m, 3). There are none in a part of lines or points."""
    lines: Numbers
    """With shape (l, 2)."""
    groups: tuple[Group, ...]
    morph_targets: tuple[MorphTarget, ...]
    morph_relative: bool
    """Whether the targets hold offsets to add, or finished values."""
    material: int | None = None
    """The number in `Model.materials` of what it wears, or of what its first group does."""

    def __repr__(self) -> str:
        counts = f"{len(self.positions)} vertices, {len(self.triangles)} triangles"
        return f"<meshlane.Part {self.name!r}: {counts}, with {', '.join(self.attributes)}>"

    @property
    def positions(self) -> Floats:
        return self.attributes["position"]

    @property
    def normals(self) -> Floats | None:
        return self.attributes.get("normal")

    @property
    def uvs(self) -> Floats | None:
        """v runs up the image, whatever the file's format."""
        return self.attributes.get("uv")

    @property
    def tangents(self) -> Floats | None:
        return self.attributes.get("tangent")

    @property
    def colors(self) -> Floats | None:
        """Three or four linear components."""
        return self.attributes.get("color")

    @property
    def joints(self) -> Numbers | None:
        """Four or eight joint numbers for each vertex."""
        return self._joined("skinIndex")

    @property
    def weights(self) -> Floats | None:
        """The weight of each of those joints."""
        return self._joined("skinWeight")

    def deformer(self, *, skinning: Skinning = "linear", normal_mode: NormalMode = "authored") -> Deformer:
        """A deformer with the part's skin and morph targets, to pose as a `Placement` says."""
        targets = [target.attributes for target in self.morph_targets]
        return Deformer(
            self.positions,
            self.triangles,
            normals=self.normals,
            uvs=self.uvs,
            tangents=self.tangents,
            joints=self._whole_joints(),
            weights=self.weights,
            morph_targets=[target["position"] for target in targets],
            morph_normals=[target["normal"] for target in targets if normal_mode == "skinned" and "normal" in target],
            morph_relative=self.morph_relative,
            skinning=skinning,
            normal_mode=normal_mode,
        )

    def tree(self, *, skinning: Skinning = "linear") -> Bvh:
        """A tree of the part, skinned if it has joints or morph targets, for a `World`."""
        return Bvh(
            self.positions,
            self.triangles,
            normals=self.normals,
            joints=self._whole_joints(),
            weights=self.weights,
            morph_targets=[target.attributes["position"] for target in self.morph_targets],
            morph_relative=self.morph_relative,
            skinning=skinning,
        )

    def _whole_joints(self) -> Numbers | None:
        joints = self.joints
        return None if joints is None else np.rint(joints).astype(np.int32)

    def _joined(self, name: str) -> Array | None:
        sets = [self.attributes[each] for each in (name, f"{name}1") if each in self.attributes]
        return _frozen(np.hstack(sets)) if sets else None


def to_part(
    name: str, contents: _native._Contents, group_names: Sequence[str], materials: Sequence[int | None]
) -> Part:
    attributes, triangles, lines, targets, relative, runs = contents
    names = group_names or [""] * len(runs)
    groups = tuple(
        Group(each, slice(first, first + count), materials[index] if index < len(materials) else None)
        for each, (first, count, index) in zip(names, runs, strict=False)
    )
    return Part(
        name,
        _by_name(attributes),
        _frozen(triangles),
        _frozen(lines),
        groups,
        tuple(MorphTarget(each, _by_name(changed)) for each, changed in targets),
        relative,
        groups[0].material if groups else next(iter(materials), None),
    )


def _by_name(attributes: list[tuple[str, Array]]) -> dict[str, Array]:
    return {name: _frozen(array) for name, array in attributes}


def _frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array
