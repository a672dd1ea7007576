"""What the window says over the picture: why nothing shows, failures, and the compare labels."""

from PySide6.QtCore import QObject, Qt

from app.pipeline import farm_view
from app.pipeline.notices import Notice, scene_notice
from app.ui.banner import Banner, Button
from app.ui.link import Link
from app.ui.view import View

NEWS_S = 8.0


class Overlay(QObject):
    def __init__(self, view: View, link: Link) -> None:
        super().__init__(view)
        self._view, self._link = view, link
        self.notice, self.message = Banner(view, 0.5, 0.12), Banner(view, 0.5, 1)
        self._sides = Banner(view, 0, 0), Banner(view, 1, 0)
        self.assumed, self.offer = Banner(view, 0.5, 0), Banner(view, 0.5, 0.3)
        self.quiet = False  # while presenting
        self._last: Notice | None = None
        self._engines: object = None
        for side in (*self._sides, self.assumed):
            side.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def alarm(self, text: str, button: Button | None = None) -> None:
        self.message.say(text, button or ("Dismiss", self.message.hide), True, for_s=4 * NEWS_S)

    def news(self, text: str, button: Button | None = None) -> None:
        if not self.quiet:
            self.message.say(text, button, for_s=NEWS_S)

    def refresh(self) -> None:
        view = self._link.settings.view
        for side, text in zip(self._sides, ("Stale, bilinear mask", "Hinter"), strict=True):
            side.say(text if view.compare else "")
        shot = self._view.shot
        has_farm = (
            shot and shot.survey and len(shot.survey.drawn) and shot.anchors and not self.quiet
        )
        self.assumed.say(farm_view.assumed(shot) if shot and has_farm else "")
        engines = self._link.session.pipeline.models.engines
        if engines is not self._engines:
            self._engines = engines
            if any(e.finds_instances for e in engines) and not (
                view.overlay or self.message.isVisible()
            ):
                boxes = ("Show them", lambda: self._link.change({"view.overlay": True}))
                self.news("This model finds boxes or keypoints.", boxes)
        notice, last = self._notice(), self._last
        self._last = notice
        if not notice or self.quiet:
            self.notice.hide()
        elif notice == last:  # one that lasts a single refresh would only flash
            show = ("Show hidden parts", lambda: self._link.change({"view.mode": "ghost"}))
            self.notice.say(
                notice.text, show if notice.ghost_helps and view.mode != "ghost" else None
            )

    def _notice(self) -> Notice | None:
        session, shot = self._link.session, self._view.shot
        if session.opening:
            return Notice("Opening the source…")
        if session.player and session.player.stalled and session.player.source:
            return Notice(f"No new picture from {session.player.source.name}: still trying")
        if session.loading:
            return Notice("Loading the model…")
        if not session.pipeline.aligned:
            return Notice("The farm is not aligned here: play the video from its start")
        return scene_notice(shot, session.pipeline.models.layers) if shot else None
