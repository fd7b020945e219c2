"""The values of the categorical columns in the tables of filings."""

from typing import Literal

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
        "json": "The JSON of edgar-crawler.",
    },
    "status": {
        "found": "The text is in `text`.",
        "elsewhere": "The item points to a document that is not in the file.",
        "absent": "The filer omitted the item.",
        "not_found": "The file seems sound, but the item was not found in it.",
        "error": "The file is empty, binary, cut off or over a limit.",
    },
    "method": {
        "item_heading": "From the item's heading to the next item's.",
        "pointer": "The item points to an exhibit or an appendix, where the text was found by its title.",
        "title": "The item has no heading, and was found by its title.",
        "supplied": "Another tool had cut it out.",
    },
    "pairing": {
        "paired": "Compared with its prior.",
        "no_prior": "The lake has no earlier report of the company that was public by then.",
        "gap": "The latest earlier period ended more than 15 months before.",
        "unusable": "One of the two has no text or too much, or the filing's CIK or period is unknown.",
        "amendment": "An amendment is neither compared nor compared with.",
    },
    "relation": {
        "insignificant": "ROUGE-2 and the cosine are both above their thresholds.",
        "revised": "ROUGE-2 is above its threshold, and the cosine is not.",
        "mismatched": "ROUGE-2 is not above its threshold.",
    },
    "change": {
        "unchanged": "The same words stood anywhere in last year's section. No signal.",
        "rolled": "Only the reporting period's dates moved on. No signal.",
        "figures": "The same wording with other amounts, or with a deadline or a planned date that moved.",
        "reworded": "It has a counterpart, and words differ.",
        "new": "It has no counterpart.",
        "removed": "Last year's segment has no counterpart now.",
    },
}
