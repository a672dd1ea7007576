"""Writes rendered frames as the output's name asks: a video, an image, or a folder of PNGs."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from hinter.core.errors import HinterError
from hinter.core.writing import writing
from hinter.output.audio.sound import SoundTrack
from hinter.output.stills import image
from hinter.output.stills.frame_folder import FrameFolder
from hinter.output.video import encoder as video
from hinter.output.video.gif import write_gif
from hinter.scene.settings import Quality

GIF = ".gif"


class Export:
    def __init__(self, path: Path, quality: Quality = "high") -> None:
        self._path = path
        self._quality = quality
        suffix = path.suffix.lower()
        self.is_image = suffix in image.SUFFIXES
        self.holds_sound = suffix in video.CONTAINERS
        self.is_video = self.holds_sound or suffix == GIF
        self.is_folder = not suffix or (path.is_dir() and not (self.is_image or self.is_video))
        self.holds_alpha = self.is_folder or suffix in (*image.WITH_ALPHA, *video.WITH_ALPHA)
        if not (self.is_image or self.is_video or self.is_folder):
            known = ", ".join([*video.CONTAINERS, GIF, *image.SUFFIXES])
            raise HinterError(
                f"Cannot write {path}: {suffix} is not a format that Hinter writes. "
                f"Use {known}, or no suffix for a folder"
            )

    def write(
        self,
        pictures: Iterable[tuple[np.ndarray, float]],
        rate_hz: float,
        sound: SoundTrack | None = None,
        end_s: Callable[[], float | None] = lambda: None,
    ) -> None:
        """Once the pictures have run out, `end_s` may tell until when the last one shows."""
        if self.holds_sound:
            with writing(self._path) as file:
                writer = video.VideoWriter(file, self._path, rate_hz, sound, quality=self._quality)
                try:
                    for pixels, time_s in pictures:
                        writer.write(pixels, time_s, time_s)
                except BaseException:
                    with suppress(HinterError):  # which would hide the first cause
                        writer.close()
                    raise
                writer.end_s = end_s()
                writer.close()
        elif self.is_video:
            write_gif(self._path, pictures, rate_hz, end_s)
        elif self.is_image:
            image.write_image(self._path, next(iter(pictures))[0])
        else:
            with FrameFolder(self._path, ".png") as folder:
                for index, (pixels, _) in enumerate(pictures):
                    folder.write(f"{index:06d}", pixels)
