"""Options that several commands share. An option that is not given falls back to the settings."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Context, Option


def output_path(path: Path | None) -> Path | None:
    if path is None:
        return None
    if path.parts[:1] and path.parts[0].endswith(":"):
        raise BadParameter("give a path on local disk, not an address")
    from finsig.lake.protection import refuse_if_in_lake
    from finsig.tables import TABLES

    refuse_if_in_lake(path, TABLES)
    return path


def _in_force(context: Context, path: Path | None) -> Path | None:
    """While the command runs, the file also holds for code that is handed no settings, such as the choice of device."""
    if path:
        before = os.environ.get("FINSIG_CONFIG", "")
        os.environ["FINSIG_CONFIG"] = str(path.absolute())
        context.call_on_close(lambda: os.environ.update(FINSIG_CONFIG=before))
    return path


Config = Annotated[
    Path | None, Option(callback=_in_force, help="A TOML file of settings. Default: finsig.toml, if there is one.")
]
Lake = Annotated[str | None, Option(metavar="URI", help="The lake's folder, on disk or s3://. Default: ./lake.")]
Filings = Annotated[list[str] | None, Option(metavar="SRC", help="A file, folder or zip of filings. May be repeated.")]
Calls = Annotated[
    list[str] | None, Option(metavar="SRC", help="A file, folder or zip of earnings calls. May be repeated.")
]
Terms = Annotated[str | None, Option(metavar="FILE", help="A financial lexicon. Default: the lake's own.")]
Recipe = Annotated[str | None, Option(metavar="default|paper", help="finsig's own, or the paper's as published.")]
ClaimRecipe = Annotated[str | None, Option(metavar="default|paper", help="How claims are found.")]
Planner = Annotated[str | None, Option(metavar="PATH", help="A planner's path or version. Default: the lake's own.")]
Years = Annotated[str | None, Option(metavar="2011-2018", help="Filing years; for calls, fiscal years.")]
Forms = Annotated[str | None, Option(metavar="10-K,10-Q", help="Forms to read. A new lake has 10-K.")]
Items = Annotated[str | None, Option(metavar="7,1A,3|all", help="Items to extract. A new lake has 7, the MD&A.")]
Model = Annotated[str | None, Option(metavar="PATH", help="A highlighter's path or version. Default: the lake's own.")]
Ranker = Annotated[str | None, Option(metavar="PATH", help="A ranker's path or version. Default: the lake's own.")]
Master = Annotated[str | None, Option(metavar="URL", help="Spark's master. Default: local[*] for a large job.")]
RougeThreshold = Annotated[str | None, Option(metavar="X", help="The ROUGE-2 threshold. A new lake has 0.6296.")]
CosineThreshold = Annotated[str | None, Option(metavar="X", help="The cosine threshold. A new lake has 0.9011.")]
Tone = Annotated[str | None, Option(metavar="FILE", help="The Loughran-McDonald CSV, for tone.")]
Steps = Annotated[str | None, Option(metavar="N", help="Steps on the lake's data.")]
Rate = Annotated[str | None, Option(metavar="X")]
Seed = Annotated[str | None, Option(metavar="N")]
Out = Annotated[Path | None, Option(help="A new folder to copy the model to.", callback=output_path)]
Name = Annotated[str | None, Option(help="The version's name. Default: from its recipe and data.")]
Version = Annotated[str, Argument(help="A version in the lake, or `builtin`.")]
Force = Annotated[bool, Option("--force", help="Promote it without a comparison.")]
Scheduled = Annotated[bool, Option("--scheduled", help="Only on a clear lead, and only for later documents.")]
Contact = Annotated[str | None, Option(metavar="'NAME E-MAIL'", help="Who you are. EDGAR requires it.")]
