"""Finds the bars that an editor, a phone or a screen recorder has put around a picture.

Bars are black, or else a plain or blurred fill around a picture of a usual shape. A dark scene is
not taken for them: it has no straight, sharp edge at the same distance from two opposite sides.
"""

from collections.abc import Iterable

import numpy as np

from hinter.core.frame import PixelBox
from hinter.core.images import size_of
from hinter.sources.fades import FAINT, is_faint

SAMPLES_A_LINE = 160
LEAST_SIDE_PX = 48
LEAST_BAR_PX = 4
LEAST_PICTURE = 0.25  # of the frame's side. Upright 9:16 in 16:9 has 0.32
OFF_CENTRE_PX = 4  # codecs want even sides, so opposite bars may differ
RINGING_PX = 2  # beside a sharp edge

# Levels are those of a pixel's brightest channel.
BLACK = 24  # a video whose range was misread has its black at 16
NOISE = 3
LIT = 10  # above the bar
FLAT_SHARE = 0.7  # of a bar's pixels. The rest may be subtitles or a logo
EDGE_SHARE = 0.4  # of a bar's edge, along which the picture must be lit in some frame
OTHER_EDGE_SHARE = 0.08  # for the opposite bar, since one side of a picture may be dark

SHAPES = (9 / 16, 2 / 3, 3 / 4, 4 / 5, 1.0, 4 / 3, 3 / 2, 16 / 10, 16 / 9)  # widths over heights
SEAM_STEP = 3  # levels, over three times the fill's own steps
SEAM_SHARE = 0.4
DETAIL_STEP = 8  # the least second difference that is detail, and not a codec's rounding
FILL_DETAIL = 0.05  # the share of a fill that may be detail, which is text on it
PICTURE_DETAIL = 0.01


def picture_box(images: Iterable[np.ndarray]) -> PixelBox | None:
    """Returns what lies inside the bars that all these frames of one source have, if any.

    It takes no more frames once it is clear that there are none.
    """
    seen: list[np.ndarray] = []
    for image in images:
        if seen and image.shape != seen[0].shape:
            break
        # In one frame, the picture's rim may look just like the fill beside it.
        if is_clearly_without_bars(image) and not (seen and _box_of(seen)):
            return None
        seen.append(image)
    return _box_of(seen) if seen else None


def is_clearly_without_bars(image: np.ndarray) -> bool:
    """It is not clear for a frame that is dark at its sides, or part of a fade."""
    if min(size_of(image)) < LEAST_SIDE_PX:
        return True
    rims = (image[0, ::4], image[-1, ::4], image[::4, 0], image[::4, -1])
    if any(np.mean(rim.max(axis=1) <= BLACK) > FLAT_SHARE for rim in rims):
        return False
    return not (is_faint(image) or _box_of([image]))


def _box_of(images: list[np.ndarray]) -> PixelBox | None:
    width, height = size_of(images[0])
    if min(width, height) < LEAST_SIDE_PX:
        return None
    top, bottom = _bars(images)
    left, right = _bars([image[top : height - bottom].swapaxes(0, 1) for image in images], True)
    if (left or right) and not (top or bottom):  # a picture with bars all round shows them now
        top, bottom = _bars([image[:, left : width - right] for image in images])
    if not (left or top or right or bottom):
        return None
    return PixelBox(left, top, width - left - right, height - top - bottom)


