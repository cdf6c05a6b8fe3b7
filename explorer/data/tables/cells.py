"""Numbers and gaps as people write them in tables."""

import re
from collections.abc import Collection, Iterable
from math import isnan, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_MISSING = frozenset(["", "na", "n/a", "n.a.", "nan", "null", "?", ".", ":", "-", "–", "—", "--", "#n/a"])
_MISSING_NUMBERS = frozenset(["none", "unknown", "missing", "nil", "<na>", "\\n", "..", "..."])
_FLAG = re.compile(r"(?<=[\d:]) (?=[a-z])b?c?d?e?f?n?p?r?s?u?z?$")
"""Eurostat's letters after a value, such as e for estimated and p for provisional."""
_ERROR = re.compile(r"#(?:[¡¿]?[^\W\d_a-z][^\sa-z]{1,15}[!?]|N[/.]?[ABDV]|I/T|\u041d/\u0414|YOK)|: [bcdefnprsuz]{1,3}")
"""A spreadsheet's error in any language, such as #DIV/0! or #NV, or Eurostat's gap with a flag."""
_LIMIT = re.compile(r"(?:[<>]=?|[≤≥])\s*(?=[-+.,]?\d)")
_CURRENCY = re.compile(r"\s*(?:(?:US|[RAC])?\$|[€£¥₹]|USD|EUR|GBP|CHF|INR|Rs\.?)\s*")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_QUANTITY = re.compile(r"([-+]?)\s*((?=[.,]?\d)[\d.,]*(?:[eE][-+]?\d+)?)\s*(%|°?[^\W\d_]{1,12}(?:/\w{1,4})?[23]?|°)?")
_FEET_AND_INCHES = re.compile(r"""(\d)\s*(?:['’]|ft)\s*(?:(0?\d|1[01])\s*(?:["”]|''|in)?)?""")
_UNCLEAR = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_WELL_FORMED = {
    decimal: re.compile(rf"[-+]?(\d*|[1-9]\d{{0,2}}([{group}]\d{{2,3}})*[{group}]\d{{3}})([{decimal}]\d*)?([eE].+)?")
    for decimal, group in (".,", ",.")
}
_PLAIN = re.compile(r"-?\d+(\.\d+)?")
_PLAIN_SIGNS = str.maketrans("\N{MINUS SIGN}\N{FULLWIDTH FULL STOP}", "-.")
_LONGEST_NUMBER = 400
OTHER_MARK = {".": ",", ",": "."}


class Quantity(NamedTuple):
    """A number as it is written, before its points and commas have a meaning."""

    digits: str
    unit: str

    @property
    def unclear_mark(self) -> str | None:
        """The point or comma of a number such as 1,234, which could be read either way."""
        found = _UNCLEAR.fullmatch(self.digits)
        return found[1] if found else None

    def value(self, decimal: str) -> float:
        """NaN if it is not well formed with this decimal mark."""
        if not _WELL_FORMED[decimal].fullmatch(self.digits):
            return nan
        return float(self.digits.replace(OTHER_MARK[decimal], "").replace(",", "."))


def is_missing(cell: str) -> bool:
    """Whether the cell is empty, or holds a marker such as NA or a spreadsheet's error."""
    return cell.lower() in _MISSING or (cell[0] in "#:" and bool(_ERROR.fullmatch(cell)))


def is_gap(cell: str) -> bool:
    """Whether it stands for a missing value among numbers or dates, where `None` cannot be a category."""
    return is_missing(cell) or cell.lower() in _MISSING_NUMBERS


def is_number(cell: str) -> bool:
    """Whether it is digits with no unit other than a currency or percent."""
    quantity = quantity_of(cell)
    return quantity is not None and quantity.unit in ("", "%") and not is_limit(cell)


def is_limit(cell: str) -> bool:
    """Whether it is a bound on a number, such as `<0.5`."""
    return bool(_LIMIT.match(cell))


def has_flags(cells: Collection[str]) -> bool:
    """Whether some of these numbers have a flag, as `8.9 e` does. The letters b, c, d, f and s alone may be units."""
    endings = {_FLAG.search(cell) for cell in cells if cell[-1:].isalpha() and not is_gap(cell)}
    letters = "".join(each[0] for each in endings if each)
    return None not in endings and bool(set(letters) & set("epu")) and any(cell[-1:].isdigit() for cell in cells)


def without_flag(cell: str) -> str:
    """The cell without a flag such as the e of `8.9 e`."""
    return _FLAG.sub("", cell)


def quantity_of(cell: str) -> Quantity | None:
    """Splits a cell such as `$1,200`, `(3.5)`, `75 kg`, `<0.5` or `5'10` into its digits and its unit."""
    if len(cell) > _LONGEST_NUMBER:
        return None
    if _PLAIN.fullmatch(cell):
        return Quantity(cell, "")
    if height := _FEET_AND_INCHES.fullmatch(cell):
        return Quantity(f"{int(height[1]) + int(height[2] or 0) / 12:.6f}", "ft")
    text = _SPACED_THOUSANDS.sub("", _CURRENCY.sub("", cell)).translate(_PLAIN_SIGNS).strip()
    if text in ("-", "–", "-??") and _CURRENCY.search(cell):  # zero in Excel's Accounting format
        return Quantity("0", "")
    if limit := _LIMIT.match(text):
        text = text[limit.end() :]
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    elif text.endswith("-"):
        text = f"-{text[:-1]}"
    found = _QUANTITY.fullmatch(text)
    return Quantity(found[1] + found[2], found[3] or "") if found else None


def to_numbers(cells: Iterable[str], decimal: str) -> NDArray[np.float64]:
    """The cells as numbers, with NaN for one that is no number."""
    return np.array([each.value(decimal) if (each := quantity_of(cell)) else nan for cell in cells], np.float64)


def unit_key(unit: str) -> str:
    """What the spellings of a unit share, such as `Years` and `year`."""
    return unit.lower().removesuffix("s") if len(unit) > 2 else unit.lower()


def decimal_marks(quantities: Iterable[Quantity]) -> set[str]:
    """The decimal marks that these numbers prove to be in use. 1,234 proves nothing."""
    proven = set()
    for quantity in quantities:
        if "," not in quantity.digits and quantity.digits.count(".") == 1 and "." in proven:
            continue
        possible = [mark for mark in ".," if not isnan(quantity.value(mark))]
        if len(possible) == 1:
            proven.add(possible[0])
    return proven
