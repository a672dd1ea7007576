"""The order of the Tab key, as the eye reads the window.

Qt's own is the order in which widgets were made, and Hinter makes many only when they are needed.
"""

from collections.abc import Iterator
from functools import cmp_to_key

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def focus_next(window: QWidget, forward: bool) -> bool:
    """Returns False if the widget that has the focus is not among those that show."""
    stops = list(_stops_in(window))
    focused = window.focusWidget()
    if focused not in stops:
        return False
    reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
    stops[(stops.index(focused) + (1 if forward else -1)) % len(stops)].setFocus(reason)
    return True


def _stops_in(widget: QWidget) -> Iterator[QWidget]:
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
        yield widget
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    shown = [one for one in children if one.isVisible() and one.isEnabled() and not one.isWindow()]
    for child in sorted(shown, key=cmp_to_key(_reading_order)):
        yield from _stops_in(child)


def _reading_order(first: QWidget, second: QWidget) -> int:
    one, other = first.geometry(), second.geometry()
    is_beside = one.right() < other.left() or other.right() < one.left()
    is_in_a_row = one.top() <= other.bottom() and other.top() <= one.bottom()
    return one.x() - other.x() if is_beside and is_in_a_row else one.y() - other.y()
