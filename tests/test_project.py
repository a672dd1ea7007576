"""The wheel and the manual."""

import os
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from hinter import Frame, __version__
from hinter.inference.loading import load_model
from hinter.scene.scene_file import load_scene
from hinter.sources.demo import Demo
from tests import conventions
from tests.footage import write_video
from tests.media import frames_of

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)


def test_the_wheel_renders_away_from_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert not [name for name in wheel.namelist() if "training" in name]
        assert "hinter/py.typed" in wheel.namelist()
        wheel.extractall(tmp_path / "site")
    script = (
        "import hinter.core.resources as r, hinter.cli.main as m; print(r.SHADERS, flush=True);"
        "m.main(['render', 'demo', '-o', 'out.png'])"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert Path(printed.strip()) == tmp_path / "site/hinter/shaders"
    assert (tmp_path / "out.png").stat().st_size > 100_000


def test_the_version_is_printed(hinter):
    assert hinter("--version")[:2] == (0, f"hinter {__version__}\n")


def test_the_settings_page_is_current():
    command = [sys.executable, "-X", "utf8", ROOT / "scripts/settings_page.py"]
    assert subprocess.check_output(command) == (ROOT / "docs/settings.md").read_bytes()


@pytest.mark.parametrize("page", ["commands.md", "shelf.md", "standing.md", "wind-farms.md"])
def test_each_command_in_the_manual_runs(hinter, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    Path("layout.csv").write_text("".join(blocks(page, "csv")), "utf-8")
    for line in "".join(blocks(page, "sh")).splitlines():
        before, run = set(tmp_path.iterdir()), hinter(*shlex.split(line)[1:])
        assert run.status == 0, run.err
        assert run.out or set(tmp_path.iterdir()) > before


def test_the_manuals_manifest_and_engine_example_work(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    conventions.ddrnet(tmp_path / "ddrnet.onnx")
    (tmp_path / "ddrnet.toml").write_text(blocks("models.md", "toml")[0])
    assert (
        load_model("ddrnet.toml")(Frame(conventions.PICTURE)).layers["sky"].confidence[0, 0] > 0.9
    )
    Image.fromarray(Demo().image(0)).save("view.jpg")
    write_video(tmp_path / "talk.mp4", [conventions.PICTURE] * 3)
    for example in blocks("engine.md", "python"):
        code = compile(example, "engine.md", "exec")
        if "import torch" not in example:  # Hinter does not install that.
            exec(code, {})
    assert frames_of("last.jpg")[0].size == (640, 360)
    assert re.fullmatch(r"frame 0: 5\d% sky\n", capsys.readouterr().out)


def test_the_manuals_scene_opens(tmp_path):
    (tmp_path / "moon.toml").write_text(blocks("scenes.md", "toml")[0])
    assert load_scene(str(tmp_path / "moon.toml")).objects[0].radius_m == 80


def test_a_command_leaves_no_thread_spinning_after_a_matrix_product():
    script = "import hinter.cli.main, numpy as n, psutil; a = n.ones((500, 500)); a @ a;"
    script += "print(psutil.Process().num_threads())"
    environment = {key: value for key, value in os.environ.items() if "NUM_THREADS" not in key}
    plain, alone = (
        int(subprocess.check_output([sys.executable, "-c", script], env=environment | more))
        for more in ({}, {"OPENBLAS_NUM_THREADS": "1"})
    )
    assert plain == alone


def test_each_link_in_the_manual_leads_somewhere():
    for page in (ROOT / "README.md", ROOT / "models/README.md", *ROOT.glob("docs/*.md")):
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles], page
