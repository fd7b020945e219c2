"""The small JSON files in which a lake keeps what is no table, such as its watchlist."""

from collections.abc import Callable
from typing import ClassVar, Self

from pydantic import BaseModel, ValidationError

from finsig.errors import FinsigError
from finsig.lake.store import Store


class Record(BaseModel):
    """Each field has a default, which stands for a lake that lacks the file."""

    key: ClassVar[str]
    """Where the file is. If there are several files of a kind, `{}` stands for the name of each."""

    @classmethod
    def read(cls, store: Store, name: str = "") -> Self:
        return cls._parse(store.read(cls.key.format(name)), store, name)

    @classmethod
    def update(cls, store: Store, change: Callable[[Self], object], name: str = "") -> None:
        """`change` alters the record in place. It is called again if another writer gets in between."""

        def changed(content: bytes | None) -> bytes:
            change(record := cls._parse(content, store, name))
            return record.model_dump_json().encode()

        store.update(cls.key.format(name), changed)

    @classmethod
    def _parse(cls, content: bytes | None, store: Store, name: str) -> Self:
        try:
            return cls() if content is None else cls.model_validate_json(content)
        except ValidationError:
            raise FinsigError(
                f"{store.root / cls.key.format(name)} is damaged: restore it from a backup, or remove it"
            ) from None
