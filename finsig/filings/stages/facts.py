"""The facts about a filing that several tables repeat, so that each can be read without a join."""

from datetime import datetime, time

from finsig.filings.history import Section
from finsig.filings.reading.identity import Identity
from finsig.text.days import NEW_YORK


def identifying_facts(section: Section) -> dict[str, object]:
    who = section.identity
    return {
        "company": who.company,
        "filed": who.filed,
        "period_end": who.period_end,
        "suspect": section.comparison_is_suspect,
    }


def publishing_facts(section: Section) -> dict[str, object]:
    return {"form": section.identity.form, "public_at": public_at(section.identity)}


def public_at(who: Identity) -> datetime | None:
    """The moment from which a filing was surely public.

    A filing that is accepted in the evening is dated, and shown, the next business day.
    """
    if who.accepted_at and (not who.filed or who.accepted_at.astimezone(NEW_YORK).date() >= who.filed):
        return who.accepted_at
    return datetime.combine(who.filed, time(23, 59, 59), NEW_YORK) if who.filed else None
