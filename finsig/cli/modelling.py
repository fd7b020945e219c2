"""The commands that train, evaluate and promote models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from finsig.cli import options
from finsig.errors import FinsigError, NoLabels

if TYPE_CHECKING:
    from finsig.config.settings import Settings
    from finsig.lake.destination import Destination

train = Typer(help="Train a model on the lake, and keep it there.", no_args_is_help=True, rich_markup_mode=None)
evaluate = Typer(help="Score a model on labelled data.", no_args_is_help=True, rich_markup_mode=None)
promote = Typer(help="Make a model the one that runs use.", no_args_is_help=True, rich_markup_mode=None)

Labels = Annotated[str | None, Option(metavar="FILE", help="Labelled pairs, in FINAL's format.")]
Encoder = Annotated[str | None, Option(metavar="NAME", help="A Hugging Face encoder, or its folder.")]
Pairs = Annotated[str | None, Option(metavar="N", help="How much of the lake's data to sample.")]


def destination(settings: "Settings", kind: str, out: Path | None) -> "Destination":
    from finsig.lake.destination import Destination
    from finsig.lake.lake import Lake

    return Destination(Lake.open(settings.storage.lake).for_writing(), kind, out)


@train.command("highlighter")
def train_highlighter(
    lake: options.Lake = None,
    labels: Labels = None,
    esnli: Annotated[
        list[str] | None, Option(metavar="FILE", help="e-SNLI, as CSV or JSON Lines. Default: download.")
    ] = None,
    recipe: options.Recipe = None,
    condition: Annotated[
        str | None, Option(help="The paper's: zero-shot, pseudo, warm-up-pseudo or warm-up-pseudo-soft.")
    ] = None,
    lexicon: Annotated[str | None, Option(metavar="FILE", help="Label by the Loughran-McDonald CSV too.")] = None,
    encoder: Encoder = None,
    warm_up_steps: Annotated[str | None, Option(metavar="N", help="Steps on e-SNLI. With 0, it is not needed.")] = None,
    steps: options.Steps = None,
    pairs: Pairs = None,
    learning_rate: options.Rate = None,
    seed: options.Seed = None,
    years: options.Years = None,
    folds: Annotated[int, Option(help="Also cross-validate on the labels, by company.")] = 0,
    predictions: Annotated[
        Path | None, Option(help="Where to write the cross-validated scores.", callback=options.output_path)
    ] = None,
    name: options.Name = None,
    until: Annotated[str | None, Option(metavar="dataset|check", help="Stop after this part.")] = None,
    out: options.Out = None,
    config: options.Config = None,
) -> None:
    """Train a highlighter. If it is killed, the same command resumes it."""
    from finsig.cli import scores, terminal
    from finsig.config.settings import load
    from finsig.filings.highlight import metrics
    from finsig.filings.highlight.training.run import HighlighterTraining
    from finsig.filings.highlight.training.splits import write_predictions

    if until not in (None, "dataset", "check"):
        raise FinsigError(f"--until cannot be {until!r}: give dataset or check")
    if predictions and not (folds and predictions.parent.is_dir()):
        raise FinsigError("--predictions needs --folds, and a folder that exists")
    settings = load(
        config,
        lake=lake,
        labels=labels,
        esnli=esnli,
        recipe=recipe,
        condition=condition,
        lexicon=lexicon,
        base_model=encoder,
        warm_up_steps=warm_up_steps,
        train_steps=steps,
        train_pairs=pairs,
        learning_rate=learning_rate,
        seed=seed,
        years=years,
    )
    training = HighlighterTraining.prepare(
        destination(settings, "highlighter", out),
        settings.highlighter,
        settings.sampling.seed,
        settings.scope.years,
        name,
    )
    print(f"{training.version}: {len(training.data.rows):,} pairs, filed through {training.data.trained_through}")
    if until == "check":
        training.data.check()
    if until:
        return
    if validated := training.run(terminal.progress, folds):
        print(f"Cross-validated by company, in {folds} folds:")
        scores.show_results(metrics.evaluate(training.labelled, validated))
        if predictions:
            write_predictions(predictions, training.labelled, validated)
    print(f"The model is in {training.destination.deliver(training.version)}")
    print(f"`finsig promote highlighter {training.version}` puts it to use.")


@train.command("segmenter")
def train_segmenter(
    lake: options.Lake = None,
    recipe: options.Recipe = None,
    encoder: Encoder = None,
    steps: options.Steps = None,
    pairs: Pairs = None,
    learning_rate: options.Rate = None,
    seed: options.Seed = None,
    years: options.Years = None,
    out: options.Out = None,
    config: options.Config = None,
) -> None:
    """Train the model that merges sentences into segments, on the filings' own paragraph breaks."""
    from finsig.cli import scores, terminal
    from finsig.config.settings import load
    from finsig.filings.segmenter.training import train_segmenter
    from finsig.filings.subject import FILINGS
    from finsig.lake.copies import on_disk
    from finsig.lake.registry import read_card

    settings = load(
        config,
        lake=lake,
        segmenter_recipe=recipe,
        segmenter_base_model=encoder,
        segmenter_train_steps=steps,
        segmenter_train_pairs=pairs,
        segmenter_learning_rate=learning_rate,
        seed=seed,
        years=years,
    )
    settings.segmenter.require_steps()
    target = destination(settings, "segmenter", out)
    resources = FILINGS.resources_for(target.lake, settings.filings)
    folder = train_segmenter(
        target, settings.segmenter, resources, settings.sampling.seed, settings.scope.years, terminal.progress
    )
    scores.show_boundaries(read_card(on_disk(folder), "segmenter"))
    print(f"The model is in {folder}\nThe setting `segmenter` puts it to use.")


