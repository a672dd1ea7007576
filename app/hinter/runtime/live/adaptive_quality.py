"""When the machine cannot keep up: fewer masks, then fewer pixels, before fewer frames."""

from typing import NamedTuple

from hinter.compose.packet import SAMPLES
from hinter.core.frame import Frame
from hinter.scene.objects.model import MeshObject
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings


class Quality(NamedTuple):
    mask_every: int  # frames
    resolution: float
    samples: int = SAMPLES  # of meshes

    def __str__(self) -> str:
        parts = []
        if self.mask_every > 1:
            parts.append(f"a mask every {self.mask_every} frames")
        if self.samples < SAMPLES:
            parts.append("softer meshes")
        if self.resolution < 1:
            parts.append(f"{self.resolution:.0%} resolution")
        return f"To keep up: {', '.join(parts)}" if parts else ""


LEVELS = (
    Quality(1, 1),
    Quality(2, 1),
    Quality(2, 1, samples=0),
    Quality(4, 0.75, samples=0),
    Quality(6, 0.55, samples=0),
)
SPAN_S = 1.5
KEPT_UP = 0.85  # the share of the source's frames that must be drawn
ENOUGH_HZ = 27.0  # or else this rate
PATIENCE = 4  # spans of keeping up, before a better level is tried
MAX_PATIENCE = 64


class AdaptiveQuality:
    def __init__(self) -> None:
        self._level = 0
        self._streak = 0  # spans in a row that kept up; negative for those that did not
        self._drawn = 0
        self._patience = PATIENCE
        self._trying = False
        self._first: tuple[Frame, float] | None = None
        self._last = (0, 0.0)

    @property
    def quality(self) -> Quality:
        return LEVELS[self._level]

    def quality_for(self, settings: Settings, scene: Scene, is_photo: bool) -> Quality:
        """Leaves out the savings that would save nothing here, or that the user has ruled out."""
        quality = self.quality if settings.window.adaptive else LEVELS[0]
        if is_photo or settings.occlusion.timing == "synced":  # each frame has its mask
            quality = quality._replace(mask_every=1)
        if not any(isinstance(obj, MeshObject) for obj in scene.objects):
            quality = quality._replace(samples=SAMPLES)
        return quality

    def drawn(self, frame: Frame, now_s: float) -> None:
        (index, last_s) = self._last
        self._last = (frame.index, now_s)
        if not self._first or frame.epoch != self._first[0].epoch or now_s > last_s + SPAN_S:
            self._first = (frame, now_s)
            self._drawn = 0
            return
        if frame.index != index:
            self._drawn += 1
        first, first_s = self._first
        if now_s >= first_s + SPAN_S:
            wanted = min(KEPT_UP * (frame.index - first.index), ENOUGH_HZ * (now_s - first_s))
            self._judge(self._drawn >= wanted)
            self._first = (frame, now_s)
            self._drawn = 0

    def _judge(self, kept_up: bool) -> None:
        """Two poor spans in a row lower the level, since one may be only a file loading."""
        self._streak = max(self._streak, 0) + 1 if kept_up else min(self._streak, 0) - 1
        if self._streak <= -2:
            if self._trying:  # the better level failed, so wait longer before the next try
                self._patience = min(2 * self._patience, MAX_PATIENCE)
            self._level = min(self._level + 1, len(LEVELS) - 1)
            self._streak = 0
            self._trying = False
        elif self._streak >= self._patience and self._level:
            self._level = self._level - 1
            self._streak = 0
            self._trying = True
