"""Runs the pipeline live, on its own thread, between a player and whoever draws."""

import logging
import math
import queue
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from hinter.clip.final.choice import can_be_final, final_pass, is_a_file
from hinter.clip.light import light_pass, shows_light
from hinter.clip.passes import passes_for
from hinter.clip.rotation import RotationPass
from hinter.compose.state import FrameState
from hinter.core import process
from hinter.core.errors import HinterError, as_hinter_error
from hinter.core.frame import Frame
from hinter.core.threads import let_end
from hinter.output.shaping import Shaping
from hinter.pipeline.live_picks import PromptAnswer
from hinter.pipeline.models import ModelError, Models
from hinter.pipeline.pipeline import NO_SCENE, Pipeline
from hinter.runtime.live.background_passes import BackgroundPasses, WantedPasses
from hinter.runtime.live.changes import Changes, model_choice, sort_changes
from hinter.runtime.live.model_loader import LoadedModels, ModelLoader, discard
from hinter.runtime.live.playout import PLAYOUT_DELAY_S
from hinter.runtime.live.status import PipelineStatus, Status, Update, source_status
from hinter.scene.homes import scene_values, shot_values, source_to_open
from hinter.scene.scene import Scene
from hinter.scene.scene_file import load_scene
from hinter.scene.settings import AUTO, ModelSettings, Settings, SourceSettings
from hinter.scene.shot import is_file_name, is_same_source
from hinter.sources.opening import is_camera, open_source
from hinter.sources.player import Player
from hinter.sources.source import Source

READING_KEYS = ("source.crop_bars", "source.long_side_lens")  # a change opens the source again
IDLE_S = 0.1  # with no frame for this long, the last is drawn again when something changes
TIDY_S = 0.6  # after a switch, by when the old threads have ended
TIDY_EVERY_S = 20.0  # or the holes between long-lived arrays would stay resident, and add up
log = logging.getLogger(__name__)


class Listener(Protocol):
    """Called on any thread."""

    def on_update(self, update: Update) -> None: ...
    def on_settings(self) -> None: ...
    def on_failure(self, part: str, error: HinterError) -> None:
        """`part` is "source" or "model" if one that was asked for did not open.

        It is "player" for a source that fails while it plays, and else "running".
        """


class _Opening(NamedTuple):
    player: Player
    changes: Changes  # that take effect with its first picture


