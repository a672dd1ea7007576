"""Finds what stands between the eye and the terrain: a forest, a hut, a hedge, a table.

The terrain says how far away the land in each pixel should be. Two cues are fitted to that, on the
land under the skyline, where photo and terrain agree:

- The depth network's distances, which have no scale of their own.
- Airlight. Haze lies over far land, so even its deepest shadows are not black (Koschmieder's law,
  and the dark channel of He, Sun and Tang, 2009). This cue has the picture's own outlines.

What either cue puts clearly nearer than the terrain is foreground, and so is what that stands on.
A surface at the viewer's feet may show neither clearly, so it is also judged as a whole.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from hinter.core.camera import Camera
from hinter.core.images import resized, size_at_most, size_of, size_with_area
from hinter.windfarm.horizon import BEARINGS, LOWEST, Horizon, columns_of

TERRAIN_PIXELS = 320 * 180
# These are shares of the picture's mean side.
SHADOW_REACH = 0.007  # a surface has some shadow within so much
LEAST_THING = 0.02  # a smaller patch is no evidence by itself
MISALIGNMENT = 0.008  # between the photo's ridges and the terrain's
REFERENCE_DEPTH = 0.07  # of the band under the skyline, to which the cues are fitted
LEAST_REFERENCE = 0.002  # of the picture
OUTLIER = 3.0  # land in that band with so many times less haze than usual is foreground itself
DARKEST_PERCENT = 10  # of that band: the land that is taken to show nothing but airlight
BLACK_LEVEL = 12 / 255  # differences below it are noise, and the camera's tone curve
GAMMA = 2.2
CLEARLY_BY_AIRLIGHT = 2.0  # times darker than the haze before the terrain would be
CLEARLY_BY_NETWORK = 4.0  # times nearer than the terrain
WEAK, NONE = 0.45, 0.15  # evidence, as powers of those two
SUSPECT_BY_NETWORK = 2.5  # times nearer than the land under the skyline
SAME_DISTANCE = 1.3  # by the network, for a thing and the ground that it stands on
LEAST_DISTANCE_M = 10.0
GRABCUT_STEPS = 4
CREST_COLUMNS = 4  # to each side
HAZY = 0.35  # of the sky's level, in the shadows of land


@dataclass(frozen=True, eq=False)
class Foreground:
    """Its maps cover the picture, and are 0 where there is none."""

    distances_m: np.ndarray
    possible_m: np.ndarray  # the same with all that only may be foreground, and small
    is_doubtful: np.ndarray  # small: the part of the foreground that may be far land after all
    near_limits: np.ndarray  # for each bearing: the photo shows far land or sky above this slope


class _Rays(NamedTuple):
    bearing_deg: np.ndarray
    slope: np.ndarray


class _Cue(NamedTuple):
    evidence: np.ndarray  # that the land is nearer than the terrain: 0 is none, and 1 is clear
    distances_m: np.ndarray


def find_foreground(
    image: np.ndarray,
    sky: np.ndarray,
    depth: np.ndarray | None,
    camera: Camera,
    horizon: Horizon,
    pixels: int,
    picked_far: np.ndarray | None = None,
) -> Foreground:
    """`sky` is a confidence, and `depth` a distance in any unit. Each may have any size.

    The outline is found at no more than so many `pixels`. `picked_far` is the confidence of what
    the user has picked as far land, which is never foreground.
    """
    small_size = size_with_area(size_of(image), TERRAIN_PIXELS)
    picture = resized(image, size_at_most(size_of(image), pixels))
    size = size_of(picture)
    rays = _rays(camera, small_size)
    small_sky = cv2.resize(sky, small_size) > 0.5
    terrain_m: np.ndarray = horizon.far_distance_m(*rays).astype(np.float32)
    reference = _reference(terrain_m, small_sky)
    # A ridge that is a little out of place must not count as a thing before the next one.
    terrain_m = cv2.erode(terrain_m, _disc(2 * MISALIGNMENT, small_size))
    has_terrain = horizon.far_slopes[-1, columns_of(rays.bearing_deg)] > LOWEST
    on_terrain = np.isfinite(terrain_m) & has_terrain & ~small_sky

    by_airlight = by_network = _Cue(np.zeros(size[::-1], "f4"), np.full(size[::-1], np.inf, "f4"))
    network = np.ones(small_size[::-1], "f4") if depth is None else cv2.resize(depth, small_size)
    is_suspect = np.zeros_like(on_terrain)
    at_the_feet = np.zeros(size[::-1], bool)
    if reference.mean() > LEAST_REFERENCE:
        by_airlight = _by_airlight(picture, small_sky, terrain_m, reference)
        if depth is not None:
            by_network = _by_network(network, terrain_m, reference, size)
            nearer_by = np.median(network[reference]) / np.maximum(network, 1e-6)
            is_suspect = (nearer_by > SUSPECT_BY_NETWORK) & on_terrain
            if _is_nearer_as_a_whole(by_network, is_suspect):
                at_the_feet = _outlined(picture, is_suspect, nearer_by < SAME_DISTANCE)

    is_land = cv2.resize(sky, size) <= 0.5
    is_far = np.zeros_like(is_land)
    if picked_far is not None:  # It grows, or its rim would be left as foreground.
        is_far = cv2.dilate(cv2.resize(picked_far, size), _disc(SHADOW_REACH, size)) > 0.5
    judged = _resized_mask(on_terrain, size) & is_land & ~is_far
    evidence = np.maximum(by_airlight.evidence, by_network.evidence)
    behind_m = cv2.resize(np.minimum(terrain_m, horizon.farthest_m), size)
    own_m = np.minimum(np.minimum(by_airlight.distances_m, by_network.distances_m), behind_m / 2)
    things_m, hints_m = _things_m(np.where(judged, evidence, 0), own_m, is_land)
    may_hang = is_land & (np.isfinite(things_m) | ~judged)
    distances_m = _with_their_ground(things_m, is_land & ~is_far, network, may_hang)
    is_doubtful = at_the_feet & judged & np.isinf(distances_m)
    distances_m[is_doubtful] = LEAST_DISTANCE_M
    distances_m[is_far] = np.inf

    small_m, hinted_m = (
        cv2.resize(values_m, small_size, interpolation=cv2.INTER_NEAREST)
        for values_m in (distances_m, hints_m)
    )
    hinted_m = _with_their_ground(hinted_m, ~small_sky, network, np.zeros_like(small_sky))
    possible_m = np.minimum(small_m, hinted_m)
    possible_m[is_suspect] = LEAST_DISTANCE_M
    small_far = _resized_mask(is_far, small_size)
    possible_m[small_far] = np.inf
    is_open = small_sky | small_far
    is_open |= _far_land(resized(picture, small_size), reference, small_m, on_terrain)
    return Foreground(
        distances_m=np.nan_to_num(distances_m, posinf=0).astype(np.float32),
        possible_m=np.nan_to_num(possible_m, posinf=0).astype(np.float32),
        is_doubtful=_resized_mask(is_doubtful, small_size),
        near_limits=_lowest_slopes(is_open, rays),
    )


def hazy_land(image: np.ndarray, sky: np.ndarray) -> np.ndarray:
    """Where land looks far away, with no terrain to go by: its shadows are pale and bluish."""
    picture = resized(image, size_with_area(size_of(image), TERRAIN_PIXELS))
    is_sky = cv2.resize(sky, size_of(picture)) > 0.5
    if not is_sky.any():
        return is_sky
    red, _, blue = cv2.split(picture)
    dark = cv2.morphologyEx(blue, cv2.MORPH_OPEN, _disc(2 * SHADOW_REACH, size_of(picture)))
    is_hazy = (dark > HAZY * np.median(blue[is_sky])) & (blue > red)
    # The sky's blurred edge is pale too, so land next to it takes after the land below.
    reach = _disc(2 * MISALIGNMENT, size_of(picture))
    inland = is_hazy & (cv2.dilate(is_sky.view(np.uint8), reach) == 0)
    return cv2.dilate(inland.view(np.uint8), reach, iterations=2) > 0


def _rays(camera: Camera, size: tuple[int, int]) -> _Rays:
    places = (np.dstack(np.meshgrid(*map(np.arange, size))).reshape(-1, 2) + 0.5) / size
    directions = camera.rotation @ camera.projection.rays_at(places).T
    east, north, up = directions.reshape(3, *size[::-1])
    return _Rays(np.degrees(np.arctan2(east, north)), up / np.hypot(east, north).clip(1e-6))


def _reference(terrain_m: np.ndarray, is_sky: np.ndarray) -> np.ndarray:
    """The band under the terrain's skyline, in the columns where the photo has sky above it."""
    side = np.sqrt(is_sky.size)
    slack = max(round(2 * MISALIGNMENT * side), 1)
    rows = np.arange(len(is_sky))[:, None]
    top = np.isfinite(terrain_m).argmax(axis=0)
    agrees = (top > slack) & is_sky[np.maximum(top - slack, 0), np.arange(len(top))]
    in_band = (rows > top + slack / 2) & (rows < top + REFERENCE_DEPTH * side)
    return agrees & in_band & ~is_sky & np.isfinite(terrain_m)


