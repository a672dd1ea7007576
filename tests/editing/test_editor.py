import subprocess
import sys

from hinter.editing import history
from hinter.editing.editor import Edit, Selection
from hinter.scene.objects.planet import Planet

MOON = Planet(id="moon", kind="planet")


def test_editing_needs_no_qt():
    code = (
        "import sys; from hinter.core.discovery import import_all; import_all('hinter.editing'); "
        "sys.exit('PySide6' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_undo_and_redo_pass_through_every_state(editor):
    states = [editor.state]
    for edit in (Edit(changes={"light.brightness": 2}), Edit(editor.scene.added(MOON))):
        editor.apply(edit)
        states.append(editor.state)
    assert [state.unsaved for state in states] == [False, True, True]
    for back, index in ((True, 1), (True, 0), (True, 0), (False, 1), (False, 2), (False, 2)):
        editor.step(back)
        assert editor.state == states[index]


def test_a_gesture_is_one_step_and_a_new_edit_ends_redo(editor):
    editor.edit(editor.scene.added(MOON))
    drag = object()
    for scale in (2, 3, 4):
        editor.edit_object("moon", MOON.edited(scale=scale), drag)
    editor.step(back=True)
    assert editor.scene.objects == (MOON,)
    editor.edit_object("moon", None)
    editor.step(back=False)
    assert editor.scene.objects == ()


def test_changes_to_one_setting_are_one_step_only_while_they_follow_closely(editor, monkeypatch):
    for brightness, together_s in ((1.5, 0), (2, 0), (2.5, 600)):
        monkeypatch.setattr(history, "TOGETHER_S", together_s)
        editor.change({"light.brightness": brightness})
    editor.step(back=True)
    assert editor.settings.light.brightness == 1.5


def test_a_bad_value_is_reported_and_is_no_step(editor, holder):
    before = editor.state
    editor.edit(editor.scene.added(MOON), changes={"light.brightness": -5})
    assert (editor.state, len(editor.history.past)) == (before, 0)
    assert "brightness" in holder.told[0]


def test_unsaved_work_is_left_only_with_leave(editor, holder):
    editor.edit(editor.scene.added(MOON))
    editor.may_leave = lambda: False
    editor.change({"scene.name": "orbit"})
    assert (editor.scene.objects, holder.told) == ((MOON,), ["refused"])
    editor.may_leave = lambda: True
    editor.change({"scene.name": "orbit"})
    assert (editor.settings.scene.name, editor.unsaved) == ("orbit", False)


def test_selecting_is_told_once_and_is_no_step(editor, holder):
    for _ in range(2):
        editor.apply(Selection("moon"))
    assert (editor.selected, holder.told, len(editor.history.past)) == ("moon", ["settings"], 0)


def test_choosing_what_is_chosen_is_no_unsaved_work(editor):
    editor.change({"light.brightness": 1.0})
    editor.edit(editor.scene.edited())
    assert not editor.unsaved
