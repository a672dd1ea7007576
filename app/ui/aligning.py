"""Aligns the camera by landmarks: the user clicks one, and types where it is."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from app import space
from app.errors import HinterError, blaming
from app.files import validated
from app.render.marks import Mark
from app.render.shot import Shot
from app.scene import typed
from app.scene.outlook import Landmark
from app.ui.actions import action, ok_and_cancel, switch
from app.ui.correcting import in_frame, own_outlook
from app.ui.link import Link
from app.ui.panel import remark
from app.ui.pointer import AMBER, Tool, line
from app.ui.view import View
from app.windfarm import cells
from app.windfarm.landmarks import Aim, aligned, misses_deg

HINT = "A height also sets the pitch, if the ground at the viewpoint is known."


class Aligning(Tool):
    """In a video, landmarks hold for the frame that they were clicked in."""

    def __init__(self, view: View, link: Link) -> None:
        self._view, self._link = view, link
        self._clicked_in: np.ndarray | None = None
        self.dialog: _Question | None = None
        tip = "Click something whose coordinates you know, such as a church tower"
        self.landmark = switch(view, "Align by a landmark", lambda on: None, tip=tip)
        self.clear = action(view, "Clear landmarks", lambda: self._keep((), {}))

    def press(self, shot: Shot, point: np.ndarray) -> None:
        player = self._link.session.player
        if player and player.source and not player.source.still:
            player.pause(True)
        place = in_frame(self._view, shot, point)
        self.dialog = _Question(
            self._view, lambda text, height: self._add(shot, place, text, height)
        )
        self.dialog.open()

    def error(self) -> str:
        shot = self._view.shot
        with suppress(HinterError):
            if shot and shot.survey and (marks := self._marks_in(shot)):
                misses = np.linalg.norm(
                    misses_deg(_aim(shot), marks, shot.survey, shot.frame.size), axis=1
                )
                worst_px = np.radians(misses.max()) * shot.frame.intrinsics.focal_px(
                    shot.frame.size[0]
                )
                error = f"{misses.max():.2f}°, or {worst_px:.0f} px"
                if len(marks) == 1:
                    return f"Remaining error: {error}. One landmark always fits, so add another"
                return f"Remaining error, at the worst of {len(marks)} landmarks: {error}"
        return ""

    def marks(self, shot: Shot) -> Sequence[Mark]:
        points = [
            ((1 - x if shot.mirrored else x), y) for x, y in (m.point for m in self._marks_in(shot))
        ]
        return [line(p, p, 4, AMBER) for p in np.reshape(points, (-1, 2)) * self._view.lens().size]

    def _marks_in(self, shot: Shot) -> tuple[Landmark, ...]:
        player = self._link.session.player
        same = (
            player and player.source and player.source.still
        ) or shot.frame.image is self._clicked_in
        return own_outlook(self._link).landmarks if shot.scene.outlook.landmarks and same else ()

    def _add(self, shot: Shot, point: tuple[float, float], text: str, height: str) -> None:
        with blaming("Bad landmark", ValueError):
            height_m = None if cells.is_missing(height) else cells.metres(height)
            values = {"point": point, "place": typed.place_deg(text), "height_m": height_m}
        if not shot.survey:
            raise HinterError("Landmarks need a farm and a viewpoint")
        marks = (*self._marks_in(shot), validated(Landmark, values, "Bad landmark"))
        before = _aim(shot)
        aim = aligned(before, marks, shot.survey, shot.frame.size)
        # The settings are those of the first frame.
        first = space.rotation(*aim[:3]) @ self._link.session.pipeline.anchors.turned.T
        found = [*space.angles_deg(first).round(3).tolist(), aim.fov_deg]
        changes = {
            f"camera.{name}": value
            for name, value, old, new in zip(Aim._fields, found, before, aim, strict=True)
            if abs(old - new) > 1e-3 or name == "heading_deg"
        }
        self._link.settings.changed(changes)
        self._clicked_in = shot.frame.image
        self._keep(marks, changes)

    def _keep(self, marks: tuple[Landmark, ...], changes: dict[str, float]) -> None:
        outlook = own_outlook(self._link).edited(landmarks=marks)
        self._link.edit(self._link.scene.edited(outlook=outlook), changes=changes)


def _aim(shot: Shot) -> Aim:
    angles_deg = space.angles_deg(shot.anchors["world"].camera_from_anchor[:3, :3].T)
    return Aim(*angles_deg.tolist(), shot.frame.intrinsics.fov_deg)  # type: ignore[call-arg]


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
