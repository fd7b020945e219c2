"""Which sentences look forward, and a paragraph split into its claim and its premise."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from finsig.calls.claims.terms import SEED_WORDS
from finsig.calls.claims.withdrawing import withdrawal
from finsig.calls.speaking import spoken_sentences
from finsig.calls.vocabulary import Role
from finsig.config.values import RecipeName

_SEED = re.compile(rf"\b(?:{'|'.join(sorted(SEED_WORDS))})\b", re.I)

_FORECASTS = re.compile(
    r"""\b(?:expects?|anticipates?|foresees?|intends?|predicts?)\b
    | \b(?:is|are|be|'re|'m|am|remains?)\ (?:\w+\ ){0,2}
      (?:expect|anticipat|project|forecast|estimat|target|guid|plann)(?:ed\ (?:to|at|in|for)|ing)\b
    | \b(?:we|I|company)\ (?:now\ |currently\ |still\ |also\ |continue\ to\ )?
      (?:(?:project|forecast|target)s?|plans?\ (?:to|on)|aims?\ to|see\ (?:[\w-]+\ ){1,4}(?:of|between)(?=\ \$))\b
    | \b(?:guidance|outlook|forecast|expectation|goal|target)s?\ (?:[\w%$.-]+\ ){0,7}
      (?:is|are|remains?|assumes?|implies|calls\ for|includes?|reflects?|contemplates)\ (?=.{0,300}(?:\$\d|\d%))
    | \b(?:rais|lower|(?:re)?affirm|(?:re)?confirm|reiterat|maintain|narrow|widen|increas|updat|tighten|reduc|revis
          |cutt?|introduc|initiat|establish|reinstat)(?:e[ds]?|s|ing)?
      \ (?:[\w'&-]+\ ){0,8}(?:guidance|outlook|forecast)\b
    | \b(?:provid|issu|giv|offer|sett)ing\ (?:[\w'&-]+\ ){0,8}(?:guidance|outlook)\b(?=.{0,200}(?:[$€£]\d|\d%))
    | \b(?:guidance|outlook|forecast)\ (?:[\w'-]+\ ){0,6}(?:is|are|remains?)\ (?:unchanged|intact|the\ same)
    | \b(?:we\ (?:now\ |still\ )?see|guid(?:ing|e)\ to)\ (?:[\w-]+\ ){0,6}(?:range\ of|between|of|at)\ (?:\w+\ )?[$€£]\d
    | \b(?:believe|confident)\b.{0,200}(?:\bwill|'ll)\b
    | \bon\ (?:track|pace)\ (?:to|for)\b""",
    re.I | re.X,
)
# In mid-sentence, "Will" is a name.
_MODALS = re.compile(r"\b(?:will|won't|should|going to|(?:is|are) likely to)\b|'ll\b|\b(?:[Ww]e|I) estimate\b")
_HEDGES = re.compile(r"\b(?:believe|think|estimate|confident)\b.{0,200}\b(?:could|would|can)\b", re.I)
_AMOUNT = re.compile(r"[$€£]\d|\d ?(?:%|percent|million|billion|basis points|bps)|(?:single|double)[- ]digit", re.I)
_MOVEMENT = re.compile(
    r"\b(?:grow(?:th)?|increase|decrease|decline|improve|rise|fall|drop|expand|recover|accelerate|moderate|normalize"
    r"|ramp|reach|exceed|offset|double|launch|open|close|higher|lower|flat|be (?:up|down)|headwind|tailwind|accretive"
    r"|dilutive|persist|invest|reduce|remain (?:strong|weak|robust|stable)|next (?:fiscal )?(?:year|quarter)"
    r"|(?:second|back) half)s?\b",
    re.I,
)
_NO_FORECAST = re.compile(
    r"\b(?:as|like|what|than) (?:you|one|we|I|people)? ?(?:would|might|'d|can|could) ?(?:expect|anticipate)\b"
    r"|\bdid(?:n't| not)? (?:expect|anticipate|foresee|predict)\b|\b(?:hard|difficult|impossible|early) to predict\b"
    r"|\bcan(?:'t|not| not) predict\b|\bwhat to expect\b|\bI(?: will|'ll) (?:\w+ )?cover\b"
    r"|(?:\bwill|'ll|\bgoing to|\bshould) (?:\w+ ){0,2}?"
    r"(?:(?:turn|hand|pass|move|go) (?:to|on|the (?:call|floor)|it|things|over|back|now|through)|discuss|review"
    r"|(?:begin|start) (?:with|by|on)|walk|talk|speak|comment|mention|say|tell|note|notice|recall|remember|refer"
    r"|highlight|conclude|summarize|touch|answer|ask|let|share|close (?:with|by)"
    r"|open (?:it |up )?(?:the (?:call|line|floor)|up|for q|to q)|take (?:you|your|that|the first|questions)"
    r"|(?:provide|give) (?:\w+ ){0,3}(?:detail|color|update|overview|comment)s?)\b"
    r"|\byou(?:'ll| will) (?:see|find|hear) (?:that |this )?(?:on|in) (?:the |our )?(?:slide|page|table|chart|press)",
    re.I,
)
_SAFE_HARBOUR = re.compile(
    r"forward[- ]looking (?:statement|information|comment|remark|in nature)|safe[- ]harbou?r|litigation reform act"
    r"|(?:differ|vary|different) materially|materially (?:differ|vary|from those)|undue reliance|words such as"
    r"|actual results (?:\w+ ){0,3}(?:differ|vary)|risks and uncertainties"
    r"|(?:no|not (?:\w+ ){1,3}|any )(?:obligation|duty|intention) to (?:\w+ ){0,2}(?:update|revise)",
    re.I,
)
_HOUSEKEEPING = re.compile(
    r"\b(?:replay|webcast|reconciliations?|listen-only|conference call|earnings call|press release|website|10-[KQ]|8-K"
    r"|SEC filings?|prepared remarks|Q&A|today's call|this call|unless (?:otherwise|we|stated|noted))\b",
    re.I,
)
_ANNOUNCES = re.compile(r"\b(?:guidance|outlook|we (?:\w+ )?(?:expect|anticipate))\b", re.I)
_ITEM = re.compile(
    r"(?:\b(?:of|between|at|to be|up|down|from)|[:,])"
    r"(?: (?:approximately|about|around|roughly|negative|at least|\w+ than))? (?:[$€£]\d|[\d.]+(?:%| percent| to \d))"
)
_PAST = re.compile(
    r"\b(?:was|were|had|has|have|is|are|grew|rose|fell|came"
    r"|(?!adjusted|diluted|reported|weighted|consolidated|related|based|compared)[a-z]+ed)\b",
    re.I,
)
_CUE_STEMS = re.compile(
    "expect|anticipat|foresee|intend|predict|project|forecast|estimat|target|guid|plan|aim|outlook|goal|on track"
    "|on pace|will|won['’]t|['’]ll|should|going to|likely|believe|think|confident|future|would|could"
    "|we (?:now |still )?see"
)


def has_seed_word(sentence: str) -> bool:
    """The paper's rule (section 3.1)."""
    return _SEED.search(sentence) is not None


def looks_forward(sentence: str) -> bool:
    """Whether the sentence is a forecast, or is in the future tense and says how much or which way.

    Remarks about running the call count as neither.
    """
    if not _may_look_forward(sentence) or sentence.endswith("?"):
        return False
    plain = _NO_FORECAST.sub("", sentence.replace("’", "'"))
    if withdrawal(plain):
        return True
    if is_safe_harbour(plain):
        return False
    has_amount = _AMOUNT.search(plain) is not None
    if _FORECASTS.search(plain):
        return has_amount or not _HOUSEKEEPING.search(plain) or _MOVEMENT.search(plain) is not None
    cue = _MODALS.search(plain) or _HEDGES.search(plain)
    return cue is not None and (
        has_amount or bool(_MOVEMENT.search(plain, cue.start()) and not _HOUSEKEEPING.search(plain))
    )


def is_safe_harbour(sentence: str) -> bool:
    return _SAFE_HARBOUR.search(sentence) is not None and not _is_specific(sentence)


def _is_specific(sentence: str) -> bool:
    return bool(_AMOUNT.search(sentence) or withdrawal(sentence))


def _may_look_forward(text: str) -> bool:
    """A quick test that spares most text the slow patterns."""
    return _CUE_STEMS.search(text.lower()) is not None


DETECTORS: dict[RecipeName, Callable[[str], bool]] = {"default": looks_forward, "paper": has_seed_word}


@dataclass(frozen=True)
class ClaimSplit:
    claim: str
    premise: str
    lead_in: str
    """The part of the premise that was said before the claim began."""


def _with_lists(spoken: Sequence[str], forward: Sequence[bool], is_open: bool) -> list[bool]:
    """Add the items of a list without a verb, such as "EPS of $1.", which follow a claim or a heading."""
    with_items = []
    for sentence, is_forward in zip(spoken, forward, strict=True):
        is_item = is_open and _ITEM.search(sentence) is not None and not _PAST.search(sentence)
        with_items.append(is_forward or is_item)
        is_open = is_forward or is_item or _ANNOUNCES.search(sentence) is not None
    return with_items


def split(paragraph: str, role: Role | None, recipe: RecipeName, before: str = "") -> ClaimSplit | None:
    """Split a paragraph into its claim and its premise, or return None if it makes no claim.

    `before` is the paragraph before it, which may announce a list of guidance.
    """
    opens_list = recipe == "default" and _ANNOUNCES.search(before[-200:].rpartition(". ")[2]) is not None
    if not (opens_list or _may_look_forward(paragraph)) or (recipe == "default" and role in ("analyst", "operator")):
        return None
    spoken = [paragraph[start:end] for start, end in spoken_sentences(paragraph)]
    forward = list(map(DETECTORS[recipe], spoken))
    if recipe == "default" and _SAFE_HARBOUR.search(paragraph):
        # The sentences around a disclaimer only list what "we expect" stands for. Real guidance among them is specific.
        forward = [is_forward and _is_specific(sentence) for sentence, is_forward in zip(spoken, forward, strict=True)]
    if recipe == "default":
        forward = _with_lists(spoken, forward, opens_list)
    if not any(forward):
        return None
    return ClaimSplit(
        claim=" ".join(sentence for sentence, is_forward in zip(spoken, forward, strict=True) if is_forward),
        premise=" ".join(sentence for sentence, is_forward in zip(spoken, forward, strict=True) if not is_forward),
        lead_in=" ".join(spoken[: forward.index(True)]),
    )
