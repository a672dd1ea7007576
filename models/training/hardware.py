"""Where training runs: on a CUDA device that other processes keep fed, or all in this process."""

import gc
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch.utils.data import DataLoader

HAS_GPU = torch.cuda.is_available()
DEVICE = torch.device("cuda" if HAS_GPU else "cpu")
# Workers are forked, so that they share the photos. Only Linux forks safely.
WORKERS = (os.cpu_count() or 1) - 1 if HAS_GPU and sys.platform == "linux" else 0
GPU_TIMES = 8 if HAS_GPU else 1  # a GPU takes so many times larger batches
if HAS_GPU:
    torch.backends.cuda.matmul.allow_tf32 = True
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew, slowly, for each picture's shape
Key = TypeVar("Key")
Made = TypeVar("Made")


def in_half_precision() -> torch.autocast:
    """On a processor without bfloat16 instructions, it is off."""
    enabled = HAS_GPU or torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled)


@dataclass(frozen=True)
class _Maker:
    make: Callable[[Any], Any]

    def __getitem__(self, key: Any) -> Any:
        return self.make(key)


def made_ahead(
    make: Callable[[Key], Made], keys: Iterable[Key], for_device: bool = False
) -> Iterator[Made]:
    """Like `map`, but in the workers. So `make` must not use the GPU."""
    gc.collect()  # or a worker might free what is on the GPU
    return iter(
        DataLoader(
            _Maker(make),
            batch_size=None,
            sampler=keys,
            num_workers=WORKERS,
            collate_fn=lambda made: made,
            pin_memory=HAS_GPU and for_device,
            worker_init_fn=lambda _: os.nice(10),  # the process that drives the GPU comes first
            multiprocessing_context="fork" if WORKERS else None,
        )
    )
