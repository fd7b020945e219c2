"""The words that make a sentence worth testing for an event.

The net is wide on purpose. It catches risks, policies and denials too, and `events.py` tells those from facts.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from finsig.filings.vocabulary import Event


class _Cue(NamedTuple):
    word: str
    """A pattern for one whole word."""
    beside: str = ""
    """A pattern that must start a word of the same sentence, if the first word says too little alone."""
    unless: str = "(?!)"
    """A pattern that shows the word to be meant in another sense."""


_DEBT = "covenant|lender|loan|credit|indenture|debt|notes|banks?\\b|ratio\\b|principal|interest|debenture"
_PARTNER = (
    "customer|client|contract|distribut|partner|licensee|tenant|retailer|reseller|supplier|collaborat|relationship"
    "|agreement|account\\b"
)
_OFFICER = "chief|c[efo]o\\b|president|chairman|auditor|accounting firm|accountants|officers?\\b|executive"
_STAFF = "workforce|work force|head ?count|positions|jobs|employee|staff|personnel|associates|team members|workers"
_SITE = (
    "plant|factor(?:y|ies)|mines?\\b|mills?\\b|stores?\\b|facilit|restaurant|location|office|operation|production"
    "|centers?\\b|branch|sites?\\b|refiner|propert|hotel|theat"
    "|parks?\\b|manufactur|casino|flight|clubs?\\b|rigs?\\b|stations?\\b|laborator|service to"
)
_REGULATOR = (
    "sec\\b|commission|department|attorney|doj|ftc|fda|epa|regulator|authorit|government|agenc|prosecut|fbi"
    "|officials|agents"
)
_CASH = "cash|liquidity|fund|financing|capital|resources|obligations|debt"

_CUES: dict[Event, list[_Cue]] = {
    "going concern": [
        _Cue("concern", "going concern"),
        _Cue("ability", "ability to (?:keep|remain|stay) (?:operating|in business|in operation)"),
        _Cue("doubts?", "substantial|significant|serious|continue|survive|operating|business"),
    ],
    "restatement": [
        _Cue("restat(?:e|ed|ing|ements?)|misstate.*|(?:over|under)stat.*|irregularities|refil(?:e|ed|ing)|reissu.*"),
        _Cue(
            "errors?|erroneous.*|incorrect.*|improper.*|correct(?:ed|ions?)?|mistake.*|relied|rely",
            "previous|prior|earlier|statements|accounting|recogni|report|results",
        ),
    ],
    "internal control": [
        _Cue("weakness(?:es)?|deficienc.*", "material weakness|control|significant deficienc"),
        _Cue("(?:in)?effective", "controls?\\b.* (?:not |in)effective|not maintain|ineffective .*control"),
    ],
    "covenant breach": [
        _Cue("forbear.*"),
        _Cue("default(?:s|ed)?|waive.*|breach.*|violat.*|noncompliance|missed|tripped|accelerat.*", _DEBT),
        _Cue(
            "compl(?:y|iance)|meet|satisfy|maintain|make|pay",
            f"(?:not|non|no longer|out of|fail\\w*|unable) .*(?:{_DEBT})",
        ),
        _Cue("covenants?", "amend|relief|suspen|exceed|below|above|fell"),
        _Cue("lenders?|banks", "demand|exceeded|fell"),
    ],
    "bankruptcy": [
        _Cue("bankrupt.*|insolven.*|receivership|debtors?|petitions?|emerge(?:d|nce)"),
        _Cue("chapter"),
        _Cue("reorganization|creditors", "plan of|court|protection"),
    ],
    "liquidity": [
        _Cue("insufficient|inadequate|exhaust.*|deplete.*|shortfall", _CASH),
        _Cue("sufficient|enough|adequate", f"(?=.*(?:{_CASH}))(?:not|no longer|only|lack)\\b"),
        _Cue(
            "needs?|requires?",
            "(?:need|require)s? (?:\\w+ ){0,3}(?:raise|additional (?:\\w+ )?(?:fund|financ|capital|cash))",
        ),
        _Cue(
            "unable|able|run",
            "(?:unable|not \\w* ?able) to (?:refinance|repay|fund|raise|borrow|pay|obtain|meet|generate)|run out",
        ),
    ],
    "lost customer": [
        _Cue("lost|losing|terminat(?:ed|ion|e|ing)|cancell?(?:ed|ations?)|nonrenewal|expir(?:ed|ation)", _PARTNER),
        _Cue("loss", f"loss of (?:\\w+ ){{0,8}}(?:{_PARTNER}|business|sales)"),
        _Cue("bidder|competitor", "awarded|lost|moved|switched|chose|selected"),
        _Cue("renew.*|extend.*", "(?:not|non) (?:\\w+ ){0,2}(?:renew|extend)"),
        _Cue(
            "stop(?:ped)?|ceased?|discontinued?|longer|ended|house|competitor|competing|rival|another|notified|informed",
            "(?:largest|biggest|top|major|key|significant|principal|large|a|one) "
            "(?:\\w+ ){0,2}(?:customer|client|distributor|retailer|account)",
        ),
    ],
    "investigation": [
        _Cue("subpoena.*|investigat(?:ions?|ing|ive|ed)|indict.*|whistleblower|brib.*|fcpa|doj|plea|pleaded|pled"),
        _Cue(
            "inquir(?:y|ies)|probe|enforcement|penalt(?:y|ies)|fine[ds]?|ordered|raid(?:ed)?|searched|alleg.*|charged",
            _REGULATOR,
        ),
        _Cue(
            "consent|wells|warning|jury|warrants?",
            "consent (?:order|decree)|wells notice|warning letter|grand jury|search warr",
        ),
    ],
    "lawsuit": [
        _Cue("lawsuits?|suits?|sued|litigation|verdict|jury|injunction|plaintiffs?|defendants?|arbitrat.*|complaints?"),
        _Cue(
            "settle(?:d|ments?)?|judgments?|ruled|ruling|awarded",
            "legal|court|claim|dispute|case|patent|action|damages|matter",
        ),
        _Cue("actions?", "class action|derivative action|legal action"),
    ],
    "cyberattack": [
        _Cue(
            "cyber(?:attacks?|security|crim.*)?|ransomware|malware|hack(?:ed|ers?)|intru(?:der|sion)s?|phishing|notpetya"
        ),
        _Cue("breach|incident|unauthorized|attack(?:ers?)?|stole|stolen", "data|security|computer|network|information"),
    ],
    "listing": [
        _Cue("delist.*"),
        _Cue("listing|nasdaq|nyse", "notice|notifi|letter|complian|suspend|minimum bid|remov"),
    ],
    "payout cut": [
        _Cue(
            "suspen.*|eliminat.*|discontinu.*|cut|halt.*|omit.*|stopp.*|paus.*|reduc.*|ceas.*|lower.*|terminated|deferred",
            "dividend|repurchase|buyback|distributions?\\b.*(?:unit|holder|quarterly)|quarterly (?:cash )?distribution",
        )
    ],
    "recall": [
        _Cue(
            "recall.*",
            unless="furlough|pilots?\\b|laid off|recall\\w* (?:\\w+ ){0,3}(?:employees|staff|workers|associates)",
        ),
        _Cue("withdrawal|withdrew|field", "market withdrawal|field (?:service )?action|from the market"),
    ],
    "approval refused": [
        _Cue(
            "revoked|revocation|denied|denial|reject.*|refus.*|withdr[ae]w.*|suspended|declined|vacated|disapprov.*",
            "licen[sc]e|permit|approval|application|certificat|authorization|fda",
            unless="repurchase|dividend|brexit|european union|late fees",
        ),
        _Cue("hold|response|endpoints?", "clinical hold|complete response|(?:not|fail\\w*|miss\\w*) .*endpoint"),
        _Cue("discontinu.*|terminat.*|halt.*|fail(?:ed)?|stopp.*", "clinical|trials?\\b(?! court)|phase"),
    ],
    "downgrade": [_Cue("downgrad.*"), _Cue("lowered|reduced|cut|negative|changed", "ratings?\\b|moody|fitch")],
    "departure": [
        _Cue("resign.*"),
        _Cue(
            "stepp(?:ed|ing)|step|dismiss.*|terminat.*|depart(?:ed|ures?)|left|retire.*|former|succeed.*|separation",
            _OFFICER,
        ),
    ],
    "impairment": [
        _Cue("impair.*|writedowns?|writeoffs?"),
        _Cue("write|wrote|written", "(?:write|wrote|written) (?:\\w+ ){0,4}(?:down|off)"),
        _Cue("carrying|recoverable", "exceeded|reduced|no longer|not recoverable"),
    ],
    "job cuts": [
        _Cue("layoffs?|furlough.*|severance|laid|redundanc.*"),
        _Cue("reduc.*|cut.*|eliminat.*|terminat.*|separations?|lay|downsiz.*", f"{_STAFF}|in force"),
    ],
    "shutdown": [
        _Cue("shutdowns?|shut|closures?|closings|idl(?:e|ed|ing)|shutter.*|mothball.*"),
        _Cue("clos(?:e|ed|ing)|halt.*|suspen.*|ceas.*|paus.*|curtail.*|exit(?:ed)?|discontinued", _SITE),
    ],
    "deal": [
        _Cue("acquired?|acquisitions?|mergers?|merged?|divest.*|spin|spun|spinoff"),
        _Cue(
            "sale|sold|sell|purchased?|dispos.*|separation|combination",
            "business|subsidiar|division|operations|interest in|stake|segment|completed|agree(?:ment to|d)|outstanding",
        ),
    ],
    "restructuring": [
        _Cue("restructur.*|realign.*|reorganiz.*|reposition.*|rationaliz.*|severance"),
        _Cue(
            "transformation|optimization|reduction|savings|exit|productivity", "(?:program|plan|initiative|charge)s?\\b"
        ),
    ],
}
_COMPILED = [
    (event, re.compile(cue.word), re.compile(rf"(?!.*\b(?:{cue.unless})).*?\b(?:{cue.beside})"))
    for event, cues in _CUES.items()
    for cue in cues
]


def cued(words: Sequence[str]) -> dict[Event, list[int]]:
    """Return the events that a sentence may state, each with the positions of its cues."""
    found: dict[Event, list[int]] = {}
    sentence = " ".join(words)
    has: dict[re.Pattern[str], bool] = {}
    for position, word in enumerate(words):
        for event, beside in _cues_of(word):
            if beside not in has:
                has[beside] = beside.match(sentence) is not None
            if has[beside]:
                found.setdefault(event, []).append(position)
    return found


@lru_cache(maxsize=100_000)
def _cues_of(word: str) -> list[tuple[Event, re.Pattern[str]]]:
    return [(event, beside) for event, pattern, beside in _COMPILED if pattern.fullmatch(word)]
