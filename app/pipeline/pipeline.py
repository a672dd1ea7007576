"""The one step from frames to shots. The window drives it live, and commands frame by frame."""

import sys
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import reduce

import cv2
import numpy as np

from app.frame import Frame, resized
from app.pipeline.anchors import Anchors
from app.pipeline.arriving import is_of_a_person, share_of
from app.pipeline.dressing import Dressing
from app.pipeline.masks.masks import Masks
from app.pipeline.models import Arrival, Models
from app.pipeline.people import People
from app.pipeline.props import Props
from app.pipeline.timeline import Moment, Timeline
from app.pipeline.timing import Timing
from app.pipeline.turns import Turns
from app.render.shot import Shot
from app.scene.scene import Scene
from app.scene.scene_file import load_scene
from app.scene.settings import AUTO, Settings
from app.sources.source import Source
from app.trace import Trace
from app.tracking.hands import nearest_posed
from app.tracking.keyframe import Land
from app.tracking.miniature import miniature_of
from app.tracking.motion import MotionTracker

CATCH_UP = 12  # frames that a late result is carried in one step
ON_PEOPLE = {"head", "left_hand", "right_hand"}
NO_SCENE = Scene()


class Pipeline:
    """One thread at a time may use it. Time is passed in, so tests need no clock.

    `layers` are made even if the scene has no use for them. In `real_time`, work on one frame is
    bounded, and frames above the tracking rate are passed through. With `on_loaded`, objects load
    in the background.
    """

    def __init__(
        self,
        models: Models,
        settings: Settings,
        layers: Collection[str] = (),
        real_time: bool = True,
        on_loaded: Callable[[], object] | None = None,
    ) -> None:
        self.props, self._dressing = Props(on_loaded), Dressing()
        self._turns = Turns()
        self.expects_model = False  # one is loading, so hide what it would hide
        self.timing, self.trace = Timing(), Trace()
        self.results = self.tracked = 0
        self.models, self._layers, self._real_time = models, set(layers), real_time
        self._arrivals: dict[str, Arrival] = {}  # the newest of each layer
        self._mirrored = False
        self._track_at_s = -np.inf
        self._restart()
        self.change(settings)
        self.scene_name = name = settings.scene.name
        self.stage(name, None if name == AUTO else load_scene(name))

    def close(self) -> None:
        self.props.close()

    @property
    def aligned(self) -> bool:
        """False after a seek to a part of a video that has not been tracked to."""
        return self._turns.known

    def _restart(self) -> None:
        self._timeline = Timeline()
        self._tracker = MotionTracker()
        self._newest: Moment | None = None
        self._arrivals = {}
        self._sights: dict[str, np.ndarray] = {}
        self.shown: Moment | None = None
        self._shot: Shot | None = None
        self._labels: np.ndarray | None = None
        self.masks = Masks(self._timeline, CATCH_UP if self._real_time else sys.maxsize)
        self.anchors, self._people = Anchors(), People()
        self.models.restart()
        self.timing.restart()

    def change(self, settings: Settings) -> None:
        self.settings = settings
        self.models.slow_down(settings.model.slow_s)

    def stage(self, name: str, scene: Scene | None) -> None:
        """With no scene, the masks choose one."""
        self._automatic = not scene
        if name != self.scene_name or not scene:
            self.anchors.guessed_pitch_deg = None
        self.scene_name, self.scene = name, scene
        if not scene and self._arrivals and self._arrivals.keys() == self.models.layers:
            self.scene_name = _suited_scene(self._sights)
            self.scene = load_scene(self.scene_name)
        self._deliver(self._arrivals.values())

    def new_source(self, source: Source, mirrored: bool = False) -> None:
        self._mirrored, self._dressing, self._turns = mirrored, Dressing(source), Turns()
        self._restart()
        if self._automatic:
            self.stage(AUTO, None)

    def use(self, models: Models) -> None:
        self.models, self._arrivals, self._sights = models, {}, {}
        self.masks.keep_only(())
        self._people, self._labels = People(), None
        if self._automatic and self.scene and {*self.scene.needs} - models.layers:
            self.stage(AUTO, None)
        self.change(self.settings)

    @property
    def next_due_s(self) -> float | None:
        return self.timing.next_due_s(self.settings.occlusion.timing, self.models.reached)

    def step(self, frame: Frame | None, now_s: float) -> list[Shot]:
        """Takes a new frame, if there is one, and gives the shots that are due."""
        if frame:
            with self.trace.timing("tracking"):
                self._take(frame)
        if self._newest:
            for arrival in self.models.exchange(self._newest):
                self.arrive(arrival)
        due = self.timing.due(self.settings.occlusion.timing, self.models.reached, now_s)
        made = []
        for moment in due:
            with self.trace.timing("masks"):
                made.append(self._compose(moment))
        return made

    def again(self) -> Shot | None:
        """The last shot, with any result or setting that has come since."""
        return self._compose(self.shown) if self.shown else None

    def _with_lens(self, frame: Frame) -> Frame:
        fov_deg = self.settings.camera.fov_deg or frame.intrinsics.fov_deg
        return replace(frame, intrinsics=replace(frame.intrinsics, fov_deg=fov_deg))

    def _take(self, frame: Frame) -> None:
        frame, last = self._with_lens(frame), self._newest
        if last and (last.frame.epoch, last.frame.size) != (frame.epoch, frame.size):
            guessed_pitch_deg = self.anchors.guessed_pitch_deg
            self._restart()
            last = None
            if self.scene and self.scene.farm:  # its alignment is the user's work
                self.anchors = Anchors(self._turns.resume(frame.time_s))
                self.anchors.guessed_pitch_deg = guessed_pitch_deg
        elif last and last.frame.intrinsics != frame.intrinsics:
            self._tracker.forget()
            self.anchors.guessed_pitch_deg = last = None
        period_s = 1 / self.settings.tracking.max_rate_hz
        if last and self._real_time and frame.captured_s < self._track_at_s:
            self.timing.add(replace(last, frame=frame))
            return
        self._track_at_s = max(self._track_at_s + period_s, frame.captured_s + period_s / 2)
        seen = last.seen if last and last.frame.image is frame.image else miniature_of(frame)
        with_flow = self.settings.occlusion.carry and bool(self._wanted() & self.models.layers)
        self.tracked += 1
        self._newest = Moment(self.tracked, frame, seen, self._tracker.track(seen, with_flow))
        self._timeline.add(self._newest)
        self.timing.add(self._newest)

    def _wanted(self) -> set[str]:
        scene = self.scene or NO_SCENE
        wanted = self._layers | scene.layers | ({"water"} if scene.farm else set())
        return wanted | {"person"} if scene.anchors & ON_PEOPLE else wanted

    def arrive(self, arrival: Arrival) -> None:
        self.results += 1
        self.trace.extend(arrival.spans)
        if arrival.finder is not None:
            self._people.add(arrival.moment.serial, arrival.finder, arrival.instances)
        for name, layer in arrival.layers.items():
            self._arrivals[name] = Arrival(arrival.moment, {name: layer})
            self._labels = self._labels if layer.labels is None else layer.over_frame(layer.labels)
        self._sights = self._sights | {
            name: layer.over_frame() for name, layer in arrival.layers.items()
        }
        if self.scene:
            self._deliver([arrival])
        else:
            self.stage(AUTO, None)
        moment = arrival.moment
        unsteady = [c for name, c in self._sights.items() if name != "depth"]
        if unsteady and not moment.motion.lost:
            moving = reduce(cv2.max, (resized(c, moment.seen.size) for c in unsteady))
            # An outline against the sky belongs to the land, but keep clear of it a little.
            land = cv2.erode((moving < 0.5).view(np.uint8), np.ones((3, 3), np.uint8))
            self._tracker.learn(Land(land, moment.motion.rotation))

    def _deliver(self, arrivals: Collection[Arrival]) -> None:
        wanted = self._wanted()
        self.masks.keep_only(wanted)
        for moment, layers, *_ in arrivals:
            for name in wanted & layers.keys():
                self.masks.add(name, moment, layers[name])

    def _compose(self, moment: Moment) -> Shot:
        reused = self.shown and moment is not self.shown and moment.serial == self.shown.serial
        self.shown, settings, masks = moment, self.settings, self.masks
        scene, tags = self.scene or NO_SCENE, self._dressing.tags
        props = self.props.at(scene, settings, tags, moment.frame.time_s)
        if reused and self._shot and self._shot.scene is scene:
            return replace(self._shot, frame=moment.frame, props=props)
        masks.update(moment, settings.occlusion)
        self._people.update(moment)
        needed = min(self.models.oldest_needed, masks.oldest_needed, moment.serial)
        self._timeline.forget_before(int(needed))
        posed, heading_deg = (
            nearest_posed(self._people.instances),
            self._dressing.heading_deg(settings, props),
        )
        anchors = self.anchors.at(moment, masks.current, posed, scene, settings, heading_deg)
        self._turns.note(moment, self.anchors.turned)
        awaited = self.expects_model or (scene.layers & self.models.layers) - masks.current.keys()
        if awaited and settings.occlusion.enabled:  # where nothing is known, hide
            anchors = {}
        mirror = settings.source.mirror
        bare = Shot(
            frame=self._with_lens(moment.frame),
            scene=scene,
            settings=settings,
            masks=masks.current,
            stale_masks=masks.stale,
            distances_m={
                "sky": settings.occlusion.skyline_distance_m,
                "person": self.anchors.person_distance_m(settings),
                "depth": settings.occlusion.depth_scale,
            },
            anchors=anchors,
            guide=None if masks.guide is moment.frame.image else masks.guide,
            sky_colour=masks.sky_colour,
            mirrored=self._mirrored if mirror is None else mirror,
            mask_age_s=masks.age_s(moment),
            person_factors=self.anchors.person_factors(self._people.distances_m, moment),
            instances=self._people.instances,
            labels=self._labels,
            props=props,
            pending=self.props.pending,
            sights=self._sights,
        )
        self._shot = self._dressing.dressed(bare, moment)
        return self._shot


def _suited_scene(found: dict[str, np.ndarray]) -> str:
    if "depth" in found:
        return "room"
    if "sky" not in found or is_of_a_person(found):
        return "orbit"
    # Indoors with nobody there yet, a person is likelier to come than the sky.
    return "orbit" if "person" in found and share_of(found, "sky") < 0.005 else "wind-farm"
