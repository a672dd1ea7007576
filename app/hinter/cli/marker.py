"""`hinter marker`."""

from pathlib import Path
from typing import Annotated

from hinter.analysis.camera.marker import marker_picture
from hinter.cli.options import Changes, output
from hinter.output.stills.marker_page import side_px, write_marker_page
from hinter.scene.settings import Settings


def marker(changes: Changes, out: Annotated[Path, output("A .pdf or .png file.")]) -> None:
    """Save the marker, to print at 100% for the marker scene."""
    write_marker_page(out, marker_picture(side_px(Settings().changed(changes).scene.marker_size_m)))
