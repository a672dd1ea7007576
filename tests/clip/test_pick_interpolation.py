import cv2
import numpy as np

from hinter.clip.picks.cuts import first_cut
from hinter.clip.picks.interpolation import interpolated
from hinter.inference.sam2.crop import CropMask
from tests import toys


def between(shown):
    ends = (CropMask.of_matte(shown[end][1] * np.uint8(255), toys.SIZE) for end in (0, -1))
    masks = interpolated([image for image, _ in shown], *ends).masks
    return [mask.matte(toys.SIZE) > 127 for mask in masks]


def test_a_post_that_both_keyframes_show_is_left_out_as_it_passes():
    moving = [toys.with_toy(toys.lawn(), 150 + 3 * index) for index in range(5)]
    shown = [toys.behind_wall(*one, 120 + 15 * i, 132 + 15 * i) for i, one in enumerate(moving)]
    found = between(shown)
    assert all(toys.iou(mask, shown[i][1]) > 0.88 for i, mask in enumerate(found, 1))
    assert found[1][90:110, 153:159].mean() < 0.1


def test_a_glint_of_the_backgrounds_colour_leaves_no_hole():
    shown = [toys.with_toy(toys.lawn(), 150 + 3 * index) for index in range(3)]
    cv2.rectangle(shown[1][0], (151, 108), (155, 111), (70, 130, 60), -1)
    assert between(shown)[0][105:115, 148:159].all()


def test_a_cut_is_found_and_a_flash_or_a_quick_pan_is_none():
    lawn, other = toys.lawn(), toys.lawn(1)
    assert first_cut([lawn, lawn, lawn, other, other]) == 3
    assert first_cut([lawn, lawn, cv2.add(lawn, (90, 90, 90, 0)), lawn]) is None
    assert first_cut([np.roll(lawn, 25 * index, axis=1) for index in range(5)]) is None
