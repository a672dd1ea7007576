"""Ties one source's pictures to the world: its heading, the first guess at its pitch, and paint."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hinter.analysis.frame_analysis import FrameAnalysis
from hinter.analysis.horizon import pitch_from_skyline, skyline_rows
from hinter.analysis.sea import up_by_sea
from hinter.compose.skyline import above_terrain_deg
from hinter.compose.state import Alignment
from hinter.core import space
from hinter.core.camera import Camera
from hinter.core.images import size_of
from hinter.core.layers import DEPTH, SKY, WATER
from hinter.pipeline.corrections import Corrections
from hinter.pipeline.foreground import ForegroundCache
from hinter.scene.objects.turbine import Turbine
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from hinter.scene.shot import Shot
from hinter.sources.source import Source
from hinter.sources.tags import Tags
from hinter.windfarm import earth
from hinter.windfarm.survey import Survey
from hinter.windfarm.viewpoint import Viewpoint, origin_of, viewpoint_of

# How far a guessed pitch may be off, by what it was guessed from.
BY_SEA_DEG, BY_TERRAIN_DEG, BY_SKYLINE_DEG, UNGUESSED_DEG = 0.1, 0.5, 5.0, 10.0


class Tilt(NamedTuple):
    pitch_deg: float
    roll_deg: float = 0.0
    origin: str = "given"
    error_deg: float = 0.0  # how far the pitch may be off


class Aligner:
    def __init__(self, source: Source | None = None) -> None:
        self.tags = source.tags if source else Tags()
        self._source = source.name if source else None
        self._is_photo = bool(source and source.still)
        self._last_viewpoint: tuple[object, Viewpoint] | None = None
        self._foreground = ForegroundCache(self._is_photo)
        self._corrections = Corrections()
        self._shots: tuple[Shot, ...] = ()  # the scene's, as last seen
        self._own = Shot()
        self._guess: Tilt | None = None
        self._guessed_for: object = None
        self._guess_knew_the_farm = False

    def forget_guess(self) -> None:
        self._guess = None

    def at(
        self,
        analysis: FrameAnalysis,
        scene: Scene,
        settings: Settings,
        survey: Survey | None,
        first_skyline: FrameAnalysis | None = None,
    ) -> Alignment:
        """The pitch is guessed from the shot's `first_skyline`, or else from the first it sees."""
        if self._source and scene.shots is not self._shots:
            self._shots = scene.shots
            self._own = scene.shot(self._source)
        given = settings.camera
        viewpoint = self._viewpoint(settings) if scene.farm else None
        if viewpoint:  # an assumed lens depends on the picture's shape
            viewpoint = replace(viewpoint, fov_deg=analysis.frame.intrinsics.fov_deg)
        heading_deg = given.heading_deg or 0.0
        if survey and viewpoint:  # a file's compass counts only here: made-up scenes lie north
            known_deg = viewpoint.heading_deg
            heading_deg = survey.middle_deg if known_deg is None else known_deg
        horizon = survey.horizon if survey else None
        # A guess by the terrain holds for one heading and lens.
        made_for = (
            analysis.track.origin,
            first_skyline,
            horizon,
            horizon and (heading_deg, analysis.frame.intrinsics),
        )
        if made_for != self._guessed_for:
            self._guessed_for = made_for
            self._guess = None
        if given.pitch_deg is not None:
            tilt = Tilt(
                given.pitch_deg, 0.0, *origin_of("camera.pitch_deg", settings, self._own.fit)
            )
        else:
            if not self._guess or (survey and not self._guess_knew_the_farm):
                self._guess = _guess(first_skyline or analysis, scene, heading_deg, survey)
                self._guess_knew_the_farm = bool(survey)
            tilt = self._guess or Tilt(0.0, origin="assumed", error_deg=UNGUESSED_DEG)
        corrections = self._own.corrections if self._is_photo else ()
        said, painted_m = self._corrections.over(analysis.frame.image, corrections) or (None, None)
        alignment = Alignment(
            heading_deg=heading_deg,
            pitch_deg=tilt.pitch_deg,
            roll_deg=given.roll_deg or tilt.roll_deg,
            viewpoint=viewpoint,
            paint=said,
            painted_m=painted_m,
            pitch_origin=tilt.origin,
            pitch_error_deg=tilt.error_deg,
            sun_deg=self._sun_deg(settings, heading_deg),
        )
        if horizon and (
            found := self._foreground.at(analysis, alignment.world_from_track, horizon)
        ):
            foreground = found.foreground if settings.farm.foreground else None
            return replace(alignment, foreground=foreground, horizon=found.horizon)
        return alignment

    def _sun_deg(self, settings: Settings, heading_deg: float) -> tuple[float, float] | None:
        """In a world in which the first frame has that heading, whatever the compass says."""
        seen = self._viewpoint(settings)
        if not seen.sun_deg or seen.heading_deg is None:
            return None
        return (seen.sun_deg[0] - seen.heading_deg + heading_deg) % 360, seen.sun_deg[1]

    def _viewpoint(self, settings: Settings) -> Viewpoint:
        made_from = settings, self._own.fit
        if not self._last_viewpoint or self._last_viewpoint[0] != made_from:
            self._last_viewpoint = made_from, viewpoint_of(settings, self.tags, self._own.fit)
        return self._last_viewpoint[1]


