"""The planets' surfaces, generated."""

from functools import cache, partial

import numpy as np

from hinter.core.noise import fractal, ramp, smoothstep
from hinter.loaders.asset import LoadJob, load_job
from hinter.loaders.mesh import CLAMP, REPEAT, Texture
from hinter.scene.objects.planet import Planet, Surface
from hinter.scene.settings import Settings
from hinter.sources.tags import Tags

SIZE, MOON_SIZE = (512, 256), (1536, 768)
WRAP = REPEAT, CLAMP
CRATERS = 1500


@cache
def surface_map(surface: Surface) -> Texture:
    """An equirectangular map: sRGB colour, and gloss as alpha."""
    if surface == "moon":
        return Texture(_moon(), WRAP)
    rng = np.random.default_rng(list(surface.encode()))
    north = np.linspace(1, -1, SIZE[1], dtype=np.float32)[:, None]
    noise = partial(_seamless, rng, SIZE)
    height, gloss = noise((7, 4)), np.zeros(SIZE[::-1])
    white = smoothstep(0.76, 0.82, np.abs(north) + 0.04 * height)
    if surface == "ocean":
        sea = {-1: (10, 38, 104), 0.3: (22, 84, 150)}
        colour = ramp(
            height, {**sea, 0.38: (58, 116, 52), 1.1: (118, 128, 66), 1.9: (186, 160, 116)}
        )
        white = np.maximum(white, 0.9 * smoothstep(0.45, 1.7, noise((8, 9), 0.7)))
        gloss = (height < 0.34) * (1 - white)
    elif surface == "desert":
        colour = ramp(height, {-1.6: (92, 52, 40), -0.2: (184, 92, 48), 1.6: (226, 158, 100)})
    else:
        belts = fractal(rng, (1, 1024), (1, 15), 4)[:, 0]
        belts = np.interp(north + 0.016 * noise((12, 12)), np.linspace(-1, 1, 1024), belts)
        gas = {-1.6: (146, 88, 56), -0.2: (208, 162, 112), 1.4: (242, 228, 200)}
        ice = {-2.0: (44, 104, 196), 0.4: (96, 170, 226), 2.2: (196, 232, 244)}
        colour, white = ramp(belts, gas if surface == "gas" else ice), white * 0
    colour += (246 - colour) * white[..., None]
    return Texture(np.dstack([colour, gloss * 255]).astype(np.uint8), WRAP)


def _seamless(
    rng: np.random.Generator, size: tuple[int, int], cells: tuple[int, int], falloff: float = 0.6
) -> np.ndarray:
    # Fading into a copy from half a turn away closes the seam.
    plain = fractal(rng, size, cells, 6, falloff)
    angle = np.linspace(0, np.pi, size[0], endpoint=False, dtype=np.float32)
    return plain * np.sin(angle) + np.roll(plain, size[0] // 2, 1) * np.abs(np.cos(angle))


def _moon() -> np.ndarray:
    """Dark plains, bright highlands, and craters that are lit from one side."""
    rng, (width, height) = np.random.default_rng(11), MOON_SIZE
    noise = partial(_seamless, rng, MOON_SIZE)
    highland = smoothstep(-0.75, 0.05, noise((11, 6), 0.55))
    shade = 0.56 + 0.3 * highland + 0.025 * noise((48, 24), 0.85)
    for _ in range(CRATERS):
        latitude, radius = np.arcsin(rng.uniform(-0.97, 0.97)), 2 + min(rng.pareto(1.7) * 2.5, 26)
        row, column = int(height * (0.5 - latitude / np.pi)), rng.integers(width)
        reach, stretch = int(2.5 * radius), 1 / np.cos(latitude)
        down = np.arange(max(-reach, -row), min(reach, height - row))[:, None]
        across = np.arange(-int(reach * stretch), int(reach * stretch))
        x, y = across / stretch / radius, down / radius
        away = np.hypot(x, y)
        wall = 0.1 * x * np.exp(-(((away - 0.8) * 4) ** 2))
        thrown = 0.2 * rng.random() ** 4 * np.exp(-0.8 * away**2) + 0.035 * np.exp(
            -(((away - 1) * 6) ** 2)
        )
        shade[row + down, (column + across) % width] += (wall + thrown) * (
            0.4 + 0.6 * highland[row, column]
        )
    return (shade.clip(0, 1)[..., None] * np.array([255, 251, 242, 0], np.float32)).astype(np.uint8)


@load_job.register
def _(obj: Planet, settings: Settings, tags: Tags) -> LoadJob:
    return LoadJob((Planet, obj.surface), partial(surface_map, obj.surface))
