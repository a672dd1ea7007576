from dataclasses import replace

import numpy as np

from hinter.compose.compose import compose
from hinter.core.frame import Frame
from hinter.measure import engine
from tests.conventions import PICTURE
from tests.staging import state_of


def test_the_two_ways_from_labels_that_are_timed_give_the_same_mask(renderer, monkeypatch):
    def once_each(calls, rounds):
        for call in calls.values():
            call()
        return {"hinter": 2.0, "loop": 50.0}

    uploads = []
    monkeypatch.setattr(renderer, "upload", uploads.append)
    monkeypatch.setattr(engine, "turn_about", once_each)
    costs = engine.engine_costs(Frame(PICTURE), renderer)
    assert (costs.pop("label_map_speedup"), costs.pop("label_map_ms")) == (25, 2)
    assert costs.keys() == {"engine_overhead", "prepost_share", "idle_cpu_share"}
    packet = compose(state_of(size=(engine.SIDE, engine.SIDE)))
    by_hinter, by_loop = (
        renderer.confidence(replace(packet, occlusion=one), "person") > 127 for one in uploads
    )
    assert 0.05 < by_loop.mean() < 0.5
    assert np.array_equal(by_hinter, by_loop)
