"""Scores of a mask against a label map, pooled over pictures."""

from dataclasses import dataclass

import cv2
import numpy as np

from hinter.core.layers import PERSON, SKY, WATER

CLASS_IDS = {SKY: 1, PERSON: 2, WATER: 6}
SILENT_IDS = {SKY: (254, 255), PERSON: (253, 255), WATER: (254, 255)}
BAND = np.ones((7, 7), np.uint8)


def truth_of(labels: np.ndarray, layer: str) -> tuple[np.ndarray, np.ndarray]:
    """The true mask, and where the label says anything about the layer."""
    return labels == CLASS_IDS[layer], ~np.isin(labels, SILENT_IDS[layer])


@dataclass
class Tally:
    overlap: int = 0
    wrong: int = 0
    band: int = 0
    wrong_in_band: int = 0

    def add(self, found: np.ndarray, truth: np.ndarray, known: np.ndarray) -> None:
        band = (cv2.morphologyEx(truth.view(np.uint8), cv2.MORPH_GRADIENT, BAND) > 0) & known
        wrong = (found != truth) & known
        self.overlap += int(np.count_nonzero(found & truth & known))
        self.wrong += int(np.count_nonzero(wrong))
        self.band += int(np.count_nonzero(band))
        self.wrong_in_band += int(np.count_nonzero(wrong & band))

    def percentages(self) -> dict[str, float]:
        return {
            "iou": round(100 * self.overlap / max(self.overlap + self.wrong, 1), 2),
            "edge_error": round(100 * self.wrong_in_band / max(self.band, 1), 2),
        }
