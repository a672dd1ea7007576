"""The sets of samples that the depth networks learn from. Each is made once, and kept on disk."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn

from models.training import dinov2, exported, photos
from models.training.depth import labelling, scenes
from models.training.depth.collection import Collection
from models.training.depth.materials import Materials
from models.training.depth.sample import Sample
from models.training.depth.store import Arrays, Store
from models.training.depth.varied import varied
from models.training.head import Head

SIZE = (280, 210)  # of what is generated
INDOORS = ("depth/nyu", "stills/houses", "more/hagrid_wide")
FULLY_LABELLED = ("depth/nyu", "stills/houses", "stills/siftflow", "stills/camvid")
WITH_GROUND = ("siftflow", "stanford", "camvid", "labelmefacade", "coco")
# How much likelier a photo of these is drawn: true outlines of things are scarce, and so are rooms.
TIMES = {"stills/voc": 2.5, "stills/houses": 1.5, "stills/coco": 1.5, "depth/kitti": 0.7}
Rng = np.random.Generator


@dataclass(frozen=True)
class Lesson:
    store: Store
    names: Sequence[str]

    @cached_property
    def _chances(self) -> np.ndarray:
        times = np.array([TIMES.get(photos.collection_of(name), 1) for name in self.names])
        return times / times.sum()

    def draw(self, rng: Rng) -> str:
        return self.names[rng.choice(len(self.names), p=self._chances)]

    def read(self, name: str) -> Sample:
        return Sample.unpacked(self.store.read(name))


Course = Sequence[tuple[Lesson, float]]  # with each one's share of the draws


def lesson_from(course: Course, rng: Rng) -> Lesson:
    shares = np.array([share for _, share in course])
    return course[rng.choice(len(course), p=shares / shares.sum())][0]


def inputs_of(rgb: np.ndarray, features: np.ndarray) -> tuple[Tensor, Tensor]:
    """A batch of pictures and their features, as a head takes them."""
    grids = torch.from_numpy(features).permute(0, 3, 1, 2).float()
    return torch.from_numpy(photos.normalised(rgb)), grids


class Lessons:
    def __init__(self, data: Path, work: Path, masks: Path) -> None:
        """`masks` is the precise network, which finds sky and people where no label says."""
        self.work, self._photos, self._masks = work, Collection(data), masks
        self.features = Store(work / "features")

    @cached_property
    def materials(self) -> Materials:
        return Materials(self._photos)

    @cached_property
    def measured(self) -> Lesson:
        return self._lesson("measured", self._photos.measured, self._measured)

    @cached_property
    def held_out(self) -> Lesson:
        return self._lesson("measured", self._photos.held_out, self._measured)

    @cached_property
    def popped_up(self) -> Lesson:
        def make(name: str) -> Sample:
            return labelling.popped_up(self._photos.view(name), self._regions(name))

        names = [name for name in self._photos.unmeasured if name.split("/")[1] in WITH_GROUND]
        every = self._lesson("popped up", names, make)
        return replace(every, names=[name for name in names if every.read(name).trust.any()])

    def labelled_by(self, title: str, head: nn.Module) -> Lesson:
        """The unmeasured photos."""

        @torch.no_grad()
        def make(name: str) -> Sample:
            rgb, regions = self._photos.view(name), self._regions(name)
            found = head(*inputs_of(rgb[None], self.features.read(name)["features"][None]))
            log_depth = cv2.resize(found[0, 0].numpy(), rgb.shape[1::-1])
            return labelling.outlined(rgb, log_depth, regions)

        return self._lesson(title, self._photos.unmeasured, make)

    def generated(self, count: int) -> Lesson:
        return self._numbered(
            "generated", count, lambda rng: scenes.generated(self.materials, rng, SIZE)
        )

    def furnished(self, title: str, count: int, backdrops: Course) -> Lesson:
        def make(rng: Rng) -> Sample:
            lesson = lesson_from(backdrops, rng)
            while True:
                name = lesson.draw(rng)
                indoors = photos.collection_of(name) in INDOORS
                photo = lesson.read(name)
                if made := scenes.furnished(photo, indoors, self.materials, rng):
                    return made
                if rng.random() < 0.05:
                    return scenes.with_cut_out(photo, self.materials, rng)

        return self._numbered(title, count, make)

    def varied(self, title: str, count: int, originals: Course) -> Lesson:
        def make(rng: Rng) -> Sample:
            lesson = lesson_from(originals, rng)
            sample = varied(lesson.read(lesson.draw(rng)), rng, SIZE)
            return (
                scenes.with_cut_out(sample, self.materials, rng) if rng.random() < 0.2 else sample
            )

        return self._numbered(title, count, make)

    def find_features(self, lesson: Lesson) -> None:
        self.features.fill(lesson.names, lambda name: self._features_of(lesson.read(name).rgb))

    @cached_property
    def _backbone(self) -> onnxruntime.InferenceSession:
        return dinov2.session(dinov2.backbone())

    @cached_property
    def _mask_head(self) -> nn.Module:
        return exported.restored(Head(), self._masks)

    def _features_of(self, rgb: np.ndarray) -> Arrays:
        return {"features": dinov2.features(self._backbone, rgb)}

    def _measured(self, name: str) -> Sample:
        rgb = self._photos.view(name)
        return labelling.measured(rgb, self._photos.log_depth(name, rgb.shape), self._regions(name))

    def _regions(self, name: str) -> np.ndarray:
        store = Store(self.work / "regions")
        store.fill([name], self._find_regions)
        return store.read(name)["regions"]

    @torch.no_grad()
    def _find_regions(self, name: str) -> Arrays:
        rgb = self._photos.view(name)
        self.features.fill([name], lambda _: self._features_of(rgb))
        regions = labelling.regions_of(name, self._photos.labels(name, rgb.shape))
        if photos.collection_of(name) in FULLY_LABELLED:
            return {"regions": regions}
        logits = self._mask_head(*inputs_of(rgb[None], self.features.read(name)["features"][None]))
        sky, person = (cv2.resize(plane.numpy(), rgb.shape[1::-1]) > 0 for plane in logits[0, :2])
        return {"regions": labelling.with_masks(regions, sky, person)}

    def _numbered(self, title: str, count: int, make: Callable[[Rng], Sample]) -> Lesson:
        names = [f"{title}/{index}" for index in range(count)]
        return self._lesson(
            "made", names, lambda name: make(np.random.default_rng(zlib.crc32(name.encode())))
        )

    def _lesson(self, folder: str, names: Sequence[str], make: Callable[[str], Sample]) -> Lesson:
        store = Store(self.work / folder)
        store.fill(names, lambda name: make(name).packed())
        return Lesson(store, names)
