"""Labelled photos: reading, the held-out slice, and augmented training crops."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

SKY, PERSON, NOT_SKY, NOT_PERSON, IGNORE = 1, 2, 253, 254, 255
INPUT_PIXELS = 36_864  # as in models/fast.toml
MEAN = np.array([123.675, 116.28, 103.53], np.float32)
STD = np.array([58.395, 57.12, 57.375], np.float32)

# Share of the crops drawn from each collection. Whole people are scarce and hard.
SHARES = {
    "siftflow": 0.19, "stanford": 0.09, "camvid": 0.025, "labelmefacade": 0.025,
    "eg1800": 0.12, "picsart": 0.15, "voc": 0.25, "coco": 0.10, "houses": 0.05,
}  # fmt: skip
BACKDROPS = ("siftflow", "stanford", "labelmefacade", "houses")
PORTRAITS = ("eg1800", "picsart")


@dataclass(frozen=True)
class Photo:
    rgb: np.ndarray
    labels: np.ndarray


def split(stills: Path) -> tuple[list[str], list[str]]:
    """The names in train.txt: those to learn from, and a slice held out to watch progress."""
    names = (stills / "train.txt").read_text().split()
    return [name for i, name in enumerate(names) if i % 30], names[::30]


def read(stills: Path, name: str) -> Photo:
    rgb = cv2.imread(str(stills / f"{name}.jpg"), cv2.IMREAD_COLOR_RGB)
    labels = cv2.imread(str(stills / f"{name}.png"), cv2.IMREAD_GRAYSCALE)
    if rgb is None or labels is None:
        raise SystemExit(f"{stills / name}: needs a readable .jpg and .png")
    return Photo(rgb, labels)


def normalised(rgb: np.ndarray) -> np.ndarray:
    return ((rgb - MEAN) / STD).transpose(2, 0, 1)


def at_input_size(rgb: np.ndarray) -> np.ndarray:
    height, width = rgb.shape[:2]
    scale = (INPUT_PIXELS / (width * height)) ** 0.5
    size = [round(side * scale / 16) * 16 for side in (width, height)]
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)


def targets(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per layer: the true mask, and where the label says anything about that layer."""
    truth = np.stack([labels == SKY, labels == PERSON])
    known = np.stack([labels != NOT_PERSON, labels != NOT_SKY]) & (labels != IGNORE)
    return truth, known


class Crops:
    """Draws augmented crops. The same generator state gives the same crop."""

    def __init__(self, stills: Path, names: list[str]) -> None:
        self._photos: dict[str, list[Photo]] = {}
        for name in names:
            self._photos.setdefault(name.split("/")[0], []).append(read(stills, name))
        shares = np.array([SHARES.get(collection, 0.1) for collection in self._photos])
        self._shares = shares / shares.sum()

    def draw(self, rng: np.random.Generator, size: tuple[int, int]) -> Photo:
        collection = str(rng.choice(list(self._photos), p=self._shares))
        crop = _crop(self._pick(collection, rng), rng, size, zoom=(0.65, 1.45))
        if collection in BACKDROPS and rng.random() < 0.25:
            crop = self._with_person(crop, rng, size)
        return Photo(_as_a_camera_sees(crop.rgb, rng), crop.labels)

    def _pick(self, collection: str, rng: np.random.Generator) -> Photo:
        photos = self._photos[collection]
        return photos[rng.integers(len(photos))]

    def _with_person(self, scene: Photo, rng: np.random.Generator, size: tuple[int, int]) -> Photo:
        """No collection labels both a person and the sky or room behind them; pasting does."""
        collection = str(rng.choice(["voc", "voc", *PORTRAITS]))
        if collection not in self._photos:
            return scene
        figure = _crop(self._pick(collection, rng), rng, size, zoom=(0.4, 0.95), grounded=True)
        inside = figure.labels == PERSON
        alpha = cv2.GaussianBlur(inside.astype(np.float32), (3, 3), 0.6)
        rgb = cv2.blendLinear(figure.rgb, scene.rgb, alpha, 1 - alpha)
        return Photo(rgb, np.where(inside, np.uint8(PERSON), scene.labels))


def _crop(
    photo: Photo,
    rng: np.random.Generator,
    size: tuple[int, int],
    zoom: tuple[float, float],
    grounded: bool = False,
) -> Photo:
    """A turned, scaled, perhaps mirrored crop. `grounded` keeps the photo's lower edge on its."""
    height, width = photo.labels.shape
    scale = (INPUT_PIXELS / (width * height)) ** 0.5 * np.exp(rng.uniform(*np.log(zoom)))
    scaled = np.maximum(np.array([width, height]) * scale * rng.uniform(0.9, 1.1, 2), 1).astype(int)
    rgb = cv2.resize(photo.rgb, scaled.tolist(), interpolation=cv2.INTER_AREA)
    labels = cv2.resize(photo.labels, scaled.tolist(), interpolation=cv2.INTER_NEAREST_EXACT)
    if rng.random() < 0.5:
        rgb, labels = cv2.flip(rgb, 1), cv2.flip(labels, 1)
    # Reaching past the ends and clipping shows the photo's borders as often as its middle.
    place = np.clip(rng.uniform(-0.2, 1.2, 2), 0, 1)
    if grounded:
        place[1] = 1
    angle_deg = rng.normal(0, 8) if rng.random() < 0.3 else 0
    warp = cv2.getRotationMatrix2D((scaled / 2).tolist(), angle_deg, 1)
    warp[:, 2] += np.round((np.array(size) - scaled) * place)
    return Photo(
        cv2.warpAffine(rgb, warp, size, borderMode=cv2.BORDER_REPLICATE),
        cv2.warpAffine(labels, warp, size, flags=cv2.INTER_NEAREST, borderValue=IGNORE),
    )


def _as_a_camera_sees(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Exposure, white balance, saturation, focus and sensor noise."""
    gain = np.exp(rng.normal(0, 0.18) + rng.normal(0, 0.05, 3))
    if rng.random() < 0.08:
        gain *= 0.55
    curve = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.15)) * gain * 255
    x: np.ndarray = cv2.LUT(rgb, np.clip(curve, 0, 255).astype(np.uint8)[None]).astype(np.float32)
    saturation = 0.0 if rng.random() < 0.03 else rng.uniform(0.6, 1.3)
    x = cv2.transform(x, np.eye(3) * saturation + (1 - saturation) / 3)
    if rng.random() < 0.15:
        x = cv2.GaussianBlur(x, (5, 5), rng.uniform(0.4, 1.1))
    if rng.random() < 0.2:
        x = x + rng.standard_normal(x.shape, np.float32) * rng.uniform(1, 6)
    return np.clip(x, 0, 255)
