"""The pass that finds a paused frame's light and motion blur, which depend on earlier frames."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

from hinter.analysis.light.estimate import CameraStep, LightEstimate
from hinter.analysis.light.optics import Optics
from hinter.analysis.light.sun import FoundSun
from hinter.analysis.light_tracker import LightTracker
from hinter.analysis.stored import NOTHING_STORED, StoredFrame
from hinter.clip.clip_analysis import ClipAnalysis, Pass, Work
from hinter.clip.networks import NetworkPass
from hinter.clip.records import read_records, write_records
from hinter.clip.rotation import RotationPass
from hinter.clip.run_up import run_up_start_s
from hinter.clip.stereo import StereoPass
from hinter.clip.stretch import Stretch
from hinter.core.environment import DistantLight, Environment
from hinter.scene.objects.card import Card
from hinter.scene.scene import Scene
from hinter.scene.settings import STEPS, Settings

RECORDS = (LightEstimate, Environment, DistantLight, FoundSun, Optics, CameraStep)
SETTINGS = ("tracking.enabled", *(f"occlusion.{step}" for step in STEPS))
SETTINGS_OF_A_SOLVE = ("camera.eye_height_m", "camera.pitch_deg", "camera.roll_deg")


@dataclass(frozen=True)
class LightPass(NetworkPass):
    """It plays up to a stretch just as an export does, which therefore has no need of it."""

    title: ClassVar[str] = "Finding the light"
    at_playhead_only: ClassVar[bool] = True

    layers: tuple[str, ...]
    changes: tuple[tuple[str, Any], ...]
    camera: RotationPass | StereoPass | None  # The light is kept in its axes.

    def needs(self) -> list[Pass]:
        return [self.camera] if self.camera else []

    def read(self, clip: ClipAnalysis, time_s: float, frame: StoredFrame) -> StoredFrame | None:
        stretch = clip.stretch(self, clip.number_at(self, time_s))
        located = self.camera.read(clip, time_s, frame) if self.camera else frame
        if not (stretch and located and len(stretch.times_s)):
            return None
        return replace(located, light=_lights_in(stretch)[stretch.index_at(time_s)])

    def run(self, work: Work) -> None:
        for number in work.missing():
            self._light(work, number)

    def _light(self, work: Work, number: int) -> None:
        from_s, to_s = work.clip.span_s(self, number)
        start_s = run_up_start_s(from_s)
        work.clip.complete(work.progress, self.needs(), start_s, to_s)
        played = range(work.number_at(start_s), number + 1)
        tracker = LightTracker()
        lights = []
        with (
            self.pipeline(self.layers) as pipeline,
            work.progress(self.title, work.frame_count(played)) as advance,
            work.writing(number) as out,
        ):
            pipeline.change(pipeline.settings.changed(dict(self.changes)))
            pipeline.want_ground(isinstance(self.camera, StereoPass))
            pipeline.use_clip(_OnlyCamera(work.clip, self.camera) if self.camera else None)
            for frame in work.frames(number, before_s=from_s - start_s):
                (state,) = pipeline.step(frame, frame.captured_s)
                assert pipeline.shown
                if pipeline.shown.motion.cut:
                    tracker = LightTracker()
                light = tracker.at(state.analysis, pipeline.shown.working.rgb)
                if work.number_at(frame.time_s) == number:
                    out.add(frame.time_s, {})
                    lights.append(replace(light, radiance=None))  # The store holds no pictures.
                advance()
            write_records(tuple(lights), out)


def shows_light(scene: Scene) -> bool:
    """Tells whether any object is lit or filmed. A plain title on the screen is neither."""
    return any(
        obj.lit or obj.anchor != "screen" if isinstance(obj, Card) else obj.lit_by_picture
        for obj in scene.objects
    )


def light_pass(settings: Settings, layers: Collection[str], others: Sequence[Pass]) -> LightPass:
    """`layers` are the models' layers that are in use, and `others` are the scene's passes."""
    stereo = next((one for one in others if isinstance(one, StereoPass)), None)
    rotation = RotationPass.of(settings) if settings.tracking.enabled else None
    keys = (*SETTINGS, *SETTINGS_OF_A_SOLVE) if stereo else SETTINGS
    return LightPass.of(
        settings,
        layers=tuple(sorted(layers)),
        changes=tuple((key, settings.get(key)) for key in keys),
        camera=stereo or rotation,
    )


class _OnlyCamera(NamedTuple):
    """Reads one pass of a clip, so that the others, which are no part of the key, have no say."""

    clip: ClipAnalysis
    camera: Pass

    def at(self, time_s: float) -> StoredFrame:
        return self.camera.read(self.clip, time_s, NOTHING_STORED) or NOTHING_STORED


@lru_cache(maxsize=1)
def _lights_in(stretch: Stretch) -> tuple[LightEstimate, ...]:
    return read_records(stretch, RECORDS)
