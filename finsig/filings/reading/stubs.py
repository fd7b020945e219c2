"""Tell a section with content from a stub, which only says that the item is omitted or points to it elsewhere."""

import re
from typing import Literal

from finsig.filings.items import Item
from finsig.text import shapes
from finsig.text.unchanged import says_no_change

_POINTER = re.compile(
    r"""incorporat\w+\s+(?:herein|(?:\w+\s+){0,5}by\s+(?:this\s+)?reference) | reference\s+is\s+(?:hereby\s+)?made
      | \bpages\s+(?:[a-z]+-)?\d | exhibit\s+(?:no\.\s*)?(?:13|99) | annual\s+report\s+to\s+\w*(?:holder|owner)""",
    re.I | re.X,
)
_WEAK_POINTER = re.compile(
    r"""\b(?:set\s+forth|included|contained|appears?|found|presented|submitted|filed|begins)
        \s+(?:\w+\s+)?(?:in|under|on|at|as|after)\b | \bis\s+in\s+the\b
      | \bpage\s+(?:[a-z]+-)?\d | ^\W*(?:please\s+)?(?:see|refer\s+to)\b""",
    re.I | re.X,
)
# A pointer must be about the item. A sentence that says where the financial statements are is not a pointer.
_ABOUT_ITEM = re.compile(r"information|discussion|\bitem\b|response|section|caption|review|refer|see\b|page", re.I)
_OPENS_AS_POINTER = re.compile(
    r"\W*(?:(?:the\s+)?(?:information|response)\s+(?:required|called|in|to|on|set|under|appearing)|reference)", re.I
)
_READ_WITH = re.compile(r"read\s+(?:in\s+conjunction|together|along)\s+with[^.]*", re.I)
_OMITTED = re.compile(
    r"""\b(?:omitted|exempt|inapplicable)\b | \bnot\s+(?:be\s+)?(?:applicable|required)\b | \bnothing\s+to\s+report
      | ^\W*(?:none|n/?a|reserved)\W*$ | \bno\s+(?:response|disclosure)\b""",
    re.I | re.X,
)
_NOTHING = re.compile(
    r"""\W*(?:none(?:\ to\ report)?|no|nil|n/?a|(?:removed\ and\ )?reserved|(?:intentionally\ )?omitted|inapplicable
      |not\ (?:applicable|required)|nothing\ to\ report)\W*""",
    re.I | re.X,
)
_EXCUSED = re.compile(
    r"""smaller\s+reporting\s+compan(?:y|ies)(?:\W*$ | \W+as\s+defined[^,]*$ | .*\b(?:not|omit\w*|exempt)\b)
      | \b(?:not|omit\w*|exempt)\b.*smaller\s+reporting\s+compan
      | general\s+instruction | \bno\s+(?:response|disclosure)\s+is\s+required
      | (?:item|information|disclosure)s?\b.*
        \b(?:(?:is|are|been)\s+(?:\w+ly\s+)?omitted|inapplicable|not\s+(?:applicable|required))
      | ^\W*(?:omitted|not\s+(?:applicable|required))""",
    re.I | re.X,
)
_REFERS = re.compile(
    r"""^\W*(?:please\s+)?(?:see|refer\s+to|reported\s+on|for\s+(?:a|an|more|further|additional|information|discussion))\b
      | ^(?:[\w,]+\s+){0,7}(?:information|discussion|description|response|disclosure|statements|item)s?\b.*
        \b(?:set\s+forth|included|contained|appears?|found|presented|submitted|listed|provided|described|begins?)\b
        .*\b(?:note|item|part|page|proxy|report|caption|heading|section|index|herein)""",
    re.I | re.X,
)
_NEWS = re.compile(
    r"""class\s+action | \b(?:lawsuit|suit|complaint|subpoena|concluded|(?:in)?effective|weakness|sued|served
          |received)\b
      | \balleg | \bagainst\s+(?:us|the|it)\b | ^(?:on|in)\s+[a-z]+\s+\d""",
    re.I | re.X | re.M,
)
_SENTENCE_BREAK = re.compile(r"(?<=[a-z]{2}\.)(?<!Inc\.)\s+(?=[A-Z])")
_AMOUNT = re.compile(r"\$ ?\d|\d (?:million|billion)|\d,\d{3}\b")
# Lengths in characters. A pointer may come with pages of safe-harbour wording.
_BRIEF = 700
_LONGEST_BARE_POINTER = 4000
_LONGEST_POINTER = 15_000


def stub_status(item: Item, text: str) -> Literal["elsewhere", "absent"] | None:
    """Return what kind of stub the text is, or None if it has content. Any text that reports an amount has content."""
    if len(text) > _LONGEST_POINTER or _AMOUNT.search(text):
        return None
    if item.is_brief:
        return _of_brief_item(text)
    if len(text) > _LONGEST_BARE_POINTER or item.reads_like(text):
        return "elsewhere" if _OPENS_AS_POINTER.match(text) and _points(text[:_BRIEF]) else None
    if _points(text):
        return "elsewhere"
    if len(text) > _BRIEF:
        return None
    if _OMITTED.search(text):
        return "absent"
    first_sentence = re.split(r"(?<=[a-z]{2})\.\s", _READ_WITH.sub("", text), maxsplit=1)[0]
    return "elsewhere" if _WEAK_POINTER.search(first_sentence) and _ABOUT_ITEM.search(first_sentence) else None


def _of_brief_item(text: str) -> Literal["elsewhere", "absent"] | None:
    """One sentence of a brief item may be its news, so the item is a stub only if every sentence is one."""
    if _NEWS.search(text):
        return None
    paragraphs = [one for one in text.split("\n\n") if one and (_says_nothing(one) or not shapes.is_heading(one))]
    sentences = [sentence for one in paragraphs for sentence in _SENTENCE_BREAK.split(one)]
    if not sentences:
        return "absent" if says_no_change(text) else "elsewhere" if _POINTER.search(text) else None
    if any(map(says_no_change, sentences)):
        return None
    omissions = list(map(_says_nothing, sentences))
    if all(omissions):
        return "absent"
    pointers = [_points(one) or _REFERS.search(one) for one in sentences]
    return "elsewhere" if all(map(any, zip(omissions, pointers, strict=True))) else None


def _says_nothing(sentence: str) -> bool:
    return bool(_NOTHING.fullmatch(sentence) or _EXCUSED.search(sentence))


def may_point(item: Item, text: str) -> bool:
    """Whether a text with content may still be only the introduction to a section that stands elsewhere."""
    if item.is_brief:
        return len(text) <= 2 * _BRIEF
    return len(text) <= _BRIEF or (len(text) <= _LONGEST_POINTER and _points(text[:2000]))


def quoted_captions(pointer: str) -> str:
    """A pattern for the captions that a pointer names, as in: under "Review of Operations"."""
    captions = re.findall(r"""["“]([A-Z][^"“”]{8,80}?)[,.]?["”]""", pointer[:_LONGEST_BARE_POINTER])
    return "|".join(r"\s+".join(map(re.escape, caption.split())) for caption in captions if " " in caption)


def _points(text: str) -> bool:
    return _POINTER.search(_READ_WITH.sub("", text)) is not None
