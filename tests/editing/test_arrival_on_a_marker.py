import numpy as np

from hinter.analysis.camera.marker import marker_picture
from hinter.editing.placement import placed_in_view
from tests.staging import GREY, before_us, staged

BALLOON = before_us("balloon")


def test_a_new_object_arrives_on_a_marker_that_the_scene_did_not_use():
    page = GREY.copy()
    page[80:280, 220:420] = np.pad(marker_picture(160), 20, constant_values=255)[..., None]
    obj = staged(BALLOON).scene.objects[0]
    anchors = [placed_in_view(obj, staged(image=image)).anchor for image in (GREY, page)]
    assert anchors == ["screen", "marker"]
