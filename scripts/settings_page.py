"""Prints docs/settings.md from the settings' declaration."""

import itertools
import typing
from typing import Any, Literal

from hinter.scene.settings import AUTO, DECLARED, home_of

HEAD = """# Settings

Change any of these in the panel, or with `--set KEY=VALUE`. Each has one home:

| Home | Kept in |
| --- | --- |
| this machine | `settings.toml`, where `hinter doctor` says, or in `HINTER_CONFIG_DIR`. |
| the project | The scene file. |
| the shot | The scene file, for each source: a photo, a video or a camera. |

Opening a scene sets all of the project's and the shot's values, those at their defaults too.
Changing one is unsaved work, until you save the scene. Options on the command line hold for one
run, in its bundled scenes too. The source is remembered. Commands without a window start from the
defaults and their scene.

A damaged `settings.toml` is renamed to `settings-damaged.toml`, and a later Hinter's is left alone.
If it holds a project's or a shot's values, they open as unsaved work, and the file is copied to
`settings-earlier.toml`.

`python scripts/settings_page.py > docs/settings.md` writes this page.
"""


def typed(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(value)
    return AUTO if value is None else f"{value:g}" if type(value) is float else str(value).lower()


def row(key: str) -> str:
    declared = DECLARED[key]
    extra = typing.cast(dict[str, Any], declared.json_schema_extra)
    values = ""
    if extra["limits"]:
        values = "{:g} to {:g} {}".format(*extra["limits"], extra["unit"]).replace(" °", "°")
    elif typing.get_origin(declared.annotation) is Literal:
        values = ", ".join(typing.get_args(declared.annotation))
    elif declared.annotation in (bool, bool | None):
        values = "true, false"
    cells = f"`{key}`", typed(declared.default), values.strip(), home_of(key).value
    return f"| {' | '.join(cells)} | {declared.description} |"


if __name__ == "__main__":
    print(HEAD, end="")
    for group, keys in itertools.groupby(DECLARED, lambda key: key.partition(".")[0]):
        print(f"\n## {group.capitalize()}\n\n| Key | Default | Values | Home | Meaning |")
        print("| --- | --- | --- | --- | --- |", *map(row, keys), sep="\n")
