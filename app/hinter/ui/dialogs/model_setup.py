"""The dialog for a model that does not say what it gives, or whose manifest is to be changed."""

from collections import deque
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QComboBox,
    QDialogButtonBox,
    QDoubleSpinBox,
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
    Normalisation,
    Verdict,
    answers_in,
    model_for,
    pointed_at,
    usual_levels,
)
from hinter.inference.sketch import Sketch
from hinter.runtime.live.model_comparison import washed
from hinter.ui.actions import row_of
from hinter.ui.dialogs.preview import Preview, WorkingDialog, pixmap_of

PREVIEW, THUMBNAIL = (560, 320), (132, 74)
KEPT_FRAMES, KEPT_APART_S = 6, 0.5
MAX_LEVEL = 100_000
HINT = (
    "Click the sky or a person, whichever the network finds. Its mask shows in pink. "
    "For another class, type its name under Finds, and then click it."
)
FITS = "Check the mask, and choose another scaling if one looks better."
NOTHING_FITS = (
    "Nothing fits: no usual scaling gives a mask of what you clicked. Click it elsewhere, or "
    "enter the class, order, mean and deviation from the network's documentation."
)
SCALING_TIP = (
    "How pixels are scaled for the network. The figure is its agreement with Hinter's own, "
    "over several frames."
)
LEVELS_TIP = "It gets (level − mean) / deviation, for levels up to 255, in its own order."


