"""Exports the source offline, in a child process, with progress and cancel."""

from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QFormLayout,
    QProgressDialog,
    QSpinBox,
    QWidget,
)

from app.core.errors import HinterError
from app.core.files import unused
from app.runtime.child_job import ChildJob
from app.runtime.export import Job, Sheet, run
from app.runtime.status import SourceStatus
from app.ui.actions import action, ok_and_cancel
from app.ui.bridge import SessionBridge
from app.ui.saving import Saving
from app.ui.view.view import View


class Kind(NamedTuple):
    suffix: str
    objects_alone: bool = False
    sheet: Sheet | None = None


MOVING = {
    "MP4 video": Kind(".mp4"),
    "WebM video": Kind(".webm"),
    "GIF": Kind(".gif"),
    "PNG frames": Kind(""),
    "Objects alone, as ProRes 4444": Kind(".mov", objects_alone=True),
    "Objects alone, as PNG frames": Kind("", objects_alone=True),
}
STILL = {
    "Picture at full size": Kind(".jpg"),
    "Before and after": Kind(".jpg", sheet="pair"),
    "Wireline": Kind(".png", sheet="wireline"),
    "PDF sheets of every viewpoint": Kind(".pdf", sheet="wireline"),
}
KINDS = MOVING | STILL


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, source: SourceStatus, has_farm: bool, first: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self.kind = QComboBox()
        self.seconds = QSpinBox(minimum=1, maximum=3600, value=10, suffix=" s")
        self.kind.addItems(
            [title for title in KINDS if has_farm or KINDS[title].sheet != "wireline"]
        )
        self.caption = QCheckBox("With a &caption, and what was assumed")
        self.caption.setChecked(has_farm)
        form = QFormLayout(self)
        form.addRow("&Format", self.kind)
        form.addRow("&Length", self.seconds)
        form.addRow(self.caption)
        form.addRow(ok_and_cancel(self))
        form.setRowVisible(self.seconds, source.still)
        form.setRowVisible(self.caption, has_farm)
        self.kind.currentTextChanged.connect(lambda title: self.seconds.setEnabled(title in MOVING))
        self.kind.setCurrentText(first)


class Exporting(QObject):
    def __init__(self, view: View, bridge: SessionBridge, saving: Saving) -> None:
        super().__init__(view)
        self._editor = bridge.editor
        self._view, self._bridge, self._saving = view, bridge, saving
        self.process: ChildJob | None = None
        self.dialog: ExportDialog | None = None
        self.progress: QProgressDialog | None = None
        tip = "Draws the whole source offline, each frame with its own mask"
        self.export = action(
            self, "&Export…", lambda: self._ask(montage=False), "Ctrl+E", "export", tip
        )
        self.montage = action(self, "Save a &montage…", lambda: self._ask(montage=True))
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._follow)

    def start(self, job: Job) -> None:
        self.process = ChildJob(run, job, f"The export of {job.out}")
        self.progress = QProgressDialog("Exporting…", "Cancel", 0, 0, self._view)
        self.progress.setWindowTitle("Export")
        self.progress.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.progress.setAutoReset(False)
        self.progress.canceled.connect(self.close)
        self.progress.show()
        self._timer.start()

    def close(self) -> None:
        self._timer.stop()
        process, progress = self.process, self.progress
        self.process = self.progress = None
        if process and progress:
            progress.close()
            process.close()

    def _ask(self, montage: bool) -> None:
        source = self._bridge.status.source
        with self._editor.reporting():
            if self.process:
                raise HinterError("An export is running already")
            if not source or source.live:
                raise HinterError(
                    "Only a file can be exported. For a camera or a stream, use Record"
                )
            has_farm = bool(self._editor.scene.farm)
            first = next(iter(STILL if montage or source.still else MOVING))
            self.dialog = dialog = ExportDialog(self._view, source, has_farm, first)
            dialog.accepted.connect(lambda: self._choose_file(dialog, source))
            dialog.open()

    def _choose_file(self, dialog: ExportDialog, source: SourceStatus) -> None:
        kind = KINDS[dialog.kind.currentText()]
        settings, scene = self._editor.settings, self._editor.scene
        offered = self._saving.path("export", kind.suffix)
        offered = offered if offered.parent.is_dir() else Path.home() / offered.name
        if not (name := QFileDialog.getSaveFileName(self._view, "Export", str(offered))[0]):
            return
        path = Path(name)
        if not (path.suffix and kind.suffix):  # the dialog did not ask about replacing this name
            path = unused(
                path.with_name(path.name + kind.suffix) if kind.suffix else path.with_suffix("")
            )
        changes: dict[str, object] = {"view.mode": "objects"} if kind.objects_alone else {}
        state = self._view.state
        # The export keeps the pitch that is shown. A farm's caption must say that it is a guess.
        if state and not scene.farm and settings.camera.pitch_deg is None:
            changes["camera.pitch_deg"] = state.alignment.pitch_deg
        frames = round(dialog.seconds.value() * source.rate_hz) if source.still else None
        caption = dialog.caption.isChecked() and not kind.objects_alone
        self.start(Job(settings.changed(changes), path, scene, (), frames, kind.sheet, caption))

    def _follow(self) -> None:
        process, progress = self.process, self.progress
        if process and progress and process.poll():
            progress.setMaximum(process.total)
            progress.setValue(min(process.done, process.total))
            progress.setLabelText(f"{process.doing or 'Starting'}: frame {process.done + 1}")
        elif process:
            self.close()
            if process.error:
                self._editor.report(HinterError(process.error))
            else:
                self._saving.saved.emit(process.job.out, " ".join(process.warnings[:2]))
