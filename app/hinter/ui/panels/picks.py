"""The list of the source's picks, and what the chosen one does."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from hinter.core.layers import DEPTH, PERSON, SKY
from hinter.editing import picking
from hinter.editing.editor import Editor
from hinter.scene.picks import FAR_LAND, Pick
from hinter.ui.actions import action, button, literal
from hinter.ui.controllers.picking import Picking

NAME = Qt.ItemDataRole.UserRole
CROP_FOLLOWS = "output.crop_follows"
MOST_ROWS = 4
SWITCHES = {
    "in_front": (
        "Always in front",
        "Otherwise it hides only what is farther than it is, by depth.",
    ),
    "foreground": ("Stays over a new background", "And it stays sharp when that is blurred."),
}


class PickList(QWidget):
    def __init__(self, editor: Editor, tool: Picking) -> None:
        super().__init__()
        self._editor = editor
        self._picking = tool
        self._listed: list[str] | None = None
        self.list = QListWidget()
        self.list.setAccessibleName("Picks")
        self.list.currentItemChanged.connect(self._choose)
        self.list.itemChanged.connect(self._rename, Qt.ConnectionType.QueuedConnection)
        self.correct = QMenu("Correct", self)
        self.correct.aboutToShow.connect(self._offer_layers)
        correct = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        correct.setText("Correct ")
        correct.setToolTip("Say what belongs to a pick or a layer, and what does not")
        correct.setMenu(self.correct)
        self.delete = action(self, "Delete", self._delete, icon="delete", tip="Deletes this pick")
        self.switches = {}
        for field, (title, tip) in SWITCHES.items():
            self.switches[field] = box = QCheckBox(title)
            box.setToolTip(tip)
            box.clicked.connect(partial(self._set, field))
        self.framed = QCheckBox("A cropped export follows it")
        self.framed.setToolTip("In the place of a person.")
        self.framed.clicked.connect(self._frame)

        row = QHBoxLayout()
        self._delete_button = button(self.delete)
        for widget in (button(tool.switch), correct, self._delete_button):
            row.addWidget(widget)
        row.addStretch()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(row)
        for part in (self.list, *self.switches.values(), self.framed):
            column.addWidget(part)
        tool.changed.connect(self.refresh)
        self.refresh()  # Its page is made when it is first needed, which may be after a pick.

    def refresh(self) -> None:
        picks = self._editor.shot.picks
        names = [pick.name for pick in picks]
        chosen = self._chosen()
        with QSignalBlocker(self.list):
            if names != self._listed:
                self._listed = names
                self._fill(picks)
            self.list.setCurrentRow(names.index(chosen.name) if chosen else -1)
        self.list.setVisible(bool(picks))
        self._delete_button.setVisible(bool(chosen))
        for box in (*self.switches.values(), self.framed):
            box.setVisible(bool(chosen and not chosen.is_correction and chosen.name != FAR_LAND))
        if chosen:
            for field, box in self.switches.items():
                box.setChecked(getattr(chosen, field))
            self.framed.setChecked(self._editor.settings.get(CROP_FOLLOWS) == chosen.name)

    def _fill(self, picks: tuple[Pick, ...]) -> None:
        while self.list.count() > len(picks):
            self.list.takeItem(len(picks))
        for row, pick in enumerate(picks):
            item = self.list.item(row) or QListWidgetItem(self.list)
            item.setText(f"Corrections of {pick.name}" if pick.is_correction else pick.name)
            item.setData(NAME, pick.name)
            editable = Qt.ItemFlag.ItemIsEditable
            item.setFlags(
                item.flags() & ~editable if pick.is_correction else item.flags() | editable
            )
        rows_px = min(len(picks), MOST_ROWS) * max(self.list.sizeHintForRow(0), 0)
        self.list.setFixedHeight(rows_px + 2 * self.list.frameWidth() + 2)

    def _chosen(self) -> Pick | None:
        return self._editor.shot.pick(self._picking.target)

    def _choose(self, item: QListWidgetItem | None) -> None:
        self._picking.aim_at(item.data(NAME) if item else "")

    def _offer_layers(self) -> None:
        own = [pick.name for pick in self._editor.shot.picks if not pick.is_correction]
        self.correct.clear()
        for name in (*own, PERSON, SKY, DEPTH):
            self.correct.addAction(literal(name), partial(self._picking.begin, name))

    def _rename(self) -> None:
        editor, item = self._editor, self.list.currentItem()
        if item and (pick := self._chosen()):
            with editor.reporting():
                name = item.text().strip().lower() or pick.name
                scene = picking.renamed(editor.scene, editor.settings.source.name, pick, name)
                is_framed = editor.settings.get(CROP_FOLLOWS) == pick.name
                editor.edit(scene, changes={CROP_FOLLOWS: name} if is_framed else None)
                self._picking.aim_at(name)
        self._listed = None
        self.refresh()

    def _set(self, field: str) -> None:
        editor = self._editor
        on = self.switches[field].isChecked()
        if pick := self._chosen():
            source = editor.settings.source.name
            editor.edit(picking.with_changes(editor.scene, source, pick, **{field: on}))

    def _frame(self, on: bool) -> None:
        self._editor.change({CROP_FOLLOWS: self._picking.target if on else PERSON})

    def _delete(self) -> None:
        editor = self._editor
        if pick := self._chosen():
            is_framed = editor.settings.get(CROP_FOLLOWS) == pick.name
            scene = picking.without(editor.scene, editor.settings.source.name, pick)
            editor.edit(scene, changes={CROP_FOLLOWS: PERSON} if is_framed else None)
