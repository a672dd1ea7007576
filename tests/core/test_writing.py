"""A write that fails is an error, in every format, and the earlier file is kept."""

from contextlib import contextmanager, suppress

import numpy as np
import pytest
from PIL import Image

from hinter.core.errors import HinterError
from hinter.core.files import write_toml
from hinter.core.frame import Frame
from hinter.core.writing import writing
from hinter.output.camera_path import CameraPath, write_glb, write_tum
from hinter.output.export import Export
from hinter.output.spreadsheet import write_csv
from hinter.output.stills import image
from hinter.output.stills.exr import write_exr
from hinter.output.stills.marker_page import write_marker_page
from hinter.output.video.encoder import CONTAINERS
from tests.footage import town

resource = pytest.importorskip("resource", reason="it limits the size of files")
NOISE = np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8)
PATH = CameraPath(np.arange(9.0), np.tile(np.eye(4), (9, 1, 1)), Frame(NOISE).projection)


def export(path):
    Export(path).write([(np.roll(NOISE, index * 7), index / 10) for index in range(3)], 10)


WRITERS = {
    **dict.fromkeys((*image.SUFFIXES, *CONTAINERS, ".gif"), export),
    ".exr": lambda path: write_exr(path, {"Z": NOISE[..., 0].astype(np.float32)}),
    ".csv": lambda path: write_csv(path, [{"name": "T1", "share": 0.5}] * 20),
    ".toml": lambda path: write_toml(path, {"name": "x" * 100}, 1),
    ".tum": lambda path: write_tum(path, PATH),
    ".glb": lambda path: write_glb(path, PATH),
    ".pdf": lambda path: write_marker_page(path, NOISE[..., 0]),
}


@contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_that_does_not_fit_is_an_error_and_the_earlier_one_stays(odd_folder, suffix):
    path = odd_folder / f"out{suffix}"
    WRITERS[suffix](path)
    earlier = path.read_bytes()
    for size in (0, len(earlier) // 2, len(earlier) - 1):
        with pytest.raises(HinterError, match=r"out.*File too large"), files_limited_to(size):
            WRITERS[suffix](path)
        assert [file.read_bytes() for file in odd_folder.iterdir()] == [earlier]


def test_a_planners_sheet_that_does_not_fit_leaves_the_earlier_one(hinter, key_model, tmp_path):
    Image.fromarray(town((320, 180))[0]).save(photo := tmp_path / "a.jpg")
    (layout := tmp_path / "a.csv").write_text("name,lat,lon\nT1,54.42,9.5\n")
    command = "render", photo, "--layout", layout, "--viewpoint", "54.4,9.5", "--heading", 0
    command += "--model", key_model, "-o", (sheet := tmp_path / "a.pdf")
    assert hinter(*command).status == 0
    earlier = sheet.read_bytes()
    with files_limited_to(len(earlier) - 500):
        failed = hinter(*command)
    assert (failed.status, sheet.read_bytes()) == (1, earlier)
    assert "a.pdf: File too large" in failed.err


def test_a_failure_that_the_library_swallows_is_still_an_error(tmp_path):
    with (
        pytest.raises(HinterError, match="File too large"),
        writing(tmp_path / "out") as file,
        files_limited_to(4),
        suppress(OSError),
    ):
        file.write(b"12345")
    assert not list(tmp_path.iterdir())


def test_an_mp4_has_its_index_first_so_that_it_streams(odd_folder):
    export(odd_folder / "a.mp4")
    data = (odd_folder / "a.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
