"""What a fetch came to, and the ways in which one download can fail."""

from dataclasses import dataclass, field

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from finsig.errors import FinsigError

ATTEMPTS = 4


class Unavailable(FinsigError):
    """One file could not be had. The others are still fetched."""


class Interrupted(Unavailable):
    """A fault that may pass: a lost connection, a server's error, a reply that is cut short or wrong."""


@dataclass
class Fetched:
    new: int = 0
    held: int = 0
    failures: list[str] = field(default_factory=list)

    def add(self, other: "Fetched") -> None:
        self.new += other.new
        self.held += other.held
        self.failures += other.failures


def retrying(pause: float) -> Retrying:
    return Retrying(
        retry=retry_if_exception_type(Interrupted),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait_exponential(multiplier=pause),
        reraise=True,
    )
