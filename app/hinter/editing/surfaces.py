"""Finds how a wall, a floor or a screen lies, and lays a picture, a video or text flat on it."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.frame import Frame
from hinter.core.images import resized, size_of, size_with_area
from hinter.editing import standing
from hinter.editing.standing import Place
from hinter.scene.objects.card import Card
from hinter.scene.scene_object import Placed

HEADINGS_DEG = np.arange(-180, 180, 0.5)  # of a card that lies on a wall
HEADINGS_RAD = np.radians(HEADINGS_DEG)
INTO_WALLS = np.column_stack([np.sin(HEADINGS_RAD), np.cos(HEADINGS_RAD), 0 * HEADINGS_RAD])
ALONG_WALLS = np.cross(INTO_WALLS, (0, 0, 1))
UP = np.array([0.0, 0, 1])

# Lengths in the picture are shares of its shorter side.
REACH = 0.16
GRID = np.dstack(np.meshgrid(*[np.linspace(-1, 1, 15)] * 2)).reshape(-1, 2)
ON_THE_PLANE = 0.04  # of a point's distance
LEAST_FLAT = 0.3  # of what is around the place: with less, it is no flat surface
GRAZING = 0.05  # the cosine at which a surface is seen edge-on
ON_THE_FLOOR = 0.1  # of the eye's height
FLOOR_ODDS = 2.0  # by which a wall must outdo the level there
SAME_PLANE = 0.5  # of the best plane's agreement: with as much, a dragged card keeps its own

LINE_PIXELS = 640 * 360
SHORTEST_LINE = 0.05
LINE_REACH = 0.3
LINE_ERROR_RAD = math.radians(1.5)
ENOUGH_LINES = 0.3  # So much of them gives a heading half of the most that lines can.
MOST_LINE_ODDS = 2.5
TELLING = 0.025  # A line that fits no more than this share of the headings has a full vote.


class Surface(NamedTuple):
    rotation_deg: tuple[float, float, float]  # of a card on it, for a foot that is set now
    is_a_wall: bool  # or a screen: it is flat, and nothing can stand on it
    is_a_floor: bool  # or a table: it is flat and level
    has_straight_edges: bool = False  # as what is built has, and a hedge or a lawn has not


def surface_at(state: FrameState, place: Place, by_lines: bool = True) -> Surface:
    """It is level or upright, whichever the depth around the place agrees with more.

    Depth must be known there. Straight edges in the picture refine a wall's heading.
    """
    camera_from_level = space.levelled(np.eye(3), standing.up_of(state))
    normals = np.vstack([UP, INTO_WALLS]) @ camera_from_level.T
    level, *upright = _agreement(state, place, normals)
    (point_m,) = standing.points_at_m(state, [place]) @ camera_from_level
    walls = np.where(INTO_WALLS @ point_m > GRAZING * np.linalg.norm(point_m), upright, 0)
    is_low = is_at_floor_level(state, point_m[2])
    odds = _odds_by_lines(state.frame, place, camera_from_level) if by_lines else np.ones(1)
    has_edges = bool(odds.max() > (1 + MOST_LINE_ODDS) / 2)
    if level * (FLOOR_ODDS if is_low else 1) >= walls.max():
        pitch_deg = 90.0 if point_m[2] > 0 else -90.0
        return Surface((0.0, pitch_deg, 0.0), False, level > LEAST_FLAT, has_edges)
    heading_deg = float(HEADINGS_DEG[(walls * odds).argmax()])
    is_a_wall = not is_low and walls.max() > LEAST_FLAT
    return Surface((heading_deg, 0.0, 0.0), is_a_wall, False, has_edges)


def laid_flat(
    card: Card, state: FrameState, place: Place, anchor: np.ndarray | None = None
) -> Placed:
    """One that is slid along its own surface keeps its turn in the world, so that it is steady.

    `anchor` is then its camera-from-anchor.
    """
    if anchor is not None and _is_on_its_plane(card, anchor, state, place):
        return standing.moved_to(card.edited(position_m=(0, 0, 0)), state, place, anchor)
    return card.edited(
        anchor="ground",
        foot=standing.foot_at(state, place),
        foot_source=standing.source_of(state),
        position_m=(0, 0, 0),
        rotation_deg=surface_at(state, place).rotation_deg,
        lies_flat=True,
        keys=(),
        path=None,
    )


def stood_up(obj: Placed) -> Placed:
    """Returns it upright, if it lies flat."""
    return obj.edited(lies_flat=False, rotation_deg=(0, 0, 0)) if obj.is_on_a_surface else obj


def is_at_floor_level(state: FrameState, height_m: float) -> bool:
    """The height counts from the camera."""
    if not (ground := state.analysis.ground):
        return False
    return bool(height_m < (ON_THE_FLOOR - 1) * ground.eye_height_m * state.depth_scale)


def _is_on_its_plane(card: Card, anchor: np.ndarray, state: FrameState, place: Place) -> bool:
    normal = anchor[:3, :3] @ space.rotation(*card.rotation_deg)[:, 1]
    camera_from_level = space.levelled(np.eye(3), standing.up_of(state))
    others = np.vstack([UP, INTO_WALLS[::10]]) @ camera_from_level.T
    own, *rivals = _agreement(state, place, np.vstack([normal, others]))
    return bool(own > SAME_PLANE * max(rivals))


def _agreement(state: FrameState, place: Place, normals: np.ndarray) -> np.ndarray:
    """For each plane through the place's point: the share of the depth around that lies on it."""
    size = np.array(state.frame.size)
    places = place + GRID * REACH * size.min() / size
    is_inside = ((places >= 0) & (places <= 1)).all(axis=1)
    points_m = standing.points_at_m(state, [place, *places[is_inside]])
    offsets_m = normals @ points_m.T
    with np.errstate(divide="ignore", invalid="ignore"):
        errors = (offsets_m[:, 1:] / offsets_m[:, :1] - 1) / ON_THE_PLANE
    weights = np.exp(-1.5 * (GRID[is_inside] ** 2).sum(axis=1))
    return np.nan_to_num(1 / (1 + errors**2)) @ weights / weights.sum()


