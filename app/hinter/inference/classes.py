"""The names of a model's classes, any of which can become a layer."""

import re
from collections.abc import Mapping, Sequence

from hinter.core.layers import PERSON, SKY
from hinter.inference.decoders import DECODERS, DETECTORS
from hinter.inference.decoders.raw import MisfitError, Raw
from hinter.inference.manifest import Manifest, Output

# Each data set's classes, in the order in which models number them.
CITYSCAPES = (
    "road,sidewalk,building,wall,fence,pole,traffic light,traffic sign,vegetation,terrain,sky,"
    "person,rider,car,truck,bus,train,motorcycle,bicycle"
)
PASCAL_VOC = (
    "background,aeroplane,bicycle,bird,boat,bottle,bus,car,cat,chair,cow,dining table,dog,horse,"
    "motorbike,person,potted plant,sheep,sofa,train,tv"
)
COCO = (
    "person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,"
    "stop sign,parking meter,bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,"
    "backpack,umbrella,handbag,tie,suitcase,frisbee,skis,snowboard,sports ball,kite,baseball bat,"
    "baseball glove,skateboard,surfboard,tennis racket,bottle,wine glass,cup,fork,knife,spoon,bowl,"
    "banana,apple,sandwich,orange,broccoli,carrot,hot dog,pizza,donut,cake,chair,couch,"
    "potted plant,bed,dining table,toilet,tv,laptop,mouse,remote,keyboard,cell phone,microwave,"
    "oven,toaster,sink,refrigerator,book,clock,vase,scissors,teddy bear,hair drier,toothbrush"
)
ADE20K = (
    "wall,building,sky,floor,tree,ceiling,road,bed,windowpane,grass,cabinet,sidewalk,person,earth,"
    "door,table,mountain,plant,curtain,chair,car,water,painting,sofa,shelf,house,sea,mirror,rug,"
    "field,armchair,seat,fence,desk,rock,wardrobe,lamp,bathtub,railing,cushion,base,box,column,"
    "signboard,chest of drawers,counter,sand,sink,skyscraper,fireplace,refrigerator,grandstand,"
    "path,stairs,runway,case,pool table,pillow,screen door,stairway,river,bridge,bookcase,blind,"
    "coffee table,toilet,flower,book,hill,bench,countertop,stove,palm,kitchen island,computer,"
    "swivel chair,boat,bar,arcade machine,hovel,bus,towel,light,truck,tower,chandelier,awning,"
    "streetlight,booth,television receiver,airplane,dirt track,apparel,pole,land,bannister,"
    "escalator,ottoman,bottle,buffet,poster,stage,van,ship,fountain,conveyer belt,canopy,washer,"
    "plaything,swimming pool,stool,barrel,basket,waterfall,tent,bag,minibike,cradle,oven,ball,food,"
    "step,tank,trade name,microwave,pot,animal,bicycle,lake,dishwasher,screen,blanket,sculpture,"
    "hood,sconce,vase,traffic light,tray,ashcan,fan,pier,crt screen,plate,monitor,bulletin board,"
    "shower,radiator,glass,clock,flag"
)
SEGMENTERS = (CITYSCAPES, PASCAL_VOC, ADE20K, f"other,{ADE20K}")
LISTED_NAME = re.compile(r"""(\d+)["']?: *["']([^"']*)["']""")  # as Ultralytics lists them
UNKNOWN_LABELS = 256  # how many are offered of a label map, which does not tell its count
PLANES = ("sigmoid", "softmax", "probability")


def listed_names(metadata: Mapping[str, str]) -> dict[int, str]:
    """Gives the names that a model's own file lists, by number."""
    found = LISTED_NAME.findall(metadata.get("names", ""))
    return {int(number): name.strip().lower() for number, name in found if name.strip()}


def other_classes(manifest: Manifest, metadata: Mapping[str, str], raw: Raw) -> dict[str, Output]:
    """Gives how to read each class that is not a layer of the manifest. `raw` is from any run."""
    decoders = (*PLANES, "labels", *DETECTORS)
    like = next((one for one in manifest.layers.values() if one.decoder in decoders), None)
    if not like:
        return {}
    count = len(raw.planes(like)) if like.decoder in PLANES else None
    names = dict(enumerate(manifest.classes)) or listed_names(metadata)
    names = names or dict(enumerate(_usual_names(manifest, like, count)))
    reading = like.model_dump(include={"decoder", "output", "layout", "min_score"})
    try:
        DECODERS[like.decoder](raw, Output(**reading, channels=(max(names, default=0),)))
    except MisfitError:  # it has fewer classes than the names say, so they are not its own
        return {}
    taken = {one.channels for one in manifest.layers.values() if one.output == like.output}
    return {
        name: Output(**reading, channels=(number,))
        for number, name in names.items()
        if name not in manifest.layers and (number,) not in taken
    }


def _usual_names(manifest: Manifest, like: Output, count: int | None) -> Sequence[str]:
    """A data set is known by its number of classes, and by where the sky and people are in it."""
    is_detector = like.decoder in DETECTORS
    known = {
        name: one.channels[0] for name, one in manifest.layers.items() if name in (SKY, PERSON)
    }
    for listed in (COCO,) if is_detector else SEGMENTERS:
        names = listed.split(",")
        agrees = all(names[number : number + 1] == [name] for name, number in known.items())
        if count == len(names) and agrees:
            return names
        if count is None and known and agrees:
            return names
    return [] if is_detector else [f"class-{n}" for n in range(count or UNKNOWN_LABELS)]
