from hinter.cli import bench


def test_a_folder_without_the_rivals_is_refused_before_any_work(hinter, tmp_path, monkeypatch):
    monkeypatch.delattr(bench, "footage")
    run = hinter("bench", "--peers", tmp_path)
    assert run.status == 1
    assert "has no TopFormer" in run.err
