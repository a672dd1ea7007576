"""A preview of a layout, in which the user chooses its columns and its coordinate system."""

from dataclasses import replace
from typing import get_args

from PySide6.QtCore import Signal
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

PREVIEW_ROWS = 40


class LayoutDialog(QDialog):
    chosen = Signal(object)

    def __init__(self, parent: QWidget, farm: Farm) -> None:
        super().__init__(parent)
        assert farm.file
        self._farm, self._path = farm, farm.file
        self.setWindowTitle(f"How is {farm.file.name} to be read?")
        whole = read_table(farm.file)
        self._table = table = replace(whole, rows=whole.rows[:PREVIEW_ROWS], problems=[])
        titles = [heading or f"Column {number}" for number, heading in enumerate(table.headings, 1)]
        preview, self.result_text = QTableWidget(), remark()
        fill(preview, titles, [row for _, row in table.rows])
        self.crs = QLineEdit(farm.crs, placeholderText="For a grid's metres, such as EPSG:4647")
        self.buttons = ok_and_cancel(self)
        form = QFormLayout(self)
        form.addRow(preview)
        form.addRow("Coordinate &system", self.crs)
        try:
            found = columns_of(table, farm.columns)
        except ValueError:
            found = columns_of(table, {})
        self.roles: dict[Role, QComboBox] = {}
        for role in get_args(Role):
            self.roles[role] = box = QComboBox()
            box.addItems(["None", *(title[:60] for title in titles)])
            box.setCurrentIndex(found[role][0] + 1 if role in found else 0)
            box.currentIndexChanged.connect(self._try)
            form.addRow(choices.worded(role), box)
        form.addRow(self.result_text)
        form.addRow(self.buttons)
        self.crs.textChanged.connect(self._try)
        self.accepted.connect(lambda: self.chosen.emit(self._answer()))
        self.crs.setFocus()
        self.resize(820, 680)
        self._try()

    def _answer(self) -> Farm:
        def name(column: int) -> str:
            headings = self._table.headings
            alone = headings[column] and headings.count(headings[column]) == 1
            return headings[column] if alone else str(column + 1)

        columns = {
            r: name(box.currentIndex() - 1) if box.currentIndex() else ""
            for r, box in self.roles.items()
        }
        return self._farm.edited(crs=self.crs.text().strip(), columns=columns)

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
