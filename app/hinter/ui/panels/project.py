"""A wind-farm project's lists: its farms, and its viewpoints."""

from functools import partial
from typing import Any, get_args

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from hinter.editing.editor import Editor
from hinter.scene.objects.farm import MAX_SIZE_M, Farm, Status
from hinter.scene.settings import setting
from hinter.ui import choices
from hinter.ui.actions import action, button
from hinter.ui.editors import Choice, Number
from hinter.ui.panels.rows import Grid

SIZES = {
    "hub_height_m": setting(
        None, "Its hub height", "For its rows that lack it.", (5, MAX_SIZE_M), "m"
    ),
    "rotor_diameter_m": setting(
        None, "Its rotor diameter", "For its rows that lack it.", (2, MAX_SIZE_M), "m"
    ),
}


class FarmList(Grid):
    """One farm at a time: its status, and where there are several, its own sizes."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.names = QComboBox()
        self.names.activated.connect(lambda: self.refresh())
        titles = {word: choices.worded(word) for word in get_args(Status)}
        self.status = Choice(partial(self._set, "status"), titles)
        self.sizes = {key: Number(partial(self._set, key), one) for key, one in SIZES.items()}
        self.add("farm", "Farm", "Another layout adds another farm.", self.names)
        self.add("status", "Status", "It gives the farm's colour in a wireline.", self.status)
        for key, number in self.sizes.items():
            self.add_declared(key, SIZES[key], number)
        self.hide()

    def refresh(self) -> None:
        farms = self._editor.scene.farms
        _list(self.names, [farm.id for farm in farms])
        self.setVisible(bool(farms))
        if isinstance(farm := self._editor.scene.find(self.names.currentText()), Farm):
            self.status.show_value(farm.status)
            self.show_row("farm", len(farms) > 1)
            for key, number in self.sizes.items():
                self.show_row(key, len(farms) > 1 or bool(getattr(farm, key)))
                number.show_value(getattr(farm, key))

    def _set(self, key: str, value: Any) -> None:
        if farm := self._editor.scene.find(self.names.currentText()):
            self._editor.edit_object(farm.id, farm.edited(**{key: value}), f"{farm.id} {key}")


class ViewpointList(Grid):
    """The project's other pictures, each with its own alignment."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._sources = editor, list[str]()
        self.names = QComboBox(placeholderText="Go to…")
        self.names.activated.connect(lambda row: editor.change({"source.name": self._sources[row]}))
        self.forget = action(self, "Forget them", self._forget, tip="Keeps only this viewpoint")
        row = QHBoxLayout(holder := QWidget())
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.names, 1)
        row.addWidget(button(self.forget))
        self.add("others", "Other viewpoints", "Open another photo to add one.", holder)
        self.hide()

    def refresh(self) -> None:
        scene, name = self._editor.scene, self._editor.settings.source.name
        own = scene.own_shot(name)
        self._sources = [shot.source for shot in scene.shots if shot.file and shot is not own]
        _list(self.names, [choices.title_of(source) for source in self._sources])
        self.setVisible(bool(self._sources and scene.farm))

    def _forget(self) -> None:
        self._editor.edit(self._editor.scene.edited(shots=(self._editor.shot,)))


def _list(box: QComboBox, names: list[str]) -> None:
    if names != [box.itemText(row) for row in range(box.count())]:
        box.clear()
        box.addItems(names)
        box.setCurrentIndex(-1 if box.placeholderText() else len(names) - 1)
