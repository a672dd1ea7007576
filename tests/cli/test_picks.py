"""`--pick` and `--pick-not`, with the real SAM 2. Each run of its encoder takes half a second."""

import json

import numpy as np
import pytest
from PIL import Image

from hinter.inference import catalogue
from hinter.inference.sam2.networks import Sam2
from tests import toys
from tests.footage import write_video

YELLOW = (250, 200, 40)
CUT = 13
RATE_HZ = 5  # so that a few frames make several stretches


def video(path, shown):
    times_s = [index / RATE_HZ for index in range(len(shown))]
    return write_video(path, [image for image, _ in shown], times_s)


@pytest.fixture
def masks(hinter, tmp_path):
    """Runs `hinter mask`, and gives the masks that it wrote."""

    def run(source, *options, layer="toy"):
        outcome = hinter("mask", source, "--layer", layer, "-o", tmp_path / "masks", *options)
        assert outcome.status == 0, outcome.err
        files = sorted((tmp_path / "masks").glob("*.png"))
        return [np.asarray(Image.open(file)) > 127 for file in files]

    return run


@pytest.fixture
def encoded(monkeypatch):
    """The pictures on which the network has run."""
    images, embed = [], Sam2.embed
    monkeypatch.setattr(
        Sam2, "embed", lambda sam, image, crop: images.append(image) or embed(sam, image, crop)
    )
    return images


def test_a_toy_is_followed_both_ways_and_past_a_wall_up_to_a_cut(
    pick_weights, masks, encoded, tmp_path
):
    walking = [toys.with_toy(toys.lawn(), 150 + index) for index in range(CUT)]
    shown = [
        toys.behind_wall(*one, max(460 - 40 * i, 0), 590 - 40 * i) for i, one in enumerate(walking)
    ]
    shown += [toys.with_toy(toys.lawn(1, (60, 70, 150)), 200)] * 2
    truths = [truth for _, truth in shown]
    source = video(tmp_path / "toy.mp4", shown)

    found = masks(source, "--pick", "toy=152,110,2")
    assert not truths[9].any()
    assert found[9].sum() < 30
    for index in (0, 1, 2, 3, 4, 5, 6, 12):
        assert toys.iou(found[index], truths[index]) > 0.85, index
    assert not np.any(found[CUT:])

    encoded.clear()
    corrected = masks(source, "--pick", "toy=152,110,2", "--pick", f"toy=200,110,{CUT + 1}")
    assert np.array_equal(corrected[:CUT], found[:CUT])
    assert all(toys.iou(mask, truths[CUT]) > 0.85 for mask in corrected[CUT:])
    assert encoded
    assert all(image[0, 0, 2] > image[0, 0, 1] for image in encoded), "the lawn was done again"


def test_a_twin_that_crosses_in_front_does_not_take_the_pick(pick_weights, masks, shared, tmp_path):
    def walker(index):
        file = shared / "data" / "sequences" / "davis_lucia" / f"{index:04}.jpg"
        return np.array(Image.open(file)), np.array(Image.open(file.with_suffix(".png"))) == 2

    shown = []
    for index in range(12, 31):
        image, truth = walker(index)
        other, twin = (np.roll(one, (8, 230 - 10 * index), (0, 1)) for one in walker(index + 20))
        image[twin] = other[twin]
        shown.append((image, truth & ~twin))
    times_s = [index / 24 for index in range(len(shown))]
    source = write_video(tmp_path / "twins.mp4", [image for image, _ in shown], times_s)
    found = masks(source, "--pick", "toy=203,72,302,326")
    assert toys.iou(found[-1], shown[-1][1]) > 0.8


