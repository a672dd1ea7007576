"""J&F on clips of one thing each: DAVIS's mean of IoU and the outline's F-measure."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from hinter.core.errors import HinterError, blaming
from hinter.core.frame import Frame
from hinter.measure.late_masks import played_late, stale_index
from hinter.scene.settings import Settings, SourceSettings
from hinter.sources.opening import open_source
from hinter.sources.photo import Image

OUTLINE_TOLERANCE = 0.008  # of the frame's diagonal, rounded up: 8 px at 854×480
THING = "thing"


def j_and_f(found: np.ndarray, truth: np.ndarray) -> float:
    """Takes two boolean masks, and gives from 0 to 100."""
    either = np.count_nonzero(found | truth)
    iou = np.count_nonzero(found & truth) / either if either else 1.0
    return 50 * float(iou + _f_measure(_outline(found), _outline(truth)))


def mask_files(clip: Path) -> list[Path]:
    return sorted((clip / "masks").glob("*.png"))


def labelled_frames(clip: Path) -> Iterator[tuple[Frame, np.ndarray]]:
    """Gives each frame of the clip's video that has a true mask, with that."""
    with open_source(SourceSettings(name=str(clip / "video.mp4"))) as source:
        for frame, path in zip(source.frames(), mask_files(clip), strict=False):
            what = f"Cannot read the mask {path}"
            with blaming(what, ValueError, SyntaxError), Image.open(path) as image:
                if image.size != frame.size:
                    raise HinterError(f"{what}: it must be of the video's size")
                truth = np.asarray(image.convert("L") if len(image.getbands()) > 1 else image) > 0
            yield frame, truth


def score_late_truth(
    clip: Path, lags: Sequence[int], settings: Settings, advance: Callable[[], None]
) -> dict[str, dict[str, float]]:
    """Gives the mean J&F at each lag, with the truth as the model: stale, and Hinter's."""
    truths = [truth for _, truth in labelled_frames(clip)]
    scores = {}
    for lag in lags:
        frames = (frame for frame, _ in labelled_frames(clip))
        played = played_late(frames, THING, truths.__getitem__, lag, settings)
        rows = []
        for index, found in enumerate(played):
            stale = truths[stale_index(index, lag)]
            rows.append([j_and_f(mask, truths[index]) for mask in (stale, found)])
            advance()
        raw, refined = np.mean(rows, axis=0).tolist()
        scores[str(lag)] = {"raw": raw, "refined": refined}
    return scores


def _outline(mask: np.ndarray) -> np.ndarray:
    """Marks each pixel that differs from its neighbour to the right, below, or both."""
    padded = np.pad(mask, ((0, 1), (0, 1)), mode="edge")
    return (mask != padded[:-1, 1:]) | (mask != padded[1:, :-1]) | (mask != padded[1:, 1:])


def _f_measure(found: np.ndarray, truth: np.ndarray) -> float:
    if not (found.any() and truth.any()):
        return float(found.any() == truth.any())
    reach_px = np.ceil(OUTLINE_TOLERANCE * np.hypot(*truth.shape))

    def share_near(outline: np.ndarray, other: np.ndarray) -> float:
        away = (~other).view(np.uint8)
        distances_px = cv2.distanceTransform(away, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        return float(np.mean(distances_px[outline] <= reach_px))

    precision, recall = share_near(found, truth), share_near(truth, found)
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
