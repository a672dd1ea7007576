"""Numbers as they stand in people's tables."""

import math
import re

from hinter.scene.typed import NARROW

MISSING = {
    "", "-", "--", "–", "—", "?", "missing", "na", "n/a", "n.a.", "nan", "#n/a", "null", "none",
    "unknown", "tbc", "tbd", "k.a.", "ka", "unbekannt", "nd", "n/d", "nc", "onbekend",
}  # fmt: skip
MISSING_NUMBERS = (-9999.0, -999.0, -99999.0, -32768.0)
FOOT_M = 0.3048
_LENGTH = re.compile(
    r"(?:ca\.?|~|max\.?)?([-+]?[\d.,']*\d[.,]?(?:e[-+]?\d+)?)(m|meters?|metres?|ft|feet|['′])?(?:[en]|aod|asl|nhn|\.)?"
)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")


def is_missing(text: str) -> bool:
    return "".join(text.lower().split()) in MISSING


def metres(text: str, unit_m: float = 1.0, grouping: str = "") -> float:
    """NaN if it is missing. `grouping` holds the marks that stand for thousands in 1,234."""
    try:
        if grouping and _GROUPED.fullmatch(text.strip()):
            raise ValueError
        value = float(text)
    except ValueError:
        if is_missing(text):
            return math.nan
        found = _LENGTH.fullmatch(
            "".join(text[:60].translate(NARROW).lower().replace("−", "-").split())
        )
        if not found:
            raise ValueError(f"{text[:40]!r} is not a number") from None
        value = _number(found[1].replace("'", ""), grouping)
        if found[2]:
            unit_m = 1.0 if found[2].startswith("m") else FOOT_M
    if math.isinf(value):
        raise ValueError(f"{text[:40]!r} is not a number")
    return math.nan if value in MISSING_NUMBERS else value * unit_m


def _number(digits: str, grouping: str) -> float:
    marks = re.findall("[.,]", digits)
    lone = _GROUPED.fullmatch(digits)
    if (lone and lone[1] in grouping) or (len(marks) > 1 and len(set(marks)) == 1):
        if not re.fullmatch(r"[-+]?\d{1,3}([.,]\d{3})+", digits):
            raise ValueError(f"{digits!r} is not a number")
        return float(re.sub("[.,]", "", digits))
    whole, _, part = digits.rpartition(marks[-1]) if marks else (digits, "", "")
    return float(re.sub("[.,]", "", whole) + ("." + part if marks else ""))
