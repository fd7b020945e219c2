"""The result of a fetch, and the ways in which a single download can fail."""

from dataclasses import dataclass, field

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from finsig.errors import FinsigError, Outage

ATTEMPTS = 4


class Unavailable(FinsigError):
    """One file could not be downloaded. The fetch goes on with the other files."""


class Interrupted(Unavailable):
    """A download failed for a reason that may pass, so it is retried.

    The connection was lost, the server reported an error, or the reply was cut short or wrong.
    """

    exit_status = Outage.exit_status


@dataclass
class Fetched:
    """How many files were downloaded (`new`) or already in the lake (`held`), and a message for each failure."""

    new: int = 0
    held: int = 0
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was left out and is no failure."""

    def add(self, other: "Fetched") -> None:
        self.new += other.new
        self.held += other.held
        self.failures += other.failures
        self.notes += other.notes

    def require(self, tolerated: int = 0) -> None:
        """A fetch succeeds if at most `tolerated` downloads failed, and at least one file arrived or was held."""
        if len(self.failures) > (tolerated if self.new + self.held else 0):
            raise Outage(f"{len(self.failures):,} downloads failed: fetch again to retry only those")


def retrying(pause: float) -> Retrying:
    return Retrying(
        retry=retry_if_exception_type(Interrupted),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait_exponential(multiplier=pause),
        reraise=True,
    )
