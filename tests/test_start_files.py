"""The files that start Hinter by a double click. Nothing is fetched: `curl` and `uv` stand in."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAC, WINDOWS = ROOT / "start-macos.command", ROOT / "start-windows.cmd"
INSTALLER = """mkdir -p "$UV_UNMANAGED_INSTALL"
echo 'printf "%s\\n" "$UV_PROJECT_ENVIRONMENT" "$@"' > "$UV_UNMANAGED_INSTALL/uv"
chmod +x "$UV_UNMANAGED_INSTALL/uv"
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it is a Mac's")
def test_the_macs_fetches_uv_once_and_passes_its_arguments_on(odd_folder):
    def start(curl):
        (odd_folder / "curl").write_text(f"#!/bin/sh\n{curl}")
        (odd_folder / "curl").chmod(0o755)
        environment = {"HOME": str(odd_folder), "PATH": f"{odd_folder}:{os.defpath}"}
        return subprocess.run([MAC, "my clip.mp4"], env=environment, capture_output=True, text=True)

    offline = start("exit 6")
    assert offline.returncode == 1
    assert "Cannot fetch uv" in offline.stderr
    for curl in (f"cat <<'END'\n{INSTALLER}END", "exit 6"):
        environment, *arguments = start(curl).stdout.splitlines()
        assert Path(environment).is_relative_to(odd_folder)
        assert arguments[:3] == ["run", "--project", str(ROOT)]
        assert arguments[-2:] == ["hinter", "my clip.mp4"]


def test_both_ask_for_the_same_uv_and_every_extra_that_users_need():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    mac, windows = (path.read_bytes().decode("ascii") for path in (MAC, WINDOWS))
    for text in (mac, windows):
        extras = set(re.findall(r"--extra (\S+)", text))
        assert extras == project["optional-dependencies"].keys() - {"test"}
    assert f"/uv/{re.search('uv_version=(.*)', mac)[1]}/" in windows
    assert "\r" not in mac
    assert windows.count("\r\n") == windows.count("\n")
