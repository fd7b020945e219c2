"""The small JSON files in which a lake keeps what is no table, such as its watchlist."""

from collections.abc import Callable
from typing import ClassVar, Self

from pydantic import BaseModel, ValidationError

from finsig.errors import FinsigError
from finsig.lake.store import Store


class Record(BaseModel):
    """Each field has a default, which stands for a lake that lacks the file."""

    key: ClassVar[str]

    @classmethod
    def read(cls, store: Store) -> Self:
        return cls._parse(store.read(cls.key), store)

    @classmethod
    def update(cls, store: Store, change: Callable[[Self], object]) -> None:
        """`change` alters the record in place. It is called again if another writer gets in between."""

        def changed(content: bytes | None) -> bytes:
            change(record := cls._parse(content, store))
            return record.model_dump_json(indent=1).encode()

        store.update(cls.key, changed)

    @classmethod
    def _parse(cls, content: bytes | None, store: Store) -> Self:
        try:
            return cls() if content is None else cls.model_validate_json(content)
        except ValidationError:
            raise FinsigError(f"{store.root / cls.key} is damaged: restore it from a backup, or remove it") from None
