"""The whole pipeline. The command line, the Spark jobs and the DAGs all run these steps."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from finsig.calls.stages.calls import CALLS
from finsig.calls.stages.claims import CLAIMS
from finsig.calls.stages.paragraphs import PARAGRAPHS
from finsig.calls.stages.term_plans import TERM_PLANS
from finsig.checks import check_log, drift
from finsig.config.settings import Settings
from finsig.engine import catalogue
from finsig.engine.batch import Outcome, batches, run_batch
from finsig.engine.ingest import Intake, ingest, survey
from finsig.engine.plan import Work, plan, subjects_of
from finsig.engine.stage import Stage
from finsig.errors import CheckFailed, FinsigError
from finsig.filings.stages.changes import CHANGES
from finsig.filings.stages.filing_changes import FILING_CHANGES
from finsig.filings.stages.pairs import PAIRS
from finsig.filings.stages.sections import SECTIONS
from finsig.filings.stages.segments import SEGMENTS
from finsig.filings.stages.signals import SIGNALS
from finsig.lake.lake import Lake
from finsig.models import with_models
from finsig.neural import hub
from finsig.progress import Advance, Progress, unreported

STEPS: dict[str, tuple[Stage, ...]] = {
    # Filings
    "extract": (SECTIONS,),  # Reads the files into the catalogue first.
    "segment": (SEGMENTS,),
    "align": (PAIRS, CHANGES),
    "highlight": (SIGNALS,),  # Outside Spark: it runs where the GPU is.
    "summarise": (FILING_CHANGES,),
    # Calls
    "parse": (CALLS, PARAGRAPHS),  # Reads the files first, too.
    "find_claims": (CLAIMS,),
    "plan": (TERM_PLANS,),  # Outside Spark, too.
}
STAGES = tuple(stage for stages in STEPS.values() for stage in stages)

_ROUNDS = 5
"""Another run may change the lake under this one, so it plans again until nothing is left."""


@dataclass
class Summary:
    intakes: dict[str, Intake] = field(default_factory=dict)
    """By subject."""
    units: Counter[str] = field(default_factory=Counter)
    rows: Counter[str] = field(default_factory=Counter)
    removed: Counter[str] = field(default_factory=Counter)
    pending: dict[str, list[Work]] = field(default_factory=dict)
    """By table, what is left: after a dry run, or because an earlier table is behind."""
    warnings: list[str] = field(default_factory=list)


def until(table: str | None, settings: Settings | None = None) -> tuple[Stage, ...]:
    """The stages up to a table. Those of the other subject come along only if the settings name its sources."""
    names = [stage.table.name for stage in STAGES]
    if table is None:
        return STAGES
    if table not in names:
        raise FinsigError(f"there is no table named {table!r}: choose from {', '.join(names)}")
    last = names.index(table)
    return tuple(
        stage
        for at, stage in enumerate(STAGES)
        if (at <= last if stage.subject is STAGES[last].subject else settings and stage.subject.places(settings))
    )


def run(
    settings: Settings, stages: Sequence[Stage] = STAGES, progress: Progress = unreported, dry_run: bool = False
) -> Summary:
    """Do whatever is missing or stale in the stages' tables, and nothing else."""
    tables = {stage.table for stage in stages}
    read = [subject for subject in subjects_of(stages) if subject.first_table in tables]
    has_sources = any(subject.places(settings) for subject in read)
    lake = Lake.at(settings.lake, settings.buckets) if has_sources else Lake.open(settings.lake)
    settings = with_models(settings, tables)
    summary = Summary({subject.name: survey(subject, lake, settings) for subject in read})
    if dry_run:
        summary.pending = plan(lake, stages, settings)
        return summary

    if PAIRS.table in tables and "filings" in summary.intakes and summary.intakes["filings"].unread:
        hub.download(settings.encoder)  # So that a wrong name fails now, not after the extraction.
    lake = lake.create()
    lake.store.tidy()
    for intake in summary.intakes.values():
        if intake.unread:
            with progress("files", len(intake.unread)) as advance:
                ingest(intake, lake, settings, advance)
        catalogue.forget(lake, intake.subject.catalogue, intake.vanished)
    summary.pending = plan(lake, stages, settings)
    for _ in range(_ROUNDS):
        if not any(summary.pending.values()):
            break
        if summary.pending.get(PAIRS.table.name):
            hub.download(settings.encoder)
        before = summary.units.total() + summary.removed.total()
        for stage in stages:
            _bring_up_to_date(stage, summary, lake, settings, progress)
        planned, summary.pending = summary.pending, plan(lake, stages, settings)
        if summary.units.total() + summary.removed.total() == before and summary.pending == planned:
            break
    if summary.units.total() + summary.removed.total():
        check_log.prune(lake)
    if any(summary.units[name] for name in drift.TABLES):
        summary.warnings = drift.watch(lake)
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
            outcomes = (_in_worker if stage.in_worker else _on_spark)(stage, work, lake, settings, advance)
        summary.units[name] += sum(outcome.units for outcome in outcomes)
        summary.rows[name] += sum(outcome.rows for outcome in outcomes)
        if failures := [outcome.failure for outcome in outcomes if outcome.failure]:
            raise CheckFailed("\n".join(failures[:5]))


def _on_spark(stage: Stage, work: Sequence[Work], lake: Lake, settings: Settings, advance: Advance) -> list[Outcome]:
    from finsig.engine import spark
    from finsig.engine.session import session

    return spark.build(session(settings.master), stage, work, lake, settings, advance)


def _in_worker(stage: Stage, work: Sequence[Work], lake: Lake, settings: Settings, advance: Advance) -> list[Outcome]:
    if settings.shard and settings.shard[1] > 1:
        from finsig.neural.device import claim_gpu

        claim_gpu(settings.shard[0] - 1)
    outcomes = []
    for batch in batches(work, slots=1):
        outcomes.append(run_batch(stage, batch, lake, settings))
        advance(sum(map(len, batch.values())))
    return outcomes
