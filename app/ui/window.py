"""The main window: it lays the parts out and connects them."""

import time
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer, QUrl
from PySide6.QtGui import QCloseEvent, QDesktopServices, QDragEnterEvent, QDropEvent, QShortcut
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QVBoxLayout, QWidget

from app import space
from app.errors import HinterError
from app.pipeline.adapting import LEVELS, Adapting
from app.render.shot import Shot
from app.scene.model import Solid
from app.scene.scene import Thing
from app.sources.player import Player
from app.ui import choices
from app.ui.adding import Adding
from app.ui.aligning import Aligning
from app.ui.correcting import Correcting
from app.ui.document import Document
from app.ui.exporting import Exporting
from app.ui.farm_panel import FarmPanel
from app.ui.guides import Guides
from app.ui.icons import recolour_icons
from app.ui.link import Link
from app.ui.menus import Menus
from app.ui.model_help import ModelHelp
from app.ui.objects import Objects
from app.ui.opening import Opening
from app.ui.overlay import Overlay
from app.ui.panel import Panel
from app.ui.pointer import Pointer
from app.ui.presenting import Presenting
from app.ui.recording import Recording
from app.ui.saving import Saving
from app.ui.selecting import Selecting
from app.ui.status import Status
from app.ui.theme import apply_theme
from app.ui.timings import Timings
from app.ui.transport import Transport
from app.ui.view import View

REFRESH_MS = 200
SETTLING = 3  # refreshes after the last change
NUDGES_PX = {"Left": (-4, 0), "Right": (4, 0), "Up": (0, -4), "Down": (0, 4)}


