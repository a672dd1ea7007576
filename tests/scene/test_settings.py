import pytest
from hypothesis import given
from hypothesis import strategies as st

from hinter.core.errors import HinterError
from hinter.scene.settings import DECLARED, IN_A_SCENE, Settings
from hinter.scene.settings_file import load_settings, save_settings


def is_whole(key):
    return DECLARED[key].annotation in (int, int | None)


NUMBERS = {key: d.json_schema_extra["limits"] for key, d in DECLARED.items()}
CHANGES = st.fixed_dictionaries(
    {},
    optional={
        **{
            key: st.integers(*span) if is_whole(key) else st.floats(*span)
            for key, span in NUMBERS.items()
            if span
        },
        "source.name": st.text(st.characters(codec="utf-8")),
        "source.mirror": st.sampled_from([None, True, False]),
        "model.names": st.lists(st.sampled_from(["fast", "a b.onnx"])),
    },
)


@given(changes=CHANGES)
def test_settings_come_back_as_they_were_saved(tmp_path_factory, changes):
    path = tmp_path_factory.mktemp("settings") / "settings.toml"
    save_settings(Settings().changed(changes), path)
    assert load_settings(path) == (Settings().changed(changes).changed(IN_A_SCENE), "")


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("occlusion.enabled", "False", False),
        ("occlusion.enabled", "off", False),
        ("occlusion.timing", "Live", "live"),
        ("camera.pitch_deg", "AUTO", None),
        ("camera.pitch_deg", "-3.5", -3.5),
        ("model.names", "My.onnx", ("My.onnx",)),
    ],
)
def test_values_are_read_as_people_type_them(key, typed, value):
    assert Settings().changed({key: typed}).get(key) == value


@pytest.mark.parametrize(
    "change", [{"occlusion.nope": 1}, {"occlusion.threshold": 7}, {"camera.fov_deg": "nan"}]
)
def test_a_bad_change_names_its_key(change):
    with pytest.raises(HinterError, match=next(iter(change))):
        Settings().changed(change)


@pytest.mark.parametrize(
    "damage", [b"", b"\xff\x00", b"format = 1\n[view", b"format = 0", b"format = 1\nview.mode = 3"]
)
def test_damaged_settings_are_kept_aside(tmp_path, damage):
    path = tmp_path / "settings.toml"
    for _ in range(2):
        path.write_bytes(damage)
        settings, problem = load_settings(path)
        assert settings == Settings()
        assert str(path) in problem
    assert [kept.read_bytes() for kept in tmp_path.glob("*damaged*")] == [damage, damage]


def test_a_later_hinters_settings_are_left_alone(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_text(text := "format = 99\n[window]\nhologram = true")
    settings, problem = load_settings(path)
    save_settings(settings.changed({"window.theme": "dark"}), path)
    assert "format 99" in problem and "left alone" in problem and "damaged" not in problem
    assert [file.read_text() for file in tmp_path.glob("*.toml")] == [text]
