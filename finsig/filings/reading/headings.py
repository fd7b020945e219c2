"""The item headings of an annual report, told apart from references to them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from finsig.filings.items import ITEMS
from finsig.text.shapes import CONNECTIVES, is_title_case

# The first words of the titles of the items that finsig does not read.
_OTHER_TITLE = re.compile(
    r"""(?:description\s+of\s+|our\s+)?(?:business|propert) | unresolved | cybersecurity | legal\s+proc
      | submission\s+of | mine\s+safety | \W?(?:removed\s+and\s+)?reserved | market\s+(?:for|price|risk)
      | (?:consolidated\s+)?selected | qua[nl]\w+ative | (?:index\s+to\s+)?(?:consolidated\s+)?financial\s+stat
      | changes?\s+in | disagreements | controls\s+and | other\s+information | directors | exhibits""",
    re.I | re.X,
)
_TITLES = {item.number: re.compile(item.title, re.I | re.X) for item in ITEMS.values()}
_ITEM = re.compile(
    r"""\n[ \t]*+ (?:part\s+[iv]+\b[\s,.:–—-]{0,9})?
        i\s?t\s?e\s?ms?\s{0,9}(?:no\.?\s*+)?
        (?P<number>\d{1,2}|vii)(?!\d) (?:[ .-]?\(?(?P<letter>[a-c])\b\)?)?
        (?P<also>\.?\s*+(?:and|&|,|/)\s*+(?:item\s+)?\d{1,2}[ .]?\(?[a-c]?\b\)?)?
        (?=(?P<gap>[\s.:)|–—-]{0,200}))""",
    re.I | re.X,
)
_REST_OF_TITLE = re.compile(r"[^\n.]{1,70}\.? *(?=\n *\n|\n [A-Z])")
# The item's first sentence may follow its title on the same line.
_RUN_IN_TEXT = re.compile(r" +(?=(?:The|We|Our|This|Not|Information|See|In|As|Reference) +(?:[a-z]|Company))")
_LINE_BREAK = re.compile(r"\s{1,50}")
# Text that, right after a title, shows that the title is a citation and not a heading.
_CITED = re.compile(
    r"""[,.]?["”] | [ ,]+(?!(?:and|of|or|for)\b)[a-z]{2} | \s+(?:of|in|to)\s+(?:this|our|the\s+Company)
      | [ ,]+(?:for|and)\s+(?:[a-z]|Note|Item) | (?:[ ,–—-]*|\s*\()(?i:continued|cont\W?d)\b(?![ ][a-z])""",
    re.X,
)
_CITATION = re.compile(
    r"""^[^."“]*(?:\.?["”] | \b(?:of\s+this|in\s+this|herein|below|above|for\s+(?:a|more|further|additional)
        | (?i:continued|cont\W?d) | is | are | contains | describes | discusses | includes | provides | sets)\b)""",
    re.X,
)


@dataclass(frozen=True)
class Heading:
    start: int
    end: int
    """The end of the title for an item that finsig reads, and the start of the title for any other."""
    number: str
    subject: str | None
    """The item that the title names, whatever the heading's number: "7" for an MD&A under Item 6."""
    combined: bool
    """Whether the heading stands for two items, as "Items 7 and 7A" does."""


def item_headings(text: str) -> Iterator[Heading]:
    """Yield every item heading that has a title and starts a line. The text's first line is not searched."""
    for match in _ITEM.finditer(text):
        number = match["number"].upper().replace("VII", "7") + (match["letter"] or "").upper()
        if not follows_unfinished_line(text, match.start()) and (title := _title(text, match, number)):
            subject, end = title
            yield Heading(match.start(), end, number, subject, combined=bool(match["also"]))


def _title(text: str, match: re.Match[str], number: str) -> tuple[str | None, int] | None:
    """Return the subject and the end of the title after an item's number, or None if it is missing or only cited."""
    title_start = match.end("gap")
    for subject, pattern in _TITLES.items():
        if title := pattern.match(text, title_start):
            if not _CITED.match(text, title.end()):
                return subject, title.end()
            # The title may just be longer than usual: "… for the years ended December 31".
            rest = _REST_OF_TITLE.match(text, title.end())
            return (subject, rest.end()) if rest and not _CITATION.search(rest[0]) else None
    line = _RUN_IN_TEXT.split(text[title_start : title_start + 200].partition("\n")[0])[0]
    if not line or line[0].islower() or _CITATION.search(line[:110]):
        return None
    same_line = "\n" not in match["gap"]
    if _OTHER_TITLE.match(text, title_start):
        return None, title_start
    if not (line[0].isalpha() and is_title_case(line)):
        return None
    for item in ITEMS.values():
        if number in item.hints and re.search(item.hints[number], line, re.I):
            return item.number, title_start + len(line)
    # The company's name may stand between the number and the title.
    below = _LINE_BREAK.match(text, title_start + len(line))
    if same_line and number in ITEMS and below and (title := _TITLES[number].match(text, below.end())):
        return number, title.end()
    return (None, title_start) if same_line else None


def follows_unfinished_line(text: str, newline: int) -> bool:
    """Whether the line after this newline merely continues a sentence."""
    before = text[max(0, newline - 300) : newline]
    line = before.rstrip().rpartition("\n")[2].strip()
    if not line:
        return False
    if line.split()[-1] in CONNECTIVES or line[-1] in "“(" or line.lower().endswith((" see", "part ii,")):
        return True
    if text[newline - 1 : newline + 2] == " \n ":
        return False  # In SRAF's text, this is where one block of HTML closed and the next opened.
    is_wrapped = bool(before.rpartition("\n")[2].strip()) and 45 < len(line) < 150
    return is_wrapped and (line[-1].isalpha() or line[-1] == ",") and not is_title_case(line)


def foreign_heading(item: str, text: str) -> str | None:
    """The first heading of another item in an item's text. Item 7A may be part of the MD&A."""
    text = f"\n{text}\n"
    for heading in item_headings(text):
        if heading.subject != item and heading.number not in (item, f"{item}A"):
            return text[heading.start : heading.start + 80].strip().partition("\n")[0]
    return None
