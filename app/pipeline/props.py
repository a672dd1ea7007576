"""Loads what a scene's objects are drawn from: at once, or on a thread while the picture plays."""

import threading
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from app.errors import HinterError, as_hinter_error
from app.props import reading
from app.props.faces import Film
from app.props.surfaces import surface_map
from app.render.shot import Prop
from app.scene.card import Flat
from app.scene.farm import Farm
from app.scene.model import Solid
from app.scene.planet import Planet
from app.scene.scene import Scene, Thing
from app.scene.settings import Settings
from app.sources.tags import Tags
from app.windfarm import survey

Job = tuple[Hashable, Callable[[], Any]]


class Props:
    """The pipeline's thread uses it. With `on_ready`, loading is in the background.

    An object keeps its last look while its next one loads.
    """

    def __init__(self, on_ready: Callable[[], object] | None = None) -> None:
        self.failures: dict[str, HinterError] = {}  # by id
        self.pending: frozenset[str] = frozenset()  # those with nothing to show yet
        self.loads = 0
        self._on_ready, self._lock = on_ready, threading.Lock()
        self._jobs: dict[str, Job] = {}
        self._jobs_for: tuple[object, ...] = (None, None, None)
        self._loaded: dict[Hashable, Any] = {}
        self._last: dict[tuple[str, str], Any] = {}
        self._working = False

    @property
    def busy(self) -> bool:
        return self._working

    def at(self, scene: Scene, settings: Settings, tags: Tags, time_s: float) -> dict[str, Prop]:
        if any(a is not b for a, b in zip(self._jobs_for, (scene, settings, tags), strict=True)):
            self._jobs_for = scene, settings, tags
            self._want({t.id: job for t in scene.objects if (job := _job(t, settings, tags))})
        props: dict[str, Prop] = {}
        last: dict[tuple[str, str], Any] = {}
        failures, pending = {}, set()
        for thing in (thing for thing in scene.objects if thing.id in self._jobs):
            key = self._jobs[thing.id][0]
            loaded = self._loaded.get(key, self._last.get((thing.id, thing.kind)))
            if loaded is None or (isinstance(loaded, Film) and key not in self._loaded):
                pending.add(thing.id)
            elif isinstance(loaded, HinterError):
                failures[thing.id] = loaded
            else:
                last[thing.id, thing.kind] = loaded
                try:
                    if isinstance(thing, Solid | Flat) and thing.visible:
                        props[thing.id] = reading.shown(thing, loaded, time_s)
                    elif isinstance(thing, Farm):
                        props[thing.id] = loaded
                except HinterError as error:
                    failures[thing.id] = error
        self.failures, self.pending, self._last = failures, frozenset(pending), last
        return props

    def close(self) -> None:
        self._want({})

    def _want(self, jobs: dict[str, Job]) -> None:
        with self._lock:
            self._jobs = jobs
            for key in self._loaded.keys() - {key for key, _ in jobs.values()}:
                _discard(self._loaded.pop(key))
            start = not self._working and bool(self._next())
            self._working |= start
        if start and self._on_ready:
            threading.Thread(target=self._work, name="props loader", daemon=True).start()
        elif start:
            self._work()

    def _next(self) -> Job | None:
        return next((job for job in self._jobs.values() if job[0] not in self._loaded), None)

    def _work(self) -> None:
        while True:
            with self._lock:
                job = self._next()
                self._working = bool(job)
            if not job:
                return
            try:
                loaded = job[1]()
            except Exception as error:
                loaded = as_hinter_error(error)
            with self._lock:
                if any(key == job[0] for key, _ in self._jobs.values()):
                    self._loaded[job[0]] = loaded
                else:
                    _discard(loaded)
                self.loads += 1
            if self._on_ready:
                self._on_ready()


def _job(thing: Thing, settings: Settings, tags: Tags) -> Job | None:
    if isinstance(thing, Solid | Flat):
        return reading.recipe(thing), partial(reading.load, thing)
    if isinstance(thing, Planet):
        return thing.surface, partial(surface_map, thing.surface)
    if isinstance(thing, Farm):
        layout = thing.file, thing.crs, tuple(thing.columns.items()), thing.sites
        key = (*layout, tags.place, *map(settings.get, survey.KEYS))
        return key, partial(survey.survey_of, thing, settings, tags)
    return None


def _discard(loaded: object) -> None:
    if isinstance(loaded, Film):
        loaded.close()
