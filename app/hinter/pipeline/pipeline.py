"""Drives models and analyzer for a scene. The window runs it live, and commands frame by frame."""

import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from hinter.analysis.analyzer import Analyzer
from hinter.analysis.camera.slam.worker import MappingWorker
from hinter.analysis.frame_analysis import FrameAnalysis
from hinter.analysis.late_result import LateResult
from hinter.analysis.motion.history import TrackedFrame
from hinter.analysis.request import AnalysisRequest, SlamRequest, SolvedCamera
from hinter.analysis.stored import NOTHING_STORED, StoredFrame
from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.layers import DEPTH, LAYERS, LayerSpec, LayerTable
from hinter.core.trace import Trace
from hinter.editing import paths, provisional
from hinter.pipeline.alignment import Aligner
from hinter.pipeline.assets import AssetCache
from hinter.pipeline.cues import Cues
from hinter.pipeline.engine_slot import FrameId
from hinter.pipeline.intake import Inferred, Intake
from hinter.pipeline.keyframing import Keyframing, suits_keyframes
from hinter.pipeline.models import Models
from hinter.pipeline.picks import Picks
from hinter.pipeline.requests import (
    FOR_TRAVEL,
    can_be_solved,
    layers_for,
    request_for,
    suited_scene,
)
from hinter.pipeline.stored_camera import StoredAnalysis, camera_only, first_skyline
from hinter.pipeline.timing import Timing
from hinter.scene.picks import picked_layers
from hinter.scene.scene import Scene
from hinter.scene.scene_file import load_scene
from hinter.scene.settings import AUTO, Settings
from hinter.sources.fades import LONGEST_FADE_S, is_faint
from hinter.sources.source import Source

CATCH_UP = 12  # frames that a late result is carried in one step
NO_SCENE = Scene()


