"""The main window: it lays the parts out and connects them."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer, QUrl
from PySide6.QtGui import QCloseEvent, QDesktopServices, QDragEnterEvent, QDropEvent, QShortcut
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QVBoxLayout, QWidget

from hinter.core.errors import HinterError
from hinter.output.audio.speaker import Speaker
from hinter.runtime.live.status import Update
from hinter.scene.scene_object import SceneObject
from hinter.ui import choices
from hinter.ui.bridge import SessionBridge
from hinter.ui.controllers.adding import Adding
from hinter.ui.controllers.document_actions import DocumentActions
from hinter.ui.controllers.exporting import Exporting
from hinter.ui.controllers.model_help import ModelHelp
from hinter.ui.controllers.opening import Opening
from hinter.ui.controllers.pacing import Pacing
from hinter.ui.controllers.picking import Picking
from hinter.ui.controllers.presenting import Presenting
from hinter.ui.controllers.recording import Recording
from hinter.ui.controllers.saving import Saving
from hinter.ui.controllers.start_screen import StartScreen
from hinter.ui.controllers.terrain_work import TerrainWork
from hinter.ui.editors import TextLines
from hinter.ui.icons import recolour_icons
from hinter.ui.menus import Menus
from hinter.ui.panels.farm import FarmPanel
from hinter.ui.panels.in_effect import values_in_effect
from hinter.ui.panels.objects import Objects
from hinter.ui.panels.settings import Panel
from hinter.ui.panels.status_line import StatusLine
from hinter.ui.panels.timeline import Timeline
from hinter.ui.panels.timings import Timings
from hinter.ui.panels.transport import Transport
from hinter.ui.theme import apply_theme
from hinter.ui.tools.pointer import Pointer
from hinter.ui.view.overlay import Overlay
from hinter.ui.view.title_editor import TitleEditor
from hinter.ui.view.view import View
from hinter.ui.view.zooming import Zooming

REFRESH_MS = 200
SETTLING = 3  # refreshes after the last change
NUDGES_PX = {"Left": (-4, 0), "Right": (4, 0), "Up": (0, -4), "Down": (0, 4)}


class MainWindow(QMainWindow):
    def __init__(self, bridge: SessionBridge) -> None:
        super().__init__()
        self.bridge = bridge
        self.view = view = View(bridge.session.trace)
        self.overlay = overlay = Overlay(view, bridge)
        self.saving, self.model_help = Saving(view, bridge), ModelHelp(view, bridge, overlay)
        self.recording = Recording(view, bridge, self.saving, overlay)
        self.exporting = Exporting(view, bridge, self.saving)
        self.document = DocumentActions(self, bridge, overlay)
        self.adding = Adding(self, bridge, view, overlay)
        self.opening = Opening(view, bridge, self.adding.take, lambda: self.document.recent)
        self.pointer = Pointer(view, bridge)
        self.pacing = Pacing(self, view, bridge, self.recording)
        self.picking = Picking(view, bridge, self.pointer)
        self.objects = Objects(bridge.editor, view, self.adding, self.picking)
        self.terrain = TerrainWork(view, bridge, overlay)
        self.farm = FarmPanel(
            bridge.editor, view, self.adding, self.pointer, self.exporting.montage, self.terrain
        )
        self.panel = Panel(bridge.editor)
        self.zooming, self.title_editor = Zooming(view), TitleEditor(view, bridge.editor)
        self.start_screen = StartScreen(view, bridge, self.opening)
        self.timeline, self.speaker = Timeline(bridge), Speaker()
        self.transport, self.status_line = Transport(bridge.session), StatusLine(bridge.session)
        self.tabs, self.dock = QTabWidget(documentMode=True), QDockWidget("Panel")
        self.timings = Timings(bridge.session.trace, self.saving.trace)
        self.menus = Menus(self)
        self._lay_out()
        self.presenting = Presenting(
            self,
            [self.menuBar(), self.menus.toolbar, self.status_line, self.transport, self.timeline],
        )
        self._theme = "auto"
        self._last_seen: object = None
        self._unchanged = 0  # refreshes in a row
        self._asks = self._closed = False

        bridge.updated.connect(self._present)
        bridge.settings_changed.connect(self._show_settings, Qt.ConnectionType.QueuedConnection)
        bridge.refused.connect(partial(self._show_settings, everything=True))
        bridge.failed.connect(self._fail)
        view.failed.connect(overlay.alarm)
        overlay.model_wanted.connect(self.model_help.add)
        self.model_help.fetched.connect(bridge.session.passes.resume)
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
        column.addWidget(self.timeline)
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
        self.setStatusBar(self.status_line)
        for key, step_px in NUDGES_PX.items():
            nudge = QShortcut(key, self.view, context=Qt.ShortcutContext.WidgetShortcut)  # type: ignore[call-overload]
            nudge.activated.connect(partial(self.pointer.nudge, *step_px))
        self.setAcceptDrops(True)
        self.view.setFocus()

    def greet(self) -> None:
        """Shows the start screen, though only after an offer to recover work has been declined."""
        if self.overlay.offer.isHidden():
            self.start_screen.greet()
        else:
            once = Qt.ConnectionType.SingleShotConnection
            self.overlay.offer.dismissed.connect(self.start_screen.greet, once)

    def present(self, on: bool) -> None:
        if on and not self.presenting.on:
            self.presenting.start(self.bridge.editor.settings.window.presentation_size)
        elif not on:
            self.presenting.stop()
        self.overlay.quiet, self.pointer.shows_marks = on, not on
        self.overlay.message.hide()
        self.overlay.refresh()
        self.menus.present.setChecked(on)

    def escape(self) -> None:
        self.present(False)
        self.start_screen.hide()
        self.pointer.use()
        self.bridge.editor.select(None)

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
            recolour_icons()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        """Only the user's own closing asks about unfinished work. A signal must not wait."""
        asks, self._asks = self._asks or event.spontaneous(), False
        if self._closed:
            return
        if asks and not (self.exporting.may_stop() and self.document.may_leave()):
            event.ignore()
            return
        self._closed = True
        self._timer.stop()
        self.document.close(discard=asks)
        parts = self.terrain, self.model_help, self.exporting, self.recording, self.saving
        for part in (*parts, self.picking, self.speaker, self.bridge):
            part.close()
        self.view.surface.release()
        super().closeEvent(event)

    def _present(self, update: Update) -> None:
        self.view.present(update)
        self.recording.add_frame()
        self._play_sound(update)

    def _play_sound(self, update: Update | None = None) -> None:
        source = self.bridge.status.source
        if (
            not (source and source.sound and self.bridge.editor.settings.window.sound)
            or source.paused
        ):
            self.speaker.hush()
        elif update and update.number and update.number.player == source.serial:
            # The last source's picture may still be on its way, with a time of its own.
            self.speaker.follow(source.sound, update.state.frame.time_s)

    def _count(self) -> None:
        if self.view.newest:
            self.status_line.meter.shown(self.view.newest, time.monotonic())

    def _fail(self, part: str, error: HinterError) -> None:
        def is_still_failing() -> bool:
            source = self.bridge.status.source
            return bool(source and source.failed)

        if not self.model_help.offer_for(error):
            self.overlay.alarm(str(error), holds=is_still_failing if part == "player" else None)
        self._show_settings(everything=True)

    def _tell_saved(self, path: Path, remark: str) -> None:
        show = ("Show folder", partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path.parent)))
        self.overlay.news(f"Saved {path}. {remark}".strip(), show)

    def _show_added(self, obj: SceneObject) -> None:
        self.tabs.setCurrentWidget(self.farm if obj.kind == "farm" else self.objects)
        self.objects.refresh()
        field = self.objects.inspector.editors.get("text")
        if isinstance(field, TextLines):
            field.text.setFocus()
            field.text.selectAll()

    def _show_settings(self, everything: bool = False) -> None:
        editor = self.bridge.editor
        self._refresh_panels(everything)
        self.menus.refresh()
        self.model_help.refresh()
        if self.view.state and self.timeline.isVisible():
            self.timeline.refresh(self.view.state.frame.time_s)
        self.view.shows_terrain = self.farm.isVisible()
        self.view.surface.update()
        if (theme := editor.settings.window.theme) != self._theme:
            apply_theme(theme)
            self._theme = theme
        source = choices.title_of(editor.settings.source.name) if self.bridge.status.source else ""
        scene = editor.scene_file.name if editor.scene_file else ""
        if editor.unsaved:
            scene = f"{scene or 'Untitled'}*"
        # Qt takes [*] for its placeholder, unless it is doubled.
        self.setWindowTitle(
            " - ".join(filter(None, (scene, source, "Hinter"))).replace("[*]", "[*][*]")
        )

    def _refresh_panels(self, everything: bool = False) -> None:
        self.objects.refresh()
        in_effect = values_in_effect(self.view.state)
        for page in (self.panel, self.farm):
            if everything or page.isVisible():
                page.refresh(in_effect, everything)

    def _refresh(self) -> None:
        """Brings the widgets up to date. Nothing that the pipeline does may depend on it."""
        self.recording.refresh()
        self._play_sound()
        if self.isMinimized() or self._has_settled():
            return
        self.start_screen.refresh()
        self.overlay.refresh()
        self.timings.plot.update()
        if (state := self.view.state) and not self.presenting.on:
            remarks = [self.recording.status, str(self.pacing.quality), self.speaker.trouble]
            self.transport.refresh(state.frame.time_s)
            self.timeline.refresh(state.frame.time_s)
            self.status_line.refresh(state, self.bridge.status, remarks)
            self._refresh_panels()

    def _has_settled(self) -> bool:
        """Whether nothing has changed for a while, so that a paused window costs nothing."""
        seen = self.view.state, self.bridge.status, self.recording.status
        self._unchanged = self._unchanged + 1 if seen == self._last_seen else 0
        self._last_seen = seen
        return self._unchanged > SETTLING
