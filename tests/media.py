"""A picture of known colours, and videos of it that FFmpeg's own command makes."""

import subprocess

import numpy as np
from PIL import Image

from hinter.scene.settings import SourceSettings
from hinter.sources.opening import open_source

COLOURS = np.uint8([[(200, 60, 50), (60, 170, 80)], [(50, 80, 200), (30, 30, 30)]])
QUARTERS = np.kron(COLOURS, np.ones((36, 64, 1), np.uint8))


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)
    return arguments[-1]


def video_of(path, *options, image=QUARTERS, seconds=0.3):
    Image.fromarray(image).save(still := path.with_name("still.png"))
    return ffmpeg("-loop", 1, "-framerate", 10, "-t", seconds, "-i", still, *options, path)


def frames_of(path, start_s=0.0):
    with open_source(SourceSettings(name=str(path))) as source:
        frames = source.frames(start_s)
        return [next(frames)] if source.still else list(frames)


def colours_in(image):
    height, width = image.shape[:2]
    return image[height // 4 :: height // 2, width // 4 :: width // 2].astype(int)
