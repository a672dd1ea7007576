import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
LINUX, WINDOWS = ("linux", "x86_64"), ("win32", "AMD64")
INTEL_MAC, ARM_MAC = ("darwin", "x86_64"), ("darwin", "arm64")


def applying(lines, system):
    environment = {"sys_platform": system[0], "platform_machine": system[1]}
    return [r for r in map(Requirement, lines) if not r.marker or r.marker.evaluate(environment)]


def allowed(name, version, system):
    lines = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    return all(version in r.specifier for r in applying(lines, system) if r.name == name)


@pytest.mark.parametrize(
    ("name", "version", "mac"),
    [
        ("moderngl", "5.13.0", INTEL_MAC),
        ("onnxruntime", "1.32.0", INTEL_MAC),
        ("pycolmap", "3.12.6", INTEL_MAC),
        ("pyproj", "3.8.0", INTEL_MAC),
        ("rasterio", "1.4.4", INTEL_MAC),
        ("rasterio", "1.5.2", ARM_MAC),
        ("opencv-python-headless", "5.1.0.95", ARM_MAC),
    ],
)
def test_a_release_with_no_wheel_for_macos_14_is_ruled_out_only_on_macs(name, version, mac):
    assert not allowed(name, version, mac)
    assert allowed(name, version, LINUX)
    assert allowed(name, version, WINDOWS)


@pytest.mark.parametrize("system", [LINUX, WINDOWS, INTEL_MAC, ARM_MAC])
def test_the_pins_meet_the_requirements(system):
    for pin in applying((ROOT / "constraints.txt").read_text().splitlines(), system):
        assert allowed(pin.name, str(pin.specifier).removeprefix("=="), system), pin
