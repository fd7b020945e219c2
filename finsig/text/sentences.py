"""Stage 0 of Ju et al.: a section's paragraphs, cut into sentences by spaCy."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

from finsig.text import shapes
from finsig.text.lexicon import word_set

if TYPE_CHECKING:
    from spacy.language import Language

_ABBREVIATIONS = word_set(
    """No. Nos. no. Inc. INC. Corp. CORP. Co. CO. Cos. Ltd. LTD. Pty. Pte. Bhd. L.P. L.L.C. L.L.P. N.A. N.V. B.V.
    S.A. S.p.A. p.l.c. U.S. U.K. U.S.A. U.S.C. approx. Approx. vs. Vs. v. etc. al. cf. sq. ft. lbs. oz. Sec. Reg.
    Rev. Proc. Stat. Cir. Civ. Dept. Ft. Jr. Sr. Sept. Ph.D."""
)
# After an abbreviation, the full stop also ends the sentence only if one of these words follows it.
_OPENERS = word_set(
    """The This These Those That There It Its We Our In On At As For If During A An However Accordingly Also
    Additionally Because Although While When Under With Such Any All See Refer Management Net Total Based Since To
    They"""
)
_OPENER = rf"(?:{'|'.join(sorted(_OPENERS))})\b(?![.-])"
_BEFORE_OPENER = re.compile(rf"\.[\"”’)]* (?={_OPENER})")
# The full stop of these names may end the sentence too. After "U.S.", a name such as "Treasury" may go on.
_AFTER_NAME = re.compile(
    r"""\b(?:Inc|Corp|Co|Ltd|L\.P|L\.L\.C|N\.A|N\.V|S\.A|(?:Regulation|Series|Class|Schedule|Part|Phase)\ [A-Z])\.
        \ (?=[A-Z][a-z]+\ )
      | \bthe\ U\.[SK]\.\ (?!States|Congress|Airways)
        (?=(?:[A-Z][a-z]+s|Revenue|Income|Cash|Demand|Growth|Volume|Operating|Gross)\ )""",
    re.X,
)
_CLAUSE_START = re.compile(r"[a-z]{3}\. |\b(?:that|because|which|when|if|while|although)\b")
_CITED_NUMBER = re.compile(r"\b(?:Items?|ITEM|Notes?|NOTE|Part|No) ?(?:\d{1,2}[A-C]?|[IV]+|[A-Z])\. $")
_MAY_END = re.compile(r"[.!?][^\w ]* ")
_NO_WORD = re.compile(r"(?<!\S)\S{200,}")
_ROW_END = re.compile(r"[\d)] [A-Z][a-z]")
_PARAGRAPH = re.compile(r"[^\n]+")
_MARKER = re.compile(rf"(?:{shapes.BULLET} *|o )?(?:{shapes.LEADING_NUMBER.pattern})?")
_RUN_IN = re.compile(r"([A-Z][^.:—–]{2,70}?): (?=[A-Z][a-z]*\b)")
_SHORT_ITEM = 5
"""A list item with fewer words than this says nothing alone, so it joins the segment that leads into it."""
_LONGEST_PARAGRAPH = 100_000


@dataclass(frozen=True, slots=True)
class Segment:
    start: int
    end: int
    heading: str | None


def segment(text: str) -> list[Segment]:
    """Split a text with one paragraph per line into sentences, each with the sub-heading above it."""
    segments: list[Segment] = []
    heading, in_list = None, False
    for paragraph in _PARAGRAPH.finditer(text):
        if shapes.is_heading(paragraph[0]) and not (in_list and paragraph[0].endswith(".")):
            if _is_cut_off(text, segments, paragraph.start()):
                segments[-1] = replace(segments[-1], end=paragraph.end())
            elif not shapes.is_table_header(paragraph[0]):
                heading = paragraph[0].rstrip(".: ")
            in_list = False
            continue
        start = _MARKER.match(text, paragraph.start(), paragraph.end()).end()  # type: ignore[union-attr]
        if in_list and len(text[start : paragraph.end()].split()) < _SHORT_ITEM:
            segments[-1] = replace(segments[-1], end=paragraph.end())
        else:
            spans = list(sentences(text, start, paragraph.end()))
            if run_in := _run_in_heading(text, spans):
                heading, spans = run_in
            kept = [Segment(*span, heading) for span in spans if _is_sentence(text[slice(*span)])]
            segments += kept
            in_list = bool(kept) and kept[-1].end == paragraph.end()
        in_list = in_list and not shapes.ends_sentence(paragraph[0])
    return _with_one_spelling(segments)


def _is_cut_off(text: str, segments: list[Segment], start: int) -> bool:
    """Whether the last segment, such as a wrapped bullet, breaks off in mid-phrase just before `start`."""
    if not segments or start - segments[-1].end > len("\n\n"):
        return False
    last_word = text[segments[-1].start : segments[-1].end].rsplit(None, 1)[-1]
    return last_word in shapes.CONNECTIVES - {"and", "or"}


def _with_one_spelling(segments: list[Segment]) -> list[Segment]:
    """A heading that stands in two letter cases takes its first spelling, or its first that is not all capitals."""
    spellings: dict[str, str] = {}
    for heading in sorted((one.heading for one in segments if one.heading), key=str.isupper):
        spellings.setdefault(heading.casefold(), heading)
    return [replace(one, heading=one.heading and spellings[one.heading.casefold()]) for one in segments]


@cache
def _pipeline() -> "Language":
    # spaCy imports torch if it can, which costs each worker two seconds and 300 MB, and is of no use here.
    hidden = [name for name in ["torch"] if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import spacy
    finally:
        for name in hidden:
            del sys.modules[name]

    nlp = spacy.blank("en")
    for abbreviation in sorted(_ABBREVIATIONS):
        nlp.tokenizer.add_special_case(abbreviation, [{"ORTH": abbreviation}])  # type: ignore[union-attr]
    nlp.add_pipe("sentencizer")
    return nlp


def sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the span of each sentence in one paragraph. Its words must be separated by single spaces."""
    for first, following in pairwise([0, *_later_starts(text[start:end]), end - start + 1]):
        yield start + first, start + following - 1