class Window(QMainWindow):
    def __init__(self, link: Link) -> None:
        super().__init__()
        self.link = link
        self.view = view = View(link.session.pipeline.trace)
        self.overlay = overlay = Overlay(view, link)
        self.saving, self.model_help = Saving(view, link), ModelHelp(view, link, overlay)
        self.recording = Recording(view, link, self.saving, overlay)
        self.exporting, self.document = (
            Exporting(self, link, self.saving),
            Document(self, link, overlay),
        )
        self.adding = Adding(self, link, view, overlay)
        self.opening = Opening(view, link, self.adding.take, lambda: self.document.recent)
        self.selecting, self.aligning = Selecting(view, link), Aligning(view, link)
        guides = Guides(view, lambda: self.selecting.turning or self.aligning.landmark.isChecked())
        self.pointer = Pointer(view, self.selecting, (guides, self.aligning))
        self.pointer.offer(self.aligning.landmark, self.aligning)
        self.correcting = Correcting(view, link, self.pointer)
        self.objects, self.panel = (
            Objects(link, view, self.adding.menu, self.adding.relink),
            Panel(link),
        )
        self.farm = FarmPanel(
            link, view, self.adding, self.aligning, self.correcting, self.exporting.montage
        )
        self.transport, self.status = Transport(link.session), Status(link.session)
        self.tabs, self.dock = QTabWidget(documentMode=True), QDockWidget("Panel")
        self.timings = Timings(link.session.pipeline.trace, self.saving.trace)
        self.menus = Menus(self)
        self._lay_out()
        self.presenting = Presenting(
            self, [self.menuBar(), self.menus.toolbar, self.status, self.transport]
        )
        self._adapting, self._theme = Adapting(), "auto"
        self._resting: Player | None = None
        self._seen: tuple[object, int] = (None, 0)
        self._asks = self._closed = False

        link.shot_ready.connect(self._present)
        link.settings_changed.connect(self._show_settings, Qt.ConnectionType.QueuedConnection)
        link.refused.connect(partial(self._show_settings, everything=True))
        link.failed.connect(self._fail)
        view.failed.connect(overlay.alarm)
        view.surface.frameSwapped.connect(self._count)
        self.saving.saved.connect(self._tell_saved)
        self.adding.added.connect(self._show_added)
        self.tabs.currentChanged.connect(lambda: self._show_settings())
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(self._refresh)
        self._timer.start()
        self._show_settings()

    def _lay_out(self) -> None:
        middle = QWidget()
        column = QVBoxLayout(middle)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.view, 1)
        column.addWidget(self.transport)
        self.setCentralWidget(middle)
        for page, title in (
            (self.objects, "O&bjects"),
            (self.farm, "&Wind farm"),
            (self.panel, "&Settings"),
        ):
            self.tabs.addTab(page, title)
        self.dock.setWidget(self.tabs)
        self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock)
        self.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, self.timings)
        self.addToolBar(self.menus.toolbar)
        self.setStatusBar(self.status)
        for key, step_px in NUDGES_PX.items():
            nudge = QShortcut(key, self.view, context=Qt.ShortcutContext.WidgetShortcut)  # type: ignore[call-overload]
            nudge.activated.connect(partial(self.selecting.nudge, *step_px))
        self.setAcceptDrops(True)
        self.view.setFocus()

    def present(self, on: bool) -> None:
        if on and not self.presenting.on:
            self.presenting.start(self.link.settings.window.presentation_size)
        elif not on:
            self.presenting.stop()
        self.overlay.quiet, self.pointer.shows_marks = on, not on
        self.overlay.message.hide()
        self.overlay.refresh()
        self.menus.present.setChecked(on)

    def escape(self) -> None:
        self.present(False)
        self.pointer.use(None)
        self.link.select(None)

    def switch_full_screen(self) -> None:
        self.present(False)
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def find_setting(self) -> None:
        self.dock.show()
        self.tabs.setCurrentWidget(self.panel)
        self.panel.search.setFocus()
        self.panel.search.selectAll()

    def ask_to_close(self) -> None:
        self._asks = True
        self.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls())

    def dropEvent(self, event: QDropEvent) -> None:
        names = [url.toLocalFile() or url.toString() for url in event.mimeData().urls()]
        self.adding.take(
            names, as_objects=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        )

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            recolour_icons(self)
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        """Only the user's own closing asks about unsaved work. A signal must not wait."""
        asks, self._asks = self._asks or event.spontaneous(), False
        if self._closed:
            return
        if asks and not self.document.may_leave():
            event.ignore()
            return
        self._closed = True
        self._timer.stop()
        self.document.close(discard=asks)
        for part in (self.model_help, self.exporting, self.recording, self.saving, self.link):
            part.close()
        self.view.surface.release()
        super().closeEvent(event)

    def _present(self, shot: Shot) -> None:
        self.view.present(shot)
        self.recording.add_frame()

    def _count(self) -> None:
        if self.view.shot:
            self.status.meter.drawn(self.view.shot, time.monotonic())
            self._adapting.drawn(self.view.shot.frame, time.monotonic())

    def _fail(self, part: str, error: HinterError) -> None:
        if not self.model_help.offer_for(error):
            self.overlay.alarm(str(error))
        self._show_settings(everything=True)

    def _tell_saved(self, path: Path, remark: str) -> None:
        show = ("Show folder", partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path.parent)))
        self.overlay.news(f"Saved {path}. {remark}".strip(), show)

    def _show_added(self, thing: Thing) -> None:
        self.tabs.setCurrentWidget(self.farm if thing.kind == "farm" else self.objects)
        if thing.kind == "text":
            self.objects.refresh()
            self.objects.inspector.text.setFocus()
            self.objects.inspector.text.selectAll()

    def _show_settings(self, everything: bool = False) -> None:
        link = self.link
        self._refresh_panels(everything)
        self.menus.refresh()
        self.view.surface.update()
        if (theme := link.settings.window.theme) != self._theme:
            apply_theme(theme)
            self._theme = theme
        source = choices.title_of(link.settings.source.name) if link.session.player else ""
        scene = (
            link.scene_file.name if link.scene_file else "Untitled" * link.unsaved
        ) + "*" * link.unsaved
        # Qt takes [*] for its placeholder, unless it is doubled.
        self.setWindowTitle(
            " - ".join(filter(None, (scene, source, "Hinter"))).replace("[*]", "[*][*]")
        )

    def _refresh_panels(self, everything: bool = False) -> None:
        self.objects.refresh()
        in_effect = self._in_effect()
        for page in (self.panel, self.farm):
            if everything or page.isVisible():
                page.refresh(in_effect, everything)

    def _in_effect(self) -> dict[str, Any]:
        """What the settings that are on auto come to."""
        if not (shot := self.view.shot):
            return {}
        anchors, standpoint = self.link.session.pipeline.anchors, shot.standpoint
        found = {
            "camera.fov_deg": shot.frame.intrinsics.fov_deg,
            "camera.heading_deg": anchors.heading_deg,
            "camera.pitch_deg": anchors.pitch_deg(shot.settings),
            "occlusion.person_distance_m": round(shot.distances_m["person"], 1),
            "light.sun_azimuth_deg": shot.sun_deg[0],
            "light.sun_elevation_deg": shot.sun_deg[1],
            "camera.viewpoint": standpoint
            and standpoint.place
            and "{:.6f}, {:.6f}".format(*standpoint.place),
            "light.time": standpoint
            and standpoint.taken
            and standpoint.taken.isoformat(" ", "minutes"),
        }
        if world := shot.anchors.get("world"):
            found["looking_deg"] = round(space.angles_deg(world.camera_from_anchor[:3, :3].T)[0], 1)
        return found

    def _refresh(self) -> None:
        session, shot = self.link.session, self.view.shot
        player = session.player
        self.recording.refresh()
        self._rest(player if self.isMinimized() and not self.recording.active else None)
        state = (
            shot,
            session.opening,
            session.loading,
            self.recording.status,
            player and (player.paused, player.stalled),
        )
        self._seen = state, self._seen[1] + 1 if state == self._seen[0] else 0
        if self.isMinimized() or self._seen[1] > SETTLING:
            return
        quality = self._adapting.quality if self.link.settings.window.adaptive else LEVELS[0]
        still = player and player.source and player.source.still
        if still or self.link.settings.occlusion.timing == "synced":  # each frame has its mask
            quality = quality._replace(mask_every=1)
        if not any(isinstance(thing, Solid) for thing in self.link.scene.objects):
            quality = quality._replace(hasty=False)
        session.pipeline.models.every, self.view.resolution, self.view.hasty = quality
        self.adding.refresh()
        self.overlay.refresh()
        self.timings.plot.update()
        if shot and not self.presenting.on:
            self.transport.refresh(shot.frame.time_s)
            self.status.refresh(shot, [self.recording.status, str(quality)])
            self._refresh_panels()

    def _rest(self, player: Player | None) -> None:
        """Nobody sees a minimised window, so its source is paused until it shows again."""
        if self._resting and player is not self._resting:
            self._resting.pause(False)
            self._resting = None
        if player and not player.paused:
            self._resting = player
            player.pause(True)
