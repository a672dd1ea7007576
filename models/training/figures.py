"""People and things, cut from one photo and pasted on another. People get spread limbs."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from models.training import photos
from models.training.camera import streak
from models.training.photos import Photo

PERSON = 1
SKINS = np.array([(235, 190, 165), (205, 150, 120), (160, 110, 80), (95, 65, 50)])
WITH_THINGS = "voc"  # the collection whose label 0 marks animals and furniture
SMALLEST_THING_SHARE = 0.04  # of a photo
SMALLEST_PX = 200  # of a figure that is given limbs


def things_in(files: Mapping[str, Path]) -> list[Photo]:
    """Gives the photos of animals and furniture, each with their outline as its only truth.

    Were only people pasted, the network would take whatever stands out for a person.
    """
    found = []
    for name, file in files.items():
        if photos.collection_of(name) == WITH_THINGS:
            photo = photos.read(file)
            is_thing = photos.labels_of(file, photo.rgb.shape[1::-1]) == 0
            if is_thing.mean() > SMALLEST_THING_SHARE:
                found.append(replace(photo, truth=cv2.merge([255 * is_thing.view(np.uint8)] * 3)))
    return found


def pasted(figure: Photo, scene: Photo, rng: np.random.Generator, is_person: bool) -> Photo:
    """Few photos label both a person and the sky or room behind them; pasting does."""
    alpha = np.clip(figure.truth[..., PERSON].astype(np.float32) / 128 - 0.5, 0, 1)
    rgb = figure.rgb
    if is_person and rng.random() < 0.6 and _is_whole(alpha):
        rgb, alpha = _with_limbs(rgb, alpha, rng)
    if rng.random() < 0.25:
        kernel = streak(rng)
        smeared = cv2.filter2D(rgb * alpha[..., None], -1, kernel)
        alpha = cv2.filter2D(alpha, -1, kernel).clip(0, 1)
        rgb = cv2.convertScaleAbs(smeared / np.maximum(alpha, 1e-3)[..., None])
    person = np.zeros_like(scene.truth)
    person[..., PERSON] = 255 * is_person
    return Photo(
        cv2.blendLinear(rgb, scene.rgb, alpha, 1 - alpha),
        cv2.blendLinear(person, scene.truth, alpha, 1 - alpha),
        cv2.blendLinear(np.full_like(person, 255), scene.known, alpha, 1 - alpha),
    )


def leaning(figure: Photo, rng: np.random.Generator) -> Photo:
    """Turned about its middle, as in a dance or a fall."""
    size = figure.rgb.shape[1::-1]
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), rng.normal(0, 30), 1)
    rgb, truth = (cv2.warpAffine(array, turn, size) for array in (figure.rgb, figure.truth))
    return replace(figure, rgb=rgb, truth=truth)


def _is_whole(alpha: np.ndarray) -> bool:
    """A standing figure is slender, unlike a portrait or a group."""
    height, area = np.count_nonzero(alpha.max(axis=1) > 0.5), alpha.sum()
    return bool(area > SMALLEST_PX and height**2 > 2.7 * area)


def _with_limbs(
    rgb: np.ndarray, alpha: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Arms and legs reach out from behind the body, bare or in the cloth that they start from."""
    rows, columns = np.nonzero(alpha > 0.5)
    top, height = rows.min(), np.ptp(rows) + 1
    girth = 0.16 * np.sqrt(len(rows))
    skin = SKINS[rng.integers(len(SKINS))] * rng.uniform(0.65, 1.05)
    colours, cover = np.zeros_like(rgb), np.zeros(alpha.shape, np.uint8)
    for side in rng.choice([-1, 1], rng.integers(1, 4)):
        is_arm = rng.random() < 0.75
        near = np.abs(rows - top - height * (0.27 if is_arm else 0.55)) < 0.04 * height + 1
        if not near.any():
            continue
        joint = np.array([np.percentile(columns[near], 50 + 35 * side), rows[near].mean()])
        cloth = np.median(rgb[rows[near], columns[near]], axis=0)
        angle, sleeve = side * rng.uniform(0.5, 2.8 if is_arm else 1.6), rng.integers(3)
        # Each part's length, girth and bend: the upper limb, the lower one, and the hand.
        for part, (length, width, bend) in enumerate(
            ((2.8, 1, 0), (2.6, 0.75, 0.8), (1, 0.8, 0.4))
        ):
            angle += rng.normal(0, bend)
            end = joint + girth * length * np.array([np.sin(angle), np.cos(angle)])
            ends = joint.round().astype(int).tolist(), end.round().astype(int).tolist()
            thickness = max(round(girth * width * (0.9 if is_arm else 1.25)), 1)
            colour = cloth if part < sleeve else skin
            cv2.line(colours, *ends, colour.tolist(), thickness + 3)
            cv2.line(cover, *ends, 255, thickness, cv2.LINE_AA)
            joint = end
    limbs = cover.astype(np.float32) / 255
    light = np.roll(cv2.GaussianBlur(limbs, (0, 0), girth / 2 + 0.3), -round(girth / 4), axis=0)
    creases = cv2.resize(rng.normal(0, 0.08, (24, 24)), alpha.shape[::-1])
    shaded = cv2.convertScaleAbs(colours * (0.55 + 0.65 * light + creases)[..., None])
    behind = limbs * (1 - alpha)
    return cv2.blendLinear(rgb, shaded, alpha + 1e-3, behind), alpha + behind
