"""The user's changes to the settings and the scene, with undo and the selection. One thread."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.editing import paths, provisional
from hinter.editing.history import History, State
from hinter.editing.on_disk import SeenOnDisk
from hinter.scene.homes import with_shot_values
from hinter.scene.scene import Scene
from hinter.scene.scene_file import is_scene_file
from hinter.scene.scene_object import SceneObject
from hinter.scene.settings import DECLARED, IN_A_SCENE, Home, Settings, home_of
from hinter.scene.shot import Shot


class Edited(Protocol):
    """What holds the settings and the scene: the live session."""

    settings: Settings
    scene: Scene | None  # None while the masks choose

    @property
    def shown_scene(self) -> Scene: ...
    def change(self, changes: Mapping[str, Any], scene: Scene | None = None) -> None: ...


class EditorListener(Protocol):
    def on_settings(self) -> None: ...
    def on_refused(self) -> None: ...
    def on_failure(self, part: str, error: HinterError) -> None: ...


@dataclass(frozen=True)
class Edit:
    """What a tool gives. One step of undo takes back all the edits of one `gesture`."""

    scene: Scene | None = None
    changes: Mapping[str, Any] = field(default_factory=dict)
    gesture: object = None


@dataclass(frozen=True)
class Selection:
    name: str | None


class Editor:
    def __init__(self, edited: Edited, listener: EditorListener) -> None:
        self._edited = edited
        self._listener = listener
        self.history = History()
        self.selected: str | None = None
        self.unsaved = False
        self.may_leave: Callable[[], bool] = lambda: True  # the scene, with its unsaved work
        self.options: Mapping[str, Any] = {}  # the command line's, which hold for the whole run
        self.seen: FrameState | None = None  # the frame that the user is looking at
        self.seen_on_disk = SeenOnDisk()
        self.seen_on_disk.note(self.scene_file)
        self.steps = 0  # how many the user has made, undone or redone

    @property
    def settings(self) -> Settings:
        return self._edited.settings

    @property
    def scene(self) -> Scene:
        return self._edited.shown_scene

    @property
    def state(self) -> State:
        return State(self.settings, self._edited.scene, self.unsaved)

    @property
    def scene_file(self) -> Path | None:
        name = self.settings.scene.name
        return Path(name) if is_scene_file(name) else None

    @property
    def shot(self) -> Shot:
        """The scene's, for the source that is open. `Scene.with_shot` takes an edited one back."""
        return self.scene.shot(self.settings.source.name)

    def apply(self, edit: Edit | Selection | None) -> None:
        if isinstance(edit, Selection):
            self.select(edit.name)
        elif edit and edit.scene:
            self.edit(edit.scene, edit.gesture, edit.changes)
        elif edit:
            self.change(edit.changes, edit.gesture)

    def change(self, changes: Mapping[str, Any], gesture: object = None) -> None:
        """Changes settings, as the user. One step of undo takes back a whole `gesture`."""
        scene = None
        before = IN_A_SCENE if "scene.name" in changes else self._values()
        alters = any(value != before.get(key, value) for key, value in changes.items())
        gesture = gesture or " ".join(changes)
        if "scene.name" in changes:
            if not self.may_leave():
                self._listener.on_refused()
                return
            self._record(self._lasting_options(changes) | dict(changes), None, alters, gesture)
            return
        if "source.name" in changes and (self.unsaved or self._edited.scene):
            # The shot that is left stays in the project, for when its source is opened again.
            kept = with_shot_values(self.scene, self.settings)
            if kept is not self.scene:
                scene = kept
                alters |= bool(kept.farm)
        elif self.seen and changes.keys() & paths.SCALES:
            with suppress(HinterError):  # A bad value is reported as it is put.
                after = self.settings.changed(changes)
                rescaled = paths.rescaled(self.scene, self.settings, after, self.seen)
                scene = None if rescaled is self.scene else rescaled
        self._record(changes, scene, self.unsaved or alters, gesture)

    def _values(self) -> dict[str, Any]:
        return {key: self.settings.get(key) for key in IN_A_SCENE}

    def _lasting_options(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Returns the options that outlast a change of scene. A user's file sets its own."""
        if is_scene_file(changes["scene.name"]):
            return {}
        source = changes.get("source.name", self.settings.source.name)
        homes = {Home.PROJECT}
        if source == self.options.get("source.name"):
            homes.add(Home.SHOT)
        return {key: value for key, value in self.options.items() if home_of(key) in homes}

    def edit(
        self, scene: Scene, gesture: object = None, changes: Mapping[str, Any] | None = None
    ) -> None:
        if not changes and scene == self._edited.scene:  # such as choosing what was chosen
            return
        if self.seen:
            scene = provisional.noted(scene, self.scene, self.seen)
        self._record(changes or {}, scene, True, gesture)

    def edit_object(self, name: str, obj: SceneObject | None, gesture: object = None) -> None:
        """With None, the object is taken out."""
        with self.reporting():
            self.edit(self.scene.replaced(name, obj), gesture)

    def select(self, name: str | None) -> None:
        if name != self.selected:
            self.selected = name
            self._listener.on_settings()

    def step(self, back: bool) -> None:
        """Undoes, or redoes."""
        now = self.state
        if not (state := self.history.step(now, back)):
            return
        self.steps += 1
        keys = [key for key in DECLARED if state.settings.get(key) != now.settings.get(key)]
        keys += IN_A_SCENE  # or another scene or source would bring those that its file has
        if now.scene and not state.scene:
            keys.append("scene.name")
        self.put({key: state.settings.get(key) for key in keys}, state.scene, state.unsaved)

    def put(
        self, changes: Mapping[str, Any], scene: Scene | None = None, unsaved: bool | None = None
    ) -> bool:
        """The one way to the session. By itself it is no step of undo."""
        before = self.unsaved
        self.unsaved = before if unsaved is None else unsaved
        try:
            self._edited.change(changes, scene)
        except HinterError as error:
            self.unsaved = before
            self.report(error)
            return False
        if "scene.name" in changes and not scene:
            self.seen_on_disk.note(self.scene_file)
        return True

    def report(self, error: HinterError) -> None:
        """Any thread may."""
        self._listener.on_failure("running", error)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except HinterError as error:
            self.report(error)

    def _record(
        self, changes: Mapping[str, Any], scene: Scene | None, unsaved: bool, gesture: object
    ) -> None:
        before = self.state
        if self.put(changes, scene, unsaved):
            self.steps += self.history.note(before, gesture)
