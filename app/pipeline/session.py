"""Runs the pipeline live, on its own thread, between a player and whoever draws."""

import math
import queue
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Protocol

from app.errors import HinterError, as_hinter_error
from app.frame import Frame
from app.pipeline.models import Models
from app.pipeline.pipeline import Pipeline
from app.process import give_back_memory
from app.render.shot import Shot
from app.scene.scene import Scene
from app.scene.scene_file import is_for, load_scene, opening_changes
from app.scene.settings import AUTO, UNAIMED, ModelSettings, Settings, SourceSettings
from app.sources.opening import is_camera, open_source
from app.sources.player import Player
from app.sources.source import Source

SOURCE_KEYS = ("source.name", "source.camera_size", "source.camera_fps")
MODEL_KEYS = ("model.names", "model.backend", "model.device", "model.mode", "model.on_boxes")
IDLE_S = 0.1  # with no frame for this long, the last is drawn again when something changes
TIDY_S = 0.6  # after a switch, by when the old threads have ended


class Listener(Protocol):
    """Called on any thread."""

    def on_shot(self, shot: Shot) -> None: ...
    def on_settings(self) -> None: ...
    def on_failure(self, part: str, error: HinterError) -> None:
        """`part` is "source" or "model" if one that was asked for did not open, else "running"."""


class Session:
    """Any thread may call it. `settings` names a source or a model only once that works."""

    def __init__(
        self,
        settings: Settings,
        listener: Listener,
        opener: Callable[[SourceSettings], Source] = open_source,
    ) -> None:
        self.settings = settings
        self.player: Player | None = None
        self.opening: tuple[Player, dict[str, Any]] | None = None
        self.loading: dict[str, Any] | None = None
        self._listener, self._opener = listener, opener
        self._wake, self._lock = threading.Event(), threading.RLock()
        self.pipeline = Pipeline(
            Models(ModelSettings(names=())), settings, on_loaded=self._wake.set
        )
        self.scene = self.pipeline.scene  # None while the masks choose
        self.pipeline.expects_model = bool(settings.model.names)
        self._tasks: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._loads = 0
        self._closed = self._outdated = False
        self._frame: Frame | None = None
        self._shown_s, self._tidy_s = 0.0, math.inf
        self._reported: dict[str, str] = {}
        self._thread = threading.Thread(target=self._work, name="pipeline", daemon=True)

    def start(self) -> None:
        """Loads the model. A change of `source.name` opens the first source."""
        self._thread.start()
        self._load({key: self.settings.get(key) for key in MODEL_KEYS})

    @property
    def shown_scene(self) -> Scene:
        return self.scene or self.pipeline.scene or Scene()

    def change(self, changes: Mapping[str, Any], scene: Scene | None = None) -> None:
        """Raises for a bad value or scene. A source or a model opens in the background.

        A `scene` takes the place of the one that `scene.name` names.
        """
        with self._lock:
            wanted = self.settings.changed(changes)
            if not scene and "scene.name" in changes and wanted.scene.name != AUTO:
                scene = load_scene(wanted.scene.name)
                changes = opening_changes(scene, wanted, "source.name" in changes) | dict(changes)
                wanted = self.settings.changed(changes)
            if scene or "scene.name" in changes:
                self.scene = scene
                self._later(self.pipeline.stage, wanted.scene.name, scene)
            source = {key: wanted.get(key) for key in SOURCE_KEYS}
            if wanted.source.name != self.settings.source.name:  # its aim waits until it opens
                source |= {key: wanted.get(key) for key in UNAIMED if key in changes}
            self._apply({k: v for k, v in changes.items() if k not in (*source, *MODEL_KEYS)})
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
        self._thread.join(timeout=5)
        for player in (self.player, self.opening and self.opening[0]):
            if player:
                player.close(wait_s=0.5)
        self.pipeline.models.close()
        self.pipeline.close()

    def _later(self, task: Callable[..., object], *arguments: object) -> None:
        self._tasks.put(partial(task, *arguments))
        self._wake.set()

    def _apply(self, changes: Mapping[str, Any]) -> None:
        with self._lock:
            self.settings = self.settings.changed(changes)
        self._later(lambda: self.pipeline.change(self.settings))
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

        self.loading = changes
        threading.Thread(target=load, name="model loader").start()

    def _loaded(self, models: Models | HinterError, changes: dict[str, Any]) -> None:
        unused = models
        if self.loading is changes:
            self.loading, self.pipeline.expects_model = None, False
            if isinstance(models, HinterError):
                self._listener.on_failure("model", models)
            else:
                unused = self.pipeline.models
                self.pipeline.use(models)
                self._tidy_s = time.monotonic() + TIDY_S
                self._apply(changes)
        if isinstance(unused, Models):  # closing waits for the frame in its hands
            threading.Thread(target=unused.close, name="model closer").start()

    def _open(self, changes: dict[str, Any]) -> None:
        wanted = self.settings.changed(changes).source
        if self.opening:
            self.opening[0].close()
        if self.player and wanted.name == self.settings.source.name and is_camera(wanted.name):
            self.player.close(wait_s=1.0)  # a camera opens only once
        self.opening = (
            Player(partial(self._opener, wanted), self._wake.set, self.pipeline.trace),
            changes,
        )

    def _switch_source(self) -> None:
        """The old source plays on until the new one has a picture."""
        if not self.opening:
            return
        player, changes = self.opening
        if player.frame and player.source:
            if self.player:
                self.player.close()
                if changes["source.name"] != self.settings.source.name:
                    outlook = self.shown_scene.outlook
                    returns = outlook.source and is_for(outlook, changes["source.name"])
                    changes = UNAIMED | (outlook.settings if returns else {}) | changes
            self.player, self.opening = player, None
            self._tidy_s = time.monotonic() + TIDY_S
            self.pipeline.new_source(player.source, mirrored=player.source.camera)
            self._apply(changes)
        elif player.error:
            self.opening = None
            self._listener.on_failure("source", as_hinter_error(player.error))

    def _work(self) -> None:
        while not self._closed:
            due_s = self.pipeline.next_due_s
            if due_s is None and self._outdated:
                due_s = self._shown_s + IDLE_S
            self._wake.wait(None if due_s is None else max(due_s - time.monotonic(), 0))
            self._wake.clear()
            try:
                self._turn()
            except Exception as error:
                self._outdated = False
                self._report("pipeline", error)

    def _turn(self) -> None:
        self._switch_source()
        while not self._tasks.empty():
            self._outdated = True
            self._tasks.get()()
        frame = None
        if player := self.player:
            player.loop = self.settings.source.loop
            self._report("player", player.error)
            if (newest := player.frame) is not self._frame:
                frame = self._frame = newest
        results, loads = self.pipeline.results, self.pipeline.props.loads
        shots = self.pipeline.step(frame, time.monotonic())
        self._outdated |= self.pipeline.results != results or loads != self._loads
        self._loads = loads
        if not shots and self._outdated and time.monotonic() >= self._shown_s + IDLE_S:
            self._outdated = self.pipeline.masks.catching_up
            shots = [shot] if (shot := self.pipeline.again()) else []
        elif shots:
            self._shown_s, self._outdated = time.monotonic(), self.pipeline.masks.catching_up
        if shots:
            self._listener.on_shot(shots[-1])
        if time.monotonic() > self._tidy_s:
            self._tidy_s = math.inf
            give_back_memory()

    def _report(self, part: str, error: Exception | None) -> None:
        """A fault that repeats with each frame is told once."""
        if error and self._reported.get(part) != str(error):
            self._listener.on_failure("running", as_hinter_error(error))
        self._reported[part] = str(error)
