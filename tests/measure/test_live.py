import numpy as np

from hinter.measure.live import Reel, run_live
from tests.footage import town


def test_a_timed_run_draws_each_frame_once_with_its_mask(keyed, renderer, monkeypatch):
    (image, is_sky), packets, draw = town((320, 180), seed=1), [], renderer.draw

    def noted(packet, **more):
        packets.append(packet)
        return draw(packet, **more)

    monkeypatch.setattr(renderer, "draw", noted)
    settings = keyed.changed({"scene.name": "wind-farm"})
    run_live(Reel([image] * 3, capped=False), settings, renderer, 0.3)
    changed = np.abs(renderer.read()[..., :3] - image.astype(int)).max(axis=2) > 12
    assert changed[is_sky].sum() > 50
    assert changed[~is_sky].sum() < 10
    assert (np.diff([packet.time_s for packet in packets]) > 0).all()


def test_a_run_with_no_model_draws_the_bare_reel_and_counts_no_masks(keyed, renderer):
    image = town((320, 180), seed=1)[0]
    rates = run_live(Reel([image], capped=False), keyed.changed({"model.names": []}), renderer, 0.1)
    assert np.array_equal(renderer.read()[..., :3], image)
    assert (rates.mask_hz, rates.recorded_hz) == (0, 0)
    assert rates.mask_age_frames == rates.latency_frames
