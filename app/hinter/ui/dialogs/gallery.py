"""The bundled scenes as thumbnails, drawn on the picture that is playing."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QDialog, QVBoxLayout

from hinter.compose.compose import compose
from hinter.compose.notices import scene_notice
from hinter.core.layers import DEPTH
from hinter.editing.editor import Editor
from hinter.runtime.live.previews import imagined, preview
from hinter.scene.scene_file import load_scene
from hinter.ui import choices
from hinter.ui.dialogs.preview import pixmap_of
from hinter.ui.tiles import TileButton, grid_of
from hinter.ui.view.view import View

ORDER = (
    "wind-farm",
    "orbit",
    "stroll",
    "garden",
    "title",
    "skyline",
    "moonrise",
    "balloons",
    "marker",
    "hands",
    "room",
    "empty",
)
THUMBNAIL = QSize(224, 126)
COLUMNS = 4


class Gallery(QDialog):
    """One thumbnail is drawn at a time, so the picture behind it plays on."""

    def __init__(self, view: View, editor: Editor, layers_given: Collection[str]) -> None:
        super().__init__(view.window())
        self.setWindowTitle("Scenes")
        self._view = view
        self._editor = editor
        self._state = view.state
        self._has_depth = DEPTH in layers_given
        self.tiles = {
            name: TileButton(choices.worded(name), THUMBNAIL, lines=2, crops=False)
            for name in ORDER
        }
        for name, tile in self.tiles.items():
            tile.clicked.connect(partial(self._choose, name))
        column = QVBoxLayout(self)
        column.setContentsMargins(16, 16, 8, 8)
        column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        column.addWidget(grid_of(list(self.tiles.values()), COLUMNS, spacing=10))
        self.drawn = 0
        self._timer = QTimer(self, interval=30)
        self._timer.timeout.connect(self._draw_next)
        self._timer.start()
        self.finished.connect(self._timer.stop)

    def _draw_next(self) -> None:
        if not self._state or self.drawn == len(ORDER):
            self._timer.stop()
            return
        name = ORDER[self.drawn]
        tile = self.tiles[name]
        self.drawn += 1
        with self._editor.reporting():
            state = preview(self._state, load_scene(name))
            notice = scene_notice(state, compose(state), state.analysis.layers.masks)
            pixels = self._view.image(compose(imagined(state) if notice else state))
            lacking = notice and notice.text.partition(":")[0]
            if DEPTH in state.scene.needs:  # which a thumbnail does without
                lacking = None if self._has_depth else "Needs a network that gives depth"
            tile.caption += f"\n{lacking or ''}"
            tile.picture = tile.fitted(pixmap_of(pixels))
            tile.update()

    def _choose(self, name: str, *_: object) -> None:
        self.accept()
        self._editor.change({"scene.name": name}, object())
