"""Tells from a heading what a column holds, in the languages of the large wind markets."""

import re
import unicodedata
from collections.abc import Sequence

from hinter.scene.objects.farm import Role, Status

_HEIGHT = "(height|hoe?he|hoogte|hoe?jde?|hoyde|ht|hgt)"
# For each role, patterns from the surest to the least. They meet a heading's letters alone.
PATTERNS: dict[Role, tuple[str, ...]] = {
    "latitude": (
        "(y|gps|geo|t|turbine|wtg)?(lat|latitude?|latitud[io]n?e?|latitudine)(n|y|north)?",
        "(geografische|geogr)?(breite|breitengrad|breedte|breedtegraad|bredde?grad|szerokosc.*)",
    ),
    "longitude": (
        "(x|gps|geo|t|turbine|wtg)?(lon|lng|long|longitude?|longitudine)(e|w|x|east)?",
        "(geografische|geogr)?(lae?nge|lae?ngengrad|lengte|lengtegraad|lae?ngdegrad|dlugosc.*)",
    ),
    "easting": (
        "(eastings?|ostwert|rechtswert|east|ost|oest|oost|este|est|ekoordinat)x?|xeasting",
        "(point|pos|position)?(x|e)(pos)?|x(ost|rechtswert|east)",
    ),
    "northing": (
        "(northings?|nordwert|hochwert|north|nord|noord|norte|nkoordinat)y?|ynorthing",
        "(point|pos|position)?(y|n)(pos)?|y(nord|hochwert|north)",
    ),
    "position": (
        "wkt|geometry|geom|thegeom|latlong?|latlng|geopoint|position|location|",
        "(os|national|british)?grid(ref|reference)?|ngr",
    ),
    "hub_height": (
        f"t?hh|nh|hub|(wtg|turbine)?(hub|naben?|nav|as|naaf){_HEIGHT}.*|{_HEIGHT}(of)?hub"
        "|(hauteur|altura|altezza|wysokosc).*(moyeu|nacelle|buje|cubo|mozzo|piasty)",
        f"(tower|mast|turm){_HEIGHT}|hauteur.*mat",
    ),
    "rotor_diameter": (
        "t?rd|rotoro?|(wtg|turbine)?(rotor|blade)(dia|durch|radius).*|(diam|durch|srednica).*(rotor|wirnika)e?",
        "diam|diameter|diametre|diametro|durchmesser",
    ),
    "tip_height": (
        f"tttlh|tip|(max|maximum)?(blade)?(tip|total|overall|gesamt|totale?){_HEIGHT}"
        f"|{_HEIGHT}(to)?(blade)?(tip|total)|(hauteur|altura|altezza)(totale?|.*pale|.*punta.*)",
        f"(turbine)?{_HEIGHT}|hauteur|altura|altezza",
    ),
    "ground": (
        f"(ground|base|terrain|gelae?nde|maaiveld)(level|elev|elevation|altitude|{_HEIGHT})?"
        "|elevation|ele|elev|cota.*|kote|hoe?he(ue?ber)?nh?n",
        "altitude?|alt|z|aod|asl|amsl",
    ),
    "status": (
        "(planning|development|project|turbine|betriebs|anlagen)?(status|stage)|statut|estado|stato",
    ),
    "name": (
        "(turbine|wtg|wea|wka|anlagen?|t)?(name|naam|navn|namn|nombre|nom|nome|nazwa|label)"
        "|bezeichnung|(turbine|wtg|wea|wka)(id|no|nr|number|ref)?|anlage|aerogenerador|eolienne",
        "pname|anlnr|ref|nr|no|number|nummer",
        "id|.*id|.*name|name.*",
    ),
}
_NOISE = re.compile(
    r"m|ft|feet|foot|meters?|metres?|in|deg|degrees?|decimal|dd|dms|grad|agl|[ck]oord\w*"
    r"|indicative|proposed|approx|approximate|nominal|assumed|candidate|max|maximum"
    r"|wgs|etrs|utm|osgb|bng|rd|gk|epsg|zone|sweref|lambert|l|tm|\d+[ns]?"
)


# In this order, since "awaiting construction" is not built, and "application approved" is decided.
STATUS_WORDS: dict[Status | None, str] = {
    None: "refus|reject|withdr|abandon|expir|decommission|abgelehnt|stillgelegt|^not|^un(?!der)",
    "consented": "consent|approv|grant|permit|construction|^genehmigt|imbau|vorinbetrieb|autoris",
    "built": "built|operat|exist|install|constructed|inbetrieb|bestand|errichtet|enservice|drift",
    "proposed": "propos|plan|submit|appli|scoping|appeal|pending|beantragt|verf|projet",
}


def status_of(text: str) -> Status | None:
    """Reads a cell of the status column. None if it is no status that Hinter draws."""
    letters = "".join(words_of(text))
    return next((key for key, words in STATUS_WORDS.items() if re.search(words, letters)), None)


def words_of(heading: str) -> list[str]:
    heading = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)", " ", heading[:200])
    plain = unicodedata.normalize("NFKD", heading.casefold())
    plain = plain.translate(str.maketrans({"ø": "o", "æ": "ae", "ł": "l"}))
    return re.findall(r"[a-z0-9]+", "".join(c for c in plain if not unicodedata.combining(c)))


def _spellings(heading: str) -> set[str]:
    """Whole, without its units and datum, and without what is in brackets."""
    spellings = set()
    for text in (heading, re.sub(r"[(\[].*", "", heading[:200])):
        words = words_of(text)
        if words:
            spellings |= {"".join(words), "".join(w for w in words if not _NOISE.fullmatch(w))}
    # What is left of "Coordinates" is nothing, which is a position. Of "m" it is no heading.
    return spellings if re.search("[ck]oord", heading.lower()) else spellings - {""}


def candidates(headings: Sequence[str]) -> dict[Role, list[int]]:
    """The columns that fit each role best. More than one means that it is ambiguous."""
    spelt, found = [_spellings(heading) for heading in headings], {}
    taken: set[int] = set()
    for role, patterns in PATTERNS.items():
        for pattern in patterns:
            fitting = [
                column
                for column, spellings in enumerate(spelt)
                if column not in taken and any(re.fullmatch(pattern, s) for s in spellings)
            ]
            if fitting:
                found[role] = fitting
                taken.update(fitting)
                break
    return found


def looks_like_a_size(heading: str) -> bool:
    return bool(re.search(f"hub|rotor|blade|diam|{_HEIGHT}$", " ".join(_spellings(heading))))


def names_a_place(headings: Sequence[str]) -> bool:
    roles = candidates(headings).keys()
    return bool({"latitude", "easting"} & roles and {"longitude", "northing"} & roles) or (
        "position" in roles and len(roles) > 1
    )
