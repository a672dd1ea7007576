"""Footage with known answers, made from any picture."""

import itertools
from fractions import Fraction

import av
import cv2
import numpy as np

from hinter.core import space
from hinter.core.frame import Frame, Intrinsics
from hinter.core.images import size_of
from hinter.core.noise import fractal
from tests.networks import LAND, PERSON, SKY


def view(photo, rotation, size=(640, 360), fov_deg=45.0, photo_fov_deg=95.0, smooth=True):
    """What a turned camera sees of a wide photo."""
    lens = Intrinsics(fov_deg).pixel_from_ray(size)
    warp = Intrinsics(photo_fov_deg).pixel_from_ray(size_of(photo)) @ rotation @ np.linalg.inv(lens)
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST)
    return cv2.warpPerspective(photo, warp, size, flags=flags, borderMode=cv2.BORDER_REFLECT)


def shaky_pan(frames, span_deg=30.0, shake_deg=0.25, seed=0):
    """Out and back, ending exactly where it began."""
    rng = np.random.default_rng(seed)
    along = np.linspace(0, 1, frames)
    shake = cv2.GaussianBlur(rng.normal(0, 2 * shake_deg, (frames, 3)), (1, 5), 1.0)
    shake[[0, -1]] = 0
    headings = span_deg * (0.5 - 0.5 * np.cos(2 * np.pi * along)) - span_deg / 2
    return [space.rotation(h + s[0], s[1], s[2]) for h, s in zip(headings, shake, strict=True)]


def noisy(image, rng, sigma=4.0):
    return np.clip(image + rng.standard_normal(image.shape, np.float32) * sigma, 0, 255).astype(
        np.uint8
    )


def as_frames(images, fov_deg=45.0, epoch=1):
    for index, image in enumerate(images):
        yield Frame(image, index, index / 30, index / 30, Intrinsics(fov_deg), epoch)


def textured(size, colour, seed=0, strength=22):
    grain = fractal(
        np.random.default_rng(seed), size, (size[0] // 24 + 2, size[1] // 24 + 2), 3, 0.8
    )
    return np.clip(np.float32(colour) + strength * grain[..., None], 0, 255).astype(np.uint8)


def town(size=(1600, 900), seed=0):
    """Textured houses under flat sky, in the colour-key model's colours, and the true sky."""
    rng = np.random.default_rng(seed)
    sky = np.ones(size[::-1], bool)
    edges = np.cumsum(rng.integers(size[0] // 40, size[0] // 12, 40))
    for left, right in itertools.pairwise([0, *edges]):
        sky[int(size[1] * rng.uniform(0.38, 0.54)) :, left:right] = False
    return np.where(sky[..., None], np.uint8(SKY), textured(size, LAND, seed)), sky


def figure(size, x, y, radius, hand=False):
    """The mask of a head on shoulders."""
    mask = np.zeros(size[::-1], np.uint8)
    r = radius
    cv2.ellipse(mask, (x, y), (r, round(1.25 * r)), 0, 0, 360, 1, -1)
    cv2.rectangle(mask, (x - r // 2, y), (x + r // 2, y + 2 * r), 1, -1)
    cv2.ellipse(mask, (x, y + 5 * r), (round(2.4 * r), round(3.4 * r)), 0, 0, 360, 1, -1)
    if hand:
        cv2.line(mask, (x + 2 * r, y + 3 * r), (x + 3 * r, y - 2 * r), 1, round(0.7 * r))
        cv2.circle(mask, (x + 3 * r, y - 2 * r), round(0.55 * r), 1, -1)
    return mask.view(bool)


def with_person(image, mask, shift=(0, 0)):
    """`shift` moves the clothes' pattern with the person."""
    clothes = np.roll(textured(size_of(image), PERSON, 5, 14), shift, (1, 0))
    return np.where(mask[..., None], clothes, image)


def write_video(path, images, times_s=None, codec="libx264", layout="yuv420p", prepare=None):
    """`prepare` may change the stream before anything is encoded."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 30, {"crf": "10", "g": "10"} if "x26" in codec else {})
        context = stream.codec_context
        context.width, context.height = size_of(images[0])
        context.pix_fmt = layout
        stream.time_base = context.time_base = Fraction(1, 3000)
        if prepare:
            prepare(stream)
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(image, "rgb24").reformat(
                format=layout,
                dst_colorspace="ITU709" if context.colorspace == 1 else "ITU601",
                dst_color_range=context.color_range or None,
            )
            frame.pts = round(3000 * (times_s[index] if times_s else index / 30))
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