class Pipeline:
    """One thread at a time may use it. Time is passed in, so tests need no clock.

    `layers` are made even if the scene has no use for them. In `real_time`, work on one frame is
    bounded, and frames above the tracking rate are passed through. With `on_loaded`, objects load
    in the background, and a live map grows there. If it `rests`, the bundled networks skip frames
    on which little moves, and a keyframe's layers or the carried masks stand in for theirs.
    """

    def __init__(
        self,
        models: Models,
        settings: Settings,
        layers: Collection[str] = (),
        real_time: bool = True,
        on_loaded: Callable[[], object] | None = None,
    ) -> None:
        self.settings = settings
        self.assets = AssetCache(on_loaded)
        self.timing = Timing(real_time)
        self.trace = Trace()
        self.expects_model = False  # one is loading, so hide what it would hide
        self.rests = False
        self.results = 0  # of the models themselves
        self.received = 0  # with those of their students
        self._layers = set(layers)
        self._real_time = real_time
        self._intake = Intake(models, self.trace)
        self._request = AnalysisRequest()
        self._mapping = MappingWorker() if on_loaded else None
        self._wants_ground = False
        self._paths_checked: Mapping[str, object] = {}  # by id: for which view and solve
        self._chose_by_a_faint_frame = False
        self._declared: dict[str, LayerSpec] = {}
        self.picks = Picks(None)
        self.clip: StoredAnalysis | None = None
        self._start(None, mirrored=False)
        self.scene_name = name = settings.scene.name
        self.stage(name, None if name == AUTO else load_scene(name))
        self.change(settings)

    def close(self) -> None:
        self.assets.close()
        self.picks.close()
        if self._mapping:
            self._mapping.close()

    @property
    def models(self) -> Models:
        return self._intake.models

    @property
    def layer_table(self) -> LayerTable:
        return LAYERS | self.models.specs | self._declared | self.picks.specs

    @property
    def given_layers(self) -> set[str]:
        """Those that a model gives, or that have been declared or picked."""
        return self.models.layers | self._declared.keys() | self.picks.layers.keys()

    @property
    def model_layers(self) -> set[str]:
        """Those that are in use, and come from a model."""
        return (self.models.layers & self._request.layers) - self.picks.layers.keys()

    @property
    def follows_travel(self) -> bool:
        return bool(self._request.slam) and DEPTH in self.models.layers

    @property
    def tracked(self) -> int:
        """How many frames have been looked at."""
        return self._intake.serial

    @property
    def catching_up(self) -> bool:
        return self._analyzer.catching_up

    @property
    def is_resting(self) -> bool:
        """Whether the frame that shows may lack a result of its own."""
        return self._keyframing.is_active or self.models.skips_frames

    @property
    def next_due_s(self) -> float | None:
        return self.timing.next_due_s(self.settings.occlusion.timing, self.models.reached)

    def change(self, settings: Settings) -> None:
        self.settings = settings
        self.models.slow_down(settings.model.slow_s)
        self.models.teaches = settings.occlusion.teaches
        self._ask()

    def stage(self, name: str, scene: Scene | None) -> None:
        """With no scene, the masks choose one."""
        self._automatic = not scene
        named = self.models.named_layers
        found = {name: one for name, one in self._analyzer.latest_results.items() if name in named}
        if name != self.scene_name or not scene:
            self._aligner.forget_guess()
        self.scene_name = name
        self.scene = scene
        if not scene and found and found.keys() == named:
            is_live = bool(self._source and self._source.live)
            self.scene_name = suited_scene(found, self.models.layers, is_live)
            self.scene = load_scene(self.scene_name)
        self._ask()

    def new_source(self, source: Source, mirrored: bool = False) -> None:
        self._start(source, mirrored)
        if self._automatic:
            self.stage(AUTO, None)
        self._ask()

    def want_ground(self, wanted: bool) -> None:
        """Follows travel though nothing stands yet, so that something can be stood."""
        self._wants_ground = wanted
        self._ask()

    def declare_layers(self, specs: Mapping[str, LayerSpec]) -> None:
        """Sets layers that no model gives. Their results come by `receive`."""
        self._declared = dict(specs)
        self._ask()

    def press_cue(self, number: int) -> None:
        if self.scene and self.shown:
            self.stop_resting()
            self._cues.press(number, self.scene, self.shown.frame)

    def require_depth(self) -> None:
        if DEPTH not in self.models.layers:
            names = ", ".join(self.settings.model.names) or "that is chosen"
            raise HinterError(
                f"Following the camera's travel needs depth, which the model {names} does not "
                "give. Name fast before it, or add a depth model"
            )

    def use_clip(self, clip: StoredAnalysis | None) -> None:
        """Whatever that holds for a frame takes the place of the live analysis."""
        self.clip = clip
        self._stored_at(self.shown.frame.time_s if self.shown else 0.0)

    def use(self, models: Models) -> None:
        self.stop_resting()
        self._intake.models = models
        self._analyzer.forget_results()
        if self._automatic and self.scene and {*self.scene.needs} - models.named_layers:
            self.stage(AUTO, None)
        self.change(self.settings)

    def step(self, frame: Frame | None, now_s: float) -> list[FrameState]:
        """Takes a new frame, if there is one, and gives the states of those that are due."""
        asked = self._request
        inferred = self.infer(frame)
        self._absorb(inferred)
        newest = self._analyzer.newest
        needs_keyframe = bool(frame and newest and self._keyframing.fails_at(newest))
        needs_more_layers = self._request.layers != asked.layers  # The masks chose a scene.
        if needs_keyframe or needs_more_layers:
            inferred = self.infer(None)
            self._absorb(inferred)
        return self._due(inferred, now_s)

    def work_between_frames(self, shown: FrameState | None) -> None:
        """Does what no frame has to wait for. Live, it follows each step, with its last state."""
        if self._keyframing.can_renew:
            self.stop_resting()
            shown = self.again()
        if shown and self._may_rest(shown):
            # A crop follows a subject, and lays titles out anew.
            is_all_needed = self._wants_ground or self.settings.output.framing != "source"
            self.models.skips_frames = self._keyframing.has_been_slow(shown.frame)
            self._keyframing.begin(shown, self.models, is_all_needed)
        self._analyzer.find_flow()

    def stop_resting(self) -> None:
        """The next step gives the networks the newest frame."""
        self._keyframing.end()
        self.models.skips_frames = False

    def infer(self, frame: Frame | None, skips: bool = False) -> Inferred:
        """The first half of a step. It shares nothing with the second, so it may run ahead."""
        period_s = 1 / self.settings.tracking.max_rate_hz if self._real_time else 0.0
        if frame:
            self.picks.offer(frame, self.models)
        inferred = self._intake.take(frame and self._request.with_lens(frame), period_s, skips)
        return inferred._replace(error=inferred.error or self.picks.take_error())

    def advance(self, inferred: Sequence[Inferred], now_s: float) -> list[FrameState]:
        """The second half. A frame with no result gets its masks from those before and after."""
        for one in inferred:
            self._absorb(one)
        return self._due(inferred[-1], now_s)

    def may_skip_after(self, inferred: Inferred) -> bool:
        """Whether `fast` alone runs, and has seen nobody. Flow follows sky and water as well."""
        if not (self.models.runs_only_fast and suits_keyframes(self.settings) and inferred.results):
            return False
        return not any(
            self.models.specs[name].is_body and layer.confidence.max() > 0.5
            for result in inferred.results
            for name, layer in result.layers.items()
        )

    def receive(self, result: LateResult) -> None:
        self.received += 1
        if result.taught_at is None:
            self.results += 1
        self._analyzer.receive(result)
        if not self.scene or self._may_choose_again:
            # Live, a fade or a camera's dark start cannot be waited out, so the choice is revised.
            was_faint = result.image is not None and is_faint(result.image)
            if not (self.scene and was_faint):
                self.stage(AUTO, None)
                self._chose_by_a_faint_frame = was_faint

    @property
    def _may_choose_again(self) -> bool:
        is_early = not self.shown or self.shown.frame.time_s <= LONGEST_FADE_S
        return self._real_time and self._automatic and self._chose_by_a_faint_frame and is_early

    def again(self) -> FrameState | None:
        """The last frame, with any result or setting that has come since."""
        return self._state(self.shown) if self.shown else None

    def _may_rest(self, state: FrameState) -> bool:
        is_waiting = state.awaits_masks or state.assets.pending
        if not (self.rests and self.scene) or self._layers or is_waiting:
            return False
        is_photo = bool(self._source and self._source.still)
        return not is_photo and suits_keyframes(self.settings) and bool(self.models.restable)

    def _start(self, source: Source | None, mirrored: bool) -> None:
        catch_up = CATCH_UP if self._real_time else sys.maxsize
        self._analyzer = Analyzer(self._request, catch_up, self._mapping)
        self._keyframing = Keyframing(self._analyzer)
        self.clip = None
        self.solved: SolvedCamera | None = None  # if the clip has that for the frame that shows
        self._source = source
        self.picks.close()
        self.picks = Picks(source)
        self._aligner = Aligner(source)
        self._mirrored = mirrored
        self._cues = Cues(live=bool(source and source.live and self._real_time))
        self.shown: TrackedFrame | None = None
        self._intake.restart()
        self.timing.restart()

    def _ask(self) -> None:
        self.stop_resting()
        scene = self.scene or NO_SCENE
        self.picks.layers = picked_layers(scene.shot(self.settings.source.name).picks)
        not_of_models = self._declared.keys() | self.picks.layers.keys()
        self.models.find_classes((scene.layers | self._layers) - not_of_models)
        self._request = self._request_with(self.solved)
        only_depth = layers_for(scene, self.settings, self.layer_table, self._layers) == {DEPTH}
        waits = DEPTH in self.models.named_layers or self.settings.occlusion.timing == "synced"
        self.models.want(self._request.layers, only_outlines=only_depth and not waits)
        self._analyzer.ask(self._request)

    def _request_with(self, solved: SolvedCamera | None) -> AnalysisRequest:
        scene = self.scene or NO_SCENE
        named = self.models.named_layers
        more = {*self._layers, *self.picks.layers}
        slam = None
        if self._wants_ground or scene.standing:
            more = {*more, *FOR_TRAVEL}
            anchors = frozenset(obj.foot for obj in scene.standing)
            is_file = self._source and not (self._source.live or self._source.still)
            slam = SlamRequest(anchors, solved, replays=bool(is_file))
        table = self.layer_table
        layers = layers_for(scene, self.settings, table, more, {*named, *self._declared, *more})
        # A user's depth model keeps the scale that its manifest declares.
        scales_depth = DEPTH not in named
        return request_for(
            scene, self.settings, layers & self.given_layers, scales_depth, slam, table
        )

    def _absorb(self, inferred: Inferred) -> None:
        if inferred.frame_id:
            with self.trace.timing("tracking"):
                self.timing.add(self._observed(inferred.frame_id))
        for result in inferred.results:
            self.receive(result)
        if inferred.error:
            raise inferred.error

    def _due(self, inferred: Inferred, now_s: float) -> list[FrameState]:
        due = self.timing.due(self.settings.occlusion.timing, inferred.reached, now_s)
        states = [self._state(tracked) for tracked in due]
        self._analyzer.forget_before(inferred.oldest_awaited)
        return states

    def _observed(self, frame_id: FrameId) -> TrackedFrame:
        last = self._analyzer.newest
        if last and last.serial == frame_id.serial:
            return replace(last, frame=frame_id.frame)
        if last and not frame_id.frame.continues(last.frame):
            self.shown = None
            self.timing.restart()
        return self._analyzer.observe(*frame_id)

    def _stored_at(self, time_s: float) -> StoredFrame:
        stored = self.clip.at(time_s) if self.clip else NOTHING_STORED
        if stored.solved != self.solved:
            self.solved = stored.solved
            self._ask()
        return stored

    def _state(self, tracked: TrackedFrame) -> FrameState:
        self.shown = tracked
        self._settle_objects(tracked.frame)
        stored = self.picks.previewed(self._stored_at(tracked.frame.time_s), tracked.frame.time_s)
        with self.trace.timing("masks"):
            self._keyframing.fails_at(tracked)
            analysis = self._analyzer.step(tracked, stored)
        scene = self.scene or NO_SCENE
        awaited = scene.layers_in(analysis.layers.table) & self.models.layers
        missing = awaited - analysis.layers.masks.keys() - self.picks.layers.keys()
        mirrored = self.settings.source.mirror
        return replace(
            self._aligned(analysis, stored, self._aligner),
            mirrored=self._mirrored if mirrored is None else mirrored,
            awaits_masks=self.settings.occlusion.enabled and bool(self.expects_model or missing),
            cues=self._cues.at(scene, tracked.frame),
            provisional=self._provisional_in(stored),
        )

    def _aligned(
        self, analysis: FrameAnalysis, stored: StoredFrame, aligner: Aligner
    ) -> FrameState:
        scene = self.scene or NO_SCENE
        assets = self.assets.at(scene, self.settings, aligner.tags, analysis.frame.time_s)
        skyline = first_skyline(stored, self._request)
        alignment = aligner.at(analysis, scene, self.settings, assets.survey(scene), skyline)
        return FrameState(analysis, scene, self.settings, alignment, assets)

    def _provisional_in(self, stored: StoredFrame) -> frozenset[str]:
        if not can_be_solved(self._source, self.settings):
            return frozenset()
        anchors = set()
        if not stored.solved and DEPTH in self.models.layers:
            anchors.add("ground")
        is_standing = self.follows_travel and self.scene and self.scene.standing
        if not (stored.solved if is_standing else stored.rotation):
            anchors.add("world")
        return frozenset(anchors)

    def _settle_objects(self, frame: Frame) -> None:
        """Gives provisional objects their true poses, as soon as the clip has their frames."""
        if not (self.clip and self.scene):
            return
        self._lay_paths_out(frame, self.clip, self.scene)
        for obj in self.scene.provisional:
            for view in obj.provisional:
                stored = self.clip.at(view.time_s)
                if obj.anchor not in self._provisional_in(stored):
                    state = self._stored_camera(replace(frame, time_s=view.time_s), stored)
                    obj = provisional.settled(obj, view, state)
                    self.scene = self.scene.replaced(obj.id, obj)

    def _lay_paths_out(self, frame: Frame, clip: StoredAnalysis, scene: Scene) -> None:
        """Keeps each path at the pixels that it was drawn at, whichever solve is read."""
        checked = {}
        for obj in scene.standing:
            if not (obj.path and (view := obj.path.drawn_in)):
                continue
            key = view, obj.foot, self.solved, self.settings
            if self._paths_checked.get(obj.id) != key:
                if not (stored := clip.at(view.time_s)).solved:
                    continue
                state = self._stored_camera(replace(frame, time_s=view.time_s), stored)
                if (moved := paths.at_its_pixels(obj, state)) is not obj:
                    self.scene = scene = scene.replaced(obj.id, moved)
                    continue
            checked[obj.id] = key
        self._paths_checked = checked

    def _stored_camera(self, frame: Frame, stored: StoredFrame) -> FrameState:
        analysis = camera_only(frame, stored, self._request_with(stored.solved))
        return self._aligned(analysis, stored, Aligner(self._source))
