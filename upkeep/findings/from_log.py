"""What the recall log shows: memories that are in the way, and memories that recall does not find."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.utils import timezone

from analytics.models import LoggedRecall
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
    fixable = Node.objects.written().filter(uuid__any=seldom_opened).values_list("uuid", flat=True)
    nodes = _ordinary(heapq.nlargest(MAX_SUSPECTS, fixable, key=lambda uuid: uses[uuid].shown))
    prompts = usage.prompts_with_ids(query_id for node in nodes for query_id in uses[node.uuid].unopened or [])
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
    rows = fetch(usage.MISSED, {"since": since, "least": MIN_MISSES, "limit": MAX_SUSPECTS})
    counted = {uuid: (count, ids) for uuid, count, ids in rows}
    misses = usage.misses_with_ids([miss_id for _, ids in counted.values() for miss_id in ids])
    for node in _ordinary(counted):
        count, ids = counted[node.uuid]
        standing = [miss_id for miss_id in ids if miss_id in misses and not _is_settled(misses[miss_id], node)]
        if len(standing) >= MIN_MISSES:
            yield Flaw(
                FindingKind.MISSED, _mark(node), log={"count": count * len(standing) // len(ids), "misses": standing}
            )


def _is_settled(miss: Miss, node: Node) -> bool:
    """By a later edit that gave the memory the prompt's words. If the prompt is not known, by any later edit."""
    if node.updated_at <= miss.created_at:
        return False
    return not miss.prompt or is_cued([*node.glossary, *node.examples, node.disclosure], miss.prompt)


def _wanted_in_other_language(since: datetime) -> Iterator[Flaw]:
    bounds = {"since": since, "least": MIN_IN_OTHER_LANGUAGE, "limit": MAX_SUSPECTS}
    counted = {uuid: (count, ids) for uuid, count, ids in fetch(usage.WANTED_IN_OTHER_LANGUAGE, bounds)}
    prompts = usage.prompts_with_ids(query_id for _, ids in counted.values() for query_id in ids)
    for node in _ordinary(counted):
        count, ids = counted[node.uuid]
        # A Chinese prompt may well hold an English term, such as a command.
        uncued = [query_id for query_id in ids if query_id in prompts and not is_cued(node.glossary, prompts[query_id])]
        if len(uncued) >= MIN_IN_OTHER_LANGUAGE:
            yield Flaw(
                FindingKind.LANGUAGE, _mark(node), log={"count": count * len(uncued) // len(ids), "recalls": uncued}
            )


def _mostly_in_other_language(since: datetime) -> Iterator[Flaw]:
    """A memory that nobody finds leaves no trace in the log, so the language of all prompts has to speak for it."""
    latest = usage.latest_prompts(since)
    chinese = sum(bool(HAN.search(prompt)) for prompt in latest.values())
    share = max(chinese, len(latest) - chinese) / len(latest) if len(latest) >= MIN_LANGUAGE_SAMPLE else 0
    if share < MAIN_LANGUAGE_SHARE:
        return
    in_chinese, prompts_with = 2 * chinese > len(latest), defaultdict(list)
    for query_id, prompt in latest.items():
        for term in telling_terms(prompt):
            prompts_with[term].append(query_id)
    glossaries = ordinary_memories().exclude(glossary=[]).values_list("uuid", "version", "glossary")
    for uuid, version, glossary in glossaries.iterator():
        if all(bool(HAN.search(entry)) != in_chinese for entry in glossary):
            # Only translations that people do type. A name such as Redis is typed the same in both languages.
            typed = (prompts_with.get(term, []) for entry in glossary for term in translations(entry))
            if len(query_ids := max(typed, key=len, default=[])) >= MIN_IN_OTHER_LANGUAGE:
                facts = {"share": round(100 * share), "recalls": query_ids[: usage.SAMPLE]}
                yield Flaw(FindingKind.LANGUAGE, Mark(uuid, version), log=facts)


def _idle_priorities(since: datetime) -> Iterator[Flaw]:
    long_ago = timezone.now() - timedelta(days=IDLE_DAYS)
    wanted = usage.times_wanted(since)
    if sum(wanted.values()) >= MIN_LIBRARY_OPENS and LoggedRecall.objects.filter(created_at__lt=long_ago).exists():
        favoured = ordinary_memories().filter(priority__lt=DEFAULT_PRIORITY, updated_at__lt=long_ago)
        for uuid, version in favoured.values_list("uuid", "version"):
            if uuid not in wanted:
                yield Flaw(FindingKind.PRIORITY, Mark(uuid, version), log={"others": sum(wanted.values())})


def _ordinary(uuids: Iterable[UUID]) -> Sequence[Node]:
    return list(ordinary_memories().filter(uuid__any=uuids).defer("content"))


def _mark(node: Node) -> Mark:
    return Mark(node.uuid, node.version)
