from hinter.pipeline.corrections import Corrections
from hinter.scene.shot import Correction
from tests.footage import town


def test_a_click_fills_what_is_alike_and_a_later_stroke_wins():
    image, is_sky = town((640, 360))
    click = Correction(sky=False, points=[(0.5, 0.1)])
    stroke = Correction(sky=True, points=[(0.2, 0.1), (0.8, 0.1)], radius=0.01)
    filled = Corrections().over(image, (click,)).said
    assert ((filled == 0) == is_sky).mean() > 0.99
    assert Corrections().over(image, (click, stroke)).said[[36, 50, 350], 320].tolist() == [
        255,
        0,
        128,
    ]
