"""Loads what a scene's objects are drawn from: at once, or on a thread while the picture plays."""

import threading
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from hinter.compose.state import Assets
from hinter.core.discovery import import_all
from hinter.core.errors import HinterError, as_hinter_error
from hinter.core.threads import let_end
from hinter.loaders.asset import LoadJob, asset_at, load_job
from hinter.loaders.background import BACKGROUND, background_job
from hinter.loaders.panorama import PANORAMA, panorama_job
from hinter.scene.objects.farm import Farm
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from hinter.sources.tags import Tags
from hinter.windfarm import survey

import_all("hinter.loaders")


@load_job.register
def _(obj: Farm, settings: Settings, tags: Tags) -> LoadJob:
    layout = obj.file, obj.layer, obj.crs, tuple(obj.columns.items()), obj.sites
    own = obj.id, obj.status, obj.hub_height_m, obj.rotor_diameter_m
    key = (*layout, *own, tags.place, *map(settings.get, survey.KEYS))
    return LoadJob(key, partial(survey.survey_of, obj, settings, tags))


class AssetCache:
    """The pipeline's thread uses it. With `on_ready`, loading is in the background.

    An object keeps its last look while its next one loads.
    """

    def __init__(self, on_ready: Callable[[], object] | None = None) -> None:
        self.loads = 0
        self._on_ready = on_ready
        self._lock = threading.Lock()
        self._jobs: dict[str, LoadJob] = {}
        self._jobs_for: tuple[object, ...] = (None, None, None)
        self._loaded: dict[Hashable, Any] = {}
        self._last: dict[tuple[str, str], Any] = {}
        self._working = False

    def at(self, scene: Scene, settings: Settings, tags: Tags, time_s: float) -> Assets:
        if any(a is not b for a, b in zip(self._jobs_for, (scene, settings, tags), strict=True)):
            self._jobs_for = scene, settings, tags
            jobs = {obj.id: load_job(obj, settings, tags) for obj in scene.objects}
            jobs[BACKGROUND] = background_job(settings)
            jobs[PANORAMA] = panorama_job(settings)
            self._want({name: job for name, job in jobs.items() if job})
        with self._lock:
            done = dict(self._loaded)
            loading = bool(self._next())
        ready = {}
        failures = {}
        pending = set()
        last = {}
        for obj in (obj for obj in scene.objects if obj.id in self._jobs):
            loaded = done.get(self._jobs[obj.id].key, self._last.get((obj.id, obj.kind)))
            if loaded is None:
                pending.add(obj.id)
            elif isinstance(loaded, HinterError):
                failures[obj.id] = loaded
            else:
                if not _holds_a_file(loaded):  # which is closed as soon as it is replaced
                    last[obj.id, obj.kind] = loaded
                try:
                    ready[obj.id] = asset_at(loaded, obj, time_s) if obj.visible else loaded
                except HinterError as error:
                    failures[obj.id] = error
        for name in (BACKGROUND, PANORAMA):
            if (job := self._jobs.get(name)) and (loaded := done.get(job.key)) is not None:
                try:
                    ready[name] = _unless_failed(loaded, time_s)
                except HinterError as error:
                    failures[name] = error
        self._last = last
        return Assets(ready, frozenset(pending), failures, loading)

    def close(self) -> None:
        self._want({})

    def _want(self, jobs: dict[str, LoadJob]) -> None:
        with self._lock:
            self._jobs = jobs
            for key in self._loaded.keys() - {key for key, _ in jobs.values()}:
                _discard(self._loaded.pop(key))
            start = not self._working and bool(self._next())
            self._working |= start
        if start and self._on_ready:
            thread = threading.Thread(target=self._work, name="asset loader", daemon=True)
            thread.start()
            let_end(thread, 0)  # It stops by itself, once nothing is left to load.
        elif start:
            self._work()

    def _next(self) -> LoadJob | None:
        return next((job for job in self._jobs.values() if job.key not in self._loaded), None)

    def _work(self) -> None:
        while True:
            with self._lock:
                job = self._next()
                self._working = bool(job)
            if not job:
                return
            try:
                loaded = job.load()
            except Exception as error:
                loaded = as_hinter_error(error)
            with self._lock:
                if any(key == job.key for key, _ in self._jobs.values()):
                    self._loaded[job.key] = loaded
                else:
                    _discard(loaded)
                self.loads += 1
            if self._on_ready:
                self._on_ready()


def _unless_failed(loaded: object, time_s: float) -> object:
    if isinstance(loaded, HinterError):
        raise loaded.with_traceback(None)
    return asset_at(loaded, None, time_s)


def _holds_a_file(loaded: object) -> bool:
    return hasattr(loaded, "close")


def _discard(loaded: Any) -> None:
    if _holds_a_file(loaded):
        loaded.close()
