"""Bringing Markdown into the library: all of it or none, and over a memory that is there only when asked."""

import secrets
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

from django.utils.translation import gettext as _

from common.batches import batches
from common.errors import Conflict, Invalid
from common.text import clip, storable
from credentials.spotting import without_credentials
from memories import policy
from memories.boot import BOOT_URIS
from memories.caps import PRIORITY_CAPS, Places
from memories.history import Author
from memories.models import Node
from memories.projects import project_of
from memories.proposals.rules import is_rule, needs_approval
from memories.services import WRITABLE, Draft, Edit, create_memories, one_change, update_memory
from memories.transfer.destinations import Checkout, moved, under_notes, under_project, with_earlier_import
from memories.transfer.edits import differing_fields, edit_of, why_left_alone
from memories.transfer.layout import Layout, names_of
from memories.transfer.notes import Note, NoteReader, check_address
from memories.transfer.report import SESSION_PREFIX, OnProgress, Remark, RemarkKind, Report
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
    apply_edits: bool = False,
    seal: str | None = None,
    author: Author = AUTHOR,
    on_progress: OnProgress = lambda share: None,
) -> Report:
    """With a preview's `seal`, only the edits that it showed are applied."""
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

    with nullcontext() if dry_run else one_change():
        places = Places(current_settings())
        new = _compare(placed, source, places, report)
        _fit_priorities(new, places, report)
        report.added = list(new)
        if seal not in (None, report.seal):
            raise Conflict(_("A file or a memory changed after the preview, so nothing was written. Preview it again."))
        report.are_edits_applied = apply_edits and bool(report.edits) and not dry_run
        if (new or report.are_edits_applied) and not dry_run:
            report.session_id = f"{SESSION_PREFIX}{secrets.token_hex(6)}"
            author = replace(author, session_id=report.session_id)
            for edit in report.edits if apply_edits else ():
                update_memory(edit.uri, Edit(**edit.values), author)
            drafts = [
                Draft(uri.parent, uri.title, **{name: getattr(note, name) for name in WRITABLE})
                for uri, note in new.items()
            ]
            for number, batch in enumerate(batches(drafts, BATCH)):
                on_progress(READING_SHARE + (1 - READING_SHARE) * number * BATCH / len(drafts))
                create_memories(batch, author)
    on_progress(1)
    return report


def _place(
    notes: list[Note], source: Source, under: Uri | None, checkout: Checkout | None, report: Report
) -> dict[Uri, Note]:
    if under or not checkout:
        return Layout(report.remarks, source.links).arrange(notes, under or under_notes(source))
    check_address(project := under_project(checkout))
    notes = _without_followed(notes, project, checkout, report)
    layout = Layout(report.remarks, source.links, partial(moved, under=project, to=under_notes(source)))
    in_project = layout.arrange(notes, project)
    placed = with_earlier_import(in_project, project, under_notes(source))
    if kept := [uri for uri in placed if uri not in in_project]:
        text = _("An earlier import put it at %(uri)s, where every project sees it. You can move it under %(project)s.")
        values = {"uri": kept[0].quoted, "project": project.quoted}
        report.remarks.append(Remark(RemarkKind.FITTED, placed[kept[0]].file, text % values))
    return placed


def _without_followed(notes: list[Note], under: Uri, checkout: Checkout, report: Report) -> list[Note]:
    files = Node.objects.subtree(Uri(under.domain, project_of(under))).followed().filter(source_line=0)
    followed = set(files.values_list("source_file", flat=True))
    skipped = {note.file for note in notes if "/".join([*checkout.folders, note.file]) in followed}
    text = _("`lore sync` follows this file already. To correct its memories, change the file.")
    report.remarks += [Remark(RemarkKind.SKIPPED, file, text) for file in sorted(skipped)]
    return [note for note in notes if note.file not in skipped]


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
    text = _("The property `%(key)s` stays in the content. Files that have it: %(count)s.")
    return [
        Remark(
            RemarkKind.FITTED,
            found[0].file,
            text % {"key": clip(without_credentials(storable(key)), 60), "count": len(found)},
            found[0].unused_keys[key],
        )
        for key, found in holders.items()
    ]


def _compare(placed: dict[Uri, Note], source: Source, places: Places, report: Report) -> dict[Uri, Note]:
    """Report on the notes that the library has, and return the others."""
    present, must_ask = {node.uri: node for node in Node.objects.at(placed)}, needs_approval()
    for uri, note in placed.items():
        if not (node := present.get(uri)):
            continue
        fields = [] if note.is_filler else differing_fields(node, note)
        may_be_capped = note.priority in PRIORITY_CAPS and node.priority == policy.DEFAULT_PRIORITY
        if "priority" in fields and may_be_capped and why_left_alone(node, note, fields, source):
            fields.remove("priority")  # as an earlier import leaves it when the priority is full
        reason = why_left_alone(node, note, fields, source) if fields else ""
        if must_ask and fields and not reason and is_rule(uri, min(node.priority, note.priority)):
            text = _("As a rule for everyone, %(uri)s needs an owner's approval. Propose this edit on its own page.")
            reason = text % {"uri": uri.quoted}
        if not reason and "priority" in fields and not places.take(uri, note.priority):
            text = _("Priority %(priority)s is full, so the memory keeps its current priority.") % {
                "priority": note.priority
            }
            report.remarks.append(Remark(RemarkKind.FITTED, note.file, text, note.priority_line))
            fields.remove("priority")
        if reason:
            report.remarks.append(Remark(RemarkKind.DIFFERS, note.file, reason))
        elif fields:
            report.edits.append(edit_of(node, note, fields))
        else:
            report.unchanged += 1
    return {uri: note for uri, note in placed.items() if uri not in present}


def _fit_priorities(new: dict[Uri, Note], places: Places, report: Report) -> None:
    must_ask = needs_approval()
    for uri, note in new.items():
        if must_ask and is_rule(uri, note.priority) and uri not in BOOT_URIS:  # so that the rest need not wait with it
            text = _(
                "Priority 0 needs an owner's approval, so the memory gets priority 2. You can propose 0 on the "
                "memory's page."
            )
            report.remarks.append(Remark(RemarkKind.FITTED, note.file, text, note.priority_line))
            note.priority = policy.DEFAULT_PRIORITY
        elif not places.take(uri, note.priority):
            text = _("Priority %(priority)s is full, so the memory gets priority 2.") % {"priority": note.priority}
            report.remarks.append(Remark(RemarkKind.FITTED, note.file, text, note.priority_line))
            note.priority = policy.DEFAULT_PRIORITY
