"""SAM 2's four networks, as calls on arrays. They keep no state, so threads may share them."""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from hinter.inference import backends
from hinter.inference.sam2.crop import Crop, CropMask

GRAPHS = ("image_encoder", "mask_decoder", "memory_encoder", "memory_attention")
PROMPTED_SLOT = 6
OLDEST_POINTER = 15
PRIOR_LIMIT = 32.0  # of logits, as in the published predictor


class Label(IntEnum):
    OUTSIDE = 0
    INSIDE = 1
    TOP_LEFT = 2
    BOTTOM_RIGHT = 3
    PADDING = 4


class LabelledPixel(NamedTuple):
    pixel: np.ndarray
    label: Label


class Embedding(NamedTuple):
    """A crop's feature maps. `conditioned` is `coarse` after memory, or with none."""

    crop: Crop
    coarse: np.ndarray
    conditioned: np.ndarray
    middle: np.ndarray
    fine: np.ndarray


class Candidate(NamedTuple):
    mask: CropMask
    iou: float  # with the true mask, as the network expects it
    pointer: np.ndarray  # the object pointer: a summary of what the thing is


class Decoding(NamedTuple):
    single: Candidate  # for prompts that leave no doubt
    several: list[Candidate]
    presence: float  # the logit of the thing being in view


class Sam2:
    def __init__(self, graphs: Sequence[Path]) -> None:
        """`graphs` are in the order of `GRAPHS`, and lie beside their weights."""
        self._networks = [backends.load(graph, "onnxruntime") for graph in graphs]
        self._encoder, self._decoder, self._memory_encoder, self._attention = self._networks
        side = self._encoder.inputs[0].shape[1] or 0
        self._input_size = (side, side)
        self._mask_size = (side // 4, side // 4)

    def embed(self, image: np.ndarray, crop: Crop) -> Embedding:
        pixels = np.ascontiguousarray(crop.scaled(image, self._input_size))
        return Embedding(crop, *self._encoder.run({"image": pixels[None]}))

    def decode(
        self,
        embedding: Embedding,
        pixels: Sequence[LabelledPixel] = (),
        prior: CropMask | None = None,
    ) -> Decoding:
        """A box's corners come first among the pixels. `prior` is a mask for them to correct."""
        crop = embedding.crop
        padding = LabelledPixel(crop.centre, Label.PADDING)
        places, labels = zip(*(pixels or [padding]), padding, strict=True)
        logits = (prior or CropMask.empty(crop)).over(crop, self._mask_size)
        masks, ious, presence, pointers = self._decoder.run(
            {
                "coarse": embedding.conditioned,
                "middle": embedding.middle,
                "fine": embedding.fine,
                "uv": ((np.array(places) - crop[:2]) / crop.size).astype(np.float32),
                "labels": np.array(labels, np.int64),
                "prior": logits.clip(-PRIOR_LIMIT, PRIOR_LIMIT),
                "has_prior": np.array([prior is not None]),
            }
        )
        single, *several = (
            Candidate(CropMask(mask, crop), float(iou), pointer)
            for mask, iou, pointer in zip(masks, ious, pointers, strict=True)
        )
        return Decoding(single, several, presence.item())

    def memorise(self, embedding: Embedding, mask: CropMask, is_prompted: bool) -> np.ndarray:
        logits = mask.over(embedding.crop, self._input_size)
        shares = logits > 0 if is_prompted else sigmoid(logits)
        feeds = {"coarse": embedding.coarse, "mask": shares.astype(np.float32)}
        return self._memory_encoder.run(feeds)[0]

    def recall(
        self,
        embedding: Embedding,
        memories: Sequence[tuple[np.ndarray, int]],
        pointers: Sequence[tuple[np.ndarray, int]],
    ) -> Embedding:
        """Conditions a crop on memories, each with its slot, and on pointers, each with its age."""
        (conditioned,) = self._attention.run(
            {
                "coarse": embedding.coarse,
                "memories": np.array([memory for memory, _ in memories], np.float32),
                "slots": np.array([slot for _, slot in memories], np.int64),
                "pointers": np.stack([pointer for pointer, _ in pointers]),
                "ages": np.array([min(age, OLDEST_POINTER) for _, age in pointers], np.float32),
            }
        )
        return embedding._replace(conditioned=conditioned)

    def stop(self) -> None:
        """Any thread may end the run that is under way. No later one works."""
        for network in self._networks:
            network.stop()


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + cv2.exp(-logits.clip(-PRIOR_LIMIT, PRIOR_LIMIT)))
