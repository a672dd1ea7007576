import pytest
from PIL import Image
from PySide6.QtCore import QPointF

from tests.terrains import VIEWPOINT, mountains_m, photo_of, write_layout, write_terrain


def test_a_photo_is_aligned_zoomed_and_kept_when_another_opens(start, photo, tmp_path):
    Image.fromarray(photo_of(mountains_m, 205, 4, -2, 58)).save(tmp_path / "view.png")
    driver = start(source_name=str(tmp_path / "view.png"), camera_viewpoint=VIEWPOINT).ready()
    window, view = driver.window, driver.view
    driver.drop(write_layout(tmp_path / "a.csv", (205, 2000)))
    driver.drop(write_layout(tmp_path / "b.csv", (215, 2500)))
    driver.drop(write_terrain(tmp_path / "t.tif", mountains_m))
    driver.trigger(window.terrain.align)
    driver.until(lambda: "The match is sure" in driver.message())
    camera = driver.editor.settings.camera
    assert (camera.heading_deg, camera.pitch_deg) == pytest.approx((205, 4), abs=0.4)
    assert [farm.id for farm in driver.editor.scene.farms] == ["a", "b"]

    driver.settled()
    window.zooming.closer.trigger()
    window.zooming.closer.trigger()
    view.middle = QPointF(0.5, 0)
    view.redraw()
    assert (driver.screen()[: view.height() // 3, :, 2] > 200).mean() > 0.95  # all sky

    window.terrain.save_map(tmp_path / "seen.tif")
    driver.until(lambda: window.farm.plan.seen_from)
    driver.set(source_name=str(photo))
    driver.until(lambda: driver.editor.settings.camera.heading_deg is None)
    driver.set(source_name=str(tmp_path / "view.png"))
    driver.until(lambda: driver.editor.settings.camera == camera)
