"""The commands for the models of earnings calls."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from finsig.cli import options
from finsig.cli.modelling import evaluate, promote, train
from finsig.errors import FinsigError

if TYPE_CHECKING:
    from finsig.calls.planning.loading import StoredWriter
    from finsig.config.places import Place
    from finsig.config.settings import Settings

Preprocessing = Annotated[str | None, Option(metavar="METHOD", help="One of the paper's 12, such as sci-1+attach.")]
LabelSet = Annotated[str | None, Option(metavar="paper|N", help="The paper's 50 terms, or the lake's N most frequent.")]
Split = Annotated[str | None, Option(metavar="company|random", help="How a fifth is held out. Default: by company.")]
Claims = Annotated[str | None, Option(metavar="N", help="Train on a sample of so many claims.")]
Sample = Annotated[int | None, Option(min=1, metavar="N", help="Score only so many of the held-out claims.")]
Writer = Annotated[str | None, Option(metavar="PATH", help="A writer's path or version. Default: the lake's own.")]

_DRAFTS_SCORED = 300
_LONGEST_PREMISE = 20_000


@train.command("planner", help="Train the model that plans a claim's terms, and score it beside the baselines.")
@train.command("writer", help="Fine-tune T5 or BART to draft a claim from its premise, and score it.")
def train_on_claims(
    context: Context,
    lake: options.Lake = None,
    recipe: options.Recipe = None,
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="bert, linkbert, finbert, t5, bart, or any model's name or folder.")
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
    from finsig.cli import terminal
    from finsig.config import settings

    kind = str(context.info_name)
    chosen = settings.load(
        config,
        lake=lake,
        recipe=recipe,
        base_model=encoder,
        preprocessing=preprocessing,
        label_set=label_set,
        split=split,
        train_steps=steps,
        train_pairs=claims,
        learning_rate=learning_rate,
        seed=seed,
        years=years,
    )
    training = ClaimModelTraining.prepare(kind, chosen, name, out)
    training.run(terminal.progress)
    place = training.destination.deliver(training.version)
    print(
        f"{training.version}: {len(training.examples.train):,} claims, held through {training.examples.trained_through}"
    )
    if len(training.examples.test) >= FEWEST:
        (_show_planner if kind == "planner" else _show_writer)(place, chosen, sample)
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
    from finsig.config import settings
    from finsig.models import find_model

    chosen = settings.load(config, lake=lake, planner=model, split=split, years=years)
    _show_planner(find_model("planner", chosen.planner, chosen), chosen, sample, split)


def _show_planner(place: "Place | None", chosen: "Settings", sample: int | None, split: str | None = None) -> None:
    from finsig.calls.planning.loading import load_planner
    from finsig.calls.planning.training import judging
    from finsig.cli import scores

    planner = load_planner(place)
    if split and planner.split not in (None, split):
        raise FinsigError(f"{planner.name} was trained with --split {planner.split}, so it has seen that test set")
    examples = judging.held_out_from([planner], chosen, sample)
    scores.show_claim_results(
        [
            result
            for with_call in judging.SETTINGS
            for result in (
                judging.score_planner(planner, examples, with_call),
                *judging.score_baselines(examples, with_call),
            )
        ]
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
    from finsig.config import settings
    from finsig.models import find_model

    chosen = settings.load(config, lake=lake, writer=model, recipe=recipe, years=years)
    if (place := find_model("writer", chosen.writer, chosen)) is None:
        raise FinsigError("no writer is promoted: name one with --model")
    _show_writer(place, chosen, sample)


def _show_writer(place: "Place", chosen: "Settings", sample: int | None) -> None:
    _compare_writers([_writer(place)], chosen, sample)


def _writer(place: "Place") -> "StoredWriter":
    from finsig.calls.planning.loading import load_writer

    return load_writer(place)


def _compare_writers(writers: "list[StoredWriter]", chosen: "Settings", sample: int | None) -> bool:
    """Print their scores, and say whether the first beats the second."""
    from finsig.calls.planning.training import judging
    from finsig.cli import scores

    examples = judging.held_out_from(writers, chosen, sample or _DRAFTS_SCORED)
    scores.show_claim_results(results := judging.score_writers(writers, examples, chosen.recipe == "paper"))
    return judging.beats(*results[:2])


@evaluate.command("claims")
def evaluate_claims(labels: Annotated[Path, Option(metavar="FILE", help="FinNum-3's JSON.")]) -> None:
    """Precision, recall and F1 of finding claims, by finsig's rules and by the paper's seed words."""
    from finsig.calls.claims import finnum
    from finsig.calls.claims.detect import DETECTORS
    from finsig.cli.terminal import print_table

    labelled = finnum.read_finnum(labels)
    halves = {
        name: [one for one in labelled if one.held_out == (name == "held out")] for name in ("tuning", "held out")
    }
    rows = [
        (half, recipe, len(own), *(round(score, 3) for score in finnum.scores(detector, own)))
        for half, own in halves.items()
        for recipe, detector in DETECTORS.items()
    ]
    print_table(["half", "recipe", "sentences", "precision", "recall", "F1"], rows)


@promote.command("planner", help="Promote a planner if it beats the current one on the held-out claims.")
@promote.command("writer", help="Promote a writer if there is none, or if it beats the current one.")
def promote_on_claims(
    context: Context,
    version: options.Version,
    force: options.Force = False,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    from finsig.calls.planning.loading import load_planner
    from finsig.calls.planning.training import judging
    from finsig.cli import scores
    from finsig.config import settings
    from finsig.lake.lake import Lake
    from finsig.lake.models import Registry
    from finsig.models import find_model

    kind, chosen = str(context.info_name), settings.load(config, lake=lake)
    registry = Registry(Lake.open(chosen.lake), kind)
    challenger, holder = (find_model(kind, name, chosen) for name in (version, "current"))
    if force or challenger == holder:
        wins = True
    elif kind == "planner":
        planners = [load_planner(challenger), load_planner(holder)]
        examples = judging.held_out_from(planners, chosen, sample=None)
        scores.show_claim_results(results := [judging.score_planner(one, examples, with_call=True) for one in planners])
        wins = judging.beats(*results)
    else:
        wins = not (challenger and holder) or _compare_writers([_writer(challenger), _writer(holder)], chosen, None)
    if wins:
        registry.promote(version)
    print(
        f"{version} is now the lake's {kind}." if wins else f"{version} does not beat the current {kind}, which stays."
    )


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
    from finsig.calls.planning.context import ClaimContext, choose
    from finsig.calls.planning.drafts import with_numbers_marked
    from finsig.calls.planning.loading import load_planner
    from finsig.cli import terminal
    from finsig.config import settings
    from finsig.models import find_model

    text = " ".join(premise.encode(errors="replace").decode().split())
    if not 0 < len(text) <= _LONGEST_PREMISE:
        raise FinsigError(f"give a premise of one paragraph: from a word to {_LONGEST_PREMISE:,} characters")
    chosen = settings.load(config, lake=lake, planner=planner, writer=writer, terms=terms)
    model, writer_place = (
        load_planner(find_model("planner", chosen.planner, chosen)),
        find_model("writer", chosen.writer, chosen),
    )
    situation = ClaimContext(text, chosen.term_lexicon.terms(text))
    found = model.probabilities([situation])
    ranked = sorted(zip(found[0], model.labels, choose(found, model.threshold(False))[0], strict=True), reverse=True)
    rows = [
        (term, round(float(score), 3), "yes" * bool(is_planned), "yes" * (term in situation.premise_terms))
        for score, term, is_planned in ranked[:top]
    ]
    terminal.print_table(["term", "score", "planned", "in the premise"], rows)
    if writer_place:
        stored = _writer(writer_place)
        (draft,) = stored.drafter.drafts([situation])
        print(f"\nGenerated draft, by {stored.name}. Nobody said this: check every fact.")
        print(terminal.plain(with_numbers_marked(draft, text)))
