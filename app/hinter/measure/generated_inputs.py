"""Generated input for the benchmark: farms, national lists, and meshes of a chosen weight."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from hinter.core.layers import SKY
from hinter.core.noise import fractal
from hinter.scene.objects.farm import Farm, Site
from hinter.scene.scene import Scene
from hinter.windfarm import earth

VIEWPOINT = (54.0, 9.0)
AT_THE_VIEWPOINT = {
    "camera.viewpoint": "{},{}".format(*VIEWPOINT),
    "camera.heading_deg": 0,
    "camera.pitch_deg": -3,  # which puts the horizon above most of the demo's hills
}
TEXTURE_PX = 2048


def farm_in_view(count: int) -> Scene:
    """Evenly over the ground from 2 to 12 km, and across the frame."""
    along = (np.arange(count) + 0.5) / count
    distances_m, bearings_deg = (
        np.sqrt(4e6 + 140e6 * along),
        (np.arange(count) * 0.618 % 1 - 0.5) * 56,
    )
    places = map(earth.reached, [VIEWPOINT] * count, bearings_deg, distances_m)
    farm = Farm(id="farm", kind="farm", sites=tuple(Site(place=place) for place in places))
    return Scene(needs=(SKY,), objects=(farm,))


def write_national_list(path: Path, rows: int) -> Path:
    """As wide as the US Wind Turbine Database."""
    places = np.random.default_rng(rows).uniform(-5, 5, (rows, 2)) + VIEWPOINT
    filler = ",missing,Kern County,1987,18.43" * 4
    lines = [
        f"Farm {i // 40},80,100,{lat:.6f},{lon:.6f}{filler}" for i, (lat, lon) in enumerate(places)
    ]
    header = "p_name,t_hh,t_rd,ylat,xlong" + "".join(f",other{i}" for i in range(16))
    path.write_text("\n".join([header, *lines]), "utf-8")
    return path


def write_ball(path: Path, triangles: int, textured: bool = False) -> Path:
    """In the suffix's format. A textured one has a full material of five large maps."""
    import trimesh

    side = round((triangles / 2) ** 0.5)
    down, around = np.meshgrid(*[np.linspace(0, 1, side + 1)] * 2, indexing="ij")
    ring, angle = np.sin(np.pi * down), 2 * np.pi * around
    points = np.dstack([ring * np.sin(angle), np.cos(np.pi * down), ring * np.cos(angle)]).reshape(
        -1, 3
    )
    corner = np.arange(down.size).reshape(down.shape)[:-1, :-1].reshape(-1, 1)
    faces = (corner + np.array([0, side + 1, 1, 1, side + 1, side + 2])).reshape(-1, 3)
    ball = trimesh.Trimesh(points, faces, vertex_normals=points, process=False)
    if textured:
        names = ("baseColor", "metallicRoughness", "normal", "emissive", "occlusion")
        maps = {f"{name}Texture": _picture(seed) for seed, name in enumerate(names)}
        material = trimesh.visual.material.PBRMaterial(**maps)
        ball.visual = trimesh.visual.TextureVisuals(
            np.dstack([around, down]).reshape(-1, 2), material
        )
    ball.export(path)
    return path


def _picture(seed: int) -> Image.Image:
    noise, file = fractal(np.random.default_rng(seed), (TEXTURE_PX,) * 2, (8, 8), 6), io.BytesIO()
    Image.fromarray(np.clip(160 + 30 * noise, 0, 255).astype(np.uint8)).convert("RGB").save(
        file, "JPEG"
    )
    return Image.open(file)
