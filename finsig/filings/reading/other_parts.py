"""Where the parts of a report begin that are no item's discussion: by their titles, or else by their own wording."""

import re
from collections.abc import Iterator

from finsig.filings.reading.titles import titles
from finsig.text.shapes import has_prose, is_prose

_QUALIFIED = r"(?:(?:unaudited|interim|condensed|consolidated|combined|comparative)\s+)*"
_REMARK = r"(?:[ ]\([^\n]{1,60}\) | [ ]?[–—-][ ]?(?:unaudited|[A-Z][\w& ]{2,30}LLP))?"
_MANAGEMENT = r"management\W?\s?s?"
SIGNATURES = r"signatures? | exhibit\s+index | index\s+(?:to|of)\s+exhibits"
NOTES = rf"{_QUALIFIED}notes?\s+to\s+(?:the\s+)?{_QUALIFIED}(?:financial\s+)?statements"
AFTER_NOTES = rf"{SIGNATURES} | report\s+of\s+independent[\w ]{{0,60}} | schedule\s+I+\b[^\n]{{0,60}}"
_CLOSING = rf"""(?: {NOTES} | financial\s+notes
    | (?:note\s+(?:1|a|one)|1)[\s.:–—-]+(?:summary\s+of\s+)?(?:significant\s+|major\s+)?accounting\s+policies
    | {_QUALIFIED}consolidated\s+{_QUALIFIED}financial\s+statements
    | {_QUALIFIED}financial\s+statements\s+and\s+(?:supplement\w+\s+\w+|notes)
    | (?:reports?|opinion)\s+of\s+(?:management|(?:[\w&,. ]{{3,30}}\s)?independent|[\w& ]{{3,30}}\sLLP)[\w ]{{0,60}}
    | (?:independent\s+)?(?:public\s+)?(?:auditor|accountant)\W?s?\W?\s+(?:review\s+)?(?:report|opinion)
    | {_MANAGEMENT}\s+(?:annual\s+)?(?:reports?|(?:statement\s+of\s+)?(?:financial\s+)?responsibilit\w+)
      (?:\s+(?:on|for|to)\s[\w ]{{0,50}})?
    | (?:statement\s+of\s+|report\s+o[nf]\s+)?(?:{_MANAGEMENT}\s+|financial\s+)?responsibilit\w+\s+for\s+
      (?:the\s+)?(?:consolidated\s+)?financial\s+(?:statements|reporting)
    | (?:letter\s+)?to\s+(?:our|the)\s+(?:fellow\s+)?(?:share|stock)\s?(?:holder|owner)s
    | signatures ){_REMARK}"""
_INDEX = rf"index\s+to\s+(?:the\s+)?{_QUALIFIED}(?:financial\s+)?statements{_REMARK}"
_INDEX_ENTRY = re.compile(r"balance\s+sheet|statements?\s+of|report\s+of", re.I)
_SUBJECT = r"""(?:comprehensive\s+)?(?:earnings|income|operations|cash\s+flows?)|financial\s+(?:condition|position)"""
_STATEMENT = rf"""(?:statement\s+\d\s+)?{_QUALIFIED}(?: balance\s+sheets? | (?:{_SUBJECT})\s+statements?
    | statements?\s+of\s+(?:consolidated\s+)?(?:{_SUBJECT})(?:\s+and\s[\w ]{{5,30}})?
    | consolidated\s+(?:results\s+of\s+operations|financial\s+position) ){_REMARK}"""
