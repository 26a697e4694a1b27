"""Mesh normals, tangents, welding, decals, rays, skinning and model files for NumPy arrays.

Positions have shape (n, 3) and triangles (m, 3). Without triangles, every three positions are one, and they may have
shape (m, 3, 3). Results are new arrays of float32 and int32. Angles are in radians, and a matrix acts as `matrix @ p`.
"""

import os as _os
import sys as _sys

from . import _native
from ._cook import Cooked, cook
from ._decal import Decal, carry_skin, decal
from ._deformer import Deformer, Frame
from ._errors import IndexRangeError, ModelWarning, PrecisionWarning
from ._material import Material
from ._model import Joint, Model, Placement, Skeleton
from ._normals import creased_normals, mikktspace_tangents, vertex_normals, vertex_tangents
from ._part import Group, MorphTarget, Part
from ._recipe import Recipe, Report
from ._shapes import Defects, Hull, Simplified, convex_hull, defects, simplify
from ._tree import Bvh, Hits
from ._weld import Welded, weld
from ._world import World

__version__: str = _native.VERSION

__all__ = [
    "Bvh",
    "Cooked",
    "Decal",
    "Defects",
    "Deformer",
    "Frame",
    "Group",
    "Hits",
    "Hull",
    "IndexRangeError",
    "Joint",
    "Material",
    "Model",
    "ModelWarning",
    "MorphTarget",
    "Part",
    "Placement",
    "PrecisionWarning",
    "Recipe",
    "Report",
    "Simplified",
    "Skeleton",
    "Welded",
    "World",
    "carry_skin",
    "convex_hull",
    "cook",
    "creased_normals",
    "decal",
    "defects",
    "mikktspace_tangents",
    "simplify",
    "vertex_normals",
    "vertex_tangents",
    "weld",
]

if _sys.platform != "win32":
    _os.register_at_fork(after_in_child=_native.stop_using_threads)
