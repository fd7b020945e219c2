"""Where things are: a path on disk, or an address on S3."""

from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class S3Path:
    bucket: str
    key: str
    endpoint: str | None = None
    """A server other than AWS's. It travels with the address, so that executors reach the same one."""

    @classmethod
    def parse(cls, address: str, endpoint: str | None) -> "S3Path":
        bucket, _, key = address.partition("://")[2].partition("/")
        return cls(bucket, key.rstrip("/"), endpoint)

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.key}".removesuffix("/")

    def __truediv__(self, name: str) -> "S3Path":
        return replace(self, key=self.prefix + name)

    @property
    def prefix(self) -> str:
        """What the keys in this folder start with."""
        return self.key and f"{self.key}/"


Place = Path | S3Path
