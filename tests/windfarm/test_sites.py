import random

import pytest

from hinter.scene.objects.farm import Farm, Site
from hinter.scene.scene import Scene
from hinter.scene.scene_file import load_scene, save_scene
from hinter.scene.settings import FarmSettings
from hinter.windfarm.sites import with_site
from hinter.windfarm.turbines import read_layout, turbines_of

ROWS = [("A", 57.50), ("B", 57.51), ("C", 57.52), ("D", 57.53)]


def write(path, rows, named):
    lines = [f"{name if named else ''},{lat},-3.1,100" for name, lat in rows]
    path.write_text("\n".join(["name,latitude,longitude,hub height", *lines]))


def edited(path, named):
    """B is removed, C is lowered, and one is added. The scene has been saved and opened."""
    write(path, ROWS, named)
    farm = Farm(id="a", kind="farm", file=path)
    layout = read_layout(farm)
    farm = with_site(farm, layout, int(layout.rows[1]), removed=True)
    farm = with_site(farm, layout, None, place=(57.6, -3.1), hub_height_m=90)
    farm = with_site(farm, layout, int(layout.rows[2]), hub_height_m=80)
    save_scene(Scene(objects=[farm]), path.with_suffix(".toml"))
    return load_scene(path.with_suffix(".toml")).farm


def hubs_m(farm):
    turbines = turbines_of(farm, FarmSettings())
    return dict(zip(turbines.lat.tolist(), turbines.hub_height_m.tolist(), strict=True))


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_edits_stay_with_their_turbines_when_rows_are_added_and_sorted(tmp_path, named, seed):
    farm = edited(tmp_path / "a.csv", named)
    write(farm.file, [("Z", 57.4), *random.Random(seed).sample(ROWS, 4)], named)
    expected = {57.4: 100, 57.5: 100, 57.52: 80, 57.53: 100, 57.6: 90}
    assert (hubs_m(farm), turbines_of(farm, FarmSettings()).problems) == (expected, [])
    layout = read_layout(farm)
    farm = with_site(farm, layout, int(layout.rows[layout.lat == 57.52][0]), hub_height_m=75)
    assert (hubs_m(farm), len(farm.sites)) == (expected | {57.52: 75}, 3)


@pytest.mark.parametrize(("named", "hub_m"), [(True, 80), (False, 100)])
def test_one_that_has_moved_is_found_by_name_or_said_to_be_lost(tmp_path, named, hub_m):
    farm = edited(tmp_path / "a.csv", named)
    write(farm.file, [*ROWS[:2], ("C", 57.525), ROWS[3]], named)
    assert hubs_m(farm)[57.525] == hub_m
    problems = turbines_of(farm, FarmSettings()).problems
    assert ["cannot tell" in problem for problem in problems] == ([] if named else [True])


def test_an_earlier_scenes_edit_goes_by_its_row(tmp_path):
    write(tmp_path / "a.csv", ROWS, named=True)
    sites = [Site(row=3, removed=True), Site(row=9, removed=True)]
    turbines = turbines_of(
        Farm(id="a", kind="farm", file=tmp_path / "a.csv", sites=sites), FarmSettings()
    )
    assert turbines.names == ["A", "C", "D"]
    assert turbines.problems == ["the scene changes row 9, which holds no turbine"]
