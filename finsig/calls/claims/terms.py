"""A lexicon of financial terms, matched longest first (section 3.1)."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from finsig.errors import FinsigError
from finsig.text.decoding import read_text
from finsig.text.hashing import fingerprint
from finsig.text.lexicon import FUNCTION_WORDS, word_set

BUILT_IN = Path(__file__).with_name("lexicon.txt")
SEED_WORDS = word_set("future anticipate believe estimate expect intend predict will would could")
PAPER_TERMS = tuple(
    term.replace("_", " ")
    for term in """business revenue market range demand guidance customer capital support gaap basis value investment
    industry return earnings adjusted_ebitda acquisition risk year-over-year expansion commercial margin balance_sheet
    leverage free_cash_flow sec debt momentum volume fiscal_year trend transaction expense supply brand gross_margin
    ebitda infrastructure inventory supply_chain order marketing offset liquidity cash_flow interest manufacturing loan
    asset""".split()  # noqa: SIM905
)
"""The terms of the paper's table 9, in order of rank."""

_WORD = re.compile(r"[^\W_]+(?:&[^\W_]+)*")
_JOINS = re.compile(r"[\s,/&'’.–()-]{1,3}")
_ARTICLE_TITLE = re.compile(r"^what (?:is|are) (?:an? |the )?|\?$| definition$", re.I)
_ABBREVIATION = re.compile(r"\(([A-Z][A-Za-z&/-]*[A-Z]s?)\)")
_HEADERS = word_set("term terms name word phrase")
_MOST_TERMS, _MOST_WORDS = 200_000, 16


class TermMention(NamedTuple):
    start: int
    end: int
    term: str


class Lexicon:
    """Finds terms in a text. Each is reported as it is listed, in lower case, whatever form it has in the text."""

    def __init__(self, entries: Iterable[str]) -> None:
        self.entries = tuple(sorted(set(entries)))
        self.digest = fingerprint(self.entries)
        self._forms: dict[tuple[str, ...], str] = {}
        # If the whole list is in capitals, capitals do not show that a term is an abbreviation.
        has_case = any(entry != entry.upper() for entry in self.entries)
        listed = [form for entry in self.entries for form in _forms(entry)]
        self._in_capitals = {form.lower() for form in listed if form.isupper() and " " not in form and has_case}
        self._in_capitals -= {form.lower() for form in listed if not form.isupper()}
        for inflect in (_singular, _plural):
            for form in listed:
                if 0 < len(words := _WORD.findall(form.lower())) <= _MOST_WORDS:
                    self._forms.setdefault(inflect(words), "" if form.startswith("!") else form.lower())
        self._beginnings = {words[:count] for words in self._forms for count in range(1, len(words) + 1)}

    def mentions(self, text: str) -> Iterator[TermMention]:
        matches = list(_WORD.finditer(text))
        words = [word[0].lower() for word in matches]
        start = 0
        while start < len(matches):
            longest, end = None, start + 1
            while end <= len(matches) and (form := tuple(words[start:end])) in self._beginnings:
                if end - start > 1 and not _joined(
                    text[matches[end - 2].end() : matches[end - 1].start()], words[end - 2]
                ):
                    break
                term = self._forms.get(form)
                if term is not None and (term not in self._in_capitals or matches[start][0].rstrip("s").isupper()):
                    longest = end, term
                end += 1
            if longest and longest[1]:
                yield TermMention(matches[start].start(), matches[longest[0] - 1].end(), longest[1])
            start = longest[0] if longest else start + 1

    def terms(self, text: str) -> list[str]:
        """Return each term in the text once, in order of first mention."""
        return list(_terms_in(self, text))


@lru_cache(maxsize=4000)  # A call's paragraphs are read again for each of the eight calls after it.
def _terms_in(lexicon: Lexicon, text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(mention.term for mention in lexicon.mentions(text)))


def _forms(entry: str) -> Iterator[str]:
    """Yield the terms in an entry.

    An entry may be an article's title, such as "What Is a Lease?". "Free Cash Flow (FCF)" gives two terms.
    """
    name = _ARTICLE_TITLE.sub("", " ".join(re.sub(r" \([^()]*\)", " ", entry).split()))
    for form in (name, *_ABBREVIATION.findall(entry)):
        # Investopedia lists "Will", which every other claim would then have as a term.
        if len(form) > 1 and form.lower() not in SEED_WORDS and form.lower() not in FUNCTION_WORDS:
            yield form


def _singular(words: list[str]) -> tuple[str, ...]:
    return tuple(words)


def _plural(words: list[str]) -> tuple[str, ...]:
    last = words[-1]
    return *words[:-1], re.sub(r"(?<=[^aeiou])y$", "ie", last) + (
        "es" if last.endswith(("s", "x", "ch", "sh")) else "s"
    )


def _joined(gap: str, word_before: str) -> bool:
    """Whether a term may continue across the gap between two words.

    It runs over spaces and hyphens, but not over the end of a sentence. Only a few long terms run over a comma.
    """
    if gap.strip() == ",":
        return word_before in ("interest", "taxes", "depreciation", "selling", "property", "plant")
    return _JOINS.fullmatch(gap) is not None and ("." not in gap or len(word_before) == 1)


def read_lexicon(path: Path) -> Lexicon:
    """Read one term per line. In a CSV, read the column `term`, or else the first column."""
    lines = [line.strip() for line in read_text(path).split("\n") if not line.lstrip().startswith("#")]
    if path.suffix.lower() in (".csv", ".tsv"):
        separator = max(",;\t", key=lambda candidate: sum(candidate in line for line in lines))
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator)]
        column = next((index for row in rows[:5] for index, cell in enumerate(row) if cell.lower() in _HEADERS), 0)
        lines = [row[column] for row in rows if len(row) > column]
    header = next((index for index, line in enumerate(lines[:5]) if line.lower() in _HEADERS), -1)
    entries = [" ".join(line.split()) for line in lines[header + 1 :] if line.strip(",;")]
    if not 0 < len(entries) <= _MOST_TERMS:
        raise FinsigError(f"{path} has {len(entries):,} terms, and a lexicon needs from 1 to {_MOST_TERMS:,}")
    return Lexicon(entries)


@cache
def built_in() -> Lexicon:
    return read_lexicon(BUILT_IN)
