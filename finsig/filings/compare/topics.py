"""Subjects that an analyst wants to hear of as soon as they appear or vanish.

The patterns run over a sentence's tokens: lower case, with single spaces and no punctuation.
"""

import re
from functools import lru_cache

from finsig.text.lexicon import word_set

_NEAR = r"(?:\w+ ){0,8}?"
_REACH = 150
_PARTNER = r"(?:customer|client|distributor|supplier|vendor|tenant|licensee|retailer|buyer|purchaser|reseller)s?"
_MAJOR = r"(?:largest|biggest|top|major|key|significant|principal|primary|sole)"
_DEBT_TERMS = (
    r"covenants?|(?:loan|credit|note|debt|financing) (?:agreement|facilit)\w*|indentures?|(?:leverage|coverage) ratio"
)
_OFFICER = r"chief \w+ officer|c[ef]o|auditors?|accounting firm"


class Topic:
    """A subject that any one of its signs reveals.

    A sign is a pattern of whole words, or two such patterns that match near each other in either order.
    """

    def __init__(self, weight: float, *signs: str | tuple[str, str]) -> None:
        self.weight = weight
        pairs = [(sign,) if isinstance(sign, str) else sign for sign in signs]
        self._signs = [[re.compile(rf"\b(?:{pattern})\b") for pattern in pair] for pair in pairs]

    def find(self, sentence: str) -> re.Match[str] | None:
        for first, *others in self._signs:
            match = first.search(sentence)
            if match and all(
                other.search(sentence, max(0, match.start() - _REACH), match.end() + _REACH) for other in others
            ):
                return match
        return None


