"""Download a large file, and resume where an earlier attempt broke off."""

from pathlib import Path

from finsig.config.running import Limits
from finsig.fetch.outcome import Interrupted, retrying
from finsig.fetch.remotes import Remote
from finsig.progress import Progress

_MB = 1_000_000


def download(remote: Remote, part: Path, limits: Limits, progress: Progress) -> str:
    """Download the remote file to `part`, resuming after any bytes already there, and return the file's name."""
    return retrying(limits.retry_pause)(_attempt, remote, part, progress)


def _attempt(remote: Remote, part: Path, progress: Progress) -> str:
    """Try the download once. A file beside `part` records which version of the remote file the bytes came from."""
    version_file = part.with_suffix(".version")
    earlier_version = version_file.read_text() if version_file.exists() else ""
    with part.open("ab") as file, remote.open(file.tell(), earlier_version) as stream:
        file.truncate(stream.offset)
        version_file.write_text(stream.version)
        size = stream.offset
        with progress(f"{stream.name} (MB)", (stream.size or 0) // _MB) as advance:
            advance(size // _MB)
            for chunk in stream.chunks:
                file.write(chunk)
                advance((size + len(chunk)) // _MB - size // _MB)
                size += len(chunk)
    if stream.size is not None and size != stream.size:
        raise Interrupted(f"the download stopped at {size:,} of {stream.size:,} bytes")
    version_file.unlink()
    return stream.name
