import numpy as np
import pytest
from PIL import ExifTags, Image

from hinter.core.errors import HinterError
from hinter.scene.settings import SourceSettings
from hinter.sources.folder import Folder
from hinter.sources.opening import open_source

GREYS = np.kron(np.uint8([[20, 90, 160], [230, 60, 128]]), np.ones((32, 32), np.uint8))
PLAIN = np.dstack([GREYS] * 3)


def first(path):
    with open_source(SourceSettings(name=str(path))) as source:
        return next(source.frames())


def near(image, wanted):
    return (
        image.shape == wanted.shape
        and np.abs(image - wanted.astype(int))[16::32, 16::32].max() <= 3
    )


@pytest.mark.parametrize(
    ("mode", "name"),
    [("L", "a.png"), ("P", "a.png"), ("RGBA", "a.PNG"), ("LA", "a.png"), ("CMYK", "a.jpg"),
     ("RGB", "a.heic"), ("RGB", "a.webp"), ("RGB", "a.tif"), ("L", "a.gif")],
)  # fmt: skip
def test_every_kind_of_image_gives_the_plain_picture(odd_folder, mode, name):
    Image.fromarray(GREYS).convert(mode).save(odd_folder / name)
    assert near(first(odd_folder / name).image, PLAIN)


def test_16_bit_grey_is_scaled_not_clipped(tmp_path):
    Image.fromarray(GREYS.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    assert near(first(tmp_path / "deep.png").image, PLAIN)


@pytest.mark.parametrize("suffix", [".jpg", ".heic"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_exif_orientation_is_applied_once(tmp_path, orientation, turns, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(np.rot90(PLAIN, turns)).save(tmp_path / f"a{suffix}", exif=exif.tobytes())
    assert near(first(tmp_path / f"a{suffix}").image, PLAIN)


def test_the_35_mm_focal_length_refers_to_the_diagonal(tmp_path):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 26
    Image.new("RGB", (400, 300)).save(tmp_path / "a.jpg", exif=exif)
    assert first(tmp_path / "a.jpg").intrinsics.fov_deg == pytest.approx(67.3, abs=0.05)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif", ".heic", ".avif"])
def test_a_photo_cut_short_is_refused(tmp_path, suffix):
    path = tmp_path / f"cut{suffix}"
    noise = np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8)
    Image.fromarray(noise).save(path, tile_size=64)  # phones save HEIF in tiles
    first(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(HinterError, match=f"cut{suffix}"):
        first(path)


def test_a_photo_past_the_limit_is_refused(tmp_path):
    Image.new("1", (20_000, 8)).save(tmp_path / "wide.png")
    with pytest.raises(HinterError, match=r"wide\.png.*limit"):
        first(tmp_path / "wide.png")


def test_a_folder_plays_in_natural_order_without_labels_or_strays(tmp_path):
    for name in ("f10.jpg", "F2.JPG", "f1.jpg", "f1.png", "f3.png", "._f1.jpg"):
        Image.new("L" if name == "f1.png" else "RGB", (8, 8)).save(tmp_path / name)
    (tmp_path / "Thumbs.db").write_text("x")
    assert [path.name for path in Folder(tmp_path).files] == [
        "f1.jpg",
        "F2.JPG",
        "f3.png",
        "f10.jpg",
    ]


def test_a_png_in_colour_beside_a_photo_of_its_name_is_a_frame(tmp_path):
    for name in ("a.jpg", "a.png"):
        Image.new("RGB", (8, 8)).save(tmp_path / name)
    assert [path.name for path in Folder(tmp_path).files] == ["a.jpg", "a.png"]


def test_a_change_of_size_starts_a_new_epoch(tmp_path):
    for index, size in enumerate([(8, 8), (8, 8), (16, 8)]):
        Image.new("RGB", size).save(tmp_path / f"{index}.png")
    epochs = [frame.epoch for frame in Folder(tmp_path).frames()]
    assert epochs[0] == epochs[1] != epochs[2]
