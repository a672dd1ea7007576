"""A photo that says where, when and which way it was taken is lit by the sun of that moment."""

import numpy as np
import pytest
from PIL import ExifTags, Image

from hinter.compose.lighting import lighting_of
from hinter.core.images import resized
from hinter.runtime.offline.frames import offline_pipeline
from hinter.scene.objects.model import Balloon
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from hinter.sources.demo import Demo
from hinter.sources.opening import open_source
from tests.sundials import toward


def lighting_in_greenwich(path, image):
    """At midsummer noon there, the sun stands due south, 62° high. The camera looks east."""
    exif = Image.Exif()
    gps = ExifTags.GPS
    exif[ExifTags.IFD.GPSInfo] = {
        gps.GPSLatitudeRef: "N",
        gps.GPSLatitude: (51, 28, 40),
        gps.GPSLongitudeRef: "E",
        gps.GPSLongitude: (0, 0, 5),
        gps.GPSImgDirectionRef: "T",
        gps.GPSImgDirection: 90,
    }
    exif[ExifTags.IFD.Exif] = {
        ExifTags.Base.DateTimeOriginal: "2026:06:21 13:02:00",
        ExifTags.Base.OffsetTimeOriginal: "+01:00",
    }
    Image.fromarray(image).save(path, exif=exif)
    settings = Settings().changed({"source.name": str(path)})
    with open_source(settings.source) as source, offline_pipeline(settings) as pipeline:
        pipeline.new_source(source)
        pipeline.stage("", Scene(objects=(Balloon(id="balloon", kind="balloon"),)))
        return lighting_of(pipeline.step(next(source.frames()), 0.0)[0])


def test_it_shines_from_the_right_but_only_under_a_blue_sky(tmp_path):
    clear = resized(Demo().image(0), (320, 180))
    sun = lighting_in_greenwich(tmp_path / "clear.jpg", clear).illumination.sun
    assert sun.direction == pytest.approx(toward(90, 62), abs=0.02)
    overcast = np.repeat(clear.max(axis=2, keepdims=True), 3, axis=2)
    assert not lighting_in_greenwich(tmp_path / "overcast.jpg", overcast).illumination.sun
