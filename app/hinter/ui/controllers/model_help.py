"""What the window does for models: set up, download, forget and compare them, and list classes."""

import threading
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from hinter.core.errors import HinterError
from hinter.core.layers import LAYERS
from hinter.inference import catalogue
from hinter.inference.catalogue import DEFAULT_MODEL, NotFetchedError
from hinter.inference.download import download, downloadable, share_fetched
from hinter.inference.loading import load_model
from hinter.inference.manifest import Manifest
from hinter.inference.recognise import IncompleteError
from hinter.inference.sketch import Sketch, sketch_of
from hinter.ui import choices
from hinter.ui.actions import action, switch
from hinter.ui.bridge import SessionBridge
from hinter.ui.dialogs.classes import ClassList
from hinter.ui.dialogs.comparison import ComparisonDialog
from hinter.ui.dialogs.model_setup import ModelSetup
from hinter.ui.view.overlay import Overlay
from hinter.ui.view.view import View

TEACHER = "precise"
LEARN_TIP = (
    "The precise network runs in the background, and teaches the fast one you and your room. "
    "It takes one more core."
)

PROGRESS_MS = 300


class ModelHelp(QObject):
    fetched = Signal()  # weights that belong to no model of `model.names`
    _ready = Signal(str)
    _sketched = Signal(object, object)  # and the saved manifest

    def __init__(self, view: View, bridge: SessionBridge, overlay: Overlay) -> None:
        super().__init__(view)
        self._view = view
        self._bridge = bridge
        self._editor = bridge.editor
        self._overlay = overlay
        self.class_list: ClassList | None = None
        self._names: tuple[str, ...] | None = None
        self.model_setup: ModelSetup | None = None
        self.comparison: ComparisonDialog | None = None
        self._downloading = ""
        self._progress = QTimer(self, interval=PROGRESS_MS)
        self._progress.timeout.connect(self._show_progress)
        self._ready.connect(self._use)
        self._sketched.connect(self._show_setup)
        self.compare = action(self, "&Compare two networks…", self._compare, "Ctrl+M")
        tip = "For a network that you added"
        self.set_up = action(self, "&Set this network up again…", self._set_up_again, tip=tip)
        self.forget = action(self, "&Forget this network", self._forget, tip="Its file stays")
        tip = "Such as cars or chairs, if the network finds them"
        self.choose_classes = action(
            self, "&Hide objects behind a class…", self._list_classes, tip=tip
        )
        self.compare.setIconText("Compare two…")
        self.choose_classes.setIconText("Classes…")
        self.set_up.setIconText("Set up…")
        self.learn_room = switch(self, "&Learn my room", self._learn_room, tip=LEARN_TIP)

    def refresh(self) -> None:
        settings = self._editor.settings
        self.learn_room.setChecked(
            settings.model.names == (TEACHER,) and settings.occlusion.teaches
        )
        if self.class_list and self.class_list.isVisible():
            self.class_list.refresh()
        if (names := self._editor.settings.model.names) != self._names:
            self._names = names
            for one in (self.set_up, self.forget):
                one.setEnabled(bool(self._added()))

    def add(self, name: str) -> None:
        """It runs with those in use, for what a scene lacks. With no name, the user finds it."""
        if name := name or choices.ask(self._view, "model.names", choices.FILE, ""):
            names = self._editor.settings.model.names
            together = (name, *names) if name == DEFAULT_MODEL else (*names, name)
            self._editor.change({"model.names": together})

    def offer_for(self, error: HinterError) -> bool:
        if isinstance(error, IncompleteError):
            self._show_setup(error.sketch, None)
        elif isinstance(error, NotFetchedError) and not self._progress.isActive():
            with self._editor.reporting():
                wanted = downloadable(error.name)
                source = f"{wanted.repo} on huggingface.co ({wanted.licence})"
                text = f"The network {error.name} needs {wanted.megabytes:g} MB from {source}."
                if isinstance(error, catalogue.DamagedWeightsError):
                    text += " The copy that is here is damaged."
                self._overlay.offer.say(
                    text, ("Download", partial(self._download, error.name)), for_s=60
                )
        return isinstance(error, IncompleteError | NotFetchedError)

    def close(self) -> None:
        for dialog in filter(None, (self.model_setup, self.comparison, self.class_list)):
            dialog.reject()

    def _added(self) -> str | None:
        """The name of the model in use whose manifest the user has saved."""
        return next(
            filter(None, map(catalogue.added_name, self._editor.settings.model.names)), None
        )

    def _show_setup(self, sketch: Sketch, saved: Manifest | None) -> None:
        self.close()
        if (view := self._view).window().isVisible():
            self.model_setup = ModelSetup(
                view.window(), sketch, lambda: view.state.frame if view.state else None, saved
            )
            self.model_setup.added.connect(self._use)
            self.model_setup.show()

    def _set_up_again(self) -> None:
        def work(name: str) -> None:
            with self._editor.reporting():
                model = load_model(name)
                self._sketched.emit(sketch_of(model.manifest.file, model.network), model.manifest)

        if name := self._added():
            threading.Thread(target=work, args=(name,), name="model loader", daemon=True).start()

    def _forget(self) -> None:
        with self._editor.reporting():
            if name := self._added():
                names = self._editor.settings.model.names
                others = [one for one in names if catalogue.added_name(one) != name]
                catalogue.forget(name)
                self._editor.change({"model.names": others or DEFAULT_MODEL})
                self._overlay.news(f"Forgot {name}. Open its file to set it up anew.")

    def _list_classes(self) -> None:
        self.close()
        state = self._view.state
        table = state.analysis.layers.table if state else LAYERS
        status = self._bridge.status.pipeline
        classes = {*status.classes, *(name for name in status.layers if table.spec(name).is_body)}
        self.class_list = ClassList(self._view.window(), self._editor, sorted(classes), table)
        self.class_list.show()

    def _learn_room(self, is_on: bool) -> None:
        taught = {"model.names": TEACHER, "occlusion.teach": True, "occlusion.timing": "auto"}
        self._editor.change(taught if is_on else {"model.names": DEFAULT_MODEL})
        self.refresh()  # The switch shows the model that is in use, and this one has yet to load.

    def _compare(self) -> None:
        self.close()
        self.comparison = ComparisonDialog(self._view, self._editor)
        self.comparison.show()

    def _download(self, name: str) -> None:
        def work() -> None:
            got = ""
            with self._editor.reporting():
                download(name)
                got = name
            self._ready.emit(got)

        self._downloading = name
        self._show_progress()
        self._progress.start()
        threading.Thread(target=work, name="model loader", daemon=True).start()

    def _show_progress(self) -> None:
        name = self._downloading
        self._overlay.offer.say(f"Downloading {name}: {share_fetched(name):.0%}")

    def _use(self, name: str) -> None:
        self._progress.stop()
        self._overlay.offer.hide()
        if name in catalogue.published():
            self.fetched.emit()
        elif name == catalogue.FINAL:
            self._overlay.news("Final edges are ready. Export again to use them.")
        elif name:
            self._editor.change({"model.names": name})
