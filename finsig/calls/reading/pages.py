"""Read the title, the date and the article's lines from a saved web page."""

import re
from datetime import date
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from finsig.calls.reading.facts import find_date
from finsig.calls.reading.transcript import lines_of
from finsig.text.markup import to_lines

_IS_PAGE = re.compile(r"<(?:!doctype html|html|body|div|p|article|section)[\s>]", re.I)
_ARTICLES = (
    *("#a-body", "[itemprop=articleBody]", "[data-test-id=content-container]"),
    *(".article-content", ".article-body", "article", "main", "body"),
)
_BESIDE_ARTICLE = "script, style, noscript, svg, nav, aside, footer, figure, form, button, .interad, .ad, #pitch"


class Page(NamedTuple):
    title: str
    published: date | None
    lines: list[str]


def is_page(text: str) -> bool:
    return _IS_PAGE.search(text, 0, 20_000) is not None


def read(page: str) -> Page:
    tree = LexborHTMLParser(page)
    heading = tree.css_first("head > title") or tree.css_first("h1")
    title = " ".join(heading.text().split()) if heading else ""
    stamps = tree.css("meta[property='article:published_time'], [itemprop=datePublished], .publication-date")
    days = (find_date(stamp.attributes.get("content") or " ".join(stamp.text().split())) for stamp in stamps)
    published = min(filter(None, days), default=None)
    article = next(filter(None, map(tree.css_first, _ARTICLES)), None)
    if article is None:
        return Page(title, published, [])
    while beside := article.css_first(_BESIDE_ARTICLE):
        beside.decompose()
    return Page(title, published, lines_of(to_lines(f"<div>{article.html}</div>")))
