"""A turbine's shape. Towers and blades are ribbons through elliptical sections, and nacelles are
capsules; the shaders shade them as solids and work out each pixel's exact coverage."""

from collections.abc import Sequence

import numpy as np

# Lengths are in rotor diameters, after the NREL 5 MW and IEA 15 MW reference turbines.
TOWER_RADII = (0.0225, 0.0140)
OVERHANG = 0.044
# Each capsule's back, front and radius.
NACELLE_CAPSULE = (-0.050, 0.020, 0.0185)
SPINNER_CAPSULE = (OVERHANG - 0.004, OVERHANG + 0.008, 0.0165)
PRECONE_DEG = 3.0
# Along a blade: share of its radius, chord, thickness over chord, and twist.
SECTIONS = (
    (0.020, 0.0230, 1.00, 15.0),
    (0.060, 0.0235, 0.90, 15.0),
    (0.130, 0.0300, 0.52, 14.0),
    (0.210, 0.0345, 0.36, 12.0),
    (0.330, 0.0310, 0.28, 9.0),
    (0.550, 0.0235, 0.22, 4.5),
    (0.800, 0.0160, 0.18, 1.5),
    (0.940, 0.0110, 0.18, 0.3),
    (0.985, 0.0060, 0.18, 0.0),
    (1.000, 0.0012, 0.18, 0.0),
)
FAR_SECTIONS = ((0.02, 0.0330, 0.55, 13.0), (1.0, 0.0108, 0.10, 0.0))  # of the same area
# These match turbine.vert. The rotor is listed twice, and drawn before or after the tower.
TOWER, NACELLE, FAR_ROTOR, NEAR_ROTOR, ONLY_ROTOR = range(5)
Point = tuple[float, float, float]


def _vertex(part: int, corner: tuple[int, int], *vectors: Point | np.ndarray) -> np.ndarray:
    return np.concatenate([(part, *corner), *vectors])


def _tower() -> list[np.ndarray]:
    return [
        _vertex(TOWER, (side, 0), (0, 0, z), (0, 0, 1), (radius, 0, 0), (0, radius, 0))
        for z, radius in enumerate(TOWER_RADII)
        for side in (-1, 1)
    ]


def _capsule(part: int, back: float, front: float, radius: float) -> list[np.ndarray]:
    centre, axis = (0, (back + front) / 2, 0), (0, (front - back) / 2, 0)
    return [
        _vertex(part, (side, end), centre, axis, (radius, 0, 0), (0, 0, radius))
        for end in (-1, 1)
        for side in (-1, 1)
    ]


def _blade(part: int, turn_deg: float, sections: Sequence[tuple[float, ...]]) -> list[np.ndarray]:
    sin, cos = np.sin(np.radians(turn_deg)), np.cos(np.radians(turn_deg))
    leading, upwind = np.array([-cos, 0, -sin]), np.array([0, 1, 0])
    outward = np.array([-sin, np.tan(np.radians(PRECONE_DEG)), cos])
    vertices = []
    for share, chord, thickness, twist_deg in sections:
        twist = np.radians(twist_deg)
        wide = leading * np.cos(twist) + upwind * np.sin(twist)
        thin = upwind * np.cos(twist) - leading * np.sin(twist)
        # A blade's width grows toward its trailing edge.
        centre = upwind * OVERHANG + outward * share / 2 - wide * chord * 0.22 * (1 - thickness)
        axes = (wide * chord / 2, thin * chord * thickness / 2)
        vertices += [_vertex(part, (side, 0), centre, outward, *axes) for side in (-1, 1)]
    return vertices


def turbine_mesh(detailed: bool) -> tuple[np.ndarray, np.ndarray]:
    """Vertices and triangles. A rotor a few pixels across needs no spinner, and few sections."""
    sections = SECTIONS if detailed else FAR_SECTIONS

    def blades(part: int) -> list[list[np.ndarray]]:
        return [_blade(part, turn_deg, sections) for turn_deg in (0, 120, 240)]

    def spinner(part: int) -> list[np.ndarray]:
        return _capsule(part, *SPINNER_CAPSULE)

    body = [_tower(), _capsule(NACELLE, *NACELLE_CAPSULE)]
    strips = [*blades(FAR_ROTOR), spinner(FAR_ROTOR), *body]
    strips += [*blades(NEAR_ROTOR), spinner(NEAR_ROTOR)]
    strips = strips if detailed else [*body, *blades(ONLY_ROTOR)]
    vertices: list[np.ndarray] = []
    triangles = []
    for strip in strips:
        triangles += [len(vertices) + i + np.arange(3) for i in range(len(strip) - 2)]
        vertices += strip
    return np.array(vertices, np.float32), np.array(triangles, np.int32)


def solid_sections() -> list[list[np.ndarray]]:
    """For the tower, the nacelle and the rotor: the solids that it is made of.

    Each is N × 3 × 3: the middle and the two half-axes of each of its elliptical sections.
    """

    def of_ribbon(vertices: list[np.ndarray]) -> np.ndarray:
        return np.array(vertices)[::2, 3:].reshape(-1, 4, 3)[:, [0, 2, 3]]

    def of_capsule(back: float, front: float, radius: float) -> np.ndarray:
        angles = np.radians([-90, -60, -30, 0, 0, 30, 60, 90])
        along = np.repeat([back, front], 4) + radius * np.sin(angles)
        return np.array(
            [
                [(0, y, 0), (0, 0, reach), (reach, 0, 0)]
                for y, reach in zip(along, radius * np.cos(angles), strict=True)
            ]
        )

    blades = [of_ribbon(_blade(ONLY_ROTOR, turn_deg, SECTIONS)) for turn_deg in (0, 120, 240)]
    return [
        [of_ribbon(_tower())],
        [of_capsule(*NACELLE_CAPSULE)],
        [*blades, of_capsule(*SPINNER_CAPSULE)],
    ]
