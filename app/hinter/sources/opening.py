"""Picks the kind of source that a user's words name."""

import re
from collections.abc import Callable
from pathlib import Path

from PIL import Image, UnidentifiedImageError

from hinter.core.errors import HinterError, blaming
from hinter.scene.settings import SourceSettings
from hinter.sources import animation, photo
from hinter.sources.animation import Animation, is_animation
from hinter.sources.camera import CameraSource
from hinter.sources.demo import Demo
from hinter.sources.demo_walk import DemoWalk
from hinter.sources.folder import Folder
from hinter.sources.source import Source
from hinter.sources.stream import Stream
from hinter.sources.video import VideoFile

DEMOS: dict[str, Callable[[], Source]] = {"demo": Demo, "demo-walk": DemoWalk}


def is_camera(name: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,3}", name))


def is_live(name: str) -> bool:
    """Whether it names a camera or a stream."""
    return is_camera(name) or bool(re.match(r"[a-zA-Z][a-zA-Z0-9+]+://", name))


def path_of(name: str) -> Path | None:
    """The file or folder that `name` means, if it means one."""
    return None if name in DEMOS or is_live(name) else Path(name)


def open_source(settings: SourceSettings) -> Source:
    source = _opened(settings)

    source.crops_bars = settings.crop_bars and settings.name not in DEMOS
    source.long_side_lens = settings.long_side_lens
    return source


def _opened(settings: SourceSettings) -> Source:
    name = settings.name
    if not name:
        raise HinterError("Cannot open the source: its name is empty")
    if name in DEMOS:
        return DEMOS[name]()
    if is_camera(name):
        return CameraSource(int(name), settings.camera_size, settings.camera_fps)
    path = path_of(name)
    if not path:
        return Stream(name, settings.verify_certificate)
    with blaming(f"Cannot read {path}", ValueError):
        if path.is_dir():
            return Folder(path)
        if not path.stat().st_size:
            raise HinterError(f"Cannot read {path}: the file is empty")
        return photo.Photo(path) if _is_photo(path) else open_moving(path)


def open_moving(path: Path, with_alpha: bool = False) -> Source:
    return Animation(path, with_alpha) if is_animation(path) else VideoFile(path, with_alpha)


def _is_photo(path: Path) -> bool:
    if path.suffix.lower() in (".mjpeg", ".mjpg"):  # starts with a whole JPEG
        return False
    try:
        with Image.open(path) as image:
            animated = image.format in ("GIF", *animation.FORMATS) and getattr(
                image, "is_animated", False
            )
            return not animated and image.format != "MPEG"
    except UnidentifiedImageError:
        if path.suffix.lower() in photo.SUFFIXES:
            raise HinterError(
                f"Cannot read the photo {path}: it is cut short, damaged, or not a picture"
            ) from None
        return False
