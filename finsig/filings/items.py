"""The items of a report, and how each is recognised. `forms.py` says which items a form has, and where."""

import re
from dataclasses import dataclass
from functools import cached_property

# An apostrophe may be typographic, garbled, a space, or gone.
_OWNER = r"(?:managements?|general\s+partners?|trustees?|registrants?)(?:[^\w\n]{0,3}s\b|['’])?"
_TOPIC = r"""(?:the\s+)?(?:company\W{0,3}s\s+)?(?:consolidated\s+)?
    (?:financial\s+(?:conditions?|position|resources)|(?:(?:results?|plans?)\s+of\s+)?operations?\b)"""
_MDNA = rf"""(?:(?:combined|consolidated)\s+)?
    (?: (?:{_OWNER}\s+)? (?:financial\s+)?
        (?: discussions?\s+(?:and|&|of)?\s*analys[ie]s | narrative\s+(?:discussion\s+and\s+)?analysis )
      | {_OWNER}\s+(?:discussion|plan\s+of\s+operations?|(?:financial\s+)?(?:review|commentary)|analysis)
      | (?:operating\s+and\s+)?financial\s+(?:review|discussion) | md\s?&\s?a\b )
    (?:[\s,]+(?:of|and|or|on|&)\s+{_TOPIC})*"""
_BETWEEN_WORDS = r"[\s,;]+(?:(?:and|&|of|on|in|to|with|about|for|the|that|a)[\s,]+)*"


@dataclass(frozen=True)
class Item:
    number: str
    """Its name in the column `item`, which is its number in a 10-K."""
    name: str
    title: str
    """A pattern for its title."""
    vocabulary: str | None = None
    """A pattern for words that a long item's text nearly always has. An item without one may be a sentence or two."""

    @property
    def is_brief(self) -> bool:
        return self.vocabulary is None

    @cached_property
    def title_pattern(self) -> re.Pattern[str]:
        return re.compile(self.title, re.I | re.X)

    def telling_words(self, text: str) -> int:
        return len(re.findall(self.vocabulary, text)) if self.vocabulary else 0

    def reads_like(self, text: str) -> bool:
        return self.is_brief or self.telling_words(text) >= 3


def _title(opening: str, rest: str = "") -> str:
    """A title that starts with `opening`. Filers shorten the rest, so any of its words may be missing."""
    words = (rf"(?:{_BETWEEN_WORDS}(?:{word})(?:\W{{0,3}}s)?\b)?" for word in rest.split())
    return "(?:{})s?\\b{}".format(opening.replace(" ", r"\s+"), "".join(words))


MDNA = Item(
    "7",
    "MD&A",
    _MDNA,
    vocabulary=r"\b(?:(?:in|de)creased|compared (?:to|with))\b",
)
RISK_FACTORS = Item(
    "1A",
    "risk factors",
    r"risk\s+factors",
    vocabulary=r"\b(?:adverse(?:ly)?|could)\b",
)
LEGAL_PROCEEDINGS = Item("3", "legal proceedings", _title(r"(?:pending )?legal (?:proce+\w+|matter)|litigation"))
STATEMENTS = Item(
    "8",
    "financial statements",
    _title(
        r"(?:index to )?(?:(?:unaudited|interim|condensed|consolidated|combined|audited) ){0,5}financial stat\w+",
        r"supplement\w+ financial data|information",
    ),
)
_IN_ORDER = (
    Item("1", "business", _title("(?:description of |our |the ){0,3}business", "propertie")),
    RISK_FACTORS,
    Item("1B", "unresolved staff comments", _title("unresolved", "sec staff comment")),
    Item("1C", "cybersecurity", _title(r"cyber\s?security")),
    Item("2", "properties", _title("(?:description of |our )?propert(?:y|ie)")),
    LEGAL_PROCEEDINGS,
    Item(
        "4",
        "mine safety, or votes of shareholders",
        _title(
            "mine safety|submissions?(?= of)|results of votes?", "disclosure matter vote security holder|securityholder"
        ),
    ),
    Item(
        "5",
        "market for the shares",
        _title(
            r"market(?= (?:for|price|of))|(?:unregistered|recent) sale|changes?(?= in securit)",
            "price dividend registrant|company common equity|stock|unit related stockholder|shareholder matter "
            "issuer purchase equity securitie use proceed issuer purchase|repurchase equity securitie",
        ),
    ),
    Item("6", "selected financial data", _title("(?:consolidated )?selected", "consolidated financial operating data")),
    MDNA,
    Item(
        "7A",
        "market risk",
        _title(r"qua[nl]\w+ive|market risk", r"qua[nl]\w+ive disclosure|information|discussion regarding market risk"),
    ),
    STATEMENTS,
    Item(
        "9",
        "changes of accountants",
        _title("changes?(?= in)|disagreement", "disagreement independent accountant accounting financial disclosure"),
    ),
    Item(
        "9A",
        "controls and procedures",
        _title("(?:evaluation of )?(?:disclosure |internal )?controls?(?= (?:and|&))", "procedure"),
    ),
    Item("9B", "other information", _title("other (?:information|matter|event)")),
    Item(
        "9C",
        "foreign jurisdictions",
        _title("disclosures? regarding foreign", "jurisdiction prevent inspection"),
    ),
    Item(
        "10",
        "directors and officers",
        _title(
            "director|trustee(?=s?(?:,| and))",
            "executive officer promoter control person registrant corporate governance",
        ),
    ),
    Item("11", "executive compensation", _title("(?:executive|management) (?:compensation|remuneration)")),
    Item(
        "12",
        "ownership of the shares",
        _title(
            "securit(?:y|ies) ownership", "certain beneficial owner management related stockholder|shareholder matter"
        ),
    ),
    Item(
        "13", "related transactions", _title("certain relationship", "related party transaction director independence")
    ),
    Item("14", "fees of the accountants", _title(r"princip(?:al|le) account\w+", "fee service")),
    Item("15", "exhibits", _title("exhibit", "list financial statement schedule report form 8-k")),
    Item("16", "summary", _title("(?:form )?10-k summary")),
    Item(
        "II-3",
        "defaults upon senior securities",
        _title("defaults?(?= (?:upon|on|by|in|under))", "upon senior securitie"),
    ),
)
ITEMS = {item.number: item for item in _IN_ORDER}
