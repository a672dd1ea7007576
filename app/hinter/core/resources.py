"""Where Hinter's own files lie: inside the package in a wheel, beside it in a checkout."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "shaders").is_dir() else _PACKAGE.parents[1]

IMPORT_ROOT = _PACKAGE.parent
SHADERS = _ROOT / "shaders"
MODELS = _ROOT / "models"
DEPTH_MODELS = MODELS / "depth"
CATALOGUE = MODELS / "others" / "catalogue.toml"
SCENES = _ROOT / "assets" / "scenes"
THEME = _ROOT / "assets" / "theme"
EXAMPLES = _ROOT / "assets" / "examples"
THUMBNAILS = _ROOT / "assets" / "shelf"
ICON = _ROOT / "assets" / "icon.svg"
BLENDER_SCRIPT = _ROOT / "assets" / "open_in_blender.py"
DESKTOP_ENTRY = _ROOT / "assets" / "hinter.desktop"


def settings_file() -> Path:
    folder = os.environ.get("HINTER_CONFIG_DIR") or platformdirs.user_config_dir("hinter", False)
    return Path(folder) / "settings.toml"


def log_file() -> Path:
    return settings_file().with_name("hinter.log")


def recent_file() -> Path:
    return settings_file().with_name("recent.toml")


def recovery_folder() -> Path:
    return settings_file().with_name("recovery")


def added_models() -> Path:
    return settings_file().with_name("models")


def clip_store() -> Path:
    return platformdirs.user_cache_path("hinter", False) / "clips"


def passed_trials() -> Path:
    return platformdirs.user_cache_path("hinter", False) / "trials"
