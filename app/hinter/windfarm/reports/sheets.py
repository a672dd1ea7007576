"""The PDF that a planner hands in: for each viewpoint, the photo, the montage and a wireline."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hinter.core.camera import Camera
from hinter.scene.settings import FarmSettings, Settings
from hinter.sources.tags import Tags
from hinter.windfarm.reports import caption, views, wireline
from hinter.windfarm.reports.page import FAINT_INK, Area, Page, pdf_pages
from hinter.windfarm.reports.plan import draw_plan
from hinter.windfarm.reports.views import SheetView
from hinter.windfarm.survey import Survey
from hinter.windfarm.verdicts import TurbineView
from hinter.windfarm.viewpoint import viewpoint_of

# All in millimetres.
MARGIN, PICTURE_TOP, FOOT_TOP, PLAN_SIDE, PAGE_HEIGHT = 10.5, 26.0, 226.0, 62.0, 297.0
PICTURE_HEIGHT = FOOT_TOP - PICTURE_TOP - wireline.SCALE_MM - 1
PAPERS = {"a3": ("A3", 420.0), "a1": ("A1-wide paper", 841.0)}
LEAST_SHARE = 0.5  # of a flat view. A photo that is narrower still is shown whole


class Photos(NamedTuple):
    before: np.ndarray
    montage: np.ndarray
    camera: Camera
    skyline: np.ndarray | None  # rays along the photo's own
    verdicts: Sequence[TurbineView]


class ViewpointSheets(NamedTuple):
    number: int
    name: str
    survey: Survey
    heading_deg: float
    facts: Mapping[str, str]
    remarks: str
    photos: Photos | None = None  # without them, it has only a wireline


def wireline_alone(survey: Survey, settings: Settings, tags: Tags) -> ViewpointSheets:
    """For a viewpoint with no photo. Its views face the turbines."""
    facts = caption.of_the_place(survey, viewpoint_of(settings, tags))
    remarks = [
        *caption.of_the_bare_earth(survey),
        *caption.near_ground_doubt(survey),
        "Trees and buildings are not counted.",
        f"Assumed: {'; '.join(caption.assumptions(survey)) or 'nothing'}.",
        caption.CLAIM,
    ]
    return ViewpointSheets(
        number=settings.farm.viewpoint_number or 1,
        name=settings.farm.viewpoint_name,
        survey=survey,
        heading_deg=survey.middle_deg,
        facts=facts | caption.of_the_farms(survey, settings),
        remarks="\n".join(remarks),
    )


def write_sheets(path: Path, wanted: FarmSettings, viewpoints: Iterable[ViewpointSheets]) -> None:
    paper, page_width = PAPERS[wanted.paper]
    with pdf_pages(path, wanted.title) as pages:
        for viewpoint in viewpoints:
            shown = _views(viewpoint, wanted, (page_width - 2 * MARGIN, PICTURE_HEIGHT))
            for part, view in enumerate(shown, 1):
                left = (page_width - view.width_mm) / 2
                area = Area(left, PICTURE_TOP, view.width_mm, view.height_mm)
                for subject, pixels in _subjects(viewpoint, wanted).items():
                    page = pages.new((page_width, PAGE_HEIGHT))
                    of_several = f", part {part} of {len(shown)}" if len(shown) > 1 else ""
                    _draw_head(page, page_width, wanted.title, viewpoint, subject + of_several)
                    _draw_picture(page, area, view, viewpoint, pixels)
                    _draw_foot(page, page_width, viewpoint, view, paper)


def _views(
    viewpoint: ViewpointSheets, wanted: FarmSettings, room_mm: tuple[float, float]
) -> list[SheetView]:
    survey, heading_deg = viewpoint.survey, viewpoint.heading_deg
    camera = viewpoint.photos.camera if viewpoint.photos else None
    if camera:
        is_narrow = views.photo_fov_deg(camera, heading_deg) < LEAST_SHARE * views.FLAT_DEG
        if is_narrow or wanted.sheet_view == "photo":
            return [views.whole_photo(camera, heading_deg, room_mm)]
    shows = (survey.tips_m > survey.under_earth_m) | survey.hangs_on_near_ground
    is_proposed = survey.turbines.statuses == "proposed"
    # Another farm's turbines need no view of their own where the earth hides them.
    is_subject = (shows | is_proposed)[survey.drawn]
    subjects = survey.drawn[is_subject] if is_subject.any() else survey.drawn
    hubs_m = survey.points_m(subjects, survey.turbines.hub_height_m[subjects])
    return views.views_of(hubs_m, heading_deg, camera, wanted.sheet_view == "cylindrical", room_mm)


def _subjects(viewpoint: ViewpointSheets, wanted: FarmSettings) -> dict[str, np.ndarray | None]:
    """Each page's title, and its picture. The wireline has none."""
    photos = viewpoint.photos
    ground = "the photo's land" if photos else "level ground"
    ground = "bare earth" if viewpoint.survey.horizon else f"{ground}, with no terrain"
    subjects: dict[str, np.ndarray | None] = {}
    if photos:
        subjects["The photo"] = photos.before
        subjects["Montage, lit to stand out" if wanted.worst_case else "Montage"] = photos.montage
    return subjects | {f"Wireline over {ground}": None}


