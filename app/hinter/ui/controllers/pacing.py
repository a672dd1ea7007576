"""Suits the work to the machine and the window: lower quality when behind, and rest when unseen."""

import time

from hinter.runtime.live.adaptive_quality import LEVELS, AdaptiveQuality
from hinter.ui.bridge import SessionBridge
from hinter.ui.view.view import View


class Pacing:
    def __init__(self, view: View, bridge: SessionBridge) -> None:
        self._view, self._bridge = view, bridge
        self._adaptive, self.quality = AdaptiveQuality(), LEVELS[0]
        self._resting: int | None = None  # the source that this has paused
        view.surface.frameSwapped.connect(self._count)

    def adapt(self) -> None:
        editor, source = self._bridge.editor, self._bridge.status.source
        is_photo = bool(source and source.still)
        self.quality = self._adaptive.quality_for(editor.settings, editor.scene, is_photo)
        self._bridge.session.space_masks(self.quality.mask_every)
        is_studied = bool(source and source.paused) or self._view.zoom > 1
        if (quality := LEVELS[0] if is_studied else self.quality) != self._view.quality:
            self._view.quality = quality
            self._view.redraw()

    def rest(self, unseen: bool) -> None:
        """Pauses the source while nobody sees it, unless the user already has."""
        source = self._bridge.status.source
        if unseen and source and not source.paused:
            self._resting = source.serial
            self._bridge.session.pause(True)
        elif not unseen and self._resting is not None:
            if source and source.serial == self._resting:
                self._bridge.session.pause(False)
            self._resting = None

    def _count(self) -> None:
        if state := self._view.state:
            self._adaptive.drawn(state.frame, time.perf_counter())
