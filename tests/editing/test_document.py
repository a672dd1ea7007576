from contextlib import closing

import pytest

from hinter.core import resources
from hinter.editing.document import MAX_RECENT, Document, orphans
from hinter.scene.objects.planet import Planet
from hinter.scene.scene_file import load_scene

MOON = Planet(id="moon", kind="planet")


@pytest.fixture
def document(editor):
    editor.edit(editor.scene.added(MOON))
    with closing(Document(editor)) as document:
        yield document


def test_a_save_holds_the_objects_the_source_and_the_aim(editor, document, odd_folder):
    path, photo = odd_folder / "mine.toml", odd_folder / "a.jpg"
    editor.change({"source.name": str(photo), "camera.heading_deg": 12})
    assert document.save(path)
    saved = load_scene(path)
    assert (saved.objects, saved.source) == ((MOON,), str(photo))
    assert saved.shot(str(photo)).settings == {"camera.heading_deg": 12}
    assert (editor.scene_file, editor.unsaved) == (path, False)


def test_after_a_save_only_what_the_file_keeps_makes_it_unsaved(editor, document, tmp_path):
    document.save(tmp_path / "mine.toml")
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
    document.keep_a_copy()
    assert not orphans()
    document.close()
    (orphan,) = orphans()
    editor.change({"scene.name": "empty"})
    with closing(Document(editor)) as later:
        later.recover(orphan)
        assert (editor.scene.objects, editor.unsaved, orphans()) == ((MOON,), True, [])
    assert load_scene(*orphans()).objects == (MOON,)


def test_a_save_takes_the_kept_copy_away(document, tmp_path):
    document.keep_a_copy()
    document.save(tmp_path / "mine.toml")
    document.keep_a_copy()
    document.close()
    assert not list(resources.recovery_folder().iterdir())


def test_undo_after_save_as_stays_with_the_new_file(editor, document, tmp_path):
    document.save(tmp_path / "a.toml")
    editor.edit(editor.scene.added(MOON))
    document.save(tmp_path / "b.toml")
    editor.step(back=True)
    assert (editor.scene_file, editor.scene.objects) == (tmp_path / "b.toml", (MOON,))
    assert editor.unsaved


def test_undoing_the_opening_of_a_scene_returns_to_the_other_file(editor, document, tmp_path):
    for name in ("a.toml", "b.toml"):
        document.save(tmp_path / name)
    editor.change({"scene.name": str(tmp_path / "a.toml")})
    document.save(tmp_path / "c.toml")
    editor.step(back=True)
    assert editor.scene_file == tmp_path / "b.toml"


def test_only_what_another_program_wrote_counts_as_a_change(editor, document, tmp_path):
    document.save(path := tmp_path / "a.toml")
    path.touch()
    assert not editor.seen_on_disk.has_changed(path)
    path.write_text("format = 3")
    assert editor.seen_on_disk.has_changed(path)
    editor.change({"scene.name": str(path)})
    assert not editor.seen_on_disk.has_changed(path)
