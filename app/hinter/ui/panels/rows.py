"""A grid of settings, each with its label, its editor and a reset button."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QGridLayout, QLabel, QToolButton, QWidget

from hinter.editing.editor import Editor
from hinter.scene.settings import DECLARED
from hinter.ui.editors import ValueEditor, editor_for
from hinter.ui.icons import give_icon
from hinter.ui.theme import give_role

NO_DEFAULT = ("source.name",)


class Grid(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(4)
        self._grid.setVerticalSpacing(5)
        self._grid.setColumnStretch(1, 1)
        self._label_px = self.fontMetrics().horizontalAdvance("Skyline distance") + 4
        self._rows: dict[str, list[QWidget]] = {}

    def add(self, key: str, title: str, tip: str, *widgets: QWidget) -> None:
        label = QLabel(title, wordWrap=True)
        label.setFixedWidth(self._label_px)
        give_role(label, "muted")
        label.setBuddy(widgets[0])
        (widgets[0].focusProxy() or widgets[0]).setAccessibleName(title)
        for column, widget in enumerate((label, *widgets)):
            widget.setToolTip(widget.toolTip() or f"<p>{tip}</p>")
            self._grid.addWidget(widget, len(self._rows), column)
        self._rows[key] = [label, widgets[0]]

    def add_wide(self, key: str, title: str, tip: str, widget: QWidget) -> None:
        """Adds a row with no label."""
        (widget.focusProxy() or widget).setAccessibleName(title)
        widget.setToolTip(f"<p>{tip}</p>")
        self._grid.addWidget(widget, len(self._rows), 0, 1, 2)
        self._rows[key] = [widget]

    def add_declared(self, key: str, declared: FieldInfo, field: ValueEditor) -> None:
        self.add(key, declared.title or key, declared.description or "", field)

    def show_row(self, key: str, shown: bool) -> None:
        for widget in self._rows[key]:
            widget.setVisible(shown)


class Rows(Grid):
    def __init__(self, editor: Editor, keys: Sequence[str]) -> None:
        super().__init__()
        self._editor = editor
        self.editors: dict[str, ValueEditor] = {}
        self.resets: dict[str, QToolButton] = {}
        self._shown: dict[str, tuple[Any, Any]] = {}
        for key in keys:
            declared = DECLARED[key]
            self.editors[key] = editor_for(key, partial(self._edit, key))
            reset = QToolButton(self, autoRaise=True)
            reset.setToolTip("Reset")
            reset.hide()
            give_icon(reset, "reset")
            give_role(reset, "small")
            reset.setAccessibleName(f"Reset {declared.title}")
            reset.setIconSize(QSize(13, 13))
            reset.setFixedSize(16, 18)
            reset.clicked.connect(lambda _=False, key=key: self.reset(key))
            if key not in NO_DEFAULT:
                self.resets[key] = reset
            tip = f"{declared.description}</p><p><code>{key}</code>"
            self.add(key, declared.title or key, tip, self.editors[key], reset)
        self._grid.setColumnMinimumWidth(2, 16)

    def refresh(self, in_effect: Mapping[str, Any], everything: bool = False) -> None:
        """`in_effect` holds what the settings that are on auto come to."""
        for key, editor in self.editors.items():
            value = self._editor.settings.get(key)
            shown = value, in_effect.get(key) if value in (None, "") else None
            if everything or shown != self._shown.get(key):
                self._shown[key] = shown
                editor.show_value(*shown)
                if key in self.resets:
                    self.resets[key].setVisible(
                        value != DECLARED[key].default and not editor.isHidden()
                    )

    def reset(self, *keys: str) -> None:
        defaults = {key: DECLARED[key].default for key in keys}
        self._editor.change(
            {k: v for k, v in defaults.items() if v != self._editor.settings.get(k)}, object()
        )

    def _edit(self, key: str, value: Any) -> None:
        self._editor.change({key: value})
