"""Line icons on a 24-unit grid, in the colour of the theme's text."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QAbstractButton, QApplication

RED = "#e0302a"

PATHS = {
    "open": "M3 6h6l2 2h10v11H3z",
    "camera": "M3 7h12v10H3zM15 11l6-3v8l-6-3",
    "scene": "M12 22V10M12 10V2M12 10l7 4M12 10l-7 4",
    "background": "M3 4h18v16H3zM9 10a3 3 0 1 0 6 0a3 3 0 1 0-6 0M6 20c1-6 11-6 12 0",
    "stand": "M12 3v13M8 12l4 4 4-4M5 15a9 3.5 0 1 0 14 0",
    "pick": "M9 19a8 8 0 1 1 10-10M11 11l4 10 2-4 4-2z",
    "compare": "M3 5h18v14H3zM12 2v20",
    "snapshot": "M3 8h4l2-3h6l2 3h4v11H3zM9 13a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "record": "M5 12a7 7 0 1 0 14 0a7 7 0 1 0-14 0M11 12a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
    "stop": "M6 6h12v12H6z",
    "settings": "M3 7h18M3 17h18M9 4v6M15 14v6",
    "timings": "M3 17l5-8 4 9 4-13 5 12",
    "play": "M8 5l11 7-11 7z",
    "pause": "M8 5v14M16 5v14",
    "add": "M12 5v14M5 12h14",
    "duplicate": "M9 9h11v11H9zM5 15H4V4h11v1",
    "delete": "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
    "undo": "M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-3",
    "redo": "M16 5l4 4-4 4M20 9H10a5 5 0 0 0 0 10h3",
    "export": "M12 15V3M8 7l4-4 4 4M5 12v8h14v-8",
    "opened": "M6 9l6 6 6-6",
    "folded": "M9 6l6 6-6 6",
    "reset": "M5 5v5h5M5 10a7.5 7.5 0 1 1 1 7",
}


def give_icon(owner: QAction | QAbstractButton, name: str) -> None:
    owner.setProperty("icon_name", name)
    owner.setIcon(_icon(name))


def recolour_icons(root: QObject) -> None:
    owners: list[QAction | QAbstractButton] = [*root.findChildren(QAction)]
    for owner in [*owners, *root.findChildren(QAbstractButton)]:
        if name := owner.property("icon_name"):
            owner.setIcon(_icon(name))


def _icon(name: str) -> QIcon:
    text = QApplication.palette().color(QPalette.ColorRole.WindowText).name()
    colour = RED if name in ("record", "stop") else text
    drawing = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="96" height="96" viewBox="0 0 24 24">'
        f'<path d="{PATHS[name]}" fill="none" stroke="{colour}" stroke-width="2" '
        'stroke-linecap="round" stroke-linejoin="round"/></svg>'
    )
    pixmap = QPixmap()
    pixmap.loadFromData(drawing.encode())
    return QIcon(pixmap)
