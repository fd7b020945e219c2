"""Find titles that have no item's number, as an annual report to shareholders has them."""

import re
from collections.abc import Iterator
from functools import cache

from finsig.filings.reading.headings import follows_unfinished_line

_COMPANY = r"(?-i:[A-Z])[\w&.,' ]{2,40}?[ ](?:corp\.?|corporation|inc\.?|company|subsidiaries)[ ]"
ALONE = r"[.:]?(?:(?:\t|[ ]{3})[^\n]{0,100}|[ ]*)"
"""What may follow a title that stands alone on its line: nothing, or a next column that is far off."""
ANYTHING = r"[^\n]{0,100}"
_PAGE = r"(?:pages?\s+)?(?:[A-Z]-)?\d{1,3}(?:\s*[–-]\s*\d+)?"
_INDEX_ENTRY_OR_CITATION = re.compile(
    rf"(?:[\s.|]+|.*(?:\t|[|]|[.]{{3}})[\s.]*){_PAGE}(?:,\s*{_PAGE})*[\s|]*$|[,.]?[\"”]|,? [a-z]{{2,}} [a-z]"
)


def titles(pattern: str, text: str, rest: str = ALONE, span: tuple[int, int] | None = None) -> Iterator[re.Match[str]]:
    """Find lines that hold only the title and `rest`, and paragraphs that open with the title in capitals.

    A title that opens a paragraph must end with a full stop.
    """
    for line in _compiled(pattern, rest).finditer(text, *span or ()):
        if line["rest"] is None:
            stands_out = line["title"].isupper()
        else:
            in_sentence = line["title"].islower() and text[line.start() - 1] != "\n"
            stands_out = not in_sentence and not _INDEX_ENTRY_OR_CITATION.match(line["rest"])
        if stands_out and not follows_unfinished_line(text, line.start()):
            yield line


@cache
def _compiled(pattern: str, rest: str) -> re.Pattern[str]:
    start = rf"\n[ \t]*+(?=[a-z\d])(?:\d\d?[a-c]?\.[ \t]+|\d{{1,3}}[ \t]+|{_COMPANY}(?:[ \t]*item[ ]\d\.[ \t]+)?)?"
    run_in = r"(?:[ ]\(MD.A\))?\.[ ]"
    return re.compile(rf"{start}(?P<title>{pattern})(?:{run_in}(?=\S)|(?P<rest>{rest})(?=\n))", re.I | re.X)
