"""Where Hinter's own files lie: inside the package in a wheel, beside it in a checkout."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "shaders").is_dir() else _PACKAGE.parent

SHADERS = _ROOT / "shaders"
MODELS = _ROOT / "models"
SCENES = _ROOT / "assets" / "scenes"
ICON = _ROOT / "assets" / "icon.svg"


def settings_file() -> Path:
    folder = os.environ.get("HINTER_CONFIG_DIR") or platformdirs.user_config_dir("hinter", False)
    return Path(folder) / "settings.toml"
