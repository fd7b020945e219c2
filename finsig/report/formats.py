"""A sheet as text, Markdown, HTML or JSON. In each format, the words of a filing or a user stay text."""

import re
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from finsig.errors import FinsigError
from finsig.report import export, wording
from finsig.report.sheet import Part, Sheet
from finsig.text.printing import printable

_MARKDOWN = re.compile(r"[\\`*_\[\]<>#|~&$@]|:(?=//|\w+:)|(?<=www)\.", re.I)
"""What would start markup, a formula, a mention, an emoji or a link."""


class Line(NamedTuple):
    margin: str
    pieces: Sequence[tuple[str, str]]
    """Each piece of text with its role: `title`, `grave`, `note`, `mark` or nothing."""


def lines(sheet: Sheet) -> Iterator[Line]:
    yield Line("", [(sheet.title, "title")])
    yield from (Line("", [(note, "note")]) for note in sheet.notes)
    for part in sheet.parts:
        yield from _lines_of(part)
    yield from [Line("", [])] * bool(sheet.footnotes)
    yield from (Line("", [(note, "note")]) for note in sheet.footnotes)


def _lines_of(part: Part) -> Iterator[Line]:
    yield Line("", [])
    yield Line("", [(part.title, "title")])
    yield from (Line("", [("  ".join(filter(None, source)), "note")]) for source in part.sources)
    yield from (Line("", [(note, "")]) for note in part.notes)
    for entry in part.entries:
        place = [(f"  ({entry.place})", "note")] if entry.place else []
        yield Line("• ", [(entry.title, "grave" if entry.is_grave else "title"), *place])
        for quote in entry.quotes:
            margin = f"  {quote.label:<6}" if quote.label else "  "
            yield Line(margin, [(text, "mark" if level > 1 else "") for text, level in quote.runs])


def _joined(some: Iterator[Line]) -> str:
    return "".join(f"{line.margin}{printable(''.join(text for text, _ in line.pieces))}\n" for line in some)


def _as_text(sheets: Sequence[Sheet]) -> str:
    return "\n".join(_joined(lines(sheet)) for sheet in sheets)


def abridged(sheet: Sheet, longest: int, whole: str) -> str:
    """As much of the text as fits, in whole parts. `whole` says where the rest is."""
    count = bisect(list(accumulate(len(_joined(_lines_of(part))) for part in sheet.parts)), longest)
    rest = wording.counted(len(sheet.parts) - count, "more company or call", "more companies and calls")
    footnotes = [f"For {rest}, see {whole}."] * (count < len(sheet.parts))
    return _as_text([replace(sheet, parts=sheet.parts[:count], footnotes=[*footnotes, *sheet.footnotes])])


def _escaped(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text)).strip()


def _markdown(sheet: Sheet) -> Iterator[str]:
    yield f"# {_escaped(sheet.title)}"
    yield from map(_escaped, sheet.notes)
    for part in sheet.parts:
        yield f"## {_escaped(part.title)}"
        yield from (f"[{_escaped(name)}]({url})" if url else _escaped(name) for name, url in part.sources)
        yield from map(_escaped, part.notes)
        for entry in part.entries:
            yield f"**{_escaped(entry.title)}**" + (f" ({_escaped(entry.place)})" if entry.place else "")
            for quote in entry.quotes:  # The quotation marks also keep a leading "1." or "-" from opening a list.
                yield f"> {f'*{quote.label}* ' if quote.label else ''}“{_escaped(quote.text)}”"
    yield from ["---"] * bool(sheet.footnotes)
    yield from map(_escaped, sheet.footnotes)


def _as_markdown(sheets: Sequence[Sheet]) -> str:
    return "\n\n".join(block for sheet in sheets for block in _markdown(sheet)) + "\n"


def _as_html(sheets: Sequence[Sheet]) -> str:
    from finsig.report import html  # Only this format needs Jinja.

    return html.render("sheets.html", sheets=sheets)


def _as_json(sheets: Sequence[Sheet]) -> str:
    return "".join(export.json_array(row for sheet in sheets for row in sheet.rows))


_FORMATS: dict[str, Callable[[Sequence[Sheet]], str]] = {
    "text": _as_text,
    "markdown": _as_markdown,
    "html": _as_html,
    "json": _as_json,
}
_OTHER_NAMES = {"txt": "text", "md": "markdown", "htm": "html"}


def format_named(name: str) -> str:
    """A format, by its name or by a file's suffix."""
    if (kind := _OTHER_NAMES.get(name.lower(), name.lower())) not in _FORMATS:
        raise FinsigError(f"the format cannot be {name!r}: choose from {', '.join(_FORMATS)}")
    return kind


def render(sheets: Sequence[Sheet], kind: str) -> str:
    return _FORMATS[format_named(kind)](sheets)
