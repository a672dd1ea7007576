"""The window's slow work on terrain, off its own thread: aligning, and the visibility map."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox

from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.errors import HinterError, as_hinter_error
from hinter.core.writing import unused
from hinter.editing.terrain_alignment import TerrainFit, fit_to_terrain, turned_to, verdict
from hinter.runtime.offline.inputs import protect_inputs
from hinter.sources.tags import Tags
from hinter.ui.actions import action
from hinter.ui.bridge import SessionBridge
from hinter.ui.view.overlay import Overlay
from hinter.ui.view.view import View
from hinter.windfarm.reports.map_page import MAP_SUFFIXES, write_map
from hinter.windfarm.viewpoint import FROM_FILE
from hinter.windfarm.visibility_map import VisibilityMap, visibility_map


class TerrainWork(QObject):
    _done = Signal(object, object)  # the future, and what takes its result

    def __init__(self, view: View, bridge: SessionBridge, overlay: Overlay) -> None:
        super().__init__(view)
        self._view = view
        self._editor = bridge.editor
        self._overlay = overlay
        self._worker = ThreadPoolExecutor(1, "terrain")
        self._closed = False
        self.busy = False
        self.question: QMessageBox | None = None
        self._mapped: tuple[object, VisibilityMap] | None = None
        tip = "Matches the photo's skyline to the terrain's, all round"
        self.align = action(self, "Align to &terrain", self._align, tip=tip)
        tip = "Saves a map of where the tips and hubs can be seen from, and shows it on the plan"
        self.map = action(self, "Visibility &map…", self._ask_map, tip=tip)
        self._done.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    @property
    def seen_from(self) -> VisibilityMap | None:
        """The last map, until the farms or the terrain change."""
        return self._mapped[1] if self._mapped and self._mapped[0] == self._subject() else None

    def close(self) -> None:
        self._closed = True
        self._worker.shutdown()

    def save_map(self, path: Path) -> None:
        settings = self._editor.settings
        scene = self._editor.scene
        subject = self._subject()

        def keep_on() -> None:
            if self._closed:
                raise HinterError("The window was closed")

        def work() -> VisibilityMap:
            protect_inputs(None, settings, path, scene.files)
            seen = visibility_map([farm for farm in scene.farms if farm.visible], settings, keep_on)
            write_map(path, seen, settings)
            return seen

        def take(seen: VisibilityMap) -> None:
            self._mapped = subject, seen
            self._overlay.news(". ".join([f"Saved {path}", *seen.problems]))
            self._editor.put({})  # which refreshes the plan

        self._start("Mapping…", work, take)

    def _subject(self) -> object:
        settings = self._editor.settings
        return self._editor.scene.farms, settings.farm, settings.camera.eye_height_m

    def _ask_map(self) -> None:
        kinds = "Printable pages (*.pdf);;GeoTIFF (*.tif)"
        name, kind = QFileDialog.getSaveFileName(self._view, "Save", "visibility.pdf", kinds)
        path = Path(name)
        if name and path.suffix.lower() not in MAP_SUFFIXES:
            path = unused(path.with_name(path.name + (".tif" if "tif" in kind else ".pdf")))
        if name:
            self.save_map(path)

    def _align(self) -> None:
        state = self._view.state
        if not (state and state.survey and (viewpoint := state.alignment.viewpoint)):
            return
        from_file = viewpoint.origins["camera.fov_deg"].startswith(FROM_FILE)
        tags = Tags(fov_deg=viewpoint.fov_deg if from_file else None, place=viewpoint.place)
        self._start(
            "Aligning…",
            lambda: fit_to_terrain(state, tags),
            lambda fitted: self._offer(fitted, state),
        )

    def _offer(self, fitted: TerrainFit, state: FrameState) -> None:
        """A doubtful match changes nothing unless the user takes it."""

        def take() -> None:
            if state.settings.source.name == self._editor.settings.source.name:
                self._editor.apply(turned_to(self._editor, fitted))

        if fitted.match.sure:
            take()
            self._overlay.news(verdict(fitted))
            return
        self._overlay.message.hide()
        now_deg = space.angles_deg(state.camera.rotation)[0] % 360
        text = f"{verdict(fitted)} The bearing is now {now_deg:.1f}°."
        self.question = box = QMessageBox(QMessageBox.Icon.Question, "Align to terrain", text)
        box.setParent(self._view, box.windowFlags())
        box.addButton("&Use the match", QMessageBox.ButtonRole.AcceptRole).clicked.connect(take)
        box.setDefaultButton(
            box.addButton("&Keep the alignment", QMessageBox.ButtonRole.RejectRole)
        )
        box.open()

    def _start(self, doing: str, work: Callable[[], object], take: Callable[[Any], None]) -> None:
        if not self.busy:
            self.busy = True
            self._overlay.news(doing)
            self._worker.submit(work).add_done_callback(lambda done: self._done.emit(done, take))

    def _finish(self, done: Future[Any], take: Callable[[Any], None]) -> None:
        self.busy = False
        if self._closed:
            return
        if isinstance(error := done.exception(), Exception):
            self._editor.report(as_hinter_error(error))
        else:
            take(done.result())
