"""Read-only tables of text, and the window of a farm's visibility table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from hinter.core.errors import HinterError
from hinter.editing.editor import Editor
from hinter.output.spreadsheet import cell, write_csv

TITLES = (
    "No.", "Name", "Distance, m", "Bearing, °", "In view", "Share visible", "Hub shows",
    "Tip shows", "Below the horizon, m", "Terrain hides, m", "Share that terrain hides",
    "Share that the photo hides", "Tip hidden by", "Farm", "Status",
)  # fmt: skip


def fill(table: QTableWidget, titles: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setColumnCount(len(titles))
    table.setRowCount(len(rows))
    table.setHorizontalHeaderLabels(titles)
    table.verticalHeader().hide()
    for row, texts in enumerate(rows):
        for column, text in enumerate(texts[: len(titles)]):
            table.setItem(row, column, QTableWidgetItem(" ".join(text.split())[:48]))
    table.resizeColumnsToContents()


class VisibilityDialog(QDialog):
    def __init__(self, parent: QWidget, editor: Editor, rows: list[dict[str, Any]]) -> None:
        super().__init__(parent)
        self._editor, self._rows = editor, rows
        self.setWindowTitle("Visibility of each turbine")
        self.table, buttons = QTableWidget(), QDialogButtonBox()
        fill(self.table, TITLES, [[cell(value) for value in row.values()] for row in rows])
        buttons.addButton("&Save as CSV…", QDialogButtonBox.ButtonRole.ActionRole).clicked.connect(
            self.save
        )
        buttons.addButton(QDialogButtonBox.StandardButton.Close).clicked.connect(self.reject)
        column = QVBoxLayout(self)
        column.addWidget(self.table)
        column.addWidget(buttons)
        self.resize(1200, 520)

    def save(self) -> None:
        if name := QFileDialog.getSaveFileName(self, "Save", "visibility.csv", "CSV (*.csv)")[0]:
            with self._editor.reporting():
                if any(file.resolve() == Path(name).resolve() for file in self._editor.scene.files):
                    raise HinterError(f"Cannot write {name}: it is the layout")
                write_csv(Path(name), self._rows)
