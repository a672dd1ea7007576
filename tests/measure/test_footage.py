from hinter.measure.footage import footage, forth_and_back
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.settings import Settings


def test_generated_footage_lets_no_stage_be_skipped():
    flows = []
    with offline_pipeline(Settings().changed({"scene.name": "orbit"}), layers=["sky"]) as pipeline:
        for state in states(pipeline, footage(None, 8)):
            masks, motion = state.analysis.layers.masks, pipeline.shown.motion
            assert 0.3 < (masks["sky"].confidence > 0.5).mean() < 0.6
            assert 0.08 < (masks["person"].confidence > 0.5).mean() < 0.25
            assert "head" in state.analysis.people.parts
            assert not motion.lost
            flows.append(motion.flow is not None)
    assert all(flows[1:])


def test_the_loop_has_no_cut_and_no_repeat():
    assert forth_and_back([0, 1, 2, 3]) == [0, 1, 2, 3, 2, 1]
