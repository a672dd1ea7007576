"""Prints docs/settings.md from the settings' declaration."""

import itertools
import typing
from typing import Any, Literal

from hinter.scene.settings import AUTO, DECLARED

HEAD = """# Settings

Change any of these in the panel, or with `--set KEY=VALUE`. The window keeps its changes in
`settings.toml`, whose place `hinter doctor` prints; `HINTER_CONFIG_DIR` names another folder.
Options on the command line hold for one run, apart from the source and its camera's settings.
A farm's settings are kept only in its scene. Commands without a window start from the defaults.
A damaged file is renamed to `settings-damaged.toml`, never overwritten.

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
    return f"| `{key}` | {typed(declared.default)} | {values.strip()} | {declared.description} |"


if __name__ == "__main__":
    print(HEAD, end="")
    for group, keys in itertools.groupby(DECLARED, lambda key: key.partition(".")[0]):
        print(f"\n## {group.capitalize()}\n\n| Key | Default | Values | Meaning |")
        print("| --- | --- | --- | --- |", *map(row, keys), sep="\n")
