"""The tables of filings."""

from typing import get_args

import pyarrow as pa

from finsig.filings.items import ITEMS
from finsig.filings.vocabulary import SIGNAL_KINDS, Kind, Layout, Method, Pairing, Relation, Status
from finsig.lake.columns import DATE, FINGERPRINT, FLOAT, IN_FILE, INT, SOURCE_NAME, TEXT, count
from finsig.lake.schema import Column, Table

_SCORED_WORDS = pa.list_(pa.struct([("start", INT), ("end", INT), ("score", pa.float32())]))


def _share(name: str, meaning: str) -> Column:
    return Column(name, FLOAT, meaning, minimum=0, maximum=1)


CIK = Column("cik", pa.int64(), "The registrant's Central Index Key. Null if the file names none.", minimum=1)
ACCESSION = Column(
    "accession",
    TEXT,
    "EDGAR's number for the filing. Where no source gives one, `x-` and a hash of what the file says.",
    required=True,
)
ITEM = Column("item", TEXT, "`7` is the MD&A, `1A` the risk factors.", required=True, values=tuple(ITEMS))
COMPANY = Column("company", TEXT, "The registrant's name at the time.")
FORM = Column("form", TEXT, "The form, such as `10-K`, `10-K405` or `10-K/A`.")
FILED = Column("filed", DATE, "The filing date.")
ACCEPTED_AT = Column("accepted_at", pa.timestamp("us", "UTC"), "When EDGAR accepted the filing.")
PERIOD_END = Column("period_end", DATE, "The last day of the period reported on.")
PRIOR_ACCESSION = Column("prior_accession", TEXT, "The report that this one is compared with.", required=True)
SEGMENT_ID = count("segment_id", "The segment's place in its section, from 0.")
PRIOR_SEGMENT_ID = count("prior_segment_id", "The reference's `segment_id` in the prior report.")
HEADING = Column("heading", TEXT, "The sub-heading that the segment stands under.")
RELATION = Column("relation", TEXT, "The relation of Ju et al.", required=True, values=get_args(Relation))
SUSPECT = Column(
    "suspect",
    pa.bool_(),
    "The text of this section or of its prior may be wrongly cut, so its changes may not be real.",
    required=True,
)

_FILING = (CIK, ACCESSION, ITEM)
_FILING_KEY = ("cik", "accession", "item")
_FINDING = (
    COMPANY,
    FORM,
    Column("sic", INT, "The Standard Industrial Classification code.", minimum=1, maximum=9999),
    FILED,
    ACCEPTED_AT,
    PERIOD_END,
    SOURCE_NAME,
    Column("layout", TEXT, "The kind of that file.", values=get_args(Layout)),
    Column("status", TEXT, "Whether the item's text was found.", required=True, values=get_args(Status)),
    Column("reason", TEXT, "Why there is no text."),
    Column("method", TEXT, "How the text was found.", values=get_args(Method)),
    Column("location", TEXT, "Where it was found: `main`, or an exhibit such as `EX-13`."),
    count("length", "The characters in `text`.", required=False),
    Column("text", TEXT, "Headings and paragraphs, a line each, without tables or page furniture. Null unless found."),
)
_COMPARED = (
    SEGMENT_ID.optional("Null if removed."),
    PRIOR_SEGMENT_ID.optional("The reference is the one of rank 1, if there is any."),
    RELATION.optional("Null without both a segment and a reference."),
)

