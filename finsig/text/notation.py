"""Notation that changes from year to year and means nothing: cross-references, footnote marks and trailing zeros."""

import re

_CROSS_REFERENCE = re.compile(
    r"\b((?:foot)?notes?|pages?|tables?|exhibits?|figures?|schedules?) \(?\d{1,3}\)?"
    r"(?:(?:,|,? and|,? or| through| to| ?[-–]) ?\d{1,3})*+(?![.,]?\d| ?%| (?:million|billion|percent))",
    re.I,
)
_FOOTNOTE_MARK = re.compile(
    r"""(?<!\bwas)(?<!\bwere)(?<!\bof)(?<!\bto)(?<!\bfrom)(?<!\bby)(?<=[A-Za-z%)”.])
        \ ?\((?:\d|[a-h])\)(?!\ ?%|\ (?:million|billion|percent|basis))
      | (?<=[a-z]{5})\d\b(?![.,]\d)""",
    re.X,
)
_TRAILING_ZEROS = re.compile(r"(?<=\d)(?:\.0+|(\.\d*[1-9])0+)(?!\d)")


def without_notation(text: str) -> str:
    return _TRAILING_ZEROS.sub(r"\1", _FOOTNOTE_MARK.sub("", _CROSS_REFERENCE.sub(r"\1", text)))
