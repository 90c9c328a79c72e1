"""What a caller may see. Every read on an agent's behalf goes through this one value, and so does every write."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import Self

from django.db.models import Q
from django.utils.functional import cached_property  # before Python 3.12, functools' makes all threads share a lock
from django.utils.translation import gettext as _

from access.acting import acting_person
from common.errors import NotFound
from memories.models import Node, NodeQuerySet, within
from memories.projects import project_at_hand, project_of, spellings_of
from memories.uris import PROJECT_DOMAIN, Uri

# For a row of `memories_node`, with the `own_projects` of a visibility that is limited to them.
VISIBLE_SQL = f"(domain <> '{PROJECT_DOMAIN}' or split_part(path, '/', 1) = any(%(own_projects)b::text[]))"
# And with the `docs_projects` of one that does not take in all docs.
RECALLED_SQL = (
    f"(source_file = '' or domain = '{PROJECT_DOMAIN}' and split_part(path, '/', 1) = any(%(docs_projects)b::text[]))"
)


@dataclass(frozen=True)
class Visibility:
    project_names: tuple[str, ...] = ()  # what the project at hand may go by, in order of authority
    only_own: bool = False  # other projects are out of sight
    all_docs: bool = False  # otherwise followed memories are recalled only in their own project

    @classmethod
    def in_project(cls, name: str, *, only_own: bool = False) -> Self:
        """Where the project at hand has one name, which is blank for none."""
        return cls((name,) if name else (), only_own)

    @property
    def person(self) -> int:
        """Whose personal memories are in sight. No caller can choose it: it comes with the token or the account."""
        return acting_person()

    @cached_property
    def projects(self) -> list[str]:
        """The titles under which the project at hand is stored."""
        return project_at_hand(self.project_names, whole_names=self.only_own)

    @property
    def own_projects(self) -> list[str]:
        """Until it is stored, those under which it may be created."""
        return self.projects or self._spellings

    @property
    def docs_projects(self) -> list[str]:
        """By the whole name, since the docs of `flask` are not those of `flask_login`."""
        return [title for title in self.projects if title in self._spellings]

    @property
    def _spellings(self) -> list[str]:
        return [title for name in self.project_names for title in spellings_of(name)]

    def for_search(self) -> Self:
        """Someone who searches from no project in particular means the whole library."""
        return replace(self, all_docs=not self.project_names)

    def nodes(self) -> NodeQuerySet:
        if not self.only_own:
            return Node.objects.all()
        own = (within(Uri(PROJECT_DOMAIN, title)) for title in self.own_projects)
        return Node.objects.filter(reduce(or_, own, ~Q(domain=PROJECT_DOMAIN)))

    def sees(self, uri: Uri) -> bool:
        return not self.only_own or project_of(uri) in ("", *self.own_projects)

    def recalls(self, node: Node) -> bool:
        """Another project's docs can be opened by their address, but are never offered."""
        return self.sees(node.uri) and (
            self.all_docs or not node.is_followed or project_of(node.uri) in self.docs_projects
        )

    def check(self, uri: Uri) -> None:
        """By the address alone, so that a refusal does not tell whether anything is there."""
        if not self.sees(uri):
            text = _("%(uri)s belongs to another project, and `.lore.json` limits this conversation to %(own)s.")
            own = Uri(PROJECT_DOMAIN, next(iter(self.own_projects), ""))
            raise NotFound(text % {"uri": uri.quoted, "own": own.quoted})


EVERYTHING = Visibility()

# Gives a conversation's visibility by its id. Analytics, a layer up, keeps the conversations and adds this.
CONVERSATION_LOOKUPS: list[Callable[[str], Visibility]] = []


def visibility_in(session_id: str) -> Visibility:
    return next((look_up(session_id) for look_up in CONVERSATION_LOOKUPS), EVERYTHING)
