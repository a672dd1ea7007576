"""Ties one source's pictures to the world: its heading, the first guess at its pitch, and paint."""

from functools import lru_cache, partial

import numpy as np

from app.analysis.frame_analysis import FrameAnalysis
from app.analysis.horizon import pitch_from_skyline
from app.compose.state import Alignment
from app.core import space
from app.core.images import size_of
from app.runtime.corrections import Corrections
from app.scene.objects.turbine import Turbine
from app.scene.photo_alignment import PhotoAlignment
from app.scene.scene import Scene
from app.scene.scene_file import is_for
from app.scene.settings import Settings
from app.sources.source import Source
from app.sources.tags import Tags
from app.windfarm.survey import Survey
from app.windfarm.viewpoint import viewpoint_of


class Aligner:
    def __init__(self, source: Source | None = None) -> None:
        self.tags = source.tags if source else Tags()
        self._photo = source.name if source and source.still else None
        self._viewpoint = lru_cache(maxsize=1)(partial(viewpoint_of, tags=self.tags))
        self._corrections = Corrections()
        self._saved: PhotoAlignment | None = None
        self._saved_is_for_photo = False
        self._guessed_pitch_deg: float | None = None
        self._origin = 0

    def forget_guess(self) -> None:
        self._guessed_pitch_deg = None

    def at(
        self, analysis: FrameAnalysis, scene: Scene, settings: Settings, survey: Survey | None
    ) -> Alignment:
        given, viewpoint = settings.camera, self._viewpoint(settings) if scene.farm else None
        heading_deg = given.heading_deg or 0.0
        if survey and viewpoint:  # a file's compass counts only here: made-up scenes lie north
            known_deg = viewpoint.heading_deg
            heading_deg = survey.middle_deg if known_deg is None else known_deg
        if analysis.track.origin != self._origin:
            self._origin, self._guessed_pitch_deg = analysis.track.origin, None
        if self._guessed_pitch_deg is None:
            self._guessed_pitch_deg = _guess_pitch_deg(analysis, scene, heading_deg)
        pitch_deg = self._guessed_pitch_deg if given.pitch_deg is None else given.pitch_deg
        paint = self._paint(analysis.frame.image, scene.outlook)
        return Alignment(heading_deg, pitch_deg or 0.0, given.roll_deg, viewpoint, paint)

    def _paint(self, image: np.ndarray, saved: PhotoAlignment) -> np.ndarray | None:
        if saved is not self._saved:
            self._saved = saved
            self._saved_is_for_photo = bool(self._photo and is_for(saved, self._photo))
        return (
            self._corrections.over(image, saved.corrections) if self._saved_is_for_photo else None
        )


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
