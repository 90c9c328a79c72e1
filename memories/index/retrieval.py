"""Finding a few dozen candidates in PostgreSQL, at a cost that barely grows with the library."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.utils.functional import cached_property
from pgvector import HalfVector

from access.acting import acting_person
from common.db.sql import as_array, fetch
from memories.boot import BOOT_URIS
from memories.index.calibration import EXAMPLE_CLOSENESS, calibration_of
from memories.index.edition import fetch_of_edition
from memories.index.models import Space, StoredTerms
from memories.index.node_terms import NodeTerms
from memories.index.postings import EVERY_NODE, IMPACT_STEPS
from memories.index.retrieval_sql import OWN_SQL, Among, Nearest, Own, candidates_sql, few_sql, postings_sql
from memories.index.shelves import WRITTEN, docs_shelves, end_of, has_ends, in_sight, with_ends
from memories.models import Node, place_in
from memories.uris import Uri
from memories.visibility import RECALLED_SQL, VISIBLE_SQL, Visibility
from providers.embedders.base import Vectors

CANDIDATES = 24
# A search among up to this many scans them at once, which is faster than walking the graph past all the others.
FEW_NODES = 1000
# Views that are taken for each candidate. In a graph each costs time, but a section has many more than a note has.
VIEWS_EACH, VIEWS_EACH_NOTE_IN_GRAPH = 4, 3
# A graph search keeps at least those in hand: pgvector's `ef_search`. Among 10,000 memories the lines then agree with
# exact retrieval for 99% of prompts. Among 100,000 it takes 200 to reach 98%.
MAX_BREADTH = 1000
BOOT_PLACES = frozenset((uri.domain, uri.path) for uri in BOOT_URIS)  # a `Uri` is slow to hash
COUNTS_SQL = "select term, nodes from memories_termcount where term = any(%s::text[])"


class Closeness(NamedTuple):
    gist: float  # a cosine
    best_over_hubness: float  # of all its views but the examples
    packed_gist: bytes  # its vector, for `unpack_halfvecs`
    example: float | None = None  # the cosine of the nearest, if it has any
    likely: float | None = None  # and of the nearest likely prompt


class Hit(NamedTuple):
    node_id: int
    uuid: UUID
    uri: Uri
    priority: int
    version: int
    written_at: datetime  # its content
    has_children: bool
    terms: NodeTerms
    closeness: Closeness | None  # None until the node has been embedded
    source: str  # the file and line of a followed node
    is_boot: bool


@dataclass(frozen=True)
class Scope:
    visibility: Visibility
    domain: str = ""
    candidates: int = CANDIDATES
    library_size: int = 0
    exact: bool = False  # read every vector and every posting, to measure what the usual search loses
    docs: bool | None = None  # only the sections of docs, only written memories, or both
    every_docs_shelf: list[str] = field(default_factory=docs_shelves)

    @cached_property
    def shelves(self) -> list[str]:
        written = [] if self.docs else [WRITTEN]
        return written if self.docs is False else written + in_sight(self.every_docs_shelf, self.visibility)

    @cached_property
    def own(self) -> Own:
        """How many of them are the caller's personal memories."""
        if not any(map(has_ends, self.shelves)):
            return Own.NONE
        person = self.visibility.person
        return Own(fetch_of_edition(OWN_SQL, {"person": person, "own_end": end_of(person)})[0][0])

    def apart(self) -> list["Scope"]:
        """The written memories, and the docs if any are in sight."""
        kinds = (False, True) if self.docs is None else (self.docs,)
        return [scope for docs in kinds if (scope := replace(self, docs=docs)).shelves]

    @cached_property
    def among(self) -> tuple[Among, dict[str, Any]]:
        """The condition that a node in the scope meets, which may be none, and its parameters.

        It leaves out no one's personal memories: their postings and vectors lie apart, and are never read.
        """
        visibility = self.visibility
        parameters = {
            "person": visibility.person,
            "own_end": end_of(visibility.person),
            "domain": self.domain,
            "own_projects": visibility.own_projects if visibility.only_own else [],
            "docs_projects": visibility.docs_projects,
        }
        on_its_shelves = [
            ("domain = %(domain)s", self.domain),
            (VISIBLE_SQL, visibility.only_own),
            ("source_line > 0", self.docs),
        ]
        # Any condition slows the search, so there is none while it would leave nothing out.
        shelved_there = [
            ("source_file = ''", self.docs is False and self.every_docs_shelf),
            (RECALLED_SQL, self.docs is not False and not set(self.every_docs_shelf) <= set(self.shelves)),
        ]
        return Among(_all_of([*on_its_shelves, *shelved_there]), _all_of(on_its_shelves)), parameters


