"""Applying a sync.

A sync is a run of small requests, each whole in itself. So agents' writes wait for one request at most, and a sync
that is cut off leaves whole files, which the next one need not send again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.translation import gettext as _

from common.docs import Section
from common.errors import Conflict, NotFound
from common.text import one_line
from credentials.spotting import without_credentials
from memories import policy
from memories.following.arranging import Arrangement, File
from memories.following.selectors import Following, following_of
from memories.history import Author, record_change, sync_session
from memories.models import Change, FollowedRepository, Node, Revision
from memories.services import Draft, create_memories, delete_memory, writing
from memories.uris import Uri

EARLIER_COMMITS = 50


@dataclass(frozen=True)
class Batch:
    remote: str
    commit: str
    committed_at: datetime
    turn: int  # as the server last gave it
    files: Mapping[str, File]
    leaving: Sequence[str] = ()  # files that a later batch removes. Their sections may have moved to these
    removed: Sequence[str] = ()
    stamp: str = ""  # only in the last
    former_remote: str = ""


@dataclass(frozen=True)
class Outcome:
    """Counts sections."""

    added: int = 0
    changed: int = 0
    removed: int = 0
    kept: int = 0  # of the removed: those that stay as empty memories
    turn: int = 0


@writing()
def apply_batch(project: Uri, batch: Batch, author: Author) -> Outcome:
    author.visibility.check(project)
    if following := following_of(project):
        _check_remote(project, following, batch.remote, batch.former_remote)
    if batch.turn != (following.repository.turn if following else 0):
        raise Conflict(
            _("Another sync of %(uri)s ran at the same time. Wait for it to end, and sync again.")
            % {"uri": project.quoted}
        )
    root, outcome = following.root if following else None, Outcome()
    if batch.files or batch.removed or not root:
        top = Node.objects.at([project]).first() or create_memories([Draft(project.parent, project.title)], author)[0]
        arrangement = Arrangement(top, root, {*batch.files, *batch.leaving, *batch.removed})
        arrangement.write(
            {path: File(file.digest, list(map(_safe, file.sections))) for path, file in batch.files.items()}
        )
        arrangement.remove(set(batch.removed) - batch.files.keys())
        root, outcome = arrangement.root, _save(arrangement, project, author)

    if not following:
        FollowedRepository.objects.filter(root_uuid=root.uuid).delete()  # of a root that was deleted and came back
    repository = following.repository if following else FollowedRepository(root_uuid=root.uuid)
    if repository.commit not in ("", batch.commit):
        earlier = [commit for commit in (*repository.earlier_commits, repository.commit) if commit != batch.commit]
        repository.earlier_commits = earlier[-EARLIER_COMMITS:]
    repository.remote, repository.commit, repository.stamp = batch.remote, batch.commit, batch.stamp
    repository.turn, repository.synced_at = repository.turn + 1, timezone.now()
    repository.committed_at = min(batch.committed_at, repository.synced_at)  # a wrong clock must not hold off the rest
    repository.save()
    return replace(outcome, turn=repository.turn)


@writing()
def stop_following(project: Uri, remote: str, author: Author) -> Outcome:
    author.visibility.check(project)
    if not (following := following_of(project)):
        raise NotFound(_("%(uri)s follows no repository, so there is nothing to remove.") % {"uri": project.quoted})
    _check_remote(project, following, remote)
    top = Node.objects.at([project]).get()
    arrangement = Arrangement(top, following.root, None)
    arrangement.remove(None)
    outcome = _save(arrangement, project, author)
    following.repository.delete()
    is_blank = not any(getattr(top, name) for name in ("content", "disclosure", *policy.LISTS))
    if is_blank and not top.children.exists():
        delete_memory(project, author)
    return outcome


def _check_remote(project: Uri, following: Following, *remotes: str) -> None:
    if following.repository.remote not in remotes:
        text = _("%(uri)s follows %(followed)s, not %(remote)s. Name another project for this one in `.lore.json`.")
        raise Conflict(text % {"uri": project.quoted, "followed": following.repository.remote, "remote": remotes[0]})


def _safe(section: Section) -> Section:
    """Masked rather than refused, since one line of one file would else stop every sync."""
    return section._replace(
        title=without_credentials(section.title),
        disclosure=without_credentials(one_line(section.disclosure)),
        content=without_credentials(section.content),
        paths=tuple(policy.LISTS["paths"].tidy(map(without_credentials, section.paths))),
    )


def _save(arrangement: Arrangement, project: Uri, author: Author) -> Outcome:
    """The history gets only what git does not hold: the nodes that someone wrote, or wrote to."""
    added, changed, removed = arrangement.tree.save()
    if added or changed or removed:
        session = sync_session(project.path)
        syncs = Change.objects.filter(operation=Change.Operation.SYNC, session_id=session)
        syncs.filter(~Exists(Revision.objects.filter(change=OuterRef("pk")))).delete()
        revisions = Revision.objects.filter(node_uuid__any=[node.uuid for node in removed])
        known = set(revisions.values_list("node_uuid", flat=True))
        recorded = [node for node in changed if not node.is_followed] + [node for node in removed if node.uuid in known]
        record_change(Change.Operation.SYNC, recorded, replace(author, session_id=session), removed=known)
    added_count, changed_count, removed_count = (
        sum(node.source_line > 0 for node in nodes) for nodes in (added, changed, removed)
    )
    return Outcome(added_count, changed_count, removed_count + arrangement.emptied, arrangement.emptied)
