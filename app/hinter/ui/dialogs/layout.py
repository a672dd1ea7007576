"""A preview of a layout, in which the user chooses its layer, columns and coordinate system."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import get_args

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QTableWidget,
    QWidget,
)

from hinter.core.errors import HinterError
from hinter.scene.objects.farm import Farm, Role
from hinter.ui import choices
from hinter.ui.actions import ok_and_cancel, remark
from hinter.ui.dialogs.tables import fill
from hinter.windfarm.layout import AmbiguousError, columns_of, layout_of
from hinter.windfarm.layout_file import read_table
from hinter.windfarm.table import Table

PREVIEW_ROWS = 40


class LayoutDialog(QDialog):
    chosen = Signal(object)

    def __init__(self, parent: QWidget, farm: Farm) -> None:
        super().__init__(parent)
        assert farm.file
        self._farm = farm
        self._path = farm.file
        self.setWindowTitle(f"How is {farm.file.name} to be read?")
        self._table = table = _start_of(farm.file, farm.layer)
        self._preview = QTableWidget()
        self.result_text = remark()
        self.layer = QComboBox()
        self.layer.addItems(list(table.layers))
        self.layer.setCurrentText(table.layer)
        self.crs = QLineEdit(farm.crs, placeholderText="For a grid's metres, such as EPSG:4647")
        self.buttons = ok_and_cancel(self)
        self.roles: dict[Role, QComboBox] = {role: QComboBox() for role in get_args(Role)}
        form = QFormLayout(self)
        form.addRow("&Layer", self.layer)
        form.setRowVisible(self.layer, len(table.layers) > 1)
        form.addRow(self._preview)
        form.addRow("Coordinate &system", self.crs)
        for role, box in self.roles.items():
            box.currentIndexChanged.connect(self._try)
            form.addRow(choices.worded(role), box)
        form.addRow(self.result_text)
        form.addRow(self.buttons)
        self._show_columns(farm.columns)
        self.layer.currentTextChanged.connect(self._read_layer)
        self.crs.textChanged.connect(self._try)
        self.accepted.connect(lambda: self.chosen.emit(self._answer()))
        self.crs.setFocus()
        self.resize(820, 680)
        self._try()

    def _read_layer(self, name: str) -> None:
        try:
            self._table = _start_of(self._path, name)
        except HinterError as error:
            self._table = Table([], [], doubt=str(error))
        self._show_columns({})
        self._try()

    def _show_columns(self, chosen: Mapping[Role, str]) -> None:
        table = self._table
        titles = [heading or f"Column {number}" for number, heading in enumerate(table.headings, 1)]
        fill(self._preview, titles, [row for _, row in table.rows])
        try:
            found = columns_of(table, chosen)
        except ValueError:
            found = columns_of(table, {})
        for role, box in self.roles.items():
            with QSignalBlocker(box):
                box.clear()
                box.addItems(["None", *(title[:60] for title in titles)])
                box.setCurrentIndex(found[role][0] + 1 if role in found else 0)

    def _answer(self) -> Farm:
        def name(column: int) -> str:
            headings = self._table.headings
            alone = headings[column] and headings.count(headings[column]) == 1
            return headings[column] if alone else str(column + 1)

        columns = {
            r: name(box.currentIndex() - 1) if box.currentIndex() else ""
            for r, box in self.roles.items()
        }
        layer = self.layer.currentText() if self.layer.count() > 1 else ""
        return self._farm.edited(crs=self.crs.text().strip(), layer=layer, columns=columns)

    def _try(self) -> None:
        farm, works = self._answer(), False
        try:
            layout = layout_of(self._table, self._path, farm.crs, farm.columns)
            first = f"{layout.names[0]} stands at {layout.lat[0]:.5f}, {layout.lon[0]:.5f}."
            text, works = " ".join([first, *layout.problems[:1]]), True
        except HinterError as error:
            cause = error.cause if isinstance(error, AmbiguousError) else str(error)
            cause = cause.partition(", as in --column")[0].replace("with --crs", "above:")
            text = f"It cannot be read yet: {cause.replace(' above:,', ' above,')}."
        self.result_text.setText(text)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(works)


def _start_of(path: Path, layer: str) -> Table:
    whole = read_table(path, layer)
    return replace(whole, rows=whole.rows[:PREVIEW_ROWS], problems=[], doubt="")
