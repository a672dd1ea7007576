"""The first minute: what is playing and why, examples that move, and recent work."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QHideEvent, QImageReader, QPixmap, QShowEvent

from hinter.core import resources
from hinter.sources.opening import DEMOS, is_camera
from hinter.ui import choices
from hinter.ui.actions import action, button, literal, remark
from hinter.ui.bridge import SessionBridge
from hinter.ui.controllers.opening import Opening
from hinter.ui.panels.page import PanelPage
from hinter.ui.tiles import TileButton

PICTURE = QSize(148, 74)
FRAME_MS = 100
MOST_RECENT = 4
CAMERA = ""


class Example(NamedTuple):
    """`scripts/pictures.py` makes its moving picture, which has the scene's name."""

    scene: str
    source: str
    title: str


EXAMPLES = (
    Example("orbit", CAMERA, "Planets behind your head"),
    Example("skyline", "demo", "A title behind the hills"),
    Example("stroll", "demo-walk", "A robot behind a bench"),
    Example("wind-farm", "demo", "Turbines on the skyline"),
    Example("moonrise", "demo", "The moon behind trees"),
)


class _MovingTile(TileButton):
    """It decodes each frame when that is first due, and keeps it."""

    def __init__(self, example: Example) -> None:
        super().__init__(example.title, PICTURE)
        self._file = resources.EXAMPLES / f"{example.scene}.webp"
        self._reader: QImageReader | None = None
        self._frames: list[QPixmap] = []
        self._number = -1

    def advance(self) -> None:
        self._reader = self._reader or QImageReader(str(self._file))
        self._number += 1
        if self._number == len(self._frames) < self._reader.imageCount():
            self._frames.append(self.fitted(QPixmap.fromImage(self._reader.read())))
        if self._frames:
            self._number %= len(self._frames)
            self.show_picture(self._frames[self._number])

    def forget(self) -> None:
        self._reader = None
        self._frames = []
        self._number = -1


class Examples(PanelPage):
    """`on_camera` is called when the camera's example has been chosen."""

    def __init__(
        self, bridge: SessionBridge, opening: Opening, on_camera: Callable[[], object]
    ) -> None:
        super().__init__()
        self._bridge = bridge
        self._on_camera = on_camera
        self._cameras = choices.cameras()
        self.moves = True
        self.said = remark()
        self.tiles = {example.scene: _MovingTile(example) for example in EXAMPLES}
        self.column.setContentsMargins(10, 10, 0, 8)
        self.column.setSpacing(7)
        self.said.setFixedWidth(PICTURE.width())
        self.column.addWidget(self.said)
        needs_camera_last = sorted(EXAMPLES, key=lambda one: not (one.source or self._cameras))
        for example in needs_camera_last:
            tile = self.tiles[example.scene]
            tile.clicked.connect(partial(self._open, example))
            if example.source == CAMERA and not self._cameras:
                tile.setEnabled(False)
                tile.caption = "Planets: needs a camera"
            self.column.addWidget(tile)
        self.column.addWidget(button(opening.scenes, flat=True))
        self.recent = [
            action(self, literal(Path(name).name), partial(opening.reopen, name), icon="open")
            for name in opening.recent()[:MOST_RECENT]
        ]
        if self.recent:
            self.column.addWidget(remark("Recent", "heading"))
        for one in self.recent:
            made = button(one, flat=True)
            made.setMaximumWidth(PICTURE.width())
            self.column.addWidget(made)
        self.column.addStretch()
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self._advance)

    def refresh(self) -> None:
        if self._bridge.status.source:
            self.said.setText(self._explained(self._bridge.editor.settings.source.name))

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()
        for tile in self.tiles.values():
            tile.forget()

    def _advance(self) -> None:
        """The window's own first picture comes before them."""
        if self._bridge.editor.seen:
            for tile in self.tiles.values():
                if self.moves or tile.picture.isNull():
                    tile.advance()

    def _open(self, example: Example) -> None:
        editor = self._bridge.editor
        playing = editor.settings.source.name
        changes = {"scene.name": example.scene}
        source = example.source or (playing if is_camera(playing) else next(iter(self._cameras)))
        if source != playing:
            changes["source.name"] = source
        editor.change(changes, object())
        if example.source == CAMERA and editor.settings.scene.name == example.scene:
            self._on_camera()

    def _explained(self, source: str) -> str:
        """Each takes two lines, so that the examples stay where they are."""
        if source in DEMOS:
            why = "Open a video of your own." if self._cameras else "No camera was found."
            return f"This is a drawn demo.\n{why}"
        if is_camera(source):
            return "Your camera is on.\nNo picture leaves here."
        return "Choose an example,\nand make it your own."
