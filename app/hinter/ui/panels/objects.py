"""The list of the scene's objects, with hide, rename, duplicate and delete."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor, QKeySequence
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QWidget,
)

from hinter.editing.editor import Editor
from hinter.editing.gizmo import grip_on
from hinter.scene.scene_object import Placed
from hinter.ui.actions import action, button, menu_button, remark
from hinter.ui.controllers.adding import Adding
from hinter.ui.controllers.picking import Picking
from hinter.ui.icons import RED
from hinter.ui.panels.edges import EdgeRows
from hinter.ui.panels.inspector import Inspector
from hinter.ui.panels.picks import PickList
from hinter.ui.panels.settings import Page
from hinter.ui.view.view import View

NAME = Qt.ItemDataRole.UserRole
COPY_AHEAD_DEG, COPY_ASIDE = 60, 0.06  # along an orbit; of the picture's width
HINT = (
    "Drop a 3D model or a picture with transparency on the window, or use Add. Click an object "
    "to select it, drag to move it, and turn the wheel for its distance. "
    "To put it on a lawn or a table, use Stand on the ground."
)


class _Renaming(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, *_: Any) -> QLineEdit:
        line = QLineEdit(parent)
        line.editingFinished.connect(lambda: self.commitData.emit(line))
        return line


class Objects(Page):
    def __init__(self, editor: Editor, view: View, adding: Adding, picking: Picking) -> None:
        super().__init__()
        self._editor, self._view, self._relink = editor, view, adding.relink
        self._listed: object = None
        self.list, self.inspector = QListWidget(), Inspector(editor, view, adding.place_again)
        self.picks = PickList(editor, picking)
        self.edges = EdgeRows(editor)
        self._hint = remark(HINT)
        self.list.setAccessibleName("Objects")
        self.list.setFixedHeight(9 * self.fontMetrics().lineSpacing())
        self.list.currentItemChanged.connect(
            lambda item: editor.select(item.data(NAME) if item else None)
        )
        self.list.itemChanged.connect(self._take)
        self.list.setItemDelegate(_Renaming(self.list))
        self.duplicate = action(self, "Dup&licate", self._duplicate, "Ctrl+Shift+D", "duplicate")
        self.delete = action(
            self, "&Delete", self._delete, QKeySequence.StandardKey.Delete, "delete"
        )
        # A Mac's key marked "delete" is Backspace.
        self.delete.setShortcuts([*self.delete.shortcuts(), QKeySequence("Backspace")])
        self.hide_it = action(self, "&Hide or show", self._switch, "Ctrl+Shift+H")
        add = menu_button("add", adding.menu)
        row = QHBoxLayout()
        for widget in (add, *map(button, (self.duplicate, self.delete, adding.relink))):
            row.addWidget(widget)
        row.addStretch()
        self.column.addLayout(row)
        for part in (self.list, self.picks, self._hint, self.inspector):
            self.column.addWidget(part)
        self.add_section("Edges", self.edges)
        self.column.addStretch()

    def refresh(self) -> None:
        scene, state = self._editor.scene, self._view.state
        failures = state.assets.failures if state else {}
        chosen = scene.find(self._editor.selected)
        for one in (self.delete, self.hide_it):
            one.setEnabled(bool(chosen))
        self.duplicate.setEnabled(isinstance(chosen, Placed))
        self._relink.setEnabled(bool(getattr(chosen, "file", None)))
        failure = failures.get(chosen.id) if chosen else None
        self._hint.setText(str(failure) if failure else "" if chosen else HINT)
        self._hint.setVisible(bool(self._hint.text()))
        listed = [(obj.id, obj.visible, obj.id in failures) for obj in scene.objects]
        with QSignalBlocker(self.list):
            if listed != self._listed:
                self._listed = listed
                self._fill(listed)
            self.list.setCurrentRow(scene.objects.index(chosen) if chosen else -1)
        self.picks.refresh()
        self.edges.refresh(state)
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
        if obj := self._editor.scene.find(item.data(NAME)):
            name = item.text().strip() or obj.id
            visible = item.checkState() == Qt.CheckState.Checked
            self._listed = None
            self._editor.edit_object(obj.id, obj.edited(id=name, visible=visible))
            self._editor.select(name)

    def _switch(self) -> None:
        if obj := self._editor.scene.find(self._editor.selected):
            self._editor.edit_object(obj.id, obj.edited(visible=not obj.visible))

    def _delete(self) -> None:
        if self._editor.selected:
            self._editor.edit_object(self._editor.selected, None)

    def _duplicate(self) -> None:
        """A little to the side, or further along its orbit, so that both show."""
        obj, state = self._editor.scene.find_placed(self._editor.selected), self._view.state
        if not obj:
            return
        if obj.orbit:
            phase_deg = (obj.orbit.phase_deg + COPY_AHEAD_DEG) % 360
            obj = obj.edited(orbit=obj.orbit.edited(phase_deg=phase_deg))
        elif state and (grip := grip_on(obj, state)):
            lens = state.frame.projection
            obj = grip.nudged(lens, COPY_ASIDE * lens.size[0], 0)
        with self._editor.reporting():
            self._editor.edit(scene := self._editor.scene.added(obj))
            self._editor.select(scene.objects[-1].id)