def _guess(
    analysis: FrameAnalysis, scene: Scene, heading_deg: float, survey: Survey | None
) -> Tilt | None:
    """Of the track's origin: by the sea's horizon, or else the terrain's, or else the skyline."""
    masks = analysis.layers.masks
    camera = analysis.camera
    if survey and {SKY, WATER} <= masks.keys():
        dip_deg = math.degrees(2 * survey.eye_above_sea_m / earth.horizon_m(survey.eye_above_sea_m))
        up = up_by_sea(analysis.frame, masks[SKY].confidence, masks[WATER].confidence, dip_deg)
        if up is not None:
            level_from_track = space.levelled(np.eye(3), camera.rotation @ up).T
            _, pitch_deg, roll_deg = space.angles_deg(level_from_track).tolist()
            return Tilt(pitch_deg, roll_deg, "from the sea's horizon", BY_SEA_DEG)
    if survey and survey.horizon and SKY in masks:
        sky = masks[SKY].confidence
        places = (np.column_stack(skyline_rows(sky)) + np.array([0.5, 1])) / size_of(sky)
        level = Camera(camera.projection, space.pose(space.rotation(heading_deg) @ camera.rotation))
        # The ground beside the eye may be false, so the skyline without it is tried too.
        skylines = survey.horizon.slopes[-1], survey.horizon.far_slopes[-1]
        tried = [above_terrain_deg(places, level, skyline) for skyline in skylines]
        if tried := [above_deg for above_deg in tried if len(above_deg)]:
            above_deg = min(tried, key=_spread_deg)
            # Trees and houses only ever raise a skyline.
            pitch_by_terrain_deg = -float(np.percentile(above_deg, 30))
            error_deg = max(BY_TERRAIN_DEG, _spread_deg(above_deg))
            return Tilt(pitch_by_terrain_deg, 0.0, "guessed from the terrain", error_deg)
    pitch_deg = _guess_pitch_deg(analysis, scene, heading_deg)
    if pitch_deg is None:
        return None
    # A hill or a wall raises the skyline, so a camera that seems to look down may well look up.
    error_deg = BY_SKYLINE_DEG + max(-pitch_deg, 0.0)
    return Tilt(pitch_deg, 0.0, "guessed from the skyline", error_deg)


def _spread_deg(above_deg: np.ndarray) -> float:
    return float(np.median(np.abs(above_deg - np.median(above_deg))))


def _guess_pitch_deg(analysis: FrameAnalysis, scene: Scene, heading_deg: float) -> float | None:
    """Of the track's origin, such that made-up turbines stand just behind the skyline."""
    sky = analysis.layers.masks.get(SKY)
    if not sky or "world" not in scene.anchors or DEPTH in scene.needs:
        return None
    turned_deg, tilted_deg, _ = space.angles_deg(analysis.camera.rotation)
    standing = [
        obj.position_m
        for obj in scene.objects
        if isinstance(obj, Turbine) and obj.anchor == "world"
    ]
    bases_m = np.reshape(standing, (-1, 3)) @ space.rotation(heading_deg + turned_deg)
    lens = analysis.camera.projection.resized(size_of(sky.confidence))
    pitch_deg = pitch_from_skyline(sky.confidence, lens, bases_m)
    return None if pitch_deg is None else pitch_deg - tilted_deg
