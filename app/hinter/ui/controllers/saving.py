"""Snapshots, the marker and traces, written in the background, and where such files go."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import platformdirs
from PySide6.QtCore import QObject, Signal

from hinter.analysis.camera.marker import marker_picture
from hinter.compose.compose import compose
from hinter.compose.packet import RenderPacket
from hinter.core.errors import HinterError
from hinter.core.trace import write_chrome_trace
from hinter.core.writing import unused
from hinter.output.stills.image import write_image
from hinter.output.stills.marker_page import side_px, write_marker_page
from hinter.runtime.live.status import Update
from hinter.scene.settings import AUTO
from hinter.ui.actions import action
from hinter.ui.bridge import SessionBridge
from hinter.ui.view.view import View


def for_output(update: Update) -> RenderPacket:
    mirror = update.state.settings.output.mirror
    if mirror is None or mirror == update.state.mirrored:
        return update.packet
    packet = update.packet
    return compose(replace(update.state, mirrored=mirror), packet.crop, packet.view.size)


class Saving(QObject):
    saved = Signal(object, str)  # the path, and anything else to say

    def __init__(self, view: View, bridge: SessionBridge) -> None:
        super().__init__(view)
        self._editor = bridge.editor
        self._view = view
        self._bridge = bridge
        self._writers: list[threading.Thread] = []
        self.snapshot = action(self, "Sna&pshot", self._snap, "Ctrl+P", "snapshot")
        self.marker = action(self, "Save the &marker to print", self._save_marker)
        self.trace = action(
            self, "Save trace", self._save_trace, tip="As a Chrome trace, for Perfetto"
        )

    def close(self) -> None:
        for writer in self._writers:
            writer.join()

    def path(self, kind: str, suffix: str) -> Path:
        folder = self._editor.settings.output.folder
        home = platformdirs.user_videos_path() / "Hinter" if folder == AUTO else Path(folder)
        return unused(
            home.expanduser().absolute() / f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}{suffix}"
        )

    def in_background(self, write: Callable[[], tuple[Path, str]]) -> None:
        """One after the other, so that two files made in one second get two names."""
        earlier = [writer for writer in self._writers if writer.is_alive()]

        def work() -> None:
            for writer in earlier:
                writer.join()
            try:
                self.saved.emit(*write())
            except HinterError as error:
                self._editor.report(error)

        self._writers = [*earlier, threading.Thread(target=work, name="writer")]
        self._writers[-1].start()

    def _snap(self) -> None:
        def write() -> tuple[Path, str]:
            write_image(path := self.path("snapshot", ".png"), pixels)
            return path, ""

        with self._editor.reporting():
            if newest := self._view.newest:
                pixels = self._view.image(for_output(newest))
                self.in_background(write)

    def _save_marker(self) -> None:
        def write() -> tuple[Path, str]:
            marker = marker_picture(side_px(self._editor.settings.scene.marker_size_m))
            write_marker_page(path := self.path("marker", ".pdf"), marker)
            return path, "Print it at 100%."

        self.in_background(write)

    def _save_trace(self) -> None:
        spans = list(self._bridge.session.trace)

        def write() -> tuple[Path, str]:
            write_chrome_trace(spans, path := self.path("trace", ".json"))
            return path, ""

        self.in_background(write)
