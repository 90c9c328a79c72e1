import uuid
from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import Any, ClassVar, Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from access.acting import FIRST_PERSON, NOBODY, acting_person
from access.models import OwnAndShared, Person
from memories.boot import BOOT_URIS
from memories.index import models as _index_models  # noqa: F401  (Django looks for an app's models here)
from memories.uris import PERSONAL_DOMAINS, Uri

ROOT_FOLDER = "./"  # the `source_file` of the node above all of a repository's docs
IN_PERSONAL_DOMAIN = Q(domain__iregex=f"^({'|'.join(PERSONAL_DOMAINS)})$")
HAS_ITS_PERSON = (IN_PERSONAL_DOMAIN & Q(person__isnull=False)) | (~IN_PERSONAL_DOMAIN & Q(person=None))


def person_at(uri: Uri) -> int | None:
    """Whose a memory is that is written to this address now."""
    return acting_person() if uri.is_personal else None


class PersonOfAddress(models.ForeignKey):
    """Follows from the domain whenever a row is saved or inserted, so that no writer can forget it."""

    def pre_save(self, model_instance: Any, add: bool) -> int | None:
        person = person_at(model_instance.uri)
        model_instance.person_id = None if person is None else model_instance.person_id or person
        return model_instance.person_id  # type: ignore[no-any-return]


def within(uri: Uri) -> Q:
    """At this address or under it, for nodes and revisions alike."""
    # A range, where LIKE would read `_` as a wildcard. "0" is the character after "/".
    return Q(domain=uri.domain) & (Q(path=uri.path) | Q(path__gt=f"{uri.path}/", path__lt=f"{uri.path}0"))


def place_in(file: str, line: int) -> str:
    return f"{file}:{line}" if line else file


class NodeQuerySet(models.QuerySet["Node"]):
    def at(self, uris: Iterable[Uri]) -> Self:
        paths_by_domain: dict[str, list[str]] = {}
        for uri in uris:
            paths_by_domain.setdefault(uri.domain, []).append(uri.path)
        conditions = [Q(domain=domain, path__any=paths) for domain, paths in paths_by_domain.items()]
        return self.filter(reduce(or_, conditions)) if conditions else self.none()

    def subtree(self, uri: Uri) -> Self:
        return self.filter(within(uri))

    def addresses(self) -> Self:
        return self.only("domain", "path")

    def followed(self) -> Self:
        return self.exclude(source_file="")

    def written(self) -> Self:
        """By a person or an agent, rather than by a sync."""
        return self.filter(source_file="")


SeenNodes = OwnAndShared.from_queryset(NodeQuerySet)


class Memory(models.Model):
    """What a node is at one version."""

    domain = models.TextField(db_collation="C")
    path = models.TextField(db_collation="C")
    person = PersonOfAddress(Person, models.PROTECT, null=True, blank=True, db_index=False, related_name="+")
    content = models.TextField(blank=True)
    disclosure = models.TextField(blank=True)
    glossary = ArrayField(models.TextField(), default=list, blank=True)
    # Prompts that it was taught to answer.
    examples = ArrayField(models.TextField(), default=list, db_default=[], blank=True)
    # What its writer expects a user to type when it is needed.
    likely_prompts = ArrayField(models.TextField(), default=list, db_default=[], blank=True)
    # Globs of the files that it is about, from the root of the repository.
    paths = ArrayField(models.TextField(), default=list, db_default=[], blank=True)
    priority = models.PositiveIntegerField()
    version = models.PositiveIntegerField(default=1)
    # Of a followed node. One that stands for a whole file, or for a folder (`docs/`), has no content and no line.
    source_file = models.TextField(blank=True, db_default="", default="")
    source_line = models.PositiveIntegerField(db_default=0, default=0)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self.uri)

    @property
    def uri(self) -> Uri:
        return Uri(self.domain, self.path)

    @property
    def is_boot(self) -> bool:
        return self.uri in BOOT_URIS

    @property
    def is_followed(self) -> bool:
        return bool(self.source_file)

    @property
    def source(self) -> str:
        return place_in(self.source_file, self.source_line)

    @property
    def is_docs_root(self) -> bool:
        return self.source_file == ROOT_FOLDER


class Node(Memory):
    """Written only by `memories.services`, `memories.undo`, `memories.following`, `memories.personal` and restores."""

    uuid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    # A subtree is deleted by one statement; the constraint still refuses to leave an orphan.
    parent = models.ForeignKey("self", models.DO_NOTHING, null=True, blank=True, related_name="children")
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)
    content_written_at = models.DateTimeField(default=timezone.now, db_index=True)
    source_digest = models.TextField(blank=True, db_default="", default="", help_text="Of all of a file's sections.")

    objects = SeenNodes()
    everyones = NodeQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("domain", "path", Coalesce("person", NOBODY), name="node_uri_is_unique"),
            models.CheckConstraint(condition=HAS_ITS_PERSON, name="node_has_its_person"),
            models.CheckConstraint(condition=~Q(path=""), name="node_is_not_a_root"),
        ]
        indexes = [
            models.Index(fields=["priority"], condition=Q(priority__lt=2), name="node_capped_priority"),
            models.Index(fields=["person"], condition=Q(person__isnull=False), name="node_by_person"),
        ]


