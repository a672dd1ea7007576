"""Pictures with DINOv2's features, kept on disk: the frozen backbone is the costly part."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from models.training import dinov2, drawn, photos
from models.training.camera import as_a_camera_sees
from models.training.crops import Crops
from models.training.photos import Photo
from models.training.store import Store

PIXELS = 368 * dinov2.PATCH**2
ALTERED_SIZES = ((266, 266), (308, 224), (224, 308))
ALTERED_SHARE, WALL_SHARE = 0.35, 0.03  # of the number of photos


@dataclass(frozen=True)
class View(Photo):
    features: np.ndarray  # on the grid of patches


class Views:
    """Each photo whole, and altered crops of those that are not held out. Making them resumes."""

    def __init__(self, files: Mapping[str, Path], folder: Path) -> None:
        self.files, self._store = files, Store(folder)
        self.learning, self.held_out = photos.split(files)
        self.altered = [f"altered {i}" for i in range(round(ALTERED_SHARE * len(self.learning)))]
        self.altered += [f"wall {i}" for i in range(round(WALL_SHARE * len(self.learning)))]

    def photo(self, name: str) -> Photo:
        """At its own size, with no features."""
        return photos.read(self.files[name])

    def read(self, name: str) -> View:
        return View(**self._store.read(name))

    def make(self, names: list[str]) -> None:
        missing = self._store.missing(names)
        if not missing:
            return
        backbone = dinov2.session(dinov2.backbone())
        crops = Crops({name: self.photo(name) for name in self.learning}, PIXELS)
        seeds = {name: index for index, name in enumerate(self.altered)}

        def make_one(name: str) -> None:
            if name in seeds:
                rng = np.random.default_rng(seeds[name])
                view, _ = crops.draw(rng, ALTERED_SIZES[seeds[name] % 3])
                if name.startswith("wall"):  # what DINOv2 makes of one depends much on its noise
                    view = drawn.as_a_wall(view, rng)
                    grain = rng.normal(0, rng.uniform(0, 3), view.rgb.shape)
                    rgb = np.clip(view.rgb + grain, 0, 255).astype(np.uint8)
                    view = replace(view, rgb=as_a_camera_sees(rgb, rng))
            else:
                view = self.photo(name)
                view = photos.resized(view, photos.size_of(view.rgb, PIXELS, dinov2.PATCH))
            self._store.write(name, vars(view) | {"features": dinov2.features(backbone, view.rgb)})

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for done, _ in enumerate(pool.map(make_one, missing), 1):
                if done % 500 == 0:
                    print(f"features: {done} of {len(missing)}", flush=True)
