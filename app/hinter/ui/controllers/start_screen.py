"""What Hinter offers when it starts with no source named, and why the picture behind it plays."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QPushButton

from hinter.sources.opening import DEMOS, is_camera
from hinter.ui import choices
from hinter.ui.actions import action, literal, remark
from hinter.ui.bridge import SessionBridge
from hinter.ui.controllers.opening import WALK, Opening
from hinter.ui.view.view import View

ROWS, TITLE_PX = 3, 170
WIND_FARM = {"source.name": "demo", "scene.name": "wind-farm"}


class StartScreen(QFrame):
    def __init__(self, view: View, bridge: SessionBridge, opening: Opening) -> None:
        super().__init__(view, frameShape=QFrame.Shape.StyledPanel)
        self.setAutoFillBackground(True)
        self._view, self._bridge, self._opening = view, bridge, opening
        self._source, self._steps = "", 0  # that it has explained; of undo then
        self.said, self.carry_on = remark(), QPushButton("Close")
        self.own, self.recent, self.examples = ([QPushButton() for _ in range(ROWS)] for _ in "abc")
        self._does: dict[QPushButton, Callable[[], object]] = {}
        self._lay_out()
        self.action = action(self, "Start scree&n", self.greet)
        self.hide()
        view.covered.add(self)
        view.laid_out.connect(self._centre)

    def greet(self) -> None:
        change, opening = self._bridge.editor.change, self._opening
        cameras = list(choices.cameras().items())[: ROWS - 1]
        files = [(Path(name).name, partial(opening.reopen, name)) for name in opening.recent()]
        self._offer(
            self.own,
            [("Open a file…", opening.file.trigger)]
            + [(title, partial(change, {"source.name": name})) for name, title in cameras],
            "" if cameras else "No camera found",
        )
        self._offer(self.recent, files, "" if files else "Nothing yet")
        examples = [("A wind farm", WIND_FARM), ("A walk in a garden", WALK)]
        self._offer(
            self.examples,
            [(title, partial(change, changes)) for title, changes in examples]
            + [("All scenes…", opening.scenes.trigger)],
        )
        self._source = ""
        self.show()
        self.refresh()

    def refresh(self) -> None:
        """It leaves once the user has opened or added something, in whatever way."""
        editor = self._bridge.editor
        if self.isHidden() or not self._bridge.status.source:
            return
        now = editor.settings.source.name, len(editor.history.past)
        if not self._source:
            self._source, self._steps = now
            self.said.setText(_explained(now[0], has_camera=self.own[1].isEnabled()))
            self._centre()
        elif now != (self._source, self._steps):
            self.hide()

    def _lay_out(self) -> None:
        grid = QGridLayout(self)
        grid.setContentsMargins(20, 16, 20, 16)
        grid.addWidget(QLabel("<h2>Put virtual things behind real ones</h2>"), 0, 0, 1, 3)
        grid.addWidget(self.said, 1, 0, 1, 3)
        columns = {"Your picture": self.own, "Recent work": self.recent, "Examples": self.examples}
        for column, (title, buttons) in enumerate(columns.items()):
            grid.addWidget(QLabel(f"<b>{title}</b>", margin=4), 2, column)
            for row, button in enumerate(buttons, 3):
                button.setFixedWidth(TITLE_PX + 20)
                button.clicked.connect(partial(self._choose, button))
                grid.addWidget(button, row, column)
        grid.addWidget(self.carry_on, 3 + ROWS, 2, Qt.AlignmentFlag.AlignRight)
        self.carry_on.clicked.connect(self.hide)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)

    def _offer(
        self,
        buttons: Sequence[QPushButton],
        offers: Sequence[tuple[str, Callable[[], object]]],
        lacking: str = "",
    ) -> None:
        titles = [title for title, _ in offers] + [lacking] + [""] * ROWS
        self._does |= {button: do for button, (_, do) in zip(buttons, offers, strict=False)}
        for index, (button, title) in enumerate(zip(buttons, titles, strict=False)):
            short = self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, TITLE_PX)
            button.setText(literal(short))
            button.setEnabled(index < len(offers))
            button.setVisible(bool(title))

    def _choose(self, button: QPushButton, *_: object) -> None:
        self.hide()
        self._does[button]()

    def _centre(self) -> None:
        self.adjustSize()
        self.move(self._view.rect().center() - self.rect().center())


def _explained(source: str, has_camera: bool) -> str:
    if source in DEMOS:
        why = "since nothing else is open" if has_camera else "since no camera was found"
        return f"The picture behind this is a drawn demo. It plays {why}."
    if is_camera(source):
        return "Your camera is on. No picture leaves this machine."
    return f"{choices.title_of(source)} is open, as when you left."
