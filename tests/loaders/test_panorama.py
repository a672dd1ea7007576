import cv2
import numpy as np
import OpenEXR
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from hinter.core.environment import directions
from hinter.core.errors import HinterError
from hinter.loaders.panorama import read_panorama
from tests.fuzzing import fuzzed
from tests.sundials import toward, write_exr

SKY = np.full((64, 128, 3), (0.2, 0.3, 0.5), np.float32)


def write_hdr(path, radiance):
    path.write_bytes(cv2.imencode(".hdr", radiance[..., ::-1])[1].tobytes())
    return path


@pytest.mark.parametrize("write", [write_exr, write_hdr])
def test_the_sun_is_parted_from_the_sky(tmp_path, write):
    sunny = SKY.copy()
    sunny[directions((128, 64)) @ toward(60, 40) > np.cos(np.radians(3))] += (400, 300, 200)
    light = read_panorama(write(tmp_path / "a", sunny))
    assert np.degrees(np.arccos(light.sun.direction @ toward(60, 40))) < 1.5
    assert light.sun.irradiance / light.sun.irradiance[2] == pytest.approx((2, 1.5, 1), rel=0.03)
    assert light.environment.on_the_ground == pytest.approx((0.2, 0.3, 0.5), abs=0.015)


def test_an_ordinary_picture_is_srgb_and_has_no_sun(tmp_path):
    Image.new("RGB", (64, 32), (188, 188, 255)).save(tmp_path / "a.png")
    light = read_panorama(tmp_path / "a.png")
    assert light.sun is None
    assert light.on_the_ground == pytest.approx((0.5, 0.5, 1), abs=0.01)


def test_a_named_layer_of_half_floats_is_read(tmp_path):
    planes = zip("RGB", np.float16(SKY).transpose(2, 0, 1), strict=True)
    channels = {f"ViewLayer.Combined.{name}": plane.copy() for name, plane in planes}
    OpenEXR.File({}, channels).write(str(tmp_path / "a.exr"))
    assert read_panorama(tmp_path / "a.exr").on_the_ground == pytest.approx(SKY[0, 0], abs=0.001)


def with_a_pixel(value):
    radiance = SKY.copy()
    radiance[5, 5] = value
    return radiance


@pytest.mark.parametrize(
    ("radiance", "cause"),
    [
        (with_a_pixel(np.nan), "not finite"),
        (with_a_pixel(np.inf), "not finite"),
        (with_a_pixel(3e38), "brighter than"),
        (SKY * 0, "wholly black"),
        (SKY[:, :64], "twice as wide"),
        (np.ones((1, 9000, 3)), "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_panorama_is_refused_with_its_cause(tmp_path, radiance, cause):
    with pytest.raises(HinterError, match=cause):
        read_panorama(write_exr(tmp_path / "a.exr", radiance))


def test_a_huge_one_is_refused_by_its_header(tmp_path):
    (tmp_path / "a.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 50000 +X 100000\n")
    with pytest.raises(HinterError, match="100000 pixels wide"):
        read_panorama(tmp_path / "a.hdr")


def test_one_that_is_lit_only_from_below_gives_finite_light(tmp_path):
    below = SKY * (directions((128, 64))[..., 2:] < -0.2)
    light = read_panorama(write_exr(tmp_path / "a.exr", below))
    assert np.isfinite([one.irradiance for one in light.environment.lights]).all()


@pytest.mark.parametrize("write", [write_exr, write_hdr])
def test_a_damaged_one_gives_finite_light_or_one_clear_error(tmp_path, capfd, write):
    rough = SKY[:8, :16] * np.random.default_rng(0).random((8, 16, 1), np.float32)
    good = write(tmp_path / "good", rough).read_bytes()

    @fuzzed(25)
    @given(st.integers(0, len(good) - 1), st.none() | st.binary(min_size=1, max_size=4))
    def check(at, other):
        (tmp_path / "a").write_bytes(
            good[:at] + (other + good[at + len(other) :] if other else b"")
        )
        try:
            light = read_panorama(tmp_path / "a")
        except HinterError as error:
            assert "Cannot read the panorama" in str(error)
        else:
            assert other
            assert np.isfinite(light.environment.harmonics).all()

    check()
