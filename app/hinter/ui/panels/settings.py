"""The settings: the few that matter most, then every group, and a search."""

import itertools
from collections.abc import Mapping
from typing import Any, cast

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QFrame,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from hinter.editing.editor import Editor
from hinter.scene.settings import DECLARED
from hinter.ui.actions import remark
from hinter.ui.icons import give_icon
from hinter.ui.panels.rows import Rows

FIRST = (
    "source.name", "source.mirror", "scene.name", "scene.background", "model.names", "view.mode",
    "occlusion.enabled", "output.framing", "output.sound",
)  # fmt: skip


class Section(QWidget):
    """A title that folds its widgets away."""

    def __init__(self, title: str, *widgets: QWidget) -> None:
        super().__init__()
        self.button, self._body = QPushButton(title), QWidget()
        self.button.setCheckable(True)
        self.button.setStyleSheet("text-align: left; border: none; font-weight: bold")
        self.button.toggled.connect(self._open)
        for parent, children, margins in (
            (self._body, widgets, (4, 0, 0, 0)),
            (self, (self.button, self._body), (0, 4, 0, 0)),
        ):
            column = QVBoxLayout(parent)
            column.setContentsMargins(*margins)
            for child in children:
                column.addWidget(child)
        self._open(False)

    def _open(self, opened: bool) -> None:
        self._body.setVisible(opened)
        give_icon(self.button, "opened" if opened else "folded")


class Page(QScrollArea):
    """A column that scrolls, for one tab of the side panel."""

    def __init__(self) -> None:
        super().__init__()
        body = QWidget()
        self.column = QVBoxLayout(body)
        self.column.setContentsMargins(6, 6, 6, 8)
        self.column.setSpacing(4)
        self.setWidget(body)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 66)

    def event(self, event: QEvent) -> bool:
        """Space pauses the picture, except where it is the key that presses a control."""
        pressed = event.type() == QEvent.Type.ShortcutOverride
        if pressed and isinstance(self.focusWidget(), QAbstractButton | QComboBox):
            event.setAccepted(cast(QKeyEvent, event).key() == Qt.Key.Key_Space)
            return True
        return super().event(event)

    def add_section(self, title: str, *widgets: QWidget, opened: bool = False) -> Section:
        self.column.addWidget(section := Section(title, *widgets))
        section.button.setChecked(opened)
        return section


class Panel(Page):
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
            self._sections[rows] = self.add_section(group.capitalize(), rows)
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
