"""The errors that users see as a message, not as a traceback."""


class FinsigError(Exception):
    """Something that the user can put right. The message says what."""

    exit_status = 1


class NoLabels(FinsigError):
    """A comparison needs labelled pairs. The training DAG knows this by its status, and skips the promotion."""

    exit_status = 3


class CheckFailed(FinsigError):
    """Rows broke a rule of their table, and were not published."""

    exit_status = 4


class Outage(FinsigError):
    """A fault that may pass: storage, a service or a cluster was out of reach. The DAGs retry on its status."""

    exit_status = 75


class Replaced(Outage):
    """A file on S3 was replaced between two reads of it."""


class Unreadable(Exception):
    """One input is damaged. It gets an `error` row with this message, and the run goes on."""


class Inaccessible(Unreadable):
    """One input could not be opened, which may pass. It is tried again, and what it gave before is kept."""


class NotAnnual(Exception):
    """One input is sound, but no annual report. It is counted under this message, which says what it is."""
