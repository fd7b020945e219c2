"""The item headings of a report, told apart from references to them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz import fuzz

from finsig.filings.forms import Form, Slot
from finsig.text.shapes import CONNECTIVES, ends_sentence, is_title_case

_IN_WORDS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_IN_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi"
_DIGITS = {word: str(at) for words in (_IN_WORDS, _IN_ROMAN) for at, word in enumerate(words.split(), 1)} | {"l": "1"}
_ITEM = re.compile(
    rf"""\n[ \t]*+ (?:part\s+(?:[iv]+|[12])\b[\s,.:|–—-]{{0,9}}(?:(?:other|financial)\s+information[\s,.:–—-]{{0,9}})?)?
        i\s?t\s?e\s?ms?[\s.:#]{{0,9}}(?:no\.?\s*+)?
        (?P<number>\d{{1,2}}(?!\d)|(?<=\s)(?:{"|".join(_DIGITS)})(?=a?\b))
        (?:\.?\s?\((?P<subdivision>[a-h])\)|[ .-]?(?P<letter>[a-c])\b|(?P<glued>[a-c])(?=t\b))? (?:\s?\([ti]\)|t\b)?
        (?P<also>\.?\s*+(?:and|&|,|/)\s*+(?:item\s+)?\d{{1,2}}[ .]?\(?[a-c]?\b\)?)?
        (?=(?P<gap>[\s.:)|–—-]{{0,200}}))""",
    re.I | re.X,
)
_NEARLY = 88
_RESERVED = re.compile(r"\W?(?:removed\s+and\s+)?reserved", re.I)
_REST_OF_TITLE = re.compile(r"[^\n.]{1,70}\.? *(?=\n *\n|\n [A-Z])")
# The item's first sentence may follow its title on the same line.
_RUN_IN_TEXT = re.compile(r" +(?=(?:The|We|Our|This|Not|Information|See|In|As|Reference) +(?:[a-z]|Company))")
_OPENS_SENTENCE = re.compile(r"[.:–— -]+(?:None\b|N/A|Not |[A-Z][a-z]*,? (?:[a-z]{2}|Company\b))")
_LINE_BREAK = re.compile(r"\s{1,50}")
# Text that, right after a title, shows that the title is a citation and not a heading.
_CITED = re.compile(
    r"""[,.]?["”] | [ ,]+(?!(?:and|of|or|for)\b)[a-z]{2} | \s+(?:of|in|to)\s+(?:this|our|the\s+Company)
      | [ ,]+(?:for|and)\s+(?:[a-z]|Note|Item) | (?:[ ,–—-]*|\s*\()(?i:continued|cont\W?d)\b(?![ ][a-z])
      | [ ]?[–—-][ ]?[A-Z][^."“”\n]{0,80}[,.]?["”]""",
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
    """The end of the title."""
    number: str
    subject: str | None
    """The item that the title names, whatever the heading's number: "7" for an MD&A under Item 6."""
    combined: bool = False
    """Whether the heading stands for two items, as "Items 7 and 7A" does."""

    @property
    def digits(self) -> int:
        return int(self.number.rstrip("ABCDEFGH") or 0)


def item_headings(text: str, form: Form) -> list[Heading]:
    """Every item heading that has a title and starts a line, in order. The text's first line is not searched."""
    headings = list(_numbered(text, form))
    if form.divider:
        dividers = re.finditer(rf"\n[ \t]*+{form.divider}[. ]*(?=\n)", text, re.I)
        starts = {line.start(): line.end() for line in dividers if _opens_line(text, line.start())}
        numbered = {heading.start for heading in headings}
        headings += [Heading(start, end, "", None) for start, end in starts.items() if start not in numbered]
    return sorted(headings, key=lambda heading: heading.start)


def _numbered(text: str, form: Form) -> Iterator[Heading]:
    for match in _ITEM.finditer(text):
        digits = _DIGITS.get(match["number"].lower(), match["number"])
        number = digits + (match["subdivision"] or match["letter"] or match["glued"] or "").upper()
        numbers = {number, digits} if match["subdivision"] else {number}
        slots = [slot for slot in form.slots if not numbers.isdisjoint(slot.numbers)]
        if _opens_line(text, match.start()) and (title := _title(text, match, number, slots, form)):
            subject, end = title
            is_subdivision = bool(match["subdivision"]) and subject is None
            yield Heading(match.start(), end, digits if is_subdivision else number, subject, bool(match["also"]))


def _title(
    text: str, match: re.Match[str], number: str, slots: list[Slot], form: Form
) -> tuple[str | None, int] | None:
    """Return the subject and the end of the title after an item's number, or None if it is missing or only cited.

    `slots` are those that may have the number. A title that belongs to none of them has no subject.
    """
    start, same_line = match.end("gap"), "\n" not in match["gap"]
    if not same_line and _ITEM.match(text, text.rfind("\n", match.end(), start)):
        return None  # It is a running header above the heading, or the heading of an item without a title.
    line = _RUN_IN_TEXT.split(text[start : start + 200].partition("\n")[0])[0]
    is_plain = bool(line) and not line[0].islower() and not _CITATION.search(line[:110])
    for slot in (*slots, *form.slots):
        if title := slot.item.title_pattern.match(text, start):
            end = (
                _end_of_short_title(text, title.end(), is_plain)
                if slot.item.is_brief
                else _end_of_title(text, title.end())
            )
            return None if end is None else (slot.item.number if slot in slots else None, end)
    if is_plain and _RESERVED.match(text, start):
        return next((slot.item.number for slot in slots if slot.numbers[0] == number), None), start
    if not (is_plain and line[0].isalpha() and is_title_case(line)):
        return None
    below = _LINE_BREAK.match(text, start + len(line))
    for slot in slots:
        if number in slot.hints and re.search(slot.hints[number], line, re.I):
            return slot.item.number, start + len(line)
        # The company's name may stand between the number and the title.
        if same_line and below and slot.hints and (title := slot.item.title_pattern.match(text, below.end())):
            return slot.item.number, title.end()
    misspelt = (slot.item for slot in slots if slot.numbers[0] == number and slot.item.is_brief)
    subject = next((item.number for item in misspelt if _is_nearly(line, item.name)), None)
    return (subject, start + len(line)) if same_line or subject else None


def _is_nearly(line: str, name: str) -> bool:
    """Whether the line has an item's name, apart from a slip or a space inside a word."""
    letters, wanted = (re.sub("[^a-z]", "", text.lower()) for text in (line, name))
    return len(letters) >= len(wanted) - 1 and fuzz.partial_ratio(wanted, letters) >= _NEARLY


def _end_of_title(text: str, end: int) -> int | None:
    if not _CITED.match(text, end):
        return end
    # The title may just be longer than usual: "… for the years ended December 31".
    rest = _REST_OF_TITLE.match(text, end)
    return rest.end() if rest and not _CITATION.search(rest[0]) else None


def _end_of_short_title(text: str, end: int, is_plain: bool) -> int | None:
    """A title of a word or two opens many a sentence and citation, so its whole line must look like a heading."""
    rest = text[end : end + 200].partition("\n")[0]
    if _OPENS_SENTENCE.match(rest) and not re.match(r'[^"“]*["”]', rest[:60].replace("“", '"')):
        return end
    if not is_plain:
        return None
    return end + len(rest) if is_title_case(rest) and not ends_sentence(rest[:-1]) and len(rest) < 120 else end


def _opens_line(text: str, newline: int) -> bool:
    return not follows_unfinished_line(text, newline)


def follows_unfinished_line(text: str, newline: int) -> bool:
    """Whether the line after this newline merely continues a sentence."""
    before = text[max(0, newline - 300) : newline]
    line = before.rstrip().rpartition("\n")[2].strip()
    if not line:
        return False
    if line.split()[-1] in CONNECTIVES or line[-1] in "“(" or line.lower().endswith((" see", "part ii,", "part i,")):
        return True
    if text[newline - 1 : newline + 2] == " \n ":
        return False  # In SRAF's text, this is where one block of HTML closed and the next opened.
    is_wrapped = bool(before.rpartition("\n")[2].strip()) and 45 < len(line) < 150
    return is_wrapped and (line[-1].isalpha() or line[-1] == ",") and not is_title_case(line)
