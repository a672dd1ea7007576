"""Brings files and new objects into the scene, and tells of those that cannot be loaded."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from app.errors import HinterError
from app.pipeline.arriving import arrived
from app.props import reading
from app.props.pictures import has_transparency
from app.scene.card import Text
from app.scene.farm import Farm
from app.scene.model import Balloon
from app.scene.planet import Planet
from app.scene.scene import Movable, Scene, Thing
from app.scene.scene_file import with_farm
from app.ui.actions import action
from app.ui.layout_dialog import LayoutDialog
from app.ui.link import Link
from app.ui.overlay import Overlay
from app.ui.view import View
from app.windfarm import layout_file, terrain
from app.windfarm.layout import AmbiguousError
from app.windfarm.survey import NoViewpointError

MODELS = (*reading.READERS, *reading.OTHER_MODELS)
NETWORKS = (".onnx", ".tflite")
READY_MADE: dict[str, Movable] = {
    "&Text": Text(id="text", kind="text", text="Your title"),
    "&Planet": Planet(id="planet", kind="planet"),
    "&Balloon": Balloon(id="balloon", kind="balloon"),
}


class Adding(QObject):
    added = Signal(object)

    def __init__(self, window: QWidget, link: Link, view: View, overlay: Overlay) -> None:
        super().__init__(window)
        self._window, self._link, self._view, self._overlay = window, link, view, overlay
        self._waiting: list[Movable] = []
        self._new: dict[str, Scene | None] = {}  # by id: the scene before it
        self._told: dict[str, str] = {}
        self.dialog: LayoutDialog | None = None
        self.relink = action(self, "&Relink…", self._relink, tip="Choose the object's file again")
        self.layout = action(self, "Wind farm &layout…", self._ask_layout, "Ctrl+L")
        self.columns = action(
            self, "&Columns…", self._choose_columns, tip="Say how to read the layout"
        )
        self.menu = QMenu("&Add", window)
        self.menu.addAction(action(self, "&Model, picture or video…", self._ask_files, "Ctrl+I"))
        for title, thing in READY_MADE.items():
            self.menu.addAction(action(self, title, partial(self.add, thing)))
        self.menu.addAction(self.layout)

    def add(self, *things: Movable) -> None:
        self._waiting += things
        self._place()

    def add_farm(self, path: Path | None) -> None:
        link, farm = self._link, Farm(id=path.stem if path else "farm", kind="farm", file=path)
        self._new[farm.id] = link.session.scene
        with link.reporting():
            own = link.scene if link.unsaved or link.scene_file else Scene()
            link.edit(with_farm(own, farm), changes={"farm.ground_m": None})
            self.added.emit(farm)

    def take(self, names: Sequence[str], as_objects: bool = False) -> None:
        """Files that were dropped or opened: each goes where its kind belongs."""
        changes: dict[str, Any] = {}
        with_model = any(Path(name).suffix.lower() in MODELS for name in names)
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
            elif suffix in terrain.SUFFIXES:
                changes["farm.terrain"] = name
            elif suffix in layout_file.SUFFIXES:
                self.add_farm(path)
            elif with_model and suffix not in MODELS:
                continue  # its textures and buffers, which it finds by itself
            elif suffix in MODELS or as_objects or has_transparency(path):
                with self._link.reporting():
                    self.add(reading.object_for(path))
            else:
                changes["source.name"] = name
        if changes:
            self._link.change(changes, object())

    def refresh(self) -> None:
        self._place()
        shot, props = self._view.shot, self._link.session.pipeline.props
        failures = props.failures
        if not shot or shot.scene is not self._link.scene or props.busy:
            return
        for name, error in failures.items():
            if self._told.get(name) != str(error) and (thing := shot.scene.find(name)):
                self._tell(thing, error)
        self._told = {name: str(error) for name, error in failures.items()}
        self._new = {name: before for name, before in self._new.items() if name in shot.pending}

    def _place(self) -> None:
        """Once the masks say what is in view."""
        shot, session = self._view.shot, self._link.session
        if not (self._waiting and shot) or session.loading or session.opening:
            return
        if shot.sights or not session.pipeline.models.layers:
            waiting, self._waiting = self._waiting, []
            for thing in waiting:
                with self._link.reporting():
                    before, placed = session.scene, arrived(thing, shot, others=self._link.scene)
                    self._link.edit(scene := self._link.scene.added(placed))
                    self._new[scene.objects[-1].id] = before
                    self._link.select(scene.objects[-1].id)
                    self.added.emit(scene.objects[-1])

    def _tell(self, thing: Thing, error: HinterError) -> None:
        if isinstance(error, AmbiguousError):
            self._choose_columns()
        elif isinstance(error, NoViewpointError):
            self._overlay.alarm(
                "The picture holds no position. Type the viewpoint under Wind farm."
            )
        elif isinstance(thing, Farm) and "terrain" in str(error).partition(":")[0]:
            self._overlay.alarm(str(error))
        elif thing.id in self._new:  # it never arrived, so take it back
            history, before = self._link.history, self._new[thing.id]
            if history.past and history.past[-1].scene is before:
                self._link.step(back=True)
                history.future.clear()
            else:
                self._link.edit_object(thing.id, None)
            self._overlay.alarm(str(error))
        else:
            relink = ("Relink…", partial(self._relink, thing.id))
            self._overlay.alarm(str(error), relink if getattr(thing, "file", None) else None)

    def _ask_files(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in reading.READERS)
        kinds = f"Models, pictures and videos (*);;3D models ({patterns})"
        self.take(QFileDialog.getOpenFileNames(self._window, "Add", "", kinds)[0], as_objects=True)

    def _ask_layout(self) -> None:
        kinds = (
            f"Layouts ({' '.join(f'*{suffix}' for suffix in layout_file.SUFFIXES)});;All files (*)"
        )
        if name := QFileDialog.getOpenFileName(self._window, "Open a layout", "", kinds)[0]:
            self.add_farm(Path(name))

    def _relink(self, name: str | None = None) -> None:
        """Other missing files are looked for beside the one that is chosen."""
        scene = self._link.scene
        thing = scene.find(name or self._link.selected)
        if not (thing and (old := getattr(thing, "file", None))):
            return
        if chosen := QFileDialog.getOpenFileName(self._window, f"Find {old.name}", str(old.parent))[
            0
        ]:

            def relinked(other: Thing) -> Thing:
                file = getattr(other, "file", None)
                near = file and not file.exists() and Path(chosen).with_name(file.name)
                found = chosen if other is thing else near and near.exists() and near
                return other.edited(file=found) if found else other

            self._overlay.message.hide()
            self._link.edit(scene.holding(map(relinked, scene.objects)))

    def _choose_columns(self) -> None:
        if self.dialog:
            self.dialog.reject()
        if (farm := self._link.scene.farm) and farm.file:
            with self._link.reporting():
                self.dialog = LayoutDialog(self._window, farm)
                self.dialog.chosen.connect(partial(self._link.edit_object, farm.id))
                self.dialog.open()
