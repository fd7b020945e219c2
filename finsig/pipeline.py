"""The whole pipeline. The command line, the Spark jobs and the DAG all run these steps."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from finsig.engine.batch import Outcome, batches, run_batch
from finsig.engine.ingest import Intake, ingest, survey
from finsig.engine.plan import Work, plan
from finsig.errors import CheckFailed, FinsigError
from finsig.highlight.models import load_highlighter
from finsig.lake.lake import Lake
from finsig.models import with_models
from finsig.neural import hub
from finsig.progress import Advance, Progress, unreported
from finsig.settings import Settings
from finsig.stages import catalogue
from finsig.stages.changes import CHANGES
from finsig.stages.filing_changes import FILING_CHANGES
from finsig.stages.pairs import PAIRS
from finsig.stages.sections import SECTIONS
from finsig.stages.segments import SEGMENTS
from finsig.stages.signals import SIGNALS
from finsig.stages.stage import Stage
from finsig.text.merging import load_segmenter

STEPS: dict[str, tuple[Stage, ...]] = {
    "extract": (SECTIONS,),  # Reads the files into the catalogue first.
    "segment": (SEGMENTS,),
    "align": (PAIRS, CHANGES),
    "highlight": (SIGNALS,),  # The one step outside Spark: it runs where the GPU is.
    "summarise": (FILING_CHANGES,),
}
STAGES = tuple(stage for stages in STEPS.values() for stage in stages)

_ROUNDS = 3
"""Another run may change the lake under this one, so it plans again until nothing is left."""


@dataclass
class Summary:
    intake: Intake = field(default_factory=Intake)
    filings: Counter[str] = field(default_factory=Counter)
    rows: Counter[str] = field(default_factory=Counter)
    removed: Counter[str] = field(default_factory=Counter)
    pending: dict[str, list[Work]] = field(default_factory=dict)
    """By table, what is left: after a dry run, or because an earlier table is behind."""


def until(table: str | None) -> tuple[Stage, ...]:
    names = [stage.table.name for stage in STAGES]
    if table is not None and table not in names:
        raise FinsigError(f"there is no table named {table!r}: choose from {', '.join(names)}")
    return STAGES[: names.index(table) + 1] if table else STAGES


def run(
    settings: Settings, stages: Sequence[Stage] = STAGES, progress: Progress = unreported, dry_run: bool = False
) -> Summary:
    """Do whatever is missing or stale in the stages' tables, and nothing else."""
    tables = {stage.table for stage in stages}
    reads_files = SECTIONS.table in tables
    lake = Lake.at(settings.lake, settings.buckets) if reads_files and settings.filings else Lake.open(settings.lake)
    settings = with_models(settings)
    if settings.segmenter:
        load_segmenter(settings.segmenter)
    if SIGNALS.table in tables:
        load_highlighter(settings.model)
    summary = Summary(survey(lake, settings) if reads_files else Intake())
    if dry_run:
        summary.pending = plan(lake, stages, settings)
        return summary

    if summary.intake.unread and PAIRS.table in tables:
        hub.download(settings.encoder)  # So that a wrong name fails now, not after the extraction.
    lake = lake.create()
    if summary.intake.unread:
        with progress("files", len(summary.intake.unread)) as advance:
            ingest(summary.intake, lake, settings, advance)
    catalogue.forget(lake, summary.intake.vanished)
    summary.pending = plan(lake, stages, settings)
    for _ in range(_ROUNDS):
        if summary.pending.get(PAIRS.table.name):
            hub.download(settings.encoder)
        before = summary.filings.total() + summary.removed.total()
        for stage in stages:
            _bring_up_to_date(stage, summary, lake, settings, progress)
        if summary.filings.total() + summary.removed.total() == before:
            break
        summary.pending = plan(lake, stages, settings)
    return summary


def _bring_up_to_date(stage: Stage, summary: Summary, lake: Lake, settings: Settings, progress: Progress) -> None:
    name = stage.table.name
    work = summary.pending[name]
    for one in work:
        if one.obsolete:
            lake.publish(stage.table, one.partition, stage.table.schema.empty_table(), {}, set(one.obsolete))
            summary.removed[name] += len(one.obsolete)
    if total := sum(len(one.to_build) for one in work):
        with progress(name, total) as advance:
            build = _in_worker if stage.table is SIGNALS.table else _on_spark
            outcomes = build(stage, work, lake, settings, advance)
        summary.filings[name] += sum(outcome.filings for outcome in outcomes)
        summary.rows[name] += sum(outcome.rows for outcome in outcomes)
        if failures := [outcome.failure for outcome in outcomes if outcome.failure]:
            raise CheckFailed("\n".join(failures[:5]))


def _on_spark(stage: Stage, work: Sequence[Work], lake: Lake, settings: Settings, advance: Advance) -> list[Outcome]:
    from finsig.engine import spark
    from finsig.engine.session import session

    return spark.build(session(settings.master), stage, work, lake, settings, advance)


def _in_worker(stage: Stage, work: Sequence[Work], lake: Lake, settings: Settings, advance: Advance) -> list[Outcome]:
    if settings.shard and settings.model and settings.model.is_dir():
        from finsig.neural.device import claim_gpu

        claim_gpu(settings.shard[0] - 1)
    outcomes = []
    for batch in batches(work, slots=1):
        outcomes.append(run_batch(stage, batch, lake, settings))
        advance(sum(map(len, batch.values())))
    return outcomes
