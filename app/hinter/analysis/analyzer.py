"""The first stage: frames and late results in, a `FrameAnalysis` out."""

from concurrent.futures import Executor
from dataclasses import replace

import cv2
import numpy as np

from hinter.analysis.camera.marker import MarkerTracker
from hinter.analysis.camera.pose_estimate import EYE_HEIGHT_M
from hinter.analysis.camera.stereo.correction import corrected
from hinter.analysis.camera.track import Track
from hinter.analysis.depth.depth import DepthTracker
from hinter.analysis.following import CameraTracker
from hinter.analysis.frame_analysis import FrameAnalysis
from hinter.analysis.late_result import LateResult
from hinter.analysis.layers.history import LayerResult
from hinter.analysis.layers.mask import Mask, raw_mask
from hinter.analysis.layers.stack import LayerStack
from hinter.analysis.light import Light, grain_of, light_of
from hinter.analysis.motion.history import MotionHistory, TrackedFrame
from hinter.analysis.motion.keyframe import StaticMask
from hinter.analysis.motion.motion import MotionTracker
from hinter.analysis.people.people import PeopleTracker
from hinter.analysis.request import AnalysisRequest
from hinter.analysis.stored import NOTHING_STORED, StoredFrame
from hinter.analysis.working_image import working_image_of
from hinter.core import space
from hinter.core.camera import Anchor, Camera
from hinter.core.frame import Frame
from hinter.core.images import resized
from hinter.core.layers import PERSON

AROUND = np.ones((3, 3), np.uint8)


