"""The types of settings, each with the parser that reads it from a flag, a variable or the TOML file."""

import json
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PlainValidator, ValidationInfo

from finsig.config.places import Place, S3Path


def split_commas(value: object) -> list[str]:
    """The names in a text or in a list of texts. Commas or spaces separate the names."""
    listed = _several(value)
    parts = listed if isinstance(listed, list | tuple) else [listed]
    return [name for part in parts for name in re.split(r"[,\s]+", str(part)) if name]


def _several(value: object) -> object:
    """One value becomes a list. A variable holds several values as a JSON list."""
    if isinstance(value, str):
        return json.loads(value) if value.lstrip().startswith("[") else [value]
    return value


def _path(value: object) -> Path:
    if not isinstance(value, str | Path) or not str(value).strip():
        raise ValueError("give a path")
    if "://" in str(value):
        raise ValueError("give a path on local disk, not an address")
    return Path(value).expanduser()


def _place(value: object, info: ValidationInfo) -> Place:
    if isinstance(value, S3Path):
        return value
    if re.match(r"s3a?://[\w.-]+(/|$)", str(value), re.I):
        return S3Path.parse(str(value), (info.context or {}).get("s3_endpoint"))
    if "://" in str(value):
        raise ValueError("give a path on local disk, or s3://BUCKET/FOLDER")
    return _path(value)


def _years(value: object) -> range | None:
    if value is None or isinstance(value, range):
        return value
    match = re.fullmatch(r"\s*(\d{4})(?:\s*[-–]\s*(\d{4}))?\s*", str(value))
    if not match or int(match[1]) > int(match[2] or match[1]):
        raise ValueError("give a year or a rising range, such as 2024 or 2011-2018")
    return range(int(match[1]), int(match[2] or match[1]) + 1)


def _shard(value: object) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", str(value).strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ValueError("give K/N, such as 1/4, with K from 1 to N")
    return int(match[1]), int(match[2])


def _master(value: object) -> str:
    pattern = r"local(\[(\*|[1-9]\d*)(, ?\d+)?\])?|local-cluster\[\d+, ?\d+, ?\d+\]|yarn|(spark|k8s)://.+"
    if not re.fullmatch(pattern, str(value)):
        raise ValueError("give local[N], spark://HOST:PORT, yarn or k8s://…")
    return str(value)


def _label_set(value: object) -> object:
    if value != "paper" and not (str(value).isdecimal() and 1 <= int(str(value)) <= 500):
        raise ValueError("give `paper`, or a number of terms from 1 to 500")
    return value


LocalPath = Annotated[Path, PlainValidator(_path)]
LocalPaths = Annotated[tuple[LocalPath, ...], BeforeValidator(_several)]
AnyPlace = Annotated[Place, PlainValidator(_place)]
Places = Annotated[tuple[AnyPlace, ...], BeforeValidator(_several)]
Texts = Annotated[tuple[str, ...], BeforeValidator(_several)]
Names = Annotated[tuple[str, ...], BeforeValidator(split_commas)]
Url = Annotated[str, Field(pattern=r"^https?://[\w.:\[\]-]+(/\S*)?$")]
Years = Annotated[range, PlainValidator(_years)]
Shard = Annotated[tuple[int, int], PlainValidator(_shard)]
Master = Annotated[str, PlainValidator(_master)]
LabelSet = Annotated[int | Literal["paper"], BeforeValidator(_label_set)]
RecipeName = Literal["default", "paper"]
