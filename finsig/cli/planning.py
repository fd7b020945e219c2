"""The commands for the models of earnings calls."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from finsig.cli import options
from finsig.cli.modelling import destination, evaluate, promote, train
from finsig.errors import FinsigError
from finsig.text.printing import printable

if TYPE_CHECKING:
    from finsig.calls.planning.training.judging import ClaimJudge
    from finsig.config.settings import Settings

Preprocessing = Annotated[str | None, Option(metavar="METHOD", help="One of the paper's 12, such as sci-1+attach.")]
LabelSet = Annotated[str | None, Option(metavar="paper|N", help="The paper's 50 terms, or the lake's N most frequent.")]
Split = Annotated[str | None, Option(metavar="company|random", help="How a fifth is held out. Default: by company.")]
Claims = Annotated[str | None, Option(metavar="N", help="Train on a sample of so many claims.")]
Sample = Annotated[int | None, Option(min=1, metavar="N", help="Score only so many of the held-out claims.")]
Writer = Annotated[str | None, Option(metavar="PATH", help="A writer's path or version. Default: the lake's own.")]


def _judge(settings: "Settings", sample: int | None = None) -> "ClaimJudge":
    from finsig.calls.planning.training.judging import ClaimJudge
    from finsig.lake.lake import Lake

    return ClaimJudge(Lake.open(settings.storage.lake), settings.sampling, settings.scope.years, sample)


@train.command("planner", help="Train the model that plans a claim's terms, and score it beside the baselines.")
@train.command("writer", help="Fine-tune T5 or BART to draft a claim from its premise, and score it.")
def train_on_claims(
    context: Context,
    lake: options.Lake = None,
    recipe: options.Recipe = None,
    encoder: Annotated[
        str | None,
        Option(metavar="NAME", help="bert, linkbert, finbert, minilm, t5, bart, or a model's name or folder."),
    ] = None,
    preprocessing: Preprocessing = None,
    label_set: LabelSet = None,
    split: Split = None,
    steps: options.Steps = None,
    claims: Claims = None,
    learning_rate: options.Rate = None,
    seed: options.Seed = None,
    years: options.Years = None,
    sample: Sample = None,
    name: options.Name = None,
    out: options.Out = None,
    config: options.Config = None,
) -> None:
    from finsig.calls.planning.training.examples import FEWEST
    from finsig.calls.planning.training.run import ClaimModelTraining
    from finsig.cli import scores, terminal
    from finsig.config.settings import GROUPS, load

    kind = str(context.info_name)
    flags = {"recipe": recipe, "base_model": encoder, "preprocessing": preprocessing, "train_steps": steps}
    flags |= {"train_pairs": claims, "learning_rate": learning_rate}
    keyed = {GROUPS[kind].key(name): value for name, value in flags.items()}
    settings = load(config, lake=lake, label_set=label_set, split=split, seed=seed, years=years, **keyed)
    trainer, target = getattr(settings, kind), destination(settings, kind, out)
    training = ClaimModelTraining.prepare(target, trainer, settings.sampling, settings.scope.years, name)
    training.run(terminal.progress)
    place, examples, judge = target.deliver(training.version), training.examples, _judge(settings, sample)
    print(f"{training.version}: {len(examples.train):,} claims, held through {examples.trained_through}")
    if len(examples.test) >= FEWEST and kind == "planner":
        scores.show_claim_results(judge.evaluate_planner(place))
    elif len(examples.test) >= FEWEST:
        scores.show_claim_results(judge.evaluate_writers([place], trainer.recipe == "paper"))
    print(f"The model is in {place}\n`finsig promote {kind} {training.version}` puts it to use.")


@evaluate.command("planner")
def evaluate_planner(
    model: options.Planner = None,
    split: Split = None,
    sample: Sample = None,
    years: options.Years = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Micro- and macro-F1 on the held-out claims, beside the copy and TF-IDF baselines."""
    from finsig.cli import scores
    from finsig.config.settings import load
    from finsig.lake.registry import Registry

    settings = load(config, lake=lake, planner=model, split=split, years=years)
    judge = _judge(settings, sample)
    scores.show_claim_results(
        judge.evaluate_planner(Registry(judge.lake, "planner").find(settings.calls.planner), split)
    )