TOPICS = {
    "going concern": Topic(
        0.97,
        r"going concern|(?:substantial|significant) doubt|(?:cease|wind down|curtail) (?:our )?operations",
        r"ability to (?:keep|continue|remain|stay) (?:operating|in (?:business|operation)|to operate|our operations)",
    ),
    "restatement": Topic(
        0.92,
        r"(?<!and )restat(?:e|ed|ing|ements?)(?! (?:\w+ ){0,3}(?:credit|revolving|certificate|loan))",
        r"(?:no longer|not) (?:be relied|rely on (?:\w+ ){0,4}(?:statements|reports))|misstate\w+|(?:over|under)stated",
        (
            r"incorrect\w*|erroneous\w*|errors?|irregularities|refil\w+|reissu\w+|improper\w*|mistake\w*|to correct",
            r"previously|(?:prior|earlier) (?:period|year)s?|report(?:s|ed)?|statements|accounting|results|recogni\w+",
        ),
    ),
    "internal control": Topic(
        0.9, rf"material weakness\w*|significant deficienc\w+|controls? {_NEAR}(?:not |in)effective"
    ),
    "covenant breach": Topic(
        0.9,
        r"defaulted|in default|(?:notice|event) of default|forbearance agreement|to forbear",
        (
            r"breach\w*|violat\w+|waive[rd]s?|tripp\w+|non ?compliance|(?:not|no longer) (?:be )?in compliance"
            r"|out of compliance|(?:fail\w*|unable) to (?:comply|meet|satisfy|maintain)|fell (?:short|below)|missed"
            r"|not (?:comply|meet|satisfy|maintain)|(?:exceeded|above) the (?:maximum|limit)|below the minimum"
            r"|(?:demand\w*|immediate) (?:re)?payment|immediately due|accelerated? (?:the|all|our)",
            rf"{_DEBT_TERMS}|lenders?|our banks|noteholders?",
        ),
        (r"missed|(?:failed to|did not) (?:make|pay)", r"interest|principal"),
    ),
    "bankruptcy": Topic(
        0.85, r"chapter (?:11|7)|bankrupt\w*|insolven\w+|receivership|protection from (?:\w+ )?creditors"
    ),
    "liquidity": Topic(
        0.85,
        r"(?:unable|not (?:be|been) able) to (?:refinance|repay|fund|raise|borrow|pay)|need to raise",
        (
            r"insufficient|not (?:\w+ ){0,2}(?:sufficient|enough|adequate)|exhaust\w*|depleted?"
            r"|run(?:ning)? (?:out|short)",
            r"cash|liquidity|funds?|money|financing|obligations|debts?",
        ),
    ),
    "lost customer": Topic(
        0.85,
        rf"(?:lost|loss of|losing) {_NEAR}(?:{_PARTNER}|contracts?|account)",
        (
            r"terminat(?:ed|ion|e)|cancell?(?:ed|ation)|ended (?:its|our|their)|not (?:to |be )?(?:renew|extend)\w*"
            r"|non ?renewal|(?:stop|ceas|discontinu)\w* (?:buy|purchas|order|suppl|carry|doing)\w*"
            r"|no longer (?:buy|purchase|order|sell|supply|carry)s?|in house"
            r"|another (?:supplier|vendor|provider|bidder)"
            r"|(?:to|with|chose|selected) an? (?:competitor|rival|competing)",
            rf"{_MAJOR} (?:\w+ ){{0,2}}(?:{_PARTNER}|account|partner|contract)|an? {_PARTNER}"
            r"|of (?:our|total) (?:\w+ ){0,3}(?:revenues?|sales)",
        ),
    ),
    "investigation": Topic(
        0.85,
        r"subpoena\w*|investigat(?:ions?|ing|ive)|indict\w+|wells notice|grand jury|whistle ?blower|bribe\w*",
        r"(?<!anti )fraud\w*(?! (?:\w+ ){0,2}(?:solutions?|prevention|detection|protection))",
        r"department of justice|warning letter|consent (?:order|decree)|enforcement action|embezzl\w+|misappropriat\w+",
        (
            r"searched|search warrants?|raid(?:ed|s)?|charged with|been charged|charges against|inquiry|probe",
            r"sec|commission|prosecutors?|attorneys?|agents|fbi|doj|ftc|regulators?|authorities|officials|government",
        ),
    ),
    "cyberattack": Topic(
        0.85,
        r"cyber ?(?:attacks?|incident|security (?:incident|breach|event))|ransomware|malware|(?:data|security) breach",
        r"unauthorized (?:access|party|third|actor)|hackers?|intru(?:der|sion)s?|threat actor",
    ),
    "listing": Topic(0.85, r"delist\w*|listing (?:standards?|requirements?|rules?)|minimum bid price"),
    "payout cut": Topic(
        0.85,
        rf"(?:suspen|eliminat|discontinu|cut|halt|omit|stopp)\w* {_NEAR}(?:dividend|repurchase|buyback)s?",
        rf"reduc\w+ (?:our|the|its) (?:\w+ ){{0,2}}dividend|dividends? {_NEAR}(?:suspended|eliminated)",
    ),
    "recall": Topic(0.8, r"recall(?:s|ed|ing)?|contaminat\w+"),
    "approval refused": Topic(
        0.8,
        r"clinical hold|complete response letter|primary endpoint|(?:refused|declined) to (?:approve|renew|license)",
        rf"(?:revoked|suspended|denied|withdrew) {_NEAR}(?:licen[sc]e|permit|approval|application)s?",
    ),
    "downgrade": Topic(
        0.8, r"downgrad\w+|below investment grade|(?:lowered|cut) (?:our|the|its) (?:\w+ ){0,4}ratings?"
    ),
    "departure": Topic(0.8, r"resign\w*", (r"stepped down|dismiss\w+|terminated|depart(?:ed|ure)|left the", _OFFICER)),
    "impairment": Topic(
        0.75,
        r"impair(?:ed|ments?)(?! (?:test|review|model|analys|assess|indicat|evaluat|of business))",
        r"write ?(?:down|off)s?|wr(?:ote|itten) (?:\w+ ){0,3}(?:down|off)|(?:no longer|not) recoverable",
        rf"(?:carrying|book) (?:amount|value)s? {_NEAR}exceeded",
        (r"reduced|below|less than", r"carrying (?:amount|value)s?|book value"),
    ),
    "lawsuit": Topic(0.68, r"class actions?|lawsuits?|sued|jury|verdict|injunction|fined|infring\w+|judgment against"),
    "job cuts": Topic(
        0.68,
        r"lay ?offs?|laid off|furlough\w*|reduction in force|workforce reductions?",
        rf"(?:reduc|cut|eliminat)\w* {_NEAR}(?:workforce|positions|jobs(?! act))",
    ),
    "shutdown": Topic(
        0.68,
        rf"(?:clos(?:e|ed|ing|ure)|shut|idl(?:e|ed|ing)|halt\w*|suspend\w*) {_NEAR}"
        r"(?:plants?|factory|mine|mill|production)",
        r"fire (?:at|destroyed|damaged)|explosion|went on strike|work stoppage",
    ),
    "deal": Topic(
        0.5, r"(?:definitive|merger) agreement|strategic alternatives|spin ?off|agreed to (?:acquire|sell)|divest\w*"
    ),
    "restructuring": Topic(0.4, r"restructuring"),
    "litigation": Topic(0.4, r"litigation"),
}
WEIGHTS = {name: topic.weight for name, topic in TOPICS.items()}

