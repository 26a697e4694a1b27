"""Morphing and skinning."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import Array, Floats

Skinning: TypeAlias = Literal["linear", "dual_quaternion"]
NormalMode: TypeAlias = Literal["authored", "skinned", "recomputed"]


@dataclass(frozen=True, eq=False)
class Frame:
    """The result of `Deformer.pose`, in the rest mesh's vertex order."""

    positions: Floats
    normals: Floats | None
    tangents: Floats | None
    bounds: Floats
    """The least and the greatest corner of the box around the positions, with shape (2, 3)."""


class Deformer:
    """A mesh prepared once to be posed many times. It keeps a copy, and many threads can pose it at once.

    Args:
        normals: At rest. Vertices with the same position and normal share one normal in every frame, so that texture
            seams stay smooth and hard edges stay hard. Without them, faces join by index.
        uvs: Tangents need them.
        tangents: At rest, with shape (n, 4). Recomputed tangents take only their handedness.
        joints: One to eight joint numbers for each vertex, with shape (n, k). One whose weight is zero may be anything.
        weights: As many weights. Only their proportions count, and a vertex with none follows its first joint.
        morph_targets: Each target's positions, as a list or with shape (t, n, 3).
        morph_normals: Each target's normals, for the "skinned" mode.
        morph_relative: Whether the targets hold offsets to add, or finished values.
        skinning: How joints are blended. With "dual_quaternion", a twisted limb keeps its volume.
        normal_mode: "authored" normals are the rest mesh's, turned with the surface around them, or recomputed if it
            has none. "skinned" ones are turned by the joints as in a vertex shader. "recomputed" ones are the surface's
            own.
    """

    def __init__(
        self,
        positions: ArrayLike,
        triangles: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        joints: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        morph_targets: Iterable[ArrayLike] = (),
        morph_normals: Iterable[ArrayLike] = (),
        morph_relative: bool = False,
        skinning: Skinning = "linear",
        normal_mode: NormalMode = "authored",
    ) -> None:
        mesh = _arrays.with_attributes(_arrays.mesh(positions, triangles), normals, uvs)
        count = self._vertex_count = len(mesh.positions)
        self._origin = mesh.origin
        turned = [_arrays.table(f"morph_normals[{at}]", target, count, 3) for at, target in enumerate(morph_normals)]
        rest_tangents = _arrays.per_vertex("tangents", tangents, mesh, 4)
        rig = to_rig(mesh, joints, weights, morph_targets, morph_relative, skinning)
        self._deformer = _native.Deformer(mesh, rest_tangents, rig, turned, normal_mode)

    def __repr__(self) -> str:
        return f"<meshlane.Deformer of {self._vertex_count} vertices>"

    def pose(
        self,
        matrices: ArrayLike | None = None,
        morph_weights: ArrayLike | None = None,
        *,
        positions: ArrayLike | None = None,
        normals: bool = True,
        tangents: bool = False,
    ) -> Frame:
        """Morphs and then skins the mesh.

        Args:
            matrices: Each joint's matrix from the rest pose to this one, with shape (j, 4, 4). Without them the skin
                is left out.
            morph_weights: One for each morph target.
            positions: To morph and skin in place of the rest mesh's, as from a cloth simulation.
            normals: Whether to compute normals.
            tangents: Whether to compute tangents.
        """
        origin, moved = self._origin, None
        if positions is not None:
            exact = _arrays.shaped("positions", _arrays.numbers("positions", positions), self._vertex_count, 3)
            origin = _arrays.origin_for(exact, origin)
            moved = _arrays.readable("positions", _arrays.near(exact, origin))
        pose, origin = to_pose(matrices, morph_weights, origin)
        points, turned, along, bounds = self._deformer.pose(pose, moved, normals, tangents)
        return Frame(_arrays.far(points, origin), turned, along, _arrays.far(bounds, origin))


def to_rig(
    mesh: _arrays.Mesh,
    joints: ArrayLike | None,
    weights: ArrayLike | None,
    morph_targets: Iterable[ArrayLike],
    morph_relative: bool,
    skinning: Skinning,
) -> _native._Rig:
    count, targets = len(mesh.positions), []
    for number, target in enumerate(morph_targets):
        name = f"morph_targets[{number}]"
        exact = _arrays.shaped(name, _arrays.numbers(name, target), count, 3)
        targets.append(_arrays.readable(name, exact if morph_relative else _arrays.near(exact, mesh.origin)))
    return to_skin(joints, weights, count), targets, morph_relative, skinning


def to_pose(
    matrices: ArrayLike | None, morph_weights: ArrayLike | None, origin: Array | None
) -> tuple[_native._Pose, Array | None]:
    """The pose of a mesh with this origin, and the origin of what comes of it: far matrices take it along."""
    if matrices is not None:
        exact = _arrays.shaped("matrices", _arrays.numbers("matrices", matrices), "j", 4, 4)
        if origin is not None:
            exact = exact @ _arrays.translation(origin)
        if exact.itemsize > 4 and len(exact) > 0:
            # The median, since a joint that nothing uses may be anywhere.
            places = exact[:, :3, 3]
            origin = _arrays.origin_at(places[abs(places).max(axis=1).argsort()[(len(places) - 1) // 2]], origin)
        matrices = exact if origin is None else _arrays.translation(-origin) @ exact
    blend = None
    if morph_weights is not None:
        blend = _arrays.shaped("morph_weights", _arrays.numbers("morph_weights", morph_weights), "t")
        blend = _arrays.to_float32("morph_weights", blend).copy()
    return (None if matrices is None else _arrays.affine_columns("matrices", matrices, "j"), blend), origin


def to_skin(joints: ArrayLike | None, weights: ArrayLike | None, vertex_count: int) -> tuple[Array, Array] | None:
    if joints is None and weights is None:
        return None
    if joints is None or weights is None:
        raise ValueError("a skin needs both joints and weights")
    numbers = _arrays.shaped("joints", _arrays.numbers("joints", joints, "iu"), vertex_count, "k")
    shares = _arrays.table("weights", weights, *numbers.shape)
    if numbers.dtype.kind == "i" or numbers.dtype not in _arrays.READABLE:
        # Padding is often -1, with no weight.
        is_padding = (shares == 0) & ((numbers < 0) | (numbers >= 2**16))
        numbers = _arrays.indices("joints", np.where(is_padding, 0, numbers), 2**16, "joints at most")
    return _arrays.readable("joints", numbers), shares