_UNDER_STATEMENT = re.compile(
    r"(?:See|SEE|Refer\s+to|The|THE)\s+(?i:(?:the\s+)?(?:accompanying\s+(?:\w+\s+){0,3}notes|notes\s+to))|(?i:integral\s+part\s+of\s+th)"
)
_TOO_FAR_UNDER = 12_000
_YEARS = r"(?:five|six|seven|ten|eleven|\d+).year"
_SHARES = r"(?:common\s+|capital\s+)?(?:stock|shares?)"
_SUPPLEMENT = rf"""(?: (?:{_YEARS}\s+(?:summary\s+of\s+)?)?(?:consolidated\s+)?
      selected\s+(?:\w+\s+){{0,2}}financial\s+(?:and\s+\w+\s+)?(?:data|information)
    | (?:\w+\s+)?{_YEARS}\s+(?:\w+\s+){{0,2}}(?:summary|review|record|comparison|highlights|history|data|statistics)
    | (?:\w+\s+){{0,3}}quarterly\s+(?:[\w,]+\s+){{0,4}}(?:results?|data|information|summary|prices?|statistics)
    | (?:historical|financial|statistical)\s+(?:summary|highlights) | other\s+financial\s+data
    | {_SHARES}\s+(?:\w+\s+){{0,2}}(?:prices?|information|data|performance|listing)
    | price\s+range | performance\s+graph
    | market\s+(?:prices?|information|for\s+(?:the\s+|our\s+)?(?:\w+\W?s\s+)?common)
    | dividends?\s+and\s+(?:market|stock|price)
    | (?:corporate|investor|(?:share|stock)\s?(?:holder|owner)\W?s?\W?)\s+(?:information|directory|data|return)
    | board\s+of\s+directors | directors\s+and\s+\w*\s?officers | (?:executive|corporate)\s+officers
    | (?:[\w ]{0, 60}\s)?controls\s+and\s+procedures
    ) (?:[ ](?:and|of|on|for|&)[ ][\w&,'’ ]{{3,50}})?{_REMARK}"""
# What only an auditor writes, and what only stands under a statement.
_CLOSING_WORDS = re.compile(
    r"""We\s+have\s+(?:audited|(?:examined|reviewed)\s+the\s+accompanying)\b
      | In\s+our\s+opinion,\s+(?:based[^,]{0,80},\s+)?the\s[^.]{0,600}present\s+fairly""",
    re.X,
)
_SUPPLEMENT_WORDS = re.compile(
    r"""(?:is|are)\s+responsible\s+for\s[^.]{0,80}(?:integrity|preparation|establishing)[^.]{0,120}financial
      | (?:prepared\s+by|responsibility\s+of)\s+(?:\S+\s+){0,3}management\b
      | (?:were|had)\s+(?:\S+\s+){1,4}(?:registered\s+\w*holders|\w*(?:holders|owners)\s+of\s+record)
      | (?i:disclosure\s+controls\s+and\s+procedures)
      | under\s+the\s+(?:ticker\s+|trading\s+)?symbol""",
    re.X,
)
_PARAGRAPH_BREAK = re.compile(r"\n *\n| \n ")


def closing_parts(text: str, span: tuple[int, int]) -> Iterator[int]:
    """Where the notes, the reports of the auditor or of management, a letter or the signatures begin."""
    yield from (title.start() for title in titles(_CLOSING, text, span=span))
    for title in titles(_INDEX, text, span=span):  # Some reports have a link with this title on every page.
        if len(_INDEX_ENTRY.findall(text, title.end(), title.end() + 600)) > 1 and not has_prose(
            text, title.end(), title.end() + 200
        ):
            yield title.start()
    yield from (_paragraph_at(text, words.start()) for words in _CLOSING_WORDS.finditer(text, *span))


def statements(text: str, span: tuple[int, int]) -> Iterator[int]:
    """Where financial statements begin. An MD&A may discuss one under its title, but the statement has no prose."""
    for title in titles(_STATEMENT, text, span=span):
        footer = _UNDER_STATEMENT.search(text, title.end(), title.end() + _TOO_FAR_UNDER)
        if footer and not any(map(is_prose, _paragraphs(text, title.end(), _paragraph_at(text, footer.start())))):
            yield title.start()


def supplements(text: str, span: tuple[int, int]) -> Iterator[int]:
    """Where selected or quarterly data, stock prices and the like begin. Some MD&As have these inside them."""
    yield from (title.start() for title in titles(_SUPPLEMENT, text, span=span))
    for words in _SUPPLEMENT_WORDS.finditer(text, *span):
        start = _paragraph_at(text, words.start())
        if not has_prose(text, _paragraph_at(text, max(0, start - 2)), start):  # It is the first under a heading.
            yield start


def _paragraph_at(text: str, offset: int) -> int:
    """The offset of the line break before the paragraph."""
    breaks = [line.end() for line in _PARAGRAPH_BREAK.finditer(text, max(0, offset - 2000), offset)]
    return text.rfind("\n", 0, breaks[-1] if breaks else offset)


def _paragraphs(text: str, start: int, end: int) -> Iterator[str]:
    """The paragraphs that have running words and no figures in columns."""
    for paragraph in _PARAGRAPH_BREAK.split(text[start:end]):
        if has_prose(paragraph, 0, len(paragraph)) and not re.search(r"\t|\S {3,}[$(\d]|\d\)? +[$(]*\d", paragraph):
            yield paragraph
