import numpy as np

from tests.footage import town, write_video


def test_the_window_works_inside_bars_until_it_is_told_not_to(start, tmp_path):
    barred = np.pad(town((320, 132))[0], ((24, 24), (0, 0), (0, 0)))
    path = write_video(tmp_path / "in.mp4", [barred] * 10)
    app = start(scene_name="empty", source_name=str(path)).ready()
    assert app.view.state.frame.size == (320, 132)
    app.editor.change({"source.crop_bars": False})
    app.until(lambda: app.view.state.frame.size == (320, 180))


def test_the_scene_is_chosen_again_once_a_fade_shows_the_picture(start, tmp_path):
    view = town((320, 180))[0]
    path = write_video(tmp_path / "in.mp4", [view * 0] * 20 + [view] * 60)
    app = start(scene_name="auto", source_name=str(path))
    app.until(lambda: app.view.state and "sky" in app.view.state.scene.needs)