@evaluate.command("highlighter")
def evaluate_highlighter(
    labels: Annotated[
        str | None, Option(metavar="FILE", help="Pairs of FINAL or e-SNLI. `esnli` downloads its test set.")
    ] = None,
    model: Annotated[
        str | None, Option(help="A path, a version, `builtin`, or a .jsonl of scores. Default: current.")
    ] = None,
    against: Annotated[str | None, Option(help="Another, for a paired test.")] = None,
    reference: Annotated[str, Option(metavar="original|empty|same|random", help="What last year is.")] = "original",
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """R-precision and PCC with 95% intervals, on the pairs that no model in question was fitted on."""
    from finsig.cli import scores
    from finsig.config.settings import load
    from finsig.filings.highlight.training import esnli, judging
    from finsig.lake.lake import Lake

    settings = load(config, lake=lake, labels=labels, model=model)
    pairs, opened = esnli.labelled_pairs(settings.storage.lake, settings.highlighter), Lake.at(settings.storage)
    candidate = judging.Candidate.named(settings.filings.model, opened)
    rival = judging.Candidate.named(load(config, model=against).filings.model, opened) if against else None
    scores.show_evaluation(
        judging.evaluate(pairs, candidate, rival, reference),
        candidate.name,
        rival.name if rival else None,
    )


@promote.command("highlighter")
def promote_highlighter(
    version: options.Version,
    labels: Labels = None,
    force: options.Force = False,
    scheduled: options.Scheduled = False,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Promote a highlighter if it beats the current one on labelled pairs that neither was fitted on."""
    from finsig import promoting
    from finsig.cli import scores
    from finsig.config.settings import load
    from finsig.filings.highlight.labels import read_labels
    from finsig.filings.highlight.training import judging
    from finsig.lake.lake import Lake

    settings = load(config, lake=lake, labels=labels)
    if not force:
        if settings.highlighter.labels is None:
            raise NoLabels("give --labels to compare it with the current highlighter, or --force to promote it anyway")
        pairs = read_labels(settings.highlighter.labels)
        won, evaluation = judging.challenge(version, pairs, Lake.open(settings.storage.lake), scheduled)
        scores.show_evaluation(evaluation, version, "the current highlighter")
        if not won:
            print(f"{version} does not {'clearly ' * scheduled}beat the current highlighter, which stays.")
            return
    print(promoting.promote(Lake.open(settings.storage.lake), "highlighter", version, scheduled))


def models(lake: options.Lake = None, config: options.Config = None) -> None:
    """List the lake's trained models."""
    from finsig.cli import scores
    from finsig.config.settings import load
    from finsig.lake.lake import Lake

    scores.show_models(Lake.open(load(config, lake=lake).storage.lake))


def calibrate(
    lake: options.Lake = None,
    sample: Annotated[int, Option(min=1, help="How many pairs to score.")] = 2000,
    years: options.Years = None,
    config: options.Config = None,
) -> None:
    """Print the medians of a sample of the lake's pairs, as thresholds for the settings file."""
    from finsig.config.settings import load
    from finsig.filings.compare.thresholds import median_scores
    from finsig.filings.subject import FILINGS
    from finsig.lake.lake import Lake

    settings = load(config, lake=lake, years=years)
    opened = Lake.open(settings.storage.lake)
    encoder = FILINGS.resources_for(opened, settings.filings).alignment.encoder
    for name, value in median_scores(opened, encoder, sample, settings.sampling.seed, settings.scope.years).items():
        print(f"{name} = {value}")
