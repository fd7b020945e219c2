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


class WorkPending(FinsigError):
    """A step that was only to check has found work. The DAGs then start Spark."""

    exit_status = 5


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


def is_passing_status(status: int) -> bool:
    return status >= 500 or status in (408, 429)


def is_passing(error: BaseException | None) -> bool:
    """Whether a web request, or the one that caused this error, failed for a reason that may pass."""
    if error is None:
        return False
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return is_passing_status(status)
    is_of_network = any(kind.__name__ in ("TransportError", "ConnectionError") for kind in type(error).__mro__)
    return is_of_network or is_passing(error.__cause__ or error.__context__)


def is_out_of_memory(error: BaseException) -> bool:
    """torch and ONNX Runtime have no one class for that, so their words count too."""
    words = (
        "out of memory",
        "can't allocate memory",
        "failed to allocate memory",
        "bad_alloc",
        "alloc_failed",
        "memoryerror",
    )
    return isinstance(error, MemoryError) or any(word in str(error).lower() for word in words)
