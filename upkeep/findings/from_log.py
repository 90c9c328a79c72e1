"""What the recall log shows: memories that are in the way, and memories that recall does not find.

Counts of lines and opens cover everybody. What was missed, and in which language, is found for each person apart.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache, cached_property
from typing import Any, NamedTuple
from uuid import UUID

from django.utils import timezone

from access.acting import NOBODY, acting_as
from access.people import sole_person
from analytics.models import DailyRecalls, LoggedRecall
from common.db.sql import fetch
from memories.advice import telling_terms
from memories.index.lexicon import rarity, related
from memories.index.words import HAN, terms
from memories.models import Node
from memories.policy import DEFAULT_PRIORITY
from upkeep.findings import usage
from upkeep.findings.glossaries import is_cued, translations
from upkeep.findings.models import FindingKind
from upkeep.findings.subjects import Flaw, Mark, ordinary_memories
from upkeep.findings.usage import Miss, Use

MAX_SUSPECTS = 1000  # of a kind, whose prompts are read: the worst, and the rest once those are fixed
MIN_SHOWN = 5
MIN_EXPECTED = 3  # a useful memory goes without an open this long one time in twenty
LOW_USE, NO_USE = 1 / 3, 1 / 10  # of the expected opens; one stray open does not make up for fifty wasted lines
UNRELATED_GROUPS, SUBJECT_RARITY = 5, 0.5
MIN_MISSES = 3  # agents also search before they write, so one or two say little
MIN_IN_OTHER_LANGUAGE = 3
MAIN_LANGUAGE_SHARE, MIN_LANGUAGE_SAMPLE = 0.8, 50
IDLE_DAYS, MIN_LIBRARY_OPENS = 14, 30


class Suspect(NamedTuple):
    node: Node
    times: int
    ids: list[Any]  # in the log, of the latest times


def log_flaws(since: datetime, uses: Mapping[UUID, Use]) -> Iterator[Flaw]:
    yield from _in_the_way(uses)
    yield from _missed(since)
    yield from _mostly_in_other_language(since)
    yield from _wanted_in_other_language(since)
    yield from _idle_priorities(since)


def _in_the_way(uses: Mapping[UUID, Use]) -> Iterator[Flaw]:
    seldom_opened = {
        uuid: use
        for uuid, use in uses.items()
        if use.shown >= MIN_SHOWN and use.expected >= MIN_EXPECTED and use.opened <= LOW_USE * use.expected
    }
    # The fixes are a split, a new disclosure and a delete, none of which a followed memory takes.
    fixable = Node.everyones.written().filter(uuid__any=seldom_opened).values_list("uuid", flat=True)
    nodes = _ordinary(heapq.nlargest(MAX_SUSPECTS, fixable, key=lambda uuid: uses[uuid].shown))
    unopened = (query_id for node in nodes for query_id in uses[node.uuid].unopened or [])
    prompts = usage.prompts_with_ids(unopened, everyones=True)  # only the number of their subjects is kept
    for node in nodes:
        use = uses[node.uuid]
        facts = {"shown": use.shown, "opened": use.opened, "recalls": use.unopened}
        groups = _unrelated_groups(prompts[query_id] for query_id in use.unopened or [] if query_id in prompts)
        if groups >= UNRELATED_GROUPS:
            yield Flaw(FindingKind.BROAD, _mark(node), log=facts | {"subjects": groups})
        elif use.opened <= NO_USE * use.expected:
            yield Flaw(FindingKind.UNUSED, _mark(node), log=facts)


def _unrelated_groups(prompts: Iterable[str]) -> int:
    """Prompts are related by an uncommon word that they share, in either language."""
    groups: list[set[str]] = []
    for prompt in set(prompts):
        own = {term for term in terms(prompt) if rarity(term) >= SUBJECT_RARITY}
        reach = own.union(*map(related, own))
        joined = own.union(*(group for group in groups if group & reach))
        groups = [*(group for group in groups if not group & reach), joined]
    return len(groups)


def _missed(since: datetime) -> Iterator[Flaw]:
    for person, suspects in _suspects_by_person(usage.MISSED, since, MIN_MISSES):
        with acting_as(person):
            misses = usage.misses_with_ids([miss_id for suspect in suspects for miss_id in suspect.ids])
        for node, count, ids in suspects:
            standing = [miss_id for miss_id in ids if miss_id in misses and not _is_settled(misses[miss_id], node)]
            if len(standing) >= MIN_MISSES:
                facts = {"count": count * len(standing) // len(ids), "misses": standing}
                yield Flaw(FindingKind.MISSED, _mark(node), log=facts, asker=person)


def _is_settled(miss: Miss, node: Node) -> bool:
    """By a later edit that gave the memory the prompt's words. If the prompt is not known, by any later edit."""
    if node.updated_at <= miss.created_at:
        return False
    return not miss.prompt or is_cued([*node.glossary, *node.examples, node.disclosure], miss.prompt)


