"""Which of this server's people each person in a backup is."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from django.utils.translation import gettext as _

from access.acting import FIRST_PERSON
from access.models import NO_NAME, Person
from backups.format import UNNAMED
from backups.staging import StagedTables
from memories.models import Change, Node


@dataclass(frozen=True)
class Placement:
    people: dict[str, Person]  # by their name in the file. Those who are new here are not saved yet
    notes: list[str]  # with counts only, since an owner reads them

    def save(self) -> dict[str, int]:
        """Their ids. A new one is a member with no account and no token, whatever they were."""
        for person in self.people.values():
            if person.pk is None:
                person.save()
        return {name: person.pk for name, person in self.people.items()}


def place_people(tables: StagedTables) -> Placement:
    here = Person.objects.in_bulk()
    names = [row.name for row in tables.people] or [UNNAMED]
    found = {name: here[pk] for name, pk in _known_by_their_changes(tables).items()}
    guessed = {person.name: person for person in here.values() if person.name in names}
    if not (found or guessed) and len(names) == 1 and (len(here) == 1 or names[0] in (UNNAMED, NO_NAME)):
        guessed[names[0]] = here[FIRST_PERSON]
    holders = tables.holders()
    for name, person in guessed.items():
        # Every owner can read a stand-in's memories, and these may be those of the removed person whom it replaced.
        if person not in found.values() and not (person.is_stand_in and name in holders):
            found.setdefault(name, person)
    taken = {person.name for person in here.values()} | {NO_NAME, UNNAMED}
    for name in sorted(set(names) - found.keys(), key=lambda name: (name in taken, name)):
        found[name] = Person(name=next(free for free in _spellings_of(name) if free not in taken))
        taken.add(found[name].name)
    is_lone = len(here) == 1 and list(found.values()) == [here[FIRST_PERSON]]
    return Placement(found, [] if is_lone else list(_notes(tables, found)))


def _known_by_their_changes(tables: StagedTables) -> dict[str, int]:
    """Whoever made the same changes here is the same person, also after a rename that gave another their name."""
    changes = Change.everyones.exclude(person=None).values_list("created_at", "actor", "person")
    pairs: Counter[tuple[str | None, int]] = Counter()
    for created_at, actor, person in changes.distinct().iterator():
        pairs.update({(name, person): count for name, count in tables.makers_at(created_at, actor)})
    known: dict[str, int] = {}
    for (name, person), _count in pairs.most_common():
        if name is not None and person not in known.values():
            known.setdefault(name, person)
    return known


def _spellings_of(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name.strip('()') or 'server'}-{number}" for number in count(2))


def _notes(tables: StagedTables, people: dict[str, Person]) -> Iterator[str]:
    counts = tables.nodes_by_holder()
    for name, person in sorted(people.items()):
        values = {"name": name, "here": person.name, "count": f"{counts[name]:,}"}
        if person.pk is None:
            yield _("`%(here)s` is added as a member, with no account or token. Personal memories: %(count)s.") % values
        elif name in (UNNAMED, person.name):
            yield _("Personal memories for `%(here)s`: %(count)s.") % values
        else:
            yield (
                _(
                    "The person named `%(name)s` in the backup is `%(here)s` on this server. Personal memories: "
                    "%(count)s."
                )
                % values
            )
    absent = Person.objects.exclude(pk__in=[person.pk for person in people.values() if person.pk])
    for person in absent.filter(pk__in=Node.everyones.values("person")).order_by("name"):
        yield _("`%s` is not in the backup, and keeps their personal memories.") % person.name
