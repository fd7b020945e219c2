"""The errors that users see as a message, not as a traceback."""


class FinsigError(Exception):
    """Something that the user can put right. The message says what."""

    exit_status = 1


class NewerLake(FinsigError):
    """An older finsig would undo the work of a newer one, so it refuses to write."""

    def __init__(self, table: str) -> None:
        super().__init__(f"a newer finsig has written {table} in this lake: upgrade finsig on this machine")


class NoLabels(FinsigError):
    """A comparison needs labelled pairs. The training DAG knows this by its status, and skips the promotion."""

    exit_status = 3


class CheckFailed(FinsigError):
    """Too many of a step's files, filings or calls failed, or training data broke a rule."""

    exit_status = 4


class Outage(FinsigError):
    """A fault that may pass: storage, a service or a cluster was out of reach. The DAGs retry on its status."""

    exit_status = 75


class Replaced(Outage):
    """A file on S3 was replaced between two reads of it."""


class Unreadable(Exception):
    """One input is damaged. It gets an `error` row with this message, and the run goes on."""


class Inaccessible(Unreadable):
    """One input could not be opened, which may pass. Each run tries it again."""


class Unwanted(Exception):
    """One input is sound, but of another kind. It is skipped, and counted under this message, which says what it is."""


class NotAnnual(Unwanted):
    """One input is sound, but is on no form that was asked for. By default, those are the annual reports."""
