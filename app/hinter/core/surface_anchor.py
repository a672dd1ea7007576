"""Where a standing object stands, in terms that outlast any one track."""

from typing import Annotated

from pydantic import Field

from hinter.core.files import Record

Share = Annotated[float, Field(ge=0, le=1)]


class SurfaceAnchor(Record):
    """The surface that the source shows at one time and place."""

    time_s: float = Field(0.0, ge=0)
    place: tuple[Share, Share] = (0.5, 0.8)  # from the top left of the unmirrored picture
