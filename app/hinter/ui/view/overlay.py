"""What the window says over the picture: why nothing shows, failures, and the compare labels."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal

from hinter.compose import farm_report
from hinter.compose.notices import Notice, scene_notice
from hinter.ui.bridge import SessionBridge
from hinter.ui.view.banner import Banner, Button
from hinter.ui.view.view import View

NEWS_S = 8.0


class Overlay(QObject):
    model_wanted = Signal(str)

    def __init__(self, view: View, bridge: SessionBridge) -> None:
        super().__init__(view)
        self._editor = bridge.editor
        self._view = view
        self._bridge = bridge
        self.notice, self.message = Banner(view, 0.5, 0.12), Banner(view, 0.5, 1)
        self._sides = Banner(view, 0, 0), Banner(view, 1, 0)
        self.assumed, self.offer = Banner(view, 0.5, 0), Banner(view, 0.5, 0.3)
        self.quiet = False  # while presenting
        self._last: Notice | None = None
        self._models_loaded = 0
        self._alarm_holds: Callable[[], object] = lambda: True
        for side in (*self._sides, self.assumed):
            side.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def alarm(
        self, text: str, button: Button | None = None, holds: Callable[[], object] | None = None
    ) -> None:
        """It goes once its cause no longer `holds`, or else with the user's next step."""
        steps = self._editor.steps
        self._alarm_holds = holds or (lambda: self._editor.steps == steps)
        self.message.say(text, button or ("Dismiss", self.message.hide), True, for_s=4 * NEWS_S)

    def news(self, text: str, button: Button | None = None, for_s: float = NEWS_S) -> None:
        if not self.quiet:
            self.message.say(text, button, for_s=for_s)

    def refresh(self) -> None:
        if self.message.property("role") == "alarm" and not self._alarm_holds():
            self.message.hide()
        view = self._editor.settings.view
        for side, text in zip(self._sides, ("Stale, bilinear mask", "Hinter"), strict=True):
            side.say(text if view.compare else "")
        state = self._view.state
        has_farm = (
            state
            and state.survey
            and len(state.survey.drawn)
            and not (state.awaits_masks or self.quiet)
        )
        self.assumed.say(farm_report.assumed(state) if state and has_farm else "")
        models = self._bridge.status.pipeline
        if models.models_loaded != self._models_loaded:
            self._models_loaded = models.models_loaded
            if models.finds_instances and not (view.overlay or self.message.isVisible()):
                boxes = ("Show them", lambda: self._editor.change({"view.overlay": True}))
                self.news("This network finds boxes or keypoints.", boxes)
        notice = self._notice()
        last = self._last
        self._last = notice
        if not notice or self.quiet:
            self.notice.hide()
        elif notice == last:  # one that lasts a single refresh would only flash
            advice = ": drag the picture to turn" * notice.turning_helps
            self.notice.say(notice.text + advice, self._help_for(notice))

    def _help_for(self, notice: Notice) -> Button | None:
        if notice.ghost_helps and self._editor.settings.view.mode != "ghost":
            return "Show hidden parts", lambda: self._editor.change({"view.mode": "ghost"})
        if notice.model is None or (
            not notice.model and self._bridge.status.pipeline.finds_instances
        ):
            return None
        title = f"Also run {notice.model}" if notice.model else "Choose its file…"
        return title, lambda: self.model_wanted.emit(notice.model)

    def _notice(self) -> Notice | None:
        status = self._bridge.status
        newest = self._view.newest
        if status.opening:
            return Notice("Opening the source…")
        if status.source and status.source.stalled:
            return Notice(f"No new picture from {status.source.name}: still trying")
        if status.loading:
            return Notice("Loading the network…")
        if not newest:
            return None
        if notice := scene_notice(newest.state, newest.packet, status.pipeline.layers):
            return notice
        is_awaited = any(one.running or one.stopped for one in status.passes)
        if is_awaited and newest.state.provisional & newest.state.scene.anchors:
            return Notice("Places are provisional until the camera is tracked up to here")
        return None
