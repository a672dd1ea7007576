import json

import numpy as np
import pytest
from PIL import Image

from hinter.analysis.scores import Tally, truth_of
from hinter.measure.perturbations import PERTURBATIONS
from tests.footage import figure, textured, town, with_person
from tests.networks import LAND


def test_iou_and_edge_error_by_hand():
    labels = np.zeros((20, 10), np.uint8)
    labels[:10], labels[:, 0] = 1, 255
    found = np.zeros((20, 10), bool)
    found[:12] = found[19] = True
    tally = Tally()
    tally.add(found[:, 4:], *truth_of(labels[:, 4:], "sky"))
    assert tally.percentages() == {
        "iou": round(100 * 10 / 13, 2),
        "edge_error": round(100 * 2 / 6, 2),
    }


def test_labels_that_say_nothing_are_left_out():
    labels = np.uint8([253, 254, 255, 0])
    assert truth_of(labels, "sky")[1].tolist() == [True, False, False, True]
    assert truth_of(labels, "person")[1].tolist() == [False, True, False, True]


def save(path, image, labels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(image).save(path.with_suffix(".jpg"), quality=95)
    Image.fromarray(labels.astype(np.uint8)).save(path.with_suffix(".png"))


def test_evaluate_scores_stills_and_sequences(hinter, key_model, tmp_path):
    save(tmp_path / "stills/siftflow/a", *town((320, 180)))
    (tmp_path / "stills/val.txt").write_text("siftflow/a\r\n\r\n")
    for index in range(12):
        person = figure((320, 180), 80 + 5 * index, 50, 20)
        image = with_person(textured((320, 180), LAND), person, (5 * index, 0))
        save(tmp_path / f"sequences/walk/{index}", image, np.where(person, 2, 254))
    run = hinter("evaluate", tmp_path, "--model", key_model, "--lag", 0, "--lag", 3, "--json")
    assert "left out" not in run.err
    scores = json.loads(run.out)[key_model]
    assert list(scores["stills"]) == ["sky"]
    assert scores["stills"]["sky"]["refined"]["iou"] > 98
    by_lag = scores["sequences"]["walk"]["person"]
    assert by_lag["0"]["raw"]["lag_damage"] == 0
    assert by_lag["3"]["refined"]["lag_damage"] < 0.5 * by_lag["3"]["raw"]["lag_damage"]
    assert "walk" in hinter("evaluate", tmp_path, "--model", key_model, "--lag", 1).out


def test_the_bundled_network_meets_its_floors_on_real_photos(hinter, shared):
    scores = json.loads(hinter("evaluate", shared / "data/stills/val.txt", "--json").out)
    for group, floor in {"sky": 91, "portraits": 94.8, "people": 80, "water": 81.5}.items():
        raw, refined = (scores["fast"]["stills"][group][kind] for kind in ("raw", "refined"))
        assert raw["iou"] >= floor
        assert refined["iou"] >= raw["iou"]
        assert refined["edge_error"] < raw["edge_error"]
    assert max(scores["fast"]["empty_rooms"].values()) < 0.5


def test_the_bundled_network_finds_sky_between_real_leaves(hinter, shared, tmp_path):
    trees = shared / "data/mattes/sky_foliage"
    hinter("mask", trees, "--stills", "--layer", "sky", "-o", tmp_path / "masks")
    tally = Tally()
    for labels in sorted(trees.glob("*.png")):
        found = np.asarray(Image.open(tmp_path / "masks" / labels.name)) > 127
        tally.add(found, *truth_of(np.asarray(Image.open(labels)), "sky"))
    assert tally.percentages()["iou"] >= 85


def test_carrying_never_harms_a_real_persons_mask(hinter, shared):
    walk = shared / "data/sequences/davis_lucia"
    scores = json.loads(hinter("evaluate", walk, "--lag", 20, "--json").out)
    counts = scores["fast"]["sequences"][walk.name]["person"]["20"]
    assert counts["refined"]["wrong"] <= 1.02 * counts["raw"]["wrong"]


def test_evaluate_scores_hard_photos_and_empty_rooms(hinter, key_model, tmp_path):
    image, sky = town((320, 180))
    save(tmp_path / "siftflow/a", image, sky)
    save(tmp_path / "houses/b", image, np.zeros_like(sky))
    (tmp_path / "val.txt").write_text("siftflow/a\nhouses/b")
    scores = json.loads(
        hinter("evaluate", tmp_path, "--model", key_model, "--robustness", "--json").out
    )[key_model]
    assert scores["empty_rooms"]["sky"] == pytest.approx(100 * sky.mean(), abs=1)
    drops = {name: row["drop"] for name, row in scores["robustness"]["sky"].items()}
    assert drops == pytest.approx(dict.fromkeys(PERTURBATIONS, 0), abs=2)


def test_hardships_are_as_hard_as_they_say():
    grey = np.full((160, 160, 3), 200, np.uint8)
    dark = PERTURBATIONS["dark"].picture(grey)
    assert (dark.mean(), dark.std()) == pytest.approx((106, 5), abs=0.5)  # a quarter of the light
    assert PERTURBATIONS["9:16"].picture(grey).shape == (160, 90, 3)
    assert (PERTURBATIONS["zoomed"].labels(np.pad(np.ones((80, 80), np.uint8), 40)) == 1).all()
    rolled = PERTURBATIONS["rolled"].labels(
        np.repeat([[1], [0]], 80, axis=0).repeat(160, 1).astype("u1")
    )
    assert np.ptp((rolled[30:130, [30, 130]] == 1).sum(axis=0)) == pytest.approx(
        100 * np.tan(np.radians(15)), abs=1
    )
