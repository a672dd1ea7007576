"""Another view of a sample: zoomed, rolled, perhaps mirrored, and through a cheap camera."""

import cv2
import numpy as np

from models.training.camera import as_a_camera_sees
from models.training.depth.sample import Sample

ROLLED_SHARE, ROLL_DEG = 0.3, 15
ZOOMED_SHARE, SHAKEN_SHARE = 0.35, 0.1


def varied(sample: Sample, rng: np.random.Generator, size: tuple[int, int]) -> Sample:
    """None of these changes depth along the axis."""
    sides = np.array(sample.trust.shape[::-1])
    roll_deg = rng.normal(0, ROLL_DEG) if rng.random() < ROLLED_SHARE else 0
    zoom = rng.uniform(1.1, 1.7) if rng.random() < ZOOMED_SHARE else rng.uniform(1, 1.1)
    zoom = max(zoom, 1 + abs(roll_deg) / 60)  # to keep the corners mostly filled
    covering = size / sides
    # Some stretch keeps more of a picture of another shape.
    scaled = np.ceil(sides * zoom * np.maximum(covering, 0.88 * covering.max())).astype(int)
    sample = sample.resized((int(scaled[0]), int(scaled[1])))
    spread = 0.2 if roll_deg else 0.6
    place = np.clip(0.5 + rng.uniform(-spread, spread, 2), 0, 1)
    warp = cv2.getRotationMatrix2D((scaled / 2).tolist(), roll_deg, 1)
    warp[:, 2] += np.round((size - scaled) * place)
    if rng.random() < 0.5:
        warp[0] = np.array([0, 0, size[0] - 1]) - warp[0]

    def warped(array: np.ndarray, flags: int = cv2.INTER_NEAREST) -> np.ndarray:
        return cv2.warpAffine(array, warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    rgb = warped(sample.rgb, cv2.INTER_LINEAR)
    if rng.random() < SHAKEN_SHARE:
        rgb = cv2.blur(rgb, rng.permutation([1, rng.choice([3, 5])]).tolist())
    trust = cv2.warpAffine(sample.trust, warp, size, flags=cv2.INTER_NEAREST)
    return Sample(as_a_camera_sees(rgb, rng), warped(sample.log_depth), trust, warped(sample.sky))
