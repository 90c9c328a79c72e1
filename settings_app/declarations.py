"""Each app declares its settings once, in its `settings.py`. Defaults, validation and the schema follow from that."""

import difflib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast

from wire.errors import BadSettings
from wire.text import clip

T = TypeVar("T", bool, int, float, str)

MAX_TEXT_CHARS = 20_000
TYPE_NAMES = {bool: "boolean", int: "integer", float: "number", str: "string"}


@dataclass(frozen=True, eq=False)
class Setting(Generic[T]):
    key: str
    default: T
    label: str
    help: str
    section: "Section"
    min: float | None = None
    max: float | None = None
    options: tuple[str, ...] = ()
    secret: bool = False
    sent_to: "Setting[str] | None" = None  # for a secret: the URL that it is saved with, and goes to alone

    @property
    def type(self) -> str:
        return "enum" if self.options else TYPE_NAMES[type(self.default)]

    def validated(self, value: Any) -> T:
        wanted = type(self.default)
        if type(value) is not wanted and (wanted, type(value)) != (float, int):
            raise BadSettings(f"`{self.key}` takes a JSON {TYPE_NAMES[wanted]}.")
        if self.min is not None and self.max is not None and not self.min <= value <= self.max:
            raise BadSettings(f"`{self.key}` must be from {self.min:g} to {self.max:g}.")
        if self.options and value not in self.options:
            raise BadSettings(f"`{self.key}` must be one of: {', '.join(self.options)}.")
        if isinstance(value, str) and len(value) > MAX_TEXT_CHARS:
            raise BadSettings(f"`{self.key}` is limited to {MAX_TEXT_CHARS:,} characters. Shorten it.")
        if self.secret and not value.strip():
            raise BadSettings(f"`{self.key}` cannot be set to nothing. Reset it to clear it.")
        return wanted(value)


class Values:
    """Every setting's value at one moment."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self.stored = stored

    def __getitem__(self, setting: Setting[T]) -> T:
        return cast("T", self.stored.get(setting.key, setting.default))


SETTINGS: dict[str, Setting[Any]] = {}
SECTIONS: dict[str, "Section"] = {}


@dataclass(eq=False)
class Section:
    """Settings that are checked, applied and tested together."""

    name: str
    # What a patch means to set besides the keys that it names.
    implied: Callable[[Mapping[str, Any]], Mapping[str, Any]] = field(default=lambda patch: {})
    # Each raises BadSettings for values that are valid alone but do not fit together.
    checks: list[Callable[[Values], object]] = field(default_factory=list)
    # Each runs inside the transaction that changes any of them.
    on_change: list[Callable[[Values], object]] = field(default_factory=list)
    # Makes one real call, and returns the model's name and what was seen.
    test: Callable[[Values], tuple[str, str]] | None = None

    def __post_init__(self) -> None:
        SECTIONS[self.name] = self

    def declare(self, key: str, default: T, label: str, help: str, **rules: Any) -> Setting[T]:
        SETTINGS[key] = setting = Setting(key, default, label, help, self, **rules)
        return setting


def setting_for(key: str) -> Setting[Any]:
    if key not in SETTINGS:
        close = difflib.get_close_matches(key[:100], SETTINGS, n=1)
        hint = f"Did you mean `{close[0]}`?" if close else "GET /api/settings lists them."
        raise BadSettings(f"There is no setting `{clip(key, 100)}`. {hint}")
    return SETTINGS[key]
