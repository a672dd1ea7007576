"""The settings: the few that matter most, then every group, and a search."""

import itertools
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QPushButton

from hinter.editing.editor import Editor
from hinter.scene.settings import DECLARED
from hinter.ui.actions import remark
from hinter.ui.panels.page import PanelPage
from hinter.ui.panels.rows import Rows

GROUP_TITLES = {"model": "Network", "effects": "Camera effects", "farm": "Wind farm"}
FIRST = (
    "source.name", "source.mirror", "scene.name", "scene.background", "model.names", "view.mode",
    "occlusion.enabled", "output.framing", "output.sound",
)  # fmt: skip


class Panel(PanelPage):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.search = QLineEdit(placeholderText="Search the settings", clearButtonEnabled=True)
        self.search.setAccessibleName(self.search.placeholderText())
        self.search.textChanged.connect(self._filter)
        self._first, self._nothing = Rows(editor, FIRST), remark("No setting matches.")
        self._nothing.hide()
        for widget in (self.search, self._first, self._nothing):
            self.column.addWidget(widget)
        self._sections = {}
        for group, keys in itertools.groupby(DECLARED, lambda key: key.partition(".")[0]):
            rows = Rows(editor, list(keys))
            title = GROUP_TITLES.get(group, group.capitalize())
            self._sections[rows] = self.add_section(title, rows)
        self.editors = {k: one for rows in self._sections for k, one in rows.editors.items()}
        self.resets = {k: reset for rows in self._sections for k, reset in rows.resets.items()}
        self.reset_all = QPushButton("Reset all")
        self.reset_all.clicked.connect(lambda: self._first.reset(*self.resets))
        self.column.addWidget(self.reset_all, 0, Qt.AlignmentFlag.AlignHCenter)
        self.column.addStretch()
        self._in_effect: Mapping[str, Any] = {}

    def refresh(self, in_effect: Mapping[str, Any], everything: bool = False) -> None:
        self._in_effect = in_effect
        for rows in (self._first, *self._sections):
            rows.refresh(in_effect, everything)

    def _filter(self, text: str) -> None:
        words = text.casefold().split()
        found = {
            key
            for key, declared in DECLARED.items()
            if all(w in f"{key} {declared.title} {declared.description}".casefold() for w in words)
        }
        for widget in (self._first, self.reset_all):
            widget.setVisible(not words)
        self._nothing.setVisible(not found)
        for rows, section in self._sections.items():
            for key in rows.editors:
                rows.show_row(key, key in found)
            section.setVisible(bool(found & rows.editors.keys()))
            section.button.setChecked(bool(words))
        self.refresh(self._in_effect, everything=True)
