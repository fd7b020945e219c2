"""Notation that changes from year to year and means nothing: cross-references, footnote marks, trailing zeros
and the short spellings of dates.
"""

import re

from finsig.text.periods import MONTHS, full_year

_CROSS_REFERENCE = re.compile(
    r"\b(?=[efnpst])((?:foot)?notes?|pages?|tables?|exhibits?|figures?|schedules?) \(?\d{1,3}\)?"
    r"(?:(?:,|,? and|,? or| through| to| ?[-–]) ?\d{1,3})*+(?![.,]?\d| ?%| (?:million|billion|percent))",
    re.I,
)
_FOOTNOTE_MARK = re.compile(
    r"""(?=\ ?\(\w\))(?<!\bwas)(?<!\bwere)(?<!\bof)(?<!\bto)(?<!\bfrom)(?<!\bby)(?<=[A-Za-z%)”.])
        \ ?\((?:\d|[a-h])\)(?!\ ?%|\ (?:million|billion|percent|basis))
      | \d(?<=[a-z]{5}\d)\b(?![.,]\d)""",
    re.X,
)
_SHORT_DATE = re.compile(
    r"""\b(?=[\dQH])(?: (?P<month>0?[1-9]|1[0-2])/(?P<day>[0-3]?\d)/(?P<year>(?:19|20)?\d\d)
      | (?P<period>[1-4]Q|[12]H|Q[1-4](?=['’])|H[12](?=['’]))['’]?(?P<short>\d\d) )\b(?!/)""",
    re.X,
)
_MAY_HAVE_NOTATION = re.compile(r"[\d(]")
_MONTH_NAMES = {number: name.title() for name, number in MONTHS.items()}
_TRAILING_ZEROS = re.compile(r"(?=\.)(?<=\d)(?:\.0+|(\.\d*[1-9])0+)(?!\d)")


def without_notation(text: str) -> str:
    if not _MAY_HAVE_NOTATION.search(text):
        return text
    plain = _FOOTNOTE_MARK.sub("", _CROSS_REFERENCE.sub(r"\1", _SHORT_DATE.sub(_in_full, text)))
    return _TRAILING_ZEROS.sub(r"\1", plain)


def _in_full(date: re.Match[str]) -> str:
    year = full_year(date["year"] or date["short"])
    if date["month"]:
        return f"{_MONTH_NAMES[int(date['month'])]} {int(date['day'])}, {year}"
    return f"{date['period']} {year}"
