"""Light and dark palettes."""

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

Role = QPalette.ColorRole
# The window, fields, text, and text that is switched off.
COLOURS = {
    "light": ("#f1f2f4", "#ffffff", "#1b1d21", "#9a9da3"),
    "dark": ("#2b2d31", "#1e1f22", "#e6e7ea", "#7d8087"),
}
ACCENT = "#2f7be5"


def apply_theme(name: str) -> None:
    if name not in COLOURS:
        QApplication.setPalette(QPalette())  # which sets nothing, so the desktop's own comes back
        return
    if QApplication.style().objectName() != "fusion":  # native styles ignore palettes
        QApplication.setStyle("Fusion")
    window, field, text, faint = map(QColor, COLOURS[name])
    palette = QPalette(window, window)
    for roles, colour in (
        ((Role.Base, Role.ToolTipBase), field),
        ((Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText), text),
        ((Role.PlaceholderText,), faint),
        ((Role.Highlight, Role.Accent, Role.Link), QColor(ACCENT)),
        ((Role.HighlightedText,), QColor("white")),
    ):
        for role in roles:
            palette.setColor(role, colour)
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, faint)
    QApplication.setPalette(palette)
