"""Two models side by side, on the frame that the window shows."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QTableWidget

from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.images import resized, size_within
from hinter.core.layers import LAYERS, PERSON
from hinter.editing.editor import Editor
from hinter.editing.placement import is_of_a_person
from hinter.inference import catalogue
from hinter.inference.catalogue import DEFAULT_MODEL
from hinter.runtime.live.model_comparison import ModelComparison, ModelScore, file_of, side_by_side
from hinter.scene.settings import ModelSettings
from hinter.ui.dialogs.preview import Preview, WorkingDialog
from hinter.ui.dialogs.tables import fill
from hinter.ui.editors import Named
from hinter.ui.view.view import View

ROOM = (768, 432)
TITLES = ("Side", "Network", "Time, ms", "Finds, % of the frame", "IoU, %", "Edge error, %")
NO_LABELS = "For scores, open a photo or a folder of frames with a label PNG beside each."


class ComparisonDialog(WorkingDialog):
    def __init__(self, view: View, editor: Editor) -> None:
        super().__init__(view.window())
        self.setWindowTitle("Compare two networks")
        self._view = view
        self._editor = editor
        self._comparison: tuple[object, ModelComparison] | None = None
        self._asked: tuple[object, np.ndarray] | None = None
        self._judged: tuple[np.ndarray, list[ModelScore]] | None = None
        self._divider = 0.5
        at_hand = [*editor.settings.model.names[:1], *filter(_is_here, catalogue.named())]
        names = [*dict.fromkeys(at_hand), DEFAULT_MODEL]
        self.names = names[:2]
        self.sides = [Named(partial(self._choose, side), "model.names") for side in range(2)]
        for side, name in zip(self.sides, self.names, strict=True):
            side.show_value(name)
        self.layer = QComboBox()
        self.preview = Preview()
        self.table = QTableWidget()
        self.layer.addItems(
            list((view.state.analysis.layers.table if view.state else LAYERS).masks)
        )
        if view.state and is_of_a_person(view.state.analysis.layers.latest_results):
            self.layer.setCurrentText(PERSON)
        self.disputes = QCheckBox("Show where they &disagree, in yellow")
        self.disputes.setChecked(True)
        self._lay_out()
        for signal in (self.preview.clicked, self.preview.dragged):
            signal.connect(self._divide)
        self.disputes.toggled.connect(self._draw)

    def refresh(self) -> None:
        if not (state := self._view.state):
            return
        wanted, frame = (
            (tuple(self.names), self.layer.currentText(), state.settings.source.name),
            state.frame,
        )
        if not (self._asked and self._asked[0] == wanted and self._asked[1] is frame.image):
            self._asked = wanted, frame.image
            self.start(partial(self._judge, wanted, frame, state.settings.model), self._show)

    def _lay_out(self) -> None:
        self.preview.setCursor(Qt.CursorShape.SplitHCursor)
        self.preview.setFixedSize(*ROOM)
        self.table.setFixedHeight(6 * self.fontMetrics().lineSpacing())
        self.table.setMinimumWidth(600)
        form = QFormLayout(self)
        form.setSizeConstraint(QFormLayout.SizeConstraint.SetFixedSize)
        for title, widget in zip(
            ("&Left", "&Right", "La&yer"), (*self.sides, self.layer), strict=True
        ):
            form.addRow(title, widget)
        for whole in (self.preview, self.disputes, self.table, self.remark):
            form.addRow(whole)

    def _choose(self, side: int, name: str | tuple[str, ...]) -> None:
        self.names[side] = name if isinstance(name, str) else name[-1]
        self.sides[side].show_value(self.names[side])
        self.remark.setText("Loading…")

    def _judge(
        self, wanted: tuple[Any, str, str], frame: Frame, settings: ModelSettings
    ) -> tuple[np.ndarray, list[ModelScore], int]:
        names, layer, source = wanted
        if not self._comparison or self._comparison[0] != wanted:
            self._comparison = wanted, ModelComparison(names, layer, settings.device)
        comparison = self._comparison[1]
        verdicts = comparison.judge(frame, file_of(source, frame))
        return resized(frame.image, size_within(frame.size, ROOM)), verdicts, len(comparison.scored)

    def _show(self, outcome: tuple[np.ndarray, list[ModelScore], int]) -> None:
        image, verdicts, scored = outcome
        self._judged = image, verdicts
        rows = [
            [side, one.name]
            + [f"{v:.1f}" for v in (one.ms, 100 * one.mask.mean(), *(one.scores or {}).values())]
            for side, one in zip(("Left", "Right"), verdicts, strict=True)
        ]
        fill(self.table, TITLES[: len(rows[0])], rows)
        disputed = np.mean(verdicts[0].mask != verdicts[1].mask)
        labels = f"Labelled frames scored so far: {scored}." if scored else NO_LABELS
        self.remark.setText(f"They disagree on {disputed:.1%} of the frame. {labels}")
        self._draw()

    def _divide(self, across: float, down: float) -> None:
        self._divider = min(max(across, 0), 1)
        self._draw()

    def _draw(self) -> None:
        if self._judged:
            image, (left, right) = self._judged
            marked = self.disputes.isChecked()
            self.preview.show_picture(
                side_by_side(image, left.mask, right.mask, self._divider, marked)
            )


def _is_here(name: str) -> bool:
    try:
        return bool(catalogue.locate(name))
    except HinterError:
        return False
