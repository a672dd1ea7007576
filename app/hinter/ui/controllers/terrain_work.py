"""The window's slow work on terrain, off its own thread: aligning, and the visibility map."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QFileDialog

from hinter.compose.state import FrameState
from hinter.core.errors import HinterError, as_hinter_error
from hinter.editing.terrain_alignment import changes_for, match_of, verdict
from hinter.runtime.offline.inputs import protect_inputs
from hinter.ui.actions import action
from hinter.ui.bridge import SessionBridge
from hinter.ui.view.overlay import Overlay
from hinter.ui.view.view import View
from hinter.windfarm.skyline_match import Match
from hinter.windfarm.viewpoint import FROM_FILE
from hinter.windfarm.visibility_map import VisibilityMap, visibility_map, write_geotiff


class TerrainWork(QObject):
    _done = Signal(object, object)  # the future, and what takes its result

    def __init__(self, view: View, bridge: SessionBridge, overlay: Overlay) -> None:
        super().__init__(view)
        self._view, self._editor, self._overlay = view, bridge.editor, overlay
        self._worker, self._closed = ThreadPoolExecutor(1, "terrain"), False
        self.busy = False
        self._mapped: tuple[object, VisibilityMap] | None = None
        tip = "Matches the photo's skyline to the terrain's, all round"
        self.align = action(self, "Align to &terrain", self._align, tip=tip)
        tip = (
            "Saves a GeoTIFF of where the tips and hubs can be seen from, and shows it on the plan"
        )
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
        settings, scene, subject = self._editor.settings, self._editor.scene, self._subject()

        def keep_on() -> None:
            if self._closed:
                raise HinterError("The window was closed")

        def work() -> VisibilityMap:
            protect_inputs(None, settings, path, scene.files)
            seen = visibility_map([farm for farm in scene.farms if farm.visible], settings, keep_on)
            write_geotiff(path, seen)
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
        name = QFileDialog.getSaveFileName(self._view, "Save", "visibility.tif", "GeoTIFF (*.tif)")[
            0
        ]
        if name:
            self.save_map(Path(name))

    def _align(self) -> None:
        state = self._view.state
        if not (state and state.survey and (horizon := state.survey.horizon)):
            return
        viewpoint = state.alignment.viewpoint
        from_file = viewpoint and viewpoint.origins["camera.fov_deg"].startswith(FROM_FILE)
        file_fov_deg = viewpoint.fov_deg if viewpoint and from_file else None
        self._start(
            "Aligning…",
            lambda: match_of(state, horizon, file_fov_deg),
            lambda match: self._turn(match, state),
        )

    def _turn(self, match: Match, state: FrameState) -> None:
        if state.settings.source.name == self._editor.settings.source.name:
            self._editor.change(changes_for(match, state), object())
            (self._overlay.news if match.sure else self._overlay.alarm)(verdict(match))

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
