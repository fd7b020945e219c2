"""From a section's lines to its prose: paragraphs rejoined, tables and page furniture dropped."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

from finsig.filings.reading import flattened
from finsig.filings.reading.furniture import furniture
from finsig.text import shapes
from finsig.text.shapes import BULLET, LEADING_BULLET, LEADING_NUMBER

_RULE = re.compile(r"[-=_*~+|—–. \t]*")
_COLUMN = re.compile(r"\S(?: {4}|\.{4}|(?: \.){3})[ .]{0,200}+[$(]* *+(?:\d[\d,.]*+[)%]*|--?)(?:  |$)")
_YEAR_COLUMNS = re.compile(r"\b(?:19|20)\d\d +(?:19|20)\d\d\b")
_ENDS_IN_AMOUNT = re.compile(r" (?!(?:19|20)\d\d$)[$(]*\d[\d,.]*[ %)x]*$")
_AMOUNT_IN_WORDS = re.compile(r"\$ ?[\d.,]+(?: [a-z]+){2}")
_WIDE_GAP = re.compile(r"\S {6,}+\S")
_COLUMN_LABEL = re.compile(
    r"""^\W*(?:(?:amounts|dollars|\$|all\s+amounts)\s+)?(?:in\s+)?(?:thousands|millions|billions)\b
      | ^(?:for\s+the\s+)?(?:fiscal\s+)?(?:years?|quarters?|\w+\s+months)(?:\s+end(?:ed|ing)(?:\s+\w+\s+\d+)?)?\W*$
      | ^(?:as\s+of\s+|at\s+)?[a-z]+\s+\d\d?,?(?:\s+\d{4})?$
      | ^\(.*[^.]\)$""",
    re.I | re.X,
)
_WIDEST_WRAP, _LIST_INDENT = 150, 12
_LONGEST_INTERRUPTION, _MOST_FOOTNOTES = 200, 16
_FOOTNOTE = re.compile(r"(?:\(?\d{1,2}\)?|\([a-z]\)|[*†‡]+) ?[A-Z]")


class _Line(NamedTuple):
    text: str
    indent: int
    set_off: bool
    """Whether a blank line or a ruled line stands above this line."""


@dataclass(slots=True)
class _Block:
    lines: list[str]
    is_table: bool = False
    is_furniture: bool = False

    @property
    def text(self) -> str:
        return _join(self.lines)


def reflow(section: str) -> str:
    """The section's headings and paragraphs, each on one line, with a blank line between them."""
    paragraphs: list[list[str]] = []
    between: list[_Block] = []
    last = ""
    blocks = _with_footnotes_last(_blocks(list(_lines(section))))
    for index, block in enumerate(blocks):
        if block.is_table or block.is_furniture:
            between.append(block)
            continue
        text = block.text
        if last and _resumes(paragraphs[-1], between, text):
            paragraphs[-1].append(text)
            between, last = [], text
        elif _is_label(text, last if not between else "") and not _goes_on_below(text, blocks, index):
            between.append(block)
        else:
            paragraphs += [[label] for label in _kept_labels(between, last)]
            paragraphs.append([text])
            between, last = [], text
    return "\n\n".join(map(_join, paragraphs))


def _join(parts: Sequence[str]) -> str:
    """Join wrapped lines. A word that was broken at its hyphen is made whole."""
    if len(parts) == 1:
        return " ".join(parts[0].split()) if "  " in parts[0] or "\t" in parts[0] else parts[0].strip()
    ends = (
        part if part[-1] == "-" and part[-2:-1].isalnum() and not following.startswith(("and ", "or ")) else f"{part} "
        for part, following in pairwise([*parts, ""])
    )
    return " ".join("".join(ends).split())


def _lines(section: str) -> Iterator[_Line]:
    set_off = True
    for line in section.split("\n"):
        if not line or (_RULE.fullmatch(line) and line.strip() != "."):
            set_off = True
        else:
            indent = len(line) - len(line.lstrip())
            for part in flattened.parts(line.strip()):
                yield _Line(part, indent, set_off)
                set_off = True
            set_off = False


