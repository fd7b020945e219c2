"""Bring a lake of an older format up to date.

A migration knows the old format by literal names, and imports no declaration, so later changes to the tables cannot
break it. It rewrites files in steps that may be repeated, and replaces the descriptor last. After a kill, the lake
therefore still has its old format, and the next command that writes starts the migration again.

A column that is only added needs no migration: see `lake/evolution.py`.
"""

import json
import re
from dataclasses import dataclass, field, replace

import pyarrow as pa

from finsig.lake.descriptor import Descriptor, update_descriptor
from finsig.lake.snapshot import Snapshot, read_snapshot, rewrite
from finsig.lake.store import Store
from finsig.text.hashing import fingerprint

FORMAT_1_VERSIONS = {"sections": 1, "segments": 1, "pairs": 2, "changes": 1, "signals": 2, "filing_changes": 2} | {
    "calls": 1,
    "paragraphs": 1,
    "claims": 1,
    "term_plans": 1,
}
"""The tables of format 1, with the versions of their stages. Rows that are kept from it were built by these."""


def preview(store: Store, descriptor: Descriptor) -> Descriptor:
    """The descriptor that the lake would have after its migration. Nothing is written."""
    return _describe_format_1(store, descriptor) if descriptor.format_version == 1 else descriptor


def migrate(store: Store, descriptor: Descriptor) -> Descriptor:
    if descriptor.format_version == 1:
        _make_fetched_addresses_relative(store)
        return update_descriptor(store, lambda current: preview(store, current))
    return descriptor


@dataclass(frozen=True)
class _Trace:
    """The trace that some settings left in the fingerprints of format 1: a hash of four digits, between full stops."""

    settings: list[str]
    table: str
    position: int
    default: str
    known: dict[str, str] = field(default_factory=dict)
    """The other values that the setting could have, by their hashes."""
    model_kind: str | None = None
    overridden_by: str | None = None
    """A file in the lake that supplies the value when the setting is not given."""


_NONE = fingerprint(None)[:4]
# The literal hashes are those of format 1's default alignment, built-in highlighter and built-in lexicon of terms.
_TRACES = (
    _Trace(["segmenter"], "segments", position=3, default=_NONE, model_kind="segmenter"),
    _Trace(["encoder", "rouge_threshold", "cosine_threshold", "max_references"], "pairs", position=4, default="51a7"),
    _Trace(
        ["model"],
        "signals",
        position=4,
        default="be41",
        model_kind="highlighter",
        overridden_by="_models/highlighter/current.json",
    ),
    _Trace(["tickers"], "filing_changes", position=4, default=_NONE, overridden_by="_raw/company_tickers.json"),
    _Trace(["tone_lexicon"], "filing_changes", position=5, default=_NONE),
    _Trace(
        ["claim_recipe"],
        "claims",
        position=3,
        default=fingerprint("default")[:4],
        known={fingerprint("paper")[:4]: "paper"},
    ),
    _Trace(["terms"], "claims", position=4, default="464e"),
    _Trace(
        ["planner"],
        "term_plans",
        position=4,
        default=fingerprint("builtin-1")[:4],
        model_kind="planner",
        overridden_by="_models/planner/current.json",
    ),
)


def _describe_format_1(store: Store, descriptor: Descriptor) -> Descriptor:
    """Format 1 remembered no settings. Work out those that its fingerprints give away, and list the others."""
    settings: dict[str, object] = {}
    unrecorded = []
    for trace in _TRACES:
        if trace.overridden_by and store.exists(trace.overridden_by):
            continue
        ledgers = (read_snapshot(store, key, []).ledger for key in store.keys(f"{trace.table}/*/*.parquet"))
        hashes = {mark.split(".")[trace.position] for ledger in ledgers for mark in ledger.values()} - {trace.default}
        known = trace.known | _model_versions(store, trace.model_kind)
        if len(hashes) == 1 and hashes <= known.keys():
            settings[trace.settings[0]] = known[hashes.pop()]
        elif hashes:
            unrecorded.append(trace.settings)
    files = (read_snapshot(store, key, ["item"]) for key in store.keys("sections/*/*.parquet"))
    if (items := sorted({item for file in files for item in file.rows["item"].to_pylist()})) not in ([], ["7"]):
        settings["items"] = items
    return replace(descriptor, format_version=2, settings=settings, unrecorded=unrecorded)


def _model_versions(store: Store, kind: str | None) -> dict[str, str]:
    """The lake's models of one kind, by the hashes of their names."""
    cards = store.keys(f"_models/{kind}/*/model.json") if kind else []
    return {fingerprint(json.loads(store.read(key) or b"{}").get("name"))[:4]: key.split("/")[-2] for key in cards}


def _make_fetched_addresses_relative(store: Store) -> None:
    """Format 1 knew a fetched file by its absolute address, which went wrong as soon as the lake was moved."""
    fetched = {key for depth in range(2, 7) for key in store.keys("_raw" + "/*" * depth)}

    def relative(address: str) -> str:
        match = re.fullmatch(r".*?/(_raw/.+?(?:\.zip(?=/)|$))(.*)", address)
        is_ours = match and (match[1] in fetched or address.startswith(f"{store.root}/"))
        return match[1] + match[2] if match and is_ours else address

    def relabel(file: Snapshot) -> Snapshot | None:
        # A lake that was moved has a fetched file under several addresses. One reading of it is enough.
        origins = {relative(address): address for address in file.ledger}
        if origins.keys() == file.ledger.keys():
            return None
        addresses = file.rows["address"].to_pylist()
        rows = file.rows.set_column(0, "address", pa.array(map(relative, addresses), pa.string()))
        kept = rows.filter(pa.array([origins[relative(address)] == address for address in addresses], pa.bool_()))
        return replace(file, rows=kept, ledger={new: file.ledger[old] for new, old in origins.items()})

    for key in store.keys("_finsig/catalogue/*/*/*.parquet"):
        rewrite(store, key, relabel)