@evaluate.command("writer")
def evaluate_writer(
    model: Writer = None,
    recipe: Annotated[str | None, Option(metavar="default|paper", help="`paper` gives it the whole premise.")] = None,
    sample: Sample = None,
    years: options.Years = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """ALL, LEAST and ROUGE on a sample of the held-out claims, beside copying the premise."""
    from finsig.cli import scores
    from finsig.config.settings import load
    from finsig.lake.registry import Registry

    settings = load(config, lake=lake, writer=model, writer_recipe=recipe, years=years)
    judge = _judge(settings, sample)
    if (place := Registry(judge.lake, "writer").find(settings.drafting.writer)) is None:
        raise FinsigError("no writer is promoted: name one with --model")
    scores.show_claim_results(judge.evaluate_writers([place], settings.writer.recipe == "paper"))


@evaluate.command("claims")
def evaluate_claims(labels: Annotated[Path, Option(metavar="FILE", help="FinNum-3's JSON.")]) -> None:
    """Precision, recall and F1 of finding claims, by finsig's rules and by the paper's seed words."""
    from finsig.calls.claims import finnum
    from finsig.cli.terminal import print_table

    rows = [(*row[:3], *(round(score, 3) for score in row[3:])) for row in finnum.evaluate(labels)]
    print_table(["half", "recipe", "sentences", "precision", "recall", "F1"], rows)


@promote.command("planner", help="Promote a planner if it beats the current one on the held-out claims.")
@promote.command("writer", help="Promote a writer if there is none, or if it beats the current one.")
def promote_on_claims(
    context: Context,
    version: options.Version,
    force: options.Force = False,
    scheduled: options.Scheduled = False,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    from finsig import promoting
    from finsig.cli import scores
    from finsig.config.settings import load

    kind, settings = str(context.info_name), load(config, lake=lake)
    judge = _judge(settings)
    if not force:
        has_won, results = judge.challenge(kind, version, settings.writer.recipe == "paper", scheduled)
        if results:
            scores.show_claim_results(results)
        if not has_won:
            print(f"{version} does not {'clearly ' * scheduled}beat the current {kind}, which stays.")
            return
    print(promoting.promote(judge.lake, kind, version, scheduled))


def plan(
    premise: Annotated[str, Argument(help="What you have said so far in the paragraph.")],
    top: Annotated[int, Option(min=1, help="How many terms to show.")] = 8,
    planner: options.Planner = None,
    writer: Writer = None,
    terms: options.Terms = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Rank the terms that a forward-looking claim after this premise would have. With a writer, draft it."""
    from finsig.calls.planning import advice
    from finsig.calls.planning.loading import load_writer
    from finsig.calls.subject import TRANSCRIPTS
    from finsig.cli import terminal
    from finsig.config.settings import load
    from finsig.lake.lake import Lake
    from finsig.lake.registry import Registry

    settings = load(config, lake=lake, planner=planner, writer=writer, terms=terms)
    resources = TRANSCRIPTS.resources_for(opened := Lake.at(settings.storage), settings.calls)
    context = advice.context_of(premise, resources.lexicon)
    writer_place = Registry(opened, "writer").find(settings.drafting.writer)
    ranked = advice.rank_terms(context, resources.planner)
    rows = [(one.term, round(one.score, 3), "yes" * one.is_planned, "yes" * one.is_in_premise) for one in ranked[:top]]
    terminal.print_table(["term", "score", "planned", "in the premise"], rows)
    if pointed_at := advice.pointed_at(ranked)[:top]:
        print(f"\nThe premise's words point at: {printable(', '.join(pointed_at))}.")
    else:
        print("\nThe premise tells the planner nothing, so these are only the terms that are common in any claim.")
    if writer_place:
        stored = load_writer(writer_place)
        print(f"\nGenerated draft, by {stored.name}. Nobody said this: check every fact.")
        print(printable(advice.draft(context, stored)))
