"""The main window: it lays the parts out and connects them."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPointF, QSize, Qt, QTimer, QUrl
from PySide6.QtGui import (
    QCloseEvent,
    QDesktopServices,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
)
from PySide6.QtWidgets import QMainWindow, QSplitter, QVBoxLayout, QWidget

from hinter.core.errors import HinterError
from hinter.output.audio.speaker import Speaker
from hinter.runtime.live.status import Update
from hinter.scene.scene_object import SceneObject
from hinter.scene.shelf import shelf_item
from hinter.ui import choices
from hinter.ui.actions import action
from hinter.ui.bridge import SessionBridge
from hinter.ui.context_menus import ContextMenus
from hinter.ui.controllers.adding import SHELF_TYPE, Adding
from hinter.ui.controllers.document_actions import DocumentActions
from hinter.ui.controllers.exporting import Exporting
from hinter.ui.controllers.model_help import ModelHelp
from hinter.ui.controllers.opening import Opening
from hinter.ui.controllers.output_shape import OutputShape
from hinter.ui.controllers.pacing import Pacing
from hinter.ui.controllers.picking import Picking
from hinter.ui.controllers.picture_keys import PictureKeys
from hinter.ui.controllers.playback import Playback
from hinter.ui.controllers.presenting import Presenting
from hinter.ui.controllers.recording import Recording
from hinter.ui.controllers.saving import Saving
from hinter.ui.controllers.terrain_work import TerrainWork
from hinter.ui.header import Header
from hinter.ui.icons import recolour_icons
from hinter.ui.menus import Menus
from hinter.ui.panels.farm import FarmPanel
from hinter.ui.panels.in_effect import values_in_effect
from hinter.ui.panels.library import Library
from hinter.ui.panels.objects import Objects
from hinter.ui.panels.pages import ForegroundPage, LookPage, NetworkPage
from hinter.ui.panels.settings import Panel
from hinter.ui.panels.side import SidePanel
from hinter.ui.panels.status_line import StatusLine
from hinter.ui.panels.timings import Timings
from hinter.ui.tab_order import focus_next
from hinter.ui.theme import apply_theme
from hinter.ui.timeline.pane import TimelinePane
from hinter.ui.tool_strip import ToolStrip
from hinter.ui.tools.pointer import Pointer
from hinter.ui.view.overlay import Overlay
from hinter.ui.view.title_editor import TitleEditor
from hinter.ui.view.view import View
from hinter.ui.view.zooming import Zooming
from hinter.ui.workspaces import Workspace, Workspaces

REFRESH_MS = 200
REFRESHES_A_PANEL = 5  # while it plays. An edit shows at once in any case.
SETTLING = 3  # refreshes after the last change
PANEL_PX = {Workspace.CREATE: 310, Workspace.FARM: 390, Workspace.MODELS: 330}
CREATE, FARM, MODELS = Workspace


class MainWindow(QMainWindow):
    def __init__(self, bridge: SessionBridge) -> None:
        self._theme = bridge.editor.settings.window.theme
        apply_theme(self._theme)  # before any widget, so that each is styled once
        super().__init__()
        self.bridge = bridge
        self._last_seen: object = None
        self._unchanged = 0  # refreshes in a row
        self._refreshes = 0
        self._asks = self._closed = False
        self._make_controllers()
        self._make_panels()
        self.menus = Menus(self)
        self.header = Header(self)
        self.context_menus = ContextMenus(self)
        self._lay_out()
        self._connect()
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(self._refresh)
        self._timer.start()
        self._show_workspace()

    def _make_controllers(self) -> None:
        bridge = self.bridge
        self.view = view = View(bridge.session.trace)
        self.overlay = overlay = Overlay(view, bridge)
        self.workspaces = Workspaces(self, bridge)
        self.saving = Saving(view, bridge)
        self.model_help = ModelHelp(view, bridge, overlay)
        self.recording = Recording(view, bridge, self.saving, overlay)
        self.exporting = Exporting(view, bridge, self.saving)
        self.document = DocumentActions(self, bridge, overlay)
        self.adding = Adding(self, bridge, view, overlay)
        self.opening = Opening(view, bridge, self.adding.take, lambda: self.document.recent)
        self.pointer = Pointer(view, bridge)
        self.pacing = Pacing(self, view, bridge, self.recording)
        self.picking = Picking(view, bridge, self.pointer)
        self.terrain = TerrainWork(view, bridge, overlay)
        self.playback = Playback(view, bridge)
        self.shape = OutputShape(self, bridge.editor)
        self.zooming = Zooming(view)
        self.title_editor = TitleEditor(view, bridge.editor)
        self.picture_keys = PictureKeys(view, bridge.editor, self.pointer, self.playback)
        self.speaker = Speaker()
        self.pick_in_front = action(
            self, "Pick something in front", self.picking.begin, icon="pick"
        )

    def _make_panels(self) -> None:
        bridge = self.bridge
        editor = bridge.editor
        self.library = Library(bridge, self.adding, self.opening, self._offer_to_record)
        self.objects = Objects(editor, self.view, self.adding, self.pick_in_front)
        self.side = side = SidePanel()
        self._objects_tab = side.add("Objects", lambda: self.objects, CREATE)
        self._farm_tab = side.add("Wind farm", self._new_farm_panel, FARM)
        side.add("Network", partial(NetworkPage, editor, self.model_help), MODELS)
        self._foreground_tab = side.add(
            "Foreground", partial(ForegroundPage, editor, self.view, self.picking), CREATE, FARM
        )
        side.add("Look", partial(LookPage, editor), CREATE)
        self._settings_tab = side.add("Settings", partial(Panel, editor), *Workspace)
        self._objects_tab.page.show()  # It holds actions that the menus need.
        self.time_pane = TimelinePane(bridge, self.playback)
        self.timeline = self.time_pane.timeline
        self.transport = self.time_pane.transport
        self.timings = Timings(bridge.session.trace, self.saving.trace)
        self.status_line = StatusLine(bridge.session)

    def _new_farm_panel(self) -> FarmPanel:
        return FarmPanel(
            self.bridge.editor,
            self.view,
            self.adding,
            self.pointer,
            self.exporting.montage,
            self.terrain,
            self.picking,
        )

    def _lay_out(self) -> None:
        self.strips: dict[Workspace, ToolStrip] = {}  # Each is made when it is first needed.
        self._strip_holder = _column()
        self._rows = _splitter(
            Qt.Orientation.Vertical,
            _column(self._strip_holder, self.view),
            self.timings,
            self.time_pane,
            stretched=0,
        )
        self._columns = _splitter(
            Qt.Orientation.Horizontal, self.library, self._rows, self.side, stretched=1
        )
        self.setCentralWidget(_column(self.header, self._columns))
        self.setStatusBar(self.status_line)
        parts = self.header, self._strip_holder, self.library, self.side, self.status_line
        self.presenting = Presenting(self, [*parts, self.timings, self.time_pane])
        self.menus.library.setChecked(True)
        self.menus.panel.setChecked(True)
        self.setAcceptDrops(True)
        self.view.setFocus()

    def _connect(self) -> None:
        bridge = self.bridge
        queued = Qt.ConnectionType.QueuedConnection
        bridge.updated.connect(self._present)
        bridge.settings_changed.connect(self._show_settings, queued)
        bridge.refused.connect(partial(self._show_settings, everything=True))
        bridge.failed.connect(self._fail)
        self.view.failed.connect(self.overlay.alarm)
        self.view.surface.frameSwapped.connect(self._count)
        self.overlay.model_wanted.connect(self.model_help.add)
        self.model_help.fetched.connect(bridge.session.passes.resume)
        self.saving.saved.connect(self._tell_saved)
        self.adding.added.connect(self._show_added)
        self.workspaces.changed.connect(self._show_workspace)
        self.pointer.changed.connect(self._show_tool)
        self.picking.changed.connect(self.shape.follow_a_first_pick)
        self.timeline.pick_chosen.connect(self._show_pick)
        self.side.currentChanged.connect(lambda: self._show_settings())
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle, queued)

    @property
    def panel(self) -> Panel:
        """The page of all settings."""
        return self._settings_tab.page

    @property
    def farm(self) -> FarmPanel:
        return self._farm_tab.page

    @property
    def foreground(self) -> ForegroundPage:
        return self._foreground_tab.page

    def sizeHint(self) -> QSize:
        return QSize(1440, 880)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return focus_next(self, forward) or super().focusNextPrevChild(forward)

    def greet(self) -> None:
        """Shows the examples."""
        self.workspaces.show(CREATE)
        self.library.setCurrentWidget(self.library.examples)
        self.show_library(True)
        self._unchanged = 0

    def show_library(self, on: bool) -> None:
        self.menus.library.setChecked(on)
        if on:
            self.workspaces.show(CREATE)
        self._show_parts()

    def show_panel(self, on: bool) -> None:
        self.menus.panel.setChecked(on)
        self._show_parts()

    def show_timings(self, on: bool) -> None:
        self.menus.timings.setChecked(on)
        if on:
            self.workspaces.show(MODELS)
        self._show_parts()
        self._share_the_height()

    def focus_part(self, step: int) -> None:
        """Gives the keyboard to the next of the window's parts, or to the one before."""
        parts = self.view, self.timeline, self.side, self.library
        shown = [part for part in parts if part.isVisible()]
        focused = self.focusWidget()
        holds = [bool(focused and (one is focused or one.isAncestorOf(focused))) for one in shown]
        index = (holds.index(True) + step) % len(shown) if any(holds) else 0
        shown[index].setFocus(Qt.FocusReason.TabFocusReason)

    def rename(self) -> None:
        self.workspaces.show(CREATE)
        self.show_panel(True)
        self.side.setCurrentWidget(self._objects_tab)
        self.objects.rename()

    def present(self, on: bool) -> None:
        self.time_pane.is_wanted = not on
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
        self.pointer.use()
        self.bridge.editor.select(None)
        self.view.setFocus()

    def switch_full_screen(self) -> None:
        self.present(False)
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def find_setting(self) -> None:
        self.show_panel(True)
        self.side.setCurrentWidget(self._settings_tab)
        self.panel.search.setFocus()
        self.panel.search.selectAll()

    def ask_to_close(self) -> None:
        self._asks = True
        self.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls() or event.mimeData().hasFormat(SHELF_TYPE))

    def dropEvent(self, event: QDropEvent) -> None:
        data = event.mimeData()
        point = QPointF(self.view.mapFrom(self, event.position().toPoint()))
        is_on_the_view = self.view.rect().contains(point.toPoint())
        if data.hasFormat(SHELF_TYPE):
            if is_on_the_view and (item := shelf_item(data.data(SHELF_TYPE).toStdString())):
                self.adding.drop(item.obj, point)
            return
        names = [url.toLocalFile() or url.toString() for url in data.urls()]
        as_objects = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        self.adding.take(names, as_objects, point if is_on_the_view else None)
        self.opening.opened.emit()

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
        self.timeline.forget(wait_s=2.0)
        self.document.close(discard=asks)
        parts = self.terrain, self.model_help, self.exporting, self.recording, self.saving
        for part in (*parts, self.playback, self.picking, self.speaker, self.bridge):
            part.close()
        self.view.surface.release()
        super().closeEvent(event)

    def _present(self, update: Update) -> None:
        self.view.present(update)
        self.recording.add_frame()
        self._play_sound(update)
        self.time_pane.follow()

    def _play_sound(self, update: Update | None = None) -> None:
        source = self.bridge.status.source
        if (
            not (source and source.sound and self.bridge.editor.settings.window.sound)
            or source.paused
            or self.playback.speed != 1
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

    def _offer_to_record(self) -> None:
        if not self.recording.active:
            record = "Record it", self._record_the_example
            self.overlay.news("Sit back a little, and they circle your head.", record, for_s=60)

    def _record_the_example(self) -> None:
        self.overlay.message.hide()
        if not self.recording.record.isChecked():
            self.recording.record.trigger()

    def _show_added(self, obj: SceneObject) -> None:
        is_a_farm = obj.kind == "farm"
        self.workspaces.show(FARM if is_a_farm else CREATE)
        self.side.setCurrentWidget(self._farm_tab if is_a_farm else self._objects_tab)
        self.objects.refresh()
        if obj.kind == "text" and self.objects.isVisible():
            self.objects.rename()

    def _show_pick(self, name: str) -> None:
        self.picking.aim_at(name)
        if self.workspaces.current in self._foreground_tab.workspaces:
            self.side.setCurrentWidget(self._foreground_tab)

    def _show_tool(self) -> None:
        tool = self.pointer.in_use
        if tool.title:
            self.view.setFocus()
            if self.workspaces.current not in tool.workspaces:
                self.workspaces.show(tool.workspaces[0])
        self._unchanged = 0

    def _show_workspace(self) -> None:
        workspace = self.workspaces.current
        if workspace not in self.pointer.in_use.workspaces:
            self.pointer.use()
        if workspace not in self.strips:
            self.strips[workspace] = ToolStrip(self, workspace)
            self._strip_holder.layout().addWidget(self.strips[workspace])  # type: ignore[union-attr]
        for one, strip in self.strips.items():
            strip.setVisible(one is workspace)
        self.view.setFocus()
        self.side.show_workspace(workspace)
        self.status_line.workspace = workspace
        self._show_parts()
        library_px = 0 if self.library.isHidden() else self.library.maximumWidth()
        middle_px = self._columns.width() - library_px - PANEL_PX[workspace]
        self._columns.setSizes([library_px, max(middle_px, 1), PANEL_PX[workspace]])
        self._share_the_height()
        self._unchanged = 0
        self._show_settings()

    def _share_the_height(self) -> None:
        """Only Create has much use for the timeline's tracks."""
        pane = self.time_pane
        is_creating = self.workspaces.current is CREATE
        time_px = (pane.sizeHint() if is_creating else pane.minimumSizeHint()).height()
        timings_px = 0 if self.timings.isHidden() else self.timings.minimumSizeHint().height()
        picture_px = max(self._rows.height() - time_px - timings_px, 1)
        self._rows.setSizes([picture_px, timings_px, time_px])

    def _show_parts(self) -> None:
        if self.presenting.on:
            return
        workspace = self.workspaces.current
        self.library.setVisible(workspace is CREATE and self.menus.library.isChecked())
        self.timings.setVisible(workspace is MODELS and self.menus.timings.isChecked())
        self.timeline.setVisible(self.timings.isHidden())  # The picture needs its room.
        self.side.setVisible(self.menus.panel.isChecked())

    def _restyle(self) -> None:
        if not self._closed and apply_theme(self._theme):
            recolour_icons()
            self._refresh_panels(everything=True)
            self.time_pane.refresh()

    def _show_settings(self, everything: bool = False) -> None:
        if self._closed:
            return
        editor = self.bridge.editor
        if editor.settings.window.theme != self._theme:
            self._theme = editor.settings.window.theme
            self._restyle()
        self.objects.refresh()
        self._refresh_panels(everything)
        self.menus.refresh()
        self.shape.refresh()
        self.model_help.refresh()
        self.time_pane.refresh()
        self.view.shows_terrain = self.workspaces.current is FARM
        self.view.surface.update()
        source = choices.title_of(editor.settings.source.name) if self.bridge.status.source else ""
        scene = editor.scene_file.name if editor.scene_file else ""
        if editor.unsaved:
            scene = f"{scene or 'Untitled'}*"
        # Qt takes [*] for its placeholder, unless it is doubled.
        self.setWindowTitle(
            " - ".join(filter(None, (scene, source, "Hinter"))).replace("[*]", "[*][*]")
        )

    def _refresh_panels(self, everything: bool = False) -> None:
        """Only the page that shows, unless `everything` is asked for."""
        for tab in self.side.tabs:
            if tab is self.side.currentWidget() and self.side.isVisible():
                page = tab.page
            elif not (everything and (page := tab.made)):
                continue
            if page is self.objects:
                self.objects.refresh()
            else:
                page.refresh(values_in_effect(self.view.state), everything)

    def _refresh(self) -> None:
        """Brings the widgets up to date. Nothing that the pipeline does may depend on it."""
        self.recording.refresh()
        self._play_sound()
        if self.isMinimized() or self._has_settled():
            return
        self.overlay.refresh()
        if (state := self.view.state) and not self.presenting.on:
            status = self.bridge.status
            tip = self.pointer.in_use.tip
            remarks = [tip, self.recording.status, str(self.pacing.quality), self.speaker.trouble]
            self.timings.plot.update()
            self.library.refresh(self.recording.active)
            self.time_pane.refresh()
            self.status_line.refresh(state, status, remarks)
            self._refreshes += 1
            is_playing = status.source and not (status.source.paused or status.source.still)
            if not (is_playing and self._refreshes % REFRESHES_A_PANEL):
                self._refresh_panels()

    def _has_settled(self) -> bool:
        """Whether nothing has changed for a while, so that a paused window costs nothing."""
        film = self.timeline.film
        seen = self.view.state, self.bridge.status, self.recording.status, film and film.version
        if film and film.busy:
            self._unchanged = 0
        self._unchanged = self._unchanged + 1 if seen == self._last_seen else 0
        self._last_seen = seen
        return self._unchanged > SETTLING


def _column(*widgets: QWidget) -> QWidget:
    """The last widget takes the room that is left."""
    holder = QWidget()
    column = QVBoxLayout(holder)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(0)
    for widget in widgets:
        column.addWidget(widget, stretch=int(widget is widgets[-1]))
    return holder


def _splitter(orientation: Qt.Orientation, *widgets: QWidget, stretched: int) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for widget in widgets:
        splitter.addWidget(widget)
    splitter.setStretchFactor(stretched, 1)
    return splitter
