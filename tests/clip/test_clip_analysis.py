import os
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from hinter.clip import store
from hinter.clip.clip_analysis import ClipAnalysis, Pass
from hinter.scene.settings import SourceSettings
from hinter.sources.opening import open_source
from tests.footage import write_video

RATE_HZ = 30


@dataclass(frozen=True)
class Brightness(Pass):
    """Its matte is as bright as the frame, and larger than any live mask."""

    layer: str = "person"
    weights_file: Path | None = None
    earlier: Pass | None = None
    title = "Reading the brightness"
    stretch_s = 0.5

    def weights(self):
        return [self.weights_file] if self.weights_file else []

    def stand_in(self):
        return self.earlier

    def run(self, work):
        work.each_frame(
            lambda frame: {self.layer: np.full((400, 700), frame.image.mean(), np.uint8)}
        )


class Steps:
    """A `Progress` that counts, and that can stop the work after so many steps."""

    def __init__(self, limit=None):
        self.count = 0
        self.limit = limit

    @contextmanager
    def __call__(self, doing, total):
        yield self.advance

    def advance(self):
        self.count += 1
        if self.count == self.limit:
            raise KeyboardInterrupt


def write_ramp(path):
    """Two seconds, in which frame n has the level 4n."""
    return write_video(path, [np.full((64, 96, 3), 4 * n, np.uint8) for n in range(2 * RATE_HZ)])


def clip_of(path, *passes):
    with open_source(SourceSettings(name=str(path))) as source:
        return ClipAnalysis(source, passes)


def steps_to_complete(clip, **options):
    clip.complete(steps := Steps(), **options)
    return steps.count


@pytest.fixture
def ramp(tmp_path):
    return write_ramp(tmp_path / "ramp.mp4")


def test_each_frame_reads_its_own_matte_at_the_size_it_was_written(ramp):
    clip = clip_of(ramp, Brightness())
    assert clip.at(1.0).pending == (Brightness.title,)
    assert steps_to_complete(clip) == 60
    for number in (59, 0, 15, 14, 30):
        stored = clip.at(number / RATE_HZ)
        matte = stored.mattes["person"]
        assert matte.shape == (400, 700)
        assert matte[0, 0] == pytest.approx(4 * number, abs=2)
        assert not stored.pending


def test_a_range_costs_only_its_own_stretches_and_only_once(ramp):
    clip = clip_of(ramp, Brightness())
    assert steps_to_complete(clip, from_s=1.1, to_s=1.5) == 15
    assert clip.done_s(Brightness()) == [(1.0, 1.5)]
    assert steps_to_complete(clip_of(ramp, Brightness()), from_s=1.1, to_s=1.5) == 0


def test_a_pass_begins_at_the_playhead_and_goes_on_where_it_was_stopped(ramp):
    clip = clip_of(ramp, Brightness())
    with pytest.raises(KeyboardInterrupt):
        clip.complete(Steps(limit=35), playhead_s=lambda: 1.2)
    assert clip.done_s(Brightness()) == [(1.0, 2.0)]
    assert len(list(clip.store.folder.iterdir())) == 2
    assert steps_to_complete(clip) == 30


def test_an_earlier_prompt_stands_in_until_the_new_one_has_arrived(ramp):
    earlier = Brightness("sky")
    steps_to_complete(clip_of(ramp, earlier))
    clip = clip_of(ramp, Brightness(earlier=earlier))
    steps_to_complete(clip, to_s=0.5)
    assert (list(clip.at(0.2).mattes), clip.at(0.2).pending) == (["person"], ())
    assert (list(clip.at(1.2).mattes), clip.at(1.2).pending) == (["sky"], (Brightness.title,))


@pytest.mark.parametrize("remembered_from_bytes", [0, store.REMEMBERED_FROM_BYTES])
@pytest.mark.parametrize("replaced", ["video", "weights"])
def test_a_file_replaced_by_one_of_the_same_size_and_time_is_analysed_again(
    ramp, tmp_path, monkeypatch, replaced, remembered_from_bytes
):
    monkeypatch.setattr(store, "REMEMBERED_FROM_BYTES", remembered_from_bytes)
    weights = tmp_path / "weights.bin"
    weights.write_bytes(b"Lavf" * 9)
    one = Brightness(weights_file=weights)
    steps_to_complete(clip_of(ramp, one), to_s=0.5)
    assert steps_to_complete(clip_of(ramp, one), to_s=0.5) == 0
    file = ramp if replaced == "video" else weights
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(b"Lavf", b"Lavg"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert steps_to_complete(clip_of(ramp, one), to_s=0.5) == 15


def test_a_renamed_file_is_not_analysed_again(ramp):
    steps_to_complete(clip_of(ramp, Brightness()))
    assert steps_to_complete(clip_of(ramp.rename(ramp.with_stem("moved")), Brightness())) == 0


def test_a_stretch_that_is_damaged_anywhere_is_made_again(ramp):
    steps_to_complete(clip := clip_of(ramp, Brightness()), to_s=0.5)
    (file,) = clip.store.folder.iterdir()
    sound = file.read_bytes()

    @given(st.integers(0, len(sound) - 1), st.integers(1, 300), st.booleans())
    def check(start, length, is_cut):
        rest = b"" if is_cut else (bytes(length) + sound[start + length :])[: len(sound) - start]
        file.write_bytes(sound[:start] + rest)
        is_damaged = file.read_bytes() != sound
        assert bool(clip_of(ramp, Brightness()).at(0.1).pending) == is_damaged

    check()
    file.write_bytes(sound[:-500] + bytes(40) + sound[-460:])
    assert steps_to_complete(clip_of(ramp, Brightness()), to_s=0.5) == 15


def test_the_store_drops_what_was_used_longest_ago_and_can_be_emptied(ramp, monkeypatch):
    steps_to_complete(old := clip_of(ramp, Brightness("sky")))
    for file in old.store.folder.iterdir():
        os.utime(file, (1e9, 1e9))
    monkeypatch.setattr(store, "MAX_BYTES", old.store.size_bytes() * 1.6)
    steps_to_complete(new := clip_of(ramp, Brightness()))
    assert new.done_s(Brightness()) == [(0.0, 2.0)]
    assert sum(old.has(Brightness("sky"), number) for number in range(4)) == 2
    new.store.empty()
    assert new.store.size_bytes() == 0


def test_a_store_that_cannot_be_written_is_only_a_warning(ramp, tmp_path, caplog):
    (tmp_path / "store").touch()
    assert steps_to_complete(clip_of(ramp, Brightness()), to_s=0.5) == 15
    assert "not kept for next time" in caplog.text


def test_a_command_runs_a_scenes_pass_and_draws_by_its_matte(
    hinter, ramp, key_model, tmp_path, monkeypatch
):
    monkeypatch.setattr("hinter.runtime.offline.analysing.passes_for", lambda *_: [Brightness()])
    options = "--layer", "person", "--model", key_model, "--frames", 20, "-o", tmp_path / "masks"
    assert hinter("mask", ramp, *options).status == 0
    with Image.open(tmp_path / "masks" / "000019.png") as mask:
        assert np.mean(mask) == pytest.approx(4 * 19, abs=2)
    assert clip_of(ramp, Brightness()).done_s(Brightness()) == [(0.0, 1.0)]
