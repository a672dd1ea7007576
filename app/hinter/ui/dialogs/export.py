"""The export's choices: format, shape, size, quality, range and model."""

import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QGridLayout,
    QLabel,
)

from hinter.clip.final.choice import can_be_final, lacks_weights
from hinter.clip.final.cost import seconds_a_frame
from hinter.compose.compose import compose
from hinter.compose.notices import mostly_hidden_titles
from hinter.compose.packet import RenderPacket
from hinter.core.images import size_within
from hinter.core.layers import PERSON
from hinter.editing.editor import Editor
from hinter.inference import catalogue
from hinter.output import framing
from hinter.output.bars import picture_box_in, with_bars
from hinter.output.following import FollowingCrop
from hinter.runtime.live.status import SourceStatus
from hinter.runtime.offline.export import Job, Sheet
from hinter.runtime.offline.mattes import cut_out
from hinter.scene.marked_range import marked_range_s
from hinter.scene.settings import Framing, Quality
from hinter.ui import choices, words
from hinter.ui.actions import ok_and_cancel, remark, row_of
from hinter.ui.clock import in_words
from hinter.ui.dialogs.preview import pixmap_of
from hinter.ui.theme import give_role
from hinter.ui.view.view import View

PREVIEW = (380, 380)
PREVIEW_MARGIN_PX = 10
SIZES = {"As the source": 0, "480p": 480, "720p": 720, "1080p": 1080, "2160p": 2160}  # short sides
HAND_OFF = "Hand-off: EXRs and a 3D scene"
BEHIND_A_CUTOUT = 96  # the grey of the preview


class Kind(NamedTuple):
    suffix: str
    objects_alone: bool = False
    sheet: Sheet | None = None
    cuts_out: bool = False
    hands_off: bool = False


MOVING = {
    "MP4 video": Kind(".mp4"),
    "WebM video": Kind(".webm"),
    "GIF": Kind(".gif"),
    "PNG frames": Kind(""),
    "Objects alone, as ProRes 4444": Kind(".mov", objects_alone=True),
    "Objects alone, as WebM": Kind(".webm", objects_alone=True),
    "Objects alone, as PNG frames": Kind("", objects_alone=True),
    "Cut-out, as ProRes 4444": Kind(".mov", cuts_out=True),
    "Cut-out, as WebM": Kind(".webm", cuts_out=True),
    "Cut-out, as PNG frames": Kind("", cuts_out=True),
    HAND_OFF: Kind("", hands_off=True),
}
STILL = {
    "Picture at full size": Kind(".jpg"),
    "Before and after": Kind(".jpg", sheet="pair"),
    "Wireline": Kind(".png", sheet="wireline"),
    "PDF sheets of every viewpoint": Kind(".pdf", sheet="wireline"),
}
KINDS = MOVING | STILL


class Preset(NamedTuple):
    shape: Framing = "source"
    size: str = "As the source"
    quality: Quality = "high"
    kind: str = ""


PRESETS = {
    "As the source": Preset(),
    "Vertical": Preset("vertical", "1080p"),
    "Square": Preset("square", "1080p"),
    "Full HD": Preset("landscape", "1080p"),
    "Small, for a message": Preset(size="480p", quality="medium"),
    "GIF": Preset(size="480p", kind="GIF"),
    "For Blender": Preset(kind=HAND_OFF),
}


