"""The steps that prepare a model, and what they tell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from . import _arrays
from ._errors import ModelWarning
from ._normals import Weight

Tangents: TypeAlias = bool | Literal["mikktspace", "three"]
Textures: TypeAlias = Literal["embed", "beside", "keep"]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Steps for `Model.run`, in the order in which they run. `Recipe()` is `meshlane cook`, and with `cook=False` it is
    `meshlane process`.

    Args:
        keep: Drops every attribute but these and the positions.
        drop_unused: Drops the attributes that no material reads.
        weld: Joins vertices that differ only by an exporter's rounding. No triangle collapses.
        weld_tolerance: Welds on a grid with this step; at 0, only equal vertices.
        weld_distance: Welds positions that are this near.
        normals: Makes them even where a mesh has them.
        crease_angle: Makes creased normals at this angle, in place of 60 degrees.
        crease_cell: Makes creased normals whose corners meet in cells of this size.
        weight: How much each face counts in the normals that are made.
        tangents: True keeps a mesh's own, False removes them, and a method makes them again.
        cook: Gives each mesh the normals and tangents that it lacks, and the fewest vertices, in the GPU's order.
        merge: Joins the parts that share a material and never move apart.
        simplify: Leaves at most this share of the model's triangles.
        simplify_error: Simplifies for as long as the surface stays within this distance.
        lods: Adds levels of detail with at most these shares of the triangles, for glTF.
        quantize: Has glTF hold vertices and keyframes as small integers (KHR_mesh_quantization).
        compress: Has glTF compress its data (EXT_meshopt_compression).
        textures: Where glTF has its images: inside, in files beside it, or where the input had them.
        center: Moves the middle of the scene's box to the origin.
    """

    keep: Sequence[str] | None = None
    drop_unused: bool = False
    weld: bool = False
    weld_tolerance: float | None = None
    weld_distance: float | None = None
    normals: Literal["seamless", "smooth", "flat", "creased"] | None = None
    crease_angle: float | None = None
    crease_cell: float | None = None
    weight: Weight | None = None
    tangents: Tangents = True
    cook: bool = True
    merge: bool = False
    simplify: float | None = None
    simplify_error: float | None = None
    lods: Sequence[float] = ()
    quantize: bool = False
    compress: bool = False
    textures: Textures = "embed"
    center: bool = False

    def __post_init__(self) -> None:
        if self.crease_angle is not None:
            _arrays.radians("crease_angle", self.crease_angle)


@dataclass(frozen=True)
class Report:
    """What a recipe dropped or repaired, and how far it moved the surface. A step that was not run has None."""

    warnings: tuple[ModelWarning, ...]
    simplify_error: float | None
    lod_errors: tuple[float, ...]
    """Finest first."""
    quantization_error: float | None
