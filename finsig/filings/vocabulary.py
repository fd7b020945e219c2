"""The values of the categorical columns in the tables of filings."""

from typing import Literal, get_args

Layout = Literal["submission", "document", "sraf", "json"]
"""Also the ranking of sources: of two copies of a filing, the earlier kind is kept."""
Status = Literal["found", "elsewhere", "absent", "not_found", "error"]
Method = Literal["item_heading", "pointer", "title", "supplied"]
Pairing = Literal["paired", "no_prior", "gap", "unusable", "amendment"]
Relation = Literal["insignificant", "revised", "mismatched"]
Kind = Literal["unchanged", "rolled", "figures", "reworded", "new", "removed"]
SIGNAL_KINDS: tuple[Kind, ...] = ("figures", "reworded", "new", "removed")

MEANINGS = {
    "layout": {
        "submission": "A whole EDGAR submission, with its header and exhibits.",
        "document": "A main document alone, in HTML or text.",
        "sraf": "A file of SRAF's cleaned 10-X archive.",
        "json": "A record of edgar-crawler or of EDGAR-CORPUS, in JSON or parquet.",
    },
    "status": {
        "found": "The item was found, and its text is in the column `text`.",
        "elsewhere": "The item only points to another place, such as a document that is not in the file.",
        "absent": "The filer omitted the item, or has nothing to report in it.",
        "not_found": "The file seems sound, but the item was not found in it.",
        "error": "The file is empty, binary, cut off or over a limit, or has a value that its column cannot hold.",
    },
    "method": {
        "item_heading": "The text runs from the item's heading to the next item's heading.",
        "pointer": "The item points to an exhibit, an appendix or a note, where the text was found by its title.",
        "title": "The item has no heading, and was found by its title.",
        "supplied": "The file holds the item as another tool cut it out.",
    },
    "pairing": {
        "paired": "The filing was compared with its prior report.",
        "no_prior": "The lake has no report that could be the prior and was public when this filing was.",
        "gap": "The report that should be the prior is missing, and an older one is not used in its place.",
        "unusable": (
            "The filing or its prior report has no text, has too much text or was set aside, or the filing's CIK or "
            "period is unknown."
        ),
        "amendment": "The filing is an amendment. Amendments are not compared, and never serve as a prior report.",
    },
    "relation": {
        "insignificant": "ROUGE-2 and the cosine are both above their thresholds.",
        "revised": "ROUGE-2 is above its threshold, and the cosine is not.",
        "mismatched": "ROUGE-2 is not above its threshold.",
    },
    "kind": {
        "results": "The whole company's sales, earnings, margins or cash flow.",
        "segment": "The results of one segment, product or region.",
        "outlook": "Guidance, plans or expected spending.",
        "financing": "Debt, liquidity, covenants, ratings or issues of shares.",
        "payout": "Dividends or buybacks.",
        "deal": "An acquisition, a disposal or a spin-off.",
        "charge": "An impairment, a restructuring or another one-off item.",
        "legal": "A suit, a probe or regulation.",
        "operations": "Customers, contracts, products, plants, staff or a disruption.",
        "accounting": "Tax, a restatement, controls or a change in accounting.",
        "risk": "A new or changed warning.",
    },
    "change": {
        "unchanged": (
            "The same words stood anywhere in last year's section, or a 10-Q only says that nothing has changed. This "
            "gives no signal."
        ),
        "rolled": "Only dates differ, and they moved on with the reporting period. This gives no signal.",
        "figures": "The wording is last year's, but amounts differ, or a deadline or a planned date moved.",
        "reworded": "The segment has a counterpart in last year's section, but some words differ.",
        "new": "The segment has no counterpart in last year's section.",
        "removed": "A segment of last year's section has no counterpart this year.",
    },
}

Event = Literal[
    "going concern",
    "restatement",
    "internal control",
    "covenant breach",
    "bankruptcy",
    "liquidity",
    "lost customer",
    "investigation",
    "lawsuit",
    "cyberattack",
    "listing",
    "payout cut",
    "recall",
    "approval refused",
    "downgrade",
    "departure",
    "impairment",
    "job cuts",
    "shutdown",
    "deal",
    "restructuring",
]
EVENTS: tuple[Event, ...] = get_args(Event)
ROUTINE_EVENTS: frozenset[Event] = frozenset(["deal", "impairment", "restructuring", "job cuts", "shutdown", "lawsuit"])
"""Most large companies report one of these in any year. All other events are grave."""
StoryKind = Literal[
    "results",
    "segment",
    "outlook",
    "financing",
    "payout",
    "deal",
    "charge",
    "legal",
    "operations",
    "accounting",
    "risk",
]
STORY_KINDS: tuple[StoryKind, ...] = get_args(StoryKind)

# The reasons for which a signal ranks lower, and for which a digest leaves it out.
BOILERPLATE, FOOTNOTE, EARLIER_YEAR = "boilerplate", "a footnote to a table", "an earlier year's account"
TOLD_BEFORE, TOLD_IN_OTHER_WORDS = "told before", "told before in other words"
