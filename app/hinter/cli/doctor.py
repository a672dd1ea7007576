"""`hinter doctor`."""

import platform
from collections.abc import Callable
from functools import partial
from importlib import metadata

from hinter.core import resources
from hinter.core.errors import HinterError
from hinter.core.runtimes import RUNTIMES
from hinter.inference import backends
from hinter.inference.catalogue import DEFAULT_MODEL
from hinter.inference.loading import load_model
from hinter.render.renderer import offscreen_renderer
from hinter.sources.camera import camera_names


def doctor() -> None:
    """Report OpenGL, the runtimes and the cameras."""
    print(f"Hinter {metadata.version('hinter')}, Python {platform.python_version()}")
    print(f"System: {platform.platform()}")
    needed = {"OpenGL": _opengl, "Model": _model}
    failed = [name for name, check in needed.items() if not _report(name, check)]
    for name in RUNTIMES:
        _report(f"Runtime {name}", partial(_version, name))
    builds = sorted(set(metadata.packages_distributions().get("onnxruntime", ())))
    if len(builds) > 1:
        print(f"{' and '.join(builds)} overwrite each other: uninstall them all, then install one")
    print(f"GPUs for onnxruntime: {', '.join(backends.runtime('onnxruntime').gpus()) or 'none'}")
    cameras = ", ".join(f"{number} ({name})" for number, name in camera_names().items())
    print(f"Cameras: {cameras or 'none found'}")
    print(f"Settings: {resources.settings_file()}")
    if failed:
        raise HinterError(f"Hinter cannot run until this is mended: {', '.join(failed)}")


def _report(name: str, check: Callable[[], str]) -> bool:
    try:
        print(f"{name}: {check()}")
    except HinterError as error:
        print(f"{name}: {error}")
        return False
    return True


def _opengl() -> str:
    with offscreen_renderer() as renderer:
        return renderer.context.describe()


def _model() -> str:
    return f"{DEFAULT_MODEL}, giving {' and '.join(load_model(DEFAULT_MODEL).layers)}"


def _version(runtime: str) -> str:
    return backends.runtime(runtime).version()
