"""The dialog for a model that does not say what it gives. A worker thread runs the model."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import cast

import cv2
import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPixmap
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLabel,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from app.core.errors import HinterError
from app.core.frame import Frame
from app.core.images import resized, size_of, size_within
from app.core.layers import LAYERS, MASKS
from app.inference import catalogue
from app.inference.manifest import MAX_CLASS
from app.inference.model import Model
from app.inference.pointing import Answers, model_for, pointed_at
from app.inference.sketch import SCALINGS, Scaling, Sketch

PREVIEW = (560, 360)
WASH = np.array([255, 40, 150], np.float32)
HINT = "Click the sky or a person, whichever the model finds. Its mask shows in pink."


class Preview(QLabel):
    clicked = Signal(float, float)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(event.position().x() / self.width(), event.position().y() / self.height())


class ModelSetup(QDialog):
    added = Signal(str)
    _done = Signal(object)

    def __init__(self, parent: QWidget, sketch: Sketch, newest: Callable[[], Frame | None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("What does this model give?")
        self._sketch, self._newest = sketch, newest
        self._worker = ThreadPoolExecutor(1, "inference")
        self._jobs = 0
        self._model: tuple[Answers, Model] | None = None
        self._shown: tuple[Answers, Frame] | None = None
        self.preview, self.remark = Preview(), QLabel(HINT, wordWrap=True)
        self.layer, self.scaling, self.label = QComboBox(), QComboBox(), QSpinBox()
        self.name = QLineEdit(sketch.file.stem)
        self._lay_out()
        self.preview.clicked.connect(self._point)
        self._done.connect(self._take)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._refresh)
        self._timer.start()
        self.finished.connect(self._timer.stop)
        self.finished.connect(lambda: self._worker.shutdown(wait=False, cancel_futures=True))

    def _lay_out(self) -> None:
        sketch = self._sketch
        self.remark.setTextFormat(Qt.TextFormat.PlainText)
        self.preview.setCursor(Qt.CursorShape.CrossCursor)
        self.preview.setFixedSize(*PREVIEW)
        single = not sketch.has_classes
        self.layer.addItems(list(LAYERS if single else MASKS))
        self.scaling.addItems([sketch.scaling] if sketch.scaling else list(SCALINGS))
        self.label.setMaximum(MAX_CLASS if sketch.decoder == "labels" else sketch.channels - 1)
        self.label.setEnabled(not single)
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Save | kinds.Cancel)
        self.buttons.accepted.connect(self._save)
        self.buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.setSizeConstraint(QFormLayout.SizeConstraint.SetFixedSize)
        form.addRow(self.remark)
        form.addRow(self.preview)
        rows = {
            "Finds": self.layer,
            "Class": self.label,
            "Scaling": self.scaling,
            "Name": self.name,
        }
        for title, widget in rows.items():
            form.addRow(title, widget)
        form.addRow(self.buttons)

    def answers(self) -> Answers:
        scaling = cast(Scaling, self.scaling.currentText())
        return Answers(self.layer.currentText(), self.label.value(), scaling)

    def _start(self, work: Callable[[], object]) -> None:
        def run() -> None:
            try:
                self._done.emit(work())
            except HinterError as error:
                self._done.emit(error)

        self._jobs += 1
        self._worker.submit(run)

    def _take(self, outcome: object) -> None:
        self._jobs -= 1
        if isinstance(outcome, Answers):
            self.layer.setCurrentText(outcome.layer)
            self.label.setValue(outcome.label)
            self.scaling.setCurrentText(outcome.scaling)
        elif isinstance(outcome, QImage):
            self.preview.setPixmap(QPixmap.fromImage(outcome))
            self.preview.setFixedSize(outcome.size())
        else:
            self.remark.setText(str(outcome))

    def _point(self, x: float, y: float) -> None:
        if self._shown:
            frame, now = self._shown[1], self.answers()
            self._start(lambda: pointed_at(self._sketch, frame, (x, y), now))

    def _refresh(self) -> None:
        answers, frame, shown = self.answers(), self._newest(), self._shown
        if (
            frame
            and not self._jobs
            and not (shown and shown[0] == answers and shown[1].image is frame.image)
        ):
            self._shown = answers, frame
            self._start(lambda: self._picture(answers, frame))

    def _picture(self, answers: Answers, frame: Frame) -> QImage:
        if not self._model or self._model[0] != answers:
            self._model = answers, model_for(self._sketch, answers)
        layer = self._model[1](frame).layers[answers.layer]
        found = layer.confidence
        if isinstance(layer.distance_m, np.ndarray):
            found = np.minimum(1 / layer.distance_m, 1)
        image = resized(frame.image, size_within(frame.size, PREVIEW))
        share = 0.6 * cv2.resize(layer.over_frame(found), size_of(image))[..., None]
        washed = (image + (WASH - image) * share).astype(np.uint8)
        return QImage(
            washed.data, *size_of(washed), washed.strides[0], QImage.Format.Format_RGB888
        ).copy()

    def _save(self) -> None:
        manifest = self.answers().manifest(self._sketch)
        try:
            catalogue.add(manifest.model_copy(update={"name": self.name.text().strip()}))
        except HinterError as error:
            self.remark.setText(str(error))
            return
        self.added.emit(self.name.text().strip())
        self.accept()
