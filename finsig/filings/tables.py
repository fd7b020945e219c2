"""The tables of filings."""

from typing import get_args

import pyarrow as pa

from finsig.filings.items import ITEMS
from finsig.filings.vocabulary import SIGNAL_KINDS, STORY_KINDS, Kind, Layout, Method, Pairing, Relation, Status
from finsig.lake.columns import DATE, FINGERPRINT, FLOAT, IN_FILE, INT, SOURCE_NAME, TEXT, count
from finsig.lake.schema import Column, Table

_SCORED_WORDS = pa.list_(pa.struct([("start", INT), ("end", INT), ("score", pa.float32())]))


def _share(name: str, meaning: str) -> Column:
    return Column(name, FLOAT, meaning, minimum=0, maximum=1)


CIK = Column("cik", pa.int64(), "The registrant's Central Index Key. Null if the file names none.", minimum=1)
ACCESSION = Column(
    "accession",
    TEXT,
    "EDGAR's number for the filing. If no source gives one, it is `x-` and a hash of what the file says.",
    required=True,
)
ITEM = Column(
    "item",
    TEXT,
    "The [item](extraction.md#forms-and-items), by its number in a 10-K. `7` is the MD&A, also in a 10-Q.",
    required=True,
    values=tuple(ITEMS),
)
COMPANY = Column("company", TEXT, "The registrant's name at the time of the filing.")
FORM = Column("form", TEXT, "The form, such as `10-K`, `10-K405`, `10-K/A` or `10-Q`.")
FILED = Column("filed", DATE, "The filing date.")
ACCEPTED_AT = Column("accepted_at", pa.timestamp("us", "UTC"), "When EDGAR accepted the filing.")
PUBLIC_AT = Column(
    "public_at",
    pa.timestamp("us", "UTC"),
    "The time from which a backtest may use the row. It is `accepted_at`, unless that is unknown or lies on a "
    "day before `filed`. Then it is the end of the day `filed` in New York. Null if both are unknown.",
)
PERIOD_END = Column("period_end", DATE, "The last day of the period reported on.")
PRIOR_ACCESSION = Column(
    "prior_accession",
    TEXT,
    "The accession number of the prior report, which this report is compared with.",
    required=True,
)
SEGMENT_ID = count("segment_id", "The segment's position in its section, counting from 0.")
PRIOR_SEGMENT_ID = count("prior_segment_id", "The `segment_id` of the reference, a segment of the prior report.")
HEADING = Column("heading", TEXT, "The sub-heading that the segment stands under.")
RELATION = Column(
    "relation",
    TEXT,
    "How closely the segment matches its reference, in the classes of Ju et al.",
    required=True,
    values=get_args(Relation),
)
SUSPECT = Column(
    "suspect",
    pa.bool_(),
    "True if this year's or last year's text may be wrongly cut, so that the changes may not be real.",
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
    Column("layout", TEXT, "The layout of the file that the row was read from.", values=get_args(Layout)),
    Column("status", TEXT, "Whether the item's text was found.", required=True, values=get_args(Status)),
    Column("reason", TEXT, "Why there is no text. Null if the text was found."),
    Column("method", TEXT, "How the text was found.", values=get_args(Method)),
    Column("location", TEXT, "Where the text was found: `main` for the main document, or an exhibit such as `EX-13`."),
    count("length", "The number of characters in `text`.", required=False),
    Column(
        "text",
        TEXT,
        "The item's text, with one heading or paragraph on each line, and without tables, page headers or footers. "
        "Null if it was not found.",
    ),
)
_LOST_PROSE = count(
    "lost_prose",
    "The number of characters of [prose](extraction.md#lost-prose) that stand between the section's ends and are "
    "missing from `text`. Null if there is no text.",
    required=False,
)
_FIRST_TOLD = Column(
    "first_told",
    TEXT,
    "The accession number of the earliest report since the prior that already had the sentence in this item. Null if "
    "this report is the first to tell it, and for a removed segment.",
)
_COMPARED = (
    SEGMENT_ID.optional("Null for a removed segment."),
    PRIOR_SEGMENT_ID.optional(
        "For an edited segment, it is the counterpart, and in a `removed` row the removed segment. For any other "
        "segment, it is the reference of rank 1, and null if there is none."
    ),
    RELATION.optional(
        "It is the relation to the reference of rank 1. Null if there is none, and for a removed segment."
    ),
)

