"""The picture or the looping video of a replaced background."""

from functools import partial
from pathlib import Path

from hinter.loaders.asset import LoadJob
from hinter.loaders.cards import LoopingVideo, card_image_of
from hinter.loaders.file_kinds import is_still
from hinter.loaders.pictures import read_picture
from hinter.scene.background import fill_of
from hinter.scene.settings import Settings

BACKGROUND = "\0background"  # its name among the assets
MAX_SIDE_PX = 3840


def background_job(settings: Settings) -> LoadJob | None:
    file = fill_of(settings.scene.background)
    return LoadJob((BACKGROUND, file), partial(_load, file)) if isinstance(file, Path) else None


def _load(file: Path) -> object:
    if is_still(file):
        return card_image_of(read_picture(file, MAX_SIDE_PX))
    return LoopingVideo(file, MAX_SIDE_PX)