def test_what_is_added_later_reaches_back_past_an_earlier_prompt(pick_weights, masks, tmp_path):
    image, red = toys.with_toy(toys.lawn(), 100)
    image, yellow = toys.with_toy(image, 220, colour=YELLOW)
    source = video(tmp_path / "two.mp4", [(image, red)] * 3)
    both = ("--pick", "toy=100,110,1", "--pick", "toy=220,110,2")
    assert all(toys.iou(mask, red | yellow) > 0.85 for mask in masks(source, *both))

    # A box takes the red one away again, but not where a click has said that it belongs.
    found = masks(source, *both, "--pick-not", "toy=68,66,132,128,2")
    assert toys.iou(found[2], yellow) > 0.85
    assert toys.iou(found[1] & ~yellow, red) > 0.85


def test_a_thing_is_added_to_the_person_layer(pick_weights, masks, key_model, tmp_path):
    image, toy = toys.with_toy(toys.lawn(), 160, colour=(240, 240, 240))
    Image.fromarray(image).save(photo := tmp_path / "toy.png")
    (before,) = masks(photo, "--model", key_model, layer="person")
    (after,) = masks(photo, "--model", key_model, "--pick", "person=160,110", layer="person")
    assert before[toy].mean() < 0.1
    assert toys.iou(after, before | toy) > 0.85


def test_evaluate_scores_a_pick_in_a_file_and_live(pick_weights, hinter, tmp_path):
    shown = [toys.with_toy(toys.lawn(), 80 + 8 * index) for index in range(6)]
    (tmp_path / "toy" / "masks").mkdir(parents=True)
    video(tmp_path / "toy" / "video.mp4", shown)
    for index, (_, truth) in enumerate(shown):
        Image.fromarray(truth).save(tmp_path / "toy" / "masks" / f"{index}.png")
    (tmp_path / "toy" / "prompt.json").write_text('{"box": [50, 68, 110, 126]}')
    outcome = hinter("evaluate", tmp_path / "toy", "--lag", 24, "--json")
    scores = json.loads(outcome.out)["fast"]
    assert scores["things"]["mean"]["24"]["raw"] < 60
    assert scores["picks"]["mean"]["file"]["j_and_f"] > 92
    assert scores["picks"]["mean"]["24"]["j_and_f"] > 80


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--pick", "toy=320,10"], "outside the picture of 320×180"),
        (["--pick", "toy=400,10,500,90"], "outside the picture"),
        (["--pick", "toy=10,10,10,90"], "needs a width and a height"),
        (["--pick", "toy=10,10,2"], "has no frame 2. Its last is 1"),
        (["--pick", "toy=10"], "it must be [NAME=]X,Y"),
        (["--pick-not", "toy=10,10"], "needs a prompt on the thing"),
        (["--pick", "dog=10,10"], "no pick named toy, only: dog"),
        (["--pick", "10,10"] * 9, "at most 8 picks"),
        (["--pick", "toy=10,10"] * 65, "over the limit of 64"),
        (["--pick", "toy=160,90"], "Nothing there stands out"),
    ],
)
def test_a_bad_pick_is_refused_and_nothing_is_written(
    pick_weights, hinter, tmp_path, options, message
):
    blank = np.full((*toys.SIZE[::-1], 3), 128, np.uint8)
    source = video(tmp_path / "blank.mp4", [(blank, None)] * 2)
    outcome = hinter("mask", source, "--layer", "toy", "-o", tmp_path / "masks", *options)
    assert outcome.status == 1
    assert message in " ".join(outcome.err.split())
    assert not list(tmp_path.glob("masks/*"))


def test_missing_and_damaged_weights_are_told_apart(hinter, tmp_path):
    command = "mask", "demo", "--layer", "toy", "--pick", "toy=10,10", "-o", tmp_path / "a.png"
    assert "is not here yet: run hinter models get pick" in hinter(*command).err
    file = catalogue.place_of(catalogue.published()["pick"])
    file.parent.mkdir(parents=True)
    file.write_bytes(b"cut short")
    assert "has damaged weights: run hinter models get pick" in hinter(*command).err
    assert not (tmp_path / "a.png").exists()
