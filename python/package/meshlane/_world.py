"""Rays and decals across a level and its characters."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import Array
from ._decal import Decal, to_projection
from ._deformer import to_pose
from ._errors import IndexRangeError
from ._tree import Bvh, Hits, Side, near_vector, to_hits, to_rays


class _Instance(NamedTuple):
    tree: Bvh
    matrix: Array
    layers: int
    pose: _native._Pose | None

    def about(self, origin: Array | None) -> _native._Placed:
        matrix = self.matrix if origin is None else _arrays.translation(-origin) @ self.matrix
        return self.tree._tree, _arrays.affine_columns("matrix", matrix).tolist(), self.layers, self.pose


class World:
    """Instances of trees, each with a matrix and perhaps a pose. `Model.world` makes one from a file.

    Changes show after `commit`, and a query before that is an error. Many threads can query a world at once.
    """

    def __init__(self) -> None:
        self._world = _native.World()
        # While every instance is far out, the world works about the first. It keeps those, to place them again.
        self._origin: Array | None = None
        self._keeps_origin = False
        self._far: dict[int, _Instance] = {}
        self._newly_near: dict[int, _Instance] = {}
        # What was subtracted from the vertices of each instance whose mesh was far out.
        self._tree_origins: dict[int, Array] = {}

    def __len__(self) -> int:
        return len(self._world)

    def __repr__(self) -> str:
        return f"<meshlane.World of {len(self)} instances>"

    def add(
        self,
        tree: Bvh,
        matrix: ArrayLike | None = None,
        *,
        layers: int = 1,
        joint_matrices: ArrayLike | None = None,
        morph_weights: ArrayLike | None = None,
    ) -> int:
        """Adds an instance, and returns its number.

        Args:
            tree: Any number of instances can share it.
            matrix: From the mesh's space to the world. It may mirror, shear or scale, and a scale of zero hides it.
            layers: A bit for each layer that it is on.
            joint_matrices: For a skinned tree, with shape (j, 4, 4). Without them it is at rest.
            morph_weights: One for each of the tree's morph targets.
        """
        placed = _placed(tree, matrix, layers, joint_matrices, morph_weights)
        if len(self) == 0 and not self._keeps_origin:
            self._origin = _arrays.origin_at(placed.matrix[:3, 3], None)
        number = self._world.add(placed.about(self._origin))
        self._keep(number, placed)
        return number

    def set(
        self,
        instance: int,
        tree: Bvh,
        matrix: ArrayLike | None = None,
        *,
        layers: int = 1,
        joint_matrices: ArrayLike | None = None,
        morph_weights: ArrayLike | None = None,
    ) -> None:
        """Replaces all of an instance. The arguments are `add`'s."""
        placed = _placed(tree, matrix, layers, joint_matrices, morph_weights)
        self._world.set(_instance(instance), placed.about(self._origin))
        self._keep(instance, placed)

    def remove(self, instance: int) -> None:
        """Removes an instance. Its number may be given again."""
        self._world.remove(_instance(instance))
        self._far.pop(instance, None)
        self._newly_near.pop(instance, None)
        self._tree_origins.pop(instance, None)

    def commit(self) -> None:
        """Makes the changes visible, at a cost that follows what changed."""
        self._choose_origin()
        self._world.commit()

    def raycast(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        min_distance: ArrayLike = 0.0,
        max_distance: ArrayLike = math.inf,
        side: Side = "both",
        any_hit: bool = False,
        layers: int = 0,
        ignore: ArrayLike | None = None,
    ) -> Hits:
        """The nearest hit of each ray, with its instance. The arguments are `Bvh.raycast`'s, and:

        Args:
            layers: Only instances that share a bit with it are met. 0 is every layer.
            ignore: An instance for each ray, or for all, to pass through, such as the shooter. -1 is none.
        """
        rays, shape = to_rays(origins, directions, min_distance, max_distance, side, any_hit, self._origin)
        passed = None
        if ignore is not None:
            numbers = _arrays.numbers("ignore", ignore, "iu")
            if (unknown := (numbers < -1) | (numbers.astype(np.float64) >= 2**32)).any():
                raise IndexRangeError(f"{_arrays.first_of('ignore', numbers, unknown)}, which is no instance's number")
            passed = np.broadcast_to(numbers, shape).astype(np.uint32).reshape(-1, 1)
        return to_hits(self._world.raycast(rays, _layers(layers), passed), shape, self._origin, with_instances=True)

    def decal(
        self,
        *,
        center: ArrayLike,
        size: ArrayLike,
        facing: ArrayLike = (0, 0, 1),
        up: ArrayLike | None = None,
        max_angle: float | None = None,
        whole_triangles: bool = False,
        indexed: bool = False,
        layers: int = 0,
        mesh_space: bool = False,
    ) -> Decal:
        """One decal across every instance that the box touches. The arguments are `decal`'s, and:

        Args:
            layers: As for `raycast`.
            mesh_space: Gives each piece in its instance's own space, and a character's at rest, to be skinned with it.
        """
        box = to_projection(near_vector("center", center, self._origin), size, facing, up, max_angle)
        found = self._world.decal((*box, whole_triangles, indexed), _layers(layers), mesh_space)
        decal = Decal(*found)
        origins = self._origins_of(decal.instances) if mesh_space else self._origin
        return replace(decal, positions=_arrays.far(decal.positions, origins))

    def _origins_of(self, instances: Array | None) -> Array | None:
        if instances is None or not self._tree_origins:
            return None
        numbers, places = np.unique(instances, return_inverse=True)
        return np.reshape([self._tree_origins.get(int(number), np.zeros(3)) for number in numbers], (-1, 3))[places]

    def _keep(self, number: int, placed: _Instance) -> None:
        placed.tree._worlds.add(self)
        self._tree_origins.pop(number, None)
        if placed.tree._origin is not None:
            self._tree_origins[number] = placed.tree._origin
        self._far.pop(number, None)
        self._newly_near.pop(number, None)
        # A hidden instance is as good anywhere.
        if _arrays.origin_at(placed.matrix[:3, 3], self._origin) is not None or not placed.matrix[:3, :3].any():
            self._far[number] = placed
        elif self._origin is not None:
            self._newly_near[number] = placed

    def _choose_origin(self) -> None:
        changed, self._newly_near = self._newly_near, {}
        are_all_far = len(self._far) == len(self)
        if self._keeps_origin or are_all_far == (self._origin is not None):
            return
        places = (_arrays.origin_at(each.matrix[:3, 3], None) for each in self._far.values() if are_all_far)
        self._origin = next((place for place in places if place is not None), None)
        for number, instance in (self._far | changed).items():
            self._world.set(number, instance.about(self._origin))


def _placed(
    tree: Bvh, matrix: ArrayLike | None, layers: int, joints: ArrayLike | None, morphs: ArrayLike | None
) -> _Instance:
    if not isinstance(tree, Bvh):
        raise TypeError(f"tree is {type(tree).__name__}; it must be a Bvh")
    place = _arrays.shaped("matrix", _arrays.numbers("matrix", np.eye(4) if matrix is None else matrix), 4, 4)
    pose, origin = (None, tree._origin) if joints is None and morphs is None else to_pose(joints, morphs, tree._origin)
    return _Instance(
        tree, place.copy() if origin is None else place @ _arrays.translation(origin), _layers(layers), pose
    )


def _instance(number: int) -> int:
    if not 0 <= number < 2**32:
        raise IndexRangeError(f"instance is {number!r}, which is no instance's number")
    return int(number)


def _layers(layers: int) -> int:
    if not 0 <= layers < 2**32:
        raise ValueError(f"layers is {layers!r}; it must be a mask of 32 bits")
    return int(layers)
