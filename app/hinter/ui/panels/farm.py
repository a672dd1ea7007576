"""The wind-farm tab: the layout and its plan, the camera, the foreground, and the results."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QWidget

from hinter.compose import farm_report
from hinter.compose.farm_visibility import visibility
from hinter.compose.state import FrameState
from hinter.core import space
from hinter.core.errors import HinterError
from hinter.editing.editor import Editor
from hinter.editing.photo_alignment import without
from hinter.scene.objects.farm import GROUND_LIMITS_M, MAX_SIZE_M, Farm, Site
from hinter.scene.picks import FAR_LAND
from hinter.scene.settings import setting
from hinter.ui.actions import action, button, remark
from hinter.ui.controllers.adding import Adding
from hinter.ui.controllers.picking import Picking
from hinter.ui.controllers.terrain_work import TerrainWork
from hinter.ui.dialogs.tables import VisibilityDialog
from hinter.ui.editors import Number
from hinter.ui.panels.page import PanelPage
from hinter.ui.panels.plan import Plan
from hinter.ui.panels.project import FarmList, ViewpointList
from hinter.ui.panels.rows import Grid, Rows
from hinter.ui.tools.brush import BRUSH, DISTANCE, PaintLand, PaintSky
from hinter.ui.tools.landmark import LandmarkTool
from hinter.ui.tools.pointer import Pointer
from hinter.ui.view.view import View
from hinter.windfarm.sites import site_at, with_site
from hinter.windfarm.survey import Survey
from hinter.windfarm.turbines import read_layout

CAMERA = ("viewpoint", "heading_deg", "pitch_deg", "roll_deg", "fov_deg", "eye_height_m")
SECTIONS = {
    "Camera": (*(f"camera.{name}" for name in CAMERA), "light.time"),
    "Ground and turbines": (
        "camera.ground_m", "farm.ground_m", "farm.terrain", "farm.terrain_crs",
        "farm.terrain_unit", "farm.below_sea_level", "farm.turbine_type",
        "farm.hub_height_m", "farm.rotor_diameter_m", "farm.wind_from_deg", "farm.range_km",
        "farm.lights",
    ),
    "Foreground and haze": (
        "farm.foreground", "occlusion.skyline_distance_m", "occlusion.skyline_by_bearing",
        "farm.foreground_m", "light.visibility_km", "farm.worst_case",
    ),
    "Sheets": (
        "farm.title", "farm.viewpoint_name", "farm.viewpoint_number", "farm.sheet_view",
        "farm.paper",
    ),
}  # fmt: skip
OF_A_TURBINE = {
    "hub_height_m": setting(None, "Hub height", "Of this turbine.", (5, MAX_SIZE_M), "m"),
    "rotor_diameter_m": setting(None, "Rotor diameter", "Of this turbine.", (2, MAX_SIZE_M), "m"),
    "ground_m": setting(None, "Ground", "Above the sea, at this turbine.", GROUND_LIMITS_M, "m"),
}
HINT = "Open a photo or video and a layout of turbines, or place turbines on the plan yourself."
MAX_PROBLEMS = 4


class FarmPanel(PanelPage):
    def __init__(
        self,
        editor: Editor,
        view: View,
        adding: Adding,
        pointer: Pointer,
        save_montage: QAction,
        terrain: TerrainWork,
        picking: Picking,
    ) -> None:
        super().__init__()
        self._editor, self._view, self._landmarks = editor, view, pointer.tool(LandmarkTool)
        align = pointer.switches[LandmarkTool]
        self.plan, self.summary, self.origins, self._chosen = Plan(), remark(), remark(), remark()
        self.dialog: VisibilityDialog | None = None
        self.table = action(self, "&Visibility table…", self._show_table)
        self.remove = action(
            self, "Remove", lambda: self._edit_site(self.plan.row, None, removed=True)
        )
        self._by_hand = action(self, "Place by hand", partial(adding.add_farm, None))
        self._with_farm = (self.table, save_montage, align)
        self._columns, self._terrain = adding.columns, terrain
        self._farms, self._viewpoints = FarmList(editor), ViewpointList(editor)
        self.plan.moved.connect(
            lambda row, place, gesture: self._edit_site(row, gesture, place=place)
        )
        self.plan.placed.connect(lambda place: self._edit_site(None, None, place=place))
        self.plan.chosen.connect(self._show_turbine)
        self._turbine = Grid()
        self.sizes = {
            key: Number(partial(self._edit_size, key), d) for key, d in OF_A_TURBINE.items()
        }
        for key, number in self.sizes.items():
            self._turbine.add_declared(key, OF_A_TURBINE[key], number)
        self._turbine.add("remove", "", "Takes it out of the farm.", _row(self.remove))
        self._turbine.hide()
        self._rows = [Rows(editor, keys) for keys in SECTIONS.values()]
        brush, size = Grid(), Number(partial(setattr, pointer.context, "radius_px"), BRUSH)
        size.show_value(BRUSH.default)
        brush.add_declared("size", BRUSH, size)
        far = Number(partial(setattr, pointer.context, "distance_m"), DISTANCE)
        far.show_value(None)
        brush.add_declared("distance", DISTANCE, far)
        brushes = [pointer.switches[kind] for kind in (PaintSky, PaintLand)]
        tip = "Click a real thing that is near, and it hides the turbines behind it"
        self.pick_near = action(self, "Pick foreground", picking.begin, tip=tip)
        tip = "Click land that hides turbines which stand before it"
        self.pick_far = action(self, "Pick far land", partial(picking.begin, FAR_LAND), tip=tip)
        self.clear_landmarks = action(
            self, "Clear landmarks", lambda: editor.apply(without(editor, "landmarks"))
        )
        self.clear_paint = action(
            self,
            "Clear",
            lambda: editor.apply(without(editor, "corrections")),
            tip="Takes all paint away",
        )
        top = _row(adding.layout, adding.columns, self._by_hand)
        for widget in (
            top,
            self._farms,
            self._viewpoints,
            self.summary,
            self.plan,
            self._chosen,
            self._turbine,
            _row(save_montage, self.table, terrain.map),
        ):
            self.column.addWidget(widget)
        extras = (
            (_row(terrain.align, align, self.clear_landmarks), self.origins),
            (),
            (_row(self.pick_near, self.pick_far), _row(*brushes, self.clear_paint), brush),
            (),
        )
        for index, (title, rows, more) in enumerate(zip(SECTIONS, self._rows, extras, strict=True)):
            self.add_section(title, rows, *more, opened=index == 0)
        self.column.addStretch()

    def refresh(self, in_effect: Mapping[str, Any], everything: bool = False) -> None:
        state, farm = self._view.state, self._editor.scene.farm
        survey = state.survey if state and not state.awaits_masks else None
        for rows in self._rows:
            rows.refresh(in_effect, everything)
        for one in self._with_farm:
            one.setEnabled(bool(survey))
        for one in (self._terrain.align, self._terrain.map, self.pick_far):
            one.setEnabled(bool(survey and survey.horizon))
        farms = self._editor.scene.farms
        self._by_hand.setEnabled(all(one.file for one in farms))
        self._columns.setEnabled(any(one.file for one in farms))
        self._farms.refresh()
        self._viewpoints.refresh()
        failure = state.assets.failures.get(farm.id) if state and farm else None
        if (seen_from := self._terrain.seen_from) is not self.plan.seen_from:
            self.plan.seen_from = seen_from
            self.plan.update()
        self.summary.setText(_summary(survey) if survey else str(failure or HINT))
        self.origins.setText(self._origins(state) if state and survey else "")
        heading_deg = round(space.angles_deg(state.camera.rotation)[0], 1) if state else 0
        fov_deg = in_effect.get("camera.fov_deg", 0)
        self.plan.show_survey(
            survey, heading_deg, fov_deg, layout=[(one.file, one.layer, one.crs) for one in farms]
        )
        self._show_turbine()

    def _origins(self, state: FrameState) -> str:
        facts = [f"{name}: {value}" for name, value in farm_report.facts(state).items()]
        return "\n".join(filter(None, [self._landmarks.error(state), *facts]))

    def _show_turbine(self) -> None:
        survey, farm = self._view.state and self._view.state.survey, self._farm_of(self.plan.row)
        is_chosen = (
            (survey.turbines.rows == self.plan.row) & (survey.farm_of == self.plan.farm)
            if survey
            else []
        )
        found = np.flatnonzero(is_chosen)
        for widget in (self._turbine, self._chosen):
            widget.setVisible(bool(len(found) and farm))
        if survey and farm and len(found):
            index, turbines = found[0], survey.turbines
            place = f"{survey.distance_m[index] / 1000:.2f} km at {survey.bearing_deg[index]:.1f}°"
            self._chosen.setText(f"{index + 1}. {turbines.names[index][:80]}: {place}")
            own = Site()
            with suppress(HinterError):  # the file has gone since it was drawn
                own = site_at(farm, read_layout(farm), int(turbines.rows[index]))
            now_m = (
                turbines.hub_height_m[index],
                turbines.rotor_diameter_m[index],
                survey.ground_m[index],
            )
            for (key, editor), value_m in zip(self.sizes.items(), now_m, strict=True):
                editor.show_value(getattr(own, key), float(np.nan_to_num(value_m)))

    def _farm_of(self, row: int | None) -> Farm | None:
        """That of the chosen turbine. A new one goes to the farm with no file, or the last."""
        farms, survey = self._editor.scene.farms, self._view.state and self._view.state.survey
        if row and survey and self.plan.farm < len(survey.farms):
            return next(
                (farm for farm in farms if farm.id == survey.farms[self.plan.farm].id), None
            )
        return next((farm for farm in farms if not farm.file), farms[-1] if farms else None)

    def _edit_size(self, key: str, value: float | None) -> None:
        self._edit_site(self.plan.row, f"turbine {self.plan.row} {key}", **{key: value})

    def _edit_site(self, row: int | None, gesture: object, **changes: Any) -> None:
        with self._editor.reporting():
            if farm := self._farm_of(row):
                changed = with_site(farm, read_layout(farm), row, **changes)
                self._editor.edit_object(farm.id, changed, gesture)

    def _show_table(self) -> None:
        with self._editor.reporting():
            if self._view.state:
                self.dialog = VisibilityDialog(self, self._editor, visibility(self._view.state))
                self.dialog.show()


def _row(*actions: QAction) -> QWidget:
    row = QHBoxLayout(holder := QWidget())
    row.setContentsMargins(0, 0, 0, 0)
    for one in actions:
        row.addWidget(button(one))
    row.addStretch()
    return holder


def _summary(survey: Survey) -> str:
    more = len(survey.problems) - MAX_PROBLEMS
    told = [
        *survey.problems[:MAX_PROBLEMS],
        *[f"and {more} more, which hinter farm lists"] * (more > 0),
    ]
    return "\n".join([survey.out_of_range or survey.count, *told])
