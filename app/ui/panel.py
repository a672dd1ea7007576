"""The settings panel, built from the settings' declaration."""

import itertools
from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFrame,
    QGridLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)
from superqt import QCollapsible

from app.scene.settings import DECLARED
from app.ui.editors import Editor, editor_for
from app.ui.icons import icon
from app.ui.link import Link

OPEN_AT_FIRST = ("source", "scene", "view", "model", "occlusion")
NO_DEFAULT = ("source.name",)


class Panel(QScrollArea):
    def __init__(self, link: Link) -> None:
        super().__init__()
        self._link = link
        self.editors: dict[str, Editor] = {}
        self.resets: dict[str, QToolButton] = {}
        self._shown: dict[str, tuple[Any, float | None]] = {}
        body = QWidget()
        column = QVBoxLayout(body)
        column.setContentsMargins(2, 2, 2, 8)
        column.setSpacing(0)
        for group, keys in itertools.groupby(DECLARED, lambda key: key.partition(".")[0]):
            section = QCollapsible(group.capitalize())
            section.setDuration(0)
            section.toggleButton().setStyleSheet(
                "text-align: left; border: none; font-weight: bold"
            )
            section.layout().setContentsMargins(4, 6, 4, 0)  # type: ignore[union-attr]
            section.addWidget(self._rows(list(keys)))
            if group in OPEN_AT_FIRST:
                section.expand(animate=False)
            column.addWidget(section)
        self.reset_all = QPushButton("Reset all")
        self.reset_all.clicked.connect(lambda: self._reset(*self.resets))
        column.addSpacing(8)
        column.addWidget(self.reset_all, 0, Qt.AlignmentFlag.AlignHCenter)
        column.addStretch()
        self.setWidget(body)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 62)

    def refresh(self, in_effect: Mapping[str, float], everything: bool = False) -> None:
        for key, editor in self.editors.items():
            value = self._link.settings.get(key)
            shown = value, in_effect.get(key) if value is None else None
            if everything or shown != self._shown.get(key):
                self._shown[key] = shown
                editor.show_value(*shown)
                if key in self.resets:
                    self.resets[key].setVisible(value != DECLARED[key].default)

    def _rows(self, keys: list[str]) -> QWidget:
        rows = QWidget()
        grid = QGridLayout(rows)
        grid.setContentsMargins(4, 0, 0, 0)
        grid.setVerticalSpacing(3)
        grid.setColumnMinimumWidth(0, self.fontMetrics().horizontalAdvance("Skyline distance "))
        grid.setColumnStretch(1, 1)
        for row, key in enumerate(keys):
            declared = DECLARED[key]
            label = QLabel(declared.title or key)
            self.editors[key] = editor = editor_for(key, partial(self._edit, key))
            label.setBuddy(editor)
            editor.setAccessibleName(label.text())
            for column, widget in enumerate((label, editor)):
                widget.setToolTip(f"<p>{declared.description}</p><p><code>{key}</code></p>")
                grid.addWidget(widget, row, column)
            if key not in NO_DEFAULT:
                self.resets[key] = reset = QToolButton(autoRaise=True)
                reset.setIcon(icon("reset"))
                reset.setFixedSize(20, 18)
                room = reset.sizePolicy()
                room.setRetainSizeWhenHidden(True)
                reset.setSizePolicy(room)
                reset.setToolTip("Reset")
                reset.clicked.connect(lambda _=False, key=key: self._reset(key))
                grid.addWidget(reset, row, 2)
        return rows

    def _edit(self, key: str, value: Any) -> None:
        self._link.change({key: value})

    def _reset(self, *keys: str) -> None:
        defaults = {key: DECLARED[key].default for key in keys}
        self._link.change({k: v for k, v in defaults.items() if v != self._link.settings.get(k)})
