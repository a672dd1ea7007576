"""One editor for each kind of setting or field, picked from its declaration."""

import math
import typing
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from pydantic.fields import FieldInfo
from PySide6.QtCore import QEvent, QObject, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QColorDialog,
    QComboBox,
    QDoubleSpinBox,
    QFontComboBox,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyle,
    QWidget,
)

from hinter.scene.objects.card import MAX_CHARACTERS
from hinter.scene.settings import DECLARED
from hinter.ui import choices
from hinter.ui.actions import literal
from hinter.ui.theme import colours, give_role

SLIDER_STEPS = 10_000
CHECKS_IN_A_ROW = 2
OnEdit = Callable[[Any], object]


class ValueEditor(QWidget):
    """Calls `edit` for the user's changes only. `in_effect` is what an auto value comes to."""

    def __init__(self, *parts: QWidget) -> None:
        super().__init__()
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(5)
        for part in parts:
            row.addWidget(part)
            part.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            part.installEventFilter(self)
        self.setFocusProxy(parts[0])

    def show_value(self, value: Any, in_effect: float | None = None) -> None:
        raise NotImplementedError

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling the panel must not change what the pointer passes over."""
        if event.type() == QEvent.Type.Wheel and not typing.cast(QWidget, watched).hasFocus():
            event.ignore()
            return True
        return False


class Switch(ValueEditor):
    def __init__(self, edit: OnEdit) -> None:
        self.box = QCheckBox()
        super().__init__(self.box)
        self.box.clicked.connect(lambda: edit(self.box.isChecked()))

    def show_value(self, value: Any, in_effect: float | None = None) -> None:
        self.box.setChecked(value)


class _Swatch(QPushButton):
    colour = QColor()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours().line))
            painter.setBrush(self.colour)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(4.5, 4.5, -4.5, -4.5), 3, 3)


class ColourButton(ValueEditor):
    def __init__(self, edit: OnEdit) -> None:
        self.button = _Swatch()
        self._edit = edit
        super().__init__(self.button)
        self.button.clicked.connect(self._choose)

    def show_value(self, value: Any, in_effect: float | None = None) -> None:
        self.button.colour = QColor(*value)
        self.button.update()

    def _choose(self) -> None:
        if (colour := QColorDialog.getColor(self.button.colour, self)).isValid():
            self._edit((colour.red(), colour.green(), colour.blue()))


class Choice(ValueEditor):
    def __init__(self, edit: OnEdit, titles: dict[Any, str]) -> None:
        self.box = QComboBox()
        super().__init__(self.box)
        self.box.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self._values = list(titles)
        self.box.addItems(list(titles.values()))
        self.box.activated.connect(lambda index: edit(self._values[index]))

    def show_value(self, value: Any, in_effect: float | None = None) -> None:
        self.box.setPlaceholderText("" if value in self._values else str(value))
        self.box.setCurrentIndex(self._values.index(value) if value in self._values else -1)


class ChangingChoice(Choice):
    """`titles` gives those on offer, which may change while Hinter runs."""

    def __init__(self, edit: OnEdit, titles: Callable[[], dict[Any, str]]) -> None:
        super().__init__(edit, {})
        self._titles = titles

    def show_value(self, value: Any, in_effect: float | None = None) -> None:
        titles = self._titles()
        if self._values != list(titles):
            self._values = list(titles)
            self.box.clear()
            self.box.addItems(list(titles.values()))
        super().show_value(value)


class FontFamily(ValueEditor):
    def __init__(self, edit: OnEdit) -> None:
        self.box = QFontComboBox()
        self.box.setEditable(False)
        self.box.setPlaceholderText("Default")
        super().__init__(self.box)
        self.box.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.box.activated.connect(lambda: edit(self.box.currentFont().family()))

    def show_value(self, value: Any, in_effect: float | None = None) -> None:
        self.box.setCurrentIndex(self.box.findText(value) if value else -1)


class Checks(ValueEditor):
    """Any number of names. `titles` gives those on offer, which may change while Hinter runs."""

    def __init__(self, edit: OnEdit, titles: Callable[[], dict[str, str]]) -> None:
        holder = QWidget()
        super().__init__(holder)
        holder.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._grid = QGridLayout(holder)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(0)
        self._edit = edit
        self._titles = titles
        self.boxes: dict[str, QCheckBox] = {}
        for column in range(CHECKS_IN_A_ROW):
            self._grid.setColumnStretch(column, 1)

    def show_value(self, value: Any, in_effect: float | None = None) -> None:
        titles = self._titles()
        if list(titles) != list(self.boxes):
            for box in self.boxes.values():
                box.hide()
                box.deleteLater()
            self.boxes = {name: QCheckBox(literal(title)) for name, title in titles.items()}
            for index, box in enumerate(self.boxes.values()):
                box.clicked.connect(self._take)
                box.setMinimumWidth(1)
                self._grid.addWidget(box, *divmod(index, CHECKS_IN_A_ROW))
        for name, box in self.boxes.items():
            box.setChecked(name in value)

    def _take(self) -> None:
        self._edit([name for name, box in self.boxes.items() if box.isChecked()])


class Named(Choice):
    """What Hinter offers, what the user has opened, and ways to open more."""

    def __init__(self, edit: OnEdit, key: str) -> None:
        ways = {(way, None): way for way in choices.WAYS[key]}
        super().__init__(self._pick, {**choices.offered(key), **ways})
        self._edit = edit
        self._key = key
        self._names: tuple[str, ...] = ()
        self._shown: str | tuple[str, ...] = ""

    def show_value(self, value: Any, in_effect: float | None = None) -> None:
        self._names = names = value if isinstance(value, tuple) else (value,)
        self._shown = names[0] if len(names) == 1 else names
        if self._shown not in self._values:
            self._values.insert(0, self._shown)
            self.box.insertItem(0, ", ".join(map(choices.title_of, names)) or "None")
        super().show_value(self._shown)

    def _pick(self, value: Any) -> None:
        if isinstance(value, tuple) and None in value:
            super().show_value(self._shown)
            if answer := choices.ask(self, self._key, value[0], str(self._shown)):
                self._edit((*self._names, answer) if value[0] == choices.ANOTHER else answer)
        else:
            self._edit(value)


class TextLine(ValueEditor):
    def __init__(self, edit: OnEdit) -> None:
        self.line = QLineEdit(clearButtonEnabled=True)
        super().__init__(self.line)
        self._shown = ""
        self.line.editingFinished.connect(
            lambda: self.line.text() != self._shown and edit(self.line.text())
        )

    def show_value(self, value: Any, in_effect: Any = None) -> None:
        self.line.setPlaceholderText(in_effect or "")
        if value != self._shown or not self.line.hasFocus():
            self._shown = value
            self.line.setText(value)


class TextLines(ValueEditor):
    """Each letter is a change."""

    def __init__(self, edit: OnEdit) -> None:
        self.text = QPlainTextEdit(tabChangesFocus=True)
        super().__init__(self.text)
        self.text.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 16)
        self.text.textChanged.connect(lambda: edit(self.text.toPlainText()[:MAX_CHARACTERS]))

    def show_value(self, value: Any, in_effect: float | None = None) -> None:
        if value != self.text.toPlainText():
            with QSignalBlocker(self.text):
                self.text.setPlainText(value)


class Moment(ValueEditor):
    """A time that is typed, or taken from the frame that shows."""

    def __init__(self, edit: OnEdit, now_s: Callable[[], float], at_zero: str = "") -> None:
        self.spin = QDoubleSpinBox(maximum=1e6, singleStep=0.1, suffix=" s")
        self.now = QPushButton("Now")
        super().__init__(self.spin, self.now)
        self.spin.setSpecialValueText(at_zero)
        self.spin.setKeyboardTracking(False)
        self.spin.valueChanged.connect(edit)
        self.now.clicked.connect(lambda: edit(now_s()))

    def show_value(self, value: Any, in_effect: float | None = None) -> None:
        _show_number(self.spin, value or 0)


def _show_number(spin: QDoubleSpinBox, number: float) -> None:
    """What the user is typing stays, unless the number itself has changed."""
    if round(number, spin.decimals()) != spin.value():
        with QSignalBlocker(spin):
            spin.setValue(number)


class _Slider(QSlider):
    """Its handle jumps to a click, whatever the style."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(0, SLIDER_STEPS)
        self.setSingleStep(SLIDER_STEPS // 100)
        self.setPageStep(SLIDER_STEPS // 10)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            handle_px = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength, None, self)
            along_px, span_px = (
                round(event.position().x() - handle_px / 2),
                self.width() - handle_px,
            )
            self.setValue(
                QStyle.sliderValueFromPosition(
                    0, SLIDER_STEPS, along_px, span_px, self.isRightToLeft()
                )
            )
        super().mousePressEvent(event)


class Number(ValueEditor):
    def __init__(self, edit: OnEdit, declared: FieldInfo) -> None:
        extra = typing.cast(dict[str, Any], declared.json_schema_extra)
        (low, high), unit = extra["limits"], extra["unit"]
        self.slider = _Slider()
        self.spin = QDoubleSpinBox()
        unset, first_value = extra.get("unset") or ("Auto", None)
        self._first_value: float | None = first_value
        self.auto = QCheckBox(unset) if declared.default is None else None
        super().__init__(self.slider, *filter(None, [self.auto]), self.spin)
        self._logarithmic = low > 0 and high / low >= 200
        self._first, self._span = self._along(low), self._along(high) - self._along(low)
        decimals = 2 if high <= 100 or low == 0.01 or unit == "°" else 1
        is_whole = declared.annotation in (int, int | None)
        self.spin.setDecimals(0 if is_whole else decimals)
        self.spin.setRange(low, high)
        self.spin.setSingleStep(0.05 if high <= 10 and not is_whole else 1)
        self.spin.setSuffix(unit if unit == "°" else f" {unit}".rstrip())
        self.spin.setKeyboardTracking(False)
        self.spin.setFixedWidth(self.fontMetrics().horizontalAdvance("50000.0 m") + 12)
        self.spin.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.slider.valueChanged.connect(self._slide)
        self.spin.valueChanged.connect(edit)
        if self.auto:
            give_role(self.auto, "chip")
            self.auto.clicked.connect(lambda auto: edit(None if auto else self.spin.value()))

    def show_value(self, value: Any, in_effect: float | None = None) -> None:
        if self.auto:
            self.auto.setChecked(value is None)
        number = in_effect if value is None else value
        typing_over_auto = value is None and self.spin.hasFocus()
        number = self._first_value if number is None else number
        if number is not None and not typing_over_auto:
            _show_number(self.spin, number)
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                share = (self._along(self.spin.value()) - self._first) / self._span
                self.slider.setValue(round(share * SLIDER_STEPS))

    def _slide(self, steps: int) -> None:
        along = self._first + self._span * steps / SLIDER_STEPS
        self.spin.setValue(math.exp(along) if self._logarithmic else along)

    def _along(self, value: float) -> float:
        return math.log(value) if self._logarithmic else value


class VectorLength(Number):
    """The length of a vector, whose direction stays."""

    def __init__(self, edit: OnEdit, declared: FieldInfo) -> None:
        super().__init__(
            lambda length: edit((self._direction * length).round(4).tolist()), declared
        )
        self._direction = np.array([1.0, 0, 0])

    def show_value(self, value: Any, in_effect: float | None = None) -> None:
        if length := float(np.linalg.norm(value)):
            self._direction = np.divide(value, length)
        super().show_value(length)


class Coordinates(ValueEditor):
    """A position's three coordinates, in metres."""

    def __init__(self, edit: OnEdit) -> None:
        self.spins = [
            QDoubleSpinBox(prefix=f"{axis} ", minimum=-1e6, maximum=1e6) for axis in "XYZ"
        ]
        super().__init__(*self.spins)
        self._shown = [0.0, 0.0, 0.0]
        for index, spin in enumerate(self.spins):
            spin.setSuffix(" m")
            spin.setKeyboardTracking(False)
            spin.setAccessibleName(spin.prefix())
            spin.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            spin.valueChanged.connect(
                lambda value, i=index: edit([*self._shown[:i], value, *self._shown[i + 1 :]])
            )

    def show_value(self, value: Any, in_effect: float | None = None) -> None:
        self._shown = list(value)
        is_far = max(map(abs, value)) >= 100
        for spin, number in zip(self.spins, value, strict=True):
            if spin.decimals() != (decimals := 0 if is_far else 2):
                with QSignalBlocker(spin):
                    spin.setDecimals(decimals)
            spin.setSingleStep(1 if is_far else 0.05)
            _show_number(spin, number)


def editor_for(key: str, edit: OnEdit) -> ValueEditor:
    if key in choices.WAYS:
        return Named(edit, key)
    return plain_editor(DECLARED[key], edit)


def plain_editor(declared: FieldInfo, edit: OnEdit) -> ValueEditor:
    kind = declared.annotation
    if kind is str:
        return TextLine(edit)
    if kind is bool:
        return Switch(edit)
    if kind == bool | None:
        return Choice(edit, {None: "Auto", True: "On", False: "Off"})
    if typing.get_origin(kind) is Literal:
        return Choice(edit, {value: choices.worded(value) for value in typing.get_args(kind)})
    return Number(edit, declared)
