"""The bundled scenes as thumbnails, drawn on the picture that is playing."""

from collections.abc import Collection

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QDialog, QListView, QListWidget, QListWidgetItem, QVBoxLayout

from hinter.compose.compose import compose
from hinter.compose.notices import scene_notice
from hinter.core.layers import DEPTH
from hinter.editing.editor import Editor
from hinter.runtime.live.previews import imagined, preview
from hinter.scene.scene_file import load_scene
from hinter.ui import choices
from hinter.ui.dialogs.preview import pixmap_of
from hinter.ui.view.view import View

ORDER = (
    "wind-farm",
    "orbit",
    "garden",
    "title",
    "moonrise",
    "balloons",
    "marker",
    "hands",
    "room",
    "empty",
)
THUMBNAIL = QSize(256, 144)
NAME = Qt.ItemDataRole.UserRole


class Gallery(QDialog):
    """One thumbnail is drawn at a time, so the picture behind it plays on."""

    def __init__(self, view: View, editor: Editor, layers_given: Collection[str]) -> None:
        super().__init__(view.window())
        self.setWindowTitle("Scenes")
        self._view, self._editor, self._state = view, editor, view.state
        self._has_depth = DEPTH in layers_given
        self.list = QListWidget()
        self.list.setViewMode(QListView.ViewMode.IconMode)
        self.list.setMovement(QListView.Movement.Static)
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.list.setIconSize(THUMBNAIL)
        self.list.setGridSize(cell := THUMBNAIL + QSize(16, 3 * self.fontMetrics().lineSpacing()))
        blank = QPixmap(THUMBNAIL)
        blank.fill(self.palette().mid().color())
        for name in ORDER:
            QListWidgetItem(QIcon(blank), choices.worded(name), self.list).setData(NAME, name)
        for signal in (self.list.itemClicked, self.list.itemActivated):
            signal.connect(self._choose)
        QVBoxLayout(self).addWidget(self.list)
        self.resize(3 * cell.width() + 48, 3 * cell.height() + 36)
        self.drawn = 0
        self._timer = QTimer(self, interval=30)
        self._timer.timeout.connect(self._draw_next)
        self._timer.start()
        self.finished.connect(self._timer.stop)

    def _draw_next(self) -> None:
        if not self._state or self.drawn == len(ORDER):
            self._timer.stop()
            return
        item, self.drawn = self.list.item(self.drawn), self.drawn + 1
        with self._editor.reporting():
            state = preview(self._state, load_scene(item.data(NAME)))
            notice = scene_notice(state, compose(state), state.analysis.layers.masks)
            pixels = self._view.image(compose(imagined(state) if notice else state))
            item.setIcon(QIcon(pixmap_of(pixels)))
            lacking = notice and notice.text.partition(":")[0]
            if DEPTH in state.scene.needs:  # which a thumbnail does without
                lacking = None if self._has_depth else "Needs a depth model"
            if lacking:
                item.setText(f"{item.text()}\n({lacking})")

    def _choose(self, item: QListWidgetItem) -> None:
        if self.isVisible():
            self.accept()
            self._editor.change({"scene.name": item.data(NAME)}, object())
