"""Bringing Markdown into the library: all of it or none, and never over a memory that is there."""

import secrets
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import replace

from django.utils.translation import gettext as _

from common.batches import batches
from common.errors import Invalid
from common.text import clip, storable
from memories import policy
from memories.caps import PRIORITY_CAPS, Places
from memories.history import Author
from memories.models import Node
from memories.services import WRITABLE, Draft, create_memories, writing
from memories.transfer.destinations import Checkout, under_notes, under_project, with_earlier_import
from memories.transfer.layout import Layout, names_of
from memories.transfer.notes import Note, NoteReader, check_address, without_credentials
from memories.transfer.report import OnProgress, Remark, RemarkKind, Report
from memories.transfer.sources import Source
from memories.uris import Uri
from settings_app.services import current_settings

AUTHOR = Author("lore import")
BATCH = 1000
READING_SHARE = 0.15  # of the time that an import takes


def import_source(
    source: Source,
    under: Uri | None = None,
    *,
    checkout: Checkout | None = None,
    dry_run: bool = False,
    author: Author = AUTHOR,
    on_progress: OnProgress = lambda share: None,
) -> Report:
    _refuse_empty(source)
    if under:
        check_address(under)
    report, notes = Report(remarks=list(source.remarks)), []
    reading_share = 1 if dry_run else READING_SHARE
    for number, (file, text) in enumerate(sorted(source.texts.items())):
        if number % BATCH == 0:
            on_progress(reading_share * number / len(source.texts))
        notes.append(NoteReader(file, text, report.remarks).read(names_of(file)[-1]))
    report.remarks += _unused_keys(notes)
    if under and (exported := next((note for note in notes if note.uri), None)):
        text = _("Files with a `lore_uri`, such as this one, keep that address and do not go under %(uri)s.")
        report.remarks.append(Remark(RemarkKind.FITTED, exported.file, text % {"uri": under.quoted}))
    placed = _place(notes, source, under, checkout, report)

    with nullcontext() if dry_run else writing():
        new = _missing(placed, report)
        _fit_priorities(new, report)
        report.added = list(new)
        if new and not dry_run:
            report.session_id = f"import:{secrets.token_hex(6)}"
            drafts = [
                Draft(uri.parent, uri.title, note.content, note.disclosure, note.glossary, note.priority, note.examples)
                for uri, note in new.items()
            ]
            for number, batch in enumerate(batches(drafts, BATCH)):
                on_progress(READING_SHARE + (1 - READING_SHARE) * number * BATCH / len(drafts))
                create_memories(batch, replace(author, session_id=report.session_id))
    on_progress(1)
    return report


def _place(
    notes: list[Note], source: Source, under: Uri | None, checkout: Checkout | None, report: Report
) -> dict[Uri, Note]:
    layout = Layout(report.remarks)
    if under or not checkout:
        return layout.arrange(notes, under or under_notes(source))
    check_address(project := under_project(checkout))
    in_project = layout.arrange(notes, project)
    placed = with_earlier_import(in_project, project, under_notes(source))
    if kept := [uri for uri in placed if uri not in in_project]:
        text = _("An earlier import put it at %(uri)s, where every project sees it. You can move it under %(project)s.")
        values = {"uri": kept[0].quoted, "project": project.quoted}
        report.remarks.append(Remark(RemarkKind.FITTED, placed[kept[0]].file, text % values))
    return placed


def _refuse_empty(source: Source) -> None:
    if source.texts:
        return
    if unreadable := next((remark for remark in source.remarks if remark.kind == RemarkKind.UNREADABLE), None):
        raise Invalid(f"`{unreadable.file}`: {unreadable.text}")
    if not source.is_export:
        raise Invalid(_("There is no Markdown in it. Choose a `.md` file, or a folder or ZIP archive that holds some."))


def _unused_keys(notes: list[Note]) -> list[Remark]:
    """One remark a key, since a vault has the same few in every file."""
    holders = defaultdict(list)
    for note in notes:
        for key in note.unused_keys:
            holders[key].append(note)
    text = _("The property `%(key)s` is left out. Files that have it: %(count)s.")
    return [
        Remark(
            RemarkKind.FITTED,
            found[0].file,
            text % {"key": clip(without_credentials(storable(key)), 60), "count": len(found)},
            found[0].unused_keys[key],
        )
        for key, found in holders.items()
    ]


def _missing(placed: dict[Uri, Note], report: Report) -> dict[Uri, Note]:
    present = {node.uri: node for node in Node.objects.at(placed)}
    for uri, note in placed.items():
        if not (node := present.get(uri)):
            continue
        fields = [name for name in WRITABLE if getattr(node, name) != getattr(note, name)]
        if "priority" in fields and note.priority in PRIORITY_CAPS and node.priority == policy.DEFAULT_PRIORITY:
            fields.remove("priority")  # as an earlier import leaves it when the priority is full
        if fields and not note.is_filler:
            text = _("%(uri)s differs in: %(fields)s. To take the file's, delete the memory or import somewhere else.")
            values = {"uri": uri.quoted, "fields": ", ".join(fields)}
            report.remarks.append(Remark(RemarkKind.DIFFERS, note.file, text % values))
        else:
            report.unchanged += 1
    return {uri: note for uri, note in placed.items() if uri not in present}


def _fit_priorities(new: dict[Uri, Note], report: Report) -> None:
    places = Places(current_settings())
    for uri, note in new.items():
        if not places.take(uri, note.priority):
            text = _("Priority %(priority)s is full, so it becomes 2.") % {"priority": note.priority}
            report.remarks.append(Remark(RemarkKind.FITTED, note.file, text, note.priority_line))
            note.priority = policy.DEFAULT_PRIORITY
