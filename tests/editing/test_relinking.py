from hinter.editing.relinking import relinked
from hinter.scene.scene import Scene


def test_other_missing_files_are_found_beside_the_chosen_one(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    for path in (old / "kept.png", new / "kept.png", new / "renamed.png", new / "moved.png"):
        path.parent.mkdir(exist_ok=True)
        path.touch()
    names = ("chosen", "moved", "kept", "lost")
    pictures = [{"id": name, "kind": "picture", "file": old / f"{name}.png"} for name in names]
    scene = Scene(objects=[*pictures, {"id": "moon", "kind": "planet"}])
    assert relinked(scene, "chosen", new / "renamed.png").files == [
        new / "renamed.png",
        new / "moved.png",
        old / "kept.png",
        old / "lost.png",
    ]
