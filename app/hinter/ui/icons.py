"""Line icons on a 24-unit grid, in the theme's colours, drawn for each screen's density."""

from functools import cache

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QAction, QGuiApplication, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication

from hinter.ui.theme import RED, colours

ICON_SIZE = QSize(18, 18)


def _circle(x: float, y: float, radius: float) -> str:
    half = f"a{radius} {radius} 0 1 0"
    return f"M{x - radius} {y}{half} {2 * radius} 0{half} {-2 * radius} 0"


def _box(left: float, top: float, width: float, height: float) -> str:
    """Returns a rectangle with round corners."""
    across = width - 4
    down = height - 4
    return (
        f"M{left + 2} {top}h{across}a2 2 0 0 1 2 2v{down}a2 2 0 0 1-2 2"
        f"h{-across}a2 2 0 0 1-2-2v{-down}a2 2 0 0 1 2-2z"
    )


_SCREEN = _box(3, 5, 18, 14)
_EYE = "M2.5 12C5 7.5 8.5 5.5 12 5.5s7 2 9.5 6.5c-2.5 4.5-6 6.5-9.5 6.5S5 16.5 2.5 12z"
PATHS = {
    # Files and outputs.
    "open": "M3 7a2 2 0 0 1 2-2h4l2 2.5h8a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
    "camera": _box(2.5, 6, 13, 12) + "M15.5 10.5l6-3v9l-6-3",
    "snapshot": "M3 9a2 2 0 0 1 2-2h2l2-2.5h6L17 7h2a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z"
    + _circle(12, 12.5, 3.2),
    "record": _circle(12, 12, 5.5),
    "stop": _box(6.5, 6.5, 11, 11),
    "export": "M12 15V4M8 7.5l4-4 4 4M5 13v5a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2v-5",
    # The window.
    "create": "M10 5l2 6 6 2-6 2-2 6-2-6-6-2 6-2zM19 3v5M16.5 5.5h5",
    "turbine": "M12 21V10.5M12 10.5V2.5M12 10.5l7 4M12 10.5l-7 4M9 21h6",
    "network": _circle(5, 12, 2.2)
    + _circle(18, 5.5, 2.2)
    + _circle(18, 18.5, 2.2)
    + "M7 11l9-4.5M7 13l9 4.5M18 8v8",
    "library": _box(3, 4, 18, 16) + "M9.5 4v16",
    "panel": _box(3, 4, 18, 16) + "M14.5 4v16",
    "settings": "M4 7h3M12 7h8M4 17h8M17 17h3" + _circle(9.5, 7, 2.5) + _circle(14.5, 17, 2.5),
    "scene": "".join(_box(x, y, 6.5, 6.5) for x in (4, 13.5) for y in (4, 13.5)),
    "timings": "M3 17l5-8 4 9 4-13 5 12",
    "opened": "M7 10l5 5 5-5",
    "folded": "M10 7l5 5-5 5",
    "reset": "M5 5v5h5M5 10a7.5 7.5 0 1 1 1 7",
    "close": "M7 7l10 10M17 7L7 17",
    # Edits.
    "add": "M12 5v14M5 12h14",
    "duplicate": _box(9, 9, 11, 11) + "M5 15a2 2 0 0 1-1-2V6a2 2 0 0 1 2-2h7a2 2 0 0 1 2 1",
    "delete": "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
    "undo": "M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-3",
    "redo": "M16 5l4 4-4 4M20 9H10a5 5 0 0 0 0 10h3",
    "shown": _EYE + _circle(12, 12, 2.6),
    "hidden": _EYE + "M4 20L20 4",
    # Tools.
    "select": "M6 3.5l13 8-6 1.5-3 6z",
    "pick": "M9 19a8 8 0 1 1 10-10M11 11l4 10 2-4 4-2z",
    "stand": "M12 3v13M8 12l4 4 4-4M5 15a9 3.5 0 1 0 14 0",
    "wall": "M4 3.5l16 3v11l-16 3zM8.5 9l7 .7v4.6l-7 .7z",
    "path": _circle(5, 19, 2)
    + _circle(19, 5, 2)
    + "M7 19h8a3.5 3.5 0 0 0 0-7H9a3.5 3.5 0 0 1 0-7h8",
    "top": _box(4, 4, 16, 16) + "M12 17l-4-8M12 17l4-8",
    "sun": _circle(12, 12, 4)
    + "M12 2.5v2M12 19.5v2M2.5 12h2M19.5 12h2"
    + "M5.3 5.3l1.4 1.4M17.3 17.3l1.4 1.4M5.3 18.7l1.4-1.4M17.3 6.7l1.4-1.4",
    "brush": "M20 4l-9.5 9.5M4 20c3.5.5 7-.5 7-4a3 3 0 0 0-6 0c0 2 0 3-1 4z",
    "sky": "M7 18a4.5 4.5 0 0 1-.5-9 6 6 0 0 1 11.5 1 4 4 0 0 1-.5 8z",
    "land": "M2.5 19l6.5-12 4.5 8 3-4.5 5 8.5z",
    "landmark": "M12 21c-4.5-4.5-7-8-7-11a7 7 0 0 1 14 0c0 3-2.5 6.5-7 11z" + _circle(12, 10, 2.3),
    "length": _box(2.5, 8, 19, 8) + "M7 8v3M12 8v4M17 8v3",
    "background": _box(3, 4, 18, 16) + _circle(12, 10, 3) + "M6 20c1-6 11-6 12 0",
    "compare": _SCREEN + "M12 2.5v19",
    "boxes": "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
    # The output's shapes.
    "source": _box(3, 6, 18, 12) + "M7 12h10",
    "landscape": _box(2.5, 6.5, 19, 11),
    "square": _box(5, 5, 14, 14),
    "vertical": _box(7, 3, 10, 18),
    # Time.
    "play": "M8 5.5l10.5 6.5L8 18.5z",
    "pause": "M7.5 5.5h2v13h-2zM14.5 5.5h2v13h-2z",
    "earlier": "M17 7l-7 5 7 5zM6.5 7v10",
    "later": "M7 7l7 5-7 5zM17.5 7v10",
    "mark_in": "M12 5H7v14h5M11 12h7M15 9l3 3-3 3",
    "mark_out": "M12 5h5v14h-5M13 12H6M9 9l-3 3 3 3",
    "key": "M12 5l7 7-7 7-7-7z",
    "zoom_in": _circle(10.5, 10.5, 6.5) + "M15.5 15.5l5 5M8 10.5h5M10.5 8v5",
    "zoom_out": _circle(10.5, 10.5, 6.5) + "M15.5 15.5l5 5M8 10.5h5",
    "fit": "M3 6v12M21 6v12M7 12h10M9.5 9.5L7 12l2.5 2.5M14.5 9.5L17 12l-2.5 2.5",
    "film": _SCREEN + "M7.5 5v14M16.5 5v14M3 12h4.5M16.5 12H21",
    "sound": "M4 10v4M8 7v10M12 4v16M16 8v8M20 11v2",
    "analysis": "M12 2.5v4M12 17.5v4M2.5 12h4M17.5 12h4" + _circle(12, 12, 6.5),
    # Kinds of object.
    "text": "M5 7.5V5h14v2.5M12 5v14M9 19h6",
    "object": "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
    "picture": _SCREEN + "M3 16l5-5 5 5 3-2.5 5 4",
    "planet": _circle(12, 12, 5.5) + "M6.8 13.5C1 18 3 20 12.5 14.5S22 5.5 16.2 8.3",
    "character": _circle(12, 5, 2.2) + "M12 8.5V14l-3.5 7M12 14l3.5 7M6.5 12L12 9l5.5 3",
}
FILLED = {"record", "stop", "play", "pause", "earlier", "later"}


