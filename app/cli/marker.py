"""`hinter marker`."""

from pathlib import Path
from typing import Annotated

from app.analysis.tracking.marker import marker_picture
from app.cli.options import Changes, output
from app.output.marker_page import side_px, write_marker_page
from app.scene.settings import Settings


def marker(changes: Changes, out: Annotated[Path, output("A .pdf or .png file.")]) -> None:
    """Save the marker, to print at 100% for the marker scene."""
    write_marker_page(out, marker_picture(side_px(Settings().changed(changes).scene.marker_size_m)))
