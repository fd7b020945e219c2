"""Fetch the tables of a Hugging Face data set of calls."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

import httpx

from finsig.config.settings import Settings
from finsig.errors import FinsigError, Outage
from finsig.fetch.download import download
from finsig.fetch.outcome import Fetched, Unavailable
from finsig.fetch.remotes import on_web
from finsig.lake.lake import RAW, Lake
from finsig.progress import Progress
from finsig.text.hashing import fingerprint

_TABLES = (".parquet", ".jsonl", ".csv", ".tsv")


def fetch_dataset(lake: Lake, settings: Settings, name: str, progress: Progress) -> Fetched:
    """A receipt holds each file's hash, so one that changes is fetched again and replaces itself."""
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII):
        raise FinsigError(f"{name!r} is not a data set's name, such as kurry/sp500_earnings_transcripts")
    headers = {"Authorization": f"Bearer {token}"} if (token := os.environ.get("HF_TOKEN", "").strip()) else {}
    files = [one for one in _listing(settings, name, headers) if one["path"].lower().endswith(_TABLES)]
    if not files:
        raise FinsigError(f"the data set {name} has no table: none of its files ends in {', '.join(_TABLES)}")
    fetched = Fetched()
    for file in files:
        path, content = PurePosixPath(file["path"]), file.get("lfs", file)["oid"]
        safe_name = re.sub(r"[^\w.-]", "_", path.name, flags=re.ASCII).lstrip(".")
        key = f"{RAW}/calls/datasets/{name}/{fingerprint(str(path))[:8]}/{safe_name}"
        receipt = f"_finsig/receipts/{fingerprint(key)}"
        with lake.store.partial(fingerprint(key, content)) as part:
            if lake.store.read(receipt) == content.encode() and lake.store.exists(key):
                fetched.held += 1
                continue
            address = f"{settings.hub_url.rstrip('/')}/datasets/{name}/resolve/main/{quote(str(path))}"
            try:
                download(on_web(address, path.name, headers), part, settings, progress)
                _verify(part, file)
            except Unavailable as failure:
                fetched.failures.append(f"{name}/{path}: {failure}")
                continue
            lake.store.delete(key)
            lake.store.adopt(key, part)
            lake.store.write(receipt, content.encode())
        fetched.new += 1
    return fetched


def _listing(settings: Settings, name: str, headers: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    host = settings.hub_url.rstrip("/")
    address: str | None = f"{host}/api/datasets/{name}/tree/main?recursive=true"
    while address and address.startswith(f"{host}/"):
        try:
            reply = httpx.get(address, headers=headers, follow_redirects=True, timeout=60)
            if reply.status_code in (401, 403, 404):
                raise FinsigError(f"there is no data set named {name}, or it is private and needs HF_TOKEN")
            files = [one for one in reply.raise_for_status().json() if one["type"] == "file"]
        except (httpx.HTTPError, ValueError, LookupError, TypeError) as error:
            raise Outage(f"cannot list the data set {name} ({type(error).__name__})") from None
        yield from files
        address = reply.links.get("next", {}).get("url")


def _verify(part: Path, listed: Mapping[str, Any]) -> None:
    """The listing gives a large file's SHA-256, and a small one's hash as git has it."""
    start = hashlib.sha256() if "lfs" in listed else hashlib.sha1(b"blob %d\0" % listed["size"])
    with part.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: start).hexdigest()
    if digest != listed.get("lfs", listed)["oid"]:
        part.unlink()
        raise Unavailable("the download does not have the listed checksum, and was discarded")
