"""How many planted faults the findings name, beside the untouched library, which gets the same simulated agent."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from django.apps import apps

from analytics.opens import report_opened
from benchmarks.library import read_with_memories, refresh_findings
from benchmarks.planting import Planting
from benchmarks.server import Server
from common.db.sql import execute
from memories.history import Author
from memories.index.spaces import serving_space
from memories.models import Node
from memories.opening import open_memory
from memories.uris import Uri
from recall.evaluation.labelled import Case, LabelledMemory
from recall.evaluation.measures import PATIENCE_MS
from recall.evaluation.scratch import scratch_library
from recall.pipeline.deadline import Deadline
from recall.pipeline.query import Query
from recall.search import search
from recall.services import Caller, recall
from settings_app.services import current_settings
from upkeep.findings.models import Finding, FindingKind

# How often the agent opens a line that answers the prompt, opens one that does not, and searches after a miss.
OPENS_RIGHT, OPENS_WRONG, SEARCHES = 0.85, 0.03, 0.75
AGENT = Author("benchmark", "claudecode")
AGEING = """
update memories_node set created_at = now() - interval '60 days', updated_at = now() - interval '60 days';
update analytics_loggedrecall set created_at = now() - interval '28 days' * abs(hashtext(session_id) / 2^31);
update analytics_shownline set created_at = recall.created_at
    from analytics_loggedrecall recall where query_id = recall_id
"""

Named = set[tuple[str, frozenset[str]]]


@dataclass(frozen=True)
class Options:
    seeds: int
    rounds: int
    keywords_only: bool
    errors: bool


def findings_for(
    memories: Iterable[LabelledMemory], cases: Sequence[Case], moved: Mapping[str, str], seed: int, keywords_only: bool
) -> Named:
    with scratch_library(list(memories), None if keywords_only else serving_space()):
        for label in ("analytics", "findings"):
            for model in apps.get_app_config(label).get_models():
                execute(f"create temporary table {model._meta.db_table} (like {model._meta.db_table} including all)")
        uris = {node.uuid: str(node.uri) for node in Node.objects.all()}
        for number, case in enumerate(cases):
            wanted = {moved.get(uri, uri) for uri in case.relevant} & set(uris.values())
            converse(case, wanted, f"s{number}", random.Random(f"{seed} {number}"))
        for statement in AGEING.split(";"):
            execute(statement)
        refresh_findings()
        return {
            (finding.kind, frozenset(uris[uuid] for uuid in (finding.node_uuid, finding.other_uuid) if uuid))
            for finding in Finding.objects.exclude(kind=FindingKind.LIKELY_PROMPTS)  # which is a fact, and no guess
        }


def converse(case: Case, wanted: set[str], session_id: str, rng: random.Random) -> None:
    """One prompt through the real pipeline and into the real log."""
    query = Query.in_project(case.project, case.query)
    answer = recall(
        query, Caller(AGENT.actor, AGENT.client_type, session_id), current_settings(), Deadline(PATIENCE_MS)
    )
    for uri in answer.uris:
        if rng.random() < (OPENS_RIGHT if uri in wanted else OPENS_WRONG):
            report_opened([Uri.parse(uri)], str(answer.query_id), session_id)
    if wanted and wanted.isdisjoint(answer.uris) and rng.random() < SEARCHES:
        # The agent works out what to look for. Its earlier conversations are long past.
        target = Uri.parse(min(wanted))
        execute(
            "update analytics_shownline set created_at = created_at - interval '1 hour' where uri = %s", [str(target)]
        )
        found = search(f"{target.title.replace('_', ' ')} {case.query}"[:200], "", 10, 0, AGENT)
        if any(str(result.uri) == str(target) for result in found.results):
            open_memory(target, AGENT)


def measure(folder: Path, options: Options) -> None:
    library = read_with_memories(folder)
    planted, named, flagged, shares = Counter(), Counter(), defaultdict(int), []
    for seed in range(options.seeds):
        planting = Planting(library, seed)
        cases = planting.cases * options.rounds
        random.Random(seed).shuffle(cases)
        found = findings_for(planting.memories.values(), cases, planting.merged_into, seed, options.keywords_only)
        for fault in planting.faults:
            hit = (fault.kind, fault.uris) in found
            planted[fault.kind, fault.variety] += 1
            named[fault.kind, fault.variety] += hit
            if options.errors and not hit:
                print(
                    "not named:",
                    fault.kind,
                    fault.variety,
                    *fault.uris,
                    [kind for kind, uris in found if uris & fault.uris],
                )
        untouched = findings_for(library.memories, cases, {}, seed, options.keywords_only)
        shares.append(len({uri for _, uris in untouched for uri in uris}) / len(library.memories))
        for kind, uris in sorted(untouched, key=lambda pair: (pair[0], min(pair[1]))):
            flagged[kind] += len(uris)
            if options.errors and seed == 0:
                print("flagged:", kind, *uris)

    print(f"\n{folder}: {len(library.memories)} memories, {len(cases)} prompts, {options.seeds} seeds")
    for (kind, variety), count in sorted(planted.items()):
        print(f"  {kind:12}{variety:18}{named[kind, variety]:4} of {count:3}")
    print(f"  Named, as the right kind: {named.total()} of {planted.total()}, {named.total() / planted.total():.1%}")
    print(f"  Flagged in the untouched copy: {sum(shares) / len(shares):.1%} of memories (at most {max(shares):.1%})")
    print("  " + ", ".join(f"{kind} {flagged[kind] / options.seeds:.1f}" for kind in FindingKind.values), flush=True)
    bare = sum(not memory.disclosure.strip() for memory in library.memories)
    print(f"  Memories of the untouched copy that really have no disclosure: {bare}")


def measure_findings(folders: Sequence[Path], options: Options) -> None:
    with Server():
        for folder in folders:
            measure(folder, options)
