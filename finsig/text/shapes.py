"""What a piece of text looks like: a figure, a bullet, a heading, a sentence, a row of a table."""

import re
from itertools import islice

from finsig.text.lexicon import word_set

BULLET = "•"
_GLYPHS = "•●○◦▪■□♦◆·‣⁃∙➢►▶✓\ue000-\uf8ff"
LIST_MARKER = re.compile(rf"[{_GLYPHS}*†‡–—-]+|\(?(?:\d{{1,2}}|[a-zA-Z]|[ivx]{{1,4}})[.)]")
# A glyph at the start of a line is always a bullet. A dash, a letter or a number needs the right text after it.
LEADING_BULLET = re.compile(rf"(?:- )?(?:[{_GLYPHS}]+ *|(?:[*o§]|-{{1,2}}|[–—]) +(?=\S)|–(?=[A-Za-z]))")
LEADING_NUMBER = re.compile(r"\((?:\d{1,2}|[a-z]|[ivx]{1,4})\) ?(?=[A-Za-z$])|(?:\d{1,2}|[a-z])[.)] +(?=[A-Za-z])")

# Words that no sentence or heading ends with.
CONNECTIVES = word_set(
    """a an and or but nor of to in on at by for from with without as than that which the our its their is are was
    were be been has have had will would may not into under over between during including approximately versus vs
    per see"""
)
_VERBS = word_set(
    """is are was were be been has have had do does did will would may might can cannot could should shall must rose
    fell grew sold paid made lost won took began became expect expects believe believes see refer include includes
    consist consists remain remains we exist exists faces continue continues expire expires vary varies depend
    depends require requires owe owes intends lacks holds owns appears seems means fails anticipates"""
)
_FINITE_VERB = re.compile(
    r"""\b(?: is | are | was | were | has | have | had | do | does | did | will | would | may | might | can | could
      | should | must | [Ww]e | expects? | believes? | consists? | remains? | continues | rose | fell | grew | came
      | lists | shows | totaled | amounted | resulted | (?<=\ )[a-z]+ed(?=\ (?:an?|the|its|our|two|three)\ )
      | (?:(?:in|de)creased|declined|improved)(?=\ (?:by|to|from|in|due|[$\d]|\w+ly\b)) )\b""",
    re.X,
)
_FIVE_WORDS = re.compile(r"(?>.*?\b[a-z]{2,}+){5}", re.S)
_ASIDE = re.compile(r"\([^()]*\)|\b(?:that|which|who|where)\b[^,]*")
_FIGURE = re.compile(r"[~$€£(+–—-]*\s*\d[\d,.]*\s*[)%x]*(?:\s*[)%])*|[–—-]+|n/?[am]", re.I)
_SIGNS = frozenset(["$", "%", ")", "(", ")%", "%)", "$("])
_CELL = r"(?:[~$€£(+–—-]*+\d[\d,.]*+[)%x]*+|[–—-]++|[Nn]/?[AaMm])"
_SIDE_BY_SIDE = re.compile(r"[\d)%–—/-][xAaMm]?\s++[~$€£(+%)\dNn–—-]")
"""Every run of figures has this in it, and looking for it is quicker."""
_RUN_OF_FIGURES = re.compile(rf"(?<!\S){_CELL}(?:(?<![,.])\s++(?:[$%()]{{1,2}}\s++)*+{_CELL}(?!\S))+")
# In a sentence, a figure may stand beside a dash, the number of a list's entry, a year, or the other end of a range.
_IN_PROSE = re.compile(
    r"""(?:[–—-]+|\(\d\d?\)|(?:19|20)\d\d(?=\ \D))\ \S+ | \S+\ (?:[–—-]+|\(\d\d?\)|\(\S+)
      | \S*\d\S*\ [–—-]\ \S*\d\S*""",
    re.X,
)
_WORDS_GO_ON = re.compile(r"[^A-Za-z]{0,5}[A-Za-z]|[),;.]*[,;.]$")
_SENTENCE_END = re.compile(r"[.!?][\"'”’)\] ]*$")
_COMPANY_END = re.compile(r"\b(?:Inc|Corp|Co|Ltd|L\.P|L\.L\.C|N\.A|S\.A|U\.S)\.\)?$", re.I)
_RUNNING_WORDS = re.compile(r" [a-z]++(?:,?\s++[a-z]++){5}")
_HEADING_WORDS = 24
_IN_A_TABLE = re.compile(
    r"""^\(\d\) | ^(?:note|notes|total|amount|change|(?:in|de)crease|percent\w*)\W*$
      | (?:[%$]\ ?|percent\w*\ )change | %\ ?of\b | increase\ ?/?\ ?\(decrease\)
      | \bin\ (?:thousands|millions|billions|.?000)\b | payments\ due\ by
      | ended\ [a-z]+\ \d\d?,?(?!\d)(?!,?\ ?\d{4}) | (?:19|20)\d\d\ (?:19|20)\d\d
      | \b([a-z]+\ [a-z]+)\ \1\b | \b([a-z]+\ [a-z]+\ [a-z]+)\ \2\b""",
    re.I | re.X,
)


