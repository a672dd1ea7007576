"""Starts Qt as every entry point with a window needs it."""

import gc
import os
import sys

from PySide6.QtGui import QIcon, QSurfaceFormat
from PySide6.QtWidgets import QApplication

from hinter.core import resources
from hinter.core.errors import HinterError
from hinter.ui.view.surface import check_opengl, surface_format


def start_qt() -> QApplication:
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise HinterError("Cannot open the window: there is no display. hinter render needs none")
    # Frames pace the drawing, so Qt need not wait its 5 ms for more requests.
    os.environ.setdefault("QT_QPA_UPDATE_IDLE_TIME", "0")
    QSurfaceFormat.setDefaultFormat(surface_format())
    application = QApplication(["hinter"])
    application.setApplicationName("Hinter")
    application.setDesktopFileName("hinter")
    application.setWindowIcon(QIcon(str(resources.ICON)))
    check_opengl()
    gc.freeze()  # or each full collection would walk all that is imported, and pause the picture
    return application