class ChannelValues(QWidget):
    """One number for each colour channel."""

    changed = Signal()

    def __init__(self, least: float) -> None:
        super().__init__()
        self.setToolTip(LEVELS_TIP)
        self.boxes = [QDoubleSpinBox() for _ in range(3)]
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for box in self.boxes:
            box.setDecimals(3)
            box.setRange(least, MAX_LEVEL)
            box.valueChanged.connect(self.changed)
            row.addWidget(box)

    def values(self) -> tuple[float, ...]:
        return tuple(box.value() for box in self.boxes)

    def show_values(self, values: tuple[float, ...]) -> None:
        for box, value in zip(self.boxes, values, strict=True):
            box.setValue(value)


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
        self.setWindowTitle("What does this network give?")
        self._sketch = sketch
        self._newest = newest
        self._saved = saved
        self._usual = usual_levels(sketch)
        self._models: dict[Answers, LoadedModel] = {}
        self._shown: tuple[Answers, Frame] | None = None
        self._frames: deque[Frame] = deque(maxlen=KEPT_FRAMES)
        self.preview = Preview()
        self.layer = QComboBox()
        self.label = QSpinBox()
        self.order = QComboBox()
        self.mean = ChannelValues(-MAX_LEVEL)
        self.std = ChannelValues(0.001)
        self.scalings = {name: QToolButton() for name in self._usual}
        self.name = QLineEdit(saved.name if saved else sketch.file.stem)
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Save | kinds.Cancel)
        self._save_button = self.buttons.button(kinds.Save)
        self._lay_out()
        self._connect()
        self._show_levels(next(iter(self._usual.values())))
        if saved:
            self._show_answers(answers_in(saved))

    def answers(self) -> Answers:
        return Answers(
            layer=self.layer.currentText().strip().lower() or self.layer.itemText(0),
            label=self.label.value(),
            levels=Normalisation(self.mean.values(), self.std.values()),
            order="bgr" if self.order.currentText() == "BGR" else "rgb",
        )

    def refresh(self) -> None:
        answers = self.answers()
        frame = self._newest()
        shown = self._shown
        if not frame or (shown and shown[0] == answers and shown[1].image is frame.image):
            return
        self._shown = answers, frame
        small = _previewed(frame)
        if not self._frames or abs(frame.time_s - self._frames[0].time_s) > KEPT_APART_S:
            self._frames.appendleft(small)
        self.start(partial(self._pictures, answers, small), partial(self._show_pictures, answers))

    def _lay_out(self) -> None:
        sketch = self._sketch
        self.remark.setText(HINT)
        self.preview.setCursor(Qt.CursorShape.CrossCursor)
        self.preview.setFixedSize(*PREVIEW)
        self.layer.setEditable(True)
        self.layer.addItems(list(LAYERS.masks if sketch.has_classes else LAYERS))
        self.label.setMaximum(MAX_CLASS if sketch.decoder == "labels" else sketch.channels - 1)
        self.label.setEnabled(sketch.has_classes)
        self.order.addItems(["RGB", "BGR"])
        for levels in (self.mean, self.std):
            levels.setEnabled(not sketch.scaling)  # A model that takes bytes scales them itself.
        form = QFormLayout(self)
        form.setSizeConstraint(QFormLayout.SizeConstraint.SetFixedSize)
        form.addRow(self.remark)
        form.addRow(row_of(None, self.preview, None))
        form.addRow(self._scalings_row())
        form.addRow("Finds", self.layer)
        form.addRow("Class", self.label)
        form.addRow("Order", self.order)
        form.addRow("Mean", self.mean)
        form.addRow("Deviation", self.std)
        form.addRow("Name", self.name)
        form.addRow(self.buttons)

    def _scalings_row(self) -> QHBoxLayout:
        row = QHBoxLayout()
        for name, button in self.scalings.items():
            button.setText(name)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setIconSize(QSize(*THUMBNAIL))
            button.setToolTip(SCALING_TIP)
            button.setCheckable(True)
            button.clicked.connect(partial(self._show_levels, self._usual[name]))
            row.addWidget(button)
        return row

    def _connect(self) -> None:
        self.preview.clicked.connect(self._point)
        self.buttons.accepted.connect(self._save)
        self.buttons.rejected.connect(self.reject)
        for changed in (
            self.layer.currentTextChanged,
            self.label.valueChanged,
            self.order.currentTextChanged,
            self.mean.changed,
            self.std.changed,
        ):
            changed.connect(self._on_answers)

    def _on_answers(self, *_: object) -> None:
        self._save_button.setEnabled(True)
        levels = self.answers().levels
        for name, button in self.scalings.items():
            button.setChecked(self._usual[name] == levels)

    def _point(self, x: float, y: float) -> None:
        if self._shown:
            frames = [_previewed(self._shown[1]), *list(self._frames)[1:]]
            self.remark.setText("Trying each scaling…")
            work = partial(pointed_at, self._sketch, frames, (x, y), self.answers())
            self.start(work, self._show_verdict)

    def _show_verdict(self, verdict: Verdict) -> None:
        if verdict.fits:
            self._show_answers(verdict.answers)
        for name, button in self.scalings.items():
            share = verdict.agreements.get(self._usual[name])
            button.setText(name if share is None else f"{name}: {share:.0%}")
        self.remark.setText(FITS if verdict.fits else NOTHING_FITS)
        self._save_button.setEnabled(verdict.fits)

    def _show_answers(self, answers: Answers) -> None:
        self.layer.setCurrentText(answers.layer)
        self.label.setValue(answers.label)
        self.order.setCurrentText(answers.order.upper())
        self._show_levels(answers.levels)

    def _show_levels(self, levels: Normalisation, *_: object) -> None:
        self.mean.show_values(levels.mean)
        self.std.show_values(levels.std)
        self._on_answers()

    def _pictures(self, answers: Answers, frame: Frame) -> dict[Normalisation, np.ndarray]:
        each = {answers, *(answers._replace(levels=levels) for levels in self._usual.values())}
        self._models = {one: self._models.get(one) or model_for(self._sketch, one) for one in each}
        pictures = {}
        for one, model in self._models.items():
            layer = model(frame).layers[one.layer]
            found = layer.confidence
            if isinstance(layer.distance_m, np.ndarray):
                found = np.minimum(1 / layer.distance_m, 1)
            pictures[one.levels] = washed(frame.image, layer.over_frame(found))
        return pictures

    def _show_pictures(
        self, answers: Answers, pictures: Mapping[Normalisation, np.ndarray]
    ) -> None:
        self.preview.show_picture(pictures[answers.levels])
        for name, button in self.scalings.items():
            picture = pictures[self._usual[name]]
            small = resized(picture, size_within(size_of(picture), THUMBNAIL))
            button.setIcon(QIcon(pixmap_of(small)))

    def _save(self) -> None:
        name = self.name.text().strip()
        try:
            manifest = self.answers().manifest(self._sketch, self._saved)
            catalogue.add(manifest.model_copy(update={"name": name}))
        except HinterError as error:
            self.remark.setText(str(error))
            return
        self.added.emit(name)
        self.accept()


def _previewed(frame: Frame) -> Frame:
    return Frame(resized(frame.image, size_within(frame.size, PREVIEW)), time_s=frame.time_s)