def _bars(images: list[np.ndarray], is_transposed: bool = False) -> tuple[int, int]:
    """Returns how many of the first rows, and of the last, are bars."""
    rows, columns = images[0].shape[:2]
    step = max(columns // SAMPLES_A_LINE, 1)
    levels = np.stack([_brightest(image[:, ::step]) for image in images])  # frame, row, column
    usual_rows = [columns * shape if is_transposed else columns / shape for shape in SHAPES]
    usual_rows = [count for count in usual_rows if LEAST_PICTURE * rows < count < rows]
    return _black_bars(levels, usual_rows) or _filled_bars(levels, usual_rows) or (0, 0)


def _brightest(image: np.ndarray) -> np.ndarray:
    return np.maximum(np.maximum(image[..., 0], image[..., 1]), image[..., 2]).astype(np.int16)


def _black_bars(levels: np.ndarray, usual_rows: list[float]) -> tuple[int, int] | None:
    rows = levels.shape[1]
    sides = (levels, levels[:, ::-1])
    edges = [_edge_shares(side) for side in sides]
    clearer = int(edges[1].max() > edges[0].max())
    if edges[clearer].max() < EDGE_SHARE:
        return None
    found = [0, 0]
    found[clearer] = bar_px = _bar_px(sides[clearer], int(edges[clearer].argmax()))
    start = max(bar_px - OFF_CENTRE_PX - RINGING_PX, 0)
    opposite = edges[1 - clearer][start : bar_px + OFF_CENTRE_PX + RINGING_PX]
    if opposite.max() >= OTHER_EDGE_SHARE:
        found[1 - clearer] = _bar_px(sides[1 - clearer], start + int(opposite.argmax()))
    else:  # a picture may be off centre, if its shape is a usual one
        if edges[1 - clearer].max() >= EDGE_SHARE:
            found[1 - clearer] = _bar_px(sides[1 - clearer], int(edges[1 - clearer].argmax()))
        if not any(abs(rows - sum(found) - count) <= RINGING_PX for count in usual_rows):
            return None
    is_enough = max(found) >= LEAST_BAR_PX and rows - sum(found) >= LEAST_PICTURE * rows
    return (found[0], found[1]) if is_enough else None


def _edge_shares(levels: np.ndarray) -> np.ndarray:
    """For each row, the share of it at which a black bar ends there and a lit picture begins."""
    rows = levels.shape[1]
    shares = np.zeros(rows)
    black = np.median(levels[:, :RINGING_PX], axis=(1, 2), keepdims=True)
    if black.max() > BLACK:
        return shares
    is_flat = np.abs(levels - black) <= NOISE
    flat_above = is_flat.mean(axis=2).cumsum(axis=1) / np.arange(1, rows + 1)
    is_lit = levels > black + LIT
    ends = np.arange(RINGING_PX + 1, rows - RINGING_PX - 1)
    before = ends - RINGING_PX - 1
    steps = (~is_lit[:, before] & is_lit[:, ends + 1]).mean(axis=2).max(axis=0)
    shares[ends] = np.where(flat_above[:, before].min(axis=0) >= FLAT_SHARE, steps, 0)
    return shares


def _bar_px(levels: np.ndarray, near: int) -> int:
    """The exact end of a bar. A row that scaling has mixed with the bar counts as part of it."""
    start = max(near - RINGING_PX - 1, 0)
    means = levels[:, start : near + RINGING_PX + 2].mean(axis=(0, 2))
    return start + int(np.argmax(means - means[0] >= 0.75 * (means[-1] - means[0])))


def _filled_bars(levels: np.ndarray, usual_rows: list[float]) -> tuple[int, int] | None:
    rows = levels.shape[1]
    for count in sorted(usual_rows, reverse=True):
        near = round((rows - count) / 2)
        if near < 4 * LEAST_BAR_PX:
            continue
        first = _seam(levels, near)
        last = first and _seam(levels[:, ::-1], near)
        if first and last:
            fill_detail = max(_detail(levels[:, : first - 2]), _detail(levels[:, 2 - last :]))
            # The seams themselves are no detail, or colour bars would count as a filled picture.
            picture_detail = _detail(levels[:, first + OFF_CENTRE_PX : -last - OFF_CENTRE_PX])
            if fill_detail <= FILL_DETAIL and picture_detail > max(3 * fill_detail, PICTURE_DETAIL):
                return first, last
    return None


def _seam(levels: np.ndarray, near: int) -> int:
    """The row near that one at which a smooth fill meets a picture, or 0."""
    start = near - OFF_CENTRE_PX
    steps = np.abs(np.diff(levels[:, start - 5 : near + OFF_CENTRE_PX + 1], axis=1))
    in_the_fill = steps[:, :3].mean(axis=1, keepdims=True)
    shares = (steps[:, 4:] > 3 * in_the_fill + SEAM_STEP).mean(axis=2)  # frame, row
    best = int(shares.mean(axis=0).argmax())
    has_detail = np.ptp(levels, axis=(1, 2)) >= FAINT
    if not has_detail.any() or shares[has_detail, best].mean() < SEAM_SHARE:
        return 0
    return start + best


def _detail(levels: np.ndarray) -> float:
    """The share of the pixels that are fine detail, in the frame that has the most."""
    bends = np.abs(np.diff(levels, 2, axis=1))
    return float((bends >= DETAIL_STEP).mean(axis=(1, 2)).max())
