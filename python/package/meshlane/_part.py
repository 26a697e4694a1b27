"""One geometry of a model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from . import _native
from ._arrays import Array, Floats, Numbers
from ._deformer import Deformer, NormalMode, Skinning


@dataclass(frozen=True)
class Group:
    """A run of a part's triangles that wears one material: `part.triangles[group.triangles]`."""

    name: str
    triangles: slice


@dataclass(frozen=True, eq=False)
class MorphTarget:
    """What a target changes, under the names of the part's attributes."""

    name: str
    attributes: dict[str, Array]


@dataclass(frozen=True, eq=False, repr=False)
class Part:
    """A copy of one geometry. Its arrays are read-only, since writing to them would not change the model."""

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

    def deformer(self, *, skinning: Skinning = "linear", normal_mode: NormalMode = "recomputed") -> Deformer:
        """A deformer with the part's skin and morph targets, to pose as a `Placement` says."""
        targets = [target.attributes for target in self.morph_targets]
        joints, weights = self.joints, self.weights
        if joints is not None and weights is not None:
            # Not every file makes a vertex's weights add up to one.
            totals = weights.sum(axis=1, keepdims=True)
            weights = (weights / np.where(totals > 0, totals, 1)).astype(np.float32, copy=False)
            joints = joints.astype(np.int32, copy=False)
        return Deformer(
            self.positions,
            self.triangles,
            normals=self.normals,
            uvs=self.uvs,
            tangents=self.tangents,
            joints=joints,
            weights=weights,
            morph_targets=[target["position"] for target in targets],
            morph_normals=[target["normal"] for target in targets if normal_mode == "skinned" and "normal" in target],
            morph_relative=self.morph_relative,
            skinning=skinning,
            normal_mode=normal_mode,
        )

    def _joined(self, name: str) -> Array | None:
        sets = [self.attributes[each] for each in (name, f"{name}1") if each in self.attributes]
        return _frozen(np.hstack(sets)) if sets else None


def to_part(name: str, contents: "_native._Contents", group_names: Sequence[str]) -> Part:
    attributes, triangles, lines, targets, relative, runs = contents
    names = group_names or [""] * len(runs)
    return Part(
        name,
        _by_name(attributes),
        _frozen(triangles),
        _frozen(lines),
        tuple(Group(each, slice(first, first + count)) for each, (first, count) in zip(names, runs, strict=False)),
        tuple(MorphTarget(each, _by_name(changed)) for each, changed in targets),
        relative,
    )


def _by_name(attributes: list[tuple[str, Array]]) -> dict[str, Array]:
    return {name: _frozen(array) for name, array in attributes}


def _frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array
