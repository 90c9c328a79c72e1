from functools import partial
from pathlib import Path

import click
from rich.progress import Progress

from client.hook.errors import HookError
from client.hook.project import find_project, repositories_around
from common.errors import Invalid
from common.text import one_line
from loreproject.cli.asking import can_ask
from loreproject.cli.counts import counted, memories
from loreproject.cli.terminal import console
from loreproject.stack.address import Address
from memories.transfer.destinations import Checkout
from memories.transfer.importing import import_source
from memories.transfer.report import RemarkKind, Report
from memories.transfer.sources import read_path
from memories.uris import Uri

LISTED = 20


@click.command("import")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--under", metavar="URI", help="Where the notes go. Default: the repository's project, or notes://FOLDER."
)
@click.option("--dry-run", is_flag=True, help="Show what would happen, and write nothing.")
@click.option("--apply-edits", is_flag=True, help="Apply the edits made to exported files, without asking.")
@click.option(
    "--all", "list_all", is_flag=True, help=f"List everything in the report, not only {LISTED} lines of each list."
)
def import_(path: Path, under: str | None, dry_run: bool, apply_edits: bool, list_all: bool) -> None:
    """Import a folder of Markdown, a ZIP archive of one, or one file such as CLAUDE.md."""
    limit, checkout = None if list_all else LISTED, None if under else _checkout_of(path)
    run = partial(import_source, read_path(path), Uri.parse(under) if under else None, checkout=checkout)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Reading" if dry_run else "Importing", total=1)
        report = run(
            dry_run=dry_run, apply_edits=apply_edits, on_progress=lambda share: progress.update(task, completed=share)
        )
    _print(report, dry_run, limit)
    if not report.edits or report.are_edits_applied:
        return
    if not dry_run and can_ask() and click.confirm(f"Apply the edits ({len(report.edits):,})?"):
        _print_outcome(run(apply_edits=True, seal=report.seal))
    else:
        click.echo(f"Edits that were not applied: {len(report.edits):,}. To apply them, run it with --apply-edits.")


def _checkout_of(path: Path) -> Checkout | None:
    """The project that the hook would name there, if a repository or a .lore.json gives one."""
    folder = (path if path.is_dir() else path.absolute().parent).resolve()
    try:
        project = find_project(folder)
    except HookError as error:
        raise Invalid(str(error)) from error
    repositories = repositories_around(folder)
    folders = folder.relative_to(repositories[0].root).parts if repositories else (folder.name,) * path.is_dir()
    if path.suffix.lower() == ".zip":
        folders = (*folders, path.stem)
    if project.uri:
        return Checkout([project.uri.removeprefix("project://").partition("/")[0]], folders)
    names = list(filter(None, (project.repo_name, project.dir_name)))
    return Checkout(names, folders, project.superproject_names) if repositories and names else None


def _print(report: Report, dry_run: bool, limit: int | None) -> None:
    _list("To add" if dry_run else "Added", [str(uri) for uri in report.added], limit)
    for kind, remarks in report.groups:
        lines = [f"{remark.place}: {remark.text}" for remark in remarks]
        _list(str(kind.label), lines, None if kind == RemarkKind.CREDENTIAL else limit)
    for edit in report.edits[:limit]:
        _list(
            f"Edited: {edit.uri}",
            [f"{each.field} {sign} {text}" for each in edit.differences for sign, text in each.lines],
            limit,
        )
    if limit and len(report.edits) > limit:
        click.echo(f"{counted(len(report.edits) - limit, 'more was', 'more were')} edited, which --all lists.\n")
    verb = "Nothing was written. Would add" if dry_run else "Added"
    click.echo(f"{verb} {memories(len(report.added))}; {report.unchanged:,} already there.")
    _print_outcome(report)


def _print_outcome(report: Report) -> None:
    if report.are_edits_applied:
        click.echo(f"Edits applied: {len(report.edits):,}.")
    if report.session_id:
        click.echo(f"To review or undo it, open {Address.from_environment().console_url}{report.activity_path}")


def _list(heading: str, lines: list[str], limit: int | None) -> None:
    if not lines:
        return
    click.echo(f"{heading} ({len(lines):,})")
    for line in lines[:limit]:
        click.echo(f"  {one_line(line)}")
    if limit and len(lines) > limit:
        click.echo(f"  and {len(lines) - limit:,} more, which --all lists")
    click.echo()
