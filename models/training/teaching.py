"""What a head on DINOv2 makes of whole photos. Its answers are model-labelled truth."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.training import dinov2, exported, photos, transformer
from models.training.fit import normalised
from models.training.hardware import DEVICE, GPU_TIMES, HAS_GPU, in_half_precision
from models.training.head import Head
from models.training.matting.network import MattingNetwork
from models.training.photos import Photo
from models.training.store import Store

TRUST = 0.4  # the teacher's share where a label speaks too; it evens out rough outlines
PIXELS = 130_000 if HAS_GPU else 72_000
WELL_LABELLED = 0.6  # of a photo. On a CPU, the teacher is not asked about such a one
BATCH = 4 * GPU_TIMES
SIDE_STEP = 3 * dinov2.PATCH  # few shapes make full batches


def taught(files: Mapping[str, Path], teacher: Path, matting: Path, work: Path) -> dict[str, Photo]:
    """The photos, with the teacher's mattes where their labels are open."""
    with ThreadPoolExecutor() as pool:
        read = dict(zip(files, pool.map(photos.read, files.values()), strict=True))
        asked = [n for n in read if HAS_GPU or read[n].known.mean() < 255 * WELL_LABELLED]
        store = masks_of(asked, lambda name: read[name].rgb, teacher, work, matting)
        joined = pool.map(lambda name: _joined(read[name], store.read(name)["answer"]), asked)
        read.update(zip(asked, joined, strict=True))
    return read


def masks_of(
    names: Sequence[str],
    picture: Callable[[str], np.ndarray],
    teacher: Path,
    work: Path,
    matting: Path | None = None,
) -> Store:
    """Gives confidences as bytes, which are kept until a network changes.

    With a `matting` network, sky and people are matted, as they are in a final export.
    """
    weights = b"".join(file.read_bytes() for file in (teacher, matting) if file)
    store = Store(work / "taught" / hashlib.sha256(weights).hexdigest()[:16])
    head = exported.restored(Head(), teacher).to(DEVICE)
    network = matting and exported.restored(MattingNetwork().drop_last_stages(), matting).to(DEVICE)

    def ask(images: Tensor) -> Tensor:
        logits = found_by(head, images)
        if HAS_GPU:
            logits = (logits + found_by(head, images.flip(3)).flip(3)) / 2
        found = _matted(images, logits.sigmoid(), network) if network else logits.sigmoid()
        return (255 * found).round().byte()

    keep_answers(store, names, picture, ask, PIXELS)
    return store


def _matted(images: Tensor, confidence: Tensor, network: Any) -> Tensor:
    size = [side // 16 * 16 for side in images.shape[2:]]
    rgb = functional.interpolate(images * network.spread + network.mean, size, mode="bilinear")
    sky, person, water = functional.interpolate(confidence, size, mode="bilinear").split([1] * 3, 1)
    with in_half_precision():
        return torch.cat([1 - network(rgb, 1 - sky), network(rgb, person), water], 1)


def found_by(head: nn.Module, images: Tensor) -> Tensor:
    with in_half_precision():
        return head(images, transformer.features(images)).float()


@torch.no_grad()
def keep_answers(
    store: Store,
    names: Sequence[str],
    picture: Callable[[str], np.ndarray],
    ask: Callable[[Tensor], Tensor],
    pixels: int,
) -> None:
    """Each `answer` is rows × columns × channels, and covers the picture."""

    def fitted(name: str) -> tuple[str, np.ndarray]:
        rgb = picture(name)
        return name, cv2.resize(rgb, photos.size_of(rgb, pixels, SIDE_STEP))

    missing = store.missing(names)
    with ThreadPoolExecutor() as pool:
        for batch in _alike(pool.map(fitted, missing)):
            found = ask(normalised(np.stack(list(batch.values()))))
            found = found.permute(0, 2, 3, 1).contiguous().cpu().numpy()
            list(pool.map(store.write, batch, ({"answer": each} for each in found)))
    print(f"model-labelled {len(missing)} photos", flush=True)


def _alike(pictures: Iterator[tuple[str, np.ndarray]]) -> Iterator[dict[str, np.ndarray]]:
    """Batches of one shape each."""
    waiting: dict[tuple[int, ...], dict[str, np.ndarray]] = defaultdict(dict)
    for name, rgb in pictures:
        waiting[rgb.shape][name] = rgb
        if len(waiting[rgb.shape]) == BATCH:
            yield waiting.pop(rgb.shape)
    yield from waiting.values()


def _joined(photo: Photo, confidence: np.ndarray) -> Photo:
    confidence = cv2.resize(confidence, photo.rgb.shape[1::-1])
    share = cv2.multiply(
        confidence, 255 - cv2.convertScaleAbs(photo.known, alpha=1 - TRUST), scale=1 / 255
    )
    truth = cv2.addWeighted(photo.truth, 1 - TRUST, share, 1, 0)
    return Photo(photo.rgb, truth, np.full_like(truth, 255))
