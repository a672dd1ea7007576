"""What a right click or the menu key offers on the picture, the list and the timeline."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QContextMenuEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QMenu

from hinter.editing import retiming
from hinter.editing.gizmo import picked
from hinter.scene.objects.card import Text
from hinter.scene.scene_object import Placed, SceneObject
from hinter.ui.actions import action, fill_menu, literal, switch
from hinter.ui.timeline.tracks import Track

if TYPE_CHECKING:
    from hinter.ui.window import MainWindow

Items = list[QAction | QMenu | None]


class ContextMenus(QObject):
    """Made after the view's other filters, it sees the view's events first."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._editor = window.bridge.editor
        self._pressed_at: QPointF | None = None
        self.menu = QMenu(window)
        window.view.installEventFilter(self)
        window.timeline.menu_wanted.connect(self._of_the_timeline)
        listed = window.objects.list
        listed.customContextMenuRequested.connect(
            lambda point: self._of_the_selection(listed.viewport().mapToGlobal(point))
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A drag with the right button pans, so the menu waits for a release in the same place."""
        if isinstance(event, QContextMenuEvent):
            if event.reason() != QContextMenuEvent.Reason.Mouse:
                self._of_the_selection(event.globalPos())
            return True
        if not (isinstance(event, QMouseEvent) and event.button() == Qt.MouseButton.RightButton):
            return False
        if event.type() != QEvent.Type.MouseButtonRelease:
            self._pressed_at = event.position()
        elif self._pressed_at is not None:
            moved_px = (event.position() - self._pressed_at).manhattanLength()
            self._pressed_at = None
            if moved_px < QApplication.startDragDistance():
                self._select_at(event.position())
                self._of_the_selection(event.globalPosition().toPoint())
        return False

    def _select_at(self, point: QPointF) -> None:
        view = self._window.view
        if view.newest:
            in_picture = np.array((point - view.picture_rect().topLeft()).toTuple())
            self._editor.select(picked(view.widget_packet(), in_picture))

    def _show(self, point: QPoint, items: Callable[[], Items]) -> None:
        self.menu.deleteLater()
        self.menu = QMenu(self._window)
        self._window.objects.refresh()
        fill_menu(self.menu, items()).popup(point)

    def _of_the_selection(self, point: QPoint) -> None:
        obj = self._editor.scene.find(self._editor.selected)
        self._show(point, partial(self._for_an_object, obj) if obj else self._for_the_picture)

    def _of_the_timeline(self, track: Track | None, point: QPoint) -> None:
        if track and track.obj:
            self._of_the_selection(point)
        else:
            self._show(point, partial(self._for_a_pick, track) if track else self._for_time)

    def _for_the_picture(self) -> Items:
        window = self._window
        return [
            window.adding.menu,
            window.picking.switch,
            None,
            window.menus.background,
            window.shape.menu,
            window.menus.zoom,
            None,
            window.saving.snapshot,
        ]

    def _for_time(self) -> Items:
        playback = self._window.playback
        timeline = self._window.timeline
        marks = playback.mark_in, playback.mark_out, playback.clear_marks
        return [*marks, None, timeline.closer, timeline.farther, timeline.whole]

    def _for_a_pick(self, track: Track) -> Items:
        assert track.pick
        window = self._window
        correct = partial(window.picking.begin, track.pick.name)
        return [
            action(self.menu, "&Correct it in this frame", correct, icon="pick"),
            window.foreground.picks.delete,
        ]

    def _for_an_object(self, obj: SceneObject) -> Items:
        window = self._window
        objects = window.objects
        rename = action(
            self.menu, "Edit the &text" if isinstance(obj, Text) else "Re&name", window.rename
        )
        items: Items = [rename, self._hiders(), None]
        if isinstance(obj, Placed):
            items += [on for tool, on in window.pointer.switches.items() if tool.places_objects]
            items += [None, *self._times(), None]
        if getattr(obj, "file", None):
            items.append(window.adding.relink)
        return [*items, objects.duplicate, objects.hide_it, objects.delete]

    def _hiders(self) -> QMenu:
        inspected = self._window.objects.inspector.inspected
        hidden_by = inspected.hidden_by()

        def turn(name: str, on: bool) -> None:
            inspected.set_hidden_by(sorted(hidden_by | {name} if on else hidden_by - {name}))

        menu = QMenu("Hidden &behind", self.menu)
        for name, title in inspected.hiders().items():
            item = switch(menu, literal(title), partial(turn, name))
            item.setChecked(name in hidden_by)
            menu.addAction(item)
        return fill_menu(menu, [None, self._window.pick_in_front])

    def _times(self) -> Items:
        if not self._window.playback.file:
            return []
        inspected = self._window.objects.inspector.inspected
        keyframe = "Remove this &keyframe" if inspected.has_key_now() else "Add a &keyframe"
        return [
            action(self.menu, title, partial(inspected.retime, how, inspected.now_s), icon=symbol)
            for title, how, symbol in (
                ("&Start here", retiming.starting, "mark_in"),
                ("&End here", retiming.ending, "mark_out"),
                (keyframe, retiming.key_switched, "key"),
            )
        ]
