"""Undo what SRAF's cleaning does to a document that was filed in HTML.

Each tag became a space, and the line ends of the HTML source stayed. So a line that ends without a space
was only wrapped, a run of spaces is where one block closed and the next opened, and a word that had a
tag inside it, as words in small capitals do, is broken into pieces.
"""

import re

from finsig.text.markup import from_plain
from finsig.text.shapes import ends_sentence, is_unfinished, starts_lower

_TITLE_WORDS = """ITEM MANAGEMENT DISCUSSION AND ANALYSIS FINANCIAL CONDITION RESULTS OPERATIONS REVIEW RISK FACTORS
    QUANTITATIVE QUALITATIVE CONSOLIDATED STATEMENTS SELECTED DATA REPORT INDEPENDENT NOTES UNRESOLVED"""
_BROKEN_WORD = re.compile(
    "(?:{})\\b".format("|".join(f"{word[0]}(?i: ?{' ?'.join(word[1:])})" for word in _TITLE_WORDS.split()))
)
_WRAP = re.compile(r"\n(?<=\S\n)(?!(?<=\.\n) *(?:ITEM|Item|PART)\b) *+(?=\S)")
_GAP = re.compile(r"    +")


def from_stripped_html(document: str) -> str:
    text = _GAP.sub(_close_gap, _WRAP.sub(" ", from_plain(document)))
    return _BROKEN_WORD.sub(lambda word: word[0].replace(" ", ""), text)


def _close_gap(gap: re.Match[str]) -> str:
    """Replace a gap with a paragraph break, unless the sentence goes on: italics and lost symbols leave gaps too."""
    before = gap.string[max(0, gap.start() - 20) : gap.start()].rpartition("\n")[2].rstrip()
    after = gap.string[gap.end() : gap.end() + 20]
    if not before or not after.strip() or before.endswith((":", ";", "; and", "; or")):
        return "\n\n"
    goes_on = starts_lower(after) or after[0] in ",.;:)" or (after[0] == "(" and not ends_sentence(before))
    return " " if goes_on or is_unfinished(before) else "\n\n"
