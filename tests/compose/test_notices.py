import numpy as np
import pytest

from hinter.compose.compose import compose
from hinter.compose.notices import scene_notice
from hinter.core import space
from tests.footage import view
from tests.runtime.test_scenes import ROOM, TOWN, staged


@pytest.mark.parametrize(
    ("image", "changes", "text", "ghost"),
    [
        (ROOM, {"scene_name": "wind-farm"}, "No sky in view", True),
        (ROOM, {"scene_name": "orbit"}, "Nobody in view", False),
        (ROOM, {"scene_name": "marker"}, "No marker in view", False),
        (view(TOWN, np.eye(3)), {"camera_heading_deg": 180}, "out of view", False),
        (view(TOWN, space.rotation(0, -10)), {"camera_pitch_deg": 12}, "is hidden", True),
    ],
)
def test_an_empty_view_says_why(keyed, image, changes, text, ghost):
    pipeline, (state,) = staged(keyed, [image], **changes)
    notice = scene_notice(state, compose(state), pipeline.models.layers)
    assert text in notice.text
    assert notice.ghost_helps == ghost
