"""The photos that the depth networks learn from, with their label maps and measured depth."""

from pathlib import Path

import cv2
import numpy as np

from models.training.photos import IGNORE, collection_of

OTHER, SKY, PERSON, BUILDING, VEGETATION, GROUND, WATER, VEHICLE = range(8)
SHORT_SIDE_PX = 240
NEAREST_M, STEPS_PER_DOUBLING = 0.05, 4096  # of the 16-bit depth files

# Only every nth photo is taken where many are alike.
EVERY = {
    "stills/siftflow": 3, "stills/stanford": 2, "stills/camvid": 2, "stills/eg1800": 12,
    "stills/picsart": 10, "more/ccp": 4, "more/hagrid_tall": 4, "more/hagrid_hands": 8,
    "more/webcam_linto": 4, "more/webcam_subhi": 8,
}  # fmt: skip
# Neighbours in the list show the same room, so runs of them are held out.
HELD_OUT_RUN, HELD_OUT_EVERY = 12, 200


class Collection:
    """A name is a path in the data folder, without its suffix."""

    def __init__(self, data: Path) -> None:
        self.data = data
        measured = self._listed("depth")
        self.held_out = [n for i, n in enumerate(measured) if i % HELD_OUT_EVERY < HELD_OUT_RUN]
        self.measured = [name for name in measured if name not in self.held_out]
        more = sorted(f"more/{p.parent.name}/{p.stem}" for p in data.glob("more/*/*.webp"))
        unmeasured = self._listed("stills") + more
        self.unmeasured = [
            name
            for index, name in enumerate(unmeasured)
            if index % EVERY.get(collection_of(name), 1) == 0
        ]

    def rgb(self, name: str) -> np.ndarray:
        path = self.data / f"{name}{'.jpg' if name.startswith('stills') else '.webp'}"
        rgb = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
        if rgb is None:
            raise SystemExit(f"Cannot read {path}")
        return rgb

    def view(self, name: str) -> np.ndarray:
        """The photo at the size that samples are kept at."""
        rgb = self.rgb(name)
        sides = np.array(rgb.shape[1::-1])
        size = np.round(sides / sides.min() * SHORT_SIDE_PX).astype(int)
        return cv2.resize(rgb, size.tolist(), interpolation=cv2.INTER_AREA)

    def labels(self, name: str, shape: tuple[int, ...]) -> np.ndarray:
        path = self.data / f"{name}.png"
        if name.startswith("depth") or not path.is_file():
            return np.full(shape[:2], IGNORE, np.uint8)
        return _read_nearest(path, shape)

    def log_depth(self, name: str, shape: tuple[int, ...]) -> np.ndarray:
        """Measured along the axis. NaN is unknown."""
        steps = _read_nearest(self.data / f"{name}.png", shape)
        log_depth = np.log(NEAREST_M) + np.log(2) * steps / STEPS_PER_DOUBLING
        return np.where(steps > 0, log_depth, np.nan).astype(np.float32)

    def _listed(self, folder: str) -> list[str]:
        listing = self.data / folder / "train.txt"
        return [f"{folder}/{name}" for name in listing.read_text(encoding="utf-8-sig").split()]


def _read_nearest(path: Path, shape: tuple[int, ...]) -> np.ndarray:
    values = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE | cv2.IMREAD_ANYDEPTH)
    if values is None:
        raise SystemExit(f"Cannot read {path}")
    return cv2.resize(values, shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
