"""A wind-farm project's lists: its farms, and its viewpoints."""

from functools import partial
from typing import Any, get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QListWidget, QWidget

from hinter.editing.editor import Editor
from hinter.scene.objects.farm import MAX_SIZE_M, Farm, Status
from hinter.scene.settings import TURBINE_TYPES, setting
from hinter.scene.viewpoints import ListedViewpoint, viewpoints_of, without_viewpoint
from hinter.ui import choices
from hinter.ui.actions import action, button
from hinter.ui.editors import Choice, Number
from hinter.ui.panels.rows import Grid

SHOWN_VIEWPOINTS = 4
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
        self.add(
            "status", "Status", "For its rows that lack one. It gives their colour.", self.status
        )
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
            wanted = self._editor.settings.farm
            for key, usual_m in zip(SIZES, TURBINE_TYPES[wanted.turbine_type], strict=True):
                self.show_row(key, len(farms) > 1 or bool(getattr(farm, key)))
                self.sizes[key].show_value(getattr(farm, key), getattr(wanted, key) or usual_m)

    def _set(self, key: str, value: Any) -> None:
        if farm := self._editor.scene.find(self.names.currentText()):
            self._editor.edit_object(farm.id, farm.edited(**{key: value}), f"{farm.id} {key}")


class ViewpointList(Grid):
    """The project's pictures by number. Choose one, and then go to it or remove it."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._listed: list[ListedViewpoint] = []
        self._listed_from: tuple[object, ...] = (None, None)
        self.names = QListWidget()
        self.names.setFixedHeight(SHOWN_VIEWPOINTS * (self.fontMetrics().height() + 4))
        self.names.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.names.itemActivated.connect(self._go)
        self.names.currentRowChanged.connect(self._enable)
        self.go = action(self, "Go to it", self._go)
        self.remove = action(self, "Remove", self._remove, tip="The others keep their numbers")
        row = QHBoxLayout(buttons := QWidget())
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(button(self.go))
        row.addWidget(button(self.remove))
        row.addStretch()
        self.add("viewpoints", "Viewpoints", "Open another photo to add one.", self.names)
        self.add("buttons", "", "", buttons)
        self.hide()

    def refresh(self) -> None:
        scene, settings = self._editor.scene, self._editor.settings
        if self._listed_from[0] is scene and self._listed_from[1] is settings:
            return
        self._listed_from = scene, settings
        self._listed = viewpoints_of(scene, settings) if scene.farm else []
        titles = [f"{one.number}. {one.name}{' (open)' * one.is_open}" for one in self._listed]
        if titles != [self.names.item(row).text() for row in range(self.names.count())]:
            self.names.clear()
            self.names.addItems(titles)
        self._enable()
        self.setVisible(len(titles) > 1)

    @property
    def _other(self) -> ListedViewpoint | None:
        """The one that is chosen, unless it is open."""
        row = self.names.currentRow()
        is_other = 0 <= row < len(self._listed) and not self._listed[row].is_open
        return self._listed[row] if is_other else None

    def _enable(self) -> None:
        self.go.setEnabled(bool(self._other))
        self.remove.setEnabled(bool(self._other))

    def _go(self) -> None:
        if other := self._other:
            self._editor.change({"source.name": other.shot.source})

    def _remove(self) -> None:
        if other := self._other:
            editor = self._editor
            scene, changes = without_viewpoint(editor.scene, editor.settings, other.shot.source)
            editor.edit(scene, changes=changes)


def _list(box: QComboBox, names: list[str]) -> None:
    if names != [box.itemText(row) for row in range(box.count())]:
        box.clear()
        box.addItems(names)
        box.setCurrentIndex(len(names) - 1)
