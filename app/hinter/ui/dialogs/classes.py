"""The list of a model's classes, any of which can hide objects."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from hinter.core.layers import LayerTable
from hinter.editing.editor import Editor
from hinter.scene.scene_object import SceneObject
from hinter.ui.actions import remark


class ClassList(QDialog):
    """A tick takes effect at once, for the selected object or else for all, and can be undone."""

    def __init__(
        self, parent: QWidget, editor: Editor, classes: Sequence[str], table: LayerTable
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Hide objects behind a class")
        self._editor = editor
        self._table = table
        self.remark = remark()
        self.search = QLineEdit()
        self.search.setPlaceholderText("Search")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._filter)
        self.list = QListWidget()
        self.items = {name: QListWidgetItem(name, self.list) for name in sorted(classes)}
        self.refresh()
        self.list.itemChanged.connect(self._apply)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        for widget in (self.remark, self.search, self.list, buttons):
            column.addWidget(widget)
        self.resize(320, 480)

    def refresh(self) -> None:
        """Follows the selection, and undo."""
        objects = self._objects()
        whom = "the selected object" if self._editor.selected else "every object"
        self.remark.setText(
            f"What you tick hides {whom}, where it is the nearer."
            if objects
            else "Add an object first."
        )
        self.list.setEnabled(bool(objects))
        hiders = [self._table.expanded(obj.hidden_by) for obj in objects]
        self.list.blockSignals(True)
        for name, item in self.items.items():
            is_on = bool(hiders) and all(name in names for names in hiders)
            item.setCheckState(Qt.CheckState.Checked if is_on else Qt.CheckState.Unchecked)
        self.list.blockSignals(False)

    def _objects(self) -> list[SceneObject]:
        selected = self._editor.selected
        return [obj for obj in self._editor.scene.objects if selected in (None, obj.id)]

    def _filter(self, text: str) -> None:
        for name, item in self.items.items():
            item.setHidden(text.strip().lower() not in name)

    def _apply(self, item: QListWidgetItem) -> None:
        scene = self._editor.scene
        with self._editor.reporting():
            for obj in self._objects():
                hiders = [name for name in obj.hidden_by if name != item.text()]
                if item.checkState() is Qt.CheckState.Checked:
                    hiders.append(item.text())
                elif item.text() in (by_default := self._table.expanded(hiders)):
                    hiders = sorted(by_default - {item.text()})
                scene = scene.replaced(obj.id, obj.edited(hidden_by=hiders))
            self._editor.edit(scene)
