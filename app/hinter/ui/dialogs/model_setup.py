"""The dialog for a model that does not say what it gives, or whose manifest is to be changed."""

from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QComboBox,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QSpinBox,
    QToolButton,
    QWidget,
)

from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.images import resized, size_of, size_within
from hinter.core.layers import LAYERS
from hinter.inference import catalogue
from hinter.inference.manifest import MAX_CLASS, Manifest
from hinter.inference.model import LoadedModel
from hinter.inference.pointing import (
    Answers,
    agreements,
    answers_in,
    model_for,
    pointed_at,
    scalings_of,
)
from hinter.inference.sketch import Scaling, Sketch
from hinter.runtime.live.model_comparison import washed
from hinter.ui.dialogs.preview import Preview, WorkingDialog, pixmap_of

PREVIEW, THUMBNAIL = (560, 360), (132, 90)
KEPT_FRAMES, KEPT_APART_S = 6, 0.5
HINT = "Click the sky or a person, whichever the model finds. Its mask shows in pink."
SCALING_TIP = (
    "How pixels are scaled for the model. The figure is its agreement with Hinter's own network, "
    "over several frames."
)


class ModelSetup(WorkingDialog):
    added = Signal(str)

    def __init__(
        self,
        parent: QWidget,
        sketch: Sketch,
        newest: Callable[[], Frame | None],
        saved: Manifest | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("What does this model give?")
        self._sketch, self._newest, self._saved = sketch, newest, saved
        self._models: dict[Answers, LoadedModel] = {}
        self._shown: tuple[Answers, Frame] | None = None
        self._frames: deque[Frame] = deque(maxlen=KEPT_FRAMES)
        self.preview, self.layer, self.label = Preview(), QComboBox(), QSpinBox()
        self.scalings = {name: QToolButton() for name in scalings_of(sketch)}
        self.name = QLineEdit(saved.name if saved else sketch.file.stem)
        self._lay_out()
        self.preview.clicked.connect(self._point)
        if saved:
            self._show_answers(answers_in(saved))

    def answers(self) -> Answers:
        scaling = next(name for name, button in self.scalings.items() if button.isChecked())
        return Answers(self.layer.currentText(), self.label.value(), scaling)

    def refresh(self) -> None:
        answers, frame, shown = self.answers(), self._newest(), self._shown
        if not frame or (shown and shown[0] == answers and shown[1].image is frame.image):
            return
        self._shown = answers, frame
        small = Frame(resized(frame.image, size_within(frame.size, PREVIEW)), time_s=frame.time_s)
        if not self._frames or abs(frame.time_s - self._frames[0].time_s) > KEPT_APART_S:
            self._frames.appendleft(small)
        self.start(partial(self._pictures, answers, small), partial(self._show_pictures, answers))

    def _lay_out(self) -> None:
        sketch, single = self._sketch, not self._sketch.has_classes
        self.remark.setText(HINT)
        self.preview.setCursor(Qt.CursorShape.CrossCursor)
        self.preview.setFixedSize(*PREVIEW)
        self.layer.addItems(list(LAYERS if single else LAYERS.masks))
        self.label.setMaximum(MAX_CLASS if sketch.decoder == "labels" else sketch.channels - 1)
        self.label.setEnabled(not single)
        row = QHBoxLayout()
        for name, button in self.scalings.items():
            button.setText(name)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setIconSize(QSize(*THUMBNAIL))
            button.setToolTip(SCALING_TIP)
            button.setStyleSheet("QToolButton:checked { border: 3px solid palette(highlight) }")
            button.setCheckable(True)
            button.setAutoExclusive(True)
            row.addWidget(button)
        next(iter(self.scalings.values())).setChecked(True)
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Save | kinds.Cancel)
        self.buttons.accepted.connect(self._save)
        self.buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.setSizeConstraint(QFormLayout.SizeConstraint.SetFixedSize)
        form.addRow(self.remark)
        form.addRow(self.preview)
        form.addRow(row)
        for title, widget in {"Finds": self.layer, "Class": self.label, "Name": self.name}.items():
            form.addRow(title, widget)
        form.addRow(self.buttons)

    def _point(self, x: float, y: float) -> None:
        if not self._shown:
            return
        frame, now, frames = self._shown[1], self.answers(), list(self._frames)

        def work() -> tuple[Answers, dict[Scaling, float]]:
            answers = pointed_at(self._sketch, frame, (x, y), now)
            return answers, agreements(self._sketch, frames, answers)

        self.remark.setText("Trying each scaling…")
        self.start(work, lambda outcome: self._show_verdict(*outcome))

    def _show_verdict(self, answers: Answers, agreement: dict[Scaling, float]) -> None:
        best = max(agreement, key=agreement.__getitem__, default=answers.scaling)
        self._show_answers(answers._replace(scaling=best))
        for name, share in agreement.items():
            self.scalings[name].setText(f"{name}: {share:.0%}")
        self.remark.setText("Check the mask, and choose another scaling if one looks better.")

    def _show_answers(self, answers: Answers) -> None:
        self.layer.setCurrentText(answers.layer)
        self.label.setValue(answers.label)
        if button := self.scalings.get(answers.scaling):
            button.setChecked(True)

    def _pictures(self, answers: Answers, frame: Frame) -> dict[Scaling, np.ndarray]:
        each = [answers._replace(scaling=scaling) for scaling in self.scalings]
        self._models = {one: self._models.get(one) or model_for(self._sketch, one) for one in each}
        pictures = {}
        for one, model in self._models.items():
            layer = model(frame).layers[one.layer]
            found = layer.confidence
            if isinstance(layer.distance_m, np.ndarray):
                found = np.minimum(1 / layer.distance_m, 1)
            pictures[one.scaling] = washed(frame.image, layer.over_frame(found))
        return pictures

    def _show_pictures(self, answers: Answers, pictures: dict[Scaling, np.ndarray]) -> None:
        self.preview.show_picture(pictures[answers.scaling])
        for scaling, picture in pictures.items():
            small = resized(picture, size_within(size_of(picture), THUMBNAIL))
            self.scalings[scaling].setIcon(QIcon(pixmap_of(small)))

    def _save(self) -> None:
        manifest, name = (
            self.answers().manifest(self._sketch, self._saved),
            self.name.text().strip(),
        )
        try:
            catalogue.add(manifest.model_copy(update={"name": name}))
        except HinterError as error:
            self.remark.setText(str(error))
            return
        self.added.emit(name)
        self.accept()
