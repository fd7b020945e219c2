"""A figure's bounds and its basis, as the words around it give them."""

import re
from collections.abc import Iterable
from itertools import takewhile

from finsig.calls.guidance.attaching import Meaning
from finsig.calls.guidance.guided import Bounds
from finsig.calls.guidance.speech import Said, quoted
from finsig.calls.vocabulary import Basis
from finsig.text.amounts import FALLS, RISES
from finsig.text.lexicon import word_set
from finsig.text.ranges import Figure

_MINUS = word_set("negative minus loss losses lose usage outflow burn")
_PLUS = word_set("positive plus profit income earnings gain")
_DOWN = (FALLS | word_set("declining decreasing contract contraction below reduce shrink")) - word_set("lowered less")
_UP = RISES - word_set("more raised")
_SIGNS_OF_LEVELS = dict.fromkeys(_PLUS, 1) | dict.fromkeys(_MINUS, -1)
_SIGNS_OF_GROWTH = _SIGNS_OF_LEVELS | dict.fromkeys(_UP, 1) | dict.fromkeys(_DOWN, -1)
_WORD, _CLOSE, _REACH = re.compile(r"[a-z]+"), 5, 12
_NO_SIGN = re.compile(r"plus or minus|(?:up|down) to(?: approximately| about| a range of| between)? $")
_STOP, _AMOUNT_END = re.compile("[;:]"), re.compile(r"[$€£][\d.,]+|\d%")
_COMPARES = re.compile(
    r"(?<!just )\b(?:(?P<not>no|not|won't|don't)(?: [a-z]+){0,3}? )?"
    r"(?:(?P<above>at least|(?:more|greater|better|higher) than|(?:in )?excess of|north of|exceed(?:s|ing)?|above|over"
    r"|minimum of|surpass)|(?:less|lower|worse) than|below|under|at most|maximum of|up to|as much as)"
    r"(?: (?:approximately|about|roughly|an?|by|negative))* $"
)
_MOVES_UP_TO = re.compile(
    r"\b(?:rais|increas|revis|tak|mov|bring|push|tall|add|go)\w* (?:\S+ ){0,8}(?<!of )(?<!be )up to (?:\w+ )?$"
)
_OR_MORE = re.compile(r"\+|[- ]plus\b(?! or|/| \$?\d)|,? or (?:more|better|higher|greater|above)")
_OR_LESS = re.compile(r",? or (?:less|lower|below)")
_ADJUSTED = re.compile(
    r"\b(?:adjusted|non-? ?gaap|core|organic|(?:constant|neutral)[- ](?:currency|dollar)|(?:currency|fx)[- ]neutral"
    r"|normalized|underlying|pro forma|operational|ongoing|excluding|before special|affo|adeps|economic earnings"
    r"|operating (?=earnings|eps|ebitda|income per))"
)
_GAAP = re.compile(r"\b(?:gaap|reported)\b")
_LOSS = re.compile(r"(?<!or )\b(?:loss|usage|outflow|burn)")
_BOTH = re.compile(r"\b(gaap|reported|non-gaap|adjusted) and (gaap|reported|non-gaap|adjusted|organic)\b")
_ASIDE = re.compile(r"^[a-z ]{0,20}, (?=excluding|on an? |in const)")
_OPENING = re.compile(r"(?:^|, (?:and )?)(?:on an? [\w -]{4,30} basis|excluding [\w -]+),")
_CLAUSE_END = re.compile(r"[,;]| (?:and|or|which|with|from|compared|versus|through|while|but) |[$%]")


def bounds(figure: Said[Figure], meaning: Meaning, like: Said[Figure] | None = None) -> Bounds:
    """An old figure is `like` the new one. In "down 7%, from 10% before", it takes the new one's sign."""
    what, plain = figure.what, figure.sentence.plain
    first_sign, last_sign = _signs(figure, meaning, like and _signs(like, meaning)[0])
    signed = ((what.first, first_sign), (what.last, last_sign))
    # The sign of a figure with a margin is that of its centre, so one end may lie on the other side of zero.
    flips = what.form == "margin" and what.first + what.last > 0
    low, high = sorted(end if sign > 0 else -end if flips else -abs(end) for end, sign in signed)
    low, high = low + 0.0, high + 0.0  # No zero is negative.
    if what.form != "point":
        return low, high
    if _MOVES_UP_TO.search(plain, 0, what.start):
        return low, high
    if compared := _COMPARES.search(plain[max(0, what.start - 50) : what.start]):
        is_above = bool(compared["above"]) != bool(compared["not"])
    elif _OR_MORE.match(plain, what.end) or _OR_LESS.match(plain, what.end):
        is_above = bool(_OR_MORE.match(plain, what.end))
    else:
        return low, high
    # "Down at least 5%" is at most -5, but "at least negative 5%" and "better than a 5% decline" are at least -5.
    is_of_size = first_sign < 0 and not (compared and re.search("negative|better|worse", compared[0]))
    return (low, None) if is_above != is_of_size else (None, high)


