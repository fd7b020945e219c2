"""What the groups of settings have in common."""

from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict


class Group(BaseModel):
    """A few settings that one part of finsig needs. The docstring of a group introduces it in docs/settings.md."""

    model_config = ConfigDict(frozen=True, extra="forbid")
    prefix: ClassVar[str] = ""
    unprefixed: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def key(cls, field: str) -> str:
        """The name by which users know a setting, in the TOML file and after `FINSIG_` in a variable."""
        return field if field in cls.unprefixed else cls.prefix + field

    def given(self) -> dict[str, Any]:
        """The settings that a flag, a variable or the TOML file gave."""
        return {name: value for name, value in self if name in self.model_fields_set}
