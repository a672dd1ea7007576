"""Brings files and new objects into the scene, and tells of those that cannot be loaded."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QPointF, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.core.layers import DEPTH
from hinter.editing.arrival import Arrival
from hinter.editing.dropping import Dropped, landed
from hinter.editing.relinking import relinked
from hinter.loaders.file_kinds import is_model, object_for
from hinter.loaders.mesh_file import READERS
from hinter.loaders.pictures import has_transparency
from hinter.scene.objects.card import Text
from hinter.scene.objects.farm import Farm
from hinter.scene.scene import Scene
from hinter.scene.scene_file import with_farm
from hinter.scene.scene_object import AnchorName, Placed, SceneObject, ready_made_objects
from hinter.scene.shelf import SHELF, ShelfItem
from hinter.ui.actions import action
from hinter.ui.bridge import SessionBridge
from hinter.ui.dialogs.layout import LayoutDialog
from hinter.ui.view.overlay import Overlay
from hinter.ui.view.view import View
from hinter.windfarm import layout_file
from hinter.windfarm.layout import AmbiguousError
from hinter.windfarm.lookout import NoViewpointError
from hinter.windfarm.terrain_tiles import TerrainError, is_terrain

NETWORKS = (".onnx", ".tflite")
SHELF_TYPE = "application/x-hinter-shelf"  # of a drag, whose data is an item's name


def shelf_groups() -> dict[str, list[ShelfItem]]:
    """Titles come first."""
    groups: dict[str, list[ShelfItem]] = {"Titles": []}
    for item in SHELF:
        groups.setdefault(item.group, []).append(item)
    return groups


class Adding(QObject):
    added = Signal(object)

    def __init__(
        self, window: QWidget, bridge: SessionBridge, view: View, overlay: Overlay
    ) -> None:
        super().__init__(window)
        self._editor = bridge.editor
        self._window, self._bridge, self._view, self._overlay = window, bridge, view, overlay
        self._waiting: list[Arrival] = []
        self._new: dict[str, Scene | None] = {}  # by id: the scene before it
        self._landing: tuple[str, Dropped] | None = None  # in a crop, with its id
        self._told: dict[str, str] = {}
        self.dialog: LayoutDialog | None = None
        self.relink = action(self, "&Relink…", self._relink, tip="Choose the object's file again")
        self.layout = action(self, "Wind farm &layout…", self._ask_layout, "Ctrl+L")
        self.columns = action(
            self, "&Columns…", self._choose_columns, tip="Say how to read the layout"
        )
        self.own_file = action(
            self, "3D &object, picture or video…", self._ask_files, "Ctrl+I", "open"
        )
        self.own_file.setIconText("Your own file…")
        self.menu = QMenu("&Add", window)
        self._fill_menu()
        for news in (bridge.updated, bridge.failed, bridge.settings_changed):
            news.connect(self._follow, Qt.ConnectionType.QueuedConnection)

    def add(self, *objects: Placed) -> None:
        self.arrive(*map(Arrival, objects))

    def arrive(self, *arrivals: Arrival) -> None:
        self._waiting += arrivals
        self._place()

    def place_again(self, obj: Placed, anchor: AnchorName) -> None:
        self.arrive(Arrival(obj, anchor=anchor))

    def add_farm(self, path: Path | None) -> None:
        editor, farm = self._editor, Farm(id=path.stem if path else "farm", kind="farm", file=path)
        with editor.reporting():
            before, has_farm = editor.state.scene, editor.scene.farm
            own = editor.scene if editor.unsaved or editor.scene_file or has_farm else Scene()
            scene = with_farm(own, farm)
            editor.edit(scene, changes={} if has_farm else {"farm.ground_m": None})
            self._new[scene.objects[-1].id] = before
            self.added.emit(scene.objects[-1])

    def drop(self, obj: Placed, point: QPointF | None) -> None:
        """It goes to that point of the view, if the picture is there."""
        if point is None or not self._view.state or not self._view.output_rect().contains(point):
            self.add(obj)
            return
        rects = self._view.picture_rect(), self._view.output_rect()
        place, on_screen = (self._view.place_in(rect, point) for rect in rects)
        self.arrive(Dropped(obj, place=place, on_screen=on_screen))

    def take(
        self, names: Sequence[str], as_objects: bool = False, point: QPointF | None = None
    ) -> None:
        """Files that were dropped or opened: each goes where its kind belongs."""
        changes: dict[str, Any] = {}
        models = [name for name in names if is_model(Path(name))]
        for name in names:
            path, suffix = Path(name), Path(name).suffix.lower()
            if "://" in name:
                changes["source.name"] = name
            elif suffix in NETWORKS or (
                suffix == ".toml" and any(path.with_suffix(s).exists() for s in NETWORKS)
            ):
                changes.setdefault("model.names", []).append(name)  # several run together
            elif suffix == ".toml":
                changes["scene.name"] = name
            elif is_terrain(path):
                changes["farm.terrain"] = name
            elif suffix in layout_file.SUFFIXES and name not in models:
                self.add_farm(path)
            elif models and name not in models:
                continue  # its textures and buffers, which it finds by itself
            elif name in models or as_objects or has_transparency(path):
                with self._editor.reporting():
                    self.drop(object_for(path), point if len(models) < 2 else None)
            else:
                changes["source.name"] = name
        if changes:
            self._editor.change(changes, object())

    def _fill_menu(self) -> None:
        self.menu.addAction(self.own_file)
        on_the_shelf = {item.obj.kind for item in SHELF}
        for obj in ready_made_objects():
            if isinstance(obj, Text):
                add = partial(self.add, obj)
                self.menu.addAction(action(self, "&Title", add, "Ctrl+Shift+T", "text"))
            elif obj.kind not in on_the_shelf:
                title = f"&{obj.kind.capitalize()}"
                self.menu.addAction(action(self, title, partial(self.add, obj)))
        self.menu.addSeparator()
        for group, items in shelf_groups().items():
            menu = self.menu.addMenu(group)
            for item in items:
                menu.addAction(action(self, item.title, partial(self.add, item.obj)))
        self.menu.addSeparator()
        self.menu.addAction(self.layout)

    def _follow(self) -> None:
        """Places what waits, and tells of what could not be loaded."""
        self._place()
        state = self._view.state
        if not state or state.scene is not self._editor.scene or state.assets.loading:
            return
        self._land()
        failures = state.assets.failures
        told = self._told
        self._told = {name: str(error) for name, error in failures.items()}
        for name, error in failures.items():
            if told.get(name) != str(error) and (obj := state.scene.find(name)):
                self._tell(obj, error)
        self._new = {
            name: before for name, before in self._new.items() if name in state.assets.pending
        }

    def _land(self) -> None:
        """It is a part of the drop, and no step of its own."""
        if not (self._landing and (newest := self._view.newest)):
            return
        name, arrival = self._landing
        obj = self._editor.scene.find_placed(name)
        if obj and name in newest.state.assets.pending:
            return
        self._landing = None
        if obj:
            moved = landed(obj, newest.packet, newest.state, arrival.place)
            self._editor.put({}, self._editor.scene.replaced(name, moved))

    def _place(self) -> None:
        """Once the masks say what is in view, and depth too if the object may stand."""
        state, status = self._view.state, self._bridge.status
        if not (self._waiting and state) or status.loading or status.opening:
            return
        if status.pipeline.layers and not state.analysis.layers.latest_results:
            return
        can_wait = DEPTH in status.pipeline.layers and not state.analysis.pose_estimate
        while self._waiting and not (can_wait and self._waiting[0].needs_ground(state)):
            with self._editor.reporting():
                self._put(self._waiting.pop(0), state)
        self._bridge.session.want_ground(self, bool(self._waiting))

    def _put(self, arrival: Arrival, state: FrameState) -> None:
        editor, before = self._editor, self._editor.state.scene
        # A title, or anything from the shelf, takes the place of what the masks chose to show.
        is_own = isinstance(arrival.obj, Text) or any(item.obj is arrival.obj for item in SHELF)
        others = Scene() if is_own and not (before or arrival.anchor) else editor.scene
        editor.edit(scene := arrival.put_in(others, state))
        if arrival.anchor:
            return
        if isinstance(arrival, Dropped) and state.settings.output.framing != "source":
            self._landing = scene.objects[-1].id, arrival
        self._new[scene.objects[-1].id] = before
        editor.select(scene.objects[-1].id)
        self.added.emit(scene.objects[-1])

    def _tell(self, obj: SceneObject, error: HinterError) -> None:
        def holds() -> bool:
            return bool(self._view.state and obj.id in self._view.state.assets.failures)

        if isinstance(error, AmbiguousError):
            self._choose_columns(obj.id)
        elif isinstance(error, NoViewpointError):
            self._overlay.alarm(
                "The picture holds no position. Type the viewpoint under Camera.", holds=holds
            )
        elif isinstance(error, TerrainError):
            self._overlay.alarm(str(error), holds=holds)
        elif obj.id in self._new:  # it never arrived, so take it back
            history, before = self._editor.history, self._new[obj.id]
            if history.past and history.past[-1].scene is before:
                self._editor.step(back=True)
                history.future.clear()
            else:
                self._editor.edit_object(obj.id, None)
            self._overlay.alarm(str(error))
        else:
            relink = ("Relink…", partial(self._relink, obj.id))
            self._overlay.alarm(str(error), relink if getattr(obj, "file", None) else None, holds)

    def _ask_files(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in (*READERS, ".zip"))
        kinds = f"3D objects, pictures and videos (*);;3D objects ({patterns})"
        self.take(QFileDialog.getOpenFileNames(self._window, "Add", "", kinds)[0], as_objects=True)

    def _ask_layout(self) -> None:
        kinds = (
            f"Layouts ({' '.join(f'*{suffix}' for suffix in layout_file.SUFFIXES)});;All files (*)"
        )
        if name := QFileDialog.getOpenFileName(self._window, "Open a layout", "", kinds)[0]:
            self.add_farm(Path(name))

    def _relink(self, name: str | None = None) -> None:
        scene = self._editor.scene
        obj = scene.find(name or self._editor.selected)
        if not (obj and (old := getattr(obj, "file", None))):
            return
        chosen, _ = QFileDialog.getOpenFileName(self._window, f"Find {old.name}", str(old.parent))
        if chosen:
            self._overlay.message.hide()
            self._editor.edit(relinked(scene, obj.id, Path(chosen)))

    def _choose_columns(self, name: str | None = None) -> None:
        """For that farm, or the selected one, or the last."""
        if self.dialog:
            self.dialog.reject()
        farms = [farm for farm in self._editor.scene.farms if farm.file]
        named = [farm for farm in farms if farm.id == (name or self._editor.selected)]
        for farm in (named or farms)[-1:]:
            with self._editor.reporting():
                self.dialog = LayoutDialog(self._window, farm)
                self.dialog.chosen.connect(partial(self._editor.edit_object, farm.id))
                self.dialog.open()
