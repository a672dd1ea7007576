"""Settings that name something: what to offer for each, and the dialogs that find a file."""

from pathlib import Path

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QFileDialog, QInputDialog, QWidget

from hinter.inference import catalogue
from hinter.scene.scene_file import bundled_scenes
from hinter.scene.settings import AUTO, TURBINE_TYPES
from hinter.sources.camera import camera_names
from hinter.sources.opening import is_camera, path_of
from hinter.sources.stream import without_password

FILTERS = {
    "source.name": "Videos and photos (*)",
    "scene.name": "Scenes (*.toml)",
    "model.names": "Networks and manifests (*.onnx *.tflite *.toml)",
    "scene.background": "Pictures and videos (*)",
    "light.environment": "Panoramas (*.exr *.hdr *.jpg *.jpeg *.png)",
    "farm.terrain": "Ground heights (*.tif *.tiff *.asc *.hgt)",
}
FILE, FOLDER, STREAM, ANOTHER = "File…", "Folder…", "Stream…", "Also run a file…"
COLOUR = "Colour…"
WAYS = {
    "scene.background": (COLOUR, FILE),
    "source.name": (FILE, FOLDER, STREAM),
    "scene.name": (FILE,),
    "model.names": (FILE, ANOTHER),
    "output.folder": (FOLDER,),
    "light.environment": (FILE,),
    "farm.terrain": (FILE, FOLDER),
}


def offered(key: str) -> dict[str, str]:
    """Titles by value."""
    if key == "source.name":
        return {**cameras(), "demo": "Demo landscape", "demo-walk": "Demo walk"}
    if key == "scene.background":
        return {"": "As it is", "blur": "Blurred"}
    if key == "light.environment":
        return {"": "From the picture"}
    if key == "farm.terrain":
        return {"": "None"}
    names = {"scene.name": [AUTO, *bundled_scenes()], "model.names": list(catalogue.named())}
    return {name: worded(name) for name in names.get(key, [AUTO])}


def worded(keyword: str) -> str:
    if keyword in TURBINE_TYPES:
        maker, power = keyword.removesuffix("mw").split("-")
        maker = maker.capitalize() if maker == "onshore" else maker.upper()
        return "{} {} MW: {:g} m hub, {:g} m rotor".format(maker, power, *TURBINE_TYPES[keyword])
    return keyword.replace("-", " ").replace("_", " ").capitalize()


def cameras() -> dict[str, str]:
    return {str(number): f"{name} ({number})" for number, name in camera_names().items()}


def title_of(value: str) -> str:
    if is_camera(value):
        return f"Camera {value}"
    path = path_of(value)
    return path.name if path else without_password(value)


def ask(parent: QWidget, key: str, way: str, current: str) -> str:
    """The user's answer, or nothing if they cancel."""
    start = str(Path(current).parent) if Path(current).is_absolute() else ""
    if way in (FILE, ANOTHER):
        return QFileDialog.getOpenFileName(parent, "Open", start, FILTERS[key])[0]
    if way == COLOUR:
        colour = QColorDialog.getColor(QColor(current if current[:1] == "#" else "#00b140"), parent)
        return colour.name() if colour.isValid() else ""
    if way == FOLDER:
        return QFileDialog.getExistingDirectory(parent, "Choose a folder", start)
    url, accepted = QInputDialog.getText(parent, "Open a stream", "Address (rtsp://…, http://…)")
    return url.strip() if accepted else ""
