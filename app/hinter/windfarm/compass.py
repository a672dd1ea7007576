"""From magnetic north to true north, by the World Magnetic Model."""

from datetime import datetime

from hinter.windfarm.earth import Place

MODEL_YEARS = (2010, 2029)  # the editions that pygeomag holds. Beyond them, the nearest is extended


def declination_deg(place: Place, when: datetime) -> float:
    """How far east of true north a compass points."""
    from pygeomag import GeoMag

    edition = min(max(when.year, MODEL_YEARS[0]), MODEL_YEARS[1])
    year = when.year + when.timetuple().tm_yday / 365.25
    model = GeoMag(base_year=edition)
    return float(model.calculate(*place, alt=0, time=year, allow_date_outside_lifespan=True).d)
