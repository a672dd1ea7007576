"""Paints a frame's number into its picture, and reads it back from the screen."""

import cv2
import numpy as np

BITS = 10
CELL_PX, MARGIN_PX = 20, 16
BLUR_PROOF_PX = 60  # cells that a blurred background leaves readable
MAGENTA = (255, 0, 255)  # the same in RGB and BGR
# A border of one cell, around the bits and their inverse beneath.
COLUMNS, ROWS = BITS + 2, 4
MIN_AREA_PX = 1000
Box = tuple[int, int, int, int]  # left, top, right and bottom


def numbered(image: np.ndarray, number: int, cell_px: int = CELL_PX) -> np.ndarray:
    """At the bottom left, which objects and notices leave clear, and which is drawn last."""
    bits = (number >> np.arange(BITS)) & 1
    cells = np.full((ROWS, COLUMNS, 3), MAGENTA, np.uint8)
    cells[1:-1, 1:-1] = 255 * np.array([bits, 1 - bits])[..., None]
    strip = cells.repeat(cell_px, axis=0).repeat(cell_px, axis=1)
    painted = image.copy()
    painted[-MARGIN_PX - len(strip) : -MARGIN_PX, MARGIN_PX : MARGIN_PX + strip.shape[1]] = strip
    return painted


def find_strip(screen: np.ndarray) -> Box | None:
    border = cv2.inRange(screen[..., :3], np.array([200, 0, 200]), np.array([255, 60, 255]))
    outlines, _ = cv2.findContours(border, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for outline in sorted(outlines, key=cv2.contourArea, reverse=True):
        left, top, width, height = cv2.boundingRect(outline)
        strip = screen[top : top + height, left : left + width]
        if width * height > MIN_AREA_PX and number_in(strip) is not None:
            return left, top, left + width, top + height
    return None


def number_in(strip: np.ndarray) -> int | None:
    """None if the strip is covered, or half drawn."""
    rows = ((np.arange(1, ROWS - 1) + 0.5) * strip.shape[0] / ROWS).astype(int)
    columns = ((np.arange(1, COLUMNS - 1) + 0.5) * strip.shape[1] / COLUMNS).astype(int)
    bits, inverse = strip[rows[:, None], columns, 1] > 127
    return int(bits @ (1 << np.arange(BITS))) if (bits != inverse).all() else None
