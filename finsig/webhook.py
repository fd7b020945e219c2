"""Post a message to a chat's webhook."""

import logging
import re

import httpx
from pydantic import SecretStr

from finsig.errors import FinsigError, Outage, is_passing_status

_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_MENTION_OR_LINK = re.compile(r"@(?=\w)|\](?=\()")


def post(address: SecretStr, text: str) -> None:
    """The text stays text: it can notify nobody, and hide no link. No error names the address, which is a password."""
    inert = _MENTION_OR_LINK.sub("\\g<0>\u200b", text.translate(_ENTITIES))
    logging.getLogger("httpx").setLevel(logging.WARNING)
    try:
        reply = httpx.post(address.get_secret_value(), json={"text": inert, "mrkdwn": False}, timeout=30)
    except (httpx.InvalidURL, httpx.UnsupportedProtocol):
        raise FinsigError("the webhook's address is not a web address") from None
    except httpx.HTTPError as error:
        raise Outage(f"the webhook could not be reached ({type(error).__name__})") from None
    if not reply.is_success:
        kind = Outage if is_passing_status(reply.status_code) else FinsigError
        raise kind(f"the webhook answered with HTTP {reply.status_code}")
