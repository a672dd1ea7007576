import pytest


@pytest.fixture(autouse=True)
def own_store(tmp_path, monkeypatch):
    monkeypatch.setattr("hinter.core.resources.clip_store", lambda: tmp_path / "store")
