"""A model's materials."""

from __future__ import annotations

import math
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Material:
    """A copy of a material, as glTF describes one. Change it with `dataclasses.replace`, and give it to
    `Model.set_material`.

    Colours are linear. Each map is the bytes of an image file, such as a PNG.
    """

    name: str = ""
    color: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    """Red, green, blue and opacity."""
    metallic: float = 0.0
    roughness: float = 1.0
    emissive: tuple[float, float, float] = (0.0, 0.0, 0.0)
    blend: bool = False
    """Whether it blends by its maps' alpha. An opacity below 1 implies that."""
    alpha_cutoff: float | None = None
    double_sided: bool = False
    unlit: bool = False
    color_map: bytes | None = field(default=None, repr=False)
    normal_map: bytes | None = field(default=None, repr=False)
    emissive_map: bytes | None = field(default=None, repr=False)
    metallic_roughness_map: bytes | None = field(default=None, repr=False)
    occlusion_map: bytes | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for name in ("metallic", "roughness", "alpha_cutoff"):
            if not 0 <= (getattr(self, name) or 0) < math.inf:
                raise ValueError(f"{name} is {getattr(self, name)}; it must be finite and not negative")
        for name, count in (("color", 4), ("emissive", 3)):
            values = tuple(map(float, getattr(self, name)))
            if len(values) != count or not all(0 <= value < math.inf for value in values):
                raise ValueError(f"{name} is {values}; it must be {count} finite numbers, none negative")
            object.__setattr__(self, name, values)
