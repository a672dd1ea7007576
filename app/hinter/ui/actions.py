"""Small parts that every panel and dialog makes alike: actions, buttons and remarks."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QToolButton,
    QWidget,
)

from hinter.ui.icons import ICON_SIZE, give_icon
from hinter.ui.theme import give_role

Keys = str | QKeySequence.StandardKey


def take_what_is_typed() -> None:
    """Acts as Enter would, so that saving, exporting and quitting get what is being typed."""
    for window in QApplication.topLevelWidgets():
        field = window.focusWidget()
        if isinstance(field, QAbstractSpinBox) and not field.keyboardTracking():
            field.interpretText()
        elif isinstance(field, QLineEdit) and field.isModified():
            field.setModified(False)
            field.editingFinished.emit()


def action(
    owner: QObject,
    text: str,
    do: Callable[[], object],
    keys: Keys = "",
    icon: str = "",
    tip: str = "",
) -> QAction:
    made = described(QAction(text, owner), keys, icon, tip)
    made.triggered.connect(take_what_is_typed)
    made.triggered.connect(lambda: do())
    return made


def switch(
    owner: QObject,
    text: str,
    do: Callable[[bool], object],
    keys: Keys = "",
    icon: str = "",
    tip: str = "",
) -> QAction:
    made = described(QAction(text, owner, checkable=True), keys, icon, tip)
    made.triggered.connect(take_what_is_typed)
    made.triggered.connect(lambda: do(made.isChecked()))
    return made


def described(made: QAction, keys: Keys, icon: str = "", tip: str = "") -> QAction:
    if isinstance(keys, str):
        made.setShortcuts([QKeySequence(one) for one in keys.split(" | ") if one])
    else:
        made.setShortcuts(keys)
    if icon:
        give_icon(made, icon)
    shortcut = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip(f"{tip or made.iconText()} ({shortcut})" if shortcut else tip)
    made.setShortcutVisibleInContextMenu(True)
    return made


def button(does: QAction, flat: bool = False) -> QToolButton:
    made = _tool_button(flat)
    made.setDefaultAction(does)
    if does.icon().isNull():
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
    return made


def icon_button(does: QAction) -> QToolButton:
    made = button(does, flat=True)
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
    return made


def menu_button(name: str, menu: QMenu, flat: bool = False, text: str | None = None) -> QToolButton:
    """`name` is its icon's, and by default its text."""
    made = _tool_button(flat)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setText(name.capitalize() if text is None else text)
    if not made.text():
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
    give_icon(made, name)
    made.setMenu(menu)
    return made


def _tool_button(flat: bool) -> QToolButton:
    made = QToolButton(autoRaise=flat)
    made.setIconSize(ICON_SIZE)
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so that after a click, Space still pauses
    return made


class Segments(QFrame):
    """Buttons that are joined, for actions of which one is checked."""

    def __init__(self, actions: Iterable[QAction]) -> None:
        super().__init__()
        row = QHBoxLayout(self)
        row.setContentsMargins(2, 2, 2, 2)
        row.setSpacing(0)
        for one in actions:
            row.addWidget(button(one))


def row_of(*parts: QWidget | QAction | None, spacing: int = 6) -> QWidget:
    """An action becomes a button, and None takes up the room that is left."""
    holder = QWidget()
    row = QHBoxLayout(holder)
    row.setContentsMargins(0, 0, 0, 0)
    row.setSpacing(spacing)
    for part in parts:
        if part is None:
            row.addStretch()
        else:
            widget = button(part) if isinstance(part, QAction) else part
            row.addWidget(widget, 0, Qt.AlignmentFlag.AlignVCenter)
    return holder


def fill_menu(menu: QMenu, items: Iterable[QAction | QMenu | None]) -> QMenu:
    """None is a separator."""
    menu.setToolTipsVisible(True)
    for item in items:
        if item is None:
            menu.addSeparator()
        else:
            menu.addAction(item.menuAction() if isinstance(item, QMenu) else item)
    return menu


def ok_and_cancel(dialog: QDialog) -> QDialogButtonBox:
    kinds = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def literal(text: str) -> str:
    """For a menu, where & marks a key."""
    return text.replace("&", "&&")


def remark(text: str = "", role: str = "muted") -> QLabel:
    """Plain text that wraps, and can be copied."""
    label = QLabel(text, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setMinimumWidth(1)
    give_role(label, role)
    return label
