"""Settings that name something: what to offer for each, and the dialogs that find a file."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QInputDialog, QWidget

from app.inference import catalogue
from app.scene.scene_file import bundled_scenes
from app.scene.settings import AUTO
from app.sources.camera import camera_names
from app.sources.opening import is_camera, path_of
from app.sources.stream import without_password

FILTERS = {
    "source.name": "Videos and photos (*)",
    "scene.name": "Scenes (*.toml)",
    "model.names": "Models and manifests (*.onnx *.tflite *.toml)",
}
FILE, FOLDER, STREAM, ANOTHER = "File…", "Folder…", "Stream…", "Also run a file…"
WAYS = {
    "source.name": (FILE, FOLDER, STREAM),
    "scene.name": (FILE,),
    "model.names": (FILE, ANOTHER),
    "output.folder": (FOLDER,),
}


def offered(key: str) -> dict[str, str]:
    """Titles by value."""
    if key == "source.name":
        return {**cameras(), "demo": "Demo landscape"}
    names = {"scene.name": [AUTO, *bundled_scenes()], "model.names": list(catalogue.named())}
    return {name: name.replace("-", " ").capitalize() for name in names.get(key, [AUTO])}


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
    if way == FOLDER:
        return QFileDialog.getExistingDirectory(parent, "Choose a folder", start)
    url, accepted = QInputDialog.getText(parent, "Open a stream", "Address (rtsp://…, http://…)")
    return url.strip() if accepted else ""


def key_for_file(path: Path) -> str:
    """The setting that a dropped file is for."""
    suffix = path.suffix.lower()
    beside_model = any(path.with_suffix(kind).exists() for kind in (".onnx", ".tflite"))
    if suffix in (".onnx", ".tflite") or (suffix == ".toml" and beside_model):
        return "model.names"
    return "scene.name" if suffix == ".toml" else "source.name"
