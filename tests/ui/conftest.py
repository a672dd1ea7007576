import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence, QSurfaceFormat
from PySide6.QtWidgets import QMessageBox

from hinter.ui.application import Launch
from hinter.ui.view.surface import surface_format
from hinter.ui.workspaces import Workspace
from tests.footage import town

QSurfaceFormat.setDefaultFormat(surface_format())
LEFT = Qt.MouseButton.LeftButton


class Driver:
    """The real window, as a user sees and handles it."""

    def __init__(self, qtbot, changes):
        self.qtbot, self.launch = qtbot, Launch(changes)
        self.window, self.bridge = self.launch.window, self.launch.bridge
        self.view, self.editor = self.window.view, self.bridge.editor
        if self.window.workspaces.current is Workspace.MODELS:  # where the tests' network leads
            self.window.workspaces.show(Workspace.CREATE)
        self.window.resize(1300, 800)
        self.window.show()
        qtbot.waitExposed(self.window)

    def until(self, condition):
        """The limit only keeps a failure from hanging. A busy machine may need much of it."""
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)

    def ready(self):
        self.until(
            lambda: (
                self.view.state
                and self.view.state.analysis.layers.latest_results
                and not self.view.state.assets.pending
            )
        )
        return self

    def settled(self):
        self.until(lambda: self.view.state.settings == self.editor.settings)
        self.until(lambda: self.bridge.session.scene in (None, self.view.state.scene))

    def trigger(self, action):
        self.until(action.isEnabled)
        action.trigger()
        self.settled()

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
        how = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
        self.window.dropEvent(QDropEvent(QPointF(), *how))

    def press(self, keys):
        """Types a shortcut, or a key for the widget that has the focus."""
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)
        self.qtbot.keySequence(self.window.focusWidget(), QKeySequence(keys))

    def add_title(self):
        self.trigger(
            next(one for one in self.window.adding.menu.actions() if one.text() == "&Title")
        )

    def click(self, point):
        self.qtbot.mouseClick(self.view, LEFT, pos=point)
        self.settled()

    def drag(self, start, *points, on=None):
        self.qtbot.mousePress(on or self.view, LEFT, pos=start)
        for point in points:
            self.qtbot.mouseMove(on or self.view, point)
        self.qtbot.mouseRelease(on or self.view, LEFT, pos=points[-1])
        self.settled()

    def set(self, **changes):
        self.editor.change({key.replace("_", ".", 1): value for key, value in changes.items()})
        self.settled()

    def screen(self):
        """The whole view's pixels, once every object is drawn."""
        while True:
            pixels = self.view.pixels()[..., :3]
            if self.view.is_whole:
                return pixels
            self.until(lambda: self.view.is_whole)

    def picture(self):
        """The picture in the view, at the source's size."""
        scale = self.view.devicePixelRatioF()
        left, top, width, height = (round(v * scale) for v in self.view.picture_rect().getRect())
        shown = Image.fromarray(self.screen()[top : top + height, left : left + width])
        return np.asarray(shown.resize(self.view.state.frame.size, Image.Resampling.BILINEAR))

    def masks(self):
        return self.view.state.analysis.layers.masks

    def message(self):
        banner = self.window.overlay.message
        return banner.label.text() if banner.isVisible() else ""

    def close(self):
        self.window.close()
        self.launch.saved_settings.save()


@pytest.fixture
def photo(odd_folder):
    Image.fromarray(town((960, 540))[0]).save(odd_folder / "town.png")
    return odd_folder / "town.png"


@pytest.fixture
def start(qtbot, key_model, photo, tmp_path, monkeypatch):
    drivers = []
    # A question that a test does not answer must not wait for ever.
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Discard)

    def launch(bare=False, **changes):
        usual = {
            "source.name": str(photo),
            "model.names": [key_model],
            "output.folder": str(tmp_path / "made"),
            "output.countdown_s": 0,
            "output.sound": "none",
            "window.adaptive": False,
        }
        given = {key.replace("_", ".", 1): value for key, value in changes.items()}
        drivers.append(Driver(qtbot, given if bare else usual | given))
        return drivers[-1]

    yield launch
    for driver in drivers:
        driver.close()
        driver.window.deleteLater()
