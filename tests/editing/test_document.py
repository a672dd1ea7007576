from contextlib import closing

import pytest

from app.core import resources
from app.editing.document import MAX_RECENT, Document, orphans
from app.scene.objects.planet import Planet
from app.scene.scene_file import load_scene

MOON = Planet(id="moon", kind="planet")


@pytest.fixture
def document(editor):
    editor.edit(editor.scene.added(MOON))
    with closing(Document(editor)) as document:
        yield document


def test_a_save_holds_the_objects_the_source_and_the_aim(editor, document, odd_folder):
    path, photo = odd_folder / "mine.toml", odd_folder / "a.jpg"
    editor.change({"camera.heading_deg": 12})
    assert document.save(path, photo)
    saved = load_scene(path)
    assert (saved.objects, saved.outlook.source) == ((MOON,), photo)
    assert saved.outlook.settings == {"camera.heading_deg": 12}
    assert (editor.scene_file, editor.unsaved) == (path, False)


def test_after_a_save_only_what_the_file_keeps_makes_it_unsaved(editor, document, tmp_path):
    document.save(tmp_path / "mine.toml", None)
    editor.change({"window.theme": "dark"})
    assert not editor.unsaved
    editor.change({"camera.heading_deg": 3})
    assert editor.unsaved
    editor.step(back=True)
    assert not editor.unsaved
    for _ in range(2):
        editor.step(back=True)
    assert (editor.scene.objects, editor.unsaved) == ((), True)


def test_recent_files_are_few_newest_first_and_kept(editor, document, tmp_path):
    for number in (*range(MAX_RECENT + 2), 5):
        document.note_open_files(tmp_path / f"{number}.mp4")
    expected = [str(tmp_path / f"{n}.mp4") for n in (5, 11, 10, 9, 8, 7, 6, 4, 3, 2)]
    assert Document(editor).recent == expected
    resources.recent_file().write_text("not a list")
    assert Document(editor).recent == []


def test_a_kept_copy_is_an_orphan_only_once_its_owner_has_gone(editor, document):
    document.keep_a_copy(None)
    assert not orphans()
    document.close()
    (orphan,) = orphans()
    editor.change({"scene.name": "empty"})
    with closing(Document(editor)) as later:
        later.recover(orphan)
        assert (editor.scene.objects, editor.unsaved, orphans()) == ((MOON,), True, [])
    assert load_scene(*orphans()).objects == (MOON,)


def test_a_save_takes_the_kept_copy_away(document, tmp_path):
    document.keep_a_copy(None)
    document.save(tmp_path / "mine.toml", None)
    document.keep_a_copy(None)
    document.close()
    assert not list(resources.recovery_folder().iterdir())