def _wanted_in_other_language(since: datetime) -> Iterator[Flaw]:
    for person, suspects in _suspects_by_person(usage.WANTED_IN_OTHER_LANGUAGE, since, MIN_IN_OTHER_LANGUAGE):
        with acting_as(person):
            prompts = usage.prompts_with_ids(query_id for suspect in suspects for query_id in suspect.ids)
        for node, count, ids in suspects:
            # A Chinese prompt may well hold an English term, such as a command.
            uncued = [
                query_id for query_id in ids if query_id in prompts and not is_cued(node.glossary, prompts[query_id])
            ]
            if len(uncued) >= MIN_IN_OTHER_LANGUAGE:
                facts = {"count": count * len(uncued) // len(ids), "recalls": uncued}
                yield Flaw(FindingKind.LANGUAGE, _mark(node), log=facts, asker=person)


def _mostly_in_other_language(since: datetime) -> Iterator[Flaw]:
    """A memory that nobody finds leaves no trace in the log, so the language of all prompts has to speak for it."""
    typists = [Typist(person, prompts) for person, prompts in usage.latest_prompts(since).items()]
    if not (typists := [typist for typist in typists if typist.share >= MAIN_LANGUAGE_SHARE]):
        return
    glossaries = ordinary_memories().exclude(glossary=[]).values_list("uuid", "version", "glossary", "person")
    for uuid, version, glossary, person in glossaries.iterator():
        in_chinese = {bool(HAN.search(entry)) for entry in glossary}
        strangers = [each for each in typists if each.in_chinese not in in_chinese and person in (None, each.person)]
        # Only translations that people do type. A name such as Redis is typed the same in both languages.
        meant = [term for entry in glossary for term in translations(entry)] if strangers else []
        for typist in strangers if meant else ():
            query_ids = max((typist.prompts_with.get(term, []) for term in meant), key=len)
            if len(query_ids) >= MIN_IN_OTHER_LANGUAGE:
                facts = {"share": round(100 * typist.share), "recalls": query_ids[: usage.SAMPLE]}
                yield Flaw(FindingKind.LANGUAGE, Mark(uuid, version), log=facts, asker=typist.person)


class Typist:
    """The main language of one person's latest prompts."""

    def __init__(self, person: int, prompts: Mapping[str, str]) -> None:
        chinese, total = sum(bool(HAN.search(prompt)) for prompt in prompts.values()), len(prompts)
        self.person, self._prompts = person, prompts
        self.in_chinese = 2 * chinese > total
        self.share = max(chinese, total - chinese) / total if total >= MIN_LANGUAGE_SAMPLE else 0

    @cached_property
    def prompts_with(self) -> Mapping[str, list[str]]:
        """Query ids, by term."""
        found = defaultdict(list)
        for query_id, prompt in self._prompts.items():
            for term in telling_terms(prompt):
                found[term].append(query_id)
        return found


def _idle_priorities(since: datetime) -> Iterator[Flaw]:
    """A personal memory is held against its person's opens, and a team's against all opens of shared memories."""
    long_ago = timezone.now() - timedelta(days=IDLE_DAYS)
    wanted, for_shared = usage.times_wanted(since), sole_person()
    if for_shared == NOBODY:
        opens = [(uuid, count) for of_person in wanted.values() for uuid, count in of_person.items()]
        nodes = Node.everyones.filter(person=None, uuid__any={uuid for uuid, _ in opens})
        shared = set(nodes.values_list("uuid", flat=True))
        for uuid, count in opens:
            if uuid in shared:
                wanted[NOBODY][uuid] += count

    @cache
    def is_long_logged(reader: int) -> bool:
        old = LoggedRecall.everyones.filter(created_at__lt=long_ago), DailyRecalls.everyones.all()
        return any((rows.filter(person=reader) if reader else rows).exists() for rows in old)

    favoured = ordinary_memories().filter(priority__lt=DEFAULT_PRIORITY, updated_at__lt=long_ago)
    for uuid, version, person in favoured.values_list("uuid", "version", "person"):
        opened = wanted[reader := person or for_shared]
        if uuid not in opened and (others := opened.total()) >= MIN_LIBRARY_OPENS and is_long_logged(reader):
            yield Flaw(FindingKind.PRIORITY, Mark(uuid, version), log={"others": others})


def _suspects_by_person(sql: str, since: datetime, least: int) -> Iterator[tuple[int, list[Suspect]]]:
    rows = fetch(sql, {"since": since, "least": least, "limit": MAX_SUSPECTS})
    nodes, found = {node.uuid: node for node in _ordinary({row[1] for row in rows})}, defaultdict(list)
    for person, uuid, count, ids in rows:
        if uuid in nodes and nodes[uuid].person_id in (None, person):
            found[person].append(Suspect(nodes[uuid], count, ids))
    yield from found.items()


def _ordinary(uuids: Iterable[UUID]) -> Sequence[Node]:
    return list(ordinary_memories().filter(uuid__any=uuids).defer("content"))


def _mark(node: Node) -> Mark:
    return Mark(node.uuid, node.version)
