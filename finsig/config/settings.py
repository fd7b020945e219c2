"""Settings, from flags, then `FINSIG_*` variables, then one TOML file."""

import json
import os
import re
import tomllib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainValidator, SecretStr, ValidationError, ValidationInfo
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict

from finsig.calls.claims.terms import Lexicon, built_in, read_lexicon
from finsig.config.places import Place, S3Path
from finsig.config.recipes import RecipeName
from finsig.errors import FinsigError
from finsig.filings import tickers
from finsig.filings.compare.tone import Tone
from finsig.filings.items import ITEMS
from finsig.lake.copies import on_disk
from finsig.lake.store import store_at
from finsig.text.decoding import read_text

if TYPE_CHECKING:
    from finsig.filings.compare.align import Alignment

_DEFAULT_FILE = Path("finsig.toml")
_MASTER = r"^(local(\[(\*|[1-9]\d*)(, ?\d+)?\])?|local-cluster\[\d+, ?\d+, ?\d+\]|yarn|(spark|k8s)://.+)$"


def _path(value: object) -> Path:
    if not isinstance(value, str | Path) or not str(value).strip():
        raise ValueError("give a path")
    if "://" in str(value):
        raise ValueError("give a path on local disk, not an address")
    return Path(value).expanduser()


def _place(value: object, earlier: ValidationInfo) -> Place:
    if isinstance(value, S3Path):
        return value
    if re.match(r"s3a?://[\w.-]+(/|$)", str(value), re.I):
        return S3Path.parse(str(value), earlier.data.get("s3_endpoint"))
    if "://" in str(value):
        raise ValueError("give a path on local disk, or s3://BUCKET/FOLDER")
    return _path(value)


def _several(value: object) -> object:
    """One value, or a list of them, which a variable holds as JSON."""
    if isinstance(value, str):
        return json.loads(value) if value.lstrip().startswith("[") else [value]
    return value


def split_commas(value: object) -> list[str]:
    """The names in a list or a text, either of which may hold several with commas between them."""
    listed = _several(value)
    parts = listed if isinstance(listed, list | tuple) else [listed]
    return [name for part in parts for name in re.split(r"[,\s]+", str(part)) if name]


def _years(value: object) -> range | None:
    if value is None or isinstance(value, range):
        return value
    match = re.fullmatch(r"\s*(\d{4})(?:\s*[-–]\s*(\d{4}))?\s*", str(value))
    if not match or int(match[1]) > int(match[2] or match[1]):
        raise ValueError("give a year or a rising range, such as 2024 or 2011-2018")
    return range(int(match[1]), int(match[2] or match[1]) + 1)


