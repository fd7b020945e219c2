"""Where the parts of a report begin that are no item's discussion: by their titles, or else by their own wording."""

import re
from collections.abc import Iterator

from finsig.filings.reading import genre
from finsig.filings.reading.titles import titles
from finsig.text.shapes import has_prose, is_prose

Span = tuple[int, int]

_QUALIFIED = r"(?:(?:unaudited|interim|condensed|consolidated|combined|comparative)\s+){0,5}"
_REMARK = r"(?:[ ]\([^\n]{1,60}\) | [ ]?[–—-][ ]?(?:unaudited|[A-Z][\w& ]{2,30}LLP))?"
_MANAGEMENT = r"management\W?\s?s?"
SIGNATURES = r"signatures? | exhibit\s+index | index\s+(?:to|of)\s+exhibits"
NOTES = rf"{_QUALIFIED}notes?\s+to\s+(?:the\s+)?{_QUALIFIED}(?:financial\s+)?statements"
AFTER_NOTES = rf"{SIGNATURES} | report\s+of\s+independent[\w ]{{0,60}} | schedule\s+I+\b[^\n]{{0,60}}"
_CLOSING = rf"""(?: {NOTES} | financial\s+(?:notes|comments) | signatures
    | (?:note\s+(?:1|a|one)|1)[\s.:–—-]+(?:summary\s+of\s+)?(?:significant\s+|major\s+)?accounting\s+policies
    | {_QUALIFIED}financial\s+statements\s+and\s+(?:supplement\w+\s+\w+|notes)
    | (?:reports?|opinion)\s+of\s+(?:management|(?:[\w&,. ]{{3,30}}\s)?independent|[\w& ]{{3,30}}\sLLP)[\w ]{{0,60}}
    | (?:independent\s+)?(?:public\s+)?(?:auditor|accountant)\W?s?\W?\s+(?:review\s+)?(?:report|opinion)
    | {_MANAGEMENT}\s+(?:annual\s+)?(?:reports?|(?:statement\s+of\s+)?(?:financial\s+)?responsibilit\w+)
      (?:\s+(?:on|for|to)\s[\w ]{{0,50}})?
    | (?:statement\s+of\s+|report\s+o[nf]\s+)?(?:{_MANAGEMENT}\s+|financial\s+)?responsibilit\w+\s+for\s+
      (?:the\s+)?(?:consolidated\s+)?financial\s+(?:statements|reporting) ){_REMARK}"""
_AUDITORS_WORDS = re.compile(
    r"""We\s+have\s+(?:audited|(?:examined|reviewed)\s+the\s+accompanying)\b
      | In\s+our\s+opinion,\s+(?:based[^,]{0,80},\s+)?the\s[^.]{0,600}present\s+fairly""",
    re.X,
)
_LETTER = r"(?:letter\s+)?to\s+(?:our|the)\s+(?:fellow\s+)?(?:share|stock)\s?(?:holder|owner)s"
_ALL_STATEMENTS = (
    rf"(?:index\s+to\s+(?:the\s+)?|(?={_QUALIFIED}consol)){_QUALIFIED}(?:financial\s+)?statements{_REMARK}"
)
_NAMES_A_STATEMENT = re.compile(r"balance\s+sheet|statements?\s+of|report\s+of|income\s+statement", re.I)
_SUBJECT = r"(?:comprehensive\s+)?(?:earnings|income|operations|cash\s+flows?)|(?:financial\s+)?(?:condition|position)"
_STATEMENT = rf"""(?:statement\s+\d\s+)?{_QUALIFIED}(?: balance\s+sheets? | (?:{_SUBJECT})\s+statements?
    | statements?\s+of\s+(?:consolidated\s+)?(?:{_SUBJECT})(?:\s+and\s[\w ]{{5,30}})?
    | consolidated\s+(?:results\s+of\s+operations|financial\s+position) ){_REMARK}"""
_UNDER_STATEMENT = re.compile(
    r"""(?:See|SEE|Refer\s+to|The|THE)\s+(?i:(?:the\s+)?(?:accompanying\s+(?:\w+\s+){0,3}notes|notes\s+to))
        (?![^.]*\s(?:for|regarding|explain)\s) | (?i:integral\s+part\s+of\s+th)""",
    re.X,
)
_LONGEST_STATEMENT = 12_000
SUPPLEMENT = re.compile(
    r"""\b(?: selected\s.*(?:data|information) | (?:five|six|seven|ten|eleven|\d\d?).year | quarterly | by\ quarter
      | interim\s.*results | (?:historical|financial|statistical)\ (?:summary|highlights) | statistics | glossary
      | summary\ of\ operations | other\ financial\ data | price\ range | performance\ graph | annual\ meeting
      | (?:stock|share)s?\b(?!.based).*\b(?:prices?|information|data|performance|listing|dividends) | trading\ market
      | market\ (?:prices?|information|for\s.*(?:stock|equity|shares|securities))
      | dividends?\ and\ (?:market|stock|price)
      | (?:corporate|investor|(?:share|stock)\s?(?:holder|owner)\W?s?\W?)\ (?:information|directory|data|return)
      | directors | officers | controls\ and\ procedures | responsibilit | audit\ committee | independent\ a
      | report\ on\ financial | ^(?:\w+\ )?financial\ statements | description\ of\ business )""",
    re.I | re.X,
)
"""Words in the titles of the parts that often follow an MD&A. Some MD&As have such a part inside them."""


def closing_parts(text: str, span: Span) -> Iterator[int]:
    """Where the notes, the reports of the auditor or of management, a letter or the signatures begin."""
    yield from (title.start() for title in titles(_CLOSING, text, span=span))
    yield from (genre.paragraph_at(text, words.start()) for words in _AUDITORS_WORDS.finditer(text, *span))
    yield from (title.start() for title in titles(_LETTER, text, span=span) if has_prose(text, span[0], title.start()))
    for title in titles(_ALL_STATEMENTS, text, span=span):  # This may also be a sub-heading, or a link on every page.
        after = title.end()
        if len(_NAMES_A_STATEMENT.findall(text, after, after + 800)) > 1 and not has_prose(text, after, after + 200):
            yield title.start()


def statements(text: str, span: Span) -> Iterator[int]:
    """Where financial statements begin.

    An MD&A may discuss a statement under the same title. The statement itself has no prose, and under it stands a
    reference to the notes, or two more consolidated statements.
    """
    found = list(titles(_STATEMENT, text, span=span))
    for index, title in enumerate(found):
        footer = _UNDER_STATEMENT.search(text, title.end(), title.end() + _LONGEST_STATEMENT)
        others = {
            line["title"].lower(): line.start()
            for line in found[index : index + 4]
            if "consol" in line["title"].lower()
        }
        ends = [genre.paragraph_at(text, footer.start())] if footer else []
        if any(not has_sentences(text, title.end(), end) for end in (*ends, *list(others.values())[2:])):
            yield title.start()


def has_sentences(text: str, start: int, end: int) -> bool:
    """Whether a span has a paragraph of prose, with no figures in columns."""
    prose = (text[slice(*span)] for span in genre.paragraphs(text, start, end))
    return any(is_prose(one) and not re.search(r"\t|\S {3,}[$(\d]|\d\)? +[$(]*\d", one) for one in prose)
