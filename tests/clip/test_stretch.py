import tempfile

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from hinter.clip.stretch import Stretch, writing_stretch

SHAPES = array_shapes(min_dims=2, max_dims=2, max_side=9)
MATTES = arrays(st.sampled_from([np.uint8, np.float16]), SHAPES, elements=st.sampled_from([0, 200]))


@given(st.lists(MATTES, max_size=3))
def test_mattes_come_back_whole_though_their_empty_margins_are_not_kept(mattes):
    with tempfile.TemporaryFile() as file:
        with writing_stretch(file) as out:
            for time_s, matte in enumerate(mattes):
                out.add(time_s, {"thing": matte})
        file.seek(0)
        stretch = Stretch(file.read())
    assert len(stretch.times_s) == len(mattes)
    for time_s, matte in enumerate(mattes):
        assert np.array_equal(stretch.mattes_at(time_s)["thing"], matte)
