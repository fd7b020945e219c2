"""Fetch the tables of a Hugging Face data set of earnings calls.

This module does not use `huggingface_hub`. That library discards a partial download, so a later fetch could not resume
it, and it sends the token to whatever host a listing names for its next page.
"""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

import httpx

from finsig.config.running import Limits
from finsig.errors import FinsigError, Outage
from finsig.fetch.download import download
from finsig.fetch.outcome import Fetched, Unavailable
from finsig.fetch.remotes import on_web
from finsig.lake.lake import RAW, Lake
from finsig.progress import Progress
from finsig.text.hashing import fingerprint

_TABLES = (".parquet", ".jsonl", ".csv", ".tsv")
_LISTED = 20


def fetch_dataset(lake: Lake, hub_url: str, asked: str, limits: Limits, progress: Progress) -> Fetched:
    """Fetch the tables of `OWNER/NAME` or `OWNER/NAME/FILES` that the lake lacks in their current version.

    A receipt in the lake records the hash of each fetched file. If the hub lists another hash, the file is fetched
    again and replaces the old version.
    """
    if not (parts := re.fullmatch(r"(\w[\w.-]*/\w[\w.-]*)(?:/(.+))?", asked, re.ASCII)):
        raise FinsigError(f"{asked!r} is not a data set's name, such as kurry/sp500_earnings_transcripts")
    name, pattern = parts[1], parts[2] or "*"
    headers = {"Authorization": f"Bearer {token}"} if (token := os.environ.get("HF_TOKEN", "").strip()) else {}
    files = [file for file in _listing(hub_url, name, headers) if file["path"].lower().endswith(_TABLES)]
    if not files:
        raise FinsigError(f"the data set {name} has no table: none of its files ends in {', '.join(_TABLES)}")
    paths = [file["path"] for file in files]
    if not (files := [file for file in files if _is_named(file["path"], pattern)]):
        raise FinsigError(f"no table of {name} is named {pattern}. It has {', '.join(paths[:_LISTED])}")
    fetched = Fetched()
    for file in files:
        path, checksum = PurePosixPath(file["path"]), file.get("lfs", file)["oid"]
        safe_name = re.sub(r"[^\w.-]", "_", path.name, flags=re.ASCII).lstrip(".")
        key = f"{RAW}/calls/datasets/{name}/{fingerprint(str(path))[:8]}/{safe_name}"
        receipt = f"_finsig/receipts/{fingerprint(key)}"
        with lake.store.partial(fingerprint(key, checksum)) as part:
            if lake.store.read(receipt) == checksum.encode() and lake.store.exists(key):
                fetched.held += 1
                continue
            address = f"{hub_url.rstrip('/')}/datasets/{name}/resolve/main/{quote(str(path))}"
            try:
                download(on_web(address, path.name, headers), part, limits, progress)
                _verify(part, file)
            except Unavailable as failure:
                fetched.failures.append(f"{name}/{path}: {failure}")
                continue
            lake.store.delete(key)
            lake.store.adopt(key, part)
            lake.store.write(receipt, checksum.encode())
        fetched.new += 1
    return fetched


def _is_named(path: str, pattern: str) -> bool:
    """A pattern names a file by its path, by its own name, or by its folder."""
    return any(fnmatchcase(path, spelt) for spelt in (pattern, f"*/{pattern}", f"{pattern.rstrip('/')}/*"))


def _listing(hub_url: str, name: str, headers: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    """List the data set's files. The headers hold the token, so a link to a next page is followed only on the hub."""
    host = hub_url.rstrip("/")
    address: str | None = f"{host}/api/datasets/{name}/tree/main?recursive=true"
    while address and address.startswith(f"{host}/"):
        try:
            reply = httpx.get(address, headers=headers, follow_redirects=True, timeout=60)
            if reply.status_code in (401, 403, 404):
                raise FinsigError(f"there is no data set named {name}, or it is private and needs HF_TOKEN")
            files = [entry for entry in reply.raise_for_status().json() if entry["type"] == "file"]
        except (httpx.HTTPError, ValueError, LookupError, TypeError) as error:
            raise Outage(f"cannot list the data set {name} ({type(error).__name__})") from None
        yield from files
        address = reply.links.get("next", {}).get("url")


def _verify(part: Path, listed: Mapping[str, Any]) -> None:
    """Check a download against the hash in the hub's listing, and delete the download if the hash differs.

    The hub lists the SHA-256 of a large file, which it keeps in Git LFS, and git's blob hash of any other file.
    """
    hasher = hashlib.sha256() if "lfs" in listed else hashlib.sha1(b"blob %d\0" % listed["size"])
    with part.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hasher).hexdigest()
    if digest != listed.get("lfs", listed)["oid"]:
        part.unlink()
        raise Unavailable("the download does not have the listed checksum, and was discarded")
