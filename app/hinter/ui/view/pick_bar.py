"""The bar over the picture while things are being picked."""

from collections.abc import Callable, Sequence
from functools import partial

from hinter.ui.view.banner import Banner
from hinter.ui.view.view import View

CANDIDATE_TITLES = ("Whole", "Part", "Detail")


class PickBar(Banner):
    def __init__(
        self,
        view: View,
        choose: Callable[[int], None],
        take_away: Callable[[bool], None],
        begin: Callable[[], None],
        finish: Callable[[], None],
    ) -> None:
        super().__init__(view, 0.5, 0)
        self._choose = choose
        self._choices: Sequence[int] = ()
        self.candidates = [
            self.add_button(title, partial(self._chosen, place))
            for place, title in enumerate(CANDIDATE_TITLES)
        ]
        self.take_away = self.add_button("Take away", lambda: take_away(self.take_away.isChecked()))
        self.another = self.add_button("Pick another", begin)
        self.done = self.add_button("Done", finish)
        for button in (*self.candidates, self.take_away):
            button.setCheckable(True)

    def show_state(
        self, text: str, choices: Sequence[int], chosen: int, takes_away: bool | None
    ) -> None:
        """`takes_away` is None while there is nothing to take anything from."""
        self._choices = choices
        for place, button in enumerate(self.candidates):
            button.setVisible(place < len(choices))
            button.setChecked(place < len(choices) and choices[place] == chosen)
        self.take_away.setChecked(bool(takes_away))
        for button in (self.take_away, self.another):
            button.setVisible(takes_away is not None)
        self.say(text)
        self.lay_out()

    def mousePressEvent(self, event: object) -> None:
        """It stays for as long as the tool is in use."""

    def _chosen(self, place: int) -> None:
        self._choose(self._choices[place])
