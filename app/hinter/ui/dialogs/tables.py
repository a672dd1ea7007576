"""Read-only tables of text, and the window of a farm's visibility table."""

import html
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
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
from hinter.windfarm.verdicts import TurbineView

TITLES = {
    "number": "No.", "name": "Name", "verdict": "Verdict", "uncertain_because": "Uncertain because",
    "distance_m": "Distance, m", "bearing_deg": "Bearing, °", "in_view": "In view",
    "share_visible": "Share visible", "hub_visible": "Hub shows", "tip_visible": "Tip shows",
    "below_horizon_m": "Below the horizon, m", "hidden_m": "Terrain hides, m",
    "share_hidden_by_terrain": "Share that terrain hides",
    "share_hidden_in_photo": "Share that the photo hides", "tip_hidden_by": "Tip hidden by",
    "farm": "Farm", "status": "Status",
}  # fmt: skip
MAX_SHOWN = 48  # characters of a cell. Its tooltip has more


def fill(table: QTableWidget, titles: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setColumnCount(len(titles))
    table.setRowCount(len(rows))
    table.setHorizontalHeaderLabels(titles)
    table.verticalHeader().hide()
    table.setTabKeyNavigation(False)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    table.horizontalHeader().setStretchLastSection(True)
    for row, texts in enumerate(rows):
        for column, text in enumerate(texts[: len(titles)]):
            whole = " ".join(text.split())
            table.setItem(row, column, item := QTableWidgetItem(whole[:MAX_SHOWN]))
            if len(whole) > MAX_SHOWN:
                item.setText(f"{item.text()}…")
                item.setToolTip(f"<p>{html.escape(whole[:1000])}</p>")
    table.resizeColumnsToContents()


class VisibilityDialog(QDialog):
    def __init__(self, parent: QWidget, editor: Editor, rows: list[TurbineView]) -> None:
        super().__init__(parent)
        self._editor = editor
        self._rows = rows
        self.setWindowTitle("Visibility of each turbine")
        self.table = QTableWidget()
        buttons = QDialogButtonBox()
        texts = [[cell(getattr(row, key)) for key in TITLES] for row in rows]
        fill(self.table, list(TITLES.values()), texts)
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
                write_csv(Path(name), [row._asdict() for row in self._rows])
