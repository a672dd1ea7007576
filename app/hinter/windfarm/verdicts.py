"""What shows of each turbine from a viewpoint, and how sure that is."""

from typing import Literal, NamedTuple

Verdict = Literal["visible", "blades only", "hidden", "out of view", "uncertain"]


class TurbineView(NamedTuple):
    """A row of the visibility table. What lies outside the frame is None.

    Where the verdict is uncertain, the other columns still hold the best estimate.
    """

    number: int
    name: str
    distance_m: int
    bearing_deg: float
    in_view: bool
    share_visible: float | None
    hub_visible: bool | None
    tip_visible: bool | None
    below_horizon_m: float
    hidden_m: float | None
    share_hidden_by_terrain: float
    share_hidden_in_photo: float | None
    tip_hidden_by: str
    farm: str
    status: str
    verdict: Verdict
    uncertain_because: str  # its reasons, with "; " between them