def _signs(figure: Said[Figure], meaning: Meaning, implied: int | None = None) -> tuple[int, int]:
    """The end of a range has the sign of its start, unless it has a word of its own: "down 2% to up 1%"."""
    what, plain, is_growth = figure.what, figure.sentence.plain, meaning.measure == "growth"
    signs = _SIGNS_OF_GROWTH if is_growth else _SIGNS_OF_LEVELS

    def sign(words: Iterable[str]) -> int | None:
        return next((signs[word] for word in words if word in signs), None)

    leading = _leading_words(figure, meaning)
    trailing = _WORD.findall(_CLAUSE_END.split(plain[what.end :])[0])[:3]
    joint = _WORD.findall(what.joint) if what.form != "margin" and what.joint != " up to " else []
    if joint[:1] in (["decline"], ["decrease"], ["loss"]):  # "A 2% decline to a 1% increase"
        return -1, sign(joint[1:]) or sign(trailing) or 1
    if implied:
        own = takewhile(lambda word: word != "from", leading[:_CLOSE])  # "Up from 3%" gives 3% no sign.
        first = sign(own) or sign(trailing[:1]) or implied
    elif is_growth:
        nouns = (word for word in trailing if word not in _SIGNS_OF_LEVELS and word not in ("up", "down"))
        first = sign(leading[:3]) or sign(nouns) or sign(word for word in leading if word not in _PLUS) or 1
    else:
        name = meaning.name
        names_loss = name and _LOSS.search(name.sentence.plain, name.what.start, name.what.end + len(" outflow"))
        is_loss = names_loss or trailing[:1] == ["loss"] or (meaning.metric == "eps" and sign(leading) == -1)
        first = sign(leading[:4]) or (-1 if is_loss else 1)
    return first, sign(joint) or first


def _leading_words(figure: Said[Figure], meaning: Meaning) -> list[str]:
    """The words before a figure that may give it a sign, the nearest first, and none about another metric."""
    if figure.what in figure.sentence.listed:
        return []
    words, name = (
        _NO_SIGN.sub(lambda phrase: " " * len(phrase[0]), figure.sentence.plain[: figure.what.start]),
        meaning.name,
    )
    starts = [0, *(stop.end() for stop in _STOP.finditer(words))]
    if name and name.sentence is figure.sentence and name.first < figure.first:
        starts += [amount.end() for amount in _AMOUNT_END.finditer(words, 0, name.what.start)]
    return _WORD.findall(words[max(starts) :])[::-1][:_REACH]


def basis(figure: Said[Figure], meaning: Meaning) -> Basis | None:
    """What is said next to the figure counts before what is said next to the metric's name."""
    plain, name = figure.sentence.plain, meaning.name
    is_named_before = name and name.sentence is figure.sentence and name.first < figure.first
    lead_start = max(figure.what.start - 70, name.what.start if name and is_named_before else 0)
    after = _ASIDE.sub("", plain[figure.what.end :])[:50]
    places = [_CLAUSE_END.split(after)[0], _CLAUSE_END.split(plain[lead_start : figure.what.start].rstrip(", "))[-1]]
    if name:
        spoken = name.sentence.plain
        places.append(_CLAUSE_END.split(spoken[max(0, name.what.start - 50) : name.what.start])[-1] + quoted(name))
        places.append(_CLAUSE_END.split(spoken[name.what.end : name.what.end + 40].lstrip(", "))[0])
    if opening := _OPENING.search(plain, 0, figure.what.start):
        places.append(opening[0])
    if (place := figure.sentence.listed.get(figure.what)) and place.length == 2 and (both := _BOTH.search(plain)):
        places.insert(0, both[place.position + 1])
    for words in places:
        if _ADJUSTED.search(words):
            return "adjusted"
        if _GAAP.search(words):
            return "gaap"
    return None
