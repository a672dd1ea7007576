"""`hinter desktop`."""

import sys

import platformdirs

from hinter.core import resources
from hinter.core.errors import HinterError
from hinter.core.writing import write_bytes


def desktop() -> None:
    """Add Hinter to the applications menu of a Linux desktop."""
    if sys.platform != "linux":
        raise HinterError("Desktop entries are for Linux. Elsewhere, make a shortcut to hinter")
    # The Desktop Entry Specification escapes these once for quoting, and again for the file.
    escapes = {c: f"\\\\{c}" for c in '"`$'} | {"\\": "\\" * 4, "%": "%%"}
    python = sys.executable.translate(str.maketrans(escapes))  # type: ignore[arg-type]
    entry = resources.DESKTOP_ENTRY.read_text("utf-8")
    files = {
        "icons/hicolor/scalable/apps/hinter.svg": resources.ICON.read_text("utf-8"),
        "applications/hinter.desktop": entry.replace(
            "Exec=hinter", f'Exec="{python}" -P -m hinter'
        ),
    }
    for name, text in files.items():
        path = platformdirs.user_data_path() / name
        write_bytes(path, text.encode())
        print(path)
