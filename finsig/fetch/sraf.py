"""Fetch SRAF's zips of filings. They are never unpacked, because a run reads the reports straight from them."""

import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from finsig.config.running import Limits
from finsig.fetch.download import download
from finsig.fetch.outcome import Fetched, Unavailable
from finsig.fetch.remotes import Remote
from finsig.lake.lake import RAW, Lake
from finsig.progress import Progress
from finsig.text.hashing import fingerprint

_YEARS_IN_NAME = re.compile(r"_((?:19|20)\d\d)(?:-(\d{4}))?\.zip$", re.I)


def fetch_sraf(lake: Lake, zips: Sequence[Remote], years: range | None, limits: Limits, progress: Progress) -> Fetched:
    fetched = Fetched()
    for remote in zips:
        if _holds_years(remote.name, years):
            try:
                fetched.add(_fetch(remote, lake, limits, progress))
            except Unavailable as failure:
                fetched.failures.append(f"{remote.address}: {failure}")
    return fetched


def _holds_years(name: str | None, years: range | None) -> bool:
    """Return whether a zip's name suggests that it holds filings of `years`, or of the year before `years`.

    Every zip passes if `years` is None, and so does a zip with no years in its name.
    """
    span = _YEARS_IN_NAME.search(name or "")
    return not (span and years) or (int(span[1]) < years.stop and years.start - 1 <= int(span[2] or span[1]))


def _fetch(remote: Remote, lake: Lake, limits: Limits, progress: Progress) -> Fetched:
    receipt = f"_finsig/receipts/{fingerprint(remote.address, remote.version)}"
    with lake.store.partial(fingerprint(remote.address)) as part:
        with lake.store.open(receipt) as (file, version):
            if file and lake.store.exists(file.read().decode()):
                return Fetched(held=1)
        name = download(remote, part, limits, progress)
        # The key includes a hash of the content. So a zip that is fetched from two places is stored once,
        # and different zips with the same name do not overwrite each other.
        stem = re.sub(r"[^\w-]", "_", PurePosixPath(name).stem, flags=re.ASCII)[:100]
        key = f"{RAW}/sraf/{stem}.{_verify(part)}.zip"
        lake.store.adopt(key, part)
        lake.store.replace(receipt, key.encode(), version)
    return Fetched(new=1)


def _verify(part: Path) -> str:
    """Check every member of the zip against its CRC, and return a hash of the content. A damaged zip is deleted."""
    try:
        with zipfile.ZipFile(part) as archive:
            if (damaged := archive.testzip()) is None:
                members = sorted((info.filename, info.file_size, info.CRC) for info in archive.infolist())
                return fingerprint(members)[:8]
            problem = f"{damaged} in it fails its checksum"
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        problem = str(error)
    part.unlink()
    raise Unavailable(f"the download is not a sound zip, and was discarded: {problem}")
