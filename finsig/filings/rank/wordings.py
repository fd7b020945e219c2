"""Wordings that the ranker's rules look for.

The patterns run over a sentence's tokens: lower case, with single spaces and no punctuation.
"""

import re

from finsig.text.lexicon import word_set

BAD_NEWS = word_set(
    """abandon abandoned accident accused adverse adversely allegations alleged alleges alleging arrested attack banned
    barred boycott breach breached canceled cancelled casualties catastrophic ceased collapse collapsed compromised
    convicted criminal crisis damaged damages death deaths default defect defective defects deficiency delay delayed
    delinquent denied depleted destroyed deteriorated deterioration dispute disrupted disruption distress doubt embargo
    erroneous error errors expropriated fail failed failure fatal flood forced foreclosure forfeited guilty halted harm
    illegal improper improperly inability inaccurate inadequate injuries insufficient interrupted invalid irregularities
    jeopardize liable lost misconduct misleading missed negligence outage overdue penalty penalties plunged probe
    prohibited rejected rescinded revoked sanctioned seized severe severely sharply shortage shortfall shut stolen
    suspended suspension terminated termination theft threatens unable uncollectible unlawful unsuccessful violated
    violation violations withdrawn withdrew worsened"""
)
"""Words that reveal bad news which no event covers."""

BOILERPLATE = re.compile(
    r"""\b(?: asu | fasb | sfas | eitf | asc\ \d+ | accounting\ (?:standards?|pronouncements?|guidance)
      | forward\ looking | (?:new|this|the)\ (?:standard|guidance|update)\ (?:is|requires|will|did|was)
      | following\ tables? | tables?\ (?:below|above) | in\ conjunction )\b
      | ^(?:see|refer|for\ (?:more|further|additional)|our\ (?:expectations?|beliefs?)\ (?:that|regarding|of))\b""",
    re.X,
)
FOOTNOTE = re.compile(
    r"(?:\S{1,2} )?(?:net of|includes|excludes|represents|reflects|consists|relates|amounts? (?:in|ex)cludes?) "
)
"""A footnote to a table opens with a verb, and cannot be understood without the table."""
INCIDENTAL = re.compile(
    r"\b(?:currency (?:gain|loss|impact)|translation|u s dollar|tax|(?:investing|financing) activities|immaterial)\b"
)
"""Lines of the accounts that change direction in most years."""
CHARGE = re.compile(
    r"\b(?:charges? (?:of|to|for)|charged|fined?|damages|wr(?:ote|itten|ite) (?:\w+ ){0,4}(?:down|off))\b"
)
_ENDED = re.compile(
    r"""\b(?: alleviat\w+ | remediated | cured | regained | reinstated | resumed | emerged\ from
      | no\ longer\ (?:exists?|(?:a\ |any\ )?(?:substantial|significant|material)|raises?|in\ default)
      | (?:was|were|been|is)\ (?:removed|lifted|resolved)
      | (?:closed|concluded|ended)\ (?:its|the|their)\ (?:invest|inquir)\w+ )\b""",
    re.X,
)
_DENIED = re.compile(r"\b(?:not|until|unless|never) (?:\w+ ){0,4}$")
HYPOTHETICAL = word_set("if may could would might whether risk risks unless potential possible cannot")
OUTLOOK = word_set("expect expects expected anticipate anticipates plan plans intend intends outlook guidance forecast")
BACK_REFERENCES = word_set("this these that those such it they additionally also however partially offsetting further")
"""A sentence that opens with one of these words leans on the sentence before it."""


def has_ended(sentence: str) -> bool:
    """Whether the sentence says that a trouble is over, and does not deny that."""
    match = _ENDED.search(sentence)
    return match is not None and not _DENIED.search(sentence, 0, match.start())


def is_doubtful(words: list[str]) -> bool:
    """Whether a sentence is about what may happen, or says that something was not there or did not matter."""
    return not HYPOTHETICAL.isdisjoint(words) or "immaterial" in words or ("no" in words and "longer" not in words)
