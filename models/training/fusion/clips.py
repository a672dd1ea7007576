"""Short clips with exact masks: photos and cut-outs that move, bend and change their light."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

SIZE = (240, 144)
OTHER, SKY, PERSON, VEHICLE, VOID = 0, 1, 2, 7, 255
CLASSES = (OTHER, SKY, PERSON, 3, 4, 5, 6, VEHICLE)
GRID = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in SIZE)))
MIDDLE = np.array(SIZE, np.float32) / 2
Rng = np.random.Generator


@dataclass
class Sprite:
    """A picture whose fourth channel is its alpha or, for the background, the target's mask."""

    rgba: np.ndarray
    scale: float
    start: np.ndarray
    travel: np.ndarray  # the amplitudes of its swing: across, down, turn and log scale
    bends: np.ndarray  # two coarse fields of displacement, between which it sways
    tint: np.ndarray
    pace: np.ndarray
    is_target: bool = False

    def at(self, time: float, border: int) -> np.ndarray:
        across, down, turn, zoom = self.travel * np.sin(self.pace[:4] * time)
        phase = self.pace[4] * time
        bend = self.bends[0] * np.sin(phase) + self.bends[1] * np.cos(phase)
        offsets = GRID + cv2.resize(bend.astype(np.float32), SIZE, interpolation=cv2.INTER_CUBIC)
        centre = np.add(self.start, (across, down))
        matrix = cv2.getRotationMatrix2D(centre.tolist(), turn, np.exp(zoom) / self.scale)
        matrix[:, 2] += np.divide(self.rgba.shape[1::-1], 2) - centre
        places = cv2.transform(offsets, matrix)
        drawn = cv2.remap(self.rgba, places, None, cv2.INTER_LINEAR, borderMode=border)  # type: ignore[call-overload]
        gains = np.exp(self.tint * np.sin(self.pace[5] * time))
        return cv2.multiply(drawn, (*gains.tolist(), 1.0))  # type: ignore[call-overload]


