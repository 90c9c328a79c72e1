import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from client.connect.connection import connection_file
from client.enrich.programs import headless_hosts, is_installed, program_of
from client.enrich.services import Enrichment
from client.hosts import HOSTS, Host
from common.errors import Invalid
from common.text import one_line
from loreproject.cli.asking import can_ask, client_errors_as_refusals
from loreproject.cli.counts import counted

VIEW_LLM = "view-llm"
DEFAULT_MAX_CALLS = 50


@click.command()
@click.argument("path", type=click.Path(exists=True, file_okay=False, path_type=Path), default=".")
@click.option(
    "--with",
    "writer",
    type=click.Choice([*headless_hosts(), VIEW_LLM], case_sensitive=False),
    help="The program that writes the likely prompts. By default, the first that is installed and connected.",
)
@click.option("--model", default="", help="The program's model, as its own --model names it.")
@click.option(
    "--language",
    "languages",
    multiple=True,
    help="A language that you write prompts in; repeat it for several. By default, each memory's own language.",
)
@click.option("--all", "everywhere", is_flag=True, help="Include the memories of other projects.")
@click.option(
    "--max-calls", type=click.IntRange(1), default=DEFAULT_MAX_CALLS, show_default=True, help="Stop after this many."
)
@click.option("--dry-run", is_flag=True, help="Estimate the calls and tokens, without calling a model.")
@click.option("--yes", is_flag=True, help="Start without asking.")
@click.option("--undo", is_flag=False, flag_value="", metavar="[RUN]", help="Take back a run; by default, the latest.")
@click.option(
    "--host", type=click.Choice(list(HOSTS)), metavar="HOST", help="Use the server that this agent is connected to."
)
@client_errors_as_refusals()
def enrich(
    path: Path,
    writer: str | None,
    model: str,
    languages: tuple[str, ...],
    everywhere: bool,
    max_calls: int,
    dry_run: bool,
    yes: bool,
    undo: str | None,
    host: str | None,
) -> None:
    """Have a model write likely prompts for the memories that lack them: those of PATH's project, and those of none."""
    run = Enrichment(path, host, languages)
    if undo is not None:
        _undo(run, undo, dry_run)
        return
    agent = _agent(writer, model)
    work = run.plan(everywhere=everywhere, view_llm=not agent)
    if work["elsewhere"]:
        click.echo(f"Memories of other projects that lack likely prompts: {work['elsewhere']:,}. --all includes them.")
    if not work["batches"]:
        click.echo("No memory here lacks likely prompts.")
        return
    if work["view_llm"]:
        max_calls = min(max_calls, work["view_llm"]["calls_left"])
    _state_cost(work, agent, max_calls)
    if dry_run:
        click.echo("Nothing was sent.")
        return
    if not yes:
        if not can_ask():
            raise Invalid("Nothing was sent. Run this in a terminal, or agree with --yes.")
        click.confirm("Start?", abort=True)
    _carry_out(run, [batch["node_uuids"] for batch in work["batches"]], agent, model, max_calls)


def _agent(writer: str | None, model: str) -> Host | None:
    """None stands for the view LLM."""
    if writer == VIEW_LLM:
        if model:
            raise Invalid("The view LLM's model is the server's setting `view_llm.model`. Leave out --model.")
        return None
    hosts = {name: host for name, host in headless_hosts().items() if writer in (None, name)}
    if installed := list(filter(is_installed, hosts.values())):
        return min(installed, key=lambda host: not connection_file(host.name).exists())
    raise Invalid(f"The PATH has no {' or '.join(hosts)}. Install one, or use `--with {VIEW_LLM}`.")


def _state_cost(work: dict[str, Any], agent: Host | None, max_calls: int) -> None:
    now = work["batches"][:max_calls]
    places = ", ".join(f"{count:,} in {place}" for place, count in work["places"].items())
    reader = f"`{agent.program}` and its model" if agent else f"the view LLM ({work['view_llm']['model']})"
    sent, answered = (sum(batch[name] for batch in now) for name in ("input_tokens", "output_tokens"))
    click.echo(one_line(f"Memories that lack likely prompts: {places}."))
    click.echo(one_line(f"This run sends the text of {sum(len(batch['node_uuids']) for batch in now):,} to {reader}."))
    click.echo(f"Calls: {len(now):,}. Tokens: about {sent:,} in and {answered:,} out, plus the model's thinking.")
    if later := len(work["batches"]) - len(now):
        click.echo(f"This run stops at that many calls. Calls that are left for later runs: {later:,}.")
    else:
        click.echo(f"A memory with no usable answer is sent once more, within the cap of {counted(max_calls, 'call')}.")


def _carry_out(run: Enrichment, planned: list[list[str]], agent: Host | None, model: str, max_calls: int) -> None:
    total = sum(map(len, planned))
    length, hidden = sum(map(len, planned[:max_calls])), not sys.stderr.isatty()
    try:
        with (
            program_of(agent, model) if agent else nullcontext() as program,
            click.progressbar(length=length, label="Writing", show_pos=True, file=sys.stderr, hidden=hidden) as bar,
        ):
            for written in run.carry_out(planned, program, max_calls):
                bar.update(written)
    finally:  # also after a failure or Ctrl-C, since each call's work is saved by then
        click.echo(f"Memories that got likely prompts: {run.written:,} of {total:,}. Calls: {run.calls:,}.")
        if run.written < total:
            click.echo("Run it again to go on with those that still lack them.")
        if run.written:
            click.echo(f"To take this run back: lore enrich --undo {run.name}")


def _undo(run: Enrichment, name: str, dry_run: bool) -> None:
    if dry_run:
        raise Invalid("--undo has no --dry-run, so nothing was undone. The Activity page previews an undo.")
    done = run.undo(name)
    click.echo(f"Undid {done['run']}. Memories changed: {done['undone']:,}.")
    for uri, reason in done["left"].items():
        click.echo(one_line(f"{uri} was left: {reason}"))
