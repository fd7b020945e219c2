"""Make text safe to print."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(value: object) -> str:
    """A value as one line that cannot steer a terminal."""
    return _CONTROL.sub(" ", "" if value is None else str(value))
