"""Writes OpenEXR pictures."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from hinter.core.errors import blaming
from hinter.core.writing import writing


def write_exr(path: Path, channels: Mapping[str, np.ndarray]) -> None:
    """Each channel is a float16 or float32 array of the picture's size. Nothing is lost."""
    import OpenEXR  # which only these files need

    header = {"type": OpenEXR.scanlineimage, "compression": OpenEXR.ZIP_COMPRESSION}
    planes = {name: np.ascontiguousarray(values) for name, values in channels.items()}
    with writing(path) as file, blaming(f"Cannot write {path}", RuntimeError):
        OpenEXR.File(header, planes).write(file)
