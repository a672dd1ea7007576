import re
from pathlib import Path

from hinter import measure
from hinter.cli import bench

RELEASED = """
    display_ratio_plain_video display_ratio_slow_model display_ratio_busy_model
    display_ratio_bundled display_ratio_recording display_ratio_200_turbines mask_age_frames
    latency_frames speedup_vs_ddrnet precise_vs_deeplab mask_work_ratio time_vs_rivals
    label_map_speedup async_speedup engine_overhead prepost_share idle_cpu_share memory_window_mb
    memory_model_mb memory_mask_work_mb memory_montage_mb memory_million_triangles_mb
    first_picture_s load_pause_frames layout_s layout_growth time_growth_4k memory_growth_4k
    time_growth_ten_minutes memory_growth_ten_minutes
"""


def test_every_released_figure_keeps_its_key():
    """A whole run takes many minutes, so this reads which keys the measuring code writes."""
    code = "".join(path.read_text("utf-8") for path in Path(measure.__file__).parent.glob("*.py"))
    assert set(RELEASED.split()) <= set(re.findall(r'"(\w+)"', code)) & bench.MEANINGS.keys()


def test_a_folder_without_the_rivals_is_refused_before_any_work(hinter, tmp_path, monkeypatch):
    monkeypatch.delattr(bench, "footage")
    run = hinter("bench", "--peers", tmp_path)
    assert run.status == 1
    assert "has no TopFormer" in run.err
