"""Exports the source offline, in a child process, with progress and cancel."""

import time
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import (
    QFileDialog,
    QMessageBox,
    QProgressDialog,
)

from hinter.clip.final.choice import require_best_model
from hinter.core.errors import HinterError
from hinter.core.writing import clear_leftovers, unused
from hinter.inference import catalogue
from hinter.runtime.live.child_job import ChildJob
from hinter.runtime.offline.export import Job, run
from hinter.runtime.offline.handoff import run_handoff
from hinter.ui.actions import action
from hinter.ui.bridge import SessionBridge
from hinter.ui.clock import clock
from hinter.ui.controllers.saving import Saving
from hinter.ui.dialogs.export import KINDS, MOVING, STILL, ExportDialog
from hinter.ui.view.view import View

STEPS_TO_JUDGE = 5  # the time that is left


class Exporting(QObject):
    def __init__(self, view: View, bridge: SessionBridge, saving: Saving) -> None:
        super().__init__(view)
        self._editor = bridge.editor
        self._view = view
        self._bridge = bridge
        self._saving = saving
        self.process: ChildJob | None = None
        self.dialog: ExportDialog | None = None
        self.progress: QProgressDialog | None = None
        self._began = "", 0, 0.0  # what is being done, from which step, and when
        tip = "Draws the whole source offline, each frame with its own mask"
        self.export = action(
            self, "&Export…", lambda: self._ask(montage=False), "Ctrl+E", "export", tip
        )
        self.montage = action(self, "Save a &montage…", lambda: self._ask(montage=True))
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._follow)

    def start(self, job: Job, hands_off: bool = False) -> None:
        self._bridge.session.pause(True)  # which leaves it the machine
        self.process = ChildJob(run_handoff if hands_off else run, job, f"The export of {job.out}")
        self.progress = QProgressDialog("Exporting…", "Cancel", 0, 0, self._view)
        self.progress.setWindowTitle("Export")
        self.progress.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.progress.setAutoReset(False)
        self.progress.canceled.connect(self.close)
        self.progress.show()
        self._began = "", 0, time.monotonic()
        self._timer.start()

    def may_stop(self) -> bool:
        """Asks the user, if an export is running."""
        if not self.process:
            return True
        answers = QMessageBox.StandardButton
        text = "An export is still running. Stop it, and quit?"
        answer = QMessageBox.question(
            self._view, "Hinter", text, answers.Yes | answers.No, answers.No
        )
        return answer == answers.Yes

    def close(self) -> None:
        self._timer.stop()
        process = self.process
        progress = self.progress
        self.process = self.progress = None
        if process and progress:
            progress.close()
            process.close()
            for folder in (process.job.out.parent, process.job.out):  # in case it was killed
                clear_leftovers(folder)

    def _ask(self, montage: bool) -> None:
        source = self._bridge.status.source
        with self._editor.reporting():
            if self.process:
                raise HinterError("An export is running already")
            if not (source and self._view.state) or source.live:
                raise HinterError(
                    "Only a file can be exported. For a camera or a stream, use Record"
                )
            first = next(iter(STILL if montage or source.still else MOVING))
            self.dialog = dialog = ExportDialog(self._view, self._editor, source, first)
            dialog.accepted.connect(lambda: self._choose_file(dialog))
            dialog.open()

    def _choose_file(self, dialog: ExportDialog) -> None:
        try:
            for name in dialog.model_names:
                catalogue.locate(name)
            if dialog.final.isChecked():
                require_best_model(dialog.model_names)
        except HinterError as error:  # for one that is not here yet, the window offers to get it
            self._editor.report(error)
            return
        kind = KINDS[dialog.kind.currentText()]
        offered = self._saving.path("shot" if kind.hands_off else "export", kind.suffix)
        offered = offered if offered.parent.is_dir() else Path.home() / offered.name
        if not (name := QFileDialog.getSaveFileName(self._view, "Export", str(offered))[0]):
            return
        path = Path(name)
        if not (path.suffix and kind.suffix):  # the dialog did not ask about replacing this name
            path = unused(
                path.with_name(path.name + kind.suffix) if kind.suffix else path.with_suffix("")
            )
        with self._editor.reporting():
            self.start(dialog.job(path), dialog.hands_off)

    def _told(self, process: ChildJob) -> str:
        if not process.doing:
            return "Starting…"
        if process.doing != self._began[0]:
            self._began = process.doing, process.done, time.monotonic()
        text = f"{process.doing}: frame {process.done + 1}"
        steps = process.done - self._began[1]
        if process.total > process.done and steps >= STEPS_TO_JUDGE:
            left_s = (time.monotonic() - self._began[2]) / steps * (process.total - process.done)
            text += f" of {process.total}, {clock(left_s + 1)} left"
        return text

    def _follow(self) -> None:
        process = self.process
        progress = self.progress
        if process and progress and process.poll():
            progress.setMaximum(process.total)
            progress.setValue(min(process.done, process.total))
            progress.setLabelText(self._told(process))
        elif process:
            self.close()
            if process.error:
                self._editor.report(HinterError(process.error))
            else:
                self._saving.saved.emit(process.job.out, " ".join(process.warnings[:2]))
