"""All that an owner learns of other people's recalls: how many there were, and how they went."""

from dataclasses import dataclass

from access.models import Person
from analytics.reports import RECALLS, USE, Tally, start_of
from common.db.sql import fetch

RECALLS_BY_PERSON = f"select person_id, {RECALLS} where created_at >= %s and phase <> 'tool' group by 1"
USE_BY_PERSON = f"select person_id, {USE} where created_at >= %s group by 1"


@dataclass(frozen=True)
class TeamCounts:
    total: Tally
    by_person: list[tuple[str, Tally]]  # each with its name, the busiest first


def team_counts(days: int) -> TeamCounts:
    since = [start_of(days)]
    recalls = {person: counts for person, *counts in fetch(RECALLS_BY_PERSON, since)}
    use = {person: counts for person, *counts in fetch(USE_BY_PERSON, since)}
    total, by_person = Tally(), {}
    for person, name in Person.objects.order_by("name").values_list("pk", "name"):
        by_person[name] = Tally(*use.get(person, (0, 0, 0)), *recalls.get(person, ()))
        total.add(by_person[name])
    return TeamCounts(total, sorted(by_person.items(), key=lambda pair: -pair[1].recalls))