class ExportDialog(QDialog):
    def __init__(self, view: View, editor: Editor, source: SourceStatus, first: str) -> None:
        super().__init__(view)
        assert view.state
        self.setWindowTitle("Export")
        self._view = view
        self._editor = editor
        self._source = source
        self._state = view.state
        settings, has_farm = editor.settings, bool(editor.scene.farm)
        self.preset = _box(PRESETS, "As the source")
        self.kind = _box((t for t in KINDS if has_farm or KINDS[t].sheet != "wireline"), first)
        picked = [pick.name for pick in editor.shot.picks if not pick.is_correction]
        self._cutouts = [*picked, PERSON]
        self.cutout = _box([*picked, "People"])
        self.cutout.setToolTip("It is written alone, with alpha")
        self.shape = _box(map(choices.worded, get_args(Framing)), settings.output.framing)
        self.side = _box(SIZES, "As the source")
        self.quality = _box(map(choices.worded, get_args(Quality)), settings.output.quality)
        self._models = [settings.model.names]
        self._models += [(name,) for name in catalogue.named() if (name,) not in self._models]
        self.model = _box(
            ", ".join(map(choices.title_of, names)) or "None" for names in self._models
        )
        length_s = math.ceil(100 * (source.duration_s or 3600)) / 100
        self.start, self.end = (QDoubleSpinBox(maximum=length_s, suffix=" s") for _ in range(2))
        for time_s in (self.start, self.end):
            time_s.setDecimals(3)
        in_s, out_s = marked_range_s(settings)
        self.start.setValue(in_s)
        self.end.setValue(out_s or (10 if source.still else length_s))
        self.caption = QCheckBox("With a &caption, and what was assumed")
        self.caption.setChecked(has_farm)
        self.final = QCheckBox("Fi&nal edges")
        self.final.setToolTip("Hair, fur and leaves at the source's size, with no fringe")
        self.final.setEnabled(source.is_file)
        self.final.setChecked(source.is_file and can_be_final(settings))
        self.cost = remark()
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.summary = remark()
        self._lay_out(has_farm)
        self.preset.textActivated.connect(self.choose)
        for box in (self.kind, self.cutout, self.shape, self.side):
            box.currentTextChanged.connect(self._show_result)
        self.start.valueChanged.connect(lambda start_s: self.end.setMinimum(start_s + 0.01))
        self.final.toggled.connect(self._show_cost)
        for time_s in (self.start, self.end):
            time_s.valueChanged.connect(self._show_cost)
        shaped = (title for title, one in PRESETS.items() if one.shape == settings.output.framing)
        if settings.output.framing != "source" and first in MOVING:
            self.choose(next(shaped))
        self._show_result()

    def choose(self, title: str) -> None:
        preset = PRESETS[title]
        self.preset.setCurrentText(title)
        self.shape.setCurrentText(choices.worded(preset.shape))
        self.side.setCurrentText(preset.size)
        self.quality.setCurrentText(choices.worded(preset.quality))
        if preset.kind or self.kind.currentText() in ("GIF", HAND_OFF):
            self.kind.setCurrentText(preset.kind or next(iter(MOVING)))

    @property
    def model_names(self) -> tuple[str, ...]:
        return self._models[self.model.currentIndex()]

    @property
    def hands_off(self) -> bool:
        return KINDS[self.kind.currentText()].hands_off

    @property
    def cut_out_layer(self) -> str | None:
        cuts_out = KINDS[self.kind.currentText()].cuts_out
        return self._cutouts[self.cutout.currentIndex()] if cuts_out else None

    def job(self, path: Path) -> Job:
        title, editor = self.kind.currentText(), self._editor
        kind, settings = KINDS[title], editor.settings
        changes: dict[str, object] = {
            "model.names": self.model_names,
            "output.quality": self.quality.currentText(),
            "output.framing": "source",
        }
        if kind.objects_alone:
            changes["view.mode"] = "objects"
        # The export keeps the pitch that is shown. A farm's caption must say that it is a guess.
        if not editor.scene.farm and settings.camera.pitch_deg is None:
            changes["camera.pitch_deg"] = self._state.alignment.pitch_deg
        is_layered = kind.objects_alone or kind.cuts_out or kind.hands_off
        job = Job(
            settings.changed(changes),
            path,
            editor.scene,
            sheet=kind.sheet,
            caption=self.caption.isChecked() and not is_layered,
            size=self._size(),
            final=self.final.isChecked(),
            cutout=self.cut_out_layer,
        )
        if title not in MOVING:
            is_shown = kind.suffix != ".pdf" and not self._source.still
            return replace(job, from_s=self._state.frame.time_s * is_shown)
        ends_early = self._source.still or self.end.value() < self.end.maximum()
        return replace(
            job, from_s=self.start.value(), to_s=self.end.value() if ends_early else None
        )

    def _lay_out(self, has_farm: bool) -> None:
        self.preview.setFixedSize(*PREVIEW)
        give_role(self.preview, "preview")
        self.summary.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        self.summary.setFixedHeight(2 * self.fontMetrics().lineSpacing())
        self.end.setAccessibleName("To")
        times = row_of(self.start, QLabel("to"), self.end, None)
        times.setFocusProxy(self.start)
        self.form = form = QFormLayout()
        form.setSpacing(9)
        rows = {
            "&Preset": self.preset,
            "&Format": self.kind,
            "Cut &out": self.cutout,
            "&Shape": self.shape,
            "Si&ze": self.side,
            "&Quality": self.quality,
            "F&rom": times,
            "Net&work": self.model,
        }
        for title, widget in rows.items():
            form.addRow(title, widget)
        for widget in (self.final, self.cost, self.caption):
            form.addRow("", widget)
        form.setRowVisible(self.caption, has_farm)
        buttons = ok_and_cancel(self)
        buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Export…")
        grid = QGridLayout(self)
        grid.setContentsMargins(16, 16, 16, 16)
        grid.setHorizontalSpacing(20)
        grid.setColumnMinimumWidth(1, 330)
        grid.addWidget(self.preview, 0, 0)
        grid.addWidget(self.summary, 1, 0)
        grid.addLayout(form, 0, 1, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(buttons, 1, 1, Qt.AlignmentFlag.AlignBottom)

    def _size(self) -> tuple[int, int] | None:
        """None for the source's own."""
        shape: Framing = get_args(Framing)[self.shape.currentIndex()]
        own, side = self._state.frame.size, SIZES[self.side.currentText()]
        if KINDS[self.kind.currentText()].suffix == ".pdf" or (shape == "source" and not side):
            return None
        if not side:
            return framing.box_in(own, shape)[2:]
        sides = np.array(
            (framing.SHAPES[shape], 1) if shape != "source" else self._state.frame.file_size
        )
        width, height = (2 * np.round(sides / sides.min() * side / 2)).astype(int).tolist()
        return width, height

    def _show_cost(self) -> None:
        if not self.final.isChecked():
            self.cost.setText("Edges are as they show while it plays.")
        elif lacks_weights(self.model_names):
            self.cost.setText("They need one download, which Hinter will offer.")
        else:
            frames = 1.0
            if self.kind.currentText() in MOVING and not self._source.still:
                frames = (self.end.value() - self.start.value()) * self._source.rate_hz
            each_s = seconds_a_frame(self._state.frame.size, self._state.analysis.layers.masks)
            self.cost.setText(f"They take about {in_words(frames * each_s)} on this computer.")

    def _show_result(self) -> None:
        self._show_cost()
        title, state = self.kind.currentText(), self._state
        for widget in (self.start, self.end, self.quality):
            widget.setEnabled(title in MOVING)
        self.form.setRowVisible(self.cutout, KINDS[title].cuts_out)
        size = self._size() or state.frame.file_size
        followed = state.settings.output.crop_follows
        if followed == PERSON:
            followed = "the speaker" if "head" in state.analysis.people.parts else ""
        follows = f", following {followed}" if followed and self.shape.currentIndex() else ""
        self.summary.setText("{}×{}".format(*size) + follows)
        if self.hands_off:
            self.summary.setText(f"{self.summary.text()}. A folder, with a script for Blender.")
        with self._editor.reporting():
            density = self.devicePixelRatioF()
            room_px = round(density * (PREVIEW[0] - 2 * PREVIEW_MARGIN_PX))
            shown = size_within(size, (room_px, room_px))
            box = picture_box_in(state.frame, shown)
            crop = None if box else FollowingCrop(size).window(state)
            packet = compose(state, crop, (box.width, box.height) if box else shown)
            if hidden := mostly_hidden_titles(packet):
                name = words.name_of(
                    next(one for one in state.scene.objects if one.id == hidden[0])
                )
                self.summary.setText(f"{self.summary.text()}. Much of “{name}” is hidden here.")
            pixels = with_bars(self._drawn(packet), state.frame, shown, mirrored=state.mirrored)
            pixmap = pixmap_of(pixels)
            pixmap.setDevicePixelRatio(density)
            self.preview.setPixmap(pixmap)

    def _drawn(self, packet: RenderPacket) -> np.ndarray:
        if (layer := self.cut_out_layer) not in packet.occlusion.layers:
            return self._view.image(replace(packet, items=()) if layer else packet)
        colour, alpha = np.dsplit(cut_out(self._view.renderer(), packet, str(layer)), [3])
        self._view.redraw()
        return (BEHIND_A_CUTOUT + alpha / 255 * (colour - float(BEHIND_A_CUTOUT))).astype(np.uint8)


def _box(titles: Iterable[str], first: str = "") -> QComboBox:
    box = QComboBox()
    box.addItems(list(titles))
    box.setCurrentIndex(max(box.findText(first, Qt.MatchFlag.MatchFixedString), 0))
    return box
