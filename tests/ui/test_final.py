"""Final edges in the window, with the best bundled network."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from hinter.runtime.offline.export import run
from hinter.sources.demo import Demo
from tests import walks


def test_a_photo_turns_final_once_the_models_are_there_and_is_exported_so(
    start, hinter, tmp_path, monkeypatch
):
    monkeypatch.setattr("hinter.core.resources.clip_store", lambda: tmp_path / "store")
    Image.fromarray(next(Demo().frames()).image).resize((480, 270)).save(tmp_path / "land.png")
    user = start(
        source_name=str(tmp_path / "land.png"), model_names="fast", scene_name="wind-farm"
    ).ready()
    exporting = user.window.exporting
    user.trigger(exporting.export)
    assert not exporting.dialog.final.isChecked()
    assert not user.view.state.analysis.is_final
    exporting.dialog.reject()

    if (fetched := hinter("models", "get", "final")).status:
        pytest.skip(fetched.err)
    user.qtbot.waitUntil(lambda: user.view.state.analysis.is_final, timeout=200_000)
    assert user.masks()["sky"].alpha.shape == (270, 480)
    user.trigger(exporting.export)
    assert exporting.dialog.final.isChecked()
    assert "about" in exporting.dialog.cost.text()
    job = exporting.dialog.job(tmp_path / "mask.png")
    exporting.dialog.reject()
    user.set(view_mode="mask")
    shown = user.view.image(user.view.newest.packet)
    run(replace(job, settings=user.editor.settings), walks.no_progress)
    with Image.open(job.out) as exported:
        assert np.abs(np.asarray(exported, int) - shown).max() <= 1


def test_the_edge_rows_edit_one_layer(start):
    user = start(scene_name="wind-farm").ready()
    rows = user.window.foreground.edges
    rows.refresh(user.view.state)
    assert rows.layer.currentText() == "Land"
    rows.numbers["grow_px"].spin.setValue(2)
    rows.numbers["feather_px"].spin.setValue(1.5)
    user.settled()
    assert user.editor.settings.occlusion.edges == "sky: 2, 1.5"
    assert user.view.newest.packet.occlusion.layers["sky"].mask.alpha is not None
