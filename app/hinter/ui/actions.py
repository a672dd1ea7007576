"""Small parts that every panel and dialog makes alike: actions, buttons and remarks."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QDialog,
    QDialogButtonBox,
    QLabel,
    QLineEdit,
    QMenu,
    QToolButton,
)

from hinter.ui.icons import give_icon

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
    return made


def button(does: QAction) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(does)
    if does.isCheckable():  # in a dark theme, pressed looks much like not pressed
        lit = "background: palette(highlight); color: palette(highlighted-text)"
        made.setStyleSheet(f"QToolButton:checked {{ {lit} }}")
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def menu_button(name: str, menu: QMenu) -> QToolButton:
    made = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    made.setText(f"{name.capitalize()} ")
    give_icon(made, name)
    made.setMenu(menu)
    return made


def ok_and_cancel(dialog: QDialog) -> QDialogButtonBox:
    kinds = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def literal(text: str) -> str:
    """For a menu, where & marks a key."""
    return text.replace("&", "&&")


def remark(text: str = "") -> QLabel:
    """Plain text that wraps, and can be copied."""
    label = QLabel(text, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setMinimumWidth(1)
    return label