def give_icon(owner: QAction | QAbstractButton, name: str, colour: str = "") -> None:
    """Without a colour of its own, it follows the theme."""
    owner.setProperty("icon_name", "" if colour else name)
    owner.setIcon(icon(name, colour))


def recolour_icons() -> None:
    for window in QApplication.topLevelWidgets():
        owners: list[QAction | QAbstractButton] = [*window.findChildren(QAction)]
        for owner in [*owners, *window.findChildren(QAbstractButton)]:
            if name := owner.property("icon_name"):
                owner.setIcon(icon(name))


def icon(name: str, colour: str = "") -> QIcon:
    theme = colours()
    if name in ("record", "stop"):
        colour = RED
    return _icon(name, colour or theme.text, colour or theme.accent_text, theme.faint)


@cache
def _icon(name: str, usual: str, checked: str, disabled: str) -> QIcon:
    made = QIcon()
    densities = {screen.devicePixelRatio() for screen in QGuiApplication.screens()}
    for colour, mode, state in (
        (usual, QIcon.Mode.Normal, QIcon.State.Off),
        (usual, QIcon.Mode.Selected, QIcon.State.Off),
        (checked, QIcon.Mode.Normal, QIcon.State.On),
        (disabled, QIcon.Mode.Disabled, QIcon.State.Off),
    ):
        for density in densities:
            made.addPixmap(_drawn(name, colour, density), mode, state)
    return made


@cache
def _drawn(name: str, colour: str, density: float) -> QPixmap:
    drawing = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">'
        f'<path d="{PATHS[name]}" fill="{colour if name in FILLED else "none"}" stroke="{colour}" '
        'stroke-width="1.7" stroke-linecap="round" stroke-linejoin="round"/></svg>'
    )
    pixmap = QPixmap(ICON_SIZE * density)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(drawing.encode())).render(painter)
    pixmap.setDevicePixelRatio(density)
    return pixmap
