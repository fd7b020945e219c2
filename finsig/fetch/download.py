"""A long download, which resumes where it broke off."""

from pathlib import Path

from finsig.config.settings import Settings
from finsig.fetch.outcome import Interrupted, retrying
from finsig.fetch.remotes import Remote
from finsig.progress import Progress

_MB = 1_000_000


def download(remote: Remote, part: Path, settings: Settings, progress: Progress) -> str:
    """Complete the part on disk, and give the file's name."""
    return retrying(settings.retry_pause)(_attempt, remote, part, progress)


def _attempt(remote: Remote, part: Path, progress: Progress) -> str:
    version = part.with_suffix(".version")
    earlier = version.read_text() if version.exists() else ""
    with part.open("ab") as file, remote.open(file.tell(), earlier) as stream:
        file.truncate(stream.offset)
        version.write_text(stream.version)
        size = stream.offset
        with progress(f"{stream.name} (MB)", (stream.size or 0) // _MB) as advance:
            advance(size // _MB)
            for chunk in stream.chunks:
                file.write(chunk)
                advance((size + len(chunk)) // _MB - size // _MB)
                size += len(chunk)
    if stream.size is not None and size != stream.size:
        raise Interrupted(f"the download stopped at {size:,} of {stream.size:,} bytes")
    version.unlink()
    return stream.name
