"""Takes the README's picture of the window. Run it under `xvfb-run -s "-screen 0 1600x900x24"`."""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QSurfaceFormat
from PySide6.QtWidgets import QApplication

from app.ui.application import Launch
from app.ui.view import surface_format

PICTURE = Path(__file__).parents[1] / "docs" / "window.jpg"


def take() -> None:
    launch.window.grab().save(str(PICTURE), quality=88)
    launch.window.close()


with tempfile.TemporaryDirectory() as os.environ["HINTER_CONFIG_DIR"]:
    QSurfaceFormat.setDefaultFormat(surface_format())
    application = QApplication(["hinter"])
    launch = Launch({"source.name": "demo"})
    launch.window.resize(1400, 680)
    launch.window.show()
    QTimer.singleShot(6500, take)
    application.exec()
