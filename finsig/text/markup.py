"""Turn an HTML or plain-text document into lines.

Paragraphs are set off by blank lines, and a row of a table is one line with a tab between its cells.
Filings' HTML is seldom well formed, and tree builders take quadratic time over its unclosed tags or
silently stop at a depth limit, so tags are replaced in a few linear passes instead.
"""

import html
import re
import unicodedata

from finsig.text.shapes import BULLET, LIST_MARKER, is_figure, is_prose

PAGE_BREAK = "<PAGE>"

_BLOCK, _CELL, _ROW, _BREAK, _PAGE = "\x01", "\x02", "\x03", "\x04", "\x05"
_MARKS = {
    **dict.fromkeys(["p", "div", "li", "ul", "ol", "dl", "dt", "dd", "hr", "center", "blockquote"], _BLOCK),
    **dict.fromkeys(["h1", "h2", "h3", "h4", "h5", "h6", "pre", "section", "caption"], _BLOCK),
    **dict.fromkeys(["td", "th"], _CELL),
    **dict.fromkeys(["tr", "table"], _ROW),
    "br": _BREAK,
    "page": _PAGE,
}
_IS_HTML = re.compile(r"<(?:html|body|div|p|font|br|td)[\s>/]", re.I)
_INVISIBLE = re.compile(r"<(?:!--.*?(?:-->|\Z)|(script|style|title|ix:header)\b.*?(?:</\1\s*>|\Z))", re.I | re.S)
_INLINE_TAG = re.compile(rf"<(?!/?(?:{'|'.join(_MARKS)})[\s>/])[a-z/!?][^<>]*>", re.I)
# Only its style parts such a span from the words beside it.
_SET_APART = re.compile(
    r"""<(?:span|font)[ ] (?=[^<>]*+>) (?:[^<>-]*+-)+?
        (?: (?:(?<=padding-)|(?<=margin-))(?:left|right):[ ]?(?:[2-9]|1\d|0?\.[2-9]\d*em|1(?:\.\d+)?em)
          | (?<=inline-)block ) [^<>]*+>([^<>]*)""",
    re.X,
)
_FOOTNOTE_MARK = re.compile(r"<(?:sup|SUP)\b[^<>]*>(\d\d?)</(?:sup|SUP)>(?!/)")
_LAYOUT_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z1-6]*+)[^<>]*>")
_PREFORMATTED = re.compile(r"<pre\b[^<>]*>(.*?)(?:</pre>|\Z)", re.I | re.S)
_TEXT_TAG = re.compile(r"</?(?:table|caption|s|c|fn|f\d+|r|u|b|i)>", re.I)
_TEXT_PAGE = re.compile(r"<page>(?:[ \t]*\d+[ \t]*$)?|\f", re.I | re.M)
_NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b-\u200f\u2060\ufeff\ud800-\udfff]")
_WIDE_SPACE = re.compile("[\xa0\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")


def to_lines(document: str) -> str:
    return _from_html(document) if _IS_HTML.search(document) else from_plain(document)


def from_plain(document: str) -> str:
    text = _TEXT_PAGE.sub(f"\n{PAGE_BREAK}\n", _TEXT_TAG.sub("", document))
    return printable(text).expandtabs()


def _from_html(document: str) -> str:
    # re.split puts the text that its group matched, here the preformatted text, at the odd indices.
    parts = _PREFORMATTED.split(
        _INLINE_TAG.sub("", _SET_APART.sub(r" \1 ", _FOOTNOTE_MARK.sub(r" (\1)", _INVISIBLE.sub("", document))))
    )
    return "\n\n".join(
        from_plain(html.unescape(_LAYOUT_TAG.sub(_keep_page, part))) if index % 2 else _from_flow(part)
        for index, part in enumerate(parts)
    )


def _keep_page(tag: re.Match[str]) -> str:
    return PAGE_BREAK if tag[2].lower() == "page" else ""


def _mark(tag: re.Match[str]) -> str:
    name = tag[2].lower()
    return f"{_BLOCK}{BULLET} " if name == "li" and not tag[1] else _MARKS.get(name, "")


def _from_flow(markup: str) -> str:
    text = " ".join(html.unescape(_LAYOUT_TAG.sub(_mark, markup)).split())
    rows = (_row(row) if _CELL in row else row for row in text.split(_ROW))
    blocks = _BLOCK.join(rows).replace(_PAGE, f"{_BLOCK}{PAGE_BREAK}{_BLOCK}").split(_BLOCK)
    paragraphs = (block.replace(_BREAK, "\n").strip() for block in blocks)
    return printable("\n\n".join(filter(None, paragraphs)))


def _row(row: str) -> str:
    """Write a row of figures as one line. A row that only lays out bullets or prose becomes paragraphs."""
    cells = [text for cell in row.split(_CELL) if (text := cell.strip(f" {_BLOCK}{_BREAK}\u200b"))]
    if len(cells) == 2 and _is_marker(cells[0]) and not is_figure(cells[1]):
        return f"{cells[0] if len(cells[0]) > 1 else BULLET} {cells[1]}"
    if len(cells) == 1 or (any(map(is_prose, cells)) and not any(map(is_figure, cells))):
        return _BLOCK.join(cells)
    figures = "\t".join(cell for cell in cells if not is_prose(cell)).replace(_BLOCK, " ").replace(_BREAK, " ")
    return _BLOCK.join([figures, *filter(is_prose, cells)])


def _is_marker(cell: str) -> bool:
    """Any one character may be a bullet: symbol fonts draw letters as squares and arrows."""
    return len(cell) == 1 or LIST_MARKER.fullmatch(cell) is not None


def printable(text: str) -> str:
    return _WIDE_SPACE.sub(" ", _NOT_TEXT.sub("", unicodedata.normalize("NFC", text)))
