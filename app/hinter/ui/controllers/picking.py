"""A prompt from the window goes to SAM 2 on a thread, and into the scene if it finds a thing."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from hinter.compose.state import FrameState
from hinter.core.errors import HinterError, as_hinter_error
from hinter.core.frame import Frame
from hinter.core.layers import DEPTH, LAYERS
from hinter.core.prompts import Prompt
from hinter.editing import picking
from hinter.inference.sam2 import weights
from hinter.pipeline.live_picks import PromptAnswer
from hinter.pipeline.prompting import Prompter
from hinter.runtime.offline.typed_picks import NamedPrompt, with_picks
from hinter.scene.picks import FAR_LAND
from hinter.scene.scene import Scene
from hinter.ui.bridge import SessionBridge
from hinter.ui.tools.pick import PickTool
from hinter.ui.tools.pointer import Pointer
from hinter.ui.view.pick_bar import PickBar
from hinter.ui.view.view import View

PREVIEW_MS = 1500  # for which a camera's answer is outlined, until the layer has it too


class _Request(NamedTuple):
    prompt: Prompt
    state: FrameState
    replaces_last: bool = False  # It is the last prompt again, with another candidate.


class Picking(QObject):
    changed = Signal()  # the pick that prompts go to
    _worked = Signal(object, object)  # what to call, and its future

    def __init__(self, view: View, bridge: SessionBridge, pointer: Pointer) -> None:
        super().__init__(view)
        self._view = view
        self._bridge = bridge
        self._editor = bridge.editor
        self._pointer = pointer
        self.switch = pointer.switches[PickTool]
        self._tool = pointer.tool(PickTool)
        self._tool.on_prompt = lambda prompt, state: self._ask(_Request(prompt, state))
        self._tool.on_hover = self._prepare
        self.bar = PickBar(view, self._choose, self._take_away, self.begin, pointer.use)
        self._prompter = Prompter()
        self._worker = ThreadPoolExecutor(1, "picking")
        self._waiting: deque[_Request] = deque()
        self._jobs = 0
        self._has_checked = False
        self._prepared: object = None
        self._last: _Request | None = None
        self._answered: tuple[Prompt, ...] = ()  # the pick's prompts, with the last request's
        self._choices: list[int] = []
        self._arriving: Sequence[NamedPrompt] = ()
        self._preview_timer = QTimer(self, singleShot=True, interval=PREVIEW_MS)
        self._preview_timer.timeout.connect(self._end_preview)
        self._worked.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        self.switch.toggled.connect(self._switched)
        bridge.settings_changed.connect(self._refresh, Qt.ConnectionType.QueuedConnection)
        bridge.updated.connect(self._take_arrivals)

    @property
    def target(self) -> str:
        """The name of the pick or the layer that prompts go to, or "" for a new pick."""
        return self._tool.target

    @property
    def busy(self) -> bool:
        return bool(self._jobs or self._waiting)

    def aim_at(self, name: str) -> None:
        self._tool.target = name
        self._refresh()
        self.changed.emit()

    def begin(self, name: str = "") -> None:
        """Takes up the tool, for a new pick or to correct the pick or the layer of that name."""
        self._pointer.use(PickTool)
        self._take_away(False)
        self.aim_at(name)

    def arrive(self, prompts: Sequence[NamedPrompt]) -> None:
        """The command line's prompts join the scene once that is known."""
        self._arriving = prompts

    def close(self) -> None:
        self._waiting.clear()
        self._worked.disconnect()
        self._worker.shutdown(cancel_futures=True)

    def _switched(self, on: bool) -> None:
        source = self._bridge.status.source
        if on and source and source.duration_s:
            self._bridge.session.pause(True)
        if on:
            self._tool.takes_away = False
            self._prepared = None
            self.aim_at("")
            self._work(weights.load_sam2, lambda _: None)
        self._refresh()

    def _take_away(self, on: bool) -> None:
        self._tool.takes_away = on
        self._refresh()

    def _prepare(self, frame: Frame) -> None:
        """A picture that stands still is encoded while the pointer is on its way."""
        source = self._bridge.status.source
        stands = source and (source.paused or source.still)
        if stands and not self.busy and frame.image is not self._prepared:
            self._prepared = frame.image

            def prepare() -> None:
                with suppress(HinterError):  # A click will meet the same fault, and report it.
                    self._prompter.prepare(frame)

            self._work(prepare, lambda _: None)

    def _choose(self, candidate: int) -> None:
        if last := self._last:
            self._ask(_Request(last.prompt.edited(candidate=candidate), last.state, True))

    def _ask(self, request: _Request) -> None:
        self._waiting.append(request)
        self._go_on()

    def _go_on(self) -> None:
        """Each prompt builds on the one before it, so it waits until that is in the scene."""
        while self._waiting and not self._jobs:
            with self._editor.reporting():
                self._start(self._waiting.popleft())
        self._refresh()

    def _start(self, request: _Request) -> None:
        source = self._editor.settings.source.name
        name = self.target or picking.unused_name([one.name for one in self._editor.shot.picks])
        if not (self.target or request.prompt.inside):
            raise HinterError("There is nothing to take away yet: first click the thing to pick")
        pick = self._with(request, name).shot(source).pick(name)
        assert pick
        layer = list(pick.layers.values())[-1]
        shown = request.state.analysis.layers.masks.get(name)

        def work() -> tuple[PromptAnswer, list[int]]:
            answer = self._prompter.answer(request.state.frame, layer.prompts, shown)
            return answer, self._prompter.choices(answer)

        def take(outcome: tuple[PromptAnswer, list[int]]) -> None:
            if source != self._editor.settings.source.name:
                return
            answer, self._choices = outcome
            self._bridge.session.note_answer(answer)
            self._editor.edit(self._with(request, name))
            self._last = request
            self._answered = pick.prompts
            self.aim_at(name)
            if (status := self._bridge.status.source) and status.live:
                self._tool.preview = answer.matte
                self._preview_timer.start()

        self._work(work, take)

    def _with(self, request: _Request, name: str) -> Scene:
        scene, source = self._editor.scene, self._editor.settings.source.name
        if request.replaces_last and (pick := self._editor.shot.pick(name)):
            prompts = (*pick.prompts[:-1], request.prompt)
            return picking.with_changes(scene, source, pick, prompts=prompts)
        return picking.with_prompts(scene, source, name, [request.prompt])

    def _work(self, job: Callable[[], Any], take: Callable[[Any], None]) -> None:
        self._jobs += 1
        self._worker.submit(job).add_done_callback(partial(self._worked.emit, take))

    def _finish(self, take: Callable[[Any], None], future: Future[Any]) -> None:
        self._jobs -= 1
        with self._editor.reporting():
            if error := future.exception():
                raise as_hinter_error(error)
            take(future.result())
        self._go_on()

    def _end_preview(self) -> None:
        self._tool.preview = None

    def _take_arrivals(self) -> None:
        if self._arriving and self._bridge.status.source and not self._bridge.status.loading:
            prompts, self._arriving = self._arriving, ()
            source = self._editor.settings.source.name
            with self._editor.reporting():
                self._editor.edit(with_picks(self._editor.scene, source, prompts))

    def _refresh(self) -> None:
        if self._editor.shot.picks and not self._has_checked:
            self._has_checked = True
            with self._editor.reporting():  # which offers the download
                weights.check_fetched()
        pick = self._editor.shot.pick(self.target)
        if not pick and self.target not in (*LAYERS, FAR_LAND):  # It was undone, or deleted.
            self._tool.target = ""
        if not self.switch.isChecked():
            self.bar.hide()
            return
        is_latest = pick and pick.prompts == self._answered and not self._waiting
        self.bar.show_state(
            text="Looking…" if self._waiting or self._jobs else _instruction(self.target),
            choices=self._choices if is_latest else [],
            chosen=pick.prompts[-1].candidate if pick else 0,
            takes_away=self._tool.takes_away if self.target else None,
        )
        self._view.surface.update()


def _instruction(target: str) -> str:
    if target == DEPTH:
        return "Click a thing to give it one distance. Shift+click one that should hide nothing."
    if target == FAR_LAND:
        return "Click land that is as far away as the terrain says. Shift+click takes away."
    if target in LAYERS:
        return f"Click what belongs to the {target} layer. Shift+click what does not."
    if target:
        return f"{target}: click to add, Shift+click to take away, on any frame."
    return "Click the thing that is in front, or drag a box round it."
