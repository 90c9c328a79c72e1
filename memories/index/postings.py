"""Keeping the keyword index equal to the nodes. Writers hold the library lock."""

from collections import Counter
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import QuerySet

from common.db.locks import Lock, lock_until_commit
from common.db.sql import execute
from memories.history import ROWS_PER_INSERT
from memories.index.edition import renew_edition
from memories.index.mentions import mention_postings
from memories.index.models import Posting, StoredTerms, TermCount
from memories.index.node_terms import TERMS_RECIPE, read_terms
from memories.index.shelves import shelf_of
from memories.index.views import likely_prompts_by_node
from memories.models import Node

EVERY_NODE = ""  # the term whose count is the size of a shelf
IMPACT_STEPS = 1000
REFRESH_BATCH = 100

INSERT_POSTINGS = """
insert into memories_posting (term, impact, node_id) select * from unnest(%b::text[], %b::smallint[], %b::bigint[])
"""
ADD_COUNTS = """
insert into memories_termcount (term, nodes) select * from unnest(%b::text[], %b::int[])
on conflict (term) do update set nodes = memories_termcount.nodes + excluded.nodes
"""


def write_postings(nodes: Sequence[Node]) -> None:
    stored, rows, likely_prompts = [], [], likely_prompts_by_node(nodes)
    for node in nodes:
        terms, postings = read_terms(node, likely_prompts[node.pk])
        postings |= mention_postings(node)
        shelf = shelf_of(node)
        stored.append(StoredTerms(node=node, shelf=shelf, recipe=TERMS_RECIPE, **terms.as_columns()))
        rows += [(shelf + term, round(impact * IMPACT_STEPS), node.pk) for term, impact in postings.items()]
    StoredTerms.objects.bulk_create(stored, batch_size=ROWS_PER_INSERT)
    execute(INSERT_POSTINGS, [[row[column] for row in rows] for column in range(3)])
    _count(((row.shelf, row.terms) for row in stored), +1)
    renew_edition()


def remove_postings(node_ids: Sequence[int]) -> None:
    stored = StoredTerms.objects.filter(node__id__any=node_ids)
    lessened = _count(stored.values_list("shelf", "terms"), -1)
    TermCount.objects.filter(term__any=lessened, nodes=0).delete()
    Posting.objects.filter(node__id__any=node_ids).delete()
    stored.delete()
    renew_edition()


def outdated_postings() -> QuerySet[StoredTerms]:
    return StoredTerms.objects.filter(recipe__lt=TERMS_RECIPE)


def outdate_postings(node: Node | None) -> int:
    return (StoredTerms.objects.filter(node=node) if node else StoredTerms.objects).update(recipe=0)


def refresh_postings() -> None:
    """Index again the terms that an older recipe made, a few nodes at a time between other writes."""
    while True:
        with transaction.atomic():
            lock_until_commit(Lock.LIBRARY)
            nodes = [stored.node for stored in outdated_postings().select_related("node")[:REFRESH_BATCH]]
            if not nodes:
                return
            remove_postings([node.pk for node in nodes])
            write_postings(nodes)


def _count(stored: Iterable[tuple[str, str]], sign: int) -> list[str]:
    nodes = Counter(shelf + term for shelf, terms in stored for term in (EVERY_NODE, *terms.split()))
    execute(ADD_COUNTS, [list(nodes), [sign * count for count in nodes.values()]])
    return list(nodes)
