import numpy as np
import pytest

from hinter.core.errors import HinterError
from hinter.scene.objects.turbine import Turbine
from hinter.scene.scene_file import load_scene


def test_the_wind_farm_spans_600_m_to_5_km():
    distances = [np.hypot(*obj.position_m[:2]) for obj in load_scene("wind-farm").objects]
    assert len(distances) == 10
    assert 600 <= min(distances) < 700
    assert 4900 < max(distances) <= 5001


def test_a_rotor_turns_at_its_reference_speed():
    nrel_5mw = Turbine(id="a", kind="turbine", rotor_diameter_m=126)
    assert nrel_5mw.rotor_angle_deg(1) / 6 == pytest.approx(12.1, rel=0.08)


def test_keywords_may_be_in_any_case_and_names_keep_theirs(tmp_path):
    text = 'id = "Io"\nkind = "Planet"\nanchor = "HEAD"\nhidden_by = ["Sky"]'
    (tmp_path / "a.toml").write_text(f'format = "1"\n[[objects]]\n{text}', "utf-8-sig")
    (io,) = load_scene(str(tmp_path / "a.toml")).objects
    assert (io.id, io.kind, io.anchor, io.hidden_by) == ("Io", "planet", "head", ("sky",))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("objects = []", "format = 4"),
        ('format = 1\n[[objects]]\nid = "a"\nkind = "teapot"', "teapot"),
        ('format = 1\n[[objects]]\nid = "a"\nkind = "planet"\nradius_m = 0', "radius_m"),
        ('format = 1\n[[objects]]\nid = "a"\nkind = "ring"\ninner_radius_m = 9', "less than"),
        ("format = 1\n" + '[[objects]]\nid = "a"\nkind = "ring"\n' * 2, "id of its own"),
    ],
)
def test_a_bad_scene_is_named_with_its_cause(odd_folder, text, cause):
    (odd_folder / "mine.toml").write_text(text)
    with pytest.raises(HinterError, match=f"mine.toml.*{cause}"):
        load_scene(str(odd_folder / "mine.toml"))
