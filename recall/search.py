"""A search is the recall pipeline with no threshold and nothing Shown, and with the memories' content."""

import re
from dataclasses import dataclass

from analytics.opens import note_search
from common.errors import TooSlow
from common.text import clip, one_line
from memories.history import Author
from memories.index.retrieval import CANDIDATES
from memories.models import Node
from recall.block import MAX_CUES
from recall.passages import matching_passages
from recall.pipeline.deadline import OutOfTime
from recall.pipeline.query import Query
from recall.pipeline.run import run_pipeline
from recall.pipeline.selection import Candidate
from recall.services import ready_to_recall

RESULTS, MAX_RESULTS = 10, 100
CONTENT_LIMIT, MAX_CONTENT_LIMIT = 5, 20
# An agent turns to search when recall ran out of time, so it gets more. Plugins wait 30 s for a tool.
TIME_LIMIT_MS = 10_000
SNIPPET_CHARS, SNIPPET_LEAD_CHARS = 200, 40


@dataclass(frozen=True)
class Result:
    uri: str
    domain: str
    path: str
    priority: int
    disclosure: str
    score: float
    cues: list[str]
    matched_on: list[str]
    snippet: str
    passage: str
    content: str | None
    source: str


@dataclass(frozen=True)
class SearchResults:
    results: list[Result]
    degraded: str


def search(text: str, domain: str, limit: int, content_limit: int, reader: Author) -> SearchResults:
    visibility = reader.visibility.for_search()
    query = Query(text, domain.strip(), visibility, candidates=max(limit, CANDIDATES), show_boot=True, literal=True)
    try:
        with ready_to_recall(reader.session_id, TIME_LIMIT_MS) as (settings, deadline):
            trace = run_pipeline(query, settings, deadline)
            best = trace.candidates[:limit]
            note_search(reader, trace.prompt, [found.hit.uuid for found in best], settings)
            nodes = {node.pk: node for node in Node.objects.filter(pk__any=[found.hit.node_id for found in best])}
            present = [(found, nodes[found.hit.node_id]) for found in best if found.hit.node_id in nodes]
            passages = matching_passages(present, trace)
    except OutOfTime:
        raise TooSlow(f"The search took over {TIME_LIMIT_MS // 1000} seconds. The server is busy; try again.") from None
    results = [_result(*pair, passages[rank], rank < content_limit) for rank, pair in enumerate(present)]
    return SearchResults(results, trace.degraded)


def _result(found: Candidate, node: Node, passage: str, with_content: bool) -> Result:
    passage = passage or one_line(node.disclosure) or "(empty)"
    return Result(
        uri=str(node.uri),
        domain=node.domain,
        path=node.path,
        priority=node.priority,
        disclosure=node.disclosure,
        score=found.score,
        cues=found.cues[:MAX_CUES],
        matched_on=found.matched_on,
        snippet=_excerpt(passage, found.cues),
        passage=passage,
        content=node.content if with_content else None,
        source=node.source,
    )


def _excerpt(content: str, cues: list[str]) -> str:
    """Around the most telling cue that the content has as it was typed."""
    matches = (re.search(re.escape(cue), content, re.IGNORECASE) for cue in cues[:MAX_CUES])
    at = next((match.start() for match in matches if match), 0)
    start = 0 if at < SNIPPET_CHARS - SNIPPET_LEAD_CHARS else at - SNIPPET_LEAD_CHARS
    return ("..." if start else "") + clip(one_line(content[start : start + 4 * SNIPPET_CHARS]), SNIPPET_CHARS)