class Analyzer:
    """Follows one source, on one thread at a time.

    A frame is `observe`d when it arrives, results for it are `receive`d whenever they come, and
    `step` gives its analysis when it is to be shown. `catch_up` bounds the frames that one step
    carries a late result, so that no frame takes long. With `mapping`, a live map grows on that.
    """

    def __init__(
        self, request: AnalysisRequest, catch_up: int, mapping: Executor | None = None
    ) -> None:
        self._request, self._catch_up, self._mapping = request, catch_up, mapping
        self._track = Track()
        self._start_epoch()

    def _start_epoch(self) -> None:
        self.newest: TrackedFrame | None = None
        self._timeline, self._motion = MotionHistory(), MotionTracker()
        self._people, self._marker = PeopleTracker(), MarkerTracker()
        self._following = CameraTracker(self._mapping)
        self._stored_masks: dict[str, Mask] = {}
        self._last: tuple[TrackedFrame, AnalysisRequest, FrameAnalysis] | None = None
        self.forget_results()

    @property
    def latest_results(self) -> dict[str, np.ndarray]:
        return self._layers.latest_results

    @property
    def catching_up(self) -> bool:
        return self._layers.catching_up

    def ask(self, request: AnalysisRequest) -> None:
        self._request = request
        self._layers.want(request.layers, request.layer_table)

    def forget_results(self) -> None:
        """For another model."""
        self._layers = LayerStack(self._timeline, self._catch_up)
        self._layers.want(self._request.layers, self._request.layer_table)
        self._people.forget_instances()
        self._depth = DepthTracker()

    def forget_before(self, serial: float) -> None:
        """No result will come for a frame before this one."""
        shown = self._last[0].serial if self._last else 0
        self._timeline.forget_before(int(min(serial, self._layers.oldest_needed, shown)))

    def observe(self, serial: int, frame: Frame) -> TrackedFrame:
        """Finds how the picture moved. Serials must have no gaps."""
        last = self.newest
        if last and not frame.continues(last.frame):
            self._start_epoch()
            self._track.restart(frame.time_s if self._request.keeps_origin else None)
            last = None
        elif last and last.frame.intrinsics != frame.intrinsics:
            self._motion.forget()
            self._track.new_origin()
            last = None
        repeats = last and last.frame.image is frame.image
        working = last.working if last and repeats else working_image_of(frame)
        with_flow = self._request.steps.carry and bool(self._request.layers)
        motion = self._motion.track(working, with_flow, self._following.expected_turn)
        self.newest = TrackedFrame(serial, frame, working, motion)
        self._timeline.add(self.newest)
        return self.newest

    def receive(self, late: LateResult) -> None:
        """For a frame of this epoch that has been observed."""
        assert self.newest
        motion, size = self._timeline.get(late.serial), self.newest.working.size
        rotation = motion.rotation if motion and not motion.lost else None
        if late.finder is not None:
            self._people.found.add(late.serial, late.finder, late.instances)
        for name, layer in late.layers.items():
            raw = raw_mask(self._request.layer_table.spec(name), layer, self.newest.frame)
            confidence = resized(raw.confidence, size)
            result = LayerResult(
                late.serial, late.captured_s, rotation, raw, confidence, late.image, late.taught_at
            )
            self._layers.add(name, layer, result, is_shown=name not in late.superseded)
        if rotation is not None and (dynamic := self._layers.dynamic_mask()) is not None:
            # An outline against the sky belongs to the land, but keep clear of it a little.
            land = cv2.erode((dynamic < 0.5).view(np.uint8), AROUND)
            others = self._layers.dynamic_mask(with_backdrop=False)
            with_sky = np.ones_like(land) if others is None else (others < 0.5).view(np.uint8)
            self._motion.learn(StaticMask(land, rotation, with_sky))

    def step(self, tracked: TrackedFrame, stored: StoredFrame = NOTHING_STORED) -> FrameAnalysis:
        """Frames must come in order. The last may come again, for what has arrived since."""
        request, elapsed_s = self._request, 0.0
        frame = request.with_lens(tracked.frame)
        if self._last:
            before, asked, analysis = self._last
            came_too_soon = tracked is not before and tracked.serial == before.serial
            if came_too_soon and request == asked and not stored.mattes:
                self._last = tracked, request, analysis
                return replace(analysis, frame=frame)
            elapsed_s = frame.time_s - analysis.frame.time_s
        layers = self._layers.at(tracked, request.steps)
        if stored.mattes:
            layers = replace(layers, masks={**layers.masks, **self._masks_of(stored, tracked)})
        pose = self._track.pose(tracked, elapsed_s) if request.follows_camera else np.eye(4)
        if stored.rotation:
            self._track.adopt(stored.rotation.rotation, stored.rotation.origin)
            pose = space.pose(stored.rotation.rotation)
        camera = Camera(frame.projection, pose)
        people = self._people.at(tracked, layers.masks.get(PERSON), elapsed_s)
        if tracked.motion.cut and self._last and tracked is not self._last[0]:
            self._depth = DepthTracker()
        # A track is scaled by one height, so that another setting needs no new map.
        eye_height_m = request.eye_height_m and (
            EYE_HEIGHT_M if request.slam else request.eye_height_m
        )
        depth = self._depth.at(layers, camera, people.head_m, eye_height_m, elapsed_s)
        track = self._track.state(tracked)
        if travel := self._following.at(tracked, frame, pose, layers, depth, request):
            camera = Camera(frame.projection, travel.pose)
            guide = tracked.working.rgb if request.steps.refine else None
            depth = depth and corrected(depth, travel, camera, guide)
            track = track._replace(lost=travel.lost_s > 0, known=track.known or travel.solved)
        analysis = FrameAnalysis(
            frame,
            camera,
            track,
            layers,
            people,
            self._find_marker(tracked.frame, elapsed_s),
            self._read_light(tracked),
            depth,
            travel,
        )
        self._last = tracked, request, analysis
        return analysis

    def _masks_of(self, stored: StoredFrame, tracked: TrackedFrame) -> dict[str, Mask]:
        """A paused frame gets the same masks again, so that nothing is made of them twice."""
        masks = {}
        for name, matte in stored.mattes.items():
            mask = self._stored_masks.get(name)
            if not mask or mask.alpha is not matte:
                full = np.float32(255 if matte.dtype == np.uint8 else 1)
                mask = Mask(resized(matte, tracked.working.size) / full, alpha=matte)
            masks[name] = mask
        self._stored_masks = masks
        return masks

    def _find_marker(self, frame: Frame, elapsed_s: float) -> Anchor | None:
        if self._request.marker_size_m is None:
            return None
        self._marker.update(frame, self._request.marker_size_m, elapsed_s)
        return self._marker.anchor

    def _read_light(self, tracked: TrackedFrame) -> Light:
        light = light_of(tracked.working.rgb) if self._request.light else Light()
        return replace(light, grain=grain_of(tracked.frame.image)) if self._request.grain else light
