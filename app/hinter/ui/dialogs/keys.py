"""Lists every keyboard shortcut, as the menus have them."""

from collections.abc import Iterator

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QMenu, QTableWidget, QVBoxLayout, QWidget

from hinter.ui.dialogs.tables import fill

WITHOUT_A_MENU = (
    ("Arrows", "Move the selected object, or a tool's pointer"),
    ("Enter", "Click with the tool in use"),
    ("Left, Right", "Step a frame, or with Shift a second"),
    ("Shift+F10", "The menu of the selected object"),
    ("1 to 9", "Bring in the objects with that shortcut"),
    ("Esc", "Leave a tool, a selection or the presentation"),
)


class KeysDialog(QDialog):
    def __init__(self, parent: QWidget, menu_bar: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keyboard shortcuts")
        self.table = QTableWidget()
        self.table.setShowGrid(False)
        fill(self.table, ("Key", "Does"), [*_shortcuts_in(menu_bar), *WITHOUT_A_MENU])
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.addWidget(self.table)
        column.addWidget(buttons)
        self.resize(460, 620)


def _shortcuts_in(menu: QWidget) -> Iterator[tuple[str, str]]:
    for one in menu.actions():
        if isinstance(inner := one.menu(), QMenu):
            yield from _shortcuts_in(inner)
        elif keys := one.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
            yield keys, one.text().replace("&", "").rstrip("…")
