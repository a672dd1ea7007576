"""What the window offers when a model does not load: to teach it, or to download it."""

import threading
from functools import partial

from PySide6.QtCore import QObject, Signal

from app.core.errors import HinterError
from app.editing.editor import Editor
from app.inference.catalogue import NotFetchedError
from app.inference.download import download, downloadable
from app.inference.recognise import IncompleteError
from app.ui.dialogs.model_setup import ModelSetup
from app.ui.view.overlay import Overlay
from app.ui.view.view import View


class ModelHelp(QObject):
    _ready = Signal(str)

    def __init__(self, view: View, editor: Editor, overlay: Overlay) -> None:
        super().__init__(view)
        self._view, self._editor, self._overlay = view, editor, overlay
        self.model_setup: ModelSetup | None = None
        self._ready.connect(self._use)

    def offer_for(self, error: HinterError) -> bool:
        if isinstance(error, IncompleteError):
            self.close()
            if self._view.window().isVisible():
                view = self._view
                self.model_setup = ModelSetup(
                    view.window(), error.sketch, lambda: view.state.frame if view.state else None
                )
                self.model_setup.added.connect(self._use)
                self.model_setup.show()
        elif isinstance(error, NotFetchedError):
            with self._editor.reporting():
                wanted = downloadable(error.name)
                source = f"{wanted.repo} on huggingface.co ({wanted.licence})"
                text = f"The model {error.name} needs {wanted.megabytes:g} MB from {source}."
                self._overlay.offer.say(
                    text, ("Download", partial(self._download, error.name)), for_s=60
                )
        return isinstance(error, IncompleteError | NotFetchedError)

    def close(self) -> None:
        if self.model_setup:
            self.model_setup.reject()

    def _download(self, name: str) -> None:
        def work() -> None:
            got = ""
            with self._editor.reporting():
                download(name)
                got = name
            self._ready.emit(got)

        self._overlay.offer.say(f"Downloading {name}…")
        threading.Thread(target=work, name="model loader", daemon=True).start()

    def _use(self, name: str) -> None:
        self._overlay.offer.hide()
        if name:
            self._editor.change({"model.names": name})
