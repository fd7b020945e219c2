"""The settings that shape the rows of the tables. A lake remembers them."""

from pydantic import Field

from finsig.config.group import Group
from finsig.config.values import AnyPlace, Names, RecipeName


class FilingSettings(Group):
    """These settings shape the tables of filings. [The lake remembers them](lake.md#remembered-settings)."""

    forms: Names = Field(("10-K",), description="The forms to fetch and to read: `10-K`, `10-Q` or `10-K,10-Q`.")
    items: Names = Field(("7",), description="The [items](extraction.md#forms-and-items) to extract, or `all`.")
    segmenter: AnyPlace | None = Field(
        None,
        description="A model that merges sentences into segments, as a path or a version in the lake. "
        "By default, no sentences are merged.",
    )
    encoder: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="The Sentence-BERT model, as a folder, a name on the model hub, or `NAME@REVISION`.",
    )
    rouge_threshold: float = Field(0.6296, ge=0, le=1, description="A pair at or below this ROUGE-2 is `mismatched`.")
    cosine_threshold: float = Field(
        0.9011, ge=-1, le=1, description="A pair above both this cosine and the ROUGE-2 threshold is `insignificant`."
    )
    max_references: int = Field(5, ge=1, description="The most references that are kept for a segment.")
    model: AnyPlace | None = Field(
        None,
        description="The highlighter, as a path, a version in the lake or `builtin`. By default, the promoted one.",
    )
    ranker: AnyPlace | None = Field(
        None, description="The ranker, as a path, a version in the lake or `builtin`. By default, the promoted one."
    )
    tone_lexicon: AnyPlace | None = Field(None, description="The Loughran-McDonald CSV, for the tone of changes.")
    tickers: AnyPlace | None = Field(
        None, description="SEC's `company_tickers.json`. By default, the list that was fetched into the lake."
    )


class CallSettings(Group):
    """These settings shape the tables of calls. [The lake remembers them](lake.md#remembered-settings)."""

    claim_recipe: RecipeName = Field(
        "default", description="How claims are found: `default` or `paper`. Its flag is `finsig run --recipe`."
    )
    terms: AnyPlace | None = Field(
        None, description="A financial lexicon with one term on each line. By default, finsig's own."
    )
    planner: AnyPlace | None = Field(
        None,
        description="The term planner, as a path, a version in the lake or `builtin`. By default, the promoted one.",
    )
