import json

import numpy as np
from PIL import Image

from tests import walks
from tests.sundials import write_exr, write_shape


def test_evaluate_tells_a_wrong_light_from_the_right_one(hinter, tmp_path):
    """The truth is Hinter's own picture under a dim, blue panorama, which the plate belies."""
    (plate := tmp_path / "lawn").mkdir()
    Image.fromarray(walks.images()[0]).save(plate / "plate.jpg", quality=98)
    write_shape(tmp_path / "ball.gltf")
    panorama = write_exr(plate / "environment.exr", np.full((8, 16, 3), (0.05, 0.1, 0.9)))
    ball = ("--object", tmp_path / "ball.gltf", "--at", "240,230", "--object-size", 0.6)
    lens = ("--fov", 65, "--pitch", -16, "--set", "camera.eye_height_m=1.5")
    common = ("render", plate / "plate.jpg", "--scene", "empty", "--environment", panorama)
    assert hinter(*common, *ball, *lens, "-o", plate / "with_ball.jpg").status == 0
    red, green, blue = np.asarray(Image.open(plate / "with_ball.jpg"), int).transpose(2, 0, 1)
    rows, columns = np.nonzero((blue > green + 25) & (red < 60))
    radius_px = np.ptp(columns) / 2
    view = {"fov_deg": 65, "pitch_deg": -16, "eye_height_m": 1.5, "ball_m": 0.6}
    view |= {"foot_px": (240, 230), "radius_px": radius_px}
    view["centre_px"] = columns.min() + radius_px + 0.5, rows.min() + radius_px
    (plate / "view.json").write_text(json.dumps(view))

    scores = json.loads(hinter("evaluate", tmp_path, "--json").out)["fast"]["light"]
    assert scores["environment"]["ball"] < 4 < 25 < scores["picture"]["ball"]
    assert scores["environment"]["ground"] < 4