def _shard(value: object) -> tuple[int, int] | None:
    if value is None:
        return None
    match = re.fullmatch(r"(\d+)/(\d+)", str(value).strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ValueError("give K/N, such as 1/4, with K from 1 to N")
    return int(match[1]), int(match[2])


def _label_set(value: object) -> object:
    if value != "paper" and not (str(value).isdecimal() and 1 <= int(str(value)) <= 500):
        raise ValueError("give `paper`, or a number of terms from 1 to 500")
    return value


def _items(value: object) -> tuple[str, ...]:
    items = {item.upper() for item in split_commas(value)}
    if not items or not items <= ITEMS.keys():
        raise ValueError(f"give one or more of {', '.join(ITEMS)}")
    return tuple(sorted(items))


LocalPath = Annotated[Path, PlainValidator(_path)]
AnyPlace = Annotated[Place, PlainValidator(_place)]
Places = Annotated[tuple[AnyPlace, ...], NoDecode, BeforeValidator(_several)]
Address = Annotated[str, Field(pattern=r"^https?://[\w.:\[\]-]+(/\S*)?$")]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FINSIG_", env_ignore_empty=True, extra="forbid", frozen=True)

    # First, since the addresses below take it up.
    s3_endpoint: Address | None = Field(None, description="An S3 server other than AWS's.")
    lake: AnyPlace = Field(Path("lake"), description="The lake's folder, on disk or `s3://`.")
    filings: Places = Field((), description="Files, folders and zips of filings to read, on disk or `s3://`.")
    calls: Places = Field((), description="Those of earnings calls.")
    years: Annotated[range | None, PlainValidator(_years)] = Field(
        None, description="Filing years, and fiscal years of calls, such as `2011-2018`. Priors come along."
    )
    items: Annotated[tuple[str, ...], NoDecode, PlainValidator(_items)] = Field(
        ("7",), description="Items to extract: `7`, `1A` or `7,1A`."
    )
    model: AnyPlace | None = Field(
        None, description="The highlighter: a path, a version in the lake, or `builtin`. Unset, the promoted one."
    )
    segmenter: AnyPlace | None = Field(
        None, description="A model that merges sentences into segments: a path or a version. Unset, none are merged."
    )
    tone_lexicon: AnyPlace | None = Field(None, description="The Loughran-McDonald CSV, for the tone of changes.")
    tickers: AnyPlace | None = Field(
        None, description="SEC's `company_tickers.json`. Unset, the one fetched into the lake."
    )
    terms: AnyPlace | None = Field(None, description="A financial lexicon, a term a line. Unset, finsig's own.")
    planner: AnyPlace | None = Field(None, description="The term planner, given as the highlighter is.")
    writer: AnyPlace | None = Field(None, description="The model that drafts claims. Unset, the promoted one, if any.")
    shard: Annotated[tuple[int, int] | None, NoDecode, PlainValidator(_shard)] = Field(
        None, description="`K/N`: highlight or plan only the K-th of N shares of the buckets, counting from 1."
    )

    encoder: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2", description="The Sentence-BERT model: a folder, or a name on the hub."
    )
    rouge_threshold: float = Field(0.6296, ge=0, le=1, description="At or below it, a pair is `mismatched`.")
    cosine_threshold: float = Field(0.9011, ge=-1, le=1, description="Above both, a pair is `insignificant`.")
    max_references: int = Field(5, ge=1, description="The most references kept for a segment.")

    max_failure_rate: float = Field(
        0.3, ge=0, le=1, description="A run stops if a greater share of the files that it reads fail."
    )
    tolerated_failures: int = Field(9, ge=0, description="So many failures never stop a run, whatever their share.")
    max_megabytes: float = Field(1000, gt=0, description="A larger file gets an `error` row.")
    max_seconds: float = Field(120, gt=0, description="So does a file that takes more CPU time to read.")

    sraf: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_several)] = Field(
        (), description="Where the DAG fetches SRAF's zips from."
    )
    edgar: Annotated[tuple[str, ...], NoDecode, BeforeValidator(split_commas)] = Field(
        (), description="The tickers and CIKs that the DAG fetches from EDGAR, or `all`."
    )
    edgar_days: int = Field(
        10, ge=0, le=20_000, description="Without `years`, it looks back so many days before its last whole fetch."
    )
    contact: str | None = Field(None, description="Your name and e-mail address, which EDGAR requires.")
    edgar_rate: float = Field(8, gt=0, le=10, description="Requests a second, for all fetches into a lake together.")
    retry_pause: float = Field(2, ge=0, description="Seconds before a failed download is tried again. It doubles.")
    edgar_url: Address = Field("https://www.sec.gov", description="EDGAR's archive, or a mirror of it.")
    edgar_data_url: Address = Field("https://data.sec.gov", description="EDGAR's submissions API.")
    drive_url: Address = Field("https://drive.google.com", description="Where Google Drive lists folders.")
    drive_download_url: Address = Field("https://drive.usercontent.google.com", description="Where it serves files.")
    alpha_vantage: Annotated[tuple[str, ...], NoDecode, BeforeValidator(split_commas)] = Field(
        (), description="The tickers whose calls the DAG fetches from Alpha Vantage."
    )
    alpha_vantage_key: SecretStr | None = Field(
        None, description="Your API key. It has no flag, which others could see."
    )
    alpha_vantage_rate: float = Field(1, gt=0, description="Requests a second.")
    alpha_vantage_url: Address = Field("https://www.alphavantage.co", description="The service, or a mirror of it.")
    call_datasets: Annotated[tuple[str, ...], NoDecode, BeforeValidator(split_commas)] = Field(
        (), description="The Hugging Face data sets of calls that the DAG fetches."
    )
    hub_url: Address = Field("https://huggingface.co", description="Where those are. A private one needs `HF_TOKEN`.")

    recipe: RecipeName = Field("default", description="How to find claims and how to train: `default` or `paper`.")
    condition: Literal["zero-shot", "pseudo", "warm-up-pseudo", "warm-up-pseudo-soft"] | None = Field(
        None, description="One of the paper's four conditions. Unset, the recipe's own."
    )
    base_model: str | None = Field(None, description="The encoder to fine-tune, in place of the recipe's.")
    warm_up_steps: int | None = Field(None, ge=0, description="Steps on e-SNLI, likewise.")
    train_steps: int | None = Field(None, ge=0, description="Steps on the lake's data, likewise.")
    train_pairs: int | None = Field(None, ge=1, description="How much of that data is sampled, likewise.")
    learning_rate: float | None = Field(None, gt=0, le=1, description="Likewise.")
    preprocessing: str | None = Field(None, description="One of the paper's 12 ways to write a premise, likewise.")
    label_set: Annotated[int | Literal["paper"], BeforeValidator(_label_set)] = Field(
        "paper", description="The terms to plan: the paper's 50, or so many of the lake's most frequent."
    )
    split: Literal["company", "random"] = Field("company", description="How claims are held out from training.")
    seed: int = Field(0, ge=0, le=1_000_000, description="Decides every sample and every random choice in training.")
    labels: LocalPath | None = Field(None, description="Labelled pairs in FINAL's format, to train on and to judge by.")
    lexicon: LocalPath | None = Field(None, description="The Loughran-McDonald CSV, for the labelling of table 5.")
    esnli: Annotated[tuple[LocalPath, ...], NoDecode, BeforeValidator(_several)] = Field(
        (), description="e-SNLI's training files. Unset, they are downloaded."
    )
    esnli_url: Address = Field(
        "https://raw.githubusercontent.com/OanaMariaCamburu/e-SNLI/master/dataset", description="Where from."
    )

    alert_url: SecretStr | None = Field(None, description='A webhook that gets `{"text": …}` when a DAG\'s task fails.')
    master: str | None = Field(
        None, pattern=_MASTER, description="Spark's master. Unset, it is `spark-submit`'s, or `local[*]`."
    )
    buckets: int = Field(16, ge=1, le=1000, description="Files per table and year. Fixed when a lake is made.")

    @property
    def alignment(self) -> "Alignment":
        from finsig.filings.compare.align import Alignment  # It imports SciPy, which a query has no time for.

        return Alignment(self.encoder, self.rouge_threshold, self.cosine_threshold, self.max_references)

    @cached_property
    def term_lexicon(self) -> Lexicon:
        return read_lexicon(on_disk(self.terms)) if self.terms else built_in()

    @cached_property
    def tone(self) -> Tone | None:
        return Tone.read(on_disk(self.tone_lexicon)) if self.tone_lexicon else None

    @cached_property
    def cik_of(self) -> dict[str, int]:
        if self.tickers is None and not store_at(self.lake).exists(tickers.IN_LAKE):
            return {}
        return tickers.read_tickers(on_disk(self.tickers or self.lake / tickers.IN_LAKE))

    @cached_property
    def ticker_of(self) -> dict[int | None, str]:
        return {cik: ticker for ticker, cik in reversed(self.cik_of.items())}

    def with_files_read(self) -> "Settings":
        """What has been read travels with the settings, so executors need not have the files."""
        _ = self.term_lexicon, self.tone, self.ticker_of
        return self


def load(config: Path | None = None, **flags: Any) -> Settings:
    """The settings in force. A flag that is None was not given."""
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        return Settings(**(_from_file(config) | EnvSettingsSource(Settings)() | given))
    except ValidationError as error:
        problem = error.errors()[0]
        name, value = problem["loc"][0], problem["input"]
        if problem["type"] == "extra_forbidden":
            raise FinsigError(f"there is no setting named {name}") from None
        advice = "give local[N], spark://HOST:PORT, yarn or k8s://…" if name == "master" else problem["msg"]
        shown = "that" if name in ("alpha_vantage_key", "alert_url") else repr(str(value))
        raise FinsigError(f"{name} cannot be {shown}: {advice.removeprefix('Value error, ')}") from None


def _from_file(config: Path | None) -> dict[str, Any]:
    named = config or os.environ.get("FINSIG_CONFIG")
    if not named and not _DEFAULT_FILE.exists():
        return {}
    path = Path(named or _DEFAULT_FILE)
    try:
        return {name.lower(): value for name, value in tomllib.loads(read_text(path)).items()}
    except tomllib.TOMLDecodeError as error:
        raise FinsigError(f"cannot read the settings in {path}: {error}") from None