SECTIONS = Table(
    "sections",
    "filing, registrant and item",
    _FILING_KEY,
    (
        *_FILING,
        *_FINDING,
        Column("suspect", pa.bool_(), "The text may be wrongly cut.", required=True),
        Column("suspect_reason", TEXT, "Why it is suspect."),
        FINGERPRINT,
    ),
)
SEGMENTS = Table(
    "segments",
    "sentence, or merged segment",
    (*_FILING_KEY, "segment_id"),
    (
        *_FILING,
        SEGMENT_ID,
        HEADING,
        count("start", "Where the segment starts in the section's text."),
        count("end", "Where it ends."),
        Column("text", TEXT, "The section's text from `start` to `end`.", required=True),
        FINGERPRINT,
    ),
)
PAIRS = Table(
    "pairs",
    "segment and kept reference",
    (*_FILING_KEY, "segment_id", "rank"),
    (
        *_FILING,
        PRIOR_ACCESSION,
        SEGMENT_ID,
        PRIOR_SEGMENT_ID,
        Column("rank", INT, "1 for the reference with the highest ROUGE-2.", required=True, minimum=1),
        Column("rouge2", FLOAT, "The ROUGE-2 F-measure. Never 0.", required=True, minimum=1e-9, maximum=1),
        Column(
            "cosine",
            FLOAT,
            "The Sentence-BERT cosine. Null where ROUGE-2 alone decides the relation.",
            minimum=-1,
            maximum=1,
        ),
        RELATION,
        FINGERPRINT,
    ),
)
CHANGES = Table(
    "changes",
    "segment of a compared filing, or removed segment of its prior",
    (*_FILING_KEY, "segment_id", "prior_segment_id"),
    (
        *_FILING,
        PRIOR_ACCESSION,
        *_COMPARED,
        Column("change", TEXT, "What happened to the segment.", required=True, values=get_args(Kind)),
        FINGERPRINT,
    ),
)
SIGNALS = Table(
    "signals",
    "changed, new or removed segment",
    CHANGES.key,
    (
        *_FILING,
        COMPANY,
        PRIOR_ACCESSION,
        FILED,
        PERIOD_END,
        *_COMPARED,
        Column("change", TEXT, "What happened to the segment.", required=True, values=SIGNAL_KINDS),
        HEADING,
        Column("text", TEXT, "This year's segment. Null if removed."),
        Column("prior_text", TEXT, "Last year's. For a `new` segment it is the nearest one, and no counterpart."),
        Column("words", _SCORED_WORDS, "Each word of `text`, with its offsets in it and a score from 0 to 1."),
        Column("prior_words", _SCORED_WORDS, "The same for `prior_text`."),
        Column("importance", FLOAT, "Orders the signals, highest first.", required=True, minimum=0, maximum=1),
        Column("reasons", pa.list_(TEXT), "Why it ranks where it does, the weightiest first.", required=True),
        Column("old_value", FLOAT, "Last year's value of the amount that moved most tellingly. Null if none changed."),
        Column(
            "new_value", FLOAT, "This year's. Both are whole units: $2.1 million is 2100000, and 50 basis points 0.5."
        ),
        Column("value_ratio", FLOAT, "`new_value` over `old_value`. Null if that is 0."),
        Column(
            "unit", TEXT, "A currency such as `USD`, or `percent`. Null for a count, or if the source lost its signs."
        ),
        SUSPECT,
        Column("model", TEXT, "The highlighter that scored the words.", required=True),
        FINGERPRINT,
    ),
)
FILING_CHANGES = Table(
    "filing_changes",
    "filing and item",
    _FILING_KEY,
    (
        *_FILING,
        COMPANY,
        Column(
            "ticker",
            TEXT,
            "Today's main ticker, if SEC's list was fetched. Delisted companies have none: join on `cik`.",
        ),
        FORM,
        FILED,
        ACCEPTED_AT,
        Column(
            "public_at",
            pa.timestamp("us", "UTC"),
            "From when a backtest may use the row: `accepted_at`, or the end of the day `filed` in New York if that is "
            "later or the time is unknown. Null if both are.",
        ),
        PERIOD_END,
        PRIOR_ACCESSION.optional("Null if there is none."),
        Column("prior_period_end", DATE, "That report's `period_end`."),
        Column("pairing", TEXT, "Whether the two were compared.", required=True, values=get_args(Pairing)),
        Column("reason", TEXT, "Why they were not. The measures are then null."),
        SUSPECT,
        count("n_segments", "This year's segments.", required=False),
        *(count(f"n_{kind}", f"Segments whose `change` is `{kind}`.", required=False) for kind in get_args(Kind)),
        _share("unchanged_share", "The share of segments that are unchanged or rolled."),
        count(
            "n_words",
            "The words in the segments: runs of the letters a to z, in lower case. No number counts.",
            required=False,
        ),
        count("prior_n_words", "Last year's.", required=False),
        Column("length_change", FLOAT, "`n_words` / `prior_n_words` − 1.", minimum=-1),
        _share(
            "sim_cosine", "a·b / (‖a‖ ‖b‖), where a and b count each word. No stop word is dropped, and none weighted."
        ),
        _share("sim_jaccard", "The distinct words in both years, over those in either."),
        _share("sim_edit", "1 − (the fewest words to insert, delete or replace) / (the longer year's words)."),
        _share("sim_simple", "1 − (the fewest words to insert or delete) / (both years' words together)."),
        _share("new_word_share", "The words in `new` segments, over `n_words`."),
        _share("reworded_word_share", "All the words in `reworded` segments, over `n_words`."),
        _share("removed_word_share", "The words in `removed` segments, over `prior_n_words`."),
        Column(
            "added_tone",
            FLOAT,
            "(positive − negative) / all, of the words in `new` segments and those that `reworded` ones gained. "
            "Null without `tone_lexicon`, or without such words.",
            minimum=-1,
            maximum=1,
        ),
        Column(
            "removed_tone",
            FLOAT,
            "The same, of `removed` segments and the words that `reworded` ones lost.",
            minimum=-1,
            maximum=1,
        ),
        FINGERPRINT,
    ),
)
FILING_CATALOGUE = Table(
    "_finsig/catalogue/filings",
    "file that was read, and item",
    ("address", "item"),
    (
        *IN_FILE,
        *_FILING,
        *_FINDING,
        Column("digest", TEXT, "A hash of `text`."),
        Column("doubt", TEXT, "What in `text` suggests that it is wrongly cut."),
        FINGERPRINT,
    ),
)
"""Every copy of every filing, kept so that `sections` does not depend on the order in which they came."""

TABLES = (SECTIONS, SEGMENTS, PAIRS, CHANGES, SIGNALS, FILING_CHANGES)
