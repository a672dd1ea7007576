"""Runs the pipeline live, on its own thread, between a player and whoever draws."""

import logging
import math
import queue
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from hinter.compose.compose import compose
from hinter.compose.state import FrameState
from hinter.core import process
from hinter.core.errors import HinterError, as_hinter_error
from hinter.core.frame import Frame
from hinter.pipeline.models import ModelError, Models
from hinter.pipeline.pipeline import NO_SCENE, Pipeline
from hinter.runtime.live.background_solve import Solves
from hinter.runtime.live.status import PipelineStatus, Status, Update, source_status
from hinter.runtime.offline.solving import can_be_solved
from hinter.scene.homes import scene_values, shot_values, source_to_open
from hinter.scene.scene import Scene
from hinter.scene.scene_file import load_scene
from hinter.scene.settings import AUTO, DEFAULTS, Home, ModelSettings, Settings, SourceSettings
from hinter.scene.shot import is_file_name, is_same_source
from hinter.sources.opening import is_camera, open_source
from hinter.sources.player import Player
from hinter.sources.source import Source

SOURCE_KEYS = ("source.name", "source.camera_size", "source.camera_fps")
MODEL_KEYS = ("model.names", "model.backend", "model.device", "model.mode", "model.on_boxes")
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
        self._opening: tuple[Player, dict[str, Any]] | None = None
        self._loading: dict[str, Any] | None = None
        self._listener, self._opener = listener, opener
        self._wake, self._lock = threading.Event(), threading.RLock()
        self._pipeline = Pipeline(
            Models(ModelSettings(names=())), settings, on_loaded=self._wake.set
        )
        self.scene = self._pipeline.scene  # None while the masks choose
        self._pipeline.expects_model = bool(settings.model.names)
        self.trace = self._pipeline.trace
        # These two are all that other threads read of the pipeline. Its own thread replaces them.
        self._staged, self._pipeline_status = self.scene, PipelineStatus()
        self._models_loaded = 0
        self._good_models = [{key: Settings().get(key) for key in MODEL_KEYS}]  # the newest last
        self._tasks: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._loads, self._mask_every = 0, 1
        self._closed = self._outdated = False
        self._frame: Frame | None = None
        self._shown_s, self._tidy_s = 0.0, math.inf
        self._solves, self._ground_for = Solves(self._wake.set), set[object]()
        self._reported: dict[str, str] = {}
        self._thread = threading.Thread(target=self._work, name="pipeline", daemon=True)

    def start(self) -> None:
        """Loads the model. A change of `source.name` opens the first source."""
        self._thread.start()
        self._load({key: self.settings.get(key) for key in MODEL_KEYS})

    @property
    def shown_scene(self) -> Scene:
        return self.scene or self._staged or NO_SCENE

    @property
    def status(self) -> Status:
        source = source_status(self._player)
        busy = bool(self._opening), bool(self._loading)
        return Status(source, self._pipeline_status, *busy, self._solves.status)

    def pause(self, paused: bool) -> None:
        if player := self._player:
            player.pause(paused)

    def seek(self, time_s: float) -> None:
        if player := self._player:
            player.seek(time_s)

    def want_ground(self, asker: object, wanted: bool) -> None:
        """Depth and travel are followed for as long as anyone wants them, though nothing stands."""
        with self._lock:
            if wanted != (asker in self._ground_for):
                self._ground_for ^= {asker}
                self._later(self._pipeline.want_ground, bool(self._ground_for))

    def press_cue(self, number: int) -> None:
        self._later(self._pipeline.press_cue, number)

    def cancel_solve(self) -> None:
        self._solves.cancel()

    def solve_again(self) -> None:
        self._later(self._solves.forget)

    def space_masks(self, frames: int) -> None:
        """Each model gets at most one frame in so many."""
        self._mask_every = frames

    def change(self, changes: Mapping[str, Any], scene: Scene | None = None) -> None:
        """Raises for a bad value or scene. A source or a model opens in the background.

        A `scene` takes the place of the one that `scene.name` names. With `scene.name`, all of the
        project's and the shot's settings become the scene's, beneath the other changes.
        """
        with self._lock:
            wanted = self.settings.changed(changes)
            if not scene and "scene.name" in changes and wanted.scene.name != AUTO:
                scene = load_scene(wanted.scene.name)
                if "source.name" not in changes:
                    changes = self._own_source(scene) | dict(changes)
                    wanted = self.settings.changed(changes)
            if scene or "scene.name" in changes:
                self.scene = scene
                self._later(self._pipeline.stage, wanted.scene.name, scene)
            source = {key: wanted.get(key) for key in SOURCE_KEYS}
            if wanted.source.name != self.settings.source.name:  # its shot waits until it opens
                source |= {key: wanted.get(key) for key in DEFAULTS[Home.SHOT] if key in changes}
            at_once = {k: v for k, v in changes.items() if k not in (*source, *MODEL_KEYS)}
            if "scene.name" in changes:
                at_once = scene_values(scene or NO_SCENE, self.settings.source.name) | at_once
            self._apply(at_once)
            if changes.keys() & MODEL_KEYS:
                self._load({key: wanted.get(key) for key in MODEL_KEYS})
            if "source.name" in changes or (
                changes.keys() & source and is_camera(wanted.source.name)
            ):
                self._later(self._open, source)
            elif changes.keys() & source:
                self._apply(source)

    def close(self) -> None:
        self._closed = True
        self._wake.set()
        self._pipeline.models.close()  # first, since the thread may be waiting for one
        self._thread.join(timeout=5)
        for player in (self._player, self._opening and self._opening[0]):
            if player:
                player.close(wait_s=0.5)
        self._solves.close()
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

    def _apply(self, changes: Mapping[str, Any]) -> None:
        with self._lock:
            self.settings = self.settings.changed(changes)
        self._later(lambda: self._pipeline.change(self.settings))
        self._listener.on_settings()

    def _load(self, changes: dict[str, Any]) -> None:
        def load() -> None:
            wanted = self.settings.changed(changes).model
            try:
                models: Models | HinterError = Models(wanted, True, on_result=self._wake.set)
            except Exception as error:
                models = as_hinter_error(error)
            if self._closed and isinstance(models, Models):
                models.close()
            self._later(self._loaded, models, changes)

        self._loading = changes
        threading.Thread(target=load, name="model loader").start()

    def _loaded(self, models: Models | HinterError, changes: dict[str, Any]) -> None:
        unused = models
        if self._loading is changes:
            self._pipeline.expects_model = False
            if isinstance(models, HinterError):
                self._loading = None
                self._listener.on_failure("model", models)
            else:
                unused = self._pipeline.models
                self._pipeline.use(models)
                self._models_loaded += 1
                self._good_models = [self._good_models[0], *self._good_models[1:][-1:], changes]
                self._publish()
                self._loading = None
                self._tidy_s = time.monotonic() + TIDY_S
                self._apply(changes)
        if isinstance(unused, Models):  # closing waits for the frame in its hands
            threading.Thread(target=unused.close, name="model closer").start()

    def _open(self, changes: dict[str, Any]) -> None:
        wanted = self.settings.changed(changes).source
        if self._opening:
            self._opening[0].close()
        if self._player and wanted.name == self.settings.source.name and is_camera(wanted.name):
            self._player.close(wait_s=1.0)  # a camera opens only once
        self._opening = (
            Player(partial(self._opener, wanted), self._wake.set, self._pipeline.trace),
            changes,
        )

    def _switch_source(self) -> None:
        """The old source plays on until the new one has a picture."""
        if not self._opening:
            return
        player, changes = self._opening
        if player.frame and player.source:
            if self._player:
                self._player.close()
            self._player, self._opening = player, None
            self._tidy_s = time.monotonic() + TIDY_S
            self._solves.forget()
            self._pipeline.new_source(player.source, mirrored=player.source.camera)
            with self._lock:
                if changes["source.name"] != self.settings.source.name:
                    changes = shot_values(self.shown_scene, changes["source.name"]) | changes
                self._apply(changes)
        elif player.error:
            self._opening = None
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
        if self._loading or self._closed:
            return
        failed = {key: self.settings.get(key) for key in MODEL_KEYS}
        if not (others := [good for good in self._good_models if good != failed]):
            self._report("running", error.cause)
            return
        self._good_models = others
        names = ", ".join(Path(name).stem for name in others[-1]["model.names"]) or "no model"
        self._listener.on_failure("running", HinterError(f"{error}. Hinter goes on with {names}."))
        with self._lock:
            self._load(others[-1])

    def _turn(self) -> None:
        self._switch_source()
        while not self._tasks.empty():
            self._outdated = True
            self._tasks.get()()
        self._take_solve()
        frame = None
        if player := self._player:
            player.loop = self.settings.source.loop
            self._report("player", player.error)
            if (newest := player.frame) is not self._frame:
                frame = self._frame = newest
        pipeline = self._pipeline
        results, loads = pipeline.results, pipeline.assets.loads
        pipeline.models.every = self._mask_every
        states = pipeline.step(frame, time.monotonic())
        self._outdated |= pipeline.results != results or loads != self._loads
        self._loads = loads
        if states:
            self._shown_s = time.monotonic()
            self._show(states[-1])
        elif self._outdated and time.monotonic() >= self._shown_s + IDLE_S:
            self._show(pipeline.again())
        self._publish()
        if time.monotonic() > self._tidy_s:
            self._tidy_s = time.monotonic() + TIDY_EVERY_S
            process.give_back_memory()

    def _take_solve(self) -> None:
        pipeline, source = self._pipeline, self._player and self._player.source
        stands = pipeline.scene and pipeline.scene.standing and "depth" in pipeline.models.layers
        wanted = bool(stands and source and can_be_solved(source, pipeline.settings))
        if (track := self._solves.track_for(pipeline.settings, wanted)) is not pipeline.track:
            pipeline.use_track(track)
            self._outdated = True

    def _show(self, state: FrameState | None) -> None:
        self._outdated = self._pipeline.catching_up
        self._publish()
        if state:
            number = self._player.number_of(state.frame) if self._player else None
            self._listener.on_update(Update(compose(state), state, number))

    def _publish(self) -> None:
        pipeline, models = self._pipeline, self._pipeline.models
        self._staged = pipeline.scene
        self._pipeline_status = PipelineStatus(
            frozenset(models.layers),
            any(engine.finds_instances for engine in models.engines),
            self._models_loaded,
            pipeline.results,
            pipeline.tracked,
            pipeline.timing.synced,
        )

    def _report(self, part: str, error: Exception | None) -> None:
        """A fault that repeats with each frame is told once."""
        if error and not self._closed and self._reported.get(part) != str(error):
            self._listener.on_failure(part, as_hinter_error(error))
        self._reported[part] = str(error)
