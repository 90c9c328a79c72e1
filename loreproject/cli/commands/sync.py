import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from client.hook.errors import HookError
from client.hook.trace import record_failure
from client.hosts import HOSTS
from client.sync.api import imported_copies
from client.sync.sending import Difference, difference
from client.sync.services import Sync, could_sync
from common.errors import Conflict, Invalid, Refusal
from common.text import one_line
from loreproject.cli.asking import can_ask, client_errors_as_refusals
from loreproject.cli.counts import counted

if TYPE_CHECKING:
    from client.sync.reading import Docs

NOTHING = Difference([], [], [])
BAR_STEPS = 100
COPIES_LISTED = 5


@click.command()
@click.argument("path", type=click.Path(exists=True, file_okay=False, path_type=Path), default=".")
@click.option("--dry-run", is_flag=True, help="List what would be sent and left out, and send nothing.")
@click.option("--remove", is_flag=True, help="Stop syncing, and remove the followed docs. Other memories are kept.")
@click.option("--yes", is_flag=True, help="Send to a server on another machine without asking.")
@click.option("--force", is_flag=True, help="Send this clone's default branch even if the server has a later commit.")
@click.option("--moved-from", default="", metavar="URL", help="The repository's old URL, if it has moved.")
@click.option(
    "--replace-import", is_flag=True, help="Delete the unedited copies that `lore import` made of these docs."
)
@click.option(
    "--host", type=click.Choice(list(HOSTS)), metavar="HOST", help="Use the server that this agent is connected to."
)
@click.option("--refresh", is_flag=True, hidden=True)
def sync(
    path: Path,
    dry_run: bool,
    remove: bool,
    yes: bool,
    force: bool,
    moved_from: str,
    host: str | None,
    refresh: bool,
    replace_import: bool,
) -> None:
    """Make the committed docs of the repository around PATH memories of its project, and keep them current."""
    if refresh:
        _refresh(path, host)
        return
    with client_errors_as_refusals():
        run = Sync(path, host, even_if_off=remove)
        run.check_remote(moved_from)
        if remove:
            _remove(run, dry_run)
        elif run.is_behind and not force:
            _say_behind(run, dry_run, yes)
        elif dry_run:
            _preview(run)
        else:
            _send(run, yes)
        if not remove and not dry_run and (replace_import or not run.state.followed):
            _offer_to_replace_import(run, replace_import)


def offer_sync(host: str, base_url: str) -> None:
    """For a host that was just connected, which it stays whatever becomes of the sync."""
    try:
        if not could_sync(Path(), base_url):
            return
        if not can_ask():
            click.echo("  - Run `lore sync` to make this repository's docs memories of its project.")
        elif click.confirm("\nMake this repository's docs memories of its project, and keep them current?", True):
            click.get_current_context().invoke(sync, path=Path(), host=host)
    except (Refusal, HookError, OSError) as error:
        click.echo(f"The docs were not synced. {error}")
    except click.Abort:
        click.echo("\nNothing was sent. `lore sync` does it later.")


def _refresh(path: Path, host: str | None) -> None:
    """It never starts to follow, and acts only on a new commit, so that two clones' uncommitted rules do not fight."""
    os.nice(10)
    try:
        run = Sync(path, host)
        if run.state.followed and not run.is_settled:
            run.check_remote()
            if not run.is_behind:
                with suppress(Conflict):  # another session's refresh got there first
                    run.send(NOTHING if run.has_same_docs else difference(_read(run).files, run.state.files))
    except (Refusal, HookError, OSError) as error:
        record_failure(host or "unknown", "sync", f"The docs of {path} were not refreshed. {error}")


def _send(run: Sync, yes: bool) -> None:
    tip, followed = run.clone.tip, run.state.followed
    if run.has_same_docs:
        _ask_consent(run, yes)
        if not run.is_settled or (followed and followed.remote != run.clone.identity):
            run.send(NOTHING)
        run.keep_fresh()
        click.echo(f"{run.state.project} is up to date with {tip.name} at {tip.commit[:7]}.")
        return
    docs = _read(run)
    if not docs.files and not followed:
        _say_remarks(run, docs)
        click.echo(f"{tip.name} has no docs to sync. Only committed Markdown and .mdc files count.")
        return
    _ask_consent(run, yes)
    run.keep_fresh()  # first, so that the next session ends a sync that was cut off
    with _progress("Sending") as on_progress:
        counts = run.send(difference(docs.files, run.state.files), on_progress)
    click.echo(f"{run.state.project} follows {tip.name} at {tip.commit[:7]}: {_size(docs)}.")
    click.echo(f"Sections added: {counts['added']:,}, changed: {counts['changed']:,}, removed: {counts['removed']:,}.")
    _say_kept(counts)
    _say_remarks(run, docs)
    if not followed:
        click.echo("They are found by their words now, and by meaning shortly. Each session's start refreshes them.")