@lru_cache(maxsize=4000)  # Many paragraphs stood word for word in the year before.
def _later_starts(paragraph: str) -> list[int]:
    if not _MAY_END.search(paragraph):
        return []
    # spaCy's tokenizer takes quadratic time over a run of characters without a space.
    paragraph = _NO_WORD.sub(lambda run: "x" * len(run[0]), paragraph)
    starts = {match.end() for match in _BEFORE_OPENER.finditer(paragraph)}
    starts |= {match.end() for match in _AFTER_NAME.finditer(paragraph) if _is_between_clauses(paragraph, match.end())}
    for offset in range(0, len(paragraph), _LONGEST_PARAGRAPH):
        for sentence in list(_pipeline()(paragraph[offset : offset + _LONGEST_PARAGRAPH]).sents)[1:]:
            # spaCy leaves an opening quote or bracket with the sentence before.
            boundary = paragraph.rfind(" ", 0, offset + sentence.start_char) + 1
            if boundary and _opens_sentence(
                paragraph[max(0, boundary - 20) : boundary], paragraph[boundary : boundary + 30]
            ):
                starts.add(boundary)
    return sorted(starts)


def _is_between_clauses(paragraph: str, offset: int) -> bool:
    """Whether a verb stands before the offset, in its sentence, and another soon after it: "in the U.S. Sales fell"."""
    before = _CLAUSE_START.split(paragraph[max(0, offset - 300) : offset])[-1]
    after = takewhile(str.islower, paragraph[offset : offset + 80].split()[1:4])
    return shapes.has_verb(before) and shapes.has_verb(" ".join(word for word in after if word != "based"))


def _opens_sentence(before: str, after: str) -> bool:
    if not shapes.ends_sentence(before) or shapes.starts_lower(after.removeprefix("(") or "(") or after[0] in ",;:).":
        return False
    return not _CITED_NUMBER.search(before)


def _run_in_heading(text: str, spans: list[tuple[int, int]]) -> tuple[str, list[tuple[int, int]]] | None:
    """Split a heading that opens the paragraph, as in "Goodwill. We test…", from the sentences after it."""
    start, end = spans[0]
    if len(spans) > 1 and shapes.is_heading(text[start:end]):
        return text[start:end].rstrip(". "), spans[1:]
    label = _RUN_IN.match(text, start, end)
    if label and shapes.is_heading(f"{label[1].strip()}:") and shapes.is_prose(text[label.end() : end]):
        return label[1].strip(), [(label.end(), end), *spans[1:]]
    return None


def _is_sentence(text: str) -> bool:
    words = len(re.findall(r"[^\W\d_]{2,}", text))
    if words < 2 or shapes.adjacent_figures(text) >= 3:
        return False
    if not shapes.ends_sentence(text) and sum(map(shapes.is_figure, text.split())) > max(3, words / 5):
        return shapes.adjacent_figures(text) == 0 and len(_ROW_END.findall(text)) < 3
    return words >= 4 or shapes.has_verb(text) or text.endswith(":")
