"""Makes the shelf's thumbnails in assets/shelf. Run it under `xvfb-run`."""

import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw

from hinter.compose.compose import compose
from hinter.core.frame import Frame, Intrinsics
from hinter.output.stills.image import write_image
from hinter.render.renderer import Renderer, offscreen_renderer
from hinter.runtime.offline.frames import offline_pipeline
from hinter.scene.objects.card import Text
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from hinter.scene.shelf import SHELF, ShelfItem

SIDE_PX, DRAWN_PX = 256, 768
TOP, FOOT = (74, 84, 104), (34, 38, 50)  # the tile's colours
DISTANCE_M, FOV_DEG = 3.0, 22.0
# Each lamp's heading, height, width and tallness in degrees, and its brightness.
LAMPS = ((-130, 35, 36, 30, 9.0), (120, 15, 16, 50, 4.0), (30, 60, 50, 16, 5.0))


def studio() -> np.ndarray:
    """Returns a panorama of a grey room with soft lamps, in linear BGR."""
    heading, height = np.meshgrid(np.linspace(-180, 180, 512), np.linspace(90, -90, 256))
    light = np.interp(height, (-90, -25, -2, 0, 8, 90), (0.6, 0.35, 0.04, 1.1, 0.75, 0.5))
    tints = np.where(height[..., None] > 0, (1.12, 1, 0.9), (0.9, 1, 1.08))  # blue, green, red
    for across, up, width, tallness, brightness in LAMPS:
        light[(abs(heading - across) < width / 2) & (abs(height - up) < tallness / 2)] = brightness
    return cv2.GaussianBlur((light[..., None] * tints).astype(np.float32), (0, 0), 1)


def thumbnail(item: ShelfItem, settings: Settings, renderer: Renderer) -> np.ndarray:
    obj = item.obj.edited(anchor="screen", position_m=(0, DISTANCE_M, 0))
    if isinstance(obj, Text):
        obj = obj.edited(text=item.title, fit_width=0.98 if obj.look == "neon" else 0.84)
    else:
        size_m = 1.3 if obj.kind == "planet" else 0.9
        obj = obj.edited(rotation_deg=(15, -6, 0), **obj.fitted(size_m, standing=False))
    if obj.kind == "robot":
        obj = obj.edited(animation="wave", size_m=1.0)
    column = np.linspace(TOP, FOOT, DRAWN_PX).round().astype(np.uint8)
    frame = Frame(column[:, None].repeat(DRAWN_PX, axis=1), intrinsics=Intrinsics(FOV_DEG))
    with offline_pipeline(settings) as pipeline:
        pipeline.stage("", Scene(objects=(obj,)))
        (state,) = pipeline.step(frame, 0)
    tile = Image.fromarray(renderer.image(compose(state)))
    outline = Image.new("L", tile.size)
    ImageDraw.Draw(outline).rounded_rectangle((0, 0, *tile.size), DRAWN_PX // 12, 255)
    tile.putalpha(outline)
    return np.asarray(tile.resize((SIDE_PX, SIDE_PX), Image.Resampling.LANCZOS))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, offscreen_renderer() as renderer:
        cv2.imwrite(panorama := str(Path(folder) / "studio.hdr"), studio())
        changes = {"model.names": [], "light.environment": panorama, "light.match": False}
        for item in SHELF:
            write_image(item.thumbnail, thumbnail(item, Settings().changed(changes), renderer))