class Session:
    """Any thread may call it. `settings` names a source or a model only once that works."""

    def __init__(
        self,
        settings: Settings,
        listener: Listener,
        opener: Callable[[SourceSettings], Source] = open_source,
    ) -> None:
        self.settings = settings
        self._player: Player | None = None
        self._opening: _Opening | None = None
        self._read_as = _reading(settings)
        self._listener = listener
        self._opener = opener
        self._wake = threading.Event()
        self._lock = threading.RLock()
        self._loader = ModelLoader(partial(self._later, self._take_models), self._wake.set)
        self.passes = BackgroundPasses(self._redraw_later, partial(listener.on_failure, "running"))
        self._pipeline = Pipeline(
            Models(ModelSettings(names=())), settings, on_loaded=self._wake.set
        )
        self.scene = self._pipeline.scene  # None while the masks choose
        self._pipeline.rests = True
        self._pipeline.expects_model = bool(settings.model.names)
        self.trace = self._pipeline.trace
        # These two are all that other threads read of the pipeline. Its own thread replaces them.
        self._staged = self.scene
        self._pipeline_status = PipelineStatus()
        self._tasks: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._loads = 0
        self._shaping = Shaping()
        self._mask_every = 1
        self._closed = False
        self._outdated = False  # the frame that shows must be drawn again
        self._has_jumped = False  # the user has paused or sought in this source
        self._frame: Frame | None = None
        self._shown_s = 0.0
        self._tidy_s = math.inf
        self._ground_for: set[object] = set()
        self._reported: dict[str, str] = {}
        self._thread = threading.Thread(target=self._work, name="pipeline", daemon=True)

    def start(self) -> None:
        """Loads the model. A change of `source.name` opens the first source."""
        self._thread.start()
        self._loader.load(model_choice(self.settings), self.settings)

    @property
    def shown_scene(self) -> Scene:
        return self.scene or self._staged or NO_SCENE

    @property
    def status(self) -> Status:
        return Status(
            source=source_status(self._player),
            pipeline=self._pipeline_status,
            opening=bool(self._opening),
            loading=bool(self._loader.awaited),
            passes=self.passes.status,
        )

    def pause(self, paused: bool) -> None:
        if player := self._player:
            player.pause(paused)
            self._has_jumped |= paused
            self._wake.set()

    def seek(self, time_s: float) -> None:
        if player := self._player:
            player.seek(time_s)
            self._has_jumped = True

    def step(self) -> None:
        """Shows a paused file's next frame."""
        if player := self._player:
            player.step()

    def set_speed(self, speed: float) -> None:
        """A file plays that many times as fast as its own rate."""
        if player := self._player:
            player.speed = speed

    def want_ground(self, asker: object, wanted: bool) -> None:
        """Depth and travel are followed for as long as anyone wants them, though nothing stands."""
        with self._lock:
            was_wanted = bool(self._ground_for)
            if wanted:
                self._ground_for.add(asker)
            else:
                self._ground_for.discard(asker)
            if was_wanted != bool(self._ground_for):
                self._later(self._pipeline.want_ground, bool(self._ground_for))

    def note_answer(self, answer: PromptAnswer) -> None:
        """Call it before the answer's prompts join the scene, and their mask shows at once."""
        self._later(lambda: self._pipeline.picks.note(answer))

    def press_cue(self, number: int) -> None:
        self._later(self._pipeline.press_cue, number)

    def space_masks(self, frames: int) -> None:
        """Each model gets at most one frame in so many."""
        self._mask_every = frames

    def change(self, changes: Changes, scene: Scene | None = None) -> None:
        """Raises for a bad value or scene. A source or a model opens in the background.

        A `scene` takes the place of the one that `scene.name` names. With `scene.name`, all of the
        project's and the shot's settings become the scene's, beneath the other changes.
        """
        with self._lock:
            opens_scene = "scene.name" in changes
            scene_name = self.settings.changed(changes).scene.name
            if opens_scene and not scene and scene_name != AUTO:
                scene = load_scene(scene_name)
                if "source.name" not in changes:
                    changes = {**self._own_source(scene), **changes}
            at_once, with_model, with_source = sort_changes(changes, self.settings)
            if scene or opens_scene:
                self.scene = scene
                self._later(self._pipeline.stage, scene_name, scene)
            if opens_scene:
                at_once = {**scene_values(scene or NO_SCENE, self.settings.source.name), **at_once}
            self._apply(at_once)
            if with_model:
                self._loader.load(with_model, self.settings)
            if with_source:
                self._later(self._open, with_source)

    def close(self) -> None:
        self._closed = True
        self._loader.closed = True
        self._wake.set()
        self._pipeline.models.close()  # first, since the thread may be waiting for one
        let_end(self._thread, 5)
        for player in (self._player, self._opening and self._opening.player):
            if player:
                player.close(wait_s=0.5)
        self.passes.close()
        self._pipeline.models.close()
        self._pipeline.close()

    def _own_source(self, scene: Scene) -> dict[str, str]:
        """Returns the change that opens the source that the scene was saved with, if any does."""
        playing = self.settings.source.name
        if (source := source_to_open(scene, playing)) != playing:
            return {"source.name": source}
        if is_file_name(scene.source) and not is_same_source(scene.source, playing):
            log.warning("The scene was saved with %s, which is not there", scene.source)
        return {}

    def _later(self, task: Callable[..., object], *arguments: object) -> None:
        self._tasks.put(partial(task, *arguments))
        self._wake.set()

    def _redraw_later(self) -> None:
        """Any task has the frame drawn again, so this one need do nothing."""
        self._later(lambda: None)

    def _apply(self, changes: Changes) -> None:
        with self._lock:
            self.settings = self.settings.changed(changes)
        self._later(lambda: self._pipeline.change(self.settings))
        self._listener.on_settings()

    def _take_models(self, loaded: LoadedModels) -> None:
        choice, outcome = loaded
        if choice is not self._loader.awaited:
            if isinstance(outcome, Models):
                discard(outcome)
            return
        self._pipeline.expects_model = False
        if isinstance(outcome, HinterError):
            self._loader.awaited = None
            self._listener.on_failure("model", outcome)
            return
        discard(self._pipeline.models)
        self._pipeline.use(outcome)
        self._loader.note_in_use(choice)
        self._publish()
        self._loader.awaited = None
        self._tidy_s = time.monotonic() + TIDY_S
        self._apply(choice)

    def _open(self, changes: Changes) -> None:
        settings = self.settings.changed(self._with_its_shot(changes))
        wanted = settings.source
        self._read_as = _reading(settings)
        if self._opening:
            self._opening.player.close()
        if self._player and wanted.name == self.settings.source.name and is_camera(wanted.name):
            self._player.close(wait_s=1.0)  # a camera opens only once
        player = Player(partial(self._opener, wanted), self._wake.set, self._pipeline.trace)
        self._opening = _Opening(player, changes)

    def _with_its_shot(self, changes: Changes) -> Changes:
        if changes["source.name"] == self.settings.source.name:
            return changes
        return {**shot_values(self.shown_scene, changes["source.name"]), **changes}

    def _switch_source(self) -> None:
        """The old source plays on until the new one has a picture."""
        if not self._opening:
            if self._player and self._read_as != _reading(self.settings):
                self._open({"source.name": self.settings.source.name})
            return
        player, changes = self._opening
        if player.frame and player.source:
            if self._player:
                self._player.close()
            self._player = player
            self._opening = None
            self._tidy_s = time.monotonic() + TIDY_S
            self._has_jumped = False
            self._pipeline.new_source(player.source, mirrored=player.source.camera)
            with self._lock:
                self._apply(self._with_its_shot(changes))
        elif player.error:
            self._opening = None
            self._read_as = _reading(self.settings)
            self._listener.on_failure("source", as_hinter_error(player.error))

    def _work(self) -> None:
        while not self._closed:
            due_s = self._pipeline.next_due_s
            if due_s is None and self._outdated:
                due_s = self._shown_s + IDLE_S
            self._wake.wait(None if due_s is None else max(due_s - time.monotonic(), 0))
            self._wake.clear()
            try:
                self._turn()
            except ModelError as error:
                self._fall_back(error)
            except Exception as error:
                self._outdated = False
                self._report("running", error)

    def _fall_back(self, error: ModelError) -> None:
        """The model before it carries on, or else the default."""
        if self._loader.awaited or self._closed:
            return
        if not (choice := self._loader.fallback_for(model_choice(self.settings))):
            self._report("running", error.cause)
            return
        names = ", ".join(Path(name).stem for name in choice["model.names"]) or "no model"
        self._listener.on_failure("running", HinterError(f"{error}. Hinter goes on with {names}."))
        with self._lock:
            self._loader.load(choice, self.settings)

    def _turn(self) -> None:
        self._switch_source()
        while not self._tasks.empty():
            self._outdated = True
            self._tasks.get()()
        self._follow_passes()
        frame = None
        if player := self._player:
            player.loop = self.settings.source.loop
            self._report("player", player.error)
            if frame := player.next_after(self._frame):
                self._frame = frame
            if player.frame is not self._frame:
                self._wake.set()
        pipeline = self._pipeline
        received = pipeline.received
        loads = pipeline.assets.loads
        scene = pipeline.scene
        pipeline.models.every = self._mask_every
        states = pipeline.step(frame, time.monotonic())
        self._outdated |= pipeline.received != received or loads != self._loads
        self._loads = loads
        if states:
            self._shown_s = time.monotonic()
            self._show(states[-1])
        elif self._outdated and time.monotonic() >= self._shown_s + IDLE_S:
            if pipeline.is_resting:  # A picture that stays gets layers of its own.
                pipeline.stop_resting()
                self._wake.set()
            self._show(pipeline.again())
        pipeline.work_between_frames(states[-1] if states else None)
        self._outdated |= pipeline.is_resting
        if scene and pipeline.scene is not scene:
            self._take_settled(scene)
        self._publish()
        if time.monotonic() > self._tidy_s:
            self._tidy_s = time.monotonic() + TIDY_EVERY_S
            process.give_back_memory()

    def _follow_passes(self) -> None:
        """Asks for the passes that the scene needs, and gives the pipeline what they have found."""
        pipeline = self._pipeline
        if not (self._player and (source := self._player.source)):
            return
        scene = pipeline.scene or NO_SCENE
        follows_travel = pipeline.follows_travel and bool(scene.standing)
        read = tuple(passes_for(scene, pipeline.settings, source, follows_travel))
        if self._player.paused and is_a_file(source) and not source.still and shows_light(scene):
            read = (*read, light_pass(pipeline.settings, pipeline.model_layers, read))
        if self._turns_final(source, self._player.paused):
            read = (*read, final_pass(pipeline.settings, pipeline.model_layers, read))
        run = read
        if not (self._has_jumped or scene.provisional or scene.farm):
            # While a file only plays from its start, live tracking does as well.
            run = tuple(one for one in read if not isinstance(one, RotationPass))
        wanted = WantedPasses(
            source, pipeline.settings.source, read, () if self._loader.awaited else run
        )
        clip = self.passes.want(wanted, playhead_s=self._frame.time_s if self._frame else 0.0)
        if clip is not pipeline.clip:
            pipeline.use_clip(clip)
            self._outdated = True

    def _turns_final(self, source: Source, is_paused: bool) -> bool:
        pipeline = self._pipeline
        settings = pipeline.settings
        if not ((is_paused or source.still) and settings.occlusion.final_when_paused):
            return False
        has_edges = bool(pipeline.model_layers or pipeline.picks.layers)
        return has_edges and is_a_file(source) and can_be_final(settings)

    def _take_settled(self, before: Scene) -> None:
        """The pipeline has given provisional objects their true poses. A newer edit wins."""
        with self._lock:
            if self.scene is before:
                self.scene = self._pipeline.scene
                self._listener.on_settings()

    def _show(self, state: FrameState | None) -> None:
        self._outdated = self._pipeline.catching_up
        self._publish()
        if state:
            number = self._player.number_of(state.frame) if self._player else None
            source = self._player and self._player.source
            is_file = bool(source and not source.live)
            packet = self._shaping.packet(state, follows=is_file)
            is_playing = self._player and not self._player.paused
            due_s = state.frame.captured_s + PLAYOUT_DELAY_S if is_file and is_playing else None
            self._listener.on_update(Update(packet, state, number, due_s))

    def _publish(self) -> None:
        pipeline = self._pipeline
        models = pipeline.models
        self._staged = pipeline.scene
        self._pipeline_status = PipelineStatus(
            layers=frozenset(models.layers),
            classes=tuple(models.classes),
            finds_instances=any(engine.finds_instances for engine in models.engines),
            models_loaded=self._loader.count,
            results=pipeline.results,
            tracked=pipeline.tracked,
            synced=pipeline.timing.synced,
        )

    def _report(self, part: str, error: Exception | None) -> None:
        """A fault that repeats with each frame is told once."""
        if error and not self._closed and self._reported.get(part) != str(error):
            self._listener.on_failure(part, as_hinter_error(error))
        self._reported[part] = str(error)


def _reading(settings: Settings) -> list[object]:
    return [settings.get(key) for key in READING_KEYS]