def _by_airlight(
    picture: np.ndarray, is_sky: np.ndarray, terrain_m: np.ndarray, reference: np.ndarray
) -> _Cue:
    """Blue is scattered most. An opening takes its darkest nearby, and keeps a thing's outline."""
    size, small_size = size_of(picture), size_of(terrain_m)
    blue = cv2.GaussianBlur(picture[..., 2], (0, 0), 0.6)
    dark = cv2.morphologyEx(blue, cv2.MORPH_OPEN, _disc(SHADOW_REACH, size)) / np.float32(255)
    small_dark = cv2.resize(dark, small_size, interpolation=cv2.INTER_AREA)
    airlight = max(float(np.percentile(small_dark[is_sky], 75)), BLACK_LEVEL)

    def optical_depth(levels: np.ndarray) -> np.ndarray:
        return -np.log1p(-np.minimum(cv2.pow(levels / airlight, GAMMA), 0.99))

    per_m = (optical_depth(small_dark) / terrain_m)[reference]
    per_m = per_m[per_m >= np.median(per_m) / OUTLIER]
    extinction_per_m = max(float(np.percentile(per_m, DARKEST_PERCENT)), 1e-9)
    expected = airlight * (1 - np.exp(-extinction_per_m * terrain_m)) ** (1 / GAMMA)
    darker_by = (cv2.resize(expected.astype(np.float32), size) + BLACK_LEVEL) / (dark + BLACK_LEVEL)
    evidence = np.log(darker_by) / np.log(CLEARLY_BY_AIRLIGHT)
    far_red, _, far_blue = np.median(resized(picture, small_size)[reference], axis=0)
    if far_red > far_blue:  # so the far land's level may be its own colour, and no haze
        evidence /= 2
    return _Cue(evidence, optical_depth(dark) / extinction_per_m)


