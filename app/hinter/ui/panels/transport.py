"""Pause and seek."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QProxyStyle,
    QSlider,
    QStyle,
    QToolButton,
    QWidget,
)

from hinter.runtime.live.session import Session
from hinter.ui.actions import switch
from hinter.ui.clock import clock
from hinter.ui.icons import give_icon

STEPS_PER_S = 100


class _JumpOnClick(QProxyStyle):
    def styleHint(self, hint, *rest):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN002, ANN202
        if hint == QStyle.StyleHint.SH_Slider_AbsoluteSetButtons:
            return Qt.MouseButton.LeftButton.value
        return super().styleHint(hint, *rest)


class Transport(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.pause = switch(self, "Pa&use", session.pause, "Space", "pause")
        self.pause.toggled.connect(lambda on: give_icon(self.pause, "play" if on else "pause"))
        button = QToolButton(autoRaise=True)
        button.setDefaultAction(self.pause)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Time")
        self.slider.setSingleStep(STEPS_PER_S // 2)
        self.slider.setPageStep(5 * STEPS_PER_S)
        self._style = _JumpOnClick()
        self.slider.setStyle(self._style)
        self.slider.valueChanged.connect(self._seek)
        self._clock = QLabel()
        row = QHBoxLayout(self)
        row.setContentsMargins(4, 2, 8, 2)
        for part in (button, self.slider, self._clock):
            row.addWidget(part)
        self.hide()

    def refresh(self, time_s: float) -> None:
        source = self._session.status.source
        duration_s = source.duration_s if source else None
        self.setVisible(bool(duration_s))
        self.pause.setChecked(bool(source and source.paused))
        if duration_s and not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(round(duration_s * STEPS_PER_S))
                self.slider.setValue(round(time_s * STEPS_PER_S))
        self._clock.setText(f"{clock(time_s)} / {clock(duration_s or 0)}")

    def _seek(self, steps: int) -> None:
        self._session.seek(steps / STEPS_PER_S)