class Clip:
    """Its time is in frames. The target is a class of the background, or a cut-out before it."""

    def __init__(self, photos: "Photos", rng: Rng) -> None:
        self._rng = rng
        is_pasted = rng.random() < 0.7
        backdrop = photos.scene(rng) if is_pasted else photos.with_target(rng)
        cover = max(np.divide(SIZE, backdrop.shape[1::-1])) * rng.uniform(0.9, 1.5)
        camera = rng.choice([0, 0.3, 1, 1, 1.5])
        swing = camera * np.array([110, 35, 10, 0.3]) * (1 if is_pasted else 0.6)
        self._backdrop = _sprite(backdrop, cover, MIDDLE, swing, 3 * camera, rng)
        self._sprites = [self._thing(photos.cut_out(rng), 1.6) for _ in range(rng.integers(3))]
        self._shadow = rng.normal(0, 12, 2) if rng.random() < 0.3 else None
        self._other_backdrop = None
        if is_pasted:
            kind = (int(rng.choice([PERSON, VEHICLE, VEHICLE, OTHER, OTHER])),)
            cut_out = photos.cut_out(rng, kind)
            others = rng.choice(3, p=[0.4, 0.35, 0.25])  # of its kind, which are not meant
            self._sprites[:others] = [
                self._thing(photos.cut_out(rng, kind), 2.5) for _ in range(others)
            ]
            if rng.random() < 0.5:  # it takes on the colours of the place
                shift = np.subtract(cv2.mean(backdrop), cv2.mean(cut_out, cut_out[..., 3]))
                cut_out = cv2.add(cut_out, (*(shift[:3] * rng.uniform(0.4, 1)).tolist(), 0))  # type: ignore[call-overload]
            if rng.random() < 0.3:  # a look-alike
                self._sprites.insert(0, self._thing(cut_out[:, ::-1].copy(), 2.0))
            target = self._thing(cut_out, 0.7)
            target.is_target = True
            self._sprites.insert(max(len(self._sprites) - (rng.random() < 0.3), 0), target)
            self._other_backdrop = photos.scene(rng) if rng.random() < 0.45 else None

    def change_looks(self) -> None:
        """Stands in for what a warp cannot do: a thing turns round, or comes to another place."""
        for sprite in self._sprites:
            if self._rng.random() < 0.4:
                sprite.rgba = sprite.rgba[:, ::-1].copy()
        if self._other_backdrop is not None:
            self._backdrop.rgba = self._other_backdrop

    def frame(self, time: float) -> tuple[np.ndarray, np.ndarray]:
        drawn = self._backdrop.at(time, cv2.BORDER_REFLECT)
        rgb = np.ascontiguousarray(drawn[..., :3])
        mask = drawn[..., 3] * np.float32(1 / 255)
        for sprite in self._sprites:
            drawn = sprite.at(time, cv2.BORDER_CONSTANT)
            alpha = cv2.GaussianBlur(drawn[..., 3], (3, 3), 0.6) * np.float32(1 / 255)
            if sprite.is_target and self._shadow is not None:
                cast = cv2.warpAffine(alpha, np.column_stack([np.eye(2), self._shadow]), SIZE)
                rgb = cv2.blendLinear(rgb // 2, rgb, cast, 1 - cast)
            rgb = cv2.blendLinear(np.ascontiguousarray(drawn[..., :3]), rgb, alpha, 1 - alpha)
            mask += alpha * (sprite.is_target - mask)
        noise = self._rng.integers(0, 5, rgb.shape, np.uint8)
        return cv2.add(cv2.GaussianBlur(rgb, (3, 3), self._rng.uniform(0.3, 0.7)), noise), mask

    def _thing(self, rgba: np.ndarray, straying: float) -> Sprite:
        rng = self._rng
        side_px = np.exp(rng.uniform(np.log(28), np.log(150)))
        start = MIDDLE + rng.normal(0, (35, 14)) * straying
        swing = np.array([55, 20, 25, 0.6]) * rng.choice([0.3, 1, 1])
        bend_px = side_px * rng.choice([0.01, 0.04, 0.07])
        return _sprite(rgba, side_px / max(rgba.shape[:2]), start, swing, bend_px, rng)


def _sprite(
    rgba: np.ndarray, scale: float, start: np.ndarray, swing: np.ndarray, bend_px: float, rng: Rng
) -> Sprite:
    if scale < 0.8:
        rgba = cv2.resize(rgba, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        scale = 1
    pace = rng.uniform(0.02, 0.12, 6) * (1, 1, 1, 0.6, 4, 1)
    return Sprite(
        rgba=rgba,
        scale=scale,
        start=start,
        travel=swing * rng.uniform(-1, 1, 4),
        bends=rng.normal(0, bend_px, (2, 5, 8, 2)),
        tint=rng.normal(0, 0.18) + rng.normal(0, 0.05, 3),
        pace=pace,
    )


class Photos:
    """The labelled photos of a training list, whose folders are named after their sources."""

    def __init__(self, listing: Path) -> None:
        self._by_source: dict[str, list[Path]] = {}
        for line in listing.read_text("utf-8").split():
            path = listing.parent / f"{line}.jpg"
            self._by_source.setdefault(path.parent.name, []).append(path)

    def scene(self, rng: Rng) -> np.ndarray:
        rgb, _ = self._read(rng, ("siftflow", "stanford", "coco", "houses", "labelmefacade", "voc"))
        return np.dstack([rgb, np.zeros(rgb.shape[:2], np.uint8)])

    def with_target(self, rng: Rng) -> np.ndarray:
        sources = ("siftflow", "stanford", "coco", "coco", "voc", "voc", "voc", "picsart", "camvid")
        while True:
            rgb, mask = self._labelled(rng, sources, (*CLASSES, SKY, PERSON), rng.random() < 0.4)
            if 0.02 < mask.mean() / 255 < 0.7:
                return np.dstack([rgb, mask])

    def cut_out(self, rng: Rng, kinds: tuple[int, ...] = (PERSON, VEHICLE, OTHER)) -> np.ndarray:
        """A labelled thing, or a patch of any photo in the shape of one."""
        while True:
            rgb, mask = self._labelled(rng, ("voc", "voc", "voc", "coco"), kinds, True)
            left, top, width, height = cv2.boundingRect(mask)
            if min(width, height) > 24 and cv2.countNonZero(mask) > width * height / 5:
                break
        if rng.random() < 0.15:
            rgb = cv2.resize(self.scene(rng)[..., :3], mask.shape[::-1])
        return np.dstack([rgb, mask])[top : top + height, left : left + width].copy()

    def _labelled(
        self, rng: Rng, sources: tuple[str, ...], classes: tuple[int, ...], one_piece: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        rgb, path = self._read(rng, sources)
        labels = np.asarray(cv2.imread(str(path.with_suffix(".png")), cv2.IMREAD_GRAYSCALE))
        is_voc = path.parent.name == "voc"  # whose other class is objects, each in a void band
        present = [one for one in classes if (is_voc or one != OTHER) and (labels == one).any()]
        if not present:
            return rgb, np.zeros_like(labels)
        mask = (labels == rng.choice(present)).view(np.uint8)
        if is_voc:
            mask |= cv2.dilate(mask, np.ones((3, 3), np.uint8)) & (labels == VOID)
        if one_piece and mask.any():
            _, pieces = cv2.connectedComponents(mask)
            mask = (pieces == rng.choice(pieces[mask > 0])).view(np.uint8)
        return rgb, mask * np.uint8(255)

    def _read(self, rng: Rng, sources: tuple[str, ...]) -> tuple[np.ndarray, Path]:
        paths = self._by_source[rng.choice(sources)]
        path = paths[rng.integers(len(paths))]
        return np.asarray(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)), path
