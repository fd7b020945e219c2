"""The errors that users see as a message, not as a traceback."""


class FinsigError(Exception):
    """Something that the user can put right. The message says what."""


class CheckFailed(FinsigError):
    """Rows broke a rule of their table, and were not published."""


class Unreadable(Exception):
    """One input is damaged. It gets an `error` row with this message, and the run goes on."""


class NotAnnual(Exception):
    """One input is sound, but no annual report. It is counted under this message, which says what it is."""
