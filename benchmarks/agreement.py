"""Whether approximate retrieval changes the lines that are shown."""

from pathlib import Path
from statistics import fmean

import click

from benchmarks.library import AUTHOR, ROOT, Filler, grow_to, read_with_memories, wait_until_indexed
from benchmarks.server import Server
from memories.models import Node
from memories.services import Edit, create_memories, update_memory
from memories.uris import Uri
from recall.evaluation.labelled import LabelledLibrary
from recall.evaluation.measures import figures, outcome_of, trace_of
from settings_app.services import current_settings


def measure_agreement(data: Path, hidden: Path, size: int, rewrites: int) -> None:
    library, filler = read_with_memories(hidden), Filler.from_folder(data, besides=hidden)
    memories = sorted(library.memories or [], key=lambda memory: memory.uri.count("/"))
    with Server():
        grow_to(size // 2, filler, at_least=True)  # neither the oldest nor the newest in the graph
        if not Node.objects.at([Uri.parse(memories[0].uri)]).exists():
            create_memories([memory.draft() for memory in memories], AUTHOR)
        grow_to(size, filler)
        report(f"Among {size:,}", library)
        for edition in range(1, rewrites + 1):
            _rewrite_all(edition, rewrites, library, filler, size)
        if rewrites:
            report(f"After {rewrites} rewrites", library)


def report(title: str, library: LabelledLibrary) -> None:
    settings = current_settings()
    usual = [outcome_of(case, trace_of(case, settings)) for case in library.cases]
    exact = [outcome_of(case, trace_of(case, settings, exact=True)) for case in library.cases]
    same = fmean(set(one.shown) == set(other.shown) for one, other in zip(usual, exact, strict=True))
    click.echo(f"{title}: the same lines for {same:.1%} of {len(usual)} prompts.")
    click.echo(f"  F1 {figures(usual).f1:.3f}, and {figures(exact).f1:.3f} with exact retrieval.")
    for domain in sorted({Uri.parse(memory.uri).domain for memory in library.memories or []} | {ROOT.domain}):
        traces = (trace_of(case, settings, domain=domain) for case in library.cases)
        counts = [len(trace.candidates) for trace in traces if trace.asks]
        size = Node.objects.filter(domain=domain).count()
        click.echo(f"  Within the {size:,} of {domain}://, the fewest candidates are {min(counts)}.")


def _rewrite_all(edition: int, last: int, library: LabelledLibrary, filler: Filler, size: int) -> None:
    """Every view changes. The hidden memories have other text too, until the last edition gives them their own."""
    others = [filler.draft(number, edition) for number in range(size)]
    texts = {draft.parent.child(draft.title): draft for draft in others}
    for number, memory in enumerate(library.memories or []):
        texts[Uri.parse(memory.uri)] = memory.draft() if edition == last else filler.draft(size + number, edition)
    for uri, draft in texts.items():
        update_memory(uri, Edit(draft.content, draft.disclosure, glossary=draft.glossary), AUTHOR)
    wait_until_indexed()
