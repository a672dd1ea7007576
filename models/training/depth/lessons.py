"""The sets of samples that the depth networks learn from. Each is made once, and kept on disk."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from torch import nn

from models.training import photos, teaching
from models.training.depth import labelling, scenes
from models.training.depth.collection import Collection
from models.training.depth.materials import Materials
from models.training.depth.sample import Sample
from models.training.depth.varied import varied
from models.training.hardware import HAS_GPU
from models.training.store import Store

SIZE = (320, 240)  # of what is generated
GENERATED, FURNISHED = (6000, 4000) if HAS_GPU else (2500, 2500)  # samples in each such lesson
CUT_OUT_SHARE = 0.1
INDOORS = ("depth/nyu", "stills/houses", "more/hagrid_wide")
FULLY_LABELLED = ("depth/nyu", "stills/houses", "stills/siftflow", "stills/camvid")
WITH_GROUND = ("siftflow", "stanford", "camvid", "labelmefacade", "coco")
# How much likelier a photo of these is drawn: true outlines of things are scarce, and so are rooms.
TIMES = {
    "stills/voc": 2.5, "stills/houses": 2, "stills/coco": 2, "more/coco_mixed": 2,
    "depth/kitti": 0.7, "more/coco_groups": 0.5, "more/hagrid_wide": 0.6,
}  # fmt: skip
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


def _lesson_from(course: Course, rng: Rng) -> Lesson:
    shares = np.array([share for _, share in course])
    return course[rng.choice(len(course), p=shares / shares.sum())][0]


def _short(name: str) -> str:
    """As the masks' training names a photo, so that both use the same answers."""
    return name.partition("/")[2]


class Lessons:
    def __init__(self, data: Path, work: Path, masks: Path) -> None:
        """`masks` is the precise network, which finds sky and people where no label says."""
        self.work, self._photos = work / "depth", Collection(data)
        self._materials = Materials(self._photos)
        every = self._photos.measured + self._photos.held_out + self._photos.unmeasured
        asked = {_short(n): n for n in every if photos.collection_of(n) not in FULLY_LABELLED}
        self._masks = teaching.masks_of(
            list(asked), lambda n: self._photos.rgb(asked[n]), masks, work
        )
        self.measured = self._lesson("measured", self._photos.measured, self._measured)
        self.held_out = self._lesson("measured", self._photos.held_out, self._measured)
        self.generated = self._numbered(
            "generated", GENERATED, lambda rng: scenes.generated(self._materials, rng, SIZE)
        )

    def draw(self, course: Course, rng: Rng, size: tuple[int, int]) -> Sample:
        lesson = _lesson_from(course, rng)
        sample = lesson.read(lesson.draw(rng))
        if rng.random() < CUT_OUT_SHARE:
            sample = scenes.with_cut_out(sample, self._materials, rng)
        return varied(sample, rng, size)

    @cached_property
    def popped_up(self) -> Lesson:
        def make(name: str) -> Sample:
            rgb = self._photos.view(name)
            return labelling.popped_up(rgb, self._regions(name, rgb))

        names = [name for name in self._photos.unmeasured if name.split("/")[1] in WITH_GROUND]
        every = self._lesson("popped up", names, make)
        return replace(every, names=[n for n in names if every.store.read(n)["trust"].any()])

    def labelled_by(self, title: str, head: nn.Module, edge_trust: int) -> Lesson:
        """The unmeasured photos."""
        names, answers = self._photos.unmeasured, Store(self.work / f"{title} raw")
        teaching.keep_answers(
            answers,
            names,
            self._photos.rgb,
            lambda images: teaching.found_by(head, images)[:, :1].half(),
            teaching.PIXELS,
        )

        def make(name: str) -> Sample:
            rgb, found = self._photos.view(name), answers.read(name)["answer"].astype(np.float32)
            log_depth = cv2.resize(found, rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
            return labelling.outlined(rgb, log_depth, self._regions(name, rgb), edge_trust)

        return self._lesson(title, names, make)

    def furnished(self, title: str, backdrops: Course) -> Lesson:
        def make(rng: Rng) -> Sample:
            lesson = _lesson_from(backdrops, rng)
            while True:
                name = lesson.draw(rng)
                indoors = photos.collection_of(name) in INDOORS
                photo = lesson.read(name)
                if made := scenes.furnished(photo, indoors, self._materials, rng):
                    return made
                if rng.random() < 0.05:
                    return scenes.with_cut_out(photo, self._materials, rng)

        return self._numbered(title, FURNISHED, make)

    def _measured(self, name: str) -> Sample:
        rgb = self._photos.view(name)
        log_depth = self._photos.log_depth(name, rgb.shape)
        return labelling.measured(rgb, log_depth, self._regions(name, rgb))

    def _regions(self, name: str, rgb: np.ndarray) -> np.ndarray:
        regions = labelling.regions_of(name, self._photos.labels(name, rgb.shape))
        if photos.collection_of(name) in FULLY_LABELLED:
            return regions
        found = cv2.resize(self._masks.read(_short(name))["answer"], rgb.shape[1::-1]) > 127
        return labelling.with_masks(regions, sky=found[..., 0], person=found[..., 1])

    def _numbered(self, title: str, count: int, make: Callable[[Rng], Sample]) -> Lesson:
        names = [str(index) for index in range(count)]
        return self._lesson(
            title, names, lambda n: make(np.random.default_rng(zlib.crc32(f"{title}/{n}".encode())))
        )

    def _lesson(self, folder: str, names: Sequence[str], make: Callable[[str], Sample]) -> Lesson:
        store = Store(self.work / folder)
        store.fill(names, lambda name: make(name).packed())
        return Lesson(store, names)
