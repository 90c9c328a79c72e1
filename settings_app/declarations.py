"""Each app declares its settings once, in its `settings.py`. Defaults, validation and the schema follow from that."""

import difflib
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from django.utils.translation import gettext as _

from common.digests import digest
from common.errors import BadSettings
from common.text import clip

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

T = TypeVar("T", bool, int, float, str)

MAX_TEXT_CHARS = 20_000
TYPE_NAMES = {bool: "boolean", int: "integer", float: "number", str: "string"}


@dataclass(frozen=True, eq=False)
class Setting(Generic[T]):
    key: str
    default: T
    label: "StrOrPromise"
    help: "StrOrPromise"
    section: "Section"
    min: float | None = None
    max: float | None = None
    options: tuple[str, ...] = ()
    rows: int = 0  # for a text of several lines
    secret: bool = False
    sent_to: "Setting[str] | None" = None  # for a secret: the URL that it is saved with, and goes to alone
    place_of: Callable[[str], str] = str  # for such a URL: the same for every spelling of one endpoint
    # Of two values, the one that is more private or keeps more. A restore never changes to the other.
    safer: Callable[[T, T], T] | None = None

    @property
    def type(self) -> str:
        return "enum" if self.options else TYPE_NAMES[type(self.default)]

    def as_text(self, value: T) -> str:
        if self.secret:
            return "(set)" if value else "(not set)"
        return value if isinstance(value, str) else json.dumps(value)

    def from_text(self, text: str) -> Any:
        """Text that is not of this setting's type is returned as it is, for `validated` to refuse."""
        with suppress(ValueError, RecursionError):
            return text if isinstance(self.default, str) else json.loads(text.lower())
        return text

    def validated(self, value: Any) -> T:
        wanted = type(self.default)
        if type(value) is not wanted and (wanted, type(value)) != (float, int):
            raise BadSettings(_("`%(key)s` takes a JSON %(type)s.") % {"key": self.key, "type": TYPE_NAMES[wanted]})
        if self.min is not None and self.max is not None and not self.min <= value <= self.max:
            raise BadSettings(
                _("`%(key)s` must be from %(min)s to %(max)s.")
                % {"key": self.key, "min": f"{self.min:g}", "max": f"{self.max:g}"}
            )
        if self.options and value not in self.options:
            raise BadSettings(
                _("`%(key)s` must be one of: %(names)s.") % {"key": self.key, "names": ", ".join(self.options)}
            )
        if isinstance(value, str) and len(value) > MAX_TEXT_CHARS:
            raise BadSettings(
                _("`%(key)s` is limited to %(limit)s characters. Shorten it.")
                % {"key": self.key, "limit": f"{MAX_TEXT_CHARS:,}"}
            )
        if self.secret and not value.strip():
            raise BadSettings(_("`%(key)s` cannot be set to nothing. Reset it to clear it.") % {"key": self.key})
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
    title: "StrOrPromise"
    order: int
    panel: str = ""  # the name of a URL, which the Settings page loads under the section
    # What to ask before a change from the first values to the second, if anything.
    warn: Callable[[Values, Values], str] = field(default=lambda before, after: "")
    # HTML that shows what such a change would do elsewhere, if anything. The owner sees it before it is saved.
    effects: Callable[[Values, Values], str] = field(default=lambda before, after: "")
    # What a patch means to set besides the keys that it names.
    implied: Callable[[Mapping[str, Any]], Mapping[str, Any]] = field(default=lambda patch: {})
    # The keys whose values lose their meaning by a change, given the values before and after it and its patch.
    outdated: Callable[[Values, Values, Mapping[str, Any]], list[str]] = field(default=lambda before, after, patch: [])
    # Each raises BadSettings for values that are valid alone but do not fit together.
    checks: list[Callable[[Values], object]] = field(default_factory=list)
    # Each runs inside the transaction that changes any of them.
    on_change: list[Callable[[Values], object]] = field(default_factory=list)
    # Likewise, for what needs the values from before the change too.
    on_switch: list[Callable[[Values, Values], object]] = field(default_factory=list)
    # Makes one real call, and returns the model's name and what was seen.
    test: Callable[[Values], tuple[str, str]] | None = None

    def __post_init__(self) -> None:
        SECTIONS[self.name] = self

    def values_in(self, values: Values) -> dict[str, Any]:
        return {key: values[setting] for key, setting in SETTINGS.items() if setting.section is self}

    def seal(self, values: Values) -> str:
        """A confirmation holds only for the values that it was asked about, whatever has been typed since."""
        return digest({key: value for key, value in self.values_in(values).items() if not SETTINGS[key].secret})

    def declare(self, key: str, default: T, label: "StrOrPromise", help: "StrOrPromise", **rules: Any) -> Setting[T]:
        SETTINGS[key] = setting = Setting(key, default, label, help, self, **rules)
        return setting


def setting_for(key: str) -> Setting[Any]:
    if key not in SETTINGS:
        close = difflib.get_close_matches(key[:100], SETTINGS, n=1)
        hint = _("Did you mean `%s`?") % close[0] if close else _("`lore settings` lists them.")
        raise BadSettings(_("There is no setting `%(key)s`. %(hint)s") % {"key": clip(key, 100), "hint": hint})
    return SETTINGS[key]