def term_counts(terms: Iterable[str], shelves: Sequence[str]) -> tuple[int, dict[str, int]]:
    """The size of these shelves, and how many of their nodes have each of these terms, for the acting person."""
    keys = _on_shelves([EVERY_NODE, *terms], with_ends(shelves, acting_person()))
    counts: dict[str, int] = defaultdict(int)
    for key, nodes in fetch(COUNTS_SQL, [as_array(keys)]):
        counts[keys[key]] += nodes
    return counts.pop(EVERY_NODE, 0), counts


def content_terms(node: Node) -> frozenset[str]:
    """As they are stored, since cutting a long memory into words takes longer than a query."""
    stored = StoredTerms.objects.filter(node=node.pk).values_list("terms", "labels")
    return frozenset(term for terms, labels in stored for term in set(terms.split()).difference(labels.split()))


def postings_of(keys: Collection[str], scope: Scope) -> dict[str, list[tuple[int, float]]]:
    """For each key that any node has, the ids and impacts of those that have it most strongly."""
    among, parameters = scope.among
    found: dict[str, list[tuple[int, float]]] = {}
    stored = _on_shelves(sorted(keys), scope.shelves)
    sql = postings_sql(among.on_shelves, scope.candidates, has_own=scope.own != Own.NONE)
    rows = fetch(sql, parameters | {"keys": as_array(stored)}) if keys else []
    for key, node_id, impact in rows:
        found.setdefault(stored[key], []).append((node_id, impact / IMPACT_STEPS))
    return found


def retrieve(keys: Mapping[str, float], space: Space | None, vector: Vectors | None, scope: Scope) -> list[Hit]:
    """Candidates by the weighted posting keys and, if there is a vector, by meaning."""
    return [_hit(row) for row in fetch(*retrieval_query(keys, space, vector, scope))]


def retrieval_query(
    keys: Mapping[str, float], space: Space | None, vector: Vectors | None, scope: Scope
) -> tuple[str, dict[str, Any]]:
    visibility = scope.visibility
    among, parameters = scope.among
    weights = {stored: keys[key] for stored, key in _on_shelves(keys, scope.shelves).items()}
    arrays = {"keys": weights, "weights": weights.values(), "projects": visibility.projects}
    parameters = parameters | {name: as_array(values) for name, values in arrays.items()}
    nearest = None
    if space and space.dimension and vector is not None:
        parameters["vector"] = HalfVector(vector)
        few = among.anywhere and fetch_of_edition(few_sql(among.anywhere, FEW_NODES), scope.among[1])[0][0]
        parameters["few"] = few
        exact = scope.exact or not space.has_graph
        views = scope.candidates * (VIEWS_EACH if exact or few or scope.docs else VIEWS_EACH_NOTE_IN_GRAPH)
        parameters["breadth"] = str(min(max(math.isqrt(scope.library_size // 2), views), MAX_BREADTH))
        example_cosine = calibration_of(space).cosine_at(EXAMPLE_CLOSENESS)
        nearest = Nearest(space.pk, space.dimension, views, exact, bool(few), example_cosine)
    sql = candidates_sql(
        nearest,
        scope.candidates,
        among=among,
        own=scope.own,
        has_projects=bool(visibility.projects),
        all_postings=scope.exact,
    )
    return sql, parameters


def _all_of(conditions: Iterable[tuple[str, object]]) -> str:
    return " and ".join(condition for condition, applies in conditions if applies)


def _on_shelves(keys: Iterable[str], shelves: Sequence[str]) -> dict[str, str]:
    """Each key, by the forms in which it is stored."""
    return {shelf + key: key for key in keys for shelf in shelves}


def _hit(row: tuple[Any, ...]) -> Hit:
    node_id, uuid, domain, path, priority, version, written_at, source_file, source_line, parent = row[:10]
    return Hit(
        node_id,
        uuid,
        Uri(domain, path),
        priority,
        version,
        written_at,
        bool(parent),
        NodeTerms(*row[10:17]),
        None if row[17] is None else Closeness(*row[17:]),
        source_file and place_in(source_file, source_line),
        (domain, path) in BOOT_PLACES,
    )