class FollowedRepository(models.Model):
    """The repository whose docs a project follows. It counts only while its root node is there."""

    root_uuid = models.UUIDField(unique=True)
    remote = models.TextField(help_text="Its host and path, as in github.com/acme/shop.")
    commit = models.TextField()
    committed_at = models.DateTimeField()
    earlier_commits = ArrayField(models.TextField(), default=list, help_text="The last few, never to go back to.")
    stamp = models.TextField(blank=True, help_text="A digest of what the client read. Blank until a sync is whole.")
    turn = models.PositiveIntegerField(default=0, help_text="Counts the requests, so that two syncs cannot mix.")
    synced_at = models.DateTimeField(default=timezone.now)


class Edition(models.Model):
    """One row, whose stamp changes whenever a node is indexed or taken out. See `memories.index.edition`."""

    stamp = models.UUIDField()


def by_level(nodes: Iterable[Node]) -> list[list[Node]]:
    """From the top down, for saving: a child needs its parent's id."""
    levels: dict[int, list[Node]] = {}
    for node in nodes:
        levels.setdefault(node.path.count("/"), []).append(node)
    return [levels[depth] for depth in sorted(levels)]


def link_to_parents(level: list[Node]) -> None:
    """By their addresses, once the level above is saved."""
    parents = {node.uri: node.pk for node in Node.objects.at({node.uri.parent for node in level}).addresses()}
    for node in level:
        node.parent_id = parents.get(node.uri.parent)


class Glossary(Node):
    """For the admin, where a node's terms can be edited by themselves."""

    class Meta:
        proxy = True
        verbose_name_plural = "glossaries"


class SeenChanges(models.Manager["Change"]):
    """A change that touched only others' personal memories does not exist. A sync may have no revision at all."""

    def get_queryset(self) -> models.QuerySet["Change"]:
        touches_the_seen = Exists(Revision.objects.filter(change=OuterRef("pk")))
        is_own_or_sync = Q(person_id=acting_person()) | Q(operation=Change.Operation.SYNC)
        return super().get_queryset().filter(is_own_or_sync | touches_the_seen)


class Change(models.Model):
    """One action, which may touch many nodes, and one of them more than once."""

    class Operation(models.TextChoices):
        CREATE = "create", _("Created")
        UPDATE = "update", _("Edited")
        MOVE = "move", _("Moved")
        DELETE = "delete", _("Deleted")
        SPLIT = "split", _("Split up")
        MERGE = "merge", _("Merged")
        SYNC = "sync", _("Synced")  # has revisions only of nodes that someone has also written to
        UNDO = "undo", _("Undone")  # may remove some nodes, bring back others, and edit or move the rest

    operation = models.TextField(choices=Operation)
    person = models.ForeignKey(Person, models.SET_NULL, null=True, db_index=False, related_name="+")
    actor = models.TextField(help_text="The name of the token, or of the command, that made the change.")
    approver = models.TextField(blank=True, db_default="", default="", help_text="The owner, if it waited for one.")
    client_type = models.TextField(blank=True)
    session_id = models.TextField(blank=True, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects: ClassVar[SeenChanges] = SeenChanges()
    everyones = models.Manager()

    @property
    def person_name(self) -> str:
        """Blank if they were removed, or if it was the server's own token or command."""
        person = self.person
        return person.name if person and (person.account_id or person.pk != FIRST_PERSON) else ""

    @property
    def byline(self) -> str:
        """For a team. In the console, the actor is the person's own name."""
        return " / ".join(dict.fromkeys(filter(None, (self.person_name, self.actor))))


class Revision(Memory):
    """A node as a change left it, or as a delete found it. The revision before it is what an undo restores.

    It is a person's if the memory was theirs then or at any later time, so others see only the end of a history.
    """

    change = models.ForeignKey(Change, models.CASCADE, related_name="revisions")
    node_uuid = models.UUIDField()
    deleted = models.BooleanField(default=False)

    objects: ClassVar["OwnAndShared[Self]"] = OwnAndShared()
    everyones = models.Manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["node_uuid", "version"], name="revision_version_is_unique"),
            models.CheckConstraint(
                condition=~IN_PERSONAL_DOMAIN | Q(person__isnull=False), name="revision_has_its_person"
            ),
        ]
        indexes = [
            models.Index(fields=["domain", "path"], name="revision_by_uri"),
            # The activity page shows the first few of a change that may have thousands.
            models.Index(fields=["change", "domain", "path"], name="revision_by_change"),
        ]
