"""A memory's address: `domain://path`."""

import re
import unicodedata
from dataclasses import dataclass

from django.utils.translation import gettext as _

from common.errors import Invalid
from common.text import clip

DEFAULT_DOMAIN = "core"
PROJECT_DOMAIN = "project"
PERSONAL_DOMAINS = ("preferences", "personal")  # in any letter case
MAX_DEPTH = 32
MAX_URI_CHARS = 1000
MAX_URI_BYTES = 1300  # a move joins two paths before it checks them, and a row of a PostgreSQL index holds 2,704
# Letters and marks that draw nothing, so that two titles would look the same.
INVISIBLE = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
DOMAIN = re.compile(r"\w[\w.+-]{0,63}")


@dataclass(frozen=True, order=True)
class Uri:
    domain: str
    path: str

    @classmethod
    def of(cls, domain: str, path: str) -> "Uri":
        return cls(domain.strip() or DEFAULT_DOMAIN, path.strip().strip("/ "))

    @classmethod
    def parse(cls, text: str) -> "Uri":
        domain, separator, path = text.partition("://")
        return cls.of(domain, path) if separator else cls.of(DEFAULT_DOMAIN, text)

    def __str__(self) -> str:
        return f"{self.domain}://{self.path}"

    @property
    def is_root(self) -> bool:
        return not self.path

    @property
    def is_personal(self) -> bool:
        return self.domain.isascii() and self.domain.lower() in PERSONAL_DOMAINS

    @property
    def title(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def parent(self) -> "Uri":
        return Uri(self.domain, self.path.rpartition("/")[0])

    @property
    def quoted(self) -> str:
        """For messages, which may be about a URI of any length."""
        return f"`{clip(str(self), 200)}`"

    def child(self, title: str) -> "Uri":
        title = _composed(title)
        return Uri(self.domain, f"{self.path}/{title}" if self.path else title)

    def contains(self, other: "Uri") -> bool:
        return self.domain == other.domain and (self.is_root or f"{other.path}/".startswith(f"{self.path}/"))


def _composed(path: str) -> str:
    """An accent may be typed apart from its letter. Past the limit, composing could take time in the square."""
    return unicodedata.normalize("NFC", path) if len(path) <= 3 * MAX_URI_CHARS else path


def title_words(text: str) -> list[str]:
    """The runs of letters and digits at the start of a text, in any script, as a title spells them."""
    text = text[:MAX_URI_CHARS]
    if text.isascii():
        return re.findall("[a-z0-9]+", text.lower())
    text = INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    # NFKC, which makes full-width and styled letters plain, also takes apart a vowel that Thai and Lao type whole.
    text = unicodedata.normalize("NFKC", text.lower())
    text = text.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")
    words = [""]
    for character in text:
        kind = unicodedata.category(character)
        if kind[0] == "L" or kind == "Nd" or (kind in ("Mn", "Mc") and words[-1]):
            words[-1] += character
        else:
            words.append("")
    return list(filter(None, words))


def check_title(title: str) -> None:
    start = _composed(title)[:MAX_URI_CHARS]  # `check_size` refuses a longer one
    if not start or "_".join(title_words(start)) != start:
        example = "_".join(title_words(title[:60])) or "deploy_steps"
        raise Invalid(
            _(
                "`%(title)s` is not a valid title. Use lowercase letters of any script and digits, joined by single "
                "underscores, such as `%(example)s`."
            )
            % {"title": clip(title, 100), "example": example}
        )


def check_domain(domain: str) -> None:
    if not DOMAIN.fullmatch(domain):
        raise Invalid(
            _("`%(domain)s` is not a valid domain. Use up to 64 letters, digits, `_`, `-` or `.`, such as `project`.")
            % {"domain": clip(domain, 100)}
        )


def check_size(uri: Uri, *, is_new: bool = True) -> None:
    """The limit in bytes came later than the others, so what is stored already may be past it."""
    if uri.path.count("/") >= MAX_DEPTH:
        raise Invalid(
            _("%(uri)s is more than %(limit)s levels deep. Put it higher in the tree.")
            % {"uri": uri.quoted, "limit": MAX_DEPTH}
        )
    if len(str(uri)) > MAX_URI_CHARS:
        raise Invalid(
            _("%(uri)s is longer than %(limit)s characters. Use shorter titles.")
            % {"uri": uri.quoted, "limit": f"{MAX_URI_CHARS:,}"}
        )
    if is_new and len(str(uri).encode(errors="replace")) > MAX_URI_BYTES:
        raise Invalid(
            _("%(uri)s is longer than %(limit)s bytes of UTF-8. Use shorter titles.")
            % {"uri": uri.quoted, "limit": f"{MAX_URI_BYTES:,}"}
        )