def _by_network(
    network: np.ndarray, terrain_m: np.ndarray, reference: np.ndarray, size: tuple[int, int]
) -> _Cue:
    """No network tells far from very far, so what lies beyond the reference counts as that far."""
    usual_m = np.median(terrain_m[reference])
    distances_m = np.maximum(network * usual_m / np.median(network[reference]), 1e-3)
    evidence = np.log(np.minimum(terrain_m, usual_m) / distances_m) / np.log(CLEARLY_BY_NETWORK)
    return _Cue(cv2.resize(evidence, size), cv2.resize(distances_m, size))


def _is_nearer_as_a_whole(by_network: _Cue, is_suspect: np.ndarray) -> bool:
    """This is only the likelier guess, so every verdict that rests on it is uncertain."""
    if is_suspect.mean() < LEAST_REFERENCE:
        return False
    evidence = cv2.resize(by_network.evidence, size_of(is_suspect))[is_suspect]
    return bool(np.median(evidence) > 0)


def _outlined(picture: np.ndarray, is_near: np.ndarray, is_far: np.ndarray) -> np.ndarray:
    """Gives the surface that a small, rough mask lies on, with the picture's own outline.

    GrabCut (Rother and others, 2004) finds it, and a watershed moves its edge to the full size.
    """
    labels = np.where(is_near, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    labels[is_far] = cv2.GC_BGD
    cv2.setRNGSeed(0)
    small = resized(picture, size_of(is_near))
    models = np.zeros((1, 65)), np.zeros((1, 65))
    cv2.grabCut(small, labels, (0, 0, 0, 0), *models, GRABCUT_STEPS, cv2.GC_INIT_WITH_MASK)
    square = np.ones((3, 3), np.uint8)
    found = cv2.morphologyEx((labels == cv2.GC_PR_FGD).view(np.uint8), cv2.MORPH_CLOSE, square)
    inside, outside = 1, 2
    markers = inside * cv2.erode(found, square) + outside * cv2.erode(1 - found, square)
    enlarged = cv2.resize(markers, size_of(picture), interpolation=cv2.INTER_NEAREST)
    # The watershed marks its lines and the picture's border with -1.
    basins = cv2.watershed(picture, enlarged.astype(np.int32))
    return (basins == inside) | (enlarged == inside)


def _things_m(
    evidence: np.ndarray, distances_m: np.ndarray, is_land: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Gives one distance to each patch that is foreground, and to each that may be.

    By hysteresis, weak evidence counts where it joins clear evidence. A thing also has an outline:
    the evidence ends at its top, whereas that of a dark slope fades.
    """
    size = size_of(evidence)
    least_area = LEAST_THING**2 * evidence.size
    is_weak = (evidence > WEAK).view(np.uint8)
    # Gaps are closed along the rows alone, which keeps the tops of trees.
    across = np.ones((1, len(_disc(LEAST_THING, size))), np.uint8)
    closed = cv2.morphologyEx(is_weak, cv2.MORPH_CLOSE, across)
    joined = cv2.dilate(closed, _disc(SHADOW_REACH, size))
    count, components = cv2.connectedComponents(joined)
    labels = np.asarray(components, np.int32)
    labels[(closed == 0) | ~is_land] = 0

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(labels.ravel(), values.ravel(), count)

    is_hint = total(is_weak) > least_area
    is_thing = total(evidence > 1) > least_area
    is_hint[0] = is_thing[0] = False
    reach = round(LEAST_THING * np.sqrt(evidence.size))
    for label in np.flatnonzero(is_thing):
        own = labels == label
        columns = np.flatnonzero(own.any(axis=0))
        above = own.argmax(axis=0)[columns] - np.arange(reach // 3, reach + 1)[:, None]
        is_thing[label] = np.median(evidence[above.clip(0), columns] * (above >= 0)) < NONE
    logs = np.log(np.maximum(distances_m, LEAST_DISTANCE_M))
    mean_m = np.exp(total(logs * is_weak) / np.maximum(total(is_weak), 1)).astype(np.float32)
    return np.where(is_thing, mean_m, np.inf)[labels], np.where(is_hint, mean_m, np.inf)[labels]


def _with_their_ground(
    things_m: np.ndarray, is_land: np.ndarray, network: np.ndarray, may_hang: np.ndarray
) -> np.ndarray:
    """What lies below a near thing is no farther, unless sky or the network says otherwise.

    What reaches down from the top of the picture through `may_hang`, as a branch does, has none.
    """
    network = cv2.resize(network, size_of(things_m))
    distances_m = things_m.copy()
    carried_m = np.full(things_m.shape[1], np.inf, np.float32)
    reach = np.zeros_like(carried_m)  # by the network: how far the ground below may be
    hanging = np.logical_and.accumulate(may_hang)
    for row, land, depth, hangs in zip(distances_m, is_land, network, hanging, strict=True):
        is_thing = np.isfinite(row)
        reach = np.where(is_thing, SAME_DISTANCE * depth, reach)
        np.minimum(row, np.where(land & (depth <= reach), carried_m, np.inf), out=row)
        carried_m = np.where(hangs, np.inf, row)
    return distances_m


def _far_land(
    picture: np.ndarray, reference: np.ndarray, foreground_m: np.ndarray, on_terrain: np.ndarray
) -> np.ndarray:
    """Land above the foreground that has the colour of far land, and not the foreground's."""
    is_near = np.isfinite(foreground_m)
    if not is_near.any():
        return is_near
    colours = cv2.cvtColor(picture, cv2.COLOR_RGB2Lab).astype(np.float32)
    from_far, from_near = (
        np.linalg.norm(colours - np.median(colours[sample], axis=0), axis=2)
        for sample in (reference, is_near)
    )
    return on_terrain & ~is_near & is_near.any(axis=0) & (from_far < from_near)


def _lowest_slopes(is_open: np.ndarray, rays: _Rays) -> np.ndarray:
    """For each bearing: how far down the view is open. It is infinite where nothing is known."""
    lead = np.cumsum(np.where(is_open, 1.0, -1.0), axis=0)
    columns = np.flatnonzero(lead.max(axis=0) > 0)
    rows = np.minimum(lead.argmax(axis=0)[columns] + 1, len(is_open) - 1)
    limits = np.full(BEARINGS, np.inf, np.float32)
    np.minimum.at(limits, columns_of(rays.bearing_deg[rows, columns]), rays.slope[rows, columns])
    # Each column spans several bearings. The lowest nearby leaves out single trees, which the
    # foreground outlines better, and the mean of that makes a smooth crest.
    steps_deg = np.abs(np.diff(rays.bearing_deg[len(is_open) // 2]))
    reach = int(CREST_COLUMNS * np.median(steps_deg) * BEARINGS / 360) + 1
    shifts = range(-reach, reach + 1)
    lowest = np.min([np.roll(limits, shift) for shift in shifts], axis=0)
    return np.mean([np.roll(lowest, shift) for shift in shifts], axis=0)


def _disc(share: float, size: tuple[int, int]) -> np.ndarray:
    width = 2 * max(round(share * np.sqrt(size[0] * size[1]) / 2), 1) + 1
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))


def _resized_mask(mask: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return cv2.resize(mask.view(np.uint8), size, interpolation=cv2.INTER_NEAREST) > 0
