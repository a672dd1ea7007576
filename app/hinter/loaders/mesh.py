"""A model as arrays that nobody changes, in glTF's axes: y is up, and the front faces +z."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from hinter.core import space
from hinter.core.colour import linear_from_srgb

MAX_TRIANGLES, MAX_PARTS = 3_000_000, 10_000
MAX_FILE_BYTES = 400_000_000
OBJECT_FROM_MESH = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
MAPS = ("colour_map", "metal_rough_map", "normal_map", "emissive_map", "occlusion_map")
REPEAT, CLAMP, MIRRORED = 10497, 33071, 33648  # as glTF and OpenGL number them
FAR_FROM_ORIGIN = 10_000  # as map coordinates are, of which float32 would keep no detail
SAMPLED_POSES, SAMPLED_VERTICES = 12, 20_000


@dataclass(frozen=True, eq=False)
class Texture:
    pixels: np.ndarray  # RGBA, top row first
    wrap: tuple[int, int] = (REPEAT, REPEAT)
    nearest: bool = False
    mipmaps: bool = True
    inked: np.ndarray | None = None  # N × 4 fractions: boxes outside which it is clear


@dataclass(frozen=True, eq=False)
class Material:
    """glTF's metallic-roughness model. Colours are linear."""

    colour: tuple[float, ...] = (0.62, 0.63, 0.66, 1.0)
    metallic: float = 0.0
    roughness: float = 0.55
    emissive: tuple[float, ...] = (0.0, 0.0, 0.0)
    normal_scale: float = 1.0
    occlusion_strength: float = 1.0
    maps: Mapping[str, Texture] = field(default_factory=dict)
    uv_sets: Mapping[str, int] = field(default_factory=dict)  # by map, if it is not 0
    alpha: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    cutoff: float = 0.5
    two_sided: bool = True
    unlit: bool = False


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles of one material.

    `vertices` holds float32 rows: `position`, and any of `normal`, `uv0` to `uv4`, `paint`,
    `joints` and `weights`. `morphs` holds a stack of offsets for `position` and `normal`.
    """

    vertices: Mapping[str, np.ndarray]
    triangles: np.ndarray
    material: Material = Material()
    morphs: Mapping[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        count = len(self.vertices["position"])
        if any(len(rows) != count for rows in self.vertices.values()):
            raise ValueError("its vertices' lists differ in length")
        if self.triangles.size and not 0 <= self.triangles.min() <= self.triangles.max() < count:
            raise ValueError("a triangle names a vertex that is not there")

    @cached_property
    def middle(self) -> np.ndarray:
        return self.vertices["position"].mean(axis=0)


class Placement(NamedTuple):
    part: Part
    mesh_from_part: np.ndarray
    joints: np.ndarray | None = None  # one matrix each
    morph_weights: np.ndarray | None = None

    def morphed(self, name: str, rows: slice = slice(None)) -> np.ndarray:
        values = self.part.vertices[name][rows]
        if self.morph_weights is None or name not in self.part.morphs:
            return values
        offsets = np.tensordot(self.morph_weights, self.part.morphs[name][:, rows], 1)
        return (values + offsets).astype(np.float32)

    def deformed(self, rows: slice = slice(None)) -> np.ndarray:
        """Those of its vertices, morphed and skinned, in the part's axes."""
        vertices = self.part.vertices
        points = self.morphed("position", rows)
        if self.joints is not None:
            chosen = self.joints[vertices["joints"][rows].astype(int)]
            skin = np.einsum("vj,vjab->vab", vertices["weights"][rows], chosen)
            points = np.einsum("vab,vb->va", skin[:, :3, :3], points) + skin[:, :3, 3]
        return points

    def points(self, rows: slice = slice(None)) -> np.ndarray:
        """Those of its vertices, in the mesh's axes."""
        return space.moved(self.deformed(rows), self.mesh_from_part)

    def extent(self) -> np.ndarray:
        """Its lowest and highest corner. Of a large deforming part, a sample stands for all."""
        rows = slice(None)
        if self.joints is not None or self.morph_weights is not None:
            rows = slice(None, None, 1 + len(self.part.vertices["position"]) // SAMPLED_VERTICES)
        points = self.deformed(rows)
        pose = self.mesh_from_part
        axes = [points @ row[:3].astype(np.float32) + row[3] for row in pose[:3]]
        return np.array([[axis.min() for axis in axes], [axis.max() for axis in axes]], float)


Poser = Callable[[str | None, float], Sequence[Placement]]


class Mesh:
    """`posed` gives the placements for a clip and a time. `clips` gives each one's length."""

    def __init__(self, posed: Poser, clips: Mapping[str, float] | None = None) -> None:
        self.posed = posed
        self.clips = clips or {}
        self._boxes: dict[str | None, np.ndarray] = {}
        if not posed("", 0.0):
            raise ValueError("it holds no triangles, only points or lines at most")
        size = np.ptp(self.box(None), axis=0).max()
        if not np.isfinite(size):
            raise ValueError("some of its coordinates are not numbers")
        if size < 1e-12:
            raise ValueError("it has no extent: all its vertices are at one point")

    @classmethod
    def of(cls, parts: Sequence[Part], mesh_from_part: np.ndarray | None = None) -> "Mesh":
        pose = np.eye(4) if mesh_from_part is None else mesh_from_part
        placements = [Placement(part, pose) for part in parts if len(part.triangles)]
        return cls(lambda clip, time_s: placements)

    def box(self, clip: str | None) -> np.ndarray:
        """The corners of what the clip sweeps, in an object's axes."""
        if clip not in self._boxes:
            length_s = (
                self.clips.get(clip, 0) if clip is not None else max([0, *self.clips.values()])
            )
            times_s = np.linspace(0, length_s, SAMPLED_POSES if length_s else 1, endpoint=False)
            corners = np.concatenate([p.extent() for t in times_s for p in self.posed(clip, t)])
            corners = corners @ OBJECT_FROM_MESH[:3, :3].T
            self._boxes[clip] = np.array([corners.min(axis=0), corners.max(axis=0)])
        return self._boxes[clip]


class LimitError(ValueError):
    """The file is sound, but holds more than Hinter takes."""


def check_triangles(count: float) -> None:
    if count > MAX_TRIANGLES:
        raise LimitError(f"it has {count:,.0f} triangles, and the limit is {MAX_TRIANGLES:,}")


def check_parts(count: int) -> None:
    if count > MAX_PARTS:
        raise LimitError(f"it has over the limit of {MAX_PARTS:,} parts")


def origin_near(point: np.ndarray) -> np.ndarray:
    """What to take off a model's positions before they become float32."""
    return np.where(np.isfinite(point) & (np.abs(point) > FAR_FROM_ORIGIN), np.round(point), 0)


def paint_of(levels: np.ndarray) -> np.ndarray:
    """Opaque vertex colours, from sRGB rows that run to 1 or to 255, with or without alpha."""
    linear = linear_from_srgb(levels[:, :3] / (255 if levels.max() > 1 else 1))
    return np.pad(linear, [(0, 0), (0, 1)], constant_values=1)


def upright(parts: Sequence[Part], origin: np.ndarray) -> np.ndarray | None:
    """For formats that do not say which way is up: models are mostly made standing on 0."""
    points = [part.vertices["position"] for part in parts if len(part.triangles)]
    if not points:
        return None
    low, high = (
        np.min([p.min(axis=0) for p in points], 0),
        np.max([p.max(axis=0) for p in points], 0),
    )
    on_floor = np.abs(low + origin) < 0.02 * (high - low)
    return OBJECT_FROM_MESH.T if on_floor[2] and not on_floor[1] else None