ASSURANCES = {
    "covenant compliance": re.compile(
        rf"(?<!not )\bin compliance with {_NEAR}(?:covenant|ratio|requirement)|covenants? {_NEAR}in compliance"
    ),
    "enough liquidity": re.compile(
        rf"(?<!not be )\b(?:sufficient|adequate) {_NEAR}(?:to (?:meet|fund|satisfy|finance|support)|liquidity)"
    ),
    "no impairment": re.compile(rf"\b(?:no|not) {_NEAR}impair"),
}
"""Statements that companies repeat every year for as long as they are true."""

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
"""Words that reveal bad news which no topic covers."""

_HYPOTHETICAL = re.compile(
    r"\b(?:if|(?<!in )(?<!on )may(?! \d)|could|would|might|whether|such as|risks?|no assurance|when|whenever"
    r"|unless|in the event|assessing"
    r"|potential|possible|customary|annually|we (?:review|test|evaluate|assess)|(?:is|are) (?:tested|reviewed"
    r"|recognized|recorded))\b"
)
_REPORTS = re.compile(
    r"\b(?:was|were|has|have|had|is|are|raises?|(?:we|and) \w+ed|\w+ed (?:us|our|an?|the|its|that))\b"
)
_DENIED = re.compile(r"\b(?:(?:no(?! longer)|not|nor|neither) (?:\w+ ){0,6}|without (?:\w+ )?)$")
_DISMISSED = re.compile(rf" {_NEAR}(?:was|were) (?:immaterial|negligible|insignificant|not (?:material|significant))")


@lru_cache(maxsize=20_000)
def mentioned(sentence: str) -> dict[str, float]:
    """Map the sentence's topics to how firmly each is stated: 1 for a fact, less if only possible or denied."""
    firmness = {}
    for name, topic in TOPICS.items():
        if match := topic.find(sentence):
            is_denied = _DENIED.search(sentence[max(0, match.start() - 80) : match.start()])
            is_denied = is_denied or _DISMISSED.match(sentence, match.end())
            firmness[name] = 0.25 if is_denied else 0.55 if is_hypothetical(sentence, match.end()) else 1
    return firmness


def is_hypothetical(sentence: str, before: int = 0) -> bool:
    """Whether the sentence has a cue such as "if" or "may" that makes it hypothetical.

    The cue counts if it starts ahead of the offset `before`, or if the words ahead of the cue report no event.
    """
    cue = _HYPOTHETICAL.search(sentence)
    return cue is not None and (cue.start() < before or not _REPORTS.search(sentence, 0, cue.start()))
