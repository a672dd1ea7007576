"""Aligns the camera by landmarks: the user clicks one, and types where it is."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from hinter.compose.packet import RenderPacket
from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.core.marks import AMBER, Mark, line
from hinter.editing.photo_alignment import (
    aligned_by,
    remaining_error,
    typed_landmark,
)
from hinter.scene.shot import Landmark
from hinter.ui.actions import ok_and_cancel, remark
from hinter.ui.tools.tool import PointerEvent, Tool
from hinter.ui.workspaces import Workspace

HINT = "A height also sets the pitch, if the ground at the viewpoint is known."


class LandmarkTool(Tool):
    """In a video, landmarks hold for the frame that they were clicked in."""

    title = "Align by a landmark"
    tip = "Click something whose coordinates you know, such as a church tower"
    icon = "landmark"
    label = "Landmark"
    workspaces = (Workspace.FARM,)
    marks_always = shows_horizon = True
    dialog: "_Question | None" = None
    _clicked_in: np.ndarray | None = None

    def press(self, event: PointerEvent) -> None:
        if not self._is_photo():
            self.context.bridge.session.pause(True)
        self.dialog = _Question(self.context.parent, partial(self._add, event))
        self.dialog.open()

    def marks(self, packet: RenderPacket, state: FrameState) -> Sequence[Mark]:
        places = [landmark.point for landmark in self._landmarks(state)]
        shown = [(1 - x if state.mirrored else x, y) for x, y in places]
        return [line(p, p, 4, AMBER) for p in np.reshape(shown, (-1, 2)) * packet.view.size]

    def error(self, state: FrameState) -> str:
        with suppress(HinterError):
            return remaining_error(state, self._landmarks(state))
        return ""

    def _is_photo(self) -> bool:
        source = self.context.bridge.status.source
        return bool(source and source.still)

    def _landmarks(self, state: FrameState) -> tuple[Landmark, ...]:
        if not any(shot.landmarks for shot in state.scene.shots):
            return ()
        holds = self._is_photo() or state.frame.image is self._clicked_in
        return self.editor.shot.landmarks if holds else ()

    def _add(self, event: PointerEvent, place: str, height: str) -> None:
        landmarks = (*self._landmarks(event.state), typed_landmark(event.place, place, height))
        edit = aligned_by(self.editor, event.state, landmarks)
        self._clicked_in = event.state.frame.image
        self.editor.apply(edit)


class _Question(QDialog):
    def __init__(self, parent: QWidget, take: Callable[[str, str], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Where is that landmark?")
        self._take, self.said = take, remark(HINT)
        self.place = QLineEdit(placeholderText="57.50213, -3.08898")
        self.height_m = QLineEdit(placeholderText="optional")
        form = QFormLayout(self)
        form.addRow("&Latitude, longitude", self.place)
        form.addRow("&Height above the sea, m", self.height_m)
        form.addRow(self.said)
        form.addRow(ok_and_cancel(self))
        self.setMinimumWidth(440)

    def accept(self) -> None:
        try:
            self._take(self.place.text(), self.height_m.text())
        except HinterError as error:
            self.said.setText(str(error))
        else:
            super().accept()
