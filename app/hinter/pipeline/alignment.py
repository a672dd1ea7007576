"""Ties one source's pictures to the world: its heading, the first guess at its pitch, and paint."""

import math
from dataclasses import replace
from functools import lru_cache, partial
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
from hinter.pipeline.corrections import Corrections, Paint
from hinter.scene.objects.turbine import Turbine
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from hinter.scene.shot import Shot
from hinter.sources.source import Source
from hinter.sources.tags import Tags
from hinter.windfarm import earth
from hinter.windfarm.survey import Survey
from hinter.windfarm.viewpoint import viewpoint_of


class Tilt(NamedTuple):
    pitch_deg: float
    roll_deg: float = 0.0
    origin: str = "given"


class Aligner:
    def __init__(self, source: Source | None = None) -> None:
        self.tags = source.tags if source else Tags()
        self._photo = source.name if source and source.still else None
        self._viewpoint = lru_cache(maxsize=1)(partial(viewpoint_of, tags=self.tags))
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
        given, viewpoint = settings.camera, self._viewpoint(settings) if scene.farm else None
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
            self._guessed_for, self._guess = made_for, None
        if given.pitch_deg is not None:
            tilt = Tilt(given.pitch_deg)
        else:
            if not self._guess or (survey and not self._guess_knew_the_farm):
                self._guess = _guess(first_skyline or analysis, scene, heading_deg, survey)
                self._guess_knew_the_farm = bool(survey)
            tilt = self._guess or Tilt(0.0, origin="assumed")
        said, painted_m = self._paint(analysis.frame.image, scene) or (None, None)
        roll_deg = given.roll_deg or tilt.roll_deg
        return Alignment(
            heading_deg,
            tilt.pitch_deg,
            roll_deg,
            viewpoint,
            said,
            painted_m,
            tilt.origin,
            self._sun_deg(settings, heading_deg),
        )

    def _sun_deg(self, settings: Settings, heading_deg: float) -> tuple[float, float] | None:
        """In a world in which the first frame has that heading, whatever the compass says."""
        seen = self._viewpoint(settings)
        if not seen.sun_deg or seen.heading_deg is None:
            return None
        return (seen.sun_deg[0] - seen.heading_deg + heading_deg) % 360, seen.sun_deg[1]

    def _paint(self, image: np.ndarray, scene: Scene) -> Paint | None:
        if self._photo and scene.shots is not self._shots:
            self._shots = scene.shots
            self._own = scene.shot(self._photo)
        return self._corrections.over(image, self._own.corrections)


def _guess(
    analysis: FrameAnalysis, scene: Scene, heading_deg: float, survey: Survey | None
) -> Tilt | None:
    """Of the track's origin: by the sea's horizon, or else the terrain's, or else the skyline."""
    masks, camera = analysis.layers.masks, analysis.camera
    if survey and {"sky", "water"} <= masks.keys():
        dip_deg = math.degrees(2 * survey.eye_above_sea_m / earth.horizon_m(survey.eye_above_sea_m))
        up = up_by_sea(analysis.frame, masks["sky"].confidence, masks["water"].confidence, dip_deg)
        if up is not None:
            level_from_track = space.levelled(np.eye(3), camera.rotation @ up).T
            _, pitch_deg, roll_deg = space.angles_deg(level_from_track).tolist()
            return Tilt(pitch_deg, roll_deg, "from the sea's horizon")
    if survey and survey.horizon and "sky" in masks:
        sky = masks["sky"].confidence
        places = (np.column_stack(skyline_rows(sky)) + np.array([0.5, 1])) / size_of(sky)
        level = Camera(camera.projection, space.pose(space.rotation(heading_deg) @ camera.rotation))
        if len(above_deg := above_terrain_deg(places, level, survey.horizon)):
            # Trees and houses only ever raise a skyline.
            return Tilt(-float(np.percentile(above_deg, 30)), origin="guessed from the terrain")
    pitch_deg = _guess_pitch_deg(analysis, scene, heading_deg)
    return None if pitch_deg is None else Tilt(pitch_deg, origin="guessed from the skyline")


def _guess_pitch_deg(analysis: FrameAnalysis, scene: Scene, heading_deg: float) -> float | None:
    """Of the track's origin, such that made-up turbines stand just behind the skyline."""
    sky = analysis.layers.masks.get("sky")
    if not sky or "world" not in scene.anchors or "depth" in scene.needs:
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
