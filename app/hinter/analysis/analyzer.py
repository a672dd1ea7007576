"""The first stage: frames and late results in, a `FrameAnalysis` out."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from hinter.analysis import scale
from hinter.analysis.camera.depth_prior import DepthPrior, depth_prior_of
from hinter.analysis.camera.marker import MarkerTracker
from hinter.analysis.camera.slam.worker import MappingWorker
from hinter.analysis.camera.static_mask import StaticMask
from hinter.analysis.camera.stereo.correction import corrected
from hinter.analysis.camera_analyzer import CameraAnalysis, CameraAnalyzer
from hinter.analysis.depth.depth import Depth, DepthTracker, behind_picks
from hinter.analysis.depth.final import with_final_map
from hinter.analysis.frame_analysis import FrameAnalysis
from hinter.analysis.late_result import LateResult
from hinter.analysis.layers.correct import with_corrections
from hinter.analysis.layers.history import LayerResult
from hinter.analysis.layers.mask import raw_mask
from hinter.analysis.layers.stack import LayerSet, LayerStack
from hinter.analysis.layers.stored_mattes import StoredMattes
from hinter.analysis.light_tracker import LightTracker
from hinter.analysis.motion import outlines
from hinter.analysis.motion.history import MotionHistory, TrackedFrame
from hinter.analysis.people.people import People, PeopleTracker
from hinter.analysis.reprojection.keyframe import FinishedLayers, LayerKeyframe, Reprojected
from hinter.analysis.request import AnalysisRequest
from hinter.analysis.stored import NOTHING_STORED, StoredFrame
from hinter.core import space
from hinter.core.camera import Anchor, Camera
from hinter.core.frame import Frame
from hinter.core.images import resized
from hinter.core.layers import DEPTH, PERSON


class Analyzer:
    """Follows one source, on one thread at a time.

    A frame is `observe`d when it arrives, results for it are `receive`d whenever they come, and
    `step` gives its analysis when it is to be shown. `catch_up` bounds the frames that one step
    carries a late result, so that no frame takes long. With `mapping`, a live map grows on that.
    After `keep`, some layers are reprojected from that frame, for as long as the picture agrees.
    """

    def __init__(
        self, request: AnalysisRequest, catch_up: int, mapping: MappingWorker | None = None
    ) -> None:
        self._request = request
        self._catch_up = catch_up
        self._mapping = mapping
        self._keyframe: LayerKeyframe | None = None
        self._reprojections: dict[int, Reprojected | None] = {}  # by serial
        self._start_epoch()

    def _start_epoch(self) -> None:
        self.newest: TrackedFrame | None = None
        self._motions = MotionHistory()
        self._camera = CameraAnalyzer(self._mapping)
        self._people = PeopleTracker()
        self._marker = MarkerTracker()
        self._mattes = StoredMattes()
        self._last: tuple[TrackedFrame, AnalysisRequest, FrameAnalysis] | None = None
        self.forget_results()

    @property
    def latest_results(self) -> dict[str, np.ndarray]:
        return self._layers.latest_results

    @property
    def catching_up(self) -> bool:
        return self._layers.catching_up

    @property
    def _kept(self) -> frozenset[str]:
        """The layers that the keyframe stands in for."""
        return self._keyframe.names if self._keyframe else frozenset()

    def ask(self, request: AnalysisRequest) -> None:
        self._request = request
        self._layers.want(request.layers, request.layer_table)

    def forget_results(self) -> None:
        """Forgets all results, since another model will give the next."""
        self._layers = LayerStack(self._motions, self._catch_up)
        self._layers.want(self._request.layers, self._request.layer_table)
        self._people.forget_instances()
        self._depth = DepthTracker()
        self._light = LightTracker()
        self._finished: FinishedLayers | None = None  # of the last frame, unless reprojected
        self.drop_keyframe()

    def can_keep(self, names: Collection[str]) -> bool:
        """Whether the last frame is fit to be a keyframe for those of these that are wanted."""
        if not (self._last and self._finished):
            return False
        tracked, request, _ = self._last
        wanted = request.layers.intersection(names)
        is_fresh = all(self._layers.is_fresh(name, tracked.serial) for name in wanted)
        return is_fresh and self._camera.map_pose(tracked, request) is not None

    def keep(self, names: Collection[str], region: np.ndarray) -> None:
        """Makes the last frame the keyframe of those layers. Only `region` has to stand still."""
        assert self._last and self._finished
        tracked, request, _ = self._last
        pose = self._camera.map_pose(tracked, request)
        assert pose
        bodies = self._bodies_besides(names)
        self._keyframe = LayerKeyframe(tracked, pose, self._finished, names, region, bodies)

    def drop_keyframe(self) -> None:
        self._keyframe = None
        self._reprojections = {}

    def reprojected(self, tracked: TrackedFrame) -> Reprojected | None:
        """Gives the keyframe's layers for a frame that is yet to be shown, if there is one."""
        if not self._keyframe:
            return None
        if tracked.serial not in self._reprojections:
            pose = self._camera.map_pose(tracked, self._request)
            bodies = self._bodies_besides(self._keyframe.names)
            self._reprojections[tracked.serial] = self._keyframe.seen_in(tracked, pose, bodies)
        return self._reprojections[tracked.serial]

    def find_flow(self) -> None:
        """Finds the newest frame's flow ahead of its use, if any layer is being carried."""
        if self.newest and self._layers.names - self._kept:
            _ = self.newest.motion.flow

    def has_slow_outlines(self) -> bool:
        """Whether the last frame's masks, but for the keyframe's, all moved only a little."""
        if not self._last:
            return False
        tracked, _, analysis = self._last
        table = analysis.layers.table
        return all(
            outlines.is_slow(mask.confidence, tracked.motion)
            for name, mask in analysis.layers.masks.items()
            if name not in self._kept and mask.alpha is None and table.spec(name).is_mask
        )

    def forget_before(self, serial: float) -> None:
        """No result will come for a frame before this one."""
        shown = self._last[0].serial if self._last else 0
        self._motions.forget_before(int(min(serial, self._layers.oldest_needed, shown)))
        self._reprojections = {at: one for at, one in self._reprojections.items() if at >= shown}

    def observe(self, serial: int, frame: Frame) -> TrackedFrame:
        """Finds how the picture moved. Serials must have no gaps."""
        if self.newest and not frame.continues(self.newest.frame):
            self._start_epoch()
        self.newest = self._camera.track(serial, frame, self._request)
        self._motions.add(self.newest)
        return self.newest

    def receive(self, late: LateResult) -> None:
        """For a frame of this epoch that has been observed."""
        assert self.newest
        motion, size = self._motions.get(late.serial), self.newest.working.size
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
            land = (dynamic < 0.5).view(np.uint8)
            bodies = self._layers.dynamic_mask(with_backdrop=False)
            with_backdrop = np.ones_like(land) if bodies is None else (bodies < 0.5).view(np.uint8)
            self._camera.use(StaticMask.of(land, with_backdrop, rotation))

    def step(self, tracked: TrackedFrame, stored: StoredFrame = NOTHING_STORED) -> FrameAnalysis:
        """Frames must come in order. The last may come again, for what has arrived since."""
        request = self._request
        frame = request.with_lens(tracked.frame)
        elapsed_s = 0.0
        if self._last:
            before, asked, analysis = self._last
            came_too_soon = tracked is not before and tracked.serial == before.serial
            if came_too_soon and request == asked and not stored.mattes:
                self._last = tracked, request, analysis
                return replace(analysis, frame=frame)
            if tracked.motion.cut and tracked.serial != before.serial:
                self._depth = DepthTracker()
                self._light = LightTracker()
            elapsed_s = max(frame.time_s - analysis.frame.time_s, 0.0)
        analysis = self._analyse(tracked, frame, stored, elapsed_s)
        self._last = tracked, request, analysis
        return analysis

    def _analyse(
        self, tracked: TrackedFrame, frame: Frame, stored: StoredFrame, elapsed_s: float
    ) -> FrameAnalysis:
        request = self._request
        reprojected = self.reprojected(tracked)
        live = self._layers.at(
            tracked,
            request.steps,
            finished=reprojected.masks if reprojected else {},
            has_moved=bool(reprojected and reprojected.has_moved),
        )
        layers = self._mattes.over(live, stored.mattes, tracked.working.size)
        guide = tracked.working.rgb if request.steps.refine else None
        layers = replace(layers, masks=with_corrections(layers.masks, layers.table))
        if stored.is_final:
            layers = self._mattes.with_foreground(layers, frame.image)
        people = self._people.at(tracked, layers.masks.get(PERSON), elapsed_s)
        if reprojected and DEPTH in reprojected.masks:
            self._depth.skip(elapsed_s)
            camera, track, estimate = self._camera_at(
                tracked, reprojected.network_depth, layers, stored, elapsed_s
            )
            depth = reprojected.depth(estimate.scale if estimate else None)
        else:
            depth = network_depth = self._network_depth(tracked, frame, layers, people, elapsed_s)
            camera, track, estimate = self._camera_at(
                tracked, lambda: network_depth, layers, stored, elapsed_s
            )
            if network_depth and estimate:
                depth = corrected(network_depth, estimate, camera, guide)
                if estimate.keyframe_depths:
                    depth = behind_picks(depth, layers)
            self._finished = FinishedLayers(
                masks=live.masks,
                network_depth=network_depth,
                depth=depth,
                metres_per_unit=estimate.scale if estimate else None,
            )
        if reprojected:
            self._finished = None
        if depth and (final := layers.masks[DEPTH].alpha) is not None:
            keeps_ground = bool(request.slam and request.slam.anchors)
            depth = with_final_map(depth, final, layers, keeps_ground)
        analysis = FrameAnalysis(
            frame=frame,
            camera=camera,
            track=track,
            layers=layers,
            people=people,
            marker=self._find_marker(tracked.frame, elapsed_s),
            depth=depth,
            pose_estimate=estimate,
            is_final=stored.is_final,
        )
        if not request.light:
            return analysis
        light = self._light.at(analysis, tracked.working.rgb)
        if stored.light:
            light = replace(stored.light, radiance=light.radiance)
        return replace(analysis, light=light)

    def _network_depth(
        self,
        tracked: TrackedFrame,
        frame: Frame,
        layers: LayerSet,
        people: People,
        elapsed_s: float,
    ) -> Depth | None:
        request = self._request
        turning = Camera(frame.projection, space.pose(tracked.motion.rotation))
        height_m = scale.height_for_depth(request.eye_height_m, is_mapped=bool(request.slam))
        return self._depth.at(layers, turning, people.head_m, height_m, elapsed_s)

    def _camera_at(
        self,
        tracked: TrackedFrame,
        network_depth: Callable[[], Depth | None],
        layers: LayerSet,
        stored: StoredFrame,
        elapsed_s: float,
    ) -> CameraAnalysis:
        """The network's depth is the map's prior. The mapper asks for it, on its own thread."""

        def prior() -> DepthPrior | None:
            depth = network_depth()
            return depth_prior_of(depth, layers) if depth else None

        return self._camera.at(tracked, self._request, prior, stored.rotation, elapsed_s)

    def _bodies_besides(self, names: Collection[str]) -> np.ndarray:
        """Gives where the last frame had a body of any other layer."""
        assert self._last
        tracked, _, analysis = self._last
        others = {name: one for name, one in analysis.layers.masks.items() if name not in names}
        layers = replace(analysis.layers, masks=others)
        return layers.covered(lambda spec: spec.is_body, tracked.working.size)

    def _find_marker(self, frame: Frame, elapsed_s: float) -> Anchor | None:
        if self._request.marker_size_m is None:
            return None
        self._marker.update(frame, self._request.marker_size_m, elapsed_s)
        return self._marker.anchor