def _offer_to_replace_import(run: Sync, agreed: bool) -> None:
    if not (copies := imported_copies(run.server, run.state.project)):
        if agreed:
            click.echo("No import has left an unedited copy of these docs.")
        return
    if not agreed:
        left = counted(len(copies), "unedited copy", "unedited copies")
        click.echo(f"An earlier import left {left} of these docs, which will go stale:")
        for uri in sorted(copies)[:COPIES_LISTED] + ["..."] * (len(copies) > COPIES_LISTED):
            click.echo(f"  {one_line(uri)}")
    if agreed or (can_ask() and click.confirm("Delete them? That can be undone.")):
        count = len(imported_copies(run.server, run.state.project, remove=True))
        click.echo(f"Imported copies deleted: {count:,}. The Activity page can undo that.")
    else:
        click.echo("They stay. `lore sync --replace-import` deletes them.")


def _preview(run: Sync) -> None:
    docs = _read(run)
    found = difference(docs.files, run.state.files)
    rows = [("new", file["path"]) for file in found.new] + [("changed", file["path"]) for file in found.changed]
    rows += [("removed", path) for path in found.removed]
    rows += [("left out", f"{path} ({reason})") for path, reason in docs.left_out.items()]
    for verdict, text in sorted(rows):
        click.echo(f"{verdict:<9} {one_line(text)}")
    tip = run.clone.tip
    click.echo(f"{run.state.project} would follow {tip.name} at {tip.commit[:7]}: {_size(docs)}. Nothing was sent.")
    _say_remarks(run, docs, listed=True)


def _remove(run: Sync, dry_run: bool) -> None:
    counts: Counter[str] = Counter() if dry_run else run.remove()
    if not run.state.followed:
        click.echo(f"{run.state.project} follows no repository, so there is nothing to remove.")
    elif dry_run:
        click.echo(f"Would remove the sections of {counted(len(run.state.files), 'file')} from {run.state.project}.")
    else:
        click.echo(f"{run.state.project} no longer follows this repository. Sections removed: {counts['removed']:,}.")
        _say_kept(counts)


def _say_behind(run: Sync, dry_run: bool, yes: bool) -> None:
    if not dry_run:
        _ask_consent(run, yes)
        run.keep_fresh()
    click.echo(
        f"{run.state.project} is at a later commit than this clone's {run.clone.tip.name}, so nothing was sent. "
        "Run `git fetch`. If the branch was taken back on purpose, use --force."
    )


def _ask_consent(run: Sync, yes: bool) -> None:
    if not run.needs_consent:
        return
    click.echo(
        f"This sends the docs committed in {run.clone.root} to {run.server.base_url}, now and whenever they change. "
        "Everyone who has a token for that server or can sign in to it will be able to read them, and so will their "
        "agents, whether or not they can read the repository."
    )
    if not yes:
        if not can_ask():
            raise Invalid("Nothing was sent. Run this in a terminal, or agree with --yes.")
        click.confirm("Send them?", abort=True)


def _read(run: Sync) -> "Docs":
    from client.sync.reading import read_docs  # its parsers take as long to load as a sync with nothing to do

    with _progress("Reading") as on_progress:
        return read_docs(run.clone, run.listing, on_progress)


@contextmanager
def _progress(label: str) -> Iterator[Callable[[float], None]]:
    with click.progressbar(length=BAR_STEPS, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield lambda share: bar.update(int(share * BAR_STEPS) - bar.pos)
        bar.update(BAR_STEPS)


def _size(docs: "Docs") -> str:
    return f"{counted(sum(map(len, docs.files.values())), 'section')} of {counted(len(docs.files), 'file')}"


def _say_kept(counts: Counter[str]) -> None:
    if counts["kept"]:
        click.echo(f"Removed sections that stay as empty memories, to keep what was added to them: {counts['kept']:,}.")


def _say_remarks(run: Sync, docs: "Docs", *, listed: bool = False) -> None:
    if docs.left_out and not listed:
        reasons = "; ".join(f"{reason} ({count:,})" for reason, count in Counter(docs.left_out.values()).most_common())
        click.echo(f"Files left out: {reasons}. --dry-run lists them, and .loreignore changes that.")
    for path in docs.masked:
        click.echo(f"A credential in {one_line(path)} is masked. The file still holds it.")
    for name in run.listing.ignore_files_on_disk.keys() - run.listing.ignore_files.keys():
        click.echo(f"{one_line(name)} is not on {run.clone.tip.name}, so it applies only to syncs from this folder.")
