"""The part of a source that lies between its in and out marks."""

from hinter.scene.settings import Settings


def marked_range_s(settings: Settings) -> tuple[float, float | None]:
    """Returns its start, and its end if one is marked. An end before the start does not count."""
    start_s = settings.output.in_s or 0.0
    end_s = settings.output.out_s
    return start_s, end_s if end_s and end_s > start_s else None
