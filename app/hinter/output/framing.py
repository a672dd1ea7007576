"""Landscape, square and vertical crops from the middle of a picture."""

from hinter.scene.settings import Framing

SHAPES = {"landscape": 16 / 9, "square": 1.0, "vertical": 9 / 16}


def box_in(size: tuple[int, int], framing: Framing) -> tuple[int, int, int, int]:
    """Left, top, width and height. A crop's sides are even, as video players want them."""
    if framing == "source":
        return (0, 0, *size)
    sides = min(size[0], size[1] * SHAPES[framing]), min(size[1], size[0] / SHAPES[framing])
    width, height = (max(round(side) // 2 * 2, 1) for side in sides)
    return (size[0] - width) // 2, (size[1] - height) // 2, width, height
