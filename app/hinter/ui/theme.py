"""Hinter's one look, in dark and in light: its colours, the palette and the style sheet."""

from string import Template
from typing import NamedTuple

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from hinter.core import resources

Role = QPalette.ColorRole
RED = "#e5484d"
AMBER = "#f5b83d"
GREEN = "#30a46c"


class Colours(NamedTuple):
    """The style sheet names them too."""

    frame: str  # the header and the status line
    panel: str
    well: str  # what lies sunk in a panel, such as a list or the timeline
    field: str
    hover: str
    line: str
    text: str
    muted: str
    faint: str  # text that is switched off
    accent: str  # under white text
    accent_text: str
    accent_wash: str


THEMES = {
    "dark": Colours(
        frame="#17181c",
        panel="#1f2126",
        well="#191a1f",
        field="#2c2f37",
        hover="#393d47",
        line="#32353e",
        text="#e8e9ed",
        muted="#a0a5b1",
        faint="#676c78",
        accent="#2f72e4",
        accent_text="#79b0ff",
        accent_wash="#253a5c",
    ),
    "light": Colours(
        frame="#eff0f3",
        panel="#fbfbfc",
        well="#f2f3f6",
        field="#e7e9ee",
        hover="#d9dce3",
        line="#d5d8df",
        text="#1c1e23",
        muted="#5a606d",
        faint="#a0a5b0",
        accent="#1f66dd",
        accent_text="#1757c2",
        accent_wash="#d9e6fc",
    ),
}
_applied: list[Colours] = []


def colours() -> Colours:
    """Returns those of the theme in use."""
    return _applied[0] if _applied else THEMES["dark"]


def apply_theme(name: str) -> bool:
    """Returns whether the look changed. "auto" is dark unless the desktop says that it is light."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    hints = application.styleHints()
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    hints.setColorScheme(schemes.get(name, Qt.ColorScheme.Unknown))  # for the window's frame
    if name not in THEMES:
        name = "light" if hints.colorScheme() == Qt.ColorScheme.Light else "dark"
    theme = THEMES[name]
    if _applied == [theme]:
        return False
    if not _applied:
        application.setStyle("Fusion")  # Native styles ignore palettes.
        QDir.setSearchPaths("theme", [str(resources.THEME)])
        QIcon.setThemeSearchPaths([str(resources.THEME.parent)])
        QIcon.setThemeName(resources.THEME.name)
    _applied[:] = [theme]
    sheet = Template((resources.THEME / "hinter.qss").read_text("utf-8"))
    application.setPalette(_palette(theme))
    application.setStyleSheet(sheet.substitute(theme._asdict(), red=RED))
    return True


def give_role(widget: QWidget, role: str) -> None:
    """Names the widget's part in the look, such as "primary" or "muted", for the style sheet."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().polish(widget)


def _palette(theme: Colours) -> QPalette:
    palette = QPalette(QColor(theme.field), QColor(theme.panel))
    for roles, colour in (
        ((Role.Base, Role.AlternateBase), theme.well),
        ((Role.ToolTipBase,), theme.panel),
        ((Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText), theme.text),
        ((Role.PlaceholderText,), theme.muted),
        ((Role.Mid, Role.Dark, Role.Light), theme.line),
        ((Role.Highlight, Role.Accent), theme.accent),
        ((Role.Link,), theme.accent_text),
        ((Role.HighlightedText,), "white"),
    ):
        for role in roles:
            palette.setColor(role, QColor(colour))
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(theme.faint))
    return palette
