"""What the window calls objects and layers, in a video maker's words, and their icons."""

from collections.abc import Sequence

from hinter.core.layers import DEPTH, PERSON, SKY, LayerTable
from hinter.scene.objects.card import Text
from hinter.scene.scene_object import SceneObject

LONGEST_NAME = 60
HIDERS = {SKY: "The skyline", PERSON: "People", DEPTH: "Anything nearer"}
ICONS = {
    "text": "text",
    "picture": "picture",
    "video": "film",
    "planet": "planet",
    "turbine": "turbine",
    "farm": "turbine",
    "robot": "character",
}


def name_of(obj: SceneObject) -> str:
    """A title is named by its text, and any other object by its id."""
    if isinstance(obj, Text):
        return " ".join(obj.text.split())[:LONGEST_NAME] or "Empty title"
    return obj.id


def icon_of(obj: SceneObject) -> str:
    return ICONS.get(obj.kind, "object")


def hider_title(table: LayerTable, name: str) -> str:
    return HIDERS.get(name) or table.title(name)


def what_hides(titles: Sequence[str]) -> str:
    """Returns a sentence that says what an object goes behind."""
    if not titles:
        return "Nothing hides it: it is in front of the whole picture."
    *others, last = (title[:1].lower() + title[1:] for title in titles)
    listed = f"{', '.join(others)}{',' if len(others) > 1 else ''} and {last}" if others else last
    return f"It goes behind {listed}."
