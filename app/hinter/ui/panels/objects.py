"""The scene's objects as a list, above the inspector of the selected one."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import (
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QVBoxLayout,
    QWidget,
)

from hinter.editing.editor import Editor
from hinter.editing.gizmo import grip_on
from hinter.scene.objects.card import Text
from hinter.scene.scene_object import Placed
from hinter.ui import words
from hinter.ui.actions import action, icon_button, menu_button, row_of
from hinter.ui.controllers.adding import Adding
from hinter.ui.editors import TextLines
from hinter.ui.icons import ICON_SIZE, icon
from hinter.ui.panels.inspector import Inspector
from hinter.ui.panels.object_rows import TEXT
from hinter.ui.theme import RED, colours
from hinter.ui.view.view import View

NAME = Qt.ItemDataRole.UserRole
COPY_AHEAD_DEG, COPY_ASIDE = 60, 0.06  # along an orbit; of the picture's width
LIST_PX = 88  # It is fixed, so that the inspector does not move as objects come and go.


class _Renaming(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, *_: Any) -> QLineEdit:
        line = QLineEdit(parent)
        line.editingFinished.connect(lambda: self.commitData.emit(line))
        return line


class ObjectList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setIconSize(ICON_SIZE)
        self.setUniformItemSizes(True)
        self.setAccessibleName("Objects")
        self.setFixedHeight(LIST_PX)
        self.setItemDelegate(_Renaming(self))
        self.setEditTriggers(QListWidget.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)


class Objects(QWidget):
    def __init__(self, editor: Editor, view: View, adding: Adding, pick: QAction) -> None:
        """`pick` takes up the tool that picks a real thing."""
        super().__init__()
        self._editor = editor
        self._view = view
        self._relink = adding.relink
        self._listed: object = None
        self.duplicate = action(self, "Dup&licate", self._duplicate, "Ctrl+Shift+D", "duplicate")
        # A Mac's key marked "delete" is Backspace.
        self.delete = action(self, "&Delete", self._delete, "Del | Backspace", "delete")
        self.hide_it = action(self, "&Hide or show", self._switch, "Ctrl+Shift+H", "hidden")
        self.list = ObjectList()
        self.list.currentItemChanged.connect(
            lambda item: editor.select(item.data(NAME) if item else None)
        )
        self.list.itemChanged.connect(self._take)
        self.list.itemDoubleClicked.connect(lambda: self.rename())
        self.inspector = Inspector(editor, view, adding.place_again, pick, adding.relink)
        buttons = map(icon_button, (self.duplicate, self.delete))
        top = QVBoxLayout()
        top.setContentsMargins(12, 8, 12, 8)
        top.setSpacing(6)
        top.addWidget(row_of(menu_button("add", adding.menu), None, *buttons, spacing=2))
        top.addWidget(self.list)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(top)
        column.addWidget(self.inspector, 1)

    def refresh(self) -> None:
        scene, state = self._editor.scene, self._view.state
        failures = state.assets.failures if state else {}
        chosen = scene.find(self._editor.selected)
        for one in (self.delete, self.hide_it):
            one.setEnabled(bool(chosen))
        self.duplicate.setEnabled(isinstance(chosen, Placed))
        self._relink.setEnabled(bool(getattr(chosen, "file", None)))
        listed = scene.objects, set(failures), colours()
        with QSignalBlocker(self.list):
            if listed != self._listed:
                self._listed = listed
                self._fill(set(failures))
            self.list.setCurrentRow(scene.objects.index(chosen) if chosen else -1)
        self.inspector.refresh()

    def rename(self) -> None:
        """A title is named by its text, so for one of those, its text is opened for typing."""
        self.refresh()
        field = self.inspector.editors.get("text")
        is_title = isinstance(self._editor.scene.find(self._editor.selected), Text)
        if is_title and isinstance(field, TextLines) and self.inspector.form:
            self.inspector.form.sections[TEXT].button.setChecked(True)
            field.text.setFocus()
            field.text.selectAll()
        elif item := self.list.currentItem():
            self.list.editItem(item)

    def _fill(self, failed: set[str]) -> None:
        objects = self._editor.scene.objects
        while self.list.count() > len(objects):
            self.list.takeItem(len(objects))
        for row, obj in enumerate(objects):
            item = self.list.item(row) or QListWidgetItem(self.list)
            item.setText(words.name_of(obj))
            item.setIcon(icon(words.icon_of(obj)))
            item.setData(NAME, obj.id)
            item.setFlags(
                item.flags() | Qt.ItemFlag.ItemIsEditable | Qt.ItemFlag.ItemIsUserCheckable
            )
            item.setCheckState(Qt.CheckState.Checked if obj.visible else Qt.CheckState.Unchecked)
            item.setData(Qt.ItemDataRole.ForegroundRole, QColor(RED) if obj.id in failed else None)

    def _take(self, item: QListWidgetItem) -> None:
        if obj := self._editor.scene.find(item.data(NAME)):
            name = obj.id if isinstance(obj, Text) else item.text().strip() or obj.id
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
