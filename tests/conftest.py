import threading
import time
from pathlib import Path
from typing import NamedTuple

import cv2
import hypothesis
import pytest

from hinter.cli.main import main
from hinter.core import resources
from hinter.core.errors import HinterError
from hinter.inference.download import download
from hinter.render.renderer import offscreen_renderer
from hinter.scene.settings import Settings
from tests import walks
from tests.footage import write_video
from tests.networks import write_model

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None
)
hypothesis.settings.load_profile("seeded")
cv2.setNumThreads(1)
OUR_THREADS = {
    "capture",
    "inference",
    "pipeline",
    "encoder",
    "writer",
    "model loader",
    "model closer",
    "asset loader",
    "virtual camera",
    "decoder",
    "analysis",
    "drawing",
    "mapping",
    "passes",
    "terrain",
    "speaker",
    "preview",
    "picking",
    "network",
    "shader warm-up",
}


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True, scope="session")
def one_application(qapp):
    """Text would start one without widgets, in which no later test could open a window."""


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test touches the user's settings, or leaves one of Hinter's threads behind."""
    monkeypatch.setenv("HINTER_CONFIG_DIR", str(tmp_path / "config"))
    # On a busy machine, a pass that gave way to every other process would never end.
    monkeypatch.setattr("hinter.runtime.live.background_passes.NICENESS", 0)
    yield
    for thread in threading.enumerate():
        if thread.name.partition("_")[0] in OUR_THREADS:  # a pool numbers its threads
            thread.join(10)
            assert not thread.is_alive(), f"the {thread.name} thread was left running"


@pytest.fixture(scope="session")
def scratch(tmp_path_factory):
    """For property tests, which write one file many times."""
    return tmp_path_factory.mktemp("scratch")


@pytest.fixture
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real data is not beside the checkout")
    return folder


@pytest.fixture
def odd_folder(tmp_path):
    (tmp_path / "Ærø 風車").mkdir()
    return tmp_path / "Ærø 風車"


@pytest.fixture(scope="session")
def key_model(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("model") / "key.onnx")


@pytest.fixture(scope="session")
def walk(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("walk") / "walk.mp4", walks.images())


@pytest.fixture(scope="session")
def fetched_pick(tmp_path_factory):
    """The folder of weights in which SAM 2's lie."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HINTER_CONFIG_DIR", str(tmp_path_factory.mktemp("pick")))
        try:
            return download("pick").parent
        except HinterError as error:
            pytest.skip(str(error))


@pytest.fixture
def pick_weights(fetched_pick):
    folder = resources.added_models() / "weights" / fetched_pick.name
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.symlink_to(fetched_pick)


@pytest.fixture
def keyed(key_model):
    """Settings with the colour-key model and no scene."""
    return Settings().changed({"model.names": [key_model], "scene.name": "empty"})


@pytest.fixture
def renderer():
    with offscreen_renderer() as renderer:
        yield renderer
        assert renderer.context.gl.error == "GL_NO_ERROR"


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def hinter(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def until():
    """Waits for another thread. The limit only keeps a failure from hanging."""

    def wait(condition):
        deadline_s = time.monotonic() + 30
        while not (outcome := condition()):
            assert time.monotonic() < deadline_s, "it never happened"
            time.sleep(0.005)
        return outcome

    return wait