SECTIONS = Table(
    "sections",
    "filing, registrant and item",
    _FILING_KEY,
    (
        *_FILING,
        *_FINDING,
        Column("suspect", pa.bool_(), "True if the text may be wrongly cut.", required=True),
        Column("suspect_reason", TEXT, "Why the text may be wrongly cut. Null if it is not suspect."),
        FINGERPRINT,
        _LOST_PROSE,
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
        count("start", "The offset at which the segment starts in the section's text."),
        count("end", "The offset at which the segment ends in the section's text."),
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
        Column(
            "rank",
            INT,
            "The reference's rank. The reference with the highest ROUGE-2 has rank 1.",
            required=True,
            minimum=1,
        ),
        Column(
            "rouge2",
            FLOAT,
            "The ROUGE-2 F-measure of the two segments. It is never 0.",
            required=True,
            minimum=1e-9,
            maximum=1,
        ),
        Column(
            "cosine",
            FLOAT,
            "The cosine of the two segments' Sentence-BERT embeddings. Null if ROUGE-2 alone decides the relation.",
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
        Column("change", TEXT, "How the segment changed since the prior report.", required=True, values=get_args(Kind)),
        FINGERPRINT,
    ),
)
_CHANGE = Column("change", TEXT, "How the segment changed since the prior report.", required=True, values=SIGNAL_KINDS)
_TEXTS = (
    HEADING,
    Column("text", TEXT, "The text of this year's segment. Null for a removed segment."),
    Column(
        "prior_text",
        TEXT,
        "The text of last year's segment. For a `new` segment, it is only the most similar segment of last year, "
        "and null if there is none.",
    ),
)
_WORDS = (
    Column(
        "words",
        _SCORED_WORDS,
        "Each word of this year's text, with its offsets in that text and its highlighting score from 0 to 1.",
    ),
    Column(
        "prior_words",
        _SCORED_WORDS,
        "Each word of last year's text, with its offsets in that text and its highlighting score from 0 to 1.",
    ),
)
_HIGHLIGHTER = Column("model", TEXT, "The name of the highlighter that scored the words.", required=True)
_RANKER = Column("ranker", TEXT, "The name of the ranker that gave the importance.", required=True)
_IMPORTANCE = Column(
    "importance",
    FLOAT,
    "How much it matters, from 0 to 1, on one scale for all filings. A story has the importance of its best sentence, "
    "and its other sentences have less.",
    required=True,
    minimum=0,
    maximum=1,
)
_REASONS = Column(
    "reasons", pa.list_(TEXT), "The reasons for the importance, with the weightiest first.", required=True
)
_EVENTS = Column(
    "events",
    pa.list_(TEXT),
    "The [events](ranking.md#events) that this year's text states as facts about the filer.",
    required=True,
)
_STORY_ID = Column(
    "story_id", TEXT, "The story's name, which is unique in the lake. It ends in the story's rank.", required=True
)
_STORY_KIND = Column("kind", TEXT, "What the story is about.", required=True, values=STORY_KINDS)
_VALUES = (
    Column(
        "old_value",
        FLOAT,
        "Last year's value of the most telling amount that changed. Null if no amount changed that is surely of the "
        "same thing in both years.",
    ),
    Column(
        "new_value",
        FLOAT,
        "This year's value of the amount in `old_value`. Both values are in the plain `unit`: $2.1 million is "
        "2100000, and 50 basis points is 0.5. The size of a fall is negative, and so is a loss beside a gain.",
    ),
    Column(
        "value_ratio",
        FLOAT,
        "`new_value` divided by `old_value`. Null if `old_value` is 0 or null, or if the sign changed.",
    ),
    Column(
        "unit",
        TEXT,
        "The unit of the two values: a currency such as `USD`, or `percent`. Null for a count, or if the source "
        "lost its currency and percent signs.",
    ),
)
RANKINGS = Table(
    "rankings",
    "signal, with what the ranker makes of it",
    CHANGES.key,
    (
        *_FILING,
        *_COMPARED[:2],
        _IMPORTANCE,
        _REASONS,
        _EVENTS,
        Column("story_rank", INT, "The `rank` of the signal's story.", required=True, minimum=1),
        _STORY_KIND,
        *_VALUES,
        _RANKER,
        FINGERPRINT,
        _FIRST_TOLD,
    ),
)
STORIES = Table(
    "stories",
    "piece of news in a filing's item",
    (*_FILING_KEY, "rank"),
    (
        *_FILING,
        COMPANY,
        FORM,
        PRIOR_ACCESSION,
        FILED,
        PUBLIC_AT,
        PERIOD_END,
        _STORY_ID,
        Column("rank", INT, "The story's place in its filing's item, from 1.", required=True, minimum=1),
        _IMPORTANCE,
        _STORY_KIND,
        _EVENTS,
        _REASONS,
        _CHANGE,
        *_TEXTS,
        Column(
            "segment_ids",
            pa.list_(INT),
            "This year's segments that tell the story, with the best first.",
            required=True,
        ),
        Column(
            "removed_segment_ids",
            pa.list_(INT),
            "The prior report's removed segments that belong to it.",
            required=True,
        ),
        SUSPECT,
        _RANKER,
        FINGERPRINT,
        _FIRST_TOLD,
    ),
)
HIGHLIGHTS = Table(
    "highlights",
    "signal, with the scores of its words",
    CHANGES.key,
    (*_FILING, *_COMPARED[:2], *_WORDS, _HIGHLIGHTER, FINGERPRINT),
)
SIGNALS = Table(
    "signals",
    "changed, new or removed segment",
    CHANGES.key,
    (
        *(*_FILING, COMPANY, PRIOR_ACCESSION, FILED, PERIOD_END, *_COMPARED, _CHANGE, *_TEXTS, *_WORDS),
        *(_IMPORTANCE, _REASONS, *_VALUES, SUSPECT, _HIGHLIGHTER, FINGERPRINT),
        *(FORM, PUBLIC_AT, _STORY_ID, _EVENTS, _RANKER, _FIRST_TOLD),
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
            "The company's main ticker today, if the lake has SEC's list of tickers. A delisted company has no ticker, "
            "so join on `cik`.",
        ),
        FORM,
        FILED,
        ACCEPTED_AT,
        PUBLIC_AT,
        PERIOD_END,
        PRIOR_ACCESSION.optional("Null if there is no prior report."),
        Column("prior_period_end", DATE, "The `period_end` of the prior report."),
        Column(
            "pairing",
            TEXT,
            "Whether the filing was compared with a prior report.",
            required=True,
            values=get_args(Pairing),
        ),
        Column(
            "reason", TEXT, "Why the filing was not compared. If there is a reason, the counts and measures are null."
        ),
        SUSPECT,
        count("n_segments", "The number of segments in this year's section.", required=False),
        *(
            count(f"n_{kind}", f"The number of segments whose `change` is `{kind}`.", required=False)
            for kind in get_args(Kind)
        ),
        _share("unchanged_share", "The share of this year's segments that are `unchanged` or `rolled`."),
        count(
            "n_words",
            "The number of words in this year's segments. A word is a run of the letters a to z after conversion to "
            "lower case, so numbers do not count.",
            required=False,
        ),
        count("prior_n_words", "The number of words in last year's segments.", required=False),
        Column("length_change", FLOAT, "The relative change in length: `n_words` / `prior_n_words` − 1.", minimum=-1),
        _share(
            "sim_cosine",
            "The cosine similarity a·b / (‖a‖ ‖b‖), where the vectors a and b count each word in the two years. No "
            "stop word is dropped, and no word is weighted.",
        ),
        _share(
            "sim_jaccard",
            "The Jaccard similarity: (the distinct words used in both years) / (the distinct words used in either).",
        ),
        _share(
            "sim_edit",
            "The edit similarity: 1 − (the fewest words to insert, delete or replace to turn one year's text into the "
            "other's) / (the words of the longer text).",
        ),
        _share(
            "sim_simple",
            "The simple similarity: 1 − (the fewest words to insert or delete to turn one year's text into the "
            "other's) / (the words of both texts together).",
        ),
        _share("new_word_share", "The number of words in `new` segments, divided by `n_words`."),
        _share(
            "reworded_word_share", "The number of words in `reworded` segments, changed or not, divided by `n_words`."
        ),
        _share("removed_word_share", "The number of words in `removed` segments, divided by `prior_n_words`."),
        Column(
            "added_tone",
            FLOAT,
            "The tone of the added words: (positive words − negative words) / all added words. The added words are the "
            "words of `new` segments and the words that `reworded` segments gained. Null if the lake has no "
            "`tone_lexicon`, or if no word was added.",
            minimum=-1,
            maximum=1,
        ),
        Column(
            "removed_tone",
            FLOAT,
            "The tone of the removed words: (positive words − negative words) / all removed words. The removed words "
            "are the words of `removed` segments and the words that `reworded` segments lost. Null if the lake has no "
            "`tone_lexicon`, or if no word was removed.",
            minimum=-1,
            maximum=1,
        ),
        FINGERPRINT,
    ),
)
FILING_CATALOGUE = Table(
    "_finsig/catalogue/filings",
    "file that was read, and item",
    ("address", "document", "item"),
    (
        *IN_FILE,
        *_FILING,
        *_FINDING,
        Column("digest", TEXT, "A hash of `text`."),
        Column("doubt", TEXT, "The sign in `text` that it may be wrongly cut. Null if there is none."),
        FINGERPRINT,
        _LOST_PROSE,
    ),
)
"""Every copy of every filing, kept so that `sections` does not depend on the order in which they came."""

TABLES = (SECTIONS, SEGMENTS, PAIRS, CHANGES, RANKINGS, STORIES, HIGHLIGHTS, SIGNALS, FILING_CHANGES)
