"""A memory's address: `domain://path`."""

import re
from dataclasses import dataclass

from django.utils.translation import gettext as _

from common.errors import Invalid
from common.text import clip

DEFAULT_DOMAIN = "core"
PROJECT_DOMAIN = "project"
MAX_DEPTH = 32
MAX_URI_CHARS = 1000  # well inside what a row of a PostgreSQL index holds
TITLE = re.compile(r"[a-z0-9]+(?:_[a-z0-9]+)*")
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
        return Uri(self.domain, f"{self.path}/{title}" if self.path else title)

    def contains(self, other: "Uri") -> bool:
        return self.domain == other.domain and (self.is_root or f"{other.path}/".startswith(f"{self.path}/"))


def check_title(title: str) -> None:
    if not TITLE.fullmatch(title):
        example = "_".join(re.findall(r"[a-z0-9]+", title[:60].lower())) or "deploy_steps"
        raise Invalid(
            _(
                "`%(title)s` is not a valid title. Use lowercase ASCII letters and digits joined by single "
                "underscores, such as `%(example)s`. Words in other languages go in the content and glossary."
            )
            % {"title": clip(title, 100), "example": example}
        )


def check_domain(domain: str) -> None:
    if not DOMAIN.fullmatch(domain):
        raise Invalid(
            _("`%(domain)s` is not a valid domain. Use up to 64 letters, digits, `_`, `-` or `.`, such as `project`.")
            % {"domain": clip(domain, 100)}
        )


def check_size(uri: Uri) -> None:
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
