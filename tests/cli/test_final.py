"""`--final` and the edge controls, with the real matting network."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from hinter.analysis.matting import matte
from hinter.analysis.matting.clean_plates import CleanPlate
from hinter.core.images import resized
from hinter.measure.footage import footage
from tests import hair
from tests.footage import write_video

BLUE = (0, 0, 255)


@pytest.fixture(autouse=True)
def own_store(tmp_path, monkeypatch):
    monkeypatch.setattr("hinter.core.resources.clip_store", lambda: tmp_path / "store")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def made(hinter, key_model):
    """Runs a command on the portrait, and gives the picture that it wrote."""
    Image.fromarray(hair.picture(hair.alpha())).save("portrait.png")

    def run(command, *more):
        result = hinter(command, "portrait.png", "-o", "out.png", "--model", key_model, *more)
        assert result.status == 0, result.err
        with Image.open("out.png") as picture:
            return np.asarray(picture, np.float32)

    return run


def behind_the_head():
    Image.new("RGB", (40, 40), BLUE).save("blue.png")
    with Path("scene.toml").open("w") as file:
        file.write(
            'format = 4\n[settings]\n"light.match" = false\n"occlusion.person_distance_m" = 1\n'
            '[[objects]]\nid = "card"\nkind = "picture"\nfile = "blue.png"\nanchor = "screen"\n'
            "position_m = [0, 3, 0.3]\nscale = 1.6\nhidden_by = ['person']\n"
        )
    return "--scene", "scene.toml"


def test_a_final_mask_is_true_alpha(made):
    truth = 255 * hair.alpha()
    live, final = (made("mask", "--layer", "person", *more) for more in ([], ["--final"]))
    assert np.abs(final - truth).mean() < 0.6 * np.abs(live - truth).mean()


@pytest.mark.parametrize("way", ["background", "object"])
def test_no_old_background_stays_in_hair(made, way):
    scene = ("--scene", "empty", "--set", "scene.background=#0000ff")
    scene = behind_the_head() if way == "object" else scene
    share = made("mask", "--layer", "person", "--final")[..., None] / 255
    found = made("render", "--final", *scene)
    strands = hair.is_mixed(hair.alpha())
    strands[120:] = False
    blue = found[20, 240]
    assert blue[2] > 200 > 10 * blue[1]
    right = share * hair.front() + (1 - share) * blue
    fringed = share * hair.picture(hair.alpha()) + (1 - share) * blue
    assert (
        np.abs(found - right)[strands, :2].mean()
        < 0.6 * np.abs(fringed - right)[strands, :2].mean()
    )


def test_a_new_backgrounds_light_wraps_around_the_edge_alone(made):
    dark, light = (
        made("render", "--final", "--scene", "empty", "--set", f"scene.background={colour}")
        for colour in ("#000000", "#ffffff")
    )
    solid = made("mask", "--layer", "person", "--final") == 255
    inward_px = cv2.distanceTransform(solid.view(np.uint8), cv2.DIST_L2, 3)
    gain = (light - dark)[..., 1]
    assert 1 < gain[solid & (inward_px < 1.5)].mean() < 25
    assert gain[inward_px > 12].max() <= 1


def test_a_composite_is_matted_only_where_and_when_an_object_shows(hinter, key_model, monkeypatch):
    write_video("clip.mp4", [hair.picture(hair.alpha(n)) for n in range(24)])
    covered = []
    in_tiles = matte._in_tiles

    def watched(network, rgb, coarse, unsure, margin):
        if unsure.any():
            covered.append(np.nonzero(unsure)[0].max() / len(unsure))
        return in_tiles(network, rgb, coarse, unsure, margin)

    monkeypatch.setattr(matte, "_in_tiles", watched)
    scene = behind_the_head()
    with Path("scene.toml").open("a") as file:
        file.write("end_s = 0.1\n")
    for _ in range(2):  # The second finds all in the store.
        run = hinter("render", "clip.mp4", "-o", "out.mp4", "--model", key_model, "--final", *scene)
        assert run.status == 0, run.err
        frames = len(covered) / len(matte.matting_sizes(hair.SIZE))
        assert 0 < frames < 10
    assert max(covered) < 0.95


@pytest.mark.parametrize("final", [[], ["--final"]])
def test_an_edge_grows_shrinks_and_feathers(made, final):
    def shoulder(edges):
        scene = (*behind_the_head(), "--view", "mask")
        return made("render", *scene, *final, "--set", f"occlusion.edges={edges}")[235, :240, 0]

    plain, grown, shrunk, soft = map(shoulder, ["", "person: 4", "Person = −4 px", "person: 0, 9"])
    assert (grown.sum() - plain.sum()) / 255 == pytest.approx(4.5, abs=1.2)
    assert (plain.sum() - shrunk.sum()) / 255 == pytest.approx(4.5, abs=1.2)
    assert hair.is_mixed(soft / 255).sum() >= hair.is_mixed(plain / 255).sum() + 3
    assert soft.sum() == pytest.approx(plain.sum(), abs=255)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("mask portrait.png --layer person --final", "run hinter models get final"),
        ("render portrait.png --final", "run hinter models get final"),
        ("depth portrait.png --final --raw", "neither --lag nor --raw"),
        ("mask portrait.png --layer sky --final --lag 3", "neither --lag nor --raw"),
        ("render portrait.png --set occlusion.edges=person", "LAYER: GROW, FEATHER"),
        ("render portrait.png --set occlusion.edges=sky:99", "up to 30 px"),
    ],
)
def test_what_cannot_be_done_is_refused_and_nothing_is_written(
    hinter, made, tmp_path, command, message
):
    run = hinter(*command.split(), "-o", "frames")
    assert run.status
    assert message in run.err
    assert not (tmp_path / "frames").exists()


def test_evaluate_scores_alpha_and_its_change(hinter, key_model, tmp_path):
    (tmp_path / "hair/alpha").mkdir(parents=True)
    for number in range(3):
        alpha = hair.alpha(2 * number)
        Image.fromarray(hair.picture(alpha)).save(f"hair/{number}.jpg", quality=98, subsampling=0)
        Image.fromarray(np.where(alpha > 0.5, 2, 254).astype(np.uint8)).save(f"hair/{number}.png")
        Image.fromarray(np.round(255 * alpha).astype(np.uint8)).save(f"hair/alpha/{number}.png")
    live, final = (
        json.loads(hinter("evaluate", "hair", "--model", key_model, "--json", *more).out)
        for more in (["--lag", "0"], ["--final"])
    )
    live, final = (scores[key_model]["mattes"]["hair"] for scores in (live, final))
    assert 0 < final["matte_error"] < 0.7 * live["matte_error"]
    assert final["change_error"] > 0
    assert final["iou"] > 98


def test_the_bundled_network_mattes_the_sky_and_keeps_all_of_someone_who_never_moves(
    hinter, monkeypatch
):
    if (run := hinter("models", "get", "final")).status:
        pytest.skip(run.err)
    Path("frames").mkdir()
    for name in ("0", "1"):
        Image.fromarray(resized(footage(None, 1)[0].image, (320, 180))).save(f"frames/{name}.png")
    plates = []
    of = CleanPlate.of
    monkeypatch.setattr(CleanPlate, "of", lambda *given: plates.append(of(*given)) or plates[-1])

    def matte_in(source, layer):
        assert not hinter("mask", source, "--final", "--layer", layer, "-o", "out.png").status
        return cv2.imread("out.png", cv2.IMREAD_GRAYSCALE) > 127

    sky = matte_in("frames/0.png", "sky")
    assert sky[:20].all()
    assert not sky[-20:].any()
    in_a_photo = matte_in("frames/0.png", "person")
    assert not plates
    assert matte_in("frames", "person")[in_a_photo].mean() > 0.99
    assert len(plates) == 2
