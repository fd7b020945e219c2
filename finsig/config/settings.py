"""All the settings. Each comes from a flag, else from a `FINSIG_*` variable, else from one TOML file."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import SecretStr, ValidationError

from finsig.config.group import Group
from finsig.config.rows import CallSettings, FilingSettings
from finsig.config.running import Deployment, Digests, Limits, Scope, Storage
from finsig.config.services import Edgar, Sraf, Transcripts
from finsig.config.training import (
    Drafting,
    HighlighterSettings,
    PlannerSettings,
    Sampling,
    SegmenterSettings,
    WriterSettings,
)
from finsig.errors import FinsigError
from finsig.text.decoding import read_text

_DEFAULT_FILE = Path("finsig.toml")


@dataclass(frozen=True)
class Settings:
    """Entry points hold this, and hand each part of finsig only the groups that it needs."""

    storage: Storage
    scope: Scope
    filings: FilingSettings
    calls: CallSettings
    limits: Limits
    deployment: Deployment
    digests: Digests
    edgar: Edgar
    sraf: Sraf
    transcripts: Transcripts
    highlighter: HighlighterSettings
    segmenter: SegmenterSettings
    planner: PlannerSettings
    writer: WriterSettings
    sampling: Sampling
    drafting: Drafting

    def given(self) -> dict[str, Any]:
        """The settings that were given, by their keys."""
        return {group.key(field): value for group in vars(self).values() for field, value in group.given().items()}


GROUPS: dict[str, type[Group]] = get_type_hints(Settings)
KEYS = [group.key(field) for group in GROUPS.values() for field in group.model_fields]


def load(config: Path | None = None, **flags: Any) -> Settings:
    """The settings in force. A flag that is None was not given."""
    values = _from_file(config) | _from_variables() | {key: value for key, value in flags.items() if value is not None}
    if unknown := [key for key in values if key not in KEYS]:
        raise FinsigError(f"there is no setting named {unknown[0]}")
    groups: dict[str, Any] = {name: _parse(group, values) for name, group in GROUPS.items()}
    return Settings(**groups)


def _parse(group: type[Group], values: Mapping[str, Any]) -> Group:
    fields = {field: values[key] for field in group.model_fields if (key := group.key(field)) in values}
    try:
        return group.model_validate(fields, context={"s3_endpoint": values.get("s3_endpoint")})
    except ValidationError as error:
        problem = error.errors()[0]
        field = str(problem["loc"][0])
        is_secret = group.model_fields[field].annotation == SecretStr | None
        shown = "that" if is_secret else repr(str(problem["input"]))
        advice = problem["msg"].removeprefix("Value error, ")
        raise FinsigError(f"{group.key(field)} cannot be {shown}: {advice}") from None


def _from_variables() -> dict[str, str]:
    """An empty variable counts as not given. Other `FINSIG_*` variables, such as the DAGs', are no settings."""
    variables = {name.lower(): value for name, value in os.environ.items() if value}
    return {key: variables[f"finsig_{key}"] for key in KEYS if f"finsig_{key}" in variables}


def _from_file(config: Path | None) -> dict[str, Any]:
    named = config or os.environ.get("FINSIG_CONFIG")
    if not named and not _DEFAULT_FILE.exists():
        return {}
    path = Path(named or _DEFAULT_FILE)
    try:
        return {key.lower(): value for key, value in tomllib.loads(read_text(path)).items()}
    except tomllib.TOMLDecodeError as error:
        raise FinsigError(f"cannot read the settings in {path}: {error}") from None