def _draw_head(
    page: Page, page_width: float, title: str, viewpoint: ViewpointSheets, subject: str
) -> None:
    room = page_width - 2 * MARGIN
    name = f": {viewpoint.name}" if viewpoint.name else ""
    heading = f"Viewpoint {viewpoint.number}{name}  ·  {subject}"
    page.write(heading, Area(MARGIN, 8, 0.63 * room, 9), 14)
    page.write(title, Area(MARGIN + 0.65 * room, 8, 0.35 * room, 9), 14, FAINT_INK, "right")


def _draw_picture(
    page: Page, area: Area, view: SheetView, viewpoint: ViewpointSheets, pixels: np.ndarray | None
) -> None:
    def project(world: np.ndarray) -> np.ndarray:
        return view.points(world) + area[:2]

    survey, photos = viewpoint.survey, viewpoint.photos
    if pixels is None or not photos:
        wireline.draw_wireline(page, area, project, survey, photos.skyline if photos else None)
        wireline.draw_numbers(page, area, project, survey, with_leaders=True)
        wireline.draw_key(page, (area.left + 3, area.bottom - 4), survey)
        page.box(area)
    else:
        page.picture(views.resampled(pixels, photos.camera, view), area)
    if photos and pixels is photos.montage:  # the numbers point from the margin to what shows
        texts = {
            one.number - 1: f"{one.number}{'?' if one.uncertain_because else ''}"
            for one in photos.verdicts
            if one.share_visible or one.tip_visible or one.uncertain_because
        }
        wireline.draw_numbers(page, area, project, survey, with_leaders=False, texts=texts)
    wireline.draw_bearings(page, area, project)


def _draw_foot(
    page: Page, page_width: float, viewpoint: ViewpointSheets, view: SheetView, paper: str
) -> None:
    shape, held = ("cylindrical", "curved around the eye") if view.cylindrical else ("flat", "flat")
    printed = {
        "This view": f"{view.fov_deg:.1f}° wide, {shape}, centred on {view.heading_deg:.1f}°",
        "Print": f"{view.width_mm:.0f} × {view.height_mm:.0f} mm on {paper} at 100%. "
        f"Hold it {held}, {view.distance_mm:.0f} mm away",
    }
    facts = [f"{name}: {value}" for name, value in {**printed, **viewpoint.facts}.items()]
    half = (len(facts) + 1) // 2
    gap = 5.0
    width = (page_width - 2 * MARGIN - PLAN_SIDE) / 3 - gap
    texts = "\n".join(facts[:half]), "\n".join(facts[half:]), viewpoint.remarks
    for column, text in enumerate(texts):
        page.write(text, Area(MARGIN + column * (width + gap), FOOT_TOP, width, PLAN_SIDE), 9.5)
    plan = Area(page_width - MARGIN - PLAN_SIDE, FOOT_TOP, PLAN_SIDE, PLAN_SIDE)
    draw_plan(page, plan, viewpoint.survey, view.heading_deg, view.fov_deg)
