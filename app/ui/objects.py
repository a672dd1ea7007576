"""The list of the scene's objects, with hide, rename, duplicate and delete."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QColor, QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QListWidgetItem, QMenu

from app.pipeline.handling import Grip
from app.scene.farm import Farm
from app.ui.actions import action, button, menu_button
from app.ui.icons import RED
from app.ui.inspector import Inspector
from app.ui.link import Link
from app.ui.panel import Page, remark
from app.ui.view import View

NAME = Qt.ItemDataRole.UserRole
HINT = (
    "Drop a 3D model or a picture with transparency on the window, or use Add. Click an object "
    "to select it, drag to move it, and turn the wheel for its distance."
)


class Objects(Page):
    def __init__(self, link: Link, view: View, add_menu: QMenu, relink: QAction) -> None:
        super().__init__()
        self._link, self._view, self._relink = link, view, relink
        self._listed: object = None
        self.list, self.inspector = QListWidget(), Inspector(link, view)
        self._hint = remark(HINT)
        self.list.setAccessibleName("Objects")
        self.list.setFixedHeight(9 * self.fontMetrics().lineSpacing())
        self.list.currentItemChanged.connect(
            lambda item: link.select(item.data(NAME) if item else None)
        )
        self.list.itemChanged.connect(self._take, Qt.ConnectionType.QueuedConnection)
        self.duplicate = action(self, "Dup&licate", self._duplicate, "Ctrl+Shift+D", "duplicate")
        self.delete = action(
            self, "&Delete", self._delete, QKeySequence.StandardKey.Delete, "delete"
        )
        # A Mac's key marked "delete" is Backspace.
        self.delete.setShortcuts([*self.delete.shortcuts(), QKeySequence("Backspace")])
        self.hide_it = action(self, "&Hide or show", self._switch, "Ctrl+Shift+H")
        add = menu_button("add", add_menu)
        row = QHBoxLayout()
        for widget in (add, *map(button, (self.duplicate, self.delete, relink))):
            row.addWidget(widget)
        row.addStretch()
        self.column.addLayout(row)
        for part in (self.list, self._hint, self.inspector):
            self.column.addWidget(part)
        self.column.addStretch()

    def refresh(self) -> None:
        scene, failures = self._link.scene, self._link.session.pipeline.props.failures
        chosen = scene.find(self._link.selected)
        for one in (self.delete, self.hide_it):
            one.setEnabled(bool(chosen))
        self.duplicate.setEnabled(bool(chosen) and not isinstance(chosen, Farm))
        self._relink.setEnabled(bool(getattr(chosen, "file", None)))
        failure = failures.get(chosen.id) if chosen else None
        self._hint.setText(str(failure) if failure else "" if chosen else HINT)
        self._hint.setVisible(bool(self._hint.text()))
        listed = [(thing.id, thing.visible, thing.id in failures) for thing in scene.objects]
        with QSignalBlocker(self.list):
            if listed != self._listed:
                self._listed = listed
                self._fill(listed)
            self.list.setCurrentRow(scene.objects.index(chosen) if chosen else -1)
        self.inspector.refresh()

    def _fill(self, listed: list[tuple[str, bool, bool]]) -> None:
        while self.list.count() > len(listed):
            self.list.takeItem(len(listed))
        for row, (name, visible, failed) in enumerate(listed):
            item = self.list.item(row) or QListWidgetItem(self.list)
            item.setText(name)
            item.setData(NAME, name)
            item.setFlags(
                item.flags() | Qt.ItemFlag.ItemIsEditable | Qt.ItemFlag.ItemIsUserCheckable
            )
            item.setCheckState(Qt.CheckState.Checked if visible else Qt.CheckState.Unchecked)
            item.setData(Qt.ItemDataRole.ForegroundRole, QColor(RED) if failed else None)

    def _take(self, item: QListWidgetItem) -> None:
        if thing := self._link.scene.find(item.data(NAME)):
            name, visible = (
                item.text().strip() or thing.id,
                item.checkState() == Qt.CheckState.Checked,
            )
            self._listed = None
            self._link.edit_object(thing.id, thing.edited(id=name, visible=visible))
            self._link.select(name)

    def _switch(self) -> None:
        if thing := self._link.scene.find(self._link.selected):
            self._link.edit_object(thing.id, thing.edited(visible=not thing.visible))

    def _delete(self) -> None:
        if self._link.selected:
            self._link.edit_object(self._link.selected, None)

    def _duplicate(self) -> None:
        """A little to the side, or further along its orbit, so that both show."""
        thing, shot = self._link.scene.find(self._link.selected), self._view.shot
        if not thing or isinstance(thing, Farm):
            return
        if thing.orbit:
            thing = thing.edited(
                orbit=thing.orbit.edited(phase_deg=(thing.orbit.phase_deg + 60) % 360)
            )
        elif shot and thing.anchor in shot.anchors:
            lens = self._view.lens()
            middle = np.divide(lens.size, 2)
            thing = Grip(thing, shot).dragged(lens, middle, middle * (1.12, 1))
        with self._link.reporting():
            self._link.edit(scene := self._link.scene.added(thing))
            self._link.select(scene.objects[-1].id)
