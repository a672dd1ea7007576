"""The shelf: titles, characters and props, to click or to drag onto the picture."""

from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QPixmap

from hinter.scene.shelf import SHELF, ShelfItem
from hinter.ui.actions import button, remark
from hinter.ui.controllers.adding import SHELF_TYPE, Adding, shelf_groups
from hinter.ui.panels.page import PanelPage
from hinter.ui.tiles import TileButton, grid_of

PICTURE = QSize(71, 54)


class Shelf(PanelPage):
    def __init__(self, adding: Adding) -> None:
        super().__init__()
        self.tiles = {item.name: _tile(item, adding) for item in SHELF}
        self.column.setContentsMargins(10, 8, 0, 8)
        for group, items in shelf_groups().items():
            self.column.addWidget(remark(group, "heading"))
            self.column.addWidget(grid_of([self.tiles[item.name] for item in items], 2, spacing=6))
        self.column.addWidget(button(adding.own_file, flat=True))
        self.column.addStretch()


def _tile(item: ShelfItem, adding: Adding) -> TileButton:
    tile = TileButton(item.title, PICTURE)
    tile.setToolTip(f"{item.title}: drag it onto the picture, or click to add it")
    tile.show_picture(tile.fitted(QPixmap(str(item.thumbnail))))
    tile.payload = SHELF_TYPE, item.name.encode()
    tile.clicked.connect(partial(adding.add, item.obj))
    return tile
