import json
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialogButtonBox

from hinter.analysis.scores import CLASS_IDS
from hinter.core.trace import STAGES
from hinter.inference import catalogue, deadline
from hinter.inference.pointing import USUAL, Answers
from hinter.scene.scene import Scene
from hinter.scene.scene_file import load_scene
from hinter.sources.demo import Demo
from tests import conventions
from tests.footage import write_video
from tests.networks import SKY, write_hanging_model, write_model

LEFT = Qt.MouseButton.LeftButton


def test_a_click_on_the_sky_teaches_an_unknown_model(start, tmp_path):
    demo = Demo()
    image = demo.image(0)
    image[demo.true_sky(0) > 127] = SKY
    Image.fromarray(image).save(tmp_path / "hills.png")
    app = start(source_name=str(tmp_path / "hills.png")).ready()
    path = conventions.ddrnet(tmp_path / "mine.onnx", count=5, sky=3, person=1, scaling="0..255")
    app.editor.change({"model.names": str(path)})
    app.until(
        lambda: (
            app.window.model_help.model_setup
            and not app.window.model_help.model_setup.preview.pixmap().isNull()
        )
    )
    dialog = app.window.model_help.model_setup
    app.qtbot.mouseClick(dialog.preview, LEFT, pos=QPoint(300, 30))
    app.until(lambda: dialog.answers() == Answers("sky", 3, USUAL["0..255"]))

    def pink(y):
        return dialog.preview.pixmap().toImage().pixelColor(300, y).red() > 170

    app.until(lambda: pink(30) and not pink(290))
    dialog.buttons.button(QDialogButtonBox.StandardButton.Save).click()
    app.until(lambda: app.editor.settings.model.names == ("mine",))
    assert catalogue.locate(path).layers["sky"].channels == (3,)


def test_the_picture_goes_on_while_model_and_backend_change(start, tmp_path):
    app = start().ready()
    index = app.view.state.frame.index
    path = str(conventions.yolo_pose(tmp_path / "pose.onnx"))
    app.editor.change({"model.names": path, "model.backend": "openvino"})
    app.until(lambda: app.bridge.status.loading and app.view.state.frame.index > index + 2)
    app.until(
        lambda: (
            len(app.view.state.analysis.people.instances) == 2
            and "boxes or keypoints" in app.message()
        )
    )
    assert app.editor.scene == load_scene("orbit")
    app.window.overlay.message.button.click()
    assert app.editor.settings.view.overlay


def test_the_timings_panel_plots_every_stage_and_saves_a_trace(start, tmp_path):
    app = start(source_name=str(write_video(tmp_path / "a.mp4", [conventions.PICTURE] * 9))).ready()
    app.window.menus.timings.trigger()
    app.until(lambda: {span.stage for span in list(app.bridge.session.trace)} == set(STAGES))
    plot = app.window.timings.plot.grab().toImage()
    right = [
        plot.pixelColor(x, y)
        for x in range(plot.width() - 60, plot.width())
        for y in range(plot.height())
    ]
    assert any(colour.saturation() > 150 for colour in right)
    app.window.saving.trace.trigger()
    app.until(lambda: "trace" in app.message())
    events = json.loads(next(tmp_path.glob("made/*.json")).read_text())["traceEvents"]
    assert {event["args"]["name"] for event in events if event["ph"] == "M"} == set(STAGES)


def test_a_model_that_hangs_gives_way_to_the_last_good_one(start, tmp_path, key_model, monkeypatch):
    monkeypatch.setattr(deadline, "LEAST_S", 0.5)
    app = start(source_name="demo").ready()
    app.editor.change({"model.names": write_hanging_model(tmp_path / "hang.onnx")})
    app.until(lambda: "gave no result" in app.message() and "goes on with key" in app.message())
    app.until(lambda: app.editor.settings.model.names == (key_model,))
    results = app.bridge.status.pipeline.results
    app.until(lambda: app.bridge.status.pipeline.results > results + 2)


def test_two_models_are_compared_and_scored_on_one_frame(start, tmp_path):
    Image.fromarray(conventions.PICTURE).save(tmp_path / "a.bmp")
    is_sky = (conventions.PICTURE == SKY).all(axis=2)
    Image.fromarray(np.uint8(is_sky * CLASS_IDS["sky"])).save(tmp_path / "a.png")
    app = start(source_name=str(tmp_path / "a.bmp")).ready()
    app.window.model_help.compare.trigger()
    dialog = app.window.model_help.comparison
    dialog.layer.setCurrentText("sky")
    dialog.names[1] = write_model(tmp_path / "blind.onnx", bias=[-99, -99])
    app.until(lambda: "scored so far: 1" in dialog.remark.text())
    left, right = (float(dialog.table.item(row, 4).text()) for row in range(2))
    assert (left > 95, right) == (True, 0)
    assert f"disagree on {is_sky.mean():.0%}"[:-1] in dialog.remark.text()


def test_an_added_model_is_set_up_again_and_forgotten(start, key_model):
    catalogue.add(catalogue.locate(key_model).model_copy(update={"name": "mine"}))
    app = start(model_names=["mine"]).ready()
    app.trigger((helps := app.window.model_help).set_up)
    app.until(lambda: helps.model_setup)
    assert helps.model_setup.name.text() == "mine"
    helps.model_setup.reject()
    app.trigger(helps.forget)
    app.until(lambda: app.editor.settings.model.names == ("fast",))
    assert ("mine" in catalogue.named(), Path(key_model).exists()) == (False, True)


def test_a_class_that_is_ticked_in_the_list_hides_objects(start, tmp_path):
    Image.fromarray(conventions.PICTURE).save(tmp_path / "street.png")
    red_cars = str(conventions.ddrnet(tmp_path / "street.onnx", person=13))
    app = start(source_name=str(tmp_path / "street.png"), model_names=[red_cars]).ready()
    ball = {"id": "ball", "kind": "planet", "anchor": "screen", "position_m": [0, 9, 0]}
    app.editor.edit(Scene(objects=[ball | {"radius_m": 4}]))
    app.settled()
    on_car = np.s_[200, 240]

    def car_shows():
        return np.allclose(app.picture()[on_car], conventions.PICTURE[on_car], atol=3)

    app.until(lambda: not car_shows())
    app.trigger(app.window.model_help.choose_classes)
    dialog = app.window.model_help.class_list
    dialog.search.setText("Ca")
    assert [name for name, item in dialog.items.items() if not item.isHidden()] == ["car"]
    dialog.items["car"].setCheckState(Qt.CheckState.Checked)
    app.until(car_shows)
    app.editor.step(back=True)
    app.until(lambda: dialog.items["car"].checkState() is Qt.CheckState.Unchecked)


def test_learning_the_room_offers_to_fetch_its_teacher(start):
    app = start().ready()
    app.window.model_help.learn_room.trigger()
    app.until(lambda: "precise needs 88.2 MB" in app.window.overlay.offer.label.text())
    assert not app.window.model_help.learn_room.isChecked()