def _odds_by_lines(frame: Frame, place: Place, camera_from_level: np.ndarray) -> np.ndarray:
    """For each heading: by how many edges nearby vanish where that wall's level lines would.

    A network's depth leaves a bare wall many degrees off, which a poster's edges would show.
    """
    image = resized(frame.image, size_with_area(frame.size, LINE_PIXELS))
    found = cv2.createLineSegmentDetector().detect(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))[0]
    if found is None:
        return np.ones(len(HEADINGS_DEG))
    ends_px = found.reshape(-1, 2, 2)
    size = np.array(size_of(image))
    lengths = np.linalg.norm(ends_px[:, 1] - ends_px[:, 0], axis=1) / size.min()
    ends_px = ends_px[lengths > SHORTEST_LINE]
    apart = np.linalg.norm(ends_px.mean(axis=1) - place * size, axis=1) / size.min()
    weights = lengths[lengths > SHORTEST_LINE] * np.exp(-0.5 * (apart / LINE_REACH) ** 2)
    lens = frame.projection.resized(size_of(image))
    starts, ends = (lens.rays(ends_px[:, end]) @ camera_from_level for end in (0, 1))
    planes = np.cross(starts, ends)  # through each line and the eye
    planes /= np.linalg.norm(planes, axis=1, keepdims=True)
    weights *= np.abs(planes[:, 2]) > 3 * LINE_ERROR_RAD  # which leaves upright lines out
    sines = np.sqrt(np.maximum(1 - (ALONG_WALLS @ starts.T) ** 2, 1e-6))
    fits = np.exp(-0.5 * (ALONG_WALLS @ planes.T / sines / LINE_ERROR_RAD) ** 2)
    # A line near the horizon fits many headings, and so says less of each.
    votes = fits @ (weights * TELLING / np.maximum(fits.mean(axis=0), TELLING))
    return 1 + (MOST_LINE_ODDS - 1) * votes / (votes + ENOUGH_LINES)