def _wrap_width(lines: Sequence[_Line]) -> int | None:
    """Return the width at which the lines were wrapped, or None if each line is a whole paragraph."""
    lengths = [len(line.text) for line in lines if len(line.text) > 40 and "\t" not in line.text]
    if sum(length for length in lengths if length > _WIDEST_WRAP) * 2 >= sum(lengths):
        return None
    continued = sum(shapes.starts_lower(line.text) and not line.set_off for line in lines)
    return sorted(lengths)[len(lengths) // 2] if continued > len(lengths) / 10 else None


def _blocks(lines: Sequence[_Line]) -> Iterator[_Block]:
    """Group the lines by their layout into paragraphs, headings, table rows and page furniture."""
    width = _wrap_width(lines)
    furniture_lines = furniture([line.text for line in lines])
    block, above, marker = None, None, ""
    for index, line in enumerate(lines):
        text = line.text
        if shapes.LIST_MARKER.fullmatch(text) and (line.set_off or len(text) == 1):
            marker = f"{BULLET if len(text) == 1 else text} "
            continue
        if block and above and not marker and _wraps(block, above, line, width, index in furniture_lines):
            block.lines.append(text)
        else:
            if block:
                yield block
            text = marker + text
            bullet = LEADING_BULLET.match(text)
            block = _Block([f"{BULLET} {text[bullet.end() :]}" if bullet and text[0] != "o" else text])
            block.is_furniture = index in furniture_lines
            block.is_table = not block.is_furniture and _is_row(line.text)
        above, marker = line, ""
    if block:
        yield block


def _is_row(line: str) -> bool:
    if "\t" in line or not any(map(str.isalpha, line)):
        return True
    if shapes.ends_sentence(line) and not line.endswith(".."):
        return False
    has_gap = "    " in line or "..." in line or ". ." in line
    if has_gap and (_COLUMN.search(line) or _WIDE_GAP.search(line, _LIST_INDENT)):
        return not _is_justified(line)
    figures = shapes.adjacent_figures(line)
    if not figures or (figures < 3 and shapes.states_something(line)):
        return False
    if _YEAR_COLUMNS.search(line) and not shapes.has_verb(line):
        return True
    return figures >= 3 or shapes.is_figure(line.rstrip("%) ").rsplit(None, 1)[-1].rstrip(","))


def _is_justified(line: str) -> bool:
    """Justified text has wide gaps too, but it is mostly words in lower case, to the end of the line."""
    words = line.split()
    return words[-1].islower() and sum(map(str.islower, words)) > 0.6 * len(words) and not shapes.adjacent_figures(line)


def _wraps(block: _Block, above: _Line, line: _Line, width: int | None, is_furniture: bool) -> bool:
    """Whether `line` goes on where the line above it stopped."""
    if block.is_table or block.is_furniture or line.set_off or "\t" in line.text:
        return False
    last, text = above.text, line.text
    unfinished = shapes.is_unfinished(last) and not last.endswith(("; and", "; or"))
    if is_furniture or _is_row(text):
        # Within a sentence, a line may well hold nothing but figures.
        in_sentence = len(last) > 40 and not shapes.ends_sentence(last) and last[-1] != ":"
        figures_only = shapes.adjacent_figures(text) < 2 and not _COLUMN.search(text)
        closes = shapes.ends_sentence(text) or text.endswith(":")
        return in_sentence and figures_only and (closes or (unfinished and bool(width)))
    closed = shapes.ends_sentence(last) or last.endswith((":", ";", "; and", "; or", ", and"))
    if shapes.is_bulleted(text) or ((closed or line.indent > above.indent) and _starts_item(text)):
        return False
    if text[0] in ",.;:)" or unfinished:
        return True
    if width is None:
        abbreviated = last[-1] == "." and not text.endswith((";", "; and"))
        in_prose = not shapes.is_bulleted(block.lines[0]) and len(last) > 40
        return shapes.starts_lower(text) and in_prose and (abbreviated or not closed)
    if shapes.starts_lower(text):
        return True
    full = len(last) + len(text.split(None, 1)[0]) >= 0.8 * width
    if closed:
        return full and (line.indent <= above.indent + 1 or shapes.is_bulleted(block.lines[0]))
    if len(block.lines) == 1 and shapes.is_title_case(last) and shapes.is_heading(last):
        return full and (shapes.is_title_case(text) or not last.isupper()) and line.indent <= above.indent
    return full or len(block.lines) > 1 or shapes.has_verb(last) or not text[0].isupper()


def _starts_item(text: str) -> bool:
    return bool(LEADING_BULLET.match(text) or LEADING_NUMBER.match(text))


def _with_footnotes_last(blocks: Iterable[_Block]) -> list[_Block]:
    """Move the footnotes at the foot of a page behind the paragraph that goes on on the next page."""
    ordered: list[_Block] = []
    for block in blocks:
        if not (ordered and ordered[-1].is_furniture and shapes.starts_lower(block.text)):
            ordered.append(block)
            continue
        recent = ordered[-_MOST_FOOTNOTES:]
        foot = list(takewhile(lambda one: one.is_furniture or _FOOTNOTE.match(one.text), reversed(recent)))[::-1]
        if len(foot) < len(recent) and not shapes.ends_sentence(recent[-len(foot) - 1].text):
            footnotes = [one for one in foot if not one.is_furniture]
            ordered[-len(foot) :] = [*(one for one in foot if one.is_furniture), block, *footnotes]
        else:
            ordered.append(block)
    return ordered


def _resumes(paragraph: Sequence[str], between: Sequence[_Block], text: str) -> bool:
    """Whether `text` finishes the sentence that a page break, a table or a blank line interrupted."""
    last = paragraph[-1]
    if shapes.ends_sentence(last) or last.endswith((":", ";", "; and", "; or")) or shapes.is_bulleted(text):
        return False
    if len(between) > _LONGEST_INTERRUPTION:
        return False
    interrupted = any(block.is_furniture for block in between)
    if shapes.starts_lower(text) or text[0] in ",.;)":
        in_list = last.endswith((",", ", and", ", or")) and paragraph[0][0].islower() and not interrupted
        return not in_list and not LEADING_NUMBER.match(text) and (interrupted or not any(b.is_table for b in between))
    if not all(block.is_furniture for block in between) or LEADING_NUMBER.match(text):
        return False
    if _AMOUNT_IN_WORDS.match(text) and shapes.states_something(last) and not shapes.is_bulleted(last):
        return True
    if shapes.is_heading(text) and not shapes.ends_sentence(text):
        return False
    # Where each printed line is a block of its own, the paragraph so far shows it.
    is_printed_line = len(paragraph) > 1 and 40 < len(last) < _WIDEST_WRAP and not shapes.is_bulleted(paragraph[0])
    return shapes.is_unfinished(last) or is_printed_line or (interrupted and not shapes.is_bulleted(last))


def _goes_on_below(text: str, blocks: Sequence[_Block], index: int) -> bool:
    """Whether a block without a verb or a full stop is the start of a sentence that the next block finishes."""
    following = next((block for block in blocks[index + 1 : index + 6] if not block.is_furniture), None)
    if following is None or following.is_table or not shapes.has_prose(text, 0, len(text)):
        return False
    return shapes.starts_lower(following.text) and shapes.is_prose(following.text)


def _is_label(text: str, before: str) -> bool:
    """Whether the text is a heading or a stray piece of a table, rather than prose or a list item."""
    if shapes.is_bulleted(text) or (before.endswith((":", ";", "; and")) and text.endswith((";", "; and", "."))):
        return False
    if shapes.is_heading(text) or (len(text) < 50 and _COLUMN_LABEL.search(text)):
        return not _is_statement(text)
    if shapes.ends_sentence(text) or text.endswith((":", ";", ",", " and", " or")):
        return False
    words = len(text.split())
    is_short = words < 10 or (words < 30 and not shapes.has_verb(text) and not shapes.is_unfinished(text))
    return is_short and not _is_statement(text)


def _is_statement(text: str) -> bool:
    """A heading with a verb, such as "Why we use this measure", is short and has no full stop."""
    is_no_heading = (
        len(text) > 50 or shapes.ends_sentence(text) or shapes.is_unfinished(text) or text.endswith((":", ";"))
    )
    return is_no_heading and shapes.states_something(text) and not shapes.is_title_case(text)


def _kept_labels(between: Sequence[_Block], before: str) -> list[str]:
    """Pick the headings and list items from the blocks between two paragraphs. The other blocks are a table."""
    blocks = [block for block in between if not block.is_furniture]
    rows = [index for index, block in enumerate(blocks) if block.is_table or _ENDS_IN_AMOUNT.search(block.text)]
    if not rows and before.endswith(":"):
        # This may be a list that lost its bullets. It ends at the first block in title case, the next heading.
        items = list(takewhile(lambda block: not shapes.is_title_case(block.text), blocks))
        if len(items) > 1:
            return [f"{BULLET} {item.text}" for item in items] + _kept_labels(blocks[len(items) :], "")
    if rows:
        above = blocks[: min(rows[0], 1)] if not before.endswith(":") else []
        blocks = blocks[rows[-1] + 1 :] or above
    texts = [block.text for block in blocks[-3:]]
    return [text for text in texts if shapes.is_heading(text) and not _COLUMN_LABEL.search(text)]
