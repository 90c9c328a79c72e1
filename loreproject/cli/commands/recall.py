import sys

import click
from rich import box
from rich.table import Table

from common.text import clip
from loreproject.cli.terminal import console
from memories.visibility import Visibility
from recall.block import MAX_CUES, inert, render_block
from recall.pipeline.deadline import Deadline
from recall.pipeline.query import Query
from recall.pipeline.run import Trace, warm_up
from recall.pipeline.scoring import PARTS
from recall.services import preview
from recall.settings import TIMEOUT_MS
from settings_app.services import current_settings


@click.command()
@click.argument("prompt")
@click.option("--project", help="The project that the agent is working in, such as shop.")
@click.option("--only", is_flag=True, help="Leave other projects out, as the mode `only` does.")
@click.option("--domain", default="", help="Look only in this domain.")
@click.option("--limit", default=8, show_default=True, type=click.IntRange(1, 24), help="Candidates to list.")
def recall(prompt: str, project: str | None, only: bool, domain: str, limit: int) -> None:
    """Show the block that an agent would get for PROMPT, and the candidates behind it. With -, read standard input.

    Nothing is logged, and nothing counts as Shown.
    """
    settings = current_settings()
    warm_up()
    text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if prompt == "-" else prompt
    query = Query(text, domain, Visibility.in_project(project or "", only_own=only))
    answer = preview(query, "", settings, Deadline(settings[TIMEOUT_MS]))
    console.print(render_block(answer.lines) or "Silence: no memory would be shown.")
    if trace := answer.trace:
        if trace.degraded:
            console.print(f"\nKeywords only: {trace.degraded}")
        if project and trace.candidates and not trace.projects:
            console.print(f"\nThere is no project://{project}, so no project was preferred.")
        if trace.candidates:
            _print_candidates(trace, limit)


def _print_candidates(trace: Trace, limit: int) -> None:
    candidates = trace.candidates[:limit]
    parts = [part for part in PARTS if any(candidate.parts[part] for candidate in candidates)]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in ("score", "memory", "verdict", *parts, "cues"):
        table.add_column(heading, justify="right" if heading in parts else "left", no_wrap=True)
    for candidate in candidates:
        table.add_row(
            f"{candidate.score:.2f}",
            candidate.uri,
            candidate.verdict.replace("_", " "),
            *(f"{candidate.parts[part]:+.1f}" for part in parts),
            clip(inert(", ".join(candidate.cues[:MAX_CUES])), 40),
        )
    console.width = 1000  # a line that wraps is better than a URI that is cut
    console.print(table)
    if len(trace.asks) > 1:
        console.print("Asks:", *(f"  {ask.source}: {clip(inert(ask.text), 100)}" for ask in trace.asks), sep="\n")
