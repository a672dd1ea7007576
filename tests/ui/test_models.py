import json

from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialogButtonBox

from app.core.trace import STAGES
from app.inference import catalogue
from app.inference.pointing import Answers
from app.scene.scene_file import load_scene
from app.sources.demo import Demo
from tests import conventions
from tests.footage import write_video
from tests.networks import SKY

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
    app.until(lambda: dialog.answers() == Answers("sky", 3, "0..255"))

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
    app.window.timings.toggleViewAction().trigger()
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