def is_figure(text: str) -> bool:
    return _FIGURE.fullmatch(text) is not None


def is_bulleted(text: str) -> bool:
    """Plain-text filings use the letter o as a bullet.

    It is never replaced, so that no letter of the filing is lost.
    """
    return text.startswith((BULLET, "o "))


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-12:]) is not None


def is_unfinished(text: str) -> bool:
    """Whether the text stops where nothing can end: at a comma, a hyphen or a connective."""
    last = text.rsplit(None, 1)[-1]
    return last[-1] in ",$(“&" or last in CONNECTIVES or (last[-1] == "-" and last[:-1].isalpha())


def starts_lower(text: str) -> bool:
    """Whether the first word is all lower case. A sentence may start with "iPhone", but never with such a word."""
    return text[0].islower() and text.split(None, 1)[0].split("-")[0].islower()


def has_verb(text: str) -> bool:
    words = re.findall(r"[A-Za-z-]+", text)
    return any(
        word.lower() in _VERBS
        or (word.endswith("ed") and word.islower() and "-" not in word and word not in ("ended", "compared"))
        for word in words
    )


def states_something(text: str) -> bool:
    """Whether the text has several words and a main verb. The label of a table's row has no such verb."""
    return _FIVE_WORDS.match(text) is not None and _FINITE_VERB.search(_ASIDE.sub("", text)) is not None


def is_title_case(text: str) -> bool:
    words = [word for word in re.findall(r"[A-Za-z][A-Za-z'’-]{2,}", text) if word not in CONNECTIVES]
    return sum(word.islower() for word in words) <= len(words) / 4


def is_prose(text: str) -> bool:
    """Whether the text holds a sentence or more, not a label."""
    words = text.split()
    return len(words) > 40 or (len(words) >= 8 and ends_sentence(text) and not is_title_case(text))


def prose_size(text: str, start: int, end: int) -> int:
    """Count the runs of six lower-case words in a span. An index or a table has none."""
    return len(_RUNNING_WORDS.findall(text, start, end))


def has_prose(text: str, start: int, end: int, least: int = 1) -> bool:
    """Whether a span's `prose_size` is at least `least`. It reads no further than it must."""
    return next(islice(_RUNNING_WORDS.finditer(text, start, end), least - 1, None), None) is not None


def is_heading(paragraph: str) -> bool:
    """Whether the paragraph is short and makes no statement."""
    count = len(paragraph.split())
    if count > _HEADING_WORDS or is_bulleted(paragraph) or starts_lower(paragraph):
        return False
    if paragraph[-1] in ";," or is_unfinished(paragraph):
        return False
    if paragraph[-1] == ":" or (ends_sentence(paragraph) and not _COMPANY_END.search(paragraph)):
        return not has_verb(paragraph) and (count <= 4 or (is_title_case(paragraph) and count <= 14))
    return is_title_case(paragraph) or count <= 5 or not has_verb(paragraph)


def is_table_header(heading: str) -> bool:
    """Whether what looks like a heading is a table's header, row or footnote."""
    return adjacent_figures(heading) > 1 or _IN_A_TABLE.search(heading) is not None


def adjacent_figures(text: str) -> int:
    """Count the figures that follow another with no word or comma between. Tables have many, and prose has none."""
    count = 0
    for run in _RUN_OF_FIGURES.finditer(text) if _SIDE_BY_SIDE.search(text) else ():
        if not (_IN_PROSE.fullmatch(run[0]) and _WORDS_GO_ON.match(text, run.end())):
            count += sum(token not in _SIGNS for token in run[0].split()) - 1
    return count
