import pytest
from PIL import Image
from PySide6.QtCore import QPointF

from hinter.compose import farm_report
from hinter.scene.picks import FAR_LAND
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
    fitted = farm_report.facts(view.state)["Bearing"]
    assert "fitted to the terrain, to 0." in fitted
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


def test_a_doubtful_match_asks_first_and_far_land_can_be_picked(pick_weights, start, tmp_path):
    Image.fromarray(photo_of(mountains_m, 205, 4, -2, 58)[:, ::-1]).save(tmp_path / "view.png")
    given = {"camera_viewpoint": VIEWPOINT, "camera_heading_deg": 205, "camera_fov_deg": 58}
    driver = start(source_name=str(tmp_path / "view.png"), **given).ready()
    window = driver.window
    driver.bridge.session.passes.stop()
    driver.drop(write_layout(tmp_path / "a.csv", (205, 2000)))
    driver.drop(write_terrain(tmp_path / "t.tif", mountains_m))
    driver.trigger(window.terrain.align)
    driver.until(lambda: window.terrain.question)
    assert driver.editor.settings.camera.pitch_deg is None
    next(one for one in window.terrain.question.buttons() if "Use" in one.text()).click()
    driver.settled()
    assert "doubtfully" in farm_report.facts(driver.view.state)["Bearing"]

    driver.trigger(window.farm.pick_far)
    rect = driver.view.picture_rect()
    driver.click((rect.center() + QPointF(0, 0.3 * rect.height())).toPoint())
    driver.until(lambda: FAR_LAND in driver.masks())
    assert [pick.name for pick in driver.editor.shot.picks] == [FAR_LAND]
    assert "corrected by hand" in " ".join(farm_report.remarks(driver.view.state, []))
