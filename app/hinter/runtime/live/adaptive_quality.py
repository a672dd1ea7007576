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
        parts = [f"a mask every {self.mask_every} frames"] * (self.mask_every > 1)
        parts += ["softer meshes"] * (self.samples < SAMPLES)
        parts += [f"{self.resolution:.0%} resolution"] * (self.resolution < 1)
        return f"To keep up: {', '.join(parts)}" if parts else ""


LEVELS = (
    Quality(1, 1),
    Quality(2, 1),
    Quality(2, 1, samples=0),
    Quality(4, 0.75, samples=0),
    Quality(6, 0.55, samples=0),
)
SPAN_S = 1.5
KEPT_UP, ENOUGH_HZ = 0.85, 27.0  # either will do: a share of the source's frames, or a rate
PATIENCE, MAX_PATIENCE = 4, 64  # spans of keeping up, before a better level is tried


class AdaptiveQuality:
    def __init__(self) -> None:
        self._level = self._streak = self._drawn = 0
        self._patience, self._trying = PATIENCE, False
        self._first: tuple[Frame, float] | None = None
        self._last = (0, 0.0)

    @property
    def quality(self) -> Quality:
        return LEVELS[self._level]

    def quality_for(self, settings: Settings, scene: Scene, is_photo: bool) -> Quality:
        """Without the savings that would save nothing here, or that the user has ruled out."""
        quality = self.quality if settings.window.adaptive else LEVELS[0]
        if is_photo or settings.occlusion.timing == "synced":  # each frame has its mask
            quality = quality._replace(mask_every=1)
        if not any(isinstance(obj, MeshObject) for obj in scene.objects):
            quality = quality._replace(samples=SAMPLES)
        return quality

    def drawn(self, frame: Frame, now_s: float) -> None:
        (index, last_s), self._last = self._last, (frame.index, now_s)
        if not self._first or frame.epoch != self._first[0].epoch or now_s > last_s + SPAN_S:
            self._first, self._drawn = (frame, now_s), 0
            return
        self._drawn += frame.index != index
        first, first_s = self._first
        if now_s >= first_s + SPAN_S:
            wanted = min(KEPT_UP * (frame.index - first.index), ENOUGH_HZ * (now_s - first_s))
            self._judge(self._drawn >= wanted)
            self._first, self._drawn = (frame, now_s), 0

    def _judge(self, kept_up: bool) -> None:
        """Two poor spans in a row lower the level, since one may be only a file loading."""
        self._streak = max(self._streak, 0) + 1 if kept_up else min(self._streak, 0) - 1
        if self._streak <= -2:
            self._patience = min(self._patience * (1 + self._trying), MAX_PATIENCE)
            self._level = min(self._level + 1, len(LEVELS) - 1)
            self._streak, self._trying = 0, False
        elif self._streak >= self._patience and self._level:
            self._level, self._streak, self._trying = self._level - 1, 0, True
